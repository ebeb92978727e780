"""Building a crosstable: counting each match's results, and finding its repeated games.

The games are also sorted into samples: groups that each count as one independent piece of evidence.
`tabulate` does all this, whether Arena played the games or read them from a file. There may be a
million games or a million matches, so it works on whole columns with NumPy.
"""

from collections.abc import Iterable
from typing import NamedTuple

import numpy as np

from arena.stats.samples import (
    Column,
    Flags,
    Integers,
    Matches,
    Outcomes,
    Samples,
    sample,
    sample_each_game,
)
from arena.stats.tally import Tally

NO_MOVES = -1
"""Stands for the hash of a game's moves if they are not known. `hash` never returns this value."""

WINS, DRAWS, LOSSES, FORFEITS, WINS_BY_FORFEIT = range(5)
AGENTS_SIDE = [WINS, DRAWS, LOSSES, FORFEITS]
OPPONENTS_SIDE = [LOSSES, DRAWS, WINS, WINS_BY_FORFEIT]
"""Which of a match's counts are the opponent's wins, draws, losses and forfeits, in that order."""


class GameColumns(NamedTuple):
    """The facts that a crosstable is built from, as arrays with an entry for each game.

    The games of any one match are in the order of play.
    """

    outcomes: Outcomes
    is_forfeit: Flags
    fingerprint: Integers
    """The hash of each game's start and moves, or `NO_MOVES`."""
    opening: Column | None
    """The number of each game's opening, from 0, or None if the openings are not known."""


class Crosstable:
    """The results of every match. A match is all the games between an agent and an opponent.

    Matches and agents are known by their numbers. A `Tally` is made only when one is asked for.
    """

    def __init__(self, matches: Matches, counts: Integers, counted_once: Flags) -> None:
        """Index `counts`, whose axes are the match, its agent's seat, and the kind of result."""
        self.matches = matches
        """Each match's results as independent groups of games, from which Elo is computed."""
        self.counted_once = counted_once
        """For each match, whether its Elo figures leave out games that repeat an earlier one."""
        self.names = matches.names
        self.numbers = {name: number for number, name in enumerate(self.names)}
        agent, opponent = matches.met.T
        self._match_of = np.full((len(self.names), len(self.names)), -1, np.int32)
        self._match_of[agent, opponent] = self._match_of[opponent, agent] = np.arange(len(agent))
        self._counts = counts.sum(axis=1)
        self._by_seat = np.zeros((len(self.names), 2, 4), np.int64)
        np.add.at(self._by_seat, agent, counts[:, :, AGENTS_SIDE])
        np.add.at(self._by_seat, opponent, counts[:, ::-1, OPPONENTS_SIDE])

    def numbered(self, names: Iterable[str]) -> Integers:
        """Return the index in the crosstable of each of the agents with these names."""
        return np.array([self.numbers[name] for name in names], np.int64)

    def find(self, one: str, other: str) -> int | None:
        """Return the number of the match between two agents, or None if they have none."""
        match = int(self._match_of[self.numbers[one], self.numbers[other]])
        return match if match >= 0 else None

    def pair(self, match: int) -> tuple[str, str]:
        """Return the names of a match's agent and opponent."""
        agent, opponent = self.matches.met[match]
        return self.names[agent], self.names[opponent]

    def has_met(self, number: int) -> Flags:
        """For each agent, say whether it has a match with the agent of this number."""
        return np.asarray(self._match_of[number] >= 0)

    def matches_of(self, agent: str, among: Integers) -> tuple[list[str], Integers, Flags]:
        """Return the names of an agent's opponents, and the number of its match with each.

        Only the agents whose numbers are in `among` are considered. A third value says which of the
        matches are reversed, meaning that their results are recorded from the opponent's side.
        """
        number = self.numbers[agent]
        opponents = among[self.has_met(number)[among]]
        matches = self._match_of[number, opponents].astype(np.int64)
        names = [self.names[each] for each in opponents.tolist()]
        return names, matches, self.matches.met[matches, 1] == number

    def counts(self, matches: Integers, is_reversed: Flags) -> list[list[int]]:
        """Return the wins, draws, losses and forfeits of one agent in each of these matches.

        That agent is the match's first-named one, or the other one where `is_reversed` is true.
        """
        columns = np.array([AGENTS_SIDE, OPPONENTS_SIDE])[is_reversed.astype(np.int64)]
        return list(self._counts[matches[:, None], columns].tolist())

    def row(self, agent: str) -> dict[str, Tally]:
        """Return an agent's results against each of its opponents."""
        opponents, matches, is_reversed = self.matches_of(agent, np.arange(len(self.names)))
        counts = self.counts(matches, is_reversed)
        return {name: Tally(*each) for name, each in zip(opponents, counts, strict=True)}

    def in_seat(self, agent: str, seat: int) -> Tally:
        """Return an agent's results when it moved first (seat 0) or second (seat 1)."""
        return Tally(*self._by_seat[self.numbers[agent], seat].tolist())

    def has_forfeits(self, match: int) -> bool:
        """Say whether either agent forfeited a game of the match."""
        return bool(self._counts[match, FORFEITS:].any())


def tabulate(names: list[str], met: Integers, games: GameColumns) -> Crosstable:
    """Return the crosstable of these games.

    `met` has a row for each match, which holds the indexes in `names` of its two agents.
    """
    counts = _count_results(games, len(met))
    by_seat = counts[:, :, :FORFEITS].sum(axis=2)
    played = by_seat.sum(axis=1)
    walkover = (played > 0) & (counts[:, :, FORFEITS:].sum(axis=1).max(axis=1) == played)
    distinct, identical = _find_repeats(games, by_seat)
    # Repeats may come from a book of openings that is not named. Then each counts only once.
    counted_once = (2 * distinct <= played) & (played > 2) & (games.opening is None)
    matches = Matches(names, met, _sample(games, counted_once), distinct, identical, walkover)
    return Crosstable(matches, counts, counted_once)


def _count_results(games: GameColumns, matches: int) -> Integers:
    """Return an array that counts results by match, by who moved first, and by kind of result.

    The kinds are wins, draws, losses, forfeits and wins by forfeit, for the first-named agent.
    """
    match, seat, _ = games.outcomes
    result = LOSSES - games.outcomes.half_points  # 2, 1 and 0 become WINS, DRAWS and LOSSES.
    cell = 10 * match + (5 * seat + result)
    counts = np.bincount(cell, minlength=10 * matches).reshape(matches, 2, 5)
    for ending, column in ((LOSSES, FORFEITS), (WINS, WINS_BY_FORFEIT)):
        is_wanted = games.is_forfeit & (result == ending)
        np.add.at(counts, (match[is_wanted], seat[is_wanted], column), 1)
    return counts


def _find_repeats(games: GameColumns, by_seat: Integers) -> tuple[Integers, Flags]:
    """Return each match's number of distinct games, and whether it is the same games over and over.

    The second is true if the games in which the same agent moved first are all identical. `by_seat`
    has each match's number of games with each agent moving first. A game whose moves are not known
    is taken to differ from every other.
    """
    match, matches = games.outcomes.match, len(by_seat)
    unknown = np.bincount(match[games.fingerprint == NO_MOVES], minlength=matches)
    distinct = _count_distinct(match, games.fingerprint, matches) + np.maximum(unknown - 1, 0)
    seatings = np.count_nonzero(by_seat, axis=1)
    may_be_identical = (unknown == 0) & (distinct <= seatings) & (seatings < by_seat.sum(axis=1))
    rows = np.flatnonzero(may_be_identical[match])
    variants = _count_distinct(match[rows], _with_outcome(games, rows), matches)
    return distinct, may_be_identical & (variants == seatings)


def _count_distinct(match: Column, hashes: Integers, matches: int) -> Integers:
    """Given a hash and a match number for each game, count the different hashes in each match."""
    # With the match in the top bits, one sort in place does it. np.unique is ten times slower.
    hash_bits = 63 - matches.bit_length()
    keys = hashes & (2**hash_bits - 1)
    keys |= np.left_shift(match, hash_bits, dtype=np.int64)
    keys.sort()
    is_new = np.ones(len(keys), np.bool_)
    is_new[1:] = keys[1:] != keys[:-1]
    keys = keys[is_new]
    keys >>= hash_bits
    return np.bincount(keys, minlength=matches)


def _with_outcome(games: GameColumns, rows: Column) -> Integers:
    """Return a hash of each chosen game that covers its moves, match, first mover and result."""
    match, swapped, half_points = games.outcomes.where(rows)
    # A fingerprint is a hash, so adding a small number to it is as good as hashing the two.
    return np.asarray(games.fingerprint[rows] + (6 * match + 3 * swapped + half_points))


def _sample(games: GameColumns, counted_once: Flags) -> Samples:
    """Sort the games into samples: groups that each count as one independent piece of evidence.

    In the matches for which `counted_once` is true, a game that repeats an earlier one is left out.
    """
    outcomes, opening = games.outcomes, games.opening
    if opening is None and (games.fingerprint == NO_MOVES).all():
        return sample_each_game(outcomes)
    is_grouped = (outcomes.match[:-1] <= outcomes.match[1:]).all()
    if is_grouped and not counted_once.any():
        return sample(outcomes, opening)  # This spares a copy of every column.
    is_repeat = counted_once[outcomes.match] & (games.fingerprint != NO_MOVES)
    suspects = np.flatnonzero(is_repeat)
    _, first_of_each = np.unique(_with_outcome(games, suspects), return_index=True)
    is_repeat[suspects[first_of_each]] = False
    rows = np.argsort(outcomes.match, kind="stable")
    rows = rows[~is_repeat[rows]]
    return sample(outcomes.where(rows), None if opening is None else opening[rows])
