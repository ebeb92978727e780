"""Where an agent's scale is its own, a run says whether the rules of adjudication suited it."""

import pytest

import arena

pytestmark = pytest.mark.slow

DRAW, RESIGN = {"draw": {"score": 10, "moves": 2}}, {"resign": {"score": 600}}


def warnings_for(write, score, rules, out=None):
    source = f"""
        def choose(position, context):
            context.report(score={score})
            return position.legal_moves()[-1]
    """
    agents = [write("mine.py", source), "minimax"]
    config = {"game": "tic-tac-toe", "agents": agents, "games_per_pair": 4, "adjudicate": rules}
    return [each for each in arena.run(config, out, workers=1).warnings if each.startswith("mine")]


@pytest.mark.parametrize(
    ("score", "rules", "doubt"),
    [
        ("None", DRAW, "never gave a score"),
        ("0.5", {"draw": {"score": 10}}, 'from 0.5 to 0.5, so it always met the "draw" rule'),
        ("-1", RESIGN, 'from -1 to -1, so it never met the "resign" rule'),
        ("-700", RESIGN, 'always met the "resign" rule, which puts in doubt its 4 adjudicated'),
    ],
)
def test_a_rule_that_an_agent_always_or_never_met_is_in_doubt(write, tmp_path, score, rules, doubt):
    (warning,) = warnings_for(write, score, rules, tmp_path / "out")
    assert doubt in warning
    assert warning in arena.load(tmp_path / "out").warnings


def test_scores_on_both_sides_of_the_rules_raise_no_doubt(write):
    assert warnings_for(write, "-400 * len(position.history)", DRAW | RESIGN) == []
