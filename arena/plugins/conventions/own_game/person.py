"""Arena as the person in a program's own game, who must get through its menus and make moves.

The person does not understand the questions. The words of a question only suggest what to try
first. An answer was rejected if the same question comes again, and a move was accepted if one of
the program's boards has changed.
"""

import math
import re
from collections import Counter, defaultdict
from collections.abc import Callable, Hashable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from enum import Enum
from itertools import islice
from random import Random
from string import ascii_lowercase
from types import FrameType, ModuleType
from typing import Any, NamedTuple

from arena.core.game import Game
from arena.core.position import Position
from arena.plugins.conventions.own_game.prompts import (
    is_about_a_move,
    is_played_by_one_number,
    levels_among,
    name_of_agent,
    question_in,
    ranked,
    ways_to_move,
    ways_to_set,
)
from arena.plugins.conventions.own_game.recording import PersonsAnswer, Recorder
from arena.plugins.conventions.own_game.transcript import Deed, Scene
from arena.plugins.conventions.own_game.variables import (
    boards_among,
    frames_of,
    parts_of_cell,
    place_of,
    variables_of,
)
from arena.plugins.conventions.program.introspection import (
    attributes_of,
    classes_in,
    data_in,
    fields_of,
    is_from_library,
)
from arena.plugins.conventions.program.vocabulary import BOARD_NAME
from arena.plugins.conventions.steering import Action
from arena.plugins.conventions.trying.containment import Silence, Stopped
from arena.plugins.conventions.trying.trials import uncounted
from arena.plugins.scripts.stand_ins import StandIn

MOVES_TO_MAKE = 4
_MOST_WAITS_FOR_A_MOVE = 120
_WORK_PER_WAIT = 1000
_TRIES_OF_ONE_WAY = 4
_TRIES_AMONG_FEW_MOVES = 16
"""In a game such as Othello, a rejected move is far more often illegal than badly written."""
_DRAWS_FOR_A_NEW_MOVE = 20
_TRIES_OF_A_WORKING_WAY = 40
_STRIKES_TO_BAN = 2
_FEWEST_CELLS = 6
_MOST_CELLS = 1000
_MOST_MARKS = 3
_REMEMBERED_OUTPUT = 1500
_CHESS_MOVES = {
    "w": ["e2e4 e4", "b1c3 Nc3", "h2h3 h3", "a2a3 a3"],
    "b": ["e7e6 e6", "b8c6 Nc6", "h7h6 h6", "a7a6 a6"],
}
"""Moves for each side that are most often legal, in UCI and in SAN."""

Place = Hashable
"""Where in its code a program asks a question."""


class SeenEnough(Stopped):
    """Ends a program's own game, as the person has made enough moves or can get no further."""


@dataclass
class PersonsPlan:
    """What the person means to do in one run of a game, and has learned from earlier runs."""

    arguments: Sequence[str] = ()
    """The command line with which to start the program."""
    settings: dict[Place, str] = field(default_factory=dict)
    """The answers to give first to some of the questions."""
    strikes: Counter[tuple[Place, str]] = field(default_factory=Counter)
    """How often each way to answer a question has ended the program."""


class _Given(NamedTuple):
    """An answer, with the way in which it was made, such as "{row},{column}"."""

    place: Place
    way: str
    answer: PersonsAnswer
    alternatives: Sequence[str]


class Person:
    """Answers the questions of one run of a program's own game."""

    def __init__(
        self,
        game: Game,
        modules: Sequence[ModuleType],
        recorder: Recorder,
        plan: PersonsPlan,
        seed: int,
        on_wait: Callable[[], None],
    ) -> None:
        self._on_wait = on_wait
        self.game, self._modules, self._recorder, self._plan = game, modules, recorder, plan
        rows, columns = game.rules.board_shape()
        has_few_moves = len(Position(game, game.usual_start).legal_moves()) < min(rows, columns) - 1
        self._tries_of_one_way = _TRIES_AMONG_FEW_MOVES if has_few_moves else _TRIES_OF_ONE_WAY
        self.random = Random(seed)
        self.screen = _Screen()
        self.scenes = [Scene({})]
        """What the person has seen and done so far."""
        self.moves = 0
        """How many times a board has changed after the person did something."""
        self.work = 0
        """What the person has cost so far, in the units of a trial's work."""
        self._boards: set[tuple[object, ...]] = set()
        self._taken: set[int] = set()
        """The cells, counted row by row from 0, that have a piece on the last board to change."""
        self._first_numbers = {0, 1}
        """What the program may call its first row or cell, going by the moves so far."""
        self._waits_since_move = 0
        self._accepted: list[_Given] = []
        self._pending: dict[Place, _Given] = {}
        """The latest answer to each question since a board last changed."""
        self._calls_before: dict[Place, int] = {}
        self._tries: Counter[Place] = Counter()
        self._working: dict[Place, str] = {}
        self._typed: defaultdict[Place, set[str]] = defaultdict(set)
        self._rejected: set[str] = set()
        """The moves that have been typed since a board last changed."""

    def waits(self, held: Sequence[object] = ()) -> bool:
        """Take note that the program waits. Return whether a board has changed since it last did.

        `held` are objects of the program that perhaps only its window refers to.
        Raise `SeenEnough` if the game is to end here.
        """
        frames = frames_of(self._modules)
        with uncounted():
            boards = _contents_of_boards(self._modules, frames, held)
            if boards != self._boards:
                variables = variables_of(self._modules, frames, held)
                self.scenes.append(Scene(boards_among(variables, self.game)))
        self.work += _WORK_PER_WAIT + sum(map(len, boards))
        sizes = {len(each) for each in self._boards}
        has_moved = any(len(each) in sizes for each in boards - self._boards)
        cells = math.prod(self.game.rules.board_shape())
        if grids := [each for each in boards - self._boards if len(each) == cells]:
            self._taken = set().union(*map(_cells_with_a_piece, grids))
        self._boards = boards
        self._waits_since_move += 1
        if has_moved:
            self._accept()
        self._on_wait()
        self._recorder.note_waiting(self.moves, frames)
        patience = _MOST_WAITS_FOR_A_MOVE // 2 if self.moves else _MOST_WAITS_FOR_A_MOVE
        if self.moves >= MOVES_TO_MAKE or self._waits_since_move > patience:
            raise SeenEnough
        return has_moved

    @uncounted()  # Or else the state of Arena's caches would decide where a search is cut.
    def type(self, prompt: object = "") -> str:
        """Act as `input`."""
        shown = self.screen.take() + str(prompt)
        self.waits()
        frames = frames_of(self._modules)
        place, codes = place_of(frames), [each.f_code for each in frames[:2]]
        if place in self._pending:
            self._recorder.forget_since(self._calls_before[place])
        self._calls_before[place] = len(self._recorder.calls)
        question = question_in(shown)
        # A number that is asked for again, after a board has changed, is a move.
        is_repeated = any(g.place == place and g.way.isdigit() for g in self._accepted)
        is_move = place in self._working or is_repeated or is_about_a_move(question, self.game)
        suggested = ways_to_set(shown, codes, self.game, self._modules)
        moves = ways_to_move(question, codes, self.game)
        offered, guesses, alternatives, levels = suggested
        repeated = [way for way in moves for _ in range(self._tries_of_one_way)]
        ways = [*repeated, *offered, *guesses] if is_move else [*offered, *guesses, *repeated]
        way = self._next_way(place, ways)
        text = self._spell(way, place) if way in moves else way
        answer = PersonsAnswer(question, text, way in moves, way in offered, levels.get(way, ""))
        self._give(_Given(place, way, answer, () if is_move else alternatives))
        self.scenes[-1].deeds.append(Deed(Action("type", text), place))
        return text

    def choose(self, labels: Sequence[str], question: str = "") -> int:
        """Return the index of one of the choices that a window offers, such as its buttons."""
        place = place_of(frames_of(self._modules)), question, tuple(labels)
        options = {each: each for each in labels}
        order, alternatives = ranked(question, options, name_of_agent(self._modules))
        label = self._next_way(place, order)
        level = levels_among(question, options).get(label, "")
        answer = PersonsAnswer(question, label, False, True, level)
        self._give(_Given(place, label, answer, alternatives))
        return labels.index(label)

    def answers(self) -> tuple[PersonsAnswer, ...]:
        """Return the answers that the program did not reject."""
        return tuple(each.answer for each in (*self._accepted, *self._pending.values()))

    def other_plans(self) -> Iterator[PersonsPlan]:
        """Yield the plans that differ from this run in one setting, such as who begins."""
        settings: dict[Place, str] = {}
        for given in (*self._accepted, *self._pending.values()):
            if given.answer.is_move or given.place in (*settings, *self._working):
                continue
            for other in given.alternatives:
                if other != given.way and given.place not in self._plan.settings:
                    yield replace(self._plan, settings=settings | {given.place: other})
            settings[given.place] = given.way

    def blame_last_answer(self, error: BaseException | None) -> bool:
        """Learn that the program has ended on an answer. Return False if none can be to blame."""
        if not self._pending:
            return False
        last = [*self._pending.values()][-1]
        # A move may be well written, and only off the board.
        may_be_the_cell = last.answer.is_move and not isinstance(error, ValueError)
        is_known_to_work = self._working.get(last.place) == last.way
        if not is_known_to_work:
            self._plan.strikes[last.place, last.way] += 1 if may_be_the_cell else _STRIKES_TO_BAN
        return True

    def _give(self, given: _Given) -> None:
        self._pending.pop(given.place, None)
        self._pending[given.place] = given

    def _accept(self) -> None:
        move = " ".join(each.answer.text for each in self._pending.values() if each.answer.is_move)
        self._first_numbers = self._numberings_taking(move) or self._first_numbers
        for given in self._pending.values():
            if given.answer.is_move:
                self._working[given.place] = given.way
                self._typed[given.place].add(given.answer.text)
            self._accepted.append(given)
        only_settings = self._pending and not any(g.answer.is_move for g in self._pending.values())
        is_first = len(self._accepted) == len(self._pending)
        self.moves += not (only_settings and is_first)
        self._pending.clear()
        self._tries.clear()
        self._rejected.clear()
        self._waits_since_move = 0

    def _next_way(self, place: Place, ways: Sequence[str]) -> str:
        """Return the next of the ways to answer a question, as those before it were rejected."""
        first = [self._plan.settings[place]] if place in self._plan.settings else []
        if place in self._working:
            first = [self._working[place]] * _TRIES_OF_A_WORKING_WAY
        left = [w for w in (*first, *ways) if self._plan.strikes[place, w] < _STRIKES_TO_BAN]
        if not left:
            raise SeenEnough
        self._tries[place] += 1
        return left[(self._tries[place] - 1) % len(left)]

    def _spell(self, way: str, place: Place) -> str:
        """Write a move in some way. One that has been rejected, or whose cell is taken, is avoided.

        Some programs do not check, and would put the piece on top of another.
        """
        halves = [g.answer.text for at, g in self._pending.items() if at != place and g.way == way]
        is_whole = way != "{row}" or bool(halves)
        for draw in range(_DRAWS_FOR_A_NEW_MOVE):
            text = way.format_map(self._some_move(self._tries[place]))
            is_taken = is_whole and self._numberings_taking(" ".join([*halves, text]))
            is_old = draw == 0 and is_whole and text in self._typed[place]
            if not (is_taken or is_old or text in self._rejected):
                break
        if way != "{row}":  # It is half of a move, and the other half may have been at fault.
            self._rejected.add(text)
        return text

    def _numberings_taking(self, move: str) -> set[int]:
        """Return those of the possible first numbers by which a typed move names a taken cell."""
        _, columns = self.game.rules.board_shape()
        match [*map(int, re.findall(r"\d+", move))]:
            case [index] if move.isdigit() and not is_played_by_one_number(self.game):
                cells = {first: index - first for first in self._first_numbers}
            case [row, column]:
                cells = {n: (row - n) * columns + column - n for n in self._first_numbers}
            case _:
                return set()
        return {first for first, cell in cells.items() if cell in self._taken}

    def _some_move(self, tries: int) -> dict[str, object]:
        """Return the parts of a move near the middle, where it is likeliest to be legal.

        The first tries are on the board whether the program counts from 0 or from 1.
        """
        rows, columns = (max(each, 3) for each in self.game.rules.board_shape())
        is_careful = tries <= 2
        lowest, highest = min(self._first_numbers), max(self._first_numbers)

        def near_middle(size: int) -> int:
            low, high = (highest, size - 1 + lowest) if is_careful else (0, size)
            return self.random.randint(max(low, size // 2 - 2), min(high, size // 2 + 2))

        row, column = near_middle(rows), near_middle(columns)
        sides = [side for side in _CHESS_MOVES if (side,) in self._boards]
        uci, san = self.random.choice(_CHESS_MOVES[self.random.choice(sides or "wb")]).split()
        is_small = rows * columns <= len(ascii_lowercase)
        return {
            "row": row,
            "column": column,
            "index": self.random.randrange(1, rows * columns)
            if is_small
            else row * columns + column,
            "letter": ascii_lowercase[column - 1],
            "LETTER": ascii_lowercase[column - 1].upper(),
            "uci": uci,
            "san": san,
        }


def _contents_of_boards(
    modules: Sequence[ModuleType], frames: Sequence[FrameType], held: Iterable[object]
) -> set[tuple[object, ...]]:
    """Return the cells of everything that may be a board in a running program's variables.

    They are good only for noticing that a board has changed.
    """
    names = {module.__name__ for module in modules}
    spaces = [*(frame.f_locals for frame in frames), *map(vars, modules)]
    classes = classes_in(modules)
    waiting = [item for space in (*spaces, *map(vars, classes)) for item in data_in(space).items()]
    waiting += [("", each) for each in held]
    found: set[tuple[object, ...]] = set()
    seen = set()
    for name, value in islice(waiting, _MOST_CELLS):
        if type(value) is str and len(value) >= _FEWEST_CELLS and len(set(value)) <= _MOST_MARKS:
            found.add(tuple(value))
        elif type(value) in (int, str):
            if BOARD_NAME.match(name):  # It is a bitboard, or a board as text.
                found.add((value,))
        elif id(value) not in seen:
            seen.add(id(value))
            if type(value) in (list, dict, set) and BOARD_NAME.match(name):
                found.add((name, len(value)))  # It may hold only the pieces, and grow.
            is_a_table = type(value) is list and {*map(type, value)} == {list}
            if is_a_table and len(value) >= _FEWEST_CELLS:
                found.add((*map(len, value),))  # Its columns may grow.
            if is_from_library(value, "chess", "Board"):
                found.add((value.occupied,))
                if found.isdisjoint({("w",), ("b",)}):  # One that lies deeper may be out of date.
                    found.add(("w" if value.turn else "b",))
            elif type(value).__module__ in names and not issubclass(type(value), list | dict):
                waiting += fields_of(value).items()
            elif len(cells := tuple(islice(_cells_in(value, names), _MOST_CELLS))) >= _FEWEST_CELLS:
                found.add(cells)
    return found


def _cells_with_a_piece(board: Sequence[object]) -> set[int]:
    """Return the indexes of the pieces on a board whose other cells are all alike, or numbered."""
    [(empty, count)] = Counter(board).most_common(1)
    if 2 * count > len(board):
        return {index for index, cell in enumerate(board) if cell != empty}
    return {index for index, cell in enumerate(board) if str(cell).isalpha()}


def _cells_in(value: Any, modules: set[str], depth: int = 4) -> Iterator[object]:
    """Yield the plain values within containers, and within objects of the classes of `modules`."""
    kind = type(value)
    if value is None or issubclass(kind, int | float | str | Enum):
        yield value if kind in (int, str) else repr(value)
        return
    parts: Iterable[Any] = ()
    if is_from_library(value, "numpy", "ndarray"):
        parts = value.flat[:_MOST_CELLS].tolist()
    elif issubclass(kind, list | tuple | dict):
        parts = value.values() if issubclass(kind, dict) else value
    elif kind.__module__ in modules:
        parts = attributes_of(value).values()
    elif kind is StandIn:  # The board may be only what some widgets show.
        yield repr([*parts_of_cell(value)])
    for part in islice(parts, _MOST_CELLS if depth else 0):
        if type(part) in (int, str):
            yield part
        else:
            yield from _cells_in(part, modules, depth - 1)


class _Screen(Silence):
    """A stream that keeps the end of what a program has printed since its last question."""

    _text = ""

    def write(self, text: str) -> int:
        self._text = (self._text + text)[-_REMEMBERED_OUTPUT:]
        return len(text)

    def take(self) -> str:
        text, self._text = self._text, ""
        return re.sub(r"\x1b\[[\d;]*\w", "", text)  # These codes set colours.
