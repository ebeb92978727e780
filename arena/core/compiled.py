"""Helpers that let rules, heuristics and searches run either in Python or as machine code.

The helpers are plain Python that Numba can also compile. Compiled code cannot allocate memory or
raise an exception, so it keeps its data in buffers, and calls back into Python for anything else.
`arena.search.jit` says what else it may do.
"""

import contextlib
import ctypes
import mmap
import sys
from array import array
from collections.abc import Callable, Sequence
from typing import Any, TypeVar, cast

from arena.core.rules import Buffer, Rules
from arena.core.scores import INFINITY

MAX_PLY = 1024
"""No search goes more plies deep than this."""
NO_SCORE = INFINITY
"""What a user's compiled heuristic returns when Python must score the position instead."""
MOST_CELLS = 1024
"""The most cells that the board of a function game may have."""
MOST_MOVES = 4096
"""The most legal moves that a position in a function game may have."""
DECLINED = -1
"""What a user's compiled rules return when Python must answer instead. An answer is positive."""
_HUGE_PAGE = 2 << 20
_SCORE_FUNCTION = ctypes.PYFUNCTYPE(ctypes.c_int64, *[ctypes.c_void_p] * 3)

_Method = TypeVar("_Method", bound=Callable[[Any], None])
_Function = TypeVar("_Function", bound=Callable[..., Any])


def stays_in_python(method: _Method) -> _Method:
    """Mark a method that is never compiled: compiled code calls back into Python to run it.

    Unlike compiled code, such a method may raise an exception.
    """
    method.stays_in_python = True  # type: ignore[attr-defined]
    return method


def not_inlined(function: _Function) -> _Function:
    """Mark a long function, to be compiled once and not again at each place that calls it."""
    function.not_inlined = True  # type: ignore[attr-defined]
    return function


def scratch(rules: Rules) -> Buffer:
    """Return a buffer with room for one position's moves.

    In compiled code, it lasts only until the calling function returns.
    """
    return [0] * rules.most_moves


def scratch_at(rules: Rules, move_stack: Buffer, ply: int) -> Buffer:
    """Return a buffer for one position's moves, for use `ply` plies deep in a recursive search.

    The call stack may have only 1 MB. So for a game with many moves, compiled code is given that
    ply's part of `move_stack`, a large buffer that was made before the search.
    """
    return [0] * rules.most_moves


def words_from(buffer: Buffer, start: int) -> Buffer:
    """Return the part of `buffer` from index `start` on. It is no copy, but shares the memory."""
    return cast(Buffer, memoryview(buffer)[start:])  # type: ignore[arg-type]


def copy_words(source: Sequence[int], target: Buffer, count: int) -> None:
    """Copy the first `count` integers of `source` to the start of `target`."""
    target[:count] = array("q", source[:count])


def prefetch(buffer: Buffer, index: int) -> None:
    """Ask the processor to start loading `buffer[index]` into its cache, for use soon.

    Only compiled code does so. In Python this does nothing.
    """


def insert_ranked(moves: Buffer, ranks: Buffer, count: int, move: int, rank: int) -> None:
    """Insert `move` into a list of `count` moves that is sorted by rank, highest first.

    `ranks` holds each move's rank, and is updated too. The move goes after any of equal rank.
    """
    place = count
    while place > 0 and ranks[place - 1] < rank:
        moves[place], ranks[place] = moves[place - 1], ranks[place - 1]
        place -= 1
    moves[place], ranks[place] = move, rank


def zeroed_words(count: int) -> Buffer:
    """Return a buffer of `count` 64-bit zeros. Only the pages that get used take up memory."""
    # A fork must not share them. Windows has no fork, and would reserve room for a second copy.
    access = mmap.ACCESS_WRITE if sys.platform == "win32" else mmap.ACCESS_COPY
    memory = mmap.mmap(-1, 8 * count, access=access)
    if sys.platform == "linux" and len(memory) >= _HUGE_PAGE:
        with contextlib.suppress(AttributeError, OSError):  # Not every kernel has huge pages.
            memory.madvise(mmap.MADV_HUGEPAGE)
    return cast(Buffer, memoryview(memory).cast("q"))


def address_of(buffer: Any) -> int:
    """Return the memory address of a buffer's first word."""
    return ctypes.addressof(ctypes.c_int64.from_buffer(buffer))


def new_move_stack(rules: Rules) -> Buffer:
    """Make room for a list of moves at each ply of a search. `scratch_at` hands the lists out."""
    return zeroed_words(1 + MAX_PLY * rules.most_moves)


class NotCompiledError(Exception):
    """A user's function cannot be compiled. The message says where, why and what to write."""


def call_machine_code(address: int, cells: Buffer, piece: int, memory: Buffer) -> int:
    """Return the score that a user's compiled heuristic, at `address`, gives the board `cells`.

    The answer is `NO_SCORE` if the user's Python function must be called instead.
    """
    return int(_SCORE_FUNCTION(address)(address_of(cells), piece, address_of(memory)))


def call_moves(address: int, cells: Buffer, player: int, out: Buffer, memory: Buffer) -> int:
    """Have a game's compiled `moves`, at `address`, write its moves to `out`. Return their number.

    `player` is 1 or 2, and `cells` is left as it is. The answer is `DECLINED` if the user's Python
    must be asked instead, as it always is for a search that is running in Python.
    """
    return DECLINED


def call_play(
    address: int, cells: Buffer, child: Buffer, player: int, move: int, memory: Buffer
) -> int:
    """Have a game's compiled `play`, at `address`, write the board after a move to `child`.

    The answer's lowest two bits are the next player, 1 or 2. The bits above them are 0 while the
    game goes on, and then one more than the winner. The answer is `DECLINED` if the user's Python
    must be asked instead, and then `child` may hold anything.
    """
    return DECLINED
