"""Reading a stored run executes none of its code, and `explain` only code that is unchanged."""

import contextlib
import sqlite3

import pytest

import arena
from tests.helpers import ROOT, command

pytestmark = pytest.mark.slow

TELLING = "\nopen(__file__ + '.ran', 'w').close()\n"
RULES = (ROOT / "agents/nim.py").read_text() + TELLING


@pytest.fixture
def out(tmp_path, write):
    """A run whose game leaves a mark when it loads, and whose games do not say who moved."""
    write("nim.py", RULES + "import helper")
    write("helper.py", "")
    config = write("run.yaml", "{game: 'nim.py:Nim', agents: [random, greedy], games_per_pair: 2}")
    arena.run(config, tmp_path / "out", workers=1)
    with contextlib.closing(sqlite3.connect(tmp_path / "out/arena.db")) as store, store:
        store.execute("UPDATE games SET figures = NULL")  # As in format 1.
    (tmp_path / "nim.py.ran").unlink()
    return tmp_path / "out"


def test_loading_and_reporting_run_nothing(out, tmp_path):
    results = arena.load(out)
    assert len(results.moves) == results.games.plies.sum()
    assert command("report", out, "--moves", tmp_path / "moves.csv").returncode == 0
    assert not (tmp_path / "nim.py.ran").exists()


@pytest.mark.parametrize("edited", ["nim.py", "helper.py"])
def test_explain_refuses_changed_rules_before_running_them(out, tmp_path, edited):
    with (tmp_path / edited).open("a") as file:
        file.write("\n# Edited.")
    for all_moves in (False, True):
        with pytest.raises(arena.InputError, match="have changed since this run"):
            arena.explain(out, all_moves=all_moves)
    assert not (tmp_path / "nim.py.ran").exists()
