"""Marking a class from the zip that a course's site gives to the file that it takes back."""

import csv
import sys

import pytest

import arena
from tests.classes import CANVAS_GRADES, MOODLE_GRADES, zipped
from tests.helpers import command, json_of

pytestmark = pytest.mark.slow

LEGAL = "def choose(position, context):\n    return position.legal_moves()[0]\n"
WITH_HELPER = "from helper import choose\nassert open('book.txt').read() == 'a1'\n"
CRASHES = "def choose(position, context):\n    return 1 / 0\n"
PROGRAM = """\
import json, sys
assert open("book.txt").read() == "a1"
for line in sys.stdin:
    request = json.loads(line)
    if "legal_moves" in request:
        print(json.dumps({"move": request["legal_moves"][0]}), flush=True)
"""


def mark(folder, files, grades, entry):
    """Mark a zip of these files. Return the run's JSON."""
    (folder / "class.zip").write_bytes(zipped(files))
    (folder / "grades.csv").write_text(grades, encoding="utf-8")
    (folder / "t.yaml").write_text(
        "game: mnk:rows=2,columns=3,k=3\n"
        "games_per_pair: 2\n"
        "format: gauntlet\n"
        "challengers: [s/*]\n"
        f"agents: [{{name: s, submissions: class.zip, roster: grades.csv, {entry}}}, random]\n"
        "expect: [{agent: s/*, max_forfeits: 0, points: 10}]\n"
    )
    return json_of("run", "t.yaml", "--out", "out", "--workers", 1, cwd=folder)


def column(path, heading):
    with path.open(encoding="utf-8-sig", newline="") as file:
        return [row[heading] for row in csv.DictReader(file)]


def test_a_canvas_zip_becomes_its_gradebook_and_a_new_zip_replays_only_what_changed(tmp_path):
    files = {
        "lovelaceada_1001_501_ttt-1.py": WITH_HELPER,
        "lovelaceada_1001_502_helper-1.py": LEGAL,
        "lovelaceada_1001_503_book-1.txt": "a1",
        "lovelaceada_1001_504_report.pdf": "",
        "liwei_LATE_1002_505_ttt.py": CRASHES,
        "liwei_1003_506_work.zip": zipped({"new/ttt.py": LEGAL, "old/ttt.py": CRASHES}),
    }
    entry, out = "type: python, source: ttt.py, assignment: Tic-tac-toe", tmp_path / "out"

    def points():
        return column(out / "gradebook.csv", "Tic-tac-toe (901)")[2:]

    found = mark(tmp_path, files, CANVAS_GRADES, entry)
    assert points() == ["10", "0", "", "0", "EX", "0"]
    statuses = dict(zip(*(column(out / "marks.csv", key) for key in ("id", "status")), strict=True))
    assert statuses == {"1001": "marked", "1002": "marked", "1003": "unrecognised"} | dict.fromkeys(
        ["1004", "1005", "1006"], "missing"
    )
    (unused,) = [each for each in found["warnings"] if each.startswith("Not every file")]
    assert [name for name in ("report", "book", "helper") if name in unused] == ["report"]
    assert unused in arena.load(out).warnings

    del files["liwei_LATE_1002_505_ttt.py"]
    files["liwei_LATE_1002_601_ttt-1.py"] = LEGAL
    assert mark(tmp_path, files, CANVAS_GRADES, entry)["played_now"] == 2
    assert points() == ["10", "10", "", "0", "EX", "0"]

    files["lovelaceada_1001_503_book-1.txt"] = "b2"
    assert mark(tmp_path, files, CANVAS_GRADES, entry)["played_now"] == 2
    assert points()[0] != "10"


def test_marking_again_prints_what_changed_and_who_was_late_but_no_statistics(tmp_path):
    files = {"lovelaceada_1001_501_ttt.py": CRASHES, "liwei_1002_502_ttt.py": LEGAL}
    grades = CANVAS_GRADES + '"Student, Test",1099,,9f8a7b6c5d,AI,,,\n'
    mark(tmp_path, files, grades, "type: python, source: ttt.py, assignment: Tic-tac-toe")
    assert "1099" not in column(tmp_path / "out/marks.csv", "id")
    assert column(tmp_path / "out/gradebook.csv", "Tic-tac-toe (901)")[-1] == ""

    del files["lovelaceada_1001_501_ttt.py"]
    files |= {"lovelaceada_LATE_1001_601_ttt.py": LEGAL, "studenttest_1099_602_ttt.py": LEGAL}
    (tmp_path / "class.zip").write_bytes(zipped(files))
    done = command("run", "t.yaml", "--out", "out", "--workers", 1, cwd=tmp_path)
    assert (
        "2 marks changed since the last marks.csv:\n"
        "  s/Lovelace, Ada (1001): from 0 to 10\n"
        "  s/Student, Test (1099): new, with 10\n"
    ) in done.stderr
    late = [" ".join(line.split()) for line in done.stdout.splitlines() if line.endswith("yes")]
    assert late == ["s/Lovelace, Ada (1001) 10 10 marked yes"]
    assert "Elo" not in done.stdout
    assert "Elo" in (tmp_path / "out/report.md").read_text(encoding="utf-8")


@pytest.mark.parametrize(
    ("entry", "good", "bad"),
    [
        (
            "type: minimax, depth: 1, heuristic: 'w.py:score'",
            "def score(position, me): return 0",
            "(",
        ),
        (f"type: process, source: w.py, command: ['{sys.executable}', w.py]", PROGRAM, "("),
    ],
    ids=["heuristic", "command"],
)
def test_a_moodle_zip_becomes_its_grading_worksheet(tmp_path, entry, good, bad):
    files = {
        "Ada Lovelace_71_assignsubmission_file/w.py": good,
        "Ada Lovelace_71_assignsubmission_file/book.txt": "a1",
        "Zoë Núñez_72_assignsubmission_file/w.py": bad,
    }
    mark(tmp_path, files, MOODLE_GRADES, entry)
    assert column(tmp_path / "out/gradebook.csv", "Grade") == ["10", "0", "0", ""]
    assert column(tmp_path / "out/gradebook.csv", "Last modified (grade)") == ["-"] * 4
