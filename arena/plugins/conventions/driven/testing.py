"""Test games, which show whether Arena can follow a program's own game.

The person plays in the far corners, where wrong controls show first, and the board must follow each
move. The program's searches are cut short, so its own moves may be poor.
"""

from collections.abc import Sequence
from enum import Enum
from functools import partial
from itertools import pairwise
from math import dist
from types import CodeType, FrameType, ModuleType
from typing import Any, NamedTuple

from arena.core.game import Game
from arena.core.position import Position, game_of, last_cell, line_to, state_of
from arena.plugins.conventions.driven.driver import Driver, GameOver
from arena.plugins.conventions.driven.tracker import NoMove, WrongSeat
from arena.plugins.conventions.own_game.long_searches import SearchCutter
from arena.plugins.conventions.own_game.main_program import MainProgram
from arena.plugins.conventions.playing.reaching import children_of
from arena.plugins.conventions.positions.lookahead import Lookahead
from arena.plugins.conventions.program import vocabulary as words
from arena.plugins.conventions.program.introspection import as_written
from arena.plugins.conventions.steering import Seat
from arena.plugins.conventions.trying.trials import OnReturn, OutOfWork, Trials
from arena.plugins.fresh_games.seeding import GENERATORS

_WORK_IN_ALL = 6_000_000
_WORK_FOR_A_GAME = 600_000
"""The person makes no further move in a test game once it has run so many lines."""
_MOST_WORK_FOR_A_GAME = 1_500_000
_WORK_PER_MOVE = 5_000
_FEWEST_MOVES = 2
_MOST_MOVES = 32
_MOST_FRAMES = 35
_TRIES_FOR_A_SEAT = 8
_TINY_BOARD = 9
_FEW_MOVES = 12
"""With no more legal moves than this, the person looks ahead so as not to lose at once."""


class Report(NamedTuple):
    """What came of a test game."""

    position: Position
    error: BaseException | None
    thinking: frozenset[CodeType]
    """The functions that ran once the person had moved."""
    is_at_an_easy_level: bool
    """Whether a variable such as `difficulty` then held a word such as "easy"."""


class Examiner:
    """Plays the test games of one program, for as long as its work lasts."""

    def __init__(self, trials: Trials, game: Game, modules: Sequence[ModuleType]) -> None:
        self._trials, self._game, self._modules = trials, game, modules
        self._spared: set[CodeType] = set()
        """The functions whose cut may have broken a game."""
        self._moves_tested = 0

    @property
    def has_work_left(self) -> bool:
        """Whether another test game may be played."""
        return self._trials.work + _WORK_PER_MOVE * self._moves_tested < _WORK_IN_ALL

    def test(self, entry: str, how: Seat, seat: int, moves: int = _MOST_MOVES) -> Report:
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
    ) -> tuple[Report, CodeType | None]:
        """Play one test game. Return it, and the function whose search was cut last."""
        cutter, work = SearchCutter(lambda: None, self._spared), self._trials.work_of_this_trial
        thinking: set[CodeType] = set()
        moves, work_at_start, is_easy = 0, 0, False

        def opponent(position: Position) -> str:
            nonlocal moves, is_easy
            is_easy |= moves == 1 and _has_an_easy_level(driver.tracker.variables())
            if moves == most_moves or (moves >= _FEWEST_MOVES and work() > _WORK_FOR_A_GAME):
                raise GameOver
            moves += 1
            cutter.note_waiting()
            return _testing_move(position)

        def watch(frame: FrameType) -> OnReturn | None:
            nonlocal work_at_start
            if moves:
                thinking.add(frame.f_code)
            if driver.has_yet_to_take_back:
                work_at_start = work()  # So the cuts do not depend on the move that is taken back.
            return cutter.watch(frame, work() - work_at_start)

        driver = Driver(how, seat, self._game, self._modules, opponent, _MOST_FRAMES)
        module = next(each for each in self._modules if each.__name__ == entry)
        play = partial(driver.play, MainProgram(module))
        try:
            error = self._trials.run(play, _MOST_WORK_FOR_A_GAME, seed=seed, watch=watch).error
        finally:
            cutter.restore()
        self._moves_tested += moves + 1
        # Once the controls have proved right, such a failure is the program's own, or due to a cut.
        # But after a move was taken back, it may be a trace of that.
        is_its_own = isinstance(error, Exception | NoMove) and not how.taken_back
        if (is_its_own or isinstance(error, OutOfWork)) and moves > _FEWEST_MOVES:
            error = None
        return Report(driver.tracker.position, error, frozenset(thinking), is_easy), cutter.last_cut


def _has_an_easy_level(variables: dict[str, Any]) -> bool:
    levels = [value for path, value in variables.items() if as_written(path) in words.DIFFICULTY]
    names = [each.name if issubclass(type(each), Enum) else each for each in levels]
    return any(type(each) is str and words.strength_of(each) == 0 for each in names)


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
