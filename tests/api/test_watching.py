"""A run folder that changes while it is watched."""

import threading
from concurrent.futures import ThreadPoolExecutor

import pytest

import arena
from arena.api import watching
from arena.results.game_index import GameFilter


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
