"""A short job imports only what it uses."""

import gc
import subprocess
import sys

import pytest

from arena.core.importing import collector_paused

MATCH = """
import atexit, sys
atexit.register(lambda: print(*sys.modules, file=sys.stderr))
from arena.cli import main
main("match tic-tac-toe minimax:depth=1 random --games 2".split())
"""


def modules_after(code):
    done = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True)
    return set(done.stderr.split())


@pytest.mark.slow
def test_a_match_imports_no_other_game_or_agent_and_nothing_for_reports_or_marking():
    imported = modules_after(MATCH)
    assert {"arena.games.mnk", "arena.agents.minimax", "scipy.special"} <= imported
    assert not imported & {
        "arena.agents.uci",
        "arena.analysis.examine",
        "arena.config.submissions",
        "arena.games.chess",
        "arena.plugins.function_game",
        "arena.tournament.cluster",
        "flask",
        "jinja2",
        "numba",
        "numpy.f2py.crackfortran",
        "pandas",
        "scipy.linalg",
    }


@pytest.mark.slow
@pytest.mark.parametrize("module", ["arena.tournament.worker", "arena.plugins.host"])
def test_a_worker_or_a_host_starts_with_no_game_and_no_large_library(module):
    imported = modules_after(f"import sys, {module}; print(*sys.modules, file=sys.stderr)")
    assert module in imported
    assert not imported & {"arena.games.mnk", "arena.agents.uci", "numpy", "pydantic", "yaml"}


@pytest.mark.slow
def test_the_parts_of_numpy_that_were_postponed_still_work():
    modules_after(
        "import arena.stats.from_scipy, numpy; from numpy.polynomial.chebyshev import chebval; "
        "numpy.testing.assert_equal(numpy.fft.fft([1, 1]), [2, 0]); assert chebval(2, [0, 1]) == 2"
    )


def test_the_garbage_collector_is_as_it_was_after_an_import_that_fails():
    with pytest.raises(ImportError), collector_paused():
        assert not gc.isenabled()
        raise ImportError
    assert gc.isenabled() and gc.get_freeze_count() == 0
