from xml.etree import ElementTree

import pytest

import arena
from arena import analyze
from arena.analysis.analyze import Opponent, OpponentScores, Played
from arena.analysis.search_tree import MOST_BOARDS, Leaf
from arena.api.arguments import agent_argument
from arena.core.limits import NO_LIMITS
from arena.core.position import game_of
from arena.views.analysis.analyze import scores_table
from tests import naive
from tests.helpers import command, json_of

BOARDS = [board for board in naive.tic_tac_toe_positions() if board.moves()]


@pytest.mark.slow
def test_minimax_without_pruning_reports_the_whole_tree():
    assert json_of("analyze", "tic-tac-toe", "--agent", "minimax:pruning=false")["nodes"] == 549_946


@pytest.mark.parametrize("depth", [1, 2, 3, 5, None])
def test_a_value_is_given_exactly_where_no_guess_could_change_it(depth):
    def gloom(board, player):
        return -1

    def hope(board, player):
        return 1

    for board in BOARDS[::67]:
        agent = f"minimax:depth={depth}" if depth else "minimax"
        seen = analyze("tic-tac-toe", board.text(), agent=agent)
        worst, best, guessed = (
            naive.move_scores(board, depth or 9, guess)
            for guess in (gloom, hope, naive.TicTacToe.guess)
        )
        assert seen.best == naive.best(board, depth or 9, naive.TicTacToe.guess)[0]
        assert seen.line[0] == seen.best[0]
        for each in seen.moves:
            score = worst[each.move]
            value = "win" if score > 0 else "loss" if score < 0 else "draw"
            assert each.value == (value if score == best[each.move] else None)
            assert each.plies == (naive.WIN - abs(score) if abs(score) > 1 else None)
            assert each.score == guessed[each.move]


def textbook_visits(board, depth, alpha, beta, maximising, searcher, ply, visited):
    """Alpha-beta as Russell and Norvig give it, noting each board that it looks at."""
    visited.append(board)
    if board.is_lost():
        return (naive.WIN - ply) * (-1 if maximising else 1)
    if not board.moves() or ply == depth:
        return board.guess(searcher) if board.moves() else 0
    for move in board.moves():
        value = textbook_visits(
            board.play(move), depth, alpha, beta, not maximising, searcher, ply + 1, visited
        )
        alpha, beta = (max(alpha, value), beta) if maximising else (alpha, min(beta, value))
        if alpha >= beta:
            break
    return alpha if maximising else beta


def test_an_unfolded_tree_is_what_textbook_alpha_beta_visits():
    for board in [board for board in BOARDS if board.count(".") == 4][::40]:
        visited = []
        textbook_visits(board, 3, -(10**10), 10**10, True, board.player, 0, visited)
        tree = analyze("tic-tac-toe", board.text(), agent="minimax:depth=3", tree=True).tree
        assert ["".join(node.position.board) for node in tree.walk()] == visited


def test_a_large_tree_is_folded_and_the_picture_is_valid_svg(tmp_path):
    tree = analyze("tic-tac-toe", "", agent="minimax", tree=True).tree
    assert 10 <= len(tree.walk()) <= MOST_BOARDS
    assert Leaf.FOLDED in {node.leaf for node in tree.walk()}
    done = command("analyze", "tic-tac-toe", "--tree", "--svg", tmp_path / "tree.svg")
    assert "folded to keep it to 60 boards" in " ".join(done.stdout.split())
    texts = [each.text for each in ElementTree.parse(tmp_path / "tree.svg").iterfind("{*}text")]
    assert {"MAX", "MIN", "✕ cut", "folded"} <= set(texts)


def test_pruning_never_reports_more_nodes():
    for board in BOARDS[::61]:
        for depth in ("", ",depth=3"):
            pruned, whole = (
                analyze("tic-tac-toe", board.text(), agent=f"minimax:pruning={on}{depth}")
                for on in (True, False)
            )
            assert pruned.nodes <= whole.nodes


def test_a_guess_of_nothing_is_not_drawn_as_a_draw():
    tree = analyze("tic-tac-toe", "b2", agent="minimax:depth=2,heuristic=zero", tree=True).tree
    assert {node.label.lstrip("≤≥") for node in tree.walk()} == {"h0"}


def test_the_table_is_best_first_with_proofs_beyond_every_guess():
    def rows(position, agent):
        seen = analyze("tic-tac-toe", position, agent=agent)
        assert [each.move for each in seen.moves] == seen.position.legal_moves()
        return scores_table(seen, game_of(seen.position)).rows

    # X wins at once at c3. O threatens c2, so every other move but that one loses.
    for agent in ("minimax:depth=2,heuristic=zero", "minimax:depth=2"):
        won, blocked, *lost = rows("a3 a2 b3 b2", agent)
        assert won == ["c3", "win in 1 ply", "+∞", "best"]
        assert (blocked[0], blocked[2].split()[0]) == ("c2", "guess")
        assert lost == [[move, "loss in 2 plies", "-∞", ""] for move in ("a1", "b1", "c1")]


@pytest.mark.parametrize("agent", ["minimax", "minimax:nodes=300", "mcts:simulations=30"])
def test_the_scores_that_follow_a_move_are_those_of_that_move(agent):
    start = arena.position("tic-tac-toe", "b2")
    game = game_of(start)
    spec = agent_argument(agent, game, NO_LIMITS).spec
    opponent, scorer = Opponent(spec, game, NO_LIMITS), OpponentScores(spec, game, NO_LIMITS)
    for _ in range(12):
        thought = opponent(start)
        move = thought.decision.move
        scores = scorer(Played(start, move, thought.seed))
        assert scores.best[0] == move
        assert {each.move: each.score for each in scores.moves}[move] == thought.decision.score
        if agent == "minimax":
            assert scores.line[0] == move
            end = arena.position("tic-tac-toe", ["b2", *scores.line])
            assert (len(end.history), end.outcome.winner) == (9, None)
