"""The league format, which plays the games that most narrow the ratings.

The league's pairs of games are numbered in one sequence, whoever plays them, so each takes an
opening that no other has used for as long as there are any.
"""

import itertools
from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import replace

from arena.core.digest import digest
from arena.core.messages import counted, listed
from arena.core.record import GameBlock
from arena.store.games import GameStore
from arena.store.plan import LeaguePairing, Pairing
from arena.tournament.formats.base import AdaptiveFormat, PairingRequest, Round
from arena.tournament.schedule import Schedule

REPEATS_TO_BE_SURE = 4
"""Two agents meet no more once they have played every opening, and then this many pairs of games
that only repeated earlier ones."""


class League(AdaptiveFormat):
    """Takes over the pairings of earlier runs, and adds rounds until it has all its games."""

    def __init__(self, schedule: Schedule) -> None:
        super().__init__(schedule)
        assert schedule.league
        self._history = history = schedule.league
        # The agents are shuffled, so that nothing depends on the order in which they are listed.
        self._names = sorted(history.versions, key=lambda name: digest(self.plan.seed, name))
        self._log = self.plan.league_logs[history.key]
        self._used = defaultdict[tuple[str, str], set[int]](set)
        """For each two agents, the numbers of the pairs of games that they have been given."""
        self._distinct = defaultdict[tuple[str, str], set[int]](set)
        """For each two agents, hashes of their games, until there are too many to be repeats."""
        self._next_opening = self._log.pairs
        for each in history.pairings:
            first = each.pairing.first_pair
            self._used[each.pairing.names].update(range(first, first + each.pairs))

    def rounds(self, stored: GameStore | None = None) -> Iterator[tuple[Pairing, ...]]:
        earlier = list(self._earlier_pairings(stored))
        self.plan = replace(self.plan, pairings=tuple(_first_pairs(earlier, self.plan.pairs)))
        if beyond := 2 * sum(each.pairs or 0 for each in earlier) - self.plan.games:
            self._warn(
                f'The league has {counted(beyond, "more game")} than "games" allows. The latest '
                'are kept, and will count again if you raise "games".'
            )
        yield self.plan.pairings
        versions = self._history.versions
        for pairings in super().rounds():
            logged = (LeaguePairing(e, (versions[e.agent], versions[e.opponent])) for e in pairings)
            self._log = replace(self._log, pairings=(*self._log.pairings, *logged))
            logs = self.plan.league_logs | {self._history.key: self._log}
            self.plan = replace(self.plan, league_logs=logs)
            yield pairings
        self._finish()

    def pair_rounds(self) -> Iterator[Round]:
        last = max((each.pairing.round for each in self._log.pairings), default=0)
        for number in itertools.count(last + 1):
            left = self.plan.pairs - self.plan.games // 2
            if not (left and (chosen := self._choose(left))):
                return
            self.status = f"Round {number}"
            yield [
                PairingRequest(*names, number, stretch.start, len(stretch))
                for names, pairs in chosen.items()
                for stretch in _stretches(self._fresh_pairs(names, pairs))
            ]

    def observe(self, block: GameBlock) -> GameBlock:
        distinct, columns = self._distinct[block.names], block.columns
        if len(distinct) <= 2 * len(self.plan.openings):
            seats = (number % 2 for number in block.numbers)
            distinct.update(map(hash, zip(seats, columns["start"], columns["moves"], strict=True)))
        return super().observe(block)

    def _earlier_pairings(self, stored: GameStore | None) -> Iterator[Pairing]:
        """Yield the pairings of earlier runs, a retired agent's cut to the pairs it finished."""
        for pairing in (each.pairing for each in self._history.pairings):
            if self.schedule.can_play(pairing):
                yield pairing
            elif stored:
                for numbers, _ in stored.stretches(pairing):
                    if whole := range((numbers.start + 1) // 2, numbers.stop // 2):
                        yield replace(pairing, first_pair=whole.start, pairs=len(whole))

    def _choose(self, most: int) -> dict[tuple[str, str], int]:
        """Return how many pairs of games each two agents play in the next round."""
        import numpy as np  # A run starts its workers before slow imports.

        from arena.stats.league_pairing import next_round

        names, index = self._names, {name: i for i, name in enumerate(self._names)}
        games, points = np.zeros((2, len(names), len(names)))
        plays = np.array([name in self._history.playing for name in names], np.bool_)
        may_meet = np.triu(np.outer(plays, plays), 1)
        for pair, tally in self.tallies.items():
            i, j = (index[name] for name in pair)
            games[i, j] = games[j, i] = tally.games
            points[i, j], points[j, i] = tally.points, tally.games - tally.points
            may_meet[i, j] &= not self._only_repeat(pair)
        chosen = next_round(games, points, may_meet, most)
        return {(names[i], names[j]): pairs for (i, j), pairs in chosen.items()}

    def _only_repeat(self, names: tuple[str, str]) -> bool:
        """Say whether two agents have been seen to play one game from each opening and seat."""
        possible = 2 * len(self.plan.openings)
        is_tested = self.tallies[names].games >= possible + 2 * REPEATS_TO_BE_SURE
        return is_tested and len(self._distinct[names]) <= possible

    def _fresh_pairs(self, names: tuple[str, str], count: int) -> list[int]:
        """Take the numbers for two agents' next pairs of games, and return them in order.

        Pair p plays opening p % n. If the league has used all n openings it goes round again, but
        two agents repeat none before they have played them all.
        """
        used, openings = self._used[names], len(self.plan.openings)
        numbers = (
            repeat * openings + (self._next_opening + step) % openings
            for repeat in itertools.count(len(used) // openings)
            for step in range(openings)
        )
        taken = sorted(itertools.islice((each for each in numbers if each not in used), count))
        used.update(taken)
        self._next_opening += count
        return taken

    def _finish(self) -> None:
        """Say why the league ended early, or which agents it had no games left for."""
        assert self.plan.league
        met = {name for each in self.plan.pairings for name in each.names}
        if self.plan.games < self.plan.league.games:
            why = "it has no two agents that can play"
            if len(self._history.playing) > 1:
                why = 'its agents only repeat their games. Vary them with more "openings"'
            self._warn(f"The league ended after {counted(self.plan.games, 'game')}, as {why}.")
            self.plan = replace(self.plan, league=replace(self.plan.league, games=self.plan.games))
        elif idle := sorted(self._history.playing - met):
            self._warn(
                f"The league has played all its {self.plan.games:,} games, and none was left for "
                f'{listed(idle)}. Raise "games", and run it again.'
            )

    def _warn(self, warning: str) -> None:
        self.plan = replace(self.plan, warnings=(*self.plan.warnings, warning))


def _first_pairs(pairings: Iterable[Pairing], most: int) -> Iterator[Pairing]:
    """Yield the pairings until they hold `most` pairs of games. The last may be cut short."""
    for pairing in pairings:
        if pairs := min(pairing.pairs or 0, most):
            yield replace(pairing, pairs=pairs)
            most -= pairs


def _stretches(numbers: list[int]) -> Iterator[range]:
    """Split ascending numbers into ranges of consecutive ones."""
    for _, group in itertools.groupby(enumerate(numbers), lambda each: each[1] - each[0]):
        stretch = [number for _, number in group]
        yield range(stretch[0], stretch[-1] + 1)
