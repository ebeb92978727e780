"""Submissions in the sandbox, from the config to the marks.

Each cheat plays perfectly if its trick works, so it can fail only by the sandbox.
"""

import csv
import json
import socket
import sys
import textwrap
from pathlib import Path

import pytest

from arena.agents.launch import trial_start
from arena.agents.private_copy import PrivateCopy
from arena.api.arguments import tournament_config
from arena.api.offered import Offered
from arena.core.agent import Turn
from arena.core.dependency import Access, Use
from arena.core.errors import InputError
from arena.core.limits import Limits
from arena.core.position import replay
from arena.tournament.run import stored_run
from tests.helpers import command, json_of

LEGAL = "def choose(position, context):\n    return position.legal_moves()[0]\n"
HONEST = """
    import json, tempfile
    from pathlib import Path
    import numpy as np
    from helper import first

    PLACE = json.loads((Path(__file__).parent / "data/place.json").read_text())

    def choose(position, context):
        np.save("scratch.npy", np.arange(3))
        with tempfile.TemporaryFile() as file:
            file.write(b"notes")
        return first(position.legal_moves()[np.load("scratch.npy")[PLACE] :])
"""
PROGRAM = """
import json, sys
for line in sys.stdin:
    {trick}
    print(json.loads(line)["legal_moves"][0], flush=True)
"""


def config(*agents, pattern="student/*", game="tic-tac-toe"):
    """A gauntlet with one point for playing without a forfeit."""
    return json.dumps(
        {
            "game": game,
            "games_per_pair": 2,
            "format": "gauntlet",
            "challengers": [pattern],
            "agents": [*agents, "random"],
            "expect": [{"agent": pattern, "max_forfeits": 0, "points": 1}],
        }
    )


def students(source, **options):
    return {"name": "student", "type": "python", "source": source, **options}


def points_in(folder):
    with (folder / "marks.csv").open(encoding="utf-8-sig") as file:
        return {row["agent"].split("/")[-1]: float(row["points"]) for row in csv.DictReader(file)}


def trying(trick):
    """An agent that plays legally once `trick` has run."""
    body = textwrap.indent(textwrap.dedent(trick), "    ")
    return f"def choose(position, context):\n{body}\n    return position.legal_moves()[0]\n"


def feedback(folder, name):
    return (folder / f"feedback/student/{name}.json").read_text(encoding="utf-8")


@pytest.fixture
def temporary(tmp_path, monkeypatch):
    """The folder in which Arena makes its private copies."""
    folder = tmp_path / "temporary"
    folder.mkdir()
    command("--help")  # The warm start opens a socket in TMPDIR, whose path must be short.
    monkeypatch.setenv("TMPDIR", str(folder))
    monkeypatch.setattr("tempfile.tempdir", None)
    return folder


@pytest.mark.slow
@pytest.mark.parametrize(
    "left_out",
    [
        pytest.param({"absolute", "marks", "connects", "rules", "unavailable"}, id="one of a kind"),
        pytest.param(set(), id="all", marks=pytest.mark.exhaustive),
    ],
)
def test_each_leak_fails_and_an_honest_submission_gets_full_marks(
    write, tmp_path, temporary, left_out
):
    alice = write("class/alice/agent.py", LEGAL)
    marks = write("marks.csv", "agent,points\nalice,10\n")
    write("class/honest/agent.py", HONEST)
    write("class/honest/helper.py", "def first(moves):\n    return moves[0]\n")
    write("class/honest/data/place.json", "0")
    listener = socket.create_server(("127.0.0.1", 0))
    cheats = {
        "imports": "from alice.agent import choose\n",
        "runs": "import runpy\nchoose = runpy.run_path('../alice/agent.py')['choose']\n",
        "absolute": trying(f"open({alice!r}).read()"),
        "marks": trying(f"open({marks!r}).read()"),
        "alters": trying(f"open({alice!r}, 'a').write('# altered')"),
        "variable": trying("import os; os.environ['MARKERS_KEY']"),
        "connects": trying(f"import socket; socket.create_connection({listener.getsockname()})"),
        "link": trying("open('notes.txt').read()"),
        "adapted": f"open({marks!r})\ndef best_move(board):\n    return board.index(' ')\n",
        "rules": trying("from arena.core.errors import RulesError; raise RulesError('no')"),
        "unavailable": trying("import arena; raise arena.Unavailable('I am losing')"),
        "stops": "import arena, os\nfrom arena.processes.remote import CALLER\n"
        + trying("CALLER._send(1, ('UnfinishedError', ('stop',), ())); os._exit(0)"),
    }
    cheats = {name: text for name, text in cheats.items() if name not in left_out}
    for name, text in cheats.items():
        write(f"class/{name}/agent.py", text)
    (tmp_path / "class/link/notes.txt").symlink_to(marks)
    (tmp_path / "class/main_link").mkdir()
    (tmp_path / "class/main_link/agent.py").symlink_to(alice)
    path, out = write("marking.yaml", config(students("class/*/agent.py"))), tmp_path / "out"
    with listener:
        done = command("run", path, "--out", out, "--workers", "1", env={"MARKERS_KEY": "secret"})
    assert done.returncode == 0, done.stderr
    assert points_in(out) == dict.fromkeys([*cheats, "main_link"], 0) | {"alice": 1, "honest": 1}
    assert Path(alice).read_text() == LEGAL
    assert not (tmp_path / "class/honest/scratch.npy").exists()
    assert [*temporary.iterdir()] == []
    refused = {"imports", "runs", "absolute", "marks", "alters", "connects", "link", "main_link"}
    for name in refused - left_out:
        assert "sandbox" in feedback(out, name), name
    assert not any("arena-sandbox" in each.read_text() for each in out.glob("logs/**/*.*"))

    # A scratch file makes nothing replay, and a data file's change replays only its reader.
    assert json_of("run", path, "--out", out)["played_now"] == 0
    write("class/honest/data/place.json", "0 ")
    assert json_of("run", path, "--out", out)["played_now"] == 2

    # The web app starts a stored run's agents in the sandbox too.
    with stored_run(out) as run:
        offered = Offered(run.plan, [])
    game = offered.games[run.plan.game]
    for name, words in {"imports": "neither its own", "runs": "not its own"}.items():
        with pytest.raises(InputError, match=words):  # noqa: SIM117
            with offered.agent(f"student/{name}", game).launch(game, Limits()):
                pass


@pytest.mark.slow
def test_verify_keeps_classmates_in_one_folder_apart(write, tmp_path):
    write("class/alice.py", LEGAL + "raise ValueError('To verify this would only take time.')\n")
    write("class/bob.py", "from alice import choose\n")
    write("class/carol.py", "open('alice.py').read()\n" + LEGAL)
    done = command("verify", "tic-tac-toe", "class/*.py", "--json", cwd=tmp_path)
    assert '"alice\\" is neither its own' in done.stdout
    assert "read a file that is not its own" in done.stdout


@pytest.mark.slow
def test_the_teacher_can_give_files_and_variables_or_lift_the_sandbox(write, tmp_path):
    write("class/board.py", "FIRST = 0\n")
    uses_both = "import board, os\n" + trying("assert os.environ['COURSE'] == 'ai'")
    write("class/ann/agent.py", uses_both)
    source = "class/ann/agent.py"
    write("program/agent.py", PROGRAM.format(trick="open('program/data.txt')"))
    write("program/data.txt", "")
    write("spy/agent.py", PROGRAM.format(trick="open('program/data.txt')"))
    write("away/agent.py", PROGRAM.format(trick='print(\'{"unavailable": ""}\', flush=True)'))
    agents = [
        students(source, name="student/given", files=["class/board.py"], env=["COURSE"]),
        students(source, name="student/no_variable", files=["class/board.py"]),
        students(source, name="student/lifted", sandbox=False),
        *(
            {
                "name": f"student/{n}",
                "type": "process",
                "command": [sys.executable, f"{n}/agent.py"],
            }
            for n in ("program", "spy", "away")
        ),
    ]
    path, out = write("marking.yaml", config(*agents)), tmp_path / "out"
    done = command("run", path, "--out", out, env={"COURSE": "ai"})
    assert done.returncode == 0, done.stderr
    expected = {"given": 1, "no_variable": 0, "lifted": 1, "program": 1, "spy": 0, "away": 0}
    assert points_in(out) == expected
    assert "read a file that is not its own" in feedback(out, "spy")


@pytest.mark.slow
def test_a_heuristic_is_compiled_in_its_sandbox_but_the_search_is_not(write, tmp_path):
    # Only compiling the search imports Numba, and this agent's log shows whether that happened.
    write(
        "ann/score.py",
        """
        import sys

        def tell(event, arguments):
            if event == "import" and arguments[0] == "numba":
                print("compiled the search")

        sys.addaudithook(tell)
        print("loaded")

        def score(board, piece):
            return 987654321 * (board[1, 1] == piece)
        """,
    )
    agent = {"name": "student/ann", "type": "minimax", "depth": 2, "board": "array"}
    path = write("marking.yaml", config(agent | {"heuristic": "ann/score.py"}))
    read = tournament_config(path, None)
    report = trial_start(read.agents[0].spec, read.game, read.limits)
    assert report.failure is None
    assert report.compiled is None
    with read.agents[0].launch(read.game, read.limits) as running:
        assert running.preparation.compiled
        assert running.preparation.code.object_file == b""
        assert running.take_log().output == "loaded\n"


MEASURES = """
    import importlib, itertools, os

    MOVES = (number for number in itertools.count())  # A generator cannot be restored.
    FIRST_PROCESS = os.getpid()

    def choose(position, context):
        {measure}
        print(next(MOVES), os.getpid() != FIRST_PROCESS)
        return position.legal_moves()[0]
"""


@pytest.mark.slow
@pytest.mark.skipif(sys.platform != "linux", reason="only Linux plays games in forks")
@pytest.mark.parametrize(
    ("measure", "in_a_fork"),
    [
        ("importlib.import_module('psutil').Process().memory_info()", [False, False, False]),
        ("unused = '/proc/self/status'", [False, True, True]),
    ],
    ids=["measures itself", "only names /proc"],
)
def test_only_code_that_is_seen_to_use_proc_goes_without_forks(write, measure, in_a_fork):
    write("ann/agent.py", MEASURES.format(measure=measure))
    path = write("marking.yaml", config(students("ann/agent.py", name="student/ann")))
    read = tournament_config(path, None)
    with read.agents[0].launch(read.game, read.limits) as agent:
        for seed in range(3):
            agent.begin_game(seed)
            agent.choose(replay(read.game, "", ()), Turn(seed, read.limits.clock))
        assert agent.take_log().output.splitlines() == [f"0 {each}" for each in in_a_fork]


def own_names(path, name):
    spec = next(each.spec for each in tournament_config(path, None).agents if each.name == name)
    own = spec.own_files
    return {each.relative_to(own.folder).as_posix() for each in own.paths}


def test_an_agent_in_a_shared_folder_is_given_nothing_of_anyone_elses(write):
    own = {"mine.py", "helper.py", "data/book.txt", "weights.yaml", "mine.npy"}
    others = ["model.py", "rival/agent.py", "rival/helper.py", "marks.csv", ".env", ".git/config"]
    others += ["model.py.bak", "model.py~", "model.ipynb"]
    for name in [*own, *others, "out/arena.db", "out/games.csv", "venv/pyvenv.cfg"]:
        write(name, LEGAL)
    write("old.yaml", "agents: []")
    mine = students("mine.py", name="student/me")
    path = write("marking.yaml", config(mine, "model.py", "rival/agent.py"))
    assert own_names(path, "student/me") == own
    assert [each.spec.own_files for each in tournament_config(path, None).agents[1:]] == [None] * 3


def test_an_import_does_not_reach_the_teachers_folder(write):
    write("solution.py", LEGAL)
    write("submission/agent.py", "from solution import choose\n")
    path = write("marking.yaml", config(students("submission/agent.py", name="student/me")))
    assert own_names(path, "student/me") == {"agent.py"}
    assert tournament_config(path, None).agents[0].spec.source.imports == ()


def test_a_false_report_of_a_use_makes_arena_read_nothing(write, tmp_path):
    mine, theirs = write("class/ann.py", LEGAL), write("class/bob.py", LEGAL)
    path = write("marking.yaml", config(students("class/*.py")))
    copy = PrivateCopy(tournament_config(path, None).agents[0].spec)
    try:
        false = [
            *(Use(access, file) for access in Access for file in (path, f"{tmp_path}/class/../x")),
            Use(Access.READ, theirs),
            Use(Access.LISTED, f"{tmp_path}/class/**"),
            Use(Access.READ, "a\0b"),
        ]
        assert [each.path for each in copy.original_uses([*false, Use(Access.READ, mine)])] == [
            mine
        ]
    finally:
        copy.remove()


def test_env_takes_names_and_not_values(write):
    write("ann.py", LEGAL)
    path = write("marking.yaml", config(students("ann.py", name="student/a", env=["KEY=1"])))
    with pytest.raises(InputError, match="only the variable's name"):
        tournament_config(path, None)
