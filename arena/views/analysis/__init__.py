"""The documents of the analysis commands. Each module shows its namesake in `arena.analysis`."""
