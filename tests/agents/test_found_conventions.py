"""Programs with no `choose`, from the command line to the marks."""

import csv
import json
import shutil
from pathlib import Path

import pytest

import arena
from arena.agents import trying
from arena.agents.ask import ask
from arena.agents.launch import launch
from arena.api.arguments import agents_argument, game_argument
from arena.config.tournaments import read_config
from arena.core.agent import Turn
from arena.core.limits import NO_LIMITS
from arena.plugins.own_agents import is_written_for_arena
from arena.tournament.cluster.bundle import pack, unpack
from arena.tournament.schedule import Schedule
from arena.views.conventions import convention_blocks
from arena.views.document import Document
from arena.views.text import render
from tests.helpers import command, json_of
from tests.plugins.helpers import python, spec_of
from tests.plugins.test_finding_seen_calls import SEARCHES_FOR_O

slow, exhaustive = pytest.mark.slow, pytest.mark.exhaustive

PLAYS_O = """
from functools import cache
LINES = [(0,1,2), (3,4,5), (6,7,8), (0,3,6), (1,4,7), (2,5,8), (0,4,8), (2,4,6)]
@cache
def value(cells, me, you):
    if any(all(cells[i] == you for i in line) for line in LINES):
        return -1, None
    free = [i for i, cell in enumerate(cells) if cell == " "]
    tries = [(-value((*cells[:i], me, *cells[i + 1 :]), you, me)[0], i) for i in free]
    return max(tries, default=(0, None))
def best_move(board):
    return divmod(value((*board[0], *board[1], *board[2]), "O", "X")[1], 3)
"""
PLAYS_O_FLAT = PLAYS_O.rpartition("    return")[0] + '    return value(tuple(board), "O", "X")[1]'
NO_AGENT = "def my_agent(board):\n    return 'somewhere'"
TOP_FIRST = """
import math
import numpy as np
def drop_piece(board, column, piece):
    row = max(r for r in range(6) if board[r][column] == 0)
    board[row][column] = piece
    return row
def wins(board, column, piece):
    after = board.copy()
    row = drop_piece(after, column, piece)
    for dr, dc in (0, 1), (1, 0), (1, 1), (1, -1):
        cells = [(row + k * dr, column + k * dc) for k in range(-3, 4)]
        line = [after[r][c] == piece for r, c in cells if 0 <= r < 6 and 0 <= c < 7]
        if any(sum(line[k : k + 4]) == 4 for k in range(4)):
            return True
    return False
def minimax(board, depth, alpha, beta, maximizing):
    free = [column for column in range(7) if board[0][column] == 0] or [0]
    for piece in (2, 1) if maximizing else (1, 2):
        for column in free:
            if wins(board, column, piece):
                return column, 1
    return free[0], 0
"""
OWN_GAME = """
if __name__ == "__main__":
    board = np.zeros((6, 7))
    column, score = minimax(board, 4, -math.inf, math.inf, True)
"""
KAGGLE_TUTORIAL = f"""{TOP_FIRST}
def agent(obs, config):
    grid = np.asarray(obs.board).reshape(config.rows, config.columns)
    return minimax(grid, 3, -math.inf, math.inf, obs.mark == 2)[0]
"""
OTHELLO = """
def flips(board, row, column, me):
    total = 0
    for dr in -1, 0, 1:
        for dc in -1, 0, 1:
            r, c, run = row + dr, column + dc, 0
            while 0 <= r < 8 and 0 <= c < 8 and board[r][c] == -me:
                r, c, run = r + dr, c + dc, run + 1
            if 0 <= r < 8 and 0 <= c < 8 and board[r][c] == me:
                total += run
    return total
def get_move(board, player):
    free = [(r, c) for r in range(8) for c in range(8) if board[r][c] == 0]
    return max(free, key=lambda cell: flips(board, *cell, player))
BLACK, WHITE = 1, -1
"""
MARKING = """
    game: tic-tac-toe
    games_per_pair: 4
    format: gauntlet
    challengers: student/*
    agents: [{name: student, type: python, source: "class/*/ttt.py"}, random]
    expect:
      - {agent: student/*, max_losses: 0, points: 3}
      - {agent: student/*, max_forfeits: 0, points: 4}
"""


@pytest.fixture(autouse=True)
def in_own_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def words_of(text):
    return " ".join(text.split())


@slow
def test_a_class_is_marked_as_each_program_was_written(write):
    write("class/ann/ttt.py", PLAYS_O)
    write("class/bob/ttt.py", PLAYS_O_FLAT)
    write("class/cy/ttt.py", NO_AGENT)
    write("class/dee/ttt.py", "def best_move(board:")
    write("marking.yaml", MARKING)
    found = json_of("run", "marking.yaml", "--out", "out", "--workers", 1)
    marks = {row["agent"][8:]: (row["points"], row["status"]) for row in found["marks"]}
    assert marks == {
        "ann": (7, "marked"),
        "bob": (7, "marked"),
        "cy": (None, "unrecognised"),
        "dee": (0, "marked"),
    }
    assert {row["agent"]: row["games"] for row in found["standings"]}["random"] == 3 * 4
    assert [row["agent"] for row in found["unrecognised"]] == ["student/cy"]
    assert any(each.startswith("student/cy is unrecognised") for each in found["warnings"])
    assert '"O" for itself' in found["conventions"]["student/ann"]

    with open("out/marks.csv", encoding="utf-8-sig") as file:
        [row] = [each for each in csv.DictReader(file) if each["agent"] == "student/cy"]
    assert [*row.values()][1:6] == ["", "7", "unrecognised", "", ""]
    assert "score" not in json.loads(Path("out/feedback/student/cy.json").read_text())
    assert "could not tell how to call" in Path("out/feedback/student/cy.html").read_text()
    for page in ("feedback/student/ann.html", "feedback/student/ann.json", "report.html"):
        assert "best_move(board) is called" in words_of(Path("out", page).read_text())


@slow
def test_check_and_examine_tell_of_each_program_in_a_class(write):
    write("class/ann/ttt.py", PLAYS_O)
    write("class/cy/ttt.py", NO_AGENT)
    write("marking.yaml", MARKING)
    checked = {each["name"]: each for each in json_of("check", "marking.yaml")["agents"]}
    assert '"O" for itself' in checked["student/ann"]["convention"]
    assert (checked["student/cy"]["ok"], checked["random"]["convention"]) == (None, None)

    rows = command("examine", "tic-tac-toe", "class/*/ttt.py", "--positions", 9, "--json")
    ann, cy = map(json.loads, rows.stdout.splitlines())
    assert (ann["blunders"], cy["status"], "blunders" in cy) == (0, "unrecognised", False)


@slow
def test_a_class_of_one_unrecognised_submission_is_still_reported(write):
    write("class/cy/ttt.py", NO_AGENT)
    write("marking.yaml", MARKING)
    done = command("run", "marking.yaml", "--workers", 1)
    assert done.returncode == 0, done.stderr
    assert "student/cy - 7 unrecognised" in words_of(done.stdout)


@exhaustive
def test_an_unrecognised_agent_fails_no_expectation_and_loses_no_game(write):
    write("class/cy.py", NO_AGENT)
    config = """
        {game: tic-tac-toe, format: knockout, games_per_pair: 2,
         agents: [class/*.py, random, greedy], expect: [{agent: cy, max_losses: 0}]}
    """
    done = command("run", write("cup.yaml", config), "--workers", 1)
    assert (done.returncode, "undecided" in done.stdout) == (2, True), done.stderr
    assert set(arena.load("reports/cup").standings.agent) == {"random", "greedy"}


@slow
def test_every_output_says_how_it_was_called_and_the_program_is_tried_once(write):
    write("mine.py", f"{PLAYS_O}\nopen('loads.txt', 'a').write('.')")

    def loads():
        return len(Path("loads.txt").read_text())

    analyze = "analyze", "tic-tac-toe", "a1", "--agent", "mine.py"
    outputs = [command(*analyze)]
    assert loads() == 2  # One process tried it, and another played.
    outputs.append(command(*analyze))
    assert loads() == 3
    match = (
        "match",
        "tic-tac-toe",
        "mine.py",
        "random",
        "--games",
        2,
        "--workers",
        1,
        "--out",
        "out",
    )
    outputs += [
        command(*match),
        command("examine", "tic-tac-toe", "mine.py", "--positions", 9),
        command("verify", "tic-tac-toe", "mine.py"),
        command("play", "tic-tac-toe", "mine.py"),
    ]
    before = loads()
    outputs += [command("report", "out"), command("explain", "out")]
    assert loads() == before
    for done in outputs:
        assert done.returncode == 0, done.stderr
        assert "mine: best_move(board) is called" in words_of(done.stdout), done.args
    assert json_of(*match)["played_now"] == 0


@slow
def test_a_game_starts_from_a_program_that_no_trial_has_touched(write):
    counts = "CALLS = []\nsolved = best_move\ndef best_move(board):\n    CALLS.append(1)\n"
    write("mine.py", f"{PLAYS_O}{counts}    print('call', len(CALLS))\n    return solved(board)")
    done = command("analyze", "tic-tac-toe", "a1", "--agent", "mine.py:best_move")
    assert done.stderr.splitlines()[0] == "call 1"


@exhaustive
def test_a_repeated_trial_that_finds_the_same_convention_replays_nothing(write, monkeypatch):
    write("mine.py", PLAYS_O)

    def played_now():
        return arena.match(
            "tic-tac-toe", "mine.py", "random", games=2, out="out", workers=1
        ).played_now

    assert played_now() == 2
    monkeypatch.setattr(trying, "_own_code", lambda: "another release")
    assert played_now() == 0


@slow
def test_a_trial_is_made_again_when_a_file_that_it_read_has_changed(write):
    write("mine.py", PLAYS_O.replace('"O", "X")', "*MARKS)") + "MARKS = open('marks.txt').read()")
    game, found = game_argument("tic-tac-toe"), []
    [agent] = agents_argument("mine.py", game)
    for marks in ("OX", "XO"):
        write("marks.txt", marks)
        found.append(agent.spec.with_convention(game, NO_LIMITS))
        assert f'"{marks[0]}" for itself' in found[-1].convention_in_words
    assert found[0].definition() != found[1].definition()  # So its games have other ids.


@slow
def test_a_convention_goes_with_its_program_to_a_machine_that_shares_no_disk(write, tmp_path):
    write("home/ttt/solver.py", PLAYS_O.rpartition("def best_move")[0])
    write("home/ttt/ai/mine.py", "from ttt.solver import *\ndef" + PLAYS_O.rpartition("def")[2])
    config = read_config({"game": "tic-tac-toe", "agents": ["home/ttt/ai/mine.py", "random"]}, {})
    bundle = pack(Schedule(config.with_conventions(), {}).setup)
    shutil.rmtree("home")
    setup = unpack(bundle, tmp_path / "far away")
    with launch(setup.agents["mine"], setup.game, NO_LIMITS) as agent:
        agent.begin_game(0)
        assert ask(agent, arena.position("tic-tac-toe", "a1"), Turn(0))[0].move == "b2"


@slow
def test_a_program_that_follows_a_shipped_interface_keeps_the_ids_of_its_games(write):
    source = write("mine.py", PLAYS_O.replace('"O", "X")', '"X", "O")'))
    start = arena.position("tic-tac-toe")
    named = spec_of(source, start, interface="best-move")
    assert spec_of(source, start).definition() == named.definition()


@slow
def test_a_program_that_cannot_be_called_gets_one_message_and_a_file_to_edit(write):
    write("my agent.py", NO_AGENT)
    done = command("match", "othello", "my agent.py", "random")
    assert (done.returncode, done.stdout) == (2, "")
    assert 'arena adapt othello "my agent.py"' in done.stderr
    assert not any(name in done.stderr for name in ("cs50", "kaggle", "drop-piece"))
    write("shown.py", done.stderr.rpartition("\n\n")[2])
    assert arena.analyze("othello", agent="shown.py").best

    adapted = command("adapt", "othello", "my agent.py")
    assert adapted.returncode == 1
    compile(adapted.stdout, "ours.py", "exec")


@slow
def test_a_file_to_edit_quotes_how_the_program_defines_and_calls_its_agent(write):
    write(
        "main.py", "from ai import best_move\n\ndef turn(n):\n    at = best_move(n & 511, n >> 9)\n"
    )
    source = write("ai.py", "def best_move(own, other):\n    return best_move(other | 1, own)\n")
    adapted = arena.adapt("tic-tac-toe", source)
    assert adapted.doubt.endswith("own call, `best_move(n & 511, n >> 9)` (main.py, line 4).")
    assert "code.best_move(own=..., other=...)" in adapted.interface
    comments = adapted.interface.partition("own code has:")[2]
    assert "ai.py: def best_move(own, other)" in comments
    assert "main.py: at = best_move(n & 511, n >> 9)" in comments
    assert "other | 1" not in comments


@exhaustive
def test_the_file_from_adapt_plays_the_same_games(write):
    write("mine.py", PLAYS_O_FLAT)
    done = command("adapt", "tic-tac-toe", "mine.py")
    assert (done.returncode, done.stdout) == (0, str(arena.adapt("tic-tac-toe", "mine.py")))
    agents = "mine.py", python("mine.py", interface=write("ours.py", done.stdout))
    runs = [arena.match("tic-tac-toe", each, "random", games=6, workers=1) for each in agents]
    assert list(runs[0].games.moves) == list(runs[1].games.moves)
    assert not any("clearly better" in each for each in runs[1].warnings)


@slow
@pytest.mark.parametrize(
    ("text", "game", "moves", "best", "words"),
    [
        (TOP_FIRST + OWN_GAME, "connect-four", "5 1 5 1 5", "5", "from the top"),
        (KAGGLE_TUTORIAL, "connect-four", "5 1 5 1 5", "5", "agent(observation, configuration)"),
        pytest.param(OTHELLO, "othello", "d3 c3 c4", None, "get_move(board", marks=exhaustive),
        (PLAYS_O.replace("best_move", "my_agent"), "tic-tac-toe", "a1 b2 b1", "c1", "my_agent("),
        (PLAYS_O.replace("best_move", "choose"), "tic-tac-toe", "a1 b2 b1", "c1", "choose(board)"),
    ],
    ids=["row 0 at the top", "Kaggle's tutorial", "Othello", "my_agent", "choose(board)"],
)
def test_a_program_plays_as_it_was_written(write, text, game, moves, best, words):
    found = arena.analyze(game, moves, agent=write("mine.py", text))
    assert words in found.convention
    assert found.best == [best] if best else found.best[0] in found.position.legal_moves()


@slow
@pytest.mark.parametrize(
    ("text", "game", "keys", "better"),
    [
        (PLAYS_O, "tic-tac-toe", {"interface": "best-move"}, '"O" for itself'),
        (PLAYS_O, "tic-tac-toe", {"interface": "best-move", "options": {"mark": "O"}}, None),
        (TOP_FIRST + OWN_GAME, "connect-four", {"interface": "drop-piece"}, "from the top"),
    ],
    ids=["plays O", "plays O, and says so", "row 0 at the top"],
)
def test_a_named_interface_is_obeyed_with_a_warning_if_another_is_better(
    write, capsys, text, game, keys, better
):
    found = arena.analyze(game, agent=python(write("mine.py", text), **keys))
    assert f"through the interface {keys['interface']}" in found.convention
    warned = capsys.readouterr().err
    assert better in warned and better not in found.convention if better else not warned


@slow
def test_a_method_may_be_named_and_options_replace_arguments(write):
    text = f"""{PLAYS_O}
class Bot:
    def pick(self, board, depth):
        print("depth", depth)
        return best_move(board)
    def last(self, state, extra):
        return state.legal_moves()[-1]
"""
    write("bot.py", text)
    done = command(
        "analyze", "tic-tac-toe", "a1", "--agent", "python:source=bot.py:Bot.pick,options.depth=77"
    )
    assert ("depth 77" in done.stderr, "It might play: b2" in done.stdout) == (True, True)
    own = arena.analyze("tic-tac-toe", "a1", agent="bot.py:Bot.last")
    assert (own.best, own.convention) == (["c3"], None)


@exhaustive
def test_a_program_that_ends_its_process_in_a_trial_is_in_doubt(write):
    write("mine.py", "import os\ndef best_move(board):\n    os._exit(9)\n    return 0")
    with pytest.raises(arena.InputError, match="arena adapt tic-tac-toe mine"):
        arena.verify("tic-tac-toe", "mine.py")


@pytest.mark.parametrize(
    ("text", "name", "is_own"),
    [
        ("def choose(state, info): pass", "", True),
        ("def choose(position): pass", "", True),  # It is told of the missing parameter.
        ("choose = lambda *arguments: 1", "", True),
        ("def choose(): return input('X or O?')\ndef ai(board): pass", "", False),
        ("def mine(p, c): pass", ":mine", True),
        ("def mine(board, player): pass", ":mine", False),
        ("class A:\n    def choose(self, a, b): pass", ":A", True),
        ("class A:\n    def go(self, state, context): pass", ":A.go", True),
        ("class A:\n    def go(self, board): pass", ":A.go", False),
    ],
)
def test_an_agent_that_is_plainly_written_for_arena_is_not_tried(write, text, name, is_own):
    spec = spec_of(write("mine.py", text) + name, arena.position("tic-tac-toe"), tried=False)
    assert is_written_for_arena(spec.source, {}) == is_own


@pytest.mark.parametrize(
    ("text", "name"),
    [
        ("def chose(position, context): pass", "chose"),
        ("class Bot:\n    def choose(self, position, context): pass", "Bot"),
    ],
)
def test_an_agent_for_arena_under_another_name_is_pointed_out(write, text, name):
    with pytest.raises(arena.InputError, match=f'Did you mean "{name}". Write mine.py:{name}'):
        arena.verify("tic-tac-toe", write("mine.py", text))


def test_an_unknown_interface_is_told_only_those_for_its_game(write):
    agent = python(write("mine.py", ""), interface="ours")
    with pytest.raises(arena.InputError, match=r"Choose from: kaggle, drop-piece\."):
        arena.verify("connect-four", agent)
    with pytest.raises(arena.InputError, match="None that comes with Arena is for othello"):
        arena.verify("othello", agent)


def test_a_class_of_a_hundred_is_told_in_a_few_lines():
    conventions = {f"student{n}": f"way {n % 20 if n >= 60 else 0}." for n in range(100)}
    lines = render(Document(convention_blocks(conventions))).splitlines()
    assert "student0, student1, student2 and 59 more: way 0." in lines
    assert "For 32 more agents, --json says how each was called." in lines
    assert len(lines) < 8


def test_a_program_is_in_doubt_if_a_file_that_it_imports_was_stopped_at_its_input(tmp_path, write):
    write("logic.py", "size = int(input('Size? '))\nfree = lambda board: board.index(' ')\n")
    write("mine.py", "from logic import free\ndef best_move(board): return free(board)\n")
    done = command("adapt", "tic-tac-toe", "mine.py", cwd=tmp_path)
    assert done.returncode == 1
    assert "imports logic.py, which Arena runs only as far as" in " ".join(done.stderr.split())


@slow
def test_the_file_from_adapt_finds_a_class_that_the_agent_does_not_import(write):
    write(
        "work/rules/grid.py",
        """
        class Grid:
            def __init__(self): self.cells = [" "] * 9
            def free_cells(self): return [at for at in range(9) if self.cells[at] == " "]
            def put(self, at, mark): self.cells[at] = mark
        """,
    )
    agent = write("work/players/last.py", "def best_move(grid): return grid.free_cells()[-1]")
    write(
        "work/main.py",
        """
        from players.last import best_move
        from rules.grid import Grid
        grid = Grid()
        grid.put(int(input()), "X")
        grid.put(best_move(grid), "O")
        """,
    )
    ours = write("ours.py", arena.adapt("tic-tac-toe", agent).interface)
    spec = {"type": "python", "source": agent, "interface": ours}
    assert arena.analyze("tic-tac-toe", "c3", agent=spec).best == ["b3"]


@slow
def test_a_refusal_that_its_own_game_showed_stands_against_a_trial_with_its_classes(write):
    write("grid.py", 'class Grid:\n    def __init__(self): self.cells = [" "] * 9\n')
    takes_a_grid = "def best_move(grid, mark):\n    board = grid.cells"
    agent = write("ai.py", SEARCHES_FOR_O.replace("def best_move(board, mark):", takes_a_grid))
    write(
        "main.py",
        """
        import os
        from ai import best_move
        from grid import Grid
        def main():
            grid = Grid()
            mark = "O" if "SECOND" in os.environ else "X"
            while " " in grid.cells:
                at = int(input("Your cell, 0 to 8: "))
                if 0 <= at < 9 and grid.cells[at] == " ":
                    grid.cells[at] = "O"
                    grid.cells[best_move(grid, mark)] = mark
        main()
        """,
    )
    assert "either player's mark" in arena.adapt("tic-tac-toe", agent).doubt


@slow
def test_a_program_that_is_too_slow_for_the_watchdog_is_told_how_to_lower_its_depth(write):
    write("deep.py", "def choose(position, context, depth=99):\n    while depth: pass")
    write("t.yaml", "{game: tic-tac-toe, agents: [deep.py, random], limits: {watchdog: 0.2}}")
    said = words_of(command("run", "t.yaml", "--workers", 1).stdout)
    assert 'raise "watchdog" under "limits"' in said
    assert 'lower that under "options", as in "depth: 3"' in said
