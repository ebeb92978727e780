"""A user's heuristic gives Python's answers, whether it compiles or not."""

import contextlib
import random
import shutil
from functools import partial
from pathlib import Path

import numpy as np
import pytest

import arena
from arena.agents.launch import launch
from arena.core.agent import ForfeitError, Turn
from arena.core.cache_folder import cache_folder
from arena.core.limits import Limits
from arena.core.position import game_of, state_of
from tests.helpers import REPEATABLE, command, game_param, spec_for
from tests.search import array_heuristics

pytestmark = pytest.mark.slow
STYLES = array_heuristics.__file__
START = arena.position("connect-four")


def positions(start, games=2):
    rng = random.Random(7)
    for _ in range(games):
        position = start
        while position.outcome is None and len(position.history) < 150:
            yield position
            position = position.play(rng.choice(position.legal_moves()))


@contextlib.contextmanager
def started(heuristic, start=START, hosted=False, **options):
    """Starting a host takes longer than compiling, so only the tests of forfeits have one."""
    written = {"type": "minimax", "depth": 2, "heuristic": heuristic, "board": "array", **options}
    spec, game = spec_for(start, written), game_of(start)
    with launch(spec, game, Limits()) if hosted else spec.make_agent(game, Limits()) as agent:
        agent.start()
        agent.begin_game(0)
        yield agent


@pytest.mark.parametrize(
    ("name", "weights"),
    [
        ("windows", {"three": 7.5}),
        ("diagonals", {}),
        ("numpy_calls", {}),
        ("rounding", {}),
        ("constants", {}),
        ("keywords", {"three": 2}),
        ("whole_weight", {"three": 0.5, "column": 2}),
        ("local_dict", {}),
        ("scribbles", {}),
        ("masked", {}),
        ("sometimes_huge", {}),
        ("flipped", {}),
        ("plain_dtypes", {}),
        ("dict_items", {}),
        ("settings_object", {}),
        ("along_axes", {}),
        ("tuple_and_list", {}),
        ("tuples_beside_lists", {}),
        ("line_by_line", {}),
        ("features_by_name", {}),
        ("streaks", {}),
        ("kaggle_grid", {}),
        ("names_used_twice", {}),
    ],
)
def test_common_styles_compile_to_the_scores_of_python(name, weights):
    function = getattr(array_heuristics, name)
    with started(f"{STYLES}:{name}", depth=1, weights=weights) as agent:
        assert agent.preparation.remark == f"array_heuristics.py:{name} compiled"
        assert agent.warnings() == []
        for position in positions(START):
            for move in agent.score_moves(position, Turn(0)).moves:
                if (child := position.play(move.move)).outcome is None:
                    board = np.array(child.grid(0, 1, 2))
                    assert move.score == float(function(board, position.player + 1, **weights))


@pytest.mark.parametrize(
    ("game", "codes"),
    [
        ("connect-four:rows=5,columns=8", ".XO"),
        ("mnk:rows=8,columns=8,k=6", ".XO"),
        ("othello", ".XO"),
        ("othello:size=6", ".XO"),
        ("checkers", ".bwBW"),
        ("chess", ".PpNnBbRrQqKk"),
        ("go:size=5", ".XO"),
        ("go:size=13", ".XO"),
    ],
)
def test_the_cells_are_the_board_in_the_codes_of_the_manual(game, codes):
    for position in positions(arena.position(game)):
        rules = game_of(position).rules
        cells = np.full(rules.board_shape(), -1)
        rules.write_cells(state_of(position), cells.reshape(-1))
        assert tuple("".join(codes[cell] for cell in row) for row in cells) == position.board


@pytest.mark.parametrize(
    ("body", "line", "words"),
    [
        ("return random.random()", 5, "another answer each time"),
        ("return np.random.rand()", 5, "another answer each time"),
        ("global N; N += 1; return N", 5, "changes a global"),
        ("COUNTS[0] += 1; return COUNTS[0]", 5, "Keep nothing between calls"),
        ("return helper(board)", 7, "list(window).count"),
        ("return max(*board[5])", 5, "Name each argument"),
        ("print(f'{piece}'); return 0", 5, "Remove the print"),
        ("return score(board, piece)", 4, "calls itself"),
        ("return set(board[5]).pop()", 5, "the order of a set"),
        ("return list(set(board[5]))[0]", 5, "the order of a set"),
        ("return (board[5, 3] > 0) - (board[5, 2] > 0)", 5, "no sub for a NumPy boolean"),
        ("try: return 1\n    except: return 0", 5, "it uses try"),
        ("return np.std(board)", 5, "std is not among the functions that compile"),
        ("return board.astype(np.float32).sum()", 5, "this dtype does not compile"),
        ("row = COUNTS if piece == 1 else [0]; row[0] = 1; return 0", 5, "of its module"),
        ("cells = (c for c in board[5]); return sum(cells) + sum(cells)", 5, "generator twice"),
        ("return 10**18 * (10 + piece)", 5, "can be written as a float"),
        ("return (board[:, 1:] * 0.1 + 0.1)[:, 1:].sum()", 5, "depends on NumPy's order"),
    ],
)
def test_what_does_not_compile_is_told_by_line_with_a_remedy(write, body, line, words):
    text = f"import random\nimport numpy as np\nN, COUNTS = 0, [0]\ndef score(board, piece):\n    {body}\ndef helper(board):\n    return board[5].count(1)\n"  # noqa: E501
    with started(write("mine.py", text) + ":score") as agent:
        (warning,) = agent.warnings()
    assert f"mine.py, line {line}" in warning
    assert words in warning


@pytest.mark.parametrize(
    ("fault", "said"),
    [
        ("return board[6, 0]", "IndexError: index 6 is out of bounds"),
        ("return spare", "UnboundLocalError"),
        ("return 10 ** (400 * piece)", "not a finite number"),
        ("return math.nan", "returned nan"),
        ("raise ValueError(f'piece {piece}')", "ValueError: piece 1 (mine.py, line 5)"),
        ("for _ in range(10**18): piece = -piece", "watchdog"),
        ("while board[0, 0]: pass", "watchdog"),
    ],
)
def test_a_fault_in_compiled_code_is_the_forfeit_that_python_gives(write, fault, said):
    text = f"import math\ndef score(board, piece):\n    if piece == 2: spare = 1\n    if board[0, 0]:\n        {fault}\n    return 0"  # noqa: E501
    with started(write("mine.py", text) + ":score", hosted=said == "watchdog") as agent:
        assert agent.preparation.remark.endswith("compiled")
        agent.choose(START, Turn(0))
        agent.limits = Limits(watchdog=0.5)
        with pytest.raises(ForfeitError) as forfeit:
            agent.choose(arena.position("connect-four", "111111"), Turn(0))
    assert said in forfeit.value.detail


def test_a_function_of_an_array_that_is_given_a_position_gets_its_remedy(write):
    source = write("mine.py", "def score(board, piece): return board[5][3]")
    with started(source, board=None) as agent, pytest.raises(ForfeitError) as forfeit:
        agent.choose(START, Turn(0))
    assert forfeit.value.detail.endswith('"board: array" (on the command line, ",board=array")')


def test_games_and_nodes_are_the_same_compiled_fallen_back_or_interpreted(write, monkeypatch):
    text = (
        "def score(board, piece):\n    {}\n    return sum(board[:, 3] == piece) - board[5, 1] / 3"
    )

    def games(first_line):
        heuristic = write("mine.py", text.format(first_line)) + ":score"
        mine = {"name": "mine", "type": "minimax", "nodes": 300, "board": "array"}
        agents = [mine | {"heuristic": heuristic}, "minimax:depth=2"]
        config = {"game": "connect-four", "games_per_pair": 2, "agents": agents}
        return arena.run(config, workers=1).games[REPEATABLE]

    compiled, fallen_back = games("pass"), games("import math")
    monkeypatch.setenv("ARENA_JIT", "0")
    assert games("pass").equals(compiled)
    assert fallen_back.drop(columns="game_id").equals(compiled.drop(columns="game_id"))


@pytest.fixture
def no_heuristic_cached(tmp_path, monkeypatch):
    """A cache that holds the compiled searches, and none of the heuristics."""
    with started(f"{STYLES}:windows"):
        shutil.copytree(
            cache_folder(),
            tmp_path / "cache",
            ignore=shutil.ignore_patterns("heuristic-*"),
        )
    monkeypatch.setenv("ARENA_CACHE", str(tmp_path / "cache"))


def test_a_script_with_helpers_beside_it_compiles_once_for_all_weights(
    write, tmp_path, no_heuristic_cached
):
    shutil.copy(STYLES, tmp_path / "helpers.py")
    script = """
        import pygame
        import helpers
        from helpers import has_four

        def score(board, piece, three=5):
            return -1000 if has_four(board, 3 - piece) else three * helpers.TABLE[1][piece]

        pygame.init()
        while True:
            pygame.display.update()
    """
    write("game.py", script)

    def check(weights):
        agent = f"{{type: greedy, heuristic: 'game.py:score', board: array, weights: {weights}}}"
        done = command("check", write("c.yaml", f"game: connect-four\nagents: [{agent}, random]"))
        assert "game.py:score compiled" in " ".join(done.stdout.split())
        return "Compiling the heuristic" in done.stderr

    assert [check("{}"), check("{three: 6}"), check("{three: 0.25}")] == [True, False, False]
    write("helpers.py", Path(STYLES).read_text().replace("% 5", "% 4"))
    assert check("{}")


def test_weights_reach_a_function_of_the_position(write):
    path = write("mine.py", "def score(position, player, worth=1): return worth")
    with started(f"{path}:score", board=None, weights={"worth": 2.5}) as agent:
        assert agent.choose(START, Turn(0)).score == 2.5


@pytest.mark.parametrize(
    ("game", "options", "said"),
    [
        ("connect-four", "heuristic: 'mine.py:f', weights: {tree: 1}", 'Did you mean "three"?'),
        ("connect-four", "heuristic: 'mine.py:f', weights: {three: many}", "number"),
        ("connect-four", "heuristic: threats", "mine.py:score"),
        game_param("openspiel:id=nim", "heuristic: 'mine.py:f'", "score(position, player)"),
    ],
)
def test_bad_options_are_refused_with_a_remedy(write, game, options, said):
    write("mine.py", "def f(board, piece, three=1): return three")
    agents = f"[{{type: greedy, board: array, {options}}}, random]"
    config = write("c.yaml", f"game: '{game}'\nagents: {agents}")
    done = command("run", config, "--out", Path(config).parent / "out")
    assert done.returncode == 2
    assert said in " ".join(done.stderr.split())


def test_a_function_with_no_text_is_interpreted():
    names = {"WORTH": [1, 2, 3, 4, 3, 2, 1]}
    exec("def f(board, piece): return sum([WORTH[c] * board[5, c] for c in range(7)])", names)
    with started(names["f"], depth=1) as agent:
        assert "Define it in a file or a notebook" in agent.warnings()[0]
        assert agent.choose(START, Turn(0))[::3] == ("4", 4)


def test_an_index_is_checked_whatever_numba_is_told(write, monkeypatch):
    monkeypatch.setenv("NUMBA_BOUNDSCHECK", "0")
    path = write("mine.py", "def score(board, piece): return board[6][3] if board[0, 0] else 0")
    with started(f"{path}:score") as agent, pytest.raises(ForfeitError) as forfeit:
        assert agent.preparation.remark.endswith("compiled")
        agent.choose(arena.position("connect-four", "111111"), Turn(0))
    assert "IndexError" in forfeit.value.detail


@pytest.mark.parametrize(
    "game",
    [
        "connect-four",
        *(
            pytest.param(game, marks=pytest.mark.exhaustive)
            for game in ("tic-tac-toe", "othello", "checkers", "chess", "go")
        ),
    ],
)
def test_the_search_of_each_game_gives_the_function_its_board(write, game):
    path = write("mine.py", "def score(board, piece): return (board > 0).sum() + piece / 4")
    with started(f"{path}:score", start := arena.position(game), depth=1) as agent:
        assert agent.preparation.remark.endswith("compiled")
        decision = agent.choose(start, Turn(0))
    pieces = "".join(start.play(decision.move).board).replace(".", "")
    assert decision.score == len(pieces) + 0.25


def test_a_partial_compiles_with_its_keywords_as_weights():
    def score(board, piece, worth=1, extra=0):
        return worth + extra

    with started(partial(score, worth=2, extra=9), weights={"extra": 0.5}) as agent:
        assert agent.preparation.remark == "score compiled"
        assert agent.choose(START, Turn(0)).score == 2.5


def test_a_class_plays_by_its_score_method(write):
    path = write("mine.py", "class Mine:\n    def score(self, board, piece): return board.size")
    with started(f"{path}:Mine") as agent:
        assert "outside any class" in agent.warnings()[0]
        assert agent.choose(START, Turn(0)).score == 42


def test_an_edit_to_a_settings_object_is_compiled_again(write):
    text = "class C:\n    worth = {}\nc = C()\ndef score(board, piece): return c.worth"
    for worth in (1, 2):
        with started(write("mine.py", text.format(worth)) + ":score") as agent:
            assert agent.preparation.remark.endswith("compiled")
            assert agent.choose(START, Turn(0)).score == worth


def test_two_tries_at_compiling_give_one_notice(write, no_heuristic_cached):
    write("mine.py", "def score(board, piece, worth=1): return 2**62 * (worth + piece)")
    agent = "{type: greedy, heuristic: 'mine.py:score', board: array}"
    done = command("check", write("c.yaml", f"game: connect-four\nagents: [{agent}, random]"))
    assert done.stderr.count("Compiling the heuristic score.") == 1
