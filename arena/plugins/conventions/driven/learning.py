"""Finding how to play a program through its own game, in each seat.

A transcript gives drafts for the seat that the program had in it, and a test game shows which is
right. The other seat may come by lot, or by taking back the person's first move.
"""

from itertools import islice
from typing import NamedTuple

from arena.core.game import Game
from arena.core.position import Position
from arena.plugins.conventions.driven.boards import is_mancala, with_sides_swapped
from arena.plugins.conventions.driven.controls import Controls, Example, likeliest_controls
from arena.plugins.conventions.driven.drafts import Draft, drafts_in
from arena.plugins.conventions.driven.testing import Examiner, Report
from arena.plugins.conventions.driven.tracker import WrongMove
from arena.plugins.conventions.own_game.recording import SeenGame
from arena.plugins.conventions.playing.reaching import children_of
from arena.plugins.conventions.steering import Seat

_MOVES_TO_COMPARE = 5
_MOST_TESTS_OF_CONTROLS = 6
_MOST_DRAFTS = 4
_MOST_DELAY = 5


class Learned(NamedTuple):
    """A way to play a program in one seat, which has passed its test."""

    seat: int
    how: Seat
    test: Report


class Learner:
    """Finds how to play the games that a program was seen to offer."""

    def __init__(self, examiner: Examiner, game: Game) -> None:
        self._examiner, self._game = examiner, game
        self._start = Position(game, game.usual_start)

    def seat_in(self, seen: SeenGame, seat: int | None = None) -> Learned | None:
        """Return how to play as in a game that was seen, if the program had that `seat` in it."""
        drafts = [each for each in drafts_in(seen, self._game) if seat in (None, each.seat)]
        drafts.sort(key=lambda each: -len(each.examples))
        fitting = (d for d in drafts if likeliest_controls(d.examples, (), self._game, d.areas))
        attempts = (self._with_controls(seen.entry, d) for d in islice(fitting, _MOST_DRAFTS))
        return next(filter(None, attempts), None)

    def _with_controls(self, entry: str, draft: Draft) -> Learned | None:
        """Test the likeliest controls. If they make a wrong move, that is a further example."""
        examples, failures = [*draft.examples], list[Example]()
        for _ in range(_MOST_TESTS_OF_CONTROLS):
            controls = likeliest_controls(examples, failures, self._game, draft.areas)
            if not (controls and self._examiner.has_work_left):
                break
            how = _with_moves(draft.how, controls)
            test = self._examiner.test(entry, how, draft.seat)
            if not isinstance(error := test.error, WrongMove):
                return None if error else Learned(draft.seat, how, test)
            failures.append(Example(error.meant, controls[error.meant]))
            if error.made:
                examples.append(Example(error.made, controls[error.meant]))
        return None

    def other_seat_by_chance(self, entry: str, known: Learned) -> Learned | None:
        """Return how to play in the other seat, if the program draws lots for who begins."""
        swapped = known.how._replace(board=with_sides_swapped(known.how.board))
        seat = 1 - known.seat
        for how in (self._with_colours_kept(known.how), swapped):
            test = self._examiner.test(entry, how, seat) if self._examiner.has_work_left else None
            if test and not test.error:
                return Learned(seat, how, test)
        return None

    def first_seat_by_taking_back(self, entry: str, second: Learned) -> Learned | None:
        """Return how to make a program begin that waits for the person, if that leaves no trace.

        It leaves none if the program plays the same game whichever move was taken back, even the
        one that it goes on to make itself.
        """
        controls = dict(second.how.moves)
        moves = [each.history[0] for each in children_of(self._start) if each.player == 1]
        for delay in range(_MOST_DELAY + 1):
            how = self._with_colours_kept(second.how)
            how = how._replace(taken_back=(controls[moves[0]], delay))
            if not self._examiner.has_work_left:
                break
            one = self._examiner.test(entry, how, 0, _MOVES_TO_COMPARE)
            if one.error:
                continue
            own = one.position.history[0]
            move = own if own in moves[1:] else moves[-1]
            other = self._examiner.test(entry, how._replace(taken_back=(controls[move], delay)), 0)
            histories = zip(one.position.history, other.position.history, strict=False)
            if not other.error and all(a == b for a, b in histories):
                return Learned(0, how, other)
        return None

    def _with_colours_kept(self, how: Seat) -> Seat:
        """Return a way to play in which each side has the same mark, although the other begins.

        In Othello, the start with its colours swapped is the usual one upside down.
        """
        rows = self._start.grid(None, first=0, second=1)
        if is_mancala(self._game) or rows == self._start.grid(None, first=1, second=0):
            return how
        height, width = len(rows), len(rows[0])
        cells = [(height - 1 - row, column) for row in range(height) for column in range(width)]
        indexes = tuple(how.board.indexes[row * width + column] for row, column in cells)
        names = [self._start.move_at(row=row, column=column) for row, column in cells]
        mirrored = dict(zip(names, (actions for _, actions in how.moves), strict=True))
        return how._replace(board=how.board._replace(indexes=indexes), moves=(*mirrored.items(),))


def _with_moves(how: Seat, controls: Controls) -> Seat:
    """Add controls to a draft, and blank any answer of it that could be a move.

    In a game for two people, such an answer would make the moves that are taken for the program's.
    """
    moves = {action.text for actions in controls.values() for action in actions}
    answers = tuple((place, "" if text in moves else text) for place, text in how.answers)
    return how._replace(moves=(*controls.items(),), answers=answers)
