"""The games that a student's feedback shows, as data that needs no rules to be drawn."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, Self

from arena.core.board import Board

EXAMPLE_GAMES = "example_games"
"""The name under which a run stores, for each agent that can earn points, its `ExampleGame`s."""


@dataclass(frozen=True)
class ExampleGame:
    """A game that a marked agent lost, on the board or by forfeit."""

    game_id: str
    opponent: str | None
    """The opponent's name, or None if it is another submission, which feedback never names."""
    side: str
    """The side that the marked agent played, such as `X` or `White`."""
    start: str
    """The text of the position that `moves` begin from, or "" for the usual start."""
    moves: list[str]
    opening_plies: int
    """How many of the moves the tournament gave, rather than the agents chose."""
    ending: str
    """The rule that ended the game, such as `checkmate`, or the message of the forfeit."""
    boards: dict[int, Board]
    """The boards that are worth drawing, by the number of plies that had been played."""
    explanation: str = ""
    """Which move lost the game, or that none is proved to have. It is empty for a forfeit."""
    losing_ply: int | None = None
    """The ply of the move that is proved to have thrown the game away, if there is one."""

    def to_json(self) -> dict[str, Any]:
        """Return the game as JSON values, which `from_json` reads."""
        boards = [[plies, board.to_json()] for plies, board in self.boards.items()]
        return {**vars(self), "boards": boards}

    @classmethod
    def from_json(cls, stored: Mapping[str, Any]) -> Self:
        """Rebuild a game from what `to_json` returned."""
        boards = {plies: Board.from_json(board) for plies, board in stored["boards"]}
        return cls(**{**stored, "boards": boards})
