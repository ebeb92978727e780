import copy
import json
import os
import pickle
import random
import shutil
from pathlib import Path

import bitbully_databases
import pytest

import arena
from arena.core.position import state_of
from arena.core.rules import UNLIMITED
from arena.games.connect_four import ConnectFour
from arena.games.connect_four_book import BOOK, UNLISTED, ScoreBook
from arena.search import exact
from arena.search.searcher import Searcher
from tests.helpers import ROOT, command, json_of

pytestmark = pytest.mark.slow

MIRROR = str.maketrans("1234567", "7654321")


def random_positions(plies, count, seed=0):
    rng = random.Random(seed)
    while count:
        position = arena.position("connect-four")
        while position.outcome is None and len(position.history) < plies:
            position = position.play(rng.choice(position.legal_moves()))
        if position.outcome is None:
            count -= 1
            yield position


def listed_score(position):
    state = state_of(position)
    return BOOK.score(state.mover, state.other)


def searcher_at(position, *, book):
    game = ConnectFour()
    game.rules.has_book = book
    searcher = Searcher(game)
    searcher.begin(position)
    return searcher


def test_the_first_player_wins_with_the_last_disc_by_starting_in_the_middle():
    solution = arena.solve("connect-four")
    assert (solution.value, solution.plies, solution.best) == ("win", 41, "4")


def test_each_first_move_has_its_published_value():
    done = command("analyze", "connect-four", "--json")
    assert (done.returncode, "out of reach" in done.stderr) == (0, False)
    values = [each["value"] for each in json.loads(done.stdout)["moves"]]
    assert values == ["loss", "loss", "draw", "win", "draw", "loss", "loss"]


def test_it_lists_every_position_that_is_not_won_at_once_and_its_mirror_image():
    rules = ConnectFour().rules
    for position in random_positions(12, 300):
        mirrored = arena.position("connect-four", "".join(position.history).translate(MIRROR))
        assert listed_score(position) == listed_score(mirrored)
        assert (listed_score(position) == UNLISTED) == bool(rules.winning_cells(state_of(position)))


@pytest.mark.parametrize("plies", [10, 11, 12, 13])
def test_a_full_search_finds_the_same_scores_and_moves_without_it(plies):
    for position in random_positions(plies, 3, seed=plies):
        moves = position.legal_moves()
        with_it, without = (searcher_at(position, book=book) for book in (True, False))
        assert exact.first_best(with_it, moves) == exact.first_best(without, moves)


@pytest.mark.parametrize("plies", [12, 13])
def test_the_move_that_solve_names_has_the_score_that_it_gives(plies):
    for position in random_positions(plies, 6, seed=1):
        move, score = exact.solve(searcher_at(position, book=True))
        assert exact.solve(searcher_at(position, book=False), [move])[1] == score


@pytest.mark.parametrize(("columns", "rows"), [(7, 6), (5, 4), (4, 5), (8, 7), (9, 3)])
def test_the_bounds_of_a_full_search_hold_the_score_of_a_search_without_them(columns, rows):
    game, rng, decided = ConnectFour(columns=columns, rows=rows), random.Random(0), 0
    rules, searcher = game.rules, Searcher(game, deepest=14)
    for _ in range(150):
        position, left = arena.position(str(game)), rng.randint(2, 14)
        while position.outcome is None and rules.longest(state := state_of(position)) > left:
            cells = rules.safe_cells(state) & ~rules.winning_cells(state)
            quiet = [str(c + 1) for c in range(columns) if cells & rules.column_cells(c)]
            position = position.play(rng.choice(quiet or position.legal_moves()))
        if position.outcome is None:
            searcher.begin(position)
            least, most = rules.bounds(state, UNLIMITED)
            assert least <= searcher.first_best(position.legal_moves(), left)[1] <= most
            decided += least < most <= 0
    assert decided > 0


def test_a_search_with_a_depth_learns_nothing_from_it():
    for position in random_positions(9, 10):
        with_it, without = (searcher_at(position, book=book) for book in (True, False))
        assert with_it.every_score(8) == without.every_score(8)
        assert with_it.budget.spent == without.budget.spent


def test_other_boards_do_not_use_it():
    state = state_of(arena.position("connect-four", "444444333333"))
    least, most = ConnectFour(columns=8).rules.bounds(state, UNLIMITED)
    assert least < 0 < most


def test_an_interpreted_search_uses_it_too():
    words = "solve", "connect-four", "44444433", "--max-nodes", 20_000
    compiled, interpreted = (json_of(*words, env={"ARENA_JIT": jit}) for jit in ("wait", "0"))
    assert {**compiled, "seconds": 0} == {**interpreted, "seconds": 0}


def test_copies_of_the_rules_share_it():
    rules = ConnectFour().rules
    assert pickle.loads(pickle.dumps(rules)).book is copy.deepcopy(rules).book is BOOK


def flip_one_bit(path):
    data = bytearray(path.read_bytes())
    data[len(data) // 2] ^= 1
    path.write_bytes(data)


@pytest.mark.parametrize(
    ("spoil", "cause"),
    [
        (flip_one_bit, "is damaged"),
        (lambda path: path.write_bytes(b""), "is damaged"),
        (Path.unlink, "cannot be read"),
    ],
)
def test_a_spoilt_book_is_refused(tmp_path, monkeypatch, spoil, cause):
    databases = bitbully_databases.BitBullyDatabases
    path = Path(shutil.copy(databases.get_database_path("12-ply-dist"), tmp_path))
    spoil(path)
    monkeypatch.setattr(databases, "get_database_path", lambda name: path)
    with pytest.raises(arena.ArenaError, match=f"{cause}.*pip install"):
        ScoreBook().load()


def test_a_spoilt_book_stops_only_the_searches_that_need_it(tmp_path):
    package = shutil.copytree(bitbully_databases.__path__[0], tmp_path / "bitbully_databases")
    flip_one_bit(package / "assets" / "book_12ply_distances.dat")
    here = {"env": {"PYTHONPATH": os.pathsep.join([str(tmp_path), str(ROOT)])}, "cwd": tmp_path}
    match = "match", "connect-four", "--games", 2, "random"
    for words in (("solve", "connect-four"), (*match, "minimax")):
        done = command(*words, **here)
        assert (done.returncode, done.stdout) == (3, "")
        assert all(text in done.stderr for text in ("is damaged", "pip install"))
    assert command(*match, "minimax:depth=6", **here).returncode == 0
