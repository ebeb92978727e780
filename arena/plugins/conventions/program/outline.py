"""What a program's text says of its functions: who calls whom, and with which arguments.

Functions are known here by their bare names, since the text seldom shows the class of an object.
"""

import ast
import math
import re
import sys
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from enum import Enum
from functools import cache, cached_property, reduce
from itertools import product
from numbers import Integral
from operator import add, floordiv, mul, sub
from pathlib import Path
from types import FunctionType, ModuleType
from typing import Any, NamedTuple

from arena.core.source import Source
from arena.plugins.conventions.convention import Instance, Items, Name, Role, Value
from arena.plugins.conventions.program.vocabulary import (
    BOARD,
    DEPTH_LIMIT,
    LEVEL,
    ONE_MOVE,
    PLAYING,
    PLAYOUTS,
    QUERY,
    SIDE,
    Words,
)
from arena.plugins.scripts.stand_ins import StandIn
from arena.plugins.syntax import ORDERINGS, name_of, parameter_names, parse_or_empty, read_once

_SEARCH = re.compile(r"mini_?max|min_?max|nega_?(max|scout)|alpha_?beta|mcts|monte_?carlo", re.I)
_GROWING_AND_SHRINKING = frozenset({"add", "append", "discard", "pop", "remove"})
_INFINITIES = re.compile(r"""(\w+\.)?(inf|infinity|infty)|float\('\+?inf(inity)?'\)""", re.I)
_EMPTY = re.compile(r"None|\{\}|\[\]|(dict|list)\(\)|.*(defaultdict|Counter|zeros)\(.*")
_ARITHMETIC: dict[type, Callable[[Any, Any], Any]] = {
    ast.Add: add,
    ast.Sub: sub,
    ast.Mult: mul,
    ast.FloorDiv: floordiv,
    ast.Pow: lambda base, power: round(math.pow(base, power)),
}
_PLAIN_BUILTINS = frozenset({"dict", "len", "list", "set", "sorted", "sum", "tuple"})
CLOCKS = frozenset({"monotonic", "perf_counter", "time"})
_DEFAULT = Words("default")
_MOST_STEPS = 3
"""Through how many variables a value is followed."""


class CallSite(NamedTuple):
    """A place where a program calls a function or a class."""

    node: ast.Call
    caller: str
    """The function in which the call stands, or "" at the top level."""


class ProgramOutline:
    """The functions, calls and assignments in all of a program's files. The main file is first."""

    def __init__(self, modules: Sequence[ModuleType]) -> None:
        self.modules = modules
        self.definitions: defaultdict[str, list[ast.FunctionDef]] = defaultdict(list)
        self.calls: defaultdict[str, list[CallSite]] = defaultdict(list)
        self.nodes: defaultdict[str, list[ast.AST]] = defaultdict(list)
        """All the syntax within each function, and under "" that which is in none."""
        self.assignments: defaultdict[str, list[tuple[ast.expr, str]]] = defaultdict(list)
        """What is assigned to each variable or attribute, and in which function."""
        self.mentions: defaultdict[str, set[str]] = defaultdict(set)
        """The variables, attributes and functions that each function reads."""
        # These are asked for many times over.
        self._values = cache(self._work_out_values)
        self.reach = cache(self._reach)
        self.updated_in, self.filled_in = cache(self._updated_in), cache(self._filled_in)
        self._class_of: dict[ast.AST, str] = {}
        for module in modules:
            self._read(parse_or_empty(Path(str(module.__file__))), "")

    def _read(self, tree: ast.AST, function: str) -> None:
        waiting = [*ast.iter_child_nodes(tree)]
        for node in waiting:
            if isinstance(node, ast.FunctionDef):
                self.definitions[node.name].append(node)
                self._read(node, node.name)
                continue
            waiting += ast.iter_child_nodes(node)
            self.nodes[function].append(node)
            if isinstance(node, ast.ClassDef):
                self._class_of |= dict.fromkeys(node.body, node.name)
            elif isinstance(node, ast.Call):
                self.calls[name_of(node.func)].append(CallSite(node, function))
            elif isinstance(node, ast.Name | ast.Attribute) and isinstance(node.ctx, ast.Load):
                self.mentions[function].add(name_of(node))
            for target, value in _assignments_in(node):
                self.assignments[name_of(target)].append((value, function))

    def all_nodes(self) -> Iterator[ast.AST]:
        """Yield all the program's syntax."""
        for nodes in [*self.nodes.values()]:
            yield from nodes

    def _reach(self, function: str) -> frozenset[str]:
        """Return the program's functions that a function may call, directly or not."""
        reached: set[str] = set()
        waiting = [function]
        for name in waiting:
            new = (self.mentions[name] & self.definitions.keys()) - reached
            reached |= new
            waiting += new
        return frozenset(reached)

    @cached_property
    def searches(self) -> set[str]:
        """The functions that search a game tree, going by their names or their recursion."""
        return {name for name in self.definitions if _SEARCH.search(name) or self._recurses(name)}

    def _recurses(self, name: str) -> bool:
        """Tell whether a function tries many moves and calls itself, and no person is asked."""
        reached = self.reach(name)
        if name not in reached or any("input" in self.mentions[each] for each in reached):
            return False
        nodes = self.nodes[name]
        uses_result = any(isinstance(node, ast.Return) and node.value for node in nodes)
        return uses_result and any(isinstance(node, ast.For | ast.comprehension) for node in nodes)

    def only_returns(self, function: str) -> bool:
        """Tell whether a function needs no arguments, gives a value, and plays no game."""
        definitions = self.definitions.get(function, [])
        if not definitions or len(parameter_names(definitions[-1])) > len(
            definitions[-1].args.defaults
        ):
            return False
        gives = any(isinstance(node, ast.Return) and node.value for node in self.nodes[function])
        return gives and self.is_plain(function)

    def answers_of(self, function: str) -> int:
        """Count the different expressions that a function returns, other than None."""
        returns = [node for node in self.nodes[function] if isinstance(node, ast.Return)]
        return len({ast.unparse(each.value) for each in returns if each.value} - {"None"})

    def is_plain(self, function: str) -> bool:
        """Tell whether a function neither searches nor asks a person."""
        reached = {function, *self.reach(function)}
        asks = any("input" in self.mentions[each] for each in reached)
        return not asks and not reached & self.searches

    def is_used(self, function: str) -> bool:
        """Tell whether the program calls a function, other than from within that function."""
        within = {function, *self.reach(function)}
        return any(function in names for user, names in self.mentions.items() if user not in within)

    @cached_property
    def counted_up(self) -> set[str]:
        """The variables that are passed on with 1 added, as a depth that counts from the root."""
        return self._passed_on(ast.Add)

    @cached_property
    def counted_down(self) -> set[str]:
        """The parameters that a search passes on with 1 taken off, as the depth that is left."""
        return self._passed_on(ast.Sub)

    def _passed_on(self, operator: type[ast.operator]) -> set[str]:
        return {
            argument.left.id
            for name in self.searches
            for call in self.calls[name]
            for argument in (*call.node.args, *(each.value for each in call.node.keywords))
            if isinstance(argument, ast.BinOp) and isinstance(argument.op, operator)
            if isinstance(argument.left, ast.Name) and ast.unparse(argument.right) == "1"
            if any(
                argument.left.id in parameter_names(d)
                for d in self.definitions.get(call.caller, ())
            )
        }

    def limits_search(self, parameter: str) -> bool:
        """Tell whether a parameter says how deep to search."""
        is_named_so = bool(DEPTH_LIMIT.search(parameter)) and parameter not in self.counted_up
        return is_named_so or parameter in self.counted_down

    def search_limits(self) -> dict[str, list[str]]:
        """Return the parameters that say how deep or how long to search, by their function."""
        return {
            name: [
                parameter
                for definition in definitions
                for parameter in parameter_names(definition)
                if self.limits_search(parameter) or PLAYOUTS.search(parameter)
            ]
            for name, definitions in self.definitions.items()
        }

    def arguments_for(
        self, function: str, place: int, parameter: str
    ) -> list[tuple[ast.expr, str]]:
        """Return what the program passes for a parameter, and from where, except in recursion."""
        calls, reached = self.calls[function], self.reach(function)
        return [
            (argument, call.caller)
            for call in calls
            if call.caller not in reached
            for argument in (
                *call.node.args[place : place + 1],
                *(each.value for each in call.node.keywords if each.arg == parameter),
            )
        ]

    def values_of(self, found: Iterable[tuple[ast.expr, str]], steps: int = 0) -> list[Value]:
        """Return the constants that expressions may be. Each comes with its function's name."""
        if steps > _MOST_STEPS:
            return []
        return distinct(each for node, at in found for each in self._values(node, at, steps + 1))

    def _work_out_values(self, node: ast.expr, function: str, steps: int) -> list[Value]:
        may_be_named = isinstance(node, ast.Name | ast.Attribute | ast.Call)
        if may_be_named and _INFINITIES.fullmatch(ast.unparse(node)):
            return [math.inf]
        match node:
            case ast.Constant(value=bool() | int() | float() | str() | None as value):
                return [value]
            case ast.Call(func=ast.Name(id="float"), args=[ast.Constant(value=str(text))]):
                with suppress(ValueError):
                    return [float(text)]
            case ast.Call(func=ast.Name() | ast.Attribute() as called, args=[]):
                return self._windows(ast.unparse(called))
            case ast.UnaryOp(op=ast.USub() | ast.UAdd() as sign, operand=operand):
                numbers = self._values(operand, function, steps)
                factor = -1 if isinstance(sign, ast.USub) else 1
                return [factor * each for each in numbers if isinstance(each, int | float)]
            case ast.BinOp(left, operator, right) if type(operator) in _ARITHMETIC:
                if any(self.varies(name_of(each)) for each in ast.walk(node)):
                    return []
                operands = [self._values(each, function, steps) for each in (left, right)]
                terms = [[n for n in each if isinstance(n, int | float)] for each in operands]
                with suppress(ArithmeticError, ValueError):
                    return [_ARITHMETIC[type(operator)](*pair) for pair in product(*terms)]
            case ast.Call(func=ast.Name(id="int"), args=[argument]):
                return [
                    each for each in self._values(argument, function, steps) if type(each) is int
                ]
            case ast.IfExp(body=one, orelse=other):
                return self.values_of([(one, function), (other, function)], steps)
            case ast.Subscript(value=table, slice=key):
                return self._values_in_table(table, key, steps)
            case ast.Name() | ast.Attribute():
                return self._values_of_variable(node, function, steps)
        return []

    def _values_in_table(self, table: ast.expr, key: ast.expr, steps: int) -> list[Value]:
        """Return what a look-up in a short dict may give, such as `DEPTHS[level]`."""
        return self.values_of(
            (
                (value, function)
                for node, function in self.assignments[name_of(table)]
                if isinstance(node, ast.Dict) and name_of(table) not in BOARD
                for each, value in zip(node.keys, node.values, strict=True)
                if not isinstance(key, ast.Constant) or getattr(each, "value", None) == key.value
            ),
            steps,
        )

    def compared_with(self, is_wanted: Callable[[str], bool]) -> list[Value]:
        """Return the constants with which the program compares the variables of some names."""
        return self.values_of(
            (side, function)
            for function, nodes in [*self.nodes.items()]
            for node in nodes
            if isinstance(node, ast.Compare) and is_wanted(name_of(node.left))
            for side in node.comparators
        )

    def values_of_items(self) -> list[Value]:
        """Return the constants that items are compared with or set to, the commonest first.

        An item is `board[row][column]`, say, or the `cell` of `for cell in row`.
        """
        found = Counter[Value]()
        for function, nodes in [*self.nodes.items()]:
            loops = [each for each in nodes if isinstance(each, ast.For | ast.comprehension)]
            items = {name_of(each.target) for each in loops if not isinstance(each.iter, ast.Call)}
            values = [value for node in nodes for value in _met_by_an_item(node, items - {""})]
            found.update(self.values_of((each, function) for each in values))
        return [value for value, _ in found.most_common()]

    def turns_to_search(self, name: str, own: Sequence[Value] = ()) -> list[Value]:
        """Return the values of a variable such as `turn` at which the program's game searches.

        They are read from tests such as `if turn == 1: computer_move()`. `own` holds all the values
        that the variable takes, for a search in the test's `else`.
        """
        found: list[Value] = []
        for test, player, function in self._tests_for_equality[name]:
            tested = self.values_of([(player, function)])
            if self._starts_a_search(test.body):
                found += tested or own
            if self._starts_a_search(test.orelse):
                found += [each for each in own if each not in tested]
        return distinct(found)

    @cached_property
    def turn_of_the_search(self) -> list[Value]:
        """A list of the one player on whose turn the program's game searches, or an empty list."""
        names = [name for name in self._tests_for_equality if name in SIDE]
        turns = distinct(
            turn
            for name in names
            for turn in self.turns_to_search(name, self.values_of(self.assignments[name]))
        )
        return turns if len(turns) == 1 else []

    @cached_property
    def _tests_for_equality(self) -> defaultdict[str, list[tuple[ast.If, ast.expr, str]]]:
        """By `name`, each `if name == value` outside a search, with that value and its function."""
        tests = defaultdict(list)
        for function in [each for each in self.nodes if each not in self.searches]:
            for node in self.nodes[function]:
                match node:
                    case ast.If(ast.Compare(left, [ast.Eq()], [right])):
                        tests[name_of(left)].append((node, right, function))
        return tests

    def _starts_a_search(self, branch: list[ast.stmt]) -> bool:
        nodes = [node for statement in branch for node in ast.walk(statement)]
        if any(isinstance(node, ast.Return) and node.value for node in nodes):
            return False  # It is a part of the agent, and not of the game.
        used = {name_of(node) for node in nodes} & self.definitions.keys()
        return any({each, *self.reach(each)} & self.searches for each in used)

    @cached_property
    def assigned_globals(self) -> set[str]:
        """The variables that the program sets at its top level, or after a `global` statement."""
        declared = [node.names for node in self.all_nodes() if isinstance(node, ast.Global)]
        at_top = [name for name, each in self.assignments.items() if any(not f for _, f in each)]
        return set(at_top).union(*declared)

    def varies(self, name: str) -> bool:
        """Tell whether the program changes a variable, or its contents, once it has been set."""
        return bool(name) and (len(self.assignments[name]) > 1 or name in self._altered)

    @cached_property
    def _altered(self) -> set[str]:
        return {name for f in [*self.nodes] for name in self.updated_in(f) | self.filled_in(f)}

    def as_value(self, node: ast.expr, function: str, steps: int = 0) -> list[Value]:
        """Return a list of an expression as a convention can hold it, or an empty list.

        Beside a constant, that may be a table or a call, such as `len(empty_cells(board))`.
        """
        if steps > _MOST_STEPS:
            return []
        if constants := self.fixed_values([(node, function)]):
            return constants[:1]
        match node:
            case ast.Name() | ast.Attribute() if name_of(node) in BOARD:
                return [Role.BOARD]
            case ast.Name() | ast.Attribute():
                assigned = self.assignments[name_of(node)]
                local = [each for each in assigned if each[1] == function != ""]
                if not local and (found := self._global(ast.unparse(node))):
                    return [found[0]]
                assigned = local or assigned
                return self.as_value(*assigned[0], steps + 1) if len(assigned) == 1 else []
            case ast.Dict(keys=[]):
                return [Instance(Name("dict", "builtins"))]
            case ast.List(elts=items) | ast.Tuple(elts=items):
                values = [v for each in items for v in self.as_value(each, function, steps + 1)]
                is_list = isinstance(node, ast.List)
                return [Items(tuple(values), is_list)] if len(values) == len(items) else []
            case ast.Call(func=called, args=given, keywords=[]):
                values = [v for each in given for v in self.as_value(each, function, steps + 1)]
                if len(values) == len(given) and (name := self._harmless(called)):
                    return [Instance(name, tuple(values))]
        return []

    def _harmless(self, called: ast.expr) -> Name | None:
        """Return the name of a function or class that only works something out, or else None."""
        path = ast.unparse(called)
        if path in _PLAIN_BUILTINS:
            return Name(path, "builtins")
        is_own = name_of(called) in self.definitions or path in self._class_of.values()
        found = self._global(path) if is_own or name_of(called) in CLOCKS else None
        return found[0] if found and self.is_plain(name_of(called)) else None

    def _windows(self, path: str) -> list[Value]:
        """Return a list of the window that a call such as `tk.Tk()` makes, or an empty list."""
        is_replaced = type(vars(self.modules[0]).get(path.partition(".")[0])) is StandIn
        return [Instance(Name(path))] if is_replaced and path.endswith(("Tk", "Toplevel")) else []

    def _values_of_variable(self, node: ast.expr, function: str, steps: int) -> list[Value]:
        name = name_of(node)
        assigned = self.assignments[name]
        if isinstance(node, ast.Name):
            for definition in self.definitions.get(function, ()):
                if name in parameter_names(definition):
                    return self.values_of(self._passed_to(definition, name), steps)
            if function and (local := [each for each in assigned if each[1] == function]):
                return self.values_of(local, steps)
        return self.loaded_value(ast.unparse(node)) or self.values_of(assigned, steps)

    def _passed_to(self, definition: ast.FunctionDef, name: str) -> list[tuple[ast.expr, str]]:
        """Return what is passed for a function's parameter, or else its default."""
        names, called = parameter_names(definition), self._called_as(definition)
        defaults = zip(names[::-1], definition.args.defaults[::-1], strict=False)
        passed = self.arguments_for(called, names.index(name), name)
        return passed or [(default, "") for each, default in defaults if each == name]

    def _called_as(self, definition: ast.FunctionDef) -> str:
        """Return the name by which a function is called. For a constructor it is its class's."""
        name = definition.name
        return self._class_of.get(definition, name) if name == "__init__" else name

    def is_unused_default(self, node: ast.expr, function: str) -> bool:
        """Tell whether an expression is a parameter, and no call shows what its function is given.

        There may be no call at all, or only such as `play(*settings)`.
        """
        around = [each for each in self.definitions.get(function, ()) if node in ast.walk(each)]
        return isinstance(node, ast.Name) and any(
            all(_is_unpacked(call.node) for call in self.calls[self._called_as(each)])
            for each in around
            if node.id in parameter_names(each)
        )

    def loaded_value(self, path: str) -> list[Value]:
        """Return a list of the constant or function that a global name has, or an empty list."""
        if not (found := self._global(path)):
            return []
        name, value = found
        return [name] if type(value) is FunctionType else self.as_constant(value)

    def _global(self, path: str) -> tuple[Name, Any] | None:
        """Return the name and the value of a global variable, or None if loading gave it none."""
        first, *rest = path.split(".")
        for module in self.modules:
            if first in vars(module):
                with suppress(AttributeError):
                    value = reduce(getattr, rest, vars(module)[first])
                    return None if type(value) is StandIn else (self.name_in(module, path), value)
        return None

    def as_constant(self, value: Any) -> list[Any]:
        """Return a list of a value as a convention can hold it, or an empty list if it cannot."""
        kind = type(value)
        if value is None or kind in (bool, int, float, str):
            return [value]
        if kind is tuple and 0 < len(value) <= 4 and all(type(each) is int for each in value):
            return [value]
        if issubclass(kind, Enum):
            paths = kind.__name__, kind.__qualname__  # They differ for an enum within a class.
            return [
                self.name_in(home, f"{path}.{value.name}")
                for home, path in product(self.modules, paths)
                if _defined_at(home, path) is kind
            ][:1]
        if kind.__module__ == "numpy" and not value.shape:
            return [int(value)] if issubclass(kind, Integral) else self.as_constant(value.item())
        return []

    def name_in(self, module: ModuleType, path: str) -> Name:
        """Return the name by which a convention knows something in one of the program's files."""
        return Name(path, "" if module is self.modules[0] else module.__name__)

    @cached_property
    def constants(self) -> Counter[Any]:
        """How often each text and whole number is written in the program."""
        found = Counter[Any]()
        for node in self.all_nodes():
            if isinstance(node, ast.Constant) and type(node.value) in (int, str, type(None)):
                found[node.value] += 1
            elif isinstance(node, ast.UnaryOp) and isinstance(node.op, ast.USub):
                found[-1] += 1
        return found

    def _updated_in(self, function: str) -> frozenset[str]:
        """Return the variables and attributes that a function adds to or takes from."""
        updated = set()
        for node in self.nodes[function]:
            if isinstance(node, ast.AugAssign):
                updated.add(name_of(without_indices(node.target)))
            elif isinstance(node, ast.Attribute) and node.attr in _GROWING_AND_SHRINKING:
                updated.add(name_of(without_indices(node.value)))
        return frozenset(updated)

    def marks_placed_for(self, function: str) -> list[Value]:
        """Return the constants with which the program makes the moves that a function chooses."""
        return self.values_of(
            (mark, caller)
            for given, caller in self._moves_made_with(function)
            for mark in given
            if name_of(mark) not in BOARD and name_of(mark) not in ONE_MOVE
        )

    def starts_empty(self, name: str) -> bool:
        """Tell whether a variable is ever set to an empty table, or to None."""
        texts = [ast.unparse(node) for node, _ in self.assignments[name]]
        return any(map(_EMPTY.fullmatch, texts))

    def is_part_of_game(self, function: str) -> bool:
        """Tell whether a function is reached from the top level, `main` or a person's game."""
        starts = ["", "main", *(n for n in self.definitions if "input" in self.mentions[n])]
        return any(function in self.reach(start) for start in starts)

    def fixed_values(self, found: Sequence[tuple[ast.expr, str]]) -> list[Value]:
        """Return what `values_of` does if each expression has only one value, or else []."""
        are_fixed = all(
            len(self.values_of([each])) == 1 and not self.varies(name_of(each[0]))
            for each in found
            if not isinstance(each[0], ast.Constant)
        )
        return self.values_of(found) if are_fixed else []

    def plays_answer_of(self, function: str, unaltered: bool = False) -> bool:
        """Tell whether the program makes a move with what a function returns.

        It is not `unaltered` if the function that makes the move ever subtracts, as in `cell - 1`.
        """
        callers = {caller for _, caller in self._moves_made_with(function)}
        nodes = (node for caller in callers for node in self.nodes[caller])
        return bool(callers) and not (unaltered and any(isinstance(n, ast.Sub) for n in nodes))

    def _moves_made_with(self, function: str) -> Iterator[tuple[list[ast.expr], str]]:
        """Yield what else goes into each move that is made with a function's answer, and where.

        A move is made by `board[answer] = mark`, or by a call such as `drop(board, answer, mark)`.
        """
        reached = self.reach(function)
        for call in self.calls[function]:
            if call.caller in reached:
                continue
            nodes = self.nodes[call.caller]
            answers = _uses_of_answer(call.node, nodes)
            for node in nodes:
                match node:
                    case ast.Assign(targets=[ast.Subscript() as cell], value=mark):
                        is_board = name_of(without_indices(cell)) in BOARD
                        if is_board and not answers.isdisjoint(ast.walk(cell)):
                            yield [mark], call.caller
                    case ast.Call(func=called, args=given) if not answers.isdisjoint(given):
                        if name_of(called) in PLAYING and name_of(called) not in QUERY:
                            yield [each for each in given if each not in answers], call.caller

    def calls_in_a_while_loop(self, function: str, called: str) -> bool:
        """Tell whether a function calls another from a `while` loop, as a whole game does."""
        loops = [node for node in self.nodes[function] if isinstance(node, ast.While)]
        names = {name_of(node) for loop in loops for node in ast.walk(loop)}
        return any(called in {name, *self.reach(name)} for name in names & self.definitions.keys())

    def marks_tried_by(self, function: str) -> list[Value]:
        """Return the constants that the root of a search puts in a cell, to try a move there."""
        reached = self.reach(function)
        if function in reached or not reached & self.searches:
            return []
        return self.values_of(
            (node.value, function)
            for node in self.nodes[function]
            if isinstance(node, ast.Assign) and isinstance(node.targets[0], ast.Subscript)
            if name_of(without_indices(node.targets[0])) in BOARD
        )

    def _filled_in(self, function: str) -> frozenset[str]:
        """Return the variables and attributes in which a function sets an item."""
        return frozenset(
            name_of(without_indices(node))
            for node in self.nodes[function]
            if isinstance(node, ast.Subscript) and isinstance(node.ctx, ast.Store)
        )


def modules_of(main: ModuleType, source: Source) -> list[ModuleType]:
    """Return the modules of a program's own files, with its main module first."""
    files = {str(file.path) for file in source.files}
    loaded = [each for each in [*sys.modules.values()] if type(each) is ModuleType]
    others = [each for each in loaded if vars(each).get("__file__") in files]
    return [*dict.fromkeys([main, *others])]


def default_setting(modules: Sequence[ModuleType], subject: str) -> int | None:
    """Return the number that a program states as its default, as in `DEFAULT_DEPTH = 6`.

    `subject` is the name of a depth, a level or a number of playouts, or a question about one.
    """
    stated = [each for module in modules for each in _defaults_in(Path(str(module.__file__)))]
    for pattern in (PLAYOUTS, DEPTH_LIMIT):
        if pattern.search(subject):
            return next((number for name, number in stated if pattern.search(name)), None)
    return next((number for name, number in stated if name in LEVEL), None)


@read_once
def _defaults_in(path: Path) -> Iterator[tuple[str, int]]:
    """Yield a file's constants that are named as defaults. A 1 is only the lowest level."""
    for statement in parse_or_empty(path).body:
        for target, value in _assignments_in(statement):
            number = getattr(value, "value", None)
            if name_of(target) in _DEFAULT and type(number) is int and number > 1:
                yield name_of(target), number


def _is_unpacked(call: ast.Call) -> bool:
    has_a_star = any(isinstance(each, ast.Starred) for each in call.args)
    return has_a_star or any(each.arg is None for each in call.keywords)


def _assignments_in(node: ast.AST) -> Iterator[tuple[ast.expr, ast.expr]]:
    if isinstance(node, ast.Call) and name_of(node.func) == "add_argument":
        # The default of a command's option is the value of `args.option`.
        for option, keyword in product(node.args[-1:], node.keywords):
            if isinstance(option, ast.Constant) and keyword.arg == "default":
                yield ast.Name(str(option.value).lstrip("-").replace("-", "_")), keyword.value
    elif isinstance(node, ast.AnnAssign) and node.value:
        yield node.target, node.value
    elif isinstance(node, ast.Assign):
        for target in node.targets:
            if not isinstance(target, ast.Tuple):
                yield target, node.value
            elif isinstance(node.value, ast.Tuple):
                yield from zip(target.elts, node.value.elts, strict=False)
            else:
                yield from ((each, node.value) for each in target.elts)


def _met_by_an_item(node: ast.AST, items: set[str]) -> list[ast.expr]:
    """Return what a piece of code stores in an item, compares with one, or counts in a list."""

    def is_an_item(place: ast.expr) -> bool:
        place = place.value if isinstance(place, ast.Attribute) else place
        if isinstance(place, ast.Subscript):  # `settings["mode"]` is a field, and no item.
            return not isinstance(getattr(place.slice, "value", None), str)
        return name_of(place) in items

    match node:
        case ast.Assign([place], value) if is_an_item(place):
            return [value]
        case ast.Call(ast.Attribute(attr="count" | "index"), [value]):
            return [value]
        case ast.Compare(left, [test, *_], others) if not isinstance(test, ORDERINGS):
            values = [item for each in others for item in getattr(each, "elts", [each])]
            return values if is_an_item(left) else []
    return []


def _uses_of_answer(call: ast.Call, nodes: Sequence[ast.AST]) -> set[ast.AST]:
    """Return a call, its items, and each reading of a variable while that holds its answer."""
    uses: set[ast.AST] = {call}
    uses |= {node for node in nodes if isinstance(node, ast.Subscript) and node.value is call}
    holders = {
        name_of(target)
        for node in nodes
        if isinstance(node, ast.Assign) and node.value in uses
        for target in _items_of(node.targets[0])
    }
    names = [node for node in nodes if isinstance(node, ast.Name)]
    for name in sorted(names, key=_place_of):
        if name.id in holders and _place_of(name) > _place_of(call):
            if isinstance(name.ctx, ast.Store):
                holders.remove(name.id)
            else:
                uses.add(name)
    return uses


def _place_of(node: ast.expr) -> tuple[int, int]:
    """Return the line and the column at which an expression begins."""
    return node.lineno, node.col_offset


def _items_of(node: ast.expr) -> list[ast.expr]:
    """Return the items of a tuple, or else a list of the expression itself."""
    return node.elts if isinstance(node, ast.Tuple) else [node]


def without_indices(node: ast.AST) -> ast.AST:
    """Return `board` for `board[row][column]`."""
    return without_indices(node.value) if isinstance(node, ast.Subscript) else node


def distinct(values: Iterable[Any]) -> list[Any]:
    """Return values in order without repeats. True and 1 count as different."""
    return [*{repr(value): value for value in values}.values()]


def _defined_at(holder: Any, path: str) -> Any:
    """Return what a module defines under a path such as `Game.Level`, or None."""
    for name in path.split("."):
        holder = vars(holder).get(name) if issubclass(type(holder), type | ModuleType) else None
    return holder
