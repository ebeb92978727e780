"""A run stored by any release opens, whole. Never remake these folders; add one for each format."""

import csv
import shutil
from pathlib import Path

import pytest

import arena
from arena.store.database import FORMAT
from tests.helpers import command

FORMATS = Path(__file__).parent / "formats"


def rows(path):
    with path.open(encoding="utf-8", newline="") as file:
        return list(csv.DictReader(file))


@pytest.mark.parametrize("version", range(1, FORMAT + 1))
def test_a_stored_run_gives_the_tables_that_it_gave_then(tmp_path, version):
    stored = FORMATS / str(version)
    shutil.copy(stored / "arena.db", tmp_path)
    assert command("report", tmp_path).returncode == 1
    for name in ("games.csv", "standings.csv", "pairings.csv"):
        for then, now in zip(rows(stored / name), rows(tmp_path / name), strict=True):
            for column, cell in then.items():
                if column.startswith("elo") and cell:
                    assert float(now[column]) == pytest.approx(float(cell), abs=1e-3)
                else:
                    assert now[column] == cell
    assert "illegal_move, nowhere" in (tmp_path / "report.html").read_text(encoding="utf-8")


@pytest.mark.parametrize("version", range(1, FORMAT + 1))
def test_the_same_config_still_gives_the_same_ids_and_games(tmp_path, version):
    stored = FORMATS / str(version)
    shutil.copy(stored / "arena.db", tmp_path)
    assert arena.run(stored / "config.yaml", tmp_path).played_now == 0
    afresh = arena.run(stored / "config.yaml").games
    assert list(afresh.moves) == [game["moves"] for game in rows(stored / "games.csv")]
