import json
import os
import subprocess
import sys
import time
from contextlib import contextmanager
from pathlib import Path

import psutil
import pytest

import arena
from arena.agents.launch import launch
from arena.api.arguments import argument
from arena.config.agents import read_one_agent
from arena.core import scores
from arena.core.extras import MODULES
from arena.core.limits import Limits
from arena.core.position import game_of
from arena.games import GAMES
from arena.store.games import GameStore
from tests import naive, warm_start

ROOT = Path(__file__).parents[1]
ARENA = [sys.executable, "-m", "arena"]
REPEATABLE = ["game_id", "first", "second", "result", "moves", "first_nodes", "second_nodes"]


def command(*words, cwd=None, env=None, input="", cold=False, **options):
    """Run `arena WORDS` to its end. With `cold`, in a new interpreter rather than a warm fork.

    Settings that Python reads as it starts, and further options of `subprocess.run`, imply `cold`.
    """
    words, env = list(map(str, words)), env or {}
    is_cold = cold or options or any(not name.startswith("ARENA_") for name in env)
    env = {**os.environ, **env}
    if warm_start.IS_AVAILABLE and not is_cold:
        return warm_start.run(words, cwd or Path.cwd(), env, input, timeout=300)
    if "stdin" not in options:
        options["input"] = input
    return subprocess.run(
        [*ARENA, *words], capture_output=True, text=True, cwd=cwd, env=env, timeout=300, **options
    )


def json_of(*words, code=0, **options):
    done = command(*words, "--json", **options)
    assert done.returncode == code, done.stderr
    return json.loads(done.stdout, parse_constant=pytest.fail)


def start(*words, **options):
    return psutil.Popen(
        [*ARENA, *map(str, words)],
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
        text=True,
        **options,
    )


def wait_until(condition, seconds=90):
    deadline = time.monotonic() + seconds
    while not (found := condition()):
        assert time.monotonic() < deadline, "the condition never came true"
        time.sleep(0.05)
    return found


def is_alive(process):
    try:
        return process.is_running() and process.status() != psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return False


def spec_for(position, written):
    return read_one_agent(argument("agent", written), game_of(position)).spec


def agent_for(position, written):
    return launch(spec_for(position, written), game_of(position), Limits(), lazy=True)


def on_naive_scale(score):
    plies = scores.plies_of(score)
    return score if plies is None else (naive.WIN - plies) * (1 if score > 0 else -1)


def stored_games(folder):
    try:
        return len(arena.load(folder).games)
    except arena.ArenaError:
        return 0


def repeatable(results):
    return results.games[REPEATABLE].to_dict("records")


def game_param(game, *others, **options):
    """The parameters of a test, marked with the library that the spec `game` needs, if any."""
    extras = {each.name: each.extra for each in GAMES}
    extra = extras.get(game.partition(":")[0])
    marks = [pytest.mark.needs(MODULES[extra])] if extra else []
    return pytest.param(game, *others, marks=[*marks, *options.pop("marks", [])], **options)


def reference_file(name):
    """Other people's test sets, which are not part of this project."""
    folder = os.environ.get("ARENA_REFERENCE")
    if not folder:
        pytest.skip("set ARENA_REFERENCE to a folder of published test positions")
    return Path(folder, name)


@contextmanager
def stopped_in_round_two():
    """Stop the run in a `with` block as soon as it has stored a game of its second round."""
    add = GameStore.add

    def add_and_stop(store, pairing, block):
        add(store, pairing, block)
        if pairing.round == 2:
            raise arena.UnfinishedError("stopped")

    with (
        pytest.MonkeyPatch.context() as patch,
        pytest.raises(arena.UnfinishedError, match="stopped"),
    ):
        patch.setattr(GameStore, "add", add_and_stop)
        yield
