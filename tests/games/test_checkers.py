from random import Random

import pytest

import arena
from arena.core.agent import Turn
from arena.core.position import ending_of, game_of, state_of
from arena.search.searcher import Searcher
from tests import naive
from tests.helpers import agent_for, on_naive_scale

pytestmark = pytest.mark.usefixtures("interpreted")

TWO_KINGS = "B:WK32:BK1"
SHUFFLE = ["1-5", "32-28", "5-1", "28-32"]


def after(position, moves):
    for move in moves:
        position = position.play(move)
    return position


def test_a_new_king_does_not_keep_jumping():
    position = arena.position("checkers", "9-14 22-18 11-16 18x9 6x13 24-20 2-6")
    assert position.legal_moves() == ["20x11x2"]
    assert position.play("20x2").history[-1] == "20x11x2"
    assert position.play("20x2").board[0] == ".b.W.b.b"


def test_a_jump_given_by_its_ends_must_be_unambiguous():
    position = arena.position("checkers", "B:W6,7,14,15:B2")
    assert position.legal_moves() == ["2x9x18", "2x11x18"]
    with pytest.raises(arena.InputError, match="more than one jump"):
        position.play("2x18")


@pytest.mark.needs("draughts")
def test_random_games_agree_with_pydraughts():
    import draughts

    rng = Random(0)
    for _ in range(2):
        ours, theirs = arena.position("checkers"), draughts.Board(variant="english")
        while ours.outcome is None:
            paths = {tuple(move.steps_move): move for move in theirs.legal_moves()}
            moves = {tuple(map(int, m.replace("x", "-").split("-"))): m for m in ours.legal_moves()}
            assert list(moves) == sorted(paths)
            path = rng.choice(list(moves))
            ours = ours.play(moves[path])
            theirs.push(paths[path])
        assert ours.outcome.winner is None or not theirs.legal_moves()


def test_the_third_occurrence_is_a_draw_and_not_before():
    position = after(arena.position("checkers", TWO_KINGS), (SHUFFLE * 2)[:7])
    assert position.outcome is None
    assert ending_of(position.play(SHUFFLE[3])) == "threefold repetition"


def test_forty_quiet_moves_each_are_a_draw():
    rng, position = Random(1), arena.position("checkers", TWO_KINGS)
    while position.outcome is None:
        children = [position.play(move) for move in position.legal_moves()]
        calm = [c for c in children if "x" not in "".join(c.legal_moves())]
        position = rng.choice([c for c in calm if not c.outcome or len(c.history) == 80])
    assert (len(position.history), position.outcome.winner) == (80, None)


def test_a_side_with_no_move_loses():
    assert arena.position("checkers", "B:W29,30,22:B25").outcome.winner == 1


def plain_minimax(position, depth, heuristic, quiescence, ply=0):
    """Over positions, which keep their own history, and with no table to go wrong."""
    if position.outcome:
        return 0 if position.outcome.winner is None else ply - naive.WIN
    moves = position.legal_moves()
    if depth <= 0 and not (quiescence and "x" in moves[0]):
        return heuristic.score(state_of(position), position.player)
    return max(
        -plain_minimax(position.play(move), depth - 1, heuristic, quiescence, ply + 1)
        for move in moves
    )


def assert_search_agrees(position, depth, quiescence=False):
    game = game_of(position)
    heuristic = game.heuristic("positional")
    expected = {
        move: -plain_minimax(position.play(move), depth - 1, heuristic, quiescence, 1)
        for move in position.legal_moves()
    }
    searcher = Searcher(game, heuristic, quiescence=quiescence)
    searcher.begin(position)
    assert {m: on_naive_scale(s) for m, s in searcher.every_score(depth).items()} == expected


@pytest.mark.slow
@pytest.mark.parametrize("plies", [0, 3, 5, 6, 7])
def test_the_search_sees_repetitions_that_began_before_its_root(plies):
    start = arena.position("checkers", "B:WK32,29:BK1")
    assert_search_agrees(after(start, (SHUFFLE * 2)[:plies]), 7)


@pytest.mark.slow
@pytest.mark.parametrize("seed", range(6))
def test_quiescence_plays_out_every_capture(seed):
    rng, position = Random(seed), arena.position("checkers")
    for _ in range(8 + 4 * seed):
        position = position.play(rng.choice(position.legal_moves()))
    assert_search_agrees(position, 3, quiescence=True)


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("B:W33:B1", "numbered 1 to 32"),
        ("B:W5:B5", "two pieces on one square"),
        ("B:W1:B9", "would be a king"),
        ("X:W5:B9", "Write PDN FEN"),
        ("11-15 22-18 9-13", "a capture must be made"),
    ],
)
def test_bad_positions_are_refused(text, cause):
    with pytest.raises(arena.InputError, match=cause):
        arena.position("checkers", text)


def test_fen_may_use_ranges():
    assert arena.position("checkers", "B:W21-32:B1-12") == arena.position("checkers")


def test_move_numbers_are_skipped():
    assert arena.position("checkers", "1. 11-15 23-19 2.8-11").history == ("11-15", "23-19", "8-11")


def test_quiescence_keeps_to_a_node_limit():
    position = arena.position("checkers", "11-15 24-20 9-14")
    agent = agent_for(position, "minimax:nodes=1,quiescence=true")
    assert agent.choose(position, Turn(0)).nodes == 1 + len(position.legal_moves())
