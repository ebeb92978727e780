"""Keeping track of a running program's game, by looking at its board."""

from collections.abc import Sequence
from types import FrameType, ModuleType
from typing import Any

from arena.core.game import Game
from arena.core.position import Position, line_to
from arena.plugins.conventions.driven.boards import position_shown
from arena.plugins.conventions.own_game.variables import Marks, frames_of, marks_on, variables_of
from arena.plugins.conventions.playing.notation import PASS
from arena.plugins.conventions.playing.reaching import after_forced_pass, children_of
from arena.plugins.conventions.steering import BoardView
from arena.plugins.conventions.trying.containment import Stopped
from arena.plugins.conventions.trying.trials import uncounted


class LostTrack(Stopped):
    """A program's own game cannot go on. The text continues a sentence that begins with "it"."""


class WrongSeat(LostTrack):
    """The program has the wrong seat or the wrong mark, perhaps because it draws lots for them."""


class WrongMove(LostTrack):
    """What Arena did to make one move has `made` another, or none if that is ""."""

    def __init__(self, meant: str, made: str) -> None:
        what = f"took the move {meant} for {made}" if made else f"refused the move {meant}"
        super().__init__(what)
        self.meant, self.made = meant, made


class NoMove(LostTrack):
    """The program asks for the person's next move, without having made its own."""


class IllegalMove(LostTrack):
    """The program has put a piece where the rules allow none."""


class Tracker:
    """Follows one game of a program, which is the first player if `seat` is 0."""

    def __init__(
        self, view: BoardView, seat: int, game: Game, modules: Sequence[ModuleType]
    ) -> None:
        self._view, self._seat, self._game, self._modules = view, seat, game, modules
        self.position = Position(game, game.usual_start)
        """The latest position that the program's board has shown."""
        self.entered = ""
        """The person's move, from when it is entered until the board shows it."""
        self.held: Sequence[object] = ()
        """The objects of the program that perhaps only its window refers to."""
        self._frames: list[FrameType] = []
        self._may_end = False
        self._ending: Position | None = None
        """The end of the game, if the program has shown one since the person's move."""

    @property
    def is_persons_turn(self) -> bool:
        """Whether the person's next move has yet to be entered."""
        return self.position.player != self._seat and not self.entered

    @property
    def _expected(self) -> Position:
        return self.position.play(self.entered) if self.entered else self.position

    def variables(self) -> dict[str, Any]:
        """Return the program's values. Those of calls that have returned are still there."""
        running = frames_of(self._modules)
        codes = {each.f_code for each in running}
        self._frames = [*running, *(each for each in self._frames if each.f_code not in codes)]
        return variables_of(self._modules, self._frames, self.held)

    def board(self) -> Marks:
        """Return what the program's board now holds, or () if it has none."""
        value = self.variables().get(self._view.variable)
        return marks_on(value, self._game).get(self._view.part, ())

    def expect(self, move: str) -> None:
        """Take note that the person is entering a move."""
        self.entered, self._ending = move, None
        replies = children_of(after_forced_pass(self._expected))
        self._may_end = any(each.outcome for each in replies)

    def glance(self) -> None:
        """Take note of the board if it shows the end, as a program may clear it before it waits."""
        if self._may_end:
            with uncounted():
                shown = position_shown(self.board(), self._view, self._seat, self._expected)
            self._ending = shown if shown and shown.outcome else self._ending

    @uncounted()
    def look(self) -> bool:
        """Bring `position` up to date, and tell whether it has changed."""
        shown = self._position_on(self.board()) or self._ending
        if not shown or len(shown.history) == len(self.position.history):
            return False
        self._check_moves_up_to(shown)
        self.position, self.entered = shown, ""
        return True

    def _position_on(self, board: Marks) -> Position | None:
        """Return the position on a board. Raise `WrongSeat` if the sides are swapped."""
        view, seat, known, expected = self._view, self._seat, self.position, self._expected
        if shown := position_shown(board, view, seat, expected):
            return shown
        if not known.history and position_shown(board, view, 1 - seat, expected):
            raise WrongSeat("took the other side")
        return position_shown(board, view, seat, known)

    def _check_moves_up_to(self, shown: Position) -> None:
        """Raise `LostTrack` unless the person's new moves are just the one that was entered."""
        known = len(self.position.history)
        moves = zip(line_to(shown)[known:], shown.history[known:], strict=False)
        made = [move for before, move in moves if before.player != self._seat and move != PASS]
        if made and not self.entered:
            kind = LostTrack if known else WrongSeat
            raise kind("made a move for its opponent")
        if self.entered and made != [self.entered]:
            raise WrongMove(self.entered, made[0])

    @uncounted()
    def why_stuck(self, asks_for_a_move: bool = False) -> LostTrack:
        """Return what the board shows of why the game gets no further.

        Unless the program `asks_for_a_move`, it may have called the game off, or be waiting for
        something that Arena lacks.
        """
        board, marks = self.board(), self._view.marks
        on_view = [board[at] for at in self._view.indexes if at < len(board)]
        pieces = sum(each in marks for each in on_view)
        if pieces < sum(each in marks for each in board):
            return LostTrack("played beyond the edge of Arena's board")
        if not self._position_on(board):
            # With fewer pieces, the board may have been cleared. Mancala has many sets of rules.
            expected = sum(cell != "." for row in self._expected.board for cell in row)
            kind = IllegalMove if marks and pieces >= expected else LostTrack
            return kind("came to a board that no legal move leads to")
        if self.entered:
            return WrongMove(self.entered, "")
        if not self.position.history:
            return WrongSeat("did not begin")
        if self.position.history[-1] == PASS:
            return LostTrack("did not accept a pass")
        return NoMove("made no move") if asks_for_a_move else LostTrack("got no further")
