"""Reading a class as Canvas, Moodle and Gradescope export it. No student's code is run here."""

import csv
import io
import stat
import zipfile
from pathlib import Path

import pytest

from arena.config.agents import read_agents_and_cohort
from arena.config.node import from_python
from arena.core.errors import InputError, Place
from arena.games.mnk import TicTacToe
from arena.interchange.gradebook import write_gradebook
from tests.classes import CANVAS_GRADES, MOODLE_GRADES, zipped

A, B = "# One program.\n", "# Another.\n"


@pytest.fixture(autouse=True)
def own_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("ARENA_CACHE", str(tmp_path / "cache"))


def save(files):
    for name, data in files.items():
        Path(name).parent.mkdir(parents=True, exist_ok=True)
        Path(name).write_bytes(data if isinstance(data, bytes) else data.encode())


class Read:
    """What reading one entry gave."""

    def __init__(self, files=None, grades=None, **entry):
        if files is not None:
            save({"class.zip": zipped(files)})
            entry = {"submissions": "class.zip", "source": "ttt.py"} | entry
        if grades is not None:
            save({"grades.csv": grades})
            entry["roster"] = "grades.csv"
        entry = {"type": "python"} | {key: value for key, value in entry.items() if value}
        agents, self.cohort = read_agents_and_cohort([from_python(entry, Place())], TicTacToe())
        self.agents = {each.name: each for each in agents}
        self.students = {each.name: each for each in self.cohort.students}
        self.warnings = " ".join(self.cohort.warnings)

    @property
    def outcomes(self):
        """Each student's program, or else their status."""
        statuses = {n: "doubt" if s.is_in_doubt else "missing" for n, s in self.students.items()}
        return statuses | {n: a.spec.source.file.path.read_text() for n, a in self.agents.items()}

    def gradebook(self, points):
        file = io.StringIO()
        write_gradebook(file, self.cohort.gradebook, self.students, points, 10)
        return file.getvalue().removeprefix("\ufeff")


def test_canvas_names_are_undone():
    read = Read(
        {
            "lovelaceada_1001_501_ttt-1.py": "import helper\n",
            "lovelaceada_1001_502_helper-2.py": B,
            "lovelaceada_1001_400_helper.py": A,
            "liwei_LATE_1002_503_TTT (2).PY": A,
            "liwei_1003_504_project.zip": zipped({"project/src/ttt.py": B, "__MACOSX/._x": ""}),
            "núñezzoë_1004_505_my_2_tries_3_.py": A,
            "turingalan_1005_text.html": "Sorry",
            "LATE_anon_x7Kq2_506_ttt.py": B,
            "notes.txt": "",
        }
    )
    assert read.outcomes == {
        "lovelaceada (1001)": "import helper\n",
        "liwei (1002)": A,
        "liwei (1003)": B,
        "núñezzoë (1004)": A,
        "turingalan (1005)": "doubt",
        "anon_x7Kq2": B,
    }
    assert {each.id for each in read.students.values() if each.late} == {"1002", "anon_x7Kq2"}
    assert [each.id for each in read.students.values() if each.is_misnamed] == ["1004"]
    (helper,) = read.agents["lovelaceada (1001)"].spec.source.imports
    assert (helper.path.name, helper.path.read_text()) == ("helper.py", B)
    assert list(read.students["lovelaceada (1001)"].unused) == ["helper.py"]
    assert '"notes.txt"' in read.warnings


@pytest.mark.parametrize("wrapper", ["", "Homework 1/"])
@pytest.mark.parametrize("ending", ["_file/", "_file_/", "_file_"])
def test_each_of_moodles_layouts_gives_the_same_class(wrapper, ending):
    files = {
        f"{wrapper}Ada Lovelace_71_assignsubmission{ending}ttt.py": A,
        f"{wrapper}Ada Lovelace_71_assignsubmission_onlinetext/onlinetext.html": "Hello",
        f"{wrapper}Zoe\u0308 Núñez_72_assignsubmission{ending}ttt.py": B,
    }
    read = Read(files, MOODLE_GRADES)
    assert read.outcomes == {
        "Ada Lovelace (71)": A,
        "Zoë Núñez (72)": B,
        "Alan Turing (73)": "missing",
        "Wei Li (74)": "doubt",  # The worksheet says that there is a submission.
    }
    assert [each.late for each in read.students.values()] == [False, True, None, False]


def test_a_moodle_group_shares_its_work_though_its_number_is_also_a_students():
    grades = "Identifier,Full name,Group,Grade\n" + "\n".join(
        f"Participant {row}," for row in ("1,Ada,Red", "2,Bo,Red", "3,Cy,Blue")
    )
    read = Read({"Red_3_assignsubmission_file/ttt.py": A}, grades)
    assert read.outcomes == {"Ada (1)": A, "Bo (2)": A, "Cy (3)": "missing"}


def test_moodles_numbers_are_not_taken_for_the_ids_of_another_list():
    grades = "First name,Last name,ID number\nAda,Lovelace,72\nBo,May,71\n"
    read = Read({"Ada Lovelace_71_assignsubmission_file/ttt.py": A}, grades)
    assert read.outcomes == {"Ada Lovelace (72)": A, "Bo May (71)": "missing"}


def test_the_other_members_of_a_canvas_group_get_no_zero():
    read = Read({"teamred_1001_501_ttt.py": A}, CANVAS_GRADES)
    assert set(read.outcomes.values()) == {A, "doubt"}


def test_gradescopes_folders_are_named_from_its_list():
    listing = (
        "submission_5:\n  :submitters:\n  - :name: Ada L\n    :sid: '007'\n"
        "  - :name: Bo M\n    :sid:\n    :email: bo@example.edu\n"
        "  :created_at: 2026-04-26 17:34:00.861687000 Z\n"
    )
    grades = (
        "First Name,Last Name,SID,Email,Total Score,Max Points,Status,Lateness (H:M:S)\n"
        "Ada,L,007,ada@example.edu,,10.0,Ungraded,00:00:00\n"
        "Bo,M,,bo@example.edu,,10.0,Ungraded,01:30:00\n"
        "Cy,N,9,cy@example.edu,,10.0,Missing\n"
    )
    files = {"export/submission_metadata.yml": listing, "export/submission_5/ttt.py": A}
    read = Read(files, grades)
    assert read.outcomes == {"Ada L (007)": A, "Bo M (bo@example.edu)": A, "Cy N (9)": "missing"}
    assert [each.late for each in read.students.values()] == [False, True, None]
    assert "Ada,L,007,ada@example.edu,7.5,10.0" in read.gradebook({"Ada L (007)": 7.5})


def test_bad_files_cost_only_their_student_and_nothing_is_guessed(tmp_path):
    nested = zipped({"ttt.py": A})
    for _ in range(3):
        nested = zipped({"inner.zip": nested})
    link = zipfile.ZipInfo("link/data.txt")
    link.external_attr = stat.S_IFLNK << 16
    doubts = {
        "big/a.zip": (zipped({"ttt.py": A, "zeros": bytes(101 * 2**20)}), "100 MB"),
        "many/a.zip": (zipped({f"{n}.txt": "" for n in range(2001)}), "2,000 files"),
        "deep/a.zip": (nested, "nested more than 3"),
        "up/a.zip": (zipped({"ttt.py": A, "../../escaped.py": A}), "leads out"),
        "root/a.zip": (zipped({"ttt.py": A, f"{tmp_path}/escaped.py": A}), "leads out"),
        "outer/../escaped.py": (A, "leads out"),
        "cut/a.zip": (zipped({"ttt.py": A})[:40], "damaged"),
        "two/a.zip": (zipped({"ttt.py": A, "old/ttt.py": B}), "more than one file"),
        "copy/a.zip": (zipped({"ttt.py": A, "ttt (2).py": B}), "more than one file"),
        "other/a.zip": (zipped({"one.py": A, "two.py": B}), "any of these"),
        "clash/a.zip": (zipped({"ttt.py": A, "a": "", "a/b": ""}), "cannot be saved"),
        "line/a.zip": (zipped({"a\nb/ttt.py": A}), "not allowed"),
        "essay/ttt.pdf": ("", 'only "ttt.pdf"'),
    }
    fine = {
        "link/ttt.py": A,
        link: "../../grades.csv",
        "same/ttt.py": A,
        "same/ttt (1).py": A,
        "same/.venv/lib/ttt.py": B,
        "windows.zip": zipped({"hw\\ttt.py": B}),
        "empty/": "",
    }
    read = Read({name: data for name, (data, _) in doubts.items()} | fine)
    expected = {"link": A, "same": A, "windows": B, "empty": "missing"}
    for path, (_, cause) in doubts.items():
        expected[name := path.partition("/")[0]] = "doubt"
        assert cause in read.students[name].problem
    assert read.outcomes == expected
    assert list(read.students["link"].unused) == ["data.txt"]
    assert list(read.students["same"].unused) == [".venv"]
    assert not list(tmp_path.rglob("escaped.py"))


def test_the_courses_files_are_put_beside_each_students_in_place_of_their_own():
    save({"handout/board.py": B, "handout/data/book.txt": "a1"})
    files = {"ada/hw/ttt.py": "import board\n", "ada/hw/board.py": A, "bo/mine.py": A}
    save({"class.zip": zipped(files | {"bo/board.py": B})})
    read = Read(submissions="class.zip", source="ttt.py")
    assert read.outcomes["bo"] == "doubt"
    entry = {"type": "python", "submissions": "class.zip", "source": "ttt.py"}
    entry["files"] = ["handout/board.py", "handout/data"]
    (ada, bo), cohort = read_agents_and_cohort([from_python(entry, Place())], TicTacToe())
    assert [each.path.read_text() for each in ada.spec.source.imports] == [B]
    assert (bo.home / "data/book.txt").read_text() == "a1"
    assert list(cohort.students[0].unused) == ["hw/board.py"]


@pytest.mark.parametrize("pattern", ["class/*.py", "class/*_ttt.py", "class/*ttt*.py"])
def test_a_wildcard_loses_nobody_among_canvass_files(pattern):
    save(
        {
            "class/ada_1001_5001_ttt.py": A,
            "class/ada_1001_5002_helper.py": B,
            "class/bo_LATE_1002_5003_ttt-1.py": B,
            "class/cy_1003_5004_work.zip": zipped({"ttt.py": A}),
        }
    )
    assert Read(source=pattern).outcomes == {"ada (1001)": A, "bo (1002)": B, "cy (1003)": A}


def test_a_wildcard_does_not_guess_which_of_everyones_two_files_to_run():
    save({f"ada_1001_500{n}_{name}.py": A for n, name in enumerate(["helper", "ttt"])})
    with pytest.raises(InputError, match=r"Say which to run, of helper\.py and ttt\.py"):
        Read(source="*.py")


def test_a_wildcard_gives_a_class_of_heuristics_and_names_what_it_cannot_use():
    save({"class/ada/score.py": A, "class/bo/notes.txt": "", "class/cy.zip": zipped({})})
    read = Read(name="h", type="minimax", depth=2, heuristic="class/*/score.py:score")
    (ada,) = read.agents.values()
    assert (ada.name, ada.spec.heuristic.attribute, ada.home.name) == ("h/ada", "score", "ada")
    assert list(read.students["h/bo"].unused) == ["notes.txt"]
    assert read.students["h/cy"].is_in_doubt


def test_folders_are_matched_by_name_or_login_and_a_shared_name_is_in_doubt():
    grades = "Name,Email\n" + "\n".join(
        ['"Núñez, Zoë",zn@x.edu', "Ada L,al9@x.edu", "Wei Li,w1@x.edu", "Wei Li,w2@x.edu"]
    )
    read = Read({"zoe_nunez/ttt.py": A, "AL9/ttt.py": A, "Wei Li/ttt.py": B}, grades)
    rows = read.gradebook({"zoe_nunez": 1, "AL9": 2, "Wei Li": 3}).splitlines()
    assert [row.rpartition(",")[2] for row in rows] == ["Arena", "1", "2", "", ""]
    assert read.outcomes["Wei Li (w1@x.edu)"] == "doubt"
    assert "1 submission" in read.warnings


@pytest.mark.parametrize(("delimiter", "encoding"), [(",", "utf-8-sig"), (";", "cp1252")])
def test_the_gradebook_changes_only_in_the_assignments_column(delimiter, encoding):
    def saved(rows):
        file = io.StringIO()
        csv.writer(file, delimiter=delimiter, lineterminator="\n").writerows(rows)
        return file.getvalue().replace(".00", ",00" if delimiter == ";" else ".00")

    rows = list(csv.reader(io.StringIO(CANVAS_GRADES)))
    files = {"lovelaceada_1001_501_ttt.py": A}
    read = Read(files, saved(rows).encode(encoding), assignment="tic-tac-toe")
    points = dict.fromkeys(read.students, 0) | {"Lovelace, Ada (1001)": 7.5}
    for row, cell in zip(rows[3:], ["7.5", "0", "0", "0", "EX", "0"], strict=True):
        row[6] = cell.replace(".", "," if delimiter == ";" else ".")
    rows[-1][0] = "'=1+1"
    assert read.gradebook(points) == saved(rows)


def test_a_gradebook_that_has_been_through_other_tools_lists_the_same_students():
    files = {"lovelaceada_1001_501_ttt.py": A}
    rows = CANVAS_GRADES.replace("1001", "1001.0").replace(", Ada", ",\xa0Ada").splitlines()
    edited = io.StringIO("Marks for this term\n\n")
    edited.seek(0, io.SEEK_END)
    csv.writer(edited).writerows(row[::-1] for row in csv.reader(rows))
    assert Read(files, edited.getvalue()).outcomes == Read(files, CANVAS_GRADES).outcomes


@pytest.mark.parametrize(
    ("file", "grades", "added"),
    [
        ("lovelaceada_1001_501_ttt.py", CANVAS_GRADES, "Checked on Monday,,,,,31\nTotal"),
        ("Ada Lovelace_71_assignsubmission_file/ttt.py", MOODLE_GRADES, "Mittelwert\n,Total"),
        ("ada/ttt.py", "Name,Login\nAda L,ada\nMax,\nSum,sum1\n", "Class average:\n,TOTAL"),
    ],
    ids=["canvas", "moodle", "other"],
)
def test_a_row_that_the_teacher_added_is_kept_and_is_no_student(file, grades, added):
    plain, read = Read({file: A}, grades), Read({file: A}, grades + added)
    assert read.outcomes == plain.outcomes
    before, after = (each.gradebook(dict.fromkeys(each.students, 7)) for each in (plain, read))
    assert after.startswith(before)
    assert [row.rstrip(",") for row in after[len(before) :].splitlines()] == added.splitlines()


def test_a_list_in_a_cell_is_not_taken_for_a_decimal_comma():
    grades = CANVAS_GRADES.replace("ada,AI", 'ada,"1,2"')
    read = Read({"lovelaceada_1001_501_ttt.py": A}, grades, assignment="Tic-tac-toe")
    assert "18.00,7.5,90.00" in read.gradebook({"Lovelace, Ada (1001)": 7.5})


def test_a_name_that_is_a_number_is_not_taken_for_canvass_id():
    named = Read({"11_1006_501_ttt.py": A, "liwei_1002_502_2_ttt.py": B})
    assert named.outcomes == {"11 (1006)": A, "liwei (1002)": B}
    anonymous = Read({"1006_501_ttt.py": A, "1002_502_2_ttt.py": B})
    assert anonymous.outcomes == {"1006": A, "1002": B}


def test_with_no_assignment_named_canvas_gets_a_new_column():
    read = Read({"lovelaceada_1001_501_ttt.py": A}, CANVAS_GRADES)
    rows = list(csv.reader(io.StringIO(read.gradebook({"Lovelace, Ada (1001)": 4}))))
    assert [row[-1] for row in rows[:4]] == ["Arena", "", "10", "4"]
    assert '"assignment"' in read.warnings


@pytest.mark.parametrize(
    ("entry", "message"),
    [
        ({"submissions": "nowhere.zip"}, "there is no zip or folder"),
        ({"submissions": "grades.csv"}, "is damaged, or is not a zip"),
        ({"source": None}, "say which file each student hands in"),
        ({"source": "*/ttt.py"}, "just the name of the file"),
        ({"assignment": "Tic-tac-to"}, 'Did you mean "Tic-tac-toe"'),
        ({"grades": "Name\nBo\n"}, "none of the submissions"),
        ({"grades": "a,b\n1,2\n"}, "no column of students"),
        ({"grades": "Student,ID\nLovelace, Ada,1001\n"}, "row 2 has more cells"),
        ({"sweep": {"fresh": [True, False]}}, "several marks"),
    ],
)
def test_a_mistake_in_the_entry_is_named(entry, message):
    with pytest.raises(InputError, match=message):
        Read({"lovelaceada_1001_501_ttt.py": A}, **{"grades": CANVAS_GRADES} | entry)
