from collections import Counter
from random import Random

import pytest

import arena
from arena.core.errors import InputError
from arena.core.game import Game
from arena.core.position import ending_of, final_score_of, game_of, state_of
from arena.core.scores import DRAW
from arena.search.perft import perft
from arena.search.searcher import Searcher


def test_go_is_written_as_in_gtp_and_stones_are_captured():
    assert arena.position("go:size=3", "B1 a1 a2").board == ("...", "X..", ".X.")
    moves = arena.position("go:size=19").legal_moves()
    assert (moves[7:9], moves[-2:]) == (["h1", "j1"], ["t19", "pass"])
    assert arena.position("go:size=19", "t19").board[0] == "." * 18 + "X"
    with pytest.raises(InputError, match="suicide"):
        arena.position("go:size=3", "b1 a1 a2 a1")


@pytest.mark.parametrize(("komi", "winner"), [(8.5, 0), (9, None), (9.5, 1)])
def test_go_is_scored_by_area_with_komi(komi, winner):
    end = arena.position(f"go:size=3,komi={komi}", "b2 pass pass")
    assert (end.outcome.winner, ending_of(end)) == (winner, "two passes")


def test_influence_counts_points_and_liberties():
    position = arena.position("go:size=3,komi=2", "b2")
    heuristic = game_of(position).heuristic("influence")
    assert heuristic.unscaled(heuristic.score(state_of(position), 0)) == 9 + 4 / 4 - 2


@pytest.mark.parametrize("komi", [0, 0.5])
def test_a_go_game_names_the_rule_that_ended_it_even_on_its_last_ply(komi):
    rng, seen, start = Random(0), set(), arena.position(f"go:size=2,komi={komi}")
    for _ in range(300):
        line = [start]
        while moves := line[-1].legal_moves():
            line.append(line[-1].play(rng.choice(moves[:-1] * 3 + moves)))
        end, expected = line[-1], "longest game"
        if end.history[-2:] == ("pass", "pass"):
            expected = "two passes"
        elif end.history[-1] != "pass" and end.board in [each.board for each in line[:-1]]:
            expected = "repeated board"
        assert ending_of(end) == expected
        seen.add((expected, len(end.history)))
    assert {("repeated board", 8), ("longest game", 8)} <= seen


def test_go_counts_stones_and_the_points_that_only_they_reach():
    # Black holds column b and so a; White holds d and so e. Both reach c.
    walls = " ".join(f"b{row} d{row}" for row in range(1, 6))
    position = arena.position("go:size=5,komi=0.5", f"{walls} c1 pass pass")
    assert final_score_of(position) == (
        "Black by 0.5: Black has 11 points, and White 10 plus komi of 0.5."
    )
    assert "Black has 1 point," in final_score_of(arena.position("go", "e5 d4 pass pass"))


def test_a_ko_may_be_retaken_only_after_another_move():
    ko = arena.position("go:size=5", "b1 c1 a2 d2 b3 c3 e5 b2 c2")
    with pytest.raises(InputError, match="retake a ko"):
        ko.play("b2")
    assert ko.play("a5").play("e4").play("b2").board[3] == "XO.O."


def second_implementation(size, komi):
    import pyspiel

    return pyspiel.load_game("go", {"board_size": size, "komi": float(komi)}).new_initial_state()


@pytest.mark.needs("pyspiel")
@pytest.mark.parametrize(
    "size",
    [
        pytest.param(size, marks=[] if size in (2, 3, 5, 9, 10, 11, 19) else pytest.mark.exhaustive)
        for size in range(2, 20)
    ],
)
def test_random_games_agree_with_openspiel(size):
    rng, endings = Random(size), Counter()
    for _ in range({2: 300, 3: 300, 4: 500, 5: 50}.get(size, 5 if size < 10 else 1)):
        komi = rng.randrange(-4, 12) / 2
        position, peer = (
            arena.position(f"go:size={size},komi={komi}"),
            second_implementation(size, komi),
        )
        while not peer.is_terminal():
            names = {peer.action_to_string(each)[2:].lower(): each for each in peer.legal_actions()}
            assert position.legal_moves() == [*names]
            move = rng.choice([*names])
            position = position.play(move)
            peer.apply_action(names[move])
        assert [row.split()[1] for row in str(peer).splitlines()[2 : size + 2]] == [
            row.replace(".", "+") for row in position.board
        ]
        assert position.outcome.winner == {1: 0, 0: None, -1: 1}[peer.returns()[0]]
        verdicts = {0: ["Black"], 1: ["White"], None: ["Level", ""]}[position.outcome.winner]
        assert final_score_of(position)[:5] in verdicts
        endings[ending_of(position)] += 1
    assert size > 4 or len(endings) == 3


@pytest.mark.exhaustive
@pytest.mark.needs("pyspiel")
@pytest.mark.parametrize(
    ("size", "plies", "depth"), [(2, 0, 8), (3, 7, 5), (9, 110, 2), (19, 400, 2)]
)
def test_the_compiled_rules_count_the_lines_that_openspiel_does(size, plies, depth):
    def count(peer, depth):
        actions = peer.legal_actions()
        return len(actions) if depth == 1 else sum(count(peer.child(a), depth - 1) for a in actions)

    position, peer, rng = (
        arena.position(f"go:size={size}"),
        second_implementation(size, 7.5),
        Random(0),
    )
    for _ in range(plies):
        index = rng.randrange(len(peer.legal_actions()) - 1 or 1)
        position = position.play(position.legal_moves()[index])
        peer.apply_action(peer.legal_actions()[index])
    assert perft(position, depth) == count(peer, depth) > 0


@pytest.mark.slow
def test_the_search_knows_that_repeating_an_early_board_is_a_draw(interpreted):
    rng, found = Random(0), 0
    searcher = Searcher(game := game_of(arena.position("go:size=3")), game.heuristic("influence"))
    for _ in range(400):
        line = [arena.position("go:size=3")]
        while moves := line[-1].legal_moves():
            line.append(line[-1].play(rng.choice(moves[:-1] or moves)))
        if ending_of(line[-1]) == "repeated board":
            searcher.begin(line[-2])
            assert searcher.every_score(3)[line[-1].history[-1]] == DRAW
            found += 1
    assert found > 5


def test_a_full_search_of_a_large_board_gives_up_after_fewer_nodes():
    budgets = [game_of(arena.position(f"go:size={size}")).max_nodes for size in (5, 9, 13, 19)]
    assert budgets[0] == budgets[1] > budgets[2] > 2 * budgets[3]


def test_go_has_repetitions_but_always_ends():
    go, chess = game_of(arena.position("go")), game_of(arena.position("chess"))
    assert go.can_repeat
    assert not go.can_cycle
    assert chess.can_cycle


@pytest.mark.parametrize("size", [2, 5, 11])
def test_a_position_lists_the_moves_that_the_rules_write_in_the_same_order(size):
    position, random = arena.position(f"go:size={size}"), Random(size)
    while moves := position.legal_moves():
        assert moves == [*Game.legal_moves(game_of(position), state_of(position))]
        position = position.play(random.choice(moves[:-1] or moves))
