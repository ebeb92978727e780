"""A program whose agent cannot be called is played through its own game."""

from pathlib import Path
from types import ModuleType

import pytest

import arena
from arena.core.position import game_of
from arena.plugins.conventions.driven.controls import Example, likeliest_controls
from arena.plugins.conventions.driven.learning import Learner
from arena.plugins.conventions.driven.tracker import IllegalMove, LostTrack, NoMove, Tracker
from arena.plugins.conventions.steering import Action, BoardView
from arena.plugins.scripts.window import Area
from tests.plugins.helpers import python, run
from tests.plugins.test_finding import find as find

LINES = """
LINES = [[int(n) for n in line] for line in "012 345 678 036 147 258 048 246".split()]

def has_won(board, mark):
    return any(all(board[cell] == mark for cell in line) for line in LINES)
"""
VALUE = """
from functools import cache

@cache
def value(board, mover, other):
    if has_won(board, other):
        return -1
    after = [board[:at] + mover + board[at + 1 :] for at in range(9) if board[at] == " "]
    return max((-value(each, other, mover) for each in after), default=0)
"""
# No function returns a move: the loop itself picks the best.
LOOP = """
board = [" "] * 9
{before}
while " " in board and not has_won(board, "O"):
    cell = int(input("Your move (1-9): ")) - 1
    if board[cell] != " ":
        continue
    board[cell] = "X"
    {after_the_move}
    if has_won(board, "X") or " " not in board:
        break
    best = None
    for at in range(9):
        if board[at] == " ":
            score = -value("".join(board[:at]) + "O" + "".join(board[at + 1 :]), "X", "O")
            if best is None or score > best[0]:
                best = score, at
    {reply}
"""


def perfect_loop(before="", after_the_move="", reply='board[best[1]] = "O"'):
    return LINES + VALUE + LOOP.format(before=before, after_the_move=after_the_move, reply=reply)


BUTTONS = """
import tkinter as tk

def press(at):
    if buttons[at]["text"] == "":
        buttons[at]["text"] = "X"
        root.after(300, reply)

def reply():
    for button in buttons:
        if button["text"] == "":
            button["text"] = "O"
            return

root = tk.Tk()
buttons = [tk.Button(root, text="", command=lambda at=at: press(at)) for at in range(9)]
root.mainloop()
"""
COLUMNS_BY_LOT = """
import random
import pygame

pygame.display.set_mode((640, 600))
stacks = [[] for _ in range(7)]
turn = random.choice("ry")
while True:
    for event in pygame.event.get():
        if event.type == pygame.MOUSEBUTTONDOWN and turn == "r":
            column = (event.pos[0] - 40) // 80
            if 0 <= column < 7 and len(stacks[column]) < 6:
                stacks[column].append("r")
                turn = "y"
    if turn == "y":
        next(each for each in stacks if len(each) < 6).append("y")
        turn = "r"
"""
KALAH = """
pits = [4] * 6 + [0] + [4] * 6 + [0]

def sow(at, store):
    seeds, pits[at] = pits[at], 0
    while seeds:
        at = (at + 1) % 14
        if at != 19 - store:
            pits[at] += 1
            seeds -= 1
    if store - 6 <= at < store and pits[at] == 1 and pits[12 - at]:
        pits[store] += 1 + pits[12 - at]
        pits[at] = pits[12 - at] = 0
    return at == store

def is_over():
    return not any(pits[:6]) or not any(pits[7:13])

while not is_over():
    pit = int(input("Your pit (1-6): ")) - 1
    if pit in range(6) and pits[pit] and not sow(pit, 6):
        while not is_over() and sow(min(at for at in range(7, 13) if pits[at]), 13):
            pass
"""


def typed(text):
    return (Action("type", text),)


@pytest.mark.parametrize(
    ("game", "examples", "move", "expected"),
    [
        ("tic-tac-toe", {"b2": "5", "c3": "3", "a2": "4"}, "c1", "9"),
        ("tic-tac-toe", {"b2": "5", "c3": "9", "a2": "4"}, "c1", "3"),
        ("tic-tac-toe", {"b2": "11", "c3": "02", "a2": "10"}, "c1", "22"),
        ("othello", {"d3": "(2, 3)", "f5": "(4, 5)", "c6": "(5, 2)"}, "a8", "(7, 0)"),
        ("gomoku", {"h8": "H8", "j10": "J10", "g9": "G9"}, "o15", "O15"),
        ("connect-four", {"4": "d", "2": "b"}, "7", "g"),
        ("kalah", {"1": "12", "4": "9"}, "6", "7"),
    ],
)
def test_a_few_typed_moves_show_how_to_type_any(game, examples, move, expected):
    seen = [Example(each, typed(text)) for each, text in examples.items()]
    controls = likeliest_controls(seen, (), game_of(arena.position(game)), ())
    assert controls[move] == typed(expected)


def test_moves_that_follow_no_rule_give_no_controls():
    seen = [Example("1", typed("3")), Example("2", typed("1")), Example("3", typed("2"))]
    assert likeliest_controls(seen, (), game_of(arena.position("connect-four")), ()) is None


def test_clicks_aim_at_the_cells_that_are_drawn():
    # The board has cells of 80 pixels, and is off centre in its window.
    middles = [(x, y) for x in (70, 150, 230) for y in (140, 220, 300)]
    seen = [Example("b2", (Action("click", "", (131, 239, 0)),))]
    area = Area((600, 400), middles, print)
    controls = likeliest_controls(seen, (), game_of(arena.position("tic-tac-toe")), [area])
    assert {actions[0].numbers[:2] for actions in controls.values()} == {*middles}


def moves_of(name, results, game):
    """Yield each position in which an agent moved, with its move."""
    for row in results.games.itertuples():
        position = arena.position(game)
        for move in row.moves.split():
            if (row.first, row.second)[position.player] == name:
                yield position, move
            position = position.play(move)


@pytest.fixture
def program(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)

    def save(text):
        Path("mine.py").write_text(text)
        return python("mine.py", name="mine")

    return save


@pytest.mark.slow
def test_a_loop_that_plays_perfectly_never_loses_and_writes_no_file(program):
    text = perfect_loop(after_the_move='open("log.txt", "a").write("a move")')
    results = run(program(text), games_per_pair=20)
    assert results.standings.set_index("agent").losses["mine"] == 0
    assert len(results.games) == 20
    assert "It is played through its own game" in str(results)
    assert not Path("log.txt").exists()


@pytest.mark.slow
@pytest.mark.parametrize(
    ("game", "text", "first_of"),
    [
        ("tic-tac-toe", BUTTONS, lambda moves: min(moves, key=lambda move: move[::-1])),
        ("connect-four", COLUMNS_BY_LOT, min),
        ("kalah", KALAH, min),
    ],
    ids=["widgets", "clicks and lots", "extra turns"],
)
def test_a_program_that_takes_its_first_move_does_so_in_both_seats(program, game, text, first_of):
    results = run(program(text), game=game, games_per_pair=6)
    assert [*results.games.termination] == ["rules"] * 6
    made = [*moves_of("mine", results, game)]
    assert {position.player for position, _ in made} == {0, 1}
    assert all(move == first_of(position.legal_moves()) for position, move in made)


@pytest.mark.slow
@pytest.mark.parametrize(
    "changes",
    [
        {"before": "count = 0", "after_the_move": "count += 2\n    if count > 8: break"},
        {"reply": 'board[8 - cell if board[8 - cell] == " " else best[1]] = "O"'},
        {"before": "count = 0", "after_the_move": "count += 1\n    if count == 5: continue"},
    ],
    ids=["it counts the moves", "it answers the last move", "it stops replying"],
)
def test_a_move_is_not_taken_back_if_that_leaves_a_trace(find, changes):
    assert find(perfect_loop())[0].steering
    assert not find(perfect_loop(**changes))[0].steering


@pytest.mark.slow
def test_a_game_for_two_people_has_no_player(find, monkeypatch):
    text = """
columns = [[0] * 6 for _ in range(7)]
while True:
    column = columns[int(input("Red, your column (1-7): ")) - 1]
    column[column.index(0)] = 1
    column = columns[int(input("Yellow, your column (1-7): ")) - 1]
    column[column.index(0)] = 2
"""
    learned = []
    monkeypatch.setattr(Learner, "other_seat_by_chance", lambda *seat: learned.append(seat))
    assert not find(text, "connect-four")[0].steering
    assert learned == []


@pytest.mark.slow
@pytest.mark.parametrize(
    "changes",
    [
        {"before": 'difficulty = "easy"'},
        {"before": "import threading", "after_the_move": "threading.Timer(5, print).start()"},
    ],
    ids=["an easy level", "a timer"],
)
def test_a_game_that_would_not_show_its_true_strength_is_not_played(find, changes):
    assert not find(perfect_loop(**changes))[0].steering


@pytest.mark.slow
def test_a_game_whose_computer_does_not_use_the_files_search_is_not_played(find):
    easy = """
board = [" "] * 9
while input("Level (secret word or nothing)? ") == "".join(reversed("drah")):
    print(value("".join(board), "O", "X"))
while " " in board:
    board[int(input("Your move (0-8): "))] = "X"
    board[board.index(" ")] = "O"
"""
    finding, _ = find(LINES + VALUE + easy)
    assert finding.problem
    assert not finding.steering


@pytest.mark.slow
@pytest.mark.parametrize(
    ("reply", "termination"),
    [
        ('board[best[1]] = "O" if board.count("O") < 4 else 1 / 0', "crash"),
        ('board[best[1]] = "O" if board.count("O") < 4 else " "', "illegal_move"),
    ],
    ids=["it crashes", "it makes no move"],
)
def test_a_program_forfeits_for_a_fault_in_its_own_game(program, reply, termination):
    menu = 'if input("Do you want to go first? (y/n) ") == "n":\n    board[4] = "O"'
    games = run(program(perfect_loop(menu, reply=reply)), "minimax").games
    assert dict(zip(games["first"], games.termination, strict=True)) == {
        "mine": termination,
        "minimax": "rules",
    }


@pytest.mark.slow
def test_it_is_not_asked_about_a_position_outside_its_own_games(program):
    program(perfect_loop())
    with pytest.raises(arena.Unavailable, match="must make all its moves from the start"):
        arena.examine("tic-tac-toe", "mine.py")
    assert arena.adapt("tic-tac-toe", "mine.py").doubt


@pytest.mark.slow
def test_a_win_counts_if_it_is_shown_before_the_board_is_cleared(program):
    reply = """board[best[1]] = "O"
    if has_won(board, "O"):
        print(board)
        board[:] = [" "] * 9"""
    results = run(program(perfect_loop(reply=reply)), games_per_pair=10)
    row = results.standings.set_index("agent").loc["mine"]
    assert (row.games, row.losses) == (10, 0)
    assert row.wins > 0


@pytest.mark.parametrize(
    ("cells", "kind"),
    [
        ("XO.XO...X", NoMove),
        ("XO.OO...X", IllegalMove),
        (".........", LostTrack),
    ],
    ids=["no move", "a piece on another", "a cleared board"],
)
def test_a_board_shows_whose_fault_it_is_that_a_game_is_stuck(cells, kind):
    module, game = ModuleType("program"), game_of(arena.position("tic-tac-toe"))
    module.__file__ = "program.py"
    view = BoardView("program.board", "", (*range(9),), ("'O'", "'X'"))
    tracker = Tracker(view, 1, game, [module])
    tracker.position = arena.position("tic-tac-toe", "a1 b1 c3 b2")
    tracker.expect("a2")
    module.board = [*cells]
    tracker.look()
    # O could have won at b3, but that is not taken for granted.
    assert not tracker.position.outcome
    assert type(tracker.why_stuck(asks_for_a_move=True)) is kind


@pytest.mark.slow
def test_a_function_that_only_clears_the_board_is_not_the_agent(find):
    text = """
import tkinter as tk
from tkinter import messagebox

def reset():
    for at in range(9):
        board[at] = " "
        buttons[at].config(text=" ")

def click(at):
    for mark in "XO" if board[at] == " " else "":
        at = at if mark == "X" else board.index(" ")
        board[at] = mark
        if has_won(board, mark) or " " not in board:
            messagebox.showinfo("Game over")
            return reset()

root, board = tk.Tk(), [" "] * 9
buttons = [tk.Button(root, text=" ", command=lambda at=at: click(at)) for at in range(9)]
root.mainloop()
"""
    finding, _ = find(LINES + text)
    assert finding.problem
    assert finding.steering
