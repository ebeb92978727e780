"""The one way to get a move: what `ask` checks, and what it charges."""

import time

import pytest

import arena
from arena.agents.ask import ask
from arena.agents.python import FunctionAgent
from arena.core.agent import Agent, ForfeitError, Turn
from arena.core.decision import Decision
from arena.core.limits import Clock


class Says(Agent):
    def __init__(self, move, seconds=0.0):
        self.move, self.seconds = move, seconds

    def choose(self, position, turn):
        time.sleep(self.seconds)
        return Decision(self.move, nodes=7)


def test_a_move_comes_back_in_the_games_own_spelling():
    decision, after = ask(Says("Nf3"), arena.position("chess"), Turn(0))
    assert (decision, after.history) == (Decision("g1f3", nodes=7), ("g1f3",))


@pytest.mark.parametrize(("move", "detail"), [("b2", "b2"), ("", '""'), ("\x1b", "\\x1b")])
def test_an_illegal_move_is_a_forfeit_whose_work_still_counts(move, detail):
    turn = Turn(0)
    with pytest.raises(ForfeitError) as raised:
        ask(Says(move), arena.position("tic-tac-toe", "b2"), turn)
    assert raised.value.termination == "illegal_move"
    assert raised.value.detail.startswith(f"{detail} (")
    assert (turn.times_asked, turn.total_nodes) == (1, 7)


def forfeit_for(move, position):
    agent = FunctionAgent(lambda position, context: move)
    agent.begin_game(0)
    with pytest.raises(ForfeitError) as raised:
        ask(agent, position, Turn(0))
    return raised.value.detail


def test_a_move_that_is_not_text_is_told_the_legal_moves_as_text():
    detail = forfeit_for(3, arena.position("connect-four", "4 4 4 4 4 4"))
    assert detail == '3 (a move must be text, one of: "1" "2" "3" "5" "6" "7")'


def test_an_agent_that_returns_none_is_told_so():
    detail = forfeit_for(None, arena.position("tic-tac-toe"))
    assert detail.startswith("None (the agent returned None;")


@pytest.mark.parametrize(("game", "has_cells"), [("tic-tac-toe", True), ("chess", False)])
def test_a_pair_is_told_of_move_at_where_a_cell_is_a_move(game, has_cells):
    detail = forfeit_for((0, 0), arena.position(game))
    assert detail.startswith("(0, 0) (a move must be text, one of: ")
    assert ("position.move_at(row, column)" in detail) == has_cells


def test_a_move_is_charged_to_the_clock():
    turn = Turn(0, Clock(100, increment=5))
    ask(Says("b2", 0.01), arena.position("tic-tac-toe"), turn)
    assert turn.total_seconds == turn.seconds_used >= 0.01
    assert turn.seconds == pytest.approx(105 - turn.seconds_used)


def test_an_overrun_beyond_the_margin_is_a_forfeit_unless_the_agent_keeps_time():
    position, late = arena.position("tic-tac-toe"), Says("b2", 0.02)
    assert ask(late, position, Turn(0, Clock(0.001)), margin=60)[0].move == "b2"
    with pytest.raises(ForfeitError, match="out of time"):
        ask(late, position, Turn(0, Clock(0.001)), margin=0)
    late.keeps_time = True
    assert ask(late, position, Turn(0, Clock(0.001)), margin=0)[0].move == "b2"
