"""Turning the recorded calls of a program's own game into a convention.

Start at `checking`, which tries the seen calls in the test positions. `sightings` tells which calls
chose the computer's moves, from the game that their `boards` show.

`conventions` explains each argument of those calls, as one of the plain `values`, the `counts`, a
table of `cells` or the `objects`. For an object, `histories` looks up what the game did to it,
`replays` finds the method that played the moves, and `plans` works out how to make one like it.

`levels` lists the other levels of difficulty at which a seen call could be made.
"""
