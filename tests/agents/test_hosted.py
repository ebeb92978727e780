import contextlib
import sys

import pytest

import arena
from arena.agents.random_agent import RandomAgent
from arena.core.agent import ForfeitError, Turn
from arena.processes.remote import Remote
from arena.referee import play_game
from tests.helpers import agent_for
from tests.plugins.helpers import launched

pytestmark = pytest.mark.slow

REPLIES_WITH_A_PICKLE = """
import os, pickle
from arena.processes.remote import CALLER

class MakesAFolder:
    def __reduce__(self):
        return os.mkdir, (os.path.abspath("made"),)

def choose(position, context):
    body = pickle.dumps((0, MakesAFolder()))
    os.write(CALLER._output, len(body).to_bytes(4) + body)
    return "1"
"""
FAILS = """
import os, signal, sys, threading
games = []

def choose(position, context):
    games.append(1)
    print(os.getpid(), len(games))
    {}
"""


def test_only_new_moves_travel_and_the_host_follows_any_jump(monkeypatch, write):
    echo = write("echo.py", "def choose(position, context): return ' '.join(position.history)")
    start = arena.position("connect-four")
    two = start.play("4").play("5")
    four = two.play("1").play("2")
    with contextlib.closing(agent_for(start, echo)) as agent:
        agent.begin_game(0)
        sent, call = [], Remote.call
        monkeypatch.setattr(Remote, "call", lambda *given: sent.append(given[3][0]) or call(*given))
        for position in (two, four, four, two.play("7"), start):
            assert agent.choose(position, Turn(0)).move.split() == list(position.history)
    assert ["".join(moves) for _, moves in sent] == ["45", "12", "", "457", ""]


def test_an_agent_that_replies_with_a_pickle_forfeits_and_runs_nothing_here(tmp_path, write):
    start = arena.position("connect-four")
    with contextlib.closing(agent_for(start, write("a.py", REPLIES_WITH_A_PICKLE))) as agent:
        agent.begin_game(0)
        with pytest.raises(ForfeitError, match="sent a reply that cannot be read"):
            agent.choose(start, Turn(0))
    assert not (tmp_path / "made").exists()


def process_of_each_game(source, **keys):
    """Play two games that the agent forfeits, and return the id of its process in each."""
    start = arena.position("tic-tac-toe")
    with launched(source, start, **keys) as agent:
        records = [play_game(start, [agent, RandomAgent()], (seed, seed)) for seed in (1, 2)]
        assert [each.losing_seat for each in records] == [0, 0]
        log = agent.take_log()
    assert len(log.failures) == 2
    return log.output.split()


@pytest.mark.parametrize(
    ("last_words", "processes"),
    [
        ("return None", 1),
        ("return 'z9'", 1),
        ("1 / 0", 1),
        ("raise MemoryError", 2),
        ("os._exit(1)", 2),
        ("open('notes', 'w').close()", 2),
        ("os.makedirs('logs', exist_ok=True)", 2),
        ("sys.setrecursionlimit(500)", 2),
        ("threading.Timer(60, int).start()", 2),
        pytest.param(
            "signal.alarm(60)",
            2,
            marks=pytest.mark.skipif(sys.platform == "win32", reason="Windows has no alarm"),
        ),
    ],
)
def test_a_forfeit_costs_a_new_process_only_if_it_leaves_something(write, last_words, processes):
    source = write("a.py", FAILS.format(last_words))
    first, games_in_first, second, games_in_second = process_of_each_game(source)
    assert len({first, second}) == processes
    assert games_in_first == games_in_second == "1"


def test_an_agent_that_learns_begins_again_after_a_forfeit(write):
    assert (
        process_of_each_game(write("a.py", FAILS.format("1 / 0")), fresh=False)[1::2] == ["1"] * 2
    )
