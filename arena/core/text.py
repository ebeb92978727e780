"""Reading a text file, however it was saved."""

import contextlib
import io
import math
import re
import tokenize
from pathlib import Path

from arena.core.errors import InputError

_ENCODINGS = ["ascii", "utf_8", "utf_16", "utf_32", "cp1252", "latin_1", "utf_16_le", "utf_16_be"]
"""The encodings that a file may be in, likeliest first. Any bytes at all are valid in Latin-1."""


def read_text(path: Path, max_megabytes: int, *, allow_latin_1: bool = False) -> str:
    """Return a file's text, with `\\n` for its line ends. An empty or binary file is an error.

    Any bytes at all are valid Latin-1, so a file that fits no other encoding counts as binary,
    unless `allow_latin_1` is set. That allows for a file joined from two in different encodings.
    """
    limit = max_megabytes * 2**20
    try:
        with path.open("rb") as file:
            is_too_large = path.stat().st_size > limit
            data = b"" if is_too_large else file.read(limit + 1)  # A pipe has no size to ask for.
    except FileNotFoundError:
        raise InputError(f"{path}: there is no such file. Check the path.") from None
    except (OSError, ValueError) as error:
        reason = getattr(error, "strerror", error)
        raise InputError(f"{path}: cannot read the file: {reason}.") from None
    if is_too_large or len(data) > limit:
        raise InputError(f"{path}: the file is larger than the limit of {max_megabytes} MB.")
    text, encoding = _decode(data)
    if (encoding == "latin_1" and not allow_latin_1) or "\0" in text:
        raise InputError(f"{path}: this is not a text file. Save it as plain text, in UTF-8.")
    # A byte-order mark is left in the middle where two files were joined. DOS ends one with Ctrl-Z.
    text = with_plain_line_ends(text).replace("\ufeff", "").rstrip("\x1a")
    if not text or text.isspace():
        raise InputError(f"{path}: the file is empty.")
    return text


def python_text(path: Path) -> str:
    """Return a Python file's text, with `\\n` for its line ends.

    It is decoded as Python would decode it. One that Python would refuse, such as a file that
    Notepad saved as UTF-16, is decoded like any other text file.
    """
    data = path.read_bytes()
    with contextlib.suppress(SyntaxError, UnicodeError, LookupError):
        if b"\0" not in data:
            encoding, _ = tokenize.detect_encoding(io.BytesIO(data).readline)
            return with_plain_line_ends(data.decode(encoding))
    return with_plain_line_ends(_decode(data)[0]).removeprefix("\ufeff")


def _decode(data: bytes) -> tuple[str, str]:
    """Return the text in `data`, and the name of its encoding."""
    if data.isascii() and b"\0" not in data:  # The library would make two copies of a huge book.
        return data.decode(), "ascii"
    from charset_normalizer import from_bytes  # Most processes never get here, and start sooner.

    matches = from_bytes(
        data, cp_isolation=_ENCODINGS, threshold=math.inf, preemptive_behaviour=False
    )
    readings = [(str(each), each.encoding) for m in matches for each in (m, *m.submatch)]
    return max(readings, key=lambda reading: _likelihood(*reading))


def _likelihood(text: str, encoding: str) -> tuple[bool, float, int]:
    """Return a sort key for how likely it is that `encoding`, which gave `text`, is the right one.

    Configs, tables and code are mostly ASCII, and have no NUL. The ranking of `charset_normalizer`
    is not used, as it is made for prose, and takes a short file with one accent for Chinese.
    """
    sample = text[:10_000]
    ascii_share = len(re.findall(r"[\t\n\r -~]", sample)) / max(len(sample), 1)
    return "\0" not in sample, ascii_share, -_ENCODINGS.index(encoding)


def with_plain_line_ends(text: str) -> str:
    """Return a text with each line end of Windows or of old Macs turned into `\\n`."""
    return text.replace("\r\n", "\n").replace("\r", "\n")
