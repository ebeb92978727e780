"""A search starts interpreted, and is compiled beside a job that proves large."""

import json
import os
import re
import signal
import time
from functools import partial

import pytest

import arena
from arena.core.position import game_of
from arena.search import exact
from arena.search.jit import tiers
from arena.search.jit.cache import Compilation
from arena.search.mcts import MonteCarloSearcher
from arena.search.perft import perft
from arena.search.searcher import Searcher, deepen
from tests.helpers import command, is_alive, json_of, repeatable, start, wait_until

pytestmark = pytest.mark.slow

LARGE_JOB = ("perft", "connect-four", 11)
HEURISTIC = "def score(board, piece): return int((board[:, 3] == piece).sum())"


@pytest.fixture
def first_time(tmp_path):
    """The settings of a user who has compiled nothing yet."""
    return {"ARENA_JIT": "1", "ARENA_CACHE": str(tmp_path / "cache")}


def compiled_searches(folder):
    return [each for each in folder.rglob("*.code") if not each.name.startswith("heuristic")]


def with_minimax(position):
    searcher = Searcher(game_of(position), game_of(position).heuristic("zero"), deepest=6)
    searcher.begin(position)
    return deepen(searcher, None, 3000, None), searcher.budget.spent


def with_a_kept_table(position):
    searcher, answers = Searcher(game_of(position), keeps_table=True), []
    for move in position.legal_moves():
        searcher.begin(position.play(move))
        answers.append((exact.solve(searcher), searcher.budget.spent))
    return answers


def with_mcts(position):
    return MonteCarloSearcher(game_of(position), 1.0).search(position, 5, 150, None)


@pytest.mark.parametrize(
    ("search", "game"),
    [
        (with_minimax, "connect-four"),
        (with_minimax, "kalah"),
        (with_a_kept_table, "tic-tac-toe"),
        (with_mcts, "connect-four"),
        (partial(perft, depth=6), "tic-tac-toe"),
    ],
)
def test_changing_to_machine_code_in_mid_search_changes_no_answer(search, game, monkeypatch):
    position = arena.position(game)
    expected = search(position)  # All in machine code.
    monkeypatch.setenv("ARENA_JIT", "1")
    monkeypatch.setattr(Compilation, "is_finished", lambda self: False)
    monkeypatch.setattr("arena.search.budget.CHECK_SECONDS", 1e-9)  # It looks at every node.
    for looks_before_code in (1, 7, 100):
        answers = iter([False] * looks_before_code + [True])
        monkeypatch.setattr(tiers.Schedule, "has_code", lambda *_, left=answers: next(left))
        assert search(position) == expected
        assert next(answers, "all used") == "all used"


def test_a_small_job_compiles_no_search_and_plays_the_same_games(tmp_path, write, first_time):
    write("mine.py", HEURISTIC)
    config = """
        game: connect-four
        move_limit: 6
        games_per_pair: 2
        agents:
          - {name: mine, type: minimax, depth: 2, board: array, heuristic: mine.py:score}
          - {type: mcts, simulations: 10}
    """
    words = "run", write("c.yaml", config), "--out"
    assert "Compiling the search" not in command(*words, tmp_path / "first", env=first_time).stderr
    assert not compiled_searches(tmp_path)
    json_of(*words, tmp_path / "compiled")
    first, compiled = (repeatable(arena.load(tmp_path / each)) for each in ("first", "compiled"))
    assert first == compiled


def test_a_small_run_does_not_wait_for_the_search_that_explains_its_losses(tmp_path, first_time):
    def explanations(out, settings):
        words = "match", "connect-four", "greedy", "random", "--games", 2, "--out", tmp_path / out
        command(*words, env=settings)
        page = (tmp_path / out / "report.html").read_text(encoding="utf-8")
        replays = json.loads(re.search(r'id="replays">(.*?)</script>', page)[1])
        return [each.get("explanation") or each["note"] for each in replays]

    first = explanations("first", first_time)
    assert not compiled_searches(tmp_path)
    assert first == explanations("never", {"ARENA_JIT": "0"})
    in_full = explanations("compiled", {"ARENA_JIT": "wait"})
    assert first != in_full == explanations("cached", {"ARENA_JIT": "1"})


def test_a_move_is_not_charged_for_waiting_for_the_compiler(tmp_path, write, first_time):
    """One search is in the worker, and the other in a host. Each waits at its first move."""
    path = write("mine.py", "def loud(board, piece): print(end=''); return 0")
    agents = "minimax:depth=1", f"minimax:depth=1,board=array,heuristic={path}:loud"
    words = "match", "tic-tac-toe", *agents, "--games", 2, "--workers", 1, "--out"
    command(*words, tmp_path / "tallied", env=first_time)
    for tally in (tmp_path / "cache").glob("*.tally"):
        tally.write_bytes(b"." * round(tiers.SECONDS_BEFORE_WAITING / tiers.TICK_SECONDS))
    began = time.perf_counter()
    done = command(*words, tmp_path / "waited", env=first_time)
    whole_command = time.perf_counter() - began
    assert done.stderr.count("the first time only") == 2
    # Nearly all of the command is the two waits.
    assert arena.load(tmp_path / "waited").moves.seconds.sum() < whole_command / 10


def test_times_that_were_taken_interpreted_are_said_to_be(tmp_path, first_time, capsys):
    def is_said_after(games, settings, *more):
        words = "match", "tic-tac-toe", "minimax:depth=1", "random", "--games", games, *more
        assert command(*words, "--out", tmp_path / "out", env=settings).returncode == 0
        assert len(arena.load(tmp_path / "out").moves)
        caveat = "timed before their search was compiled"
        page = (tmp_path / "out/report.html").read_text(encoding="utf-8")
        return caveat in page, caveat in capsys.readouterr().err

    assert is_said_after(2, first_time) == (True, True)
    assert is_said_after(4, {"ARENA_JIT": "wait"}) == (True, True)  # Two games are kept.
    assert is_said_after(4, {"ARENA_JIT": "wait"}, "--seed", 1) == (False, False)


def test_a_search_of_very_many_simulations_is_compiled_first(first_time, without_numba):
    words = "analyze", "tic-tac-toe", "a1 b1 a2 b2", "--agent", "mcts:simulations=1000000"
    assert "the first time only" in command(*words, env=first_time | without_numba).stderr


def test_one_long_search_is_compiled_beside_it_with_no_cache(tmp_path, first_time):
    (tmp_path / "cache").touch()
    done = command("perft", "connect-four", 10, env=first_time)
    assert done.stdout == "268031646\n"  # As published. In Python, it would take minutes.
    assert "cannot be used" in done.stderr


def test_workers_share_one_compilation_and_no_watchdog_counts_it(tmp_path, write, first_time):
    """Both searches take seconds in Python, one in the worker and the other in a host."""
    write("mine.py", f"{HEURISTIC}\ndef loud(board, piece): print(end=''); return 0")
    config = """
        game: connect-four
        limits: {watchdog: 0.5}
        move_limit: 2
        games_per_pair: 4
        agents:
          - {name: deep, type: minimax, depth: 13, board: array, heuristic: mine.py:score}
          - {name: loud, type: minimax, depth: 11, board: array, heuristic: mine.py:loud}
    """
    words = "run", write("c.yaml", config), "--workers", 2, "--out", tmp_path / "out"
    done = command(*words, env=first_time)
    assert done.stderr.count("Compiling the search") == 1
    assert [len(each.split()) for each in arena.load(tmp_path / "out").games.moves] == [2] * 4


def test_a_run_that_is_foreseen_to_be_long_waits_at_once(first_time):
    words = "match", "tic-tac-toe", "mcts:simulations=3000", "random", "--games", 100_000
    process = start(*words, env=os.environ | first_time)
    try:
        assert "the first time only" in process.stderr.readline()
    finally:
        process.kill()
        process.communicate()


def test_a_search_that_is_limited_by_time_waits_and_says_so(first_time, without_numba):
    words = "analyze", "tic-tac-toe", "--agent", "mcts:seconds=0.01"
    assert "limited by time has to wait" in command(*words, env=first_time | without_numba).stderr


def test_many_short_jobs_add_up_to_one_that_waits(tmp_path, first_time, without_numba):
    words = "perft", "tic-tac-toe", 2
    assert "Compiling" not in command(*words, env=first_time).stderr
    (tally,) = (tmp_path / "cache").glob("*.tally")
    tally.write_bytes(tally.read_bytes() * round(tiers.SECONDS_BEFORE_WAITING / tiers.TICK_SECONDS))

    failed = command(*words, env=first_time | without_numba)
    assert (failed.stdout, failed.stderr.count("needs an older NumPy")) == ("72\n", 1)
    done = command(*words, env=first_time)
    assert (done.stdout, "the first time only" in done.stderr) == ("72\n", True)
    assert compiled_searches(tmp_path)


@pytest.mark.parametrize("end", [signal.SIGINT, signal.SIGKILL])
def test_the_compiler_ends_with_its_command(tmp_path, first_time, end):
    process = start(*LARGE_JOB, env=os.environ | first_time)
    assert "Meanwhile it runs interpreted" in process.stderr.readline()
    children = process.children(recursive=True)
    process.send_signal(end)
    assert "Traceback" not in process.communicate()[1]
    assert children
    wait_until(lambda: not any(map(is_alive, children)))
    assert not compiled_searches(tmp_path)  # So it was ended, and did not run to its own end.
