"""Sorting games into samples, by one rule for a run and for a file of results."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from arena.stats.samples import NO_OPENING, Flags, Samples

Column = NDArray[np.integer[Any]]

ABSENT = 3
"""Stands in place of a game's half points, in a sample that has no game in that seat."""


class Games(NamedTuple):
    """Columns, with a row for each game. A match's games are together, in the order of play."""

    match: Column
    swapped: Column
    """1 if the match's opponent moved first."""
    first_movers_halves: Column

    def where(self, wanted: Flags | Column) -> "Games":
        return Games(*(column[wanted] for column in self))

    @property
    def halves(self) -> Column:
        """The half points of the match's agent."""
        return np.where(self.swapped, 2 - self.first_movers_halves, self.first_movers_halves)


def sample(games: Games, openings: Column | None = None) -> Samples:
    """A sample is an opening if the games have two or more, and otherwise a pair or a game.

    `openings` numbers each game's opening, from 0.
    """
    if openings is not None and len(openings) and openings.min() < openings.max():
        return _by_opening(games, openings)
    is_paired = _is_paired(games)
    paired, single = games.where(is_paired), games.where(~is_paired)
    return _counted(np.concatenate([_kinds_of_pairs(paired), _kinds_of_games(single)]))


def sample_each_game(games: Games) -> Samples:
    """For games of which only the results are known. These may be in any order."""
    return _counted(_kinds_of_games(games))


def _is_paired(games: Games) -> Flags:
    """For each game, whether its whole match falls into twos, each with the seats swapped."""
    sizes = np.bincount(games.match)
    is_paired = sizes % 2 == 0
    even = games.where(is_paired[games.match])
    is_paired[even.match[::2][even.swapped[::2] == even.swapped[1::2]]] = False
    return np.asarray(is_paired[games.match])


def _kinds_of_pairs(games: Games) -> Column:
    twos, is_turned = games.halves.reshape(-1, 2), games.swapped[::2, None]
    as_first, as_second = np.where(is_turned, twos[:, ::-1], twos).T
    return _kinds(games.match[::2], as_first, as_second)


def _kinds_of_games(games: Games) -> Column:
    halves, swapped = games.halves, games.swapped
    return _kinds(games.match, np.where(swapped, ABSENT, halves), np.where(swapped, halves, ABSENT))


def _kinds(match: Column, as_first: Column, as_second: Column) -> Column:
    """One number for the match and the agent's half points in each seat, as digits in base 4."""
    return np.asarray(16 * match.astype(np.int64) + (4 * as_first + as_second))


def _counted(kinds: Column) -> Samples:
    kinds, times = np.unique(kinds, return_counts=True)
    halves = np.column_stack([kinds // 4 % 4, kinds % 4])
    games, match = (halves != ABSENT).astype(float), (kinds // 16).astype(np.int64)
    no_openings = np.full(len(kinds), NO_OPENING)
    return Samples(match, games, games * halves / 2, times.astype(float), no_openings)


def _by_opening(games: Games, openings: Column) -> Samples:
    count = int(openings.max()) + 1
    keys, row = np.unique(games.match.astype(np.int64) * count + openings, return_inverse=True)
    cell = 2 * row + games.swapped
    played = np.bincount(cell, minlength=2 * len(keys)).reshape(-1, 2).astype(float)
    points = np.bincount(cell, games.halves, 2 * len(keys)).reshape(-1, 2) / 2
    return Samples(keys // count, played, points, np.ones(len(keys)), keys % count)
