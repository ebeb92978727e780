"""MCTS beside OpenSpiel's C++ MCTSBot: simulations per second, and strength at equal numbers."""

from time import perf_counter

import pyspiel

import arena
from arena.agents.launch import launch
from arena.agents.mcts import MctsSpec
from arena.core.agent import Agent, Turn
from arena.core.decision import Decision
from arena.core.limits import Limits
from arena.core.position import game_of
from arena.referee import play_game
from benchmarks.measuring import Row

GAMES = {"connect-four": "connect_four", "othello": "othello", "go": "go(board_size=9,komi=7.5)"}


class Peer(Agent):
    def __init__(self, game, simulations):
        self.game, self.simulations = pyspiel.load_game(GAMES[game]), simulations

    def begin_game(self, seed):
        playouts = pyspiel.RandomRolloutEvaluator(1, seed)
        # Its rewards run from -1 to 1, so 2 is the same exploration as Arena's 1.
        self.bot = pyspiel.MCTSBot(
            self.game, playouts, 2, self.simulations, 1000, True, seed, False
        )

    def choose(self, position, turn):
        state = self.game.new_initial_state()
        for move in position.history:
            state.apply_action(self.actions(state)[move])
        root = self.bot.mcts_search(state)
        move = next(m for m, a in self.actions(state).items() if a == root.best_child().action)
        return Decision(move, root.explore_count)

    def actions(self, state):
        if self.game.get_type().short_name == "connect_four":
            return {str(action + 1): action for action in state.legal_actions()}
        return {state.action_to_string(a).split()[-1].lower(): a for a in state.legal_actions()}


def both(game, simulations):
    ours = launch(MctsSpec(simulations=simulations), game_of(arena.position(game)), Limits())
    return ours, Peer(game, simulations)


def rates(game, simulations=10_000):
    """Simulations per second, ours and the peer's, over the first plies of one game."""
    agents, position = both(game, simulations), arena.position(game)
    nodes, seconds = [0, 0], [0.0, 0.0]
    for ply in range(10):
        for index in (1, 0):
            agents[index].begin_game(ply)
            began = perf_counter()
            decision = agents[index].choose(position, Turn(ply))
            seconds[index] += perf_counter() - began
            nodes[index] += decision.nodes
        position = position.play(decision.move)
    return nodes[0] / seconds[0], nodes[1] / seconds[1]


def score(game, games, simulations=200):
    """Our share of the points against the peer."""
    ours, peer = both(game, simulations)
    points = 0.0
    for number in range(games):
        agents = [peer, ours] if number % 2 else [ours, peer]
        result = play_game(arena.position(game), agents, (number, number + games)).result
        points += 0.5 if result == "draw" else result == ("first", "second")[number % 2]
    return points / games


def rows(matches=(("connect-four", 1000), ("othello", 40))):
    for game, games in matches:
        ours, theirs = rates(game)
        figures = f"{ours:,.0f} simulations/s", f"OpenSpiel {theirs:,.0f}"
        yield Row(f"MCTS, {game}", *figures, ours / theirs)
        share, error = score(game, games), 1.96 * 0.5 / games**0.5
        figures = f"scores {share:.1%} ± {error:.1%}", f"OpenSpiel, {games} games"
        yield Row("The same, 200 simulations each", *figures)


def go():
    return rows([("go", 60)])
