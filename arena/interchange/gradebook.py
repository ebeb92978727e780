"""Reading a class's gradebook, and writing it again with the points filled in.

The headings show where a gradebook came from:

    Canvas      Student, ID, SIS User ID, ..., Section, Homework 1 (4012), ...
    Moodle      Identifier, Full name, Email address, Status, Grade, Maximum Grade, ...
    Gradescope  Name, SID, Email, Total Score, Max Points, Status, Submission ID, ...

Any other table will do, if it has a column of names, ids or email addresses.
"""

import csv
import io
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TextIO

from arena.core.errors import InputError, quote, suggest
from arena.core.messages import counted, listed
from arena.core.text import read_text
from arena.interchange.export import escape_formula
from arena.interchange.students import Gradebook, Student
from arena.interchange.submissions import System

MAX_MEGABYTES = 20
NEW_COLUMN = "Arena"
"""The heading of the column that is added if the gradebook has none for the assignment."""

_ROWS_ABOVE_HEADINGS = 20
_NAMES = ("student", "fullname", "name", "studentname")
_FIRST_NAMES = ("firstname", "givenname")
_LAST_NAMES = ("lastname", "surname", "familyname")
_IDS = ("identifier", "id", "sid", "studentid", "idnumber", "studentnumber", "sisuserid")
_LOGINS = ("sisloginid", "username", "login", "email", "emailaddress")
_SUMMARY = re.compile(r"(class|grand)?(total|sum|count|average|avg|mean|median|minimum|maximum)s?")
"""Matches the label of a row that a teacher has added below the students."""
_CANVAS_ASSIGNMENT = re.compile(r"(?P<title>.*) \(\d+\)")
_MOODLE_PARTICIPANT = re.compile(r"\D*(?P<id>\d+)")
_NUMBER = re.compile(r"[-+]?\d+([.,]\d+)?")

Row = tuple[str, ...]


@dataclass(frozen=True)
class Enrolled:
    """One student's row in a gradebook."""

    row: int
    name: str
    id: str
    numbered_by: System | None
    """Canvas or Moodle, if `id` is the number that it also puts in the names of files."""
    other_ids: tuple[str, ...]
    """Whatever else identifies the student, such as a login or an email address."""
    group: str
    late: bool | None
    has_submitted: bool
    """Whether the gradebook says that the student has handed something in."""
    is_test_student: bool = False
    """Whether this is the account that Canvas makes for a teacher to see a course as a student."""


@dataclass(frozen=True)
class Roster:
    """A gradebook, with the students that it lists."""

    gradebook: Gradebook
    students: tuple[Enrolled, ...]
    warnings: tuple[str, ...]


class _Headings:
    """A table's first row, in which columns are found whatever their case and spacing."""

    def __init__(self, row: Row) -> None:
        self._keys = [_key(cell) for cell in row]

    def find(self, *keys: str) -> int | None:
        """Return the index of the column for the first of `keys` that the table has."""
        return next((self._keys.index(key) for key in keys if key in self._keys), None)

    def cell(self, row: Row, *keys: str) -> str:
        """Return what `row` holds in that column, or "" if there is no such column."""
        index = self.find(*keys)
        return "" if index is None else " ".join(row[index].split())

    @property
    def are_canvas(self) -> bool:
        return self.find("student", "lastname") is not None and {"id", "section"} <= {*self._keys}


def read_roster(path: Path, assignment: str | None) -> Roster:
    """Read a gradebook. `assignment` is the heading of the column for the points, if given."""
    rows, delimiter = _read_table(path)
    headings = _Headings(rows[0])
    maximum_row = next(
        (i for i, row in enumerate(rows) if "pointspossible" in map(_key, row) and i), None
    )
    enrolled = [_enrolled(headings, i, row) for i, row in enumerate(rows) if i and i != maximum_row]
    students = _only_students(enrolled)
    if not students:
        raise InputError(f"{path} lists no students.")
    column = _column_for_points(path, rows, students, assignment)
    warnings = []
    if column is None:
        if headings.are_canvas and not assignment:
            warnings.append(
                f"{path.name} does not show which assignment this is, so the points go in a new "
                f'column, "{NEW_COLUMN}". To fill in one that is there, name it with "assignment".'
            )
        added = [(*rows[0], assignment or NEW_COLUMN), *((*row, "") for row in rows[1:])]
        gradebook = Gradebook(tuple(added), len(rows[0]), delimiter, maximum_row=maximum_row)
        return Roster(gradebook, students, tuple(warnings))
    if filled := sum(_number(rows[each.row][column]) is not None for each in students):
        warnings.append(
            f"{quote(rows[0][column])} in {path.name} already has {counted(filled, 'mark')}. "
            "In gradebook.csv, those of the students whose work was run are replaced."
        )
    maximum = headings.cell(rows[students[0].row], "maximumgrade", "maxpoints")
    if maximum_row:
        maximum = rows[maximum_row][column]
    gradebook = Gradebook(tuple(rows), column, delimiter, _number(maximum))
    return Roster(gradebook, students, tuple(warnings))


def write_gradebook(
    file: TextIO,
    gradebook: Gradebook,
    students: Mapping[str, Student],
    points: Mapping[str, float | None],
    out_of: float,
) -> None:
    """Write the gradebook with each student's `points`, which are given by their agent's name.

    A cell is left as it was if there are no points for it, or if it holds a decision of the
    teacher's: a word such as Canvas's EX for excused, or a mark for work that Arena did not get.
    """
    rows, column = [list(row) for row in gradebook.rows], gradebook.column
    decimal_mark = _decimal_mark(gradebook)

    def spelled(number: float) -> str:
        return f"{number:.6f}".rstrip("0").rstrip(".").replace(".", decimal_mark)

    if gradebook.maximum_row:
        rows[gradebook.maximum_row][column] = spelled(out_of)
    for name, student in students.items():
        if student.row is None or (earned := points.get(name)) is None:
            continue
        before = rows[student.row][column].strip()
        if before in ("", "-") or (_number(before) is not None and not student.problem):
            rows[student.row][column] = spelled(earned)
    file.write("\ufeff")  # Without a byte-order mark, Excel garbles accents.
    writer = csv.writer(file, delimiter=gradebook.delimiter, lineterminator="\n")
    writer.writerows(map(_as_text, row) for row in rows)


def _read_table(path: Path) -> tuple[list[Row], str]:
    """Return a table's rows, from its headings on and all of one length, and its delimiter."""
    if path.suffix.lower() in (".xlsx", ".xls", ".ods"):
        raise InputError(f"{path} is a workbook. Export the gradebook as CSV, or save it as that.")
    lines = io.StringIO(read_text(path, MAX_MEGABYTES)).readlines()
    for start, line in enumerate(lines[:_ROWS_ABOVE_HEADINGS]):
        delimiter = max(",;\t|", key=line.count)
        try:
            first = _Headings(tuple(next(csv.reader([line], delimiter=delimiter))))
            if first.find(*_NAMES, *_LAST_NAMES, *_IDS, *_LOGINS) is None:
                continue
            rows = list(csv.reader(lines[start:], delimiter=delimiter, strict=True))
        except csv.Error as error:
            raise InputError(f"{path} is not valid CSV: {error}. Export it again.") from None
        width = len(rows[0])
        for number, row in enumerate(rows, start + 1):
            if "".join(row[width:]).strip():
                raise InputError(
                    f"{path}: row {number} has more cells than there are headings. "
                    f"Put quotes round a name that holds {quote(delimiter)}."
                )
        padded = [(*row, *[""] * width)[:width] for row in rows if "".join(row).strip()]
        return padded, delimiter
    raise InputError(
        f'{path} has no column of students, such as "Student", "Full name", "Name", "ID" or '
        '"Email". Give the gradebook as Canvas, Moodle or Gradescope exports it, in English.'
    )


def _enrolled(headings: _Headings, index: int, row: Row) -> Enrolled:
    first, last = headings.cell(row, *_FIRST_NAMES), headings.cell(row, *_LAST_NAMES)
    cells = (headings.cell(row, key) for key in (*_IDS, *_LOGINS))
    ids = [cell.removesuffix(".0") for cell in cells if cell]  # pandas writes 1001 as 1001.0.
    status = headings.cell(row, "status").lower()
    has_submitted = status.startswith(("submitted", "graded", "ungraded"))
    late, numbered_by = None, System.CANVAS if headings.are_canvas and ids else None
    if participant := _MOODLE_PARTICIPANT.fullmatch(headings.cell(row, "identifier")):
        ids[0], numbered_by = participant["id"], System.MOODLE
        late = bool(re.search(r"\blate\b", status)) if has_submitted else None
    if lateness := headings.cell(row, "latenesshms"):
        late = bool(lateness.strip("0:"))
    name = headings.cell(row, *_NAMES) or f"{first} {last}".strip()
    is_unregistered = numbered_by is System.CANVAS and not headings.cell(row, "sisuserid")
    return Enrolled(
        row=index,
        name=name,
        id=ids[0] if ids else "",
        numbered_by=numbered_by,
        other_ids=tuple(ids[1:]),
        group=headings.cell(row, "group"),
        late=late,
        has_submitted=has_submitted,
        is_test_student=is_unregistered and name in ("Student, Test", "Test Student"),
    )


def _only_students(rows: Sequence[Enrolled]) -> tuple[Enrolled, ...]:
    """Leave out the rows that are nobody's, such as a total or a note."""
    if any(each.numbered_by for each in rows):  # Canvas and Moodle number every student.
        return tuple(each for each in rows if each.numbered_by)

    def is_student(row: Enrolled) -> bool:
        label = row.name + row.id
        return bool(label) and not _SUMMARY.fullmatch(_key(label))

    return tuple(filter(is_student, rows))


def _column_for_points(
    path: Path, rows: Sequence[Row], students: Sequence[Enrolled], assignment: str | None
) -> int | None:
    """Return the index of the column that takes the points, or None if one must be added."""
    headings = _Headings(rows[0])
    titles = {
        index: found["title"]
        for index, cell in enumerate(rows[0])
        if headings.are_canvas and (found := _CANVAS_ASSIGNMENT.fullmatch(cell.strip()))
    }
    if assignment:
        exact = [i for i, cell in enumerate(rows[0]) if cell.strip() == assignment.strip()]
        alike = [
            i for i, cell in enumerate(rows[0]) if _key(titles.get(i, cell)) == _key(assignment)
        ]
        matches = exact or alike
        if len(matches) > 1:
            choices = listed([quote(rows[0][index]) for index in matches], last="or")
            raise InputError(f"{path} has several such assignments. Write {choices}.")
        if titles and not matches:
            remedy = suggest(assignment, list(titles.values()))
            raise InputError(f"{path} has no assignment {quote(assignment)}. {remedy}")
        if matches:
            return matches[0]
    if headings.find("identifier", "sid") is not None:
        return headings.find("grade", "totalscore")
    if len(titles) == 1:
        (only,) = titles
        if all(_number(rows[each.row][only]) is None for each in students):
            return only
    return None


def _key(heading: str) -> str:
    return re.sub(r"[\W_]", "", heading.casefold())


def _number(cell: str) -> float | None:
    return float(cell.replace(",", ".")) if _NUMBER.fullmatch(cell.strip()) else None


def _decimal_mark(gradebook: Gradebook) -> str:
    """Return "," if that is how the gradebook writes its own fractions, and otherwise "."."""
    cells = (cell for row in gradebook.rows for cell in row)
    marks = {found[1] for cell in cells if (found := re.fullmatch(r"\d+([.,])\d\d?", cell))}
    return "," if marks == {","} else "."  # Beside 10.00, a cell such as 1,2 is a list.


def _as_text(cell: str) -> str:
    """Keep a spreadsheet from running a cell. A number, or Moodle's "-" for none, is harmless."""
    return cell if cell == "-" or _NUMBER.fullmatch(cell) else str(escape_formula(cell))
