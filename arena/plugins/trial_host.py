"""The process in which a user's program is tried, to find or to check how it is called.

Trying a program runs its code with arguments that it may not expect. So this process plays no game,
and is thrown away. `agents.trying` starts it, and keeps what it reports.
"""

import inspect
import json
import sys
from collections.abc import Callable, Iterable, Sequence
from concurrent.futures import Executor, Future, ProcessPoolExecutor, ThreadPoolExecutor
from contextlib import suppress
from copy import deepcopy
from dataclasses import replace
from functools import partial
from importlib import import_module
from pathlib import Path
from types import ModuleType
from typing import Any

from arena.core.agent import Context, ForfeitError
from arena.core.errors import InputError, Unavailable, describe_exception
from arena.core.game import Game
from arena.core.limits import Limits
from arena.core.position import Position, canonical_move
from arena.core.source import File, FileSource, Options, Source
from arena.plugins.calling import accepts
from arena.plugins.conventions.convention import Convention
from arena.plugins.conventions.finding import find_convention
from arena.plugins.conventions.playing.named import NAMED
from arena.plugins.conventions.playing.options import with_options
from arena.plugins.conventions.playing.wording import in_words
from arena.plugins.conventions.positions.evidence import Evidence, TrialQuestion
from arena.plugins.conventions.positions.questions import questions_for
from arena.plugins.conventions.program.outline import ProgramOutline, modules_of
from arena.plugins.conventions.program.quotations import own_call
from arena.plugins.conventions.trying.containment import Stopped
from arena.plugins.conventions.trying.trials import Trials
from arena.plugins.dependency_audit import DependencyAudit
from arena.plugins.fresh_games.seeding import GENERATORS
from arena.plugins.host import become_host
from arena.plugins.interfaces import adapt_convention, adapt_interface, serves
from arena.plugins.loading import find_function, load_module
from arena.plugins.scripts.guards import sealed
from arena.plugins.scripts.running import ended_early, skipped_statements
from arena.plugins.trial_report import TrialReport
from arena.processes.remote import CALLER

WORK_FOR_A_MOVE = 400_000
"""A test position is left out of a comparison if it takes more lines of the program than this."""
WORK_FOR_A_COMPARISON = 2_000_000
"""A way of calling a program is asked about no further position after this many lines."""
COMPARISON_DEPTH = 2
"""Two ways of calling a program are compared with its search cut to this many plies."""

Choose = Callable[[Position, Context], Any]


class TrialHost:
    """Loads a user's program and tries it. Call `load` first, and then `find` or the other two."""

    def __init__(
        self,
        source: Source,
        interface: str | FileSource | None,
        options: Options,
        game: Game,
        limits: Limits,
        callers: tuple[File, ...] = (),
        modules: Sequence[str] = (),
    ) -> None:
        self._callers, self._modules = callers, modules
        self._source, self._interface, self._options = source, interface, options
        self._game, self._limits = game, limits
        self._problem = ""
        """Why the program cannot be tried, if it failed to load through no fault of its own."""

    def blame(self, error: BaseException) -> ForfeitError:
        """Return the error to report for an unexpected exception."""
        return ForfeitError.caused_by(error)

    def load(self) -> None:
        """Load the program. From now on, tell the calling process of each file that it uses."""
        become_host(self._game, self._limits)
        GENERATORS.replace_system_seeds()
        DependencyAudit(CALLER.send_progress).start()
        try:
            self._module = load_module(self._source, is_script=True, skips_failures=True)
        except InputError as error:
            self._problem = "" if self._interface else _import_cut_short(error)
            if self._problem:
                return
            raise
        self._import_class_files()
        GENERATORS.loading_has_ended()
        for pool in (ThreadPoolExecutor, ProcessPoolExecutor):  # From here on, all is on trial.
            pool.submit = _submit_to_this_thread  # type: ignore[method-assign]
        if self._source.attribute:
            find_function(self._module, self._source, self._source.attribute)

    def _import_class_files(self) -> None:
        """Import the project's further modules. Raise `InputError` if that adds nothing."""
        missing = {name for name in self._modules if name not in sys.modules}
        for name in sorted(missing):
            with sealed(), suppress(Exception):
                import_module(name)
        if self._modules and not missing & sys.modules.keys():
            raise InputError("the rest of its project adds no class")

    def _with_callers(self) -> Source:
        """Return the source with the files that call it, each as a module with no variables.

        Their text shows which arguments the program's own game passes. They are not run.
        """
        source = self._source
        loaded = {each.__file__ for each in modules_of(self._module, source)}
        unread = [file for file in self._callers if str(file.path) not in loaded]
        if not (unread and isinstance(source, FileSource)):
            return source
        for file in unread:
            module = ModuleType(f"the text of {file.path}")
            module.__file__ = str(file.path)
            sys.modules[module.__name__] = module
        return replace(source, imports=(*source.imports, *unread))

    # Finding a convention.

    def find(self) -> TrialReport:
        """Find how the program is to be called."""
        if self._problem:
            return TrialReport(problem=self._problem, doubts=("function",))
        takes_a_position = self._takes_a_position()
        if takes_a_position:
            return TrialReport(takes_a_position=True)
        # Further modules are loaded only in a second trial, and add nothing to its own game.
        source, may_drive = self._with_callers(), not self._modules
        found = find_convention(self._module, source, self._game, may_drive=may_drive)
        convention = _as_json(found.convention)
        if found.is_settled and found.convention:
            interface = self._interface_for(found.convention, found.interface)
            return TrialReport(convention, interface, notes=found.notes, is_seen=found.is_seen)
        if takes_a_position is None:  # Nothing else fits, and it was at work on the position.
            return TrialReport(takes_a_position=True)
        sentences = [found.problem]
        if found.function:
            paths = [file.path for file in (*self._source.files, *self._callers)]
            sentences.append(own_call(found.function, paths))
        # A skipped statement may explain a missing name, but not a wrong board or answer.
        if "function" in found.doubts and (skipped := skipped_statements(self._module)):
            sentences.append(f"It was loaded without these statements: {skipped.rstrip('.')}.")
        problem = " ".join(filter(None, sentences))
        report = TrialReport(convention, "", problem, found.doubts, is_final=found.is_final)
        if found.steering:
            return report._replace(steering=found.steering, notes=found.notes)
        return report

    def _takes_a_position(self) -> bool | None:
        """Return whether the function that the user named moves when called as `choose` is.

        Return None if its trial was stopped first, as it is slow or uses the network.
        """
        if not (name := self._source.attribute):
            return False
        owner_name, _, method = name.partition(".")
        owner = find_function(self._module, self._source, owner_name)
        if inspect.isclass(owner) and not method:
            return hasattr(owner, "choose")
        if not (method or accepts(owner, ["position", "context"], self._options)):
            return False

        def choose(position: Position, context: Context) -> Any:
            if method:
                return getattr(owner(**self._options), method)(position, context)
            return owner(position, context, **self._options)

        start = Position(self._game, self._game.usual_start)
        with self._trials() as trials:
            move, error = _try_move(trials, choose, start)
        if move or isinstance(error, Unavailable):  # Only an agent for Arena raises that.
            return True
        return None if isinstance(error, Stopped) else False

    def _trials(self) -> Trials:
        outline = ProgramOutline(modules_of(self._module, self._source))
        return Trials(outline.modules, outline.search_limits())

    def _interface_for(self, found: Convention, equivalent: str) -> str:
        """Return the shipped interface through which to play a program with its options, or "".

        That is the `equivalent` of its convention, or one that alone takes an option, like `mark`.
        """
        try:
            with_options(self._module, found, self._options)
            needs_interface = False
        except InputError:
            needs_interface = True
        for name, named in NAMED.items():
            if not serves(name, self._game):
                continue
            if not accepts(named.convention, ["code"], self._options):
                continue
            try:
                usual = named.convention(self._module, **self._function_option())
            except InputError:
                continue
            if usual.function == found.function and (needs_interface or name == equivalent):
                return name
        return ""

    def _function_option(self) -> dict[str, str]:
        return {"function": self._source.attribute} if self._source.attribute else {}

    # Checking an interface that the user named.

    def describe(self) -> TrialReport:
        """Return the convention that the named interface stands for, if it is a shipped one."""
        assert self._interface
        program = adapt_interface(self._module, self._source, self._interface, self._options)
        self._choose = partial(program.choose, **program.options)
        self._in_use: Convention | None = None
        if isinstance(self._interface, str):
            options = self._options | self._function_option()
            self._in_use = NAMED[self._interface].convention(self._module, **options)
        return TrialReport(_as_json(self._in_use))

    def compare(self) -> str:
        """Return a warning if the program plays clearly better in another way, or else ""."""
        as_named = self._evidence_for(self._choose, questions_for(self._game))
        if not (as_named.wrong or as_named.illegal):
            return ""
        found = find_convention(self._module, self._source, self._game, may_drive=False)
        if not (found.is_settled and found.convention):
            return ""
        if self._in_use and _without_depth(self._in_use) == _without_depth(found.convention):
            return ""
        choose = adapt_convention(self._module, found.convention).choose
        as_found = self._evidence_for(choose, as_named.verdicts)
        if not as_found.is_clearly_better_than(as_named):
            return ""
        return (
            f"may not be written for the interface {self._interface}. It plays clearly better in "
            f'test positions if {in_words(found.convention)}. To play it so, remove "interface".'
        )

    def _evidence_for(self, choose: Choose, questions: Iterable[TrialQuestion]) -> Evidence:
        """Ask about test positions, for as long as the work allows, and judge the moves."""
        answers = []
        with self._trials() as trials:
            for question in questions:
                move, error = _try_move(trials, choose, question.position)
                if not isinstance(error, Stopped | Unavailable):
                    answers.append((question, move))
                if trials.work > WORK_FOR_A_COMPARISON:
                    break
        return Evidence.of(answers)


def _submit_to_this_thread(
    pool: Executor, function: Callable[..., Any], /, *arguments: Any, **keywords: Any
) -> Future[Any]:
    """Act as a pool's `submit`, but do the work at once, where a trial can watch and stop it."""
    task = partial(function, *arguments, **keywords)
    future: Future[Any] = Future()
    try:
        if initializer := vars(pool).get("_initializer"):
            initializer(*vars(pool)["_initargs"])
        future.set_result(deepcopy(task)() if isinstance(pool, ProcessPoolExecutor) else task())
    except Exception as error:
        future.set_exception(error)
    return future


def _as_json(convention: Convention | None) -> str:
    return json.dumps(convention.to_data()) if convention else ""


def _without_depth(convention: Convention) -> Convention:
    """Return a convention with its whole numbers left out, as a deeper search is no other way."""
    arguments = tuple(None if type(each) is int else each for each in convention.arguments)
    return replace(convention, arguments=arguments)


def _try_move(
    trials: Trials, choose: Choose, position: Position
) -> tuple[str | None, BaseException | None]:
    """Return the legal move that a function gives as text, or else None, and any error."""

    def legal_move() -> str | None:
        move = choose(position, Context(0))
        return canonical_move(position, move) if isinstance(move, str) else None

    trial = trials.run(legal_move, WORK_FOR_A_MOVE, COMPARISON_DEPTH)
    return trial.value, trial.error


def _import_cut_short(failure: InputError) -> str:
    """Explain a failure to load, if it is for want of a name that Arena kept from being defined.

    Arena stops running an imported file when it asks for input. Return "" for any other failure.
    """
    cause = failure.__context__
    modules = [each for each in [*sys.modules.values()] if type(each) is ModuleType]
    stopped = [Path(str(each.__file__)).name for each in modules if ended_early(each)]
    if not stopped or not isinstance(cause, ImportError | NameError | AttributeError):
        return ""
    return (
        f"imports {stopped[0]}, which Arena runs only as far as an input() or exit(). "
        f"Move that below its definitions. After it, {describe_exception(cause)}"
    )
