"""Running a program's own game on trial, to see how it calls its agent.

The agent's file is run as the main program, and then the files of its project that lead to it.
Arena is the `Person`, a `Recorder` notes the calls, and a `SearchCutter` keeps each move quick. A
game is run again if an answer ends it, and again for each other mode or seat that it offers. If the
agent has not played by then, the file is given command-line arguments.
"""

import builtins
from collections.abc import Iterator
from functools import partial
from importlib import import_module
from itertools import islice
from pathlib import Path
from types import CodeType, FrameType, ModuleType

from arena.core.game import Game
from arena.core.source import FileSource, Source
from arena.plugins.conventions.own_game.clicking import Clicker
from arena.plugins.conventions.own_game.command_lines import command_lines
from arena.plugins.conventions.own_game.long_searches import SearchCutter
from arena.plugins.conventions.own_game.main_program import MainProgram, running_only
from arena.plugins.conventions.own_game.person import Person, PersonsPlan
from arena.plugins.conventions.own_game.recording import Recorder, SeenGame
from arena.plugins.conventions.own_game.transcript import Witness
from arena.plugins.conventions.program.outline import modules_of
from arena.plugins.conventions.program.project import starting_files
from arena.plugins.conventions.program.vocabulary import HUMAN
from arena.plugins.conventions.trying.containment import Stopped
from arena.plugins.conventions.trying.trials import OnReturn, OutOfWork, Trials
from arena.plugins.scripts.guards import sealed

WORK_FOR_ALL_GAMES = 2_500_000
WORK_FOR_A_GAME = 1_200_000
_WORK_WITHOUT_NEWS = 500_000
"""A game is stopped once it has run so many lines without a wait or a call worth recording."""
_WORK_WITHOUT_THE_AGENT = 150_000
"""A game that has options is stopped so soon if neither the agent nor a person has taken part."""
_WORK_FOR_AN_IMPORT = 400_000
_MOST_ENTRIES = 4
_MOST_RUNS_OF_A_FILE = 36
_MOST_CRASHES_OF_A_PLAN = 12
"""If the program reads so many answers and then fails, an earlier choice has led it astray."""
_MOST_GAMES = 6


def watch_own_game(module: ModuleType, source: Source, game: Game) -> list[SeenGame]:
    """Run the game that comes with a loaded program, and return what was seen, likeliest first.

    There is one game for each mode and seat that Arena reached. The list is empty if the agent's
    file took part in none. This runs the user's code, so it belongs in a host process.
    """
    if not isinstance(source, FileSource) or not game.layout:
        return []
    runner = _GameRunner(module, source, game)
    games: list[SeenGame] = []
    with running_only(source):
        for entry in runner.entries():
            games += runner.games_of(entry)
            if any(map(_shows_a_reply, games)):
                break
    return sorted(games, key=_promise, reverse=True)


def import_entry(module: ModuleType, source: Source, name: str) -> tuple[ModuleType | None, int]:
    """Import one of a project's files on trial, as far as its own game.

    Return it, or None if it fails, and the work that this took.
    """
    keyboard = builtins.input  # The loader has its own way with a script that asks a question.

    def load() -> ModuleType:
        builtins.input = keyboard
        return import_module(name)

    files = [file.path for file in source.files]
    with Trials(loaded_modules(module, source), other_files=files) as trials, sealed():
        entry = trials.run(load, _WORK_FOR_AN_IMPORT).value
    return entry, trials.work


def loaded_modules(module: ModuleType, source: Source) -> tuple[ModuleType, ...]:
    """Return those of a program's modules that have been run, with the agent's first."""
    return tuple(each for each in modules_of(module, source) if each is module or each.__spec__)


def _shows_a_reply(seen: SeenGame) -> bool:
    """Tell whether the agent's file was seen to search, in a game in which the person moved."""
    return _promise(seen)[0] and any(call.turn for call in seen.calls)


def _promise(seen: SeenGame) -> tuple[bool, bool]:
    """Tell whether the agent's file was seen to search, and whether the game then went on."""
    own = [each for each in seen.calls if each.module == seen.modules[0].__name__]
    searches = [each for each in own if each.is_searching and not each.asks_person]
    return bool(searches), any(each.after for each in searches)


class _GameRunner:
    """Runs the games of one program, for as long as its work lasts."""

    def __init__(self, module: ModuleType, source: FileSource, game: Game) -> None:
        self._module, self._source, self._game = module, source, game
        self._files = [file.path for file in source.files]
        self._runs = self._work = 0
        self._spared: set[CodeType] = set()
        """The functions whose cut may have broken a game."""

    def entries(self) -> Iterator[ModuleType]:
        """Yield the modules that may be the main program. Each is imported when its turn comes."""
        yield self._module
        for path, name in islice(starting_files(self._source).items(), _MOST_ENTRIES):
            self._runs = 0
            if self._has_work_left() and (entry := self._import(path, name)):
                yield entry

    def _import(self, path: Path, name: str) -> ModuleType | None:
        if self._source.place.root_is_package:
            name = f"{self._module.__name__.partition('.')[0]}.{name}"
        entry, work = import_entry(self._module, self._source, name)
        self._work += work
        return entry if getattr(entry, "__file__", None) == str(path) else None

    def _loaded_modules(self) -> tuple[ModuleType, ...]:
        return loaded_modules(self._module, self._source)

    def games_of(self, entry: ModuleType) -> list[SeenGame]:
        """Return the games that come of running one file as the main program."""
        self._modules = self._loaded_modules()
        with Trials(self._modules, other_files=self._files) as self._trials:
            program = MainProgram(entry)
            games = [*self._explore(program, [PersonsPlan()])]
            if not any(map(_shows_a_reply, games)):
                self._runs = 0
                lines = command_lines(entry, program.parser, self._modules)
                if any(_promise(each)[0] for each in games):  # All that is missing is a person.
                    lines = [line for line in lines if " ".join(line) in HUMAN]
                games += self._explore(program, [PersonsPlan(each) for each in lines])
        if self._modules == self._loaded_modules():
            return games
        self._runs = 0  # The game has imported a further file, whose calls were not recorded.
        return self.games_of(entry) or games

    def _explore(self, program: MainProgram, plans: list[PersonsPlan]) -> Iterator[SeenGame]:
        """Run a file with each of some plans, and again for each setting that its game offers."""
        tried, count, paths = [], 0, []
        for plan in plans:
            if count == _MOST_GAMES or not self._has_work_left():
                return
            seen, person = self._run_until_accepted(program, plan)
            settings = plan.arguments, [each for each in seen.answers if not each.is_move]
            if settings in tried:
                continue
            tried.append(settings)
            plans += person.other_plans()
            agent = self._modules[0].__name__
            is_its_script = person.moves > 0 and seen.entry == agent  # It may have no function.
            if is_its_script or any(call.module == agent for call in seen.calls):
                # A game without a search that differs only in a name or a mark does not count.
                path = {call.code for call in seen.calls}
                count += _promise(seen)[0] or path not in paths
                paths.append(path)
                yield seen

    def _has_work_left(self) -> bool:
        return self._runs < _MOST_RUNS_OF_A_FILE and self._work < WORK_FOR_ALL_GAMES

    def _run_until_accepted(
        self, program: MainProgram, plan: PersonsPlan
    ) -> tuple[SeenGame, Person]:
        """Run a game, and again with other answers if one ends the program before its time."""
        runs = []
        while True:
            seen, person, was_stopped = self._run(program, plan)
            runs.append((seen, person))
            is_cut = any(call.was_shortened and not call.after for call in seen.calls)
            if seen.error and is_cut and self._cutter.last_cut and self._has_work_left():
                self._spared.add(self._cutter.last_cut)
                continue
            has_gone_far = person.moves > 1 or (_promise(seen)[1] and not seen.error)
            if was_stopped or has_gone_far or not person.blame_last_answer(seen.error):
                break
            crashes = sum(not isinstance(each.error, ValueError) for each, _ in runs)
            if crashes == _MOST_CRASHES_OF_A_PLAN or not self._has_work_left():
                break
        return max(reversed(runs), key=lambda run: (_promise(run[0]), run[1].moves))

    def _run(self, program: MainProgram, plan: PersonsPlan) -> tuple[SeenGame, Person, bool]:
        """Run a game once. Return what was seen, the person, and whether Arena stopped it."""
        work = self._trials.work_of_this_trial
        recorder = Recorder(self._modules, work)
        self._cutter = cutter = SearchCutter(recorder.note_shortening, self._spared)
        last_news, takes_part = 0, False

        def on_wait() -> None:
            nonlocal last_news
            last_news = work()
            cutter.note_waiting()

        person = Person(self._game, self._modules, recorder, plan, self._runs, on_wait)

        def watch(frame: FrameType) -> OnReturn | None:
            nonlocal last_news, takes_part
            work_so_far = work()
            on_return = cutter.watch(frame, work_so_far)
            if recorder.enter(frame):
                last_news = work_so_far
                takes_part |= frame.f_globals is vars(self._module) or bool(person.work)
                return recorder.leave
            if program.parser and not takes_part and work_so_far > _WORK_WITHOUT_THE_AGENT:
                raise Stopped("it plays without the agent")
            if work_so_far > last_news + _WORK_WITHOUT_NEWS:
                raise OutOfWork("it takes too long")
            return on_return

        visitor = Witness(Clicker(person), person.scenes)
        play = partial(program.run, visitor, person.screen, plan.arguments)
        try:
            trial = self._trials.run(play, WORK_FOR_A_GAME, seed=self._runs, watch=watch)
        finally:
            cutter.restore()
        self._runs += 1
        calls = recorder.finish()
        self._work += work() + recorder.work + person.work
        was_stopped = isinstance(trial.error, Stopped)
        error = None if isinstance(trial.error, Stopped | SystemExit) else trial.error
        entry, arguments, scenes = program.module.__name__, (*plan.arguments,), (*person.scenes,)
        seen = SeenGame(entry, self._modules, calls, person.answers(), error, arguments, scenes)
        return seen, person, was_stopped
