import os
import shutil
import sqlite3
from contextlib import closing, suppress
from functools import partial
from random import Random

import pytest

import arena
from arena.api.runs import report
from arena.store import database
from arena.store.games import GameStore
from tests.helpers import ROOT, command, start, stored_games, wait_until

CONFIG = {"game": "tic-tac-toe", "games_per_pair": 4, "agents": ["random", "greedy"]}


@pytest.fixture(scope="module")
def finished(tmp_path_factory):
    out = tmp_path_factory.mktemp("finished")
    arena.run(CONFIG, out=out, workers=1)
    return out


@pytest.fixture
def folder(finished, tmp_path):
    """A finished run of `CONFIG` that the test may change."""
    return shutil.copytree(finished, tmp_path / "run")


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


@pytest.mark.parametrize("statements", range(4))
def test_a_store_that_is_created_under_a_reader_is_not_called_foreign(tmp_path, statements):
    path, seen = tmp_path / "arena.db", []

    def create_in_between(statement):
        if len(seen) == statements:
            with closing(sqlite3.connect(path, timeout=0)) as writer, suppress(sqlite3.Error):
                database._create(writer)
        seen.append(statement)

    with closing(sqlite3.connect(path)) as reader:
        reader.set_trace_callback(create_in_between)
        is_new = database._is_new(reader, path)
    assert is_new == (path.stat().st_size == 0)


@pytest.mark.slow
def test_a_newer_format_is_refused_and_left_alone(folder):
    with closing(sqlite3.connect(folder / "arena.db")) as db:
        db.execute("PRAGMA user_version = 99")
    before = contents(folder)
    for attempt in (lambda: arena.load(folder), lambda: arena.run(CONFIG, out=folder)):
        with pytest.raises(arena.InputError, match="format 99, from a newer Arena"):
            attempt()
    assert contents(folder) == before


@pytest.mark.slow
def test_report_remakes_what_is_missing_and_keeps_what_was_edited(folder):
    before, untouched = contents(folder), (folder / "pairings.csv").stat().st_ino
    (folder / "games.csv").unlink()
    (folder / "report.md").write_text("my notes")
    assert command("report", folder).returncode == 0
    after = contents(folder)
    assert (after["games.csv"], after["report.md"]) == (before["games.csv"], before["report.md"])
    assert after["report.edited-1.md"] == b"my notes"
    assert (folder / "pairings.csv").stat().st_ino == untouched


def on_first_game(monkeypatch, action):
    add, pending = GameStore.add, [action]

    def act_and_add(*arguments):
        if pending:
            pending.pop()()
        add(*arguments)

    monkeypatch.setattr(GameStore, "add", act_and_add)


@pytest.mark.slow
def test_the_store_alone_is_whole_though_another_program_has_it_open(tmp_path, monkeypatch):
    with closing(sqlite3.connect(tmp_path / "arena.db")) as other:
        on_first_game(monkeypatch, lambda: other.execute("SELECT * FROM plan").fetchall())
        arena.run(CONFIG, out=tmp_path, workers=1)
        (tmp_path / "copy").mkdir()
        shutil.copy(tmp_path / "arena.db", tmp_path / "copy")
    assert stored_games(tmp_path / "copy") == 4


@pytest.mark.slow
def test_a_query_that_keeps_games_out_of_the_store_is_told_of(tmp_path, monkeypatch, capsys):
    monkeypatch.setattr(database, "READERS_MILLISECONDS", 0)
    with closing(sqlite3.connect(tmp_path / "arena.db")) as other:
        on_first_game(monkeypatch, lambda: other.executescript("BEGIN; SELECT * FROM plan;"))
        arena.run(CONFIG, out=tmp_path, workers=1)
        assert "the latest games are still in arena.db-wal" in capsys.readouterr().err
    assert stored_games(tmp_path) == 4


@pytest.mark.slow
def test_results_outlive_their_folder(tmp_path):
    results = arena.run(CONFIG, out=tmp_path / "out", workers=1)
    shutil.rmtree(tmp_path / "out")
    assert len(results.games) == 4


def test_a_folder_without_a_run_is_bad_input(tmp_path):
    with pytest.raises(arena.InputError, match="not a run folder"):
        arena.load(tmp_path)
    assert not contents(tmp_path)


def damaged_copies(data):
    rng, pages = Random(0), range(0, len(data), 4096)
    yield from (data[:size] for size in (50, 4096, len(data) // 2, len(data) - 1000))
    for at in pages:
        yield from (
            data[:at] + junk + data[at + 4096 :] for junk in (bytes(4096), rng.randbytes(4096))
        )
    yield data.replace(b"secondrules", b"sec\xffndrules").replace(b"firstrules", b"f\xffrstrules")


@pytest.mark.slow
def test_a_damaged_store_is_named_and_left_as_it_is(finished, tmp_path):
    for index, data in enumerate(damaged_copies((finished / "arena.db").read_bytes())):
        (folder := tmp_path / str(index)).mkdir()
        (folder / "arena.db").write_bytes(data)
        for attempt in (arena.load, report, partial(arena.run, CONFIG)):
            with pytest.raises(arena.InputError, match=r"damaged|not Arena's"):
                attempt(folder)
            assert contents(folder) == {"arena.db": data}


@pytest.mark.slow
def test_paths_need_not_be_utf_8(tmp_path, write):
    odd = os.fsdecode(b"caf\xe9")
    write(f"{odd}/{odd}.py", (ROOT / "agents/nim.py").read_text())
    write(f"{odd}/a/{odd}.py", "def choose(position, context): print('hi'); 1 / 0")
    write(f"{odd}/nim.py", (ROOT / "agents/nim.py").read_text())
    config = write(
        f"{odd}/{odd}.yaml", "game: nim.py:Nim\nagents: [a/*.py, random, greedy]\ngames_per_pair: 2"
    )
    match = (
        "match",
        f"{odd}/{odd}.py:Nim",
        f"{odd}/a/{odd}.py",
        "random",
        "--games",
        2,
        "--out",
        odd + "2",
    )
    for words in (
        ("run", config, "--workers", 1),
        ("explain", f"reports/{odd}"),
        match,
        ("report", odd + "2"),
    ):
        done = command(*words, cwd=tmp_path)
        assert (done.returncode, "Traceback" in done.stderr) == (0, False), done.stderr


@pytest.mark.slow
def test_a_reader_sees_one_snapshot_of_a_run_under_way(tmp_path):
    run = start(
        "match", "mnk", "random", "random", "--games", 10**7, "--workers", 1, "--out", tmp_path
    )
    try:
        wait_until(lambda: stored_games(tmp_path))
        results = arena.load(tmp_path)
        wait_until(lambda: stored_games(tmp_path) > results.standings.games[0])
        assert len(results.games) == results.standings.games[0] == results.pairings.games[0]
    finally:
        run.terminate()
        run.communicate()
