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


@pytest.mark.exhaustive
@pytest.mark.parametrize(
    ("game", "deep", "shallow", "games"),
    [
        ("kalah", 6, 2, 200),
        ("gomoku:size=11", 3, 1, 40),
        ("breakthrough", 4, 2, 60),
        ("isolation", 6, 2, 300),
        ("ultimate-tic-tac-toe", 4, 2, 200),
    ],
)
def test_knowledge_and_depth_both_pay_in_the_plain_games(game, deep, shallow, games):
    stronger = f"minimax:depth={deep}"
    for weaker in (f"{stronger},heuristic=zero", f"minimax:depth={shallow}"):
        config = {"game": game, "games_per_pair": games, "openings": {"plies": 4}}
        standings = arena.run({**config, "agents": [stronger, weaker]}, workers=1).standings
        score = standings.set_index("agent").score[stronger]
        print(f"{game}: {stronger} scored {score:.0%} against {weaker}")
        assert score > 0.5 + 1.5 / games**0.5  # Three standard errors above an even score.
