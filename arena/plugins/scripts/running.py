"""Running the top level of a script or a notebook, up to where its own game would begin.

The script is given stand-ins, which are placeholder objects, for libraries such as pygame. A
statement at the top level is skipped if it needs a real value from a stand-in, if it would write a
Python file or, in a notebook, if it fails. The variables that it would have changed then become
stand-ins too. So an agent that relies on one of them gets an error, and does not play with a wrong
value. If it is unclear whether a skipped statement mattered, the agent plays, with a warning.

A statement that waits for a person is skipped if a definition follows. Otherwise loading ends.
"""

import ast
import builtins
import inspect
import io
import os
import sys
import traceback
from collections.abc import Iterator
from functools import cache
from numbers import Number
from pathlib import Path
from types import ModuleType
from typing import Any, NoReturn

from arena.core.errors import Unavailable, describe_exception
from arena.core.user_code import is_user_file
from arena.plugins.scripts import libraries, side_effects, stand_ins
from arena.plugins.scripts.guards import (
    ProtectedError,
    ReachedOut,
    protecting_python_files,
    watch_scripts,
)
from arena.plugins.scripts.side_effects import Changes, changes_by, names_used_by, variables_in
from arena.plugins.scripts.stand_ins import EndOfLoading, NotKnownError, StandIn, WhyUnknown
from arena.plugins.syntax import is_future_import, name_of

MOST_SKIPPED_SHOWN = 3

# What has happened to a script is kept among its own variables, under these names.
_ENDED_EARLY, _SKIPPED = "__ended_early__", "__skipped__"

_SIGNS_OF_A_PERSON = {"input", "stdin", "event", "mainloop", "screen", *libraries.WINDOW_LIBRARIES}
"""The names which show that a script's loop is a game that a person plays or watches."""
_SIGNS_OF_A_GAME = {"board", "print", "random", "choice", "randint"}
"""The names which suggest that a script's loop plays a game, even with no person taking part."""
_SIGNS_OF_AN_EVENT_LOOP = {"event", "mouse", "mainloop"}
_WAYS_TO_GIVE_UP = {"exit", "_exit", "quit", "system", "subprocess", "pip", "install"}
_UNALTERABLE = Number, str, bytes, tuple, frozenset, range, type(None), StandIn, ModuleType

# The code that is added to a script. `Script.run` and `_prepare_process` define the names in it.
_AROUND_EACH_STATEMENT = """
try:
    __raise_any_refusal__()  # The script's statement is put before this line.
except BaseException:
    if not __can_skip__({index}, globals()):
        raise
"""
_FIRST_HANDLER_OF_EACH_TRY = """
try:
    pass
except __uncatchable__:
    raise
"""

_running: list[ModuleType] = []
"""The modules now being loaded: the user's script first, then the files that it is importing."""


class Script:
    """A user's file, rewritten so that loading can stop early or skip a top-level statement."""

    def __init__(self, tree: ast.Module, path: str, skips_failures: bool) -> None:
        """Rewrite a script's syntax tree, so that its game does not start, and compile it.

        `skips_failures` is for a notebook, which goes on loading past a statement that fails.
        """
        self._tree, self._skips_failures = tree, skips_failures
        self._file_name = Path(path).name
        nodes = [*ast.walk(tree)]
        self._functions = [node for node in nodes if isinstance(node, ast.FunctionDef)]
        ignored = {"board", *vars(builtins), *(each.name for each in self._functions)}
        self._needed = side_effects.globals_used_by(self._functions) - ignored
        """The global variables that the script's functions use, which its agent may need."""
        self._loop_warning = ""
        self._has_skipped_a_question = False
        self._remove_game_loop()
        libraries.import_really(path, _lines_that_need_real_imports(nodes))
        for node in nodes:
            if isinstance(node, ast.Try) and node.handlers:
                rewrite_try(node)
        body = [self._make_skippable(index, node) for index, node in enumerate(tree.body)]
        self._code = compile(ast.Module(body, []), path, "exec", dont_inherit=True)

    def run(self, module: ModuleType) -> None:
        """Run the script in `module`. From then on this process has no keyboard and no windows."""
        _prepare_process()
        vars(module)["__can_skip__"] = self._can_skip
        _running.append(module)
        with stand_ins.loading(), protecting_python_files(module):
            try:
                exec(self._code, vars(module))
                if self._loop_warning:
                    _warn(self._loop_warning)
            except (EndOfLoading, SystemExit):
                vars(module)[_ENDED_EARLY] = True
            finally:
                del vars(module)["__can_skip__"]
                _running.pop()

    def _remove_game_loop(self) -> None:
        """Remove the `while` loop in which a script seems to play its own game.

        That is the first loop after the last definition, not counting one that plainly fills a
        lookup table. A script also loses all that follows the loop. A notebook loses every such
        loop, but keeps its other statements.
        """
        body = self._tree.body
        definitions = [index for index, node in enumerate(body) if _is_definition(node)]
        for index in range(max(definitions, default=len(body)), len(body)):
            loop = _while_loop_in(body[index])
            if not loop or self._fills_a_table(loop):
                continue
            if not self._skips_failures:
                self._loop_warning = self._warning_about(loop, removed=body[index:])
                del body[index:]
                return
            body[index] = _new_statement("__leave_out_loop__()", loop)

    def _fills_a_table(self, loop: ast.While) -> bool:
        """Return whether a script's loop only fills in data for its functions, and is not a game.

        A loop may be a game if it uses a name such as `board`, if it assigns to a variable that the
        functions use, such as a turn counter, or if it calls functions that read what it changes.
        """
        changes = changes_by([loop], self._functions)
        tables = changes.altered & self._needed
        may_be_playing = (
            _SIGNS_OF_A_GAME & names_used_by(loop, self._functions)
            or changes.assigned & self._needed
            or tables & side_effects.variables_seen_by_calls(loop, self._functions)
        )
        return bool(tables) and not may_be_playing and not self._is_surely_a_game(loop)

    def _is_surely_a_game(self, loop: ast.While) -> bool:
        has_break = any(isinstance(node, ast.Break) for node in ast.walk(loop))
        is_endless = isinstance(loop.test, ast.Constant) and not has_break
        return is_endless or bool(_SIGNS_OF_A_PERSON & names_used_by(loop, self._functions))

    def _warning_about(self, loop: ast.While, removed: list[ast.stmt]) -> str:
        """Return a warning that a script's game loop, and all that follows it, has been removed.

        Return "" if the removed code changes no variable that the script's functions use, or if the
        loop is certainly a game.
        """
        changes = changes_by(removed, self._functions)
        changed = self._needed & (changes.assigned | changes.altered)
        if not changed or self._is_surely_a_game(loop):
            return ""
        return (
            f"a loop that seems to be its own game, and all after it ({self._file_name}, line "
            f"{loop.lineno}). If the agent needs what they do to {', '.join(sorted(changed))}, "
            "move that above the last definition"
        )

    def _make_skippable(self, index: int, statement: ast.stmt) -> ast.stmt:
        """Return a top-level statement wrapped in a `try`, so that a failure can be skipped."""
        is_docstring = isinstance(statement, ast.Expr) and isinstance(statement.value, ast.Constant)
        if is_docstring or is_future_import(statement):
            return statement
        wrapper: ast.Try = _new_statement(_AROUND_EACH_STATEMENT.format(index=index), statement)
        wrapper.body.insert(0, statement)
        return wrapper

    def _can_skip(self, index: int, variables: dict[str, Any]) -> bool:
        """Return whether a script can go on loading, now that one of its statements has failed.

        `index` is the statement's place in the script, and `variables` are the script's globals.
        Those whose values are no longer known are replaced by placeholders.
        """
        statement, error = self._tree.body[index], stand_ins.take_refusal() or sys.exception()
        if isinstance(error, NotKnownError | ProtectedError):
            return self._skip_refused(statement, error, variables)
        if self._skips_failures and error and self._skip_failed(statement, error, variables):
            return True
        if error and _is_a_missing_program(error):
            return self._skip_if_unneeded(statement, error, variables)
        later = self._tree.body[index + 1 :]
        if isinstance(error, ReachedOut):
            _warn(f"{error} ({self._file_name}, line {statement.lineno})")
        if type(error) in (EndOfLoading, ReachedOut) and any(map(_is_definition, later)):
            self._skip_question(statement, variables)
            return True
        if isinstance(error, EndOfLoading):
            _forget_later_settings(later, variables)
        elif self._has_skipped_a_question and isinstance(error, Exception):
            return self._skip_failed(statement, error, variables)  # It may have needed the answer.
        return False

    def _skip_question(self, statement: ast.stmt, variables: dict[str, Any]) -> None:
        """Skip a statement that waits for a person, such as `name = input()`.

        A variable that it would have set keeps its earlier value, or else becomes a placeholder.
        """
        self._has_skipped_a_question = True
        unset = self._changes_by(statement).assigned - variables.keys()
        why = f"this needs the answer that line {statement.lineno} of {self._file_name} waits for"
        _replace_by_stand_ins(Changes(unset, set()), variables, WhyUnknown(why))

    def _skip_refused(
        self, statement: ast.stmt, error: NotKnownError | ProtectedError, variables: dict[str, Any]
    ) -> bool:
        """Skip a statement that needed a placeholder's real value, or tried to alter a Python file.

        The variables that it would have changed become placeholders too. Return False if it is not
        safe to skip the statement.
        """
        if isinstance(error, NotKnownError) and _was_in_another_file(error, variables):
            return False  # There is no telling what it has left undone there.
        changes = self._changes_by(statement)
        mentioned = names_used_by(statement, self._functions)
        is_its_game = bool(_SIGNS_OF_AN_EVENT_LOOP & mentioned)
        if is_its_game:
            changes.altered.clear()
        why = error.why if isinstance(error, NotKnownError) else WhyUnknown(str(error))
        _replace_by_stand_ins(changes, variables, why)
        may_alter_more = any(_is_alterable(variables.get(n)) for n in mentioned & self._needed)
        if may_alter_more and not is_its_game:
            _warn(_describe_at_statement(error))
        return True

    def _skip_if_unneeded(
        self, statement: ast.stmt, error: BaseException, variables: dict[str, Any]
    ) -> bool:
        """Skip a failed statement, or return False if the script's functions use what it sets."""
        changes = self._changes_by(statement)
        if _is_definition(statement) or self._needed & (changes.assigned | changes.altered):
            return False
        description = _describe_at_statement(error)
        _warn(description)
        why = WhyUnknown(f"a statement that sets this failed with {description}")
        _replace_by_stand_ins(changes, variables, why)
        return True

    def _skip_failed(
        self, statement: ast.stmt, error: BaseException, variables: dict[str, Any]
    ) -> bool:
        """Skip a statement that has failed. Return False if that is not safe.

        It is not safe to skip a definition, as an older version of the function might be played.
        """
        targets = variables_in(getattr(statement, "targets", ()))
        redefines_a_function = any(inspect.isfunction(variables.get(name)) for name in targets)
        if _is_definition(statement) or redefines_a_function:
            return False
        if isinstance(error, KeyboardInterrupt | Unavailable):
            return False
        if isinstance(error, EndOfLoading):
            waiting = EOFError(*error.args or ["it waits for a person"])
            description = _describe_at_statement(waiting.with_traceback(error.__traceback__))
            note_skipped(variables, description.removeprefix("EOFError: "))
            return True
        description = _describe_at_statement(error)
        note_skipped(variables, description)
        if not isinstance(error, SystemExit):
            changes = self._changes_by(statement)
            changes.assigned.intersection_update(variables)  # Any other gives a plain NameError.
            why = WhyUnknown(f"a statement that sets this failed with {description}")
            _replace_by_stand_ins(changes, variables, why)
        return True

    def _changes_by(self, statement: ast.stmt) -> Changes:
        """Return the variables that a statement of the script may change.

        Functions that are called only for their answer, such as the agent itself, are taken to
        change nothing.
        """
        functions = [f for f in self._functions if not side_effects.is_called_for_its_answer(f)]
        return changes_by([statement], functions)


def ended_early(module: ModuleType) -> bool:
    """Return whether a script stopped loading because it asked for input or tried to exit."""
    return _ENDED_EARLY in vars(module)


def note_skipped(variables: dict[str, Any], description: str) -> None:
    """Record that some of a script's code was not run. `variables` are the script's globals."""
    variables.setdefault(_SKIPPED, []).append(description)


def skipped_statements(module: ModuleType) -> str:
    """Describe a script's statements that were skipped and could matter. Return "" if none was."""
    descriptions = vars(module).get(_SKIPPED, [])
    shown, not_shown = descriptions[:MOST_SKIPPED_SHOWN], descriptions[MOST_SKIPPED_SHOWN:]
    return "; ".join(shown) + (f"; and {len(not_shown)} more" if not_shown else "")


def _warn(description: str) -> None:
    """Record a warning for the user that a statement was skipped while their script loaded.

    The warning is kept with the main script, even if the statement is in a file that it imports.
    """
    note_skipped(vars(_running[0]), description)


def _describe_at_statement(error: BaseException) -> str:
    """Return a description of an error that points to the script's top-level statement.

    It gives that statement's line, even if the error arose in a function that the statement called.
    """
    if error.__traceback__:
        error.__traceback__.tb_next = None
    return describe_exception(error)


def _replace_by_stand_ins(changes: Changes, variables: dict[str, Any], why: WhyUnknown) -> None:
    """Replace each variable that a skipped statement would have changed by a placeholder.

    The placeholder raises an error if its value is needed, so that no agent uses a wrong value.
    """
    altered = {name for name in changes.altered if _is_alterable(variables.get(name))}
    variables |= {name: StandIn(f"{name}()", why) for name in changes.assigned | altered}


def _is_alterable(value: object) -> bool:
    """Return whether a value is data that can be changed in place, such as a list."""
    is_code = inspect.isroutine(value) or inspect.isclass(value)
    return not (is_code or isinstance(value, _UNALTERABLE))


def _forget_later_settings(unreached: list[ast.stmt], variables: dict[str, Any]) -> None:
    """Mark as unknown each constant that a script would have changed after its loading has ended.

    A script may set `DEPTH = 2`, ask for the player's name, and only then set `DEPTH = 6`. So that
    its agent does not play at the wrong depth, `DEPTH` becomes a placeholder, which raises an error
    if its value is needed.
    """
    for node in unreached:
        if isinstance(node, ast.Assign) and isinstance(node.value, ast.Constant):
            set_before = variables_in(node.targets) & variables.keys()
            stale = {name for name in set_before if repr(variables[name]) != repr(node.value.value)}
            why = f"this is set on line {node.lineno}, after the script asks for input"
            _replace_by_stand_ins(
                Changes(stale, set()), variables, WhyUnknown(f"{why}. Set it above that")
            )


def _was_in_another_file(error: BaseException, variables: dict[str, Any]) -> bool:
    """Return whether an error has come through one of the user's files other than the script."""
    files = {frame.f_code.co_filename for frame, _ in traceback.walk_tb(error.__traceback__)}
    return any(map(is_user_file, files - {variables["__file__"]}))


def _is_a_missing_program(error: BaseException) -> bool:
    """Return whether an error says that a program to be started, such as Stockfish, is not there.

    A missing file of data is another matter: an agent might play on without what it has learned.
    """
    modules = {each.f_globals.get("__name__") for each, _ in traceback.walk_tb(error.__traceback__)}
    return isinstance(error, FileNotFoundError) and "subprocess" in modules


def _is_definition(statement: ast.stmt) -> bool:
    return isinstance(statement, ast.FunctionDef | ast.ClassDef)


def _while_loop_in(statement: ast.stmt) -> ast.While | None:
    """Return the statement if it is a `while` loop, or else the first such loop in it, or None.

    Only the bodies of `if`, `try` and `with` statements are searched.
    """
    if isinstance(statement, ast.While):
        return statement
    if isinstance(statement, ast.If) and "__name__" in ast.unparse(statement.test):
        return None  # What is under `if __name__ == "__main__"` is not run in any case.
    if isinstance(statement, ast.If | ast.Try | ast.With):
        return next(filter(None, map(_while_loop_in, statement.body)), None)
    return None


def rewrite_try(node: ast.Try) -> None:
    """Rewrite a script's `try` so that it cannot catch the errors with which Arena steers it."""
    node.handlers[:0] = _new_statement(_FIRST_HANDLER_OF_EACH_TRY, node).handlers


def _lines_that_need_real_imports(nodes: list[ast.AST]) -> Iterator[int]:
    """Yield the lines of a script on which a missing library must not become a placeholder.

    A script's own fallback is better than a placeholder. And a placeholder cannot refuse to answer
    `cell is EMPTY`, so a name that is tested in that way has to be real.
    """
    tested = variables_in(
        side
        for node in nodes
        if isinstance(node, ast.Compare) and isinstance(node.ops[0], ast.Is | ast.IsNot)
        for side in (node.left, *node.comparators)
    )
    for node in nodes:
        if isinstance(node, ast.Try) and _has_fallback(node):
            for statement in node.body:
                yield from range(statement.lineno, (statement.end_lineno or 0) + 1)
        elif isinstance(node, ast.ImportFrom) and any(
            (alias.asname or alias.name) in tested for alias in node.names
        ):
            yield node.lineno


def _has_fallback(node: ast.Try) -> bool:
    """Return whether a script's `try` imports something, and can do without it.

    It cannot if its `except` gives up or installs the library, or if all it does is to complain.
    """
    imports = [each for each in node.body if isinstance(each, ast.Import | ast.ImportFrom)]
    handling = [each for handler in node.handlers for each in ast.walk(handler)]
    if any(isinstance(each, ast.Raise) or name_of(each) in _WAYS_TO_GIVE_UP for each in handling):
        return False
    statements = [statement for handler in node.handlers for statement in handler.body]
    only_complains = imports == node.body and all(isinstance(s, ast.Expr) for s in statements)
    return bool(imports) and not only_complains


def _new_statement(code: str, place: ast.stmt) -> Any:
    """Parse and return one statement for Arena to add to a user's script.

    It is given the line number of `place`, which is one of the script's own statements.
    """
    (statement,) = ast.parse(code).body
    for node in ast.walk(statement):
        vars(node).update(lineno=place.lineno, end_lineno=place.lineno)
        vars(node).update(col_offset=0, end_col_offset=0)
    return statement


class _NoKeyboard(io.TextIOBase):
    """A replacement for standard input, so that a user's script never waits for a person to type.

    Reading it while the script loads ends the loading. Reading it during a game raises `EOFError`.
    """

    def wait_for_a_person(self, *_: object, **__: object) -> NoReturn:
        raise EndOfLoading if stand_ins.is_loading() else EOFError("an agent cannot ask for input")

    read = readline = wait_for_a_person


@cache
def _prepare_process() -> None:
    """Make sure that no script in this process can read the keyboard or open a window.

    Also define the built-in names that are used by the code which Arena adds to each script.
    """
    watch_scripts()
    sys.stdin = keyboard = _NoKeyboard()
    os.environ |= {"MPLBACKEND": "Agg", "SDL_VIDEODRIVER": "dummy"}  # For libraries' own windows.
    vars(builtins).update(
        input=keyboard.wait_for_a_person,
        __import__=libraries.import_or_stand_in,
        __leave_out_loop__=_leave_out_loop,
        __raise_any_refusal__=stand_ins.raise_any_refusal,
        __uncatchable__=(EndOfLoading, NotKnownError, ProtectedError),
    )


def _leave_out_loop() -> NoReturn:
    raise EndOfLoading("a loop that seems to be its own game")
