"""From a point on the chart of a sweep to a game that its agent lost, in a report and served."""

import re

import pytest
from playwright.sync_api import expect

import arena
from arena.core.position import game_of
from arena.web.judged_replay import truth_of
from tests import naive
from tests.web.conftest import Server

pytestmark = pytest.mark.slow

SWEEP = {"name": "zero", "type": "minimax", "heuristic": "zero", "sweep": {"depth": [1, 2, 4, 9]}}


def losing_ply(game):
    """The last ply at which the loser had a move that did not lose."""
    board, seat, last = naive.EMPTY, int(game.result == "first"), None
    for ply, move in enumerate(game.moves.split(), 1):
        if board.player == seat and max(naive.move_scores(board, 9).values()) >= 0:
            last = ply
        board = board.play(move)
    return last


def loser(game):
    return {"first": game.second, "second": game.first}.get(game.result)


def test_each_point_opens_a_loss_at_its_losing_move(tmp_path, browser, monkeypatch):
    """The sample has one game of each pairing, as in a large run, and too little room for all."""
    monkeypatch.setattr("arena.tournament.replays.ENOUGH_GAMES", 1)
    monkeypatch.setattr("arena.tournament.replays.MOST_BYTES", 5000)
    config = {"game": "tic-tac-toe", "games_per_pair": 10, "agents": [SWEEP, "greedy"]}
    games = {g.game_id: g for g in arena.run(config, tmp_path, workers=1).games.itertuples()}
    losers = sorted({loser(each) for each in games.values()} - {None, "greedy"})
    assert losers == ["zero-1", "zero-2", "zero-4"]
    with Server(tmp_path) as server, browser.new_page() as page:
        for home in (
            (tmp_path / "report.html").as_uri(),
            f"{server.address}/?token={server.token}",
        ):
            page.goto(home)
            expect(page.locator(".lost-games a")).to_have_text(losers)
            for agent in losers:
                page.locator(".plot a", has_text=agent).last.click()
                expect(page.locator(".explanation")).to_contain_text(f"{agent} played")
                game = games[page.inner_text("#game-id")]
                assert loser(game) == agent
                expect(page.locator(".ply")).to_have_text(f"{losing_ply(game)} of {game.plies}")
                page.go_back()
        for game in [each for each in games.values() if loser(each)][::4]:
            assert server.post(f"/api/games/{game.game_id}/truth").json["ply"] == losing_ply(game)
        assert "has lost no game" in server.get("/lost-game", agent="zero-9").text


def test_a_losing_move_that_is_not_proved_is_said_to_be_so(tmp_path, browser, monkeypatch):
    monkeypatch.setattr("arena.tournament.replays.SHARE_OF_MAX_NODES", 10**12)
    config = {"game": "connect-four", "games_per_pair": 2}
    agents = [SWEEP | {"sweep": {"depth": [1, 4]}}]
    arena.run(config | {"agents": agents}, tmp_path, workers=1)
    with browser.new_page() as page:
        page.goto((tmp_path / "report.html").as_uri())
        page.locator(".plot a", has_text="zero-1").last.click()
        expect(page.locator(".explanation")).to_contain_text("Not judged")
        expect(page.locator(".ply")).to_have_text(re.compile(r"^(\d+) of \1$"))
        game_id = page.inner_text("#game-id")
    judged = arena.explain(tmp_path, game=game_id, all_moves=True, max_nodes=1)._game
    served = truth_of(game_of(arena.position("connect-four")), judged, {}, "")
    assert ("ply" in served, served["note"][:18]) == (False, "Not judged: zero-1")
