"""Sorting a class's files by student, from the names that each system gives them.

Canvas      lovelaceada_LATE_1001_55012_tictactoe-1.py     name, id, upload, the file's name
Moodle      Ada Lovelace_1001_assignsubmission_file/tictactoe.py
Gradescope  submission_55012/tictactoe.py                  named in submission_metadata.yml
folders     ada/tictactoe.py, or ada.zip
"""

import re
from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field
from enum import Enum
from pathlib import PurePosixPath

import yaml

from arena.interchange.archives import ArchiveEntry, UnusableError

_AFTER_THE_NAME = (
    r"(?P<late>(?:LATE|late)_)?(?P<id>\d+|anon_[A-Za-z0-9]+)_"
    r"(?:(?P<upload>\d+)_(?P<file>.+)|(?P<page>(?:text|link)\.html))"
)
_CANVAS = re.compile(r"(?:(?P<name>\w*?)_)??" + _AFTER_THE_NAME)
"""Matches any of Canvas's files. With anonymous marking, they do not start with a name."""
_CANVAS_WITH_NAME = re.compile(r"(?!LATE_|late_)(?P<name>\w*?)_" + _AFTER_THE_NAME)
_MOODLE = re.compile(r"(?P<name>.*?)_(?P<id>\d+)_assignsubmission_[a-z]+_?(?P<file>.*)")
_GRADESCOPE_LIST = "submission_metadata.yml"
_MAX_LIST_BYTES = 200 * 2**20
_COPY_NUMBER = re.compile(r"(?<=.)(-\d{1,3}| ?\(\d{1,3}\))+(?=\.\w+$)")
"""Matches what Canvas or a browser adds to a name that is taken: `-1`, or ` (2)`."""
_DIGITS_OF_A_REAL_ID = 3


class System(Enum):
    """Where a submission came from, which decides what its id means."""

    CANVAS = "Canvas"
    MOODLE = "Moodle"
    GRADESCOPE = "Gradescope"
    FOLDERS = "folders"


@dataclass
class Submission:
    """All that one student handed in, under the names that they gave it."""

    system: System
    name: str
    id: str = ""
    late: bool | None = None
    entries: list[ArchiveEntry] = field(default_factory=list)
    uploads: dict[str, int] = field(default_factory=dict)
    """Canvas's number for each file, by its name. A later upload has a higher number."""


def without_copy_number(name: str) -> str:
    """Return `helper.py` for `helper-1.py` or `helper (2).py`."""
    return _COPY_NUMBER.sub("", name)


def sort_by_student(
    entries: Sequence[ArchiveEntry], wanted: str, is_zip: bool
) -> tuple[list[Submission], list[str]]:
    """Return each student's submission, and the paths of the files that are nobody's.

    `wanted` is the name of the file that each student was to hand in.
    """
    strays = [each.path for each in entries if each.parts[0] in ("", "..")]
    inside = [each for each in entries if each.parts[0] not in ("", "..")]
    tops = _without_wrappers(inside, wanted, is_zip)
    groups = _gradescope_groups(tops.pop(_GRADESCOPE_LIST)[0]) if _GRADESCOPE_LIST in tops else {}
    is_canvas = _is_canvas(list(tops))
    # A student or a group may have a number for a name. Only the other files show that it is no id.
    all_have_names = all(_CANVAS_WITH_NAME.fullmatch(top) for top in tops if _CANVAS.fullmatch(top))
    canvas = _CANVAS_WITH_NAME if all_have_names else _CANVAS
    has_only_files = not is_canvas and not any(
        _is_folder(own) or _is_zip(top) or _MOODLE.fullmatch(top) for top, own in tops.items()
    )
    found: dict[tuple[System, str], Submission] = {}

    def submission_of(system: System, name: str, student_id: str = "") -> Submission:
        return found.setdefault((system, student_id or name), Submission(system, name, student_id))

    for top, own in tops.items():
        below = [each.moved(*each.parts[1:]) for each in own if len(each.parts) > 1]
        stem, suffix = PurePosixPath(top).stem, PurePosixPath(top).suffix.lower()
        if groups.get(top):
            for name, student_id in groups[top]:
                submission_of(System.GRADESCOPE, name, student_id).entries += below
        elif named := _MOODLE.fullmatch(top):
            student = submission_of(System.MOODLE, named["name"], named["id"])
            student.entries += below if _is_folder(own) else [own[0].moved(named["file"] or top)]
        elif is_canvas and (named := canvas.fullmatch(top)):
            student = submission_of(System.CANVAS, named["name"] or "", named["id"])
            student.late = bool(student.late or named["late"])
            _add_upload(student, own, named["file"] or named["page"], int(named["upload"] or 0))
        elif _is_folder(own) and not top.startswith("."):
            submission_of(System.FOLDERS, top).entries += below
        elif _is_zip(top):
            name = PurePosixPath(without_copy_number(top)).stem if "(" in top else stem
            submission_of(System.FOLDERS, name).entries += own
        elif has_only_files and suffix == PurePosixPath(wanted).suffix.lower():
            submission_of(System.FOLDERS, stem).entries.append(own[0].moved(wanted))
        else:
            strays.append(top)
    return list(found.values()), strays


def handout_names(names: Sequence[str]) -> list[str]:
    """If Canvas or Moodle named most of these files, return what the main file may be called.

    That is the name that most students gave a file. If some students have several files, it may
    also be any name that is more than half as common.
    """
    owners, originals = [], Counter[str]()
    for name in names:
        named = _MOODLE.fullmatch(name)
        if (canvas := _CANVAS.fullmatch(name)) and not named:
            digits = min(len(canvas["id"]), len(canvas["upload"] or ""))
            named = canvas if digits >= _DIGITS_OF_A_REAL_ID else None
        if named:
            owners.append(named["id"])
            originals[without_copy_number(named["file"]).casefold()] += 1
    if 2 * len(owners) <= len(names):
        return []
    (commonest, most), *others = originals.most_common()
    if len(set(owners)) == len(owners):
        return [commonest]
    return [commonest, *(name for name, count in others if 2 * count > most)]


def _add_upload(
    student: Submission, entries: Sequence[ArchiveEntry], name: str, upload: int
) -> None:
    """Add one of Canvas's files to a submission. Two uploads may have the very same name."""
    if name in student.uploads:
        path = PurePosixPath(name)
        name = f"{path.stem} ({len(student.uploads)}){path.suffix}"
    student.uploads[name] = upload
    student.entries += [each.moved(name, *each.parts[1:]) for each in entries]


def _without_wrappers(
    entries: Sequence[ArchiveEntry], wanted: str, is_zip: bool
) -> dict[str, list[ArchiveEntry]]:
    """Group entries by the first part of their paths, once inside any folder that holds them all.

    Such a folder may instead be the only student's. It is taken for the class's if a system named
    what is in it, or if it was zipped and the wanted file is not directly in it.
    """
    tops = defaultdict(list)
    for entry in entries:
        tops[entry.parts[0]].append(entry)
    inner = [each.moved(*each.parts[1:]) for each in entries if len(each.parts) > 1]
    if len(tops) != 1 or not inner or _MOODLE.fullmatch(entries[0].parts[0]):
        return tops
    names = list({each.parts[0] for each in inner})
    is_export = _GRADESCOPE_LIST in names or _is_canvas(names) or any(map(_MOODLE.fullmatch, names))
    has_wanted = any(without_copy_number(name).casefold() == wanted.casefold() for name in names)
    if is_export or (is_zip and not has_wanted):
        return _without_wrappers(inner, wanted, is_zip=False)
    return tops


def _is_canvas(names: Sequence[str]) -> bool:
    """Whether Canvas gave at least half of these names. One alone may be a coincidence."""
    return 2 * sum(bool(_CANVAS.fullmatch(name)) for name in names) >= len(names) > 0


def _is_folder(entries: Sequence[ArchiveEntry]) -> bool:
    """Whether these entries, whose paths start alike, are a folder and what is in it."""
    return any(len(each.parts) > 1 or not (each.read or each.left_out) for each in entries)


def _is_zip(name: str) -> bool:
    return name.lower().endswith(".zip")


def _gradescope_groups(listing: ArchiveEntry) -> dict[str, list[tuple[str, str]]]:
    """Return the name and id of each student who handed in each of Gradescope's folders."""
    if not listing.read or listing.size > _MAX_LIST_BYTES:
        raise UnusableError(f"{_GRADESCOPE_LIST} is not a file of at most 200 MB.")
    try:
        # The base loaders make nothing but text, so an id such as 007 keeps its zeros.
        folders = yaml.load(listing.read(), getattr(yaml, "CBaseLoader", yaml.BaseLoader))
        return {
            folder: [
                (str(each[":name"]), str(each.get(":sid") or each.get(":email") or ""))
                for each in details[":submitters"]
            ]
            for folder, details in folders.items()
        }
    except (yaml.YAMLError, AttributeError, KeyError, TypeError):
        raise UnusableError(f"{_GRADESCOPE_LIST} is not as Gradescope writes it.") from None
