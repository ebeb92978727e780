"""The referee: the one path by which any game is played."""

import sys
from collections.abc import Sequence
from time import perf_counter

from arena.core.adjudication import Adjudicator
from arena.core.agent import Agent, ForfeitError, Turn, VoidGameError
from arena.core.errors import InputError, Unavailable, printable
from arena.core.limits import NO_LIMITS, Clock, Limits
from arena.core.position import Position, ending_of, game_of, mover_of, start_text, state_of
from arena.core.record import GameRecord, Result, Termination, pack_figures
from arena.processes.pauses import PAUSES, SHORTEST_PAUSE

MICROSECOND = 1e-6


def play_game(
    opening: Position,
    agents: Sequence[Agent],
    seeds: Sequence[int],
    limits: Limits = NO_LIMITS,
    clocks: Sequence[Clock | None] | None = None,
) -> GameRecord:
    """Play on from `opening`. `agents`, `seeds` and `clocks` are by player: 0, then 1.

    Without `clocks`, each has the clock of `limits`. Raises `VoidGameError`.
    """
    first_clock, second_clock = clocks or (limits.clock, limits.clock)
    turns = Turn(seeds[0], first_clock), Turn(seeds[1], second_clock)
    if first_clock or second_clock:
        turns[1].opponent, turns[0].opponent = turns
    move_limit = limits.move_limit or game_of(opening).move_limit or sys.maxsize
    adjudicator = Adjudicator(limits.adjudication, opening) if limits.adjudication else None
    verdict = None
    seconds, asked = [0.0, 0.0], [0, 0]
    nodes = [0 if agents[0].counts_nodes else None, 0 if agents[1].counts_nodes else None]
    figures: list[object] = []
    position, player = opening, 0
    plies = opening_plies = len(opening.history)
    try:
        for player in (0, 1):
            agents[player].begin_game(seeds[player])
        while plies < move_limit and (mover := mover_of(position)) is not None:
            player, turn = mover, turns[mover]
            asked[player] += 1
            turn.began = perf_counter()
            try:
                move, searched, depth, score = agents[player].choose(position, turn)
            finally:
                seconds[player] += (used := perf_counter() - turn.began)
            if searched:
                nodes[player] = (nodes[player] or 0) + searched
            if turn.seconds is not None:
                if used > SHORTEST_PAUSE:
                    used -= (paused := PAUSES.since(turn.began))
                    seconds[player] -= paused
                if used > turn.seconds + limits.margin and not agents[player].keeps_time:
                    raise ForfeitError.out_of_time()
                turn.spend(used)
            try:
                position = position.play(move)
            except InputError:
                shown = printable(move, 80) or '""'
                raise ForfeitError(Termination.ILLEGAL_MOVE, shown) from None
            figures += player, int(used * 1e6), searched, depth, score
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
        flag_fell = turns[player].clock and asked[player] and termination == Termination.TIMEOUT
        if flag_fell and not game_of(position).can_still_win(state_of(position), 1 - player):
            result, detail = Result.DRAW, f"{detail}, but the opponent could not have won"

    return GameRecord(
        result,
        termination,
        detail,
        start_text(opening),
        " ".join(position.history),
        opening_plies,
        plies,
        seconds[0] // MICROSECOND / 1e6,
        seconds[1] // MICROSECOND / 1e6,
        nodes[0],
        nodes[1],
        asked[0],
        asked[1],
        pack_figures(figures),
    )
