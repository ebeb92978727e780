"""Reading an agent's entry that stands for a whole class: one with `submissions`, or a wildcard.

Each student's work becomes the options of one agent, as if the teacher had written an entry for it.
"""

import os
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path, PurePath

from arena.config.node import Node, portable_path
from arena.config.sources import (
    MAX_MATCH_LENGTH,
    Match,
    expand_wildcard,
    is_source,
    read_files,
    split_source,
)
from arena.config.specs import CLASS_KEYS, CODE_KEYS
from arena.core.errors import printable, quote
from arena.core.file_names import MARKS, STORE
from arena.core.messages import counted, listed
from arena.interchange.archives import ArchiveEntry, UnusableError, entries_at
from arena.interchange.enrolment import Member, match_to_roster
from arena.interchange.gradebook import Roster, read_roster
from arena.interchange.students import Gradebook, Student
from arena.interchange.submissions import Submission, System, handout_names, sort_by_student
from arena.interchange.unpacking import Unpacked, unpack

MAX_STUDENTS = 500


@dataclass(frozen=True)
class Work:
    """One student, and the options that make an agent of what they handed in."""

    student: Student
    """Until the entry's own name is put before it, the student's name is just their part."""
    options: dict[str, Node] | None = None
    """None if the student has nothing that can be run."""
    home: Path | None = None
    """The folder that holds this student's files and nobody else's, if there is one."""
    working_folder: Path | None = None
    """The folder in which the student's `command` is to run."""


@dataclass
class ClassEntry:
    """All that one entry says about a class."""

    label: str
    """The wildcard or the `submissions`, as the config has it."""
    works: list[Work] = field(default_factory=list)
    gradebook: Gradebook | None = None
    private: tuple[Path, ...] = ()
    """The teacher's files that the entry names, and that no student may see."""
    warnings: list[str] = field(default_factory=list)


def read_class(fields: Mapping[str, Node]) -> ClassEntry | None:
    """Return the class that an entry's keys describe, or None if they describe a single agent."""
    options = {key: node for key, node in fields.items() if key not in CLASS_KEYS}
    if "assignment" in fields and "roster" not in fields:
        raise fields["assignment"].error('this names a column of the gradebook. Add "roster".')
    key = next((each for each in CODE_KEYS if each in options), None)
    if submissions := fields.get("submissions"):
        if key is None or not isinstance(options[key].value, str):
            raise submissions.error(
                "say which file each student hands in, such as source: tictactoe.py."
            )
        return _read_submissions(submissions, submissions.path(), key, options, fields)
    names_a_file = key and isinstance(options[key].value, str) and is_source(options[key])
    if not (key and names_a_file and (matches := expand_wildcard(options[key]))):
        if "roster" in fields:
            raise fields["roster"].error('a roster needs "submissions", or a wildcard.')
        return None
    code = options[key]
    files = [each.file for each in matches.values() if each.file]
    folders = {each.parent for each in files}
    # Canvas and Moodle put a whole class's files in one folder, and only their names tell whose.
    if len(folders) == 1 and (mains := handout_names([each.name for each in files])):
        if len(mains) > 1:
            raise code.error(
                "Canvas or Moodle named these files, and students have several each. Say which to "
                f'run, of {listed(mains)}: give its name here, and the folder as "submissions".'
            )
        options[key] = replace(code, value=mains[0] + split_source(code)[1])
        return _read_submissions(code, folders.pop(), key, options, fields)
    return _read_matches(matches, key, options, fields)


def _read_matches(
    matches: Mapping[str, Match], key: str, options: dict[str, Node], fields: Mapping[str, Node]
) -> ClassEntry:
    """Make a student of each match of the wildcard in the option `key`."""
    code = options[key]
    entry = ClassEntry(printable(code.text(), 100))
    pattern, attribute = split_source(code)
    wanted = printable(PurePath(portable_path(pattern)).name, 100)
    submissions_by_name = [Submission(System.FOLDERS, name) for name in matches]
    for member, student in _enrol(entry, submissions_by_name, fields):
        match = matches[member.submission.name] if member.submission else None
        if match and match.file:
            own = options | {key: replace(code, value=f"{match.file.absolute()}{attribute}")}
            entry.works.append(Work(replace(student, main_file=match.file.name), own, match.home))
        elif match and match.home:
            names = sorted(printable(name, 100) for name in os.listdir(match.home))
            unused = dict.fromkeys(names, f"it is not named {wanted}")
            problem = f"its folder has no {wanted}."
            entry.works.append(Work(replace(student, problem=problem, unused=unused)))
        elif match:
            problem = 'it is a zip, which a wildcard does not open. Use "submissions".'
            entry.works.append(Work(replace(student, problem=problem, is_in_doubt=True)))
        else:
            entry.works.append(Work(student))
    return entry


def _read_submissions(
    node: Node, path: Path, key: str, options: dict[str, Node], fields: Mapping[str, Node]
) -> ClassEntry:
    """Unpack the zip or folder at `path`. `key` is the option that names each student's file."""
    if "command" in options:
        wanted, attribute = options[key].text("the name of a file").strip(), ""
    else:
        wanted, attribute = split_source(options[key])
    wanted = portable_path(wanted).removeprefix("./")
    if any(char in wanted for char in "*?/"):
        raise options[key].error(
            'beside "submissions", give just the name of the file, such as tictactoe.py. '
            "It is found wherever a student has put it."
        )
    if "command" in options and not any(_is_word(each, wanted) for each in _words(options)):
        raise options["command"].error(f"the command must run each student's {wanted}. Add that.")
    if not os.path.exists(path):
        raise node.error(f"there is no zip or folder {quote(path, 200)}. Check the path.")
    entry = ClassEntry(printable(node.text(), 100), private=(path.absolute(),))
    handouts = _read_handouts(options["files"]) if "files" in options else {}
    try:
        with entries_at(path) as entries:
            own = _without(entries, path, [node.place.file, _roster_path(fields)])
            submissions, strays = sort_by_student(own, wanted, is_zip=not path.is_dir())
            _check_count(node, len(submissions))
            for member, student in _enrol(entry, submissions, fields):
                if not member.submission:
                    entry.works.append(Work(student))
                    continue
                with node.blamed():
                    student, unpacked = _unpack(student, member.submission, wanted, handouts)
                if not unpacked:
                    entry.works.append(Work(student))
                    continue
                chosen = _options_for(unpacked, options, key, wanted, attribute, handouts)
                entry.works.append(Work(student, chosen, unpacked.folder, unpacked.main.parent))
    except UnusableError as error:
        raise node.error(f"{error} Download the submissions again.") from None
    except OSError as error:
        raise node.error(f"cannot read {path}: {error.strerror}.") from None
    if strays:
        names = listed([quote(each) for each in strays], most=len(strays))
        entry.warnings.append(
            f"In {path.name}, these are no student's, and were not used: {names}."
        )
    return entry


def _check_count(node: Node, count: int) -> None:
    if not count:
        raise node.error(
            "this holds no submissions. Give the zip from Canvas, Moodle or Gradescope, or a "
            "folder that has a folder for each student."
        )
    if count > MAX_STUDENTS:
        raise node.error(f"this holds {count:,} submissions. The limit is {MAX_STUDENTS}.")


def _roster_path(fields: Mapping[str, Node]) -> Path | None:
    return fields["roster"].path().absolute() if "roster" in fields else None


def _without(
    entries: Sequence[ArchiveEntry], folder: Path, files: Sequence[Path | None]
) -> list[ArchiveEntry]:
    """Return a folder's entries without the teacher's `files`, and without any run's folder."""
    teachers = {each.name for each in files if each and each.absolute().parent == folder.absolute()}
    teachers |= {each.parts[0] for each in entries if _is_store_of_a_run(each, folder)}
    return [each for each in entries if each.parts[0] not in teachers]


def _is_store_of_a_run(entry: ArchiveEntry, folder: Path) -> bool:
    """Whether this is the database of a run that was stored among the submissions to mark them."""
    return entry.parts[-1] == STORE and (folder / entry.path).with_name(MARKS).exists()


def _enrol(
    entry: ClassEntry, submissions: Sequence[Submission], fields: Mapping[str, Node]
) -> Iterator[tuple[Member, Student]]:
    """Yield each student who has a submission or is on the roster, and give `entry` the roster."""
    roster = _read_roster(fields)
    members = match_to_roster(submissions, roster.students if roster else ())
    if roster:
        entry.gradebook = roster.gradebook
        entry.private += (fields["roster"].path().absolute(),)
        entry.warnings += roster.warnings
        strangers = [_name_of(each) for each in members if not each.enrolled]
        if len(strangers) == len(submissions):
            raise fields["roster"].error(
                f"none of the submissions, such as {quote(strangers[0])}, is by a student on this "
                "roster. Export both from the same course and assignment."
            )
        if strangers:
            entry.warnings.append(
                f"gradebook.csv leaves out {counted(len(strangers), 'submission')} whose student "
                f"is not on the roster, or cannot be told from another: {listed(strangers)}. "
                "marks.csv has everyone."
            )
    seen: Counter[str] = Counter()
    for member in members:
        name = _name_of(member)
        seen[name] += 1
        yield member, _student(member, name if seen[name] == 1 else f"{name} ({seen[name]})")


def _read_roster(fields: Mapping[str, Node]) -> Roster | None:
    if "roster" not in fields:
        return None
    assignment = fields["assignment"].text("a column's heading") if "assignment" in fields else None
    path = fields["roster"].path()
    with fields["roster"].blamed():
        return read_roster(path, assignment)


def _name_of(member: Member) -> str:
    """Return the student's part of their agent's name.

    It includes any id, so that it stays the same when a second student of that name hands in work.
    """
    submission, enrolled = member.submission, member.enrolled
    if submission and submission.system is System.FOLDERS:
        return printable(submission.name, MAX_MATCH_LENGTH)
    known = enrolled or submission
    assert known
    name = f"{known.name} ({known.id})" if known.name and known.id else known.name or known.id
    return printable(name.replace("/", " "), MAX_MATCH_LENGTH)


def _student(member: Member, name: str) -> Student:
    submission, enrolled = member.submission, member.enrolled
    student = Student(name)
    if submission:
        student = Student(name, submission.id, submission.late)
    if enrolled:
        late = enrolled.late if student.late is None else student.late
        student = Student(name, enrolled.id or student.id, late, row=enrolled.row)
    if submission:
        return student
    problem = member.doubt or "nothing was handed in."
    return replace(student, problem=problem, is_in_doubt=bool(member.doubt))


def _unpack(
    student: Student, submission: Submission, wanted: str, handouts: Mapping[str, bytes]
) -> tuple[Student, Unpacked | None]:
    """Unpack a student's files. Return what is then known of the student, and the files if any."""
    names = [each.path for each in submission.entries if each.read or each.left_out]
    if not names:
        return replace(student, problem=f"its folder has no {wanted}."), None
    try:
        unpacked = unpack(submission, wanted, handouts)
    except UnusableError as error:
        unused = {printable(name, 200): "nothing was run" for name in names}
        return replace(student, problem=str(error), is_in_doubt=True, unused=unused), None
    described = replace(
        student,
        main_file=printable(unpacked.main_as_handed_in, 200),
        is_misnamed=unpacked.is_misnamed,
        unused={printable(name, 200): why for name, why in unpacked.left_out.items()},
        other_files={printable(name, 200): paths for name, paths in unpacked.others.items()},
    )
    return described, unpacked


def _read_handouts(node: Node) -> dict[str, bytes]:
    """Read the teacher's `files`, each by the path that it is to have beside a student's file.

    `handout/board.py` becomes `board.py`, and the folder `handout/data` becomes `data`.
    """
    handouts = {}
    for item in node.one_or_more("files"):
        folder = item.path().absolute()
        for file in read_files(item):
            path = file.path.relative_to(folder.parent) if folder.is_dir() else Path(file.path.name)
            if ".." in path.parts:
                raise item.error("give the folder by its own name.")
            handouts[path.as_posix()] = file.path.read_bytes()
    return handouts


def _options_for(
    unpacked: Unpacked,
    options: Mapping[str, Node],
    key: str,
    wanted: str,
    attribute: str,
    handouts: Mapping[str, bytes],
) -> dict[str, Node]:
    """Return the entry's options, with the paths of one student's files in them."""
    own = dict(options)

    def beside_main(node: Node, name: str) -> Node:
        return replace(node, value=str(unpacked.main.parent / name))

    if handouts:
        copies = [beside_main(options["files"], name) for name in handouts]
        own["files"] = replace(options["files"], value=copies)
    if "command" in options:
        del own[key]
        words = [
            beside_main(word, unpacked.main.name) if _is_word(word, wanted) else word
            for word in _words(options)
        ]
        own["command"] = replace(options["command"], value=words)
    else:
        own[key] = beside_main(options[key], unpacked.main.name + attribute)
    return own


def _words(options: Mapping[str, Node]) -> list[Node]:
    return options["command"].one_or_more("a program and its arguments")


def _is_word(word: Node, name: str) -> bool:
    """Whether a word of a command is the file with this name."""
    return word.value in (name, f"./{name}")
