"""Taking the marker's folders out of text that a student will read."""

import re
from pathlib import PurePath

_SEPARATOR = r"(?:/|\\{1,2})"
"""A message often holds a path's `repr`, in which backslashes are doubled."""
_PART = r"""[^\s/\\'"<>|,;:()\[\]]+"""
_ROOT = rf"(?:[A-Za-z]:{_SEPARATOR}|\\{{2,4}}|~?/)"
_PATH = re.compile(
    rf"""(?<=['"]) {_ROOT} [^\s/\\'"] [^\n'"]*     # in quotes, where it may hold spaces,
    | (?:(?<![^\s(\[=,:<'"]) | (?<=file://))       # or at the start of a word
      {_ROOT} {_PART} (?:(?:\ {_PART}){{0,3}} {_SEPARATOR} {_PART})+""",
    re.VERBOSE,
)
_FILE_NAME = re.compile(r"[^/\\]*\w\.[A-Za-z]\w{0,7}\.?$")


def hide_folders(text: str, submission: PurePath | None) -> str:
    """Make the paths within the submission's folder relative to it.

    Of any other absolute path only the file's own name is left, as in `…/answers.txt`.
    """
    if submission is not None and submission.name:
        folder = re.split(r"[/\\]", str(submission))
        spelled = _SEPARATOR.join(map(re.escape, folder))
        text = re.sub(rf"(?<![\w.]){spelled}{_SEPARATOR}(?=[^\s'\"])", "", text)
        text = re.sub(
            rf"(?<![\w.]){spelled}{_SEPARATOR}?(?=$|[\s'\"),:\]])(?! \w+[/\\])", ".", text
        )
    return _PATH.sub(_without_folders, text)


def _without_folders(path: re.Match[str]) -> str:
    name = _FILE_NAME.search(path[0])
    return f"…/{name[0]}" if name else "…"
