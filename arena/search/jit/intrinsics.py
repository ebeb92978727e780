"""The machine instructions that replace `core.bitops` and `core.compiled` in compiled code.

This module also teaches Numba to work with integers of more than 64 bits, which `core.rules` calls
`Wide`. That is possible because LLVM has integers of any width.
"""

import operator
from collections.abc import Callable
from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic, lower_builtin, models, register_model, type_callable

from arena.core import bitops, compiled

WORD = ir.IntType(64)
BUFFER = types.CPointer(types.int64)
MOST_MOVES_ON_STACK = 64
"""The longest list of legal moves that a recursive compiled function keeps on the call stack.

A game that never has more legal moves than this is also short, so the recursion stays shallow.
"""


class WideType(types.Type):
    """Numba's type for an integer that takes several 64-bit words, such as a large bitboard."""

    def __init__(self, words: int) -> None:
        self.words = words
        super().__init__(f"wide{words}")


def wide_or_word(kind: Any) -> Any:
    """Return the Numba type for an integer operand: its own if that is over 64 bits, else int64."""
    return kind if isinstance(kind, WideType) else types.int64


@register_model(WideType)
class _WideModel(models.PrimitiveModel):
    """Tells Numba to pass an integer of more than 64 bits to a function as several 64-bit words.

    Systems agree on how to pass a single word, but not on how to pass anything wider.
    """

    def __init__(self, manager: Any, kind: WideType) -> None:
        super().__init__(manager, kind, ir.IntType(64 * kind.words))
        self._places = [self.be_type(64 * index) for index in range(kind.words)]

    def get_argument_type(self) -> Any:
        return [ir.IntType(64)] * len(self._places)

    def as_argument(self, builder: Any, value: Any) -> Any:
        return [builder.trunc(builder.lshr(value, at), ir.IntType(64)) for at in self._places]

    def from_argument(self, builder: Any, words: Any) -> Any:
        value = self.be_type(0)
        for each, at in zip(words, self._places, strict=True):
            value = builder.or_(value, builder.shl(builder.zext(each, self.be_type), at))
        return value


def _define(function: Callable[..., Any], arity: int, instruction: str) -> None:
    """Teach Numba an operator, such as `&`, for integers of more than 64 bits.

    The first operand is such an integer. The second, if there is one, is either of the same type or
    an ordinary integer that is not negative.
    """

    def unary(left: Any) -> Any:
        return left if isinstance(left, WideType) else None

    def binary(left: Any, right: Any) -> Any:
        return unary(left) if right == left or isinstance(right, types.Integer) else None

    def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        return getattr(builder, instruction)(*(builder.zext(v, values[0].type) for v in values))

    type_callable(function)(lambda context: unary if arity == 1 else binary)
    lower_builtin(function, WideType, *[types.Any] * (arity - 1))(generate)


for _name, _instruction in {"invert": "not_", "neg": "neg"}.items():
    _define(getattr(operator, _name), 1, _instruction)
_BINARY = {
    "and": "and_",
    "or": "or_",
    "xor": "xor",
    "sub": "sub",
    "lshift": "shl",
    "rshift": "lshr",
}
for _name, _instruction in _BINARY.items():
    _define(getattr(operator, f"__{_name}__"), 2, _instruction)
    _define(getattr(operator, f"__i{_name}__"), 2, _instruction)


def _define_test(function: Callable[..., Any], comparison: str) -> None:
    """Teach Numba `bool` or `not` for integers of more than 64 bits, as a comparison with zero."""

    def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        return builder.icmp_unsigned(comparison, values[0], values[0].type(0))

    type_callable(function)(
        lambda _: lambda it: types.boolean if isinstance(it, WideType) else None
    )
    lower_builtin(function, WideType)(generate)


_define_test(bool, "!=")
_define_test(operator.not_, "==")


def _unary(emit: Callable[[Any, Any], Any]) -> Any:
    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return builder.trunc(emit(builder, arguments[0]), WORD)

    return intrinsic(lambda typing, bits: (types.int64(wide_or_word(bits)), generate))


@intrinsic
def _only_bit(typing: Any, bits: Any, index: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        wide = arguments[0].type
        return builder.and_(arguments[0], builder.shl(wide(1), builder.zext(arguments[1], wide)))

    return bits(bits, types.int64), generate


@intrinsic
def _shift_right(typing: Any, bits: Any, places: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return builder.lshr(*arguments)

    return types.int64(types.int64, types.int64), generate


def _on_stack(builder: Any, words: int) -> Any:
    with builder.goto_entry_block():
        return builder.alloca(WORD, size=words)


@intrinsic
def _scratch(typing: Any, rules: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        if (words := rules.python_class.most_moves) > MOST_MOVES_ON_STACK:
            # Inlined, it would enlarge each frame of a caller that recurses.
            builder.function.attributes.discard("alwaysinline")
            builder.function.attributes.add("noinline")
        return _on_stack(builder, words)

    return BUFFER(rules), generate


@intrinsic
def _scratch_at(typing: Any, rules: Any, move_stack: Any, ply: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        if (words := rules.python_class.most_moves) <= MOST_MOVES_ON_STACK:
            return _on_stack(builder, words)
        return builder.gep(arguments[1], [builder.mul(arguments[2], WORD(words))])

    return BUFFER(rules, BUFFER, types.int64), generate


@intrinsic
def _words_from(typing: Any, buffer: Any, start: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return builder.gep(arguments[0], [arguments[1]])

    return BUFFER(BUFFER, types.int64), generate


@intrinsic
def _copy_words(typing: Any, source: Any, target: Any, count: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        cgutils.raw_memcpy(builder, arguments[1], arguments[0], arguments[2], itemsize=8, align=8)
        return context.get_dummy_value()

    return types.none(BUFFER, BUFFER, types.int64), generate


@intrinsic
def _prefetch(typing: Any, buffer: Any, index: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        address = builder.bitcast(builder.gep(arguments[0], [arguments[1]]), cgutils.voidptr_t)
        for_reading, keep_close, is_data = map(cgutils.int32_t, (0, 3, 1))
        kind = ir.FunctionType(ir.VoidType(), [address.type, *[cgutils.int32_t] * 3])
        function = cgutils.get_or_insert_function(builder.module, kind, "llvm.prefetch.p0")
        builder.call(function, [address, for_reading, keep_close, is_data])
        return context.get_dummy_value()

    return types.none(BUFFER, types.int64), generate


def _call_address(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
    """Generate a call to the machine code at the first argument, which is given the others."""
    kind = ir.FunctionType(WORD, [each.type for each in arguments[1:]])
    return builder.call(builder.inttoptr(arguments[0], kind.as_pointer()), arguments[1:])


@intrinsic
def _call_machine_code(typing: Any, address: Any, cells: Any, piece: Any, memory: Any) -> Any:
    return types.int64(types.int64, BUFFER, types.int64, BUFFER), _call_address


@intrinsic
def _call_moves(typing: Any, address: Any, cells: Any, player: Any, out: Any, memory: Any) -> Any:
    return types.int64(types.int64, BUFFER, types.int64, BUFFER, BUFFER), _call_address


@intrinsic
def _call_play(
    typing: Any, address: Any, cells: Any, child: Any, player: Any, move: Any, memory: Any
) -> Any:
    return types.int64(types.int64, BUFFER, BUFFER, types.int64, types.int64, BUFFER), _call_address


PRIMITIVES: dict[Callable[..., Any], Any] = {
    bitops.word: _unary(lambda builder, bits: bits),
    bitops.bit: _unary(lambda builder, index: builder.shl(WORD(1), index)),
    bitops.count_bits: _unary(lambda builder, bits: builder.ctpop(bits)),
    bitops.lowest_bit: _unary(lambda builder, bits: builder.cttz(bits, cgutils.true_bit)),
    bitops.highest_bit: _unary(
        lambda builder, bits: builder.sub(WORD(63), builder.ctlz(bits, cgutils.true_bit))
    ),
    bitops.only_bit: _only_bit,
    bitops.shift_right: _shift_right,
    compiled.words_from: _words_from,
    compiled.copy_words: _copy_words,
    compiled.prefetch: _prefetch,
    compiled.scratch: _scratch,
    compiled.scratch_at: _scratch_at,
    compiled.call_machine_code: _call_machine_code,
    compiled.call_moves: _call_moves,
    compiled.call_play: _call_play,
}


@intrinsic
def call_self(typing: Any, *arguments: Any) -> Any:
    """Generate the call that a recursive function makes to itself, which must return an integer.

    The call is direct. Numba's own recursion goes through a pointer that only Numba fills in, so a
    process that loaded the code from the cache would crash.
    """
    kinds = [types.unliteral(kind) for kind in arguments]

    def generate(context: Any, builder: Any, signature: Any, packed: Any) -> Any:
        values = cgutils.unpack_tuple(builder, packed[0])
        status, result = context.call_conv.call_function(
            builder, builder.function, types.int64, kinds, values
        )
        with builder.if_then(status.is_error, likely=False):
            context.call_conv.return_status_propagate(builder, status)
        return result

    return types.int64(types.Tuple(kinds)), generate
