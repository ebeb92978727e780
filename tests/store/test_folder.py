import shutil
import sqlite3
from contextlib import closing

import pytest

import arena
from tests.helpers import command

CONFIG = {"game": "tic-tac-toe", "games_per_pair": 4, "agents": ["random", "greedy"]}


def contents(folder):
    return {path.name: path.read_bytes() for path in folder.iterdir()}


@pytest.mark.parametrize("name", ["games.csv", "report.md", "arena.db"])
def test_someone_elses_file_is_never_overwritten(tmp_path, name):
    (tmp_path / name).write_text("my homework " * 20)
    before = contents(tmp_path)
    with pytest.raises(arena.InputError, match=name):
        arena.run(CONFIG, out=tmp_path)
    assert contents(tmp_path) == before


def test_someone_elses_database_is_left_alone(tmp_path):
    with closing(sqlite3.connect(tmp_path / "arena.db")) as db:
        db.execute("CREATE TABLE grades (name)")
    before = contents(tmp_path)
    with pytest.raises(arena.InputError, match="not Arena's"):
        arena.run(CONFIG, out=tmp_path)
    assert contents(tmp_path) == before


def test_a_newer_format_is_refused_and_left_alone(tmp_path):
    arena.run(CONFIG, out=tmp_path)
    with closing(sqlite3.connect(tmp_path / "arena.db")) as db:
        db.execute("PRAGMA user_version = 99")
    before = contents(tmp_path)
    for attempt in (lambda: arena.load(tmp_path), lambda: arena.run(CONFIG, out=tmp_path)):
        with pytest.raises(arena.InputError, match="format 99, from a newer Arena"):
            attempt()
    assert contents(tmp_path) == before


def test_report_remakes_what_is_missing_and_keeps_what_was_edited(tmp_path):
    arena.run(CONFIG, out=tmp_path)
    before, untouched = contents(tmp_path), (tmp_path / "pairings.csv").stat().st_ino
    (tmp_path / "games.csv").unlink()
    (tmp_path / "report.md").write_text("my notes")
    assert command("report", tmp_path).returncode == 0
    after = contents(tmp_path)
    assert (after["games.csv"], after["report.md"]) == (before["games.csv"], before["report.md"])
    assert after["report.edited-1.md"] == b"my notes"
    assert (tmp_path / "pairings.csv").stat().st_ino == untouched


def test_results_outlive_their_folder(tmp_path):
    results = arena.run(CONFIG, out=tmp_path / "out")
    shutil.rmtree(tmp_path / "out")
    assert len(results.games) == 4


def test_a_folder_without_a_run_is_bad_input(tmp_path):
    with pytest.raises(arena.InputError, match="not a run folder"):
        arena.load(tmp_path)
    assert not contents(tmp_path)
