import csv
from collections import Counter

import pandas as pd
import pytest
from wcwidth import wcswidth

import arena

pytestmark = pytest.mark.slow

NAMES = ["NA", "null", "007", "Zoë", "=1+1", "<b>a|b</b>", "名前" * 20, "very-" * 20 + "long"]


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    out = tmp_path_factory.mktemp("run")
    agents = [{"name": name, "type": "random"} for name in NAMES]
    expect = [
        {"agent": "NA", "max_losses": 0},
        {"agent": "007", "against": "null", "min_score": 0.1},
    ]
    config = {"game": "mnk", "games_per_pair": 40, "agents": agents, "expect": expect}
    arena.run(config, out, workers=1)
    return out


def test_the_tables_agree_with_a_count_of_the_games(folder):
    results, counts = arena.load(folder), Counter()
    for game in results.games.itertuples():
        for seat, agent, opponent in (
            ("first", game.first, game.second),
            ("second", game.second, game.first),
        ):
            kind = "draws" if game.result == "draw" else "wins" if game.result == seat else "losses"
            counts[agent, kind] += 1
            counts[agent, opponent, kind] += 1
    kinds = ("wins", "draws", "losses")
    for row in results.standings.itertuples():
        assert [row.wins, row.draws, row.losses] == [counts[row.agent, kind] for kind in kinds]
        assert row.score == (row.wins + row.draws / 2) / 280
    assert len(results.pairings) == 56
    for row in results.pairings.itertuples():
        expected = [counts[row.agent, row.opponent, kind] for kind in kinds]
        assert [row.wins, row.draws, row.losses] == expected
        assert results.crosstable.loc[row.agent, row.opponent] == "–".join(map(str, expected))
    assert results.crosstable.loc["NA", "NA"] is pd.NA
    assert results.standings.score.is_monotonic_decreasing
    assert results.expectations.actual[0] == counts["NA", "losses"]
    assert (list(results.expectations.passed), results.passed) == ([False, True], False)


def test_names_survive_as_text(folder):
    results = arena.load(folder)
    assert set(results.standings.agent) == set(results.games["first"]) == set(NAMES)


@pytest.mark.parametrize("name", ["games.csv", "standings.csv", "pairings.csv"])
def test_no_cell_is_a_formula(folder, name):
    with open(folder / name, encoding="utf-8", newline="") as file:
        cells = {cell for row in csv.reader(file) for cell in row}
    assert {"'=1+1", "NA", "007", "Zoë"} <= cells
    assert "=1+1" not in cells


def test_games_csv_has_the_documented_columns(folder):
    assert (folder / "games.csv").read_text(encoding="utf-8").partition("\n")[0] == (
        "game_id,first,second,result,termination,detail,start,moves,opening_plies,plies,"
        "first_seconds,second_seconds,first_nodes,second_nodes,round"
    )


def test_no_name_is_markup(folder):
    markdown = (folder / "report.md").read_text(encoding="utf-8")
    assert r"&lt;b&gt;a\|b&lt;/b&gt;" in markdown
    assert "<b>" not in markdown


def test_eight_agents_fit_eighty_columns(folder):
    results = arena.load(folder)
    shown = repr(results)
    assert max(map(wcswidth, shown.splitlines())) <= 80
    assert any("#1" in line and "#8" in line for line in shown.splitlines())
    assert all(cell in shown for cell in results.crosstable.stack().dropna())


def test_a_crosstable_too_wide_to_squeeze_takes_two_blocks():
    agents = [{"name": letter * 41, "type": "random"} for letter in "abcdefgh"]
    results = arena.run({"game": "tic-tac-toe", "games_per_pair": 400, "agents": agents}, workers=1)
    lines = repr(results).splitlines()
    assert max(map(len, lines)) <= 80
    headers = [line.split()[1:] for line in lines if line.startswith("agent ") and "#" in line]
    assert (len(headers), headers[0][0], headers[1][-1]) == (2, "#1", "#8")
    assert all(cell in "".join(lines) for cell in results.crosstable.stack().dropna())


def test_repeated_games_are_pointed_out():
    agents = [f"minimax:depth={depth},tie_break=first" for depth in (2, 4)]
    config = {"game": "connect-four", "agents": agents}
    results = arena.run(config, workers=1)
    assert list(results.pairings.distinct_games) == [2, 2]
    assert "2 distinct games" in results.warnings[0]
    assert "openings" in results.warnings[0]
    assert not arena.run(config | {"openings": {"plies": 3}}, workers=1).warnings


def test_a_notebook_shows_the_standings_as_text(folder):
    shown = arena.load(folder)._repr_html_()
    assert ("&lt;b&gt;a|b" in shown, "<b>" in shown, "losses" in shown) == (True, False, True)
