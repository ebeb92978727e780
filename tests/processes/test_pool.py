import contextlib
import os

import pytest

from arena.core.errors import UnfinishedError
from arena.processes import pool as pool_module
from arena.processes.child import SilentError
from arena.processes.clocks import awake
from arena.processes.pool import Pool, map_on_every_core
from tests.processes.services import Counter, late_if_even

pytestmark = pytest.mark.slow


def result_of(pool, job):
    while not job.is_done:
        pool.wait([job], 0.05)
    return job.result()


def test_a_function_keeps_its_state_until_its_process_is_closed(tmp_path):
    first, second = Counter(tmp_path / "first"), Counter(tmp_path / "second")
    with contextlib.closing(Pool(most_idle=1)) as pool:
        calls = [result_of(pool, pool.submit(each, 0)) for each in (first, first, second)]
        assert calls == [1, 2, 1]
        assert (first.path.read_text(), second.path.exists()) == ("2", False)
        busy = pool.submit(second, 600)
        assert pool.wait([busy], 60) == [(busy, ["begun"])]
    assert second.path.read_text() == "2"


def test_a_job_that_misses_its_deadline_is_killed(tmp_path):
    with contextlib.closing(Pool(most_idle=1)) as pool, pytest.raises(SilentError):
        result_of(pool, pool.submit(Counter(tmp_path / "count"), 600, awake() + 0.2))
    assert not (tmp_path / "count").exists()


def test_a_map_keeps_the_order_and_reports_a_lost_worker(monkeypatch):
    monkeypatch.setattr(pool_module, "available_cores", lambda: 2)
    numbers, processes = zip(*map_on_every_core(late_if_even, range(7)), strict=True)
    assert numbers == tuple(range(7))
    assert len(set(processes) - {os.getpid()}) == 2
    with pytest.raises(UnfinishedError, match="A worker exited with code 7"):
        list(map_on_every_core(os._exit, [7, 7]))
