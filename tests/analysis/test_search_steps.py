import re
from operator import eq, ge, le
from random import Random

import pytest

import arena
from arena.api.analysis import search_steps
from tests import naive_trees
from tests.naive_trees import RUSSELL_NORVIG, random_tree, spec_of


def number(label):
    text = label and label.replace("−", "-").replace("∞", "inf")
    return text and (int(text) if text.lstrip("-").isdigit() else float(text))


def test_the_textbooks_tree_has_one_cut_of_two_leaves():
    found = search_steps(arena.position(spec_of(RUSSELL_NORVIG)))
    assert (len(found.nodes), found.unpruned, found.depth) == (11, 13, 2)
    (cut,) = [step for step in found.steps if step.kind == "cut"]
    assert (found.nodes[cut.node].move, found.nodes[cut.node].label) == ("2", "≤2")
    assert [leaf.label for leaf in found.nodes[cut.node].unvisited] == ["4", "6"]
    assert cut.words == (
        "Cut, as α = 3 ≥ β = 2. MIN can hold MAX to 2 here, but higher up MAX is sure of 3. "
        "So MAX has no reason to come here, and moves 2 and 3 are never tried."
    )
    assert found.steps[-1].words == "Done. The value is 3, by move 1."


def test_the_steps_are_those_of_a_plain_alpha_beta():
    for seed in range(60):
        tree, log = random_tree(Random(seed), 2 + seed % 5), []
        naive_trees.alpha_beta(tree, log)
        found = search_steps(arena.position(spec_of(tree)))
        paths = ["".join(node.position.history) for node in found.nodes]
        assert log == [
            (step.kind, paths[step.node], *map(number, (step.alpha, step.beta, step.best)))
            for step in found.steps[:-1]
        ]
        assert found.unpruned == naive_trees.size(tree)


def test_min_moves_first_below_the_root_of_a_tree():
    found = search_steps(arena.position(spec_of(RUSSELL_NORVIG), "3"))
    assert not found.nodes[0].is_max
    assert found.steps[-1].words == "Done. The value is 2, by move 3."


@pytest.mark.parametrize(
    ("game", "moves", "depth", "nodes"),
    [
        ("tic-tac-toe", "b2", 8, 55_505),
        ("tic-tac-toe", "", 3, 1 + 9 + 72 + 504),
        ("checkers", "", 4, 1 + 7 + 49 + 302 + 1469),
    ],
)
def test_the_count_without_pruning_is_the_published_one(game, moves, depth, nodes):
    assert search_steps(arena.position(game, moves), depth).unpruned == nodes


@pytest.mark.slow
def test_a_count_that_takes_too_long_is_not_guessed():
    assert search_steps(arena.position("connect-four:columns=9"), 6, "zero").unpruned is None


def test_the_heuristic_is_chosen_by_name():
    start = arena.position("othello")  # Black's first move leaves four discs against one.
    assert search_steps(start, 1, "Discs").nodes[0].label == "3"
    assert search_steps(start, 1, "zero").nodes[0].label == "0"


@pytest.mark.slow
def test_with_no_depth_it_takes_one_that_fits():
    found = search_steps(arena.position("tic-tac-toe"))
    assert found.depth == 2
    assert found.steps[-1].words.endswith("It rests on the heuristic's guesses at depth 2.")


@pytest.mark.slow
def test_a_typed_tree_that_is_too_large_is_refused_and_not_cut_short():
    rising = [list(range(100 * row, 100 * row + 80)) for row in range(80)]  # Nothing is ever cut.
    with pytest.raises(arena.InputError, match=r"more than 5,000 nodes.*type a smaller tree"):
        search_steps(arena.position({"name": "tree", "leaves": rising}))


def test_no_step_says_more_than_is_true_of_a_value():
    def value(below, is_max):
        if not isinstance(below, list | tuple):
            return below
        return (max if is_max else min)(value(each, not is_max) for each in below)

    def true_value(tree, path):
        for move in path:
            tree = tree[int(move) - 1]
        return value(tree, len(path) % 2 == 0)

    holds = {"": eq, "at least ": ge, "at most ": le, "≥": ge, "≤": le}
    seen = set()
    for seed in range(60):
        tree = random_tree(Random(seed), 2 + seed % 5)
        found = search_steps(arena.position(spec_of(tree)))
        for step in (step for step in found.steps if step.kind == "back up"):
            path = found.nodes[step.node].position.history
            move, how, said = re.match(r"Move (\d) gives (at \w+ |)(\S+),", step.words).groups()
            assert holds[how](true_value(tree, (*path, move)), number(said))
            if step.bound:
                assert holds[step.bound[0]](true_value(tree, path), number(step.bound[1:]))
            seen |= {how, step.bound and step.bound[0]}
    assert seen == {*holds, None}


def test_a_win_says_at_which_ply_it_comes():
    assert search_steps(arena.position("tic-tac-toe", "a1 b1")).nodes[0].label == "win at 5"


@pytest.mark.slow
def test_a_search_that_is_too_large_names_the_depth_that_fits():
    start = arena.position("connect-four")
    with pytest.raises(arena.InputError, match="more than 5,000 nodes") as refusal:
        search_steps(start, 40)
    fits = int(re.search(r"fits is (\d+)", str(refusal.value))[1])
    assert len(search_steps(start, fits).nodes) <= 5000
    with pytest.raises(arena.InputError, match="more than 5,000 nodes"):
        search_steps(start, fits + 1)


@pytest.mark.parametrize(
    ("moves", "depth", "heuristic", "message"),
    [
        ("", "0", None, "depth: .*at least 1"),
        ("", "many", None, "depth: .*whole number"),
        ("", 2, "mine.py:score", "unknown heuristic"),
        ("a1 a2 b1 b2 c1", 2, None, "the game is over"),
    ],
)
def test_bad_input_is_refused(moves, depth, heuristic, message):
    with pytest.raises(arena.InputError, match=message):
        search_steps(arena.position("tic-tac-toe", moves), depth, heuristic)
