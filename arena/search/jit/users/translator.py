"""Walks the syntax tree of a user's function, and generates its LLVM code.

Syntax that has no case in this module does not compile. Every call that does not recurse is
inlined, so a function is translated afresh for the types of the arguments at each call.
"""

import ast
import contextlib
import inspect
import itertools
import operator
from collections.abc import Callable, Hashable, Iterator
from dataclasses import replace
from functools import cache, partial
from typing import Any, NamedTuple

from arena.core.user_code import Origin, origin_of_module
from arena.search.jit.users import arrays, containers, library, numpy_library, operations, recursion
from arena.search.jit.users.allowed import FUNCTIONS, FUNCTIONS_OF_A_LIST, METHODS
from arena.search.jit.users.arithmetic import boolean, is_nonzero
from arena.search.jit.users.containers import Body, Generator, constant, new_collection
from arena.search.jit.users.definitions import (
    Definition,
    Definitions,
    Function,
    defaults_by_name,
    names_set_by,
    outline,
)
from arena.search.jit.users.emitter import Code, Junction, Primitive, SourceLine, UnreachableError
from arena.search.jit.users.kinds import (
    NONE,
    UNSET,
    WORD,
    Array,
    Conflict,
    Known,
    MixedKindsError,
    Number,
    Tuple,
    UnsupportedError,
    Value,
    class_of,
    describe,
    is_compilers_own,
    tuple_of,
)
from arena.search.jit.users.liveness import live_after

_OPERATORS: dict[type, Any] = {
    ast.Add: operator.add,
    ast.Sub: operator.sub,
    ast.Mult: operator.mul,
    ast.Div: operator.truediv,
    ast.FloorDiv: operator.floordiv,
    ast.Mod: operator.mod,
    ast.Pow: operator.pow,
    ast.LShift: operator.lshift,
    ast.RShift: operator.rshift,
    ast.MatMult: operator.matmul,
    ast.BitAnd: operator.and_,
    ast.BitOr: operator.or_,
    ast.BitXor: operator.xor,
    ast.USub: operator.neg,
    ast.UAdd: operator.pos,
    ast.Invert: operator.invert,
    ast.Eq: operator.eq,
    ast.NotEq: operator.ne,
    ast.Lt: operator.lt,
    ast.LtE: operator.le,
    ast.Gt: operator.gt,
    ast.GtE: operator.ge,
}
_STATEMENTS = (
    *(ast.Assign, ast.AugAssign, ast.AnnAssign, ast.Delete, ast.Expr, ast.Pass),
    *(ast.Global, ast.Nonlocal),
    *(ast.If, ast.For, ast.While, ast.Break, ast.Continue),
    *(ast.FunctionDef, ast.Return, ast.Raise, ast.Assert),
)
_IMPORTS = "it imports inside a function", "Move the import to the top of the file."
_ADVICE: dict[Any, tuple[str, str]] = {
    ast.Try: ("it uses try", "Test for the case with an if."),
    ast.Import: _IMPORTS,
    ast.ImportFrom: _IMPORTS,
    ast.Starred: ("it spreads a list into a call with *", "Name each argument."),
    ast.Delete: ("it deletes a variable or a slice", "Leave out the del, or make a new list."),
}
"""For syntax that users often try but that does not compile, the cause and remedy to show them."""
_DEEPEST = 40


class Method(NamedTuple):
    """A method together with the value that it was looked up on, as in `cells.append`."""

    owner: Value
    function: Any


def call(
    code: Code, definitions: Definitions, callee: Any, /, *given: Value, **named: Value
) -> Value:
    """Generate the code for a function call, inline, and return the call's result.

    The callee is a Python function or class, or one of the compiler's own records of something that
    can be called: a `Function`, a `Method` or a `Primitive`.
    """
    if isinstance(callee, Method):
        callee, given = callee.function, (callee.owner, *given)
    name = getattr(callee, "__name__", None)
    if name and isinstance(callee, Hashable):
        callee = FUNCTIONS.get(callee, callee)
    if isinstance(callee, Primitive):
        _bind(_signature_of(callee.emit), name or callee.emit.__name__, (code, *given), named)
        return callee.emit(code, *given, **named)
    if not isinstance(callee, Function):
        _require_own_function(callee)
        callee = definitions.of(callee)
    return Frame(code, definitions, callee).enter(name or callee.name, given, named)


_signature_of = cache(inspect.signature)


def _bind(signature: inspect.Signature, name: str, given: Any, named: Any) -> dict[str, Any]:
    try:
        return signature.bind(*given, **named).arguments
    except TypeError as error:
        cause = f"{name.rstrip('_')} does not compile with these arguments ({error})"
        raise UnsupportedError(cause) from None


def _require_own_function(callee: Any) -> None:
    owner = getattr(callee, "__self__", None)
    home = getattr(callee, "__module__", None) or ("" if owner is None else type(owner).__module__)
    name = getattr(callee, "__name__", describe(Known(callee)))
    if type(callee).__module__.startswith("numba."):
        raise UnsupportedError(f"{name} is compiled by Numba", "Remove its decorator.")
    libraries = Origin.STANDARD_LIBRARY, Origin.INSTALLED_LIBRARY
    if inspect.isfunction(callee) and origin_of_module(callee.__globals__) not in libraries:
        return
    if "random" in home:
        remedy = "Remove it: the search already chooses at random among equal moves."
        raise UnsupportedError(f"{name} gives another answer each time", remedy)
    if hasattr(callee, "cache_info"):
        raise UnsupportedError(f"{name} keeps a cache", "Remove its decorator.")
    if callee is print:
        raise UnsupportedError("it prints", "Remove the print.")
    raise UnsupportedError(f"{name} is not among the functions that compile")


def _required_arguments(callee: Any) -> int:
    """Return how many arguments a user's function needs, or 0 for anything else that is called."""
    if isinstance(callee, Function):
        parameters = callee.definition.args
        return len(parameters.posonlyargs) + len(parameters.args) - len(parameters.defaults)
    if inspect.isfunction(callee) and callee not in FUNCTIONS:
        return callee.__code__.co_argcount - len(callee.__defaults__ or ())
    return 0


def _refusal(node: ast.AST) -> UnsupportedError:
    cause = f"Python's {type(node).__name__} syntax does not compile"
    return UnsupportedError(*_ADVICE.get(type(node), (cause,)))


class Frame:
    """Translates one call of a function, or one run of a comprehension, into LLVM code."""

    def __init__(self, code: Code, definitions: Definitions, function: Function) -> None:
        self._code, self._definitions, self._function = code, definitions, function
        self._outline = outline(function.definition, frozenset(function.defaults))
        self._names = self._outline.own_names
        self._site, self._is_running = code.site(), False
        self._is_comprehension = False
        self._returns = Junction(code)
        self._loops: list[tuple[Junction, Junction]] = []
        """Where `break` and `continue` lead, for each loop around the current statement."""
        self._on_yield: Body = lambda _: None

    # Calls and variables

    def enter(self, name: str, given: tuple[Value, ...], named: dict[str, Value]) -> Value:
        code, signature = self._code, self._outline.signature
        bound, arguments = _bind(signature, name, given, named), {}
        for each in signature.parameters.values():
            if each.kind is each.VAR_POSITIONAL:
                arguments[each.name] = tuple_of([*bound.get(each.name, ())])
            elif each.kind is each.VAR_KEYWORD:
                arguments[each.name] = Value(Known(bound.get(each.name, {})))
            elif each.name in bound:
                arguments[each.name] = bound[each.name]
            else:
                arguments[each.name] = constant(code, self._function.defaults[each.name])
        if self._outline.is_generator:
            return Value(Known(Generator(code, partial(self._run, arguments))))
        if self._function.definition in code.findings.recursive:
            run = partial(self._run, on_yield=self._on_yield)
            return recursion.call(code, self._function, arguments, run)
        if self._function.is_user_code and self._function.definition in code.calls:
            code.findings.recursive.add(self._function.definition)
            code.fail("it calls itself")  # The next translation will be ready for that.
        return self._run(arguments, self._on_yield)

    def _run(self, arguments: dict[str, Value], on_yield: Body) -> Value:
        code, definition = self._code, self._function.definition
        is_recursive = self._function.is_user_code and definition in code.calls
        if is_recursive and self._outline.is_generator:
            cause = f"the generator {self._function.name} calls itself"
            raise UnsupportedError(cause, "Have it return a list.")
        if len(code.calls) > _DEEPEST:
            raise UnsupportedError("its calls nest too deeply", "Write it as a loop.")
        for statement in self._outline.statements:
            if not isinstance(statement, _STATEMENTS):
                with self._at(statement):
                    raise _refusal(statement)

        def suspended(item: Value) -> None:
            code.calls.remove(definition)  # While its items are used, it may be called again.
            try:
                on_yield(item)
            finally:
                code.calls.append(definition)

        self._on_yield = suspended
        code.calls.append(definition)
        try:
            with self._running():
                for name, value in arguments.items():
                    self._set(name, value)
                with contextlib.suppress(UnreachableError):
                    if isinstance(definition, ast.Lambda):
                        self._returns.jump(self._value(definition.body))
                    self._block(definition.body)
                    self._returns.arrive()
                with self._at(definition):
                    return self._returns.resume()
        finally:
            code.calls.remove(definition)

    @contextlib.contextmanager
    def _running(self) -> Iterator[None]:
        self._forget_variables()
        self._is_running = True
        try:
            yield
        finally:
            self._forget_variables()
            self._is_running = False

    def _forget_variables(self) -> None:
        for name in self._names:
            self._code.variables.pop((self._site, name), None)

    @contextlib.contextmanager
    def _at(self, node: ast.stmt | ast.expr) -> Iterator[None]:
        """Record a syntax node and its line as the ones being translated, during a `with` block.

        If the node does not compile, the record stays, so that the warning can name the line.
        """
        code = self._code
        before = code.node, code.place
        code.node = self._site, node
        if self._function.is_user_code:
            code.place = SourceLine(self._function.file, node.lineno)
        try:
            yield
        except UnreachableError:
            code.node, code.place = before
            raise
        code.node, code.place = before

    def _owner_of(self, name: str) -> "Frame | None":
        if name in self._names:
            return self
        enclosing: Frame | None = self._function.enclosing
        if enclosing is None or name in self._outline.global_names:
            return None
        return enclosing._owner_of(name)

    def _get(self, name: str) -> Value:
        code, owner = self._code, self._owner_of(name)
        if owner is None:
            if name not in self._function.outside:
                raise UnsupportedError(f"{name} is not defined", "Define it, or correct the name.")
            return constant(code, self._function.outside[name])
        if not owner._is_running:
            cause = f"it uses {name} after the function that set it has returned"
            raise UnsupportedError(cause, "Return a list, or pass it as an argument.")
        value = code.variables.get((owner._site, name), Value(Known(UNSET)))
        if isinstance(value.kind, Conflict):
            raise MixedKindsError(value.kind.one, value.kind.other)
        return code.present(value, UNSET)

    def _set(self, name: str, value: Value) -> None:
        owner = self._owner_of(name)
        if owner is None or not owner._is_running:
            remedy = "Use local variables, and return what changes."
            raise UnsupportedError("it changes a global variable", remedy)
        self._code.variables[owner._site, name] = value

    def _call(self, callee: Any, *given: Value, **named: Value) -> Value:
        return call(self._code, self._definitions, callee, *given, **named)

    def _closure(self, node: Definition) -> Value:
        if getattr(node, "decorator_list", None):
            raise UnsupportedError("an inner function has a decorator", "Remove it.")
        defaults = defaults_by_name(node, [*map(self._value, node.args.defaults)])
        for parameter, default in zip(node.args.kwonlyargs, node.args.kw_defaults, strict=True):
            if default:
                defaults[parameter.arg] = self._value(default)
        inner = replace(self._function, definition=node, defaults=defaults, enclosing=self)
        return Value(Known(inner))

    # Statements

    def _block(self, statements: list[ast.stmt]) -> None:
        for statement in statements:
            with self._at(statement):
                self._statement(statement)
            self._forget_unused_after(statement)

    def _forget_unused_after(self, statement: ast.stmt) -> None:
        for name in self._names - live_after(self._function.definition)[statement]:
            self._code.variables.pop((self._site, name), None)

    def _statement(self, node: ast.stmt) -> None:
        code = self._code
        match node:
            case ast.Assign():
                value = self._data(node.value)
                for target in node.targets:
                    self._assign(target, value)
            case ast.AnnAssign() if node.value:
                self._assign(node.target, self._value(node.value))
            case ast.AugAssign():
                self._update(node)
            case ast.Expr(ast.Yield(item)):
                self._on_yield(self._value(item) if item else NONE)
            case ast.Expr(ast.YieldFrom(items)):
                operations.for_each(code, self._iterable(items), self._on_yield)
            case ast.Delete():
                for target in node.targets:
                    if not isinstance(target, ast.Subscript) or isinstance(target.slice, ast.Slice):
                        raise _refusal(node)
                    owner, index = self._value(target.value), self._value(target.slice)
                    self._call(library.delete_item, code.present(owner), index)
            case ast.Expr(ast.Constant()):
                pass
            case ast.Expr():
                self._value(node.value)
            case ast.If():
                then, other = partial(self._block, node.body), partial(self._block, node.orelse)
                code.choose(self._condition(node.test), then, other)
            case ast.For() | ast.While():
                self._loop(node)
            case ast.Break():
                self._loops[-1][0].jump()
            case ast.Continue():
                self._loops[-1][1].jump()
            case ast.FunctionDef():
                self._set(node.name, self._closure(node))
            case ast.Return():
                self._returns.jump(self._data(node.value) if node.value else NONE)
            case ast.Raise():
                code.fail("it raises an error")
            case ast.Assert() if __debug__:
                code.decline_if(code.builder.not_(self._condition(node.test)), "an assert fails")

    def _assign(self, target: ast.expr, value: Value) -> None:
        match target:
            case ast.Name():
                self._set(target.id, value)
            case ast.Tuple() | ast.List():
                stars = [at for at, each in enumerate(target.elts) if isinstance(each, ast.Starred)]
                items = operations.unpack(self._code, value, len(target.elts), *stars)
                for each, item in zip(target.elts, items, strict=True):
                    self._assign(each.value if isinstance(each, ast.Starred) else each, item)
            case ast.Subscript():
                owner, index = self._value(target.value), self._value(target.slice)
                operations.set_item(self._code, owner, index, value)
            case _:
                raise UnsupportedError("it changes an attribute", containers.KEEP_NOTHING)

    def _update(self, node: ast.AugAssign) -> None:
        code, target = self._code, node.target

        def updated(old: Value) -> Value:
            return operations.in_place(
                code, _OPERATORS[type(node.op)], old, self._value(node.value)
            )

        if isinstance(target, ast.Subscript):
            owner, index = self._value(target.value), self._value(target.slice)
            new = updated(operations.get_item(code, owner, index))
            operations.set_item(code, owner, index, new)
        else:
            self._assign(target, updated(self._value(target)))

    def _loop(self, node: ast.For | ast.While) -> None:
        code, after = self._code, Junction(self._code)

        def body() -> None:
            self._loops.append((after, next_turn := Junction(code)))
            try:
                with next_turn.paths():
                    self._block(node.body)
                self._forget_unused_after(node.body[-1])  # A `continue` may have skipped that.
            finally:
                self._loops.pop()

        def turn_of_for(item: Value) -> None:
            assert isinstance(node, ast.For)
            self._assign(node.target, item)
            body()

        def turn_of_while(_: Any, end: Junction) -> None:
            assert isinstance(node, ast.While)
            code.burn_fuel(WORD(1))
            code.choose(self._condition(node.test), body, end.jump)

        with after.paths():
            if isinstance(node, ast.For):
                operations.for_each(code, self._iterable(node.iter), turn_of_for)
            else:
                code.loop(turn_of_while)
            self._block(node.orelse)

    # Expressions

    def _value(self, node: ast.expr) -> Value:
        with self._at(node):
            return self._expression(node)

    def _data(self, node: ast.expr) -> Value:
        """Translate an expression whose value may be merged with that of another branch.

        A constant dict is put into memory if it can be, so that the other branch may give a
        different dict. Any other value is translated as usual.
        """
        value = self._value(node)
        with contextlib.suppress(MixedKindsError):
            return containers.as_dict(self._code, value)
        return value

    def _iterable(self, node: ast.expr) -> Value:
        """Translate an expression that is only looped over.

        A list written out there, such as one of directions, cannot change, so it need not be built.
        """
        if not isinstance(node, ast.List) or any(
            isinstance(each, ast.Starred) for each in node.elts
        ):
            return self._value(node)
        with self._at(node):
            return new_collection(self._code, list, [*map(self._value, node.elts)], is_fixed=True)

    def _expression(self, node: ast.expr) -> Value:
        code, value = self._code, self._value
        match node:
            case ast.Name():
                return self._get(node.id)
            case ast.Constant():
                return constant(code, node.value)
            case ast.BinOp():
                operands = value(node.left), value(node.right)
                return operations.binary(code, _OPERATORS[type(node.op)], *operands)
            case ast.UnaryOp(ast.Not()):
                return operations.negation(code, boolean(code, self._condition(node.operand)))
            case ast.UnaryOp():
                return operations.unary(code, _OPERATORS[type(node.op)], value(node.operand))
            case ast.BoolOp():
                return self._short_circuit(node.op, node.values, value)
            case ast.Compare():
                return self._compare(value(node.left), node.ops, node.comparators)
            case ast.IfExp():
                then, other = partial(self._data, node.body), partial(self._data, node.orelse)
                return code.choose(self._condition(node.test), then, other)
            case ast.Call():
                return self._call_expression(node)
            case ast.Attribute():
                return self._attribute(value(node.value), node.attr)
            case ast.Subscript():
                return operations.get_item(code, value(node.value), value(node.slice))
            case ast.Slice():
                ends = node.lower, node.upper, node.step
                return Value(Known(slice(*(value(each) if each else NONE for each in ends))))
            case ast.Tuple() | ast.List() | ast.Set():
                return self._display(node)
            case ast.Dict() if all(node.keys):
                table = containers.new_dict.emit(code)
                for key, item in zip(filter(None, node.keys), node.values, strict=True):
                    operations.set_item(code, table, value(key), value(item))
                return table
            case ast.GeneratorExp():
                return self._generator(node.elt, node.generators)
            case ast.ListComp():
                items = new_collection(code, list, [])
                append = partial(containers.append_to_new.emit, code, items)
                operations.for_each(code, self._generator(node.elt, node.generators), append)
                return items
            case ast.SetComp():
                return self._call(set, self._generator(node.elt, node.generators))
            case ast.DictComp():
                pairs = self._generator(_pair_in(node), node.generators)
                return self._call(library.dict_of_pairs, pairs)
            case ast.NamedExpr() if not self._is_comprehension:
                self._set(node.target.id, named := value(node.value))
                return named
            case ast.Lambda():
                return self._closure(node)
        raise _refusal(node)

    def _spread(self, nodes: list[ast.expr], count: int | None = None) -> list[Value] | Value:
        """Translate the items of a list, a tuple or a call, some of which may be spread with `*`.

        Returns their values if it is known how many there are, and otherwise one compiled list.
        With `count`, a sequence of unknown length must bring the number of values up to that.
        """
        code, values, items = self._code, [], None
        for at, node in enumerate(nodes):
            if not isinstance(node, ast.Starred):
                values.append(self._value(node))
            elif isinstance((spread := code.present(self._value(node.value))).kind, Tuple):
                values += spread.items
            elif isinstance(spread.kind, Number):
                code.fail(containers.NO_SEQUENCE)
            elif count is None:
                items = items or new_collection(code, list, [])
                append = partial(containers.append_to_new.emit, code, items)
                while values:
                    append(values.pop(0))
                operations.for_each(code, spread, append)
            elif (missing := count - len(values) - len(nodes[at + 1 :])) > 0:
                values += operations.unpack(code, spread, missing)
            else:
                raise _refusal(node)
        if items is None:
            return values
        for value in values:
            containers.append_to_new.emit(code, items, value)
        return items

    def _display(self, node: ast.Tuple | ast.List | ast.Set) -> Value:
        """Translate a tuple, a list or a set that is written out, such as `[*path, cell]`."""
        items = self._spread(node.elts)
        if isinstance(node, ast.List):
            return items if isinstance(items, Value) else new_collection(self._code, list, items)
        items = self._call(tuple, items) if isinstance(items, Value) else tuple_of(items)
        return self._call(set, items) if isinstance(node, ast.Set) else items

    def _condition(self, node: ast.expr) -> Any:
        """Translate an expression that is only tested for truth, and return the one-bit result.

        Since only their truth matters, the operands of `and` and `or` may be of unrelated types.
        """
        code = self._code
        if not isinstance(node, ast.BoolOp):
            with self._at(node):
                return operations.truth(code, self._expression(node))
        result = self._short_circuit(
            node.op, node.values, lambda each: boolean(code, self._condition(each))
        )
        return is_nonzero(code, result.word)

    def _short_circuit(
        self, sign: ast.boolop, nodes: list[ast.expr], value: Callable[[ast.expr], Value]
    ) -> Value:
        first = value(nodes[0])
        if len(nodes) == 1:
            return first
        branches = [lambda: first, lambda: self._short_circuit(sign, nodes[1:], value)]
        then, other = branches if isinstance(sign, ast.Or) else reversed(branches)
        return self._code.choose(operations.truth(self._code, first), then, other)

    def _compare(self, left: Value, signs: list[ast.cmpop], nodes: list[ast.expr]) -> Value:
        code, sign = self._code, signs[0]
        is_search = isinstance(sign, ast.In | ast.NotIn)
        right = self._iterable(nodes[0]) if is_search else self._value(nodes[0])
        if isinstance(sign, ast.Is | ast.IsNot):
            result = operations.is_same(code, left, right)
        elif is_search:
            result = operations.contains(code, right, left)
        else:
            result = operations.binary(code, _OPERATORS[type(sign)], left, right)
        if isinstance(sign, ast.IsNot | ast.NotIn):
            result = operations.negation(code, result)
        if len(signs) == 1:
            return result
        rest = partial(self._compare, right, signs[1:], nodes[1:])
        return code.choose(operations.truth(code, result), rest, lambda: result)

    def _call_expression(self, node: ast.Call) -> Value:
        callee = self._value(node.func)
        if not isinstance(callee.kind, Known):
            raise UnsupportedError("the function to call is not known before it runs")
        if callee.kind.value is print:
            _require_own_function(print)
        of_list = None if node.keywords else FUNCTIONS_OF_A_LIST.get(callee.kind)
        count = _required_arguments(callee.kind.value) - len(node.keywords)
        given = self._spread(node.args, None if of_list else count)
        if isinstance(given, Value):
            return self._call(of_list, given)
        named: dict[str, Value] = {}
        for keyword in node.keywords:
            value = self._value(keyword.value)
            if keyword.arg:
                more = {keyword.arg: value}
            elif isinstance(value.kind, Known) and type(value.kind.value) is dict:
                more = {key: constant(self._code, each) for key, each in value.kind.value.items()}
            else:
                raise UnsupportedError("it spreads a dict with **", "Name each argument.")
            if more.keys() & named.keys():
                raise UnsupportedError("an argument is given twice", "Correct the call.")
            named |= more
        return call(self._code, self._definitions, callee.kind.value, *given, **named)

    def _attribute(self, owner: Value, name: str) -> Value:
        code, owner = self._code, self._code.present(owner)
        if isinstance(owner.kind, Tuple) and name in owner.kind.fields:
            return owner.items[owner.kind.fields.index(name)]
        if owner.kind == Known(itertools.chain) and name == "from_iterable":
            return Value(Known(library.chain_all))
        if method := METHODS.get(class_of(owner.kind), {}).get(name):
            return Value(Known(Method(owner, method)))
        if isinstance(owner.kind, Array):
            if name == "flat":
                cells = self._call(numpy_library.flat, owner)
                return containers.as_flat(cells, owner)
            if name == "count":
                raise UnsupportedError("an array has no count", "Write list(window).count(piece).")
            if found := arrays.attribute(code, owner, name):
                return found
        elif isinstance(owner.kind, Known) and not is_compilers_own(owner.kind.value):
            return containers.constant_attribute(code, owner.kind.value, name)
        raise UnsupportedError(f"{name} does not compile for {describe(owner.kind)}")

    def _generator(self, item: ast.expr, clauses: list[ast.comprehension]) -> Value:
        """Translate a comprehension to a generator, whose loop is generated where it is used.

        As in Python, only the iterable of its first `for` is evaluated at once.
        """
        code, first = self._code, self._iterable(clauses[0].iter)
        frame = Frame(code, self._definitions, replace(self._function, enclosing=self))
        frame._is_comprehension = True
        frame._names = frozenset().union(*(names_set_by(each.target) for each in clauses))

        def run_from(at: int, body: Body) -> None:
            def turn(value: Value) -> None:
                next_turn = Junction(code)
                with next_turn.paths():
                    frame._assign(clauses[at].target, value)
                    for test in clauses[at].ifs:
                        code.choose(frame._condition(test), lambda: None, next_turn.jump)
                    run_from(at + 1, body)

            if at == len(clauses):
                body(frame._value(item))
            else:
                operations.for_each(code, frame._iterable(clauses[at].iter) if at else first, turn)

        def run(body: Body) -> None:
            with frame._running():
                run_from(0, body)

        return Value(Known(Generator(code, run)))


@cache
def _pair_in(node: ast.DictComp) -> ast.expr:
    """Return a syntax node for the tuple `(key, value)` of a dict comprehension.

    It is cached, because a heuristic is translated several times and must have the same nodes each
    time.
    """
    return ast.copy_location(ast.Tuple([node.key, node.value]), node)
