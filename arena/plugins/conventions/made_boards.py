"""Reading from a program which sizes of board it is written for, without calling any of it.

The numbers are taken from the program's loaded modules where they are there, and otherwise from
its text. So a board that only `main()` would make is seen too.
"""

import ast
import operator
import re
import sys
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from types import ModuleType
from typing import Any

from arena.core.source import Source
from arena.plugins.conventions.outline import modules_of, name_of
from arena.plugins.syntax import parse_or_empty

_BOARD = re.compile(
    r"(?i)^_*(?:(?:create|make|new|init\w*?|empty|start\w*?|reset|game|the|my|chess)_?)*"
    r"(?:board|grid|field|state|matrix|cells|pits|holes|tablero|plateau|tabuleiro)(?:_?state)?$"
)
"""Matches the name of a variable that holds a board, or of a function that makes one."""
_OF_THE_BOARD = r"(?i)^(?:board|grid|num(?:ber)?(?:_?of)?|nb?)?_?(?:{})_?(?:count|num(?:ber)?)?$"
_ROWS = re.compile(_OF_THE_BOARD.format("rows?|height"))
_COLUMNS = re.compile(_OF_THE_BOARD.format("col(?:umn)?s?|width"))
_SIDE = re.compile(_OF_THE_BOARD.format("n|size|dim(?:ension)?"))
_ARITHMETIC = {
    ast.Add: operator.add,
    ast.Sub: operator.sub,
    ast.Mult: operator.mul,
    ast.FloorDiv: operator.floordiv,
}
_LONGEST = 1000
"""No list or number beyond this has to do with a board, and none is worked out."""


@dataclass(frozen=True)
class Sighting:
    """A sign of the size of a program's board."""

    shape: tuple[int, ...]
    """The lengths of the board, from the outside in. A flat board has one."""
    cells: tuple[Any, ...] = ()
    """What the cells hold, row after row, if the board is made. Each is None if it is not known."""


class MadeBoards:
    """The signs of a board's size in a program's files."""

    def __init__(self, module: ModuleType, source: Source) -> None:
        paths = {str(file.path) for file in source.files}
        self._variables: dict[str, Any] = {}
        for each in (*modules_of(module, source), module):  # The main module has the last word.
            self._variables.update(vars(each))
        trees = [parse_or_empty(Path(path)) for path in sorted(paths)]
        self._nodes = [node for tree in trees for node in ast.walk(tree)]
        self._assigned: defaultdict[str, list[ast.expr | None]] = defaultdict(list)
        """For each name, all that is ever assigned to it. None is something that cannot be read."""
        for node in self._nodes:
            for name, value in _assignments(node):
                self._assigned[name].append(value)
        self._being_read: set[str] = set()

    def boards(self) -> list[Sighting]:
        """List the boards that the program holds, or that any of its code would make."""
        values = [value for name, value in self._variables.items() if _BOARD.match(name)]
        for name, assigned in self._assigned.items():
            if _BOARD.match(name):
                values += map(self._value, assigned)
        for node in self._nodes:
            if isinstance(node, ast.FunctionDef) and _BOARD.match(node.name):
                returns = [each for each in ast.walk(node) if isinstance(each, ast.Return)]
                for returned in returns:
                    is_tuple = isinstance(returned.value, ast.Tuple)
                    value = self._value(returned.value)
                    values += [value, *value] if is_tuple else [value]
        return [sighting for value in values if (sighting := _as_board(value))]

    def constants(self) -> list[Sighting]:
        """List the sizes given by constants that loops count to, such as `ROWS` and `COLUMNS`."""
        limits = {name_of(limit) for node in self._nodes if (limit := _counts_to(node))}

        def values(pattern: re.Pattern[str]) -> set[int]:
            found = (self._value_named(name) for name in limits if pattern.match(name))
            return {value for value in found if type(value) is int}

        shapes = {(rows, columns) for rows in values(_ROWS) for columns in values(_COLUMNS)}
        return [Sighting(each) for each in sorted(shapes or {(n, n) for n in values(_SIDE)})]

    def scans(self) -> list[Sighting]:
        """List the size up to which nested loops look at `board[row][column]`, if it is fixed."""
        rows, columns = [], []
        for outer in self._nodes:
            if isinstance(outer, ast.For) and _counts_to(outer.iter):
                loops = (each for each in ast.walk(outer) if isinstance(each, ast.For))
                limits = {name_of(each.target): _counts_to(each.iter) for each in loops}
                for row, column in _cells_looked_at(outer):
                    if limits.get(row) and limits.get(column):
                        rows.append(self._value(limits[row]))
                        columns.append(self._value(limits[column]))
        if not rows or not all(type(each) is int for each in rows + columns):
            return []
        return [Sighting((max(rows), max(columns)))]

    def _value(self, node: ast.expr | None) -> Any:
        """Work out an expression that gives a whole number or nested lists. Otherwise give None."""
        match node:
            case ast.Constant(value=int(number)):
                return number if abs(number) <= _LONGEST else None
            case ast.Name() | ast.Attribute():
                return self._value_named(name_of(node))
            case ast.List(elts=items) | ast.Tuple(elts=items):
                is_plain = not any(isinstance(each, ast.Starred) for each in items)
                return [self._value(each) for each in items] if is_plain else None
            case ast.BinOp(op=kind) if type(kind) in _ARITHMETIC:
                return _calculated(type(kind), self._value(node.left), self._value(node.right))
            case ast.ListComp(elt=item, generators=[ast.comprehension(ifs=[]) as loop]):
                count = self._value(_counts_to(loop.iter))
                return _calculated(ast.Mult, [self._value(item)], count)
            case ast.Call(func=function, args=[first, *_]):
                if name_of(function) in ("array", "asarray", "list", "tuple"):
                    return self._value(first)
                if name_of(function) in ("zeros", "ones", "empty", "full"):
                    return _unknown_cells(self._value(first))
        return None

    def _value_named(self, name: str) -> Any:
        """Return the whole number that a name always stands for, or None."""
        loaded = self._variables.get(name)
        if type(loaded) is int and len(self._assigned.get(name, ())) <= 1:
            return loaded if abs(loaded) <= _LONGEST else None
        if name in self._being_read:
            return None
        self._being_read.add(name)
        # `self.size = size` adds nothing to what is known of `size`.
        assigned = [each for each in self._assigned.get(name, ()) if name_of(each) != name]
        values = [self._value(each) for each in assigned] if len(assigned) < 4 else []
        self._being_read.remove(name)
        is_constant = values and type(values[0]) is int and values.count(values[0]) == len(values)
        return values[0] if is_constant else None


def _assignments(node: ast.AST) -> Iterator[tuple[str, ast.expr | None]]:
    """Yield each name that a node gives a value, with that value if it is an expression.

    A parameter is given None, since a caller may pass anything.
    """
    if isinstance(node, ast.Assign | ast.AnnAssign) and node.value:
        for target in node.targets if isinstance(node, ast.Assign) else [node.target]:
            if not isinstance(target, ast.Tuple):
                yield name_of(target), node.value
                continue
            values = node.value.elts if isinstance(node.value, ast.Tuple) else []
            for index, each in enumerate(target.elts):
                yield name_of(each), values[index] if len(values) == len(target.elts) else None
    elif isinstance(node, ast.For | ast.AugAssign | ast.comprehension):
        yield from ((name_of(each), None) for each in ast.walk(node.target))
    elif isinstance(node, ast.arg):
        yield node.arg, None


def _counts_to(node: ast.AST) -> ast.expr | None:
    """Return the `n` of `range(n)` or of `range(0, n)`."""
    match node:
        case ast.Call(func=ast.Name(id="range"), args=[limit] | [ast.Constant(value=0), limit]):
            return limit
    return None


def _cells_looked_at(loop: ast.For) -> Iterator[tuple[str, str]]:
    """Yield the names of the indices in each `board[row][column]` or `board[row, column]`."""
    for node in ast.walk(loop):
        match node:
            case (
                ast.Subscript(value=ast.Subscript(value=board, slice=row), slice=column)
                | ast.Subscript(value=board, slice=ast.Tuple(elts=[row, column]))
            ) if _BOARD.match(name_of(board)):
                yield name_of(row), name_of(column)


def _calculated(kind: type[ast.operator], left: Any, right: Any) -> Any:
    try:
        result = _ARITHMETIC[kind](left, right)
    except (TypeError, ZeroDivisionError):
        return None
    size = len(result) if isinstance(result, list) else abs(result)
    return result if size <= _LONGEST else None


def _unknown_cells(shape: Any) -> Any:
    """Return nested lists of None, in the shape that NumPy's `zeros` would be given."""
    cells: Any = None
    for length in reversed(shape if isinstance(shape, list) else [shape]):
        if type(length) is not int:
            return None
        cells = [cells] * length
    return cells


def _as_board(value: Any) -> Sighting | None:
    """Describe a list of cells, or of rows that are equally long. Otherwise return None."""
    numpy = sys.modules.get("numpy")
    if numpy and type(value) is numpy.ndarray and value.size <= _LONGEST:
        value = value.tolist()
    if type(value) not in (list, tuple) or len(value) < 2:
        return None
    is_row = [type(each) in (list, tuple) for each in value]
    if not any(is_row):
        return Sighting((len(value),), tuple(value))
    if all(is_row) and len({len(row) for row in value}) == 1 and len(value[0]) > 2:
        return Sighting((len(value), len(value[0])), tuple(cell for row in value for cell in row))
    return None
