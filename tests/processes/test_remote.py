import pickle

import pytest

from arena.core.agent import ForfeitError
from arena.core.decision import Decision
from arena.core.errors import InputError, OutOfReachError, RulesError, Unavailable
from arena.core.record import Termination
from arena.processes.child import ExitedError, SilentError
from arena.processes.clocks import awake
from arena.processes.remote import Remote, TimeLimit
from tests.processes.services import Service

pytestmark = pytest.mark.slow


@pytest.fixture
def remote():
    remote = Remote(Service.__module__, progress_type=int, grace_seconds=2)
    remote.install(pickle.dumps(Service()))
    remote.call(None, Service.sleep, [0])
    yield remote
    remote.stop()


def test_answers_errors_notices_and_progress_reach_the_caller(remote, capsys):
    long = Decision("a" * 200_000, 5)
    assert remote.call(None, Service.decision, [tuple(long)]) == long

    noted = InputError("no")
    noted.add_note("a trace")
    resigned = ForfeitError(Termination.RESIGNATION, "why", "where")
    for error in (noted, OutOfReachError("far"), RulesError("bad"), Unavailable("out"), resigned):
        with pytest.raises(type(error)) as raised:
            remote.call(None, Service.fail, [error])
        assert (repr(raised.value), vars(raised.value)) == (repr(error), vars(error))
    with pytest.raises(ForfeitError, match="KeyError"):
        remote.call(None, Service.fail, [KeyError(1)])

    remote.call(None, Service.chatter, ["two\nlines\x1b[2J", [1, 2, 3]])
    assert (remote.progress, capsys.readouterr().err) == ([1, 2, 3], "two\nlines\\x1b[2J\n")


def test_a_reply_is_never_unpickled(remote, tmp_path):
    with pytest.raises(ExitedError, match="cannot be read"):
        remote.call(None, Service.reply_with_a_pickle, [tmp_path / "made"])
    assert not (tmp_path / "made").exists()


def test_a_reply_of_the_wrong_type_is_refused(remote):
    with pytest.raises(ExitedError, match="cannot be read"):
        remote.call(None, Service.decision, [("a1", "many", None, None)])


def test_a_call_that_misses_its_deadline_leaves_the_process_busy(remote):
    with pytest.raises(SilentError):
        remote.call(awake() + 0.1, Service.sleep, [600])
    assert remote.is_busy


def test_a_time_limit_replaces_the_deadline_and_names_the_cause(remote):
    assert remote.call(awake() + 0.5, Service.sleep, [0.8, TimeLimit(600)]) == 0.8
    with pytest.raises(RulesError, match="stuck in play"):
        remote.call(None, Service.sleep, [600, TimeLimit(0.1, "stuck in play")])


def test_a_time_limit_cannot_put_off_the_deadline_for_ever(remote):
    with pytest.raises(SilentError):
        remote.call(awake() + 0.1, Service.sleep, [600, TimeLimit(600)])


def test_a_limit_on_work_spares_waiting_and_stops_machine_code(remote):
    assert remote.call(None, Service.sleep, [0.5, TimeLimit(0.1, counts_waiting=False)]) == 0.5
    with pytest.raises(SilentError):
        remote.call(None, Service.spin_without_python, [0.1])
