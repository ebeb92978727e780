"""The built-in games. Each has its rules, heuristics and notation in one module, except chess.

Read `mnk` (tic-tac-toe) first: it is the shortest, and the others have the same three parts.

Most of the rules use bitboards. A bitboard is an integer that stands for a set of cells, with one
bit for each cell. `a & b` is then the cells in both sets, `a | b` those in either, `a & ~b` those
only in `a`, and a shift moves every cell one step at once. Three idioms come up often:

    cells & -cells         only the lowest cell of the set
    cells & (cells - 1)    the set without its lowest cell; 0 unless it had two or more
    (cells >> n) & 1       1 if cell n is in the set, and otherwise 0

Rules and heuristics are plain Python that can also be compiled to machine code. That is why they
write moves into a buffer and return a count, where other Python code would return a list.
`arena.search.jit` says what such code may use.
"""

from arena.core.game import Game
from arena.core.registry import Registry

GAMES = Registry[Game](
    "arena.games.mnk:TicTacToe",
    "arena.games.mnk:Mnk",
    "arena.games.connect_four:ConnectFour",
    "arena.games.othello:Othello",
    "arena.games.checkers:Checkers",
    "arena.games.chess.game:Chess",
    "arena.games.go:Go",
    "arena.games.openspiel:OpenSpiel",
    "arena.games.tree:TreeGame",
)
