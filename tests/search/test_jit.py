import inspect
import math
import os
import shutil
import subprocess
import sys
from pathlib import Path
from typing import NamedTuple

import pytest

import arena
from arena.core.rules import Constant
from arena.games.mnk import TicTacToe
from arena.search.jit.cache import compilation_for
from tests.helpers import ROOT, command, json_of, repeatable

pytestmark = pytest.mark.slow

PERFT = ("perft", "tic-tac-toe", "6")


def test_the_cache_serves_a_fresh_process_notices_an_edit_and_survives_damage(
    tmp_path, without_numba
):
    """The rules are edited after the first process imports them, and before it compiles them."""
    shutil.copytree(ROOT / "arena", tmp_path / "arena")
    rules = tmp_path / Path(inspect.getfile(type(TicTacToe().rules))).relative_to(ROOT)
    env = {"ARENA_CACHE": str(tmp_path / "cache")}
    script = f"""
import pathlib, arena.games.mnk
from arena.cli import main
arena.games.mnk.TicTacToe().rules
rules = pathlib.Path({str(rules)!r})
rules.write_text(rules.read_text().replace("return complete", "return False"))
main()
"""
    words = [sys.executable, "-c", script, *PERFT]
    assert subprocess.check_output(words, env=os.environ | env, cwd=tmp_path) == b"54720\n"

    def perft(**more):
        done = command(*PERFT, cwd=tmp_path, env=env | more, cold=True)
        return int(done.stdout), "Compiling" in done.stderr

    with_no_wins = 9 * 8 * 7 * 6 * 5 * 4
    assert perft() == (with_no_wins, True)
    assert perft() == (with_no_wins, False)

    for code in (tmp_path / "cache").rglob("*.code"):
        code.write_bytes(code.read_bytes()[:100])
    assert perft(**without_numba) == (with_no_wins, True)


def test_it_works_without_a_cache(tmp_path):
    (tmp_path / "file").touch()
    done = command(*PERFT, env={"ARENA_CACHE": str(tmp_path / "file" / "cache")})
    assert done.stdout == "54720\n"
    assert "cannot be used" in done.stderr
    assert "interpreted" not in done.stderr


def test_settings_for_numba_neither_stop_a_compile_nor_reach_later_runs(tmp_path, without_numba):
    env = {"ARENA_CACHE": str(tmp_path)}
    odd = {"NUMBA_DISABLE_JIT": "1", "NUMBA_DUMP_LLVM": "1", "NUMBA_CPU_NAME": "nonesuch"}
    done = command(*PERFT, env=env | odd)
    assert (done.stdout, "Compiling" in done.stderr) == ("54720\n", True)
    assert "interpreted" not in done.stderr
    assert "Compiling" in command(*PERFT, env=env | without_numba).stderr


def test_another_version_of_numba_compiles_again(write, without_numba):
    command(*PERFT)
    assert "Compiling" not in command(*PERFT, env=without_numba).stderr
    write("site/numba-99.0.dist-info/METADATA", "Name: numba\nVersion: 99.0\n")
    assert "Compiling" in command(*PERFT, env=without_numba).stderr


def test_ctrl_c_is_not_lost_when_llvm_calls_back_into_python(tmp_path):
    script = """
import signal
from numba.core.codegen import CPUCodeLibrary
from arena.cli import main
CPUCodeLibrary._object_compiled_hook = lambda *_: signal.raise_signal(signal.SIGINT)
main()
"""
    env = {**os.environ, "ARENA_CACHE": str(tmp_path)}
    done = subprocess.run([sys.executable, "-c", script, *PERFT], env=env, capture_output=True)
    assert (done.returncode, b"Traceback" in done.stderr) == (130, False)


def test_cached_code_runs_without_numba():
    command(*PERFT)
    done = command(*PERFT, env={"PYTHONPROFILEIMPORTTIME": "1"})
    imported = {line.split("|")[-1].strip() for line in done.stderr.splitlines()}
    assert done.stdout == "54720\n"
    assert "llvmlite" in imported
    assert not imported & {"numba", "numpy"}


class Pair(NamedTuple):
    one: int
    other: int


def mix(context, pair, number):
    if number == 13:
        raise ValueError
    return pair.one ^ pair.other ^ number ^ context.worth


def gamma(context, pair):
    return int(math.gamma(pair.one))


def compile_bound(function, context):
    compilation = compilation_for(function, function, context, Pair(0, 0))
    compilation.finish(function.__name__)
    return compilation.bound(function, context)


def test_every_bit_goes_in_and_comes_out_and_a_failure_is_no_answer():
    compiled = compile_bound(mix, Constant(-5))
    for words in [(-(2**63), 2**63 - 1, 1), (-1, 2**40, -(2**33)), (0, 0, 0)]:
        assert compiled(Pair(*words[:2]), words[2]) == words[0] ^ words[1] ^ words[2] ^ -5
    with pytest.raises(RuntimeError, match="stays_in_python"):
        compiled(Pair(0, 0), 13)


def test_code_that_would_need_numba_to_run_is_refused():
    with pytest.raises(TypeError, match="numba_gamma"):
        compile_bound(gamma, Constant())


@pytest.mark.parametrize(
    "game", ["connect-four", pytest.param("othello:size=4", marks=pytest.mark.exhaustive)]
)
def test_with_compiling_off_the_games_and_their_nodes_are_the_same(tmp_path, game):
    def played(**env):
        words = "match", game, "minimax:nodes=100", "mcts:simulations=5", "--games", 2
        json_of(*words, "--out", tmp_path / str(len(env)), env=env)
        return repeatable(arena.load(tmp_path / str(len(env))))

    assert played() == played(ARENA_JIT="0", ARENA_CACHE=str(tmp_path / "cache"))
    assert not (tmp_path / "cache").exists()


def test_a_failure_to_compile_is_told_and_the_search_runs_interpreted(tmp_path, without_numba):
    done = command(*PERFT, env={"ARENA_CACHE": str(tmp_path / "cache"), **without_numba})
    assert done.stdout == "54720\n"
    assert all(words in done.stderr for words in ("runs interpreted", "needs an older NumPy"))
