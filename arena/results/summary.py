"""Everything that a run's report says, worked out once for the text, HTML and other forms."""

from collections.abc import Mapping
from dataclasses import asdict, dataclass, replace
from functools import cached_property
from typing import Any, NamedTuple

from arena.core.expectation import FROM_EXAMINE, FROM_VERIFY, Expectation, Inspection
from arena.core.messages import counted, listed
from arena.core.record import Void
from arena.core.usage import Usage
from arena.results.agent_warnings import (
    grouped_warnings,
    unrecognised_warnings,
)
from arena.results.checks import Check, Mark, marks_from
from arena.results.repeats import warnings_of_repeats
from arena.results.rounds import Rounds, rounds_of
from arena.results.standings import Collect, Standings
from arena.results.tuning import Tuning
from arena.stats.sprt import Sprt, SprtProgress
from arena.stats.tally import Tally, total
from arena.store.plan import Plan

FEW_LINES = 5
"""The most distinct games that cannot show an agent to be stronger, even if it wins them all."""


class Forfeits(NamedTuple):
    """The games that one agent forfeited in one way."""

    agent: str
    termination: str
    unplayed: bool
    """Whether the games counted as timeouts without being played, as the agent kept hanging."""
    games: int
    example: str
    """The message that explains one of these forfeits."""
    game_id: str
    """The id of the game that `example` is about."""


@dataclass(frozen=True)
class Summary(Standings):
    """All that a run's report says: standings, conclusions, checks, grades and warnings."""

    plan: Plan
    forfeits: list[Forfeits]
    timeouts: Mapping[tuple[str, str], int]
    """The number of games that an agent lost by taking too long, by agent and opponent."""
    seconds_per_turn: Mapping[str, float]
    """The average thinking time of each agent that was asked for a move."""
    usage: Mapping[str, Usage]
    """By agent, the tokens, cost and illegal replies that it reported in the games counted here."""
    played_now: int
    """The number of games that this command played, as opposed to reading from an earlier run."""
    trial_games: int
    """The number of games played to try out values while tuning. `games` does not count them."""
    lost_openings: Mapping[str, int]
    """For each failed `max_losses` check, how many losses began from an already lost position.

    The key is the check's index among the config's expectations, as a string.
    """
    replays: list[dict[str, Any]]
    """The games that the HTML report can replay."""
    example_games: Mapping[str, list[dict[str, Any]]]
    """By marked agent, the games that its feedback shows, each an `ExampleGame` as JSON values."""
    inspections: Mapping[str, Inspection]
    """By agent, what `verify` found (can it be beaten?) and `examine` found (does it blunder?)."""
    void: list[Void]
    """The games that the latest run could not play, counted by agent and cause.

    An entry with 0 games means that the agent could not be verified or examined.
    """
    is_live: bool = False
    """Whether another command is still playing the run's games."""
    was_interpreted: bool = False
    """Whether some moves were timed before their search was compiled."""

    @cached_property
    def usage_columns(self) -> dict[str, dict[str, float | None]]:
        """The standings' columns of tokens, cost and illegal replies, by name and then by agent.

        A column that no agent reported is left out.
        """
        if not self.usage:
            return {}
        used = {agent: asdict(self.usage.get(agent, Usage())) for agent in self.tallies}
        return {
            column: {agent: totals[column] for agent, totals in used.items()}
            for column in asdict(Usage())
            if any(totals[column] is not None for totals in used.values())
        }

    def standings(self) -> list[dict[str, Any]]:
        return [
            row | {column: totals[row["agent"]] for column, totals in self.usage_columns.items()}
            for row in super().standings()
        ]

    @property
    def progress(self) -> SprtProgress | None:
        """Where the run's SPRT stands, or None if it has no SPRT."""
        return self.plan.sprt_ended

    @property
    def findings(self) -> list[str]:
        """Sentences that say who is strongest, and how any SPRT or tuning came out."""
        if self.plan.tuning:
            return [self.tuning.verdict] if self.tuning else []
        if not self.rounds:
            return [*super().findings, *self._sprt_in_words()]
        # Winners met winners, so a place says less than a rating, which allows for that.
        ratings = super().findings if len(self.comparison.ratings.groups) == 1 else []
        return [self.rounds.verdict(), *ratings] if self.rounds.winner else ratings

    @cached_property
    def rounds(self) -> Rounds | None:
        return rounds_of(self.plan, self.crosstable, [*self._by_score()])

    @cached_property
    def tuning(self) -> Tuning | None:
        """The result of tuning an agent's options.

        It is None until the final match, between the tuned agent and the original, is over.
        """
        if not (log := self.plan.tuning) or self.games < 2 * self.plan.pairs:
            return None
        lead = self.comparison.lead(log.tuned, log.start)
        return Tuning.of(log, lead, self.games, self.played_now, self.warnings)

    @property
    def unbeaten(self) -> list[str]:
        """Sentences that say who never lost."""
        played = {name: tally for name, tally in self.tallies.items() if tally.games}
        flawless = [name for name, tally in played.items() if tally.wins == tally.games]
        unbeaten = [name for name, tally in played.items() if tally.draws and not tally.losses]
        found = []
        if flawless:
            found.append(f"{listed(flawless)} won every game.")
        if unbeaten:
            found.append(f"{listed(unbeaten)} never lost.")
        return found

    def _sprt_in_words(self) -> list[str]:
        if not self.plan.sprt or not self.progress:
            return []
        test, names = self.plan.sprt, self.plan.pairings[0].names
        return [_describe_sprt(test, self.progress, *names)]

    @cached_property
    def checks(self) -> list[Check]:
        """The result of each condition under `expect` in the config, such as "never loses"."""
        return [self._check(*each) for each in enumerate(self.plan.expectations)]

    def _check(self, index: int, expected: Expectation) -> Check:
        if expected.agent in self.plan.missing:
            return Check(expected, None, False, True, "it is missing")
        if expected.agent in self.plan.unrecognised:
            student = self.plan.students.get(expected.agent)
            if student and student.problem:
                return Check.in_doubt(expected, "its files are in doubt")
            return Check.in_doubt(expected, "Arena could not tell how to call it")
        if expected.key in FROM_VERIFY | FROM_EXAMINE:
            return Check.of_inspection(expected, self.inspections.get(expected.agent))
        if expected.opponents and self.plan.unrecognised.keys() >= set(expected.opponents):
            return Check.in_doubt(expected, "Arena could not tell how to call its opponents")
        row = self.crosstable.row(expected.agent)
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
        """The config's pass-or-fail checks: those that give no points.

        They decide the exit code.
        """
        return [check for check in self.checks if check.expected.points is None]

    @cached_property
    def marks(self) -> list[Mark]:
        """The grade of each agent that can earn points under the config's `expect`."""
        return marks_from(self.checks, self.plan.missing, self.plan.unrecognised)

    @property
    def passed(self) -> bool:
        """Whether all the config's expectations were met, except those that only give points."""
        return all(check.passed for check in self.requirements)

    @cached_property
    def warnings(self) -> list[str]:
        """Sentences on whatever makes the results incomplete or easy to misread."""
        warnings = grouped_warnings(self.plan, self.plan.warnings)
        warnings += unrecognised_warnings(self.plan)
        for void in self.void:
            if void.games and void.is_over_budget:
                continue  # `_describe_unfinished` says so.
            if void.games:
                verb = "is" if void.games == 1 else "are"
                missed = f"{counted(void.games, 'game')} of {void.agent} {verb} void"
            else:
                missed = f"{void.agent} could not be examined"
            warnings.append(f"{missed}: {void.cause.rstrip('.')}.")
        log, played = self.plan.tuning, self.games + self.trial_games
        planned = log.games + 2 * self.plan.pairs if log else self.plan.foreseen_games
        if played < planned:
            warnings.append(self._describe_unfinished(played, planned))
        if log and log.forfeits:
            count = counted(log.forfeits, "game")
            warnings.append(f"{count} of the tuning ended in a forfeit. First, {log.first_forfeit}")
        if self.progress and self.progress.ending and not self.progress.decision:
            warnings += self._sprt_in_words()
        warnings += self.comparison.warnings()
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
        if uncounted := [
            mark.agent for mark in self.marks if any(t.is_uncounted for t in mark.tasks.values())
        ]:
            warnings.append(
                f"The nodes of {listed(uncounted)} could not be counted, so the points for "
                '"max_work" were neither given nor denied. Read the code, and add them yourself.'
            )
        return warnings + self._repeats()

    def _describe_unfinished(self, played: int, planned: int) -> str:
        """Say how many games have been played, and what it will take to play the rest."""
        count = f"{played:,} of its {planned:,} games have been played"
        if self.is_live:
            return f"The run is still going: {count} so far."
        if unpaid := [void for void in self.void if void.games and void.is_over_budget]:
            return f"The run stopped after {played:,} of its {planned:,} games: {unpaid[0].cause}."
        advice = "Run the same command again to play the rest."
        if any(void.games for void in self.void):  # A server that is down would stop it again.
            advice = "The rest can be played once the cause of the void games is put right."
        return f"The run is unfinished: {count}. {advice}"

    @property
    def repeated_matches(self) -> list[int]:
        """The number of each match that consists mostly of repeats of a few games."""
        openings, matches = self.plan.openings_used, self.comparison.matches
        games, distinct = matches.games, matches.distinct_games
        follows_the_openings = (matches.identical | (games >= 4 * openings)) & (
            distinct <= 2 * openings
        )
        has_few_lines = (distinct > 0) & (distinct <= FEW_LINES) & (games >= 3 * distinct)
        return [*(follows_the_openings | has_few_lines).nonzero()[0].tolist()]

    def _repeats(self) -> list[str]:
        """Return warnings of matches that consist mostly of repeated games."""
        matches = self.comparison.matches
        repeated, forfeited = [], []
        for match in self.repeated_matches:
            if not self.crosstable.has_forfeits(match):
                repeated.append(match)
            elif matches.identical[match]:
                forfeited.append(" against ".join(self.crosstable.pair(match)))

        def consequence(match: int) -> str:
            so = ", so there is no Elo interval" if matches.identical[match] else ""
            return f'{so}. Vary them with more "openings" (in a match, --openings).'

        rest = 'The table of pairings, as in pairings.csv, gives the "distinct_games" of each.'
        warnings = warnings_of_repeats(self.crosstable, repeated, consequence, rest)
        if forfeited:
            warnings.append(
                "There is no Elo interval where every pair of games was the same, with the same "
                f"forfeit: {listed(forfeited, 4)}."
            )
        return warnings

    def crosstable_sides(self) -> tuple[list[str], list[str]]:
        """Return the agents of the crosstable's rows, and those of its columns.

        In a gauntlet, the rows are the challengers and the columns are their opponents.
        """
        challengers = {each.name for each in self.plan.participants if each.challenger}
        rows = [name for name in self.tallies if name in challengers or not challengers]
        return rows, [name for name in self.tallies if name not in challengers]

    def expectations(self) -> list[dict[str, Any]]:
        """Return how each condition under the config's `expect` came out, as `--json` prints it."""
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
        """Return where the SPRT stands, as `--json` prints it, or None if there is no SPRT."""
        if not self.plan.sprt or not self.progress:
            return None
        return {
            "llr": self.progress.llr,
            "lower": self.plan.sprt.lower,
            "upper": self.plan.sprt.upper,
            "pairs": self.progress.pairs,
            "decision": self.progress.decision,
        }

    def to_json(self, collect: Collect = list) -> dict[str, Any]:
        document = super().to_json(collect) | {
            "played_now": self.played_now,
            "void": [each._asdict() for each in self.void],
            "expectations": self.expectations(),
            "warnings": self.warnings,
            "sprt": self.sprt(),
            "conventions": self.plan.conventions,
            "unrecognised": [{"agent": a, "why": why} for a, why in self.plan.unrecognised.items()],
        }
        if self.marks:
            document["marks"] = [mark.row() for mark in self.marks]
        if self.rounds:
            document["winner"] = self.rounds.winner
        return document


def _describe_sprt(test: Sprt, progress: SprtProgress, agent: str, opponent: str) -> str:
    """Say in a few sentences what an SPRT decided, or why it did not."""
    pairs = f"{counted(progress.pairs, 'pair')} of games"
    llr = f"(LLR {progress.llr:.2f}, bounds {test.lower:.2f} and {test.upper:.2f})"
    unit = test.unit
    if progress.decision:
        chosen, other = test.elo0, test.elo1
        if progress.decision == "H1":
            chosen, other = other, chosen
        return (
            f"The SPRT accepted {progress.decision} after {pairs} {llr}: a lead of {chosen:g} "
            f"{unit} for {agent} over {opponent} fits the games better than one of {other:g}. "
            f"So {agent} {_sprt_conclusion(test, progress.decision, unit)}."
        )
    reasons = {
        "cap": 'it reached its cap. Raise "games_per_pair" to go on.',
        "openings": 'the openings ran out, and it uses each only once. Give it more "openings".',
        "identical": 'every pair was the same, move for move. Vary them with "openings".',
    }
    reason = reasons.get(progress.ending or "", "the run is unfinished.")
    claims = f"It tests a lead of {test.elo0:g} against one of {test.elo1:g} {unit}."
    return f"The SPRT is undecided after {pairs} {llr}: {reason} {claims}"


def _sprt_conclusion(test: Sprt, decision: str, unit: str) -> str:
    """Return what an SPRT has shown, as the rest of a sentence that begins with the agent's name.

    To accept one of the two leads is only to rule out the other.
    """
    if decision == "H1":
        return (
            "is the stronger"
            if test.elo0 >= 0
            else f"is not as much as {-test.elo0:g} {unit} weaker"
        )
    return "is the weaker" if test.elo1 <= 0 else f"is not as much as {test.elo1:g} {unit} stronger"
