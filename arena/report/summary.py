"""Everything that a report says, worked out once for all of its views."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from arena.core.plan import Expectation, Plan
from arena.report.tally import Meetings, Tally, count_forfeits, count_meetings, total
from arena.report.words import counted
from arena.store.games import Forfeits, Games

MOST_WARNINGS_OF_A_KIND = 10
LOST_OPENINGS = "lost_openings"


@dataclass(frozen=True)
class Check:
    """An expectation, held against the games."""

    expected: Expectation
    actual: float | None
    holds_so_far: bool
    complete: bool
    """Whether all the games that it is about have been played."""
    lost_openings: int | None
    """How many of the losses began in a lost position, if that is known."""

    @property
    def passed(self) -> bool:
        return self.complete and self.holds_so_far

    @property
    def verdict(self) -> str:
        beyond_repair = self.expected.key == "max_losses" and not self.holds_so_far
        if not self.complete and not beyond_repair:
            return "undecided"
        return "held" if self.passed else "FAILED"

    def __str__(self) -> str:
        expected = self.expected
        against = f" against {expected.against}" if expected.against else ""
        wish = f"scores at least {expected.limit:.1%}"
        found = "it has no games" if self.actual is None else f"it scored {self.actual:.2%}"
        if expected.key == "max_losses":
            wish = f"loses at most {counted(int(expected.limit), 'game')}"
            wish, found = wish if expected.limit else "never loses", f"it lost {self.actual}"
        if self.lost_openings is not None:
            found += f", of which {self.lost_openings} began in a lost opening"
        return f"{expected.agent} {wish}{against}: {found}."


@dataclass(frozen=True)
class Summary:
    plan: Plan
    meetings: Meetings
    forfeits: list[Forfeits]
    played_now: int
    lost_openings: Mapping[str, int]
    """By the index of an expectation."""

    @cached_property
    def tallies(self) -> dict[str, Tally]:
        """Each agent's games, the highest score first."""
        tallies = {
            agent: total(meeting.tally for meeting in row.values())
            for agent, row in self.meetings.items()
        }
        return dict(sorted(tallies.items(), key=lambda item: (-(item[1].score or 0), item[0])))

    @cached_property
    def games(self) -> int:
        return sum(tally.games for tally in self.tallies.values()) // 2

    def in_seat(self, agent: str, seat: int) -> Tally:
        return total(meeting.seats[seat] for meeting in self.meetings[agent].values())

    @cached_property
    def checks(self) -> list[Check]:
        checks = []
        for index, expected in enumerate(self.plan.expectations):
            row = self.meetings[expected.agent]
            tally = total(row[opponent].tally for opponent in expected.opponents)
            actual, holds = tally.score, (tally.score or 0) >= expected.limit
            if expected.key == "max_losses":
                actual, holds = tally.losses, tally.losses <= expected.limit
            complete = tally.games == 2 * self.plan.pairs * len(expected.opponents)
            checks.append(
                Check(expected, actual, holds, complete, self.lost_openings.get(str(index)))
            )
        return checks

    @property
    def passed(self) -> bool:
        return all(check.passed for check in self.checks)

    @cached_property
    def warnings(self) -> list[str]:
        warnings = list(self.plan.warnings)
        if self.games < self.plan.games:
            warnings.append(
                f"The run is unfinished: {self.games:,} of its {self.plan.games:,} games have "
                "been played. Run the same command again to play the rest."
            )
        warnings += (
            f"{check.lost_openings} of the {counted(int(check.actual or 0), 'loss')} of "
            f"{check.expected.agent} began in a lost opening, where even perfect play can lose. "
            'To keep only drawn openings, add "balanced: true" to "openings".'
            for check in self.checks
            if check.lost_openings and len(self.plan.openings) > 1
        )
        warnings += (
            f"{each.agent} hung in three games running, so {counted(each.games, 'more game')} "
            "counted as timeouts and were not played. An edit to the agent plays them, and so "
            "does --replay."
            for each in self.forfeits
            if each.unplayed
        )
        openings = len(self.plan.openings)
        repeats = [
            f"The {meeting.tally.games:,} games between {pairing.agent} and {pairing.opponent} "
            f"are repeats of {counted(meeting.distinct_games, 'distinct game')}, and repeats are "
            'no further evidence. Vary them with more "openings" (in a match, --openings).'
            for pairing in self.plan.pairings
            if (meeting := self.meetings[pairing.agent][pairing.opponent]).tally.games
            >= 4 * openings
            and meeting.distinct_games <= 2 * openings
            and not meeting.tally.forfeits
            + self.meetings[pairing.opponent][pairing.agent].tally.forfeits
        ]
        warnings += repeats[:MOST_WARNINGS_OF_A_KIND]
        if more := len(repeats[MOST_WARNINGS_OF_A_KIND:]):
            warnings.append(
                f'The same goes for {counted(more, "more pairing")}: see "distinct_games".'
            )
        return warnings

    def standings(self) -> list[dict[str, Any]]:
        return [
            {"agent": agent, **_counts(tally), "forfeits": tally.forfeits}
            for agent, tally in self.tallies.items()
        ]

    def pairings(self) -> list[dict[str, Any]]:
        return [
            {
                "agent": agent,
                "opponent": opponent,
                **_counts(meeting.tally),
                "distinct_games": meeting.distinct_games,
            }
            for agent in self.tallies
            for opponent in self.tallies
            if (meeting := self.meetings[agent].get(opponent))
        ]

    def expectations(self) -> list[dict[str, Any]]:
        return [
            {
                "agent": check.expected.agent,
                "against": check.expected.against,
                "key": check.expected.key,
                "limit": check.expected.limit,
                "actual": check.actual,
                "passed": check.passed,
            }
            for check in self.checks
        ]

    def document(self) -> dict[str, Any]:
        """What `--json` prints."""
        return {
            "games": self.games,
            "played_now": self.played_now,
            "standings": self.standings(),
            "pairings": self.pairings(),
            "expectations": self.expectations(),
            "warnings": self.warnings,
        }


def summarise(games: Games, played_now: int = 0) -> Summary:
    meetings = count_meetings(games)
    return Summary(
        games.plan,
        meetings,
        count_forfeits(games, meetings),
        played_now,
        games.note(LOST_OPENINGS) or {},
    )


def _counts(tally: Tally) -> dict[str, Any]:
    return {key: getattr(tally, key) for key in ("games", "wins", "draws", "losses", "score")}
