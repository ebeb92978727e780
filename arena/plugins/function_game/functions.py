"""Loading the functions of a user's game, calling them in Python, and checking what they give."""

import inspect
from collections.abc import Callable, Iterable, Mapping
from copy import deepcopy
from functools import cached_property, lru_cache
from itertools import islice
from typing import Any, NamedTuple

from arena.core.compiled import MOST_MOVES, NotCompiledError
from arena.core.errors import InputError, RulesError, describe_exception, printable, quote, suggest
from arena.core.messages import shell_word
from arena.core.move_codes import MoveCodes, PlainMove
from arena.core.rules import Cells, RulesCode
from arena.core.scores import to_score
from arena.core.source import FileSource
from arena.plugins.calling import (
    check_signature,
    keywords_of,
    parameters_of,
    place_of,
    positional_parameters,
)
from arena.plugins.function_game.board_type import (
    AnswerError,
    BoardType,
    is_array,
    shown,
    whole_number,
)
from arena.plugins.function_game.call import Call
from arena.plugins.loading import load_module
from arena.plugins.syntax import syntax_of
from arena.search.compiling import may_compile

REQUIRED = {
    "start": "start(), which gives the board",
    "moves": "moves(board, player), which lists the legal moves",
    "play": "play(board, player, move), which changes the board and says who moves next",
    "winner": "winner(board, player), which gives None in play, 0 for a draw, or 1 or 2",
}
"""The functions that every game has, each with a description for the user who lacks it."""

_PARAMETERS = {
    "moves": ["board", "player"],
    "play": ["board", "player", "move"],
    "winner": ["board", "player"],
    "score": ["board", "piece"],
    "move_text": ["board", "move"],
    "ending": ["board"],
    "why_illegal": ["board", "player", "move"],
}
_THIRD_PARAMETERS = {"winner": "last", "move_text": "player"}
"""What these functions are given too, if they have a parameter for it."""
_MOVES_REMEMBERED = 1 << 16


class Compiled(NamedTuple):
    """What came of compiling a game's rules."""

    code: RulesCode | None
    warning: str = ""
    """Why there is no code, as the rest of a sentence that begins with the game's name."""


class GameFunctions:
    """The functions of a game's file, with every answer checked. Players are 1 and 2.

    Each instance runs the file anew. So `start` may keep its options in global variables, and two
    games from one file do not disturb each other.
    """

    def __init__(self, source: FileSource, options: Mapping[str, Any], copy: int = 0) -> None:
        """Run the file and its `start(**options)`. Raise `InputError` if they make no game.

        Instances with the same options and `copy` share the user's modules that the file imports.
        """
        self.source, self._options = source, options
        self.module = load_module(source, has_own_process=False, variant=repr((options, copy)))
        self._check_functions()
        self.form, self.start_cells = self.start()
        self.shape = self.form.shape
        self.sides = _read_sides(getattr(self.module, "SIDES", ("Player 1", "Player 2")))
        self.winner_takes_last_move = self.takes("winner", 3)
        codes = MoveCodes()
        self._encode = lru_cache(_MOVES_REMEMBERED)(lambda move: codes.encode(_plain(move)))
        self.decode: Callable[[int], PlainMove] = lru_cache(_MOVES_REMEMBERED)(codes.decode)

    def optional(self, name: str) -> Callable[..., Any] | None:
        """Return the file's function of this name, or None if it has none."""
        found = getattr(self.module, name, None)
        return found if callable(found) else None

    def takes(self, name: str, count: int) -> bool:
        """Whether the file's function of this name has at least `count` positional parameters."""
        return len(positional_parameters(getattr(self.module, name))) >= count

    def start(self) -> tuple[BoardType, Cells]:
        """Call `start`, and return the form of its board with the board's cells."""
        start = self.module.start
        try:
            board = start(**deepcopy(self._options))
            form = BoardType.of(board)
            return form, form.cells_of(board)
        except AnswerError as error:
            raise InputError(f"start() {error.problem}{place_of(start)}. {error.remedy}") from None
        except (Exception, SystemExit) as error:
            raise InputError(f"start() raised {describe_exception(error)}.") from None

    def moves(self, cells: Cells, player: int) -> list[int]:
        """Return the codes of the legal moves in an unfinished position."""
        if codes := self.moves_if_any(cells, player):
            return codes
        problem = "gave no legal move, but winner() says that the game goes on"
        remedy = "Make winner() end the game here, or give a move that passes, such as -1."
        raise self.fault("moves", cells, player, problem, player, remedy=remedy)

    def moves_if_any(self, cells: Cells, player: int) -> list[int]:
        """Return the codes of the moves that `moves` gives, even if there are none."""
        call = self.prepared("moves", cells, player, player)
        given = self._read_only(call)
        try:
            return self._codes_of(given)
        except AnswerError as error:
            raise call.fault(error.problem, error.remedy) from None

    def play(self, cells: Cells, player: int, move: int) -> tuple[Cells, int, int | None]:
        """Return the board after the move with this code, who moves next, and the winner."""
        plain = self.decode(move)
        after, next_player = self.play_only(cells, player, plain)
        return after, next_player, self.winner(after, next_player, plain)

    def play_only(self, cells: Cells, player: int, move: PlainMove) -> tuple[Cells, int]:
        """Return the board after a move and who moves next, without asking who has won."""
        call, form = self.prepared("play", cells, player, player, move, move=move), self.form
        board = form.board_of(cells)
        given = call.make(board)
        next_player = _number_of_player(given)
        if next_player not in (1, 2):
            raise call.fault(*_wrong_next_player(given))
        try:
            return form.cells_of(board), next_player
        except AnswerError as error:
            place = call.line_that_changes(self._is_a_board)
            raise call.fault(error.problem, error.remedy, place) from None

    def winner(self, cells: Cells, player: int, last: PlainMove | None) -> int | None:
        """Return None if the game goes on, 0 for a draw, or the player who has won."""
        call = self.winner_call(cells, player, last)
        given = self._read_only(call)
        if given is None:
            return None
        if (winner := _number_of_player(given)) not in (0, 1, 2):
            remedy = "Give None while the game goes on, 0 for a draw, or the winner: 1 or 2."
            raise call.fault(f"gave {shown(given)}", remedy)
        return winner

    def winner_call(self, cells: Cells, player: int, last: PlainMove | None) -> Call:
        """Return the call to `winner` in a position, without making it."""
        arguments = (player, last) if self.winner_takes_last_move else (player,)
        return self.prepared("winner", cells, player, *arguments, move=last)

    def score(self, weighted: Callable[..., Any], cells: Iterable[int], piece: int) -> int:
        """Call `weighted`, which is `score` with its weights. Return a score for the search."""
        call = Call("score", weighted, self.form, tuple(cells), piece, (piece,))
        given = self._read_only(call)
        if (score := to_score(given)) is None:
            remedy = "Every path needs a return." if given is None else "For a win, give 1e9, say."
            raise call.fault(f"gave {shown(given)}, which is not a finite number", remedy)
        return score

    def machine_code(self) -> RulesCode | None:
        """Return the machine code of `moves`, `play` and `winner`, or None if they have none."""
        return self._compiled.code if may_compile() else None

    def compile_warning(self) -> str:
        """Say why the rules do not compile, or return "" if they do or if compiling is off."""
        return self._compiled.warning if may_compile() else ""

    @cached_property
    def _compiled(self) -> Compiled:
        """What came of compiling `moves`, `play` and `winner`, which is tried only once."""
        from arena.search.jit.users.game_rules import compile_rules  # Only now is LLVM needed.

        module, board = self.module, self.form.board_of(self.start_cells)
        try:
            code = compile_rules(module.moves, module.play, module.winner, board, syntax_of, self)
        except RulesError:
            raise
        except Exception as error:
            obstacle = error if isinstance(error, NotCompiledError) else describe_exception(error)
            warning = "did not compile, so it runs interpreted: to the same moves, but far slower."
            return Compiled(None, f"{warning} {obstacle}")
        return Compiled(code)

    def call(self, name: str, cells: Cells, player: int, *arguments: object) -> Any:
        """Return `name(board, *arguments)`, for a new board with these cells."""
        return self.prepared(name, cells, player, *arguments).make(self.form.board_of(cells))

    def fault(
        self,
        name: str,
        cells: Cells,
        player: int,
        problem: str,
        *arguments: object,
        remedy: str = "",
    ) -> RulesError:
        """Return the error for a wrong answer from `name(board, *arguments)`.

        `problem` is the rest of a sentence that begins with the function's name.
        """
        return self.prepared(name, cells, player, *arguments).fault(problem, remedy)

    def prepared(
        self,
        name: str,
        cells: Cells,
        player: int,
        *arguments: object,
        move: PlainMove | None = None,
    ) -> Call:
        """Return the call `name(board, *arguments)` in a position, without making it."""
        return Call(name, getattr(self.module, name), self.form, cells, player, arguments, move)

    def _read_only(self, call: Call) -> Any:
        """Make a call that must leave the board as it found it, and return the answer."""
        form, cells = self.form, call.cells
        board = form.board_of(cells)
        given = call.make(board)
        if not form.holds(board, cells):
            place = call.line_that_changes(lambda board: form.holds(board, cells))
            remedy = "Only play() may do that. Undo the change, or work on a copy."
            raise call.fault("changed the board", remedy, place)
        return given

    def _is_a_board(self, board: Any) -> bool:
        try:
            self.form.cells_of(board)
        except AnswerError:
            return False
        return True

    def _codes_of(self, given: Any) -> list[int]:
        try:
            moves = list(islice(given, MOST_MOVES + 1))
        except TypeError:
            raise AnswerError(f"gave {shown(given)}", "It must return a list of moves.") from None
        if len(moves) > MOST_MOVES:
            problem = f"gave more than {MOST_MOVES:,} moves, which is the limit"
            raise AnswerError(problem, "Split a move into two, made by the same player.")
        try:
            return list(map(self._encode, moves))
        except TypeError:  # A move cannot be hashed, so let `_plain` say what is wrong with it.
            return [self._encode(_plain(move)) for move in moves]

    def _check_functions(self) -> None:
        """Raise `InputError` if a function is missing, or cannot be called as Arena calls it."""
        if missing := [name for name in REQUIRED if not self.optional(name)]:
            raise InputError(self._describe_missing(missing[0]))
        for name, parameters in _PARAMETERS.items():
            if function := self.optional(name):
                is_given_more = name in _THIRD_PARAMETERS and self.takes(name, 3)
                given = [*parameters, _THIRD_PARAMETERS[name]] if is_given_more else parameters
                default = ", with a default for each weight" if name == "score" else ""
                remedy = f"Write def {name}({', '.join(parameters)}){default}{place_of(function)}."
                check_signature(function, given, {}, remedy)
                written = [each.name for each in parameters_of(function)][: len(given)]
                if written != given and sorted(written) == sorted(given):
                    raise InputError(f"{name}() has its parameters in another order. {remedy}")
        start = self.module.start
        known = keywords_of(start, 0)
        for key in self._options:
            if known is not None and key not in known:
                problem = f"start() has no option {quote(key)}{place_of(start)}."
                raise InputError(f"{problem} {suggest(key, known)}")
        remedy = f'Give it a default{place_of(start)}, or a value in "options".'
        check_signature(start, [], self._options, remedy)

    def _describe_missing(self, name: str) -> str:
        own = {
            key: value
            for key, value in vars(self.module).items()
            if getattr(value, "__module__", None) == self.module.__name__ and key not in REQUIRED
        }
        file = self.source.file
        remedy = f"A game needs {REQUIRED[name]}."
        classes = [key for key, value in own.items() if inspect.isclass(value)]
        alike = [key for key in own if name.rstrip("s") in key.lower()]
        if hasattr(self.module, name):
            remedy = f"A variable has taken that name. {remedy}"
        elif "choose" in own and not any(map(self.optional, REQUIRED)):
            remedy = (
                'It has "choose", so it looks like an agent, and not a game. To try an agent, '
                f"name the game first: arena match GAME {shell_word(str(file))} random"
            )
        elif classes and not any(map(self.optional, REQUIRED)):
            remedy += f" If the game is a class, name the class too, as {file}:{classes[-1]}."
        elif own:
            remedy += f" {suggest(name, own) if not alike else f'Did you mean {quote(alike[0])}?'}"
        return f'{file} has no function "{name}". {remedy}'


def _read_sides(names: object) -> tuple[str, str]:
    """Return the players' names that a file's `SIDES` gives."""
    match names:
        case [str(first), str(second)] if first != second and first.strip() and second.strip():
            return printable(first, 30), printable(second, 30)
    remedy = 'Give it two different names, as in SIDES = ("Black", "White").'
    raise InputError(f"SIDES is {shown(names)}. {remedy}")


def _plain(move: object) -> PlainMove:
    """Return a move made of Python's own ints. Raise `AnswerError` if it is no move."""
    items = move if isinstance(move, tuple) else (move,)
    numbers = tuple(number for item in items if (number := whole_number(item)) is not None)
    if len(numbers) == len(items):
        return numbers if isinstance(move, tuple) else numbers[0]
    remedy = "A move is a whole number, or a tuple of them."
    if isinstance(move, list) or is_array(move):
        remedy += " Write tuple(move)."
    elif any(isinstance(item, tuple | list) for item in items):
        remedy += " For two cells, write (row, column, to_row, to_column)."
    elif move is None or isinstance(move, str):
        remedy += " For a pass use -1, say. move_text(board, move) can give it a name."
    raise AnswerError(f"gave the move {shown(move)}", remedy)


def _number_of_player(given: object) -> int | None:
    """Return the whole number that `play` or `winner` gave. True and False are not numbers here."""
    is_truth_value = type(given).__name__ in ("bool", "bool_")  # NumPy has a class of its own.
    return None if is_truth_value else whole_number(given)


def _wrong_next_player(given: object) -> tuple[str, str]:
    """Return what is wrong with an answer from `play` that is not 1 or 2, and the remedy."""
    if isinstance(given, list | tuple) or is_array(given):
        remedy = "Change the board that it is given, and return only 1 or 2, as in 3 - player."
        return f"gave {shown(given)}, and not who moves next", remedy
    remedy = "The players are 1 and 2, so end with: return 3 - player."
    return f"gave {shown(given)} as the player who moves next", remedy
