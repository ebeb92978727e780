"""Starts, talks to and stops other processes. Nothing in this package knows about games.

`child` runs any program and talks to it through pipes, `remote` calls Python in another process,
and `pool` keeps several such processes. What differs between operating systems is behind `system`.
A child can be put in a `sandbox`, which `confinement` enforces and a `supervisor` watches.
"""
