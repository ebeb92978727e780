import contextlib
import json
import os
import pickle
import shutil
import sqlite3
from collections import Counter, defaultdict
from functools import cache
from xml.etree import ElementTree

import pytest

import arena
from arena.analysis.judge import Judge
from tests import naive
from tests.helpers import ROOT, command, json_of, start, wait_until

pytestmark = pytest.mark.slow

NAMES = {1: "win", 0: "draw", -1: "loss"}
SMALL_FOUR = "connect-four:rows=4,columns=5"
CORNERS = """
def score(position, player):
    board = position.board
    return sum(board[r][c] == "XO"[player] for r in (0, 2) for c in (0, 2))
"""
AGAIN = """
from typing import NamedTuple

class Game(NamedTuple):
    '''Take one stone, or take two and move again. Whoever takes the last wins.'''
    stones: int = 8
    player: int = 0
    last: int = 0
    def legal_moves(self): return ["1", "2"][: self.stones]
    def play(self, move):
        return Game(self.stones - int(move), self.player ^ (move == "1"), self.player)
    def is_over(self): return not self.stones
    def winner(self): return self.last
"""


def sign(score):
    return (score > 0) - (score < 0)


def corners(board, player):
    return sum(board[cell] == "XO"[player] for cell in (0, 2, 6, 8))


def naive_judgement(games, searchers):
    """`searchers` has, by agent, its depth, its guess, and how many of its ties it may play."""
    blunders, moves, avoided = [], Counter(), defaultdict(list)
    for game in games.itertuples():
        board = naive.EMPTY
        for ply, move in enumerate(game.moves.split(), 1):
            agent = (game.first, game.second)[board.player]
            values = {each: sign(score) for each, score in naive.move_scores(board, 9).items()}
            better = [each for each, value in values.items() if value == max(values.values())]
            moves[agent] += ply > game.opening_plies
            if ply > game.opening_plies and move not in better:
                seen = (naive.move_scores(board, depth) for depth in range(1, 10))
                depth = next(d for d, s in enumerate(seen, 1) if s[move] < 0 or max(s.values()) > 0)
                blunders.append((game.game_id, agent, ply, move, better, depth))
                own, guess, ties = searchers.get(agent, (None, None, None))
                for deeper in range(own + 1, own + 7) if own else ():
                    choices = naive.best(board, deeper, guess)[0][:ties]
                    avoided[agent, deeper].append(set(choices) <= set(better))
            board = board.play(move)
    return blunders, moves, avoided


def check_against_naive(found, games, searchers):
    blunders, moves, avoided = naive_judgement(games, searchers)
    fields = ("game_id", "agent", "ply", "played", "better", "depth")
    assert [tuple(each[name] for name in fields) for each in found["blunders"]] == blunders
    for row in found["agents"]:
        name, count = row["agent"], sum(each[1] == row["agent"] for each in blunders)
        assert (row["moves"], row["judged"], row["blunders"]) == (moves[name], moves[name], count)
        assert row["accuracy"] == pytest.approx(1 - count / moves[name])
        assert [(at["depth"], at["share"]) for at in row["avoided"]] == [
            (depth, sum(each) / len(each)) for (who, depth), each in avoided.items() if who == name
        ]
    assert {name for name, _ in avoided} == set(searchers)


@pytest.fixture(autouse=True)
def one_core(monkeypatch):
    """Starting workers costs more than these few games. The commands still use every core."""
    monkeypatch.setattr("arena.processes.pool.available_cores", lambda: 1)


@pytest.fixture
def judged_here(monkeypatch):
    """Return the JSON of `--all-moves`, worked out in this process."""

    def judged_here(folder, **options):
        monkeypatch.chdir(folder)
        found = arena.explain(".", all_moves=True, **options).to_json()
        return json.loads(json.dumps(found, default=list))

    return judged_here


def as_document(found):
    return {"agents": found.agents, "blunders": found.blunders}


@pytest.mark.parametrize("plies", [pytest.param(0, marks=pytest.mark.exhaustive), 2])
def test_blunders_and_curves_agree_with_naive_minimax(tmp_path, plies, judged_here):
    searchers = {
        "greedy": (1, naive.TicTacToe.guess, None),
        "minimax:depth=2,heuristic=zero": (2, naive.zero, None),
        "minimax:depth=3,heuristic=zero,pruning=false,tie_break=first": (3, naive.zero, 1),
    }
    agents = ["random", "minimax", *searchers]
    config = {"game": "tic-tac-toe", "agents": agents, "openings": {"plies": plies}}
    games = arena.run(config | {"games_per_pair": 10}, out=tmp_path, workers=1).games
    found = json_of("explain", tmp_path, "--all-moves")
    check_against_naive(found, games, searchers)
    assert found["unjudged"] == 0
    assert judged_here(tmp_path) | {"pictures": found["pictures"]} == found
    texts = [*ElementTree.parse(found["pictures"][0]).getroot().itertext()]
    assert "greedy at depth 7" in texts


def test_a_users_heuristic_has_a_curve_only_while_it_is_the_one_that_played(
    tmp_path, write, judged_here
):
    file = write("corners.py", CORNERS)
    agent = {"name": "mine", "type": "minimax", "depth": 1, "heuristic": f"{file}:score"}
    games = arena.match(
        "tic-tac-toe", agent, "random", games=12, out=tmp_path / "out", workers=1
    ).games
    found = json_of("explain", tmp_path / "out", "--all-moves", cwd=ROOT)
    check_against_naive(found, games, {"mine": (1, corners, None)})
    write("corners.py", CORNERS.replace("sum(", "-sum("))
    changed = judged_here(tmp_path / "out")
    assert (changed["agents"][0]["avoided"], changed["blunders"]) == ([], found["blunders"])
    assert "its heuristic has changed" in changed["warnings"][0]


def test_a_function_as_a_heuristic_has_a_curve_and_nothing_is_written(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    guess = lambda position, player: corners("".join(position.board), player)  # noqa: E731
    agent = {"name": "mine", "type": "minimax", "depth": 1, "heuristic": guess}
    results = arena.match("tic-tac-toe", agent, "random", games=12, workers=1)
    found = arena.explain(results, all_moves=True)
    check_against_naive(as_document(found), results.games, {"mine": (1, corners, None)})
    assert (found.pictures, [*tmp_path.iterdir()]) == ([], [])
    assert "<img" in found._repr_html_()
    assert pickle.loads(pickle.dumps(found)).blunders == found.blunders


@pytest.mark.parametrize(
    "fault", ["os._exit(1)", pytest.param("time.sleep(100)", marks=pytest.mark.exhaustive)]
)
def test_a_heuristic_that_fails_in_the_deeper_search_costs_only_its_curve(tmp_path, write, fault):
    source = (
        f"import os, time\ndef score(p, _):\n    if os.path.exists('trap'): {fault}\n    return 0"
    )
    agent = {"type": "minimax", "depth": 1, "heuristic": f"{write('h.py', source)}:score"}
    config = {"game": "tic-tac-toe", "agents": [agent, "random"], "limits": {"watchdog": 3}}
    games = arena.run(config | {"games_per_pair": 6}, out=tmp_path / "out", workers=1).games
    write("trap", "")
    found = json_of("explain", tmp_path / "out", "--all-moves")
    check_against_naive(found, games, {})
    assert "its heuristic failed" in found["warnings"][0]


@cache
def brute_force(position):
    """1 if the first player wins, and -1 if the second does."""
    if position.outcome:
        return {0: 1, 1: -1, None: 0}[position.outcome.winner]
    return (max, min)[position.player](
        brute_force(position.play(m)) for m in position.legal_moves()
    )


@pytest.mark.parametrize(("game", "opening"), [("othello:size=4", 4), ("again.py:Game", None)])
def test_passes_margins_and_second_turns_are_judged_for_whoever_moved(
    tmp_path, write, game, opening, interpreted
):
    game = game.replace("again.py", str(write("again.py", AGAIN)))
    results = arena.match(
        game,
        "random",
        "minimax:depth=1",
        games=12,
        openings=opening,
        out=tmp_path / "out",
        workers=1,
    )
    expected, movers = [], []
    for played in results.games.itertuples():
        line, begun = played.moves.split(), played.opening_plies
        position = arena.position(game, line[:begun])
        for ply, move in enumerate(line[begun:], begun + 1):
            moves, value = position.legal_moves(), brute_force(position)
            better = [each for each in moves if brute_force(position.play(each)) == value]
            if move not in better:
                agent = (played.first, played.second)[position.player]
                before = NAMES[value * (1, -1)[position.player]]
                expected.append((played.game_id, agent, ply, better, before))
            movers.append(move == "pass" or position.play(move).player == position.player)
            position = position.play(move)
    found = arena.explain(tmp_path / "out", all_moves=True)
    assert [(b.game_id, b.agent, b.ply, b.better, b.value) for b in found.blunders] == expected
    assert {each.agent: each.judged for each in found.agents} == Counter(results.moves.agent)
    assert expected
    assert any(movers)


def test_a_forfeited_game_is_judged_as_far_as_it_went(tmp_path, judged_here):
    def quitter(position, context):
        return "nowhere" if len(position.history) > 3 else position.legal_moves()[-1]

    games = arena.match("tic-tac-toe", quitter, "random", games=10, out=tmp_path, workers=1).games
    check_against_naive(judged_here(tmp_path), games, {})
    game = games[games.termination == "illegal_move"].iloc[0]
    assert "add --all-moves" in command("explain", tmp_path, "--game", game.game_id).stderr
    found = judged_here(tmp_path, game=game.game_id)
    assert [each["move"] for each in found["moves"]] == game.moves.split()


def test_one_game_has_each_sides_own_score_beside_the_true_value(tmp_path):
    hostile = {"name": "<b>&]]>", "type": "minimax", "depth": 2, "heuristic": "zero"}
    results = arena.match("tic-tac-toe", hostile, "minimax", games=10, out=tmp_path, workers=1)
    for game in results.games.itertuples():
        board, moves = naive.EMPTY, arena.explain(tmp_path, game=game.game_id, all_moves=True).moves
        for move, row in zip(game.moves.split(), moves, strict=True):
            scores = naive.move_scores(board, 9)
            own = naive.best(board, 9 if row.agent == "minimax" else 2)[1]
            values = NAMES[sign(max(scores.values()))], NAMES[sign(scores[move])]
            assert (row.move, row.score, row.value, row.value_after) == (move, own, *values)
            assert row.is_blunder == (values[0] != values[1]) == bool(row.better)
            board = board.play(move)
    lost = results.games.game_id[results.games.result != "draw"].iloc[0]
    found = arena.explain(results, game=lost)
    assert [each.ply for each in found.moves if each.is_blunder] == [found.losses[0].ply]
    picture = ElementTree.parse(found.pictures[0]).getroot()
    assert any(text.startswith("<b>&]]> (") for text in picture.itertext())
    assert "<b>" not in found._repr_html_()
    found.pictures[0].write_text("mine")
    assert str(found.pictures[0]) in command("explain", tmp_path, "--game", lost).stdout
    assert [each.read_text() for each in tmp_path.glob("explain/*edited*")] == ["mine"]


@pytest.fixture(scope="module")
def four(tmp_path_factory):
    """A run, and its judgement from nothing."""
    folder = tmp_path_factory.mktemp("four")
    arena.match(SMALL_FOUR, "minimax:depth=2", "random", games=16, out=folder, workers=1)
    found = json_of("explain", ".", "--all-moves", cwd=folder)
    assert found["unjudged"] == 0
    return folder, found


def unsolved_copy(folder, tmp_path):
    shutil.copytree(folder, tmp_path, ignore=lambda *_: ["explain"], dirs_exist_ok=True)


def test_a_small_budget_never_guesses_and_a_larger_one_tries_again(four, tmp_path, judged_here):
    folder, whole = four
    unsolved_copy(folder, tmp_path)
    some = judged_here(tmp_path, max_nodes=60)
    known = {(each["game_id"], each["ply"]): each for each in whole["blunders"]}
    assert 0 < len(some["blunders"]) < len(known)
    for each in some["blunders"]:
        true = known[each["game_id"], each["ply"]]
        assert set(each["better"]) <= set(true["better"])
        assert each["depth"] in (None, true["depth"])
        assert each == true or not each["exact"]
    said = command("explain", tmp_path, "--all-moves", "--max-nodes", 60)
    assert ("could not be judged" in said.stdout, "Traceback" in said.stderr) == (True, False)
    assert judged_here(tmp_path) == whole


def test_a_second_call_searches_nothing(four, monkeypatch):
    folder, whole = four
    monkeypatch.setattr(Judge, "_searching", lambda *_: pytest.fail("It searched."))
    for blunder in whole["blunders"]:
        moves = arena.explain(folder, game=blunder["game_id"], all_moves=True).moves
        assert moves[blunder["ply"] - 1].better == blunder["better"]


def test_a_kill_and_calls_at_once_do_no_harm(four, tmp_path):
    folder, whole = four
    unsolved_copy(folder, tmp_path)
    words, log = ("explain", ".", "--all-moves", "--json"), tmp_path / "explain/solved.db-wal"

    def is_under_way():
        with contextlib.suppress(FileNotFoundError):
            return log.stat().st_size > 100_000

    with start(*words, cwd=tmp_path) as killed:
        wait_until(lambda: is_under_way() or killed.poll() is not None)
        killed.kill()
    calls = [start(*words, cwd=tmp_path) for _ in range(2)]
    assert [json.loads(each.communicate()[0]) for each in calls] == [whole, whole]


@pytest.mark.parametrize("obstacle", ["damaged", "foreign", "a file", "read-only"])
def test_it_works_where_nothing_can_be_kept(four, tmp_path, obstacle, judged_here, capsys):
    folder, whole = four
    shutil.copytree(folder, tmp_path, dirs_exist_ok=True)
    kept = tmp_path / "explain/solved.db"
    if obstacle == "damaged":
        kept.write_bytes(kept.read_bytes()[:5000])
    elif obstacle == "foreign":
        kept.unlink()
        with contextlib.closing(sqlite3.connect(kept)) as connection:
            connection.execute("CREATE TABLE mine (x)")
    elif obstacle == "a file":
        shutil.rmtree(kept := kept.parent)
        kept.write_text("mine")
    else:
        kept.chmod(0o444)
        if os.access(kept, os.W_OK):
            pytest.skip("this user can write to any file")
    before = kept.read_bytes()
    assert judged_here(tmp_path)["blunders"] == whole["blunders"]
    assert ("will not be kept" in capsys.readouterr().err, kept.read_bytes()) == (True, before)


def test_a_store_of_format_1_is_judged_and_left_as_it_is(tmp_path):
    shutil.copytree(ROOT / "tests/store/formats/1", tmp_path, dirs_exist_ok=True)
    before, moves = (tmp_path / "arena.db").read_bytes(), arena.load(tmp_path).moves
    found = arena.explain(tmp_path, all_moves=True)
    assert Counter({each.agent: each.judged for each in found.agents}) == Counter(moves.agent)
    assert {each.score for each in arena.explain(tmp_path, game=moves.game_id[0]).moves} == {None}
    assert (tmp_path / "arena.db").read_bytes() == before


@pytest.mark.parametrize("game", ["chess", "go", "checkers"])
def test_a_game_out_of_reach_says_so(game, interpreted):
    agents = [{"name": name, "type": "random"} for name in "ab"]
    config = {"game": game, "agents": agents, "games_per_pair": 2, "move_limit": 6}
    results = arena.run(config, workers=1)
    found = arena.explain(results, all_moves=True, max_nodes=100)
    assert (found.unjudged, found.blunders) == (len(results.moves), [])
    assert [each.accuracy for each in found.agents] == [None, None]


def test_a_search_that_its_clock_cut_short_is_no_part_of_the_curve(tmp_path, judged_here):
    rushed = {"name": "rushed", "type": "minimax", "depth": 9, "time": {"per_move": 1e-6}}
    easy = {"name": "easy", "type": "minimax", "depth": 1, "time": 1000}
    config = {"game": "tic-tac-toe", "agents": [rushed, easy, "minimax"], "games_per_pair": 20}
    arena.run(config | {"openings": {"plies": 1}}, tmp_path, workers=1)
    found = judged_here(tmp_path)
    rushed, easy = (next(a for a in found["agents"] if a["agent"] == n) for n in ("rushed", "easy"))
    assert (rushed["avoided"], len(easy["avoided"])) == ([], 6)
    (warning,) = found["warnings"]
    assert f"rushed leaves out {rushed['blunders']} blunders at which its clock" in warning
