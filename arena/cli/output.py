"""How the commands print, and the codes that they exit with."""

import codecs
import errno
import io
import json
import shutil
import sys
from collections.abc import Iterator, Mapping
from itertools import islice
from typing import TYPE_CHECKING, Any

from arena.core.messages import notify
from arena.processes.system import discard_output, prepare_terminal

if TYPE_CHECKING:
    from arena.views.document import Document

ANSWER_IS_NO, BAD_INPUT, UNFINISHED, INTERRUPTED = 1, 2, 3, 130
ROWS_AT_A_TIME = 1000
_PLAINER = str.maketrans("–−─═│├╞└╘╳×αβ▁▂▃▄▅▆▇", "---=|++``xxab_.-:=+#") | str.maketrans(
    {"→": "->", "∞": "inf", "≤": "<=", "≥": ">=", "±": "+/-", "∓": "-/+", "…": "...", "½": "1/2"}
)


def _encode_plainly(error: UnicodeError) -> tuple[str, int]:
    """Replace characters that a stream cannot encode by look-alikes in ASCII.

    A character with no look-alike is spelled out, so that no two names come to look the same.
    """
    assert isinstance(error, UnicodeEncodeError)
    text = error.object[error.start : error.end].translate(_PLAINER)
    return text.encode("ascii", "backslashreplace").decode(), error.end


def prepare_streams() -> None:
    """Make the standard streams accept any character, however they are encoded."""
    prepare_terminal()
    codecs.register_error("plainly", _encode_plainly)
    for stream, errors in (
        (sys.stdin, "replace"),
        (sys.stdout, "plainly"),
        (sys.stderr, "plainly"),
    ):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors=errors)


def print_text(text: str) -> None:
    """Print to the real standard output, even while other printing is redirected."""
    try:
        print(text, file=sys.__stdout__, flush=True)
    except OSError as error:  # As in `arena run x | head`. The exit code must still be right.
        if error.errno not in (errno.EPIPE, errno.EINVAL):  # Windows gives the second.
            raise
        discard_output()


def print_document(document: "Document") -> None:
    """Print a result as text, using the whole width of a wide terminal."""
    from arena.views.text import WIDTH, render

    width = max(shutil.get_terminal_size().columns, WIDTH) if sys.stdout.isatty() else WIDTH
    print_text(render(document, width))


def print_warnings(warnings: list[str]) -> None:
    """Print each warning as a paragraph on the standard error."""
    from arena.views.text import wrap

    for warning in warnings:
        notify("\n" + wrap(f"Warning: {warning}"))


def print_json(value: object, *, one_line: bool = False) -> None:
    """Print a value as JSON."""
    print_text(json.dumps(value, indent=None if one_line else 2, allow_nan=False))


def print_streamed_json(fields: Mapping[str, Any]) -> None:
    """Print a dict as indented JSON, piece by piece, so a value may be an iterator of many rows.

    The rows, which may run to millions, are never all in memory at once.
    """
    print_text("{")
    for number, (key, value) in enumerate(fields.items(), 1):
        comma = "," if number < len(fields) else ""
        if isinstance(value, Iterator):
            print_text(f"  {json.dumps(key)}: [")
            _print_rows(value)
            print_text(f"  ]{comma}")
        else:
            alone = json.dumps({key: value}, indent=2, allow_nan=False)
            print_text(alone.removeprefix("{\n").removesuffix("\n}") + comma)
    print_text("}")


def _print_rows(rows: Iterator[Mapping[str, Any]]) -> None:
    """Print dicts of simple values as the elements of an indented JSON array, many at a time."""
    # With `indent`, json is five times slower. No string in JSON holds a bare line end, so the
    # places between rows can be found in the text.
    begin, between, end = "    {\n      ", ",\n      ", "\n    }"
    batch = list(islice(rows, ROWS_AT_A_TIME))
    while batch:
        text = json.dumps(batch, separators=(between, ": "), allow_nan=False, check_circular=False)
        text = text[2:-2].replace("}" + between + "{", f"{end},\n{begin}")
        batch = list(islice(rows, ROWS_AT_A_TIME))
        print_text(begin + text + end + ("," if batch else ""))
