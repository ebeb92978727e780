from collections import Counter
from math import factorial
from random import Random

import pytest
from scipy.stats import chisquare

from arena.core.randomness import RandomStream

SEEDS = {"small": range(-6000, 6000), "random": [*map(Random(0).getrandbits, [64] * 12_000)]}


@pytest.mark.parametrize("seeds", SEEDS.values(), ids=SEEDS)
def test_every_shuffle_is_even_before_and_after_the_seed_runs_out(seeds):
    orders = [Counter() for _ in range(12)]
    for random in map(RandomStream, seeds):
        for seen in orders:
            items = list("abcd")
            random.shuffle(items)
            seen[tuple(items)] += 1
    for seen in orders:
        assert len(seen) == factorial(4)
        assert chisquare(list(seen.values())).pvalue > 1e-4


def test_a_list_as_long_as_the_moves_of_go_is_shuffled_to_its_first_place():
    firsts = Counter()
    for random in map(RandomStream, SEEDS["random"][:1000]):
        items = list(range(362))
        random.shuffle(items)
        firsts[items[0] % 10] += 1
    assert chisquare([firsts[digit] for digit in range(10)]).pvalue > 1e-3


@pytest.mark.parametrize(("seed", "count"), [(2**64 - 12345, 7), (5, 30), (-1, 2), (3, 1), (3, 0)])
def test_a_shuffle_is_fisher_and_yates_on_the_digits_of_one_choice(seed, count):
    """Stored games depend on the exact order, since it breaks minimax's ties."""
    order, expected = RandomStream(seed).below(factorial(count)), list(range(count))
    for last in reversed(range(1, count)):
        order, pick = divmod(order, last + 1)
        expected[last], expected[pick] = expected[pick], expected[last]
    RandomStream(seed).shuffle(items := list(range(count)))
    assert items == expected
