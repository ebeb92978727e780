"""The live view, in a real terminal."""

import contextlib
import os
import re
import subprocess

import pytest

from tests.helpers import ARENA, command

termios = pytest.importorskip("termios", reason="these tests are for Linux and macOS")
pytestmark = pytest.mark.slow

SLOW = """
    import time

    def choose(position, context):
        time.sleep(0.02)
        return context.rng.choice(position.legal_moves())
"""


def in_a_terminal(*words):
    """What is drawn before the report."""
    ours, theirs = os.openpty()
    termios.tcsetwinsize(theirs, (30, 100))
    drawn = b""
    with subprocess.Popen([*ARENA, *words], stdout=theirs, stderr=theirs):
        os.close(theirs)
        with contextlib.suppress(OSError), os.fdopen(ours, "rb", 0) as screen:
            while more := screen.read(4096):
                drawn += more
    return drawn.decode().partition("tic-tac-toe: ")[0]


def test_two_agents_get_their_elo_and_the_llr(tmp_path, write):
    write("slow.py", SLOW)
    config = write(
        "run.yaml",
        "{game: tic-tac-toe, agents: [slow.py, random], games_per_pair: 40, "
        "sprt: {elo0: 0, elo1: 5}}",
    )
    drawn = in_a_terminal("run", config, "--out", tmp_path / "out", "--workers", "1")
    assert re.search(r"slow against random: \d+–\d+–\d+", drawn)
    assert "(95% interval: " in drawn
    assert re.search(r"LLR [-+]\d\.\d\d  H0 -2.94 \[-*\|-*\] 2.94 H1", drawn)


def test_more_get_standings_but_only_in_a_terminal(tmp_path, write):
    write("slow.py", SLOW)
    config = write(
        "run.yaml", "{game: tic-tac-toe, agents: [slow.py, random, greedy], games_per_pair: 12}"
    )
    run = "run", config, "--workers", "1", "--out"
    assert re.search(r"\rslow +\d+ ", in_a_terminal(*run, tmp_path / "one"))
    assert "random" not in command(*run, tmp_path / "two").stderr
