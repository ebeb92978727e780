"""The built-in games in plain Python are ordinary game files, which a user can copy."""

import ast
from random import Random

import pytest

import arena
from arena.core.position import game_of, state_of
from arena.plugins import BUILT_IN_GAMES
from arena.plugins.function_game.game import FunctionGame
from arena.plugins.shipped_games import Kalah
from tests.helpers import repeatable

PLAIN_GAMES = [kind for kind in BUILT_IN_GAMES if issubclass(kind, FunctionGame)]
EVERY_GAME = pytest.mark.parametrize("kind", PLAIN_GAMES, ids=lambda kind: kind.name)


def copy_of(kind, folder):
    """Copy a game's file, with the line endings that Git gives it on Windows."""
    copy = folder / "mine.py"
    copy.write_text(kind.file.read_text(encoding="utf-8"), encoding="utf-8", newline="\r\n")
    return copy


@EVERY_GAME
def test_a_file_imports_at_most_numpy(kind):
    nodes = ast.walk(ast.parse(kind.file.read_text(encoding="utf-8")))
    imports = {ast.unparse(node) for node in nodes if isinstance(node, ast.Import | ast.ImportFrom)}
    assert imports <= {"import numpy as np"}


@EVERY_GAME
def test_a_files_own_defaults_are_the_declared_ones(kind):
    game = kind()
    cells = tuple(cell for row in game.functions.module.start() for cell in row)
    assert cells == game.usual_start.cells


def test_an_id_does_not_depend_on_the_files_place_or_line_endings(tmp_path, monkeypatch):
    expected = {"kind": "kalah", "revision": 1, "seeds": 3}
    assert Kalah(seeds=3).definition() == expected
    monkeypatch.setattr(Kalah, "file", copy_of(Kalah, tmp_path))
    assert Kalah(seeds=3).definition() == expected


@pytest.mark.parametrize(
    ("spec", "message"),
    [
        ("kalah:pits=0", "at least 1"),
        ("kalah:seed=3", 'Did you mean "seeds"'),
        ("gomoku:size=4", "at least 5"),
        ("breakthrough:columns=1", "at least 2"),
        ("isolation:rows=27", "at most 26"),
    ],
)
def test_bad_options_are_refused(spec, message):
    with pytest.raises(arena.InputError, match=message):
        arena.position(spec)


def test_gomokus_score_counts_each_open_line_of_five_once():
    rng, position = Random(1), arena.position("gomoku:size=7")
    heuristic = game_of(position).heuristic("score", ones=1, twos=10, threes=100, fours=1000)
    lines = [
        [(row + step * down, column + step * right) for step in range(5)]
        for down, right in ((0, 1), (1, 0), (1, 1), (1, -1))
        for row in range(7 - 4 * down)
        for column in range(7)
        if 0 <= column + 4 * right < 7
    ]
    while position.outcome is None:
        board, totals = position.grid(None, 0, 1), [0, 0]
        for line in lines:
            stones = [board[row][column] for row, column in line if board[row][column] is not None]
            if len(set(stones)) == 1:
                totals[stones[0]] += 10 ** (len(stones) - 1)
        totals[position.player] *= 1.5
        assert heuristic.unscaled(heuristic.score(state_of(position), 0)) == totals[0] - totals[1]
        position = position.play(rng.choice(position.legal_moves()))


@pytest.mark.slow
@EVERY_GAME
def test_the_rules_and_the_score_compile(kind):
    game = kind()
    assert game.compile_warnings() == []
    assert game.functions.machine_code() is not None
    assert game.heuristic("score").prepare().code is not None


@pytest.mark.parametrize(
    "kind",
    [
        pytest.param(kind, marks=pytest.mark.slow if kind is Kalah else pytest.mark.exhaustive)
        for kind in PLAIN_GAMES
    ],
    ids=lambda kind: kind.name,
)
def test_a_copy_of_the_file_plays_the_same_games(kind, tmp_path):
    def games(game):
        agents = ["minimax:depth=2", "mcts:simulations=20"]
        config = {"game": game, "agents": agents, "games_per_pair": 4}
        return [{**row, "game_id": None} for row in repeatable(arena.run(config, workers=1))]

    assert games(str(copy_of(kind, tmp_path))) == games(kind.name)
