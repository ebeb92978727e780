"""The `python` agent: a user's function or class."""

import inspect
import re
from collections.abc import Callable, Sequence
from contextlib import suppress
from copy import deepcopy
from dataclasses import dataclass, field, replace
from functools import partial
from typing import Any, Self, cast

from arena.agents.checkpoints import CHECKPOINT_HELP, keywords_for
from arena.core.agent import Agent, AgentSpec, Context, ForfeitError, Turn, decision_from
from arena.core.decision import Decision
from arena.core.digest import digest
from arena.core.errors import InputError, Unavailable, printable, quote, suggest
from arena.core.game import Game
from arena.core.limits import Limits
from arena.core.messages import listed
from arena.core.options import REQUIRED, OptionError, loosely, option, spell
from arena.core.own_files import ENV_HELP, SANDBOX_HELP
from arena.core.position import Position, legal_moves_as_text
from arena.core.record import Termination
from arena.core.source import FILES_HELP, FRESH_HELP, File, FileSource, Options, Source
from arena.plugins.calling import check_signature, guarded, without_partials
from arena.plugins.conventions.playing.named import NAMED
from arena.plugins.conventions.playing.options import with_options
from arena.plugins.conventions.playing.wording import in_words
from arena.plugins.fresh_games.seeding import GENERATORS
from arena.plugins.interfaces import adapt_convention, games_of, load_with_interface, serves
from arena.plugins.loading import LOADED, find_function, load_module, loading_warnings
from arena.plugins.notebook import is_notebook
from arena.plugins.own_agents import function_for_arena, is_written_for_arena
from arena.plugins.trial_report import TrialReport

_FOR_ARENA = (
    "Give it those two parameters, and return one of position.legal_moves(). Or, if it takes a "
    "board, give Arena its file, and Arena finds how to call it."
)
_POSITION_AS_BOARD = re.compile(r"TypeError: .*'Position'")
"""Matches Python's complaint when code indexes a position, loops over it or takes its length."""
_NOT_A_BOARD = (
    "An agent is given a position, whose rows are position.board. If this is a heuristic, which "
    "scores a board, give it to a search instead, as the heuristic of minimax."
)
_MOST_WORDS = 2000
"""The most characters that are kept of any one sentence from a program's trial."""


@dataclass(frozen=True, kw_only=True)
class PythonSpec(AgentSpec):
    """Your own function or class, in a process of its own."""

    name = "python"
    gives_scores = False

    source: Source = option(
        REQUIRED, "mine.py or mine.ipynb, or one of its parts: mine.py:name, mine.py:Class.method"
    )
    options: Options | None = option(None, "passed to it as keywords")
    checkpoint: File | None = option(None, CHECKPOINT_HELP)
    files: tuple[File, ...] | None = option(None, FILES_HELP)
    sandbox: bool | None = option(None, SANDBOX_HELP)
    env: tuple[str, ...] | None = option(None, ENV_HELP)
    interface: str | FileSource | None = option(
        None,
        f"how to call code written for another convention: {', '.join(NAMED)}, or your file.py; "
        "by default, the way is found by trying",
    )
    fresh: bool | None = option(None, FRESH_HELP)
    trial: TrialReport | None = field(default=None, compare=False, repr=False)
    """What trying the program has shown about how to call it. `with_convention` fills this in."""

    @property
    def keywords(self) -> Options:
        """The keyword arguments that the user's function or class is given."""
        return keywords_for(self.options, self.checkpoint)

    def for_game(self, game: Game) -> Self:
        keywords_for(self.options, self.checkpoint)  # This refuses a second checkpoint.
        interface = self.interface
        if interface is None:
            return self
        if isinstance(interface, str):
            interface = _shipped_interface(interface, game)
        if not serves(interface, game):
            raise OptionError("interface", _wrong_game(interface, game))
        return replace(self, interface=interface)

    def with_convention(self, game: Game, limits: Limits) -> Self:
        source, options = self.source, self.keywords
        if self.trial or not isinstance(source, FileSource):
            return self
        if not self.interface:
            if is_written_for_arena(source, options):
                return self
            if name := function_for_arena(source):
                problem = f'has no "choose". Did you mean "{name}"? Write {source}:{name}.'
                return replace(self, trial=TrialReport(problem=problem, doubts=("function",)))
        from arena.agents.trying import try_in_project  # No worker or host needs the finder.

        source, trial = try_in_project(self, source, self.interface, options, game, limits)
        return replace(self, source=source, trial=trial)

    @property
    def doubt(self) -> str:
        if not self.trial or self.trial.is_playable:
            return ""
        return f"{self.source.files[0]} {printable(self.trial.problem, _MOST_WORDS)}"

    @property
    def project_files(self) -> tuple[str, ...]:
        return self.trial.project_files if self.trial else ()

    @property
    def convention_in_words(self) -> str:
        trial, said = self.trial or TrialReport(), []
        if self.interface:
            said.append(f"It is played through the interface {self.interface}.")
        if trial.steering:
            said.append(printable(trial.steering.in_words(), _MOST_WORDS))
        elif trial.convention and not trial.problem:
            said.append(f"{in_words(trial.convention)}.")
        if trial.steering or (trial.convention and not trial.problem):
            if trial.is_seen:
                said.append("That is how its own game calls it.")
            said += (f"It {printable(note, _MOST_WORDS).rstrip('.')}." for note in trial.notes)
            if self.options and not self.interface:
                said.append(f"The options {spell(self.options)} take the place of its own values.")
        return " ".join(said)

    def definition(self) -> dict[str, Any]:
        written = self.written_definition()
        if self.trial and self.trial.steering:
            return written | {"steering": f"{digest(repr(self.trial.steering)):x}"}
        if self.interface or not (self.trial and self.trial.convention):
            return written
        if self.trial.interface:
            return written | {"interface": self.trial.interface}
        return written | {"convention": self.trial.convention.to_data()}

    def make_agent(self, game: Game, limits: Limits) -> Agent:
        source, trial = self.source, self.trial or TrialReport()
        if self.doubt:
            raise InputError(self.doubt)
        if trial.steering and isinstance(source, FileSource):
            from arena.plugins.conventions.driven.agent import DrivenAgent  # It is seldom needed.

            return DrivenAgent(source, trial.steering, game)
        if interface := self.interface or trial.interface:
            choose, options, warnings = load_with_interface(source, interface, self.keywords)
            better = [printable(trial.warning, _MOST_WORDS)] if trial.warning else []
            return FunctionAgent(choose, options, [*warnings, *better])
        is_script = self._needs_convention() or any(is_notebook(e.path) for e in source.files)
        module = load_module(source, is_script=is_script, skips_failures=True)
        if trial.convention:
            convention = with_options(module, trial.convention, self.keywords)
            return FunctionAgent(*adapt_convention(module, convention))
        if source.attribute:
            find_function(module, source, source.attribute)
        if self._needs_convention():
            raise Unavailable("it did not load when Arena tried to find how to call it")
        name, _, method = (source.attribute or "choose").partition(".")
        target = find_function(module, source, name)
        agent = FunctionAgent(target, self.keywords, loading_warnings(module), method or "choose")
        if self.checkpoint:
            agent.make_instance_now()
        return agent

    def _needs_convention(self) -> bool:
        """Return whether the code is a file that does not take Arena's own arguments."""
        source = self.source
        if self.trial and self.trial.takes_a_position:
            return False
        return isinstance(source, FileSource) and not is_written_for_arena(source, self.keywords)


def _shipped_interface(name: str, game: Game) -> str:
    """Return the exact name of the built-in interface that `name` means, or raise `OptionError`.

    An interface is an adapter for calling code that was not written to Arena's conventions.
    """
    for shipped in NAMED:
        if loosely(shipped) == loosely(name):
            return shipped
    serving = [each for each in NAMED if serves(each, game)]
    advice = suggest(name, serving) if serving else f"None that comes with Arena is for {game}."
    raise OptionError(
        "interface",
        f"unknown interface {quote(name)}. {advice} One of your own is a file, such as mine.py. "
        "With none, Arena finds how to call the program.",
    )


def _wrong_game(interface: str | FileSource, game: Game) -> str:
    games = listed([each.rstrip("*") for each in games_of(interface)])
    return f"the interface {interface} is for {games}, not {game}. Remove it."


class FunctionAgent(Agent):
    """Plays by calling a user's function `choose`, or the `method` of a user's class.

    A new instance of a class is made for each game, unless `make_instance_now` is called. The
    agent's `options` are passed as keyword arguments, to the function or to the constructor.
    """

    counts_nodes = False

    def __init__(
        self,
        target: Callable[..., Any],
        options: Options | None = None,
        warnings: Sequence[str] = (),
        method: str = "choose",
    ) -> None:
        self._target, self._options, self._warnings = target, dict(options or {}), list(warnings)
        self._method = method
        self._instance: object = None
        unwrapped = without_partials(target)
        self._is_class = inspect.isclass(unwrapped)
        self.begins_at_once = not self._is_class
        if not self._is_class:
            remedy = "" if options else _FOR_ARENA
            check_signature(target, ["position", "context"], self._options, remedy)
        elif callable(getattr(unwrapped, method, None)):
            check_signature(target, [], self._options)
        else:
            needed = "choose(self, position, context)"
            raise InputError(f"the class {unwrapped.__name__} needs a method {needed}.")

    def make_instance_now(self) -> None:
        """Make the one instance that plays every game, for a class that is slow to construct.

        It is then part of what has loaded, and so is put back as it was before each game.
        """
        if self._is_class:
            self._instance = guarded(partial(self._target, **self._options))
            LOADED.append(self._instance)

    def warnings(self) -> list[str]:
        return self._warnings

    def begin_game(self, seed: int) -> None:
        GENERATORS.seed(seed)
        self._context = Context(seed)
        options = deepcopy(self._options)
        if self._instance is not None:
            self._choose = getattr(self._instance, self._method)
        elif self._is_class:
            self._choose = guarded(lambda: getattr(self._target(**options), self._method))
        else:
            self._choose = partial(self._target, **options)

    def game_state(self) -> list[object]:
        return [self._choose, self._context]

    def choose(self, position: Position, turn: Turn) -> Decision:
        self._context.seconds, self._context.increment = turn.seconds, turn.increment
        self._context.moves_to_go = turn.moves_to_go
        try:
            move = guarded(self._choose, position, self._context)
        except ForfeitError as forfeit:
            if _POSITION_AS_BOARD.match(forfeit.detail):
                forfeit.detail += f". {_NOT_A_BOARD}"
            raise
        if not isinstance(move, str):
            shown = printable(guarded(repr, move), 60)
            problem = _why_not_a_move(move, position)
            raise ForfeitError(Termination.ILLEGAL_MOVE, f"{shown} ({problem})")
        return decision_from("".join(move), self._context)  # Plain text, whatever its subclass.

    def take_report(self, turn: Turn) -> Decision:
        return decision_from("", self._context)


def _why_not_a_move(answer: object, position: Position) -> str:
    """Say what an agent should have returned in place of an answer that is not text."""
    if answer is None:
        return "the agent returned None; it must return a move, even if every move loses"
    problem = f"a move must be text, one of: {legal_moves_as_text(position, quoted=True)}"
    if type(answer) in (tuple, list) and len(cast(Sequence[object], answer)) == 2:
        with suppress(InputError):
            position.move_at(0, 0)  # It raises an error in a game whose moves are not cells.
            problem += "; position.move_at(row, column) gives the move at a cell"
    return problem
