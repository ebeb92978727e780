"""Options and notation for a user's game."""

import re
from copy import deepcopy
from dataclasses import dataclass
from typing import Any, ClassVar

from arena.core.errors import InputError, RulesError, blaming_the_game, describe_exception, quote
from arena.core.game import Game
from arena.core.options import REQUIRED, OptionError, option
from arena.core.source import FILES_HELP, File, FileSource, Options
from arena.plugins.loading import load
from arena.plugins.rules import OwnScore, PythonRules
from arena.plugins.watchdog import WATCHDOG

NEEDED = ("player", "legal_moves", "play", "is_over", "winner")
_COLOURS = re.compile(r"\x1b\[[0-9;]*m")
_CONTROLS = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]")


@dataclass(frozen=True, kw_only=True)
class PythonGame(Game[Any]):
    """Your own game: a small class in plain Python."""

    name = "python"
    heuristics: ClassVar = {"score": OwnScore}
    sides = ("first", "second")
    compiled = False
    is_outside = True
    max_nodes = 10_000_000
    move_limit = 10_000

    source: FileSource = option(REQUIRED, "the class of its states, as nim.py:Nim")
    options: Options | None = option(None, "passed to the class as keywords, to make the start")
    files: tuple[File, ...] | None = option(None, FILES_HELP)

    def __post_init__(self) -> None:
        if self.source.attribute is None:
            raise OptionError("source", f"name the class too, as {self.source}:MyGame.")

    def __str__(self) -> str:
        options = ", ".join(f"{key}={value}" for key, value in (self.options or {}).items())
        return _harmless(f"{self.source.attribute}{f'({options})' if options else ''}")

    def make_rules(self) -> PythonRules:
        return PythonRules()

    def start(self) -> Any:
        WATCHDOG.start()
        make = load(self.source, "", has_own_process=False)
        try:
            state = make(**deepcopy(self.options or Options()))
            hash(state)
        except (Exception, SystemExit) as error:
            raise InputError(
                f"{self.source.attribute}(**options) must give an immutable, hashable state, "
                f"such as a frozen dataclass of tuples, but: {describe_exception(error)}"
            ) from None
        if missing := [name for name in NEEDED if not hasattr(state, name)]:
            raise InputError(f"{self.source.attribute} lacks {', '.join(missing)}.")
        return state

    def move_text(self, state: Any, move: Any) -> str:
        if not isinstance(move, str) or move.replace(",", " ").split() != [move]:
            raise RulesError(f"the move {quote(repr(move))} must be text without spaces or commas.")
        if _CONTROLS.search(move):
            raise RulesError(f"the move {quote(move)} must be text without control characters.")
        return move

    def split_moves(self, text: str) -> list[str]:
        return text.replace(",", " ").split()

    def read_move(self, state: Any, text: str) -> str:
        matches = (move for move in self.legal_moves(state) if move.lower() == text.lower())
        return next(matches, text)

    @blaming_the_game
    def board(self, state: Any) -> tuple[str, ...]:
        board = getattr(state, "board", ())
        rows = board() if callable(board) else board
        if isinstance(rows, str):
            rows = (rows,)
        texts = (row if isinstance(row, str) else "".join(map(str, row)) for row in rows)
        return tuple(map(_harmless, texts))

    @blaming_the_game
    def draw(self, state: Any, marked_move: str | None = None) -> str:
        draws_itself = any("__str__" in vars(cls) for cls in type(state).__mro__[:-1])
        return _harmless(
            str(state) if draws_itself else "\n".join(self.board(state)) or repr(state)
        )

    def ending(self, state: Any) -> str:
        return "game over"


def _harmless(text: str) -> str:
    """Without colours, and with any other code that a terminal would obey spelled out."""
    if text.isprintable():
        return text
    plain = _COLOURS.sub("", text.replace("\r\n", "\n"))
    return _CONTROLS.sub(lambda code: repr(code[0])[1:-1], plain)
