"""The standings and head-to-head results, for games that Arena played or read from a file."""

import math
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING, Any

from arena.results.rounds import Rounds
from arena.stats.estimate import Estimate
from arena.stats.tally import Tally

if TYPE_CHECKING:  # These need NumPy and SciPy, and a run starts its workers before slow imports.
    from arena.results.comparison import EloComparison
    from arena.results.tabulation import Crosstable

Row = dict[str, Any]
Collect = Callable[[Iterator[Row]], Iterable[Row]]


@dataclass(frozen=True)
class Standings:
    """The standings and head-to-head results of a set of games.

    The subclasses add what is known only of a run (`Summary`) or of a file (`FileSummary`).
    """

    crosstable: "Crosstable"
    comparison: "EloComparison"

    @cached_property
    def tallies(self) -> dict[str, Tally]:
        """Each agent's wins, draws and losses, in the order of the standings."""
        tallies = self._by_score()
        order = list(tallies)
        if self.rounds:
            order.sort(key=self.rounds.sort_key, reverse=True)
            if self.rounds.is_by_rating:
                order.sort(key=self._elo_or_lowest, reverse=True)
        return {agent: tallies[agent] for agent in order}

    @cached_property
    def places(self) -> dict[str, int]:
        """Each agent's place, from 1. Agents that only their names put in order share a place."""
        places: dict[str, int] = {}
        first_with: dict[object, int] = {}
        for row, (agent, tally) in enumerate(self.tallies.items(), 1):
            merits: list[object] = [tally.score]
            if self.rounds:
                merits.append(self.rounds.sort_key(agent))
                if self.rounds.is_by_rating:
                    merits.append(round(self._elo_or_lowest(agent), 2))
            places[agent] = first_with.setdefault(tuple(merits), row)
        return places

    def _elo_or_lowest(self, agent: str) -> float:
        elo = self.comparison.rating(agent).elo
        return -math.inf if elo is None else elo

    def _by_score(self) -> dict[str, Tally]:
        tallies = {a: self.in_seat(a, 0) + self.in_seat(a, 1) for a in self.crosstable.names}
        return dict(sorted(tallies.items(), key=lambda item: (-(item[1].score or 0), item[0])))

    @property
    def rounds(self) -> Rounds | None:
        """The rounds of a Swiss, a knockout or a league, or None for any other games."""
        return None

    @property
    def more_columns(self) -> Mapping[str, Mapping[str, float]]:
        """The extra columns of a Swiss's standings, by column name and then by agent."""
        return self.rounds.columns if self.rounds else {}

    @cached_property
    def games(self) -> int:
        """The number of games that the tables count."""
        return sum(tally.games for tally in self.tallies.values()) // 2

    def in_seat(self, agent: str, seat: int) -> Tally:
        """Return an agent's results when it moved first (seat 0) or second (seat 1)."""
        return self.crosstable.in_seat(agent, seat)

    @property
    def findings(self) -> list[str]:
        """Sentences that say which agent is strongest."""
        return list(self.comparison.findings)

    def standings(self) -> list[dict[str, Any]]:
        """Return a row for each agent, the leader first, with its results and its rating."""
        rating = self.comparison.rating
        return [
            {"agent": agent, **_counts(tally), "forfeits": tally.forfeits, **_elo(rating(agent))}
            | {column: values[agent] for column, values in self.more_columns.items()}
            for agent, tally in self.tallies.items()
        ]

    def pairings(self) -> list[Row]:
        """Return the head-to-head table: a row of results for each agent against each opponent.

        Each match therefore has two rows, one from each side.
        """
        return list(self._each_pairing())

    def _each_pairing(self) -> Iterator[Row]:
        """Yield a row of results for each agent against each of its opponents.

        There may be millions of rows, so they are made for one agent at a time.
        """
        order = self.crosstable.numbered(self.tallies)
        for agent in self.tallies:
            opponents, matches, is_reversed = self.crosstable.matches_of(agent, order)
            for opponent, (wins, draws, losses, _), distinct, (elo, low, high) in zip(
                opponents,
                self.crosstable.counts(matches, is_reversed),
                self.comparison.matches.distinct_games[matches].tolist(),
                self.comparison.leads_in(matches, is_reversed),
                strict=True,
            ):
                games = wins + draws + losses
                yield {
                    "agent": agent,
                    "opponent": opponent,
                    "games": games,
                    "wins": wins,
                    "draws": draws,
                    "losses": losses,
                    "score": (wins + draws / 2) / games if games else None,
                    "distinct_games": distinct,
                    "elo": elo,
                    "elo_low": low,
                    "elo_high": high,
                }

    def to_json(self, collect: Collect = list) -> dict[str, Any]:
        """Return the results as the dictionary that `--json` prints.

        `collect` gathers the head-to-head rows. Pass `iter` to have them made only as they are
        read.
        """
        return {
            "games": self.games,
            "played_now": 0,
            "standings": self.standings(),
            "pairings": collect(self._each_pairing()),
            "void": [],
            "expectations": [],
            "findings": self.findings,
            "warnings": [],
            "sprt": None,
            "conventions": {},
            "unrecognised": [],
        }


def _counts(tally: Tally) -> dict[str, Any]:
    return {key: getattr(tally, key) for key in ("games", "wins", "draws", "losses", "score")}


def _elo(estimate: Estimate) -> dict[str, float | None]:
    return {"elo": estimate.elo, "elo_low": estimate.low, "elo_high": estimate.high}
