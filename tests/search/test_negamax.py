from functools import cache
from random import Random

import pytest

import arena
from arena.core.position import Position, game_of, read_position, state_of
from arena.core.rules import UNLIMITED, Constant
from arena.games.connect_four import ConnectFour
from arena.games.mnk import TicTacToe
from arena.search import exact
from arena.search.searcher import Searcher
from tests import naive
from tests.helpers import on_naive_scale

GAME = TicTacToe()
MODES = pytest.mark.parametrize(("pruning", "table"), [(True, True), (True, False), (False, False)])
BOTH_WAYS = pytest.mark.parametrize(
    ("compiled", "one_in"),
    [
        (False, 151),
        pytest.param(True, 11, marks=pytest.mark.slow),
        pytest.param(False, 1, marks=pytest.mark.exhaustive),
        pytest.param(True, 1, marks=pytest.mark.exhaustive),
    ],
)
SEEDS = pytest.mark.parametrize(
    "seed",
    [
        pytest.param(seed, marks=pytest.mark.slow if seed in (4, 8) else pytest.mark.exhaustive)
        for seed in range(12)
    ],
)


@cache
def unfinished():
    boards = [board for board in naive.tic_tac_toe_positions() if board.moves()]
    assert len(boards) == 4_520
    return [(board, read_position(GAME, board.text())) for board in boards]


@MODES
@BOTH_WAYS
@pytest.mark.parametrize("heuristic", ["zero", "open-lines"])
def test_every_depth_agrees_with_naive_minimax(heuristic, compiled, one_in, pruning, table):
    guess = naive.zero if heuristic == "zero" else naive.TicTacToe.guess
    searcher = Searcher(
        GAME, GAME.heuristic(heuristic), pruning=pruning, table=table, compiled=compiled
    )
    for board, position in unfinished()[one_in - 1 :: one_in]:
        # Past the number of empty cells, one more depth stands for all the rest.
        for depth in range(1, 10 if compiled else min(board.count(".") + 2, 10)):
            searcher.begin(position)
            found = searcher.every_best(position.legal_moves(), depth)
            assert (found.moves, on_naive_scale(found.score)) == naive.best(board, depth, guess)


@pytest.mark.parametrize(
    ("pruning", "table", "shallow"),
    [(True, True, 9), (True, True, 0), (True, False, 0), (False, False, 9)],
)
@BOTH_WAYS
def test_full_search_agrees_with_naive_minimax(
    compiled, one_in, pruning, table, shallow, monkeypatch
):
    monkeypatch.setattr(exact, "SHALLOW", shallow)  # At 0, it searches as in a longer game.
    searcher = Searcher(GAME, pruning=pruning, table=table, compiled=compiled)
    for board, position in unfinished()[one_in - 1 :: one_in]:
        moves, score = naive.best(board, 9)
        searcher.begin(position)
        move, found = exact.solve(searcher)
        assert move in moves
        assert on_naive_scale(found) == score
        assert exact.best_moves(searcher) == moves


@pytest.mark.slow
def test_the_first_best_of_any_order_is_truly_the_first():
    searcher, rng = Searcher(GAME, GAME.heuristic("open-lines")), Random(3)
    for board, position in unfinished():
        order, depth = rng.sample(board.moves(), len(board.moves())), rng.randint(1, 9)
        best, _ = naive.best(board, depth, naive.TicTacToe.guess)
        searcher.begin(position)
        assert searcher.first_best(order, depth)[0] == min(best, key=order.index)


@pytest.mark.slow
def test_minimax_without_pruning_visits_the_whole_tree():
    searcher = Searcher(GAME, pruning=False)
    searcher.begin(arena.position("tic-tac-toe"))
    searcher.every_score(UNLIMITED)
    assert searcher.budget.spent == 549_946


def random_position(game, rng, plies):
    while True:
        position = Position(game, game.start())
        while position.outcome is None and len(position.history) < plies:
            position = position.play(rng.choice(position.legal_moves()))
        if position.outcome is None:
            return position


def threats_guess(board, player):
    """Arena's heuristic on a naive board: the search is under test here, not the guess."""
    position = read_position(ConnectFour(), "/".join(board))
    return game_of(position).heuristic("threats").score(state_of(position), player)


@SEEDS
def test_connect_four_agrees_with_naive_minimax(seed):
    game, rng = ConnectFour(), Random(seed)
    position = random_position(game, rng, 3 * seed)
    depth = 4 if seed < 9 else 6
    expected = naive.move_scores(naive.ConnectFour(position.board), depth, threats_guess)
    for compiled in (True, False):
        for pruning, table in [(True, True), (True, False), (False, False)]:
            searcher = Searcher(
                game, game.heuristic("threats"), pruning=pruning, table=table, compiled=compiled
            )
            searcher.begin(position)
            found = searcher.every_score(depth)
            assert {move: on_naive_scale(score) for move, score in found.items()} == expected


@SEEDS
def test_connect_four_with_no_heuristic_sees_just_as_far_as_naive_minimax(seed):
    game, rng = ConnectFour(), Random(seed)
    searcher = Searcher(game)
    for depth in range(1, 5):
        position = random_position(game, rng, 8 + 2 * seed)
        expected = naive.move_scores(naive.ConnectFour(position.board), depth, naive.zero)
        searcher.begin(position)
        found = searcher.every_score(depth)
        assert {move: on_naive_scale(score) for move, score in found.items()} == expected


@pytest.mark.parametrize(
    "heuristic", [ConnectFour().heuristic("threats"), Constant(), Constant(-1)]
)
@pytest.mark.parametrize(
    "positions",
    [pytest.param(12, marks=pytest.mark.slow), pytest.param(60, marks=pytest.mark.exhaustive)],
)
def test_bounds_and_the_table_change_nothing_with_many_transpositions(heuristic, positions):
    game, rng = ConnectFour(), Random(5)
    plain, clever = (Searcher(game, heuristic, pruning=on) for on in (False, True))
    for _ in range(positions):
        position = random_position(game, rng, rng.randrange(34))
        plain.begin(position)
        clever.begin(position)
        for depth in (5, 7, 6):  # One table serves all three, as it does when deepening.
            moves = position.legal_moves()
            assert clever.every_best(moves, depth) == plain.every_best(moves, depth)


@pytest.mark.slow
def test_no_node_count_depends_on_earlier_searches_even_when_the_tables_era_wraps():
    searcher, counts = Searcher(GAME), set()
    position = arena.position("tic-tac-toe", "a1")
    for round_number in range(70_000):
        searcher.begin(position)
        if round_number % 32_767 < 3:
            searcher.every_score(8)
            counts.add(searcher.budget.spent)
    assert len(counts) == 1


@pytest.mark.slow
@pytest.mark.parametrize("name", ["othello", "checkers", "chess", "go"])
def test_compiled_and_interpreted_find_the_same_scores_in_the_same_nodes(name):
    game = game_of(arena.position(name))
    heuristic = game.heuristic(game.heuristic_names()[0])
    searchers = [Searcher(game, heuristic, compiled=compiled) for compiled in (True, False)]
    for plies in (6, 30):
        position, found = random_position(game, Random(plies), plies), []
        for searcher in searchers:
            searcher.begin(position)
            found.append((searcher.every_best(position.legal_moves(), 2), searcher.budget.spent))
        assert found[0] == found[1]
