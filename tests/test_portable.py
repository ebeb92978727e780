"""What must hold on Linux, macOS and Windows alike. These tests can run on each."""

import codecs
import contextlib
import hashlib
import os
import shutil
import signal
import subprocess
import sys
from pathlib import Path

import psutil
import pytest

import arena
from arena.processes.child import Child, ExitedError
from arena.processes.clocks import awake
from tests.helpers import (
    ROOT,
    command,
    is_alive,
    json_of,
    repeatable,
    start,
    stored_games,
    wait_until,
)

pytestmark = pytest.mark.slow

IS_WINDOWS = sys.platform == "win32"
FIRST_MOVE = "def choose(position, context): return position.legal_moves()[0]\n"
STARTS_A_PROCESS = """
    import os, subprocess, sys, time

    def choose(position, context):
        sleeper = [sys.executable, "-c", "import time; time.sleep(600)"]
        child = subprocess.Popen(sleeper, start_new_session=True)
        with open("pids.txt", "a") as file:
            print(os.getpid(), child.pid, file=file)
        time.sleep(600)
"""


def play(agent, game="tic-tac-toe", **keys):
    config = {"game": game, "games_per_pair": 2, "agents": [agent, "random"], **keys}
    return arena.run(config, workers=1).games


@contextlib.contextmanager
def stopping(child):
    try:
        yield child
    finally:
        child.stop()


def noted_processes(folder):
    noted = folder / "pids.txt"
    pids = wait_until(lambda: noted.exists() and noted.read_text().split())
    return [psutil.Process(int(pid)) for pid in pids if psutil.pid_exists(int(pid))]


def test_a_config_gives_the_same_games_and_ids_as_on_linux(tmp_path):
    shutil.copytree(ROOT / "tests/store/formats/2", tmp_path / "run")
    stored = repeatable(arena.load(tmp_path / "run"))
    assert arena.run(tmp_path / "run/config.yaml", tmp_path / "run").played_now == 0
    assert repeatable(arena.run(tmp_path / "run/config.yaml")) == stored


def test_mcts_chooses_as_on_linux():
    """It takes logarithms, and each system has its own. The hash is from commit 4e4b27d."""
    games = play("mcts:simulations=300", "connect-four", games_per_pair=10)
    assert hashlib.sha256(" ".join(games.moves).encode()).hexdigest()[:12] == "686d2a9e9ab6"


@pytest.mark.parametrize(
    "saved",
    [
        lambda text: text.replace("\n", "\r\n").encode(),
        lambda text: codecs.BOM_UTF8 + text.encode(),
        lambda text: text.replace("\n", "\r\n").encode("utf-16"),
    ],
    ids=["crlf", "bom", "utf-16"],
)
def test_how_a_source_was_saved_changes_no_game(tmp_path, saved):
    def run(save, line_end):
        (tmp_path / "nim.py").write_bytes(save((ROOT / "agents/nim.py").read_text()))
        (tmp_path / "mine.py").write_bytes(save(FIRST_MOVE))
        (tmp_path / "book.txt").write_bytes(b"one" + line_end + b"two")
        agent = {"type": "python", "source": tmp_path / "mine.py", "files": [tmp_path / "book.txt"]}
        games = play(agent, f"{tmp_path / 'nim.py'}:Nim", openings={"plies": 2}, games_per_pair=4)
        return games[["game_id", "moves"]].values.tolist()

    assert run(saved, b"\r\n") == run(str.encode, b"\n")


def test_a_plug_in_that_hangs_forfeits_and_leaves_no_process(tmp_path, write):
    games = play(write("hangs.py", STARTS_A_PROCESS), limits={"watchdog": 0.5})
    assert list(games.termination) == ["timeout"] * 2
    wait_until(lambda: not any(map(is_alive, noted_processes(tmp_path))), 10)


def test_a_plug_in_that_crashes_forfeits(write):
    crashes = write("a.py", "import os\ndef choose(position, context): os._exit(7)")
    assert all("exited with code 7" in each for each in play(crashes).detail)


def test_a_plug_in_that_takes_too_much_memory_forfeits(write):
    hoards = write(
        "b.py", FIRST_MOVE.replace(": ", ": kept = b'x' * 2**30; time.sleep(1); ") + "import time"
    )
    assert set(play(hoards, limits={"memory_mb": 500}).termination) == {"crash"}


def test_memory_is_watched_where_the_system_cannot_limit_it(monkeypatch):
    monkeypatch.delattr(pytest.importorskip("resource"), "prlimit", raising=False)
    code = "import time; kept = b'x' * 2**28; time.sleep(600)"
    child = Child([sys.executable, "-c", code], {}, memory_mb=100)
    with stopping(child), pytest.raises(ExitedError, match="more than the 100 MB"):
        child.read_line(awake() + 60)


def test_a_programs_start_up_is_not_on_its_clock_but_its_thinking_is(write):
    def terminations(before, after):
        script = write(
            "slow.py",
            f"""
            import json, sys, time
            time.sleep({before})
            for number, line in enumerate(sys.stdin):
                time.sleep({after} * (number == 0))
                print(json.loads(line)["legal_moves"][0], flush=True)
            """,
        )
        agent = {"type": "process", "command": [sys.executable, script]}
        return set(play(agent, time={"per_move": 0.5}).termination)

    assert (terminations(1, 0), terminations(0, 1)) == ({"rules"}, {"timeout"})


def test_large_messages_and_a_flood_of_output_get_through():
    code = (
        "import sys; data = sys.stdin.buffer.read(10**6); sys.stderr.buffer.write(data); print(1)"
    )
    log = bytearray()
    with stopping(Child([sys.executable, "-c", code], {}, log=log.extend)) as child:
        child.write(b"a\r\n\x1a" * 250_000, awake() + 60)
        assert child.read_line(awake() + 60) == "1"
    assert log == b"a\r\n\x1a" * 250_000


@pytest.mark.parametrize("waiting", ["while True: pass", "time.sleep(600)"])
def test_a_users_game_that_hangs_is_stopped(write, waiting):
    rules = (ROOT / "agents/nim.py").read_text()
    rules += f"\nimport time\nclass Stuck(Nim):\n    def play(self, move):\n        {waiting}\n"
    config = "{game: 'stuck.py:Stuck', agents: [random, greedy], limits: {watchdog: 1}}"
    write("stuck.py", rules)
    done = command("check", write("config.yaml", config))
    assert "did not return within the watchdog's 1 s" in done.stderr


def test_a_users_heuristic_compiles(write, monkeypatch):
    monkeypatch.setenv("ARENA_JIT", "wait")
    source = """
        import numpy as np
        def score(board, piece):
            rows = [list(board[r]) for r in range(6)]
            return np.log(2.0 + sum([row.count(piece) * row[3] for row in rows]))
    """
    agent = f"minimax:depth=3,board=array,heuristic={write('mine.py', source)}:score"
    config = write("config.yaml", f"game: connect-four\nagents: ['{agent}', random]")
    assert json_of("check", config)["agents"][0]["compiled"]
    assert set(play(agent, "connect-four").termination) == {"rules"}


@pytest.mark.parametrize("how", ["kill", "interrupt"])
def test_no_process_outlives_a_run_that_is_stopped(tmp_path, write, how):
    agent, group = (
        write("hangs.py", STARTS_A_PROCESS),
        getattr(subprocess, "CREATE_NEW_PROCESS_GROUP", 0),
    )
    run = start("match", "tic-tac-toe", agent, "random", "--workers", 1, creationflags=group)
    family = [*noted_processes(tmp_path), *run.children(recursive=True)]
    if how == "kill":
        run.kill()
    else:
        run.send_signal(signal.CTRL_BREAK_EVENT if IS_WINDOWS else signal.SIGINT)
        assert (run.wait(30), "Interrupted" in run.stderr.read()) == (130, True)
    wait_until(lambda: not any(map(is_alive, family)), 20)


@pytest.mark.parametrize(
    ("place", "waits", "then"),
    [
        ("site-packages", "pass", "except BaseException: pass"),
        ("site-packages", "import time; time.sleep(1000)", "except BaseException: pass"),
        ("own", "while True: pass", "finally: pass"),
    ],
)
def test_a_ctrl_c_is_not_lost_in_an_import(tmp_path, write, place, waits, then):
    """A module may swallow it, or never end."""
    interrupts = f"try:\n    signal.raise_signal(signal.SIGINT)\n    {waits}\n{then}"
    write(f"{place}/deaf.py", f"import signal\n{interrupts}")
    game = write("nim.py", (ROOT / "agents/nim.py").read_text() + "\nimport deaf\n")
    done = command("perft", f"{game}:Nim", 1, env={"PYTHONPATH": str(tmp_path / place)})
    assert (done.returncode, done.stderr.strip()) == (130, "Interrupted.")


def test_a_killed_run_resumes_to_the_same_games(tmp_path, write):
    write("slow.py", f"import time\n{FIRST_MOVE.replace(': ', ': time.sleep(0.02); ')}")
    config = write(
        "config.yaml", "{game: tic-tac-toe, games_per_pair: 40, agents: [slow.py, random]}"
    )
    run = start("run", config, "--out", tmp_path / "out", "--workers", 1)
    wait_until(lambda: stored_games(tmp_path / "out"))
    run.kill()
    run.communicate()
    resumed = arena.run(config, tmp_path / "out")
    assert 0 < resumed.played_now < 40
    assert repeatable(resumed) == repeatable(arena.run(config))


@contextlib.contextmanager
def open_in_a_spreadsheet(path, monkeypatch):
    """Windows really refuses to replace it. Any other system is made to."""
    replace = Path.replace

    def refuse(draft, target):
        if target == path:
            raise PermissionError(13, "Access is denied", str(target))
        return replace(draft, target)

    with monkeypatch.context() as patch, path.open():
        if not IS_WINDOWS:
            patch.setattr(Path, "replace", refuse)
        yield


@pytest.mark.parametrize("name", ["games", "standings"])
def test_a_file_that_is_open_is_written_beside_itself(tmp_path, monkeypatch, capsys, name):
    def run(games):
        config = {"game": "tic-tac-toe", "games_per_pair": games, "agents": ["random", "greedy"]}
        return arena.run(config, tmp_path, workers=1)

    old, new = tmp_path / f"{name}.csv", tmp_path / f"{name}.new.csv"
    run(2)
    before = old.read_text()
    with open_in_a_spreadsheet(old, monkeypatch):
        assert len(run(4).games) == 4
    assert f"{name}.csv is open in another program" in capsys.readouterr().err
    assert old.read_text() == before != (after := new.read_text())
    assert command("report", tmp_path).returncode == 0
    assert (old.read_text(), new.exists(), [*tmp_path.glob("*edited*")]) == (after, False, [])


def test_paths_are_read_as_windows_writes_them(tmp_path, write):
    for name in ("class/a/mine.py", "class/a1/mine.py", "class/a-b/mine.py"):
        path = write(name, FIRST_MOVE)
    whole = path.replace("/", "\\")
    assert set(play(f"{whole}:choose").termination) == {"rules"}
    done = command(
        "examine", "tic-tac-toe", "class\\*\\mine.py", "--positions", 5, "--json", cwd=tmp_path
    )
    assert [line.split('"')[3] for line in done.stdout.splitlines()] == ["a-b", "a", "a1"]
    with pytest.raises(arena.InputError, match="looks like a path"):
        play("C:\\work\\mine")


@pytest.mark.parametrize("path", ["C:\\work\\mine.py", "C:\\Users\\mine.py", "agents\\new.py"])
def test_a_windows_path_in_double_quotes_gets_its_remedy(write, path):
    done = command("check", write("config.yaml", f'game: tic-tac-toe\nagents: ["{path}", random]'))
    assert (done.returncode, "with forward slashes" in done.stderr) == (2, True)


def test_any_name_gives_files_that_windows_allows(tmp_path, write):
    names, source = (
        ["nul", "CON.v2", 'a:b*?"<>|', "Same", "same", "dot."],
        write("a.py", f"print(1)\n{FIRST_MOVE}"),
    )
    agents = [{"name": name, "type": "python", "source": source} for name in names]
    expect = [{"agent": "*", "max_forfeits": 0, "points": 1}]
    config = {"game": "tic-tac-toe", "games_per_pair": 2, "agents": agents, "expect": expect}
    arena.run(config, tmp_path / "out", workers=1)
    for pattern in ("logs/*.log", "feedback/*.html"):
        found = [each.name.lower() for each in (tmp_path / "out").glob(pattern)]
        assert len(set(found)) == len(names)
        assert not {name.partition(".")[0] for name in found} & {"nul", "con"}
        assert not set("".join(found)) & set(':*?"<>|')


@pytest.mark.parametrize(
    "encoding",
    ["cp1252", *(pytest.param(name, marks=pytest.mark.exhaustive) for name in ("ascii", "cp437"))],
)
def test_output_stays_readable_in_any_encoding(write, encoding):
    def output(*words):
        done = command(*words, env={"PYTHONIOENCODING": encoding}, encoding=encoding)
        assert done.returncode == 0, done.stderr
        return done.stdout

    assert "?" not in output("analyze", "tree:leaves=[[3,12,8],[2,4,6]]", "--tree")
    write("mine.py", f"print('\\u68cb')\n{FIRST_MOVE}")
    agents = '[{name: "\\u68cb", type: python, source: mine.py}, random]'
    config = write("config.yaml", f"game: tic-tac-toe\ngames_per_pair: 2\nagents: {agents}")
    assert "\\u68cb" in output("run", config, "--out", out := Path(config).with_name("out"))
    assert "\n棋\n" in (out / "logs/棋.log").read_text(encoding="utf-8")


DIVE = """
import sys, threading, arena
from arena.core.position import game_of
from arena.search.searcher import Searcher

def dive():
    searcher.begin(position)
    searcher.budget.limit(1_000_000, None)
    try:
        searcher.first_best(position.legal_moves(), 2000)
    except Exception as error:
        print(type(error).__name__)

position = arena.position(sys.argv[1])
searcher = Searcher(game := game_of(position), game.heuristic(game.heuristic_names()[0]))
threading.stack_size(1 << 20)
threading.Thread(target=dive).start()
"""


@pytest.mark.parametrize(
    "game", ["chess", "checkers", pytest.param("go:size=19", marks=pytest.mark.exhaustive)]
)
def test_the_deepest_search_fits_in_a_megabyte_of_stack(game):
    env = {**os.environ, "PYTHONPATH": str(ROOT)}
    done = subprocess.run(
        [sys.executable, "-c", DIVE, game], env=env, capture_output=True, text=True
    )
    assert done.stdout.strip() in ("TooDeepError", "ExhaustedError")


def test_a_word_of_a_command_may_have_several_lines():
    code = "import json, sys\nfor line in sys.stdin:\n\tprint(json.loads(line)['legal_moves'][0])"
    agent = {"name": "inline", "type": "process", "command": [sys.executable, "-u", "-c", code]}
    assert set(play(agent).termination) == {"rules"}


def test_a_stopped_childs_own_children_have_let_go_of_their_files(tmp_path):
    holds = "import time; held = open('held', 'w'); print(1, flush=True); time.sleep(600)"
    launcher = f"import subprocess, sys; subprocess.run([sys.executable, '-c', {holds!r}])"
    (folder := tmp_path / "folder").mkdir()
    with stopping(Child([sys.executable, "-c", launcher], {}, folder=folder)) as child:
        assert child.read_line(awake() + 60) == "1"
    shutil.rmtree(folder)


@pytest.mark.skipif(not IS_WINDOWS, reason="elsewhere each child has a session of its own")
def test_an_agent_does_not_share_the_console():
    code = (
        "import ctypes; ids = (ctypes.c_uint32 * 99)(); "
        "print(*ids[: ctypes.windll.kernel32.GetConsoleProcessList(ids, 99)], flush=True)"
    )
    with stopping(Child([sys.executable, "-c", code], {}, log=bytearray().extend)) as child:
        assert str(os.getpid()) not in child.read_line(awake() + 60).split()


@pytest.mark.skipif(not IS_WINDOWS, reason="only Windows has pythonw")
def test_a_run_from_idle_has_workers_and_agents_that_can_print(tmp_path, write):
    rules = (ROOT / "agents/nim.py").read_text()
    write("nim.py", f"{rules}\nimport sys\nprint('loaded', file=sys.stderr, flush=True)\n")
    write("mine.py", f"import subprocess\nsubprocess.check_output('cmd /c echo')\n{FIRST_MOVE}")
    code = (
        "import arena, sys; sys.stdout = sys.stderr = open('shell', 'w', buffering=1); "
        "config = {'game': 'nim.py:Nim', 'games_per_pair': 2, 'agents': ['mine.py', 'random']}; "
        "print(*arena.run(config, workers=1).games.termination)"
    )
    subprocess.run(
        [Path(sys.executable).with_name("pythonw.exe"), "-c", code],
        cwd=tmp_path,
        env={**os.environ, "PYTHONPATH": str(ROOT)},
        creationflags=subprocess.DETACHED_PROCESS,
        timeout=120,
    )
    assert (tmp_path / "shell").read_text().endswith("rules rules\n")


def test_a_run_ends_as_usual_when_the_new_file_is_open_too(tmp_path, monkeypatch, capsys):
    def run(games):
        config = {"game": "tic-tac-toe", "games_per_pair": games, "agents": ["random", "greedy"]}
        return len(arena.run(config, tmp_path, workers=1).games)

    old, new = tmp_path / "games.csv", tmp_path / "games.new.csv"
    run(2)
    with open_in_a_spreadsheet(old, monkeypatch):
        run(4)
        with open_in_a_spreadsheet(new, monkeypatch):
            assert run(6) == 6
    assert "Close both" in capsys.readouterr().err
    assert command("report", tmp_path).returncode == 0
    assert (len(old.read_text().splitlines()), new.exists()) == (7, False)


def test_a_draft_that_a_virus_scanner_holds_for_a_moment_is_waited_for(tmp_path, monkeypatch):
    replace, tries = Path.replace, []

    def refuse_at_first(draft, target):
        tries.append(draft)
        if tries.count(draft) <= 2:
            raise PermissionError(13, "It is being used by another process", str(draft))
        return replace(draft, target)

    monkeypatch.setattr(Path, "replace", refuse_at_first)
    config = {"game": "tic-tac-toe", "games_per_pair": 2, "agents": ["random", "greedy"]}
    arena.run(config, tmp_path, workers=1)
    assert ((tmp_path / "games.csv").exists(), [*tmp_path.glob("*.new.*")]) == (True, [])


def test_no_export_overwrites_the_store_in_another_case(tmp_path):
    shutil.copy(ROOT / "tests/store/formats/2/arena.db", tmp_path)
    done = command("report", tmp_path, "--moves", tmp_path / "Arena.db")
    assert (done.returncode, "would overwrite" in done.stderr) == (2, True)


def test_a_spec_may_have_several_lines():
    assert len(play("minimax:depth=1,\nheuristic=zero\n")) == 2


def test_ctrl_c_in_the_middle_of_an_import_has_the_usual_exit_code(tmp_path, write):
    write("numba.py", "exec('raise KeyboardInterrupt')")
    env = {"ARENA_CACHE": str(tmp_path), "ARENA_JIT": "wait"}
    done = command("perft", "tic-tac-toe", 1, cwd=tmp_path, env=env, cold=True)
    assert done.returncode == 130
