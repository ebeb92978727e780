"""Exact solving of published test positions."""

import json
import re
import subprocess
import sys
from time import perf_counter, process_time
from typing import NamedTuple

import bitbully

import arena
from arena.analysis.solve import Solver
from arena.games.connect_four import ConnectFour
from arena.games.connect_four_book import BOOK_PLIES
from arena.games.othello import Othello
from benchmarks.measuring import Row, reference_lines, scratch_folder, timed_run


class _Times(NamedTuple):
    plies: int
    ours: float
    theirs: float


def connect_four():
    for name, count in (("middle-medium", 1000), ("begin-easy", 1000), ("begin-medium", 100)):
        yield from _beside_bitbully(name, count, book=False)
    yield from _beside_bitbully("begin-hard", 1000, book=True)
    yield _from_the_start()
    yield _perfect_play()


def _beside_bitbully(name, count, book):
    """Both sides have the same book, or neither has. Reading it is not timed.

    For a position that the book lists, bitbully only looks the score up, while Arena must still
    search for a best move. A second row leaves those positions out.
    """
    game = ConnectFour()
    game.rules.has_book = book
    solver = Solver(game, 10**12)
    peer = bitbully.BitBully(opening_book="12-ply-dist" if book else None)
    if book:
        solver.solve(arena.position("connect-four"))
    times = []
    for moves, score in map(str.split, reference_lines(f"connect-four/{name}.txt")[:count]):
        position = arena.position("connect-four", moves)
        began = process_time()
        found = solver.solve(position)
        ours = process_time() - began
        sign = {"win": 1, "draw": 0, "loss": -1}[found.value]
        assert sign * (22 - (len(moves) + (found.plies or 0) + 1) // 2) == int(score)

        board = bitbully.Board([int(move) - 1 for move in moves])
        began = process_time()
        assert peer.mtdf(board) == int(score)
        times.append(_Times(len(moves), ours, process_time() - began))
    work = f"Solve {count} of {name}, {'both with the' if book else 'neither with a'} book"
    yield _row(work, times)
    if book:
        others = [each for each in times if each.plies != BOOK_PLIES]
        yield _row(f"The same, but for the {count - len(others)} that the book lists", others)


def _row(work, times):
    ours, theirs = sum(each.ours for each in times), sum(each.theirs for each in times)
    return Row(work, f"{ours:.1f} s", f"bitbully {theirs:.1f} s", ours / theirs)


def _from_the_start():
    """The whole command, with its start-up and the reading of the book."""
    command = [sys.executable, "-m", "arena", "solve", "connect-four", "--json"]
    began = perf_counter()
    found = json.loads(subprocess.run(command, capture_output=True, check=True).stdout)
    seconds = perf_counter() - began
    assert (found["value"], found["plies"], found["best"]) == ("win", 41, "4")
    return Row("`arena solve connect-four`", f"{seconds:.1f} s")


def _perfect_play():
    """Seats alternate, so the time also covers 100 games in which full minimax moves second."""
    agents = [{"name": "perfect", "type": "minimax"}, "minimax:depth=8"]
    with scratch_folder() as folder:
        run = timed_run({"game": "connect-four", "games_per_pair": 200, "agents": agents}, folder)
        games = arena.load(run.folder).games
    assert list(games[games["first"] == "perfect"].result) == ["first"] * 100
    work = "Full minimax wins 100 of 100 moving first against depth 8, and plays 100 moving second"
    return Row(work, f"{run.seconds:.0f} s")


def othello():
    solver = Solver(Othello(), 10**12)
    for numbers in ("1-19", "20-39"):
        seconds = nodes = 0
        for line in reference_lines(f"othello/fforum-{numbers}.obf"):
            found = solver.solve(arena.position("othello", line))
            assert found.margin == int(re.search(r":([-+]\d+)", line)[1])
            seconds, nodes = seconds + found.seconds, nodes + found.nodes
        ours = f"{seconds:.1f} s, {nodes / 1e6:.0f} M nodes"
        yield Row(f"Othello endgames {numbers}", ours)
