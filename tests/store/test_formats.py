"""A run stored by any release opens, whole. Never remake these folders; add one for each format."""

import csv
import shutil
import sqlite3
import subprocess
import sys
from contextlib import closing
from pathlib import Path

import pytest

import arena
from arena.api.runs import report
from arena.store.database import FORMAT, connect, connect_in_memory, migrate
from tests.helpers import repeatable

FORMATS = Path(__file__).parent / "formats"


def rows(path):
    with path.open(encoding="utf-8", newline="") as file:
        return list(csv.DictReader(file))


@pytest.mark.parametrize("version", range(1, FORMAT + 1))
def test_a_stored_run_gives_the_tables_that_it_gave_then(tmp_path, version):
    stored = FORMATS / str(version)
    shutil.copy(stored / "arena.db", tmp_path)
    assert not report(tmp_path).passed
    for name in ("games.csv", "standings.csv", "pairings.csv"):
        for then, now in zip(rows(stored / name), rows(tmp_path / name), strict=True):
            for column, cell in then.items():
                if version < 3 and name == "standings.csv" and column in ("elo_low", "elo_high"):
                    # From its two openings, that release gave intervals of thousands of Elo.
                    assert float(then["elo_low"]) < float(now[column]) < float(then["elo_high"])
                elif column.startswith("elo") and cell:
                    assert float(now[column]) == pytest.approx(float(cell), abs=1e-3)
                else:
                    assert now[column] == cell
    assert "illegal_move, nowhere" in (tmp_path / "report.html").read_text(encoding="utf-8")


@pytest.mark.parametrize("version", range(1, FORMAT + 1))
@pytest.mark.slow
def test_the_same_config_still_gives_the_same_ids(tmp_path, version):
    stored = FORMATS / str(version)
    shutil.copy(stored / "arena.db", tmp_path)
    assert arena.run(stored / "config.yaml", tmp_path, workers=1).played_now == 0


@pytest.mark.slow
def test_the_same_config_still_gives_the_same_games():
    """Every format's folder was played from the same agents and seed."""
    afresh = arena.run(FORMATS / str(FORMAT) / "config.yaml", workers=1).games
    for version in range(1, FORMAT + 1):
        stored = rows(FORMATS / str(version) / "games.csv")
        assert list(afresh.moves) == [game["moves"] for game in stored]


def stored_format(folder):
    with closing(sqlite3.connect(folder / "arena.db")) as store:
        return store.execute("PRAGMA user_version").fetchone()[0]


@pytest.mark.slow
def test_format_1_is_migrated_only_by_a_run_and_its_moves_have_no_figures(tmp_path):
    shutil.copy(FORMATS / "1/arena.db", tmp_path)
    before = arena.load(tmp_path)
    assert (tmp_path / "arena.db").read_bytes() == (FORMATS / "1/arena.db").read_bytes()
    assert before.moves[["seconds", "nodes", "depth", "score"]].isna().all(axis=None)
    joined = before.moves.merge(before.games, on="game_id")
    assert joined.agent.equals(joined["first"].where(joined.ply % 2 == 1, joined.second))
    report(tmp_path)
    assert stored_format(tmp_path) == 1

    after = arena.run(FORMATS / "1/config.yaml", tmp_path, workers=1, replay="=1+1")
    assert (stored_format(tmp_path), repeatable(after)) == (FORMAT, repeatable(before))
    assert 0 < after.moves.seconds.count() < len(after.moves)


@pytest.mark.slow
def test_a_kill_in_mid_migration_leaves_format_1_whole(tmp_path):
    shutil.copy(FORMATS / "1/arena.db", tmp_path)
    script = """
import os, pathlib, sys
from arena.store import database
with database.connect(pathlib.Path(sys.argv[1]), writing=True) as connection:
    connection.set_trace_callback(lambda statement: "COMMIT" in statement and os._exit(9))
    database.migrate(connection)
"""
    assert subprocess.run([sys.executable, "-c", script, tmp_path / "arena.db"]).returncode == 9
    assert (len(arena.load(tmp_path).games), stored_format(tmp_path)) == (24, 1)
    assert arena.run(FORMATS / "1/config.yaml", tmp_path, workers=1).played_now == 0


def test_format_2_keeps_each_moves_figures(tmp_path):
    shutil.copy(FORMATS / "2/arena.db", tmp_path)
    report(tmp_path, moves=tmp_path / "moves.csv")
    assert rows(tmp_path / "moves.csv") == rows(FORMATS / "2/moves.csv")


def test_format_4_keeps_what_an_agent_reported(tmp_path):
    shutil.copy(FORMATS / "4/arena.db", tmp_path)
    replies = arena.load(tmp_path).moves.dropna(subset="text")[["agent", "cost", "text"]]
    assert replies.values.tolist() == [["broken", 0.25, "I resign.\nMove: nowhere"]] * 12


@pytest.mark.parametrize("version", [1, 2, 3])
def test_a_migrated_store_has_the_columns_of_a_new_one_and_all_its_games(tmp_path, version):
    shutil.copy(FORMATS / f"{version}/arena.db", tmp_path)
    before = arena.load(tmp_path).games
    query = """SELECT tables.name, columns.name, columns.type, cid
        FROM sqlite_master AS tables, pragma_table_info(tables.name) AS columns"""
    with connect(tmp_path / "arena.db", writing=True) as old, closing(connect_in_memory()) as new:
        migrate(old)
        assert sorted(old.execute(query)) == sorted(new.execute(query))
    assert arena.load(tmp_path).games.equals(before)


def test_the_files_that_an_older_release_wrote_are_remade(tmp_path):
    for name in ("arena.db", "games.csv"):
        shutil.copy(FORMATS / "1" / name, tmp_path)
    report(tmp_path)
    assert {game["round"] for game in rows(tmp_path / "games.csv")} == {"1"}
    assert not [*tmp_path.glob("*edited*")]


def test_a_run_whose_ids_came_from_crlf_bytes_opens_whole(tmp_path):
    shutil.copy(FORMATS / "1-crlf/arena.db", tmp_path)
    stored = arena.load(tmp_path)
    assert (len(stored.games), list(stored.standings.games)) == (6, [6, 6])
    report(tmp_path)
    assert [game["game_id"] for game in rows(tmp_path / "games.csv")] == list(stored.games.game_id)


@pytest.mark.slow
def test_a_run_whose_ids_came_from_crlf_bytes_is_played_again_once(tmp_path):
    shutil.copytree(FORMATS / "1-crlf", folder := tmp_path / "run")
    assert arena.run(folder / "config.yaml", folder, workers=1).played_now == 6
    for source in folder.glob("*.py"):
        source.write_bytes(source.read_bytes().replace(b"\r\n", b"\n"))
    assert arena.run(folder / "config.yaml", folder, workers=1).played_now == 0
