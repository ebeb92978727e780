import json
import pickle
from dataclasses import asdict

import pytest

import arena
from arena.analysis.exam import set_exam
from arena.analysis.judge import Judge
from arena.games.connect_four import ConnectFour
from arena.games.go import Go
from tests.helpers import ROOT, command, json_of, reference_file


def blind(depth):
    return f"minimax:depth={depth},heuristic=zero"


def first_move(position, context):
    return position.legal_moves()[0]


@pytest.mark.parametrize(
    ("agent", "blunders", "horizon"),
    [
        ("random", 3191, 0),
        (blind(1), 1287, 1),
        (blind(2), 467, 2),
        (blind(4), 113, 4),
        (blind(6), 0, None),
    ],
)
def test_the_known_table_is_reproduced(agent, blunders, horizon):
    found = arena.examine("tic-tac-toe", agent)
    assert (found.asked, found.exhaustive, found.forfeits) == (4520, True, 0)
    assert (found.blunders, found.horizon) == (blunders, horizon)
    assert found.accuracy == pytest.approx(1 - blunders / 4520)
    assert (found.missed_wins > 0) == (agent == "random")


@pytest.mark.parametrize("depth", [3, pytest.param(5, marks=pytest.mark.exhaustive)])
@pytest.mark.slow
def test_the_horizon_is_the_depth_whatever_the_heuristic(depth):
    assert arena.examine("tic-tac-toe", blind(depth)).horizon == depth
    assert arena.examine("tic-tac-toe", f"minimax:depth={depth}").horizon in (depth, None)


@pytest.mark.slow
def test_the_search_and_the_list_of_all_positions_judge_alike():
    exam = set_exam(ConnectFour(columns=4, rows=3), positions=None)
    judge = Judge(exam.game)
    for known in exam.questions[::11]:
        judged = judge.judge_moves(known.position, known.position.legal_moves())
        assert judged == list(known.answers.values())


@pytest.mark.slow
@pytest.mark.parametrize(
    "game", ["connect-four", pytest.param("othello", marks=pytest.mark.exhaustive)]
)
def test_a_sample_is_repeatable_and_its_examples_are_true(game):
    found = arena.examine(game, first_move, positions=12, seed=3)
    assert (found.asked, found.exhaustive, found.blunders > 0) == (12, False, True)
    assert found == pickle.loads(
        pickle.dumps(arena.examine(game, first_move, positions=12, seed=3))
    )
    assert found != arena.examine(game, first_move, positions=12, seed=4)
    opposite = {"win": "loss", "draw": "draw", "loss": "win"}
    for example in found.examples:
        position = arena.position(game, example.position)
        value = opposite[arena.solve(game, position).value]
        for move in position.legal_moves():
            keeps = arena.solve(game, position.play(move)).value == value
            assert keeps == (move in example.better)
        assert example.played not in example.better
        for move in example.line:
            position = position.play(move)
        assert (len(example.line), bool(position.outcome)) == (example.depth, True)


BACK_RANK = "6k1/5ppp/8/8/8/8/8/R3K3 w - -"


def test_an_answer_out_of_reach_counts_neither_way(write, interpreted):
    """With its rook, White can mate at once, or wander where no short search sees the end."""

    def examined(*lines):
        file = write("suite.epd", "\n".join(lines))
        return arena.examine("chess", lambda p, c: "e1e2", file=file, max_nodes=500)

    alone = examined(BACK_RANK)
    assert (alone.unjudged, alone.judged, alone.accuracy) == (1, 0, None)
    assert (alone.missed_wins, alone.horizon, alone.horizon_at_least) == (1, None, 0)
    assert "None of its answers could be judged" in alone._repr_html_()
    mixed = examined(BACK_RANK, f"{BACK_RANK} bm Ra8#;", "4k3/8/8/8/8/8/8/R3K3 w - - bm Ke2;")
    assert (mixed.asked, mixed.judged, mixed.accuracy) == (3, 2, 0.5)


def test_no_horizon_is_claimed_for_positions_in_which_no_move_was_given(write, interpreted):
    must_block, can_win = "XX./.O./...", "XX./OO./..."
    file = write("some.txt", f"{must_block}\n{can_win}\nX../.../...")

    def answering_only(text):
        return arena.examine("tic-tac-toe", lambda p, c: "c3" if p.text == text else "?", file=file)

    found = answering_only(must_block)
    assert (found.blunders, found.forfeits, found.horizon) == (1, 2, None)
    assert "2 plies to see, but it gave a move in only 1 of the 3" in found._repr_html_()
    assert answering_only(can_win).horizon == 0  # No forfeit could hide a simpler blunder.


@pytest.mark.slow
def test_a_sample_is_made_up_with_positions_that_are_only_partly_solved(interpreted, monkeypatch):
    """On so small a budget, a position of Go is known to be won only if passing wins at once."""
    monkeypatch.setattr(Go, "max_nodes", 20_000)
    found = arena.examine("go:size=4", first_move, positions=8)
    assert 0 < found.unjudged == found.asked - found.judged
    assert (found.missed_wins > 0, found.horizon, found.horizon_at_least) == (True, None, 0)


@pytest.mark.exhaustive
def test_random_go_has_no_accuracy_and_no_horizon_to_its_name():
    found = arena.examine("go", "random")
    assert (found.blunders, found.accuracy) == (found.asked - found.unjudged, 0)
    assert (found.missed_wins > 0, found.horizon, found.horizon_at_least) == (True, None, 0)


def test_epd_answers_are_used(write, interpreted):
    start = "rnbqkbnr/pppppppp/8/8/8/8/PPPPPPPP/RNBQKBNR w KQkq -"
    file = write("suite.epd", f'{BACK_RANK} bm Ra8#; id "a";\n{start} am f3;\n{start} bm e4 d4;')
    moves = {BACK_RANK[:3]: "a1a2", start[:3]: "g1f3"}
    found = arena.examine("chess", lambda p, c: moves[p.text[:3]], file=file, max_nodes=500)
    assert (found.asked, found.blunders, found.missed_wins, found.horizon) == (3, 2, 1, 0)
    assert [(e.depth, sorted(e.better)) for e in found.examples] == [
        (1, ["a1a8"]),
        (None, ["d2d4", "e2e4"]),
    ]
    with pytest.raises(arena.InputError, match=r"bad\.epd:1"):
        arena.examine("chess", "random", file=write("bad.epd", f"{start} bm Qh5;"))


@pytest.mark.needs("reference")
@pytest.mark.parametrize(
    ("game", "name"),
    [("connect-four", "connect-four/end-easy.txt"), ("othello", "othello/fforum-1-19.obf")],
)
def test_a_perfect_agent_passes_a_published_suite(game, name):
    perfect, weak = (
        arena.examine(game, agent, file=reference_file(name), positions=8)
        for agent in ("minimax", "random")
    )
    assert (perfect.asked, perfect.accuracy, perfect.unjudged, weak.blunders > 0) == (8, 1, 0, True)


@pytest.mark.slow
def test_a_class_gets_a_row_each_and_a_broken_file_costs_only_itself(tmp_path, write):
    write("c/a.py", (ROOT / "agents/submissions/negamax.py").read_text())
    write("c/b.py", "def choose(:")
    write("c/c.py", "def choose(p, c): return p.legal_moves()[0] if p.history else 1 / 0")
    done = command("examine", "mnk:rows=1,columns=3,k=2", tmp_path / "c/*.py", "--json")
    rows = [json.loads(line) for line in done.stdout.splitlines()]
    assert [(r["agent"], r["forfeits"]) for r in rows] == [("a", 0), ("b", 1 + 3 + 6), ("c", 1)]
    assert (done.returncode, rows[0]["accuracy"]) == (0, 1)
    assert "ZeroDivisionError" in rows[2]["first_forfeit"]["cause"]


@pytest.mark.slow
@pytest.mark.parametrize("memory", ["vars(choose)", "os.environ", "vars(__import__('yaml'))"])
def test_no_question_is_remembered_in_the_next(memory, write):
    """The first memory can be put back in the same process, and the others cannot."""
    text = f"""
        import os

        def choose(position, context):
            assert "ASKED" not in {memory}
            {memory}["ASKED"] = "yes"
            return position.legal_moves()[0]
    """
    found = arena.examine("mnk:rows=1,columns=3,k=2", write("a.py", text))
    assert (found.asked, found.forfeits) == (1 + 3 + 6, 0)


@pytest.mark.slow
@pytest.mark.parametrize("body", ["while True: print('x' * 999)", "import os; os._exit(1)"])
def test_an_agent_that_floods_or_dies_is_given_up(body, write, monkeypatch):
    monkeypatch.setattr("arena.analysis.asking.MOST_SECONDS_LOST", 0)
    found = arena.examine("tic-tac-toe", write("a.py", f"def choose(p, c):\n {body}"), watchdog=0.3)
    assert (found.forfeits, found.blunders, found.accuracy) == (4520, 0, 0)
    assert 4510 < found.abandoned == 4520 - found.judged < 4520
    assert found.timeouts == (4520 if "while" in body else 0)


@pytest.mark.slow
def test_the_command_draws_a_blunder_and_its_json_mirrors_python():
    shown = " ".join(command("examine", "tic-tac-toe", blind(3)).stdout.split())
    assert ("sees 3 plies" in shown, "loss in 4" in shown, "[X]" in shown) == (True, True, True)
    found = asdict(arena.examine("tic-tac-toe", blind(3)))
    about = {"agent": blind(3), "convention": None}
    assert json_of("examine", "tic-tac-toe", blind(3)) == about | found
