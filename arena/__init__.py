"""Arena plays game-playing agents against each other, and says who is better and why.

The names in `__all__` are public and permanent. Every submodule is private.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from arena.core.display import set_drawer

if TYPE_CHECKING:
    from arena.analysis.analyze import Analysis
    from arena.analysis.annotate import Judged
    from arena.analysis.examine import Examination
    from arena.analysis.explain import Explained
    from arena.analysis.solve import Solution
    from arena.analysis.verify import Verification
    from arena.api.adapting import Adapted, adapt
    from arena.api.analysis import analyze, solve
    from arena.api.examination import examine
    from arena.api.explaining import explain
    from arena.api.positions import position
    from arena.api.rate import rate
    from arena.api.results import Ratings, Results
    from arena.api.runs import load, match, run, tune
    from arena.api.verification import verify
    from arena.core.agent import Context
    from arena.core.errors import ArenaError, InputError, Unavailable, UnfinishedError
    from arena.core.position import Outcome, Position
    from arena.results.tuning import Tuning

__all__ = [
    "Adapted",
    "Analysis",
    "ArenaError",
    "Context",
    "Examination",
    "Explained",
    "InputError",
    "Judged",
    "Outcome",
    "Position",
    "Ratings",
    "Results",
    "Solution",
    "Tuning",
    "Unavailable",
    "UnfinishedError",
    "Verification",
    "adapt",
    "analyze",
    "examine",
    "explain",
    "load",
    "match",
    "position",
    "rate",
    "run",
    "solve",
    "tune",
    "verify",
]

# Each name is imported on first use, so that `arena --help` and the processes that Arena starts
# pay for neither pandas nor Numba.
_HOMES = {
    "analysis.analyze": ["Analysis"],
    "analysis.examine": ["Examination"],
    "analysis.annotate": ["Judged"],
    "analysis.explain": ["Explained"],
    "analysis.solve": ["Solution"],
    "analysis.verify": ["Verification"],
    "api.adapting": ["Adapted", "adapt"],
    "api.analysis": ["analyze", "solve"],
    "api.explaining": ["explain"],
    "api.examination": ["examine"],
    "api.positions": ["position"],
    "api.rate": ["rate"],
    "api.runs": ["load", "match", "run", "tune"],
    "api.verification": ["verify"],
    "core.agent": ["Context"],
    "core.errors": ["ArenaError", "InputError", "Unavailable", "UnfinishedError"],
    "core.position": ["Outcome", "Position"],
    "results.tuning": ["Tuning"],
    "api.results": ["Ratings", "Results"],
}


def __getattr__(name: str) -> Any:
    for home, names in _HOMES.items():
        if name in names:
            return globals().setdefault(name, _imported(home, name))
    raise AttributeError(f"module 'arena' has no attribute {name!r}")


def _imported(home: str, name: str) -> Any:
    """Import the module `home` of Arena, and return its public class or function called `name`.

    A library may swallow a Ctrl-C while it is being imported. So this import is guarded against
    that, and a function is wrapped in the same guard, as it may import more when it is called.
    """
    from arena.core.importing import collector_paused
    from arena.processes.interrupts import heeding_ctrl_c

    with heeding_ctrl_c(), collector_paused():
        found = getattr(import_module(f"arena.{home}"), name)
    if isinstance(found, type):
        return found
    function = heeding_ctrl_c()(found)
    function.__module__ = __name__  # This is where pickle will find it.
    return function


def __dir__() -> list[str]:
    return __all__


def _draw(value: object, form: str) -> str:
    """Return a position or a result drawn as HTML or SVG, for Jupyter.

    The drawing code is imported only when something is first shown.
    """
    from arena.views.notebook import draw

    return draw(value, form)


set_drawer(_draw)
