"""What judging every move finds: of each agent, of each blunder, and of each move of one game."""

import pickle
import tempfile
import weakref
from collections.abc import Iterable, Iterator
from dataclasses import asdict, dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Any, NamedTuple

from arena.analysis.verdict import Subscriptable
from arena.core.display import Drawable
from arena.core.record import PlayedGame
from arena.core.scores import Value

IN_MEMORY_BYTES = 4 << 20


@dataclass(frozen=True)
class Avoided(Subscriptable):
    """A point of the horizon curve."""

    depth: int
    share: float
    blunders: int
    """Those that `share` is of. Any others were out of reach at this depth."""


@dataclass(frozen=True)
class Accuracy(Subscriptable):
    agent: str
    depth: int | None
    moves: int
    judged: int
    blunders: int
    accuracy: float | None
    """The share of the judged moves that are no blunder."""
    avoided: list[Avoided]


@dataclass(frozen=True)
class RunBlunder(Subscriptable):
    game_id: str
    agent: str
    ply: int
    played: str
    better: list[str]
    """The moves that are known to keep the value."""
    depth: int | None
    """The least plies that prove another move better, with no heuristic."""
    value: Value
    value_after: Value
    exact: bool
    """If not, `better` may lack a move, or `depth` is out of reach."""


@dataclass(frozen=True)
class JudgedMove(Subscriptable):
    """Scores and values are for `player`. None stands for not known."""

    ply: int
    player: int
    agent: str
    move: str
    seconds: float | None
    nodes: int | None
    depth: int | None
    score: float | None
    """The agent's own."""
    value: Value | None
    value_after: Value | None
    is_blunder: bool | None
    better: list[str]
    """Empty unless it is a blunder."""
    depth_needed: int | None


class JudgedGame(NamedTuple):
    played: PlayedGame
    moves: list[JudgedMove]


class RowFile:
    """Many rows go to a temporary file, so that only those who list them pay for it."""

    def __init__(self, rows: Iterable[tuple[Any, ...]] = ()) -> None:
        self._file = tempfile.SpooledTemporaryFile(IN_MEMORY_BYTES)  # noqa: SIM115
        weakref.finalize(self, self._file.close)
        self.add([*rows])

    def add(self, rows: list[tuple[Any, ...]]) -> None:
        pickle.dump(rows, self._file)

    def rows(self) -> Iterator[tuple[Any, ...]]:
        at, end = 0, self._file.seek(0, 2)
        while self._file.seek(at) < end:
            rows, at = pickle.load(self._file), self._file.tell()
            yield from rows

    def __reduce__(self) -> tuple[Any, ...]:
        return RowFile, ([*self.rows()],)


@dataclass(frozen=True)
class Judged(Drawable):
    """What `arena.explain` returns with `all_moves`."""

    agents: list[Accuracy]
    max_nodes: int
    """What each search was allowed."""
    warnings: list[str]
    _blunders: RowFile = field(repr=False)
    """Each row has the fields of a `RunBlunder`."""
    _by_game: RowFile = field(repr=False)
    """Each row has the fields of a `BlunderCount`."""
    _plainest: list[RunBlunder] = field(repr=False)
    """Each agent's shallowest blunder."""
    _game: JudgedGame | None = field(default=None, repr=False)
    pictures: list[Path] = field(default_factory=list)

    @cached_property
    def blunders(self) -> list[RunBlunder]:
        """In the order of the games, and of their moves."""
        return [RunBlunder(*row) for row in self._blunders.rows()]

    @property
    def unjudged(self) -> int:
        return sum(each.moves - each.judged for each in self.agents)

    @property
    def moves(self) -> list[JudgedMove]:
        """Empty unless one game was asked for."""
        return self._game.moves if self._game else []


def document_of(found: Judged) -> dict[str, Any]:
    """Its `blunders` are an iterator."""
    return {
        "agents": [*map(asdict, found.agents)],
        "blunders": (vars(RunBlunder(*row)) for row in found._blunders.rows()),
        "unjudged": found.unjudged,
        "max_nodes": found.max_nodes,
        "warnings": found.warnings,
        **({"moves": [*map(vars, found.moves)]} if found._game else {}),
        "pictures": [*map(str, found.pictures)],
    }
