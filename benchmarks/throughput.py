"""What a game costs when the agents cost nothing."""

from time import perf_counter, process_time

import numpy
import pyspiel
from open_spiel.python.algorithms.evaluate_bots import evaluate_bots
from open_spiel.python.bots.uniform_random import UniformRandomBot

import arena
from arena.api.arguments import tournament_config
from arena.api.runs import start, summarise
from benchmarks.measuring import (
    Row,
    best_rates,
    check_random_draws,
    random_twins,
    scratch_folder,
    timed_run,
)

PLUG_IN = "def choose(position, context):\n    return context.rng.choice(position.legal_moves())\n"
CACHED_MINIMAX = """
from functools import cache

@cache
def value(position):
    if position.outcome:
        return 0 if position.outcome.winner is None else -1
    return max(-value(position.play(move)) for move in position.legal_moves())

def choose(position, context):
    return min(position.legal_moves(), key=lambda move: value(position.play(move)))
"""
COUNTS_ITS_STARTS = "print(file=open('starts', 'a'), flush=True)\n" + PLUG_IN
ENDLESS = """
from typing import NamedTuple

class Endless(NamedTuple):
    player: int = 0
    def legal_moves(self): return ["a", "b"]
    def play(self, move): return Endless(1 - self.player)
    def is_over(self): return False
    def winner(self): return None
"""


def our_rate(config):
    with scratch_folder() as folder:
        for name in ("one.py", "other.py"):
            (folder / name).write_text(PLUG_IN)
        run = timed_run(config, folder)
    check_random_draws(run.document["standings"][0]["draws"], run.document["games"])
    return run.document["games"] / run.seconds


def openspiel_rate(games=60_000):
    game, rng = pyspiel.load_game("tic_tac_toe"), numpy.random.RandomState(0)
    bots = [UniformRandomBot(player, rng) for player in (0, 1)]
    began = perf_counter()
    draws = sum(evaluate_bots(game.new_initial_state(), bots, rng)[0] == 0 for _ in range(games))
    seconds = perf_counter() - began
    check_random_draws(draws, games)
    return games / seconds


def random_games():
    ours, theirs = best_rates(lambda: our_rate(random_twins(200_000)), openspiel_rate)
    beside, ratio = f"OpenSpiel {theirs:,.0f}", ours / theirs
    yield Row("Random tic-tac-toe", f"{ours:,.0f} games/s", beside, ratio)


def plug_ins():
    (rate,) = best_rates(lambda: our_rate({**random_twins(4000), "agents": ["one.py", "other.py"]}))
    yield Row("Two trivial plug-ins", f"{rate:,.0f} games/s")
    (rate,) = best_rates(cached_minimax_rate)
    yield Row("A plug-in minimax with `@cache`, against random", f"{rate:,.0f} games/s")


def cached_minimax_rate(games=4000):
    with scratch_folder() as folder:
        (folder / "mine.py").write_text(CACHED_MINIMAX)
        run = timed_run({**random_twins(games), "agents": ["mine.py", "random"]}, folder)
    assert run.document["standings"][0]["losses"] == 0
    return games / run.seconds


def many_plug_ins(count=40):
    with scratch_folder() as folder:
        (folder / "class").mkdir()
        for number in range(count):
            (folder / f"class/{number}.py").write_text(COUNTS_ITS_STARTS)
        run = timed_run({**random_twins(2), "agents": ["class/*.py"]}, folder, workers=2)
        starts = len((folder / "class/starts").read_text())
    assert run.document["games"] == count * (count - 1)
    work = f"A round-robin of {count} plug-ins, on two workers"
    yield Row(work, f"{starts} starts, {run.seconds:.1f} s")


def long_game():
    """A move should cost the same however long the game has been."""

    def microseconds_a_move(plies):
        with scratch_folder() as folder:
            (folder / "endless.py").write_text(ENDLESS)
            (folder / "one.py").write_text(PLUG_IN)
            config = {"game": f"{folder}/endless.py:Endless", "move_limit": plies}
            config |= {"games_per_pair": 20_000 // plies, "agents": [f"{folder}/one.py", "random"]}
            games = arena.run(config, workers=1).games
        assert set(games.plies) == {plies}
        seconds = games.first_seconds.where(games["first"] == "one", games.second_seconds)
        return 1e6 * seconds.sum() / 10_000

    long, short = microseconds_a_move(10_000), microseconds_a_move(100)
    work = "A plug-in's move in a game of 10,000 plies"
    yield Row(work, f"{long:.0f} µs", f"{short:.0f} µs in a game of 100", short / long)


def writer(games=200_000):
    """The main process receives, stores and reports every game, however many workers there are."""
    with scratch_folder() as folder:
        began = process_time()
        with start(tournament_config(random_twins(games), None), folder, 1) as run:
            summary = summarise(run)
        seconds = process_time() - began
    assert summary.games == games
    yield Row("The one writer, report included", f"{games / seconds:,.0f} games/s of CPU")
