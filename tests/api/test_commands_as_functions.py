"""Each function gives what its command prints."""

import pickle
import subprocess
import sys

import pytest

import arena
from tests.helpers import json_of

pytestmark = pytest.mark.slow


def test_a_match_and_its_losses_are_those_of_the_commands(tmp_path):
    flags = ["--games", "6", "--openings", "1", "--seed", "3", "--out", tmp_path, "--workers", "1"]
    printed = json_of("match", "tic-tac-toe", "random", "minimax", *flags)
    results = arena.match(
        "tic-tac-toe", "random", "minimax", games=6, openings=1, seed=3, workers=1
    )
    assert list(results.standings.wins) == [row["wins"] for row in printed["standings"]]
    expected = json_of("explain", tmp_path)["losses"]
    assert expected
    for run in (results, pickle.loads(pickle.dumps(results)), tmp_path):
        losses = arena.explain(run).losses
        assert [{key: getattr(loss, key) for key in expected[0]} for loss in losses] == expected
    wanted = expected[-1]["game_id"]
    assert [loss.game_id for loss in arena.explain(results, game=wanted[:8]).losses] == [wanted]


def test_analyze_takes_a_position_and_a_heuristic(tmp_path):
    agent = {"type": "greedy", "heuristic": lambda position, player: position.board[2].count("O")}
    start = arena.position("tic-tac-toe", "b2")
    found = arena.analyze("tic-tac-toe", start, agent=agent, svg=tmp_path / "tree.svg")
    assert (found.player, found.best) == (1, ["a3", "b3", "c3"])
    assert (tmp_path / "tree.svg").read_text() == found.tree._repr_svg_()


def test_ratings_are_tables(write):
    file = write("games.csv", "a,b,c\nann,NA,1-0\nNA,ann,0-1\nann,NA,1/2-1/2\n")
    ratings = arena.rate(file, columns=["a", "b", "c"])
    assert (ratings.games, list(ratings.standings.agent)) == (3, ["ann", "NA"])
    assert ratings.crosstable.loc["ann", "NA"] == "2–1–0"


def test_bad_arguments_are_named_as_python_spells_them():
    with pytest.raises(arena.InputError, match=r"^games: 3 is odd"):
        arena.match("tic-tac-toe", "random", "random", games=3)
    with pytest.raises(arena.InputError, match="expected results or a folder"):
        arena.explain(3)
    with pytest.raises(arena.InputError, match="file: expected a path, not a value of type list"):
        arena.rate([("a", "b", "1-0")])


def test_importing_arena_imports_only_the_notebooks_hook():
    code = "import sys, arena; print([m for m in sys.modules if m.startswith(('arena.', 'numpy'))])"
    assert (
        subprocess.check_output([sys.executable, "-c", code], text=True)
        == "['arena.core', 'arena.core.display']\n"
    )
