"""Trying programs whose full search would take far longer than a trial may."""

from types import ModuleType

import pytest

from arena.plugins.conventions.trying.trials import OutOfWork, Trials
from tests.plugins import test_finding
from tests.plugins.test_finding import DROPPING

find = test_finding.find


@pytest.fixture
def run(tmp_path):
    """Run the `main` of a program on trial, two plies deep, and return the trial."""

    def run(text, depths=None, **options):
        path = tmp_path / "program.py"
        path.write_text(text)
        module = ModuleType("program")
        module.__file__ = str(path)
        exec(compile(text, path, "exec"), vars(module))
        with Trials([module], depths) as trials:
            trials.run(module.main, 400_000, 2, **options)  # It may learn something from this.
            trial = trials.run(module.main, 400_000, 2, **options)
        assert "range" not in vars(module)
        return trial

    return run


NODES = """
class Node:
    def __init__(self, depth):
        self.depth = depth

def search(node):
    if {test}:
        return [node.depth]
    return [leaf for move in range(5) for leaf in search(Node(node.depth + {step}))]

def main():
    return search(Node({first}))
"""


@pytest.mark.parametrize(
    ("first", "step", "test"),
    [
        (0, 1, "node.depth == len('twelve plies')"),
        (0, 1, "node.depth > 30"),
        (40, 1, "not node.depth < 60"),
        (30, -1, "node.depth <= 0"),
        (0, 1, "node.depth + 1 >= 30"),
        (30, -1, "node.depth - 1 == 0"),
    ],
)
def test_a_search_is_ended_after_two_plies_by_whatever_number_counts_them(run, first, step, test):
    text = NODES.format(first=first, step=step, test=test).replace("depth", "n")
    assert run(text).value == [first + 2 * step] * 5**2


def test_a_count_in_the_nodes_of_a_tree_is_not_lowered_as_if_it_were_a_limit(run):
    text = NODES.format(first=0, step=1, test="node.depth == 30")
    assert run(text, {"__init__": ["depth"]}).value == [2] * 5**2


def test_a_move_is_not_taken_for_a_count_of_plies(run):
    trial = run("""
def search(last, free):
    assert last < 12
    return 1 + sum(search(cell, free - {cell}) for cell in sorted(free))

def main():
    return search(0, set(range(1, 12)))
""")
    assert isinstance(trial.error, OutOfWork)
    assert not trial.was_shortened


DEEPENING = """
def search(column, depth):
    return depth

def main():
    deepening, columns = [], []
    for d in range(1, 50):
        deepening.append(search(0, d))
    for column in range(7):
        columns.append(search(column, 4))
    return deepening, len(columns)
"""


def test_iterative_deepening_ends_at_the_lowered_depth_but_a_loop_over_moves_goes_on(run):
    assert run(DEEPENING, {"search": ["depth"]}).value == ([1, 2, 2], 7)


def test_playouts_are_cut_at_the_end_of_a_function_and_in_spite_of_a_progress_report(run):
    text = """
played = []

def think():
    for number in range(many()):
        if number % 100 == 0:
            print(number)
        played.append(sum(1 for _ in range(5_000)))

def main():
    think()
    return len(played)

def many():
    return len(range(1_000_000))
"""
    assert run(text, rounds=7).value == 7


@pytest.mark.parametrize(
    ("module", "now", "minute"),
    [
        ("import datetime", "datetime.datetime.now()", "datetime.timedelta(minutes=1)"),
        ("from datetime import datetime, timedelta", "datetime.now()", "timedelta(minutes=1)"),
        ("import time", "time.perf_counter_ns()", "60 * 10**9"),
    ],
)
def test_a_minute_soon_passes_by_any_clock(run, module, now, minute):
    text = f"""
{module}

def main():
    end = {now} + {minute}
    while True:
        if {now} > end:
            return "over"
"""
    assert run(text).value == "over"


@pytest.mark.slow
def test_a_program_with_heavy_playouts_for_each_move_is_found(find):
    text = """
def playout(board, column):
    for each in free(board) * 3:
        dropped(board, each, HUMAN)
    return 2 * dropped(board, column, COMPUTER)[1] + dropped(board, column, HUMAN)[1]

def ai_move(board):
    wins = dict.fromkeys(free(board), 0)
    for column in wins:
        for _ in range(1000):
            wins[column] += playout(board, column)
    return max(wins, key=wins.get)
"""
    finding, _ = find(DROPPING + text, "connect-four")
    assert (finding.function, finding.problem) == ("ai_move", "")
    assert finding.convention.board.marks == (2, 1)


def test_what_a_file_has_a_library_compute_as_it_is_imported_counts_as_work(tmp_path, monkeypatch):
    path = tmp_path / "busy_on_import.py"
    path.write_text("import copy\ndef fill(): return copy.deepcopy([[]] * 50_000)\nTABLE = fill()")
    monkeypatch.syspath_prepend(tmp_path)
    monkeypatch.setattr("sys.dont_write_bytecode", True)
    with Trials([], other_files=[path]) as trials:
        assert isinstance(trials.run(lambda: __import__(path.stem), 100_000).error, OutOfWork)


def test_a_depth_that_counts_up_is_not_lowered_although_it_was_taken_for_a_limit(run):
    text = "def go(depth): return depth if depth == 6 else go(depth + 1)\nmain = lambda: go(0)"
    assert run(text, {"go": ["depth"]}).value == 6
