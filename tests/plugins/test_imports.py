"""A file that is one module of a larger project loads as it does there."""

from pathlib import Path

import pytest

import arena
from arena.plugins.imports import imports_of
from arena.plugins.syntax import read_once
from tests.plugins.helpers import reply_of

CHOOSE = "\ndef choose(position, context): return MOVE"
MOVE = "MOVE = 'b3'"
PROJECTS = {
    "its own package": {"ttt/ai/mine.py": "from ttt.game import MOVE", "ttt/game.py": MOVE},
    "a package of its name": {"ttt/ttt.py": "from ttt.game import MOVE", "ttt/game.py": MOVE},
    "a package beside its own": {"ai/mine.py": "from lib.game import MOVE", "lib/game.py": MOVE},
    "a file above": {"agents/mine.py": "from game import MOVE", "game.py": MOVE},
    "one dot": {"my project/mine.py": "from .game import MOVE", "my project/game.py": MOVE},
    "two dots": {"p/ai/mine.py": "from .. import game; MOVE = game.MOVE", "p/game.py": MOVE},
    "a package that imports it": {
        "ttt/mine.py": "from ttt.game import MOVE",
        "ttt/__init__.py": "from .mine import choose",
        "ttt/game.py": MOVE,
    },
    "through a file beside it": {
        "ai/mine.py": "from base import MOVE",
        "ai/base.py": "from game import MOVE",
        "game.py": MOVE,
    },
    "spaces": {"My Games/Tic Tac Toe v1.2.py": "from game import MOVE", "My Games/game.py": MOVE},
}


def written(write, files):
    """Write a project, whose first file is the agent. Return the files' paths."""
    (main, text), *others = files.items()
    return [Path(write(main, text + CHOOSE)), *(Path(write(*each)) for each in others)]


@pytest.mark.parametrize("files", PROJECTS.values(), ids=PROJECTS)
def test_every_file_that_is_imported_counts_as_the_agents_code(write, files):
    main, *others = written(write, files)
    write("unrelated.py", "")
    assert imports_of(main)[1] == set(others)


@pytest.mark.slow
@pytest.mark.parametrize("files", PROJECTS.values(), ids=PROJECTS)
def test_a_module_of_a_project_plays(write, files):
    assert reply_of(str(written(write, files)[0])).move == "b3"


@pytest.mark.parametrize(
    ("text", "stray"),
    [
        ("import helper", "helper.py"),  # It is too far up.
        ("import numpy", "a/numpy.py"),
        ("import random", "a/random.py"),
        ("import b", "a/b/notes.py"),  # The file's own folder only has a library's name.
        ("import sys; sys.path.append('..'); import helper", "a/helper.py"),
    ],
)
def test_a_stray_file_above_is_not_taken_for_an_import(write, text, stray):
    write(stray, "")
    place, files = imports_of(Path(write("a/b/mine.py", text)))
    assert place.depth == 0
    assert not any(file.parent.name != "b" for file in files)


@pytest.mark.slow
def test_a_heuristic_may_be_a_module_of_a_package(write, interpreted):
    write("pkg/weights.py", "ROW = 2")
    text = "from .weights import ROW\ndef score(p, player): return p.board[ROW].count('X')"
    agent = {"type": "greedy", "heuristic": write("pkg/mine.py", text)}
    assert arena.analyze("tic-tac-toe", agent=agent).best == ["a3", "b3", "c3"]


def test_a_file_is_read_again_only_once_it_has_changed(tmp_path):
    readings, path = [], tmp_path / "ai.py"

    @read_once
    def words_in(path):
        readings.append(path)
        return path.read_text().split()

    for text in ("a", "a", "b"):
        path.write_text(text)
        assert words_in(path) == (text,)
    assert len(readings) == 2
