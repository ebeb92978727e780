"""Arena's Python interface: a function for each command, such as `arena.run` and `arena.solve`."""
