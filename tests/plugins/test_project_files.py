"""The files of a project that Arena runs although the user did not name them."""

import sys
from importlib import import_module
from types import ModuleType

import pytest

import arena
from arena.plugins.conventions.trying.trials import Trials
from tests.plugins.programs import SEARCH

AGENT = f"""{SEARCH}
def best_move(game):
    return value(game.cells(), "O", "X")[1]
"""
MAIN = """
import logging, os
from ai import best_move

log = open("scores.txt", "w")
logging.basicConfig(filename="game.log", filemode="w")
os.remove("saved.txt")

class Game:
    def __init__(self):
        self.board = [" "] * 9

    def cells(self):
        log.write("looked")
        print("looked", file=log)
        return self.board

if __name__ == "__main__":
    game = Game()
    while " " in game.board:
        game.board[int(input("Your cell, 0 to 8: "))] = "X"
        game.board[best_move(game)] = "O"
"""


@pytest.mark.slow
def test_a_file_that_is_loaded_for_its_class_alters_no_file(tmp_path):
    kept = dict.fromkeys(["scores.txt", "game.log", "saved.txt"], "kept")
    for name, text in {"ai.py": AGENT, "main.py": MAIN, **kept}.items():
        (tmp_path / name).write_text(text)
    results = arena.match("tic-tac-toe", str(tmp_path / "ai.py"), "random", games=2)
    assert results.standings.set_index("agent").losses["ai"] == 0
    assert {name: (tmp_path / name).read_text() for name in kept} == kept


def test_a_trial_that_imports_a_file_leaves_the_programs_variables_as_they_were(
    tmp_path, monkeypatch
):
    agent = ModuleType("agent_with_rows")
    agent.rows = []
    (tmp_path / "adds_a_row.py").write_text("from agent_with_rows import rows\nrows.append(1)\n")
    monkeypatch.setitem(sys.modules, agent.__name__, agent)
    monkeypatch.syspath_prepend(tmp_path)
    monkeypatch.setattr(sys, "dont_write_bytecode", True)
    with Trials([agent]) as trials:
        assert not trials.run(lambda: import_module("adds_a_row"), 400_000).error
        assert agent.rows == [1]
    del sys.modules["adds_a_row"]
    assert agent.rows == []


@pytest.mark.slow
def test_a_search_in_a_pool_of_processes_is_found_and_played(tmp_path):
    script = f"""{SEARCH}
import random
from concurrent.futures import ProcessPoolExecutor, ThreadPoolExecutor
from datetime import datetime
from queue import Queue
random.seed(datetime.now())
jobs = Queue()
ThreadPoolExecutor(1).submit(jobs.get)
jobs.put("stop")

def start_worker(*marks):
    global MARKS
    MARKS = marks

def search(board):
    return value(board, *MARKS)

def best_move(board):
    with ProcessPoolExecutor(1, initializer=start_worker, initargs=("O", "X")) as pool:
        return pool.submit(search, board).result()[1]

def main():
    board = [" "] * 9
    while True:
        board[best_move(board)] = "O"
        board[int(input("Your cell, 0 to 8: "))] = "X"
main()
"""
    (tmp_path / "ai.py").write_text(script)
    results = arena.match("tic-tac-toe", str(tmp_path / "ai.py"), "random", games=2)
    assert results.standings.set_index("agent").losses["ai"] == 0
