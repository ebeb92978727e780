"""Positions and opening books, as other programs write them."""

from pathlib import Path

import pytest

import arena
from arena.api.arguments import game_argument
from arena.core.errors import Place
from arena.core.position import Opening
from arena.interchange.position_files import OpeningBook, read_book, read_position_file


def lines_of(write, game, text):
    return [line for line, _ in read_position_file(Path(write("p.txt", text)), game_argument(game))]


def book_of(write, game, name, text):
    lines = read_book(OpeningBook(Path(write(name, text)), Place()), game_argument(game), None, 0)
    openings = (Opening.at(each.position) for each in lines)
    return [(each.start, *each.moves) for each in openings]


@pytest.mark.parametrize(
    ("text", "meant"),
    [
        ("362 5\n4455\t-3", [("362", 5), ("4455", -3)]),
        ("362 5\n17 18 # easy", [("362", 5), ("17", 18)]),
        ("3 +1", [("3", 1)]),
        ("362 5\n44", [("362 5", None), ("44", None)]),
        ("3 6\n4 4", [("3 6", None), ("4 4", None)]),
    ],
)
def test_the_whole_file_decides_whether_it_has_scores(write, text, meant):
    assert [(line.text, line.score) for line in lines_of(write, "connect-four", text)] == meant


def test_a_mistyped_move_is_not_taken_for_a_score(write):
    with pytest.raises(arena.InputError, match=r"txt:2: .*not a legal move"):
        lines_of(write, "connect-four", "3 6\n4 9")


def test_a_line_keeps_its_answers(write):
    (line,) = lines_of(write, "othello:size=4", "-----OX--XO----- X; B1:-8; A2:+0;")
    assert line.margins == {"b1": -8, "a2": 0}
    epd = '4k3/8/8/8/8/8/8/Q3K3 w - - c0 "I am lost; bm Kd1"; bm Qa7 Qg7; am Qa8+;'
    (line,) = lines_of(write, "chess", epd)
    assert (line.best_moves, line.moves_to_avoid) == (["Qa7", "Qg7"], ["Qa8+"])


@pytest.mark.parametrize("name", ["book.PDN", "book.txt"])
def test_a_checkers_book_gives_an_opening_for_each_game(write, name):
    text = '[FEN "W:W30-32:B1,2:H0:F9"]\n*\n[GameType "21,B,8,8,N1,0"]\n1.09-13! {x} 22-18 1-1'
    assert book_of(write, "checkers", name, text) == [("W:W30,31,32:B1,2",), ("", "9-13", "22-18")]


def test_a_book_of_another_kind_of_draughts_is_refused(write):
    with pytest.raises(arena.InputError, match=r"pdn:2: .*not standard checkers"):
        book_of(write, "checkers", "b.pdn", '[Event "x"]\n[GameType "22"]\n1. 22-18 *')


def test_a_chess_book_may_be_loosely_written(write):
    text = '[Variant "Normal"][Black-Elo"9"]\n1 d4 d5 2 c4*1 c4*'
    assert book_of(write, "chess", "b.pgn", text) == [("", "d2d4", "d7d5", "c2c4"), ("", "c2c4")]


def test_checkers_moves_may_be_padded_and_annotated():
    played = arena.position("checkers", "1. 09-14?! 23-18 2. 14x23!")
    assert played.history == ("9-14", "23-18", "14x23")


def test_checkers_moves_may_be_spaced(write):
    text, meant = "1. 10 -14 23 - 18 2. 14x 23", ("10-14", "23-18", "14x23")
    assert arena.position("checkers", text).history == meant
    assert book_of(write, "checkers", "b.pdn", f"{text} 1 - 0") == [("", *meant)]


@pytest.mark.needs("pyspiel")
def test_openspiels_own_spelling_is_read():
    played = arena.position({"name": "openspiel", "id": "tic_tac_toe"}, "x(0,2),o(2,0) x(1_1)")
    assert played.board == ("..x", ".x.", "o..")
