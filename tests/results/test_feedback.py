"""Each student gets their own feedback, which says why points were lost and gives nothing away."""

import contextlib
import csv
import html
import json
import shutil
import sqlite3
from pathlib import PurePosixPath, PureWindowsPath

import pytest

import arena
from arena.api.runs import report
from arena.core.agent import Log
from arena.core.expectation import Expectation, Inspection
from arena.core.file_names import distinct_stems
from arena.core.private_paths import hide_folders
from arena.results.checks import Check, marks_from
from arena.stats.tally import Tally
from arena.store.logs import Logs
from tests.helpers import command

SMALL_GAME = "mnk:rows=2,columns=3,k=3"


def marking(agents, *expect, **keys):
    config = {"game": "tic-tac-toe", "games_per_pair": 2, "format": "gauntlet", **keys}
    expect = [{"agent": "[!r]*", "points": 1, **each} for each in expect]
    return config | {"agents": [*agents, "random"], "challengers": "random", "expect": expect}


def marks_in(folder):
    with (folder / "marks.csv").open(encoding="utf-8") as file:
        return {row["agent"]: row for row in csv.DictReader(file)}


def test_each_student_has_a_file_of_their_own_and_the_marks_name_it(tmp_path):
    names = ["a:b", "a?b", "a_b", "a_b_", "Zoë", "zoë", "x" * 60 + "1", "x" * 60 + "2"]
    agents = [{"name": name, "type": "random"} for name in names]
    arena.run(marking(agents, {"max_forfeits": 0}), tmp_path, workers=1)
    files = {name: row["feedback"] for name, row in marks_in(tmp_path).items()}
    assert (files["a_b"], files["a_b_"]) == ("feedback/a_b.html", "feedback/a_b_.html")
    assert len({file.lower() for file in files.values()}) == len(names)
    for name in names:
        assert f"<h1>{name}: " in (tmp_path / files[name]).read_text("utf-8")


def test_names_that_differ_only_in_the_form_of_an_accent_are_one_file_on_a_mac():
    assert distinct_stems(["\xe9", "e\u0301"], str) == {"e\u0301": "e\u0301", "\xe9": "\xe9_"}


def test_an_empty_folder_does_not_take_the_marks_of_a_student_with_the_same_name(tmp_path, write):
    write("class/Zo\xeb/a.py", "def choose(position, context): ...")
    write("class/Zoe\u0308/essay.txt", "")
    if len([*(tmp_path / "class").iterdir()]) == 1:
        pytest.skip("on this disk the two names are one folder")
    with pytest.raises(arena.InputError, match="both an agent and a folder"):
        arena.run(marking([f"{tmp_path}/class/*/a.py"], {"max_forfeits": 0}))


def test_a_name_that_needs_no_change_keeps_its_log(tmp_path):
    logs = Logs(tmp_path, {"a:b": 1, "a-b": 2})
    for name in ("a:b", "a-b"):
        logs.add(name, Log(f"said {name}"))
    said = {path.name: path.read_text()[-8:] for path in (tmp_path / "logs").iterdir()}
    assert said == {"a-b.log": "said a-b", "a-b_.log": "said a:b"}


@pytest.mark.parametrize(
    ("text", "shown"),
    [
        ("No such file: '/home/Dr Who/class/s1/data/w.json'", "No such file: 'data/w.json'"),
        ("/home/Dr Who/class/s1/w.txt not found.", "w.txt not found."),
        ("in /home/Dr Who/class/s1, at once", "in ., at once"),
        ("from 'os' (/opt/My Tools/lib/os.py)", "from 'os' (…/os.py)"),
        ("'/home/Dr Who/class/s10/a.py'", "'…/a.py'"),
        ("'/home/Dr Who/class/s1 b/a.py'", "'…/a.py'"),
        ("['/home/Dr Who/class', '/usr/lib']", "['…', '…']"),
        ("cut short: '/home/Dr Who/cla... (a.py, line 2)", "cut short: '…... (a.py, line 2)"),
        (""""/home/Ann's work/key.txt" or /srv/Ann's work/b.txt""", '"…/key.txt" or …/b.txt'),
        ("at file:///home/who/key.txt", "at file://…/key.txt"),
    ],
)
def test_only_paths_within_the_submission_are_left(text, shown):
    assert hide_folders(text, PurePosixPath("/home/Dr Who/class/s1")) == shown


def test_paths_of_windows_are_hidden_too():
    text = r"'C:\\Users\\who\\s1\\w.json', or D:\keys\all.txt"
    assert hide_folders(text, PureWindowsPath(r"C:\Users\who\s1")) == "'w.json', or …/all.txt"


@pytest.mark.parametrize(
    "text",
    ['In "XOX/O.X/..O"', '".../.../..."', "return (a + b)/2 / n // 3", "https://example.org/a/b"],
)
def test_what_only_looks_like_a_path_is_left_alone(text):
    assert hide_folders(text, PurePosixPath("/class/s1")) == text


@pytest.mark.slow
def test_feedback_names_none_of_the_markers_folders(tmp_path, write, interpreted):
    folder = "the marker's " + "secret" * 8
    opening = "open(__import__('os').path.abspath('data/w.json'))"
    write(f"{folder}/s1/a.py", f"def choose(position, context):\n    {opening}")
    write(f"{folder}/s2/a.py", opening)
    write(f"{folder}/s3/a.py", "from json import nothing")
    write(f"{folder}/s4/a.py", "from helper import nothing")
    write(f"{folder}/s4/helper.py", "")
    wishes = {"max_forfeits": 0}, {"never_loses": True}, {"max_blunders": 0}
    config = marking([f"{tmp_path}/{folder}/*/a.py"], *wishes, game=SMALL_GAME)
    arena.run(config, tmp_path / "out", workers=1)
    said = {path.name: path.read_text("utf-8") for path in (tmp_path / "out/feedback").iterdir()}
    assert len(said) == 8
    for text in said.values():
        text = "".join(html.unescape(text).replace("\\n", "").split())
        assert not any(word in text for word in (tmp_path.name, "secret", "/lib/"))
    assert "'data/w.json'" in json.loads(said["s1.json"])["output"]
    assert "(helper.py)" in said["s4.html"]


@pytest.mark.parametrize(
    ("key", "limit", "status"),
    [
        ("min_score", 0.5, "timeout"),
        ("min_score", 0.8, "marked"),
        ("min_score", 0.3, "marked"),
        ("max_losses", 3, "timeout"),
        ("max_losses", 2, "marked"),
        ("max_forfeits", 1, "timeout"),
        ("max_forfeits", 0, "marked"),
    ],
)
def test_the_status_is_timeout_only_where_timeouts_could_have_cost_the_points(key, limit, status):
    expected, tally = Expectation("s", None, ("r",), key, limit, points=1), Tally(3, 0, 7, 5)
    (mark,) = marks_from([Check.of_games(expected, tally, True, None, timeouts=4)], [])
    assert mark.status == status


@pytest.mark.parametrize("key", ["max_blunders", "min_horizon"])
@pytest.mark.parametrize(("timeouts", "status"), [(9, "timeout"), (0, "marked")])
def test_timeouts_in_an_exam_are_told_from_crashes(key, timeouts, status):
    seen = Inspection(blunders=0, forfeits=9, timeouts=timeouts)
    (mark,) = marks_from([Check.of_inspection(Expectation("s", None, (), key, 1, 0, 1), seen)], [])
    assert mark.status == status


@pytest.mark.slow
def test_a_mark_lost_to_slowness_says_so_everywhere(tmp_path, write, interpreted):
    write("class/slow.py", "import time\ndef choose(position, context): time.sleep(60)")
    write("class/wrong.py", "def choose(position, context): return 'z9'")
    wishes = {"min_score": 0.5}, {"never_loses": True}, {"max_blunders": 0}
    game = "mnk:rows=1,columns=3,k=2"  # The agent hangs in each of its ten positions.
    config = marking([f"{tmp_path}/class/*.py"], *wishes, game=game, limits={"watchdog": 0.1})
    results, out = arena.run(config, tmp_path / "out", workers=1), tmp_path / "out"
    assert list(results.marks.status) == ["timeout", "marked"]
    assert [row["status"] for row in marks_in(out).values()] == ["timeout", "marked"]
    assert any("lost to timeouts by slow." in warning for warning in results.warnings)
    for name, times in (("slow.html", 3), ("slow.json", 3), ("wrong.html", 0)):
        assert (out / "feedback" / name).read_text("utf-8").count("answer in time") == times


@pytest.mark.slow
def test_feedback_draws_from_stored_data_the_boards_that_verify_prints(tmp_path, interpreted):
    game, agent = "mnk:rows=2,columns=3,k=2", "minimax:depth=1,heuristic=zero,tie_break=first"
    arena.run(marking([agent], {"never_loses": True}, game=game), tmp_path, workers=1)
    with contextlib.closing(sqlite3.connect(tmp_path / "arena.db")) as store:
        (note,) = store.execute("SELECT json FROM notes WHERE name LIKE '%inspection%'").fetchone()
    assert "can lose" not in note
    shutil.rmtree(tmp_path / "feedback")
    report(tmp_path)
    page, gradescope = (path.read_text("utf-8") for path in sorted(tmp_path.glob("feedback/*")))
    printed = command("verify", game, agent).stdout
    assert printed[printed.index("A shortest loss") :].strip() in json.loads(gradescope)["output"]
    verified = page[page.index("Can it lose?") :]
    # Each printed board has its last move in brackets.
    assert verified.count("<svg") == printed.count("[") > 0


@pytest.mark.slow
def test_a_program_that_gives_no_move_gets_its_error_and_no_advice_on_search(tmp_path, write):
    write("class/typo.py", "def choose(position, context)\n    return 1\n")
    write("class/crash.py", "def choose(position, context):\n    return 1 / 0\n")
    write("late.txt", "a1 b1 c1 b2\nb2 a1 c3 a3\n")
    tasks = {"never_loses": True}, {"like": "minimax", "max_work": 1}
    tasks[1]["positions"] = str(tmp_path / "late.txt")
    config = marking([f"{tmp_path}/class/*.py", "minimax"], *tasks)
    arena.run(config, tmp_path / "out", workers=1)
    typo, crash = (
        (tmp_path / f"out/feedback/{name}.html").read_text("utf-8") for name in ("typo", "crash")
    )
    assert typo.count("SyntaxError") == 1
    assert typo.index("SyntaxError") < typo.index("✗ 0 of 1")
    assert crash.count("forfeited in 2 positions") == 1
    assert "how deep it searches" not in typo + crash
