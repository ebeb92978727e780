"""The test positions on which a convention is tried.

`questions` makes them for any game, with the short searches in `lookahead`. `evidence` says what a
program's moves in them show.
"""
