"""The `llm` agent against a chat server on the loopback: its prompt, its faults and its key."""

import json
import re
import time
from pathlib import Path

import pytest

import arena
from arena.agents import chat
from arena.agents.ask import ask
from arena.agents.launch import launch
from arena.agents.llm_prompt import prompt_for
from arena.config.agents import read_built_in_agent, read_one_agent
from arena.config.node import from_python
from arena.core.agent import ForfeitError, Turn
from arena.core.errors import InputError, Place, Unavailable
from arena.core.limits import Clock, Limits
from arena.core.position import game_of
from arena.core.record import Termination
from arena.plugins import BUILT_IN_GAMES
from tests.chat_server import ChatServer, Response, completion, first_legal_move, refusal
from tests.helpers import ROOT, command

START = arena.position("tic-tac-toe")
GAME = game_of(START)
KEY = "correct-horse-battery-staple"


@pytest.fixture
def server():
    with ChatServer() as server:
        yield server


@pytest.fixture
def pauses(monkeypatch):
    """List the client's pauses, and move its clock on by each instead of sleeping."""
    pauses = []
    monkeypatch.setattr(chat, "sleep", pauses.append)
    for module in ("chat", "llm", "ask"):
        clock = f"arena.agents.{module}.perf_counter"
        monkeypatch.setattr(clock, lambda: time.perf_counter() + sum(pauses))
    return pauses


def entry(server, **options):
    return {"type": "llm", "model": "tiny", "url": server.url, **options}


def spec_of(server, **options):
    return read_one_agent(from_python(entry(server, **options), Place()), GAME).spec


def decide(server, *answers, turn=None, position=START, **options):
    """Ask for one move. The server gives the `answers` in turn, and then repeats the last."""
    left = list(answers)
    server.answer = lambda request: left.pop(0) if len(left) > 1 else left[0]
    with launch(spec_of(server, **options), game_of(position), Limits()) as agent:
        return ask(agent, position, turn or Turn(0))[0]


def test_the_request_holds_the_game_and_the_options(server):
    decide(server, "Move: a1", position=START.play("b2"), options={"temperature": 0, "top_k": 5})
    (request,) = server.requests
    assert request.path == "/v1/chat/completions"
    messages = [{"role": "user", "content": request.prompt}]
    assert request.body == {"model": "tiny", "messages": messages, "temperature": 0, "top_k": 5}
    assert request.legal_moves == ["a1", "b1", "c1", "a2", "c2", "a3", "b3", "c3"]
    for part in ("3 marks in a line", "You play O", "2 .  X  .", "so far: b2", '"Move:"'):
        assert part in request.prompt


def test_every_built_in_game_states_rules_of_its_own():
    for kind in BUILT_IN_GAMES:
        if not kind.extra:
            options = ":leaves=[[1,2],[3,4]]" if kind.name == "tree" else ""
            assert "move" in game_of(arena.position(kind.name + options)).rules_in_words()
    assert "White adds 0.5" in prompt_for(arena.position("go:komi=0.5"))


def test_a_users_game_gives_its_docstring(write):
    plain = Path(arena.__file__).parent / "games/plain/isolation.py"
    mine = write("mine.py", '"""Hop till you drop."""\n' + plain.read_text(encoding="utf-8"))
    assert prompt_for(arena.position(mine)).startswith("Hop till you drop.\n")
    nim = (ROOT / "agents/nim.py").read_text(encoding="utf-8")
    bare = re.sub(r'""".*?"""', "", nim, flags=re.DOTALL)
    of_file = write("file.py", '"""Take the last."""' + bare)
    of_class = write("own.py", re.sub(r"(class Nim.*)", r'\1\n    "Take some."', bare))
    assert prompt_for(arena.position(f"{of_file}:Nim")).startswith("Take the last.\n")
    assert prompt_for(arena.position(f"{of_class}:Nim")).startswith("Take some.\n")


def test_a_template_is_filled_in_and_other_braces_stay(server, tmp_path):
    template = tmp_path / "prompt.txt"
    text = 'É {side}\r\n{{ position }} {"move": "a1"} \\boxed{X}\r\n'
    template.write_bytes(text.encode("utf-16"))
    decide(server, "a1", prompt=str(template))
    assert server.requests[0].prompt == 'É X\n.../.../... {"move": "a1"} \\boxed{X}'


def test_a_retry_is_told_why_and_every_reply_is_counted(server):
    thought = completion("Move: a1", reasoning_content="Move: c3")
    price = {"input": 2, "output": 10}
    decision = decide(server, "Move: b2", thought, position=START.play("b2"), price=price)
    assert decision.move == "a1"
    assert decision.extras == {
        "input_tokens": 200,
        "output_tokens": 20,
        "cost": pytest.approx(0.0006),
        "retries": 1,
        "illegal_replies": 1,
    }
    _, reply, complaint = server.requests[1].body["messages"]
    assert reply == {"role": "assistant", "content": "Move: b2"}
    assert "taken" in complaint["content"]
    assert decision.text.startswith("Move: b2\n\n[Not accepted")
    assert decision.text.endswith("<think>Move: c3</think>\n\nMove: a1")


def test_no_legal_move_after_the_retries_is_a_loss(server):
    with pytest.raises(ForfeitError, match="cut off") as lost:
        decide(server, "Move: z9", "\ud800", completion(None, "length"))
    assert (lost.value.termination, len(server.requests)) == (Termination.ILLEGAL_MOVE, 3)


def test_a_move_that_the_token_limit_may_have_cut_short_is_not_played(server):
    position = arena.position("go:size=13")
    decision = decide(server, completion("Move: a1", "length"), "Move: a12", position=position)
    assert decision.move == "a12"


def test_replies_in_other_shapes_are_read(server):
    in_parts = completion([{"type": "thinking"}, {"type": "text", "text": "Move: b2"}])
    in_parts.body["usage"] = {"prompt_tokens": 5, "completion_tokens": 2, "total_tokens": 50}
    assert decide(server, in_parts).extras["output_tokens"] == 45
    in_parts.body["usage"] = None
    extras = decide(server, in_parts, price={"input": 1, "output": 1}).extras
    assert extras == {"retries": 0, "illegal_replies": 0}
    assert decide(server, "Hmm. " * 400_000 + "Move: c3").move == "c3"


FAILURES = [
    refusal(429),
    refusal(500),
    Response(502, b"<html>Bad gateway</html>"),
    Response(200, b"<html>Log in</html>"),
    Response(200, b"\xff\xfe\x00"),
    Response(200, b"[" * 100_000),
    Response(200, b"{", {"Content-Length": 50}),
    Response(200, {"choices": []}),
    Response(200, {"error": {"message": "overloaded"}}),
    completion(7),
    completion("Move: a1", "error"),
]


def test_failures_are_waited_out_on_no_clock_and_use_no_retry(server, pauses):
    turn = Turn(0, Clock(60))
    decision = decide(server, refusal(429, wait="100"), *FAILURES, "b2", turn=turn, patience=999)
    assert (decision.move, decision.extras["retries"]) == ("b2", 0)
    assert (pauses[0], len(pauses)) == (100, 1 + len(FAILURES))
    assert turn.seconds > 30


def test_a_failure_that_lasts_makes_the_game_void(server, pauses):
    with pytest.raises(Unavailable, match=r"503 \(down for repairs\)"):
        decide(server, refusal(503, "down for repairs"))
    assert 60 < sum(pauses) <= 120
    server.seconds = 0.5
    with pytest.raises(Unavailable, match=r"no reply in 0\.05 seconds"):
        decide(server, "b2", timeout=0.05, patience=0)


@pytest.mark.parametrize(
    ("response", "said"),
    [
        (refusal(429, "no credit", "insufficient_quota"), "no credit"),
        (refusal(429, wait="86400"), "429"),
        (refusal(400, "the context is too long"), "too long"),
        (Response(200, b" " * 5_000_000), "over 4 MB"),
        (Response(307, b"", {"Location": "/elsewhere"}), "307"),
    ],
    ids=["quota", "tomorrow", "refused", "huge", "redirect"],
)
def test_what_waiting_cannot_mend_is_void_at_once(server, response, said):
    with pytest.raises(Unavailable, match=said):
        decide(server, response)
    assert len(server.requests) == 1


@pytest.mark.parametrize("status", [400, 401, 403, 404])
def test_a_bad_key_or_model_is_found_by_one_call_which_shows_no_key(server, monkeypatch, status):
    monkeypatch.setenv("MINE", KEY)
    server.answer = lambda request: refusal(status, f"{'x' * 140} {KEY}")
    with pytest.raises(InputError, match=f"answered {status}") as error:
        spec_of(server, key_env="MINE").check_server(GAME)
    assert KEY[:7] not in str(error.value)
    assert len(server.requests) == 1


def test_a_url_is_sent_only_the_key_that_is_named(server, monkeypatch):
    for name in ("API_KEY", "ADMIN_KEY", "ORG_ID", "PROJECT_ID"):
        monkeypatch.setenv(f"OPENAI_{name}", "private")
    monkeypatch.setenv("OPENAI_CUSTOM_HEADERS", "X-Team: private\nauthorization: Bearer private")
    monkeypatch.setenv("MINE", f"{KEY}\n")
    decide(server, "b2")
    decide(server, "b2", key_env="MINE")
    without, named = (each.headers for each in server.requests)
    assert (without.get("authorization"), named["authorization"]) == (None, f"Bearer {KEY}")
    assert "private" not in str([without, named])


def test_bad_options_are_refused_before_any_call(server, write):
    for options, said in [
        ({"url": server.url.removeprefix("http://")}, "write an address"),
        ({"key_env": "sk-Abc123Def456"}, "not the key"),
        ({"key_env": "gsk_Abc123Def456Ghi789"}, "not the key"),
        ({"key_env": "NOT_SET_ANYWHERE"}, "NOT_SET_ANYWHERE is not set"),
        ({"price": {"input": 1}}, "two numbers"),
        ({"price": {"input": "$1", "output": 2}}, "two numbers"),
        ({"options": {"stream": True}}, 'decides "stream"'),
        ({"prompt": write("typo.txt", "{bord}")}, 'Did you mean "board"'),
        ({"prompt": write("blind.txt", "{rules}")}, "must show the game"),
    ]:
        with pytest.raises(InputError, match=said) as error:
            decide(server, "b2", **options)
        assert "Abc123" not in str(error.value)
    assert not server.requests


def test_a_web_page_cannot_name_a_server(server):
    with pytest.raises(InputError, match="command line"):
        read_built_in_agent(from_python(entry(server), Place()), GAME)


@pytest.mark.slow
def test_a_run_counts_each_reply_stores_no_key_and_is_not_paid_for_twice(server, tmp_path):
    def answer(request):
        is_lost = "You play O" in request.prompt
        move = "Move: z9" if is_lost else first_legal_move(request)
        return f"I was sent {request.headers['authorization']}\n{move}"

    def run(**options):
        agents = [entry(server, name="tiny", key_env="ARENA_TEST_KEY", **options), "random"]
        config = {
            "game": "tic-tac-toe",
            "games_per_pair": 2,
            "openings": {"plies": 0},
            "agents": agents,
        }
        (tmp_path / "c.yaml").write_text(json.dumps(config))
        return command("run", "c.yaml", "--out", "out", cwd=tmp_path, env={"ARENA_TEST_KEY": KEY})

    server.answer = lambda request: answer(request) if "Legal" in request.prompt else "OK"
    done = run()
    assert done.returncode == 0, done.stderr
    results = arena.load(tmp_path / "out")
    assert sorted(results.games.termination) == ["illegal_move", "rules"]
    texts = results.moves.text.dropna()
    assert len(texts) >= 3
    assert all(text.startswith("I was sent Bearer $ARENA_SECRET") for text in texts)
    files = [each.read_bytes() for each in tmp_path.rglob("*") if each.is_file()]
    assert not any(KEY.encode() in each for each in [*files, (done.stdout + done.stderr).encode()])

    calls = len(server.requests)
    assert run(price={"input": 1, "output": 2}, patience=5).returncode == 0
    assert len(server.requests) == calls
