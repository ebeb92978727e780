"""A game that a user has written as a Python class, whose instances are its states."""

import ast
import inspect
import re
from collections.abc import Sequence
from copy import deepcopy
from dataclasses import dataclass
from functools import cached_property
from typing import Any, ClassVar

from arena.core.board_layout import BoardLayout, Rows, row_text
from arena.core.errors import InputError, RulesError, describe_exception, quote, without_colours
from arena.core.game import Game
from arena.core.options import REQUIRED, option
from arena.core.rules import Buffer, Heuristic, Rules
from arena.core.scores import DRAW, IN_PLAY, WIN, from_score, to_score
from arena.core.source import FILES_HELP, File, FileSource, Options
from arena.core.text import python_text
from arena.plugins.loading import load_function
from arena.plugins.watchdog import WATCHDOG, calls_the_game

REQUIRED_MEMBERS = ("player", "legal_moves", "play", "is_over", "winner")
_CONTROLS = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]")


class PythonRules(Rules[Any]):
    """The rules of a user's game, which call the methods of its states and check their answers."""

    most_moves = 0

    def __init__(self) -> None:
        WATCHDOG.start()

    @calls_the_game("player")
    def to_move(self, state: Any) -> int:
        if state.player not in (0, 1):
            raise RulesError(f"player is {quote(repr(state.player))}, but must be 0 or 1.")
        return int(state.player)

    @calls_the_game("is_over")
    def result(self, state: Any) -> int:
        return self._final_result(state) if state.is_over() else IN_PLAY

    @calls_the_game("winner")
    def _final_result(self, state: Any) -> int:
        winner = state.winner()
        if winner not in (0, 1, None):
            raise RulesError(f"winner() gave {quote(repr(winner))}, but must give 0, 1 or None.")
        if winner is None:
            return DRAW
        return WIN if winner == state.player else -WIN

    @calls_the_game("legal_moves")
    def write_moves(self, state: Any, out: Buffer) -> int:
        out[:] = state.legal_moves()
        if not out:
            raise RulesError(f"{quote(state)} has no legal moves, but is_over() is false.")
        return len(out)

    @calls_the_game("play")
    def play(self, state: Any, move: str) -> Any:
        return state.play(move)

    def key(self, state: Any) -> tuple[Any, int]:
        return state, state.player


class StateScore(Heuristic[Any]):
    """The heuristic of a user's game: a state's own `score(player)`, or 0 if it has none."""

    def __init__(self, rules: PythonRules) -> None:
        self.rules = rules

    @calls_the_game("score")
    def score(self, state: Any, player: int) -> int:
        given = state.score(player) if hasattr(state, "score") else 0
        if (score := to_score(given)) is None:
            raise RulesError(f"score() gave {quote(repr(given))}, which is not a finite number.")
        return score

    def unscaled(self, score: int) -> float:
        return from_score(score)


@dataclass(frozen=True, kw_only=True)
class PythonGame(Game[Any]):
    """A user's game that is a class. A config names it as it does a file of functions."""

    name = "python"
    heuristics: ClassVar = {"score": StateScore}
    sides = ("first", "second")
    compiled = False
    is_user_code = True
    max_nodes = 10_000_000
    move_limit = 10_000

    source: FileSource = option(REQUIRED, "the class of its states, as nim.py:Nim")
    options: Options | None = option(None, "passed to the class as keywords, to make the start")
    files: tuple[File, ...] | None = option(None, FILES_HELP)

    def __str__(self) -> str:
        options = ", ".join(f"{key}={value}" for key, value in (self.options or {}).items())
        name = str(self.source.attribute)
        return _harmless(f"{name}({options})" if options else name)

    def rules_in_words(self) -> str:
        """Return the docstring of the user's class, or else that of its file."""
        kind = type(self.usual_start)
        words = kind.__doc__
        # A dataclass or a named tuple with no docstring is given its signature as one.
        if not words or words.startswith(f"{kind.__name__}("):
            words = ast.get_docstring(ast.parse(python_text(self.source.file.path)))
        return inspect.cleandoc(words or f"The game is {self}.")

    def make_rules(self) -> PythonRules:
        return PythonRules()

    def start(self) -> Any:
        return WATCHDOG.load(self.source, self._load_start)

    def _load_start(self) -> Any:
        make = load_function(self.source, "", has_own_process=False)
        try:
            state = make(**deepcopy(self.options or Options()))
            hash(state)
        except (Exception, SystemExit) as error:
            is_class = isinstance(make, type)
            remedy = "" if is_class else ". If the game is plain functions, name only its file."
            raise InputError(
                f"{self.source.attribute}(**options) must give an immutable, hashable state, "
                f"such as a frozen dataclass of tuples, but: {describe_exception(error)}{remedy}"
            ) from None
        if missing := [name for name in REQUIRED_MEMBERS if not hasattr(state, name)]:
            raise InputError(f"{self.source.attribute} lacks {', '.join(missing)}.")
        return state

    def move_text(self, state: Any, move: Any) -> str:
        if not isinstance(move, str) or move.replace(",", " ").split() != [move]:
            raise RulesError(f"the move {quote(repr(move))} must be text without spaces or commas.")
        if _CONTROLS.search(move):
            raise RulesError(f"the move {quote(move)} must be text without control characters.")
        return move

    def users_state(self, state: Any) -> Any:
        return state

    def split_moves(self, text: str) -> list[str]:
        return text.replace(",", " ").split()

    def read_move(self, state: Any, text: str) -> str:
        matches = (move for move in self.legal_moves(state) if move.lower() == text.lower())
        return next(matches, text)

    @cached_property
    def layout(self) -> BoardLayout | None:
        """A grid, if the class has a `board`. It has no labels, as only the class names moves."""
        if not any(self.board(self.usual_start)):
            return None
        return BoardLayout(style="squares", marks=self.marks, is_for_text=False)

    @calls_the_game("board")
    def board(self, state: Any) -> Rows:
        board = getattr(state, "board", ())
        rows = board() if callable(board) else board
        if isinstance(rows, str):
            rows = (rows,)
        return tuple(map(_row_of_cells, rows))

    @calls_the_game("__str__")
    def draw(self, state: Any) -> str:
        draws_itself = any("__str__" in vars(cls) for cls in type(state).__mro__[:-1])
        if draws_itself:
            return _harmless(str(state))
        return _harmless("\n".join(map(row_text, self.board(state))) or repr(state))

    def ending(self, state: Any) -> str:
        return "game over"


def _row_of_cells(row: Any) -> Sequence[str]:
    """Return a row of a user's board as a string, or as a tuple if some cell is wider."""
    if isinstance(row, str):
        return _harmless(row)
    cells = tuple(_harmless(str(cell)) for cell in row)
    return "".join(cells) if all(len(cell) == 1 for cell in cells) else cells


def _harmless(text: str) -> str:
    """Return text without its colours, and with any other terminal codes spelled out."""
    if text.isprintable():
        return text
    plain = without_colours(text.replace("\r\n", "\n"))
    return _CONTROLS.sub(lambda code: repr(code[0])[1:-1], plain)
