"""Sorting games into samples: the independent pieces of evidence that a match consists of.

Games from one opening tend to end alike, and so do the two games of a pair. An interval that
counted them separately would be too narrow, so the statistics count samples and not games.

There may be a million matches, so each fact about them is held in one array.
"""

from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

Flags = NDArray[np.bool_]
Floats = NDArray[np.float64]
Integers = NDArray[np.int64]
Column = NDArray[np.integer[Any]]
"""A NumPy array of integers of any width, with one for each game."""

NO_OPENING = -1
ABSENT = 3
"""Stands for a game that was not played, where a result in half points (0, 1 or 2) would be.

It lets a single game be encoded like a pair of games in which each agent moves first once.
"""


class Outcomes(NamedTuple):
    """How some games ended, as columns with a row for each game."""

    match: Column
    swapped: Column
    """For each game, 0 if its match's first-named agent moved first, and 1 if the other did."""
    first_movers_half_points: Column

    def where(self, wanted: Flags | Column) -> "Outcomes":
        """Return the games that a mask or a list of row numbers selects."""
        return Outcomes(*(column[wanted] for column in self))

    @property
    def half_points(self) -> Column:
        """The first-named agent's result in each game: 2 for a win, 1 for a draw, 0 for a loss."""
        of_first = self.first_movers_half_points
        return np.where(self.swapped, 2 - of_first, of_first)


@dataclass(frozen=True)
class Samples:
    """The results of all the matches, with their games sorted into groups called samples.

    A sample counts as one independent piece of evidence. It is all of a match's games from one
    opening, or else one pair of games, or else one game. Each field is an array with a row for each
    sample. Results are from the side of the match's first-named agent.
    """

    match: Integers
    games: Floats
    """For each group of games, in how many the agent moved first, and in how many second."""
    points: Floats
    """For each group of games, the agent's points when moving first, and when moving second."""
    times: Floats
    """For each row, how many groups of games it stands for. Those that ended alike share a row."""
    opening: Integers
    """For each group of games, the number of its opening, which means the same in every match.

    It is `NO_OPENING` if the games are grouped in pairs or taken singly, and not by opening.
    """

    @classmethod
    def of(cls, rows: Floats) -> "Samples":
        """Build `Samples` from a table that has a row of seven numbers for each group of games.

        The columns are `match`, two for `games`, two for `points`, `times` and `opening`.
        """
        match, opening = rows[:, 0].astype(np.int64), rows[:, 6].astype(np.int64)
        return cls(match, rows[:, 1:3], rows[:, 3:5], rows[:, 5], opening)

    def merged_by_opening(self) -> "Samples":
        """Return these results with all the rows of the same match and opening added into one."""
        if (self.opening == NO_OPENING).any():
            return self
        keys, row = np.unique([self.match, self.opening], axis=1, return_inverse=True)
        games, points = np.zeros((2, keys.shape[1], 2))
        np.add.at(games, row.ravel(), self.games)
        np.add.at(points, row.ravel(), self.points)
        return Samples(keys[0], games, points, np.ones(len(games)), keys[1])

    @property
    def score(self) -> Floats:
        """For each sample of a match, the first-named agent's mean points per game, from 0 to 1.

        A sample is a group of games that is independent of the others.
        """
        return np.asarray(self.points.sum(axis=1) / self.games.sum(axis=1))


@dataclass(frozen=True)
class Matches:
    """The results of many matches, as arrays from which ratings and Elo differences are computed.

    A match is all the games between an agent and an opponent. It may have no games yet.
    """

    names: list[str]
    met: Integers
    """A row for each match, with the indexes of its two agents in the list `names`."""
    samples: Samples
    distinct_games: Integers
    """How many of each match's games differ in their start or their moves."""
    identical: Flags
    """Whether each match is one pair of games over and over, move for move."""
    walkover: Flags
    """Whether one of each match's two agents forfeited every game."""

    def total(self, of_samples: Floats | Flags | float) -> Floats:
        """Given a value for each sample (independent group of games), return each match's sum."""
        weights = of_samples * self.samples.times
        return np.asarray(np.bincount(self.samples.match, weights, len(self.met)), np.float64)

    @cached_property
    def size(self) -> Floats:
        """The number of samples in each match.

        A sample is a group of games that counts as one independent piece of evidence.
        """
        return self.total(1)

    @cached_property
    def games(self) -> Floats:
        """For each match, the number of games that its statistics count."""
        return self.total(self.samples.games.sum(axis=1))

    @cached_property
    def score(self) -> Floats:
        """For each match, the first-named agent's score, from 0 to 1.

        It is the mean of its scores in the match's samples: the independent groups of games.
        """
        return self.total(self.samples.score) / np.maximum(self.size, 1)

    @cached_property
    def is_flat(self) -> Flags:
        """For each match, whether all its samples (independent groups of games) scored alike."""
        scores, any_one = self.samples.score, np.zeros(len(self.met))
        any_one[self.samples.match] = scores
        return np.asarray(self.total(scores != any_one[self.samples.match]) == 0)

    @cached_property
    def lopsided(self) -> Floats:
        """For each match, the share of games in which one agent moved first, if that is over 60%.

        It is 0 for a match that is more even, or that has fewer than four games.
        """
        as_first = self.total(self.samples.games[:, 0])
        share = np.maximum(as_first, self.games - as_first) / np.maximum(self.games, 1)
        return np.where((share > 0.6) & (self.games >= 4), share, 0)

    def against_the_field(self, agents: Integers) -> "Matches":
        """Return a match for each of `agents`, with all its games as if against one opponent."""
        samples, place = self.samples, np.full(len(self.names), -1)
        place[agents] = np.arange(len(agents))
        # A match that is one pair over and over adds that pair once.
        times = samples.times / np.where(self.identical, self.size, 1)[samples.match]
        sides = (
            (samples.games, samples.points),
            (samples.games[:, ::-1], (samples.games - samples.points)[:, ::-1]),
        )
        parts, distinct = [], np.zeros(len(agents), np.int64)
        for owner, (games, points) in zip(place[self.met.T], sides, strict=True):
            np.add.at(distinct, owner[owner >= 0], self.distinct_games[owner >= 0])
            columns = owner[samples.match], games, points, times, samples.opening
            is_wanted = owner[samples.match] >= 0
            parts.append(np.column_stack([column[is_wanted] for column in columns]))
        pooled, never = Samples.of(np.vstack(parts)), np.zeros(len(agents), np.bool_)
        met = np.column_stack([agents, agents])
        return Matches(self.names, met, pooled.merged_by_opening(), distinct, never, never)


def sample(games: Outcomes, openings: Column | None = None) -> Samples:
    """Sort games into samples: groups that each count as one independent piece of evidence.

    If the games have two or more openings, a sample is a match's games from one opening. Otherwise
    it is a pair of games in a match that consists of pairs, and a single game in any other match.
    Each match's games must be together, in the order of play. `openings` gives the number of each
    game's opening, from 0.
    """
    if openings is not None and len(openings) and openings.min() < openings.max():
        return _sample_by_opening(games, openings)
    is_paired = _is_paired(games)
    pairs, singles = _pair_codes(games.where(is_paired)), _game_codes(games.where(~is_paired))
    return _count_codes(np.concatenate([pairs, singles]))


def sample_each_game(games: Outcomes) -> Samples:
    """Return `Samples` in which each game is one independent piece of evidence.

    The games may be in any order.
    """
    return _count_codes(_game_codes(games))


def _sample_by_opening(games: Outcomes, openings: Column) -> Samples:
    count = int(openings.max()) + 1
    keys, row = np.unique(games.match.astype(np.int64) * count + openings, return_inverse=True)
    cell = 2 * row + games.swapped
    played = np.bincount(cell, minlength=2 * len(keys)).reshape(-1, 2).astype(float)
    points = np.bincount(cell, games.half_points, 2 * len(keys)).reshape(-1, 2) / 2
    return Samples(keys // count, played, points, np.ones(len(keys)), keys % count)


def _is_paired(games: Outcomes) -> Flags:
    """For each game, say whether its match consists of pairs of games with the sides swapped."""
    is_paired = np.bincount(games.match) % 2 == 0
    even = games.where(is_paired[games.match])
    has_same_seats = even.swapped[::2] == even.swapped[1::2]
    is_paired[even.match[::2][has_same_seats]] = False
    return np.asarray(is_paired[games.match])


def _pair_codes(games: Outcomes) -> Column:
    twos, begins_swapped = games.half_points.reshape(-1, 2), games.swapped[::2, None]
    as_first, as_second = np.where(begins_swapped, twos[:, ::-1], twos).T
    return _codes(games.match[::2], as_first, as_second)


def _game_codes(games: Outcomes) -> Column:
    half_points = games.half_points
    as_first = np.where(games.swapped, ABSENT, half_points)
    as_second = np.where(games.swapped, half_points, ABSENT)
    return _codes(games.match, as_first, as_second)


def _codes(match: Column, as_first: Column, as_second: Column) -> Column:
    """Pack the match and the results of each pair of games, or single game, into one number.

    The last two digits in base 4 are the agent's half points when moving first and moving second.
    """
    return np.asarray(16 * match.astype(np.int64) + (4 * as_first + as_second))


def _count_codes(codes: Column) -> Samples:
    """Return `Samples` for the results that `_codes` packed. Equal results share a row."""
    codes, times = np.unique(codes, return_counts=True)
    half_points = np.column_stack([codes // 4 % 4, codes % 4])
    games, match = (half_points != ABSENT).astype(float), (codes // 16).astype(np.int64)
    no_openings = np.full(len(codes), NO_OPENING)
    return Samples(match, games, games * half_points / 2, times.astype(float), no_openings)
