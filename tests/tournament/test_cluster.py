"""With a real scheduler and real workers, all on the loopback interface."""

import contextlib
import json
import os
import platform
import shutil
import socket
import subprocess
import sys

import psutil
import pytest

import arena
from arena.config.tournaments import read_config
from arena.tournament.cluster.bundle import pack, unpack
from arena.tournament.dispatch import LocalWorkers
from arena.tournament.schedule import Schedule
from tests.helpers import ROOT, command, is_alive, repeatable, start, stored_games, wait_until
from tests.plugins.function_games import TAKE_AWAY
from tests.tournament.test_interruptions import STALLS

pytestmark = [pytest.mark.slow, pytest.mark.needs("distributed")]

LOOPBACK = ["--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0"]
SLOW = """
import time, utils
def choose(position, context):
    time.sleep(utils.PAUSE)
    return context.rng.choice(position.legal_moves())
"""


class Cluster:
    def __init__(self, folder):
        self.folder, self.processes = folder, []
        self.scheduler = self.launch("scheduler", "--port", "0", "--scheduler-file", "s.json")
        wait_until(lambda: (folder / "s.json").exists() and "}" in (folder / "s.json").read_text())
        self.address = json.loads((folder / "s.json").read_text())["address"]

    def launch(self, *words, env=None):
        log = self.folder / f"{len(self.processes)}.log"
        with log.open("w") as file:
            self.processes.append(
                psutil.Popen(
                    [sys.executable, "-m", "dask", *words, *LOOPBACK],
                    cwd=self.folder,
                    env={**os.environ, **(env or {})},
                    stderr=file,
                    stdout=subprocess.DEVNULL,
                )
            )
        if words[0] == "worker":
            wait_until(lambda: "Registered to" in log.read_text())
        return self.processes[-1]

    def add_worker(self, **env):
        return self.launch("worker", self.address, "--nthreads", "1", "--no-nanny", env=env)

    def close(self):
        for process in filter(is_alive, self.processes):
            process.kill()
            process.wait()


@pytest.fixture
def empty_cluster(tmp_path_factory):
    """A scheduler with no worker, for one test to harm as it likes."""
    with contextlib.closing(Cluster(tmp_path_factory.mktemp("cluster"))) as cluster:
        yield cluster


@pytest.fixture(scope="module")
def cluster(tmp_path_factory):
    """A scheduler with one worker, which the tests share."""
    with contextlib.closing(Cluster(tmp_path_factory.mktemp("cluster"))) as cluster:
        cluster.add_worker()
        yield cluster


@pytest.fixture
def config(write):
    write("mine/slow.py", SLOW)
    write("mine/utils.py", "PAUSE = 0.02")
    return write("t.yaml", "game: mnk\ngames_per_pair: 60\nagents: [mine/slow.py, random]")


def test_losing_a_worker_and_then_the_scheduler_loses_no_game(tmp_path, empty_cluster, config):
    cluster = empty_cluster
    out, workers = tmp_path / "out", [cluster.add_worker() for _ in range(2)]
    run = start("run", config, "--out", out, "--scheduler", cluster.address)
    wait_until(lambda: stored_games(out))
    doomed, survivor = workers if workers[0].children() else workers[::-1]
    orphans = doomed.children(recursive=True)
    assert orphans
    doomed.kill()
    assert run.wait(120) == 0, run.stderr.read()
    run.communicate()
    assert repeatable(arena.load(out)) == repeatable(arena.run(config, workers=1))
    wait_until(lambda: not any(map(is_alive, [*orphans, *survivor.children()])))

    other = tmp_path / "other"
    run = start("run", config, "--out", other, "--scheduler", cluster.address)
    wait_until(lambda: stored_games(other))
    cluster.scheduler.kill()
    _, message = run.communicate(timeout=120)
    assert (run.returncode, "Traceback" in message) == (3, False), message
    resumed = arena.run(config, other, workers=1)
    assert 0 < resumed.played_now < 60
    assert repeatable(resumed) == repeatable(arena.load(out))
    # A finished run needs no cluster.
    assert arena.run(config, other, scheduler=cluster.address).played_now == 0


def test_too_many_lost_workers_stop_the_run_with_the_remedy(tmp_path, config, monkeypatch, request):
    monkeypatch.setenv("DASK_DISTRIBUTED__SCHEDULER__ALLOWED_FAILURES", "0")
    cluster = request.getfixturevalue("empty_cluster")
    out, doomed = tmp_path / "out", cluster.add_worker()
    run = start("run", config, "--out", out, "--scheduler", cluster.address)
    wait_until(lambda: stored_games(out))
    doomed.kill()
    _, message = run.communicate(timeout=120)
    assert run.returncode == 3
    assert "1 worker died while playing it, and the scheduler allows 0" in message
    assert "ALLOWED_FAILURES=10" in message and "Finished games are kept" in message


def test_a_worker_with_another_arena_or_python_is_refused(tmp_path, empty_cluster, config, write):
    run = "run", config, "--out", tmp_path / "out", "--scheduler", empty_cluster.address
    shutil.copytree(ROOT / "arena", tmp_path / "old/arena")
    (tmp_path / "old/arena/core/version.py").write_text('VERSION = "0.0.1"')
    empty_cluster.add_worker(PYTHONPATH=str(tmp_path / "old"))
    done = command(*run)
    assert (done.returncode, "has Arena 0.0.1" in done.stderr) == (2, True)
    assert not (tmp_path / "out").exists()

    write("site/sitecustomize.py", "import platform\nplatform.python_version = lambda: '3.99.1'")
    empty_cluster.add_worker(PYTHONPATH=str(tmp_path / "site"))
    done = command(*run)
    assert done.returncode == 2
    assert f"Python 3.99.1, but this is Python {platform.python_version()}" in done.stderr


def test_a_file_that_did_not_travel_stops_the_run_and_is_no_forfeit(tmp_path, cluster, write):
    write("book.txt", "")
    reader = write("reader.py", "open('book.txt')\ndef choose(p, c): return p.legal_moves()[0]")
    config = {"game": "mnk", "agents": [reader, "random"]}
    with pytest.raises(arena.UnfinishedError, match="reader does not start on"):
        arena.run(config, tmp_path / "out", scheduler=cluster.address)
    assert arena.run(config, tmp_path / "out", workers=1).played_now == 100


def test_a_file_that_is_missed_in_mid_game_stops_the_run_too(tmp_path, cluster, write):
    write("order.txt", "0")
    reader = write(
        "r.py", "def choose(p, c): return p.legal_moves()[int(open('order.txt').read())]"
    )
    config = {"game": "mnk", "agents": [reader, "random"]}
    with pytest.raises(arena.UnfinishedError, match=r'order.txt, which .* under "files"'):
        arena.run(config, tmp_path / "out", scheduler=cluster.address)
    assert arena.load(tmp_path / "out").games.empty


def test_functions_play_on_a_cluster_that_cannot_import_them(cluster):
    def last(position, context):
        return position.legal_moves()[-1]

    greedy = {"type": "greedy", "heuristic": lambda position, player: position.board[1].count("X")}
    config = {"game": "tic-tac-toe", "agents": [last, greedy], "games_per_pair": 4}
    results = arena.run(config, scheduler=cluster.address)
    assert set(results.games.termination) == {"rules"}
    assert repeatable(results) == repeatable(arena.run(config, workers=1))


def test_rounds_that_depend_on_results_are_the_same_on_a_cluster(tmp_path, cluster, write):
    for name in "ab":
        write(f"class/{name}.py", "def choose(p, c): return c.rng.choice(p.legal_moves())")
    write("class/c.py", "def choose(:")
    agents = [str(tmp_path / "class/*.py"), "random", "greedy"]
    for format in ("swiss", "knockout"):
        config = {"game": "tic-tac-toe", "format": format, "games_per_pair": 2, "agents": agents}
        there, here = arena.run(config, scheduler=cluster.address), arena.run(config, workers=1)
        assert {*there.games["round"]} == {1, 2, 3}
        assert (repeatable(there), there.winner) == (repeatable(here), here.winner)


def test_every_users_file_travels_with_the_work(tmp_path):
    shutil.copytree(ROOT / "agents", tmp_path / "here/agents")
    (tmp_path / "here/configs").mkdir()
    (tmp_path / "here/configs/t.yaml").write_text(
        "game: ../agents/nim.py:Nim\ngames_per_pair: 2\n"
        "agents: [../agents/corners.py, ../agents/middle.yaml]"
    )
    schedule = Schedule(read_config(tmp_path / "here/configs/t.yaml", {}), {})
    bundle = pack(schedule.setup)
    shutil.rmtree(tmp_path / "here")
    with contextlib.closing(LocalWorkers(unpack(bundle, tmp_path / "there"), 1)) as workers:
        workers.submit(schedule.batch(schedule.pairing("corners", "middle"), range(1)))
        sent = wait_until(lambda: workers.collect(0))
    assert [game.record.termination for each in sent for game in each.block.games()] == ["rules"]


@pytest.mark.parametrize("address", ["", "foo://x", "no-port"])
def test_a_malformed_address_is_bad_input(config, address):
    with pytest.raises(arena.InputError, match="not an address"):
        arena.run(config, scheduler=address)


def test_an_address_that_dask_is_not_set_up_for_is_bad_input(config):
    with socket.create_server(("127.0.0.1", 0)) as listener:
        address = f"tls://127.0.0.1:{listener.getsockname()[1]}"
        with pytest.raises(arena.InputError, match="TLS"):
            arena.run(config, scheduler=address)


def test_the_games_before_one_that_stalls_are_kept(tmp_path, cluster, write):
    write("stalls.py", STALLS)
    config = write("s.yaml", "game: mnk\nagents: ['stalls.py:Stalls', random]")
    run = start("run", config, "--out", tmp_path / "out", "--scheduler", cluster.address)
    try:
        wait_until(lambda: stored_games(tmp_path / "out") == 9, 40)
    finally:
        run.terminate()
        run.communicate()
    assert stored_games(tmp_path / "out") == 9


def test_games_that_are_sent_ahead_are_counted_once(cluster, write):
    write("mine/slow.py", SLOW.replace("utils.PAUSE", "0.3"))
    write("mine/utils.py", "")
    config = write("s.yaml", "game: mnk\ngames_per_pair: 4\nagents: [mine/slow.py, random]")
    results = arena.run(config, scheduler=cluster.address)
    assert (results.played_now, results.games.game_id.nunique()) == (4, 4)


def test_a_game_in_plain_functions_travels_with_the_files_that_it_imports(write, cluster):
    write("rules.py", TAKE_AWAY)
    game = write("take.py", "from rules import start, moves, play, winner") + ":stones=21"
    config = {"game": game, "games_per_pair": 10, "agents": ["random", "minimax:depth=3"]}
    on_cluster = arena.run(config, scheduler=cluster.address)
    assert repeatable(on_cluster) == repeatable(arena.run(config, workers=1))


def test_submissions_are_sandboxed_and_bring_the_files_beside_them(write, cluster, tmp_path):
    reads = "def choose(position, context):\n    open({!r})\n    return position.legal_moves()[0]"
    write("class/ann/agent.py", reads.format("book.txt"))
    write("class/ann/book.txt", "")
    write("class/bob/agent.py", reads.format("../ann/book.txt"))
    config = {
        "game": "tic-tac-toe",
        "games_per_pair": 2,
        "agents": [f"{tmp_path}/class/*/agent.py"],
    }
    games = arena.run(config, scheduler=cluster.address).games
    assert [*games.result] == ["first", "second"]
    assert all("not its own (…/book.txt)" in detail for detail in games.detail)
