"""`FunctionGame`, which makes a file of plain functions into a game like any other."""

from dataclasses import dataclass
from functools import cached_property, partial
from pathlib import Path
from typing import Any, ClassVar

from arena.core.board_layout import BoardLayout, Rows
from arena.core.errors import InputError, printable
from arena.core.game import Game
from arena.core.options import REQUIRED, option, options_of, spell
from arena.core.rules import Constant, Heuristic, Preparation
from arena.core.scores import IN_PLAY
from arena.core.source import FILES_HELP, File, FileSource, Options
from arena.plugins.function_game.board_form import shown
from arena.plugins.function_game.call import position_text
from arena.plugins.function_game.functions import GameFunctions
from arena.plugins.function_game.layout import Drawing
from arena.plugins.function_game.notation import RESULTS, default_name, read_rows
from arena.plugins.watchdog import WATCHDOG
from arena.search.board_heuristic import BoardHeuristic
from arena.search.function_rules import FunctionRules, FunctionState, result_for


class OwnScore(BoardHeuristic):
    """The function `score` in the game's file."""


@dataclass(frozen=True, kw_only=True)
class FunctionGame(Game[FunctionState]):
    """A game whose rules are a file of plain functions.

    A built-in game of this kind sets `file`, and declares the options that its `start` takes.
    """

    file: ClassVar[Path]
    heuristics: ClassVar = {"score": OwnScore}
    move_limit = 10_000

    @property
    def rules_source(self) -> FileSource:
        """The file that holds the game's functions."""
        return FileSource(File.at(self.file), None, ())

    @property
    def start_options(self) -> dict[str, Any]:
        """The keywords for the file's `start`."""
        return {each.name: getattr(self, each.name) for each in options_of(type(self))}

    @cached_property
    def functions(self) -> GameFunctions:
        """The file's functions. The file is run when they are first asked for."""
        return self.load_functions()

    def load_functions(self, copy: int = 0) -> GameFunctions:
        """Run the game's file anew. Each `copy` has its own global variables."""
        return GameFunctions(self.rules_source, self.start_options, copy)

    def make_rules(self) -> FunctionRules:
        return FunctionRules(self.functions)

    def start(self) -> FunctionState:
        return FunctionState(self.functions.start_cells, 0, IN_PLAY)

    @property
    def max_nodes(self) -> int:
        return self.rules.max_nodes()

    def heuristic(self, name: str, **weights: float) -> Heuristic[FunctionState]:
        score = self.functions.optional("score")
        if name == "zero" or score is None:
            return Constant()
        of_cells = partial(self.functions.score, partial(score, **weights))
        return BoardHeuristic(self.rules, Preparation, of_cells)

    # What is shown.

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

    @cached_property
    def sides(self) -> tuple[str, str]:  # type: ignore[override]
        names = getattr(self.functions.module, "SIDES", ("Player 1", "Player 2"))
        is_pair = isinstance(names, tuple | list) and len(names) == 2 and names[0] != names[1]
        if not (is_pair and all(isinstance(name, str) and name.strip() for name in names)):
            remedy = 'Give it two different names, as in SIDES = ("Black", "White").'
            raise InputError(f"SIDES is {shown(names)}. {remedy}")
        return printable(names[0], 30), printable(names[1], 30)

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
        codes = self.functions.moves(state.cells, state.player + 1)
        named = {self.move_text(state, code): code for code in codes}
        if len(named) < len(codes):
            self._refuse_shared_name(state, codes)
        return named

    def move_text(self, state: FunctionState, move: int) -> str:
        if (name := self._default_names.get(move)) is not None:
            return name
        functions, player = self.functions, state.player + 1
        plain = functions.decode(move)
        if not functions.optional("move_text"):
            return self._default_names.setdefault(
                move, default_name(plain, self._drawing.cell_name)
            )
        arguments = (plain, player) if self._move_text_takes_player else (plain,)
        call = functions.prepared("move_text", state.cells, player, *arguments, move=plain)
        name = call.make(functions.form.board_of(state.cells))
        is_word = isinstance(name, str) and name.replace(",", " ").split() == [name]
        if not (is_word and name.isprintable() and len(name) <= LONGEST_NAME):
            remedy = f"A name is text of at most {LONGEST_NAME} characters, with no space or comma."
            raise call.fault(f"gave {shown(name)}", remedy)
        return str(name)

    def read_move(self, state: FunctionState, text: str) -> str:
        """Accept a move in either case, and `a2-a3` for `a2a3`, unless that could mean two."""
        legal = self.legal_moves(state)
        for spelling in (text.lower(), text.lower().replace("-", "")):
            matches = [name for name in legal if name.lower() == spelling]
            if len(matches) == 1 and not text.startswith("-"):
                return matches[0]
        return text

    def split_moves(self, text: str) -> list[str]:
        if self.functions.optional("move_text"):  # Such a name may look like a move's number.
            return text.replace(",", " ").split()
        return super().split_moves(text)

    @cached_property
    def _default_names(self) -> dict[int, str]:
        """The names given so far, by each move's code. It stays empty if there is a `move_text`."""
        return {}

    @cached_property
    def _move_text_takes_player(self) -> bool:
        return self.functions.takes("move_text", 3)

    def _refuse_shared_name(self, state: FunctionState, codes: list[int]) -> None:
        """Raise `RulesError` about the first move that has the name of an earlier one."""
        functions, cells, player = self.functions, state.cells, state.player + 1
        earlier = {}
        for code in codes:
            name, move = self.move_text(state, code), functions.decode(code)
            if name not in earlier:
                earlier[name] = move
            elif earlier[name] == move:
                raise functions.fault("moves", cells, player, f"gave the move {move} twice", player)
            else:
                problem = f"gave the name {shown(name)} to both {earlier[name]} and {move}"
                arguments = (move, player) if self._move_text_takes_player else (move,)
                raise functions.fault("move_text", cells, player, problem, *arguments)

    # Positions as text.

    def position_text(self, state: FunctionState) -> str:
        return position_text(self.functions.form, state.cells, state.player + 1)

    def read_position(self, text: str) -> FunctionState | None:
        typed = read_rows(text, self.functions.form)
        if typed is None:
            return None
        cells, player, result = typed
        winner = RESULTS.get(result)
        if not self.functions.winner_takes_last_move:
            winner = self.functions.winner(cells, player, None)
        return FunctionState(cells, player - 1, result_for(player, winner))


LONGEST_NAME = 40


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

    def load_functions(self, copy: int = 0) -> GameFunctions:
        return WATCHDOG.load(self.source, partial(super().load_functions, copy))

    def __str__(self) -> str:
        options = ",".join(f"{key}={spell(value)}" for key, value in self.start_options.items())
        return printable(f"{self.source}:{options}" if options else str(self.source), 400)
