"""What can be said of any games, whether Arena played them or read them from a file."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING, Any

from arena.results.rounds import Rounds
from arena.results.tally import Tally
from arena.stats.estimate import Estimate

if TYPE_CHECKING:  # These need NumPy and SciPy, and a run starts its workers before slow imports.
    from arena.results.meetings import Meetings
    from arena.results.strengths import Strengths

Row = dict[str, Any]
Collect = Callable[[Iterator[Row]], Iterable[Row]]


@dataclass(frozen=True)
class Scoreboard:
    meetings: "Meetings"
    strengths: "Strengths"

    @cached_property
    def tallies(self) -> dict[str, Tally]:
        """Each agent's games, in the order of the standings."""
        tallies = self._by_score()
        order = sorted(tallies, key=self.rounds.merit, reverse=True) if self.rounds else tallies
        return {agent: tallies[agent] for agent in order}

    def _by_score(self) -> dict[str, Tally]:
        tallies = {a: self.in_seat(a, 0) + self.in_seat(a, 1) for a in self.meetings.names}
        return dict(sorted(tallies.items(), key=lambda item: (-(item[1].score or 0), item[0])))

    @property
    def rounds(self) -> Rounds | None:
        """Of a Swiss or a knockout."""
        return None

    @property
    def more_columns(self) -> Mapping[str, Mapping[str, float]]:
        """Of the standings, by column and agent."""
        return self.rounds.columns if self.rounds else {}

    @cached_property
    def games(self) -> int:
        return sum(tally.games for tally in self.tallies.values()) // 2

    def in_seat(self, agent: str, seat: int) -> Tally:
        return self.meetings.in_seat(agent, seat)

    @property
    def findings(self) -> list[str]:
        return list(self.strengths.findings)

    def standings(self) -> list[dict[str, Any]]:
        rating = self.strengths.rating
        return [
            {"agent": agent, **_counts(tally), "forfeits": tally.forfeits, **_elo(rating(agent))}
            | {column: values[agent] for column, values in self.more_columns.items()}
            for agent, tally in self.tallies.items()
        ]

    def pairings(self) -> list[Row]:
        return list(self._each_pairing())

    def _each_pairing(self) -> Iterator[Row]:
        """Both ways round. There may be millions, so they are made for one agent at a time."""
        order = self.meetings.numbered(self.tallies)
        for agent in self.tallies:
            opponents, matches, is_turned = self.meetings.of(agent, order)
            for opponent, (wins, draws, losses, _), distinct, (elo, low, high) in zip(
                opponents,
                self.meetings.counts(matches, is_turned),
                self.strengths.matches.distinct_games[matches].tolist(),
                self.strengths.leads_in(matches, is_turned),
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

    def document(self, collect: Collect = list) -> dict[str, Any]:
        """What `--json` prints. If `collect` is `iter`, each pairing is made as it is read."""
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
        }


def _counts(tally: Tally) -> dict[str, Any]:
    return {key: getattr(tally, key) for key in ("games", "wins", "draws", "losses", "score")}


def _elo(estimate: Estimate) -> dict[str, float | None]:
    return {"elo": estimate.elo, "elo_low": estimate.low, "elo_high": estimate.high}
