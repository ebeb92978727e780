"""Each game's move generator, held to published counts of the lines of play."""

import pytest

import arena
from arena.search.perft import perft
from tests.games.chess_positions import (
    DISCOVERIES,
    KIWIPETE,
    MIDDLEGAME,
    MOST_MOVES,
    PINNED_PASSANT,
    PROMOTIONS,
)


@pytest.mark.parametrize(
    ("game", "start", "depth", "published"),
    [
        ("tic-tac-toe", "", 0, 1),
        ("tic-tac-toe", "", 5, 15_120),
        ("connect-four", "", 5, 16_807),
        ("othello", "", 5, 1_396),
        ("checkers", "", 5, 7_361),
        ("breakthrough", "", 2, 484),
        ("ultimate-tic-tac-toe", "", 2, 720),
        ("chess", "", 3, 8_902),
        ("chess", KIWIPETE, 2, 2_039),
        ("chess", PINNED_PASSANT, 3, 2_812),
        ("chess", PROMOTIONS, 3, 9_467),
        ("chess", DISCOVERIES, 2, 1_486),
        ("chess", MIDDLEGAME, 2, 2_079),
        ("chess", MOST_MOVES, 1, 218),
        pytest.param("othello", "", 6, 8_200, marks=pytest.mark.slow),
        pytest.param("checkers", "", 7, 179_740, marks=pytest.mark.slow),
        pytest.param("chess", KIWIPETE, 3, 97_862, marks=pytest.mark.slow),
        pytest.param("chess", PINNED_PASSANT, 4, 43_238, marks=pytest.mark.slow),
        pytest.param("chess", DISCOVERIES, 3, 62_379, marks=pytest.mark.slow),
    ],
)
def test_interpreted_rules_give_the_published_counts(game, start, depth, published, interpreted):
    assert perft(arena.position(game, start), depth) == published


@pytest.mark.parametrize(
    ("game", "start", "depth", "published"),
    [
        pytest.param(*case, marks=pytest.mark.slow)
        for case in [
            ("tic-tac-toe", "", 6, 54_720),
            ("tic-tac-toe", "", 9, 127_872),
            ("tic-tac-toe", "", 10, 0),
            ("connect-four", "", 7, 823_536),
            ("connect-four", "", 8, 5_673_234),
            ("breakthrough", "", 5, 6_182_818),
            ("ultimate-tic-tac-toe", "", 6, 4_020_960),
        ]
    ]
    + [
        pytest.param(*case, marks=pytest.mark.exhaustive)
        for case in [
            ("connect-four", "", 10, 268_031_646),
            ("othello", "", 8, 390_216),
            ("othello", "", 9, 3_005_288),
            ("othello", "", 10, 24_571_056),
            ("checkers", "", 9, 3_963_680),
            ("breakthrough", "", 6, 149_264_638),
            ("ultimate-tic-tac-toe", "", 7, 33_782_544),
            ("chess", "", 5, 4_865_609),
            ("chess", KIWIPETE, 5, 193_690_690),
            ("chess", PINNED_PASSANT, 6, 11_030_083),
            ("chess", PROMOTIONS, 5, 15_833_292),
            ("chess", DISCOVERIES, 5, 89_941_194),
            ("chess", MIDDLEGAME, 5, 164_075_551),
        ]
    ],
)
def test_compiled_rules_give_the_published_counts(game, start, depth, published):
    assert perft(arena.position(game, start), depth) == published
