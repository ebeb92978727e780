import json
import re

import pytest

import arena
from arena.views.analysis.explain import example_losses
from tests import naive
from tests.helpers import command, json_of

pytestmark = pytest.mark.slow

AGENTS = ["random", "greedy", "minimax:depth=2,heuristic=zero", "minimax"]


def naive_explanation(game):
    moves, loser = game.moves.split(), int(game.result == "first")
    found = {"ply": None, "played": None, "better": None, "depth_needed": None}
    board = naive.EMPTY
    for ply, move in enumerate(moves, 1):
        scores = naive.move_scores(board, 9)
        better = [each for each, score in scores.items() if score >= 0]
        if ply > game.opening_plies and board.player == loser and better and move not in better:
            needed = next(d for d in range(1, 10) if naive.move_scores(board, d)[move] < 0)
            found = {"ply": ply, "played": move, "better": better, "depth_needed": needed}
        board = board.play(move)
    name = game.second if loser else game.first
    return {"game_id": game.game_id, "loser": name, **found, "exact": True}


@pytest.mark.parametrize("plies", [0, 3])
def test_every_explanation_agrees_with_naive_minimax(tmp_path, plies):
    config = {"game": "tic-tac-toe", "agents": AGENTS, "openings": {"plies": plies}}
    games = arena.run(config | {"games_per_pair": 20}, out=tmp_path, workers=1).games
    expected = [naive_explanation(game) for game in games.itertuples() if game.result != "draw"]
    assert json_of("explain", tmp_path)["losses"] == expected
    assert any(each["ply"] is None for each in expected) == bool(plies)

    loss = next(each for each in expected if each["ply"])
    shown = " ".join(command("explain", tmp_path, "--game", loss["game_id"][:10]).stdout.split())
    assert f"{loss['loser']} played {loss['played']} at ply {loss['ply']}." in shown
    drawn = games.game_id[games.result == "draw"].iloc[0]
    assert "It was a draw" in " ".join(command("explain", tmp_path, "--game", drawn).stdout.split())
    assert json_of("explain", tmp_path, "--game", drawn)["losses"] == []
    refused = command("explain", tmp_path, "--game", "xyz")
    assert (refused.returncode, "no game has the id" in refused.stderr) == (2, True)


def loses(game, moves, move):
    """By the solver, which shares no code with the walk back through a game."""
    before = arena.position(game, moves)
    after = before.play(move)
    if after.outcome:
        return after.outcome.winner == 1 - before.player
    return arena.solve(game, after).value == ("loss" if after.player == before.player else "win")


@pytest.mark.parametrize("game", ["connect-four:rows=4,columns=5", "othello:size=4"])
def test_a_bounded_search_blames_a_move_only_with_a_proof(game, request):
    if game.startswith("othello"):
        request.getfixturevalue("interpreted")
    results = arena.match(game, "random", "minimax:depth=3", games=16, openings=2, workers=1)
    moves = results.games.set_index("game_id").moves.str.split()
    found = arena.explain(results, max_nodes=40)
    for loss in (each for each in found.losses if each.ply):
        before = moves[loss.game_id][: loss.ply - 1]
        assert loses(game, before, loss.played)
        assert not any(loses(game, before, move) for move in loss.better)
        assert loss.sentence().startswith("Not judged") == (not loss.better)
        assert (f"{loss.played} loses<" in loss._repr_html_()) == bool(loss.better)
    unjudged = [each for each in found.losses if each.better == []]
    assert 0 < len(unjudged) < len(found.losses)
    assert not any(each.exact for each in unjudged)
    assert f"Not judged: {len(unjudged)} of the" in found._repr_html_()


def test_the_report_marks_only_the_blunders_that_the_solver_confirms(tmp_path, monkeypatch):
    """The budget is cut to about what each loss gets in a run of many pairings."""
    monkeypatch.setenv("ARENA_JIT", "wait")
    monkeypatch.setattr("arena.tournament.replays.SHARE_OF_MAX_NODES", 20_000)
    agents = [f"minimax:depth={depth}" for depth in (1, 2, 4)]
    arena.run({"game": "connect-four", "agents": agents, "games_per_pair": 4}, tmp_path, workers=1)
    page = (tmp_path / "report.html").read_text(encoding="utf-8")
    replays = json.loads(re.search(r'id="replays">(.*?)</script>', page)[1])
    for replay in replays:
        for blunder in replay.get("blunders", []):
            *before, played = replay["moves"][: blunder["ply"]]
            assert loses("connect-four", before, played)
            assert not any(loses("connect-four", before, move) for move in blunder["better"])
    unjudged = [each for each in replays if "Not judged" in each.get("note", "")]
    assert unjudged
    assert any("blunders" in each for each in replays)
    assert not any("ply" in each or "blunders" in each for each in unjudged)


def test_the_example_is_the_blunder_that_loses_soonest(tmp_path):
    results = arena.match("tic-tac-toe", "minimax", "random", games=20, out=tmp_path, workers=1)
    lost = results.games[results.games.result != "draw"]
    depths = [naive_explanation(game)["depth_needed"] for game in lost.itertuples()]
    depths = [depth for depth in depths if depth]
    assert depths[0] > min(depths)
    assert [loss.depth_needed for loss in example_losses(arena.explain(results))] == [min(depths)]
