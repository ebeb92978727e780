"""Where an agent's scale is its own, a run says whether the rules of adjudication suited it."""

import sys

import pytest

import arena
from arena.config.tournaments import read_config
from arena.core.record import GameBlock
from arena.tournament.score_ranges import ScoreRanges
from tests.agents.playing import play

pytestmark = pytest.mark.slow

DRAW, RESIGN = {"draw": {"score": 10, "moves": 2}}, {"resign": {"score": 600}}


def reporting(write, score):
    source = f"""
        import json, sys
        for line in sys.stdin:
            told = json.loads(line)
            plies = len(told["history"])
            print(json.dumps({{"move": told["legal_moves"][-1], "score": {score}}}), flush=True)
    """
    words = [sys.executable, "-S", write("mine.py", source)]
    return {"name": "mine", "type": "process", "command": words}


def warnings_for(agent, rules):
    config = {"game": "tic-tac-toe", "agents": [agent, "minimax"], "adjudicate": rules}
    games = play("tic-tac-toe", agent, "minimax", adjudicate=rules)
    ranges = ScoreRanges(read_config(config, {}))
    ranges.add(GameBlock(("mine", "minimax"), 0, [("id", *record) for record in games]))
    return [each for each in ranges.finish(None) if each.startswith("mine")]


@pytest.mark.parametrize(
    ("score", "rules", "doubt"),
    [
        ("None", DRAW, "never gave a score"),
        ("0.5", {"draw": {"score": 10}}, 'from 0.5 to 0.5, so it always met the "draw" rule'),
        ("-1", RESIGN, 'from -1 to -1, so it never met the "resign" rule'),
        ("-700", RESIGN, 'always met the "resign" rule, which puts in doubt its 2 adjudicated'),
    ],
)
def test_a_rule_that_an_agent_always_or_never_met_is_in_doubt(write, score, rules, doubt):
    (warning,) = warnings_for(reporting(write, score), rules)
    assert doubt in warning


def test_scores_on_both_sides_of_the_rules_raise_no_doubt(write):
    assert warnings_for(reporting(write, "-400 * plies"), DRAW | RESIGN) == []


def test_a_run_gives_the_warning_and_stores_it(write, tmp_path):
    config = {"game": "tic-tac-toe", "games_per_pair": 2, "adjudicate": RESIGN}
    agents = [reporting(write, "-700"), "random"]
    results = arena.run({**config, "agents": agents}, tmp_path / "out", workers=1)
    (warning,) = [each for each in results.warnings if each.startswith("mine")]
    assert 'always met the "resign" rule' in warning
    assert warning in arena.load(tmp_path / "out").warnings
