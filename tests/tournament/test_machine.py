"""The machine decides no game, and is not asked for more than the games need."""

import sys
import time
from collections import Counter

import psutil
import pytest

import arena
from arena.agents.agent_cache import AgentCache
from arena.config.tournaments import read_config
from arena.processes.resources import available_cores, descendants_exceed
from arena.tournament.schedule import Schedule
from tests.helpers import start, wait_until

pytestmark = pytest.mark.slow

COUNTED = """
print(__name__, file=open("starts", "a"), flush=True)
def choose(position, context): return position.legal_moves()[0]
"""
PAUSED_ONCE = """
import os, time
def wait_once(mark):
    if not os.path.exists(mark):
        open(mark, "w").close()
        while not os.path.exists("resumed"): time.sleep(0.01)
def choose(position, context):
    wait_once("thinking")
    return position.legal_moves()[0]
"""


@pytest.mark.parametrize(
    ("agent", "keys", "is_capped"),
    [("random", {"time": "5"}, True), ("minimax:seconds=0.01", {}, True), ("random", {}, False)],
)
def test_timed_games_get_no_more_workers_than_cores(capsys, agent, keys, is_capped):
    config = {
        "game": "tic-tac-toe",
        "games_per_pair": 2,
        "agents": [agent, {"type": "random", "name": "other"}],
        **keys,
    }
    arena.run(config, workers=available_cores() + 3)
    assert (f"Using {available_cores()} worker" in capsys.readouterr().err) == is_capped


@pytest.mark.parametrize(
    "limit",
    ["time: {per_move: 1}", pytest.param("limits: {watchdog: 1}", marks=pytest.mark.exhaustive)],
)
def test_a_suspended_run_loses_no_game(tmp_path, write, limit):
    write("a.py", PAUSED_ONCE)
    config = write("t.yaml", f"game: mnk\ngames_per_pair: 2\nagents: [a.py, random]\n{limit}")
    run = start("run", config, "--out", tmp_path / "out", "--workers", 1)
    wait_until((tmp_path / "thinking").exists)
    family = [run, *run.children(recursive=True)]
    for process in family:
        process.suspend()
    time.sleep(1.5)
    write("resumed", "")
    for process in family:
        process.resume()
    run.communicate()
    games = arena.load(tmp_path / "out").games
    assert list(games.termination) == ["rules"] * 2
    assert games.first_seconds.max() < 1 or "watchdog" in limit


@pytest.fixture
def class_of_four(tmp_path, write):
    for number in range(4):
        write(f"class/a{number}.py", COUNTED)
    # They count their starts in a shared file, which the sandbox would keep from them.
    agents = [{"type": "python", "source": f"{tmp_path}/class/*.py", "sandbox": False}]
    return {"game": "tic-tac-toe", "games_per_pair": 2, "agents": agents}


def test_an_agent_starts_once_to_be_tried_and_once_for_each_worker(tmp_path, class_of_four):
    assert len(arena.run(class_of_four, workers=1).games) == 12
    assert [*Counter((tmp_path / "class/starts").read_text().split()).values()] == [2] * 4


def test_agents_past_the_memory_budget_are_stopped(tmp_path, class_of_four):
    setup = Schedule(read_config(class_of_four, {}), {}).setup
    cache = AgentCache(setup.game, setup.limits, setup.agents, memory=1)
    for names in (["a0", "a1"], ["a0", "a2"], ["a0", "a1"]):
        for agent in cache.take(names).values():
            agent.start()
    cache.close()
    assert (tmp_path / "class/starts").read_text().split() == ["a0", "a1", "a2", "a1"]


@pytest.mark.skipif(sys.platform != "linux", reason="only there are agents forked")
def test_memory_that_an_agent_shares_with_its_fork_counts_once(tmp_path):
    (tmp_path / "big.py").write_text(
        "WEIGHTS = b'x' * (100 << 20)\n"
        "def choose(position, context): return position.legal_moves()[0]\n"
    )
    agents = [str(tmp_path / "big.py"), "random"]
    setup = Schedule(read_config({"game": "tic-tac-toe", "agents": agents}, {}), {}).setup
    others = sum(each.memory_full_info().pss for each in psutil.Process().children(recursive=True))
    cache = AgentCache(setup.game, setup.limits, setup.agents)
    try:
        cache.get("big").begin_game(0)
        assert descendants_exceed(others + (90 << 20))
        assert not descendants_exceed(others + (190 << 20))
    finally:
        cache.close()
