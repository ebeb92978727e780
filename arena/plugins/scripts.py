"""Loading a script or a notebook for its functions, without starting its own game.

A statement at the top level may have to be passed over: it needs a value from a stand-in, it would
write a Python file or, in a notebook, it fails. Whatever it would have changed then becomes a
stand-in too, so that an agent which relies on it is refused, and does not play with a wrong value.
"""

import ast
import builtins
import inspect
import io
import os
import sys
import traceback
from functools import cache, cached_property
from numbers import Number
from types import ModuleType
from typing import Any, NoReturn

from arena.core.errors import describe_exception
from arena.plugins import kernel, stand_ins
from arena.plugins.effects import Changes, Effects, is_procedure, name_of, names_in
from arena.plugins.protecting import ProtectedError, protecting_python_files
from arena.plugins.stand_ins import Cause, EndOfLoading, NotKnownError, StandIn, library_of
from arena.plugins.syntax import is_from_future

_ENDED = "__ended_early__"
_WAITS = {"input", "stdin", "event", "get_pressed", "mainloop"}
"""Code that uses one of these names waits for a person."""
_UNALTERABLE = Number, str, bytes, tuple, frozenset, range, type(None), StandIn, ModuleType
_SCRIPTS: dict[int, "Script"] = {}
"""By the id of their module's globals."""

# What is put round a script's statements. The names are built-ins, from `_set_the_stage`.
_ROUND_A_STATEMENT = """
try:
    __raise_any_refusal__()
except BaseException:
    if not __script__().passes_over({index}, globals()):
        raise
"""
_ROUND_A_PROCEDURE = """
try:
    pass
except __not_known__:
    if not __script__().only_drew({index}, globals(), locals()):
        raise
"""
_FIRST_IN_A_TRY = """
try:
    pass
except __uncatchable__:
    raise
"""


class Script:
    def __init__(self, tree: ast.Module, path: str, is_agent: bool, is_forgiving: bool) -> None:
        """If it `is_forgiving`, it is a notebook that goes on past a statement that fails."""
        self._tree, self._is_forgiving = tree, is_forgiving
        self._imported = _stood_in_imports(tree)
        self._procedures: list[ast.FunctionDef] = []
        self._leave_out_its_game()
        self._statements = [*tree.body]
        for node in [*ast.walk(tree)]:
            if isinstance(node, ast.Try) and node.handlers:
                _rewrite_try(node)
            elif isinstance(node, ast.FunctionDef) and is_agent and self._may_only_draw(node):
                self._guard_procedure(node)
        body = [self._guarded(index, node) for index, node in enumerate(tree.body)]
        whole = ast.fix_missing_locations(ast.Module(body, []))
        self._code = compile(whole, path, "exec", dont_inherit=True)

    def run(self, module: ModuleType) -> None:
        """This process is given over to scripts from then on."""
        _set_the_stage()
        _SCRIPTS[id(vars(module))] = self
        with stand_ins.loading(), protecting_python_files(module):
            try:
                exec(self._code, vars(module))
            except (EndOfLoading, SystemExit):
                vars(module)[_ENDED] = True

    @cached_property
    def _effects(self) -> Effects:
        return Effects(self._tree)

    def _leave_out_its_game(self) -> None:
        """That is the first loop after the last definition, unless the functions need its work."""
        body = self._tree.body
        defined = (at for at, n in enumerate(body) if isinstance(n, ast.FunctionDef | ast.ClassDef))
        for at in range(max(defined, default=len(body)), len(body)):
            if not (loop := _loop_in(body[at])) or self._prepares_the_agent(loop, body[at:]):
                continue
            if not self._is_forgiving:
                del body[at:]
                return
            body[at] = _parsed("__leave_out_loop__()", loop)

    def _prepares_the_agent(self, loop: ast.While, rest: list[ast.stmt]) -> bool:
        reached = self._effects.reached([loop])
        has_exit = any(isinstance(each, ast.Break) for each in ast.walk(loop))
        if isinstance(loop.test, ast.Constant) and not has_exit:
            return False
        windows = {name for name, library in self._imported.items() if library in stand_ins.WINDOWS}
        if {*map(name_of, reached)} & (_WAITS | windows):
            return False
        changes = self._effects.changes(rest)
        changed = (changes.assigned | changes.altered) - {"board"}  # A game's own, as a rule.
        return bool(changed & self._effects.globals_read() - vars(builtins).keys())

    def _may_only_draw(self, function: ast.FunctionDef) -> bool:
        """Numba cannot compile a `try`, so the functions that might be given to it are spared."""
        if not self._imported or function.decorator_list or not is_procedure(function):
            return False
        subscripts = (each for each in ast.walk(function) if isinstance(each, ast.Subscript))
        return all(isinstance(each.ctx, ast.Load) for each in subscripts)

    def _guard_procedure(self, function: ast.FunctionDef) -> None:
        guard = _parsed(_ROUND_A_PROCEDURE.format(index=len(self._procedures)), function)
        start = 0 if ast.get_docstring(function) is None else 1
        guard.body[:0], function.body[start:] = function.body[start:], [guard]
        self._procedures.append(function)

    def _guarded(self, index: int, node: ast.stmt) -> ast.stmt:
        is_docstring = isinstance(node, ast.Expr) and isinstance(node.value, ast.Constant)
        if is_docstring or is_from_future(node):
            return node
        guard = _parsed(_ROUND_A_STATEMENT.format(index=index), node)
        guard.body[:0] = [node, *self._names_for_star(node)]
        return guard  # type: ignore[no-any-return]

    def _names_for_star(self, statement: ast.stmt) -> list[ast.stmt]:
        """A stand-in has no list of names, so its `import *` gives all that the script lacks."""
        imports = (each for each in ast.walk(statement) if isinstance(each, ast.ImportFrom))
        modules = [each.module or "" for each in imports if each.names[0].name == "*"]
        if not (modules := [each for each in modules if library_of(each)]):
            return []
        names = [each for each in ast.walk(self._tree) if isinstance(each, ast.Name)]
        assigned = names_in(each for each in names if isinstance(each.ctx, ast.Store))
        lacking = sorted(name for name in names_in(names) - assigned if not name.startswith("__"))
        return [_parsed(f"__import_all__({modules[-1]!r}, {lacking}, globals())", statement)]

    def passes_over(self, index: int, names: dict[str, Any]) -> bool:
        """Whether loading goes on after the error that this statement has just raised."""
        statement, error = self._statements[index], stand_ins.take_refusal() or sys.exception()
        if isinstance(error, NotKnownError):
            changes = self._effects.changes([statement])
            reached = self._effects.reached([statement])
            if error.cause.only_draws and _WAITS & {*map(name_of, reached)}:
                changes.altered.clear()  # It is the script's own game.
            _forget(changes, names, error.cause)
            _forget_in_other_scripts(error, names)
            return True
        if isinstance(error, ProtectedError):
            cause = Cause(f"a statement that sets this was passed over, since {error}")
            _forget(self._effects.changes([statement]), names, cause)
            return True
        if self._is_forgiving and error and self._forgives(statement, error, names):
            return True
        if isinstance(error, EndOfLoading):
            self._forget_what_is_set_later(index, names)
        return False

    def _forget_what_is_set_later(self, index: int, names: dict[str, Any]) -> None:
        """Between a question and its game, a script may go on to set up its agent.

        What depends on the person's answer is left as it is, since that is a default.
        """
        question, *later = self._statements[index:]
        if not isinstance(question, ast.Assign | ast.Expr):
            return
        if name_of(getattr(question.value, "func", question)) in self._effects.functions:
            return  # As in `main()`, which has the game inside it.
        answers = self._effects.changes([question]).assigned
        for statement in later:
            reached = self._effects.reached([statement])
            changes = self._effects.changes([statement], only_procedures=True)
            if any(isinstance(each, ast.While) for each in reached):
                return
            if {*map(name_of, reached)} & (_WAITS | answers):
                answers |= changes.assigned
            elif not isinstance(statement, ast.FunctionDef | ast.ClassDef):
                changes.assigned &= names.keys()
                why = f"this is set on line {statement.lineno}, after the script asks for input"
                _forget(changes, names, Cause(f"{why}. Set it above that"))

    def _forgives(self, statement: ast.stmt, error: BaseException, names: dict[str, Any]) -> bool:
        """Not in a definition, or an older version of the function would be played."""
        targets = names_in(getattr(statement, "targets", ()))
        is_definition = isinstance(statement, ast.FunctionDef | ast.ClassDef)
        if is_definition or any(inspect.isfunction(names.get(name)) for name in targets):
            return False
        if isinstance(error, KeyboardInterrupt) or not (trace := error.__traceback__):
            return False
        trace.tb_next = None  # The statement is to blame, not what it called.
        if isinstance(error, EndOfLoading):
            error = EOFError(*error.args or ["it waits for a person"]).with_traceback(trace)
            kernel.note_failure(names, describe_exception(error).removeprefix("EOFError: "))
            return True
        kernel.note_failure(names, said := describe_exception(error))
        if isinstance(error, SystemExit):
            return True
        changes = self._effects.changes([statement], only_procedures=True)
        changes.assigned &= names.keys()  # To use any other is a plain NameError.
        _forget(changes, names, Cause(f"a statement that sets this failed with {said}"))
        return True

    def only_drew(self, index: int, names: dict[str, Any], own: dict[str, Any]) -> bool:
        """Whether a function that lacks a value can end there, as the rest would change nothing."""
        function, error = self._procedures[index], sys.exception()
        changes, values = self._effects.changes_outside(function), names | own
        # A bare `raise` only passes an error on, as those that Arena has put in do.
        may_raise = any(getattr(each, "exc", None) for each in self._effects.reached(function.body))
        may_alter = any(_is_alterable(values.get(name)) for name in changes.altered)
        if may_raise or may_alter or changes.assigned:
            return False
        if is_drawing := isinstance(error, NotKnownError) and error.cause.only_draws:
            stand_ins.take_refusal()
        return is_drawing


def ended_early(module: ModuleType) -> bool:
    return _ENDED in vars(module)


def _forget(changes: Changes, names: dict[str, Any], cause: Cause) -> None:
    """Put stand-ins in the place of the values that are no longer known."""
    altered = {name for name in changes.altered if _is_alterable(names.get(name))}
    names |= {name: StandIn(f"{name}()", cause) for name in changes.assigned | altered}


def _forget_in_other_scripts(error: NotKnownError, names: dict[str, Any]) -> None:
    """The statement may have been in a function of a file beside the script."""
    for frame, _ in traceback.walk_tb(error.__traceback__):
        if frame.f_globals is not names and (script := _SCRIPTS.get(id(frame.f_globals))):
            for function in script._effects.functions.get(frame.f_code.co_name, ()):
                _forget(script._effects.changes_outside(function), frame.f_globals, error.cause)


def _is_alterable(value: object) -> bool:
    is_library_class = inspect.isclass(value) and not _is_scripts(value.__module__)
    return not (isinstance(value, _UNALTERABLE) or inspect.isroutine(value) or is_library_class)


def _is_scripts(module: str) -> bool:
    return module in sys.modules and id(vars(sys.modules[module])) in _SCRIPTS


def _stood_in_imports(script: ast.Module) -> dict[str, str]:
    """The names that it imports from libraries that can be stood in for, each with its library."""
    return {
        alias.asname or alias.name.partition(".")[0]: library
        for node in ast.walk(script)
        if isinstance(node, ast.Import | ast.ImportFrom)
        for alias in node.names
        if (library := library_of(getattr(node, "module", None) or alias.name))
    }


def _loop_in(node: ast.stmt) -> ast.While | None:
    if isinstance(node, ast.While):
        return node
    is_guarded = isinstance(node, ast.If) and "__name__" in ast.unparse(node.test)
    inside = node.body if isinstance(node, ast.If | ast.Try | ast.With) and not is_guarded else []
    return next(filter(None, map(_loop_in, inside)), None)


def _rewrite_try(node: ast.Try) -> None:
    """No `except` may catch Arena's own errors. But one that can do without a library is used."""
    handled = [each for handler in node.handlers for each in handler.body]
    calls = (each.value for each in handled if isinstance(each, ast.Expr))
    gives_up = any(isinstance(each, ast.Raise) for each in handled) or any(
        isinstance(call, ast.Call) and name_of(call.func) != "print" for call in calls
    )
    fallbacks = ast.Assign, ast.FunctionDef, ast.ImportFrom
    if not gives_up and any(isinstance(each, fallbacks) for each in handled):
        libraries = {*_stood_in_imports(ast.Module(node.body, [])).values()}
        for library in sorted(libraries.intersection(stand_ins.IF_MISSING)):
            node.body.insert(0, _parsed(f"__import__({library!r})", node))  # Never a stand-in.
    node.handlers[:0] = _parsed(_FIRST_IN_A_TRY, node).handlers


def _parsed(statement: str, place: ast.stmt) -> Any:
    """A new statement, on the first line of `place`."""
    (node,) = ast.parse(statement).body
    for each in ast.walk(node):
        vars(each).update(lineno=place.lineno, end_lineno=place.lineno)
        vars(each).update(col_offset=0, end_col_offset=0)
    return node


class _Keyboard(io.TextIOBase):
    def wait_for_a_person(self, *_: object, **__: object) -> NoReturn:
        raise EndOfLoading if stand_ins.is_loading() else EOFError("an agent cannot ask for input")

    read = readline = wait_for_a_person


@cache
def _set_the_stage() -> None:
    sys.stdin = keyboard = _Keyboard()
    os.environ |= {"MPLBACKEND": "Agg", "SDL_VIDEODRIVER": "dummy"}  # For libraries' own windows.
    vars(builtins).update(
        input=keyboard.wait_for_a_person,
        __import__=stand_ins.import_or_stand_in,
        __import_all__=_import_all,
        __leave_out_loop__=_leave_out_loop,
        __not_known__=NotKnownError,
        __raise_any_refusal__=stand_ins.raise_any_refusal,
        __script__=lambda: _SCRIPTS[id(sys._getframe(1).f_globals)],
        __uncatchable__=(EndOfLoading, NotKnownError, ProtectedError),
    )


def _import_all(module: str, lacking: list[str], names: dict[str, Any]) -> None:
    if stand_ins.is_replaced(module):
        for name in {*lacking} - names.keys() - vars(builtins).keys():
            names[name] = getattr(stand_ins.stand_in_for(module), name, None)


def _leave_out_loop() -> NoReturn:
    raise EndOfLoading("a loop that seems to be its own game")
