"""Callers that pick some moves themselves, and so are part of the computer's player."""

from types import ModuleType

import pytest

import arena
from arena.plugins.conventions.program.outline import ProgramOutline
from arena.plugins.conventions.program.own_rules import callers_with_own_rules
from tests.plugins.programs import LINES, SEARCH

IN_A_LOOP = """
    for cell in range(9):
        if board[cell] == " " and won(board[:cell] + ["O"] + board[cell + 1 :], "O"):
            return cell
    return ai_move(board)
"""
CALLERS = {
    "a loop": (IN_A_LOOP, True),
    "a helper": ("\n move = win_in(board)\n if move is None:\n  move = ai_move(board)", True),
    "makes its move": (
        "\n win = win_in(board)\n if win:\n  drop(board, win)\n  return\n ai_move(board)",
        True,
    ),
    "the end of the game": (
        "\n winner = winner_of(board)\n if winner:\n  return winner\n ai_move(board)",
        False,
    ),
    "the person's move": (
        "\n cell = clicked()\n if board[cell]:\n  warn(cell)\n  return\n ai_move(board)",
        False,
    ),
    "an easy level": ("\n if is_easy:\n  return any_cell(board)\n return ai_move(board)", False),
    "a last resort": ("\n move = ai_move(board)\n if move is None:\n  move = 0", False),
}


@pytest.mark.parametrize(("body", "has_a_rule"), CALLERS.values(), ids=CALLERS)
def test_a_rule_that_picks_a_move_is_told_from_other_steps(write, body, has_a_rule):
    module = ModuleType("main")
    module.__file__ = str(write("main.py", f"def turn(board):{body}"))
    assert callers_with_own_rules(ProgramOutline([module]), "ai_move") == ["turn"] * has_a_rule


MAIN = f"""from ai import ai_move
{LINES}
def turn(board):{IN_A_LOOP}
def main():
    board = [" "] * 9
    while " " in board:
        at = int(input("Your cell, 0 to 8: "))
        if 0 <= at < 9 and board[at] == " ":
            board[at] = "X"
            board[turn(board)] = "O"
main()
"""


@pytest.mark.slow
@pytest.mark.parametrize("first_step", ["", "connect_to_server()"], ids=["seen", "guessed"])
def test_a_weak_agent_is_not_called_without_the_check_for_a_win_in_another_file(write, first_step):
    write("main.py", MAIN.replace("\nmain()", f"\n{first_step}\nmain()"))
    agent = write("ai.py", 'def ai_move(board):\n    return board.index(" ")')
    assert "in turn, by a rule of its own" in arena.adapt("tic-tac-toe", agent).doubt


@pytest.mark.slow
def test_a_faultless_agent_is_called_without_it_and_a_note_says_so(write):
    write("main.py", MAIN)
    agent = write("ai.py", f'{SEARCH}\ndef ai_move(board):\n    return value(board, "O", "X")[1]')
    assert "Arena asks only ai_move" in arena.analyze("tic-tac-toe", "a1", agent=agent).convention
