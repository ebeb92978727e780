"""Which of a student's files are said to be unused."""

import pytest

import arena
from tests.plugins.programs import SEARCH

AGENT = f"""{SEARCH}
def best_move(board, mark):
    return value(board, mark, "XO".replace(mark, ""))[1]
"""
MAIN = """
from ai import best_move
board = [" "] * 9
while " " in board:
    board[int(input("Your cell, 0 to 8: "))] = "X"
    board[best_move(board, "O")] = "O"
"""


@pytest.mark.slow
def test_the_file_with_a_students_own_game_is_not_called_unused(tmp_path):
    folder = tmp_path / "class" / "ada"
    folder.mkdir(parents=True)
    for name, text in {"ai.py": AGENT, "main.py": MAIN, "old.py": ""}.items():
        (folder / name).write_text(text)
    config = tmp_path / "marking.yaml"
    config.write_text(
        "game: tic-tac-toe\ngames_per_pair: 2\n"
        "agents: [{name: student, type: python, submissions: class, source: ai.py}, random]\n"
    )
    results = arena.run(config, out=tmp_path / "run")
    (warning,) = [each for each in results.warnings if each.startswith("Not every file")]
    assert "old.py" in warning
    assert "main.py" not in warning
