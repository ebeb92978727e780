"""Importing much code at once, without the garbage collector getting in the way."""

import contextlib
import gc
from collections.abc import Iterator


@contextlib.contextmanager
def collector_paused() -> Iterator[None]:
    """Keep the garbage collector from running within this `with` block, which should only import.

    Imports make a great many objects and hardly any garbage, so the collector would look through
    them again and again for nothing. A program that has set up the collector itself is left alone.
    """
    if not gc.isenabled() or gc.get_freeze_count():
        yield
        return
    gc.disable()
    try:
        yield
    finally:
        # These two calls move everything to the oldest generation, which is seldom looked through.
        gc.freeze()
        gc.unfreeze()
        gc.enable()
