"""Chess. Read its modules in this order.

state        a position and a move, as numbers
attacks      the squares that each piece attacks
rules        the legal moves, the end of the game, and the order in which to try moves
heuristics   guesses at who is winning
fen, san     positions and moves as text
game         `Chess`, which joins these together
"""
