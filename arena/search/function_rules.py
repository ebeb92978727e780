"""The rules of a function game: one that a user wrote as plain functions over a board of numbers.

`FunctionRules` asks the user's Python, and is what the referee and every `Position` use.
`StackedRules` is the same game for a compiled search. It calls the game's machine code, and asks
Python about any position that the code declines. The addresses of that code are data, so one
compiled search serves every function game, even one that stays in Python. That is why compiling a
game never changes the nodes visited.
"""

import math
from array import array
from collections.abc import Callable
from functools import cached_property
from typing import TYPE_CHECKING, NamedTuple

from arena.core.bitops import word
from arena.core.compiled import (
    MAX_PLY,
    MOST_MOVES,
    call_moves,
    call_play,
    copy_words,
    stays_in_python,
    words_from,
    zeroed_words,
)
from arena.core.randomness import RandomStream
from arena.core.rules import Buffer, Cells, GameCalls, Rules
from arena.core.scores import DRAW, IN_PLAY, WIN
from arena.search.compiling import may_compile

if TYPE_CHECKING:
    from arena.search.jit.native import CompiledRules

STACKED_BOARDS = 2 * MAX_PLY + 1
"""Room for a search's root, its deepest line of play, and an MCTS playout from the end of that."""
WIDE_MOVES = 8
"""A game with more moves than this in its first position is given a larger table."""


class FunctionState(NamedTuple):
    """A position in a function game."""

    cells: Cells
    player: int
    """The player to move: 0 or 1, which is one less than the user's functions call them."""
    result: int
    """`IN_PLAY`, or the finished game's score for the player to move.

    The game is asked for its winner as each move is played, so a state needs no last move.
    """


def result_for(player: int, winner: int | None) -> int:
    """Return a state's `result`, from the player to move (1 or 2) and what `winner` gave."""
    if winner is None:
        return IN_PLAY
    if winner == 0:
        return DRAW
    return WIN if winner == player else -WIN


class FunctionRules(Rules[FunctionState]):
    """The rules of a function game, which call the user's functions in Python."""

    most_moves = 0
    knows_good_moves = False

    def __init__(self, calls: GameCalls) -> None:
        self._calls = calls
        self.size = math.prod(calls.shape)

    def to_move(self, state: FunctionState) -> int:
        return state.player

    def result(self, state: FunctionState) -> int:
        return state.result

    def write_moves(self, state: FunctionState, out: Buffer) -> int:
        out[:] = self._calls.moves(state.cells, state.player + 1)
        return len(out)

    def play(self, state: FunctionState, move: int) -> FunctionState:
        cells, player, winner = self._calls.play(state.cells, state.player + 1, move)
        return FunctionState(cells, player - 1, result_for(player, winner))

    def key(self, state: FunctionState) -> tuple[Cells, int]:
        return state.cells, state.player

    def board_shape(self) -> tuple[int, int]:
        return self._calls.shape

    def write_cells(self, state: FunctionState, out: Buffer) -> None:
        copy_words(state.cells, out, self.size)

    def is_wide(self, start: FunctionState) -> bool:
        return self.write_moves(start, []) > WIDE_MOVES

    def for_compiled_search(self, check_clock: Callable[[], None]) -> "StackedRules":
        return StackedRules(self._calls, self._compiled, check_clock)

    def max_nodes(self) -> int:
        """Estimate how many nodes a search to the end of the game visits in about a minute.

        A node's cost grows with the board, which is copied, hashed and scanned for moves. It is not
        timed, as then the same command could reach further on one run than on the next. For the
        same reason, turning the compiler off changes nothing, as in every other game.
        """
        fails_to_compile = may_compile() and self._calls.machine_code() is None
        nanoseconds = 20_000 + 300 * self.size if fails_to_compile else 60 + 4 * self.size
        return int(float(f"{60e9 / nanoseconds:.1g}"))  # One digit is as much as is known.

    @cached_property
    def _compiled(self) -> "CompiledRules | None":
        code = self._calls.machine_code()
        if code is None:
            return None
        from arena.search.jit.native import CompiledRules  # Only now is LLVM needed.

        return CompiledRules(code)


class StackedState(NamedTuple):
    """A `FunctionState` during a compiled search, whose cells lie in the search's stack."""

    cells: Buffer
    player: int
    result: int


class StackedRules(Rules[StackedState]):
    """The rules of a function game for one compiled search, with that search's stack of boards.

    Compiled code cannot allocate a board, so each is written just after its parent:

        root | child | grandchild | ...

    Playing a move overwrites the board of any earlier child of the same position. That is safe in a
    depth-first search, which has finished with one child before it plays the next.
    """

    most_moves = MOST_MOVES
    knows_good_moves = False
    has_cheap_play = False

    def __init__(
        self, calls: GameCalls, compiled: "CompiledRules | None", check_clock: Callable[[], None]
    ) -> None:
        self._calls, self._compiled, self._check_clock = calls, compiled, check_clock
        self.size = math.prod(calls.shape)
        self._boards = zeroed_words(STACKED_BOARDS * self.size)
        self.moves_address = compiled.moves if compiled else 0
        self.play_address = compiled.play if compiled else 0
        self.memory = compiled.new_memory() if compiled else array("q", [0])
        random = RandomStream(0)
        self.multipliers = array("q", [word(random.below(2**64)) for _ in range(4 * self.size + 2)])
        """The random numbers with which `key` hashes a position."""

        # A call from compiled code to Python has no arguments and no result, so these carry them.
        self.shared_cells = array("q", [0] * self.size)
        self.shared_player = array("q", [0])
        self.shared_moves = array("q", [0] * MOST_MOVES)
        self.answer = array("q", [0])

    def as_root(self, state: FunctionState) -> StackedState:
        copy_words(state.cells, self._boards, self.size)
        return StackedState(self._boards, state.player, state.result)

    def to_move(self, state: StackedState) -> int:
        return state.player

    def result(self, state: StackedState) -> int:
        return state.result

    def write_moves(self, state: StackedState, out: Buffer) -> int:
        if self.moves_address:
            count = call_moves(self.moves_address, state.cells, state.player + 1, out, self.memory)
            if count > 0:
                return count
        self.share(state)
        self.ask_python_for_moves()
        copy_words(self.shared_moves, out, self.answer[0])
        return self.answer[0]

    def play(self, state: StackedState, move: int) -> StackedState:
        child = words_from(state.cells, self.size)
        if self.play_address:
            mover = state.player + 1
            answer = call_play(self.play_address, state.cells, child, mover, move, self.memory)
            if answer > 0:
                player, winner = answer & 3, (answer >> 2) - 1
                result = IN_PLAY if winner < 0 else result_for(player, winner)
                return StackedState(child, player - 1, result)
        self.share(state)
        self.shared_moves[0] = move
        self.ask_python_to_play()
        copy_words(self.shared_cells, child, self.size)
        return StackedState(child, self.shared_player[0] - 1, self.answer[0])

    def key(self, state: StackedState) -> tuple[int, int]:
        """Hash a position to 128 bits, as two sums of its cells, each times a random number.

        A product loses its highest bits, so the upper half of each cell is added in again. Two
        boards of small numbers then have the same hash with a chance of about one in 2**120.
        """
        multipliers, last = self.multipliers, 4 * self.size
        first, second = state.player * multipliers[last], state.player * multipliers[last + 1]
        for index in range(self.size):
            cell, upper_half, at = state.cells[index], state.cells[index] >> 32, 4 * index
            first += cell * multipliers[at] + upper_half * multipliers[at + 1]
            second += cell * multipliers[at + 2] + upper_half * multipliers[at + 3]
        return word(first), word(second)

    def share(self, state: StackedState) -> None:
        """Put a position where the methods that stay in Python will find it."""
        copy_words(state.cells, self.shared_cells, self.size)
        self.shared_player[0] = state.player + 1

    @stays_in_python
    def ask_python_for_moves(self) -> None:
        """List the shared position's moves in `shared_moves`, and put their number in `answer`."""
        self._check_clock()
        moves = self._calls.moves(tuple(self.shared_cells), self.shared_player[0])
        copy_words(moves, self.shared_moves, len(moves))
        self.answer[0] = len(moves)

    @stays_in_python
    def ask_python_to_play(self) -> None:
        """Play the first of `shared_moves` on the shared position. `answer` gets its result."""
        self._check_clock()
        cells, player, winner = self._calls.play(
            tuple(self.shared_cells), self.shared_player[0], self.shared_moves[0]
        )
        copy_words(cells, self.shared_cells, self.size)
        self.shared_player[0], self.answer[0] = player, result_for(player, winner)
