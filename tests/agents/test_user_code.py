"""Agents made of a user's own Python, heuristic or program."""

import json
import shutil
import sys

import pytest

import arena
from arena.agents.launch import StartError
from tests import naive
from tests.agents.playing import endings, launched, play
from tests.helpers import ROOT, command, json_of, repeatable

pytestmark = pytest.mark.slow

USES_UTILS = "import utils\ndef choose(position, context): return position.legal_moves()[utils.AT]"


def run(agents, out=None, workers=1, **config):
    config = {"game": "tic-tac-toe", "games_per_pair": 4, "agents": agents, **config}
    return arena.run(config, out, workers=workers)


def program(write, before_moving, **keys):
    move = "print(json.loads(line)['legal_moves'][0], flush=True)"
    script = write("p.py", f"import json, sys\nfor line in sys.stdin: {before_moving}; {move}")
    return {"name": "p", "type": "process", "command": [sys.executable, "-S", script], **keys}


def test_a_class_is_graded_and_an_edit_replays_only_that_student(tmp_path, write):
    for student, at in (("ada", 0), ("bob", -1)):
        write(f"class/{student}/agent.py", USES_UTILS)
        write(f"class/{student}/utils.py", f"AT = {at}")
    write("class/cy/agent.py", "def choose(:")

    def grade(folder):
        students = {"name": "s", "type": "python", "source": f"{tmp_path}/{folder}/*/agent.py"}
        return run([students, "random"], tmp_path / "out", format="gauntlet", challengers=["s/*"])

    results = grade("class")
    firsts = {game.first: game.moves[:2] for game in results.games.itertuples()}
    assert (firsts["s/ada"], firsts["s/bob"]) == ("a1", "c3")
    assert results.standings.set_index("agent").forfeits["s/cy"] == 4
    assert "s/cy forfeits all its games: agent.py does not load: SyntaxError" in results.warnings[0]

    shutil.move(tmp_path / "class", tmp_path / "moved")
    assert grade("moved").played_now == 0
    write("moved/bob/utils.py", "AT = 0")
    write("moved/ada/unused.py", "")
    assert grade("moved").played_now == 4


@pytest.mark.parametrize("edited", ["a", pytest.param("b", marks=pytest.mark.exhaustive)])
def test_an_edit_is_noticed_among_imports_that_share_a_name(tmp_path, write, edited):
    text = "import a, b\ndef choose(position, context): return position.legal_moves()[a.AT + b.AT]"
    agents = [write("mine.py", text), "random"]
    for package in "ab":
        write(f"{package}/__init__.py", "AT = 0")
    run(agents, tmp_path / "out")
    write(f"{edited}/__init__.py", "AT = -1")
    assert run(agents, tmp_path / "out").played_now == 4


@pytest.mark.parametrize(
    ("text", "attribute", "message"),
    [
        ("choose = input()", "", "EOFError"),
        ("import os; os._exit(3)", "", "exited with code 3"),
        ("def choose(position): pass", "", r"Arena calls choose\(position, context\)"),
        ("class Bot: choose = None", ":Bat", 'Did you mean "Bot"?'),
    ],
)
def test_a_source_that_does_not_load_says_why(write, text, attribute, message):
    source = write("mine.py", text) + attribute
    with pytest.raises(StartError, match=message), launched("tic-tac-toe", source):
        pass


def test_a_named_source_that_does_not_load_is_bad_input(tmp_path, write):
    with pytest.raises(arena.InputError, match=r"mine: .*ModuleNotFoundError"):
        run([write("mine.py", "import nunpy"), "random"], tmp_path / "out")
    assert not (tmp_path / "out").exists()


def test_every_source_of_chance_is_seeded(write):
    source = write(
        "dice.py",
        """
        import random
        SALT = random.randrange(9)
        def choose(position, context):
            import numpy
            moves = list(set(position.legal_moves()))
            roll = random.randrange(99) + numpy.random.randint(99) + context.rng.randrange(99)
            return moves[(SALT + roll) % len(moves)]
        """,
    )
    one, other = (run([source, "random"], workers=n, games_per_pair=20) for n in (1, 2))
    assert repeatable(one) == repeatable(other)
    assert one.games.moves.nunique() > 15


def test_a_class_is_built_for_each_game_with_its_options(write):
    source = write(
        "random.py",
        """
        class Script:
            def __init__(self, Cells, rate, label):
                assert (rate, label) == (0.001, "007")
                self.cells = Cells
            def choose(self, position, context):
                return self.cells.pop(0) if self.cells else position.legal_moves()[0]
        """,
    )
    config = write(
        "t.yaml",
        f"""
        game: tic-tac-toe
        games_per_pair: 6
        agents:
        - type: python
          source: {source}:Script
          options: {{Cells: [B2], rate: 1e-3, label: "007"}}
        - {{name: other, type: minimax, depth: 1, heuristic: zero, tie_break: first}}
        """,
    )
    games = arena.run(config, workers=1).games
    assert set(games.termination) == {"rules"}
    assert all("b2" in moves[:5] for moves in games.moves)


def test_a_process_gets_the_documented_line_and_no_shell(tmp_path, write):
    write("echo.py", "import sys\nprint(sys.argv[1], input(), file=open('seen', 'a'))")
    agent = f"{{type: process, command: [{sys.executable}, echo.py, '$HOME;'], files: [data]}}"
    write("data", "1")
    config = write(
        "t.yaml", f"game: mnk\ngames_per_pair: 2\nopenings: [b2]\nagents: [random, {agent}]"
    )
    assert arena.run(config, tmp_path / "out", workers=1).played_now == 2
    word, line = (tmp_path / "seen").read_text().splitlines()[0].split(" ", 1)
    asked = json.loads(line)
    assert (word, asked["game"], asked["player"], asked["history"]) == ("$HOME;", "mnk", 1, ["b2"])
    assert (asked["board"], asked["seconds"]) == (["...", ".X.", "..."], None)
    assert asked["legal_moves"] == [cell for cell in naive.CELLS if cell != "b2"]
    write("data", "2")
    assert arena.run(config, tmp_path / "out", workers=1).played_now == 2


def lopsided(board, player):
    return (board.index("XO"[player]) if "XO"[player] in board else 9) * 1e-300


def test_a_heuristic_is_asked_for_the_searchers_score_and_nothing_is_rounded(write):
    source = write(
        "h.py",
        """
        def score(position, player):
            cells = "".join(position.board)
            return (cells.index("XO"[player]) if "XO"[player] in cells else 9) * 1e-300
        """,
    )
    board = naive.EMPTY.play("b2")
    seen = json_of("analyze", "mnk", "b2", "--agent", f"minimax:depth=3,heuristic={source}:score")
    assert {m["move"]: m["score"] for m in seen["moves"]} == naive.move_scores(board, 3, lopsided)


def test_no_heuristic_score_outranks_a_win(write):
    source = write("h.py", "def score(position, player): return 1.7e308")
    seen = json_of("analyze", "mnk", "a1 a2 b1 b2", "--agent", f"greedy:heuristic={source}")
    assert seen["best"] == ["c1"]


@pytest.mark.parametrize(
    ("body", "detail"),
    [
        ("return float('nan')", "returned nan"),
        ("return '3'", "returned '3'"),
        ("pass", "returned None"),
        ("while True: pass", "watchdog"),
    ],
)
def test_a_bad_heuristic_forfeits(write, body, detail):
    source = write("h.py", f"def score(position, player):\n    {body}")
    limits = {"watchdog": 0.2 if detail == "watchdog" else 30}
    (game,) = play("tic-tac-toe", f"minimax:depth=2,heuristic={source}", games=1, limits=limits)
    assert detail in game.detail


def test_check_tries_each_agent_and_notices_one_that_is_not_repeatable(tmp_path, write):
    write("all/steady.py", "def choose(position, context): return position.legal_moves()[0]")
    write("all/lazy.py", "def choose(position, context): pass")
    write(
        "all/moody.py",
        """
        import os
        def choose(position, context):
            position.history or print(file=open("games", "a"), end="x")
            return position.legal_moves()[0 if position.history else os.path.getsize("games")]
        """,
    )
    config = write("t.yaml", "game: mnk\ngames_per_pair: 2\nagents: [all/*.py, greedy]")
    found = json_of("check", config, cwd=tmp_path, code=1)
    assert [each["name"] for each in found["agents"] if not each["ok"]] == ["lazy"]
    assert (found["games"], found["to_play"]) == (12, 12)
    assert [each.split()[0] for each in found["warnings"]] == ["moody"]
    assert not (tmp_path / "reports").exists()


@pytest.mark.exhaustive
def test_verify_marks_a_class_and_never_says_proved():
    done = command("verify", "tic-tac-toe", ROOT / "agents/submissions/*.py", "--json")
    rows = [json.loads(line) for line in done.stdout.splitlines()]
    verdicts = {row["agent"]: row["never_loses"] for row in rows}
    assert (done.returncode, verdicts) == (
        1,
        {"negamax": True, "no_return": False, "optimist": False},
    )
    assert not any(row["exhaustive"] for row in rows)
    shown = command("verify", "tic-tac-toe", ROOT / "agents/submissions/negamax.py").stdout.lower()
    assert ("no loss found" in shown, "proved" in shown) == (True, False)


def test_a_game_and_an_agent_each_keep_their_own_utils(tmp_path, write):
    late = "def is_over(self):\n        import utils\n        return sum(self.heaps) == utils.END"
    nim = (ROOT / "agents/nim.py").read_text()
    game = write("g/nim.py", nim.replace("def is_over(self):", late))
    write("g/utils.py", "END = 0")
    agent = write(
        "a/a.py", USES_UTILS.replace("import utils\n", "").replace(": ", ": import utils; ")
    )
    (tmp_path / "a/utils.py").write_text("AT = 0", encoding="utf-16")
    assert endings(play(f"{game}:Nim", agent)) == ["rules"] * 2


def test_an_edit_during_a_run_stops_it(write):
    source = write("m.py", "def choose(position, context): open(__file__, 'a').write('#')")
    with pytest.raises(arena.UnfinishedError, match="changed during the run"):
        run([source, "random"])


def test_a_submission_is_played_once_it_loads_whatever_its_file_is_called(tmp_path, write):
    write("s/J\udcf6RG.PY", "open('data')\ndef choose(p, c): return p.legal_moves()[0]")
    agents = [f"{tmp_path}/s/*.py", "random"]
    assert set(run(agents, tmp_path / "out").games.termination) == {"crash"}
    write("s/data", "")
    assert set(run(agents, tmp_path / "out").games.termination) == {"rules"}


def test_verify_finds_a_rare_slip_and_shows_the_traceback(write):
    slip = "\n    assert context.rng.random() > 0.03, 'slipped'\n    return min("
    text = (ROOT / "agents/submissions/negamax.py").read_text().replace("\n    return min(", slip)
    done = command("verify", "tic-tac-toe", write("rare.py", text))
    assert (done.returncode, "Traceback" in done.stderr) == (1, True)


def test_a_wildcard_in_files_puts_every_match_into_the_ids(tmp_path, write):
    write("nets/a", "0")
    agents = [program(write, "pass", files=[f"{tmp_path}/nets/*"]), "random"]
    run(agents, tmp_path / "out")
    write("nets/a", "-1")
    assert run(agents, tmp_path / "out").played_now == 4


def test_a_file_that_comes_to_match_a_wildcard_stops_the_run(tmp_path, write):
    write("nets/1.bin", "")
    new_file = f"open({str(tmp_path / 'nets/2.bin')!r}, 'w')"
    agent = program(write, new_file, files=[f"{tmp_path}/nets/*.bin"])
    with pytest.raises(arena.UnfinishedError, match=r"\*.bin has changed during the run"):
        run([agent, "random"], tmp_path / "out")
    assert arena.load(tmp_path / "out").games.empty


def test_no_game_is_stored_once_a_listed_file_has_changed(tmp_path, write):
    data = write("data", "")
    agent = program(write, f"open({data!r}, 'a').write('#')", files=[data])
    with pytest.raises(arena.UnfinishedError, match="data has changed during the run"):
        run([agent, "random"], tmp_path / "out")
    assert arena.load(tmp_path / "out").games.empty


def test_a_move_or_a_games_name_is_never_taken_for_a_marker(tmp_path, write):
    game = write("g.py", (ROOT / "agents/nim.py").read_text().replace("Nim", "chess"))
    nim = {"name": "python", "source": f"{game}:chess"}
    liar = program(write, "print('not played')")
    results = run([liar, "random"], tmp_path / "out", game=nim)
    assert not any("hung" in each for each in results.warnings)
    assert not (tmp_path / "out/games.pgn").exists()
