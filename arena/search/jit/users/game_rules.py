"""Compiles the `moves`, `play` and `winner` of a user's game.

The machine code has two entries, whose use `call_moves` and `call_play` in `arena.core.compiled`
describe. The first runs `moves`, and packs each move into its code. The second unpacks a code, and
runs `play` and then `winner`. It holds a version of them for each shape of move that `moves` can
give, so that `row, column = move` compiles even in a game whose pass is the number -1.
"""

import ctypes
import inspect
import math
from array import array
from collections import Counter
from collections.abc import Callable
from enum import Enum
from functools import partial
from typing import Any, TypeAlias

import numpy as np

from arena.core.compiled import DECLINED, MOST_MOVES, NotCompiledError, address_of
from arena.core.errors import RulesError
from arena.core.move_codes import EMPTY_TUPLE_TAG, FIELDS, LONGEST_TUPLE, NUMBER_TAG, TAG_SHIFT
from arena.core.randomness import RandomStream
from arena.core.rules import Cells, GameCalls, RulesCode
from arena.search.jit.native import MOVES_ENTRY, PLAY_ENTRY, CompiledRules, platform
from arena.search.jit.users import containers, operations
from arena.search.jit.users.arithmetic import integer, is_nonzero
from arena.search.jit.users.boards import Board, whole_number
from arena.search.jit.users.compiler import (
    Entry,
    cached_object_file,
    first_line_of,
    require_plain,
    translate,
)
from arena.search.jit.users.definitions import Parser
from arena.search.jit.users.emitter import Code
from arena.search.jit.users.kinds import (
    BOOLEANS,
    FLOATS,
    INT,
    POINTER,
    WORD,
    Collection,
    Number,
    NumberOrSequence,
    UnsupportedError,
    Value,
    class_of,
    describe,
    long_tuple,
    tuple_of,
)

SAMPLES = 200
"""The number of positions on which compiled rules are tested before a search uses them."""
_DOES_NOT_FIT = f"a move has more than {LONGEST_TUPLE} numbers, or one too large for compiled code"


class Unsized(Enum):
    """The shapes of a move that are not a tuple of one known length."""

    NUMBER = "a number"
    ANY_TUPLE = "a tuple whose length may vary"


Shape: TypeAlias = int | Unsized
"""What the compiler knows about a move. An int is the length of a tuple."""


def compile_rules(
    moves: Callable[..., Any],
    play: Callable[..., Any],
    winner: Callable[..., Any],
    start: Any,
    parse: Parser,
    calls: GameCalls,
) -> RulesCode:
    """Compile a game's functions and test the result, or raise `NotCompiledError`.

    `start` is the board that the game's `start` gave, and `calls` runs the same functions in
    Python. The values that the module's variables have now are compiled in.
    """
    compiled = compile_calls(moves, play, winner, start, parse)
    _try_out(compiled, calls, tuple(map(int, np.ravel(start))))
    return compiled.code


def compile_calls(moves: Any, play: Any, winner: Any, start: Any, parse: Parser) -> "CompiledCalls":
    """Compile a game's functions, without testing them, or raise `NotCompiledError`."""
    for function in moves, play, winner:
        try:
            require_plain(function)
        except NotCompiledError as error:
            raise NotCompiledError(f"{getattr(function, '__name__', function)}: {error}") from None
    entries = Entries(moves, play, winner, start)
    entry = Entry(MOVES_ENTRY, (POINTER, WORD, POINTER, POINTER), DECLINED, entries.write_moves)
    of_moves = translate(entry, moves, parse)
    entry = Entry(PLAY_ENTRY, (POINTER, POINTER, WORD, WORD, POINTER), DECLINED, entries.write_play)
    of_play = translate(entry, play, parse)
    object_file = cached_object_file("rules", "the game", of_moves.assembly, of_play.assembly)
    return CompiledCalls(RulesCode(object_file, platform()), of_moves.reasons, of_play.reasons)


class Entries:
    """Generates the two entries of a game's machine code. That for `moves` must come first."""

    def __init__(self, moves: Any, play: Any, winner: Any, start: Any) -> None:
        self._moves, self._play, self._winner, self._start = moves, play, winner, start
        self._shapes: list[Shape] = []
        """The shapes of all the moves that the compiled `moves` can give."""
        parameters = inspect.signature(winner).parameters.values()
        positional = [each for each in parameters if each.kind <= each.POSITIONAL_OR_KEYWORD]
        self._winner_takes_move = len(positional) > 2

    def write_moves(self, code: Code, cells: Any, player: Any, out: Any, _: Any) -> Any:
        """Generate the entry that writes the codes of the legal moves, and returns their number."""
        builder, self._shapes = code.builder, []
        board = Board(code, "moves", self._start)
        lent = board.lent(cells)
        moves = code.present(code.inline(self._moves, lent, _player(code, player)))
        code.node = "packing"
        count, misfits = code.on_stack(1), code.on_stack(1)
        for counter in count, misfits:
            builder.store(WORD(0), counter)
        is_generator = class_of(moves.kind) is containers.Generator
        if not is_generator and class_of(moves.kind) not in (list, tuple, range, np.ndarray):
            raise UnsupportedError(f"moves gives {describe(moves.kind)}", "Return a list.")
        how_many = "there is no legal move, or there are too many"
        if not is_generator:
            size = containers.length.emit(code, moves).word
            code.require_between(size, 1, MOST_MOVES, how_many)

        def write(move: Value) -> None:
            at = builder.load(count)
            if is_generator:
                code.require_between(at, 0, MOST_MOVES - 1, how_many)
            builder.store(self._packed(code, move, misfits).word, code.at(out, at))
            builder.store(builder.add(at, WORD(1)), count)

        operations.for_each(code, moves, write)
        # With one check after the loop, and none in it, LLVM can pack several moves at a time.
        code.decline_if(is_nonzero(code, builder.load(misfits)), _DOES_NOT_FIT)
        code.require_between(builder.load(count), 1, MOST_MOVES, how_many)
        board.require_unchanged(lent, cells)
        return builder.load(count)

    def _packed(self, code: Code, move: Value, misfits: Any) -> Value:
        """Generate code that packs a move. Any bits that do not fit are added to `misfits`."""
        if isinstance(move.kind, NumberOrSequence):
            return containers.for_number_or_sequence(
                code, move, lambda each: self._packed(code, each, misfits)
            )
        builder, move, packed = code.builder, code.present(move), code.on_stack(1)
        builder.store(WORD(0), packed)

        def add(bits: Any, lowest: Any, number: Value) -> None:
            field = builder.sub(_number_of_move(code, number), lowest)
            builder.store(builder.or_(builder.load(misfits), builder.lshr(field, bits)), misfits)
            builder.store(builder.or_(builder.shl(builder.load(packed), bits), field), packed)

        shape: Shape
        if class_of(move.kind) is not tuple:
            shape, tag = Unsized.NUMBER, WORD(NUMBER_TAG)
            add(*_field(code, WORD(1)), move)
        else:
            count = containers.length.emit(code, move).word
            code.require_between(count, 0, LONGEST_TUPLE, _DOES_NOT_FIT)
            tag = builder.add(count, WORD(EMPTY_TUPLE_TAG))
            add_number = partial(add, *_field(code, count))
            if isinstance(move.kind, Collection):
                shape = Unsized.ANY_TUPLE
                operations.for_each(code, move, add_number)
            else:
                shape = len(move.items)
                for number in move.items:
                    add_number(number)
        if shape not in self._shapes:
            self._shapes.append(shape)
        return integer(builder.or_(builder.shl(tag, WORD(TAG_SHIFT)), builder.load(packed)))

    def write_play(self, code: Code, cells: Any, child: Any, player: Any, move: Any, _: Any) -> Any:
        """Generate the entry that plays a move on a copy of the board, and asks for the winner."""
        builder, mover = code.builder, _player(code, player)
        code.copy(child, cells, WORD(math.prod(np.shape(self._start))))
        tag = builder.lshr(move, WORD(TAG_SHIFT))

        def play(shape: Shape) -> Value:
            code.node, code.place = (shape, "unpacking"), first_line_of(self._play)
            unpacked = _unpacked(code, shape, move, tag)
            board = Board(code, (shape, "play"), self._start)
            given = board.over(child)
            answer = code.inline(self._play, given, mover, unpacked)
            next_player = integer(_answer(code, answer, "play", lowest=1))
            board.write_back(given, child)
            if not self._winner_takes_move:
                return next_player
            return self._outcome(code, (shape, "winner"), child, next_player, unpacked)

        def play_any_of(shapes: list[Shape]) -> Value:
            if not shapes:
                code.fail("a move is not of a shape that the compiled moves gives")
            first, *others = shapes
            is_first = _has_shape(code, tag, first)
            return code.choose(is_first, lambda: play(first), lambda: play_any_of(others))

        result = play_any_of(self._shapes)
        if not self._winner_takes_move:
            result = self._outcome(code, "winner", child, result)
        return result.word

    def _outcome(self, code: Code, name: object, cells: Any, player: Value, *last: Value) -> Value:
        """Generate a call of `winner`, and return its answer and the next player in one number."""
        builder, code.place = code.builder, first_line_of(self._winner)
        board = Board(code, name, self._start)
        lent = board.lent(cells)
        winner = code.inline(self._winner, lent, player, *last)
        board.require_unchanged(lent, cells)

        def finished() -> Value:
            result = builder.add(_answer(code, winner, "winner", lowest=0), WORD(1))
            return integer(builder.or_(builder.shl(result, WORD(2)), player.word))

        return code.choose(containers.is_none(code, winner), lambda: player, finished)


def _player(code: Code, word: Any) -> Value:
    """Return the player as a compiled int. This check lets LLVM drop many that would follow."""
    code.require_between(word, 1, 2, "the player is not 1 or 2")
    return integer(word)


def _answer(code: Code, answer: Value, function: str, lowest: int) -> Any:
    """Generate a check that `play` or `winner` gave a number from `lowest` to 2, and return it."""
    answer = code.present(answer)
    if not isinstance(answer.kind, Number) or answer.kind.classes & BOOLEANS:
        given = "a boolean" if isinstance(answer.kind, Number) else describe(answer.kind)
        raise UnsupportedError(f"{function} may give {given}", "Return a player's number.")
    word = whole_number(code, answer, f"the answer of {function}")
    code.require_between(word, lowest, 2, f"the answer of {function} is out of range")
    return word


def _number_of_move(code: Code, number: Value) -> Any:
    number = code.present(number)
    if not isinstance(number.kind, Number):
        cause = f"a move is or holds {describe(number.kind)}"
        raise UnsupportedError(cause, "Make each a whole number, or a tuple of whole numbers.")
    if number.kind.classes & (FLOATS | BOOLEANS):
        raise UnsupportedError("a move may hold a float or a boolean", "Put int(...) round it.")
    return number.word


def _field(code: Code, count: Any) -> tuple[Any, Any]:
    """Return the bits and the lowest value of each number in a move that has `count` of them."""
    fields = containers.constant(code, _FIELDS)
    bits, lowest = containers.item_at(code, fields, count).words
    return bits, lowest


_FIELDS = [(field.bits, field.lowest) for field in FIELDS]


def _has_shape(code: Code, tag: Any, shape: Shape) -> Any:
    if shape is Unsized.ANY_TUPLE:
        return code.builder.icmp_signed(">=", tag, WORD(EMPTY_TUPLE_TAG))
    wanted = EMPTY_TUPLE_TAG + shape if isinstance(shape, int) else NUMBER_TAG
    return code.builder.icmp_signed("==", tag, WORD(wanted))


def _unpacked(code: Code, shape: Shape, move: Any, tag: Any) -> Value:
    """Generate code that turns a move's code, which is known to be of some shape, into the move."""
    builder = code.builder

    def number(count: Any, at: Any) -> Value:
        bits, lowest = _field(code, count)
        shift = builder.mul(bits, builder.sub(builder.sub(count, WORD(1)), at))
        mask = builder.sub(builder.shl(WORD(1), bits), WORD(1))
        return integer(builder.add(builder.and_(builder.lshr(move, shift), mask), lowest))

    if shape is Unsized.NUMBER:
        return number(WORD(1), WORD(0))
    if isinstance(shape, int) and shape <= LONGEST_TUPLE:
        return tuple_of([number(WORD(shape), WORD(at)) for at in range(shape)])
    count = builder.sub(tag, WORD(EMPTY_TUPLE_TAG))
    code.require_between(count, 0, LONGEST_TUPLE, _DOES_NOT_FIT)
    numbers = containers.new_collection(code, list, [])
    code.repeat(lambda: count, lambda at: containers.append.emit(code, numbers, number(count, at)))
    return Value(long_tuple(INT), numbers.words)


class CompiledCalls:
    """A game's machine code, to be called from Python. Each call gives None if it is declined."""

    def __init__(self, code: RulesCode, moves_reasons: list[str], play_reasons: list[str]) -> None:
        self.code, self._rules = code, CompiledRules(code)
        self._memory = self._rules.new_memory()
        self._moves_reasons, self._play_reasons = moves_reasons, play_reasons
        self.reason = ""
        """Why the last call that was declined was left to Python."""

    def moves(self, cells: Cells, player: int) -> list[int] | None:
        """List the codes of the legal moves."""
        board, out = array("q", cells), array("q", bytes(8 * MOST_MOVES))
        arguments = address_of(board), player, address_of(out)
        count = self._call(self._rules.moves, self._moves_reasons, *arguments)
        return None if count == DECLINED else out[:count].tolist()

    def play(self, cells: Cells, player: int, move: int) -> tuple[Cells, int, int | None] | None:
        """Return the board after a move, who moves next, and the winner if there is one."""
        board, child = array("q", cells), array("q", cells)
        arguments = address_of(board), address_of(child), player, move
        answer = self._call(self._rules.play, self._play_reasons, *arguments)
        if answer == DECLINED:
            return None
        result, next_player = divmod(answer, 4)
        return tuple(child), next_player, result - 1 if result else None

    def _call(self, address: int, reasons: list[str], *arguments: int) -> int:
        prototype = ctypes.PYFUNCTYPE(ctypes.c_int64, *[ctypes.c_int64] * (len(arguments) + 1))
        answer: int = prototype(address)(*arguments, address_of(self._memory))
        if answer == DECLINED:
            self.reason = reasons[self._memory[0]]
        return answer


def _try_out(compiled: CompiledCalls, calls: GameCalls, start: Cells) -> None:
    """Play some random moves with compiled rules, and raise `NotCompiledError` if they fail.

    They fail if they leave most positions to Python, since the game's author would want to know.
    Their answers are also compared with Python's, as a guard against a fault in the compiler.
    """
    random, declined = RandomStream(0), Counter[str]()
    cells, player = start, 1

    def checked(name: str, *arguments: Any) -> Any:
        answer = getattr(compiled, name)(*arguments)
        if answer is None:
            declined[compiled.reason] += 1
            return getattr(calls, name)(*arguments)
        try:
            expected = getattr(calls, name)(*arguments)
        except RulesError as error:
            raise NotCompiledError(
                f"Its Python fails where compiled code does not: {error}"
            ) from None
        if answer != expected:
            raise NotCompiledError(
                f"For player {player} on the cells {cells}, Python and compiled code differ in "
                f"{name}. This is a fault in Arena; please report it."
            )
        return answer

    for _ in range(SAMPLES):
        try:
            moves = checked("moves", cells, player)
            cells, player, winner = checked("play", cells, player, moves[random.below(len(moves))])
        except RulesError:
            return  # The game itself is at fault, and whoever reaches that position will be told.
        if declined.total() > SAMPLES // 2:
            commonest = declined.most_common(1)[0][0]
            raise NotCompiledError(f"{commonest}. Python must answer in most positions.")
        if winner is not None:
            cells, player = start, 1
