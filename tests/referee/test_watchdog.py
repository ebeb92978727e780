"""With no clock, an agent is held only to its own work, whatever else the machine is doing."""

import os
import subprocess
import sys

import pytest

from tests.agents.playing import endings, play

pytestmark = pytest.mark.slow


def terminations(write, body, watchdog):
    text = f"import os, time\ndef choose(position, context):\n    if not position.history:\n{body}"
    agent = write("a.py", f"{text}\n    return position.legal_moves()[0]")
    return endings(play("tic-tac-toe", agent, games=1, limits={"watchdog": watchdog}))


@pytest.mark.skipif(sys.platform != "linux", reason="needs to share one core with other processes")
def test_time_spent_queuing_for_a_core_is_not_charged(write):
    one_core = f"os.sched_setaffinity(0, [{min(os.sched_getaffinity(0))}])"
    spin = [sys.executable, "-c", f"import os\n{one_core}\nwhile True: pass"]
    body = f"        {one_core}; end = time.process_time() + 0.2\n"
    body += "        while time.process_time() < end: pass"
    rivals = [subprocess.Popen(spin, start_new_session=True) for _ in range(4)]
    try:
        assert terminations(write, body, watchdog=0.4) == ["rules"]
    finally:
        for rival in rivals:
            rival.kill()
            rival.wait()


def test_an_agent_that_only_waits_has_a_wide_margin_but_not_for_ever(write):
    assert terminations(write, "        time.sleep(0.6)", watchdog=0.4) == ["rules"]
    assert terminations(write, "        time.sleep(999)", watchdog=0.1) == ["timeout"]
