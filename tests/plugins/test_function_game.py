"""A game that a user has written as plain functions: loading it, its notation, and its uses."""

import pickle
from pathlib import Path
from random import Random

import pytest

import arena
from arena.api.arguments import argument, game_argument
from arena.config.games import read_built_in_game
from arena.config.tournaments import read_config
from arena.interchange.position_files import read_position_file
from tests.helpers import command, json_of, repeatable, spec_for
from tests.plugins.function_games import NOUGHTS, RACE, TAKE_AWAY, line_of, spoiled

pytestmark = pytest.mark.usefixtures("interpreted")

LISTS = "[[0] * size for _ in range(size)]"


@pytest.fixture
def noughts(write):
    return write("noughts.py", NOUGHTS)


@pytest.fixture
def take_away(write):
    return write("take.py", TAKE_AWAY)


def random_positions(game, games):
    rng = Random(0)
    for _ in range(games):
        position = arena.position(game)
        while not position.outcome:
            position = position.play(rng.choice(position.legal_moves()))
            yield position


@pytest.mark.parametrize(
    "board",
    [
        LISTS,
        "[[0] * size] * size",
        "np.zeros((size, size))",
        "np.zeros((size, size), np.int8)",
        "np.zeros((size, size), np.uint64).T",
    ],
)
def test_tic_tac_toe_on_any_kind_of_board_is_the_built_in_game(write, board):
    game = write("noughts.py", "import numpy as np\n" + spoiled(NOUGHTS, LISTS, board))
    for ours in random_positions(game, 10):
        theirs = arena.position("tic-tac-toe", ours.history)
        assert (ours.board, ours.outcome) == (theirs.board, theirs.outcome)
        assert ours.legal_moves() == theirs.legal_moves()
        assert ours.grid(0, mine=1, theirs=-1) == theirs.grid(0, mine=1, theirs=-1)


def test_a_file_and_its_options_may_be_given_in_any_of_these_ways(take_away):
    for spec in (
        f"{take_away}:stones=8",
        f"python:source={take_away},options.stones=8",
        {"name": "python", "source": Path(take_away), "options": {"stones": 8}},
    ):
        assert arena.position(spec) == arena.position(f"{take_away}:stones=8")
        assert arena.position(spec).grid() == [[8]]
    assert arena.position(Path(take_away)).state == [10]


def test_take_away_is_lost_at_the_multiples_that_theory_gives(take_away):
    for stones in range(1, 10):
        solution = arena.solve(f"{take_away}:stones={stones}")
        assert solution.value == ("win" if stones % 4 else "loss")
        assert solution.value == "loss" or solution.best == str(stones % 4)


@pytest.mark.parametrize("holder", ["MOST", "settings.MOST"])
def test_two_games_from_one_file_keep_their_own_globals(write, holder):
    write("settings.py", "")
    text = TAKE_AWAY.replace("MOST = ", f"{holder} = ").replace("MOST)", f"{holder})")
    game = write("take.py", "import settings\n" + text)
    two, five = arena.position(f"{game}:most=2"), arena.position(f"{game}:most=5")
    assert (two.legal_moves(), five.legal_moves()) == ([*"12"], [*"12345"])


def test_a_position_gives_an_agent_a_board_of_its_own(write):
    text = "import numpy as np\n" + spoiled(NOUGHTS, LISTS, "np.zeros((3, 3), np.int8)")
    position = arena.position(write("noughts.py", text), "b1")
    position.state[:] = 2
    assert (position.state.dtype.name, position.state[0].tolist()) == ("int8", [0, 1, 0])
    assert pickle.loads(pickle.dumps(position)) == position


@pytest.mark.parametrize(
    ("move", "name"),
    [
        ("np.int64(-1)", "-1"),
        ("(0, 27)", "ab1"),
        ("(1, 0, 0, 2)", "a2c1"),
        ("(-1, -1)", "-1:-1"),
        ("(1, 2, 3)", "1:2:3"),
        ("()", "pass"),
        ("10**20", "100000000000000000000"),
    ],
)
def test_a_move_has_a_default_name_and_reaches_play_as_it_was_given(write, move, name):
    text = f"""
        import numpy as np
        def start(): return [[0] * 30, [0] * 30]
        def moves(board, player): yield {move}
        def play(board, player, move):
            board[0][0] = int(move == {move})
            return 2
        def winner(board, player): return board[0][0] or None
    """
    start = arena.position(write("g.py", text))
    assert start.legal_moves() == [name]
    assert start.play(name.upper()).outcome.winner == 0


def test_moves_take_the_names_that_move_text_gives(write):
    names = "def move_text(board, move, player): return f'{player}.Take{move}of{board[0]}'"
    game = write("take.py", TAKE_AWAY + names)
    assert arena.position(game, "1.take3of10, 2.Take1of7").history == ("1.Take3of10", "2.Take1of7")
    assert arena.position(write("race.py", RACE), "A1-C1").history == ("a1c1",)


def test_a_position_is_its_rows_and_its_mover(noughts):
    position = arena.position(noughts, "b2 c1")
    assert position.text == "0,0,2/0,1,0/0,0,0 1"
    assert arena.position(noughts, " 0, 0, 2 / 0, 1, 0 / 0, 0, 0  1 ") == position
    assert arena.position(noughts, "a1 a2 b1 b2 c1").text == "1,1,1/2,2,0/0,0,0 2 1-0"


@pytest.mark.parametrize("text", [NOUGHTS, TAKE_AWAY, RACE], ids=["noughts", "take-away", "race"])
def test_the_text_of_every_position_reads_back_as_that_position(write, text):
    game = write("g.py", text)
    for position in random_positions(game, 5):
        again = arena.position(game, position.text)
        assert (again, again.outcome) == (position, position.outcome)


@pytest.mark.parametrize("text", [NOUGHTS, RACE], ids=["noughts", "race"])
def test_a_finished_game_typed_with_no_result_is_never_taken_to_be_in_play(write, text):
    game, judged = write("g.py", text), 0
    for position in filter(lambda each: each.outcome, random_positions(game, 25)):
        try:
            typed = arena.position(game, position.text.rpartition(" ")[0])
        except arena.InputError as error:
            assert "needs the last move" in str(error)
        else:
            assert typed.outcome == position.outcome
            judged += 1
    assert judged


def test_a_typed_position_that_no_move_is_found_for_is_in_play_with_a_warning(write, capsys):
    text = spoiled(TAKE_AWAY, "winner(board, player)", "winner(board, player, last)")
    assert arena.position(write("unused.py", text), "0 2").outcome.winner == 0
    assert not capsys.readouterr().err
    game = write("used.py", spoiled(text, "board[0] == 0", "last and board[0] == 0"))
    assert arena.position(game, "7 2").outcome is None
    assert "taken to be in play" in capsys.readouterr().err
    with pytest.raises(arena.InputError, match="no legal move"):
        arena.position(game, "0 2")
    assert arena.position(game, "0 2 1-0").outcome.winner == 0


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("4,4,0/4,4,0", "the player to move, 1 or 2"),
        ("4,4,0/4,4,0 0", "the player to move, 1 or 2"),
        ("4,4,0/4,4 1", "2 rows from the top, each of 3 numbers"),
        ("4,x,0/4,4,0 1", "is not a position"),
        (f"4,{2**63},0/4,4,0 1", "cannot hold"),
        ("4,4,0/4,4,0 1 0-1", 'its result is "\\*"'),
    ],
)
def test_a_wrong_position_is_refused(text, message):
    with pytest.raises(arena.InputError, match=message):
        arena.position("kalah:pits=2", text)


def test_a_page_cannot_name_a_file(noughts):
    for spec in (noughts, f"{noughts}:size=3", f"python:source={noughts}"):
        with pytest.raises(arena.InputError):
            read_built_in_game(argument("game", spec))


def test_the_id_covers_the_file_its_imports_and_its_options_but_not_its_place(write):
    def definition(folder, text="", helper="", options=""):
        write(f"{folder}/helper.py", helper)
        game = write(f"{folder}/take.py", f"import helper\n{TAKE_AWAY}{text}")
        return repr(game_argument(game + options).definition())

    assert definition("a") == definition("b")
    changed = definition("c", "#"), definition("d", helper="#"), definition("e", options=":most=2")
    assert len({definition("a"), *changed}) == 4


@pytest.mark.parametrize("jit", ["0", pytest.param("wait", marks=pytest.mark.slow)])
def test_score_is_the_default_heuristic_and_its_keywords_are_weights(noughts, monkeypatch, jit):
    monkeypatch.setenv("ARENA_JIT", jit)

    def scores(weights):
        found = arena.analyze(noughts, agent={"type": "greedy", "weights": weights})
        return {each.move: each.score for each in found.moves if each.score}

    assert scores({}) == {"b2": 3, "a1": 1}
    assert scores({"Corner": 2.5}) == {"b2": 3, "a1": 2.5}
    assert scores({"centre": 0}) == {"a1": 1}
    with pytest.raises(arena.InputError, match='Did you mean "centre"'):
        spec_for(arena.position(noughts), "greedy:weights.center=1")


def test_tuning_starts_from_a_weights_default(noughts):
    agents = [{"name": "mine", "type": "greedy"}, "random"]
    tune = {"agent": "mine", "ranges": {"weights.centre": [-5, 5]}}
    config = read_config({"game": noughts, "agents": agents, "tune": tune}, {})
    assert config.tune.ranges["weights.centre"].start == 3


def test_verify_finds_minimax_perfect_and_the_first_seat_won(take_away):
    seats = arena.verify(take_away, "minimax").seats
    assert (seats.first.never_loses, seats.second.never_loses) == (True, False)


def test_a_file_of_positions_is_not_read_as_moves_with_scores(write):
    texts = ["1,0/2,0 1", "2,0/1,3 2"]
    path = Path(write("p.txt", "\n".join(texts)))
    read = read_position_file(path, game_argument("kalah:pits=1"))
    assert [(line.score, position.text) for line, position in read] == [(None, t) for t in texts]


AGENT = """
def choose(position, context):
    board = position.state
    assert board == position.grid(0, 1, 2)
    return next(position.move_at(r, c) for r in range(3) for c in range(3) if not board[r][c])
"""


@pytest.mark.slow
def test_a_run_is_the_same_on_two_workers_and_is_read_without_its_file(tmp_path, write, noughts):
    own = {"type": "greedy", "board": "array", "heuristic": write("h.py", NOUGHTS) + ":score"}
    config = {
        "game": noughts,
        "agents": [write("first.py", AGENT), "minimax:depth=2", own],
        "openings": ["0,0,0/0,1,0/0,0,0 2", "a1 c3"],
        "games_per_pair": 4,
    }
    one = arena.run(config, tmp_path / "out", workers=1)
    assert set(one.games.termination) == {"rules"}
    assert repeatable(arena.run(config, workers=2)) == repeatable(one)
    assert json_of("explain", tmp_path / "out")["losses"]
    Path(noughts).unlink()
    assert len(json_of("report", tmp_path / "out")["standings"]) == 3
    assert "noughts.py" in command("explain", tmp_path / "out").stderr


@pytest.mark.slow
def test_check_says_whether_the_game_compiled_and_where_it_did_not(tmp_path, write, monkeypatch):
    def check(text):
        write("take.py", text)
        return json_of(
            "check", write("t.yaml", "game: take.py\nagents: [random, {type: random, name: other}]")
        )

    assert check(TAKE_AWAY)["game_compiled"] is False
    assert "has no score()" in command("check", tmp_path / "t.yaml").stdout
    monkeypatch.delenv("ARENA_JIT")
    found = check(TAKE_AWAY)
    assert (found["game_compiled"], found["warnings"]) == (True, [])
    for text in (
        spoiled(TAKE_AWAY, "-= move", "-= eval(str(move))"),
        TAKE_AWAY + "def score(board, piece): return eval('1')",
    ):
        found = check(text)
        (warning,) = found["warnings"]
        assert found["game_compiled"] is False
        assert f"take.py, line {line_of(text, 'eval')}" in warning


PILES = """
def start(): return [[3, 4, 5]]
def moves(board, player): return [(i, n) for i in range(3) for n in range(1, board[0][i] + 1)]
def play(board, player, move):
    board[0][move[0]] -= move[1]
    return 3 - player
def winner(board, player): return None if sum(board[0]) else 3 - player
"""


@pytest.mark.slow
def test_check_warns_if_only_some_pairs_are_named_as_cells(write, noughts):
    done = command("check", write("piles.py", PILES))
    said = " ".join((done.stdout + done.stderr).split())
    assert "(0, 1) is b1, as if it were a row and a column, but (0, 3) is 0:3" in said
    assert "move_text(board, move)" in said
    assert "cells(board, move)" in said
    named = PILES + "def move_text(board, move): return f'{move[1]}from{move[0]}'"
    passing = spoiled(NOUGHTS, "return found", "return [*found, (-1, -1)]")
    for game in (noughts, write("named.py", named), write("passing.py", passing)):
        assert game_argument(game).notation_warnings(200) == []
