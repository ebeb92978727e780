import contextlib

import pytest

import arena
from arena.core.agent import ForfeitError, Turn
from arena.processes.remote import Remote
from tests.helpers import agent_for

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
