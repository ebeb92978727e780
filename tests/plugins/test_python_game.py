"""A game that a user has written as a Python class."""

from functools import reduce
from itertools import product
from operator import xor

import pytest

import arena
from tests.helpers import ROOT, command, json_of

NIM = f"{ROOT}/agents/nim.py:Nim"
COUNTING = """
from dataclasses import dataclass, replace

@dataclass(frozen=True)
class Game:
    left: int = 7
    player: int = 0
    def legal_moves(self): return ["1", "Two"][: self.left]
    def play(self, move):
        if move == "Two": return replace(self, left=self.left - 2)
        return replace(self, left=self.left - 1, player=1 - self.player)
    def is_over(self): return self.left == 0
    def winner(self): return self.player
"""


def nim(heaps):
    return {"name": "python", "source": NIM, "options": {"heaps": list(heaps)}}


def test_nim_follows_boutons_theorem():
    for heaps in product(range(1, 4), range(4), range(5)):
        solution = arena.solve(nim(heaps))
        assert solution.value == ("win" if reduce(xor, heaps) else "loss")
        if solution.value == "win":
            after = arena.position(nim(heaps), solution.best)
            assert reduce(xor, (row.count("|") for row in after.board)) == 0


def test_minimax_at_nim_is_optimal_but_loses_the_lost_seat():
    seats = arena.verify(NIM, "minimax").seats
    assert (seats.first.never_loses, seats.second.never_loses) == (True, False)
    assert seats.first.optimal
    assert seats.second.optimal


@pytest.mark.slow
def test_a_loss_at_nim_is_the_last_move_from_a_nonzero_nim_sum(tmp_path):
    config = {"game": NIM, "games_per_pair": 10, "agents": ["random", "greedy"]}
    games = arena.run(config, tmp_path, workers=1).games.set_index("game_id")
    for loss in json_of("explain", tmp_path)["losses"]:
        if loss["ply"]:
            before = arena.position(NIM, games.moves[loss["game_id"]].split()[: loss["ply"] - 1])
            assert loss["better"] == [
                move
                for move in before.legal_moves()
                if reduce(xor, (row.count("|") for row in before.play(move).board)) == 0
            ]


def test_a_player_may_move_twice_running(write):
    game = write("g.py", COUNTING) + ":Game"

    def wins(left):
        return left == 0 or not wins(left - 1) or (left > 1 and wins(left - 2))

    assert arena.position(game, "two").player == 0
    for left in range(1, 12):
        spec = {"name": "python", "source": game, "options": {"left": left}}
        assert arena.solve(spec).value == ("win" if wins(left) else "loss")


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("frozen=True", "", "hashable"),
        ("frozen=True", "frozen=True, eq=False", "compare by value"),
        ('"Two"]', '"t w o"]', "without spaces"),
        ('"Two"]', '"1"]', "listed twice"),
        ("return self.player", "return 'X'", "must give 0, 1 or None"),
        ("self.left == 0", "False", "no legal moves"),
        ("self.left - 1,", "self.left // (self.left - 1) and self.left - 1,", "ZeroDivisionError"),
        ("def winner", "def victor", "lacks winner"),
        (
            "return replace(self, left=self.left - 2)",
            "object.__setattr__(self, 'left', 0); return self",
            "changed the state",
        ),
    ],
)
@pytest.mark.slow
def test_check_finds_what_is_wrong_with_a_game(write, old, new, message):
    write("g.py", COUNTING.replace(old, new))
    done = command("check", write("t.yaml", "game: g.py:Game\nagents: [random, greedy]"))
    assert (done.returncode, "Traceback" in done.stderr) == (2, False)
    assert message in done.stderr


@pytest.mark.slow
def test_a_game_that_prints_does_not_spoil_the_json_and_report_needs_no_rules(tmp_path, write):
    game = write("g.py", "print('hello')" + COUNTING)
    ran = json_of(
        "match", f"{game}:Game", "random", "minimax", "--out", tmp_path / "out", "--workers", 1
    )
    assert json_of("solve", f"{game}:Game")["value"] == "loss"
    (tmp_path / "g.py").unlink()
    assert json_of("report", tmp_path / "out")["standings"] == ran["standings"]


@pytest.mark.slow
def test_explain_says_how_to_go_on_once_the_games_file_has_moved(tmp_path, write):
    write("before/g.py", COUNTING)
    match = (
        "match",
        "g.py:Game",
        "random",
        "minimax",
        "--games",
        4,
        "--out",
        "out",
        "--workers",
        1,
    )
    json_of(*match, cwd=tmp_path / "before")
    after = (tmp_path / "before").rename(tmp_path / "after")
    done = command("explain", "out", cwd=after)
    assert (done.returncode, "run the tournament again" in done.stderr) == (2, True)
    assert json_of(*match, cwd=after)["played_now"] == 0
    assert len(json_of("explain", "out", cwd=after)["losses"]) == 4


@pytest.mark.parametrize("words", [["solve"], ["analyze"], ["play"], ["perft", "3"]])
@pytest.mark.slow
def test_no_command_answers_about_a_game_whose_moves_change_the_state(write, words):
    mutating = "object.__setattr__(self, 'left', self.left - 2); return self"
    game = write("g.py", COUNTING.replace("return replace(self, left=self.left - 2)", mutating))
    done = command(words[0], f"{game}:Game", *words[1:], input="")
    assert (done.returncode, "changed the state" in done.stderr) == (2, True)


@pytest.mark.slow
def test_an_endless_game_is_not_blamed_on_the_node_limit(write):
    game = write("g.py", COUNTING.replace("left=self.left - 1,", "").replace("- 2", "- 0"))
    with pytest.raises(arena.UnfinishedError, match="If the game can go on for ever"):
        arena.solve(f"{game}:Game")
