"""A Connect Four round-robin of depths 2, 4, 6 and 8, with no heuristic and four-ply openings."""

import itertools
import math
from functools import partial
from time import perf_counter

import pyspiel
from easyAI import AI_Player, Negamax
from easyAI.games import ConnectFour
from open_spiel.python.algorithms.minimax import alpha_beta_search

import arena
from arena.games import ConnectFour as Game
from arena.tournament.openings import random_openings
from benchmarks.measuring import Row, best_rates, scratch_folder, timed_run, warm_up

DEPTHS = [2, 4, 6, 8]
GAMES_PER_PAIR = [10_000, 2000]
"""Start-up and the report count against Arena, and weigh more in the shorter run."""
CONFIG = {
    "game": "connect-four",
    "openings": {"plies": 4},
    "agents": [{"name": "d", "type": "minimax", "heuristic": "zero", "sweep": {"depth": DEPTHS}}],
}


def openspiel_game(columns, depths):
    game = pyspiel.load_game("connect_four")
    state = game.new_initial_state()
    for column in columns:
        state.apply_action(column)
    while not state.is_terminal():
        player = state.current_player()
        state.apply_action(alpha_beta_search(game, state, lambda _: 0, depths[player], player)[1])
    return state.history()


def easyai_game(columns, depths):
    game, played = ConnectFour([AI_Player(Negamax(depth)) for depth in depths]), []
    while not game.is_over():
        played.append(columns[len(played)] if len(played) < len(columns) else game.get_move())
        game.play_move(played[-1])
    return played


def peer_rate(play, games):
    moves, began = 0, perf_counter()
    for opening, depths in games:
        columns = play([int(move) - 1 for move in opening], depths)
        assert arena.position("connect-four", [str(column + 1) for column in columns]).outcome
        moves += len(columns) - len(opening)
    return moves / (perf_counter() - began)


def our_rate(games_per_pair):
    with scratch_folder() as folder:
        run = timed_run({**CONFIG, "games_per_pair": games_per_pair}, folder)
        games = arena.load(run.folder).games
    assert [row["agent"] for row in run.document["standings"]] == ["d-8", "d-6", "d-4", "d-2"]
    return (games.plies - games.opening_plies).sum() / run.seconds


def rows():
    warm_up(CONFIG)
    openings = [each.history for each in itertools.islice(random_openings(Game(), 4, 0), 24)]
    # The peers play Arena's first openings. easyAI is so slow that it gets two games, in which
    # each depth still plays once.
    every_pairing = list(itertools.product(openings, itertools.permutations(DEPTHS, 2)))
    *ours, openspiel = best_rates(
        *(partial(our_rate, games) for games in GAMES_PER_PAIR),
        partial(peer_rate, openspiel_game, every_pairing),
    )
    easyai = peer_rate(easyai_game, [(openings[0], (2, 8)), (openings[0], (6, 4))])
    beside = f"OpenSpiel {openspiel:,.0f}; easyAI {easyai:,.1f}"
    for games, rate in zip(GAMES_PER_PAIR, ours, strict=True):
        ratio = rate / max(openspiel, easyai)
        work = f"Connect Four round-robin, {games * math.comb(len(DEPTHS), 2):,} games"
        yield Row(work, f"{rate:,.0f} moves/s", beside, ratio, "200×", ratio >= 200)
