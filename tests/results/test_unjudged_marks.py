"""An answer that cannot be judged earns no mark, and nor does a sample that nobody could fail."""

import pytest

import arena

pytestmark = pytest.mark.slow


def first_move(position, context):
    return position.legal_moves()[0]


def marked(game, *expect):
    agents = [first_move, {"name": "careful", "type": "minimax", "depth": 2}]
    entries = [{"agent": "*", **each} for each in expect]
    config = {"game": game, "agents": agents, "games_per_pair": 2, "move_limit": 4}
    return arena.run(config | {"expect": entries}, workers=1)


def test_at_go_only_the_agent_that_takes_its_wins_earns_points():
    results = marked("go", {"min_horizon": 1, "points": 5}, {"max_blunders": 10, "points": 1})
    assert dict(zip(results.marks.agent, results.marks.points, strict=True)) == {
        "careful": 6,
        "first_move": 0,
    }


@pytest.mark.parametrize(
    ("wish", "refusal"),
    [
        ({"min_horizon": 1}, "min_horizon: 1 cannot be tested in checkers.* one of 2,"),
        ({"max_blunders": 200}, "max_blunders: 200 cannot be tested.* no agent could fail"),
    ],
)
def test_a_limit_that_the_sample_cannot_test_is_refused(wish, refusal):
    """At checkers a capture is forced, so there is hardly a win in one to pass over."""
    with pytest.raises(arena.InputError, match=refusal):
        marked("checkers", wish)
