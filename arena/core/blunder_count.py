"""The counts of blunders in one game, by which the web app filters its list of games."""

import zlib
from typing import NamedTuple


class BlunderCount(NamedTuple):
    """How many of each player's moves in one game were blunders, and how many were not judged."""

    key: int
    """The `game_key` of the game."""
    first_blunders: int
    second_blunders: int
    first_unjudged: int
    second_unjudged: int


def game_key(game_id: str, moves: str) -> int:
    """Return a number that identifies a game by its id and its moves.

    A game that is played again keeps its id, so the id alone could find counts that are stale.
    """
    # Dropping a bit of the id makes it fit in SQLite's signed integers.
    return (int(game_id, 16) >> 1) ^ zlib.crc32(moves.encode())
