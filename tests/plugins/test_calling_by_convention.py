"""A convention, played directly and through the interface file that is written for it."""

import json
import random
import sys
from copy import deepcopy
from dataclasses import replace
from itertools import product
from math import inf
from types import ModuleType

import numpy as np
import pytest

import arena
from arena.core.agent import Context, ForfeitError
from arena.core.position import Position, canonical_move, game_of
from arena.plugins.conventions.convention import (
    Attribute,
    BoardForm,
    BySide,
    Container,
    Convention,
    Instance,
    Items,
    LastMove,
    LegalMoves,
    Name,
    Notation,
    Origin,
    OwnNumber,
    Reading,
    Replay,
    Role,
    Shape,
    Style,
)
from arena.plugins.conventions.playing.boards import GRID_SHAPES, is_flat, shapes_for
from arena.plugins.conventions.playing.calling import ask, play
from arena.plugins.conventions.playing.interface_file import interface_file
from arena.plugins.conventions.playing.named import NAMED
from arena.plugins.conventions.playing.notation import notations_for
from arena.plugins.conventions.playing.wording import in_words

WIDE = "mnk:rows=2,columns=3,k=3"
"""Two rows of three, so that rows and columns cannot be confused."""
ROW_COLUMN, COLUMN, INDEX = map(Notation, (Style.ROW_COLUMN, Style.COLUMN, Style.INDEX))
NEW_BOARD = Notation(Style.BOARD)
KEYPAD = BoardForm(Shape.FLAT, Container.DICT, keys=tuple("456123"))


def program(text):
    code = ModuleType("program")
    exec(text, vars(code))
    return code


def through_file(code, convention, position, context=None):
    choose = program(interface_file(convention, game_of(position))).choose
    return canonical_move(position, choose(code, position, context or Context(0)))


@pytest.fixture(params=[play, through_file])
def call(request):
    """Each way to play a convention."""
    return request.param


class Seen(Exception):  # noqa: N818
    """Carries the arguments of a call out to the test."""


def arguments_given(call, convention, position, text=""):
    def function(*arguments, **keywords):
        raise Seen(*arguments, *keywords.items())

    code = program(text)
    code.f = function
    with pytest.raises(Seen) as caught:
        call(code, convention, position)
    return caught.value.args


def answering(value):
    code = program("")
    code.f = lambda *arguments: value
    return code


@pytest.mark.parametrize(
    ("form", "board"),
    [
        (BoardForm(), [["X", "X", " "], [" ", " ", "O"]]),
        (BoardForm(is_relative=True), [["O", "O", " "], [" ", " ", "X"]]),
        (BoardForm(is_upside_down=True, empty=None), [[None, None, "O"], ["X", "X", None]]),
        (BoardForm(Shape.COLUMNS, is_upside_down=True), [[" ", "X"], [" ", "X"], ["O", " "]]),
        (BoardForm(Shape.FLAT, base=1), [" ", "X", "X", " ", " ", " ", "O"]),
        (BoardForm(Shape.FLAT, Container.TEXT, "-"), "XX---O"),
        (KEYPAD, {"4": "X", "5": "X", "6": " ", "1": " ", "2": " ", "3": "O"}),
        (BoardForm(container=Container.TEXT, empty="."), ["XX.", "..O"]),
        (BoardForm(container=Container.TUPLE, empty=0, marks=(1, -1)), ((1, 1, 0), (0, 0, -1))),
        (BoardForm(Shape.FLAT, empty=OwnNumber.FROM_0), ["X", "X", 2, 3, 4, "O"]),
        (BoardForm(empty=OwnNumber.TEXT_FROM_1), [["X", "X", "3"], ["4", "5", "O"]]),
        (
            BoardForm(Shape.FLAT, Container.DICT, base=1),
            {1: "X", 2: "X", 3: " ", 4: " ", 5: " ", 6: "O"},
        ),
        (
            BoardForm(container=Container.DICT),
            {(0, 0): "X", (0, 1): "X", (0, 2): " ", (1, 0): " ", (1, 1): " ", (1, 2): "O"},
        ),
        (
            BoardForm(Shape.FLAT, Container.TEXT, ".", ("@", "o"), border=("?",)),
            "??????@@.??..o??????",
        ),
    ],
)
def test_a_grid_is_spelled_as_the_program_has_it(call, form, board):
    position = arena.position(WIDE, "a1 c2 b1")
    assert arguments_given(call, Convention("f", form), position) == (board,)


@pytest.mark.parametrize(
    ("container", "kind"), [(Container.ARRAY, "i"), (Container.FLOAT_ARRAY, "f")]
)
def test_a_board_may_be_an_array(call, container, kind):
    convention = Convention("f", BoardForm(container=container, empty=0, marks=(1, 2)))
    [board] = arguments_given(call, convention, arena.position(WIDE, "a1 c2"))
    assert (board.tolist(), board.dtype.kind) == ([[1, 0, 0], [0, 0, 2]], kind)


def test_marks_may_be_members_of_the_programs_own_enum(call):
    text = "import enum\nCell = enum.Enum('Cell', 'FREE RED BLUE')"
    form = BoardForm(
        Shape.FLAT, empty=Name("Cell.FREE"), marks=(Name("Cell.RED"), Name("Cell.BLUE"))
    )
    convention = Convention("f", form, (Role.BOARD, Role.MOVER))
    board, mover = arguments_given(call, convention, arena.position(WIDE, "b1"), text)
    assert [cell.name for cell in (*board[:2], mover)] == ["FREE", "RED", "BLUE"]


KALAH = "1,2,3,4,5,6,7/8,9,10,11,12,13,14 2"


@pytest.mark.parametrize(
    ("form", "board"),
    [
        (BoardForm(Shape.RING), [1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14]),
        (BoardForm(Shape.RING, is_relative=True), [8, 9, 10, 11, 12, 13, 14, 1, 2, 3, 4, 5, 6, 7]),
        (
            BoardForm(Shape.RING, is_relative=True, is_upside_down=True),
            [1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14],
        ),
        (BoardForm(Shape.RING_FROM_STORE), [14, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13]),
        (BoardForm(Shape.RING_BACKWARDS), [7, 6, 5, 4, 3, 2, 1, 14, 13, 12, 11, 10, 9, 8]),
        (BoardForm(Shape.RING_OF_PITS), [1, 2, 3, 4, 5, 6, 8, 9, 10, 11, 12, 13]),
        (BoardForm(Shape.SIDES), [[1, 2, 3, 4, 5, 6, 7], [8, 9, 10, 11, 12, 13, 14]]),
        (BoardForm(Shape.SIDES_OF_PITS), [[1, 2, 3, 4, 5, 6], [8, 9, 10, 11, 12, 13]]),
        (BoardForm(Shape.FACING), [[7, 6, 5, 4, 3, 2, 1], [8, 9, 10, 11, 12, 13, 14]]),
        (BoardForm(Shape.FACING_PITS), [[6, 5, 4, 3, 2, 1], [8, 9, 10, 11, 12, 13]]),
    ],
)
def test_a_mancala_board_is_laid_out_as_the_program_has_it(call, form, board):
    assert arguments_given(call, Convention("f", form), arena.position("kalah", KALAH)) == (board,)


def test_a_mancala_board_may_be_given_in_parts(call):
    parts = Role.PITS_A, Role.PITS_B, Role.STORE_A, Role.STORE_B, Role.MOVER
    convention = Convention("f", BoardForm(Shape.RING, marks=(1, 2)), parts)
    given = arguments_given(call, convention, arena.position("kalah", KALAH))
    assert given == ([1, 2, 3, 4, 5, 6], [8, 9, 10, 11, 12, 13], 7, 14, 2)


def test_the_other_arguments_come_in_any_order(call):
    arguments = (
        *(
            3,
            -inf,
            inf,
            Role.OPPONENT,
            BySide(True, False),
            Role.PLIES,
            Role.EMPTY_CELLS,
            Name("WEIGHTS"),
        ),
        *(LegalMoves(INDEX), LastMove(ROW_COLUMN), LastMove(Notation(Style.COLUMN_ROW, 1), 0)),
        Items((Role.MOVER, Role.BOARD)),
    )
    convention = Convention("f", BoardForm(Shape.FLAT, Container.TEXT), arguments, (("n", "it's"),))
    given = arguments_given(call, convention, arena.position(WIDE, "a1 c2 b1"), "WEIGHTS = [5]")
    assert given == (
        *(3, -inf, inf, "X", False, 3, 3, [5]),
        *([2, 3, 4], (0, 1), 2),
        *(("O", "XX   O"), ("n", "it's")),
    )


@pytest.mark.parametrize(
    ("game", "form", "answer", "reading", "move"),
    [
        (WIDE, BoardForm(), (0, 2), Reading(), "c1"),
        (WIDE, BoardForm(is_upside_down=True), [0, 2], Reading(), "c2"),
        (WIDE, BoardForm(), np.array([3, 1]), Reading(Notation(Style.COLUMN_ROW, 1)), "c1"),
        (WIDE, KEYPAD, "6", Reading(Notation(Style.KEY)), "c1"),
        (WIDE, BoardForm(), 4, Reading(INDEX), "b2"),
        (WIDE, BoardForm(), "4", Reading(Notation(Style.INDEX, 1, is_text=True)), "a2"),
        (WIDE, BoardForm(), "C2", Reading(Notation(Style.CELL_NAME, 1)), "c2"),
        (WIDE, BoardForm(), "a3", Reading(Notation(Style.ROW_LETTER, 1)), "c1"),
        (WIDE, BoardForm(), "02", Reading(Notation(Style.ROW_COLUMN, is_text=True)), "c1"),
        (WIDE, BoardForm(), (0.5, (1, 2)), Reading(path=(1,)), "c2"),
        (WIDE, BoardForm(), [-inf, 1, 2], Reading(pair=(1, 2)), "c2"),
        (WIDE, BoardForm(), {"index": 5, "score": 9}, Reading(INDEX, path=("index",)), "c2"),
        (WIDE, BoardForm(), (9, [[" "] * 3, [*" X "]]), Reading(NEW_BOARD, path=(1,)), "b2"),
        ("othello", BoardForm(Shape.FLAT, border=("?",)), 34, Reading(INDEX), "d3"),
        ("connect-four", BoardForm(), (np.int64(6), 0.5), Reading(COLUMN, path=(0,)), "7"),
        ("gomoku", BoardForm(), (0, 1), Reading(), "b15"),
        ("kalah", BoardForm(Shape.RING, is_upside_down=True), 8, Reading(INDEX), "2"),
        ("kalah", BoardForm(Shape.RING_FROM_STORE), 1, Reading(INDEX), "1"),
        ("kalah", BoardForm(Shape.FACING), (0, 1), Reading(), "6"),
        ("kalah", BoardForm(Shape.SIDES), 0, Reading(Notation(Style.PIT)), "1"),
        (
            "kalah",
            BoardForm(Shape.RING),
            (0, [4, 4, 0, 5, 5, 5, 1, 4, 4, 4, 4, 4, 4, 0]),
            Reading(NEW_BOARD, path=(1,)),
            "3",
        ),
        ("chess", BoardForm(Shape.FEN), "Nf3", Reading(Notation(Style.CHESS)), "g1f3"),
    ],
)
def test_an_answer_is_read_and_its_reading_is_among_those_listed(game, form, answer, reading, move):
    position, convention = arena.position(game), Convention("f", form, reading=reading)
    code = answering(answer)
    assert play(code, convention, position) == move
    assert through_file(code, convention, position) == move
    assert ask(code, convention, position).readings()[reading] == move


OBJECTS = """
class Move:
    __slots__ = ("row", "column")
    def __init__(self, row, column): self.row, self.column = row, column

class Game:
    def __init__(self, size=3):
        self.cells = [[" "] * size for _ in range(size)]
        self.same_cells, self.turn, self.depth = self.cells, "X", 1
    def mark(self, row, column, mark):
        self.cells[row][column], self.turn = mark, "O" if mark == "X" else "X"
    def make(self, move): self.mark(move.row, move.column, self.turn)
    def wanted(self):
        own = [(r, c) for r in range(3) for c in range(3) if self.same_cells[r][c] == self.turn]
        return own[0][0] + 1, own[0][1]
    def think(self): self.row, self.column = self.wanted()
    def move(self): self.mark(*self.wanted(), self.turn)

class Player:
    def __init__(self, mark): self.mark = mark
    def choose(self, game):
        assert game.turn == self.mark
        return 0.5, Move(*game.wanted())

def move_in(game): game.move()

game = Game()
game.turn, board = "O", game.cells
def think():
    global choice
    choice = game.wanted()
def move(): game.move()
def move_anew():
    global board
    board = [row[:] for row in board]
    row, column = game.wanted()
    board[row][column] = "O"
"""
"""Each way of asking this program gives the cell below the mover's first mark."""
SET_UP = Instance(Name("Game"), (3,), attributes=(("cells", Role.BOARD), ("turn", Role.MOVER)))
MARK = Replay("mark", (LastMove(ROW_COLUMN, 0), LastMove(ROW_COLUMN, 1), Role.MOVER))
MAKE = Replay("make", (Instance(Name("Move"), MARK.arguments[:2]),))
REPLAYED = Instance(Name("Game"), replay=MARK)
CELL = Attribute("row"), Attribute("column")
PLAYER = Instance(Name("Player"), keywords=(("mark", Role.MOVER),))
GLOBAL = Convention("", arguments=(), variables=((Name("board"), Role.BOARD),))
ON_THE_BOARD = Reading(NEW_BOARD, Origin.BOARD)
WAYS_TO_ASK = [
    Convention("wanted", arguments=(), instance=SET_UP),
    Convention("wanted", arguments=(), instance=REPLAYED),
    Convention("move", arguments=(), instance=SET_UP, reading=ON_THE_BOARD),
    Convention(
        "think", arguments=(), instance=SET_UP, reading=Reading(origin=Origin.INSTANCE, pair=CELL)
    ),
    Convention(
        "choose", arguments=(SET_UP,), instance=PLAYER, reading=Reading(path=(1,), pair=CELL)
    ),
    Convention(
        "move_in",
        arguments=(REPLAYED,),
        reading=Reading(NEW_BOARD, Origin.ARGUMENTS, (0, Attribute("cells"))),
    ),
    Convention("game.wanted", arguments=(), variables=((Name("game.cells"), Role.BOARD),)),
    replace(
        GLOBAL, function="think", reading=Reading(ROW_COLUMN, Origin.GLOBAL, (Attribute("choice"),))
    ),
    replace(GLOBAL, function="move", reading=ON_THE_BOARD),
    replace(GLOBAL, function="move_anew", reading=ON_THE_BOARD),
    Convention("wanted", arguments=(), instance=Instance(Name("Game"), replay=MAKE)),
]


@pytest.mark.parametrize("convention", WAYS_TO_ASK, ids=lambda each: each.function)
def test_the_board_and_the_move_may_be_in_objects_and_globals(convention):
    position = arena.position("tic-tac-toe", "a1 c2 b1")
    assert play(program(OBJECTS), convention, position) == "c3"
    assert through_file(program(OBJECTS), convention, position) == "c3"
    assert ask(program(OBJECTS), convention, position).readings()[convention.reading] == "c3"
    assert Convention.from_data(json.loads(json.dumps(convention.to_data()))) == convention


def test_a_constant_is_not_taken_for_a_move():
    convention = Convention("think", arguments=(), instance=SET_UP)
    answer = ask(program(OBJECTS), convention, arena.position("tic-tac-toe", "a1 c2 a2"))
    steps = {step for reading in answer.readings() for step in (*reading.path, *reading.pair)}
    assert steps == set(CELL)
    assert answer.move(Reading(INDEX, Origin.INSTANCE, (Attribute("depth"),))) == "b1"


def test_a_program_that_is_told_each_move_is_not_blamed_for_a_game_from_another_start(call):
    convention = Convention("wanted", arguments=(), instance=REPLAYED)
    with pytest.raises(arena.Unavailable, match="usual start"):
        call(program(OBJECTS), convention, arena.position("tic-tac-toe", "XO./.../..."))


def test_a_forced_pass_is_made_without_asking(call):
    position = arena.position("othello", "XO" + "-" * 62 + " O")
    assert call(program("def f(board): 1 / 0"), Convention("f"), position) == "pass"


@pytest.mark.parametrize(
    ("answer", "reading", "detail"),
    [
        (None, Reading(), "None (not the kind of answer expected)"),
        ((0, 0), Reading(), '(0, 0) ("a1" is not a legal move: that cell is taken'),
        (True, Reading(INDEX), "True (not the kind of answer expected)"),
        (1.5, Reading(INDEX), "1.5 (not the kind of answer expected)"),
        (inf, Reading(INDEX), "inf (not the kind of answer expected)"),
        (-1, Reading(INDEX), "-1 (row -1 is off the board"),
        ([[*"XOO"], [*"   "]], Reading(NEW_BOARD), "does not show exactly one move"),
    ],
)
def test_an_answer_that_is_no_legal_move_forfeits_and_is_quoted(answer, reading, detail):
    with pytest.raises(ForfeitError) as caught:
        play(answering(answer), Convention("f", reading=reading), arena.position(WIDE, "a1"))
    assert detail in caught.value.detail


@pytest.mark.needs("chess")
@pytest.mark.parametrize(
    ("body", "reading"),
    [
        ("return board.parse_san('Nf3')", Reading(Notation(Style.CHESS))),
        ("return 0.5, 'g1f3'", Reading(Notation(Style.CHESS), path=(1,))),
        ("return 'Nf3'", Reading(Notation(Style.CHESS))),
        ("board.push_san('Nf3')", ON_THE_BOARD),
    ],
)
def test_a_chess_program_gets_a_python_chess_board_with_its_moves(call, body, reading):
    code = program(f"import chess\ndef f(board):\n assert board.peek().uci() == 'e7e5'\n {body}")
    convention = replace(NAMED["python-chess"].convention(code, "f"), reading=reading)
    position = arena.position("chess", "e4 e5")
    assert call(code, convention, position) == "g1f3"
    assert ask(code, convention, position).readings() == {reading: "g1f3"}


def test_python_chess_is_used_only_if_the_program_has_imported_it(monkeypatch):
    monkeypatch.delitem(sys.modules, "chess", raising=False)
    code = answering("e4")
    with pytest.raises(arena.InputError, match="import chess"):
        play(code, NAMED["python-chess"].convention(code, "f"), arena.position("chess"))


@pytest.mark.parametrize(
    ("name", "game", "moves", "text", "move"),
    [
        ("cs50", "tic-tac-toe", "b1", "def minimax(b): return 2, b[0].index('X')", "b3"),
        ("best-move", "tic-tac-toe", "b1", "def best_move(b): return 2, b[0].index('O')", "b3"),
        ("aima", "tic-tac-toe", "a1", "def player(game, s): return game.actions(s)[0]", "b1"),
        ("kaggle", "connect-four", "3", "def f(o, c): return o.board.index(1) % c.columns", "3"),
        ("drop-piece", "connect-four", "3", "def minimax(b, *_): return b[0].argmax(), 0", "3"),
    ],
)
def test_a_named_convention_can_be_written_as_a_file(call, name, game, moves, text, move):
    code = program(text)
    assert call(code, NAMED[name].convention(code), arena.position(game, moves)) == move


def test_a_new_mancala_board_may_follow_other_rules_for_capturing(call):
    """Here a last seed in an empty pit goes to the store, though no seeds face it."""
    convention = Convention("f", BoardForm(Shape.RING), reading=Reading(NEW_BOARD))
    position = arena.position("kalah", "2,1,0,0,0,3,0/4,4,4,0,4,4,0 1")
    assert call(answering([2, 0, 0, 0, 0, 3, 1, 4, 4, 4, 0, 4, 4, 0]), convention, position) == "2"


def test_a_new_mancala_board_is_read_when_every_pit_is_emptied(call):
    """Pit 2 captures the opponent's last seeds, which ends the game."""
    convention = Convention("f", BoardForm(Shape.RING), reading=Reading(NEW_BOARD))
    position = arena.position("kalah", "1,1,0,0,0,0,0/0,0,0,4,0,0,0 1")
    assert call(answering([0] * 6 + [6] + [0] * 7), convention, position) == "2"


def test_a_piece_in_mid_air_shows_that_the_board_is_the_wrong_way_up():
    code, position = program("def f(board): board[0][3] = 'X'"), arena.position("connect-four")
    moves = [
        ask(code, Convention("f", BoardForm(is_upside_down=flipped)), position).move(ON_THE_BOARD)
        for flipped in (False, True)
    ]
    assert moves == [None, "4"]


def test_an_object_that_raises_its_own_errors_is_only_not_a_move():
    code = program("class Odd:\n def __len__(self): raise RuntimeError\ndef f(b): return Odd(), 0")
    readings = ask(code, Convention("f"), arena.position("tic-tac-toe")).readings()
    assert readings == {Reading(INDEX, path=(1,)): "a1"}


@pytest.mark.parametrize(
    ("convention", "phrases"),
    [
        (
            NAMED["best-move"].convention(program(""), mark="O", flat=True),
            ["best_move(board)", '" " for empty, "O" for itself and "X" for', "an index from 0"],
        ),
        (
            NAMED["drop-piece"].convention(program("")),
            ["minimax(board, 4, -inf, inf, True)", "from the bottom", "column from 0 as result[0]"],
        ),
        (
            WAYS_TO_ASK[4],
            ["Player(mark=mover).choose(Game(3))", "Game's turn set to mover", "result[1].row"],
        ),
        (WAYS_TO_ASK[1], ["each move so far played by Game.mark(", 'mover is "X" for the first']),
        (WAYS_TO_ASK[8], ["the global board", "makes its move on that board"]),
        (
            Convention("f", BoardForm(Shape.RING, is_relative=True, is_upside_down=True)),
            ["[a1..an, A, b1..bn, B]", "b1..bn are its own pits"],
        ),
    ],
)
def test_a_convention_is_said_in_the_programs_own_terms(convention, phrases):
    sentence = in_words(convention)
    assert [phrase for phrase in phrases if phrase not in sentence] == []


def test_conventions_that_differ_are_said_differently():
    for game in map(game_of, map(arena.position, ("tic-tac-toe", "kalah"))):
        conventions = [Convention("f", form) for form in forms_for(game)]
        form = conventions[0].board
        readings = {*map(Reading, notations_for(game, form))} - {Reading()}
        conventions += [Convention("f", form, reading=reading) for reading in readings]
        assert len({*map(in_words, conventions)}) == len(conventions)


def forms_for(game):
    """Every form of board, apart from the choice of marks."""
    both = (False, True)
    for shape, container, *flags in product(shapes_for(game), Container, both, both, (0, 1)):
        form = BoardForm(shape, container, 0, (1, 2), *flags)
        if form.base and not is_flat(form) and container is not Container.DICT:
            continue
        if container is Container.DICT and is_flat(form) and not form.base:
            [board] = arguments_given(play, Convention("f", form), Position(game, game.usual_start))
            yield replace(form, keys=tuple(f"key {number}" for number in board))
        if shape not in GRID_SHAPES:
            yield from [] if container is Container.TEXT else [form]
            continue
        edge = 3
        if container is Container.TEXT:
            form, edge = replace(form, empty=".", marks=("x", "o")), "?"
        elif container is Container.LIST:
            yield replace(form, empty=OwnNumber.TEXT_FROM_1)
        yield from (form, replace(form, border=(edge,)))


def check_agreement(game, share):
    """A program picks one of the legal moves that it is given, or returns the board after one."""
    rng = random.Random(game)
    start = arena.position(game)
    cases = [
        (form, notation)
        for form in forms_for(game_of(start))
        for notation in notations_for(game_of(start), form)
    ]
    for form, notation in rng.sample(cases, round(len(cases) * share)):
        position = start
        for _ in range(rng.randint(1, 3)):
            position = position.play(rng.choice(position.legal_moves()))
        index = rng.randrange(len(position.legal_moves()))
        move, seen = position.legal_moves()[index], []
        code, arguments = program(""), (Role.BOARD, Role.MOVER)
        if notation == NEW_BOARD:
            # Without `is_relative`, the board after the move keeps the marks of this position.
            is_swapped = form.is_relative and position.player == 1
            fixed = replace(form, is_relative=False)
            if is_swapped and form.shape in GRID_SHAPES:
                fixed = replace(fixed, marks=form.marks[::-1])
            elif is_swapped:
                fixed = replace(fixed, is_upside_down=not form.is_upside_down)
            answers = arguments_given(play, Convention("f", fixed), position.play(move))
            index = 0
        else:
            arguments, answers = (*arguments, LastMove(notation), LegalMoves(notation)), None

        def function(*given, answers=answers, index=index, seen=seen):
            seen.append(repr(given))
            return deepcopy((answers or given[-1])[index])

        code.f = function
        convention = Convention("f", form, arguments, reading=Reading(notation))
        assert play(code, convention, position) == move, convention
        assert through_file(code, convention, position) == move, convention
        assert seen[0] == seen[1], convention


GAMES = [WIDE, "connect-four", "othello", "gomoku", "kalah"]


@pytest.mark.parametrize("game", GAMES)
def test_the_file_and_the_convention_agree_for_a_sample_of_forms(game):
    check_agreement(game, 0.004 if game == "gomoku" else 0.02)


@pytest.mark.exhaustive
@pytest.mark.parametrize("game", GAMES)
def test_the_file_and_the_convention_agree_for_every_form(game):
    check_agreement("gomoku:size=5" if game == "gomoku" else game, 1)


@pytest.mark.parametrize(
    ("game", "answer", "move"),
    [("tic-tac-toe", (0, 1), "b1"), ("connect-four", 3, "4"), ("kalah", 2, "3")],
)
def test_with_no_convention_the_file_needs_only_the_functions_name(game, answer, move):
    position = arena.position(game)
    text = interface_file(None, game_of(position)).replace("your_function", "f")
    assert program(text).choose(answering(answer), position, None) == move


def test_a_doubt_is_a_comment_whatever_its_text():
    game = game_of(arena.position("tic-tac-toe"))
    convention = Convention("f", BoardForm(empty='"""\n', marks=("\\", "\x1b")))
    text = interface_file(convention, game, ["it may play O.\nraise SystemExit"])
    assert "# In doubt: it may play O." in text
    assert program(text).choose(answering((0, 1)), arena.position("tic-tac-toe"), None) == "b1"


@pytest.mark.parametrize("data", [None, {}, {"Role": "BOARD"}, {"Convention": {"x": 1}}, {"a": 1}])
def test_other_data_is_not_taken_for_a_convention(data):
    with pytest.raises(ValueError, match="not a convention"):
        Convention.from_data(data)


def test_a_convention_with_infinities_is_strict_json():
    convention = NAMED["drop-piece"].convention(program(""))
    text = json.dumps(convention.to_data(), allow_nan=False)
    assert Convention.from_data(json.loads(text)) == convention


def test_a_mancala_board_that_is_reset_shows_the_move_that_ended_the_game():
    code = ModuleType("program")
    exec("def move(board):\n    board[:] = [4, 4, 4, 4, 4, 4, 0] * 2", vars(code))
    convention = Convention("move", BoardForm(Shape.RING), reading=Reading(NEW_BOARD, Origin.BOARD))
    position = arena.position("kalah")
    while not (after := position.play(position.legal_moves()[0])).outcome:
        position = after
    assert position.play(play(code, convention, position)).outcome == after.outcome
    with pytest.raises(ForfeitError):
        play(code, convention, arena.position("kalah").play("1"))
