"""Showing how far a long job has got, in a terminal or in a log."""

import io
import math
import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from typing import NoReturn

from tqdm import tqdm

from arena.core.messages import counted, notify

SECONDS_BETWEEN_LINES = 60.0


@contextmanager
def progress_bar(job: str, total: int, noun: str) -> Iterator["tqdm[NoReturn]"]:
    """Give a bar that counts up to `total` things, such as games, each of which is called `noun`.

    A bar needs a terminal. Without one, a line such as "Playing: 3 of 20 games done." is printed
    now and then, even if the count has not moved, so that a slow job is not taken for a dead one.
    """
    if sys.stderr is not None and sys.stderr.isatty():
        with tqdm(desc=job, total=total, unit=f" {noun}s", leave=False) as bar:
            yield bar
        return
    ended = threading.Event()
    with tqdm(total=total, file=io.StringIO(), delay=math.inf) as bar:  # It only counts.

        def report() -> None:
            while not ended.wait(SECONDS_BETWEEN_LINES):
                notify(f"{job}: {bar.n:,} of {counted(int(bar.total or 0), noun)} done.")

        threading.Thread(target=report, daemon=True).start()
        try:
            yield bar
        finally:
            ended.set()
