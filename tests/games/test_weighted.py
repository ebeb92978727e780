"""`heuristic: weighted`, held to counts made on the board as it is drawn."""

from fractions import Fraction
from random import Random

import pytest

import arena
from arena.config.catalogue import catalogue
from arena.core.position import game_of, state_of
from arena.core.weighted import features_of
from arena.search.jit.struct_layout import Struct
from arena.search.searcher import Searcher
from arena.views import text
from arena.views.listings import catalogue_document
from tests.helpers import agent_for, json_of, repeatable

WAYS = [(0, 1), (1, 0), (1, 1), (1, -1)]
AROUND = [(down, right) for down in (-1, 0, 1) for right in (-1, 0, 1) if down or right]


def lines(board, length):
    runs = {frozenset((r + i * down, c + i * right) for i in range(length))
            for r, c in board for down, right in WAYS}  # fmt: skip
    return [run for run in runs if run <= board.keys()]


def open_lines(board, own, length, marks):
    wanted = sorted(own * marks + "." * (length - marks))
    return [run for run in lines(board, length) if sorted(map(board.get, run)) == wanted]


def mnk(game, board, own):
    rows, columns = max(board)
    cells = [cell for cell in board if board[cell] == own]
    names = dict(zip(["ones", "twos", "threes", "fours"], range(1, 5), strict=True))
    return {name: len(open_lines(board, own, game.k, n)) for name, n in names.items()} | {
        "centre": sum(abs(r - rows / 2) < 1 and abs(c - columns / 2) < 1 for r, c in cells),
        "corners": sum(r in (0, rows) and c in (0, columns) for r, c in cells),
    }


def connect_four(game, board, own):
    away = [int(abs(c - (game.columns - 1) / 2)) for r, c in board if board[r, c] == own]
    threes = open_lines(board, own, 4, 3)
    threats = {cell for run in threes for cell in run if board[cell] == "."}
    return {
        "centre": away.count(0),
        "inner": away.count(1),
        "twos": len(open_lines(board, own, 4, 2)),
        "threes": len(threes),
        "threats": len(threats),
        "parity": sum((game.rows - r) % 2 == (own == "X") for r, _ in threats),
    }


def othello(game, board, own):
    rim, other = (0, game.size - 1), "XO".replace(own, "")
    edges = {(r, c): (r in rim) + (c in rim) for r, c in board if board[r, c] == own}
    empty = {cell for cell in board if board[cell] == "."}
    corners = {(r, c) for r, c in empty if r in rim and c in rim}

    def touching(cells):
        return [edges[r, c] for r, c in edges if any((r + d, c + e) in cells for d, e in AROUND)]

    def outflanks(r, c, down, right):
        ray = "".join(board.get((r + i * down, c + i * right), ".") for i in range(1, 9))
        return ray[0] == other and ray.lstrip(other)[0] == own

    return {
        "discs": len(edges),
        "mobility": sum(any(outflanks(*cell, *way) for way in AROUND) for cell in empty),
        "corners": list(edges.values()).count(2),
        "edges": sum(map(bool, edges.values())),
        "frontier": len(touching(empty)),
        "x_squares": touching(corners).count(0),
        "c_squares": touching(corners).count(1),
    }


def checkers(game, board, own):
    men, kings = ([cell for cell in board if board[cell] == mark] for mark in own)
    ranks = [r if own == "bB" else 7 - r for r, _ in men]
    return {
        "men": len(men),
        "kings": len(kings),
        "centre": sum(2 <= r <= 5 and 2 <= c <= 5 for r, c in men + kings),
        "centre_kings": sum(2 <= r <= 5 and 2 <= c <= 5 for r, c in kings),
        "sides": sum(c in (0, 7) and 0 < r < 7 for r, c in men + kings),
        "back_row": ranks.count(0),
        "advanced": sum(rank > 3 for rank in ranks),
    }


def chess(game, board, own):
    pieces = {cell: mark.upper() for cell, mark in board.items() if mark in own}
    leaps = [
        (down, right) for down in range(-2, 3) for right in range(-2, 3) if abs(down * right) == 2
    ]
    ways = {"N": leaps, "Q": AROUND, "R": [way for way in AROUND if 0 in way]}
    ways["B"] = [way for way in AROUND if 0 not in way]

    def moves(r, c, down, right, furthest):
        ray = "".join(board.get((r + i * down, c + i * right), own[0]) for i in range(1, 9))
        empty = len(ray) - len(ray.lstrip("."))
        return min(furthest, empty + (ray[empty] not in own))

    def is_passed(r, c):
        ahead = range(r) if own.isupper() else range(r + 1, 8)
        return all(board.get((i, c + j)) != own[0].swapcase() for i in ahead for j in (-1, 0, 1))

    names = zip(["pawns", "knights", "bishops", "rooks", "queens"], "PNBRQ", strict=True)
    steps = [
        (*cell, *way, 1 if k == "N" else 7) for cell, k in pieces.items() for way in ways.get(k, [])
    ]
    return {name: list(pieces.values()).count(kind) for name, kind in names} | {
        "mobility": sum(moves(*each) for each in steps),
        "passed_pawns": sum(is_passed(*cell) for cell in pieces if pieces[cell] == "P"),
    }


COUNTS = {
    "tic-tac-toe": mnk,
    "mnk:rows=8,columns=8,k=5": mnk,
    "mnk:rows=4,columns=5,k=4": mnk,
    "connect-four": connect_four,
    "connect-four:rows=7,columns=8": connect_four,
    "connect-four:rows=2,columns=9": connect_four,
    "othello": othello,
    "othello:size=6": othello,
    "checkers": checkers,
    "chess": chess,
}


def sample(spec, games):
    rng, found = Random(1), []
    for _ in range(games):
        position = arena.position(spec)
        while position.outcome is None:
            found.append(position)
            position = position.play(rng.choice(position.legal_moves()))
    return rng.sample(found, 4 * games)


def some_weights(game):
    rng = Random(2)
    return {each.name: round(rng.uniform(-9, 9), 3) for each in features_of(game, "weighted")}


@pytest.mark.parametrize("spec", COUNTS)
def test_the_score_is_the_weighted_sum_of_the_counts(spec):
    for position in sample(spec, 4):
        game, state = game_of(position), state_of(position)
        rows = game.board(state)
        board = {(r, c): mark for r, row in enumerate(rows) for c, mark in enumerate(row)}
        first, second = (COUNTS[spec](game, board, own) for own in game.marks)
        every = some_weights(game)
        assert every.keys() == first.keys()
        for weights in [every, *({name: 1} for name in every)]:
            heuristic = game.heuristic("weighted", **weights)
            total = sum(Fraction(str(w)) * (first[n] - second[n]) for n, w in weights.items())
            assert heuristic.unscaled(heuristic.score(state, 0)) == float(total)
            assert heuristic.unscaled(heuristic.score(state, 1)) == float(-total)


@pytest.mark.parametrize(
    "spec",
    [
        pytest.param("connect-four", marks=pytest.mark.slow),
        *(
            pytest.param(spec, marks=pytest.mark.exhaustive)
            for spec in ("tic-tac-toe", "othello", "checkers", "chess")
        ),
    ],
)
def test_compiled_and_interpreted_agree(spec, capsys):
    positions = sample(spec, 3)
    game = game_of(positions[0])
    heuristic = game.heuristic("weighted", **some_weights(game))
    fast, slow = (Searcher(game, heuristic, compiled=compiled) for compiled in (True, False))
    assert "Could not compile" not in capsys.readouterr().err
    for position in positions:
        fast.begin(position)
        slow.begin(position)
        assert fast.every_score(2) == slow.every_score(2)


def test_the_compiler_sees_no_difference_between_weights():
    game = game_of(arena.position("connect-four"))
    one, other = game.heuristic("weighted"), game.heuristic("weighted", twos=0.5, centre=-3)
    assert Struct(one).layout == Struct(other).layout


@pytest.mark.slow
@pytest.mark.parametrize("weight", [3, -0.1, 1e-200, 1e200])
def test_analyze_shows_the_sum_itself(weight, interpreted):
    agent = f"greedy:heuristic=weighted,weights.centre={weight}"
    moves = json_of("analyze", "connect-four", "--agent", agent)["moves"]
    scores = [each["score"] for each in moves]
    assert scores == [0, 0, 0, weight, 0, 0, 0]


@pytest.mark.slow
def test_the_same_weights_give_the_same_games_however_they_are_written(tmp_path, interpreted):
    def games(agent):
        config = {"game": "connect-four", "agents": [agent, "random"], "games_per_pair": 4}
        return [row["game_id"] for row in repeatable(arena.run(config, out=tmp_path, workers=1))]

    start = "greedy:heuristic=weighted,"
    plain = games(start + "weights={centre: 3, twos: 1}")
    assert games(start + "weights.Twos=1e0,weights.threes=0,weights.centre=3.0") == plain
    assert games(start + "weights={centre: 3, twos: 2}") != plain


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ("heuristic=weighted,weights.center=1", 'unknown feature "center". Did you mean "centre"?'),
        ("heuristic=weighted,weights.center=0", 'unknown feature "center"'),
        ("weights.centre=1", 'the heuristic "threats" has no weights. Use "heuristic: weighted"'),
        *(
            (f"heuristic=weighted,weights.twos={bad}", "Give it a number")
            for bad in ("many", "nan", "inf", "1e999", "true", "[1]", "")
        ),
    ],
)
def test_bad_weights_are_refused(options, message):
    with pytest.raises(arena.InputError) as raised:
        agent_for(arena.position("connect-four"), f"greedy:{options}")
    assert message in str(raised.value)


def test_the_features_are_listed():
    assert "    threes        lines of four with three" in text.render(
        catalogue_document(catalogue())
    )
