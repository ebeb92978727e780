"""Serving a game in plain Python, and playing it by clicks."""

import re
import textwrap
from pathlib import Path

import psutil
import pytest
from playwright.sync_api import expect

from tests.helpers import command, is_alive, wait_until
from tests.web.conftest import Server
from tests.web.test_play import cell_at, click

pytestmark = pytest.mark.slow

PATHS = """
PIECES = {1: "<img src=x>", 2: "constructor"}
PATHS = [
    [(0, 0)],
    [(0, 1), (1, 1)],
    [(0, 1), (1, 1), (2, 1)],
    [(0, 2), (1, 2)],
    [(0, 2), (1, 2)],
    [],
]
NAMES = ["cell", "short", "long", "left", "right", "<b>pass</b>"]

def start(): return [[0, 0, 0], [0, 0, 0], [1, 2, 0]]
def moves(board, player): return list(range(6))
def winner(board, player): return 0 if board[2][2] == 20 else None
def cells(board, move): return PATHS[move]
def move_text(board, move): return NAMES[move]
def play(board, player, move):
    board[2][2] += 1
    return 3 - player
"""

FRAGILE = """
def start(): return [0, 0]
def moves(board, player): return [0]
def winner(board, player): return 0 if board[0] == 3 else None
def play(board, player, move):
    if board[1] == 1:
        raise SystemExit("gone")
    while board[1] == 2:
        pass
    board[0] += 1
    return 3 - player
"""


def test_every_kind_of_move_can_be_clicked_and_a_users_text_stays_text(write, visit):
    with Server(write("paths.py", PATHS)) as server:
        assert "/play" in visit(server, "/").url
        page, played = visit(server, "/analyze", agent="random"), []
        expect(cell_at(page, 2, 0)).to_have_text("<img src=x>")
        expect(cell_at(page, 2, 1)).to_have_text("constructor")
        for cells, button, move in [
            ([(0, 0)], False, "cell"),
            ([(0, 1), (1, 1)], True, "short"),
            ([(0, 1), (1, 1), (1, 1)], False, "short"),
            ([(0, 1), (1, 1), (2, 1)], False, "long"),
            ([(0, 2), (1, 2)], True, "right"),
            ([], True, "<b>pass</b>"),
        ]:
            click(page, *cells)
            if button:
                page.locator("#choices").get_by_role("button", name=move).click()
            played.append(move)
            expect(page.locator("#moves li")).to_have_text(played)
        assert page.locator("main img, main b").count() == 0


def test_kalah_gives_an_extra_turn_and_ends_with_its_count(server, visit):
    page = visit(server, "/play", game="kalah:pits=2,seeds=1", agent="random")
    store, pit = cell_at(page, 1, 2).bounding_box(), cell_at(page, 1, 1).bounding_box()
    assert store["height"] > 2 * pit["height"]
    click(page, (1, 1))
    expect(page.locator("#moves li")).to_have_text(["2"])
    click(page, (1, 0))
    expect(page.locator("#status")).to_contain_text("3 seeds to 1")
    expect(page.locator(".store")).to_have_text(["1", "3"])


@pytest.mark.parametrize(
    ("game", "cells", "move"),
    [
        ("gomoku", [(14, 1)], "b1"),
        ("breakthrough", [(6, 0), (5, 1)], "a2b3"),
        ("ultimate-tic-tac-toe", [(0, 8)], "i1"),
    ],
)
def test_a_shipped_game_takes_clicks(server, visit, game, cells, move):
    page = visit(server, "/analyze", game=game, agent="random")
    click(page, *cells)
    expect(page.locator("#moves li")).to_have_text([move])
    expect(page.locator(".cell.changed")).to_have_count(1)


def test_a_config_is_served_whose_game_crashes_hangs_and_is_edited(write, tmp_path):
    game = write("fragile.py", FRAGILE)
    other = write("other.py", f"open({str(tmp_path / 'ran')!r}, 'w')\n{FRAGILE}")
    config = """
        game: fragile.py
        limits: {watchdog: 1}
        agents: [{name: Ann, type: random}, {name: Bo, type: random}]
    """
    with Server(write("config.yaml", config), cwd=tmp_path) as server:

        def after_a_move(start, **fields):
            return server.post("/api/position", start=start, move="0", **fields)

        assert "SystemExit: gone (fragile.py, line 7)" in after_a_move("0,1 1").json["error"]
        assert "play() did not return" in after_a_move("0,2 1").json["error"]
        assert server.post("/api/think", agent="Ann").json["move"] == "0"

        for spec in (other, "other.py", f"python:source={other}"):
            assert after_a_move("", game=spec).status == 400
        assert not (tmp_path / "ran").exists()

        Path(game).write_text("def start(:")
        assert "SyntaxError" in after_a_move("").json["error"]
        Path(game).write_text(textwrap.dedent(FRAGILE).replace("+= 1", "+= 3"))
        assert after_a_move("").json["board"].split() == ["3", "0"]


def test_a_runs_game_is_run_only_for_a_board(write, tmp_path, visit):
    sign = tmp_path / "ran"
    game = write("paths.py", f"open({str(sign)!r}, 'w').close()\n{PATHS}")
    out = tmp_path / "run"
    match = "match", game, "random", "random", "--games", 2, "--workers", 1, "--out", out
    assert command(*match).returncode == 0
    sign.unlink()
    with Server(out) as server:
        assert [server.get(path).status for path in ("/", "/games")] == [200, 200]
        assert server.get("/play", game="tic-tac-toe").status == 200
        assert not sign.exists()
        page = visit(server, "/games")
        page.locator(".games td a").first.click()
        expect(cell_at(page, 2, 0)).to_have_text("<img src=x>")
        expect(cell_at(page, 2, 2)).to_have_text("20")


TAKE_AWAY = """
import os, pathlib, time
from dataclasses import dataclass

@dataclass(frozen=True)
class Heap:
    left: int = 7
    player: int = 0

    def legal_moves(self): return [take for take in ("1", "2") if int(take) <= self.left]
    def play(self, move): return Heap(self.left - int(move), 1 - self.player)
    def is_over(self): return self.left == 0
    def winner(self): return 1 - self.player
    def score(self, player):
        here = pathlib.Path(__file__).parent
        if (here / "be-slow").exists():
            (here / f"slow-in-{os.getpid()}").touch()
            time.sleep(600)
        return 0
"""


def test_a_runs_game_is_played_as_it_is_edited_and_replayed_as_it_was(write, tmp_path, visit):
    first_rules = Path(write("heap.py", TAKE_AWAY)).read_text().encode()
    config = write(
        "run.yaml", "{game: 'heap.py:Heap', agents: [{name: Ann, type: random}, greedy]}"
    )
    assert command("run", config, "--out", tmp_path / "out", "--workers", 1).returncode == 0
    with Server(tmp_path / "out") as server:
        page = visit(server, "/play", agent="Ann")
        expect(page.locator("#choices button")).to_have_text(["1", "2"])

        write("heap.py", "def start(:")
        assert "SyntaxError" in server.post("/api/think", agent="Ann").json["error"]
        write("heap.py", TAKE_AWAY.replace('("1", "2")', '("1", "6")'))
        page.reload()
        page.locator("#choices").get_by_role("button", name="6").click()
        expect(page.locator("#status")).to_contain_text("You lose", timeout=60_000)

        replay = re.search(r'href="(/games/\w+)', server.get("/games").text)[1]
        assert server.get(replay).status == 200
        refusal = server.post(f"/api{replay}/truth").json["error"]
        assert refusal == "The rules of Heap have changed since this run. Run it again first."
        (tmp_path / "heap.py").write_bytes(first_rules.replace(b"\n", b"\r\n"))
        assert server.post(f"/api{replay}/truth").json["values"][0] == 1  # 7 is no multiple of 3.


def test_a_slow_search_shows_its_time_and_stop_ends_its_process(write, tmp_path, visit):
    with Server(f"{write('heap.py', TAKE_AWAY)}:Heap") as server:
        (tmp_path / "be-slow").touch()
        page = visit(server, "/search", game="Heap", depth=1)
        wait_until(lambda: any(tmp_path.glob("slow-in-*")))
        (mark,) = tmp_path.glob("slow-in-*")
        searcher = psutil.Process(int(mark.name.rpartition("-")[2]))
        expect(page.locator(".work .note")).to_be_visible(timeout=60_000)
        expect(page.locator(".work")).to_contain_text(re.compile(r"Searching…\d+ s.*smaller depth"))
        assert is_alive(searcher)
        page.get_by_role("button", name="Stop").click()
        expect(page.locator("#error")).to_contain_text("Stopped after")
        expect(page.locator(".work")).to_have_count(0)
        wait_until(lambda: not is_alive(searcher), 20)


def test_analysis_lists_the_chosen_move_first_and_expects_it(write, tmp_path, visit, interpreted):
    """A user's heuristic is the long way round: its scores come from a process of its own."""
    write("flat.py", "def score(position, player): return -1000")
    with Server("--agent", "minimax:depth=2,heuristic=flat.py:score", cwd=tmp_path) as server:
        agent = re.search(r'"agent": "(.*?)"', server.get("/play").text)[1]
        for corner in ("a1", "c3"):
            found = server.post("/api/scores", agent=agent, position="b2", move=corner).json
            assert (found["line"][0], found["rows"][0][0]) == (corner, corner)

        page = visit(server, "/analyze", agent="minimax", position="b2")
        expect(page.locator(".scores td").last).to_have_text("-∞", timeout=60_000)
        move = page.inner_text("#thinker").split()[-1]
        assert f"It expects {move} " in page.inner_text("#thought")
        assert page.locator(".scores td").first.inner_text() == move
