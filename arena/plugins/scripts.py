"""Loading a script or a notebook for its functions, without starting its own game.

A statement at the top level may have to be passed over: it needs a value from a stand-in, it would
write a Python file or, in a notebook, it fails. Whatever it would have changed then becomes a
stand-in too, so that an agent which relies on it is refused, and does not play with a wrong value.
Where it is in doubt whether a statement mattered, the agent plays, with a warning.
"""

import ast
import builtins
import inspect
import io
import os
import sys
import traceback
from functools import cache
from numbers import Number
from pathlib import Path
from types import ModuleType
from typing import Any, NoReturn

from arena.core.errors import Unavailable, describe_exception
from arena.core.ownership import is_users
from arena.plugins import effects, kernel, stand_ins
from arena.plugins.effects import Changes, changes_by, name_of, names_in, names_used_by
from arena.plugins.protecting import ProtectedError, protecting_python_files
from arena.plugins.stand_ins import Cause, EndOfLoading, NotKnownError, StandIn, library_of
from arena.plugins.syntax import is_from_future

_ENDED = "__ended_early__"
_INTERACTIVE = {"input", "stdin", "event", "mainloop", "screen", *stand_ins.WINDOWS}
"""A loop that uses one of these names is played by a person, or watched by one."""
_SIGNS_OF_A_GAME = {"board", "print", "random", "choice", "randint"}
"""A loop that uses one of these names may be playing by itself."""
_UNALTERABLE = Number, str, bytes, tuple, frozenset, range, type(None), StandIn, ModuleType

# What is put round a script's statements. The names are set by `run` and `_set_the_stage`.
_ROUND_A_STATEMENT = """
try:
    __raise_any_refusal__()
except BaseException:
    if not __passes_over__({index}, globals()):
        raise
"""
_FIRST_IN_A_TRY = """
try:
    pass
except __uncatchable__:
    raise
"""

_running: list[ModuleType] = []
"""The script that is being loaded, and then the files that it is importing."""


class Script:
    def __init__(self, tree: ast.Module, path: str, is_forgiving: bool) -> None:
        """If it `is_forgiving`, it is a notebook that goes on past a statement that fails."""
        self._tree, self._is_forgiving = tree, is_forgiving
        nodes = [*ast.walk(tree)]
        self._functions = [node for node in nodes if isinstance(node, ast.FunctionDef)]
        self._used = effects.globals_used_by(self._functions) - {"board", *vars(builtins)}
        self._used -= {each.name for each in self._functions}
        self._file_name, self._doubt = Path(path).name, ""
        self._leave_out_its_game()
        for node in nodes:
            if isinstance(node, ast.Try) and node.handlers:
                _rewrite_try(node)
        body = [self._guarded(index, node) for index, node in enumerate(tree.body)]
        self._code = compile(ast.Module(body, []), path, "exec", dont_inherit=True)

    def run(self, module: ModuleType) -> None:
        """This process is given over to scripts from then on."""
        _set_the_stage()
        vars(module)["__passes_over__"] = self._passes_over
        _running.append(module)
        with stand_ins.loading(), protecting_python_files(module):
            try:
                exec(self._code, vars(module))
                if self._doubt:
                    _warn(self._doubt)
            except (EndOfLoading, SystemExit):
                vars(module)[_ENDED] = True
            finally:
                del vars(module)["__passes_over__"]
                _running.pop()

    def _leave_out_its_game(self) -> None:
        """That is the first loop after the last definition, unless it plainly fills a table."""
        body = self._tree.body
        defined = (at for at, n in enumerate(body) if isinstance(n, ast.FunctionDef | ast.ClassDef))
        for at in range(max(defined, default=len(body)), len(body)):
            if not (loop := _loop_in(body[at])) or self._fills_a_table(loop):
                continue
            if not self._is_forgiving:
                self._doubt = self._doubt_about(loop, body[at:])
                del body[at:]
                return
            body[at] = _parsed("__leave_out_loop__()", loop)

    def _fills_a_table(self, loop: ast.While) -> bool:
        """Whether the loop only alters what the functions read, and shows no sign of playing.

        A game counts its turns in a variable, or calls functions that look at what it changes.
        """
        changes = changes_by([loop], self._functions)
        tables = changes.altered & self._used
        looked_at = effects.seen_by_functions(loop, self._functions)
        signs = _SIGNS_OF_A_GAME & names_used_by(loop, self._functions)
        may_play = signs or changes.assigned & self._used or tables & looked_at
        return bool(tables) and not may_play and not self._is_surely_a_game(loop)

    def _is_surely_a_game(self, loop: ast.While) -> bool:
        has_exit = any(isinstance(each, ast.Break) for each in ast.walk(loop))
        is_endless = isinstance(loop.test, ast.Constant) and not has_exit
        return is_endless or bool(_INTERACTIVE & names_used_by(loop, self._functions))

    def _doubt_about(self, loop: ast.While, left_out: list[ast.stmt]) -> str:
        """A warning, if the functions use something that the statements left out would change."""
        changes = changes_by(left_out, self._functions)
        changed = self._used & (changes.assigned | changes.altered)
        if not changed or self._is_surely_a_game(loop):
            return ""
        return (
            f"a loop that seems to be its own game, and all after it ({self._file_name}, line "
            f"{loop.lineno}). If the agent needs what they do to {', '.join(sorted(changed))}, "
            "move that above the last definition"
        )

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

    def _passes_over(self, index: int, names: dict[str, Any]) -> bool:
        """Whether loading goes on after the error that this statement has just raised."""
        statement, error = self._tree.body[index], stand_ins.take_refusal() or sys.exception()
        if isinstance(error, NotKnownError | ProtectedError):
            if isinstance(error, NotKnownError) and _was_in_another_file(error, names):
                return False  # What it leaves undone there cannot be told.
            changes = self._changes_by(statement)
            mentioned = names_used_by(statement, self._functions)
            if is_its_game := bool({"event", "mouse", "mainloop"} & mentioned):
                changes.altered.clear()
            cause = error.cause if isinstance(error, NotKnownError) else Cause(str(error))
            _forget(changes, names, cause)
            in_doubt = any(_is_alterable(names.get(name)) for name in mentioned & self._used)
            if in_doubt and not is_its_game:
                _warn(_describe_at_statement(error))
            return True
        if self._is_forgiving and error and self._forgives(statement, error, names):
            return True
        if isinstance(error, EndOfLoading):
            _forget_later_settings(self._tree.body[index + 1 :], names)
        return False

    def _changes_by(self, statement: ast.stmt) -> Changes:
        """To try the agent out changes nothing that matters, though it may fill a cache."""
        return changes_by([statement], [f for f in self._functions if not effects.only_answers(f)])

    def _forgives(self, statement: ast.stmt, error: BaseException, names: dict[str, Any]) -> bool:
        """Not in a definition, or an older version of the function would be played."""
        targets = names_in(getattr(statement, "targets", ()))
        is_definition = isinstance(statement, ast.FunctionDef | ast.ClassDef)
        if is_definition or any(inspect.isfunction(names.get(name)) for name in targets):
            return False
        if isinstance(error, KeyboardInterrupt | Unavailable):
            return False
        if isinstance(error, EndOfLoading):
            waits = EOFError(*error.args or ["it waits for a person"])
            said = _describe_at_statement(waits.with_traceback(error.__traceback__))
            kernel.note_failure(names, said.removeprefix("EOFError: "))
            return True
        kernel.note_failure(names, said := _describe_at_statement(error))
        if isinstance(error, SystemExit):
            return True
        changes = self._changes_by(statement)
        changes.assigned.intersection_update(names)  # To use any other is a plain NameError.
        _forget(changes, names, Cause(f"a statement that sets this failed with {said}"))
        return True


def ended_early(module: ModuleType) -> bool:
    return _ENDED in vars(module)


def _describe_at_statement(error: BaseException) -> str:
    """The statement is to blame, not what it called."""
    if error.__traceback__:
        error.__traceback__.tb_next = None
    return describe_exception(error)


def _warn(description: str) -> None:
    """Tell the user of a statement that was not run, even if it is in an imported file."""
    kernel.note_failure(vars(_running[0]), description)


def _forget(changes: Changes, names: dict[str, Any], cause: Cause) -> None:
    """Put stand-ins in the place of the values that are no longer known."""
    altered = {name for name in changes.altered if _is_alterable(names.get(name))}
    names |= {name: StandIn(f"{name}()", cause) for name in changes.assigned | altered}


def _is_alterable(value: object) -> bool:
    is_code = inspect.isroutine(value) or inspect.isclass(value)
    return not (is_code or isinstance(value, _UNALTERABLE))


def _forget_later_settings(unreached: list[ast.stmt], names: dict[str, Any]) -> None:
    """A script may ask for a name, and only then set a depth that it had set before."""
    for node in unreached:
        if isinstance(node, ast.Assign) and isinstance(node.value, ast.Constant):
            earlier = names_in(node.targets) & names.keys()
            stale = {name for name in earlier if repr(names[name]) != repr(node.value.value)}
            why = f"this is set on line {node.lineno}, after the script asks for input"
            _forget(Changes(stale, set()), names, Cause(f"{why}. Set it above that"))


def _was_in_another_file(error: BaseException, names: dict[str, Any]) -> bool:
    files = {frame.f_code.co_filename for frame, _ in traceback.walk_tb(error.__traceback__)}
    return any(map(is_users, files - {names["__file__"]}))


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
        imports = [each for each in node.body if isinstance(each, ast.Import | ast.ImportFrom)]
        libraries = {library_of(getattr(i, "module", "") or i.names[0].name) for i in imports}
        for library in (each for each in stand_ins.IF_MISSING if each in libraries):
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
        __raise_any_refusal__=stand_ins.raise_any_refusal,
        __uncatchable__=(EndOfLoading, NotKnownError, ProtectedError),
    )


def _import_all(module: str, lacking: list[str], names: dict[str, Any]) -> None:
    if stand_ins.is_replaced(module):
        for name in {*lacking} - names.keys() - vars(builtins).keys():
            names[name] = getattr(stand_ins.stand_in_for(module), name, None)


def _leave_out_loop() -> NoReturn:
    raise EndOfLoading("a loop that seems to be its own game")
