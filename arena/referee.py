"""The referee, which plays one game between two running agents. Every game goes through it."""

import sys
from collections.abc import Sequence
from math import floor

from arena.agents.ask import ask
from arena.core.adjudication import Adjudicator
from arena.core.agent import Agent, ForfeitError, Turn, VoidGameError
from arena.core.errors import Unavailable
from arena.core.limits import NO_LIMITS, Clock, Limits
from arena.core.position import Position, ending_of, game_of, mover_of, start_text, state_of
from arena.core.record import GameRecord, Result, Termination, pack_move_stats, pack_reports

MICROSECOND = 1e-6


def play_game(
    opening: Position,
    agents: Sequence[Agent],
    seeds: Sequence[int],
    limits: Limits = NO_LIMITS,
    clocks: Sequence[Clock | None] | None = None,
) -> GameRecord:
    """Play a game on from the position `opening`, and return its record.

    `agents`, `seeds` and `clocks` each give player 0's and then player 1's. Without `clocks`, both
    players have the clock of `limits`. `VoidGameError` is raised if an agent cannot play through no
    fault of its own, as in an outage.
    """
    first_clock, second_clock = clocks or (limits.clock, limits.clock)
    first, second = turns = Turn(seeds[0], first_clock), Turn(seeds[1], second_clock)
    if first_clock or second_clock:
        first.opponent, second.opponent = second, first
    move_limit = limits.move_limit or game_of(opening).move_limit or sys.maxsize
    adjudicator = Adjudicator(limits.adjudication, opening) if limits.adjudication else None
    margin = limits.margin
    verdict = None
    move_stats: list[object] = []
    position, player = opening, 0
    moves = list(opening.history)
    plies = opening_plies = len(moves)
    try:
        for player in (0, 1):
            agents[player].begin_game(seeds[player])
        while plies < move_limit and (mover := mover_of(position)) is not None:
            player, turn = mover, turns[mover]
            decision, position = ask(agents[player], position, turn, margin)
            move, nodes, depth, score, _, _ = decision
            moves.append(move)
            move_stats += player, floor(turn.seconds_used * 1e6), nodes, depth, score
            plies += 1
            if adjudicator and (verdict := adjudicator.verdict(player, score, position)):
                break
        if verdict:
            (result, detail), termination = verdict, Termination.ADJUDICATION
        elif outcome := position.outcome:
            result, termination = Result.of(outcome.winner), Termination.RULES
            detail = ending_of(position)
        else:
            result, termination, detail = Result.DRAW, Termination.MOVE_LIMIT, f"{move_limit} plies"
    except Unavailable as error:
        void = VoidGameError(error.cause)
        void.seat = player
        raise void from None
    except ForfeitError as forfeit:
        agents[player].forfeited(forfeit)
        result, termination, detail = Result.of(1 - player), forfeit.termination, forfeit.detail
        if _is_lost_on_time(forfeit, turns[player]) and not _can_still_win(position, 1 - player):
            result, detail = Result.DRAW, f"{detail}, but the opponent could not have won"

    return GameRecord(
        result,
        termination,
        detail,
        start_text(opening),
        " ".join(moves),
        opening_plies,
        plies,
        first.total_seconds // MICROSECOND / 1e6,
        second.total_seconds // MICROSECOND / 1e6,
        first.total_nodes or (0 if agents[0].counts_nodes else None),
        second.total_nodes or (0 if agents[1].counts_nodes else None),
        first.times_asked,
        second.times_asked,
        pack_move_stats(move_stats),
        pack_reports(first.reports + second.reports) if first.reports or second.reports else None,
    )


def _is_lost_on_time(forfeit: ForfeitError, turn: Turn) -> bool:
    """Say whether a player forfeited because their clock ran out.

    An agent that hangs before it is first asked for a move does not count, as its clock never ran.
    """
    return forfeit.termination == Termination.TIMEOUT and bool(turn.clock and turn.times_asked)


def _can_still_win(position: Position, player: int) -> bool:
    """Say whether the player could win by any moves at all. In chess, a bare king cannot."""
    rules = game_of(position).match_rules
    return rules is None or rules.can_still_win(state_of(position), player)
