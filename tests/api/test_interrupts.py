"""A Ctrl-C stops a call from Python, even while a library that would swallow it is imported."""

import os
import pickle
import signal
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest

import arena

DEAF = """
import signal
try:
    signal.raise_signal(signal.SIGINT)
except BaseException:
    pass
"""
PROGRAM = """
import sys
import arena

class AlsoImportsDeaf:
    def find_spec(self, name, path, target=None):
        if name == sys.argv[1]:
            sys.meta_path.remove(self)
            import deaf

sys.meta_path.insert(0, AlsoImportsDeaf())
try:
    config = {"game": "tic-tac-toe", "games_per_pair": 2, "agents": ["random", "greedy"]}
    arena.run(config, workers=1)
except KeyboardInterrupt:
    print("stopped")
"""


@pytest.mark.slow
@pytest.mark.parametrize("library", ["pydantic", "pandas"], ids=["on first use", "in the call"])
def test_a_ctrl_c_is_not_lost_in_an_import(tmp_path, write, library):
    write("site-packages/deaf.py", DEAF)
    environment = os.environ | {"PYTHONPATH": str(tmp_path / "site-packages")}
    words = [sys.executable, "-c", PROGRAM, library]
    done = subprocess.run(words, env=environment, capture_output=True, text=True, timeout=300)
    assert done.stdout == "stopped\n", done.stderr


@pytest.mark.parametrize("handler", [signal.default_int_handler, lambda *_: None])
def test_the_programs_handler_is_as_it_was_after_a_call(handler):
    usual = signal.signal(signal.SIGINT, handler)
    try:
        arena.position("tic-tac-toe")
        assert signal.getsignal(signal.SIGINT) is handler
    finally:
        signal.signal(signal.SIGINT, usual)


def test_a_function_can_be_sent_to_a_thread_or_a_process():
    with ThreadPoolExecutor(1) as threads:
        position = threads.submit(pickle.loads(pickle.dumps(arena.position)), "tic-tac-toe")
    assert len(position.result().legal_moves()) == 9
