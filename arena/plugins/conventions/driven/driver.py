"""Playing one game against a program in the person's place.

The program runs as it would for a person, and calls the `Driver` whenever it waits for one. The
driver then looks at the program's board. If that shows the person's turn, it enters a move, and
otherwise it lets the program go on.
"""

from collections.abc import Callable, Sequence
from functools import partial
from itertools import cycle
from types import FrameType, ModuleType
from typing import Any

from arena.core.game import Game
from arena.core.position import Position, line_to
from arena.plugins.conventions.driven.boards import has_lost_pieces, position_shown
from arena.plugins.conventions.driven.taking_back import TakingBack
from arena.plugins.conventions.own_game.main_program import MainProgram
from arena.plugins.conventions.own_game.prompts import is_played_by_one_number
from arena.plugins.conventions.own_game.transcript import Numbering
from arena.plugins.conventions.own_game.variables import (
    Marks,
    frames_of,
    marks_on,
    place_of,
    variables_of,
)
from arena.plugins.conventions.playing.notation import PASS
from arena.plugins.conventions.playing.reaching import after_forced_pass, children_of
from arena.plugins.conventions.steering import Action, Seat
from arena.plugins.conventions.trying.containment import Silence, Stopped
from arena.plugins.conventions.trying.trials import uncounted
from arena.plugins.scripts.window import WORD, View

_FRAMES_TO_SETTLE = 3
"""A window gets so many turns to begin its game, before Arena concludes who moves first."""
_FRAMES_BETWEEN_TRIES = 10
"""A window may ignore a click while it shows an animation, so the click is repeated."""
_MOST_FRAMES = 35
_MOST_QUESTIONS = 6
_TO_GO_ON = "", PASS, "p"
"""What is typed for a question that comes when it is not the person's turn."""


class GameOver(Stopped):
    """Ends a program's own game, as no further move is wanted of it."""


class LostTrack(Stopped):
    """Arena cannot follow a program's own game. The text continues a sentence about "it"."""


class WrongSeat(LostTrack):
    """The program has the wrong seat or the wrong mark, perhaps because it draws lots for them."""


class NoMove(LostTrack):
    """The program has taken the person's move, and then made none of its own."""


class WrongMove(LostTrack):
    """What Arena did to make one move has `made` another, or none if that is ""."""

    def __init__(self, meant: str, made: str) -> None:
        super().__init__(
            f"took the move {meant} for {made}" if made else f"refused the move {meant}"
        )
        self.meant, self.made = meant, made


class Driver:
    """The person in one game with a program, which is the first player if `seat` is 0.

    `opponent` is asked for each of the person's moves. It may raise `GameOver`.
    """

    def __init__(
        self,
        how: Seat,
        seat: int,
        game: Game,
        modules: Sequence[ModuleType],
        opponent: Callable[[Position], str],
    ) -> None:
        self._how, self._seat, self._game = how, seat, game
        self._modules, self._opponent = modules, opponent
        self._controls, self._answers = dict(how.moves), dict(how.answers)
        self.position = Position(game, game.usual_start)
        """The latest position that the program's board has shown."""
        self._is_readable, self._has_typed_blindly = True, False
        self._to_do = [*how.opening]
        self._entered = ""
        """The person's move, from when it is entered until the board shows it."""
        self._last_actions: tuple[Action, ...] = ()
        self._waits = 0
        """How often the program has waited since anything happened."""
        self._numbering, self._to_go_on = Numbering(), cycle(_TO_GO_ON)
        self._frames: list[FrameType] = []
        self._held: Sequence[object] = ()
        self._taking_back: TakingBack | None = None

    @property
    def has_taken_back(self) -> bool:
        """Whether the person's first move has been made and taken back."""
        return bool(self._taking_back and self._taking_back.is_done)

    def variables(self) -> dict[str, Any]:
        """Return the program's values. Those of calls that have just returned are still there."""
        running = frames_of(self._modules)
        codes = {each.f_code for each in running}
        self._frames = [*running, *(each for each in self._frames if each.f_code not in codes)]
        return variables_of(self._modules, self._frames, self._held)

    def play(self, program: MainProgram) -> None:
        """Run the program until the game is over, or raise `LostTrack` or the program's error."""
        try:
            program.run(self, Silence(), self._how.arguments)
        except GameOver:
            return
        except (Exception, SystemExit) as error:
            # A program may exit, or even fail, as it shows the move that has ended its game.
            self._look()
            if not (isinstance(error, SystemExit) or self.position.outcome):
                if self._has_typed_blindly:  # That may be what it failed on.
                    raise self._why_stuck() from None
                raise
        finally:
            if self._taking_back:
                self._taking_back.stop()
        self._look()
        if not self.position.outcome:
            raise LostTrack("ended its own game before the game was over")

    # What the program calls when it waits for the person.

    def type(self, prompt: object = "") -> str:
        """Act as `input`."""
        if self._to_do:
            return self._to_do.pop(0).text
        self._wait(_MOST_QUESTIONS)
        if (place := place_of(frames_of(self._modules))) in self._answers:
            return self._answers[place]
        if self._entered:
            raise self._why_stuck()
        self._enter_a_move()
        if self._to_do:
            return self._to_do.pop(0).text
        if not self.position.history:
            raise WrongSeat("did not begin")
        self._has_typed_blindly = True
        return next(self._to_go_on)

    def choose(self, labels: Sequence[str], question: str) -> int:
        """Answer a dialog."""
        if self._to_do:
            return _index_of(self._to_do.pop(0).text, labels) or 0
        self._wait(_MOST_FRAMES)
        return 0

    def act(self, view: View) -> None:
        """Do the next thing at a window, or nothing."""
        self._held, numbers = view.owners or self._held, self._numbering.of_buttons_in(view)
        if not self._to_do:
            self._wait(_MOST_FRAMES)
            if not self._entered and (self.position.history or self._waits > _FRAMES_TO_SETTLE):
                self._enter_a_move()
            if not self._to_do and self._waits and self._waits % _FRAMES_BETWEEN_TRIES == 0:
                self._try_again()
        if self._to_do:
            _do(self._to_do.pop(0), view, numbers)

    def _try_again(self) -> None:
        """Repeat the last click, in a window where nothing has happened for a while.

        If that click has filled a cell, it can make no further move. But the program may take it
        for a pass, or may reply only once there is another event.
        """
        if not (self._entered or self.position.history):
            raise WrongSeat("did not begin")
        if self._entered or not is_played_by_one_number(self._game):
            self._to_do += self._last_actions

    # Following the game.

    def _wait(self, patience: int) -> None:
        """Look at the board, and stop the program if the game is over or gets no further."""
        self._waits += 1
        self._look()
        if self.position.outcome:
            raise GameOver
        if self._waits > patience:
            raise self._why_stuck()

    def _why_stuck(self) -> LostTrack:
        if not self._is_readable:
            return LostTrack("came to a board that Arena's rules do not allow")
        if self._entered:
            return WrongMove(self._entered, "")
        if self.position.history[-1:] == (PASS,):
            return LostTrack("did not accept a pass")
        # In a window, the program may be waiting for something that Arena's stand-ins lack.
        return NoMove("made no move") if self._how.is_typed else LostTrack("made no move")

    @uncounted()
    def _enter_a_move(self) -> None:
        """If it is the person's turn, get a move and prepare to enter it."""
        if self._how.taken_back and not self._taking_back:
            actions, delay = self._how.taken_back
            board = self._board()
            has_moved = partial(self._differs_from, board)
            self._taking_back = TakingBack(self._modules, self.variables, has_moved, delay)
        elif self.position.player != self._seat:
            self._entered = self._opponent(self.position)
            if self.position.play(self._entered).outcome:
                raise GameOver
            actions = self._controls[self._entered]
        else:
            return
        self._to_do, self._last_actions, self._waits = [*actions], actions, 0

    @uncounted()
    def _look(self) -> None:
        """Bring `position` up to date, if the board shows one that the game can have reached."""
        if self._how.taken_back and not self.has_taken_back:
            return
        shown = self._position_on(self._board())
        self._is_readable = shown is not None
        if shown and len(shown.history) > len(self.position.history):
            self._check_moves_up_to(shown)
            self.position, self._entered, self._waits = shown, "", 0
            self._has_typed_blindly = False

    def _position_on(self, board: Marks) -> Position | None:
        """Return the position on a board. Raise `WrongSeat` if the sides are swapped."""
        view, seat, known = self._how.board, self._seat, self.position
        expected = known.play(self._entered) if self._entered else known
        if shown := position_shown(board, view, seat, expected):
            return shown
        if not known.history and position_shown(board, view, 1 - seat, expected):
            raise WrongSeat("took the other side")
        if shown := position_shown(board, view, seat, known):
            return shown
        if board and has_lost_pieces(board, view, expected):
            return _only_ending(after_forced_pass(expected), seat)
        return None

    def _check_moves_up_to(self, shown: Position) -> None:
        """Raise `LostTrack` unless the person's new moves are just the one that was entered."""
        known = len(self.position.history)
        moves = zip(line_to(shown)[known:], shown.history[known:], strict=False)
        made = [move for before, move in moves if before.player != self._seat and move != PASS]
        if made and not self._entered:
            kind = LostTrack if known else WrongSeat
            raise kind("made a move for its opponent")
        if self._entered and made != [self._entered]:
            raise WrongMove(self._entered, made[0])

    def _board(self) -> Marks:
        view = self._how.board
        return marks_on(self.variables().get(view.variable), self._game).get(view.part, ())

    def _differs_from(self, board: Marks) -> bool:
        return self._board() != board


def _only_ending(position: Position, seat: int) -> Position | None:
    """Return the position after the program's last move, for a board that it has since cleared.

    Of several moves that end the game with one result, the first stands for all.
    """
    endings = [each for each in children_of(position) if each.outcome and position.player == seat]
    return endings[0] if len({each.outcome for each in endings}) == 1 else None


def _do(action: Action, view: View, numbers: Sequence[int]) -> None:
    """Do an action at a window, if it is on offer. `numbers` are those of its buttons."""
    match action:
        case Action("press", label, (number,)):
            labels = [each.label for each in view.buttons]
            has_a_name = WORD.search(label) and labels.count(label) == 1
            index = _index_of(label, labels) if has_a_name else _index_of(number, numbers)
            if index is not None:
                view.buttons[index].press()
        case Action("pick", option, (number,)) if number < len(view.settings):
            view.settings[number].pick(option)
        case Action("click", _, (x, y, number)) if number < len(view.areas):
            view.areas[number].click((x, y))
        case Action("key", key) if view.press_key:
            view.press_key(key)


def _index_of(item: object, items: Sequence[object]) -> int | None:
    return items.index(item) if item in items else None
