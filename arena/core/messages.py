"""Wording messages for the user, and showing notices.

A notice is a remark that goes to standard error, so that results stay clean.
"""

import os
import re
import shlex
import sys
from collections.abc import Callable, Sequence


def notify(message: str) -> None:
    """Show the user a remark, such as a warning or a word on progress."""
    _destination(message)


def send_notices_to(destination: Callable[[str], None]) -> None:
    """Pass every later notice to `destination` instead of printing it."""
    global _destination
    _destination = destination


def _print_notice(message: str) -> None:
    if sys.stderr is None:  # Under pythonw there is no standard error.
        return
    # On a terminal, first wipe the line: a progress bar may be on it, and will redraw itself.
    wipe = "\r\x1b[K" if sys.stderr.isatty() else ""
    print(f"{wipe}{message}\n", end="", file=sys.stderr, flush=True)


_destination: Callable[[str], None] = _print_notice


_PLURALS = {"ply": "plies", "loss": "losses"}


def counted(number: int, noun: str) -> str:
    """Write a number with its noun, such as `1 game` or `1,200 games`."""
    return f"{number:,} {noun if number == 1 else _PLURALS.get(noun, noun + 's')}"


def listed(words: Sequence[str], most: int = 8, last: str = "and") -> str:
    """Join words as `a, b and c`. A list longer than `most` is cut, and ends `and 5 more`.

    `last` is the word that comes before the last of them, such as "or".
    """
    if len(words) > most:
        words = [*words[: most - 1], f"{len(words) - most + 1} more"]
    return f" {last} ".join(filter(None, [", ".join(words[:-1]), *words[-1:]]))


def shell_word(text: str) -> str:
    """Put a word of a command in quotes if it needs them, so that a user can paste the command."""
    if os.name != "nt" and re.search(r'[$`"!\\]', text):  # These act even in double quotes.
        return shlex.quote(text)
    return text if re.fullmatch(r"[\w@%+=:,./\\-]+", text) else f'"{text}"'


def naturally(name: str) -> list[tuple[str, int]]:
    """Return a sort key that compares the numbers in names by value, so net9 comes before net10."""
    return [(text, int(digits or -1)) for text, digits in re.findall(r"(\D*)(\d*)", name.lower())]
