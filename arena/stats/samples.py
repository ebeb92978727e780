"""The independent pieces of evidence that matches consist of.

There may be a million matches, so each fact about them is one array.
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

Flags = NDArray[np.bool_]
Floats = NDArray[np.float64]
Integers = NDArray[np.int64]

NO_OPENING = -1


@dataclass(frozen=True)
class Samples:
    """Each is the games of one opening, or else one pair or one game, from the agent's side."""

    match: Integers
    games: Floats
    """A column for the agent as first, and one for it as second."""
    points: Floats
    """The same two columns."""
    times: Floats
    """How many samples turned out this way."""
    opening: Integers
    """Other matches may have played it too. `NO_OPENING` where the sample is not an opening."""

    @classmethod
    def of(cls, rows: Floats) -> "Samples":
        """Each row has the fields in order, with two columns for `games` and for `points`."""
        match, opening = rows[:, 0].astype(np.int64), rows[:, 6].astype(np.int64)
        return cls(match, rows[:, 1:3], rows[:, 3:5], rows[:, 5], opening)

    def merged_by_opening(self) -> "Samples":
        """With one sample for all the games that a match has from one opening."""
        if (self.opening == NO_OPENING).any():
            return self
        keys, row = np.unique([self.match, self.opening], axis=1, return_inverse=True)
        games, points = np.zeros((2, keys.shape[1], 2))
        np.add.at(games, row.ravel(), self.games)
        np.add.at(points, row.ravel(), self.points)
        return Samples(keys[0], games, points, np.ones(len(games)), keys[1])

    @property
    def score(self) -> Floats:
        return np.asarray(self.points.sum(axis=1) / self.games.sum(axis=1))


@dataclass(frozen=True)
class Matches:
    """A match is all the games between an agent and an opponent. It may have none yet."""

    names: list[str]
    met: Integers
    """A row for each match: where its agent and its opponent are in `names`."""
    samples: Samples
    distinct_games: Integers
    identical: Flags
    """Whether it is one pair of games over and over, move for move."""
    walkover: Flags
    """Whether one of the two forfeited every game."""

    def total(self, of_samples: Floats | Flags | float) -> Floats:
        """For each match, the sum over its samples."""
        weights = of_samples * self.samples.times
        return np.asarray(np.bincount(self.samples.match, weights, len(self.met)), np.float64)

    @cached_property
    def size(self) -> Floats:
        return self.total(1)

    @cached_property
    def games(self) -> Floats:
        return self.total(self.samples.games.sum(axis=1))

    @cached_property
    def score(self) -> Floats:
        """The mean of the samples."""
        return self.total(self.samples.score) / np.maximum(self.size, 1)

    @cached_property
    def is_flat(self) -> Flags:
        """Whether all its samples have one score."""
        scores, any_one = self.samples.score, np.zeros(len(self.met))
        any_one[self.samples.match] = scores
        return np.asarray(self.total(scores != any_one[self.samples.match]) == 0)

    @cached_property
    def lopsided(self) -> Floats:
        """If one of the two mostly moved first, in what share of the games. Otherwise 0."""
        as_first = self.total(self.samples.games[:, 0])
        share = np.maximum(as_first, self.games - as_first) / np.maximum(self.games, 1)
        return np.where((share > 0.6) & (self.games >= 4), share, 0)

    def against_the_field(self, agents: Integers) -> "Matches":
        """For each of these agents, all its games as one match against a single opponent."""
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
