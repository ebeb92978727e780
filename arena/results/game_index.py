"""An index with which the web pages search a run's games.

There may be millions of games, so only a few numbers are kept for each.
"""

import re
from array import array
from collections import defaultdict
from collections.abc import Collection, Iterable
from dataclasses import dataclass
from itertools import count
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from arena.core.record import BlunderCount, GameBlock, Result, game_key, seating

ID_BYTES = 8
ID_DIGITS = 2 * ID_BYTES
RESULTS = ("win", "draw", "loss", "decisive", "first", "second")
"""The results that games can be filtered by.

"win" and "loss" are from the side of the filter's agent, so they need an agent or an opponent.
"decisive" is any result but a draw. "first" and "second" say which player won.
"""
BLUNDERS = ("yes", "no", "unjudged")
"""The ways to filter games by blunders.

"yes" selects games with a proved blunder, "no" those whose moves were all proved right, and
"unjudged" the rest.
"""


class GameKind(NamedTuple):
    """A game's players, seats and ending. Many games share these, so each kind is kept once."""

    pairing: tuple[str, str]
    swapped: int
    result: str
    termination: str
    detail: str

    @property
    def seated(self) -> tuple[str, str]:
        """The names of the first mover and the second."""
        return seating(self.pairing, self.swapped)


class IndexEntry(NamedTuple):
    """What the index knows of one game."""

    game_id: str
    number: int
    """The game's number among the games between its two agents, from 0."""
    plies: int
    blunders: int | None
    """The number of proved blunders, or None if none was found but some moves are not judged."""
    unjudged: int | None
    """The number of moves that were too hard to judge, or have not been looked at.

    It is None for all of one player's moves, since the index does not know how many those are.
    """
    kind: GameKind


@dataclass(frozen=True)
class GameFilter:
    """Which games to list. An empty field lets every game through."""

    agent: str = ""
    opponent: str = ""
    result: str = ""
    termination: str = ""
    blunder: str = ""
    """Whether the games must have a blunder: "yes", "no", "unjudged", or "" for any game.

    Only the moves of the filter's `agent` count, or those of both players if it names none.
    """

    def admits(self, kind: GameKind) -> bool:
        """Say whether games with these players and this ending pass the filter, blunders aside."""
        winner = {Result.FIRST.value: 0, Result.SECOND.value: 1}.get(kind.result)
        results = {"", kind.result}
        if winner is not None:
            won, lost = kind.seated[winner], kind.seated[1 - winner]
            results.add("decisive")
            if self._fits(won, lost):
                results.add("win")
            if self._fits(lost, won):
                results.add("loss")
        return (
            (self._fits(*kind.pairing) or self._fits(*kind.pairing[::-1]))
            and self.result in results
            and self.termination in ("", kind.termination)
        )

    def _fits(self, agent: str, opponent: str) -> bool:
        return self.agent in ("", agent) and self.opponent in ("", opponent)


class GameIndex:
    """A searchable index of a run's games.

    Call `add` for each block of consecutive games, then `finish`, and then search. A game's *place*
    is its position, from 0, in the order in which the games were scheduled.
    """

    def __init__(self, judged: Iterable[BlunderCount]) -> None:
        """Start an empty index. `judged` has counts of blunders, for any games that have them."""
        self._judged = np.fromiter(judged, np.dtype((np.int64, len(BlunderCount._fields))))
        self.is_judged = len(self._judged) > 0
        self._keys, self._opening_plies = array("q"), array("i")
        self._ids = bytearray()
        self._numbers, self._plies, self._kinds = array("i"), array("i"), array("i")
        self._codes: dict[tuple[object, ...], int] = defaultdict(count().__next__)

    def add(self, block: GameBlock) -> None:
        """Add a block of games to the index."""
        columns = block.columns
        self._ids += bytes.fromhex("".join(columns["game_id"]))
        self._numbers.extend(block.numbers)
        self._plies.extend(columns["plies"])
        self._opening_plies.extend(columns["opening_plies"])
        if self.is_judged:
            self._keys.extend(map(game_key, columns["game_id"], columns["moves"]))
        endings = (columns[name] for name in ("result", "termination", "detail"))
        pairing, swapped = [block.names] * len(block.rows), [n % 2 for n in block.numbers]
        self._kinds.extend(
            map(self._codes.__getitem__, zip(pairing, swapped, *endings, strict=True))
        )

    def finish(self) -> None:
        """Match the games with their counts of blunders. No more games may be added after this."""
        self._by_code = [GameKind._make(each) for each in self._codes]
        self._is_known = np.zeros(len(self._kinds), np.bool_)
        """Whether each game has a stored count of its blunders."""
        counts = np.zeros((len(self._kinds), 4), np.int32)
        if self.is_judged:
            keys, stored = np.asarray(self._keys), self._judged[:, 0]
            order = np.argsort(stored)
            rows = order[np.searchsorted(stored, keys, sorter=order) % len(stored)]
            self._is_known = stored[rows] == keys
            counts[self._is_known] = self._judged[rows[self._is_known], 1:]
        self._blunders, self._unjudged = counts[:, :2], counts[:, 2:]
        """The numbers of blunders and of unjudged moves, by game and then by seat."""
        del self._judged, self._keys

    def sift(self, wanted: GameFilter) -> NDArray[np.intp]:
        """Return the positions in the index of the games that pass the filter, in rising order."""
        admitted = np.array([*map(wanted.admits, self._by_code)], np.bool_)
        places = np.flatnonzero(admitted[np.asarray(self._kinds)])
        if not wanted.blunder:
            return places

        def any_of(counts: NDArray[np.int32]) -> NDArray[np.bool_]:
            if wanted.agent:
                return counts[places, self._seats(wanted.agent, places)] > 0
            return np.asarray(counts[places].any(axis=1))

        has_blunder = any_of(self._blunders)
        is_in_doubt = ~has_blunder & (any_of(self._unjudged) | ~self._is_known[places])
        passing = {"yes": has_blunder, "no": ~has_blunder & ~is_in_doubt, "unjudged": is_in_doubt}
        return np.extract(passing[wanted.blunder], places)

    def _seats(self, agent: str, places: NDArray[np.intp]) -> NDArray[np.intp]:
        by_code = np.array([kind.seated[1] == agent for kind in self._by_code], np.intp)
        return np.take(by_code, np.asarray(self._kinds)[places])

    def starting_with(self, prefix: str) -> NDArray[np.intp]:
        """Return the positions in the index of the games whose ids start with `prefix`."""
        if not re.fullmatch(f"[0-9a-f]{{1,{ID_DIGITS}}}", prefix):
            return np.array([], np.intp)
        low, high = _as_numbers([prefix.ljust(ID_DIGITS, digit) for digit in "0f"])
        ids = np.frombuffer(self._ids, ">u8")
        return np.flatnonzero((low <= ids) & (ids <= high))

    def entry(self, place: int, agent: str = "") -> IndexEntry:
        """Return the id, length, result and blunders of the game at this position in the index.

        If one of its players is given as `agent`, only that one's moves are counted.
        """
        game_id = self._ids[ID_BYTES * place : ID_BYTES * (place + 1)].hex()
        plies, kind = self._plies[place], self._by_code[self._kinds[place]]
        blunders, unjudged = None, None if agent else plies - self._opening_plies[place]
        if self._is_known[place]:
            seats = [kind.seated.index(agent)] if agent else [0, 1]
            found = int(self._blunders[place, seats].sum())
            unjudged = int(self._unjudged[place, seats].sum())
            blunders = None if unjudged and not found else found
        return IndexEntry(game_id, self._numbers[place], plies, blunders, unjudged, kind)


def _as_numbers(ids: Collection[str]) -> NDArray[np.uint64]:
    return np.frombuffer(bytes.fromhex("".join(ids)), ">u8")
