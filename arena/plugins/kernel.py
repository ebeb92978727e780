"""What Jupyter gives a notebook's code, and the record of its statements that could not be run."""

import builtins
from collections.abc import Callable
from types import ModuleType
from typing import Any

from arena.core.errors import describe_exception
from arena.plugins.stand_ins import Cause, StandIn

_FAILURES = "__failures__"
MOST_FAILURES_SHOWN = 3


def prepare(module: ModuleType) -> None:
    """Give it the names that a cell can use without an import."""
    shell = StandIn("get_ipython", Cause("this needs IPython's shell", only_draws=True))
    vars(module).update({"display": lambda *_, **__: None, "get_ipython": shell})


def note_failure(names: dict[str, Any], description: str) -> None:
    """`names` are the globals of the notebook or script."""
    names.setdefault(_FAILURES, []).append(description)


def adopt(module: ModuleType, import_written: Callable[[], ModuleType]) -> None:
    """The agent may be in a file that the notebook writes. Take what the notebook itself lacks."""
    names = vars(module)
    try:
        names |= {
            name: value
            for name, value in vars(import_written()).items()
            if name not in names and name not in vars(builtins) and not name.startswith("__")
        }
    except Exception as error:
        note_failure(names, describe_exception(error))


def failures(module: ModuleType) -> str:
    """The statements that were passed over and could matter. It is empty if there are none."""
    said = vars(module).get(_FAILURES, [])
    more = len(said) - MOST_FAILURES_SHOWN
    return "; ".join(said[:MOST_FAILURES_SHOWN]) + (f"; and {more} more" if more > 0 else "")
