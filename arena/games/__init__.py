"""Rules, notation and heuristics: a folder for each game."""

from typing import Any

from arena.core.game import Game
from arena.games.connect_four.game import ConnectFour
from arena.games.mnk.game import Mnk, TicTacToe

GAMES: tuple[type[Game[Any]], ...] = (
    TicTacToe,
    Mnk,
    ConnectFour,
)
