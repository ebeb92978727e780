import pytest

import arena
from arena.core.agent import Turn
from arena.core.position import game_of
from arena.search import mcts
from arena.search.mcts import MonteCarloSearcher
from tests import naive
from tests.helpers import agent_for, repeatable


@pytest.mark.slow
def test_every_proof_is_true_and_a_proven_agent_plays_perfectly():
    searcher = MonteCarloSearcher(game_of(arena.position("tic-tac-toe")), 1.0)
    agent = agent_for(arena.position("tic-tac-toe"), "mcts:simulations=1000000")
    for board in [board for board in naive.tic_tac_toe_positions() if board.moves()][::23]:
        position, scores = arena.position("tic-tac-toe", board.text()), naive.move_scores(board, 9)
        winners = {
            move: mcts.NOBODY if score == 0 else board.player ^ (score < 0)
            for move, score in scores.items()
        }
        for each in searcher.search(position, 1, 300, None):
            assert each.proof in (mcts.UNPROVEN, winners[each.move])
        assert winners[agent.choose(position, Turn(0)).move] == winners[naive.best(board, 9)[0][0]]


@pytest.mark.parametrize(
    "game",
    [
        "connect-four",
        *(pytest.param(game, marks=pytest.mark.exhaustive) for game in ("othello", "checkers")),
    ],
)
@pytest.mark.slow
def test_compiled_and_interpreted_grow_the_same_tree(game):
    position = arena.position(game)
    fast, slow = (
        MonteCarloSearcher(game_of(position), 1.0, compiled) for compiled in (True, False)
    )
    found = fast.search(position, 7, 60, None)
    assert found == slow.search(position, 7, 60, None)
    assert sum(each.visits for each in found) == 60
    assert found != fast.search(position, 8, 60, None)


@pytest.mark.slow
def test_more_simulations_play_better_and_the_games_repeat():
    agents = ["mcts:simulations=2000", "mcts:simulations=20"]
    config = {"game": "connect-four", "games_per_pair": 20, "agents": agents}
    results = arena.run(config, workers=1)
    assert results.standings.set_index("agent").score[agents[0]] >= 0.9
    assert repeatable(results) == repeatable(arena.run(config, workers=2))


def test_a_proven_draw_is_preferred_to_a_likely_loss(interpreted):
    position = arena.position("chess", "7k/8/8/8/4q3/3K4/8/8 w - - 0 1")
    assert agent_for(position, "mcts:simulations=12").choose(position, Turn(0)).move == "d3e4"
