"""Finding how to play a program through its own game.

A transcript suggests where the board is and how a move is entered. A *test game* then shows whether
that is right: the person plays in the far corners, and the board must follow each move.
"""

from collections.abc import Iterator, Sequence
from functools import partial
from itertools import islice, pairwise
from math import dist
from types import CodeType, FrameType, ModuleType
from typing import NamedTuple

from arena.core.game import Game
from arena.core.position import Position, game_of, last_cell, line_to, state_of
from arena.plugins.conventions.driven.boards import games_in, is_mancala, with_sides_swapped
from arena.plugins.conventions.driven.controls import Example, likeliest_controls
from arena.plugins.conventions.driven.driver import Driver, GameOver, NoMove, WrongMove, WrongSeat
from arena.plugins.conventions.own_game.long_searches import SearchCutter
from arena.plugins.conventions.own_game.main_program import MainProgram
from arena.plugins.conventions.own_game.recording import SeenGame
from arena.plugins.conventions.own_game.transcript import Deed
from arena.plugins.conventions.playing.reaching import children_of
from arena.plugins.conventions.positions.lookahead import Lookahead
from arena.plugins.conventions.steering import Action, BoardView, Seat
from arena.plugins.conventions.trying.trials import OnReturn, OutOfWork, Trials
from arena.plugins.fresh_games.seeding import GENERATORS
from arena.plugins.scripts.window import WORD, Area

WORK_IN_ALL = 6_000_000
_WORK_FOR_A_GAME = 600_000
"""The person makes no further move in a test game once it has run so many lines."""
_MOST_WORK_FOR_A_GAME = 1_500_000
_WORK_PER_MOVE = 5_000
_FEWEST_MOVES = 2
_MOST_MOVES = 32
_MOVES_TO_COMPARE = 5
_MOST_TESTS_OF_CONTROLS = 6
_MOST_DRAFTS = 4
_TRIES_FOR_A_SEAT = 8
_MOST_DELAY = 5
_TINY_BOARD = 9
_FEW_MOVES = 12
"""With no more legal moves than this, the person looks ahead so as not to lose at once."""


class TestGame(NamedTuple):
    """What came of playing a program through its own game, with its searches cut short."""

    position: Position
    error: BaseException | None
    thinking: frozenset[CodeType]
    """The functions that ran once the person had moved."""


class Learned(NamedTuple):
    """A way to play a program in one seat, which has passed its test."""

    seat: int
    how: Seat
    test: TestGame


class _Draft(NamedTuple):
    """What a transcript suggests, before the controls are known."""

    seat: int
    how: Seat
    examples: list[Example]
    areas: Sequence[Area]


class Learner:
    """Finds how to play the games that a program was seen to offer."""

    def __init__(self, trials: Trials, game: Game, modules: Sequence[ModuleType]) -> None:
        self._trials, self._game, self._modules = trials, game, modules
        self._programs = {module.__name__: partial(MainProgram, module) for module in modules}
        self._start = Position(game, game.usual_start)
        self._spared: set[CodeType] = set()
        self._moves_tested = 0

    @property
    def has_work_left(self) -> bool:
        """Whether another test game may be played."""
        return self._trials.work + _WORK_PER_MOVE * self._moves_tested < WORK_IN_ALL

    def seat_in(self, seen: SeenGame, seat: int | None = None) -> Learned | None:
        """Return how to play as in a game that was seen, if the program had that `seat` in it."""
        drafts = [each for each in _drafts(seen, self._game) if seat in (None, each.seat)]
        drafts.sort(key=lambda each: -len(each.examples))
        fitting = (d for d in drafts if likeliest_controls(d.examples, (), self._game, d.areas))
        attempts = (self._with_controls(seen.entry, d) for d in islice(fitting, _MOST_DRAFTS))
        return next(filter(None, attempts), None)

    def _with_controls(self, entry: str, draft: _Draft) -> Learned | None:
        """Test the likeliest controls. If they make a wrong move, that is a further example."""
        examples, failures = [*draft.examples], list[Example]()
        for _ in range(_MOST_TESTS_OF_CONTROLS):
            controls = likeliest_controls(examples, failures, self._game, draft.areas)
            if not (controls and self.has_work_left):
                break
            how = draft.how._replace(moves=(*controls.items(),))
            test = self._test(entry, how, draft.seat)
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
            if self.has_work_left and not (test := self._test(entry, how, seat)).error:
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
            if not self.has_work_left:
                break
            one = self._test(entry, how, 0, _MOVES_TO_COMPARE)
            if one.error:
                continue
            own = one.position.history[0]
            move = own if own in moves[1:] else moves[-1]
            other = self._test(entry, how._replace(taken_back=(controls[move], delay)), 0)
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

    def _test(self, entry: str, how: Seat, seat: int, moves: int = _MOST_MOVES) -> TestGame:
        """Play a test game, and again if the wrong player began, or if a cut may have broken it."""
        for seed in range(_TRIES_FOR_A_SEAT):
            test, cut = self._play(entry, how, seat, moves, seed)
            if isinstance(test.error, Exception) and cut and cut not in self._spared:
                self._spared.add(cut)
            elif not (isinstance(test.error, WrongSeat) and GENERATORS.have_been_used()):
                break
            if not self.has_work_left:
                break
        return test

    def _play(
        self, entry: str, how: Seat, seat: int, most_moves: int, seed: int
    ) -> tuple[TestGame, CodeType | None]:
        """Play one test game. Return it, and the function whose search was cut last."""
        cutter, work = SearchCutter(lambda: None, self._spared), self._trials.work_of_this_trial
        thinking: set[CodeType] = set()
        moves, work_at_start = 0, 0

        def opponent(position: Position) -> str:
            nonlocal moves
            if moves == most_moves or (moves >= _FEWEST_MOVES and work() > _WORK_FOR_A_GAME):
                raise GameOver
            moves += 1
            cutter.note_waiting()
            return _testing_move(position)

        def watch(frame: FrameType) -> OnReturn | None:
            nonlocal work_at_start
            if moves:
                thinking.add(frame.f_code)
            if how.taken_back and not driver.has_taken_back:
                work_at_start = work()  # So the cuts do not depend on the move that is taken back.
            return cutter.watch(frame, work() - work_at_start)

        driver = Driver(how, seat, self._game, self._modules, opponent)
        play = partial(driver.play, self._programs[entry]())
        try:
            error = self._trials.run(play, _MOST_WORK_FOR_A_GAME, seed=seed, watch=watch).error
        finally:
            cutter.restore()
        self._moves_tested += moves + 1
        # Once the controls have proved right, such a failure is the program's own, or due to a cut.
        if isinstance(error, Exception | NoMove | OutOfWork) and moves > _FEWEST_MOVES:
            error = None
        return TestGame(driver.position, error, frozenset(thinking)), cutter.last_cut


def _testing_move(position: Position) -> str:
    """Return a move that keeps the game going, and is far from the person's earlier moves."""
    earlier = [
        cell
        for before, after in pairwise(line_to(position))
        if before.player == position.player and (cell := last_cell(after))
    ]
    middle = len(position.board) / 2, len(position.board[0]) / 2
    lookahead, cells = Lookahead(game_of(position)), len(position.board) * len(position.board[0])
    # Only a full board shows a count of moves that is off by one, and only a tiny one gets full.
    plies = cells if cells <= _TINY_BOARD else int(len(position.legal_moves()) <= _FEW_MOVES)

    def merit(after: Position) -> tuple[bool, bool, float]:
        is_lost = lookahead.wins_within(state_of(after), 1 - position.player, plies)
        cell = last_cell(after) or middle
        return not after.outcome, not is_lost, min(dist(cell, each) for each in (middle, *earlier))

    return max(children_of(position), key=merit).history[-1]


def _drafts(seen: SeenGame, game: Game) -> Iterator[_Draft]:
    """Yield the ways to read a transcript: which variable is the board, and who is who."""
    areas = next((each.areas for each in reversed(seen.scenes) if each.areas), ())
    for view, positions in games_in(seen.scenes, game):
        for seat, board in enumerate((view, with_sides_swapped(view))):
            turns = [*_turns_of_the_person(seen, positions, seat)]
            for length in (1, 2) if turns else ():
                if all(len(deeds) >= length for _, deeds in turns):
                    yield from _drafts_from(seen, seat, board, turns, length, areas)


def _turns_of_the_person(
    seen: SeenGame, positions: list[Position], seat: int
) -> Iterator[tuple[str, list[Deed]]]:
    """Yield each of the person's moves, with all that the person had done up to it."""
    deeds: list[Deed] = []
    for scene, (before, after) in zip(seen.scenes, pairwise(positions), strict=False):
        deeds += scene.deeds
        if len(after.history) > len(before.history) and before.player != seat:
            yield after.history[len(before.history)], [*deeds]


def _drafts_from(
    seen: SeenGame,
    seat: int,
    board: BoardView,
    turns: list[tuple[str, list[Deed]]],
    length: int,
    areas: Sequence[Area],
) -> Iterator[_Draft]:
    """Yield the drafts in which a move is the last `length` actions before it shows."""
    examples = [Example(move, tuple(d.action for d in deeds[-length:])) for move, deeds in turns]
    asking = {each.place for _, deeds in turns for each in deeds[-length:] if each.place}
    first, last = turns[0][1], turns[-1][1]
    opening = tuple(each.action for each in first[:-length] if each.place not in asking)
    answers = {
        d.place: d.action.text for d in last[len(first) :] if d.place and d.place not in asking
    }
    # A click that made no move has usually done nothing, but it may have hit a picture of a button.
    for actions in dict.fromkeys([tuple(filter(_is_in_a_menu, opening)), opening]):
        how = Seat(seen.arguments, actions, board, (), (*answers.items(),))
        yield _Draft(seat, how, examples, areas)


def _is_in_a_menu(action: Action) -> bool:
    return action.kind != "click" and (action.kind != "press" or bool(WORD.search(action.text)))
