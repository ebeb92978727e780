"""Hiding the folders of a teacher's computer in messages that a student will read."""

import re
from pathlib import PurePath

_SEPARATOR = r"(?:/|\\{1,2})"
"""Matches what separates the folders in a path: a slash, or one or two backslashes.

Messages often hold a path's `repr`, in which each backslash is doubled.
"""
_NAME = r"""[^\s/\\'"<>|,;:()\[\]]+(?:'\w+)?"""
_ROOT = rf"(?:[A-Za-z]:{_SEPARATOR}|\\{{2,4}}|~?/)"
_ABSOLUTE_PATH = re.compile(
    rf"""
    # After a quote, it runs to the closing one, or to the dots of a message that was cut short.
      (?<=(?P<quote>['"])) {_ROOT} [^\s/\\'"] .*? (?= (?P=quote) | \.\.\. | $)
    # Otherwise it starts a word and has a folder, whose name may be a few words long.
    | (?: (?<![^\s(\[=,:<]) | (?<=file://) )
      {_ROOT} {_NAME} (?: (?:\ {_NAME}){{0,3}} {_SEPARATOR} {_NAME} )+
    """,
    re.VERBOSE | re.MULTILINE,
)
_FILE_NAME = re.compile(r"[^/\\]*\w\.[A-Za-z]\w{0,7}\.?$")
_END_OF_PATH = r"""(?=$|[\s'"),:\]])(?! \w+[/\\])"""
"""Matches where a path ends. A space ends one, unless a folder's name seems to go on after it."""


def hide_folders(text: str, submission: PurePath | None) -> str:
    """Return `text` with its paths shortened, so that they show none of the teacher's folders.

    A path within `submission`, the folder of the student's own work, is made relative to it. Of any
    other absolute path, only the file's own name is left, as in `…/answers.txt`.
    """
    if submission is not None and submission.name:
        names = re.split(r"[/\\]", str(submission))
        folder = r"(?<![\w.])" + _SEPARATOR.join(map(re.escape, names))
        text = re.sub(rf"""{folder}{_SEPARATOR}(?=[^\s'"])""", "", text)
        text = re.sub(f"{folder}{_SEPARATOR}?{_END_OF_PATH}", ".", text)
    return _ABSOLUTE_PATH.sub(_without_folders, text)


def _without_folders(path: re.Match[str]) -> str:
    name = _FILE_NAME.search(path[0])
    return f"…/{name[0]}" if name else "…"
