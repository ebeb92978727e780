"""Making positions, and counting the lines of play from them."""

from collections.abc import Sequence

from arena.api.arguments import SpecLike, game_argument, position_argument
from arena.core.errors import InputError
from arena.core.position import Position, game_of
from arena.plugins.validate_game import validate_game
from arena.search.perft import perft as count_lines


def position(game: SpecLike, position: str | Sequence[str] | Position = "") -> Position:
    """Return a position of `game`, given as a board in text or as the moves from the start.

    >>> position("tic-tac-toe", "a1 b2").board
    ('X..', '.O.', '...')
    """
    played = game_argument(game)
    if not isinstance(position, Position):
        return position_argument("position", position, played)
    if game_of(position) != played:
        raise InputError(f"position: this is a position of {game_of(position)}, not of {played}.")
    return position


def checked_position(game: SpecLike, start: str | Sequence[str] | Position) -> Position:
    """Return the position that `start` gives, after testing the game's rules for mistakes."""
    found = position(game, start)
    validate_game(game_of(found))
    return found


def perft(game: SpecLike, depth: int, start: str = "") -> int:
    """Count the lines of exactly `depth` plies from a position. This tests a move generator."""
    return count_lines(checked_position(game, start), depth)
