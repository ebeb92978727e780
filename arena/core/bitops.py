"""Bit operations that give the same answers in Python and in compiled code.

A compiled integer is a signed 64-bit word, so a bitboard with bit 63 set is a negative number, and
the Python code keeps it negative too. `&`, `|`, `^` and `~` agree on such numbers. For shifts and
counts, use the functions here. A `Wide` number is never negative, so it can also use `-`, `<<` and
`>>` as they are.

`arena.search.jit.intrinsics` has the machine instruction that replaces each function.
"""

from arena.core.rules import Wide

_WORD = (1 << 64) - 1
_SIGN = 1 << 63


def word(number: int) -> int:
    """Return the low 64 bits of `number`, read as a signed 64-bit integer."""
    return ((number + _SIGN) & _WORD) - _SIGN


def bit(index: int) -> int:
    """Return the signed 64-bit integer that has only bit `index` set."""
    return 1 << index if index < 63 else -_SIGN


def shift_right(bits: int, places: int) -> int:
    """Shift a 64-bit integer right by 1 to 63 places, filling with zeros.

    `>>` would fill with copies of the sign bit instead.
    """
    return (bits & _WORD) >> places


def count_bits(bits: int) -> int:
    """Return how many bits are set."""
    return (bits & _WORD if bits < 0 else bits).bit_count()


def only_bit(bits: Wide, index: int) -> Wide:
    """Return `bits` with every bit cleared except bit `index`."""
    return bits & (1 << index)


def lowest_bit(bits: int) -> int:
    """Return the index of the lowest set bit. `bits` must not be zero."""
    return (bits & -bits).bit_length() - 1


def highest_bit(bits: int) -> int:
    """Return the index of the highest set bit. `bits` must not be zero."""
    return (bits & _WORD).bit_length() - 1
