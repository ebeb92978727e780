"""Getting a move from a running agent, and checking it. The referee and all analysis use this."""

from time import perf_counter

from arena.core.agent import Agent, ForfeitError, Turn
from arena.core.decision import LONGEST_TEXT, Decision, MoveScore, MoveScores, checked_text
from arena.core.errors import InputError, Unavailable, printable
from arena.core.limits import NO_LIMITS
from arena.core.position import Position, canonical_move, position_after, why_illegal
from arena.core.record import MoveReport, Termination
from arena.processes.clocks import COLD_SEARCHES, PAUSES, SHORTEST_PAUSE

MOST_TEXT_IN_A_GAME = 5_000_000
"""How many characters an agent may report in a game, before each further text is cut short."""
SHORT_TEXT = 500
SHORTEST_WAIT = 0.001
"""A move of fewer seconds than this cannot have waited for the compiler."""


def ask(
    agent: Agent, position: Position, turn: Turn, margin: float = NO_LIMITS.margin
) -> tuple[Decision, Position]:
    """Ask the agent for a move. Return its decision, and the position after the move.

    The move comes back in the game's standard notation. The time and nodes that it took are added
    to `turn`, which holds the agent's clock and totals, and so is whatever else the agent reported,
    even if it forfeits. `ForfeitError` is raised if the agent fails, resigns, makes an illegal
    move, or overruns its clock by more than `margin` seconds. The caller must then pass that error
    to `Agent.forfeited`. Time that a search spent waiting for the compiler is not counted.
    """
    turn.times_asked += 1
    turn.began = perf_counter()
    try:
        decision = agent.choose(position, turn)
    except (ForfeitError, Unavailable):
        _keep_report(agent.take_report(turn), position, turn)
        raise
    finally:
        used = perf_counter() - turn.began
        if used > SHORTEST_WAIT:
            used = max(0.0, used - COLD_SEARCHES.waited_since(turn.began))
        turn.seconds_used = used
        turn.total_seconds += used
    if nodes := decision.nodes:
        turn.total_nodes += nodes
    if decision.extras or decision.text:
        _keep_report(decision, position, turn)
    if turn.clock:
        _run_clock(agent, turn, margin)
    if after := position_after(position, decision.move):
        return decision, after
    move = spelled_move(position, decision.move)
    return decision._replace(move=move), position.play(move)


def ask_for_scores(agent: Agent, position: Position, turn: Turn) -> MoveScores:
    """Return the agent's score for every legal move, and the moves that it thinks best.

    An agent that cannot score moves is asked for a move instead, and the scores are left empty.
    """
    if scores := agent.score_moves(position, turn):
        return scores
    decision, _ = ask(agent, position, turn)
    best = agent.choices(position) or [decision.move]
    moves = [MoveScore(move) for move in position.legal_moves()]
    return MoveScores(position.player, best, moves, decision.nodes, turn.seconds_used)


def spelled_move(position: Position, move: str) -> str:
    """Return an agent's move in the game's standard notation. Raise `ForfeitError` if illegal."""
    try:
        return canonical_move(position, move)
    except InputError:
        shown = printable(move, 80) or '""'
        detail = f"{shown} ({why_illegal(position, move)})"
        raise ForfeitError(Termination.ILLEGAL_MOVE, detail) from None


def _keep_report(decision: Decision, position: Position, turn: Turn) -> None:
    """Add to `turn` the further numbers and the text that came with a decision, if any did."""
    text = None
    if decision.text:
        has_room = sum(len(each.text or "") for each in turn.reports) < MOST_TEXT_IN_A_GAME
        text = checked_text(decision.text, LONGEST_TEXT if has_room else SHORT_TEXT)
    if decision.extras or text:
        ply = len(position.history) + 1
        turn.reports += (MoveReport(ply, position.player, decision.extras or {}, text),)


def _run_clock(agent: Agent, turn: Turn, margin: float) -> None:
    """Take the latest move's time off the agent's clock, or raise `ForfeitError` if it overran.

    Any time for which the whole machine was paused is not counted.
    """
    if turn.seconds_used > SHORTEST_PAUSE:
        paused = PAUSES.since(turn.began)
        turn.seconds_used -= paused
        turn.total_seconds -= paused
    if turn.seconds_used > (turn.seconds or 0.0) + margin and not agent.keeps_time:
        raise ForfeitError.out_of_time()
    turn.spend(turn.seconds_used)
