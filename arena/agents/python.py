"""The `python` agent: a user's function or class."""

import inspect
from collections.abc import Callable, Sequence
from copy import deepcopy
from dataclasses import dataclass, field, replace
from functools import partial
from typing import Any, Self

from arena.agents.hosted import Hosted
from arena.core.agent import Agent, AgentSpec, Context, ForfeitError, Turn, decision_from
from arena.core.decision import Decision
from arena.core.errors import InputError, printable, quote, suggest
from arena.core.game import Game
from arena.core.limits import Limits
from arena.core.options import REQUIRED, OptionError, loosely, option
from arena.core.position import Position
from arena.core.record import Termination
from arena.core.source import FILES_HELP, FRESH_HELP, File, FileSource, Options, Source
from arena.core.words import listed
from arena.plugins import interfaces
from arena.plugins.adapting import Interface
from arena.plugins.calling import check_signature, guarded
from arena.plugins.functions import without_partials
from arena.plugins.interfaces import SHIPPED
from arena.plugins.loading import Loader, function_of
from arena.plugins.notebook import is_notebook
from arena.plugins.seeding import GENERATORS
from arena.plugins.syntax import binds, functions_in

_ADAPT = f'Code for another convention needs an "interface": {", ".join(SHIPPED)}, or your own.'


@dataclass(frozen=True, kw_only=True)
class Python(AgentSpec):
    """Your own function or class, in a process of its own."""

    name = "python"
    gives_scores = False
    is_outside = True

    source: Source = option(
        REQUIRED, "mine.py or mine.ipynb for its function choose, or mine.py:Name"
    )
    options: Options | None = option(None, "passed to it as keywords")
    files: tuple[File, ...] | None = option(None, FILES_HELP)
    interface: str | FileSource | None = option(
        None,
        f"how to call code written for another convention: {', '.join(SHIPPED)}, or your file.py",
    )
    fresh: bool | None = option(None, FRESH_HELP)
    is_recognised: bool = field(default=False, compare=False)
    """Whether `interface` was chosen for it."""

    @property
    def remark(self) -> str:
        about = self.is_recognised and SHIPPED[str(self.interface)].__doc__
        return f"played through the interface {self.interface}: {about}" if about else ""

    def for_game(self, game: Game) -> Self:
        if self.interface is None:
            unclear = self._file_without_choose() or self._notebook_with_a_name()
            found = interfaces.recognising(unclear) if unclear else []
            fits = len(found) == 1 and interfaces.serves(found[0], game)
            return replace(self, interface=found[0], is_recognised=True) if fits else self
        interface = self.interface
        if isinstance(interface, str):
            interface = next(
                (each for each in SHIPPED if loosely(each) == loosely(interface)), interface
            )
            if interface not in SHIPPED:
                problem = f"unknown interface {quote(interface)}. {suggest(interface, SHIPPED)}"
                raise OptionError(
                    "interface", f"{problem} One of your own is a file, such as mine.py."
                )
        if not interfaces.serves(interface, game):
            raise OptionError("interface", _wrong_game(interface, game))
        return replace(self, interface=interface)

    def build(self, game: Game, limits: Limits) -> Agent:
        return Hosted(self, self.source.folder, game, limits)

    def build_here(self, game: Game, limits: Limits) -> Agent:
        source = self.source
        is_script = bool(self.interface) or any(is_notebook(each.path) for each in source.files)
        loader = Loader(source, has_own_process=True, is_script=is_script, is_forgiving=True)
        if self.interface:
            interface = Interface(self.interface, source, self.options)
            choose = interface.around(loader.run())
            return FunctionAgent(choose, interface.options, [*loader.warnings(), *interface.doubts])
        try:
            target = function_of(loader.run(), source, source.attribute or "choose")
            return FunctionAgent(target, self.options, loader.warnings())
        except InputError:
            if not (unclear := self._file_without_choose()) or not functions_in(unclear.file.path):
                raise
            raise InputError(_why_no_interface(unclear, game)) from None

    def _notebook_with_a_name(self) -> FileSource | None:
        """In a `.py` file a named function is always a `choose`, whatever its parameters' names."""
        source = self.source
        if not isinstance(source, FileSource) or source.attribute in (None, "choose"):
            return None
        if not is_notebook(path := source.file.path):
            return None
        parameters = functions_in(path).get(source.attribute or "", ())
        return source if {"context", "ctx"}.isdisjoint(parameters) else None

    def _file_without_choose(self) -> FileSource | None:
        """The source, if nothing says which of its functions is the agent."""
        source = self.source
        if source.attribute or not isinstance(source, FileSource):
            return None
        path = source.file.path
        imported = binds(path, "*") and any(binds(each.path, "choose") for each in source.imports)
        return None if binds(path, "choose") or imported else source


def _why_no_interface(source: FileSource, game: Game) -> str:
    file, found = source.file, interfaces.recognising(source)
    if len(found) == 1:
        return f"{file} is written for another game: {_wrong_game(found[0], game)}"
    nearest = suggest("choose", functions_in(file.path))
    return (
        f'{file} has no function or class "choose". {nearest} '
        f'Name one as {file}:NAME, or give an "interface" such as {listed([*SHIPPED])}.'
    )


def _wrong_game(interface: str | FileSource, game: Game) -> str:
    games = listed([each.rstrip("*") for each in interfaces.games_of(interface)])
    return f"the interface {interface} is for {games}, not {game}."


class FunctionAgent(Agent):
    """A class is built afresh for each game. Either kind gets `options` as keywords."""

    counts_nodes = False

    def __init__(
        self,
        target: Callable[..., Any],
        options: Options | None = None,
        warnings: Sequence[str] = (),
    ) -> None:
        self._target, self._options, self._warnings = target, dict(options or {}), list(warnings)
        self._is_class = is_class = inspect.isclass(made := without_partials(target))
        if is_class and not callable(getattr(made, "choose", None)):
            needed = "choose(self, position, context)"
            raise InputError(f"the class {made.__name__} needs a method {needed}.")
        names = [] if is_class else ["position", "context"]
        check_signature(target, names, self._options, "" if is_class or options else _ADAPT)

    def warnings(self) -> list[str]:
        return self._warnings

    def begin_game(self, seed: int) -> None:
        GENERATORS.seed(seed)
        self._context = Context(seed)
        options = deepcopy(self._options)
        if self._is_class:
            self._choose = guarded(lambda: self._target(**options).choose)
        else:
            self._choose = partial(self._target, **options)

    def game_state(self) -> list[object]:
        return [self._choose, self._context]

    def choose(self, position: Position, turn: Turn) -> Decision:
        self._context.seconds, self._context.increment = turn.seconds, turn.increment
        self._context.moves_to_go = turn.moves_to_go
        move = guarded(self._choose, position, self._context)
        if not isinstance(move, str):
            shown = printable(guarded(repr, move), 60)
            raise ForfeitError(Termination.ILLEGAL_MOVE, f"{shown} (a move must be text)")
        return decision_from("".join(move), self._context)  # Plain text, whatever its subclass.
