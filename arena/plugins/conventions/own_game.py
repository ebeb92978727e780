"""Running a program's own game on trial, to see how it calls its agent.

The top level of a file is run again, as the main program, in the module that is already loaded. Its
functions and classes are not defined again, so those that are seen are the ones that Arena calls.
Arena is the person, and tries the game's other settings in further runs.
"""

import __future__

import ast
import builtins
import os
import re
import sys
import threading
import warnings
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager, redirect_stdout
from functools import cache
from importlib import import_module
from itertools import islice
from pathlib import Path
from types import CodeType, FrameType, FunctionType, ModuleType
from typing import Any

from arena.core.game import Game
from arena.core.source import FileSource, Source
from arena.core.user_code import is_user_file
from arena.plugins.calling import accepts
from arena.plugins.conventions.clicking import Clicker
from arena.plugins.conventions.long_searches import SearchCutter
from arena.plugins.conventions.outline import modules_of
from arena.plugins.conventions.person import Keyboard, Person, Plan
from arena.plugins.conventions.project import starting_files
from arena.plugins.conventions.recording import Recorder, SeenGame
from arena.plugins.conventions.trials import OnReturn, OutOfWork, Stopped, Trials
from arena.plugins.scripts.guards import sealed
from arena.plugins.scripts.running import rewrite_try
from arena.plugins.scripts.stand_ins import NotKnownError, take_refusal
from arena.plugins.scripts.window import visited_by
from arena.plugins.syntax import is_future_import, parse_or_empty
from arena.processes import audit

WORK_FOR_ALL_GAMES = 2_500_000
WORK_FOR_A_GAME = 1_200_000
_WORK_WITHOUT_NEWS = 500_000
"""A game is stopped once it has run so many lines without a call that is worth recording."""
_WORK_FOR_AN_IMPORT = 400_000
_MOST_ENTRIES = 4
_MOST_RUNS_OF_A_FILE = 20
_MOST_GAMES = 6
_MAIN_FUNCTION = re.compile(r"main|(play|run|start)(_?game)?|game(_?loop)?", re.I)

_own_files: set[str] = set()
"""While a program's games are watched, this holds the only files of a user that may run."""


def watch_own_game(module: ModuleType, source: Source, game: Game) -> list[SeenGame]:
    """Run the game that comes with a loaded program, and return what was seen, likeliest first.

    There is one game for each mode and seat that Arena reached. The list is empty if none called a
    function of the agent's file. This runs the user's code, so it belongs in a host process.
    """
    if not isinstance(source, FileSource) or not game.layout:
        return []
    watcher = _Watcher(module, source, game)
    games: list[SeenGame] = []
    with _running_only(source):
        for entry in watcher.entries():
            games += watcher.games_of(entry)
            if any(_promise(each)[0] and any(c.turn for c in each.calls) for each in games):
                break
    return sorted(games, key=_promise, reverse=True)


def _promise(seen: SeenGame) -> tuple[bool, bool]:
    """Tell whether the agent's file was seen to search, and whether the game then went on."""
    own = [each for each in seen.calls if each.module == seen.modules[0].__name__]
    searches = [each for each in own if each.is_searching and not each.asks_person]
    return bool(searches), any(each.after for each in searches)


class _Watcher:
    """Runs the games of one program, for as long as its work lasts."""

    def __init__(self, module: ModuleType, source: FileSource, game: Game) -> None:
        self._module, self._source, self._game = module, source, game
        self._runs = self._work = 0
        self._cuts_searches = True

    def entries(self) -> Iterator[ModuleType]:
        """Yield the modules that may be the main program. Each is imported when its turn comes."""
        yield self._module
        for path, name in islice(starting_files(self._source).items(), _MOST_ENTRIES):
            self._runs = 0
            if self._has_work_left() and (entry := self._import(path, name)):
                yield entry

    def _import(self, path: Path, name: str) -> ModuleType | None:
        """Import one of the project's files on trial, as far as its own game."""
        if self._source.place.root_is_package:
            name = f"{self._module.__name__.partition('.')[0]}.{name}"
        keyboard = builtins.input  # The loader has its own way with a script that asks a question.

        def load() -> ModuleType:
            builtins.input = keyboard
            return import_module(name)

        files = [file.path for file in self._source.files]
        with Trials(self._loaded_modules(), other_files=files) as trials, sealed():
            entry: ModuleType | None = trials.run(load, _WORK_FOR_AN_IMPORT).value
        self._work += trials.work
        return entry if getattr(entry, "__file__", None) == str(path) else None

    def _loaded_modules(self) -> tuple[ModuleType, ...]:
        modules = modules_of(self._module, self._source)
        return tuple(each for each in modules if each is self._module or each.__spec__)

    def games_of(self, entry: ModuleType) -> list[SeenGame]:
        """Return the games that come of running one file as the main program."""
        self._modules = self._loaded_modules()
        with Trials(self._modules) as self._trials:
            return [*self._explore(entry)]

    def _explore(self, entry: ModuleType) -> Iterator[SeenGame]:
        """Run a file, and again for each setting that its game offers."""
        statements = _top_level_of(entry)
        plans, tried, count = [Plan()], [], 0
        for plan in plans:
            if count == _MOST_GAMES or not self._has_work_left():
                return
            seen, person = self._run_until_accepted(entry, statements, plan)
            settings = [each for each in seen.answers if not each.is_move]
            if settings in tried:
                continue
            tried.append(settings)
            plans += person.other_plans()
            if any(call.module == self._modules[0].__name__ for call in seen.calls):
                count += 1
                yield seen

    def _has_work_left(self) -> bool:
        return self._runs < _MOST_RUNS_OF_A_FILE and self._work < WORK_FOR_ALL_GAMES

    def _run_until_accepted(
        self, entry: ModuleType, statements: Sequence[CodeType], plan: Plan
    ) -> tuple[SeenGame, Person]:
        """Run a game, and again with other answers if one ends the program before its time."""
        runs = []
        while True:
            seen, person, was_stopped = self._run(entry, statements, plan)
            runs.append((seen, person))
            is_cut = any(call.was_shortened and not call.after for call in seen.calls)
            if seen.error and is_cut and self._cuts_searches:  # The cut may have broken it.
                self._cuts_searches = False
                continue
            has_gone_far = person.moves > 1 or (_promise(seen)[1] and not seen.error)
            if was_stopped or has_gone_far or not person.blame_last_answer(seen.error):
                break
            if not self._has_work_left():
                break
        return max(reversed(runs), key=lambda run: (_promise(run[0]), run[1].moves))

    def _run(
        self, entry: ModuleType, statements: Sequence[CodeType], plan: Plan
    ) -> tuple[SeenGame, Person, bool]:
        """Run a game once. Return what was seen, the person, and whether Arena stopped it."""
        work = self._trials.work_of_this_trial
        recorder = Recorder(self._modules, work)
        cutter = SearchCutter(recorder.note_shortening)
        person = Person(self._game, self._modules, recorder, plan, self._runs, cutter.note_waiting)
        last_news = 0

        def watch(frame: FrameType) -> OnReturn | None:
            nonlocal last_news
            work_so_far = work()
            on_return = cutter.watch(frame, work_so_far) if self._cuts_searches else None
            if recorder.enter(frame):
                last_news = work_so_far
                return recorder.leave
            if work_so_far > last_news + _WORK_WITHOUT_NEWS:
                raise OutOfWork("it takes too long")
            return on_return

        def play() -> None:
            with _as_main_program(entry, self._modules, person):
                for statement in statements:
                    try:
                        exec(statement, vars(entry))
                    except NotKnownError:  # It was most likely drawing something.
                        take_refusal()

        try:
            trial = self._trials.run(play, WORK_FOR_A_GAME, seed=self._runs, watch=watch)
        finally:
            cutter.restore()
        self._runs += 1
        calls = recorder.finish()
        self._work += work() + recorder.work + person.work
        was_stopped = isinstance(trial.error, Stopped)
        error = None if isinstance(trial.error, Stopped | SystemExit) else trial.error
        seen = SeenGame(entry.__name__, self._modules, calls, person.answers(), error)
        return seen, person, was_stopped


@contextmanager
def _as_main_program(
    entry: ModuleType, modules: Sequence[ModuleType], person: Person
) -> Iterator[None]:
    """Within a `with` block, give a program a person, an empty command line and only one thread."""
    changes: list[tuple[object, str, object]] = [
        (builtins, "input", person.type),
        (sys, "stdin", Keyboard(person.type)),
        (sys, "argv", [str(entry.__file__)]),
        (sys, "path", [*sys.path]),
        (threading.Thread, "start", _run_at_once),
        (threading.Condition, "wait", _wait_in_vain),
        (threading.Thread, "join", lambda *_, **__: None),
    ]
    with ExitStack() as stack:
        for holder, name, value in changes:
            stack.callback(setattr, holder, name, getattr(holder, name))
            setattr(holder, name, value)
        stack.enter_context(redirect_stdout(person.screen))
        stack.enter_context(visited_by(Clicker(person)))
        yield


def _run_at_once(thread: threading.Thread) -> None:
    """Act as `Thread.start`, in the same way every time. A library's thread never runs."""
    is_own = is_user_file(sys._getframe(1).f_code.co_filename)
    if is_own and not isinstance(thread, threading.Timer):
        thread.run()


def _wait_in_vain(_: threading.Condition, timeout: float | None = None) -> bool:
    """Act as `Condition.wait`, by which events and queues wait, when no other thread will run."""
    if timeout is None:
        raise Stopped("it waits for another thread")
    return False


@cache
def _guard_other_files() -> None:
    """Begin to check which files a game runs. This cannot be undone."""
    audit.listen(["exec"], _refuse_another_file)


def _refuse_another_file(_: str, arguments: tuple[Any, ...]) -> None:
    """Stop a game that finds a file to run by itself, as a teacher's runs each student's."""
    file = getattr(arguments[0], "co_filename", "")
    if _own_files and file not in _own_files and os.path.isfile(file) and is_user_file(file):
        raise Stopped(f"it runs {Path(file).name}, which is not known to be part of it")


@contextmanager
def _running_only(source: FileSource) -> Iterator[None]:
    """Within a `with` block, let no Python file of a user run but those of one source."""
    _guard_other_files()
    _own_files.update(str(file.path) for file in source.files)
    try:
        yield
    finally:
        _own_files.clear()


def _top_level_of(module: ModuleType) -> list[CodeType]:
    """Compile each statement of a module's file, except those that define what it has already."""
    path = str(module.__file__)
    tree = parse_or_empty(Path(path))
    flags = 0
    statements = []
    for statement in tree.body:
        if is_future_import(statement):
            flags = __future__.annotations.compiler_flag
        elif not _is_defined(statement, vars(module)):
            statements.append(_as_in_main_program(statement))
    statements += _calls_of_main(tree, vars(module))
    with warnings.catch_warnings(action="ignore"):
        return [compile(ast.Module([each], []), path, "exec", flags, True) for each in statements]


def _calls_of_main(tree: ast.Module, variables: dict[str, Any]) -> list[ast.stmt]:
    """Return a call of a function such as `main`, if a file has one but leaves it to its user."""
    used = {node.id for node in ast.walk(tree) if isinstance(node, ast.Name)}
    return [
        ast.parse(f"{name}()").body[0]
        for name, value in variables.items()
        if _MAIN_FUNCTION.fullmatch(name) and name not in used and type(value) is FunctionType
        if value.__globals__ is variables and accepts(value, [], {})
    ][:1]


def _is_defined(statement: ast.stmt, variables: dict[str, Any]) -> bool:
    """Tell whether a statement makes a function or a class that is among some variables."""
    match statement:
        case ast.FunctionDef(name) | ast.AsyncFunctionDef(name) | ast.ClassDef(name):
            return name in variables
        case ast.Assign([ast.Name(name)], ast.Call()):  # As in `Cell = namedtuple(...)`.
            return issubclass(type(variables.get(name)), type)
    return False


def _as_in_main_program(statement: ast.stmt) -> ast.stmt:
    """Alter a statement so that `__name__` is "__main__", and no `try` hides a stop."""
    for node in [*ast.walk(statement)]:
        if isinstance(node, ast.Try) and node.handlers:
            rewrite_try(node)
        elif isinstance(node, ast.Compare):
            node.left, *node.comparators = map(_named_main, (node.left, *node.comparators))
    return statement


def _named_main(node: ast.expr) -> ast.expr:
    is_the_name = isinstance(node, ast.Name) and node.id == "__name__"
    return ast.copy_location(ast.Constant("__main__"), node) if is_the_name else node
