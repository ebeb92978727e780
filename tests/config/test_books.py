"""Books: their order, their cut, and which of their lines are checked."""

import itertools
from pathlib import Path

import pytest

import arena
from arena.config.tournaments import read_config
from arena.interchange.pgn import PgnIndex, read_games
from arena.tournament.openings import choose_openings
from tests.helpers import game_param

LINES = ["".join(moves) for moves in itertools.product("1234567", repeat=2)]
PGN = """{A title}
[Event "a {b}"]
[Result "1-0"]

1. e4 {a comment
[over] lines, 1-0 } e5 (1... c5 0-1) 2. O-O 0-0 1-0

[FEN "x"] 1. d4 {[%clk 0:01]} d5 ; to the end *
% and * this
2. c4
[Event "c"]
1. c4 1/2-1/2 1. Nf3 * 1. 11-15 22-18 1-1
1. g3 0-1
"""


def chosen(file, games, game="connect-four", seed=0, **keys):
    config = {"game": game, "agents": ["random", "greedy"], "games_per_pair": games, "seed": seed}
    openings, _ = choose_openings(read_config({**config, "openings": {"file": file, **keys}}, {}))
    return ["".join(each.moves) for each in openings]


def test_a_random_order_is_seeded_and_more_games_keep_the_earlier_openings(write):
    book = write("book.txt", "\n".join(LINES))
    everything = chosen(book, 200, order="random")
    assert sorted(everything) == LINES == chosen(book, 200) != everything
    assert chosen(book, 20, order="random") == everything[:10]
    assert chosen(book, 20, order="random", seed=1) != everything[:10]


def test_lines_that_are_cut_to_the_same_opening_count_once(write):
    assert chosen(write("book.txt", "4453\n4411\n1212121\n7"), 20, plies=2) == ["44", "12", "7"]
    book = write("book.pdn", "1. 11-15 22-18 2. 99-1 *\n1. 9-13 *")
    assert sorted(chosen(book, 20, "checkers", plies=2, order="random")) == ["11-1522-18", "9-13"]


@pytest.mark.parametrize(
    ("name", "game", "text"),
    [
        ("book.txt", "connect-four", "44\n# no\n\n48\n"),
        ("book.pdn", "checkers", '[Event "a"]\n1. 11-15 *\n[Event "b"]\n1. 11-19 *\n'),
    ],
)
def test_a_bad_line_is_named_if_it_is_used(write, name, game, text):
    book = write(name, text)
    assert len(chosen(book, 2, game)) == 1
    for order in ("sequential", "random"):
        with pytest.raises(arena.InputError, match=rf"{name}:4: .*not a legal move"):
            chosen(book, 4, game, order=order)


def test_the_index_finds_each_game_that_reading_does():
    index, whole = PgnIndex(Path("b.pgn"), PGN), list(read_games(Path("b.pgn"), PGN))
    pieces = [list(index.read(at)) for at in range(len(index))]
    assert len(whole) == 6
    assert [piece for piece in pieces if piece] == [[game] for game in whole]


def played(game, openings, games=20):
    config = {"game": game, "agents": ["random", "greedy"], "games_per_pair": games}
    found, warnings = choose_openings(read_config({**config, "openings": openings}, {}))
    return [arena.position(game, each.start or " ".join(each.moves)) for each in found], warnings


MATE = "f3 e5 g4 Qh4#"
MATED = "rnb1kbnr/pppp1ppp/8/4p3/6Pq/5P2/PPPPP2P/RNBQKBNR w KQkq -"
PAST_A_REPETITION = "Nf3 Nf6 Ng1 Ng8 " * 2 + "c4"


@pytest.mark.parametrize("ended", [MATE, MATED, PAST_A_REPETITION])
@pytest.mark.parametrize("kind", ["list", "txt", "pgn"])
def test_a_line_that_ends_the_game_is_left_out_with_a_warning(write, kind, ended):
    openings, place = ["e4", ended, "d4"], "openings[1]"
    if kind == "pgn":
        openings = [f'[FEN "{line}"] *' if "/" in line else f"1. {line} *" for line in openings]
    if kind != "list":
        openings, place = {"file": write(f"book.{kind}", "\n".join(openings))}, f"book.{kind}:2"
    positions, (warning,) = played("chess", openings)
    assert [each.history for each in positions] == [("e2e4",), ("d2d4",)]
    assert warning.endswith(f"{place}: the game is already over, so this opening is left out.")


def test_a_book_whose_every_line_ends_the_game_is_bad_input(write):
    with pytest.raises(arena.InputError, match=r"book\.txt:1: the game is already over"):
        played("chess", {"file": write("book.txt", f"{MATE}\n{MATED}")})


@pytest.mark.parametrize(
    ("game", "lines"),
    [("go", ["c3 g7 e5", "e5 g7 c3"]), ("chess", ["e4 Nf6 Nf3", "Nf3 Nf6 e4"])],
)
def test_two_lines_that_reach_one_board_are_one_opening(game, lines):
    positions, (warning,) = played(game, lines)
    assert (len(positions), "repeat an earlier one: 1" in warning) == (1, True)


@pytest.mark.parametrize("game", ["go:size=3", game_param("openspiel:id=tic_tac_toe")])
def test_random_openings_never_show_the_same_board(game):
    positions, _ = played(game, {"plies": 3}, games=2000)
    three_stones = [p.board for p in positions if "".join(p.board).count(".") == 6]
    # Two of nine points for the first player, and one of the other seven for the second. In Go,
    # four of those boards have a stone taken in a corner.
    assert len(three_stones) == len(set(three_stones)) == 36 * 7 - (4 if "go" in game else 0)
