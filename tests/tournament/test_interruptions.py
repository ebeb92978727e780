"""A run that is stopped, in whatever way, keeps its games and can be resumed."""

import signal

import pytest

import arena
from tests.helpers import command, is_alive, repeatable, start, stored_games, wait_until

resource = pytest.importorskip("resource", reason="these tests are for Linux and macOS")
pytestmark = pytest.mark.slow

STALLS = """
import os, time
class Stalls:
    def __init__(self):
        with open('games', 'a') as tally:
            tally.write('.')
        self.number = os.path.getsize('games')
    def choose(self, position, context):
        if self.number > 9 and not os.environ.get('NEVER_STALL'):
            time.sleep(600)
        return position.legal_moves()[0]
"""
"""An agent that plays nine games, and then stalls."""
CONFIG = "game: tic-tac-toe\ngames_per_pair: 20\nagents: ['stalls.py:Stalls', random]"


@pytest.fixture(scope="module")
def unbroken(tmp_path_factory):
    folder = tmp_path_factory.mktemp("unbroken")
    (folder / "stalls.py").write_text(STALLS)
    (folder / "t.yaml").write_text(CONFIG)
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("NEVER_STALL", "1")
        return repeatable(arena.run(folder / "t.yaml", workers=1))


@pytest.mark.parametrize("stop", [signal.SIGINT, signal.SIGTERM, signal.SIGKILL])
def test_a_stopped_run_keeps_its_games_leaves_no_process_and_resumes(
    tmp_path, write, monkeypatch, unbroken, stop
):
    write("stalls.py", STALLS)
    config, out, tally = write("t.yaml", CONFIG), tmp_path / "out", tmp_path / "games"
    run = start("run", config, "--out", out, "--workers", 1)
    try:
        wait_until(lambda: tally.exists() and tally.stat().st_size > 9)
        wait_until(lambda: stored_games(out) == 9)
        children = run.children(recursive=True)
    finally:
        run.send_signal(stop)
        _, message = run.communicate()
    wait_until(lambda: not any(map(is_alive, children)))
    if stop != signal.SIGKILL:
        assert run.returncode == 130
        assert "run the same command again" in message

    monkeypatch.setenv("NEVER_STALL", "1")
    resumed = arena.run(config, out=out, workers=1)
    assert resumed.played_now == 20 - 9
    assert repeatable(resumed) == unbroken


def test_ctrl_c_reaches_into_compiled_code():
    command("perft", "connect-four", 1, env={"ARENA_JIT": "wait"})
    count = start("perft", "connect-four", 30)
    wait_until(lambda: count.cpu_times().user > 2)
    count.send_signal(signal.SIGINT)
    assert count.communicate(timeout=60)[1] == "Interrupted.\n"
    assert count.returncode == 130


def test_a_second_run_on_a_busy_folder_is_refused(tmp_path):
    endless = ("match", "connect-four", "random", "random", "--games", 10_000_000, "--workers", 1)
    run = start(*endless, "--out", tmp_path / "out")
    try:
        wait_until((tmp_path / "out" / "arena.db").exists)
        second = command("match", "tic-tac-toe", "random", "random", "--out", tmp_path / "out")
        assert second.returncode == 3
        assert "Another run is using" in second.stderr
    finally:
        run.terminate()
        run.communicate()


def test_a_full_disk_is_reported_and_the_run_resumes(tmp_path):
    def small_disk():
        resource.setrlimit(resource.RLIMIT_FSIZE, (200_000, 200_000))

    match = ("match", "tic-tac-toe", "random", "random", "--games", 6000, "--out", tmp_path)
    match += ("--workers", 1)
    failed = command(*match, preexec_fn=small_disk)
    assert failed.returncode == 3
    assert "disk has room" in failed.stderr
    assert command(*match).returncode == 0
    assert stored_games(tmp_path) == 6000


def test_a_search_out_of_reach_stops_the_run_rather_than_guessing():
    done = command(
        "match", "connect-four", "minimax", "random", "--max-nodes", 50_000, "--workers", 1
    )
    assert (done.returncode, done.stdout) == (3, "")
    assert all(word in done.stderr for word in ("50,000", "depth", "openings", "max_nodes"))
