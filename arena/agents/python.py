"""The `python` agent: a user's function or class."""

import inspect
from collections.abc import Callable, Sequence
from copy import deepcopy
from dataclasses import dataclass, field, replace
from functools import partial
from typing import Any, Self

from arena.core.agent import Agent, AgentSpec, Context, ForfeitError, Turn, decision_from
from arena.core.decision import Decision
from arena.core.errors import InputError, printable, quote, suggest
from arena.core.game import Game
from arena.core.limits import Limits
from arena.core.messages import listed
from arena.core.options import REQUIRED, OptionError, loosely, option
from arena.core.position import Position, legal_moves_as_text
from arena.core.record import Termination
from arena.core.source import FILES_HELP, FRESH_HELP, File, FileSource, Options, Source
from arena.plugins import interfaces
from arena.plugins.calling import check_signature, guarded, without_partials
from arena.plugins.fresh_games.seeding import GENERATORS
from arena.plugins.interfaces import SHIPPED
from arena.plugins.interfaces.adapter import load_with_interface
from arena.plugins.loading import find_function, load_module, loading_warnings
from arena.plugins.notebook import is_notebook
from arena.plugins.syntax import functions_in, may_define

_NEEDS_AN_INTERFACE = (
    f'Code for another convention needs an "interface": {", ".join(SHIPPED)}, or your own.'
)


@dataclass(frozen=True, kw_only=True)
class PythonSpec(AgentSpec):
    """Your own function or class, in a process of its own."""

    name = "python"
    gives_scores = False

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
    """Whether Arena guessed `interface` by reading the user's file, since the user gave none.

    An interface is an adapter for calling code that was not written to Arena's conventions.
    """

    @property
    def remark(self) -> str:
        about = self.is_recognised and SHIPPED[str(self.interface)].__doc__
        return f"played through the interface {self.interface}: {about}" if about else ""

    def for_game(self, game: Game) -> Self:
        interface = self.interface
        if interface is None:
            unclear = self._file_without_choose() or self._notebook_with_a_name()
            found = interfaces.recognising(unclear) if unclear else []
            fits = len(found) == 1 and interfaces.serves(found[0], game)
            return replace(self, interface=found[0], is_recognised=True) if fits else self
        if isinstance(interface, str):
            interface = _shipped_interface(interface)
        if not interfaces.serves(interface, game):
            raise OptionError("interface", _wrong_game(interface, game))
        return replace(self, interface=interface)

    def make_agent(self, game: Game, limits: Limits) -> Agent:
        source = self.source
        if self.interface:
            return FunctionAgent(*load_with_interface(source, self.interface, self.options))
        has_notebook = any(is_notebook(file.path) for file in source.files)
        try:
            module = load_module(source, is_script=has_notebook, skips_failures=True)
            target = find_function(module, source, source.attribute or "choose")
            return FunctionAgent(target, self.options, loading_warnings(module))
        except InputError:
            unclear = self._file_without_choose()
            if unclear and functions_in(unclear.file.path):
                raise InputError(_why_no_interface(unclear, game)) from None
            raise

    def _notebook_with_a_name(self) -> FileSource | None:
        """Return the agent's `source` if it names a notebook's function that may need an adapter.

        That is a function, other than `choose`, with no parameter `context` or `ctx`: it may have
        been written for another framework. Otherwise return None. A function named in a `.py` file
        is always called in Arena's own way, whatever its parameters.
        """
        source = self.source
        if not isinstance(source, FileSource) or source.attribute in (None, "choose"):
            return None
        if not is_notebook(source.file.path):
            return None
        parameters = functions_in(source.file.path).get(source.attribute or "", ())
        return source if {"context", "ctx"}.isdisjoint(parameters) else None

    def _file_without_choose(self) -> FileSource | None:
        """Return the agent's `source` if it is a file in which Arena has no function to call.

        That is when the file defines no `choose` and the user named no other. Otherwise return
        None.
        """
        source = self.source
        if source.attribute or not isinstance(source, FileSource):
            return None
        has_star_import = may_define(source.file.path, "*")
        files = source.files if has_star_import else [source.file]
        return None if any(may_define(file.path, "choose") for file in files) else source


def _shipped_interface(name: str) -> str:
    """Return the exact name of the built-in interface that `name` means, or raise `OptionError`.

    An interface is an adapter for calling code that was not written to Arena's conventions.
    """
    for shipped in SHIPPED:
        if loosely(shipped) == loosely(name):
            return shipped
    problem = f"unknown interface {quote(name)}. {suggest(name, SHIPPED)}"
    raise OptionError("interface", f"{problem} One of your own is a file, such as mine.py.")


def _why_no_interface(source: FileSource, game: Game) -> str:
    """Return the error message for a user's file that Arena can find no way to call.

    The file has no function `choose`, and no built-in adapter (`interface`) fits it and this game.
    """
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
    """Plays by calling a user's function `choose`, or the `choose` method of a user's class.

    A new instance of a class is made for each game. The agent's `options` are passed as keyword
    arguments, to the function or to the class's constructor.
    """

    counts_nodes = False

    def __init__(
        self,
        target: Callable[..., Any],
        options: Options | None = None,
        warnings: Sequence[str] = (),
    ) -> None:
        self._target, self._options, self._warnings = target, dict(options or {}), list(warnings)
        unwrapped = without_partials(target)
        self._is_class = inspect.isclass(unwrapped)
        if not self._is_class:
            remedy = "" if options else _NEEDS_AN_INTERFACE
            check_signature(target, ["position", "context"], self._options, remedy)
        elif callable(getattr(unwrapped, "choose", None)):
            check_signature(target, [], self._options)
        else:
            needed = "choose(self, position, context)"
            raise InputError(f"the class {unwrapped.__name__} needs a method {needed}.")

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
            problem = "a move must be text"
            if move is not None:  # It is meant as a move, so show how moves are written.
                problem += f", one of: {legal_moves_as_text(position, quoted=True)}"
            raise ForfeitError(Termination.ILLEGAL_MOVE, f"{shown} ({problem})")
        return decision_from("".join(move), self._context)  # Plain text, whatever its subclass.
