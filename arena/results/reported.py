"""Sorting a file's games into matches and samples."""

from array import array

import numpy as np

from arena.core.record import FIRST_MOVERS_HALVES, Result
from arena.interchange.results import Reported
from arena.results.meetings import Meetings, Outcomes
from arena.stats.samples import Flags, Integers, Matches
from arena.stats.sampling import Games, sample, sample_each_game

NO_MOVES = -1
"""`hash` never returns it."""
UNKNOWN_START = 0


class ReportedGames:
    """Keeps a few numbers for each game."""

    def __init__(self) -> None:
        self.players: dict[str, int] = {}
        self._starts: dict[str | None, int] = {None: UNKNOWN_START}
        self._rows = array("q")

    def add(self, game: Reported, result: Result) -> None:
        players, starts = self.players, self._starts
        self._rows.fromlist(
            [
                players.setdefault(game.first, len(players)),
                players.setdefault(game.second, len(players)),
                FIRST_MOVERS_HALVES[result],
                game.forfeit,
                starts.setdefault(game.start, len(starts)),
                NO_MOVES if game.moves is None else hash((game.start, game.moves)),
            ]
        )

    def tabulate(self) -> tuple[Meetings, Matches, Flags]:
        """The last says which matches are mostly repeats, so that each game is sampled once."""
        first, second, halves, is_forfeit, start, line = np.asarray(self._rows).reshape(-1, 6).T
        names, met, match, swapped = self._matches(first, second)
        outcomes = Outcomes(match, swapped, halves, is_forfeit, np.ones_like(match))
        meetings = Meetings(names, met, outcomes)

        def count(games: Flags) -> Integers:
            return np.bincount(match[games], minlength=len(met))

        kind = 6 * match + 3 * swapped + halves
        is_fresh, games = _is_first(line, kind), np.bincount(match)
        distinct = count(_is_first(line, match))
        seatings = np.sign(count(swapped == 0)) + np.sign(count(swapped == 1))
        identical = (count(line == NO_MOVES) == 0) & (count(is_fresh) == seatings)
        identical &= seatings < games
        rows = Games(match, swapped, halves)
        # A few odd starting positions among ordinary games are not a book of openings.
        has_starts = 2 * np.count_nonzero(start != UNKNOWN_START) >= len(start)
        # Repeats may come from a book that the file does not name, so they count only once.
        counted_once = (2 * distinct <= games) & (games > 2) & (not has_starts)
        if has_starts or (line != NO_MOVES).any():
            order = np.argsort(match, kind="stable")
            order = order[(is_fresh | ~counted_once[match])[order]]
            samples = sample(rows.where(order), start[order] if has_starts else None)
        else:
            samples = sample_each_game(rows)
        matches = Matches(names, met, samples, distinct, identical, meetings.walkovers())
        return meetings, matches, counted_once

    def _matches(
        self, first: Integers, second: Integers
    ) -> tuple[list[str], Integers, Integers, Integers]:
        """The names, who met, and each game's match and seating. An agent's name sorts first."""
        names = sorted(self.players)
        rank = np.argsort([self.players[name] for name in names])
        first, second = rank[first], rank[second]
        keys = np.minimum(first, second) * len(names) + np.maximum(first, second)
        pairs, match = np.unique(keys, return_inverse=True)
        met = np.column_stack(np.divmod(pairs, len(names)))
        return names, met, match, (first > second).astype(np.int64)


def _is_first(line: Integers, kind: Integers) -> Flags:
    """Whether no earlier game of its kind has the same moves."""
    is_first, known = line == NO_MOVES, np.flatnonzero(line != NO_MOVES)
    # A line is a hash, so the sum of the two is as good as the pair.
    is_first[known[np.unique(line[known] + kind[known], return_index=True)[1]]] = True
    return np.asarray(is_first)
