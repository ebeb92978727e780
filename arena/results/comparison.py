"""Which agents are stronger than which, put into sentences. `arena.stats` computes the figures."""

import math
from collections import Counter
from functools import cached_property
from itertools import compress

import numpy as np

from arena.core.messages import listed
from arena.results.tabulation import Crosstable
from arena.stats.elo_difference import TAIL, certain_leads, elo_differences
from arena.stats.estimate import Anchor, Estimate
from arena.stats.graphs import find_cycles
from arena.stats.ratings import fit_ratings, tighten_extremes
from arena.stats.samples import Flags, Integers

TOO_FEW = "there are too few games, or too few that differ"
MOST_CYCLES = 3
MOST_GROUPS = 10
SAME_RATING = 0.01
"""A gap in Elo so small that it comes from the arithmetic, and not from the games."""
LUCKY_WINS = 0.2
"""How many opponents an agent may seem to beat by luck, on average, when cycles are looked for."""


class EloComparison:
    """Works out ratings and Elo differences from a crosstable, and says who is stronger."""

    def __init__(
        self, crosstable: Crosstable, anchor: Anchor | None = None, is_league: bool = False
    ) -> None:
        self._crosstable, self.matches = crosstable, crosstable.matches
        self.ratings = fit_ratings(self.matches, anchor, is_league)
        self.anchor = anchor if anchor and anchor.agent in self.ratings.estimates else None
        """The agent whose rating is fixed, with that rating. None if no such agent has played."""
        self._idle_anchor = anchor if self.ratings.estimates and not self.anchor else None
        self._differences = elo_differences(self.matches)
        self._certain_leads = certain_leads(self.matches, self._differences)
        self._estimates = dict(self.ratings.estimates)
        if not self.anchor:
            self._estimates |= tighten_extremes(self.ratings, crosstable.names, self._certain_leads)

    def rating(self, agent: str) -> Estimate:
        """Return an agent's rating. Its figures are all None if the agent has not played."""
        return self._estimates.get(agent, Estimate())

    def lead(self, agent: str, opponent: str) -> Estimate:
        """Return an agent's lead in Elo over an opponent, going only by their own match."""
        if (match := self._crosstable.find(agent, opponent)) is None:
            return Estimate()
        lead = Estimate(*(None if math.isnan(x) else x for x in self._differences[match].tolist()))
        return lead if self._crosstable.pair(match)[0] == agent else -lead

    def leads_in(self, matches: Integers, is_reversed: Flags) -> list[list[float | None]]:
        """Return, for each of these matches, one agent's lead in Elo and its 95% interval.

        A row is [lead, low, high], with None for a figure that is not known. The lead is that of
        the match's first-named agent, or of the other one where `is_reversed` is true.
        """
        leads = self._differences[matches]
        leads[is_reversed] = 0.0 - leads[is_reversed][:, [0, 2, 1]]
        return list(np.where(np.isnan(leads), np.array(None), leads).tolist())

    def verdict(self, agent: str, opponent: str) -> str:
        """Return a sentence that says which of two agents their own match shows to be stronger."""
        match = self._crosstable.find(agent, opponent)
        if match is None or not self.matches.size[match]:
            return f"{agent} and {opponent} have not played each other."
        if self.matches.walkover[match]:
            winner, loser = self._winner_and_loser(match)
            return f"{winner} won every game against {loser}, all by forfeit."
        share = self.matches.lopsided[match]
        caveat = f" But one of them moved first in {share:.0%} of the games." if share else ""
        return self._by_score(agent, opponent) + caveat

    def _winner_and_loser(self, walkover: int) -> tuple[str, str]:
        agent, opponent = self._crosstable.pair(walkover)
        return (agent, opponent) if self.matches.score[walkover] else (opponent, agent)

    def _by_score(self, agent: str, opponent: str) -> str:
        lead = self.lead(agent, opponent)
        if (lead.high is not None and lead.low is None) or (lead.elo or 0) < 0:
            agent, opponent, lead = opponent, agent, -lead
        unsure = f"The games cannot tell whether {agent} or {opponent} is stronger"
        if lead.low is None:
            return f"{unsure}: every pair of games was the same, move for move."
        if lead.elo is None or lead.high is None:
            if lead.low > 0:
                size = f"at least {_whole(lead.low)} Elo"
                return f"{agent} is stronger than {opponent}, by {size}: it won every game."
            return f"{unsure}: {agent} won every game, but {TOO_FEW}."
        if lead.is_vague():
            return f"{unsure}: {TOO_FEW}."
        size = f"{_whole(lead.elo)} Elo (95%: {_whole(lead.low)} to {_whole(lead.high)})"
        if lead.low > 0:
            return f"{agent} is stronger than {opponent}, by {size}."
        return f"{unsure}: {f'{agent} leads by' if lead.elo else 'they differ by'} {size}."

    @cached_property
    def findings(self) -> list[str]:
        """Sentences that name the strongest agent in each group whose ratings can be compared.

        Further sentences describe any cycles, in which A beats B, B beats C, and C beats A.
        """
        groups, found = self.ratings.groups, []
        walkovers = {*map(self._winner_and_loser, np.flatnonzero(self.matches.walkover).tolist())}
        losses = Counter(loser for _, loser in walkovers)
        met = Counter(self.matches.names[n] for n in self.matches.met[self.matches.size > 0].flat)
        # An agent that forfeits everything is no rival, though its interval is missing or vast.
        broken = {
            loser
            for winner, loser in walkovers
            if (self.rating(loser).low is None or losses[loser] == met[loser])
            and self._gap(winner, loser) > 0
        }
        outplayed = self._outplayed()
        for group, (top, *others) in zip(groups, self.ratings.contenders, strict=True):
            beaten = self._beaten_by(top) | outplayed
            rivals = [
                one
                for one in others
                if one not in beaten and (one not in broken or (one, top) in walkovers)
            ]
            among = f" of {listed(group)}" if len(groups) > 1 else ""
            # With uneven seats, only the ratings tell strength from the advantage of moving first.
            if len(group) == 2 and self.matches.lopsided[self._crosstable.find(*group)] in (0, 1):
                found.append(self.verdict(*group))
            elif tied := [one for one in rivals if abs(self._gap(top, one)) < SAME_RATING]:
                found.append(self._tie([top, *tied], rivals, among))
            elif rivals:
                doubt = f"but the games cannot tell it from {listed(rivals)}"
                caveats = self._unmet(top, rivals) + self._upsets(top)
                found.append(f"{top} has the highest rating{among}, {doubt}.{caveats}")
            else:
                gap = _whole(self._gap(top, group[1]))
                lead = f"rated {gap} Elo above {group[1]}"
                found.append(f"{top} is the strongest{among}, {lead}.{self._upsets(top)}")
        return found + self._cycles()

    def _tie(self, leaders: list[str], rivals: list[str], among: str) -> str:
        """Return sentences on the agents that share the highest rating, and their close rivals."""
        said = f"{listed(leaders)} are tied for the highest rating{among}"
        others = [one for one in rivals if one not in leaders]
        doubt = f"from each other or from {listed(others)}" if others else "apart"
        said += f", and the games cannot tell them {doubt}."
        said += self._unmet(leaders[0], rivals, subject=leaders[0])
        return said + "".join(self._upsets(one, subject=one) for one in leaders)

    def _unmet(self, top: str, rivals: list[str], subject: str = "It") -> str:
        """Return a sentence that names any close rivals whom the top-rated agent never played."""
        unmet = [one for one in rivals if self._crosstable.find(top, one) is None]
        return f" {subject} did not play {listed(unmet, last='or')}." if unmet else ""

    def _upsets(self, top: str, subject: str = "It") -> str:
        """Return a sentence that names any opponents who clearly beat the top-rated agent."""
        winners = np.flatnonzero(self._certain_leads[:, self._crosstable.numbers[top]])
        if not len(winners):
            return ""
        return (
            f" {subject} lost to {listed([self.matches.names[each] for each in winners])} by more "
            "than chance, but a rating counts the games against every opponent."
        )

    def _beaten_by(self, agent: str) -> set[str]:
        """Return the opponents that an agent clearly beat.

        An agent that it never met is included if one of those opponents clearly beat that agent.
        """
        number = self._crosstable.numbers[agent]
        beaten = self._certain_leads[number] > 0
        beaten |= self._certain_leads[beaten].any(axis=0) & ~self._crosstable.has_met(number)
        return {self.matches.names[each] for each in np.flatnonzero(beaten)}

    def _outplayed(self) -> set[str]:
        """Return the top agents' close rivals in rating that scored clearly less than half.

        Such an agent cannot be the strongest. Ratings alone can miss this, as a rating's confidence
        interval is widest where an agent lost every game.
        """
        names = [name for _, *others in self.ratings.contenders for name in others]
        if not names:
            return set()
        records = self.matches.against_the_field(self._crosstable.numbered(names))
        is_below_half = (elo_differences(records)[:, 2] < 0) & (records.lopsided == 0)
        return set(compress(names, is_below_half))

    def _cycles(self) -> list[str]:
        """Return a sentence for each cycle, in which A beats B, B beats C, and C beats A."""
        names, numbers = self.matches.names, self._crosstable.numbers
        order = [numbers[name] for group in self.ratings.groups for name in group]
        cycles = find_cycles(self._certain_leads > 0, order)
        # Among many equals, enough pairings are won by luck to close a cycle. So the bar rises.
        if cycles and (tail := LUCKY_WINS / np.bincount(self.matches.met.ravel()).max()) < TAIL:
            leads = certain_leads(self.matches, elo_differences(self.matches, tail))
            cycles = find_cycles(leads > 0, order)
        return [
            f"The results go round in a cycle: {' beats '.join(names[i] for i in [*c, c[0]])}, "
            "each by more than chance. No one order of the agents agrees with every pairing."
            for c in cycles[:MOST_CYCLES]
        ]

    def _gap(self, agent: str, other: str) -> float:
        return (self.rating(agent).elo or 0) - (self.rating(other).elo or 0)

    def warnings(self) -> list[str]:
        """Return warnings about ratings that are easy to misread.

        One is for groups of agents that never met, and so cannot be compared. The other is for an
        anchor (the agent whose rating was to be fixed) that has played no game.
        """
        found = self._warn_of_groups()
        if anchor := self._idle_anchor:
            found.append(f"The anchor, {anchor.agent}, has played no game, so Elo averages 0.")
        return found

    def _warn_of_groups(self) -> list[str]:
        if len(groups := self.ratings.groups) < 2:
            return []
        named = "; ".join(listed(group) for group in groups[:MOST_GROUPS])
        if len(groups) > MOST_GROUPS:
            named += "; ..."
        others = f"without {self.anchor.agent} " if self.anchor else ""
        return [
            f"The agents fall into {len(groups)} groups that never met, so ratings from different "
            f"groups are not comparable: {named}. Each group {others}has mean 0. "
            "To compare them, add games between the groups."
        ]


def _whole(elo: float) -> str:
    return str(round(elo))
