"""Every move is on record."""

import contextlib
import csv
import re
import sqlite3
import sys

import pandas as pd
import pytest

import arena
from arena.processes.system import find_program
from tests import naive
from tests.helpers import command

pytestmark = pytest.mark.slow


def run(agent, out=None, **keys):
    config = {"game": "tic-tac-toe", "games_per_pair": 4, "agents": [agent, "random"], **keys}
    return arena.run(config, out, workers=1)


def test_each_chosen_move_has_its_agent_and_naive_minimaxs_score(tmp_path):
    agent = {"name": "=d3", "type": "minimax", "depth": 3}
    results = run(agent, tmp_path, openings=["a1", "X../.../..."[::-1]])
    games = results.games.set_index("game_id")
    assert len(results.moves) == (games.plies - games.opening_plies).sum()
    for row in results.moves.itertuples():
        game = games.loc[row.game_id]
        board = naive.TicTacToe(game.start.replace("/", "") or naive.EMPTY)
        for move in game.moves.split()[: row.ply - 1]:
            board = board.play(move)
        assert (row.move, row.agent) == (game.moves.split()[row.ply - 1], game.iloc[board.player])
        if row.agent == "=d3":
            assert (row.depth, row.score) == (3, naive.best(board, 3, naive.TicTacToe.guess)[1])
        else:
            assert pd.isna(row.score)
    assert results.moves.nodes.sum() == games.first_nodes.sum() + games.second_nodes.sum()

    assert command("report", tmp_path, "--moves", tmp_path / "m.csv").returncode == 0
    with (tmp_path / "m.csv").open() as file:
        header, *rows = csv.reader(file)
    assert header == ["game_id", "ply", "agent", "move", "seconds", "nodes", "depth", "score"]
    assert ({row[2] for row in rows}, len(rows)) == ({"'=d3", "random"}, len(results.moves))
    assert command("report", tmp_path, "--moves", tmp_path / "arena.db").returncode == 2


def test_a_plug_in_reports_only_the_moves_that_it_chooses_to(write):
    text = """
        import numpy
        def choose(position, context):
            if len(position.history) < 2:
                context.report(depth=numpy.int64(4), nodes=7)
                context.report(score=float("-inf"))
            return position.legal_moves()[0]
    """
    own = run(write("m.py", text)).moves.query("agent == 'm'")
    assert own.query("ply <= 2")[["nodes", "depth", "score"]].values.tolist() == [[7, 4, -1e9]] * 4
    assert own.query("ply > 2")[["nodes", "depth", "score"]].isna().all(axis=None)
    bad = write("bad.py", "def choose(position, context): context.report(score='high')")
    crashed = run(bad, games_per_pair=2).games
    assert "score must be a number, not 'high' (bad.py, line 1)" in crashed.detail[0]


@pytest.mark.parametrize(
    ("answer", "detail"),
    [
        ('{"move": 4, "score": 0.5, "nodes": 9}', "1 plies"),
        ('{"score": 1}', 'it has no "move"'),
        ("{4", "{4 ("),
    ],
)
def test_a_program_may_answer_with_an_object(write, answer, detail):
    script = write("p.py", f"while input(): print({answer!r}, flush=True)")
    agent = {"name": "p", "type": "process", "command": [sys.executable, script]}
    results = run(agent, game="connect-four", move_limit=1, games_per_pair=2)
    assert detail in results.games.detail[0]
    own = results.moves.query("agent == 'p'")[["move", "score", "nodes"]].values.tolist()
    assert own == [["4", 0.5, 9]] * ("move" in answer)


@pytest.mark.needs("chess", "stockfish")
def test_pgn_has_an_engines_figures_as_cutechess_writes_them(tmp_path):
    import chess.pgn

    fish = {"type": "uci", "command": [find_program("stockfish")], "depth": 4}
    moves = run(fish, tmp_path, game="chess", openings=["e4 e5"], games_per_pair=2).moves
    with (tmp_path / "games.pgn").open() as file:
        comments = [
            " ".join(node.comments[0].split()) for node in chess.pgn.read_game(file).mainline()
        ]
    assert comments[:2] == ["book", "book"]
    assert re.fullmatch(r"[-+]?\d+\.\d\d/4 \d\.\d{3}s", comments[2])
    assert float(comments[2].partition("/")[0]) == moves.score[0] / 100
    assert re.fullmatch(r"\d\.\d{3}s", comments[3])
    assert re.fullmatch(r"\+M1/\d+ \d\.\d{3}s, checkmate", comments[-1])


def test_an_infinite_score_is_no_mate_in_no_moves(tmp_path, write):
    source = "def choose(p, c):\n    c.report(score=float('inf'))\n    return p.legal_moves()[0]"
    run(write("sure.py", source), tmp_path / "out", game="chess", move_limit=2, games_per_pair=2)
    assert "{+10000000.00 " in (tmp_path / "out/games.pgn").read_text().replace("\n", " ")


def test_figures_that_are_damaged_are_bad_input_and_no_traceback(tmp_path):
    run("greedy", tmp_path / "out")
    with contextlib.closing(sqlite3.connect(tmp_path / "out/arena.db")) as store, store:
        store.execute("UPDATE games SET figures = substr(figures, 1, 4)")
    done = command("report", tmp_path / "out", "--moves", tmp_path / "moves.csv")
    assert (done.returncode, "is damaged" in done.stderr) == (2, True)
