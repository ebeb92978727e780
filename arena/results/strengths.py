"""The Elo figures of a set of matches, and what they come to in words."""

import math
from collections import Counter
from functools import cached_property
from itertools import compress

import numpy as np

from arena.core.words import listed
from arena.results.meetings import Meetings
from arena.stats.elo import TAIL, estimate
from arena.stats.estimate import Anchor, Estimate
from arena.stats.groups import find_cycles
from arena.stats.ratings import fit
from arena.stats.samples import Flags, Floats, Integers, Matches

MOST_CYCLES = 3
LUCKY_WINS = 0.2
"""How many opponents an agent may seem to beat by luck, on average, when cycles are looked for."""


class Strengths:
    def __init__(self, meetings: Meetings, matches: Matches, anchor: Anchor | None = None) -> None:
        self._meetings, self.matches = meetings, matches
        self.ratings = fit(matches, anchor)
        self.anchor = anchor if anchor and anchor.agent in self.ratings.estimates else None
        """None until it has played."""
        self._idle_anchor = anchor if self.ratings.estimates and not self.anchor else None
        self.leads = estimate(matches)
        """A row for each match: Elo, low and high."""
        self._margins = self._sure_leads(self.leads)
        self._estimates = self.ratings.estimates | ({} if self.anchor else self._beyond_the_mean())

    def _sure_leads(self, leads: Floats) -> Floats:
        """By agent and opponent, the least that it leads by; 0 unless the seats were fair."""
        margins = np.zeros((len(self.matches.names),) * 2)
        is_fair = self.matches.lopsided == 0
        agent, opponent = self.matches.met[is_fair].T
        margins[agent, opponent] = np.fmax(leads[is_fair, 1], 0)
        margins[opponent, agent] = np.fmax(-leads[is_fair, 2], 0)
        return margins

    def _beyond_the_mean(self) -> dict[str, Estimate]:
        """Whoever is stronger than all the rest is above their mean, and the weakest below it.

        The fit alone can miss that, as its intervals are widest where one side won every game.
        """
        found = {}
        for group in self.ratings.groups:
            for name, sign, margins in (
                (group[0], 1, self._margins[self._meetings.numbers[group[0]]]),
                (group[-1], -1, self._margins[:, self._meetings.numbers[group[-1]]]),
            ):
                rating = self.ratings.estimates[name]
                elo, low, high = rating if sign > 0 else -rating
                least = float(margins.sum()) / len(group)
                beats_all = np.count_nonzero(margins) == len(group) - 1
                if beats_all and low is not None and low <= 0 < least < (elo or 0):
                    rating = Estimate(elo, least, high)
                    found[name] = rating if sign > 0 else -rating
        return found

    def rating(self, agent: str) -> Estimate:
        return self._estimates.get(agent, Estimate())

    def lead(self, agent: str, opponent: str) -> Estimate:
        if (match := self._meetings.find(agent, opponent)) is None:
            return Estimate()
        lead = Estimate(*(None if math.isnan(x) else x for x in self.leads[match].tolist()))
        return lead if self._meetings.pair(match)[0] == agent else -lead

    def leads_in(self, matches: Integers, is_turned: Flags) -> list[list[float | None]]:
        """Elo, low and high for each, from the opponent's side where it `is_turned`."""
        leads = self.leads[matches]
        leads[is_turned] = 0.0 - leads[is_turned][:, [0, 2, 1]]
        return list(np.where(np.isnan(leads), np.array(None), leads).tolist())

    def verdict(self, agent: str, opponent: str) -> str:
        match = self._meetings.find(agent, opponent)
        if match is None or not self.matches.size[match]:
            return f"{agent} and {opponent} have not played each other."
        if self.matches.walkover[match]:
            winner, loser = self._winner_and_loser(match)
            return f"{winner} won every game against {loser}, all by forfeit."
        share = self.matches.lopsided[match]
        caveat = f" But one of them moved first in {share:.0%} of the games." if share else ""
        return self._by_score(agent, opponent) + caveat

    def _winner_and_loser(self, walkover: int) -> tuple[str, str]:
        agent, opponent = self._meetings.pair(walkover)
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
                size = f"at least {whole(lead.low)} Elo"
                return f"{agent} is stronger than {opponent}, by {size}: it won every game."
            return f"{unsure}: {agent} won every game, but of too few independent ones."
        size = f"{whole(lead.elo)} Elo (95%: {whole(lead.low)} to {whole(lead.high)})"
        if lead.low > 0:
            return f"{agent} is stronger than {opponent}, by {size}."
        return f"{unsure}: {f'{agent} leads by' if lead.elo else 'they differ by'} {size}."

    @cached_property
    def findings(self) -> list[str]:
        """Who is strongest in each group of agents that can be compared, and any cycles."""
        groups, found = self.ratings.groups, []
        walkovers = {*map(self._winner_and_loser, np.flatnonzero(self.matches.walkover).tolist())}
        losses = Counter(loser for _, loser in walkovers)
        met = Counter(self.matches.names[n] for n in self.matches.met[self.matches.size > 0].flat)
        # These have no interval by which to rule them out, or only a vast one. They need none.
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
            if len(group) == 2 and self.matches.lopsided[self._meetings.find(*group)] in (0, 1):
                found.append(self.verdict(*group))
            elif rivals:
                doubt = f"but the games cannot tell it from {listed(rivals)}"
                found.append(f"{top} has the highest rating{among}, {doubt}.{self._upsets(top)}")
            else:
                gap = whole(self._gap(top, group[1]))
                lead = f"rated {gap} Elo above {group[1]}"
                found.append(f"{top} is the strongest{among}, {lead}.{self._upsets(top)}")
        return found + self._cycles()

    def _upsets(self, top: str) -> str:
        """A sentence to add, if the agent with the highest rating clearly lost a pairing."""
        winners = np.flatnonzero(self._margins[:, self._meetings.numbers[top]])
        if not len(winners):
            return ""
        return (
            f" It lost to {listed([self.matches.names[each] for each in winners])} by more than "
            "chance, but a rating counts the games against every opponent."
        )

    def _beaten_by(self, agent: str) -> set[str]:
        """Those that it is stronger than, and those it never met that they are stronger than."""
        number = self._meetings.numbers[agent]
        beaten = self._margins[number] > 0
        beaten |= self._margins[beaten].any(axis=0) & ~self._meetings.has_met(number)
        return {self.matches.names[each] for each in np.flatnonzero(beaten)}

    def _outplayed(self) -> set[str]:
        """The contenders that scored clearly less than half, as the strongest agent would not.

        Ratings alone can miss these, as an interval is widest where an agent lost every game.
        """
        names = [name for _, *others in self.ratings.contenders for name in others]
        if not names:
            return set()
        records = self.matches.against_the_field(self._meetings.numbered(names))
        is_below_half = (estimate(records)[:, 2] < 0) & (records.lopsided == 0)
        return set(compress(names, is_below_half))

    def _cycles(self) -> list[str]:
        names, numbers = self.matches.names, self._meetings.numbers
        order = [numbers[name] for group in self.ratings.groups for name in group]
        cycles = find_cycles(self._margins > 0, order)
        # Among many equals, enough pairings are won by luck to close a cycle. So the bar rises.
        if cycles and (tail := LUCKY_WINS / np.bincount(self.matches.met.ravel()).max()) < TAIL:
            cycles = find_cycles(self._sure_leads(estimate(self.matches, tail)) > 0, order)
        return [
            f"The results go round in a cycle: {' beats '.join(names[i] for i in [*c, c[0]])}, "
            "each by more than chance. No one order of the agents agrees with every pairing."
            for c in cycles[:MOST_CYCLES]
        ]

    def _gap(self, agent: str, other: str) -> float:
        return (self.rating(agent).elo or 0) - (self.rating(other).elo or 0)

    def warnings(self) -> list[str]:
        found = self._of_groups()
        if anchor := self._idle_anchor:
            found.append(f"The anchor, {anchor.agent}, has played no game, so Elo averages 0.")
        return found

    def _of_groups(self) -> list[str]:
        if len(groups := self.ratings.groups) < 2:
            return []
        named = "; ".join(listed(group) for group in groups[:10]) + "; ..." * (len(groups) > 10)
        others = f"without {self.anchor.agent} " if self.anchor else ""
        return [
            f"The agents fall into {len(groups)} groups that never met, so ratings from different "
            f"groups are not comparable: {named}. Each group {others}has mean 0. "
            "To compare them, add games between the groups."
        ]


def whole(elo: float) -> str:
    return str(round(elo))
