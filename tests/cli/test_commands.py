import os
import subprocess
import sys

import pytest

import arena
from arena.config.tournaments import read_config
from tests.helpers import ARENA, ROOT, command, json_of, start

termios = pytest.importorskip("termios", reason="these tests are for Linux and macOS")
pytestmark = pytest.mark.slow

SHIPPED_CONFIGS = pytest.mark.parametrize(
    "config", sorted(ROOT.glob("configs/*.yaml")), ids=lambda path: path.name
)
NEEDED_BY_AGENTS = {
    "gnugo": ("go:size=7", "gnugo"),
    "middle": ("tic-tac-toe", "perl"),
    "stockfish": ("chess", "stockfish"),
}
"""The game and the program of each shipped agent that needs more than Python."""


def test_help_imports_neither_numba_nor_pandas():
    done = command("--help", env={"PYTHONPROFILEIMPORTTIME": "1"})
    imported = {line.split("|")[-1].strip() for line in done.stderr.splitlines()}
    assert "click" in imported
    assert not imported & {"numba", "pandas", "numpy", "chess", "pyspiel"}


def test_the_public_names_all_exist():
    assert all(getattr(arena, name).__module__.split(".")[0] == "arena" for name in arena.__all__)


def test_match_names_twins_and_stores_nothing(tmp_path):
    document = json_of("match", "tictactoe", "random", "random", "--games", 6, cwd=tmp_path)
    assert {row["agent"] for row in document["standings"]} == {"random", "random-2"}
    assert (document["games"], document["played_now"]) == (6, 6)
    assert not list(tmp_path.iterdir())


def test_a_failed_expectation_is_exit_1_and_report_needs_no_config(tmp_path):
    config = tmp_path / "hope.yaml"
    config.write_text(
        "game: mnk\nagents: [random, greedy]\nexpect: [{agent: random, max_losses: 0}]"
    )
    ran = json_of("run", config, cwd=tmp_path, code=1)
    unread = start("run", config, cwd=tmp_path)
    unread.stdout.close()
    assert unread.wait() == 1
    config.unlink()
    assert json_of("report", tmp_path / "reports/hope", code=1) == {**ran, "played_now": 0}
    assert ran["expectations"] == [
        {
            "agent": "random",
            "against": None,
            "key": "max_losses",
            "limit": 0,
            "actual": ran["standings"][1]["losses"],
            "passed": False,
        }
    ]


@pytest.mark.parametrize(
    ("words", "message"),
    [
        ("run missing.yaml", "no such file"),
        ("run .", "cannot read the file"),
        ("report .", "not a run folder"),
        ("match mnk random greedy --games 3", "--games: 3 is odd"),
        ("match mnk random greedy --workers 0", "at least 1"),
        ("match mnk random greedy --openings book.txt", "no such file"),
        ("perft mnk 2 a1 a1", "not a legal move"),
    ],
)
def test_bad_input_is_exit_2_with_one_line(tmp_path, words, message):
    done = command(*words.split(), cwd=tmp_path)
    assert (done.returncode, done.stdout) == (2, "")
    assert message in done.stderr
    assert done.stderr.count("\n") == 1


def test_list_and_perft_give_json():
    assert json_of("perft", "tic-tac-toe", 2, "b2") == {"nodes": 8 * 7}
    listed = json_of("list")
    assert {"random", "greedy", "minimax"} <= {agent["name"] for agent in listed["agents"]}
    assert {"tic-tac-toe", "mnk", "connect-four"} <= {game["name"] for game in listed["games"]}


def test_the_progress_bar_is_for_terminals_only():
    words = ["match", "mnk", "random", "random"]
    assert "games/s" not in command(*words).stderr
    screen, terminal = os.openpty()
    termios.tcsetwinsize(terminal, (24, 80))
    subprocess.run([*ARENA, *words], stdout=subprocess.DEVNULL, stderr=terminal, check=True)
    assert b"games/s" in os.read(screen, 4096)
    os.close(screen)
    os.close(terminal)


@SHIPPED_CONFIGS
def test_a_shipped_config_is_valid(config):
    assert len(read_config(config, {}).agents) >= 2


@SHIPPED_CONFIGS
@pytest.mark.exhaustive
def test_a_shipped_config_meets_its_expectations(tmp_path, config):
    document = json_of("run", config, "--out", tmp_path)
    assert document["games"] > 0


def shipped_agents():
    for path in sorted(ROOT.glob("agents/*.yaml")):
        game, program = NEEDED_BY_AGENTS.get(path.stem, ("tic-tac-toe", None))
        marks = [pytest.mark.needs(program)] if program else []
        yield pytest.param(path, game, marks=marks, id=path.name)


@pytest.mark.parametrize(("agent", "game"), list(shipped_agents()))
def test_a_shipped_agent_plays(agent, game):
    results = arena.run({"game": game, "games_per_pair": 2, "agents": [agent, "random"]}, workers=1)
    assert set(results.games.termination) == {"rules"}


def test_a_wheel_holds_only_arena_and_works_outside_the_checkout(tmp_path):
    source, site = tmp_path / "source", tmp_path / "site"
    source.mkdir()
    parts = ("arena", "agents", "pyproject.toml", "README.md")
    subprocess.run(["cp", "-R", *(ROOT / part for part in parts), source], check=True)
    pip = [sys.executable, "-m", "pip", "install", "--no-deps", "--no-build-isolation"]
    subprocess.run([*pip, "--quiet", "--target", site, source], check=True)
    assert {path.name.split("-")[0] for path in site.iterdir()} == {"arena", "arena_harness", "bin"}
    before = set(site.rglob("*"))
    env = {"PYTHONDONTWRITEBYTECODE": "1"}
    words = ("match", "tic-tac-toe", "minimax", "random", "--out", tmp_path / "out")
    assert json_of(*words, cwd=site, env=env)["standings"][0]["losses"] == 0
    assert set(site.rglob("*")) == before
