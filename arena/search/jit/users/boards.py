"""Generates the code that hands a board to a user's function, and that reads it back afterwards.

The search keeps a board as its cells: 64-bit integers, row by row. The user's function expects an
array of some dtype, or lists. Where it can, the function works on the cells themselves, and nothing
is copied. That is so for an array of whole numbers, and for lists that stay "bare" (see
`Contents.bare_length`). Any other board is built on the heap.
"""

import math
from dataclasses import replace
from typing import Any

import numpy as np

from arena.search.jit.users import arithmetic, arrays, numpy_library, operations
from arena.search.jit.users.containers import length
from arena.search.jit.users.emitter import LARGEST_EXACT, Code
from arena.search.jit.users.kinds import (
    FLOAT,
    INT,
    NUMBERS,
    WORD,
    Collection,
    Contents,
    Kind,
    Number,
    UnsupportedError,
    Value,
    join,
)

_INT64 = Number(frozenset({np.int64}))


class Board:
    """The board that one call of a user's function is given."""

    def __init__(self, code: Code, name: object, example: Any) -> None:
        """Prepare a board of the same shape and class as `example`, an array or lists.

        `name` tells it from the other boards in the same machine code.
        """
        self._code, self._name = code, name
        self._shape: tuple[int, ...] = np.shape(example)
        self._size = WORD(math.prod(self._shape))
        self._is_array = isinstance(example, np.ndarray)
        if self._is_array and example.dtype.type not in NUMBERS:
            cause = f"the board is an array of {example.dtype}"
            raise UnsupportedError(cause, "Make it with dtype=int.")
        self._element = Number(frozenset({example.dtype.type})) if self._is_array else INT
        self._levels: list[Contents] = []
        """What is known about the board's rows, and then about the list of them, if it has one."""
        self._lists: Kind = INT
        for axis in reversed(range(len(self._shape))):
            is_new = (name, axis) not in code.findings.contents
            contents = code.contents((name, axis))
            if is_new:
                contents.item, contents.bare_length = self._lists, self._shape[axis]
            self._levels.append(contents)
            self._lists = Collection(list, contents)

    @property
    def _is_changed(self) -> bool:
        return any(level.root.is_changed for level in self._levels)

    @property
    def _is_in_place(self) -> bool:
        """Whether the user's function works on the cells themselves."""
        if self._is_array:
            return not self._element.is_float
        return all(level.root.bare_length is not None for level in self._levels)

    def over(self, cells: Any) -> Value:
        """Generate code that makes the board from its cells, which the function may then change.

        `write_back` must follow, for the cells to be sure to show the changes.
        """
        code, shape = self._code, [*map(WORD, self._shape)]
        code.node = self._name, "make"
        if self._is_array:
            data = cells if self._is_in_place else self._as_floats(cells)
            board = arrays.contiguous(code, self._element, data, shape)
            board = Value(
                replace(arrays.parts(board)[0], boards=frozenset(self._levels)), board.words
            )
        elif self._is_in_place:
            board = Value(self._lists, (cells,))
        else:
            board = code.inline(numpy_library.tolist, arrays.contiguous(code, _INT64, cells, shape))
            join(board.kind, self._lists)
        code.node = self._name, "call"
        return board

    def lent(self, cells: Any) -> Value:
        """Generate code that makes the board from its cells, which must stay as they are."""
        if self._is_changed and self._is_in_place:
            original, cells = cells, self._code.allocate(self._size)
            self._code.copy(cells, original, self._size)
        return self.over(cells)

    def _as_floats(self, cells: Any) -> Any:
        code, data = self._code, self._code.allocate(self._size)

        def convert(at: Any) -> None:
            cell = code.builder.load(code.at(cells, at))
            code.store(code.at(data, at), [code.builder.sitofp(cell, FLOAT)])

        code.repeat(lambda: self._size, convert)
        return data

    def write_back(self, board: Value, cells: Any) -> None:
        """Generate code that puts a board into cells, or gives up if it is no longer a board."""
        if self._is_in_place:
            return
        code, builder = self._code, self._code.builder
        code.node = self._name, "write back"
        written = code.on_stack(1)
        builder.store(WORD(0), written)

        def write(part: Value, shape: tuple[int, ...]) -> None:
            if shape:
                size, reason = length.emit(code, part).word, "it changes the shape of the board"
                code.require_between(size, shape[0], shape[0], reason)
                operations.for_each(code, part, lambda item: write(item, shape[1:]))
            else:
                word, at = whole_number(code, part, "a cell"), builder.load(written)
                builder.store(word, code.at(cells, at))
                builder.store(builder.add(at, WORD(1)), written)

        write(board, self._shape)

    def require_unchanged(self, board: Value, cells: Any) -> None:
        """Generate code that gives up unless a board that was `lent` is again as it was."""
        if not self._is_changed:
            return
        code, builder = self._code, self._code.builder
        now = board.word if self._is_in_place else code.allocate(self._size)
        self.write_back(board, now)
        code.node = self._name, "compare"
        differences = code.on_stack(1)
        builder.store(WORD(0), differences)

        def compare(at: Any) -> None:
            difference = builder.xor(*(builder.load(code.at(each, at)) for each in (now, cells)))
            builder.store(builder.or_(builder.load(differences), difference), differences)

        code.repeat(lambda: self._size, compare)
        is_changed = arithmetic.is_nonzero(code, builder.load(differences))
        code.decline_if(is_changed, "it leaves the board changed, which only play may do")


def whole_number(code: Code, value: Value, subject: str) -> Any:
    """Generate code that turns a number into an LLVM integer, or gives up if it has a fraction."""
    value = code.present(value)
    if not arithmetic.kind_of(value).is_float:
        return value.word
    reason = f"{subject} is not a whole number"
    code.require_between(value.word, -LARGEST_EXACT, LARGEST_EXACT, reason)
    whole = code.builder.fptosi(value.word, WORD)
    has_fraction = code.builder.fcmp_ordered("!=", code.builder.sitofp(whole, FLOAT), value.word)
    code.decline_if(has_fraction, reason)
    return whole
