"""Noticing that a program is written for another size of board.

`made_boards` sees which boards it makes. `comparing` holds them against the game's, and says which
game would fit.
"""
