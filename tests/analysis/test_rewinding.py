"""`verify` spares an agent the moves that its games share, and reaches the same verdict."""

import pytest

import arena
from tests.helpers import command

pytestmark = pytest.mark.slow

PERFECT = """
from functools import cache

@cache
def value(position):
    if position.outcome:
        return 0 if position.outcome.winner is None else -1
    return max(-value(position.play(move)) for move in position.legal_moves())

def best(position): return min(position.legal_moves(), key=lambda m: value(position.play(m)))
def worst(position): return max(position.legal_moves(), key=lambda m: value(position.play(m)))
def marks(position): return 9 - len(position.legal_moves())
"""
COUNTED = """
nodes = 0
def choose(position, context):
    global nodes
    nodes += 1
    with open("asked", "a") as log:
        print(position.history, file=log)
    return best(position)
"""
SWAYED = {
    "history": """
def choose(position, context):
    return worst(position) if position.history[:3:2] == ("c3", "a1") else best(position)
""",
    "an earlier board": """
def choose(position, context, seen=[]):
    if marks(position) < 2:
        seen[:] = [position.board]
    slips = seen == [("...", "...", "..X")] and marks(position) == 5
    return worst(position) if slips else best(position)
""",
    "its first move ever": """
is_ready = False
def choose(position, context):
    global is_ready
    was_ready, is_ready = is_ready, True
    return best(position) if was_ready else "z9"
""",
    "moves made": """
made = []
def choose(position, context):
    made.append(position.board)
    return worst(position) if made[0][0] == "..X" and len(made) == 3 else best(position)
""",
    "an iterator": """
from itertools import count
tick = count()
def choose(position, context):
    return position.legal_moves()[0] if next(tick) < 3 else best(position)
""",
    "chance at the start": """
from random import random as draw
def choose(position, context):
    return worst(position) if marks(position) == 1 and 0.3 < draw() < 0.4 else best(position)
""",
}


def test_each_line_of_play_is_asked_once_even_of_an_agent_that_counts(tmp_path, write):
    assert arena.verify("tic-tac-toe", write("a.py", PERFECT + COUNTED)).never_loses
    asked = (tmp_path / "asked").read_text().splitlines()
    assert len(asked) == len(set(asked)) > 300


def test_what_one_game_leaves_behind_does_not_count_against_the_next(write):
    remembers_its_seat = """
seat = None
def choose(position, context):
    global seat
    seat = position.player if seat is None else seat
    return best(position) if seat == position.player else worst(position)
"""
    assert arena.verify("tic-tac-toe", write("a.py", PERFECT + remembers_its_seat)).never_loses
    exec(PERFECT + remembers_its_seat, namespace := {"__name__": "__main__"})
    assert arena.verify("tic-tac-toe", namespace["choose"]).never_loses


@pytest.mark.parametrize("by", SWAYED)
def test_an_agent_that_is_swayed_by_more_than_the_board_is_not_passed(by, write):
    assert not arena.verify("tic-tac-toe", write("a.py", PERFECT + SWAYED[by])).never_loses


@pytest.mark.needs("torch")
def test_an_agent_that_draws_on_pytorchs_generator_is_not_passed(write):
    swayed = SWAYED["chance at the start"].replace(
        "from random import random as draw", "import torch\ndef draw(): return torch.rand(1).item()"
    )
    assert not arena.verify("tic-tac-toe", write("a.py", PERFECT + swayed)).never_loses


TUTORIAL = """
import random
board = [[" "] * 3 for _ in range(3)]
print("loaded", file=open("loads", "a"))
def best_move(board_):
    return next((r, c) for r in range(3) for c in range(3) if board[r][c] == " ")
def main():
    first = random.choice("XO")
    input()
main()
"""


def test_a_script_with_a_global_board_is_loaded_once_to_try_it_and_once_to_play(tmp_path, write):
    assert not arena.verify("tic-tac-toe", write("a.py", TUTORIAL)).never_loses
    assert (tmp_path / "loads").read_text() == "loaded\n" * 2


def test_blunders_tell_agents_apart_in_a_lost_seat(write):
    game = "mnk:rows=3,columns=3,k=2"
    perfect, awful = (
        arena.verify(game, write(f"{name}.py", f"{PERFECT}def choose(p, c): return {name}(p)"))
        for name in ("best", "worst")
    )
    assert (perfect.seats.second.never_loses, perfect.seats.second.blunders) == (False, 0)
    assert awful.seats.second.blunders > 0
    assert arena.verify(game, "minimax").seats.second.blunders == 0
    assert arena.verify(game, "random").seats.second.blunders >= awful.seats.second.blunders


def test_no_loss_found_points_to_examine(write):
    shown = command("verify", "mnk:rows=2,columns=3,k=3", write("a.py", PERFECT + COUNTED)).stdout
    assert "arena examine" in " ".join(shown.split())
