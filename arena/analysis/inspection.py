"""Turning what `verify` and `examine` found about a graded agent into data that a run can store.

The feedback for the agent's author is written from the run's database alone, without the rules of
the game. So the boards that it draws are worked out here, and stored along with the findings.
"""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import asdict, dataclass, replace
from functools import cache
from pathlib import Path
from typing import Any, Self

from arena.analysis.asking import Failure
from arena.analysis.comparison import Comparison
from arena.analysis.examine import Examination
from arena.analysis.verify import Verification
from arena.core.board import Board
from arena.core.expectation import Inspection
from arena.core.game import Game
from arena.core.position import Position, read_position
from arena.core.private_paths import hide_folders
from arena.core.record import Termination

MOST_EXAMPLES = 3
"""How many of the blunders that `examine` found are drawn in the feedback to an agent's author."""


class ExampleBoards:
    """The boards needed to draw the losses and blunders that `verify` and `examine` found."""

    def __init__(self, by_line: dict[str, Board]) -> None:
        self.by_line = by_line

    @classmethod
    def of(cls, game: Game, *results: Verification | Examination | Comparison | None) -> Self:
        """Replay the example losses and blunders in `results`, and keep each board on the way."""
        by_line = {}
        for start, moves in (line for found in results for line in _example_lines(found)):
            state = game.read_own_text(start) if start else None
            position = read_position(game, start) if state is None else Position(game, state)
            by_line[_key(start, [])] = Board.of(position)
            for plies, move in enumerate(moves, 1):
                position = position.play(move)
                by_line[_key(start, moves[:plies])] = Board.of(position)
        return cls(by_line)

    def after(self, start: str, moves: Sequence[str] = ()) -> Board:
        """Return the board that `moves` reach from the position whose text is `start`."""
        return self.by_line[_key(start, moves)]


def _key(start: str, moves: Sequence[str]) -> str:
    return f"{start}; {' '.join(moves)}"


def _example_lines(
    found: Verification | Examination | Comparison | None,
) -> list[tuple[str, Sequence[str]]]:
    """Return the example lines of play in a result of `verify` or `examine`.

    Each is a pair: the starting position as text, and the moves played from there.
    """
    lines: list[tuple[str, Sequence[str]]] = []
    if isinstance(found, Verification):
        seats = found.seats.first, found.seats.second
        lines += (("", seat.losing_line or []) for seat in seats if not seat.never_loses)
    elif isinstance(found, Examination):
        for blunder in found.examples[:MOST_EXAMPLES]:
            lines += [(blunder.position, [blunder.played]), (blunder.position, blunder.line)]
        if found.first_forfeit:
            lines.append((found.first_forfeit.position, []))
        lines += _example_lines(found.comparison)
    elif isinstance(found, Comparison):
        for each in found.examples[:MOST_EXAMPLES]:
            lines += [(each.position, [each.played]), (each.position, each.choices[:1])]
        if found.first_forfeit:
            lines.append((found.first_forfeit.position, []))
    return lines


@dataclass(frozen=True)
class InspectionDetails:
    """What `verify` and `examine` found about an agent, for the feedback that its author is sent.

    A result is None if that check was not run.
    """

    verification: Verification | None
    examination: Examination | None
    boards: ExampleBoards

    def to_json(self) -> dict[str, Any]:
        """Return the details as JSON values, which `from_json` reads."""
        return {
            "verification": asdict(self.verification) if self.verification else None,
            "examination": asdict(self.examination) if self.examination else None,
            "boards": {line: board.to_json() for line, board in self.boards.by_line.items()},
        }

    @classmethod
    def from_json(cls, stored: Mapping[str, Any]) -> Self:
        """Rebuild the details from what `to_json` returned."""
        read = _reader()
        verification, examination = read((stored["verification"], stored["examination"]))
        boards = {line: Board.from_json(board) for line, board in stored["boards"].items()}
        return cls(verification, examination, ExampleBoards(boards))


@cache
def _reader() -> Callable[[object], tuple[Verification | None, Examination | None]]:
    """Return a function that rebuilds a verification and an examination from their JSON."""
    from pydantic import TypeAdapter  # It is slow to import, and only feedback needs it.

    return TypeAdapter(tuple[Verification | None, Examination | None]).validate_python


def record_inspection(
    game: Game,
    verified: Verification | None,
    examined: Examination | None,
    compared: Sequence[Comparison],
    folder: Path | None,
) -> Inspection:
    """Return what `verify` and `examine` found about a graded agent, in the form that a run stores.

    The agent's author will read it, so error messages are stripped of the path of any folder but
    `folder`, which holds the agent's own files.
    """
    if verified:
        first, second = (
            replace(seat, forfeit=seat.forfeit and hide_folders(seat.forfeit, folder))
            for seat in (verified.seats.first, verified.seats.second)
        )
        verified = replace(verified, seats=replace(verified.seats, first=first, second=second))
    if examined:
        examined = replace(examined, first_forfeit=_without_folders(examined.first_forfeit, folder))
    compared = [
        replace(each, first_forfeit=_without_folders(each.first_forfeit, folder))
        for each in compared
    ]
    boards = ExampleBoards.of(game, verified, examined, *compared)
    details = InspectionDetails(verified, examined, boards)
    return Inspection(
        never_loses=verified.never_loses if verified else None,
        blunders=examined.blunders if examined else None,
        forfeits=examined.forfeits if examined else 0,
        horizon=examined.horizon_at_least if examined else None,
        judged=examined.judged if examined and not examined.exhaustive else None,
        unjudged=examined.unjudged if examined else 0,
        timed_out_in_verify=bool(verified and _loses_only_by_timeouts(verified)),
        timeouts=examined.timeouts if examined else 0,
        details=details.to_json(),
        comparisons={each.like: asdict(each) for each in compared},
    )


def _without_folders(failure: Failure | None, folder: Path | None) -> Failure | None:
    if failure is None:
        return None
    cause, trace = (hide_folders(text, folder) for text in (failure.cause, failure.trace))
    return replace(failure, cause=cause, trace=trace)


def _loses_only_by_timeouts(verified: Verification) -> bool:
    seats = verified.seats.first, verified.seats.second
    causes = [seat.forfeit or "" for seat in seats if not seat.never_loses]
    return bool(causes) and all(cause.startswith(Termination.TIMEOUT) for cause in causes)
