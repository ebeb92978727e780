"""The searches of a game in plain Python, held to a naive search of the same functions."""

import runpy
import threading
from concurrent.futures import ThreadPoolExecutor
from copy import deepcopy
from dataclasses import replace
from itertools import product

import pytest

import arena
from arena.agents.minimax import default_opponent
from arena.core.compiled import MAX_PLY
from arena.core.errors import OutOfReachError, RulesError
from arena.core.position import Position, game_of
from arena.core.scores import IN_PLAY, from_score, is_decisive, plies_of
from arena.search import budget, exact
from arena.search.function_rules import FunctionState
from arena.search.mcts import MonteCarloSearcher
from arena.search.ordering import ordering_for
from arena.search.perft import perft
from arena.search.searcher import Searcher, deepen

HEAPS = """
    # Take one to three from a heap, and bank them. Whoever empties a heap moves again.
    def start():
        return [[3, 2, 4], [0, 0, 0]]

    def moves(board, player):
        return [(heap, n) for heap in range(3) for n in range(1, min(board[0][heap], 3) + 1)]

    def play(board, player, move):
        heap, count = move
        board[0][heap] -= count
        board[1][player] += count + (1 if heap == 2 and board[0][heap] == 0 else 0)
        return player if board[0][heap] == 0 else 3 - player

    def winner(board, player):
        if sum(board[0]) > 0:
            return None
        if board[1][1] == board[1][2]:
            return 0
        return 1 if board[1][1] > board[1][2] else 2

    def score(board, piece):
        return 1.5 * board[1][piece] - board[1][3 - piece]
"""
OVERFLOWING_HEAPS = (
    HEAPS.replace("return [(heap", "zero(board[0][1] + board[1][2] // 3); return [(heap").replace(
        "board[1][player] += count", "board[1][player] += zero(count) + count"
    )
    + """
    def zero(n):
        return ((2**62 - 1) * n) % (2**62 - 1)
    """
)
"""The same game, but a 64-bit number overflows in some positions, even midway through `play`."""

RING = """
    # A token goes round a ring for ever. It may move in as many ways as a game is allowed.
    def start():
        return [0] * 1024

    def moves(board, player):
        return list(range(4096)) if board[0] == 2 else [0]

    def play(board, player, move):
        board[0] = (board[0] + 1) % 500
        return 3 - player

    def winner(board, player):
        return None
"""
NAIVE_WIN = 1000

ALL_FORMS = pytest.mark.parametrize(
    "form", ["tuples", "stack", pytest.param("machine code", marks=pytest.mark.slow)]
)


@pytest.fixture
def compiled(form, monkeypatch):
    """The `compiled` argument of a search. With compiling off, its stack is used in Python."""
    if form != "machine code":
        monkeypatch.setenv("ARENA_JIT", "0")
    return form != "tuples"


def start_of(path):
    """The start of a new instance of a game, which has not yet decided whether to compile."""
    game = replace(game_of(arena.position(path)))
    return Position(game, game.usual_start)


def searcher_at(position, **options):
    heuristic = game_of(position).heuristic("score")
    heuristic.prepare()
    searcher = Searcher(game_of(position), heuristic, **options)
    searcher.begin(position)
    return searcher


def naive_children(rules, board, player):
    for move in rules["moves"](board, player):
        child = deepcopy(board)
        yield child, rules["play"](child, player, move)


def naive_minimax(rules, board, player, depth, ply):
    """The score for player 1."""
    if (winner := rules["winner"](board, player)) is not None:
        return (0, NAIVE_WIN - ply, ply - NAIVE_WIN)[winner]
    if depth == 0:
        return rules["score"](board, 1)
    children = naive_children(rules, board, player)
    scores = [naive_minimax(rules, *child, depth - 1, ply + 1) for child in children]
    return max(scores) if player == 1 else min(scores)


def naive_scores(path, depth):
    rules = runpy.run_path(path)
    children = naive_children(rules, rules["start"](), 1)
    return [naive_minimax(rules, *child, depth - 1, 1) for child in children]


def on_naive_scale(score):
    if not is_decisive(score):
        return from_score(score)
    return NAIVE_WIN - plies_of(score) if score > 0 else plies_of(score) - NAIVE_WIN


@ALL_FORMS
def test_minimax_agrees_with_naive_minimax_through_extra_turns(write, compiled):
    path = write("heaps.py", HEAPS)
    searcher = searcher_at(start_of(path), compiled=compiled)
    for depth in (1, 2, 3, 5):
        found = searcher.every_score(depth).values()
        assert [*map(on_naive_scale, found)] == naive_scores(path, depth)


@ALL_FORMS
def test_the_solver_and_mcts_prove_what_naive_minimax_finds(write, compiled):
    path = write("heaps.py", HEAPS.replace("[3, 2, 4]", "[2, 1, 4]"))
    start, expected = start_of(path), naive_scores(path, 7)
    searcher = Searcher(game_of(start), compiled=compiled)
    searcher.begin(start)
    moves = start.legal_moves()
    assert [on_naive_scale(exact.solve(searcher, [move])[1]) for move in moves] == expected

    winners = dict(zip(moves, (2 if n == 0 else int(n < 0) for n in expected), strict=True))
    found = MonteCarloSearcher(game_of(start), 1, compiled).search(start, 1, 5000, None)
    proofs = {each.move: each.proof for each in found if each.proof != 3}
    assert proofs
    assert proofs.items() <= winners.items()


@pytest.mark.parametrize("form", ["stack", pytest.param("machine code", marks=pytest.mark.slow)])
def test_perft_counts_the_lines_of_a_naive_search(write, compiled):
    path = write("heaps.py", HEAPS)
    rules = runpy.run_path(path)
    level = [(rules["start"](), 1)]
    for depth in range(1, 5):
        level = [child for each in level for child in naive_children(rules, *each)]
        assert perft(start_of(path), depth) == len(level)


def test_keys_tell_apart_boards_that_differ_only_in_order_sign_or_high_bits(write, interpreted):
    rules = game_of(start_of(write("heaps.py", HEAPS))).rules.for_compiled_search(lambda: None)
    boards = [(0, 0, *four) for four in product((0, 1, -1, 2**32, -(2**63)), repeat=4)]
    states = [FunctionState(cells, player, IN_PLAY) for cells in boards for player in (0, 1)]
    keys = [rules.key(rules.as_root(state)) for state in states]
    assert len({first for first, _ in keys}) == len({second for _, second in keys}) == len(states)


def test_mcts_stops_within_a_playout_when_time_is_up(write, interpreted, monkeypatch):
    start, looks = start_of(write("ring.py", RING)), iter(range(10**6))
    monkeypatch.setattr(budget, "perf_counter", lambda: next(looks))
    searcher = MonteCarloSearcher(game_of(start), 1)
    assert [each.move for each in searcher.search(start, 1, None, deadline=20)] == ["0"]
    assert next(looks) == 21  # A whole playout asks the game 2,000 times.
    assert [each.visits for each in searcher.search(start, 1, None, deadline=0)] == [0]


@pytest.mark.slow
def test_a_slow_playout_in_machine_code_stops_when_time_is_up(write, monkeypatch):
    start, looks = start_of(write("ring.py", RING.replace("1024", "1"))), iter(range(10**6))
    assert game_of(start).functions.machine_code()
    searcher = MonteCarloSearcher(game_of(start), 1)
    monkeypatch.setattr(budget, "perf_counter", lambda: next(looks))
    (only,) = searcher.search(start, 1, None, deadline=20)
    assert (only.visits, only.mean_score) == (1, 0)  # The playout never reached its draw.


@pytest.mark.slow
def test_default_node_limits_are_the_same_with_compiling_off(write, monkeypatch):
    def limits():
        game = game_of(start_of(write("heaps.py", HEAPS)))
        return game.max_nodes, default_opponent(game)

    compiled = limits()
    monkeypatch.setenv("ARENA_JIT", "0")
    assert limits() == compiled


@pytest.mark.slow
@pytest.mark.parametrize("line", ["return 1.5", "heap, count = move"], ids=["score", "play"])
def test_the_default_opponent_searches_less_if_a_function_does_not_compile(write, line):
    usual = game_of(start_of(write("heaps.py", HEAPS)))
    slow = game_of(start_of(write("slow.py", HEAPS.replace(line, f"repr(board); {line}"))))
    assert default_opponent(slow).nodes * 100 < default_opponent(usual).nodes


@pytest.mark.parametrize("seconds_a_node", [1e-7, 1e-5, 1e-2])
def test_the_clock_is_read_about_every_millisecond_whatever_a_node_costs(
    seconds_a_node, monkeypatch
):
    nodes, looks = budget.Budget(), []

    def clock():
        looks.append(nodes.spent * seconds_a_node)
        return looks[-1]

    monkeypatch.setattr(budget, "perf_counter", clock)
    for _ in range(30_000):
        nodes.spend()
    assert 0.0004 < looks[-1] - looks[-2] < max(0.0011, 1.1 * seconds_a_node)


def findings(start):
    """What each search finds, with the nodes that it takes."""
    searcher, game = searcher_at(start), game_of(start)
    best = deepen(searcher, None, 400, None)
    simulated = MonteCarloSearcher(game, 1).search(start, 7, 20, None)
    return best, searcher.budget.spent, simulated, perft(start, 2)


@pytest.mark.slow
def test_positions_that_machine_code_declines_are_searched_alike(write, monkeypatch):
    start = start_of(write("overflowing.py", OVERFLOWING_HEAPS))
    functions, asked = game_of(start).functions, []
    assert functions.machine_code()
    usual = functions.play
    monkeypatch.setattr(functions, "play", lambda *given: asked.append(given) or usual(*given))
    perft(start, 4)
    assert {functions.decode(move)[1] for _, _, move in asked} == {3}
    assert findings(start) == findings(start_of(write("heaps.py", HEAPS)))


@pytest.mark.parametrize(
    "game",
    [
        pytest.param("kalah", marks=pytest.mark.slow),
        *(
            pytest.param(name, marks=pytest.mark.exhaustive)
            for name in ("gomoku", "breakthrough", "isolation", "ultimate-tic-tac-toe")
        ),
    ],
)
def test_compiled_and_interpreted_find_the_same_in_the_same_nodes(game, monkeypatch):
    start = start_of(game)
    assert game_of(start).functions.machine_code()
    found = findings(start)
    monkeypatch.setenv("ARENA_JIT", "0")
    assert found == findings(start_of(game))


@pytest.mark.slow
def test_a_fault_deep_in_a_compiled_search_is_pythons_own_error(write):
    faulty = HEAPS.replace("heap, count = move", "heap, count = move; 1 // (board[1][2] - 7)")
    with pytest.raises(RulesError, match=r"(?s)play.*ZeroDivisionError"):
        searcher_at(start_of(write("faulty.py", faulty))).every_score(9)


@pytest.mark.slow
def test_searches_in_threads_do_not_disturb_each_other(write):
    """The game stays in Python, so that the threads take turns in the middle of their searches."""
    yielding = HEAPS.replace("heap, count = move", "heap, count = move; time.sleep(1e-6)")
    start = start_of(write("heaps.py", f"    import time{yielding}"))
    positions = [start.play(move) for move in start.legal_moves()[:4]]

    def scores(position):
        return searcher_at(position).every_score(4)

    expected = [*map(scores, positions)]
    with ThreadPoolExecutor(4) as threads:
        assert [*threads.map(scores, positions)] == expected


@pytest.mark.parametrize(
    "cells",
    [pytest.param(1, marks=pytest.mark.slow), pytest.param(1024, marks=pytest.mark.exhaustive)],
)
def test_a_game_that_never_ends_meets_a_limit_within_a_megabyte_of_stack(write, cells):
    one_move = RING.replace("board[0] == 2", "board[0] == -1")
    start = start_of(write("ring.py", one_move.replace("1024", str(cells))))
    game = game_of(start)
    assert game.functions.machine_code()  # In Python, this would take many minutes.
    solver, mcts = Searcher(game), MonteCarloSearcher(game, 1)

    def search():
        simulations = 2 * MAX_PLY + 50  # These take the tree to its greatest depth.
        (only,) = mcts.search(start, 1, simulations, None)
        assert (only.visits, only.mean_score) == (simulations, 0.5)
        with exact.within_reach(solver, start, 10**6):
            exact.solve(solver)

    usual = threading.stack_size(1 << 20)
    try:
        with ThreadPoolExecutor(1) as thread, pytest.raises(OutOfReachError, match="for ever"):
            thread.submit(search).result()
    finally:
        threading.stack_size(usual)


@ALL_FORMS
def test_a_position_may_have_4096_moves(write, compiled):
    position = start_of(write("ring.py", RING.replace("[0] * 1024", "[1]")))
    searcher = Searcher(game_of(position), pruning=False, compiled=compiled)
    searcher.begin(position)
    searcher.every_score(2)
    assert searcher.budget.spent == 2 + 4096


def test_the_moves_that_pruned_most_are_tried_first_after_the_killers(write):
    rules = game_of(start_of(write("heaps.py", HEAPS))).rules
    ordering, mine, theirs = ordering_for(rules), *(FunctionState((), n, IN_PLAY) for n in (0, 1))
    ordering.note_cut(rules, mine, depth=2, ply=4, move=30)
    ordering.note_cut(rules, mine, depth=5, ply=2, move=40)
    ordering.note_cut(rules, mine, depth=1, ply=6, move=50)
    ordering.note_cut(rules, theirs, depth=9, ply=1, move=20)
    moves = [10, 20, 30, 40, 50]
    ordering.improve(rules, mine, 6, moves, 5)
    assert moves == [50, 40, 30, 10, 20]


def test_a_notice_about_compiling_names_the_games_file(write, interpreted, monkeypatch):
    labels, game = [], game_of(start_of(write("heaps.py", HEAPS)))
    monkeypatch.setattr("arena.search.mcts.bind", lambda *_, **named: labels.append(named["label"]))
    MonteCarloSearcher(game, 1)
    assert labels[0].endswith("heaps.py")
