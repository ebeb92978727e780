"""Each move has a code of its own, from which it can be had back."""

import random

from arena.core.move_codes import MoveCodes
from arena.search.table import MOVE_MASK


def test_any_move_comes_back_from_its_code():
    rng, codes = random.Random(1), MoveCodes()

    def number():
        return rng.choice((1, 1, -1)) * (2 ** rng.choice((0, 1, 2, 3, 5, 7, 15, 30, 70)) - 1)

    moves = [number() for _ in range(100)]
    moves += [tuple(number() for _ in range(rng.randrange(9))) for _ in range(5000)]
    encoded = [codes.encode(move) for move in moves]
    assert [codes.decode(code) for code in encoded] == moves
    assert all(0 < code < MOVE_MASK for code in encoded)  # So it fits in the search's table.


def test_usual_moves_need_no_table():
    for move in (0, -1, 1023, (), (-1,), (-1, -1), (31, 31, 31, 31), (18, 18, 0, 0, -1, -1)):
        assert MoveCodes().decode(MoveCodes().encode(move)) == move


def test_a_long_move_has_the_same_code_whatever_was_met_before():
    used = MoveCodes()
    used.encode(tuple(range(9)))
    assert used.encode(tuple(range(8))) == MoveCodes().encode(tuple(range(8)))
