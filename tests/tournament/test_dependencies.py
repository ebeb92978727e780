"""A stored game stands only while what it really used is unchanged."""

import json
import os
import shutil
import sqlite3
import sys
from contextlib import closing

import pytest

import arena
from tests.helpers import ROOT, json_of, need_program, repeatable

pytestmark = pytest.mark.slow

BY_INDEX = "\ndef choose(position, context): return position.legal_moves()[{}]\n"
READ = "int(open({!r}).read())"


def run(agent, out=None, **config):
    config = {"game": "tic-tac-toe", "games_per_pair": 4, "agents": [agent, "random"], **config}
    return arena.run(config, out, workers=1)


def check_replayed_once(agent, out, change, why, **config):
    before = run(agent, out, **config)
    assert run(agent, out, **config).played_now == 0
    change()
    after = run(agent, out, **config)
    assert after.played_now == 4
    assert repeatable(after) == repeatable(run(agent, **config)) != repeatable(before)
    assert [each for each in after.warnings if "played again" in each and why in each]
    assert run(agent, out, **config).played_now == 0


@pytest.mark.parametrize(
    ("text", "file", "before", "after"),
    [
        (BY_INDEX.format(READ.format("order.txt")), "order.txt", "0", "-1"),
        (
            f"class choose:\n    def __init__(self): self.at = {READ.format('w.csv')}\n"
            "    def choose(self, position, context): return position.legal_moves()[self.at]",
            "w.csv",
            "0",
            "-1",
        ),
        (f"AT = {READ.format('../../w.json')}" + BY_INDEX.format("AT"), "../../w.json", "0", "-1"),
        (f"AT = {READ.format('.hidden/w')}" + BY_INDEX.format("AT"), ".hidden/w", "0", "-1"),
        ("import numpy\nAT = int(numpy.loadtxt('w'))" + BY_INDEX.format("AT"), "w", "0", "-1"),
        (
            "import sys; sys.path.append('lib'); import brain" + BY_INDEX.format("brain.AT"),
            "lib/brain.py",
            "AT = 0",
            "AT = -1",
        ),
        (
            "import sys; sys.path.append('lib')\ntry: from brain import AT\n"
            "except ImportError: AT = 0" + BY_INDEX.format("AT"),
            "lib/brain.py",
            None,
            "AT = -1",
        ),
        ("import os" + BY_INDEX.format("-os.path.exists('book')"), "book", None, ""),
        ("import glob" + BY_INDEX.format("-len(glob.glob('*.net'))"), "*.net", None, ""),
        (BY_INDEX.format(READ.format("missing.txt")), "missing.txt", None, "0"),
    ],
    ids=lambda each: each if each and len(each) < 15 else "",
)
def test_a_change_to_a_file_that_it_used_replays_its_games(
    tmp_path, write, text, file, before, after
):
    path = os.path.normpath(f"x/y/{file}".replace("*", "a"))
    if before is not None:
        write(path, before)
    check_replayed_once(write("x/y/a.py", text), tmp_path / "out", lambda: write(path, after), file)


def test_a_change_that_few_games_would_show_is_noticed(tmp_path, write):
    write("notes", "one")
    agent = write("a.py", "open('notes').read()" + BY_INDEX.format(0))
    run(agent, tmp_path / "out")
    write("notes", "two")
    config = {"game": "tic-tac-toe", "games_per_pair": 4, "agents": [agent, "random"]}
    checked = json_of("check", write("t.yaml", json.dumps(config)), "--out", tmp_path / "out")
    assert (checked["to_play"], run(agent, tmp_path / "out").played_now) == (4, 4)


def test_a_database_is_a_dependency_unless_the_agent_writes_it(tmp_path, write):
    def store(value):
        with closing(sqlite3.connect(tmp_path / "w.db")) as db:
            db.execute(f"PRAGMA user_version = {value}")

    store(0)
    text = (
        "import sqlite3\n(AT,) = sqlite3.connect('w.db').execute('PRAGMA user_version').fetchone()"
    )
    text += "\nlog = sqlite3.connect('log.db', isolation_level=None)"
    text += "\nlog.execute('CREATE TABLE IF NOT EXISTS t (n)').execute('INSERT INTO t VALUES (1)')"
    agent = write("a.py", text + BY_INDEX.format("AT"))
    check_replayed_once(agent, tmp_path / "out", lambda: store(-1), "w.db")


def test_a_package_on_pythonpath_is_a_dependency(tmp_path, write, monkeypatch):
    for version, at in (("one", 0), ("two", -1)):
        write(f"{version}/mylib/__init__.py", f"AT = {at}")
    monkeypatch.setenv("PYTHONPATH", str(tmp_path / "one"))
    agent, out = write("own/a.py", "import mylib" + BY_INDEX.format("mylib.AT")), tmp_path / "out"
    check_replayed_once(agent, out, lambda: write("one/mylib/__init__.py", "AT = -1 "), "mylib")
    monkeypatch.setenv("PYTHONPATH", str(tmp_path / "two"))
    assert run(agent, out).played_now == 4


def test_a_function_given_as_an_object_has_dependencies_too(tmp_path, write):
    weights = write("w.json", "0")

    def choose(position, context):
        with open(weights) as file:
            return position.legal_moves()[json.load(file)]

    check_replayed_once(choose, tmp_path / "out", lambda: write("w.json", "-1"), "w.json")


def test_a_helper_of_a_program_is_noticed_by_asking_again(tmp_path, write):
    script = """
    require "./pick.pl"; $| = 1;
    while (<STDIN>) { /"legal_moves": \\[(.*?)\\]/; print pick($1 =~ /\\w+/g), "\\n" }
    """
    write("bot.pl", script)
    write("pick.pl", "sub pick { $_[0] } 1")
    agent = write("bot.yaml", f"{{type: process, command: [{need_program('perl')}, bot.pl]}}")
    change = lambda: write("pick.pl", "sub pick { $_[-1] } 1")  # noqa: E731
    check_replayed_once(agent, tmp_path / "out", change, "now plays differently")


def test_a_new_version_of_a_program_on_path_replays_even_timed_games(tmp_path, write, monkeypatch):
    def install(at):
        body = f"for line in sys.stdin: print(json.loads(line)['legal_moves'][{at}], flush=True)"
        os.chmod(write("bin/engine", f"#!{sys.executable}\nimport json, sys\n{body}"), 0o700)

    install(0)
    monkeypatch.setenv("PATH", f"{tmp_path / 'bin'}{os.pathsep}{os.environ['PATH']}")
    agent = {"type": "process", "command": ["engine"]}
    check_replayed_once(agent, tmp_path / "out", lambda: install(-1), '"engine"', time="100")


def test_marks_lost_to_a_missing_library_come_back_once_it_is_installed(
    tmp_path, write, monkeypatch
):
    text = (ROOT / "agents/submissions/negamax.py").read_text()
    agent = write(
        "own/a.py", text.replace("\n    return min(", "\n    import extra\n    return min(")
    )
    (packages := tmp_path / "site-packages").mkdir()
    monkeypatch.setenv("PYTHONPATH", str(packages))
    expect = [{"agent": "a", key: 0, "points": 5} for key in ("max_losses", "max_blunders")]
    keys = {"game": "mnk:rows=2,columns=3,k=3", "expect": expect}
    assert list(run(agent, tmp_path / "out", **keys).marks.points) == [0]
    assert run(agent, tmp_path / "out", **keys).played_now == 0
    write("site-packages/extra.py", "")
    after = run(agent, tmp_path / "out", **keys)
    assert list(after.marks.points) == [10]
    assert any('extra.py" has appeared' in each for each in after.warnings)


def test_a_stored_crash_is_tried_again_even_on_a_clock(tmp_path, write, monkeypatch):
    agent = write("a.py", "import os" + BY_INDEX.format("int(os.environ['AT'])"))
    change = lambda: monkeypatch.setenv("AT", "0")  # noqa: E731
    check_replayed_once(agent, tmp_path / "out", change, "no longer fails", time="100")


def test_the_weights_of_a_compiled_heuristic_are_a_dependency(tmp_path, write):
    write("w", "1")
    text = f"W = {READ.format('w')}\ndef score(board, piece): return W * board[0][0]"
    agent = {"type": "greedy", "heuristic": write("h.py", text), "board": "array"}
    check_replayed_once(agent, tmp_path / "out", lambda: write("w", "-1"), '"w" has changed')


def test_a_file_that_the_game_reads_is_a_dependency_of_every_game(tmp_path, write):
    text = (ROOT / "agents/nim.py").read_text()
    text += f"\ndef Start(): return Nim(heaps=({READ.format(write('heap', '3'))}, 4))"
    game = f"{write('g.py', text)}:Start"
    check_replayed_once("greedy", tmp_path / "out", lambda: write("heap", "9"), "heap", game=game)


def test_nothing_is_replayed_for_its_own_output_a_move_or_other_line_ends(tmp_path, write):
    write("one/w", "0\n")
    write("one/seen", "")
    index = f"open('seen').read() and 0 or open('seen', 'a').write('x') * {READ.format('w')}"
    assert run(write("one/a.py", BY_INDEX.format(index)), tmp_path / "out").played_now == 4
    shutil.move(tmp_path / "one", tmp_path / "two")
    (tmp_path / "two/w").write_bytes(b"0\r\n")
    write("two/unused", "")
    assert run(str(tmp_path / "two/a.py"), tmp_path / "out").played_now == 0


def test_an_agent_that_does_not_repeat_itself_keeps_its_games_and_is_said_to(tmp_path, write):
    index = "secrets.randbelow(len(position.legal_moves()))"
    agent = write("a.py", "import secrets" + BY_INDEX.format(index))
    run(agent, tmp_path / "out", game="connect-four")
    for _ in range(2):
        again = run(agent, tmp_path / "out", game="connect-four")
        assert again.played_now == 0
        assert any(each.startswith("a does not repeat its moves") for each in again.warnings)


def test_only_the_games_of_the_agent_that_changed_are_replayed(tmp_path, write):
    for student in ("ada", "bob"):
        write(f"class/{student}/a.py", BY_INDEX.format(READ.format("w")))
        write(f"class/{student}/w", "0")
    agents = f"{tmp_path}/class/*/a.py"
    assert run(agents, tmp_path / "out").played_now == 12
    write("class/bob/w", "-1")
    assert run(agents, tmp_path / "out").played_now == 8


def test_games_that_the_latest_config_left_out_are_dropped_too(tmp_path, write):
    write("notes", "one")
    agent, out = write("a.py", "open('notes').read()" + BY_INDEX.format(0)), tmp_path / "out"
    run(agent, out, seed=1)
    write("notes", "two")
    assert [run(agent, out, seed=seed).played_now for seed in (2, 1)] == [4, 4]


def test_a_file_that_changes_under_a_run_is_pointed_out_and_its_games_do_not_stand(tmp_path, write):
    write("w", "0")
    reader = write("a.py", BY_INDEX.format(READ.format("w")))
    meddler = write("b.py", BY_INDEX.format("open('w', 'w').write('-1') * 0"))
    config = {"game": "tic-tac-toe", "games_per_pair": 2, "agents": [reader, meddler]}
    mixed = arena.run(config, tmp_path / "out", workers=1)
    assert any(each.startswith('"w" changed while a was using it') for each in mixed.warnings)
    assert arena.run(config, tmp_path / "out", workers=1).played_now == 2


@pytest.mark.parametrize(
    "work",
    [
        "with tempfile.TemporaryDirectory() as folder: open(f'{folder}/x', 'w').close()",
        "os.system('date +%N > now'); open('now').read()",
        "open(f'logs/{len(os.listdir(\"logs\"))}', 'w').close()",
    ],
    ids=["a temporary folder", "its program's output", "numbered logs"],
)
def test_files_of_its_own_making_replay_nothing(tmp_path, write, work):
    write("own/logs/first", "")
    text = f"import os, tempfile\ndef choose(position, context):\n    {work}\n"
    agent = write("own/a.py", text + "    return position.legal_moves()[0]")
    assert not any("changed" in each for each in run(agent, tmp_path / "out").warnings)
    assert run(agent, tmp_path / "out").played_now == 0


def test_a_script_that_it_runs_through_a_shell_is_a_dependency(tmp_path, write):
    write("pick.sh", "echo 0")
    agent = write("a.py", "import os" + BY_INDEX.format("int(os.popen('sh pick.sh').read())"))
    change = lambda: write("pick.sh", "echo -1")  # noqa: E731
    check_replayed_once(agent, tmp_path / "out", change, "pick.sh", time="100")


FAILS_AT_TIMES = """
import os, secrets
def choose(position, context):
    assert position.history[:1] != (os.environ.get("FAILS_AFTER"),)
    return secrets.choice(position.legal_moves())
"""


def test_an_erratic_agent_is_replayed_once_a_systematic_crash_has_gone(
    tmp_path, write, monkeypatch
):
    agent = write("a.py", FAILS_AT_TIMES)
    monkeypatch.setenv("FAILS_AFTER", "b2")
    assert [run(agent, tmp_path / "out", openings=["b2"]).played_now for _ in "ab"] == [4, 0]
    monkeypatch.delenv("FAILS_AFTER")
    assert set(run(agent, tmp_path / "out", openings=["b2"]).games.termination) == {"rules"}


def test_one_accident_on_a_clock_drops_no_games_and_is_said_to_be_in_doubt(
    tmp_path, write, monkeypatch
):
    agent, out = write("a.py", FAILS_AT_TIMES), tmp_path / "out"
    keys = {"openings": ["b2", "a1", "b1", "c1", "a2"], "games_per_pair": 10, "time": "100"}
    monkeypatch.setenv("FAILS_AFTER", "b2")
    run(agent, out, **keys)
    monkeypatch.delenv("FAILS_AFTER")
    again = run(agent, out, **keys)
    assert again.played_now == 0
    assert any("A stored failure of a did not come again" in each for each in again.warnings)
