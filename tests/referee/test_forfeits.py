"""Whatever a user's agent does, it costs that agent one game."""

import signal
import sys

import psutil
import pytest

import arena
from arena.agents.ask import ask
from arena.core.agent import ForfeitError, Turn
from tests.agents.playing import endings, launched, play
from tests.helpers import command, is_alive, json_of, repeatable, start, wait_until

pytestmark = pytest.mark.slow

FAULTS = {
    "raises": ("raise KeyError('oops')", "crash", "KeyError: 'oops' (raises.py, line 3)"),
    "exits": ("sys.exit(0)", "crash", "SystemExit"),
    "vanishes": ("os._exit(7)", "crash", "exited with code 7"),
    "loops": ("while True: pass", "timeout", "watchdog"),
    "sleeps": ("time.sleep(1000)", "timeout", "watchdog"),
    "segfaults": ("ctypes.string_at(0)", "crash", "signal 11"),
    "floods": ("while True: print('x' * 1000)", "timeout", "watchdog"),
    "gorges": ("bytearray(2**30)", "crash", "MemoryError"),
    "asks": ("input()", "crash", "EOFError"),
    "recurses": ("choose(position, context)", "crash", "RecursionError"),
    "forgets": ("pass", "illegal_move", "None"),
    "babbles": ("return 'z9\\x1b[2J'", "illegal_move", "z9\\x1b[2J"),
    "scribbles": ("position.board[0][0] = 'X'", "crash", "TypeError"),
    "cheats": ("position._info.legal = {'won': 0}; return 'won'", "illegal_move", "won"),
}
if sys.platform != "linux":
    del FAULTS["gorges"]
IN_A_TOURNAMENT = ["raises", "segfaults", "floods"]


def plug_in(body):
    imports = "import ctypes, os, random, subprocess, sys, time"
    return f"{imports}\ndef choose(position, context):\n    {body}\n"


def match(agents, games=2, out=None, replay=(), **config):
    config = {"game": "tic-tac-toe", "games_per_pair": games, "agents": agents, **config}
    return arena.run(config, out, workers=1, replay=replay)


def test_a_fault_is_a_forfeit_that_says_what_happened(write):
    """One process commits all the faults that it survives, and then one that ends it."""
    others = {*IN_A_TOURNAMENT, "loops", "sleeps", "cheats", "vanishes"}
    names = [*(name for name in FAULTS if name not in others), "cheats", "vanishes"]
    cases = "".join(f"if name == {name!r}:\n        {FAULTS[name][0]}\n    " for name in names)
    source = write("faulty.py", plug_in(f"name = open('fault').read()\n    {cases}"))
    with launched("tic-tac-toe", source, limits={"memory_mb": 512}) as agent:
        agent.begin_game(0)
        for name in names:
            write("fault", name)
            with pytest.raises(ForfeitError) as raised:
                ask(agent, arena.position("tic-tac-toe"), Turn(0))
            assert raised.value.termination == FAULTS[name][1], name
            assert FAULTS[name][2] in raised.value.detail


def test_an_endless_loop_is_stopped_by_the_watchdog(write):
    source = write("loops.py", plug_in(FAULTS["loops"][0]))
    (game,) = play("tic-tac-toe", source, games=1, limits={"watchdog": 0.1})
    assert (game.result, game.termination, game.watchdog_fired) == ("second", "timeout", True)


@pytest.mark.parametrize(
    "names", [IN_A_TOURNAMENT, pytest.param(FAULTS, marks=pytest.mark.exhaustive)], ids=len
)
def test_a_tournament_survives_its_agents_faults(tmp_path, write, names):
    faults = {name: FAULTS[name] for name in names}
    healthy = [
        program(
            write, "fine", "random.Random(ask['seed']).shuffle(ask['legal_moves'])", "import random"
        ),
        "random",
    ]
    broken = [write(f"{name}.py", plug_in(body)) for name, (body, _, _) in faults.items()]
    config = {
        "game": "tic-tac-toe",
        "games_per_pair": 2,
        "limits": {"watchdog": 0.3, "memory_mb": 512},
        "format": "gauntlet",
        "challengers": ["fine"],
    }
    results = arena.run({**config, "agents": healthy + broken}, tmp_path / "out", workers=1)
    games = results.games
    for name, (_, termination, detail) in faults.items():
        own = games[(games["first"] == name) | (games["second"] == name)]
        assert list(own.result) == ["first", "second"]
        assert set(own.termination) == {termination}, name
        assert all(detail in each for each in own.detail), own.detail
    assert repeatable(results)[:2] == repeatable(match(healthy, limits=config["limits"]))
    assert dict(results.standings[["agent", "forfeits"]].values) == dict.fromkeys(faults, 2) | {
        "fine": 0,
        "random": 0,
    }
    logs = tmp_path / "out/logs"
    assert "line 3, in choose\n    raise KeyError" in (logs / "raises.log").read_text()
    assert "segfaults.py" in (logs / "segfaults.log").read_text()
    assert 1000 < (logs / "floods.log").stat().st_size < 2**20


def test_an_agent_that_always_hangs_is_suspended_until_it_is_edited_or_replayed(
    tmp_path, write, monkeypatch
):
    body = "time.sleep(99) if os.environ.get('HANG') else None"
    monkeypatch.setenv("HANG", "1")
    arguments = [program(write, "slow", body), "random"], 8, tmp_path / "out"
    results = match(*arguments, limits={"watchdog": 0.3})
    assert set(results.games.termination) == {"timeout"}
    assert list(results.games.detail == "not played") == [False] * 3 + [True] * 5
    assert "slow hung in three games running" in results.warnings[0]

    monkeypatch.delenv("HANG")
    assert match(*arguments, limits={"watchdog": 0.3}).played_now == 0
    for replay, expected in (("forfeits", 8), ("forfeits", 0), ("slow", 8)):
        again = match(*arguments, replay=replay, limits={"watchdog": 0.3})
        assert (again.played_now, set(again.games.termination)) == (expected, {"rules"})


def program(write, name, body, before=""):
    text = f"import json, os, sys, time\n{before}\nfor line in sys.stdin:\n"
    text += "    ask = json.loads(line)\n"
    text += f"    {body}\n    print(ask['legal_moves'][0], flush=True)\n"
    words = [sys.executable, "-S", write(f"{name}.py", text)]
    return {"name": name, "type": "process", "command": words}


@pytest.mark.parametrize(
    ("body", "termination"),
    [
        ("sys.exit()", "crash"),
        ("time.sleep(99) if os.fork() == 0 else os._exit(1)", "crash"),
        ("time.sleep(99)", "timeout"),
        ("print('thinking...')", "illegal_move"),
        ("while True: print('x', end='')", "illegal_move"),
    ],
)
def test_a_program_that_fails_does_not_hang_a_match_without_a_clock(write, body, termination):
    limits = {"watchdog": 0.1 if termination == "timeout" else 30}
    games = play("tic-tac-toe", program(write, "bot", body), limits=limits)
    assert endings(games) == [termination] * 2


def test_a_late_reply_does_not_become_the_next_move(write):
    note = "first.exists() or first.write_text(str(ask['seed']))"
    body = f"{note}; time.sleep(3 * (first.read_text() == str(ask['seed'])))"
    late = program(write, "late", body, "import pathlib; first = pathlib.Path(__file__ + '.seed')")
    games = play("tic-tac-toe", late, games=4, time={"per_move": 1})
    assert endings(games) == ["timeout", "rules", "rules", "rules"]


def test_start_up_is_not_charged(write):
    slow_import = write("heavy.py", plug_in("return position.legal_moves()[0]") + "time.sleep(0.8)")
    slow_start = program(write, "boot", "pass", before="time.sleep(0.8)")
    assert endings(play("tic-tac-toe", slow_import, slow_start, time="0.5")) == ["rules"] * 2


def test_the_clock_runs_down_and_takes_its_increment(write):
    body = "print(context.seconds); time.sleep(0.8); return position.legal_moves()[-1]"
    dawdler, logs = write("dawdler.py", plug_in(body)), []
    (game,) = play("connect-four", dawdler, games=1, logs=logs, time="1.2+0.3")
    assert game.detail == "out of time"
    first, second = map(float, logs[0].split())
    assert (first, 0.3 <= second <= 0.7) == (1.2, True)


def test_a_limited_minimax_budgets_its_time():
    (game,) = play("connect-four", "minimax:depth=40", "minimax:seconds=100", games=1, time="0.2")
    assert game.termination == "rules"


def test_a_move_in_any_spelling_that_a_position_takes_is_played(write):
    python = write("san.py", plug_in("return 'Nf6' if position.player else 'Nf3'"))
    other = program(write, "other", "ask['legal_moves'] = ['Nf6' if ask['player'] else 'Nf3']")
    games = play("chess", python, other, move_limit=2)
    assert [(each.moves, each.termination) for each in games] == [("g1f3 g8f6", "move_limit")] * 2


def test_a_move_limit_is_a_draw():
    (game,) = play("tic-tac-toe", "greedy", games=1, opening="b2", move_limit=4)
    assert (game.result, game.termination, game.plies) == ("draw", "move_limit", 4)


@pytest.mark.parametrize(
    "stop",
    [None, "SIGKILL"]
    + [pytest.param(name, marks=pytest.mark.exhaustive) for name in ("SIGINT", "SIGTERM")],
)
def test_no_descendant_outlives_the_run(tmp_path, write, stop):
    spawn = "[subprocess.Popen(['sleep', '600'], start_new_session=s).pid for s in (True, False)]"
    body = f"print(os.getpid(), *{spawn}, file=open('pids', 'a'), flush=True); "
    body += "time.sleep(600)" if stop else "return position.legal_moves()[0]"
    words = "match", "tic-tac-toe", write("spawner.py", plug_in(body)), "random", "--games", 2
    words += "--workers", 1
    if stop:
        run = start(*words)
        wait_until(lambda: (tmp_path / "pids").exists() and (tmp_path / "pids").read_text())
        run.send_signal(signal.Signals[stop])
        run.communicate()
    else:
        json_of(*words)

    def alive(pid):
        try:
            return is_alive(psutil.Process(int(pid)))
        except psutil.NoSuchProcess:
            return False

    wait_until(lambda: not any(map(alive, (tmp_path / "pids").read_text().split())), 20)


def test_an_agent_that_forfeits_every_game_ranks_last_and_is_said_to_have(tmp_path, write):
    write("s/broken.py", "def choose(:")
    write("s/weak.py", "def choose(position, context): return position.legal_moves()[0]")
    agents = [f"{tmp_path}/s/*.py", "greedy"]
    config = {"game": "tic-tac-toe", "format": "gauntlet", "challengers": ["greedy"]}
    results = arena.run(
        {**config, "games_per_pair": 40, "agents": agents}, tmp_path / "out", workers=1
    )
    standings = results.standings.set_index("agent")
    assert standings.elo["broken"] <= standings.elo["weak"] + 1e-6
    shown = command("report", tmp_path / "out").stdout
    assert "greedy won every game against broken, all by forfeit." in shown
    assert "greedy is the strongest" in shown
    explained = " ".join(command("explain", tmp_path / "out").stdout.split())
    assert "are left out: broken (40). A blunder may have come before" in explained
    assert "those games too, add --all-moves." in explained


def test_a_full_search_that_runs_out_of_time_says_what_to_do(interpreted):
    games = play("connect-four:columns=8", "minimax", time="0.05")
    assert endings(games) == ["timeout"] * 2
    assert all('Give it a "depth"' in each.detail for each in games)


@pytest.mark.parametrize(("black", "result"), [("4k3/8", "draw"), ("4k3/4p3", "second")])
def test_a_flag_that_falls_against_a_bare_king_is_a_draw(tmp_path, write, black, result):
    agents = [program(write, "slow", "time.sleep(99)"), "random"]
    keys = {"openings": [f"{black}/8/8/8/8/8/R3K3 w - - 0 1"], "time": {"per_move": 0.2}}
    results = match(agents, out=tmp_path / "out", game="chess", **keys)
    assert list(results.games.termination) == ["timeout"] * 2
    assert list(results.games.result) == [result, "first"]
    forfeits = results.standings.set_index("agent").forfeits
    assert (forfeits["slow"], forfeits["random"]) == (2 - (result == "draw"), 0)
    assert "random: timeout" not in repr(results)
    assert (tmp_path / "out/games.pgn").read_text().count("White forfeits") == (result != "draw")


def test_a_drawn_flag_fall_is_listed_under_the_agent_that_ran_out_of_time(write):
    agents = [program(write, "slow", "time.sleep(99)"), "random"]
    keys = {"openings": ["r3k3/8/8/8/8/8/8/4K3 w - - 0 1"], "time": {"per_move": 0.2}}
    results = match(agents, game="chess", **keys)
    assert list(results.games.result) == ["second", "draw"]
    assert "slow: timeout" in repr(results)
    assert "random: timeout" not in repr(results)
