"""Turning the recorded calls of a program's own game into a convention.

Start at `checking`, which picks the agent by `testing` the seen calls. `sightings` tells which
calls chose the computer's moves, from the game that their `boards` show.

`conventions` explains each argument of those calls, as one of the plain `values`, the `counts`, a
table of `cells` or the `objects`. For an object, `histories` looks up what the game did to it,
`replays` finds the method that played the moves, and `plans` works out how to make one like it.

`strength` makes sure that the agent plays at its best, by trying it at its other `levels`.
"""
