"""Notices: remarks for the user, which go to standard error so that results stay clean."""

import sys
from collections.abc import Callable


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
