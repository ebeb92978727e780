"""Turns the moves of a game in plain Python into the integers that the search works with.

A user's move is a whole number, or a tuple of them. Its code has a tag that says which, above
thirty bits that the numbers share equally. For the move `(row, column)`:

    bits   33 ... 30 | 29 ... 15       | 14 ... 0
           tag       | row + offset    | column + offset

The offset lets small negative numbers fit, as in a pass of `-1`. Python and machine code both
follow this layout, so they give a move the same code.
"""

import zlib
from typing import NamedTuple, TypeAlias

PlainMove: TypeAlias = int | tuple[int, ...]

TAG_SHIFT = 30
LONGEST_TUPLE = 6
"""The most numbers that a tuple can have and still be packed into its code."""
NUMBER_TAG, LISTED_TAG, EMPTY_TUPLE_TAG = 1, 2, 3
"""The tags of a number, of a move that does not fit, and of `()`. Longer tuples follow."""
_BELOW_TAG = (1 << TAG_SHIFT) - 1


class Field(NamedTuple):
    """The bits that each number of a move has in its code, and the values that fit in them."""

    bits: int
    lowest: int
    highest: int


def _field(count: int) -> Field:
    bits = TAG_SHIFT // max(count, 1)
    lowest = -(1 << bits) // 16
    return Field(bits, lowest, lowest + (1 << bits) - 1)


FIELDS = tuple(_field(count) for count in range(LONGEST_TUPLE + 1))
"""`FIELDS[count]` is the field of each number in a move that has `count` numbers."""


def _packed(move: PlainMove) -> int | None:
    """Return the code that holds a move's numbers, or None if they do not fit."""
    if isinstance(move, tuple):
        tag, numbers = EMPTY_TUPLE_TAG + len(move), move
    else:
        tag, numbers = NUMBER_TAG, (move,)
    if len(numbers) > LONGEST_TUPLE:
        return None
    bits, lowest, highest = FIELDS[len(numbers)]
    packed = 0
    for number in numbers:
        if not lowest <= number <= highest:
            return None
        packed = (packed << bits) | (number - lowest)
    return (tag << TAG_SHIFT) | packed


def _unpacked(code: int) -> PlainMove:
    tag = code >> TAG_SHIFT
    if tag == NUMBER_TAG:
        return (code & _BELOW_TAG) + FIELDS[1].lowest
    count = tag - EMPTY_TUPLE_TAG
    bits, lowest, _ = FIELDS[count]
    mask = (1 << bits) - 1
    return tuple(((code >> (bits * place)) & mask) + lowest for place in reversed(range(count)))


class MoveCodes:
    """Gives each move of one game its code, and gives the move back for a code.

    A move with too many numbers, or too large ones, is listed in a table here. Machine code leaves
    such moves to Python.
    """

    def __init__(self) -> None:
        self._listed: dict[int, PlainMove] = {}

    def encode(self, move: PlainMove) -> int:
        """Return the code of a move, which must be made of Python's own ints."""
        if (code := _packed(move)) is not None:
            return code
        # A checksum is the same in every process, whichever moves that process met before.
        number = zlib.crc32(repr(move).encode())
        while True:
            code = (LISTED_TAG << TAG_SHIFT) | (number & _BELOW_TAG)
            if self._listed.setdefault(code, move) == move:
                return code
            number += 1

    def decode(self, code: int) -> PlainMove:
        """Return the move that `encode` gave this code."""
        return self._listed[code] if code >> TAG_SHIFT == LISTED_TAG else _unpacked(code)
