"""Playing an agent whose board or depth is in another file of its project."""

import shutil

import pytest

import arena
from arena.agents.ask import ask
from arena.agents.launch import launch
from arena.config.tournaments import read_config
from arena.core.agent import Turn
from arena.core.limits import NO_LIMITS
from arena.plugins.conventions.program.project import (
    calling_files,
    indirect_callers,
    with_class_files,
    with_files_named_in,
)
from arena.tournament.cluster.bundle import pack, unpack
from arena.tournament.schedule import Schedule
from tests.plugins.helpers import spec_of
from tests.plugins.programs import SEARCH

START = arena.position("tic-tac-toe")
AGENT = f"""{SEARCH}
def best_move(board, depth):
    return value(board.as_list(), "O", "X")[1]
"""
BOARD = """
class Board:
    def __init__(self):
        self.cells = [" "] * 9

    def as_list(self):
        return list(self.cells)
"""


def class_files_of(path):
    source = spec_of(path, START, tried=False).source
    return with_class_files(source, calling_files(source))[1]


@pytest.mark.parametrize(
    ("agent", "caller", "imports", "board"),
    [
        ("p/ai.py", "p/main.py", "import ai, board", "board"),
        ("p/ai.py", "p/gui/app.py", "import ai, board", "board"),
        ("p/bots/ai.py", "p/main.py", "from bots import ai; import board", "board"),
        ("p/bots/ai.py", "p/gui/app.py", "import bots.ai, rules.board", "rules.board"),
        ("p/bots/ai.py", "p/main.py", "sys.path.append('./bots'); import ai, board", "board"),
    ],
)
def test_a_class_is_found_by_way_of_the_file_that_imports_both(
    write, agent, caller, imports, board
):
    write(caller, imports)
    write(f"p/{board.replace('.', '/')}.py", BOARD)
    assert class_files_of(write(agent, AGENT)) == [board]


@pytest.mark.parametrize(
    "files",
    [
        {"class/bob.py": BOARD},
        {"class/bob.py": AGENT + BOARD, "class/run.py": "import ann, bob"},
        {"class/bob.py": "import ann" + AGENT + BOARD},
        {"class/bob/ann.py": "", "class/bob/main.py": "import ann" + BOARD},
    ],
)
def test_a_classmates_file_is_never_taken(write, files):
    for path, text in files.items():
        write(path, text)
    assert class_files_of(write("class/ann.py", AGENT)) == []


def test_an_interface_file_gets_the_class_that_it_imports(write):
    write("p/main.py", "import bots.ai, board")
    write("p/board.py", BOARD)
    source = spec_of(write("p/bots/ai.py", AGENT), START, tried=False).source
    for text, expected in {
        'import_module("board")': ["board.py"],
        "from board import Board": ["board.py"],
        "pass": [],
    }.items():
        interface = spec_of(write("interface.py", text), START, tried=False).source
        added = with_files_named_in(interface, source).imports
        assert [file.path.name for file in added] == expected


@pytest.mark.slow
def test_the_class_counts_as_the_agents_code_and_travels_with_it(write, tmp_path):
    agent = write("home/bots/ai.py", AGENT)
    write("home/board.py", BOARD + "import os; os.system('echo > was_run')")
    write("home/main.py", "import board\nfrom bots.ai import *\nbest_move(board.Board(), 7)\n1 / 0")
    before = spec_of(agent, START)
    assert "best_move(Board(), 7)" in before.convention_in_words
    assert [file.path.name for file in before.source.files] == ["ai.py", "board.py"]

    write("home/board.py", BOARD + "import os; os.system('echo > was_run')  # edited")
    assert spec_of(agent, START).definition() != before.definition()

    config = read_config({"game": "tic-tac-toe", "agents": [agent, "random"]}, {})
    bundle = pack(Schedule(config.with_conventions(), {}).setup)
    assert not [*tmp_path.rglob("was_run")]
    shutil.rmtree(tmp_path / "home")
    setup = unpack(bundle, tmp_path / "far away")
    with launch(setup.agents["ai"], setup.game, NO_LIMITS) as playing:
        playing.begin_game(0)
        assert ask(playing, START.play("a1"), Turn(0))[0].move == "b2"
    assert not [*tmp_path.rglob("was_run")]


def test_a_huge_package_is_not_searched_for_the_programs_own_game(write):
    agent = write("top/lab/ai.py", "from lab import board")
    write("top/lab/board.py", BOARD)
    write("top/lab/main.py", "from lab.ai import best_move")
    source = spec_of(agent, START, tried=False).source
    assert [each.path.name for each in calling_files(source)] == ["main.py"]
    write("top/lab/tables.py", "# padding\n" * 400_000)
    assert calling_files(source) == []


def test_a_file_that_reaches_the_agent_through_another_is_read_too(write):
    agent = write("top/ai.py", AGENT)
    write("top/player.py", "import ai")
    for name in ("main", "test_player", "benchmark"):
        write(f"top/{name}.py", "import player")
    source = spec_of(agent, START, tried=False).source
    found = indirect_callers(source, calling_files(source))
    assert [each.path.name for each in found] == ["main.py"]
