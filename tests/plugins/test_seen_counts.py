"""Counts that a program keeps beside its board."""

import pytest

import arena
from tests.plugins.programs import SEARCH
from tests.plugins.test_finding import find as find
from tests.plugins.test_finding_seen_calls import with_a_game

pytestmark = pytest.mark.slow


@pytest.mark.parametrize(
    ("before", "turn"),
    [
        ("turn = 0", 'turn += 1; board[reply(board, turn)] = "O"'),
        ("game = Game(board)", 'game.turn += 1; board[game.reply()] = "O"'),
    ],
)
def test_a_count_of_turns_starts_at_one_in_the_seat_that_was_not_seen(find, before, turn):
    text = """
def reply(board, turn):
    if turn == 1:
        return 4 if board[4] == " " else 0
    return value(board, "O", "X")[1]

class Game:
    def __init__(self, board):
        self.board, self.turn = board, 0

    def reply(self):
        return reply(self.board, self.turn)
"""
    finding, choose = find(SEARCH + text + with_a_game(turn, before))
    start = arena.position("tic-tac-toe")
    assert finding.is_seen
    assert choose(start) == "b2"
    assert choose(start.play("a1").play("b2")) != "a1"
