import math
import re

import pytest

import arena
from tests.helpers import command, json_of


@pytest.fixture
def results_file(write):
    """x=1 scores 75% in each seat."""
    rows = ["x=1,old,1-0"] * 300 + ["x=1,old,0-1"] * 100 + ["old,x=1,0-1"] * 300
    return write("r.csv", "\n".join(["white,black,result", *rows, *["old,x=1,1-0"] * 100]))


def test_an_anchor_is_fixed_and_the_doubt_is_all_the_others(results_file):
    new, old = arena.rate(results_file, anchor={"old": 1500}).standings.itertuples()
    error = 400 / math.log(10) / math.sqrt(800 * 0.75 * 0.25)
    assert (old.elo, old.elo_low, old.elo_high) == (1500, 1500, 1500)
    assert new.elo == pytest.approx(1500 + 400 * math.log10(3), abs=1)
    assert new.elo_high - new.elo == pytest.approx(1.96 * error, rel=0.02)


@pytest.mark.slow
def test_the_flag_takes_a_name_with_an_equals_sign(results_file):
    assert json_of("rate", results_file, "--anchor", "x=1=-20")["standings"][0]["elo"] == -20
    refused = command("rate", results_file, "--anchor", "odl=0")
    assert refused.returncode == 2
    assert 'Did you mean "old"?' in refused.stderr


@pytest.mark.parametrize("anchor", [{"nobody": 0}, {"random": "nan"}, {}, "random"])
def test_a_bad_anchor_is_refused(anchor):
    with pytest.raises(arena.InputError, match="anchor"):
        arena.run({"game": "tic-tac-toe", "agents": ["random", "greedy"], "anchor": anchor})


@pytest.mark.slow
def test_the_report_says_which_ratings_the_anchor_does_not_reach(tmp_path):
    agents = [{"name": name, "type": "random"} for name in "abcde"]
    config = {"game": "tictactoe", "format": "swiss", "rounds": 1, "games_per_pair": 2}
    config["agents"] = agents
    resting, playing, *_ = arena.run(config, workers=1).standings.sort_values("games").agent
    warned = arena.run(config | {"anchor": {resting: 900}}, workers=1).warnings
    assert f"The anchor, {resting}, has played no game, so Elo averages 0." in warned
    warned = arena.run(config | {"anchor": {playing: 900}}, tmp_path / "out", workers=1).warnings
    assert not any("The anchor" in each for each in warned)
    assert "each interval in its group" in (tmp_path / "out/report.html").read_text("utf-8")


@pytest.mark.slow
def test_a_new_checkpoint_plays_only_its_own_games_and_joins_the_chart(tmp_path, write):
    agent = "def choose(position, context): return context.rng.choice(position.legal_moves())"
    config = write(
        "run.yaml",
        "{game: tictactoe, games_per_pair: 4, agents: [nets/*.py, random], anchor: {random: 800}}",
    )
    for name in ("step9", "step100"):
        write(f"nets/{name}.py", agent)
    arena.run(config, tmp_path / "out", workers=1)
    write("nets/step10.py", agent)
    results = arena.run(config, tmp_path / "out", workers=1)
    assert results.played_now == 3 * 4
    assert results.standings.set_index("agent").elo["random"] == 800
    page = (tmp_path / "out/report.html").read_text(encoding="utf-8")
    chart = page.partition("Strength along nets/*.py")[2].partition("</svg>")[0]
    first, second, third = sorted(map(float, re.findall(r'<circle[^>]* cx="([\d.]+)"', chart)))
    assert (second - first) / (third - first) == pytest.approx((10 - 9) / (100 - 9), abs=0.002)


@pytest.mark.slow
def test_the_number_in_a_students_name_is_not_charted_as_a_step(tmp_path, write):
    agent = "def choose(position, context): return context.rng.choice(position.legal_moves())"
    for number, name in enumerate(["Al Ng", "Gen Wu"], 101):
        write(f"cup/player-{number}.py", agent)
        write(f"moodle/{name}_{number}_assignsubmission_file/a.py", agent)
    moodle = "{name: student, type: python, submissions: moodle, source: a.py}"
    config = write(
        "run.yaml", f"{{game: tictactoe, games_per_pair: 4, agents: [cup/*.py, {moodle}]}}"
    )
    assert len(arena.run(config, tmp_path / "out", workers=1).standings) == 4
    assert "Strength along" not in (tmp_path / "out/report.html").read_text(encoding="utf-8")
