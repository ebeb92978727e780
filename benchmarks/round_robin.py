"""A Connect Four round-robin of depths 2, 4, 6 and 8, from four-ply openings."""

import itertools
import math
from functools import partial
from time import perf_counter

import pyspiel
from easyAI import AI_Player, Negamax
from easyAI.games import ConnectFour
from open_spiel.python.algorithms.minimax import alpha_beta_search

import arena
from arena.games.connect_four import ConnectFour as Game
from arena.games.connect_four import ConnectFourState
from arena.tournament.openings import random_openings
from benchmarks.measuring import Row, best_rates, scratch_folder, timed_run, warm_up

DEPTHS = [2, 4, 6, 8]
GAME = Game()
THREATS = GAME.heuristic("threats")


def config(heuristic, games_per_pair):
    agents = [{"name": "d", "type": "minimax", "heuristic": heuristic, "sweep": {"depth": DEPTHS}}]
    keys = {"games_per_pair": games_per_pair, "openings": {"plies": 4}, "agents": agents}
    return {"game": "connect-four", **keys}


def threats(state, player):
    """Arena's default heuristic for an OpenSpiel state, on bitboards as Arena has it."""
    mover = other = 0
    for column in state.history():
        mover, other = other, mover | (mover | other) + (1 << 7 * column) & 63 << 7 * column
    # OpenSpiel scores a win 1, so a heuristic must stay below that.
    return THREATS.score(ConnectFourState(mover, other, state.current_player()), player) / 1000


def zero(state, player):
    return 0


def openspiel_game(score, columns, depths):
    game = pyspiel.load_game("connect_four")
    state = game.new_initial_state()
    for column in columns:
        state.apply_action(column)
    while not state.is_terminal():
        player = state.current_player()
        value = partial(score, player=player)
        state.apply_action(alpha_beta_search(game, state, value, depths[player], player)[1])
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


def our_rate(heuristic, games_per_pair):
    with scratch_folder() as folder:
        run = timed_run(config(heuristic, games_per_pair), folder)
        games = arena.load(run.folder).games
    assert [row["agent"] for row in run.document["standings"]] == ["d-8", "d-6", "d-4", "d-2"]
    return (games.plies - games.opening_plies).sum() / run.seconds


def rows():
    # The peers play Arena's first openings.
    openings = [each.history for each in itertools.islice(random_openings(GAME, 4, 0), 24)]
    games = 2000
    for score, peers_openings, rounds in ((threats, 2, 1), (zero, 24, 2)):
        name = score.__name__
        warm_up(config(name, games))
        every_pairing = [
            *itertools.product(openings[:peers_openings], itertools.permutations(DEPTHS, 2))
        ]
        ours, theirs = best_rates(
            partial(our_rate, name, games),
            partial(peer_rate, partial(openspiel_game, score), every_pairing),
            rounds=rounds,
        )
        beside = f"OpenSpiel {theirs:,.0f}"
        if score is zero:  # easyAI is so slow that it gets two games, in which each depth plays.
            easyai = peer_rate(easyai_game, [(openings[0], (2, 8)), (openings[0], (6, 4))])
            beside += f"; easyAI {easyai:,.1f}"
        work = f"Connect Four round-robin, `{name}`, {games * math.comb(len(DEPTHS), 2):,} games"
        yield Row(work, f"{ours:,.0f} moves/s", beside, ours / theirs)
