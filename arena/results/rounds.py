"""The state of a Swiss, a knockout or a league: each round's matches, the ranking, the winner."""

from collections import Counter, defaultdict
from collections.abc import Mapping
from fractions import Fraction
from typing import TYPE_CHECKING, NamedTuple

from arena.core.messages import counted, listed, naturally
from arena.stats.swiss_points import SwissPoints
from arena.stats.tally import Tally
from arena.store.plan import Plan

if TYPE_CHECKING:
    from arena.results.tabulation import Crosstable

NEITHER_LOADS = "neither loads"
KNOCKOUT_TITLES = {2: "Final", 4: "Semi-finals", 8: "Quarter-finals"}
"""The names of the last rounds of a knockout, by the number of agents left."""


class RoundMatch(NamedTuple):
    """One match, or one bye, in a round of a Swiss or a knockout."""

    agent: str
    opponent: str | None
    """The opponent's name, or None if the agent has a bye."""
    tally: Tally = Tally()
    winner: str | None = None
    note: str = ""

    @property
    def points(self) -> tuple[str, str]:
        """The agent's points and its opponent's, as text. Both are empty before any game."""
        games, points = self.tally.games, self.tally.points
        return (f"{points:.10g}", f"{games - points:.10g}") if games else ("", "")

    @property
    def result(self) -> str:
        """The two agents' points, such as "3.5–2.5", or an empty string before any game."""
        return "–".join(self.points) if self.tally.games else ""


class Rounds:
    """What the standings and the report need to know of a format that is played in rounds."""

    order: str
    """A sentence that explains the order of the standings."""
    columns: Mapping[str, Mapping[str, float]] = {}
    """The extra columns of the standings, such as Buchholz, by column name and then by agent."""
    is_bracket = False
    """Whether the rounds form a knockout bracket, where two matches feed one of the next round."""
    is_by_rating = False
    """Whether the standings are in order of Elo, and `sort_key` only breaks ties."""
    matches: dict[str, list[RoundMatch]]
    """The matches of each round, by the round's title."""
    is_over: bool
    winner: str | None
    """The tournament's winner, or None if it is not over or every agent failed to load."""

    def sort_key(self, agent: str) -> tuple[Fraction | int, ...]:
        """Return the key by which the standings are sorted, the highest first."""
        return ()

    def verdict(self) -> str:
        """Return a sentence that says who won the tournament. There must be a winner."""
        return f"{self.winner} won."


class SwissRounds(Rounds):
    """The rounds of a Swiss. A match earns points only once all its games have been played."""

    order = "The rows are in order of match points, and then of Buchholz: the opponents' points."

    def __init__(
        self, plan: Plan, byes: tuple[str, ...], crosstable: "Crosstable", names: list[str]
    ) -> None:
        rows = {name: crosstable.row(name) for name in names}
        swiss = SwissPoints(names, plan.unloadable)
        self.matches, self.is_over = defaultdict(list), not plan.matches_to_come
        for pairing in plan.pairings:
            agent, opponent = pairing.names
            match = RoundMatch(agent, opponent, tally := rows[agent][opponent])
            if not plan.numbers(pairing):
                match = match._replace(note=NEITHER_LOADS)
            elif tally.games == 2 * plan.pairs:
                swiss.add_match(agent, opponent, tally)
                if tally.wins != tally.losses:
                    match = match._replace(winner=agent if tally.wins > tally.losses else opponent)
            else:
                self.is_over = False
            self.matches[f"Round {pairing.round}"].append(match)
        for number, name in enumerate(byes, 1):
            self.matches[f"Round {number}"].append(RoundMatch(name, None, winner=name))
            swiss.add_bye(name)
        self._byes, self._points = byes, swiss.points
        self._buchholz = {name: swiss.buchholz(name) for name in names}
        self._idle = {name for name in byes if not any(t.games for t in rows[name].values())}
        if self._idle:
            self.order += " An agent that has only had a bye comes last."
        self.columns = {
            "match_points": {name: float(each) for name, each in self._points.items()},
            "buchholz": {name: float(each) for name, each in self._buchholz.items()},
        }
        contenders = [name for name in names if name not in plan.unloadable]
        self.winner = max(contenders, key=self.sort_key) if self.is_over and contenders else None

    def sort_key(self, agent: str) -> tuple[Fraction | int, ...]:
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
    """The rounds of a knockout. Who went through is read from the bracket in the run's plan."""

    order = "The rows are in order of how far each agent went, and then of score."
    is_bracket = True

    def __init__(self, plan: Plan, crosstable: "Crosstable") -> None:
        bracket = plan.bracket
        self._reached = Counter(name for column in bracket for name in column)
        self.is_over, self.matches = len(bracket[-1]) == 1, {}
        last = bracket[-1][0]
        self.winner = last if self.is_over and last not in plan.unloadable else None
        for number, column in enumerate(bracket[:-1] if self.is_over else bracket, 1):
            winners = bracket[number] if number < len(bracket) else [None] * (len(column) // 2)
            self.matches[KNOCKOUT_TITLES.get(len(column), f"Round {number}")] = [
                _knockout_match(plan, crosstable, agent or "", opponent, winner)
                for agent, opponent, winner in zip(column[::2], column[1::2], winners, strict=True)
            ]

    def sort_key(self, agent: str) -> tuple[int, ...]:
        return (self._reached[agent],)

    def verdict(self) -> str:
        (final,) = self.matches["Final"]
        result, loser = final.result, final.opponent
        if final.winner != final.agent:
            result, loser = "–".join(reversed(result.split("–"))), final.agent
        note = f" ({final.note})" if final.note else ""
        return f"{self.winner} won the knockout: {result} against {loser} in the final{note}."


class LeagueRounds(Rounds):
    """The state of a league. Its rounds are not shown, and it has ratings in place of a winner."""

    order = "The rows are in order of Elo. A league pairs near equals, so a score says little."
    is_by_rating = True

    def __init__(self, plan: Plan, retired: tuple[str, ...], crosstable: "Crosstable") -> None:
        games = sum(crosstable.in_seat(name, 0).games for name in crosstable.names)
        self.matches, self.winner, self.is_over = {}, None, games >= plan.foreseen_games
        if retired:
            self.order += f" Retired: {listed(sorted(retired, key=naturally), len(retired))}."


def _knockout_match(
    plan: Plan, crosstable: "Crosstable", agent: str, opponent: str | None, winner: str | None
) -> RoundMatch:
    if opponent is None:
        return RoundMatch(agent, None, winner=agent)
    if not plan.games_between(agent, opponent):
        return RoundMatch(agent, opponent, note=NEITHER_LOADS)
    tally, notes = crosstable.row(agent)[opponent], []
    if (extra_games := tally.games - 2 * plan.pairs) > 0:
        notes.append(f"after {counted(extra_games, 'extra game')}")
    if winner and tally.wins == tally.losses:
        notes.append("as the higher seed")
    return RoundMatch(agent, opponent, tally, winner, ", ".join(notes))


def rounds_of(plan: Plan, crosstable: "Crosstable", by_score: list[str]) -> Rounds | None:
    """Return the rounds of a Swiss, a knockout or a league, or None for any other tournament.

    `by_score` lists the agents from the highest score down. That order breaks any remaining ties.
    """
    if plan.league:
        return LeagueRounds(plan, plan.league.retired, crosstable)
    if plan.swiss:
        return SwissRounds(plan, plan.swiss.byes, crosstable, by_score)
    return KnockoutRounds(plan, crosstable) if plan.bracket else None
