"""`arena serve` as a process: whom it answers, what it will run, and how it ends."""

import copy
import re
import signal
import socket
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import psutil
import pytest

from tests.helpers import ROOT, command, is_alive, wait_until
from tests.web.conftest import Server, new_client

pytestmark = pytest.mark.slow

SLEEPER = """
    import pathlib, time

    def choose(position, context):
        pathlib.Path(__file__).with_name("thinking").touch()
        time.sleep(600)
"""


def test_it_listens_on_the_loopback_alone(server):
    sockets = psutil.Process(server.process.pid).net_connections()
    assert {each.laddr.ip for each in sockets if each.status == "LISTEN"} == {"127.0.0.1"}


@pytest.mark.parametrize(
    "headers",
    [
        {"Host": "example.invalid"},
        {"Host": "127.0.0.1.example.invalid:80"},
        {"Host": "localhost@example.invalid"},
        {"Host": "["},
        {"Origin": "http://example.invalid"},
        {"Origin": "null"},
        {"Origin": "http://127.0.0.1:1"},
        {"Sec-Fetch-Site": "cross-site", "Sec-Fetch-Dest": "image"},
    ],
)
def test_a_foreign_request_is_refused(server, headers):
    assert server.get("/", headers).status == 403
    assert server.post("/api/think", headers).status == 403
    assert server.get("/", {"Origin": server.address}).status == 200


@pytest.mark.parametrize("token", ["", "wrong", "é"])
def test_a_request_without_the_token_is_refused(server, token):
    stranger = copy.copy(server)
    stranger.client = new_client()
    cookie = {"Cookie": f"arena-token-{server.address.rpartition(':')[2]}={token}"}
    for path in ("/", "/play", "/static/app.js", "/nowhere"):
        answer = stranger.get(path, cookie, token=token)
        assert (answer.status, server.token in answer.text) == (403, False)
    assert "with its token" in stranger.post("/api/think", cookie).json["error"]


def test_bookmarks_work_on_two_servers_once_each_address_has_been_opened(server, visit):
    with Server() as other:
        page = visit(server, "/")
        assert page.url == f"{server.address}/"
        assert page.goto(f"{other.address}/play?token={server.token}").status == 403
        visit(other, "/")
        assert [page.goto(f"{each.address}/play").status for each in (server, other)] == [200, 200]


def test_a_request_cannot_name_code(server, write):
    source = Path(write("mine.py", "open(__file__ + '.ran', 'w')"))
    listing = write("mine.yaml", f"{{type: python, source: '{source}'}}")
    agents = [
        source,
        listing,
        f"python:source={source}",
        f"minimax:depth=1,heuristic={source}:score",
        f"minimax:depth=1,sweep={{heuristic: ['{source}']}}",
        f"process:Command=[python,{source}]",
    ]
    asked = [{"agent": each} for each in agents]
    asked += [{"game": source}, {"game": f"python:source={source}"}]
    for fields in asked:
        assert server.post("/api/think", **fields).status == 400
        assert server.get("/play", **fields).status == 400
    assert not source.with_suffix(".py.ran").exists()


@pytest.mark.parametrize(
    ("fields", "message"),
    [
        ({"position": "a1 a1"}, 'move 2: "a1" is not a legal move'),
        ({"game": "conect-four"}, 'Did you mean "connect-four"?'),
        ({"agent": "minimax:depth=0"}, "depth"),
        ({"position": "a1 b1 a2 b2 a3"}, "The game is over"),
    ],
)
def test_bad_input_gets_its_cause(server, fields, message):
    answer = server.post("/api/think", **fields)
    assert answer.status == 400
    assert message in answer.json["error"]


def test_position_text_takes_the_place_of_an_earlier_start(server):
    def after(position):
        return server.post("/api/position", start="X../.O./...", position=position).json

    assert after("c1")["moves"] == ["c1"]
    assert (after("XOX/O.X/..O")["start"], after("XOX/O.X/..O")["moves"]) == ("XOX/O.X/..O", [])
    assert '"b2" is not a legal move' in after("b2")["error"]


def test_a_busy_port_is_exit_3():
    with socket.create_server(("127.0.0.1", 0)) as taken:
        done = command("serve", "--port", taken.getsockname()[1])
    assert (done.returncode, done.stdout) == (3, "")
    assert "--port 0" in done.stderr


@pytest.mark.parametrize("words", [["nowhere"], ["--agent", "nobody.py"]])
def test_a_bad_folder_or_agent_is_exit_2(tmp_path, words):
    done = command("serve", *words, cwd=tmp_path)
    assert (done.returncode, done.stdout) == (2, "")
    assert words[-1] in done.stderr


def test_an_agents_failure_is_shown_and_an_edit_takes_effect(write):
    with Server("--agent", write("mine.py", "def choose(position, context): 1 / 0")) as server:
        assert "ZeroDivisionError" in server.post("/api/think", agent="mine").json["error"]
        write("mine.py", "def choose(position, context): return 'z9'")
        assert "illegal: z9 (that is off" in server.post("/api/think", agent="mine").json["error"]
        write("mine.py", "def choose(position, context): return 'C3'")
        assert server.post("/api/think", agent="mine").json["move"] == "c3"


def test_a_slow_agent_blocks_nothing_and_ctrl_c_ends_it(tmp_path, write):
    with ThreadPoolExecutor() as threads, Server("--agent", write("slow.py", SLEEPER)) as server:
        slow = threads.submit(server.post, "/api/think", agent="slow")
        wait_until((tmp_path / "thinking").exists)
        answer = server.post("/api/think", agent="minimax", position="a1 b1 a2 b2")
        assert (answer.json["move"], slow.done()) == ("a3", False)
        family = psutil.Process(server.process.pid).children(recursive=True)
        server.process.send_signal(signal.SIGINT)
        assert server.process.wait(30) == 130
        assert len(family) >= 3
        wait_until(lambda: not any(map(is_alive, family)), 10)


def test_a_slow_game_is_searched_in_a_process_of_its_own(tmp_path, write):
    """A thread could not be stopped, and a few such searches would leave none for other pages."""
    telling = """
    def play(self, move):
        import os, pathlib
        pathlib.Path(__file__).with_name(f"played-in-{os.getpid()}").touch()"""
    write(
        "nim.py",
        (ROOT / "agents/nim.py").read_text().replace("\n    def play(self, move):", telling),
    )
    config = write("run.yaml", "{game: 'nim.py:Nim', agents: [random, greedy], games_per_pair: 2}")
    assert command("run", config, "--out", tmp_path / "out", "--workers", 1).returncode == 0
    with Server(tmp_path / "out") as server:
        game = re.search(r'"game": "(.*?)"', server.get("/play").text)[1]
        for mark in tmp_path.glob("played-in-*"):
            mark.unlink()
        assert server.post("/api/search", game=game, depth=2).status == 200
        ids = {int(mark.name.split("-")[2]) for mark in tmp_path.glob("played-in-*")}
        assert ids
        assert server.process.pid not in ids
