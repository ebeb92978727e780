"""A user's game that hangs stops the command, wherever the rules are running."""

import pytest

import arena
from arena.core.limits import NO_LIMITS, Limits
from arena.plugins.watchdog import WATCHDOG
from tests.helpers import command

pytestmark = [pytest.mark.slow, pytest.mark.usefixtures("interpreted")]

GAME = """
import time
from typing import NamedTuple

def spin():
    while True: pass

def stubborn():
    time.sleep(99)

class Walk(NamedTuple):
    steps: int = 0
    player: int = 0
    def legal_moves(self): return ["on"]
    def is_over(self): return self.steps == 400
    def winner(self): return None
    def play(self, move):
        while self.steps == STEP:
            HANG
        return Walk(self.steps + 1, 1 - self.player)
"""
SWALLOWS = "try: stubborn()\n            except BaseException: pass"
LOOKS_AHEAD = """
def choose(position, context):
    while not position.outcome: position = position.play("on")
    return "on"
"""


def walk(write, hang, step=300):
    return write("walk.py", GAME.replace("HANG", hang).replace("STEP", str(step))) + ":Walk"


@pytest.mark.parametrize(
    ("hang", "step", "agent", "more"),
    [
        ("spin()", 300, "greedy", ""),
        (SWALLOWS, 3, "greedy", ""),
        pytest.param("time.sleep(99)", 300, "greedy", "", marks=pytest.mark.exhaustive),
        pytest.param("spin()", 300, "ahead.py", "", marks=pytest.mark.exhaustive),
        ("spin()", 300, "ahead.py", "time: {per_move: 0.3}"),
    ],
)
def test_a_run_ends_and_names_the_method(tmp_path, write, hang, step, agent, more):
    write("ahead.py", LOOKS_AHEAD)
    config = f"game: {walk(write, hang, step)}\nagents: [{agent}, random]\nmove_limit: 350\n"
    config += f"limits: {{watchdog: 0.5}}\n{more}"
    done = command("run", write("t.yaml", config), "--out", tmp_path / "out", "--workers", 1)
    assert (done.returncode, "Walk.play() did not return" in done.stderr) == (3, True), done.stderr
    assert arena.load(tmp_path / "out").games.empty if step == 300 else "after" in done.stderr


def test_an_agent_that_is_slow_among_quick_rules_still_forfeits(write):
    busy = write("busy.py", "def choose(p, context):\n    while True: p.play('on')")
    config = {"game": walk(write, "pass", -1), "agents": [busy, "random"], "games_per_pair": 2}
    assert set(arena.run({**config, "time": "0.3"}, workers=1).games.termination) == {"timeout"}


def test_the_rules_are_watched_in_the_callers_own_process(write):
    last = arena.position(walk(write, "spin()"), ["on"] * 300)
    WATCHDOG.limits = Limits(watchdog=0.3)
    try:
        with pytest.raises(arena.UnfinishedError, match=r"Walk.play\(\) .* \(walk.py, line 17\)"):
            last.play("on")
    finally:
        WATCHDOG.limits = NO_LIMITS
