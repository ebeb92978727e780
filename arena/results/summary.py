"""Everything that a report says, worked out once for all of its views."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

from arena.core.expectation import FROM_EXAMINE, FROM_VERIFY, Expectation, Inspection
from arena.core.record import Void
from arena.core.words import counted, listed
from arena.results.checks import Check, Mark, marks_from
from arena.results.rounds import Rounds, rounds_of
from arena.results.scoreboard import Collect, Scoreboard
from arena.results.sprt import describe_sprt
from arena.results.tally import Forfeits, Tally, total
from arena.results.tuning import Tuning
from arena.stats.sprt import Progress
from arena.store.plan import Plan

MOST_WARNINGS_OF_A_KIND = 4


@dataclass(frozen=True)
class Summary(Scoreboard):
    plan: Plan
    forfeits: list[Forfeits]
    timeouts: Mapping[tuple[str, str], int]
    """By agent and opponent, the games that the agent lost by taking too long."""
    seconds_per_turn: Mapping[str, float]
    """Of each agent that was asked for a move."""
    played_now: int
    trial_games: int
    """Those that steered the format, and are not among `games`."""
    lost_openings: Mapping[str, int]
    """By the index of an expectation."""
    replays: list[dict[str, Any]]
    inspections: Mapping[str, Inspection]
    void: list[Void]
    """The games that the latest run could not play. One of no games is a missed inspection."""

    @property
    def progress(self) -> Progress | None:
        """Of the SPRT, if there is one."""
        return self.plan.sprt_ended

    @property
    def findings(self) -> list[str]:
        """Who is strongest, and how the SPRT or the tuning came out."""
        if self.plan.tuning:
            return [self.tuning.verdict] if self.tuning else []
        if not self.rounds:
            return [*super().findings, *self._sprt_in_words()]
        # Winners met winners, so a place says less than a rating, which allows for that.
        ratings = super().findings if len(self.strengths.ratings.groups) == 1 else []
        return [self.rounds.verdict(), *ratings] if self.rounds.winner else ratings

    @cached_property
    def rounds(self) -> Rounds | None:
        return rounds_of(self.plan, self.meetings, [*self._by_score()])

    @cached_property
    def tuning(self) -> Tuning | None:
        """None until the confirmation match is over."""
        if not (log := self.plan.tuning) or self.games < 2 * self.plan.pairs:
            return None
        lead = self.strengths.lead(log.tuned, log.start)
        return Tuning.of(log, lead, self.games, self.played_now, self.warnings)

    @property
    def unbeaten(self) -> list[str]:
        """Sentences that say who never lost."""
        played = {name: tally for name, tally in self.tallies.items() if tally.games}
        flawless = [name for name, tally in played.items() if tally.wins == tally.games]
        unbeaten = [name for name, tally in played.items() if tally.draws and not tally.losses]
        found = [f"{listed(flawless)} won every game."] * bool(flawless)
        found += [f"{listed(unbeaten)} never lost."] * bool(unbeaten)
        return found or ["Every agent that played lost a game."] * bool(played)

    def _sprt_in_words(self) -> list[str]:
        if not self.plan.sprt or not self.progress:
            return []
        return [describe_sprt(self.plan.sprt, self.progress, *self.plan.pairings[0].names)]

    @cached_property
    def checks(self) -> list[Check]:
        return [self._check(*each) for each in enumerate(self.plan.expectations)]

    def _check(self, index: int, expected: Expectation) -> Check:
        if expected.agent in self.plan.missing:
            return Check(expected, None, False, True, "it is missing")
        if expected.key in FROM_VERIFY | FROM_EXAMINE:
            return Check.of_inspection(expected, self.inspections.get(expected.agent))
        row = self.meetings.row(expected.agent)
        met = [opponent for opponent in expected.opponents if opponent in row]
        tally = total(row[opponent] for opponent in met)
        complete = tally.games >= sum(self.plan.games_between(expected.agent, each) for each in met)
        if self.rounds:  # Until the end, it is not known whom it meets, nor for how long.
            complete = self.rounds.is_over
        timeouts = sum(self.timeouts.get((expected.agent, opponent), 0) for opponent in met)
        if expected.agent in self.plan.unloadable:
            all_lost = Tally(losses=tally.games, forfeits=tally.games)
            check = Check.of_games(expected, all_lost, complete, None, timeouts)
            found = "it does not load, so every game counts as forfeited"
            return replace(check, found=found, holds_so_far=check.holds_so_far and tally.games > 0)
        lost = self.lost_openings.get(str(index))
        return Check.of_games(expected, tally, complete, lost, timeouts)

    @property
    def requirements(self) -> list[Check]:
        """The checks that give no points, and so decide the exit code."""
        return [check for check in self.checks if check.expected.points is None]

    @cached_property
    def marks(self) -> list[Mark]:
        return marks_from(self.checks, self.plan.missing)

    @property
    def passed(self) -> bool:
        return all(check.passed for check in self.requirements)

    @cached_property
    def warnings(self) -> list[str]:
        warnings = list(self.plan.warnings)
        for void in self.void:
            if void.games:
                verb = "is" if void.games == 1 else "are"
                missed = f"{counted(void.games, 'game')} of {void.agent} {verb} void"
            else:
                missed = f"{void.agent} could not be examined"
            warnings.append(f"{missed}: {void.cause.rstrip('.')}.")
        log, played = self.plan.tuning, self.games + self.trial_games
        if played < (
            planned := log.games + 2 * self.plan.pairs if log else self.plan.foreseen_games
        ):
            warnings.append(
                f"The run is unfinished: {played:,} of its {planned:,} games have "
                "been played. Run the same command again to play the rest."
            )
        if log and log.forfeits:
            count = counted(log.forfeits, "game")
            warnings.append(f"{count} of the tuning ended in a forfeit. First, {log.first_forfeit}")
        if self.progress and self.progress.ending and not self.progress.decision:
            warnings += self._sprt_in_words()
        warnings += self.strengths.warnings()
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
        if slow := [mark.agent for mark in self.marks if mark.status == "timeout"]:
            warnings.append(
                f"Points were lost to timeouts by {listed(slow)}. To give a slow agent more time, "
                'raise "watchdog" under "limits", or the clock, and run again.'
            )
        return warnings + self._repeats()

    def _repeats(self) -> list[str]:
        openings, matches = self.plan.openings_used, self.strengths.matches
        repeats, forfeited = [], []
        is_repeated = matches.identical | (matches.games >= 4 * openings)
        is_repeated &= matches.distinct_games <= 2 * openings
        for match in is_repeated.nonzero()[0].tolist():
            agent, opponent = self.meetings.pair(match)
            games, distinct = int(matches.games[match]), int(matches.distinct_games[match])
            is_identical = bool(matches.identical[match])
            if self.meetings.has_forfeits(match):
                forfeited += [f"{agent} against {opponent}"] * is_identical
            else:
                repeats.append(
                    f"The {games:,} games between {agent} and {opponent} are repeats "
                    f"of {counted(distinct, 'distinct game')}, and repeats are no "
                    f"further evidence{', so there is no Elo interval' * is_identical}. "
                    'Vary them with more "openings" (in a match, --openings).'
                )
        warnings = repeats[:MOST_WARNINGS_OF_A_KIND]
        if more := len(repeats[MOST_WARNINGS_OF_A_KIND:]):
            warnings.append(
                f"The same goes for {counted(more, 'more pairing')}. The table of pairings, as in "
                'pairings.csv, gives the "distinct_games" of each.'
            )
        if forfeited:
            warnings.append(
                "There is no Elo interval where every pair of games was the same, with the same "
                f"forfeit: {listed(forfeited, 4)}."
            )
        return warnings

    def crosstable_sides(self) -> tuple[list[str], list[str]]:
        """In a gauntlet, the rows are the challengers and the columns are their opponents."""
        challengers = {each.name for each in self.plan.participants if each.challenger}
        rows = [name for name in self.tallies if name in challengers or not challengers]
        return rows, [name for name in self.tallies if name not in challengers]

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

    def sprt(self) -> dict[str, Any] | None:
        if not self.plan.sprt or not self.progress:
            return None
        return {
            "llr": self.progress.llr,
            "lower": self.plan.sprt.lower,
            "upper": self.plan.sprt.upper,
            "pairs": self.progress.pairs,
            "decision": self.progress.decision,
        }

    def document(self, collect: Collect = list) -> dict[str, Any]:
        marks = {"marks": [mark.row() for mark in self.marks]} if self.marks else {}
        return (
            super().document(collect)
            | marks
            | ({"winner": self.rounds.winner} if self.rounds else {})
            | {
                "played_now": self.played_now,
                "void": [each._asdict() for each in self.void],
                "expectations": self.expectations(),
                "warnings": self.warnings,
                "sprt": self.sprt(),
            }
        )
