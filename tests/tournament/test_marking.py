import csv
import json
import shutil
import textwrap

import pytest

import arena
from arena.games.connect_four import ConnectFour
from tests.helpers import ROOT, command, json_of

pytestmark = pytest.mark.slow

PERFECT = (ROOT / "agents/submissions/negamax.py").read_text()
RANDOM = (
    "import random\ndef choose(position, context): return random.choice(position.legal_moves())"
)
CONFIG = """
    game: mnk:rows=2,columns=3,k=3
    games_per_pair: 6
    agents: [{type: python, source: class/*/a.py, sandbox: false}, random] # s1 counts its loads.
    format: gauntlet
    challengers: [random]
    expect:
    - {agent: "s*", max_forfeits: 0, min_score: 0.01, points: 0.5}
    - {agent: "s*", min_horizon: 1, points: 1}
    - {agent: "s*", max_blunders: 100, points: 2}
    - {agent: "s*", never_loses: true, points: 4}
"""


SUBMISSIONS = {
    "s1/a.py": "open('loads', 'a').write('.')\n" + PERFECT,
    "s1 b/essay.txt": "",
    "s2/a.py": RANDOM,
    "s3<b>/a.py": RANDOM,
    "s4/a.py": "def choose(:",
    "s5/a.py": "def choose(position, context):\n    return 1 / 0",
}


def run_in(folder):
    return json_of("run", "t.yaml", "--out", "out", "--workers", 1, cwd=folder)


@pytest.fixture(scope="module")
def marked_class(tmp_path_factory):
    """The folder of a class that has been marked, and the run's JSON."""
    folder = tmp_path_factory.mktemp("teacher")
    for name, text in SUBMISSIONS.items():
        (path := folder / "class" / name).parent.mkdir(parents=True)
        path.write_text(text)
    (folder / "t.yaml").write_text(textwrap.dedent(CONFIG))
    return folder, run_in(folder)


def test_a_class_is_marked_and_identical_submissions_score_alike(marked_class):
    folder, found = marked_class
    marks = {each["agent"]: each["points"] for each in found["marks"]}
    assert marks == {"s1": 7.5, "s1 b": 0, "s2": 2.5, "s3<b>": 2.5, "s4": 0, "s5": 0}
    twins = [{**row, "agent": ""} for row in found["standings"] if row["agent"] in ("s2", "s3<b>")]
    assert twins[0] == twins[1]
    with (folder / "out/marks.csv").open() as file:
        assert [*csv.reader(file)][2][:4] == ["s1 b", "0.0", "7.5", "missing"]


def test_one_process_serves_both_verify_and_examine(marked_class):
    # It is loaded once to see that it loads, once for both checks, and once for its games.
    assert (marked_class[0] / "class/s1/loads").read_text() == "..."


def test_feedback_is_about_one_submission_alone(marked_class):
    feedback = marked_class[0] / "out/feedback"
    pages = {path.stem: path.read_text() for path in feedback.glob("*.html")}
    assert "SyntaxError" in pages["s4"]
    assert "s3&lt;b&gt;" in pages["s3_b_"]
    assert not any(other in pages["s2"] for other in ("s1", "s3", "s4", "s5"))
    tests = json.loads((feedback / "s2.json").read_text())["tests"]
    assert [(t["score"], t["max_score"]) for t in tests] == [(0.5, 0.5), (0, 1), (2, 2), (0, 4)]
    one, other = ((feedback / f"{name}.json").read_text() for name in ("s1", "s1 b"))
    assert ("missing" in one, "Its folder has no a.py" in other) == (False, True)


def test_a_traceback_in_feedback_names_no_folder_of_the_teachers(marked_class):
    folder, _ = marked_class
    said = json.loads((folder / "out/feedback/s5.json").read_text())["output"]
    assert ('File "a.py", line 2' in said, folder.name in said) == (True, False)


def test_a_second_run_redoes_only_what_changed_and_keeps_the_teachers_edits(
    marked_class, tmp_path, write
):
    shutil.copytree(marked_class[0], tmp_path, dirs_exist_ok=True)
    write("class/s1/loads", "")
    write("class/s2/a.py", PERFECT)
    write("out/feedback/s5.html", "Well done")
    write("out/feedback/notes.txt", "For me")
    for withdrawn in ("s3<b>", "s4", "s5"):
        shutil.rmtree(tmp_path / "class" / withdrawn)
    (tmp_path / "class/s1 b").rename(tmp_path / "class/s6")
    again = run_in(tmp_path)
    assert (again["played_now"], again["marks"][1]["points"]) == (6, 7.5)
    # Once to see that it still loads, and once to see that it still plays as it did.
    assert (tmp_path / "class/s1/loads").read_text() == ".."
    assert json_of("report", tmp_path / "out")["marks"] == again["marks"]
    left = {path.name for path in (tmp_path / "out/feedback").iterdir()}
    current = {f"{name}.{kind}" for name in ("s1", "s2", "s6") for kind in ("html", "json")}
    assert left == current | {"notes.txt", "s5.html"}


def test_a_submission_that_hangs_earns_nothing_and_is_told_why(tmp_path, write, monkeypatch):
    monkeypatch.setattr("arena.analysis.asking.MOST_SECONDS_LOST", 0)
    write("class/s1/a.py", "import time\ndef choose(position, context): time.sleep(100)")
    config = CONFIG.replace("pair: 6", "pair: 2") + "    limits: {watchdog: 0.2}"
    results = arena.run(write("t.yaml", config), out=tmp_path / "out", workers=1)
    assert list(results.marks.points) == [0]
    assert "watchdog" in (tmp_path / "out/feedback/s1.html").read_text()


@pytest.mark.exhaustive
def test_a_horizon_that_the_sample_could_not_show_is_refused(write):
    agents = [{"name": "d1", "type": "minimax", "depth": 1}, "random"]
    config = {"game": "chess", "agents": agents, "expect": [{"agent": "d1", "min_horizon": 6}]}
    with pytest.raises(arena.InputError, match="min_horizon: 6 cannot be tested in chess"):
        arena.run(config, workers=1)
    done = command("check", write("t.yaml", json.dumps(config)))
    assert (done.returncode, "min_horizon: 6 cannot be tested" in done.stderr) == (2, True)


def test_an_agent_that_forfeits_every_game_is_no_rival_for_first_place(write, tmp_path):
    broken = write("s2.py", "def choose(position, context): raise NotImplementedError")
    agents = [{"name": "s1", "type": "minimax", "depth": 9}, broken, "minimax", "greedy", "random"]
    keys = {"format": "gauntlet", "challengers": ["s*"], "games_per_pair": 4}
    results = arena.run({"game": "mnk", "agents": agents, **keys}, tmp_path / "o", workers=1)
    assert results.standings.agent.iloc[-1] == "s2"
    _, findings = (tmp_path / "o/report.md").read_text().split("## Findings")
    assert "s2" not in findings.partition("##")[0]


def test_without_points_the_expectations_of_an_exam_decide_the_run():
    def run(*wishes):
        agents = [{"name": "d2", "type": "minimax", "depth": 2, "heuristic": "zero"}, "random"]
        expect = [{"agent": "d2", **wish} for wish in wishes]
        config = {"game": "mnk", "games_per_pair": 2, "agents": agents, "expect": expect}
        return arena.run(config, workers=1)

    met = run({"max_blunders": 467}, {"min_horizon": 2})
    assert (list(met.expectations.actual), met.passed, len(met.marks)) == ([467, 2], True, 0)
    unmet = run({"max_blunders": 466}, {"min_horizon": 3}, {"never_loses": True})
    assert (list(unmet.expectations.actual), unmet.passed) == ([467, 2, 0], False)
    assert not unmet.expectations.passed.any()


@pytest.mark.parametrize("keys", [{}, {"format": "swiss", "rounds": 3}])
def test_two_that_do_not_load_earn_nothing_from_each_other(tmp_path, write, keys):
    write("b1.py", "def choose(:")
    write("b2.py", "import nothing_of_the_kind\ndef choose(position, context): pass")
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


def first_move(position, context):
    return position.legal_moves()[0]


def marked(game, *expect):
    agents = [first_move, {"name": "careful", "type": "minimax", "depth": 2}]
    entries = [{"agent": "*", **each} for each in expect]
    config = {"game": game, "agents": agents, "games_per_pair": 2, "move_limit": 4}
    return arena.run(config | {"expect": entries}, workers=1)


@pytest.mark.exhaustive
def test_at_go_only_the_agent_that_takes_its_wins_earns_points():
    results = marked("go", {"min_horizon": 1, "points": 5}, {"max_blunders": 10, "points": 1})
    assert list(results.marks.agent) == ["careful", "first_move"]
    assert list(results.marks.points) == [6, 0]


@pytest.mark.exhaustive
def test_checkers_offers_too_few_wins_in_one_to_test_a_horizon_of_one():
    """A capture is forced, so there is hardly a win in one to pass over."""
    with pytest.raises(arena.InputError, match=r"1 cannot be tested in checkers.* one of 2,"):
        marked("checkers", {"min_horizon": 1})


@pytest.mark.parametrize(
    ("wish", "refusal"),
    [
        ({"min_horizon": 41}, "min_horizon: 41 cannot be tested in connect-four.* Ask for one of"),
        ({"max_blunders": 20}, "max_blunders: 20 cannot be tested.* no agent could fail"),
    ],
)
def test_a_limit_that_the_sample_cannot_test_is_refused(wish, refusal, monkeypatch):
    monkeypatch.setattr("arena.analysis.exam.SAMPLE_SIZE", 20)
    monkeypatch.setattr(ConnectFour, "max_nodes", 2_000_000)
    with pytest.raises(arena.InputError, match=refusal):
        marked("connect-four", wish)
