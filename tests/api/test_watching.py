"""A run folder that changes while it is watched."""

import contextlib
import sqlite3
import threading
from concurrent.futures import ThreadPoolExecutor

import pytest

import arena
from arena.api import watching
from arena.api.offered import Offered
from arena.results.game_index import GameFilter
from arena.web.app import create_app
from arena.web.site import Site


@pytest.mark.slow
def test_the_last_reading_is_given_while_another_is_waited_for(tmp_path, monkeypatch):
    config = {"game": "tic-tac-toe", "agents": ["random", "greedy"]}
    arena.run(config | {"games_per_pair": 2}, tmp_path, workers=1)
    run = watching.WatchedRun(tmp_path)
    arena.run(config | {"games_per_pair": 4}, tmp_path, workers=1)
    has_begun, may_end, summarise = threading.Event(), threading.Event(), watching.summarise

    def slowly(*arguments):
        has_begun.set()
        may_end.wait()
        return summarise(*arguments)

    def games():
        return len(run.snapshot().index.sift(GameFilter()))

    monkeypatch.setattr(watching, "summarise", slowly)
    with ThreadPoolExecutor() as threads:
        try:
            threads.submit(run.catch_up)
            assert has_begun.wait(30)
            assert threads.submit(games).result(30) == 2
        finally:
            may_end.set()
    assert games() == 4


@pytest.mark.slow
def test_a_large_run_is_served_with_its_saved_report_while_it_is_read(tmp_path, monkeypatch):
    arena.match("tic-tac-toe", "random", "greedy", games=4, out=tmp_path, workers=1)
    may_end, summarise = threading.Event(), watching.summarise

    def slowly(*arguments):
        may_end.wait()
        return summarise(*arguments)

    def client_of(run):
        client = create_app(Site(run, Offered(run.plan, [])), "secret").test_client()
        assert client.get("/play?token=secret").status_code == 200
        return client

    monkeypatch.setattr(watching, "summarise", slowly)
    monkeypatch.setattr(watching, "MOST_GAMES_READ_AT_ONCE", 2)
    try:
        client = client_of(watching.WatchedRun(tmp_path))
        page = client.get("/").text
        assert "being read" in page and "2 agents, 4 games" in page and "95% interval" in page
        assert client.get("/api/overview?version=").json["html"] is None
        (tmp_path / "report.md").write_text("random won every game")
        assert "random won" not in client.get("/").text
    finally:
        may_end.set()
    assert "4 games" in client.get("/games").text
    assert "<table" in client.get("/api/overview?version=").json["html"]

    with contextlib.closing(sqlite3.connect(tmp_path / "arena.db")) as store, store:
        store.execute("UPDATE games SET result = 'nonsense'")
    client = client_of(watching.WatchedRun(tmp_path))
    assert "a game is garbled" in client.get("/games").text
    assert "a game is garbled" in client.get("/").text
    assert "a game is garbled" in client.get("/api/overview?version=").json["error"]
