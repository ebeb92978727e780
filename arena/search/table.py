"""The transposition table: what was found when the search last met a position.

A stored score is reused only at the same remaining depth. A deeper one would be more accurate,
but then an agent of depth N would sometimes see more than N plies. At another depth, or where
the way to the position could matter, an entry only suggests which move to try first.
"""

from abc import ABC, abstractmethod
from array import array
from typing import Any

from arena.core.bitops import shift_right
from arena.core.compiled import prefetch, zeroed_words
from arena.core.rules import Buffer, Rules
from arena.search.repetitions import is_key_at, write_key

NO_MOVE = -1
MOST_PREFETCHED = 16
"""The most moves a position may have for its children's table entries to be prefetched.

Prefetching loads them into the processor's cache early. With more moves, it costs more than it
saves.
"""
AT_LEAST, AT_MOST = 1, 2
"""Flags that say whether the true score is at least, or at most, the one stored in the table.

An exact score has both flags.
"""

# The parts of an entry's last word. `PackedTable` has the picture.
FLAGS_MASK = AT_LEAST | AT_MOST
DEPTH_SHIFT, DEPTH_MASK = 2, (1 << 11) - 1
MOVE_SHIFT, MOVE_MASK = 13, (1 << 35) - 1
ERA_SHIFT, ERA_COUNT = 48, 1 << 15


class TranspositionTable(ABC):
    """Remembers what a search found about positions, in case it reaches them again.

    This class decides which results may be reused. Its subclasses store the entries.
    """

    def __init__(self, rules: Rules, enabled: bool) -> None:
        self.rules = rules
        self.enabled = enabled

    def covers(self, state: Any, depth: int, move_count: int) -> bool:
        """Tell whether a position is worth looking up and storing in the table.

        One with a single legal move is not, since the entry for the position after it serves as
        well.
        """
        return self.enabled and move_count > 1 and self.rules.is_worth_remembering(state, depth)

    def narrow(self, state: Any, depth: int, least: int, most: int) -> tuple[int, int, Any]:
        """Look a position up. Return lower and upper bounds on its score, and a move to try first.

        The bounds are `least` and `most`, tightened by the stored score if that may be reused. The
        move is `NO_MOVE` if none is stored.
        """
        stored_depth, score, flags, move = self.read(self.rules.key(state))
        if stored_depth == depth and self.rules.is_history_free(state, depth):
            if flags & AT_LEAST:
                least = max(least, score)
            if flags & AT_MOST:
                most = min(most, score)
        return least, most, move

    def store(
        self, state: Any, depth: int, score: int, at_least: bool, at_most: bool, move: Any
    ) -> None:
        """Remember the score found for `state`, whether it is a bound, and the best move."""
        flags = 0
        if self.rules.is_history_free(state, depth):
            flags = (AT_LEAST if at_least else 0) | (AT_MOST if at_most else 0)
        # When every move failed, the least bad of their upper bounds is no guide.
        self.write(self.rules.key(state), depth, score, flags, move if at_least else NO_MOVE)

    @abstractmethod
    def prefetch_children(self, state: Any, depth: int, moves: Buffer, count: int) -> None:
        """Start loading the table's entries for a position's children into the processor's cache.

        Main memory is slow, so asking early saves a wait when the search looks those positions up.
        """

    @abstractmethod
    def clear(self) -> None:
        """Forget every entry."""

    @abstractmethod
    def read(self, key: Any) -> tuple[int, int, int, Any]:
        """Return the depth, score, flags and move stored for `key`, or zeros and `NO_MOVE`."""

    @abstractmethod
    def write(self, key: Any, depth: int, score: int, flags: int, move: Any) -> None:
        """Store an entry for `key`, replacing any that is in its way."""


class DictTable(TranspositionTable):
    """A transposition table in a dict, for a search that runs in plain Python.

    Its keys and moves can be any Python objects.
    """

    CAPACITY = 500_000

    def __init__(self, rules: Rules, enabled: bool) -> None:
        super().__init__(rules, enabled)
        self._entries: dict[Any, tuple[int, int, int, Any]] = {}

    def prefetch_children(self, state: Any, depth: int, moves: Buffer, count: int) -> None:
        """Do nothing, as Python cannot load memory ahead of time."""

    def clear(self) -> None:
        self._entries.clear()

    def read(self, key: Any) -> tuple[int, int, int, Any]:
        return self._entries.get(key, (0, 0, 0, NO_MOVE))

    def write(self, key: Any, depth: int, score: int, flags: int, move: Any) -> None:
        if len(self._entries) >= self.CAPACITY:
            self.clear()
        self._entries[key] = depth, score, flags, move


class PackedTable(TranspositionTable):
    """The transposition table of a compiled search: 2**bits slots in one array of 64-bit words.

    A new entry replaces whatever was in its slot. An entry is laid out like this, where the numbers
    are the widths in bits of the fields in its last word:

        the words of the key | score | era:15  move + 1:35  depth:11  flags:2

    The whole key is kept, so one position is never taken for another. The era is a counter that
    rises when the table is cleared. Entries of an earlier era count as empty, so clearing is free.
    """

    def __init__(self, rules: Rules, enabled: bool, bits: int, key_words: int) -> None:
        super().__init__(rules, enabled)
        self.words = zeroed_words((key_words + 2) << bits)
        self.spare_bits = 64 - bits
        self.prefetches = bits > 14 and rules.has_cheap_play
        self.era = array("q", [1])

    def clear(self) -> None:
        self.era[0] += 1
        if self.era[0] == ERA_COUNT:
            self.words[:] = array("q", bytes(8 * len(self.words)))
            self.era[0] = 1

    def slot(self, key: tuple[int, ...]) -> int:
        """Hash a position's key, and return the index of its entry in the table's array."""
        # Multiplying by large odd numbers carries every bit of the key into the top bits.
        mixed = 0
        for index in range(len(key)):
            if index & 1:
                mixed = stirred(mixed + key[index] * 0x5851F42D4C957F2D)
            else:
                mixed += key[index] * 0x2545F4914F6CDD1D
        return (len(key) + 2) * shift_right(mixed, self.spare_bits)

    def prefetch_children(self, state: Any, depth: int, moves: Buffer, count: int) -> None:
        is_worthwhile = self.prefetches and count <= MOST_PREFETCHED
        if is_worthwhile and self.rules.is_worth_remembering(state, depth - 1):
            for index in range(count):
                child = self.rules.play(state, moves[index])
                prefetch(self.words, self.slot(self.rules.key(child)))

    def read(self, key: tuple[int, ...]) -> tuple[int, int, int, int]:
        at = self.slot(key)
        score, tag = self.words[at + len(key)], self.words[at + len(key) + 1]
        if not is_key_at(key, self.words, at) or tag >> ERA_SHIFT != self.era[0]:
            return 0, 0, 0, NO_MOVE
        depth = (tag >> DEPTH_SHIFT) & DEPTH_MASK
        move = ((tag >> MOVE_SHIFT) & MOVE_MASK) - 1
        return depth, score, tag & FLAGS_MASK, move

    def write(self, key: tuple[int, ...], depth: int, score: int, flags: int, move: int) -> None:
        at = self.slot(key)
        write_key(key, self.words, at)
        self.words[at + len(key)] = score
        self.words[at + len(key) + 1] = (
            (self.era[0] << ERA_SHIFT) | ((move + 1) << MOVE_SHIFT) | (depth << DEPTH_SHIFT) | flags
        )


def stirred(bits: int) -> int:
    """Mix the high bits of a 64-bit integer into the low ones, as a step in hashing."""
    return (bits ^ shift_right(bits, 32)) * 0x2545F4914F6CDD1D
