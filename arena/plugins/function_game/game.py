"""`FunctionGame`, which makes a file of plain functions into a game like any other."""

import inspect
import re
from dataclasses import dataclass
from functools import cached_property, lru_cache, partial
from pathlib import Path
from typing import Any, ClassVar, NamedTuple, cast

from arena.core.board_layout import BoardLayout, Rows
from arena.core.errors import printable
from arena.core.game import Game, WeightParameters
from arena.core.options import REQUIRED, option, options_of, spell
from arena.core.rules import Constant, Heuristic
from arena.core.scores import IN_PLAY
from arena.core.source import FILES_HELP, File, FileSource, Options
from arena.plugins.function_game.board_type import shown
from arena.plugins.function_game.checks import check_functions, moves_in_random_games
from arena.plugins.function_game.functions import GameFunctions
from arena.plugins.function_game.layout import Drawing
from arena.plugins.function_game.move_names import MoveNames, mixed_pairs_warning, respelled
from arena.plugins.function_game.own_score import OwnScore, ScoreFunction
from arena.plugins.function_game.position_texts import PositionTexts
from arena.plugins.watchdog import WATCHDOG
from arena.search.function_rules import FunctionRules, FunctionState


@dataclass(frozen=True, kw_only=True)
class FunctionGame(Game[FunctionState]):
    """A game whose rules are a file of plain functions.

    A built-in game of this kind sets `file`, and declares the options that its `start` takes.
    """

    file: ClassVar[Path]
    heuristics: ClassVar = {"score": OwnScore}
    move_limit = 10_000
    has_checked_calls = True

    @property
    def rules_source(self) -> FileSource:
        """The file that holds the game's functions."""
        return FileSource(File.at(self.file), None, ())

    @property
    def start_options(self) -> dict[str, Any]:
        """The keywords for the file's `start`."""
        return {each.name: getattr(self, each.name) for each in options_of(type(self))}

    @property
    def functions(self) -> GameFunctions:
        """The file's functions. The file is run when they are first asked for."""
        return self._loaded.functions

    @cached_property
    def _loaded(self) -> "_Loaded":
        # A user's file is run again each time that it is named, as the data it reads may change.
        return _load(self) if self.is_user_code else _load_built_in(self)

    def load_functions(self, copy: int = 0) -> GameFunctions:
        """Run the game's file anew. Each `copy` has its own global variables."""
        return GameFunctions(self.rules_source, self.start_options, copy)

    def make_rules(self) -> FunctionRules:
        return FunctionRules(self.functions)

    def start(self) -> FunctionState:
        return FunctionState(self.functions.start_cells, 0, IN_PLAY)

    @property
    def max_nodes(self) -> int:
        return cast(FunctionRules, self.rules).max_nodes()

    def heuristic(self, name: str, **weights: float) -> Heuristic[FunctionState]:
        return self._score.heuristic(weights) if name == "score" and self._score else Constant()

    def weight_parameters(self, heuristic: str) -> WeightParameters | None:
        return self._score.parameters() if heuristic == "score" and self._score else None

    @property
    def _score(self) -> ScoreFunction | None:
        return self._loaded.score

    def compile_warnings(self) -> list[str]:
        warnings = [self.functions.compile_warning(), self._score and self._score.warning()]
        return [warning for warning in warnings if warning]

    def notation_warnings(self, count: int) -> list[str]:
        if not self.is_user_code or self.functions.optional("move_text"):
            return []
        moves = moves_in_random_games(self.functions, count)
        warning = mixed_pairs_warning(moves, self._drawing.cell_name)
        return [warning] if warning else []

    def check_own_rules(self, count: int) -> None:
        check_functions(self.load_functions, count)

    # What is shown.

    def users_state(self, state: FunctionState) -> Any:
        return self.functions.form.board_of(state.cells)

    def cell_value(self, cell: str) -> Any:
        return int(cell) if re.fullmatch("-?[0-9]+", cell) else cell

    def board(self, state: FunctionState) -> Rows:
        return self._drawing.rows(state)

    @cached_property
    def layout(self) -> BoardLayout:
        return self._drawing.layout()

    @property
    def marks(self) -> tuple[str, str]:  # type: ignore[override]
        return self._drawing.marks

    @cached_property
    def _drawing(self) -> Drawing:
        return Drawing(self, self.functions)

    @property
    def sides(self) -> tuple[str, str]:  # type: ignore[override]
        return self.functions.sides

    def ending(self, state: FunctionState) -> str:
        if not self.functions.optional("ending"):
            return "game over"
        about = "ending", state.cells, state.player + 1
        words = self.functions.call(*about)
        if not isinstance(words, str):
            raise self.functions.fault(*about, f"gave {shown(words)}, which is not text")
        return printable(words, 200)

    # Moves as text.

    def legal_moves(self, state: FunctionState) -> dict[str, Any]:
        return self._move_names.of_legal_moves(state.cells, state.player + 1)

    def move_text(self, state: FunctionState, move: int) -> str:
        return self._move_names.name(state.cells, state.player + 1, move)

    def read_move(self, state: FunctionState, text: str) -> str:
        return respelled(text, self.legal_moves(state))

    def why_illegal(self, state: FunctionState, move: str) -> str:
        functions, player = self.functions, state.player + 1
        if not functions.optional("why_illegal") or functions.optional("move_text"):
            return ""
        legal = self.legal_moves(state)
        meant = self._move_names.read(move, map(functions.decode, legal.values()))
        if meant is None:
            return "that is off the board" if self._move_names.is_off_board(move) else ""
        about = "why_illegal", state.cells, player
        words = functions.call(*about, player, meant)
        if not isinstance(words, str | None):
            raise functions.fault(*about, f"gave {shown(words)}, which is not text", player, meant)
        return printable(words or "", 200)

    def split_moves(self, text: str) -> list[str]:
        if self.functions.optional("move_text"):  # Such a name may look like a move's number.
            return text.replace(",", " ").split()
        return super().split_moves(text)

    @cached_property
    def _move_names(self) -> MoveNames:
        return MoveNames(self.functions, self._drawing.cell_name)

    # Positions as text.

    def position_text(self, state: FunctionState) -> str:
        return self._position_texts.write(state)

    def read_position(self, text: str) -> FunctionState | None:
        return self._position_texts.read(text)

    def read_own_text(self, text: str) -> FunctionState | None:
        return self._position_texts.read(text, is_own=True)

    @cached_property
    def _position_texts(self) -> PositionTexts:
        return PositionTexts(self.functions, self.legal_moves(self.usual_start))


class _Loaded(NamedTuple):
    """A game's file once it has been run. Each part keeps the machine code that is made for it."""

    functions: GameFunctions
    score: ScoreFunction | None


def _load(game: FunctionGame) -> _Loaded:
    functions = game.load_functions()
    return _Loaded(
        functions, ScoreFunction(game, functions) if functions.optional("score") else None
    )


_load_built_in = lru_cache(32)(_load)


@dataclass(frozen=True, kw_only=True)
class UsersFunctionGame(FunctionGame):
    """Your own game in plain Python: four functions, or a small class."""

    name = "python"
    is_user_code = True

    source: FileSource = option(REQUIRED, "its file, as kalah.py; or its class, as nim.py:Nim")
    options: Options | None = option(None, "passed as keywords to start(), or to the class")
    files: tuple[File, ...] | None = option(None, FILES_HELP)

    @property
    def rules_source(self) -> FileSource:
        return self.source

    @property
    def start_options(self) -> dict[str, Any]:
        return dict(self.options or {})

    def rules_in_words(self) -> str:
        """Return the docstring of the user's file."""
        words = inspect.getdoc(self.functions.module) or f"The game is {self.source.name}."
        return f"{words}\n\n{self.sides[0]} goes first."

    def load_functions(self, copy: int = 0) -> GameFunctions:
        return WATCHDOG.load(self.source, partial(super().load_functions, copy))

    def __str__(self) -> str:
        options = ",".join(f"{key}={spell(value)}" for key, value in self.start_options.items())
        return printable(f"{self.source}:{options}" if options else str(self.source), 400)
