"""What `verify` and `examine` add to a slow agent's own time, and whether `examine` is right."""

import json
import os
import runpy
import subprocess
import sys
from time import perf_counter, process_time

import arena
from benchmarks.measuring import Row, scratch_folder

UNPRUNED = """
LINES = [[(r, c) for c in range(3)] for r in range(3)]
LINES += [[(r, c) for r in range(3)] for c in range(3)]
LINES += [[(i, i) for i in range(3)], [(i, 2 - i) for i in range(3)]]

def empty(board):
    return [(r, c) for r in range(3) for c in range(3) if board[r][c] is None]

def value(board, cell):
    "For the player who takes the cell."
    mark = "X" if len(empty(board)) % 2 else "O"
    after = [row[:] for row in board]
    after[cell[0]][cell[1]] = mark
    if any(all(after[r][c] == mark for r, c in line) for line in LINES):
        return 1
    return -max((value(after, reply) for reply in empty(after)), default=0)

def minimax(board):
    return max(empty(board), key=lambda cell: value(board, cell))
"""
BLUNDERS = {"random": 3191, 1: 1287, 2: 467, 4: 113, 6: 0}


def rows():
    with scratch_folder() as folder:
        (file := folder / "tictactoe.py").write_text(UNPRUNED)
        asked = _asked_directly(runpy.run_path(str(file))["minimax"])
        for name, positions in (("verify", _reached(asked)), ("examine", asked)):
            seconds, found = _command(name, file)
            assert found["never_loses"] if name == "verify" else found["accuracy"] == 1
            direct = sum(asked[each][1] for each in positions)
            beside = f"{len(positions):,} direct calls {direct:.1f} s"
            yield Row(
                f"`{name}` an unpruned minimax, CPU time",
                f"{seconds:.1f} s",
                beside,
                seconds / direct,
            )
    yield _known_answers()


def _command(name, file):
    """Run a command. Return its CPU seconds, which include the agent's process, and its JSON."""
    began = sum(os.times()[2:4])
    words = [sys.executable, "-m", "arena", name, "tic-tac-toe", file, "--json"]
    done = subprocess.run(words, capture_output=True, text=True, check=True)
    return sum(os.times()[2:4]) - began, json.loads(done.stdout)


def _asked_directly(minimax):
    """Return, for each unfinished position, the function's move and the seconds that it took."""
    asked, waiting = {}, [arena.position("tic-tac-toe")]
    for position in waiting:
        if not position.outcome and position not in asked:
            board, began = position.grid(None), process_time()
            cell, seconds = minimax(board), process_time() - began
            asked[position] = position.move_at(*cell), seconds
            waiting += map(position.play, position.legal_moves())
    return asked


def _reached(asked):
    """Return the positions that the agent meets by its own play, in either seat."""
    reached = set()
    for seat in (0, 1):
        waiting = [arena.position("tic-tac-toe")]
        for position in waiting:
            is_own = position.player == seat and not position.outcome
            reached |= {position} if is_own else set()
            waiting += map(
                position.play, [asked[position][0]] if is_own else position.legal_moves()
            )
    return reached


def _known_answers():
    began = perf_counter()
    for agent in ("random", *range(1, 7)):
        spec = agent if agent == "random" else f"minimax:depth={agent},heuristic=zero"
        found = arena.examine("tic-tac-toe", spec)
        assert found.blunders == BLUNDERS.get(agent, found.blunders)
        assert found.horizon == {"random": 0, 6: None}.get(agent, agent)
    beside = "the known blunders, and horizon N at depths 1 to 5"
    return Row("`examine` random and depths 1 to 6", f"{perf_counter() - began:.1f} s", beside)
