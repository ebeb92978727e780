"""Checking the results against what a config expects, and giving each agent its mark (grade).

An expectation is a condition under `expect` in the config, such as that an agent never loses.
"""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, replace
from pathlib import PureWindowsPath
from typing import TYPE_CHECKING, Self

from arena.core.expectation import FROM_EXAMINE, FROM_VERIFY, REFERENCE, Expectation, Inspection
from arena.core.messages import counted
from arena.stats.tally import Tally

if TYPE_CHECKING:
    from arena.analysis.comparison import Comparison

UNRECOGNISED = "unrecognised"
UNCOUNTED = "uncounted"


@dataclass(frozen=True)
class Check:
    """The result of testing one of a config's expectations, such as that an agent never loses."""

    expected: Expectation
    actual: float | None
    holds_so_far: bool
    complete: bool
    """Whether all the evidence is in: every game that the check needs, or the agent's exam."""
    found: str
    """What the agent did, as a clause such as "it lost 3"."""
    lost_openings: int | None = None
    """How many of the agent's losses began from an already lost position, or None if unknown."""
    timed_out: bool = False
    """Whether the check fails, but might have held if the agent had always answered in time."""
    is_in_doubt: bool = False
    """Whether the check could not be made, as Arena could not tell how to call an agent in it."""
    is_uncounted: bool = False
    """Whether the check could not be made, as the agent's nodes could not be counted."""
    only_forfeited: bool = False
    """Whether a comparison with another agent found forfeits, and no move that disagreed."""

    @classmethod
    def in_doubt(cls, expected: Expectation, found: str) -> Self:
        """Return the undecided check of an expectation that needs an agent which did not play."""
        return cls(expected, None, True, False, found, is_in_doubt=True)

    @classmethod
    def of_games(
        cls, expected: Expectation, tally: Tally, complete: bool, lost: int | None, timeouts: int
    ) -> Self:
        """Check an expectation about games, such as `max_losses`, against the agent's `tally`.

        `lost` is how many of its losses began from an opening that was already lost, and `timeouts`
        is how many were lost on time.
        """
        actual: float | None
        if expected.key == "min_score":
            actual, holds = tally.score, (tally.score or 0) >= expected.limit
            found = "it has no games" if actual is None else f"it scored {actual:.2%}"
            at_best = replace(tally, wins=tally.wins + timeouts, losses=tally.losses - timeouts)
            might_hold = (at_best.score or 0) >= expected.limit
        else:
            is_of_losses = expected.key == "max_losses"
            actual = tally.losses if is_of_losses else tally.forfeits
            holds, might_hold = actual <= expected.limit, actual - timeouts <= expected.limit
            found = f"it {'lost' if is_of_losses else 'forfeited'} {actual}"
            if lost is not None:
                found += f", of which {lost} began in a lost opening"
        return cls(expected, actual, holds, complete, found, lost, might_hold and not holds)

    @classmethod
    def of_inspection(cls, expected: Expectation, seen: Inspection | None) -> Self:
        """Check an expectation against what `verify` or `examine` found out about the agent.

        `seen` holds their findings, or is None if they have not been run. A forfeit is not a
        blunder, but it counts against the agent. Otherwise an agent could pass by giving no move.
        """
        if seen is None:
            return cls(expected, None, True, False, "it has not been examined yet")
        if expected.key in FROM_VERIFY:
            found = "no loss was found" if seen.never_loses else "it can lose"
            holds, timed_out = bool(seen.never_loses), seen.timed_out_in_verify
            return cls(expected, seen.never_loses, holds, True, found, timed_out=timed_out)
        seen = seen.in_positions(expected.positions)
        if expected.like is not None:
            from arena.analysis.comparison import Comparison  # Other runs start sooner without it.

            return cls._of_comparison(
                expected, Comparison.from_json(seen.comparisons[expected.like])
            )
        found = f"it made {counted(seen.blunders or 0, 'blunder')}"
        if seen.forfeits:
            found += f" and {counted(seen.forfeits, 'forfeit')}"
        if seen.judged is not None:
            judged = counted(seen.judged, "judged position")
            found += f" in {judged}" if expected.positions else f" in a sample of {judged}"
        actual: int | None
        if expected.key == "max_blunders":
            actual = (seen.blunders or 0) + seen.forfeits
            at_worst = actual + seen.unjudged  # An answer that was not judged may be a blunder.
            holds = at_worst <= expected.limit
            might_hold = at_worst - seen.timeouts <= expected.limit
        else:
            actual = seen.horizon
            sees_enough = actual is None or actual >= expected.limit
            holds = sees_enough and not seen.forfeits
            might_hold = sees_enough and seen.forfeits == seen.timeouts
            if actual is not None and not seen.forfeits:
                verb = "is shown to see" if seen.unjudged else "sees"
                found = f"it {verb} {counted(actual, 'ply')}"
        if seen.unjudged:
            found += f"; {counted(seen.unjudged, 'answer')} could not be judged"
        return cls(expected, actual, holds, True, found, timed_out=might_hold and not holds)

    @classmethod
    def _of_comparison(cls, expected: Expectation, seen: "Comparison") -> Self:
        """Check `min_agreement` or `max_work`. A forfeit neither agrees nor saves work."""
        actual: float | None
        forfeited = f"forfeited in {counted(seen.forfeits, 'position')}"
        if expected.key == "min_agreement":
            actual, holds = seen.agreement, seen.agreement >= expected.limit
            might_hold = (seen.agreed + seen.timeouts) / seen.asked >= expected.limit
            share = f"{seen.agreed:,} of {counted(seen.asked, 'position')}"
            found = f"it agreed in {share} with {REFERENCE}"
            if seen.forfeits:
                found += f", and {forfeited}"
        elif seen.forfeits:
            actual, holds, found = None, False, f"it {forfeited}"
            might_hold = seen.forfeits == seen.timeouts
        elif seen.work is None:
            found = "its nodes could not be counted, as no recursive search in Python was seen"
            return cls(expected, None, True, False, found, is_uncounted=True)
        else:
            actual, holds, might_hold = seen.work, seen.work <= expected.limit, False
            found = f"it searched {seen.nodes:,} nodes, and {REFERENCE} {seen.model_nodes:,}"
        check = cls(expected, actual, holds, True, found, timed_out=might_hold and not holds)
        return replace(check, only_forfeited=0 < seen.forfeits == seen.asked - seen.agreed)

    @property
    def passed(self) -> bool:
        """Whether the agent met the expectation, and all the evidence for it is in."""
        return self.complete and self.holds_so_far

    @property
    def verdict(self) -> str:
        """The word for the check's state: "held", "FAILED", or "undecided" if it may change."""
        beyond_repair = self.expected.key != "min_score" and not self.holds_so_far
        if not self.complete and not beyond_repair:
            return "undecided"
        return "held" if self.passed else "FAILED"

    @property
    def wish(self) -> str:
        """The expectation in words that follow the agent's name, such as "never loses"."""
        key, limit, against = self.expected.key, self.expected.limit, self.expected.against
        games, blunders = counted(int(limit), "game"), counted(int(limit), "blunder")
        like = self.expected.like
        share = "all" if limit == 1 else f"at least {100 * limit:g}% of"
        words = {
            "max_losses": f"loses at most {games}" if limit else "never loses",
            "min_score": f"scores at least {limit:.1%}",
            "max_forfeits": f"forfeits at most {games}" if limit else "never forfeits",
            "never_loses": "cannot be beaten",
            "max_blunders": f"makes at most {blunders}" if limit else "never blunders",
            "min_horizon": f"sees at least {counted(int(limit), 'ply')}",
            "min_agreement": f"plays like {like} in {share} positions",
            "max_work": f"searches at most {limit:g} times the nodes of {like}",
        }[key]
        if self.expected.positions:
            words += f" in {PureWindowsPath(self.expected.positions).name}"
        is_about_games = key not in FROM_VERIFY | FROM_EXAMINE
        return f"{words} against {against}" if against and is_about_games else words

    def __str__(self) -> str:
        return f"{self.expected.agent} {self.wish}: {self.found}."


@dataclass(frozen=True)
class Task:
    """One graded task for one agent: the checks of an entry that gives points under `expect`."""

    checks: list[Check]

    @property
    def title(self) -> str:
        """The teacher's name for the task, or else what it asks of the agent."""
        return self.checks[0].expected.title or ", and ".join(each.wish for each in self.checks)

    @property
    def passed(self) -> bool:
        """Whether every one of the task's checks has passed."""
        return all(check.passed for check in self.checks)

    @property
    def timed_out(self) -> bool:
        """Whether the agent failed the task, but might have passed if it had never timed out."""
        return not self.passed and all(check.passed or check.timed_out for check in self.checks)

    @property
    def is_uncounted(self) -> bool:
        """Whether the task's points rest on nothing but nodes that could not be counted."""
        return not self.passed and all(check.passed or check.is_uncounted for check in self.checks)

    @property
    def out_of(self) -> float:
        """The points that a marked agent earns by passing every check of this task."""
        return self.checks[0].expected.points or 0

    @property
    def points(self) -> float:
        """The points that the agent has earned, which are all of the task's or none."""
        nothing = type(self.out_of)(0)  # It prints as 0.0 beside a fraction, and else as 0.
        return self.out_of if self.passed else nothing


@dataclass(frozen=True)
class Mark:
    """One agent's grade: its points from all the tasks that the config's `expect` sets it."""

    agent: str
    tasks: dict[int, Task]
    """The agent's graded tasks, by the index of each one's entry in the config's `expect`."""
    status: str
    """One of `marked`, `missing`, `unrecognised`, `unfinished`, `uncounted` or `timeout`.

    `missing` means that the agent's file was not found, `unrecognised` that Arena could not tell
    how to call it, `uncounted` that points for `max_work` could be neither given nor denied, and
    `timeout` that slowness may have cost the agent points.
    """

    @property
    def points(self) -> float | None:
        """The points that the agent has earned, or None if it could not be called to earn any."""
        if self.status == UNRECOGNISED:
            return None
        return round(sum(task.points for task in self.tasks.values()), 6)

    @property
    def out_of(self) -> float:
        """The points that the agent could have earned."""
        return round(sum(task.out_of for task in self.tasks.values()), 6)

    def row(self) -> dict[str, object]:
        """Return this grade as a dictionary, for the `marks` list that `--json` prints."""
        return {key: getattr(self, key) for key in ("agent", "points", "out_of", "status")}


def marks_from(
    checks: Iterable[Check], missing: Iterable[str], unrecognised: Iterable[str] = ()
) -> list[Mark]:
    """Add up the checks into a grade for each agent that can earn points, sorted by name.

    `missing` names the agents that were to be handed in, but whose file was not found.
    `unrecognised` names those that Arena could not tell how to call.
    """
    tasks: dict[str, dict[int, Task]] = defaultdict(lambda: defaultdict(lambda: Task([])))
    statuses = dict.fromkeys(missing, "missing") | dict.fromkeys(unrecognised, UNRECOGNISED)
    for check in checks:
        expected = check.expected
        if expected.points is not None:
            tasks[expected.agent][expected.entry].checks.append(check)
            if not (check.complete or check.is_uncounted):
                statuses.setdefault(expected.agent, "unfinished")
    for agent, own in tasks.items():
        if any(task.is_uncounted and task.out_of for task in own.values()):
            statuses.setdefault(agent, UNCOUNTED)
        if any(task.timed_out and task.out_of for task in own.values()):
            statuses.setdefault(agent, "timeout")
    return [
        Mark(agent, dict(tasks[agent]), statuses.get(agent, "marked")) for agent in sorted(tasks)
    ]
