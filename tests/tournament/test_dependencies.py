"""A stored game stands only while what it really used is unchanged."""

import json
import os
import shutil
import sqlite3
import sys
from contextlib import closing, suppress
from typing import NamedTuple

import pytest

import arena
from arena.agents.ask import ask
from arena.core.agent import ForfeitError, Turn
from arena.core.dependency import fingerprint_of
from tests.helpers import ROOT, json_of, repeatable
from tests.plugins.helpers import launched, python

pytestmark = pytest.mark.slow

BY_INDEX = "\ndef choose(position, context): return position.legal_moves()[{}]\n"
READ = "int(open({!r}).read())"
ENGINE = f"""#!{sys.executable}
import json, sys
for line in sys.stdin: print(json.loads(line)['legal_moves'][{{}}], flush=True)
"""
DATABASE = """
import sqlite3
(AT,) = sqlite3.connect('w.db').execute('PRAGMA user_version').fetchone()
log = sqlite3.connect('log.db', isolation_level=None)
log.execute('CREATE TABLE IF NOT EXISTS t (n)').execute('INSERT INTO t VALUES (1)')
"""


class Case(NamedTuple):
    """An agent that plays its last legal move once `file` goes from `before` to `after`."""

    text: str | None
    file: str
    before: str | None = "0"
    after: str = "-1"
    keys: dict | None = None


CHANGED = {
    "read-in-play": Case(BY_INDEX.format(READ.format("order.txt")), "order.txt"),
    "read-by-class": Case(
        f"class choose:\n    def __init__(self): self.at = {READ.format('w.csv')}\n"
        "    def choose(self, position, context): return position.legal_moves()[self.at]",
        "w.csv",
    ),
    "far-and-hidden": Case(
        f"AT = {READ.format('../../.hidden/w')}" + BY_INDEX.format("AT"), "../../.hidden/w"
    ),
    "read-by-library": Case(
        "import numpy\nAT = int(numpy.loadtxt('w'))" + BY_INDEX.format("AT"), "w"
    ),
    "module": Case(
        "import sys; sys.path.append('lib'); import brain" + BY_INDEX.format("brain.AT"),
        "lib/brain.py",
        "AT = 0",
        "AT = -1",
    ),
    "missing-module": Case(
        "import sys; sys.path.append('lib')\ntry: from brain import AT\n"
        "except ImportError: AT = 0" + BY_INDEX.format("AT"),
        "lib/brain.py",
        None,
        "AT = -1",
    ),
    "sought": Case("import os" + BY_INDEX.format("-os.path.exists('book')"), "book", None, ""),
    "listed": Case("import glob" + BY_INDEX.format("-len(glob.glob('*.net'))"), "*.net", None, ""),
    "missing-file": Case(BY_INDEX.format(READ.format("missing.txt")), "missing.txt", None),
    "database": Case(DATABASE + BY_INDEX.format("AT"), "w.db"),
    # On a clock, moves are not expected to repeat, so asking again could not find these two.
    "shell-script": Case(
        "import os" + BY_INDEX.format("int(os.popen('sh pick.sh').read())"),
        "pick.sh",
        "echo 0",
        "echo -1",
        {"time": "100"},
    ),
    "program-on-path": Case(
        None,
        "engine",
        ENGINE.format(0),
        ENGINE.format(-1),
        {"type": "process", "command": ["engine"], "time": "100"},
    ),
}
OWN_OUTPUT = """
import os, tempfile
def choose(position, context):
    with tempfile.TemporaryDirectory() as folder:
        open(f"{folder}/x", "w").close()
    open(f"logs/{len(os.listdir('logs'))}", "w").close()
    os.system("date +%N > now")
    open("now").read()
    return position.legal_moves()[0]
"""


def put(path, text):
    path = path.with_name(path.name.replace("*", "a"))
    path.parent.mkdir(parents=True, exist_ok=True)
    if path.suffix == ".db":
        with closing(sqlite3.connect(path)) as database:
            database.execute(f"PRAGMA user_version = {text}")
    else:
        path.write_text(text)
        path.chmod(0o700)
    return str(path)


@pytest.mark.parametrize("name", [name for name, case in CHANGED.items() if case.text])
def test_each_way_of_using_a_file_is_seen_and_its_change_shows(tmp_path, name):
    case, folder, start = CHANGED[name], tmp_path / "x" / "y", arena.position("tic-tac-toe")
    (folder / "lib").mkdir(parents=True)
    if case.before is not None:
        put(folder / case.file, case.before)
    with launched(put(folder / "a.py", case.text), start) as agent:
        agent.begin_game(0)
        with suppress(ForfeitError):  # One of them reads a file that is missing.
            ask(agent, start, Turn(0))
        seen = {use[:2]: fingerprint_of(*use[:2]) for use in agent.take_log().uses}
    put(folder / case.file, case.after)
    changed = {
        path for (access, path), then in seen.items() if fingerprint_of(access, path) != then
    }
    assert changed == {os.path.realpath(folder / case.file)}


@pytest.fixture(
    scope="module",
    params=[
        pytest.param(["read-in-play", "listed", "database", "program-on-path"], id="each-kind"),
        pytest.param([*CHANGED], id="all", marks=pytest.mark.exhaustive),
    ],
)
def three_runs(request, tmp_path_factory):
    """Some cases, and their tournament: new, then unchanged, then after each file's change.

    The last agent in it uses only files of its own making.
    """
    root, cases = tmp_path_factory.mktemp("agents"), {name: CHANGED[name] for name in request.param}
    folders, agents = {name: root / name / "x" / "y" for name in cases}, ["random"]
    for name, case in cases.items():
        source = python(put(folders[name] / "a.py", case.text)) if case.text else {}
        agents.append({"name": name, **source, **(case.keys or {})})
        if case.before is not None:
            put(folders[name] / case.file, case.before)
    put(root / "own" / "logs" / "first", "")
    agents.append(put(root / "own" / "own-output.py", OWN_OUTPUT))
    keys = {"agents": agents, "games_per_pair": 2, "format": "gauntlet", "challengers": ["random"]}
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("PATH", str(folders["program-on-path"]), prepend=os.pathsep)
        runs = [run(None, root / "out", **keys) for _ in range(2)]
        for name, case in cases.items():
            put(folders[name] / case.file, case.after)
        return cases, *runs, run(None, root / "out", **keys)


def test_a_change_to_a_file_that_it_used_replays_its_games(three_runs):
    cases, before, _, after = three_runs
    for name, case in cases.items():
        (warning,) = [each for each in after.warnings if f"of {name} are played again" in each]
        assert f'"{case.file}"' in warning
        (old,), (new,) = (each.games[each.games["first"] == name].moves for each in (before, after))
        assert (old.startswith("c3"), new.startswith("c3")) == (False, True), name


def test_only_the_games_of_the_agents_that_changed_are_replayed(three_runs):
    cases, _, unchanged, after = three_runs
    assert (unchanged.played_now, after.played_now) == (0, 2 * len(cases))


def test_files_of_its_own_making_are_not_taken_for_changes(three_runs):
    _, before, _, after = three_runs
    assert set(before.games[before.games["first"] == "own-output"].termination) == {"rules"}
    assert not any("changed" in each for each in before.warnings)
    assert not any("games of own-output" in each for each in after.warnings)


def run(agent, out=None, **config):
    config = {"game": "tic-tac-toe", "games_per_pair": 4, "agents": [agent, "random"], **config}
    return arena.run(config, out, workers=1)


def check_replayed(agent, out, change, why, also_unchanged=False, **config):
    before = run(agent, out, **config)
    if also_unchanged:
        assert run(agent, out, **config).played_now == 0
    change()
    after = run(agent, out, **config)
    assert after.played_now == 4
    assert repeatable(after) != repeatable(before)
    assert [each for each in after.warnings if "played again" in each and why in each]
    return after


def test_a_change_that_no_game_would_show_drops_an_earlier_configs_games_too(tmp_path, write):
    write("notes", "one")
    agent, out = write("a.py", "open('notes').read()" + BY_INDEX.format(0)), tmp_path / "out"
    run(agent, out, seed=1)
    write("notes", "two")
    config = {"game": "tic-tac-toe", "games_per_pair": 4, "seed": 1, "agents": [agent, "random"]}
    assert json_of("check", write("t.yaml", json.dumps(config)), "--out", out)["to_play"] == 4
    assert [run(agent, out, seed=seed).played_now for seed in (2, 1)] == [4, 4]


def test_a_package_on_pythonpath_is_a_dependency(tmp_path, write, monkeypatch):
    for version, at in (("one", 0), ("two", -1)):
        write(f"{version}/mylib/__init__.py", f"AT = {at}")
    monkeypatch.setenv("PYTHONPATH", str(tmp_path / "one"))
    agent, out = write("own/a.py", "import mylib" + BY_INDEX.format("mylib.AT")), tmp_path / "out"
    check_replayed(agent, out, lambda: write("one/mylib/__init__.py", "AT = -1 "), "mylib")
    monkeypatch.setenv("PYTHONPATH", str(tmp_path / "two"))
    assert run(agent, out).played_now == 4


def test_a_function_given_as_an_object_has_dependencies_too(tmp_path, write):
    weights = write("w.json", "0")

    def choose(position, context):
        with open(weights) as file:
            return position.legal_moves()[json.load(file)]

    after = check_replayed(choose, tmp_path / "out", lambda: write("w.json", "-1"), "w.json")
    assert after.games.moves[0].startswith("c3")
    assert run(choose, tmp_path / "out").played_now == 0


@pytest.mark.needs("perl")
def test_a_helper_of_a_program_is_noticed_by_asking_again(tmp_path, write):
    script = """
    require "./pick.pl"; $| = 1;
    while (<STDIN>) { /"legal_moves": \\[(.*?)\\]/; print pick($1 =~ /\\w+/g), "\\n" }
    """
    write("bot.pl", script)
    write("pick.pl", "sub pick { $_[0] } 1")
    agent = write("bot.yaml", "{type: process, command: [perl, bot.pl]}")
    change = lambda: write("pick.pl", "sub pick { $_[-1] } 1")  # noqa: E731
    check_replayed(agent, tmp_path / "out", change, "now plays differently", also_unchanged=True)


def test_marks_lost_to_a_missing_library_come_back_once_it_is_installed(
    tmp_path, write, monkeypatch, interpreted
):
    text = (ROOT / "agents/submissions/negamax.py").read_text()
    agent = write(
        "own/a.py", text.replace("\n    return min(", "\n    import extra\n    return min(")
    )
    (packages := tmp_path / "site-packages").mkdir()
    monkeypatch.setenv("PYTHONPATH", str(packages))
    monkeypatch.syspath_prepend(packages)  # As if Arena had been started with that variable.
    expect = [{"agent": "a", key: 0, "points": 5} for key in ("max_losses", "max_blunders")]
    keys = {"game": "mnk:rows=2,columns=3,k=3", "expect": expect}
    assert list(run(agent, tmp_path / "out", **keys).marks.points) == [0]
    write("site-packages/extra.py", "")
    after = run(agent, tmp_path / "out", **keys)
    assert list(after.marks.points) == [10]
    assert any('extra.py" has appeared' in each for each in after.warnings)


def test_a_stored_crash_is_tried_again_even_on_a_clock(tmp_path, write, monkeypatch):
    agent = write("a.py", "import os" + BY_INDEX.format("int(os.environ['AT'])"))
    change = lambda: monkeypatch.setenv("AT", "0")  # noqa: E731
    check_replayed(
        agent, tmp_path / "out", change, "no longer fails", also_unchanged=True, time="100"
    )


def test_the_weights_of_a_compiled_heuristic_are_a_dependency(tmp_path, write):
    write("w", "1")
    text = f"W = {READ.format('w')}\ndef score(board, piece): return W * board[0][0]"
    agent = {"type": "greedy", "heuristic": write("h.py", text), "board": "array"}
    check_replayed(agent, tmp_path / "out", lambda: write("w", "-1"), '"w" has changed')


def test_a_file_that_the_game_reads_is_a_dependency_of_every_game(tmp_path, write):
    text = (ROOT / "agents/nim.py").read_text()
    text += f"\ndef Start(): return Nim(heaps=({READ.format(write('heap', '3'))}, 4))"
    game = f"{write('g.py', text)}:Start"
    check_replayed("greedy", tmp_path / "out", lambda: write("heap", "9"), "heap", game=game)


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


def test_identical_submissions_each_depend_on_their_own_files(tmp_path, write):
    for student in ("ada", "bob"):
        write(f"class/{student}/a.py", BY_INDEX.format(READ.format("w")))
        write(f"class/{student}/w", "0")
    agents = f"{tmp_path}/class/*/a.py"
    assert run(agents, tmp_path / "out").played_now == 12
    write("class/bob/w", "-1")
    assert run(agents, tmp_path / "out").played_now == 8


def test_a_file_that_changes_under_a_run_is_pointed_out_and_its_games_do_not_stand(tmp_path, write):
    write("w", "0")
    reader = write("a.py", BY_INDEX.format(READ.format("w")))
    meddler = write("b.py", BY_INDEX.format("open('w', 'w').write('-1') * 0"))
    config = {"game": "tic-tac-toe", "games_per_pair": 2, "agents": [reader, meddler]}
    mixed = arena.run(config, tmp_path / "out", workers=1)
    assert any(each.startswith('"w" changed while a was using it') for each in mixed.warnings)
    assert arena.run(config, tmp_path / "out", workers=1).played_now == 2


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
