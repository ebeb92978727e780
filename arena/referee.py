"""The referee: the one path by which any game is played."""

from collections.abc import Sequence
from time import perf_counter

from arena.core.agent import Agent, Context, ForfeitError
from arena.core.errors import InputError, printable
from arena.core.position import Position, ending_of, start_text
from arena.core.record import GameRecord, Result, Termination


def play_game(opening: Position, agents: Sequence[Agent], seeds: Sequence[int]) -> GameRecord:
    """Play on from `opening`. `agents` and `seeds` are by player: 0, then 1."""
    contexts = [Context(seed) for seed in seeds]
    seconds, turns = [0.0, 0.0], [0, 0]
    nodes: list[int | None] = [0, 0]
    position, player = opening, 0
    try:
        for player, agent in enumerate(agents):
            agent.begin_game(seeds[player])
        while (outcome := position.outcome) is None:
            player = position.player
            agent = agents[player]
            turns[player] += 1
            began = perf_counter()
            move = agent.choose(position, contexts[player])
            seconds[player] += perf_counter() - began
            nodes[player] = None if agent.nodes is None else (nodes[player] or 0) + agent.nodes
            position = _after(position, move)
        result, termination, detail = (
            Result.of(outcome.winner),
            Termination.RULES,
            ending_of(position),
        )
    except ForfeitError as forfeit:
        result, termination, detail = Result.of(1 - player), forfeit.termination, forfeit.detail

    history = position.history
    return GameRecord(
        result,
        termination,
        detail,
        start_text(opening),
        " ".join(history),
        len(opening.history),
        len(history),
        round(seconds[0], 6),
        round(seconds[1], 6),
        nodes[0],
        nodes[1],
        turns[0],
        turns[1],
    )


def _after(position: Position, move: str) -> Position:
    try:
        return position.play(move)
    except InputError:
        shown = move if isinstance(move, str) and move.strip() else repr(move)
        raise ForfeitError(Termination.ILLEGAL_MOVE, printable(shown, 80)) from None
