"""PUCT beside OpenSpiel's Python MCTSBot: simulations per second, and strength at equal numbers."""

import statistics
from pathlib import Path
from random import Random
from time import process_time

import numpy as np
import pyspiel
from open_spiel.python.algorithms import mcts

import arena
from arena.agents.mcts import MctsSpec
from arena.core.agent import Agent, Turn
from arena.core.decision import Decision
from arena.core.limits import Limits
from arena.core.position import game_of
from arena.core.source import File, FileSource
from arena.referee import play_game
from benchmarks.measuring import Row

C_PUCT = 1.25


def trivial(position):
    """Arena's form of the evaluator that knows nothing."""
    count = len(position.legal_moves())
    return [1 / count] * count, 0.0


class Trivial(mcts.Evaluator):
    """OpenSpiel's form of the evaluator that knows nothing."""

    def prior(self, state):
        actions = state.legal_actions()
        return [(action, 1 / len(actions)) for action in actions]

    def evaluate(self, state):
        return [0.0, 0.0]


def judged(state):
    """Stand in for a network: uneven priors, and one random playout, both fixed by the state."""
    random = Random(state.history_str())
    weights = [0.5 + random.random() for _ in state.legal_actions()]
    mover, state = state.current_player(), state.clone()
    while not state.is_terminal():
        state.apply_action(random.choice(state.legal_actions()))
    return [each / sum(weights) for each in weights], state.player_return(mover)


def playout(position):
    """Arena's form of `judged`."""
    return judged(position.state)


class Playout(mcts.Evaluator):
    """OpenSpiel's form of `judged`."""

    def prior(self, state):
        return list(zip(state.legal_actions(), judged(state)[0], strict=True))

    def evaluate(self, state):
        value = judged(state)[1]
        return [-value, value] if state.current_player() else [value, -value]


def our_agent(position, evaluator, simulations):
    """Make the agent in this process, so that its CPU time can be measured."""
    source = FileSource(File.at(Path(__file__)), evaluator.__name__, ())
    spec = MctsSpec(evaluator=source, simulations=simulations, c_puct=C_PUCT)
    return spec.make_agent(game_of(position), Limits())


def their_bot(game, evaluator, simulations, seed, solve=False):
    """OpenSpiel counts the root's own evaluation as a simulation, so it is given one more."""
    random, puct = np.random.RandomState(seed), mcts.SearchNode.puct_value
    return mcts.MCTSBot(game, C_PUCT, simulations + 1, evaluator, solve, random, puct)


class Peer(Agent):
    def __init__(self, game, simulations, solve):
        self.game, self.simulations, self.solve = pyspiel.load_game(game), simulations, solve

    def begin_game(self, seed):
        self.bot = their_bot(self.game, Playout(), self.simulations, seed, self.solve)

    def choose(self, position, turn):
        state = position.state
        return Decision(position.legal_moves()[state.legal_actions().index(self.bot.step(state))])


def rates(our_game, their_game, simulations=800, searches=15):
    """Simulations per second of CPU time from the start, ours and the peer's, taking turns."""
    position, game = arena.position(our_game), pyspiel.load_game(their_game)
    ours, theirs = (
        our_agent(position, trivial, simulations),
        their_bot(game, Trivial(), simulations, 0),
    )
    seconds = [0.0, 0.0]
    for seed in range(searches):
        began = process_time()
        ours.choose(position, Turn(seed))
        between = process_time()
        theirs.step(game.new_initial_state())
        seconds[0] += between - began
        seconds[1] += process_time() - between
    return [simulations * searches / each for each in seconds]


def score(game, games, solve=False, simulations=50):
    """Our share of the points against the peer, and its 95% margin, in pairs from four plies."""
    start = arena.position(f"openspiel:id={game}")
    ours, peer = our_agent(start, playout, simulations), Peer(game, simulations, solve)
    pairs = []
    for number in range(games // 2):
        opening, random = start, Random(number)
        for _ in range(4):
            opening = opening.play(random.choice(opening.legal_moves()))
        points = 0.0
        for agents, our_seat in (([ours, peer], "first"), ([peer, ours], "second")):
            result = play_game(opening, agents, (number, number + games)).result
            points += 0.5 if result == "draw" else result == our_seat
        pairs.append(points / 2)
    return statistics.mean(pairs), 1.96 * statistics.stdev(pairs) / len(pairs) ** 0.5


def speed():
    for our_game, their_game in (
        ("connect-four", "connect_four"),
        ("othello", "othello"),
        ("go:size=9", "go(board_size=9)"),
        ("chess", "chess"),
        ("openspiel:id=connect_four", "connect_four"),
    ):
        ours, theirs = rates(our_game, their_game)
        figures = f"{ours:,.0f} simulations/s", f"OpenSpiel's Python {theirs:,.0f}"
        yield Row(f"PUCT, {our_game}", *figures, ours / theirs)


def strength(games=400):
    for game, solve in (("connect_four", False), ("connect_four", True), ("mancala", False)):
        share, error = score(game, games, solve)
        peer = f"OpenSpiel's PUCT{' with its solver' if solve else ''}, {games} games"
        yield Row(f"PUCT, {game}, 50 simulations", f"scores {share:.1%} ± {error:.1%}", peer)
