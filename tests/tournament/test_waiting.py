"""Many games at once against a server, budgets, and which commands make calls."""

import signal
import sys
import threading
from textwrap import dedent

import pytest
import yaml

import arena
from tests.chat_server import (
    INPUT_TOKENS,
    OUTPUT_TOKENS,
    ChatServer,
    completion,
    first_legal_move,
    refusal,
)
from tests.helpers import command, repeatable, start, stored_games, wait_until
from tests.web.conftest import Server

pytestmark = pytest.mark.slow
TOKENS_OF_A_CALL = INPUT_TOKENS + OUTPUT_TOKENS


@pytest.fixture(autouse=True)
def compile_nothing(monkeypatch):
    monkeypatch.setenv("ARENA_JIT", "0")


def write_config(folder, server, *opponents, model=(), **keys):
    llm = {"name": "model", "type": "llm", "model": "m", "url": server.url, "patience": 0}
    agents = [llm | dict(model), *(opponents or ["random"])]
    config = {"game": "tic-tac-toe", "agents": agents, **keys}
    (folder / "t.yaml").write_text(yaml.safe_dump(config))


def run(folder, *flags, out="out", workers=1):
    return command("run", "t.yaml", "--out", out, "--workers", workers, *flags, cwd=folder)


def is_a_move(request):
    return "Legal moves" in request.prompt


def answer_anything(request):
    return first_legal_move(request) if is_a_move(request) else "OK"


def moves_asked(server):
    return sum(map(is_a_move, server.requests))


def moves_of_the_model(folder):
    moves = arena.load(folder).moves
    return len(moves[moves.agent == "model"])


def test_forty_games_wait_at_once_and_are_the_games_that_one_at_a_time_gives(tmp_path):
    all_are_waiting = threading.Event()

    def answer_once_forty_wait(request):
        if server.in_progress == 40:
            all_are_waiting.set()
        if is_a_move(request) and not all_are_waiting.wait(60):
            all_are_waiting.set()
        return answer_anything(request)

    with ChatServer(answer_once_forty_wait) as server:
        write_config(tmp_path, server, "random", "greedy", games_per_pair=22, concurrency=40)
        assert run(tmp_path, workers=2).returncode == 0
        assert server.most_at_once == 40
        assert moves_asked(server) == moves_of_the_model(tmp_path / "out")

        server.most_at_once = 0
        write_config(tmp_path, server, "random", "greedy", games_per_pair=22, concurrency=1)
        assert run(tmp_path, out="serial").returncode == 0
        assert server.most_at_once == 1
    at_once, serial = (repeatable(arena.load(tmp_path / each)) for each in ("out", "serial"))
    assert len(at_once) == 66
    assert at_once == serial


@pytest.mark.parametrize(
    ("names", "games"), [("a", 4), pytest.param("ab", 12, marks=pytest.mark.exhaustive)]
)
def test_other_agents_never_think_at_once_on_one_worker_nor_share_a_game(tmp_path, names, games):
    (tmp_path / "careful.py").write_text(
        dedent("""
            import os, time
            seen = []
            def choose(position, context):
                assert list(position.history[: len(seen)]) == seen, "it is in two games"
                seen[:] = position.history
                os.mkdir("thinking")  # This fails if another agent is thinking.
                time.sleep(0.02)
                os.rmdir("thinking")
                return position.legal_moves()[0]
        """)
    )
    agents = [{"name": n, "type": "python", "source": "careful.py", "time": "60"} for n in names]
    with ChatServer(answer_anything, seconds=0.05) as server:
        write_config(tmp_path, server, *agents, games_per_pair=4, concurrency=3)
        done = run(tmp_path)
    assert done.returncode == 0, done.stderr
    assert list(arena.load(tmp_path / "out").games.termination) == ["rules"] * games


def test_a_failed_trial_call_is_reported_and_illegal_replies_are_given_as_a_share(tmp_path):
    def stumble(request):
        if not is_a_move(request):
            return refusal(503, "warming up")
        return "Move: z9" if moves_asked(server) == 1 else first_legal_move(request)

    with ChatServer(stumble) as server:
        write_config(tmp_path, server, games_per_pair=2, concurrency=1)
        done = run(tmp_path)
    assert done.returncode == 0, done.stderr
    assert "a trial call for model failed: the server answered 503 (warming up)." in done.stderr
    replies = len(server.requests) - 1
    totals = arena.load(tmp_path / "out").standings.set_index("agent").loc["model"]
    assert (totals.illegal_replies, totals.replies) == (1, replies)
    rows = [line.split()[-3:] for line in done.stdout.splitlines()]
    assert ["1", str(replies), f"{1 / replies:.1%}"] in rows


def test_a_budget_stops_the_run_wastes_no_call_and_holds_across_a_resume(tmp_path):
    with ChatServer(answer_anything) as server:
        keys = {"games_per_pair": 40, "concurrency": 40}
        write_config(tmp_path, server, budget={"tokens": 30 * TOKENS_OF_A_CALL}, **keys)
        done = run(tmp_path)
        assert done.returncode == 3
        assert "budget of 3,300 tokens is spent" in " ".join(done.stderr.split())
        assert "same command" not in done.stderr and "void" not in done.stderr
        played = stored_games(tmp_path / "out")
        assert f"The run stopped after {played} of its 40 games: the budget" in done.stderr
        assert 30 <= moves_asked(server) < 35  # The model makes at most five moves in a game.
        assert moves_asked(server) == moves_of_the_model(tmp_path / "out")

        calls = len(server.requests)
        assert run(tmp_path).returncode == 3
        assert len(server.requests) == calls

        write_config(tmp_path, server, budget={"cost": 50}, **keys)
        with pytest.raises(arena.InputError, match="budget: what model costs is not known"):
            arena.run(tmp_path / "t.yaml")
        assert len(server.requests) == calls

        server.requests.clear()
        a_call_costs_one = {"price": {"input": 1e6 / INPUT_TOKENS, "output": 0}}
        write_config(tmp_path, server, model=a_call_costs_one, budget={"cost": 20}, **keys)
        assert run(tmp_path).returncode == 3
        assert 20 <= moves_asked(server) < 25


def test_a_budget_stops_each_model_whose_spending_it_cannot_count(tmp_path):
    def answer_without_counts(request):
        response = completion(answer_anything(request))
        zeros = {"prompt_tokens": 0, "completion_tokens": 0}
        response.body["usage"] = zeros if request.body["model"] == "zeros" else None
        return response

    with ChatServer(answer_without_counts) as server:
        agents = [
            {"name": name, "type": "llm", "model": name, "url": server.url}
            | {"price": {"input": price, "output": price}}
            for name, price in [("silent", 1), ("zeros", 1), ("free", 0)]
        ]
        keys = {"format": "gauntlet", "challengers": ["random"], "games_per_pair": 10}
        write_config(tmp_path, server, agents=[*agents, "random"], budget={"cost": 5}, **keys)
        done = run(tmp_path)
    assert done.returncode == 3
    said = " ".join(done.stderr.split())
    for name in ("silent", "zeros"):
        assert f"9 games of {name} are void: its server sent a reply with no count" in said
    assert stored_games(tmp_path / "out") == 1 + 1 + 10


def test_a_python_agent_that_reports_tokens_is_held_to_the_budget(tmp_path):
    (tmp_path / "own.py").write_text(
        dedent("""
            import time
            def choose(position, context):
                time.sleep(0.1)
                context.report(input_tokens=100)
                return position.legal_moves()[0]
        """)
    )
    config = {"game": "tic-tac-toe", "agents": ["own.py", "random"], "budget": {"tokens": 100}}
    (tmp_path / "t.yaml").write_text(yaml.safe_dump(config | {"games_per_pair": 100}))
    assert run(tmp_path).returncode == 3
    assert 1 <= stored_games(tmp_path / "out") <= 4


def test_a_kill_or_an_outage_loses_no_finished_game_and_none_is_asked_again(tmp_path):
    release = threading.Event()

    def stall_after_a_while(request):
        if len(server.requests) > 30:
            release.wait(60)
        return answer_anything(request)

    with ChatServer(stall_after_a_while) as server:
        write_config(tmp_path, server, games_per_pair=20, concurrency=3)
        process = start("run", "t.yaml", "--out", "out", "--workers", 1, cwd=tmp_path)
        try:
            wait_until(lambda: len(server.requests) > 30 and server.in_progress == 3)
            kept = stored_games(tmp_path / "out")
        finally:
            process.kill()
            process.communicate()
            release.set()
        # At most four answered moves belong to each of the three games that were cut off.
        paid_for = moves_of_the_model(tmp_path / "out")
        assert stored_games(tmp_path / "out") == kept
        assert paid_for >= moves_asked(server) - 3 - 3 * 4

        server.answer = lambda request: refusal(503)
        assert run(tmp_path).returncode == 3
        assert stored_games(tmp_path / "out") == kept

        server.answer = answer_anything
        server.requests.clear()
        assert run(tmp_path).returncode == 0
        assert stored_games(tmp_path / "out") == 20
        assert moves_asked(server) == moves_of_the_model(tmp_path / "out") - paid_for


def test_only_the_commands_that_are_asked_to_make_calls(tmp_path):
    (tmp_path / "prompt.txt").write_text("{board}\nLegal moves: {legal_moves}")
    with ChatServer(answer_anything) as server:
        write_config(tmp_path, server, model={"prompt": "prompt.txt"}, games_per_pair=2)
        assert command("check", "t.yaml", cwd=tmp_path).returncode == 0
        assert len(server.requests) == 1
        assert run(tmp_path).returncode == 0

        server.requests.clear()
        assert run(tmp_path).returncode == 0
        for words in (["report"], ["explain", "--all-moves"]):
            assert command(*words, "out", cwd=tmp_path).returncode == 0
        with Server("out", cwd=tmp_path) as site:
            game_id = arena.load(tmp_path / "out").games.game_id[0]
            assert [site.get(path).status for path in ("/", f"/games/{game_id}")] == [200, 200]
            named_by_a_link = f"llm:model=m,url={server.url}"
            refused = site.post("/api/think", game="tic-tac-toe", agent=named_by_a_link)
            assert (refused.status, "calls a server" in refused.text) == (400, True)
        assert server.requests == []

        server.answer = lambda request: refusal(401)
        assert run(tmp_path, "--replay", "model").returncode == 2
        assert (len(server.requests), stored_games(tmp_path / "out")) == (1, 2)
        assert command("check", "t.yaml", cwd=tmp_path).returncode == 2


@pytest.mark.skipif(sys.platform == "win32", reason="it sends a signal")
def test_examine_says_how_many_calls_and_pays_for_no_answer_twice(tmp_path, monkeypatch):
    monkeypatch.setenv("ARENA_CACHE", str(tmp_path))
    release = threading.Event()

    def stall_after_a_while(request):
        if len(server.requests) > 10:
            release.wait(60)
        return first_legal_move(request)

    with ChatServer(stall_after_a_while) as server:
        words = ["examine", "mnk:rows=2,columns=3,k=3", f"llm:model=m,url={server.url}"]
        words += ["--positions", 30, "--concurrency", 6]
        process = start(*words)
        try:
            wait_until(lambda: len(server.requests) > 10 and server.in_progress == 6)
            process.send_signal(signal.SIGINT)
        finally:
            release.set()
            _, said = process.communicate(timeout=60)
        assert "Making 30 calls" in said
        first, again = command(*words), command(*words)
        assert (first.returncode, first.stdout) == (0, again.stdout)
        assert "has answered 30 of the 30" in again.stderr
        assert len({each.prompt for each in server.requests}) == len(server.requests) == 30
        assert server.most_at_once == 6


def test_an_exam_in_a_run_is_held_to_its_budget(tmp_path, monkeypatch):
    monkeypatch.setenv("ARENA_CACHE", str(tmp_path))
    keys = {"game": "mnk:rows=2,columns=3,k=3", "expect": [{"agent": "model", "max_blunders": 0}]}
    with ChatServer(answer_anything) as server:
        write_config(tmp_path, server, budget={"tokens": 10 * TOKENS_OF_A_CALL}, **keys)
        done = run(tmp_path)
    assert (done.returncode, "could not be examined: the budget" in done.stderr) == (3, True)
    assert 10 <= moves_asked(server) < 14  # Three more calls may have been under way.
