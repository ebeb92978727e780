"""The errors that Arena raises, and the pieces from which their messages are made."""

import linecache
import re
import traceback
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from difflib import get_close_matches
from functools import wraps
from pathlib import Path
from typing import ParamSpec, TypeVar

from arena.core.user_code import Origin, is_user_file, origin_of_file

CELL_HEADING = "# The notebook's cell "
"""The comment that starts each cell when a notebook is joined into one Python file."""


class ArenaError(Exception):
    """The base of every error that Arena raises on purpose."""


class InputError(ArenaError, ValueError):
    """The user gave a wrong file, agent, game, move or argument. No game was played."""


class UnfinishedError(ArenaError):
    """The input was good, but the work could not be finished. What was done so far is kept."""


class OutOfReachError(UnfinishedError):
    """An exact answer, such as the value of a position, needs more search than the limit allows."""


class Unavailable(UnfinishedError):  # noqa: N818
    """An agent raises this when it cannot play through no fault of its own, as in an outage.

    The game then counts in no results, and is played when the tournament is next run.
    """

    @property
    def cause(self) -> str:
        """The reason that the agent gave for being unavailable, on one line."""
        return printable(super().__str__(), 200) or "no reason was given"

    def __str__(self) -> str:
        return f"The agent is unavailable: {self.cause}"


class RulesError(UnfinishedError):
    """A game that a user wrote has raised an error, or has not behaved as every game must."""

    @property
    def fault(self) -> str:
        """What the game's code did wrong, without the opening words of the full message."""
        return str(self.args[0])

    def __str__(self) -> str:
        return f"The game's own code failed: {self.fault}"


@dataclass(frozen=True)
class Place:
    """Where a user wrote a value, so that an error message can point to it.

    It is a file and a line, a path of keys such as `agents[1].depth`, or both.
    """

    file: Path | None = None
    line: int | None = None
    path: str = ""
    """The keys that lead to the value, such as `agents[1].depth`, or the name of an argument."""

    @property
    def folder(self) -> Path:
        """The folder that a relative path here starts from: the file's, or else the current one."""
        return (self.file.parent if self.file else Path()).absolute()

    def key(self, key: str) -> "Place":
        """Return the location, for error messages, of the value under `key` in this mapping."""
        key = printable(key, 40)
        return replace(self, path=f"{self.path}.{key}" if self.path else key)

    def item(self, index: int) -> "Place":
        """Return the location, for error messages, of the item at `index` in this list."""
        return replace(self, path=f"{self.path}[{index}]")

    def error(self, message: str) -> InputError:
        """Return an error that reads `file:line: path: message`, less any part that is unknown."""
        where = f"{self.file}:{self.line}" if self.file and self.line else self.file
        return InputError(": ".join(str(part) for part in (where, self.path, message) if part))

    @contextmanager
    def blamed(self) -> Iterator[None]:
        """In a `with` block, put this file, line and key before any `InputError`'s message."""
        try:
            yield
        except InputError as error:
            raise self.error(str(error)) from None


def suggest(word: str, known: Iterable[str]) -> str:
    """Return advice on a mistyped word: the nearest known word, or else a list of them."""
    choices = list(known)
    by_lower_case = {choice.lower(): choice for choice in choices}
    if close := get_close_matches(word[:80].lower(), by_lower_case, n=1):
        return f'Did you mean "{by_lower_case[close[0]]}"?'
    if not choices:
        return "Remove it."
    return f"Choose from: {', '.join(choices[:20])}{', ...' if len(choices) > 20 else ''}."


def quote(text: object, limit: int = 80) -> str:
    """Put a user's text in quotes for a message, cut short and with no control characters."""
    return f'"{printable(str(text), limit)}"'


def without_colours(text: str) -> str:
    """Return `text` without the codes by which a terminal sets colours."""
    return re.sub(r"\x1b\[[0-9;]*m", "", text)


def printable(text: str, limit: int) -> str:
    """Return `text` on one line, with control characters spelled out, cut to `limit` characters."""
    shown = "".join(char if char.isprintable() else repr(char)[1:-1] for char in text[:limit])
    return shown + ("..." if len(text) > limit else "")


_reword: Callable[[str], str] = str


def reword_exceptions(reword: Callable[[str], str]) -> None:
    """From now on, pass an exception's message through `reword` before it is cut to length."""
    global _reword
    _reword = reword


def describe_exception(error: BaseException) -> str:
    """Describe an exception from a user's code in one line, ending with its file and line."""
    frames = _users_frames(error)
    frames = [each for each in frames if is_user_file(each.filename)] or frames
    where = file_and_line(frames[-1].filename, frames[-1].lineno or 0) if frames else ""
    said = traceback.format_exception_only(error)
    headline = next(line for line in said if not line.startswith(" ")).strip()
    if isinstance(error, SyntaxError) and error.filename:
        where = file_and_line(error.filename, error.lineno or 0)
    # The headline has room for a long path, as the cause often comes at the end of one.
    return printable(_reword(headline), 400) + printable(where, 200)


def file_and_line(file: str, line: int) -> str:
    """Name a file and a line. In a notebook, name the cell and count lines from its top."""
    for back, text in enumerate(reversed(linecache.getlines(file)[:line])):
        if text.startswith(CELL_HEADING):
            return f" ({Path(file).name}, cell {text.split()[-1]}, line {back})"
    return f" ({Path(file).name}, line {line})"


def trace_of(error: BaseException) -> str:
    """Return the traceback of an exception from a user's code, without Arena's own frames."""
    lines = [*traceback.format_list(_users_frames(error)), *traceback.format_exception_only(error)]
    return "Traceback (most recent call last):\n" + "".join(line[:2000] for line in lines[-50:])


def _users_frames(error: BaseException) -> list[traceback.FrameSummary]:
    """List the frames of a traceback, less those of Arena and of Python's import machinery."""
    return [
        frame
        for frame in traceback.extract_tb(error.__traceback__)
        if origin_of_file(frame.filename) is not Origin.ARENA
        and not frame.filename.startswith("<frozen")
    ]


P = ParamSpec("P")
T = TypeVar("T")


def blaming_the_game(method: Callable[P, T]) -> Callable[P, T]:
    """Decorate a method of a user's game so that any exception from it becomes a `RulesError`.

    That stops the run. A fault in the rules must not count as an agent's forfeit.
    """

    @wraps(method)
    def guarded(*arguments: P.args, **keywords: P.kwargs) -> T:
        try:
            return method(*arguments, **keywords)
        except RulesError:
            raise
        except (Exception, SystemExit) as error:
            raise RulesError(describe_exception(error)) from error

    return guarded
