import csv
import json

import pytest

import arena
from tests.helpers import ROOT, command, json_of

pytestmark = pytest.mark.slow

PERFECT = (ROOT / "agents/submissions/negamax.py").read_text()
RANDOM = (
    "import random\ndef choose(position, context): return random.choice(position.legal_moves())"
)
CONFIG = """
    game: mnk:rows=2,columns=3,k=3
    games_per_pair: 6
    agents: [{type: python, source: class/*/a.py}, random]
    format: gauntlet
    challengers: [random]
    limits: {watchdog: 2}
    expect:
    - {agent: "s*", max_forfeits: 0, min_score: 0.01, points: 0.5}
    - {agent: "s*", min_horizon: 1, points: 1}
    - {agent: "s*", max_blunders: 4000, points: 2}
    - {agent: "s*", never_loses: true, points: 4}
"""


def test_a_class_is_marked_and_an_edit_redoes_only_that_submission(tmp_path, write):
    counting = "open('loads', 'a').write('.')\n"
    submissions = {"s1": counting + PERFECT, "s2": RANDOM, "s3<b>": RANDOM, "s4": "def choose(:"}
    submissions["s5"] = "import time\ndef choose(position, context): time.sleep(100)"
    for name, text in submissions.items():
        write(f"class/{name}/a.py", text)
    write("class/s6/essay.txt", "")
    words = "run", write("t.yaml", CONFIG), "--out", tmp_path / "out", "--workers", 1
    found = json_of(*words)
    marks = {each["agent"]: each["points"] for each in found["marks"]}
    assert marks == {"s1": 7.5, "s2": 2.5, "s3<b>": 2.5, "s4": 0, "s5": 0, "s6": 0}
    twins = [{**row, "agent": ""} for row in found["standings"] if row["agent"] in ("s2", "s3<b>")]
    assert twins[0] == twins[1]
    with (tmp_path / "out/marks.csv").open() as file:
        assert [*csv.reader(file)][-1][:4] == ["s6", "0.0", "7.5", "missing"]

    pages = {path.stem: path.read_text() for path in (tmp_path / "out/feedback").glob("*.html")}
    assert ("SyntaxError" in pages["s4"], "watchdog" in pages["s5"]) == (True, True)
    assert "s3&lt;b&gt;" in pages["s3_b_"]
    assert not any(other in pages["s2"] for other in ("s1", "s3", "s4", "s5"))
    gradescope = json.loads((tmp_path / "out/feedback/s2.json").read_text())
    assert [(t["score"], t["max_score"]) for t in gradescope["tests"]] == [
        (0.5, 0.5),
        (0, 1),
        (2, 2),
        (0, 4),
    ]

    write("class/s2/a.py", PERFECT)
    write("class/s1/loads", "")
    again = json_of(*words)
    assert (again["played_now"], again["marks"][1]["points"]) == (6, 7.5)
    # Once to see that it still loads, and once to see that it still plays as it did.
    assert (tmp_path / "class/s1/loads").read_text() == ".."
    assert json_of("report", tmp_path / "out")["marks"] == again["marks"]


def test_feedback_goes_with_its_submission_unless_the_teacher_has_edited_it(tmp_path, write):
    for name in ("s1", "s2", "s3"):
        write(f"class/{name}/a.py", RANDOM)
    config = write("t.yaml", CONFIG.partition('- {agent: "s*", min_horizon')[0])
    arena.run(config, out=tmp_path / "out", workers=1)
    write("out/feedback/s2.html", "Well done")
    write("out/feedback/notes.txt", "For me")
    (tmp_path / "class/s2").rename(tmp_path / "withdrawn")
    (tmp_path / "class/s3").rename(tmp_path / "class/s4")
    arena.run(config, out=tmp_path / "out", workers=1)
    left = sorted(path.name for path in (tmp_path / "out/feedback").iterdir())
    assert left == ["notes.txt", "s1.html", "s1.json", "s2.html", "s4.html", "s4.json"]


def test_feedback_holds_the_warnings_about_that_submission_alone(tmp_path, write):
    write("class/s1/a.py", RANDOM)
    write("class/s1 b/essay.txt", "")
    config = write("t.yaml", CONFIG.partition('- {agent: "s*", min_horizon')[0])
    arena.run(config, out=tmp_path / "out", workers=1)
    one, other = ((tmp_path / f"out/feedback/{n}.json").read_text() for n in ("s1", "s1 b"))
    assert ("missing" in one, "its folder has no a.py" in other) == (False, True)


@pytest.mark.exhaustive
def test_a_horizon_that_the_sample_could_not_show_is_refused(write):
    agents = [{"name": "d1", "type": "minimax", "depth": 1}, "random"]
    config = {"game": "chess", "agents": agents, "expect": [{"agent": "d1", "min_horizon": 6}]}
    with pytest.raises(arena.InputError, match="min_horizon: 6 cannot be tested in chess"):
        arena.run(config, workers=1)
    done = command("check", write("t.yaml", json.dumps(config)))
    assert (done.returncode, "min_horizon: 6 cannot be tested" in done.stderr) == (2, True)


def test_an_agent_that_forfeits_every_game_is_no_rival_for_first_place(write, tmp_path):
    write("class/s1/a.py", PERFECT)
    write("class/s2/a.py", "def choose(position, context): raise NotImplementedError")
    agents = [
        {"type": "python", "source": f"{tmp_path}/class/*/a.py"},
        "minimax",
        "greedy",
        "random",
    ]
    keys = {"format": "gauntlet", "challengers": ["s*"], "games_per_pair": 4}
    found = json_of(
        "run",
        write("t.yaml", json.dumps({"game": "mnk", "agents": agents, **keys})),
        "--out",
        tmp_path / "o",
        "--workers",
        1,
    )
    assert found["standings"][-1]["agent"] == "s2"
    assert "s2" not in (tmp_path / "o/report.md").read_text().partition("##")[0]


def test_a_traceback_in_feedback_names_no_folder_of_the_teachers(tmp_path, write):
    write("class/s1/a.py", "def choose(position, context):\n    return 1 / 0")
    write("class/s2/a.py", RANDOM)
    config = write("t.yaml", CONFIG.partition('- {agent: "s*", max_blunders')[0])
    arena.run(config, out=tmp_path / "out", workers=1)
    said = json.loads((tmp_path / "out/feedback/s1.json").read_text())["output"]
    assert ('File "a.py", line 2' in said, tmp_path.name in said) == (True, False)


@pytest.mark.parametrize(
    ("wish", "actual", "passed"),
    [
        ({"max_blunders": 467}, 467, True),
        ({"max_blunders": 466}, 467, False),
        ({"min_horizon": 2}, 2, True),
        ({"min_horizon": 3}, 2, False),
        ({"never_loses": True}, 0, False),
    ],
)
def test_without_points_the_new_expectations_decide_the_run(wish, actual, passed):
    agents = [{"name": "d2", "type": "minimax", "depth": 2, "heuristic": "zero"}, "random"]
    config = {"game": "mnk", "games_per_pair": 2, "agents": agents}
    results = arena.run({**config, "expect": [{"agent": "d2", **wish}]}, workers=1)
    assert (results.expectations.actual[0], results.passed, len(results.marks)) == (
        actual,
        passed,
        0,
    )


@pytest.mark.parametrize("keys", [{}, {"format": "swiss", "rounds": 3}])
def test_two_that_do_not_load_earn_nothing_from_each_other(tmp_path, write, keys):
    write("b1.py", "def choose(:")
    write("b2.py", "import nothing_of_the_kind")
    agents = ["minimax", f"{tmp_path}/b*.py", "random"]
    expect = [{"agent": "b*", "min_score": 0.1, "points": 10}]
    expect += [] if keys else [{"agent": "b1", "against": "b2", "max_losses": 0, "points": 1}]
    config = {"game": "tic-tac-toe", "games_per_pair": 2, "agents": agents, "expect": expect}
    arena.run(config | keys, tmp_path / "out", workers=1)
    results = arena.load(tmp_path / "out")
    met = results.games[results.games["first"].str.match("b") & results.games.second.str.match("b")]
    assert (len(met), list(results.marks.points)) == (0, [0, 0])
    if "rounds" in keys:
        assert list(results.standings.match_points[2:]) == [0, 0]
