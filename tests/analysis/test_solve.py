import json

import pytest

import arena
from tests import naive
from tests.helpers import command, reference_file

pytestmark = pytest.mark.slow


@pytest.mark.parametrize(
    ("game", "value"),
    [
        ("mnk:rows=3,columns=3,k=3", "draw"),
        ("mnk:rows=4,columns=4,k=4", "draw"),
        ("mnk:rows=3,columns=4,k=3", "win"),
        ("mnk:rows=4,columns=4,k=3", "win"),
        *(
            (f"connect-four:columns={columns},rows={rows}", "draw")
            for columns, rows in [(4, 4), (5, 4), (4, 5), (4, 6), (5, 5)]
        ),
        ("connect-four:columns=6,rows=4", "loss"),
    ],
)
def test_small_games_have_their_known_values(game, value):
    assert arena.solve(game).value == value


def test_distance_and_best_move():
    solution = arena.solve("connect-four", "141311221374")
    assert (solution.value, solution.plies, solution.best) == ("loss", 4, "2")
    finished = arena.solve("tic-tac-toe", "a1 a2 b1 b2 c1")
    assert (finished.value, finished.plies, finished.best) == ("loss", 0, None)


@pytest.mark.needs("reference")
@pytest.mark.parametrize(
    "name",
    [
        "end-easy",
        "middle-easy",
        pytest.param("middle-medium", marks=pytest.mark.exhaustive),
        "begin-easy",
    ],
)
def test_pascal_pons_positions(tmp_path, name):
    known = dict(
        map(str.split, reference_file(f"connect-four/{name}.txt").read_text().splitlines())
    )
    (tmp_path / "positions.txt").write_text("\n".join(known))
    done = command("solve", "connect-four", "--file", tmp_path / "positions.txt", "--json")
    for line, (moves, score) in zip(done.stdout.splitlines(), known.items(), strict=True):
        found = json.loads(line)
        sign = {"win": 1, "draw": 0, "loss": -1}[found["value"]]
        assert sign * (22 - (len(moves) + (found["plies"] or 0) + 1) // 2) == int(score)


def test_a_bad_line_is_named_before_anything_is_solved(tmp_path):
    (tmp_path / "p.txt").write_bytes("a1 # fine\r\n\r\na1 a1\r\n".encode("utf-16"))
    done = command("solve", "tic-tac-toe", "--file", tmp_path / "p.txt")
    assert (done.returncode, done.stdout) == (2, "")
    assert "p.txt:3: move 2" in done.stderr


def test_out_of_reach_is_an_error_not_a_guess():
    with pytest.raises(arena.UnfinishedError, match="more than 1,000 nodes"):
        arena.solve("connect-four", max_nodes=1000)


CONFIG = {
    "game": "tic-tac-toe",
    "games_per_pair": 144,
    "agents": ["minimax", {"name": "twin", "type": "minimax"}],
    "expect": [{"agent": "minimax", "max_losses": 0}],
}


def test_balanced_keeps_exactly_the_drawn_openings():
    results = arena.run({**CONFIG, "openings": {"plies": 2, "balanced": True}}, workers=1)
    openings = {moves[:5] for moves in results.games.moves}
    assert (len(openings), results.passed) == (72 - 48, True)
    assert all(naive.best(naive.EMPTY.play(o[:2]).play(o[3:]), 9)[1] == 0 for o in openings)


def test_a_failed_expectation_says_how_many_losses_the_openings_dealt(tmp_path):
    arena.run({**CONFIG, "openings": {"plies": 2}}, out=tmp_path, workers=1)
    stored = arena.load(tmp_path)
    assert "it lost 48, of which 48 began in a lost opening" in " ".join(repr(stored).split())
    assert "balanced" in stored.warnings[0]


def test_a_column_of_scores_is_not_played_as_moves(tmp_path):
    (tmp_path / "p.txt").write_text("141311221374 2\n")
    assert "could be a score" in command("solve", "connect4", "--file", tmp_path / "p.txt").stderr


def test_a_position_object_can_be_solved():
    assert arena.solve("tic-tac-toe", arena.position("tic-tac-toe", "a1")).best == "b2"
