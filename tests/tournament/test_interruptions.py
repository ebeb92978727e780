import signal

import pytest

import arena
from tests.helpers import command, is_alive, repeatable, start, stored_games, wait_until

resource = pytest.importorskip("resource", reason="these tests are for Linux and macOS")
pytestmark = pytest.mark.slow

LONG = "game: connect-four\ngames_per_pair: 400\nopenings: {plies: 4}\n"
LONG += "agents: [greedy, 'minimax:depth=10']"


@pytest.fixture
def config(tmp_path):
    (tmp_path / "long.yaml").write_text(LONG)
    return tmp_path / "long.yaml"


@pytest.fixture(scope="module")
def unbroken(tmp_path_factory):
    path = tmp_path_factory.mktemp("unbroken") / "long.yaml"
    path.write_text(LONG)
    return repeatable(arena.run(path))


@pytest.mark.parametrize("stop", [signal.SIGINT, signal.SIGTERM, signal.SIGKILL])
def test_a_stopped_run_leaves_no_process_and_resumes(tmp_path, config, unbroken, stop):
    out = tmp_path / "out"
    run = start("run", config, "--out", out, "--workers", 1)
    wait_until(lambda: stored_games(out))
    children = run.children(recursive=True)
    run.send_signal(stop)
    _, message = run.communicate()
    wait_until(lambda: not any(map(is_alive, children)))
    if stop != signal.SIGKILL:
        assert run.returncode == 130
        assert "run the same command again" in message

    kept = stored_games(out)
    resumed = arena.run(config, out=out)
    assert 0 < resumed.played_now == 400 - kept
    assert repeatable(resumed) == unbroken


def test_ctrl_c_reaches_into_compiled_code():
    command("perft", "connect-four", 1)
    count = start("perft", "connect-four", 30)
    wait_until(lambda: count.cpu_times().user > 3)
    count.send_signal(signal.SIGINT)
    assert count.communicate(timeout=60)[1] == "Interrupted.\n"
    assert count.returncode == 130


def test_a_second_run_on_a_busy_folder_is_refused(tmp_path, config):
    endless = ("match", "connect-four", "random", "random", "--games", 10_000_000, "--workers", 1)
    run = start(*endless, "--out", tmp_path / "out")
    try:
        wait_until((tmp_path / "out" / "arena.db").exists)
        second = command("run", config, "--out", tmp_path / "out")
        assert second.returncode == 3
        assert "Another run is using" in second.stderr
    finally:
        run.terminate()
        run.communicate()


def test_a_full_disk_is_reported_and_the_run_resumes(tmp_path):
    def small_disk():
        resource.setrlimit(resource.RLIMIT_FSIZE, (200_000, 200_000))

    match = ("match", "tic-tac-toe", "random", "random", "--games", 6000, "--out", tmp_path)
    failed = command(*match, preexec_fn=small_disk)
    assert failed.returncode == 3
    assert "disk has room" in failed.stderr
    assert command(*match).returncode == 0
    assert stored_games(tmp_path) == 6000


def test_a_search_out_of_reach_stops_the_run_rather_than_guessing():
    done = command("match", "connect-four", "minimax", "random", "--max-nodes", 50_000)
    assert (done.returncode, done.stdout) == (3, "")
    assert all(word in done.stderr for word in ("50,000", "depth", "openings", "max_nodes"))


STALLS = """
import os, time
class Stalls:
    def __init__(self):
        with open('games', 'a') as tally:
            tally.write('.')
        self.number = os.path.getsize('games')
    def choose(self, position, context):
        if self.number > 9:
            time.sleep(600)
        return position.legal_moves()[0]
"""


@pytest.mark.parametrize("stop", [signal.SIGINT, signal.SIGTERM, signal.SIGKILL])
def test_the_games_before_one_that_stalls_are_kept(tmp_path, write, stop):
    agent, out = write("stalls.py", STALLS) + ":Stalls", tmp_path / "out"
    run = start("match", "tic-tac-toe", agent, "random", "--out", out, "--workers", 1)
    try:
        wait_until(lambda: stored_games(out) == 9, 40)
    finally:
        run.send_signal(stop)
        run.communicate()
    assert stored_games(out) == 9
