"""The text of a position in a function game: its rows and its mover, as in `4,4,0/4,4,0 1`.

Where `winner` needs the last move, the rows may not say whether the game is over. So there the text
of a finished game ends with its result.
"""

import re
from collections.abc import Container
from functools import lru_cache

from arena.core.errors import InputError, quote
from arena.core.messages import counted, notify
from arena.core.rules import Cells
from arena.core.scores import IN_PLAY
from arena.plugins.function_game.call import position_text
from arena.plugins.function_game.functions import GameFunctions
from arena.plugins.function_game.last_move import needs_last_move, possible_results
from arena.search.function_rules import FunctionState, result_for

RESULTS = {"*": None, "1/2-1/2": 0, "1-0": 1, "0-1": 2}
"""The words that may end a position's text, as in PGN, each with what `winner` would give."""

_WORDS = {winner: word for word, winner in RESULTS.items()}
_HOW_TO_SAY = 'End the text with "1-0", "0-1" or "1/2-1/2" if the game is over, or "*" if not.'
_NUMBER = re.compile(r"-?[0-9]{1,19}")


class PositionTexts:
    """Writes and reads the positions of one game."""

    def __init__(self, functions: GameFunctions, first_moves: Container[str]) -> None:
        """A text that starts with one of the game's `first_moves` is a line of play."""
        self._functions, self._first_moves = functions, first_moves
        self._needs_last_move = needs_last_move(functions)
        self._winner_by_taking_back = lru_cache(1024)(self._take_back)
        self._has_warned = False

    def write(self, state: FunctionState) -> str:
        """Return text that `read` reads as this state."""
        player = state.player + 1
        text = position_text(self._functions.form, state.cells, player)
        if text.partition(" ")[0] in self._first_moves:  # A board of one cell looks like a move.
            text = text.replace(" ", "/ ")
        if self._needs_last_move and state.result != IN_PLAY:
            winner = next(each for each in (0, 1, 2) if result_for(player, each) == state.result)
            return f"{text} {_WORDS[winner]}"
        return text

    def read(self, text: str, *, is_own: bool = False) -> FunctionState | None:
        """Return the state that `text` describes, or None if it is a line of play instead.

        `is_own` says that `write` wrote the text, so one with no result is known to be in play.
        """
        parts = self._split(text)
        if parts is None:
            return None
        cells, player, stated = parts
        functions = self._functions
        if (cells, player) == (functions.start_cells, 1) and not stated:
            winner = None
        elif not self._needs_last_move:
            winner = functions.winner(cells, player, None)
            if stated and RESULTS[stated] != winner:
                raise InputError(f'by the rules its result is "{_WORDS[winner]}", not "{stated}".')
        elif stated or is_own:
            winner = RESULTS[stated or "*"]
        else:
            winner = self._winner_by_taking_back(cells, player)
        if winner is None and not functions.moves_if_any(cells, player):
            problem = f"player {player} has no legal move, but the game is not known to be over."
            remedy = f" {_HOW_TO_SAY}" if self._needs_last_move else ""
            raise InputError(problem + remedy)
        return FunctionState(cells, player - 1, result_for(player, winner))

    def _split(self, text: str) -> tuple[Cells, int, str] | None:
        """Return a text's cells, its mover and any result, or None if it is a line of play."""
        form, first_word = self._functions.form, "".join(text.split()[:1])
        if first_word in self._first_moves and ("/" in first_word or "/" not in text):
            return None
        height, width = form.shape
        tight = " ".join(text.split())
        board, *words = re.sub(" ?([,/]) ?", r"\1", tight).split() or [""]
        if board.endswith(("/1", "/2")) and board.count("/") == height:  # As in `21/ 1`.
            board, words = board[:-2], [board[-1], *words]
        rows = [row.split(",") for row in board.split("/")]
        are_numbers = all(_NUMBER.fullmatch(cell) for row in rows for cell in row)
        is_board = are_numbers and [len(row) for row in rows] == [width] * height
        stated = " ".join(words[1:])
        if is_board and words[:1] in (["1"], ["2"]) and (not stated or stated in RESULTS):
            cells = tuple(int(cell) for row in rows for cell in row)
            if not form.can_hold(cells):
                raise InputError(f"{quote(text)} has a number that the game's board cannot hold.")
            return cells, int(words[0]), stated
        if "/" not in text:
            return None
        raise InputError(
            f"{quote(text)} is not a position: write {counted(height, 'row')} from the top, each "
            f'of {counted(width, "number")}, with "," between the numbers and "/" between the '
            "rows. Then add a space and the player to move, 1 or 2."
        )

    def _take_back(self, cells: Cells, player: int) -> int | None:
        """Return what `winner` says after any move that leads here, or refuse to guess."""
        results = possible_results(self._functions, cells, player)
        if len(results) > 1:
            winner = next(each for each in results if each is not None)
            raise InputError(
                f"winner() needs the last move, and the text does not say which it was. After "
                f'{results[winner]} the result is "{_WORDS[winner]}", but after another it is not. '
                f"{_HOW_TO_SAY}"
            )
        if not results and not self._has_warned:
            self._has_warned = True
            notify(
                "Warning: winner() needs the last move, and none was found that leads to this "
                f"position, so it is taken to be in play. {_HOW_TO_SAY}"
            )
        return next(iter(results), None)
