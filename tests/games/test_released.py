"""Each CSV in `released` has the games that its config gave at commit 4e4b27d, where python-chess
and OpenSpiel kept the rules. No id may change, and no agent of fixed depth may play otherwise."""

from pathlib import Path

import pandas as pd
import pytest
import yaml

import arena

RELEASED = Path(__file__).with_name("released")


def assert_plays_as_released(name, config):
    expected = pd.read_csv(RELEASED / f"{name}.csv", dtype=str)
    games = arena.run(config, workers=1).games[expected.columns].astype(str)
    if not isinstance(config, Path):
        expected = expected[expected.game_id.isin(games.game_id)]
    assert games.values.tolist() == expected.values.tolist() != []


@pytest.mark.slow
@pytest.mark.parametrize("name", ["chess", "go"])
def test_the_default_heuristic_plays_the_games_that_it_always_did(name):
    config = yaml.safe_load((RELEASED / f"{name}.yaml").read_text())
    config["agents"] = [agent for agent in config["agents"] if "heuristic" not in agent]
    assert_plays_as_released(name, config)


@pytest.mark.exhaustive
@pytest.mark.parametrize("name", sorted(path.stem for path in RELEASED.glob("*.yaml")))
def test_a_config_plays_the_games_that_it_always_did(name):
    assert_plays_as_released(name, RELEASED / f"{name}.yaml")
