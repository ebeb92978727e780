"""How a Swiss or a knockout stands: its matches round by round, its order, and its winner."""

from abc import ABC, abstractmethod
from collections import Counter, defaultdict
from collections.abc import Mapping
from fractions import Fraction
from typing import TYPE_CHECKING, NamedTuple

from arena.core.words import counted, listed
from arena.results.tally import Tally
from arena.store.plan import Plan

if TYPE_CHECKING:
    from arena.results.meetings import Meetings

NEITHER_LOADS = "neither loads"


class Match(NamedTuple):
    agent: str
    opponent: str | None
    """None is a bye."""
    tally: Tally = Tally()
    winner: str | None = None
    note: str = ""

    @property
    def result(self) -> str:
        if not self.tally.games:
            return ""
        halves = 2 * self.tally.wins + self.tally.draws
        return f"{halves / 2:.10g}–{self.tally.games - halves / 2:.10g}"


class Rounds(ABC):
    order: str
    """What the order of the standings means."""
    columns: Mapping[str, Mapping[str, float]] = {}
    """What it adds to the standings, by column and agent."""
    is_bracket = False
    """Whether each two matches of a round lead to one of the next."""
    matches: dict[str, list[Match]]
    """By the title of the round."""
    is_over: bool
    winner: str | None
    """None until the end, or if no agent loads."""

    @abstractmethod
    def merit(self, agent: str) -> tuple[Fraction | int, ...]:
        """The standings are in this order, the highest first."""

    @abstractmethod
    def verdict(self) -> str:
        """Once there is a winner."""


class SwissRounds(Rounds):
    order = "The rows are in order of match points, and then of Buchholz: the opponents' points."

    def __init__(
        self, plan: Plan, byes: tuple[str, ...], meetings: "Meetings", names: list[str]
    ) -> None:
        rows = {name: meetings.row(name) for name in names}
        self._points = {name: Fraction(byes.count(name)) for name in names}
        self.matches, opponents, is_over = defaultdict(list), defaultdict(list), True
        for pairing in plan.pairings:
            match = Match(*pairing.names, tally := rows[pairing.agent][pairing.opponent])
            if not plan.numbers(pairing):
                match = match._replace(note=NEITHER_LOADS)
            elif tally.games == 2 * plan.pairs:
                share = Fraction(2 * tally.wins + tally.draws, 2 * tally.games)
                for one, other, gain in (
                    (*pairing.names, share),
                    (*pairing.names[::-1], 1 - share),
                ):
                    self._points[one] += gain
                    opponents[one].append(other)
                    match = match._replace(winner=one) if 2 * gain > 1 else match
            else:
                is_over = False
            self.matches[f"Round {pairing.round}"].append(match)
        for number, name in enumerate(byes, 1):
            self.matches[f"Round {number}"].append(Match(name, None, winner=name))
            # As in FIDE's tie-breaks of 2024: a dummy opponent who ends on the agent's own points.
            opponents[name].append(name)
        self._byes = byes
        self._idle = {name for name in byes if not any(t.games for t in rows[name].values())}
        if self._idle:
            self.order += " An agent that has only had a bye comes last."
        self._points |= dict.fromkeys(plan.unloadable, Fraction(0))
        self._buchholz = {n: sum(map(self._points.__getitem__, opponents[n])) for n in names}
        self.columns = {
            "match_points": {name: float(each) for name, each in self._points.items()},
            "buchholz": {name: float(each) for name, each in self._buchholz.items()},
        }
        self.is_over = is_over and not plan.matches_to_come
        contenders = [name for name in names if name not in plan.unloadable]
        self.winner = max(contenders, key=self.merit) if self.is_over and contenders else None

    def merit(self, agent: str) -> tuple[Fraction | int, ...]:
        return agent not in self._idle, self._points[agent], self._buchholz[agent]

    def verdict(self) -> str:
        winner = self.winner or ""
        points, out_of = self._points[winner], counted(len(self.matches), "point")
        said = f"{winner} won the Swiss, with {round(float(points), 3):g} of {out_of}"
        if winner in self._byes:
            said += " (1 for a bye)"
        rivals = [name for name in self._points if name != winner and name not in self._idle]
        level = [name for name in rivals if self._points[name] == points]
        if tied := [name for name in level if self._buchholz[name] == self._buchholz[winner]]:
            return f"{said}, though it is level with {listed(tied)} on Buchholz too."
        return f"{said}, ahead of {listed(level)} on Buchholz." if level else f"{said}."


class KnockoutRounds(Rounds):
    order = "The rows are in order of how far each agent went, and then of score."
    is_bracket = True

    def __init__(self, plan: Plan, meetings: "Meetings") -> None:
        columns = plan.bracket
        self._reached = Counter(name for column in columns for name in column)
        self.is_over, self.matches = len(columns[-1]) == 1, {}
        last = columns[-1][0]
        self.winner = last if self.is_over and last not in plan.unloadable else None
        for number, column in enumerate(columns[: -1 if self.is_over else None], 1):
            title = {2: "Final", 4: "Semi-finals", 8: "Quarter-finals"}.get(len(column))
            winners = columns[number] if number < len(columns) else [None] * (len(column) // 2)
            self.matches[title or f"Round {number}"] = [
                _knockout_match(plan, meetings, column[2 * at] or "", column[2 * at + 1], winner)
                for at, winner in enumerate(winners)
            ]

    def merit(self, agent: str) -> tuple[int, ...]:
        return (self._reached[agent],)

    def verdict(self) -> str:
        (final,) = self.matches["Final"]
        is_turned = final.winner != final.agent
        other = final.agent if is_turned else final.opponent
        result = "–".join(final.result.split("–")[:: -1 if is_turned else 1])
        note = f" ({final.note})" if final.note else ""
        return f"{self.winner} won the knockout: {result} against {other} in the final{note}."


def _knockout_match(
    plan: Plan, meetings: "Meetings", agent: str, opponent: str | None, winner: str | None
) -> Match:
    if opponent is None:
        return Match(agent, None, winner=agent)
    if not plan.games_between(agent, opponent):
        return Match(agent, opponent, note=NEITHER_LOADS)
    tally = meetings.row(agent)[opponent]
    notes = [f"after {counted(tally.games - 2 * plan.pairs, 'extra game')}"] * (
        tally.games > 2 * plan.pairs
    )
    notes += ["as the higher seed"] * bool(winner and tally.wins == tally.losses)
    return Match(agent, opponent, tally, winner, ", ".join(notes))


def rounds_of(plan: Plan, meetings: "Meetings", by_score: list[str]) -> Rounds | None:
    """Agents that are level in all else stay in the order of `by_score`."""
    if plan.swiss:
        return SwissRounds(plan, plan.swiss.byes, meetings, by_score)
    return KnockoutRounds(plan, meetings) if plan.bracket else None
