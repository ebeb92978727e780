"""What a statement of a script would have changed, had it been run to its end."""

import ast
import re
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, field

_ONLY_SHOWS = re.compile(r"(p?print|display|dump|save|write|show|plot|summary|render|draw|to_)\w*")
"""Functions and methods that leave what they are given as it is."""
_ALSO_ALTERS = {"fit", "learn", "load", "load_state_dict", "pop", "setdefault", "step", "train"}
"""Methods that alter their object even when they are called for their result."""


@dataclass
class Changes:
    assigned: set[str] = field(default_factory=set)
    """The names that are given a new value."""
    altered: set[str] = field(default_factory=set)
    """The names of the objects that are changed in place."""


class Effects:
    """Calls are followed into the script's own functions and methods, by their names."""

    def __init__(self, script: ast.Module) -> None:
        self.functions = defaultdict[str, list[ast.FunctionDef]](list)
        for node in ast.walk(script):
            if isinstance(node, ast.FunctionDef):
                self.functions[node.name].append(node)
            elif isinstance(node, ast.ClassDef):
                methods = (each for each in node.body if isinstance(each, ast.FunctionDef))
                self.functions[node.name] += (each for each in methods if each.name == "__init__")

    def reached(self, statements: Iterable[ast.stmt]) -> list[ast.AST]:
        """Every node that running the statements may come to."""
        nodes, entered = _run_directly(statements), set()
        for node in nodes:
            for function in self._called_by(node):
                if function not in entered:
                    entered.add(function)
                    nodes += _run_directly(function.body)
        return nodes

    def globals_read(self) -> set[str]:
        """The names that the script's functions take from outside themselves."""
        every = (function for named in self.functions.values() for function in named)
        return {name for each in every for name in names_in(ast.walk(each)) - _locals_of(each)}

    def changes(self, statements: list[ast.stmt], only_procedures: bool = False) -> Changes:
        """With `only_procedures`, a function that returns a value is taken to do nothing else."""
        found: dict[ast.FunctionDef, Changes] = {}

        def of_function(function: ast.FunctionDef) -> Changes:
            if function not in found:
                found[function] = Changes()  # This is what a recursive call sees.
                if is_procedure(function) or not only_procedures:
                    found[function] = of(function.body)
            return found[function]

        def of(body: list[ast.stmt]) -> Changes:
            nodes = _run_directly(body)
            changes = Changes(_assigned_by(nodes), _altered_by(nodes))
            for node in nodes:
                if isinstance(node, ast.Expr) and not self._called_by(node.value):
                    changes.altered |= _given_for_effect(node.value)
                for function in self._called_by(node):
                    inner, own = of_function(function), _locals_of(function)
                    changes.assigned |= inner.assigned - own
                    changes.altered |= inner.altered - own
                    changes.altered |= _given_as(inner.altered, node, function)
            changes.altered |= _aliased_by(changes.altered, nodes)
            return changes

        return of(statements)

    def changes_outside(self, function: ast.FunctionDef) -> Changes:
        """As `changes`, for a call. The objects that are altered may be in its own variables."""
        changes = self.changes(function.body)
        return Changes(changes.assigned - _locals_of(function), changes.altered)

    def _called_by(self, node: ast.AST) -> list[ast.FunctionDef]:
        return self.functions.get(name_of(node.func), []) if isinstance(node, ast.Call) else []


def name_of(node: ast.AST) -> str:
    """A variable's or an attribute's name. For any other node it is empty."""
    return str(getattr(node, "id", "") or getattr(node, "attr", ""))


def names_in(nodes: Iterable[ast.AST]) -> set[str]:
    return {node.id for node in nodes if isinstance(node, ast.Name)}


def is_procedure(function: ast.FunctionDef) -> bool:
    return not any(
        isinstance(node, ast.Yield | ast.YieldFrom) or (isinstance(node, ast.Return) and node.value)
        for node in _run_directly(function.body)
    )


def _run_directly(statements: Iterable[ast.stmt]) -> list[ast.AST]:
    """Their nodes, but for the bodies of the functions that they only define."""
    nodes: list[ast.AST] = [*statements]
    for node in nodes:
        if isinstance(node, ast.FunctionDef):
            nodes += node.decorator_list
        else:
            nodes += ast.iter_child_nodes(node)
    return nodes


def _assigned_by(nodes: list[ast.AST]) -> set[str]:
    """What is set inside a class or a comprehension is not set outside it."""
    scopes = (node for node in nodes if isinstance(node, ast.ClassDef | ast.comprehension))
    inner = {each for scope in scopes for each in ast.walk(scope) if each is not scope}
    names = set()
    for node in nodes:
        if node in inner:
            continue
        if isinstance(node, ast.Name) and not isinstance(node.ctx, ast.Load):
            names.add(node.id)
        elif isinstance(node, ast.FunctionDef | ast.ClassDef):
            names.add(node.name)
    return names


def _altered_by(nodes: list[ast.AST]) -> set[str]:
    targets: list[ast.AST] = []
    for node in nodes:
        if isinstance(node, ast.Attribute | ast.Subscript) and not isinstance(node.ctx, ast.Load):
            targets.append(node)
        elif isinstance(node, ast.AugAssign):
            targets.append(node.target)
        elif isinstance(node, ast.Call) and name_of(node.func) in _ALSO_ALTERS:
            targets.append(node.func)
    return _roots(targets)


def _given_for_effect(call: ast.expr) -> set[str]:
    """A call whose result is thrown away is made for what it does to its object or arguments."""
    if not isinstance(call, ast.Call) or _ONLY_SHOWS.fullmatch(name_of(call.func)):
        return set()
    return _roots([call.func]) | names_in(call.args)


def _given_as(parameters: set[str], call: ast.AST, function: ast.FunctionDef) -> set[str]:
    """The variables that the call passes as these parameters of the function."""
    assert isinstance(call, ast.Call)
    names, values = [each.arg for each in function.args.args], [*call.args]
    if names[:1] in (["self"], ["cls"]):
        values.insert(0, getattr(call.func, "value", ast.Constant(None)))
    given = [*zip(names, values, strict=False), *((each.arg, each.value) for each in call.keywords)]
    return _roots(value for name, value in given if name in parameters)


def _aliased_by(names: set[str], nodes: list[ast.AST]) -> set[str]:
    """To alter `row` after `row = table[0]` or `for row in table` is to alter `table`."""
    sources: list[ast.AST] = []
    for node in nodes:
        if isinstance(node, ast.Assign) and names & names_in(node.targets):
            sources.append(node.value)
        elif isinstance(node, ast.For) and names & names_in([node.target]):
            sources.append(node.iter)
    return _roots(sources)


def _roots(nodes: Iterable[ast.AST]) -> set[str]:
    """For `table[0].scores`, that is `table`."""
    roots = []
    for node in nodes:
        while isinstance(node, ast.Attribute | ast.Subscript):
            node = node.value
        roots.append(node)
    return names_in(roots)


def _locals_of(function: ast.FunctionDef) -> set[str]:
    nodes = _run_directly(function.body)
    declared = (node.names for node in nodes if isinstance(node, ast.Global | ast.Nonlocal))
    parameters = {each.arg for each in ast.walk(function.args) if isinstance(each, ast.arg)}
    return (parameters | _assigned_by(nodes)).difference(*declared)
