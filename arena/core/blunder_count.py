"""What judging found in one game, in the few numbers that a list of games needs."""

import zlib
from typing import NamedTuple


class BlunderCount(NamedTuple):
    key: int
    """The `game_key` of the game."""
    first_blunders: int
    second_blunders: int
    first_unjudged: int
    """The first player's moves that were out of reach."""
    second_unjudged: int


def game_key(game_id: str, moves: str) -> int:
    """A number for a game as it was played. One that is played again keeps its id, but not this,
    unless its moves are the same."""
    return (int(game_id, 16) >> 1) ^ zlib.crc32(moves.encode())
