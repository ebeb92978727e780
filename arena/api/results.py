"""`Results` and `Ratings`: what a tournament or a file of games gives, as pandas tables."""

from collections.abc import Iterable, Mapping
from functools import cached_property
from pathlib import Path
from types import MappingProxyType
from typing import Any

import pandas as pd

from arena.api.stored_specs import MoversByTheRules
from arena.core.agent import AgentSpec
from arena.core.messages import notify
from arena.interchange.export import GAME_COLUMNS
from arena.interchange.moves import MovesTable
from arena.results.file_summary import FileSummary
from arena.results.game_spool import GameSpool
from arena.results.summary import Summary
from arena.views import text
from arena.views.html.render import render_cell
from arena.views.run import TIMED_INTERPRETED, ratings_document, run_document

_DTYPES: dict[Any, Any] = {
    str: "string",
    int: "int64",
    float: "float64",
    bool: "bool",
    int | None: "Int64",
    float | None: "Float64",
}
_COUNTS = {"games": int, "wins": int, "draws": int, "losses": int, "score": float | None}
_ELO = dict.fromkeys(("elo", "elo_low", "elo_high"), float | None)
_STANDINGS = {"agent": str, **_COUNTS, "forfeits": int, **_ELO}
_USAGE = {
    "tokens": int | None,
    "cost": float | None,
    "illegal_replies": int | None,
    "replies": int | None,
}
_PAIRINGS = {"agent": str, "opponent": str, **_COUNTS, "distinct_games": int, **_ELO}
_EXPECTATIONS = {
    "agent": str,
    "against": str,
    "key": str,
    "limit": float,
    "actual": float | None,
    "passed": bool,
}


class _Tables:
    """The tables that `Results` and `Ratings` have in common."""

    _summary: Summary | FileSummary

    @cached_property
    def standings(self) -> pd.DataFrame:
        """A row for each agent, the leader first."""
        more = dict.fromkeys(self._summary.more_columns, float)
        rows = self._summary.standings()
        usage = {name: kind for name, kind in _USAGE.items() if rows and name in rows[0]}
        return _frame(rows, _STANDINGS | more | usage)

    @cached_property
    def pairings(self) -> pd.DataFrame:
        """A table with a row for each agent's results against each opponent.

        Each pair of agents has two rows, one from the side of each.
        """
        return _frame(self._summary.pairings(), _PAIRINGS)

    @cached_property
    def crosstable(self) -> pd.DataFrame:
        """The wins, draws and losses of each row's agent against each column's, as `W–D–L`."""
        names, meetings = list(self._summary.tallies), self._summary.crosstable
        rows = map(meetings.row, names)
        return pd.DataFrame(
            [[str(row[name]) if name in row else None for name in names] for row in rows],
            index=pd.Index(names, name="agent"),
            columns=pd.Index(names, name="opponent"),
            dtype="string",
        )

    @property
    def warnings(self) -> list[str]:
        """Sentences about anything that makes these results less certain than they look."""
        return list(self._summary.warnings)

    @property
    def findings(self) -> list[str]:
        """Sentences that say who is strongest, and what any sequential test (SPRT) decided."""
        return self._summary.findings


class Ratings(_Tables):
    """The ratings of the players in a file of games, as `arena.rate` returns them."""

    _summary: FileSummary

    def __init__(self, rated: FileSummary) -> None:
        self._summary = rated

    @property
    def games(self) -> int:
        """How many games were rated."""
        return self._summary.games

    def _repr_html_(self) -> str:
        return render_cell(ratings_document(self._summary))

    def __repr__(self) -> str:
        return text.render(ratings_document(self._summary))


class Results(_Tables):
    """The results of a tournament, as `arena.run`, `arena.match` and `arena.load` return them."""

    _summary: Summary

    # `explain` uses these two. They are not pickled, so unpickled results get these defaults.
    _folder: Path | None = None
    _specs: Mapping[str, AgentSpec] = MappingProxyType({})

    def __init__(
        self,
        summary: Summary,
        games: GameSpool,
        folder: Path | None,
        specs: Mapping[str, AgentSpec],
    ) -> None:
        self._summary, self._games, self._folder, self._specs = summary, games, folder, specs

    @cached_property
    def games(self) -> pd.DataFrame:
        """A table of the games in the order scheduled, with the columns of `games.csv`."""
        return _frame(self._games.rows(), GAME_COLUMNS)

    @cached_property
    def moves(self) -> pd.DataFrame:
        """A row for each move that an agent chose, with its time and all that was reported."""
        if self._summary.was_interpreted:
            notify(TIMED_INTERPRETED)
        table = MovesTable(self._games.blocks, MoversByTheRules(self._summary.plan))
        return _frame(table.rows(), table.columns)

    @cached_property
    def expectations(self) -> pd.DataFrame:
        """A table of the conditions that the config's `expect` sets, and whether each was met."""
        return _frame(self._summary.expectations(), _EXPECTATIONS)

    @cached_property
    def marks(self) -> pd.DataFrame:
        """A table of grades, with a row for each agent that the config lets earn points."""
        columns = {"agent": str, "points": float, "out_of": float, "status": str}
        return _frame((mark.row() for mark in self._summary.marks), columns)

    @property
    def passed(self) -> bool:
        """Whether every condition under the config's `expect` was met.

        Conditions that earn points towards a grade do not count here.
        """
        return self._summary.passed

    @property
    def played_now(self) -> int:
        """How many games were newly played for these results, and not read from an earlier run."""
        return self._summary.played_now

    @property
    def sprt(self) -> dict[str, Any] | None:
        """The state of the sequential probability ratio test, or None if the run has no such test.

        The keys are `llr` (the log-likelihood ratio), its bounds `lower` and `upper`, `pairs` (how
        many pairs of games were counted) and `decision`.
        """
        return self._summary.sprt()

    @property
    def void(self) -> list[dict[str, Any]]:
        """The games that could not be played, and so count for nothing.

        Each entry is a dict of the `agent`, the `cause` and the number of `games`.
        """
        return [each._asdict() for each in self._summary.void]

    @property
    def winner(self) -> str | None:
        """The winner of a Swiss or knockout tournament that is over, or else None."""
        return self._summary.rounds.winner if self._summary.rounds else None

    def __getstate__(self) -> dict[str, Any]:
        return {"_summary": self._summary, "_games": self._games}

    def _repr_html_(self) -> str:
        return render_cell(run_document(self._summary))

    def __repr__(self) -> str:
        return text.render(run_document(self._summary))


def _frame(rows: Iterable[Any], columns: Mapping[str, Any]) -> pd.DataFrame:
    # Starting from plain objects stops pandas from guessing, as it would at a name like "NA".
    frame = pd.DataFrame(list(rows), columns=list(columns), dtype=object)
    return frame.astype({name: _DTYPES[kind] for name, kind in columns.items()})
