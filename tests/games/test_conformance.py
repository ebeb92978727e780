"""What must hold of every registered game."""

import pickle
from itertools import pairwise
from random import Random

import pytest

import arena
from arena.core.board import Board
from arena.core.compiled import scratch
from arena.core.errors import RulesError
from arena.core.options import REQUIRED, options_of
from arena.core.position import (
    Position,
    coded_moves,
    ending_of,
    game_of,
    result_of,
    state_of,
)
from arena.core.rules import UNLIMITED
from arena.core.scores import IN_PLAY, PROVEN, plies_later
from arena.games.conformance import check_rules
from arena.games.mnk import Mnk, MnkRules
from arena.plugins import BUILT_IN_GAMES
from arena.search.perft import perft
from arena.search.searcher import Searcher
from arena.search.textbook import alpha_beta, depth_limited_minimax
from tests.helpers import ROOT, game_param

pytestmark = pytest.mark.usefixtures("interpreted")

SPECS = [
    *(
        game.name
        for game in BUILT_IN_GAMES
        if all(o.default is not REQUIRED for o in options_of(game))
    ),
    f"{ROOT}/agents/nim.py:Nim",
    "mnk:rows=8,columns=8,k=5",
    "mnk:rows=1,columns=5,k=2",
    "connect-four:rows=7,columns=8",
    "connect-four:rows=9,columns=6",
    "connect-four:rows=2,columns=9",
    "go:size=3,komi=0",
    "go:size=11",
    "gomoku:size=6",
    "breakthrough:rows=6,columns=3",
    "tree:leaves=[[3,12,8],[2,4,6],[14,5,2]]",
    "tree:leaves=[[-1.5,[0,[7,-1e12]]],2,[[4,-4],[0.25]]]",
    "openspiel:id=dots_and_boxes",
    "openspiel:id=mancala",
]


QUICK = ["tic-tac-toe", "connect-four", "othello", "checkers", "go:size=3,komi=0"]
LARGE = ["gomoku", "breakthrough"]
"""These take long in Python, so `make test` has them only on smaller boards."""


def marks_of(spec):
    if spec in QUICK:
        return []
    return [pytest.mark.exhaustive if spec in LARGE else pytest.mark.slow]


@pytest.fixture(params=[game_param(spec, marks=marks_of(spec)) for spec in SPECS], scope="module")
def positions(request):
    """Every position of some random games, the last of which may be cut short."""
    rng, found = Random(1), []
    while len(found) < 100:
        found.append(arena.position(request.param))
        while found[-1].outcome is None and len(found) < 250:
            found.append(found[-1].play(rng.choice(found[-1].legal_moves())))
    return found


def test_a_position_has_moves_exactly_while_it_is_unfinished(positions):
    for position in positions:
        moves = position.legal_moves()
        assert bool(moves) == (position.outcome is None)
        assert not any(" " in move or "," in move for move in moves)
        assert position.player in (0, 1)
        assert moves or ending_of(position)


def test_the_checks_for_users_games_pass(positions):
    assert check_rules(game_of(positions[0]), 40) is None


def test_playing_leaves_the_position_unchanged(positions):
    for position in positions[::13]:
        before = position.board, position.player, position.history, position.legal_moves()
        position.legal_moves().clear()
        for move in position.legal_moves():
            assert position.play(move).history == (*position.history, move)
        assert (position.board, position.player, position.history, position.legal_moves()) == before


def test_position_text_and_history_both_lead_back_to_the_position(positions):
    game = game_of(positions[0])
    for position in positions[::17]:
        again = pickle.loads(pickle.dumps(position))
        assert (again.board, again.history) == (position.board, position.history)
        if text := game.position_text(state_of(position)):
            read = Position(game, game.read_position(text))
            assert (read.board, read.player) == (position.board, position.player)


def test_a_key_tells_positions_apart(positions):
    rules, boards = game_of(positions[0]).rules, {}
    for position in positions:
        key = rules.key(state_of(position)), position.player
        assert boards.setdefault(key, position.board) == position.board


def test_boards_are_rectangular_and_can_be_drawn_with_the_last_move(positions):
    for position in positions[1::9]:
        assert len({len(row) for row in position.board}) <= 1
        assert Board.of(position).as_text().count("[") <= 1
        assert str(position).strip()


def test_candidates_are_legal_and_the_game_ends_when_it_says(positions):
    rules = game_of(positions[0]).rules
    for position, after in pairwise(positions):
        if position.outcome is None:
            out = scratch(rules)
            count = rules.write_candidates(state_of(position), UNLIMITED, out)
            assert count
            assert set(out[:count]) <= set(coded_moves(position).values())
            longest = rules.longest(state_of(position))
            assert longest == UNLIMITED or longest > rules.longest(state_of(after)) >= 0


def test_heuristics_stay_below_a_proven_result(positions):
    game = game_of(positions[0])
    for name in game.heuristic_names():
        heuristic = game.heuristic(name)
        for position in positions[::3]:
            if position.outcome is None:
                mine, theirs = (heuristic.score(state_of(position), player) for player in (0, 1))
                assert mine == -theirs
                assert abs(mine) < PROVEN


def test_perft_counts_what_positions_offer(positions):
    for position in positions[::40]:
        if len(position.legal_moves()) > 40 and position.history:
            continue
        replies = sum(len(position.play(move).legal_moves()) for move in position.legal_moves())
        assert perft(position, 2) == replies


@pytest.mark.slow
@pytest.mark.parametrize("which", [0, -1], ids=["default", "zero"])
def test_the_fast_search_finds_the_textbooks_values(positions, which):
    game = game_of(positions[0])
    heuristic = game.heuristic(game.heuristic_names()[which])
    fast = Searcher(game, heuristic, deepest=4)

    def evaluate(leaf):
        if leaf.outcome is None:
            return heuristic.score(state_of(leaf), root.player)
        for_mover = plies_later(result_of(leaf), len(leaf.history) - len(root.history))
        return for_mover if leaf.player == root.player else -for_mover

    for root in (each for each in positions[11::29] if each.outcome is None):
        moves = len(root.legal_moves())
        replies = len(root.play(root.legal_moves()[0]).legal_moves())
        depth = 4 if max(moves, replies) < 8 and game.compiled else 2
        depth = 1 if moves > 30 else depth
        fast.begin(root)
        assert fast.every_score(depth) == {
            move: depth_limited_minimax(root.play(move), root.player, depth - 1, evaluate)
            for move in root.legal_moves()
        }
        best = fast.first_best(root.legal_moves(), depth)[1]
        assert best == alpha_beta(root, root.player, depth, evaluate)


def test_every_registered_game_is_covered():
    assert {spec.partition(":")[0] for spec in SPECS} >= {game.name for game in BUILT_IN_GAMES}


class TakeAny(MnkRules):
    """It has more moves than the rules that it inherits from state."""

    def write_moves(self, state, out):
        for move in range(200):
            out[move] = move
        return 200

    def result(self, state):
        return IN_PLAY


def wide_game(rules):
    return type("Wide", (Mnk,), {"make_rules": lambda self: rules(3, 3, 3)})()


def test_a_game_with_more_moves_than_it_states_fails_the_checks():
    with pytest.raises(RulesError, match="more than the 64 moves"):
        check_rules(wide_game(TakeAny), 10)


@pytest.mark.slow
def test_compiled_code_makes_room_for_as_many_moves_as_a_game_states(monkeypatch):
    monkeypatch.setenv("ARENA_JIT", "wait")
    game = wide_game(type("Stated", (TakeAny,), {"most_moves": 200}))
    assert perft(Position(game, game.start()), 3) == 200**3
