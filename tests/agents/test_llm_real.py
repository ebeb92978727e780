"""A real language model plays through `transformers serve`. Run this with `make test-llm`."""

import os
import socket
import subprocess

import pytest

import arena
from tests.helpers import wait_until

MODEL = "HuggingFaceTB/SmolLM2-135M-Instruct"
PROGRAM = os.environ.get("ARENA_TRANSFORMERS", "")

pytestmark = [
    pytest.mark.needs("openai"),
    pytest.mark.skipif(not PROGRAM, reason="run `make test-llm`"),
]


@pytest.fixture
def url(tmp_path):
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    words = [PROGRAM, "serve", MODEL, "--host", "127.0.0.1", "--port", str(port)]
    words += ["--device", "cpu", "--dtype", "float32"]
    log = tmp_path / "server.log"
    with log.open("w") as output:
        env = os.environ | {"OMP_NUM_THREADS": "1"}
        server = subprocess.Popen(words, stdout=output, stderr=output, env=env)
    try:
        wait_until(lambda: server.poll() is not None or "running on" in log.read_text(), 900)
        assert server.poll() is None, log.read_text()
        yield f"http://127.0.0.1:{port}/v1"
    finally:
        server.kill()
        server.wait()


def test_a_real_model_plays_and_its_replies_and_tokens_are_stored(url, tmp_path):
    options = {"temperature": 0, "max_tokens": 16}
    agent = {"name": "smol", "type": "llm", "model": MODEL, "url": url, "options": options}
    config = {"game": "tic-tac-toe", "games_per_pair": 2, "agents": [agent, "random"]}
    results = arena.run(config, out=tmp_path / "run")

    assert len(results.games) == 2
    assert set(results.games.termination) <= {"rules", "illegal_move"}
    moves = results.moves[results.moves.agent == "smol"].dropna(subset="text")
    assert len(moves) >= 2
    calls = moves.retries + 1
    assert (moves.input_tokens > 100 * calls).all()
    assert moves.output_tokens.between(calls, 16 * calls).all()
    assert moves.text.str.contains("Move").any()
