"""The autograder leaves a valid results.json in Gradescope's layout, whatever was handed in."""

import json
import os
import shlex
import shutil
import subprocess
import sys

import pytest

from tests.helpers import ROOT

pytestmark = [
    pytest.mark.slow,
    pytest.mark.skipif(sys.platform != "linux", reason="Gradescope runs Linux"),
]
CORRECT = (ROOT / "agents/submissions/negamax.py").read_text()
SMALL_CONFIG = """
game: mnk:rows=2,columns=3,k=3
games_per_pair: 2
agents: [{name: student, type: python, submissions: class, source: tictactoe.py}, random]
expect: [{agent: student/*, max_forfeits: 0, points: 4}]
"""


def longer(*case):
    return pytest.param(*case, marks=pytest.mark.exhaustive)


def program(path, text):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(f"#!/bin/sh\n{text}\n")
    path.chmod(0o755)


@pytest.fixture
def root(tmp_path, interpreted):
    """A folder like /autograder, whose Python is the one that runs the tests."""
    root = tmp_path / "auto grader"
    shutil.copytree(ROOT / "gradescope", root / "source", ignore=shutil.ignore_patterns("*.whl"))
    shutil.copy(root / "source/run_autograder", root)
    (root / "submission").mkdir()
    (root / "results").mkdir()
    program(root / "venv/bin/python", f'exec {shlex.quote(sys.executable)} "$@"')
    return root


def results_of(root, files):
    for name, text in files.items():
        (root / "submission" / name).parent.mkdir(exist_ok=True)
        (root / "submission" / name).write_text(text)
    subprocess.run([root / "run_autograder"], cwd=root, timeout=300, check=False)
    return json.loads((root / "results/results.json").read_text("utf-8"))


@pytest.mark.exhaustive
def test_the_shipped_config_gives_a_correct_program_full_marks(root):
    results = results_of(root, {"tictactoe.py": CORRECT})
    assert results["score"] == 10
    assert [test["score"] for test in results["tests"]] == [1, 2, 2, 3, 2]


@pytest.mark.parametrize(
    ("files", "status", "score", "said"),
    [
        ({"hw 1/TicTacToe.py": CORRECT}, "marked", 4, "TicTacToe.py"),
        longer({"tictactoe.py": "def choose(:"}, "marked", 0, "SyntaxError"),
        ({"essay.pdf": "%PDF"}, "unrecognised", 0, "essay.pdf"),
        longer({}, "missing", 0, "Missing"),
        longer({"one.py": CORRECT, "two.py": CORRECT + "\n"}, "unrecognised", 0, "NOT MARKED"),
    ],
)
def test_whatever_is_handed_in_gets_a_score_and_a_reason(root, files, status, score, said):
    (root / "source/autograder.yaml").write_text(SMALL_CONFIG)
    results = results_of(root, files)
    assert (results["extra_data"]["status"], results["score"]) == (status, score)
    assert said in results["output"]
    assert "auto grader" not in results["output"]


@pytest.mark.parametrize(
    ("arena", "status", "said"),
    [
        ("exit 2", "failed", "autograder itself failed"),
        ("kill -9 $$", "stopped", "lack of memory"),
        ("kill -9 $PPID", "stopped", "lack of memory"),  # Its parent is run_autograder.
        ("exec sleep 60", "stopped", "after 1 seconds"),
    ],
)
def test_there_are_results_even_if_arena_fails(root, arena, status, said):
    program(root / "venv/bin/python", arena)
    if "sleep" in arena:
        script = root / "run_autograder"
        script.write_text(script.read_text().replace("SECONDS = 540", "SECONDS = 1"))
    results = results_of(root, {"tictactoe.py": CORRECT})
    assert (results["extra_data"]["status"], results["score"]) == (status, 0)
    assert results["output"].startswith("NOT MARKED")
    assert said in results["output"]


@pytest.mark.parametrize(("is_new_enough", "python"), [(True, "python3"), (False, "python3.12")])
def test_setup_installs_a_newer_python_only_where_it_is_needed(root, is_new_enough, python):
    """Every program that setup.sh calls is a stand-in that logs its arguments."""
    log, tools = root / "log", root / "tools"
    logging = f'echo "$(basename "$0") $*" >> {shlex.quote(str(log))}'
    for name in ("apt-get", "add-apt-repository", "python3.12"):
        program(tools / name, logging)
    program(tools / "python3", f"{logging}; exit {0 if is_new_enough else 1}")
    program(root / "venv/bin/python", logging)
    env = {"PATH": f"{tools}{os.pathsep}{os.environ['PATH']}"}
    setup = ["bash", root / "source/setup.sh"]

    refused = subprocess.run(setup, env=env, capture_output=True, text=True, check=False)
    assert refused.returncode == 1
    assert "pip wheel" in refused.stderr

    (root / "source/arena_harness-1-py3-none-any.whl").touch()
    subprocess.run(setup, env=env, check=True)
    *earlier, venv, install, check = log.read_text().splitlines()
    assert any("deadsnakes" in line for line in earlier) != is_new_enough
    assert venv == f"{python} -m venv {root}/venv"
    assert install.endswith("any.whl")
    assert check == f"python -m arena check {root}/source/autograder.yaml"
