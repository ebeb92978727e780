"""Starts, talks to and stops other processes. This part knows no game.

`child` is any program with pipes, `remote` calls Python in another process, and `pool` keeps
several such processes. What differs between operating systems is behind `system`.
"""
