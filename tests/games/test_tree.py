"""The game `tree`, against textbooks' worked examples and a plain minimax."""

import json
from random import Random
from xml.etree import ElementTree

import pytest

import arena
from tests.helpers import command, json_of
from tests.naive_trees import RUSSELL_NORVIG, minimax, random_tree, spec_of

TREES = [random_tree(Random(seed), 3 + seed % 3) for seed in range(25)]
TREES += [random_tree(Random(seed), 12, widest=2) for seed in range(8)]


def test_the_textbooks_tree_is_worth_three_by_the_first_move_with_two_leaves_cut(tmp_path):
    found = arena.analyze(spec_of(RUSSELL_NORVIG), tree=True, svg=tmp_path / "tree.svg")
    assert (found.best, [each.score for each in found.moves]) == (["1"], [3, 2, 2])
    assert [child.label for child in found.tree.children] == ["3", "≤2", "2"]
    assert [move for node in found.tree.walk() for move in node.cut] == ["2", "3"]
    texts = [each.text for each in ElementTree.parse(tmp_path / "tree.svg").iterfind("{*}text")]
    assert {"α −∞ → 3", "α 3", "β +∞ → 2"} <= set(texts)


@pytest.mark.slow
def test_the_command_line_takes_brackets_commas_and_spaces():
    spec = "tree:leaves=[[3, 12, 8], [2, 4, 6], [14, 5, 2]]"
    shown = command("analyze", spec, "--tree").stdout
    assert "MAX 3 *  α −∞ → 3  β +∞" in shown
    assert "cut by alpha-beta: 2 3\n" in shown
    assert json_of("solve", spec)["margin"] == 3
    assert command("perft", spec, "2").stdout.strip() == "9"
    assert json_of("examine", spec, "minimax")["blunders"] == 0
    assert "You win: a payoff of 3." in command("play", spec, input="1\n").stdout


@pytest.mark.slow
@pytest.mark.parametrize("agent", ["minimax", "minimax:pruning=false", "minimax:depth=20"])
def test_each_move_scores_its_payoff_for_the_mover(agent):
    for tree in TREES:
        found = arena.analyze(spec_of(tree), agent=agent)
        payoffs = [minimax(branch, is_max=False) for branch in tree]
        assert [each.score for each in found.moves] == payoffs
        assert found.best == [str(n) for n, it in enumerate(payoffs, 1) if it == max(payoffs)]
        if isinstance(tree[0], list):
            replies = arena.analyze(spec_of(tree), "1", agent=agent, tree=True)
            assert [each.score for each in replies.moves] == [-minimax(it) for it in tree[0]]
            assert replies.tree.label.replace("−", "-").lstrip("h") == str(payoffs[0])


def test_solving_gives_the_payoff_and_its_sign_the_winner():
    for tree in [*TREES, [0, [0, 0]]]:
        payoff, solution = minimax(tree), arena.solve({"name": "tree", "leaves": tree})
        assert solution.margin == payoff == minimax(tree[int(solution.best) - 1], is_max=False)
        assert solution.value == ("win" if payoff > 0 else "loss" if payoff < 0 else "draw")


def test_minimax_prefers_the_best_payoff_to_the_quickest_win():
    assert arena.analyze("tree:leaves=[1,[[[2]]]]").best == ["2"]


def test_numbers_are_read_as_books_print_them():
    board = arena.position("tree:leaves=[+3, 3.0, −2, 1/4, -.5, 1e3, 999999999999999999]").board
    assert json.loads(board[0]) == [3, 3, -2, 0.25, -0.5, 1000, 999999999999999999]


@pytest.mark.slow
def test_a_tournament_in_yaml_is_stored_and_explained(write, tmp_path):
    config = write(
        "tree.yaml",
        "game: {name: tree, leaves: [[-1, 2.5], [3, [1e12, -4]], 0]}\ngames_per_pair: 10\n"
        'agents: [minimax, random, greedy, mcts, "minimax:nodes=50"]\n',
    )
    results = arena.run(config, out=tmp_path / "run", workers=1)
    games, moves = results.games, results.moves
    assert set(games[games["first"] == "minimax"]["result"]) == {"first"}
    assert set(moves[moves.agent == "minimax"].score.abs()) <= {1, 2.5, 3, 1e12}
    assert len(arena.explain(tmp_path / "run").losses) == (games.result != "draw").sum()


@pytest.mark.parametrize(
    ("leaves", "message"),
    [
        ("[]", "an empty list"),
        ("[[1],[]]", r'character 7, after "\[\[1\],\[". This is an empty list'),
        ("", "the tree is empty"),
        ("3", "at its start. Put one pair of brackets round the whole tree"),
        ("[3,12,8],[2,4,6]", "character 10, .* Put one pair of brackets round the whole tree"),
        ("[[3,12][2,4]]", "character 8, .* Put commas between branches"),
        ("[[3,12],[2,4]]]", 'character 15, .* This "]" closes nothing'),
        ("((3,12),(2,4))", "Use square brackets"),
        ("[[3,12];[2,4]]", 'character 8, .* Put commas between branches, and not ";"'),
        ("[1,,2]", "character 4, .* Put a number before this comma"),
        ("[1,[2,two]]", r'leaves\[1\]\[1\].*found "two"'),
        ("[[3 12]]", "Put commas"),
        ("[1,nan]", "finite number"),
        ("[1,.inf]", "finite number"),
        ("[1,true]", "finite number"),
        ("[1/0]", "finite number"),
        ("[{a: 1}]", "Use square brackets"),
        ("[1e999]", "out of range"),
        ("[[3,12],[2,4]", 'character 14, .* Add "]" here.* A tree is a list of branches'),
        pytest.param("[" * 21 + "1" + "]" * 21, "more than 20 levels", id="deep"),
        pytest.param("[" * 5000, "nested more than", id="very deep"),
        pytest.param(str([1] * 10**6), "100,000 characters", id="long"),
    ],
)
def test_a_bad_tree_is_refused(leaves, message):
    with pytest.raises(arena.InputError, match=message):
        arena.position(f"tree:leaves={leaves}")


def test_a_tree_with_too_many_leaves_is_refused():
    with pytest.raises(arena.InputError, match="more than 10,000 leaves"):
        arena.position({"name": "tree", "leaves": [[1] * 101] * 100})
