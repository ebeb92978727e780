"""`examine --like` and its keys in `expect`, on searches written as students write them."""

import csv
import json
import textwrap

import pytest

import arena
from arena.analysis.asking import Asker
from arena.analysis.judge import Judge
from arena.core.agent import Agent, ForfeitError
from arena.core.limits import Limits
from arena.core.record import Termination
from tests.helpers import command, json_of

pytestmark = pytest.mark.slow

GAME = "tic-tac-toe"
UNPRUNED = "minimax:pruning=false,table=false"
POSITIONS = ["XO./.X./..O", "X.O/.../X.O"]

SCORE = """
def score(position, player):
    winner = position.outcome.winner
    return 0 if winner is None else 1 if winner == player else -1
"""
NEGAMAX = """
def negamax(position):
    if position.outcome:
        return score(position, position.player)
    return max(-negamax(position.play(move)) for move in position.legal_moves())

def choose(position, context):
    context.report(nodes=1)
    return min(position.legal_moves(), key=lambda move: negamax(position.play(move)))
"""
WHOLE_TREE = {
    "negamax": NEGAMAX,
    "mutual": """
        def max_value(position, me):
            if position.outcome:
                return score(position, me), None
            return max((min_value(position.play(m), me)[0], m) for m in position.legal_moves())

        def min_value(position, me):
            if position.outcome:
                return score(position, me), None
            return min([(max_value(position.play(m), me)[0], m) for m in position.legal_moves()])

        def choose(position, context):
            return max_value(position, position.player)[1]
    """,
    "dispatcher": """
        class choose:
            def choose(self, position, context):
                self.me = position.player
                return max(position.legal_moves(), key=lambda m: self.value(position.play(m)))

            def value(self, position):
                if position.outcome:
                    return score(position, self.me)
                return self.high(position) if position.player == self.me else self.low(position)

            def high(self, position):
                return max(map(self.value, children(position)))

            def low(self, position):
                return min(map(self.value, children(position)))

        def children(position):
            for move in position.legal_moves():
                yield position.play(move)
    """,
    "closure_and_helpers": """
        def logged(function):
            def wrapper(*arguments):
                return function(*arguments)
            return wrapper

        @logged
        def fibonacci(n):
            return n if n < 2 else sum(fibonacci(n - k) for k in (1, 2))

        def choose(position, context):
            @logged
            def search(at):
                if at.outcome:
                    return score(at, at.player) * fibonacci(3)
                return max(-search(at.play(move)) for move in at.legal_moves())
            return min(position.legal_moves(), key=lambda move: search(position.play(move)))
    """,
    "thread": NEGAMAX.replace("def choose", "def think")
    + """
from concurrent.futures import ThreadPoolExecutor

def choose(position, context):
    with ThreadPoolExecutor(1) as pool:
        return pool.submit(think, position, context).result()
""",
}
ITERATIVE = """
def choose(position, context):
    context.report(nodes=1)
    order, values = [position], {}
    for at in order:
        order += [at.play(move) for move in at.legal_moves()]
    for at in reversed(order):
        after = [-values[at.play(move)] for move in at.legal_moves()]
        values[at] = max(after) if after else score(at, at.player)
    return min(position.legal_moves(), key=lambda move: values[position.play(move)])
"""


def write(folder, files):
    for name, text in files.items():
        (folder / name).parent.mkdir(exist_ok=True)
        code = SCORE if name.endswith(".py") else ""
        (folder / name).write_text(code + textwrap.dedent(text))


def tree_size(position):
    return 1 + sum(tree_size(position.play(move)) for move in position.legal_moves())


@pytest.mark.exhaustive
def test_every_way_to_write_minimax_counts_as_the_size_of_the_tree(tmp_path):
    others = {
        "iterative": ITERATIVE,
        "remembering": NEGAMAX.replace("def choose", "def think")
        + "KNOWN = {}\ndef choose(p, context):\n"
        + "    return KNOWN.get(p) or KNOWN.setdefault(p, think(p, context))",
        "cached": "from functools import cache\n"
        + NEGAMAX.replace("def negamax", "@cache\ndef negamax"),
        "blinding": NEGAMAX.replace("context.report(nodes=1)", "__import__('sys').settrace(None)"),
    }
    write(tmp_path, {f"class/{name}.py": text for name, text in (WHOLE_TREE | others).items()})
    write(tmp_path, {"twice.txt": "\n".join(POSITIONS * 2)})
    done = command(
        "examine",
        GAME,
        "class/*.py",
        "--like",
        UNPRUNED,
        "--file",
        "twice.txt",
        "--json",
        cwd=tmp_path,
    )
    rows = {row["agent"]: row for row in map(json.loads, done.stdout.splitlines())}
    roots = [arena.position(GAME, text) for text in POSITIONS]
    nodes = 2 * sum(map(tree_size, roots))
    for name in WHOLE_TREE:
        assert (name, rows[name]["comparison"]["nodes"], rows[name]["work"]) == (name, nodes, 1)

    def distinct(position):
        return {position}.union(*(distinct(position.play(m)) for m in position.legal_moves()))

    # Each position is searched afresh, though it was asked before.
    assert rows["cached"]["comparison"]["nodes"] == 2 * sum(len(distinct(each)) for each in roots)
    assert rows["remembering"]["work"] == 1
    assert (rows["iterative"]["work"], rows["blinding"]["work"]) == (None, None)


def test_a_search_of_two_plies_is_counted_though_it_never_comes_full_circle(tmp_path):
    shallow = """
        def max_value(position, depth):
            if depth == 0 or position.outcome:
                return 0
            return max(min_value(position.play(m), depth - 1) for m in position.legal_moves())

        def min_value(position, depth):
            if depth == 0 or position.outcome:
                return 0
            return min(max_value(position.play(m), depth - 1) for m in position.legal_moves())

        def choose(position, context):
            return max(position.legal_moves(), key=lambda m: min_value(position.play(m), 1))
    """
    write(tmp_path, {"a.py": shallow, "one.txt": "X../.../..."})
    found = arena.examine(
        GAME, tmp_path / "a.py", like=f"{UNPRUNED},depth=2", file=tmp_path / "one.txt"
    )
    assert (found.comparison.nodes, found.work) == (1 + 8 + 8 * 7, 1)


VALUES = (
    NEGAMAX.partition("def choose")[0]
    + """
def best(position, moves):
    values = {move: negamax(position.play(move)) for move in moves}
    return [move for move in moves if values[move] == min(values.values())]

def choose(position, context):
    moves = position.legal_moves()
"""
)


@pytest.mark.parametrize(
    ("pick", "ties"),
    [
        ("best(position, moves)[0]", "seen"),
        ("best(position, moves)[-1]", "seen"),
        ("context.rng.choice(best(position, sorted(moves)))", "seen"),
        ("best(position, sorted(moves))[0]", "solved"),
    ],
)
def test_a_model_may_break_its_ties_in_any_way(tmp_path, pick, ties):
    # The first two positions have four drawing moves and one; the last has six losing moves.
    files = {
        "model.py": f"{VALUES}    return {pick}",
        "p.txt": "X../.O./..X\nXX./.O./...\nXO./X../...",
    }
    write(tmp_path, files)
    found = arena.examine(GAME, "random", like=tmp_path / "model.py", file=tmp_path / "p.txt")
    choices = {each.position: set(each.choices) for each in found.comparison.examples}
    assert choices == {"X../.O./..X": {"a2", "b1", "b3", "c2"}, "XX./.O./...": {"c1"}}
    assert not any(each.same_value for each in found.comparison.examples)
    assert (found.comparison.ties, found.agreement) == (ties, 1 / 3)


def test_ties_that_cannot_be_seen_are_said_to_be_unknown(tmp_path):
    write(tmp_path, {"model.py": "def choose(p, context): return min(p.legal_moves())"})
    done = command(
        "examine", GAME, "minimax", "--like", "model.py", "--positions", 20, cwd=tmp_path
    )
    assert "could not see which moves model thinks equally good" in " ".join(done.stdout.split())


def test_nothing_more_is_solved_once_a_model_has_blundered(tmp_path, monkeypatch):
    judged, right_moves = [], Judge.right_moves

    def recorded(judge, position, moves, *known):
        judged.append(list(moves))
        return right_moves(judge, position, moves, *known)

    monkeypatch.setattr(Judge, "right_moves", recorded)
    model = "def choose(p, context): return min(p.legal_moves())"  # It blocks neither threat.
    write(tmp_path, {"model.py": model, "p.txt": "XX./.O./...\n..X/.OX/..."})
    found = arena.examine(GAME, "random", like=tmp_path / "model.py", file=tmp_path / "p.txt")
    assert (found.comparison.ties, judged) == ("unknown", [["a2"]])


def test_a_built_in_model_asks_for_the_exact_move_only_with_tie_break_first():
    first = "minimax:tie_break=first"
    assert arena.examine(GAME, first, like="minimax", positions=40).agreement == 1
    found = arena.examine(GAME, "minimax", like=first, positions=40)
    assert found.agreement < 1
    assert all(each.same_value for each in found.comparison.examples)


TEXTBOOK = """
from arena.search.textbook import alpha_beta

def choose(position, context):
    me = position.player
    def value(move):
        leaf = lambda at: score(at, me) if at.outcome else 0
        return alpha_beta(position.play(move), me, DEPTH - 1, leaf)
    return max(position.legal_moves(), key=value)
"""


@pytest.mark.parametrize(
    ("model", "depth", "differing"),
    [
        ("minimax", 9, []),
        ("minimax:tie_break=first", 9, []),
        ("minimax:depth=3,heuristic=zero", 3, []),
        ("minimax:depth=2,heuristic=zero", 3, ["X.O/X../.O."]),
    ],
)
def test_a_slower_win_or_quicker_loss_agrees_only_within_the_models_depth(
    tmp_path, model, depth, differing
):
    # In the first, a3 wins at once, and an earlier move in three plies.
    # In the second, only a3 delays the loss.
    files = {"a.py": f"DEPTH = {depth}\n{TEXTBOOK}", "p.txt": "X.O/X../.O.\nXO./X../..."}
    write(tmp_path, files)
    found = arena.examine(GAME, tmp_path / "a.py", like=model, file=tmp_path / "p.txt")
    assert [each.position for each in found.comparison.examples] == differing
    assert found.comparison.agreed == 2 - len(differing)


SEARCH = """
WEIGHTS = {"1": 1, "2": 2, "3": 4, "4": 7, "5": 4, "6": 2, "7": 1}

def evaluate(position):
    mine, theirs = position.history[-2::-2], position.history[::-2]
    return sum(WEIGHTS[move] for move in mine) - sum(WEIGHTS[move] for move in theirs)

def search(position, depth, alpha, beta):
    if position.outcome:
        return 1000 * score(position, position.player)
    if depth == 0:
        return evaluate(position)
    best = -9999
    for move in ORDER(position.legal_moves()):
        best = max(best, -search(position.play(move), depth - 1, -beta, -max(alpha, best)))
        if PRUNES and best >= beta:
            break
    return best

def choose(position, context):
    best, choice = -9999, None
    for move in ORDER(position.legal_moves()):
        value = -search(position.play(move), DEPTH - 1, -9999, -best)
        if value > best:
            best, choice = value, move
    return choice
"""
CLASS = {
    "model.py": f"DEPTH, PRUNES, ORDER = 3, True, list\n{SEARCH}",
    "plain.py": f"DEPTH, PRUNES, ORDER = 3, False, list\n{SEARCH}",
    "class/alphabeta.py": f"DEPTH, PRUNES, ORDER = 3, True, reversed\n{SEARCH}",
    "class/unpruned.py": f"DEPTH, PRUNES, ORDER = 3, False, reversed\n{SEARCH}",
    "class/shallow.py": f"DEPTH, PRUNES, ORDER = 2, False, list\n{SEARCH}",
    "class/deep.py": f"DEPTH, PRUNES, ORDER = 4, True, list\n{SEARCH}",
    "class/broken.py": "def choose(position, context): return 1 / 0",
    "class/table.py": "def choose(position, context): return position.legal_moves()[3]",
    "openings.txt": "4453\n112\n443\n776655\n",
    "t.yaml": """
        game: connect-four
        games_per_pair: 2
        format: gauntlet
        challengers: [student/*]
        openings: ["12345671234567"]
        agents:
          - {name: student, type: python, source: class/*.py}
          - {name: model, type: python, source: model.py}
          - {name: plain, type: python, source: plain.py}
        expect:
          - {agent: student/*, like: model, min_agreement: 1, positions: openings.txt, points: 4}
          - agent: student/*
            like: plain
            max_work: 0.8
            positions: openings.txt
            points: 2
            title: Prunes
          - {agent: student/*, max_blunders: 0, positions: win.txt, points: 1}
    """,
    "win.txt": "111651462471625462427376315436",  # The fourth legal move wins at once.
}


def marks_of(folder):
    found = json_of("run", "t.yaml", "--out", "out", "--workers", 1, cwd=folder)
    return {each["agent"][8:]: (each["points"], each["status"]) for each in found["marks"]}


def feedback_of(folder, name):
    found = json.loads((folder / f"out/feedback/student/{name}.json").read_text())
    parts = [found["output"], *(each["output"] for each in found["tests"])]
    return " ".join(" ".join(parts).split())


def test_unpruned_pruned_and_too_deep_get_different_marks_each_for_its_reason(tmp_path):
    write(tmp_path, CLASS)
    assert marks_of(tmp_path) == {
        "alphabeta": (7, "marked"),
        "unpruned": (5, "marked"),
        "shallow": (1, "marked"),  # It searches the fewest nodes of all, but it does not prune.
        "deep": (1, "marked"),
        "broken": (0, "marked"),
        "table": (1, "marked"),  # Its moves are wrong, whatever its nodes may be.
    }
    unpruned, deep, table = (feedback_of(tmp_path, each) for each in ("unpruned", "deep", "table"))
    assert "work 1.00" in unpruned
    assert "at most 0.8 times the nodes of the reference program. A node is" in unpruned
    assert "plain" not in unpruned
    assert "but the reference program plays" not in unpruned
    assert "but the reference program plays" in deep
    assert "nodes could not be counted" in table
    with (tmp_path / "out/marks.csv").open(encoding="utf-8-sig") as file:
        titles = next(csv.reader(file))[6:8]
    assert titles == ["1. plays like model in all positions in openings.txt", "2. Prunes"]


def test_a_search_is_counted_though_every_win_cuts_its_loop_short(tmp_path):
    source = """
        def value(position, alpha, beta):
            if position.outcome:
                return 0 if position.outcome.winner is None else -1
            for move in position.legal_moves():
                alpha = max(alpha, -value(position.play(move), -beta, -alpha))
                if alpha >= beta:
                    break
            return alpha

        def choose(position, context):
            return min(position.legal_moves(), key=lambda m: value(position.play(m), -1, 1))
    """
    write(tmp_path, {"a.py": source, "p.txt": "XOX/XOO/..."})
    found = arena.examine(GAME, tmp_path / "a.py", like=UNPRUNED, file=tmp_path / "p.txt")
    # The root, then the subtrees of a3 (a win), b3 (two draws) and c3 (a draw and a loss).
    assert found.comparison.nodes == 1 + 1 + 5 + 4


def test_uncounted_nodes_leave_the_points_open_if_the_moves_are_good_enough(tmp_path):
    write(tmp_path, {"a.py": CLASS["class/table.py"].replace("[3]", "[0]")})
    compared = {"agent": "a", "like": "minimax", "max_work": 1, "min_agreement": 0, "points": 1}
    agents = [{"name": "a", "type": "python", "source": str(tmp_path / "a.py")}, "minimax"]
    config = {"game": GAME, "games_per_pair": 2, "agents": agents, "expect": [compared]}
    assert [*arena.run(config, workers=1).marks.status] == ["uncounted"]


@pytest.mark.exhaustive
def test_a_changed_model_or_file_of_positions_is_compared_again(tmp_path):
    others = [
        f"class/{name}.py" for name in ("alphabeta", "unpruned", "shallow", "broken", "table")
    ]
    write(tmp_path, {name: text for name, text in CLASS.items() if name not in others})
    assert marks_of(tmp_path) == {"deep": (1, "marked")}
    write(tmp_path, {"openings.txt": "776655"})  # Any depth finds the win in one.
    marks_of(tmp_path)
    assert "agreed in 1 of 1 position" in feedback_of(tmp_path, "deep")
    write(tmp_path, {"model.py": CLASS["class/table.py"]})
    marks_of(tmp_path)
    assert "nodes of the reference program could not be counted" in feedback_of(tmp_path, "deep")


@pytest.mark.parametrize(
    ("entry", "message"),
    [
        ({"max_work": 1}, "Name the other"),
        ({"like": "random", "max_losses": 0}, "say what to compare"),
        ({"max_losses": 0, "title": "Solid"}, 'Add "points"'),
        ({"like": "*", "max_work": 1}, "Name one agent"),
        ({"like": "randon", "max_work": 1}, 'Did you mean "random"'),
        ({"like": "random", "min_agreement": 95}, "min_agreement"),
        ({"positions": "p.txt", "max_losses": 0}, "only max_blunders"),
        ({"positions": "absent.txt", "max_blunders": 0}, "there is no file"),
        ({"like": "random", "max_work": 1}, "nodes of random, which cannot be counted"),
    ],
)
def test_a_comparison_that_cannot_be_made_is_refused(entry, message):
    agents, expect = ["greedy", "random"], [{"agent": "greedy", **entry}]
    with pytest.raises(arena.InputError, match=message):
        arena.run(
            {"game": "mnk:rows=2,columns=3,k=3", "agents": agents, "expect": expect}, workers=1
        )


def test_a_model_that_forfeits_is_refused(tmp_path):
    write(tmp_path, {"model.py": CLASS["class/broken.py"]})
    with pytest.raises(
        arena.InputError, match=r"compared with model, as it forfeits.*ZeroDivision"
    ):
        arena.examine(GAME, "greedy", like=tmp_path / "model.py", positions=5)


def test_an_agent_that_hangs_neither_agrees_nor_is_asked_for_ever(tmp_path, monkeypatch):
    monkeypatch.setattr("arena.analysis.asking.MOST_SECONDS_LOST", 0)
    write(tmp_path, {"a.py": "def choose(position, context):\n    while True: pass"})
    found = arena.examine(GAME, tmp_path / "a.py", like="greedy", positions=30, watchdog=0.2)
    assert (found.agreement, found.work, found.comparison.timeouts) == (0, None, 30)


def test_an_agent_that_is_slow_to_raise_an_error_is_not_asked_for_ever():
    asked = []

    class Failing(Agent):
        def choose(self, position, turn):
            asked.append(position)
            turn.began -= 100  # As if it had thought for that long.
            raise ForfeitError(Termination.CRASH, "MemoryError", "a traceback")

    asker = Asker(Failing(), False, Limits(watchdog=10), seed=0)
    while not asker.has_given_up and len(asked) < 10:
        with pytest.raises(ForfeitError):
            asker.choices(arena.position(GAME, POSITIONS[0]))
    assert len(asked) == 2


def test_the_time_that_counting_takes_is_not_held_against_an_agent(tmp_path):
    slow_when_watched = """
        import sys, time

        def choose(position, context):
            until = time.process_time() + (1.5 if sys.gettrace() else 0)
            while time.process_time() < until:
                pass
            return position.legal_moves()[0]
    """
    write(tmp_path, {"a.py": slow_when_watched})
    found = arena.examine(GAME, tmp_path / "a.py", like="random", positions=1, watchdog=0.5)
    assert (found.agreement, found.comparison.forfeits) == (1, 0)
