import math
from random import Random

import pytest

import arena
from arena.search.puct import PuctSearch


class Noise:
    """A network whose answers are arbitrary, but fixed by the position's moves."""

    def __init__(self):
        self.batches = []

    def evaluate(self, position):
        random = Random(" ".join(position.history))
        return [random.random() for _ in position.legal_moves()], random.uniform(-1, 1)

    def evaluate_batch(self, positions):
        self.batches.append([each.history for each in positions])
        return [*map(self.evaluate, positions)]


class Ignorant(Noise):
    def evaluate(self, position):
        return [1.0] * len(position.legal_moves()), 0.0


def naive_search(root, simulations, c):
    """AlphaZero's search as its paper gives it, with a table of edges. Return {move: (N, Q)}."""
    edges = {}

    def value_for(player, position):
        if position.outcome:
            return {player: 1, None: 0}.get(position.outcome.winner, -1)
        if position.history not in edges:
            priors, value = Noise().evaluate(position)
            edges[position.history] = {
                move: {"P": prior / sum(priors), "N": 0, "W": 0}
                for move, prior in zip(position.legal_moves(), priors, strict=True)
            }
        else:
            own = edges[position.history]
            visits = 1 + sum(edge["N"] for edge in own.values())

            def score(move):
                edge = own[move]
                mean = edge["W"] / edge["N"] if edge["N"] else 0
                return mean + c * edge["P"] * math.sqrt(visits) / (1 + edge["N"])

            move = max(own, key=score)
            value = value_for(position.player, position.play(move))
            own[move]["N"] += 1
            own[move]["W"] += value
        return value if player == position.player else -value

    for _ in range(1 + simulations):
        value_for(0, root)
    return {
        m: (e["N"], e["W"] / e["N"] if e["N"] else None) for m, e in edges[root.history].items()
    }


def late_position(game, plies_from_the_end):
    random, line = Random(1), [arena.position(game)]
    while moves := line[-1].legal_moves():
        line.append(line[-1].play(random.choice(moves)))
    return line[-1 - plies_from_the_end]


@pytest.mark.parametrize("c", [0.3, 4])
@pytest.mark.parametrize(
    "game",
    [
        "tic-tac-toe",
        "connect-four",
        "othello:size=4",  # It has forced passes.
        "go:size=5",
        "checkers",
        pytest.param("kalah", marks=pytest.mark.slow),  # A player may move twice.
    ],
)
def test_visits_and_values_are_those_of_a_naive_search(game, c):
    for position in (arena.position(game), late_position(game, 5)):
        found = PuctSearch(Noise(), c, 1, Random(0)).search(position, 150, None)
        expected = naive_search(position, 150, c)
        assert {each.move: each.visits for each in found} == {
            m: n for m, (n, _) in expected.items()
        }
        assert [each.value for each in found] == pytest.approx([expected[e.move][1] for e in found])
        assert sum(each.prior for each in found) == pytest.approx(1)
        assert found[0].visits == max(each.visits for each in found)


def test_a_batch_holds_each_position_once_and_leaves_no_virtual_loss_behind():
    network = Ignorant()
    found = PuctSearch(network, 1.25, 8, Random(0)).search(arena.position("othello"), 101, None)
    asked = [history for batch in network.batches for history in batch]
    assert max(map(len, network.batches)) == 8
    assert len(asked) == len(set(asked))
    assert sum(each.visits for each in found) == 101
    assert {each.value for each in found} == {0}


def test_virtual_losses_do_not_swamp_the_priors_of_a_small_search():
    class Sure(Noise):
        def evaluate(self, position):
            return [100.0 if move == "4" else 1.0 for move in position.legal_moves()], 0.0

    found = PuctSearch(Sure(), 1.25, 8, Random(0)).search(arena.position("connect-four"), 7, None)
    assert (found[0].move, found[0].visits) == ("4", 7)


@pytest.mark.parametrize("game", ["othello:size=4", "connect-four", "checkers"])
def test_a_batched_search_gives_values_as_the_mover_sees_them(game):
    """The network always favours the first player by a half, whoever is to move."""

    class Partial(Noise):
        def evaluate(self, position):
            return [1.0] * len(position.legal_moves()), -0.5 if position.player else 0.5

    search = PuctSearch(Partial(), 1.25, 8, Random(0))
    second = arena.position(game).play(arena.position(game).legal_moves()[0])
    assert search.search(second, 20, None)[0].value == pytest.approx(-0.5)
    last = late_position(game, 1)
    for each in search.search(last, 100, None):
        if (outcome := last.play(each.move).outcome) and each.visits:
            assert each.value == {last.player: 1, None: 0}.get(outcome.winner, -1)


@pytest.mark.parametrize("batch_size", [1, 8])
@pytest.mark.parametrize(("moves", "best"), [("a1 a2 b1 b2", "c1"), ("a1 b2 b1", "c1")])
def test_it_wins_and_blocks_with_a_network_that_knows_nothing(moves, best, batch_size):
    search = PuctSearch(Ignorant(), 1.25, batch_size, Random(0))
    assert search.search(arena.position("tic-tac-toe", moves), 300, None)[0].move == best


def test_ties_go_to_every_move_and_a_passed_deadline_still_gives_one():
    position = arena.position("connect-four")
    searches = (PuctSearch(Ignorant(), 1.25, 1, Random(seed)) for seed in range(60))
    firsts = [each.search(position, 1000, 0.0)[0] for each in searches]
    assert {each.move for each in firsts} == set("1234567")
    assert {each.visits for each in firsts} == {1}
