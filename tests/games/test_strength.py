"""A game's default heuristic, and a deeper search, must each win more games."""

import pytest

import arena


@pytest.mark.parametrize(
    "game",
    [
        pytest.param("connect-four", marks=pytest.mark.slow),
        pytest.param("othello", marks=pytest.mark.exhaustive),
        pytest.param("checkers", marks=pytest.mark.exhaustive),
    ],
)
@pytest.mark.parametrize(
    ("stronger", "weaker"),
    [("minimax:depth=4", "minimax:depth=4,heuristic=zero"), ("minimax:depth=6", "minimax:depth=2")],
)
def test_knowledge_and_depth_both_pay(game, stronger, weaker):
    config = {"game": game, "games_per_pair": 200, "openings": {"plies": 4}}
    standings = arena.run({**config, "agents": [stronger, weaker]}, workers=1).standings
    # Between equals, 100 pairs would pass 0.6 about once in 400 tries.
    assert standings.set_index("agent").score[stronger] > 0.6
