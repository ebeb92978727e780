from functools import partial

import pytest

import arena
from arena.agents.python import FunctionAgent
from arena.core.agent import Agent
from arena.core.decision import Decision
from arena.referee import play_game
from tests import naive
from tests.helpers import agent_for, command, json_of

PERFECT = 0, (None, None), (0.967811, 0.032189, 0), (0.777484, 0.222516, 0)
KNOWN = {
    "random": (3191, (6, 5), (0.584921, 0.126984, 0.288095), (0.288095, 0.126984, 0.584921)),
    1: (1287, (6, 5), (0.813580, 0.066138, 0.120282), (0.521693, 0.083069, 0.395238)),
    2: (467, (8, 7), (0.892416, 0.090123, 0.017460), (0.688536, 0.221164, 0.090300)),
    4: (113, (8, 7), (0.939638, 0.051543, 0.008818), (0.744209, 0.211346, 0.044444)),
    6: PERFECT,
    9: PERFECT,
    "minimax": PERFECT,
}


@pytest.mark.parametrize("agent", KNOWN)
def test_the_known_table_is_reproduced(agent):
    blunders, shortest, *chances = KNOWN[agent]
    spec = agent if isinstance(agent, str) else f"minimax:depth={agent},heuristic=zero"
    found = arena.verify("tic-tac-toe", spec)
    assert (found.exhaustive, found.blunder_positions) == (True, blunders)
    assert found.never_loses == (blunders == 0)
    for player, seat in enumerate((found.seats.first, found.seats["second"])):
        assert (seat.losing_line and len(seat.losing_line)) == shortest[player]
        assert tuple(vars(seat.vs_random).values()) == pytest.approx(chances[player], abs=1e-6)
        assert seat.optimal == seat.never_loses == (blunders == 0)


def test_a_losing_line_is_one_that_the_agent_can_really_play():
    spec = "minimax:depth=4,heuristic=zero"
    seat = arena.verify("tic-tac-toe", spec).seats.second
    position = arena.position("tic-tac-toe")
    agent = agent_for(position, spec)
    for move in seat.losing_line:
        assert position.player == 0 or move in agent.choices(position)
        position = position.play(move)
    assert position.outcome.winner == 0


def test_a_perfect_agent_in_a_lost_seat_is_still_optimal():
    found = arena.verify("mnk:rows=2,columns=3,k=2", "minimax")
    assert (found.seats.first.never_loses, found.seats.second.never_loses) == (True, False)
    assert (found.seats.second.optimal, found.seats.second.losing_ply) == (True, None)


def perfect(position, context):
    return naive.best(naive.TicTacToe("".join(position.board)), 9)[0][0]


def blind_to_one_fork(position, context):
    if position.board == ("X..", ".O.", "..X"):
        return "c1"
    return perfect(position, context)


class Script(Agent):
    def __init__(self, moves):
        self.moves = moves

    def choose(self, position, context):
        return Decision(self.moves[len(position.history)])


@pytest.mark.slow
def test_a_broken_function_is_caught_and_its_line_replays_through_the_referee():
    found = arena.verify("tic-tac-toe", blind_to_one_fork)
    seat = found.seats.second
    assert (found.never_loses, found.seats.first.never_loses) == (False, True)
    assert (seat.losing_ply, seat.losing_line[3], seat.optimal) == (4, "c1", False)
    agents = [Script(seat.losing_line), FunctionAgent(blind_to_one_fork)]
    record = play_game(arena.position("tic-tac-toe"), agents, (0, 0))
    assert (record.result, record.moves.split()) == ("first", seat.losing_line)


@pytest.mark.slow
def test_a_sound_function_is_not_called_proved():
    found = arena.verify("tic-tac-toe", perfect)
    assert (found.never_loses, found.exhaustive, found.blunder_positions) == (True, False, None)
    assert (found.seats.first.optimal, found.seats.first.vs_random) == (True, None)


@pytest.mark.parametrize(
    ("function", "cause"),
    [(lambda p, c: None, "illegal_move: None ("), (lambda p, c: 1 / 0, "crash: ZeroDivisionError")],
)
def test_a_forfeit_counts_as_a_loss(function, cause):
    seat = arena.verify("tic-tac-toe", function).seats.first
    assert (seat.never_loses, seat.losing_line) == (False, [])
    assert seat.forfeit.startswith(cause)


@pytest.mark.slow
def test_exit_codes_tell_proof_loss_and_out_of_reach_apart():
    assert json_of("verify", "tic-tac-toe", "minimax")["seats"]["first"]["losing_line"] is None
    assert not json_of("verify", "tic-tac-toe", "random", code=1)["never_loses"]
    done = command("verify", "tic-tac-toe", "minimax", "--max-positions", 5477)
    assert (done.returncode, "--max-positions" in done.stderr) == (3, True)
    with pytest.raises(arena.UnfinishedError):
        arena.verify("connect-four", perfect)


@pytest.mark.exhaustive
@pytest.mark.needs("pyspiel")
def test_a_game_with_large_states_is_given_up_within_two_gigabytes():
    resource = pytest.importorskip("resource")
    cap = partial(resource.setrlimit, resource.RLIMIT_AS, (2 << 30, 2 << 30))
    done = command("verify", "openspiel:id=go(board_size=9)", "random", preexec_fn=cap)
    assert (done.returncode, "smaller board" in done.stderr) == (3, True)
