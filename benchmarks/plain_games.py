"""The games in plain Python: MCTS beside OpenSpiel's C++, and minimax beside the same file."""

import os
from dataclasses import replace
from functools import partial
from itertools import islice
from time import process_time
from unittest import mock

import pyspiel

import arena
from arena.core.position import game_of, read_position
from arena.search.mcts import MonteCarloSearcher
from arena.search.searcher import Searcher
from arena.tournament.openings import random_openings
from benchmarks.measuring import Row, best_rates

PEERS = {"kalah": "mancala", "gomoku": "gomoku", "breakthrough": "breakthrough"}
SIMULATIONS = 10_000
DEPTHS = {"kalah": 7, "gomoku": 2, "breakthrough": 3, "isolation": 7, "ultimate-tic-tac-toe": 4}
OPENINGS, OPENING_PLIES = 5, 8
COMPILED_REPEATS = 20
"""The compiled searches are repeated, so that they too last long enough to time."""


def our_simulations(searcher, start):
    began = process_time()
    for seed in range(3):
        moves = searcher.search(start, seed, SIMULATIONS, None)
        assert sum(each.visits for each in moves) == SIMULATIONS
    return 3 * SIMULATIONS / (process_time() - began)


def peers_simulations(game):
    began = process_time()
    for seed in range(3):
        # Its rewards run from -1 to 1, so 2 is the same exploration as Arena's 1.
        playouts = pyspiel.RandomRolloutEvaluator(1, seed)
        bot = pyspiel.MCTSBot(game, playouts, 2, SIMULATIONS, 1000, True, seed, False)
        assert bot.mcts_search(game.new_initial_state()).explore_count == SIMULATIONS
    return 3 * SIMULATIONS / (process_time() - began)


def mcts():
    for name, peers_name in PEERS.items():
        start, peer = arena.position(name), pyspiel.load_game(peers_name)
        assert len(start.legal_moves()) == len(peer.new_initial_state().legal_actions())
        searcher = MonteCarloSearcher(game_of(start), exploration=1)
        measures = partial(our_simulations, searcher, start), partial(peers_simulations, peer)
        ours, theirs = best_rates(*measures)
        figures = f"{ours:,.0f} simulations/s", f"OpenSpiel {theirs:,.0f}"
        yield Row(f"MCTS, {name}", *figures, ours / theirs)


def searcher_for(name, is_compiled):
    """The search itself is always compiled, as it is for a file that does not compile."""
    game = replace(game_of(arena.position(name)))
    heuristic = game.heuristic("score")
    with mock.patch.dict(os.environ, ARENA_JIT=str(int(is_compiled))):
        assert bool(heuristic.prepare().code) == is_compiled
        assert bool(game.functions.machine_code()) == is_compiled
    return Searcher(game, heuristic, deepest=DEPTHS[name])


def nodes_per_second(searcher, depth, repeats, answers):
    openings = islice(random_openings(searcher.game, OPENING_PLIES, seed=0), OPENINGS)
    positions = [read_position(searcher.game, each.text) for each in openings]
    began = process_time()
    for _ in range(repeats):
        found = []
        for position in positions:
            searcher.begin(position)
            best = searcher.first_best(position.legal_moves(), depth)
            found.append((best, searcher.budget.spent))
    answers.add(tuple(found))
    return repeats * sum(nodes for _, nodes in found) / (process_time() - began)


def minimax():
    for name, depth in DEPTHS.items():
        answers = set()
        ours, theirs = best_rates(
            partial(nodes_per_second, searcher_for(name, True), depth, COMPILED_REPEATS, answers),
            partial(nodes_per_second, searcher_for(name, False), depth, 1, answers),
        )
        assert len(answers) == 1, "The moves, scores and nodes must be the same both ways."
        figures = f"{ours:,.0f} nodes/s", f"interpreted {theirs:,.0f}"
        yield Row(f"Minimax to depth {depth}, {name}", *figures, ours / theirs)
