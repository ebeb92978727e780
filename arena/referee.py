"""The referee: the one path by which any game is played."""

from collections.abc import Sequence
from time import perf_counter

from arena.core.agent import Agent, Context
from arena.core.position import Position, ending_of, start_text
from arena.core.record import GameRecord, Result, Termination


def play_game(opening: Position, agents: Sequence[Agent], seeds: Sequence[int]) -> GameRecord:
    """Play on from `opening`. `agents` and `seeds` are by player: 0, then 1."""
    contexts = [Context(seed) for seed in seeds]
    seconds, turns = [0.0, 0.0], [0, 0]
    nodes: list[int | None] = [0, 0]
    position = opening
    while (outcome := position.outcome) is None:
        player = position.player
        agent = agents[player]
        began = perf_counter()
        move = agent.choose(position, contexts[player])
        seconds[player] += perf_counter() - began
        turns[player] += 1
        nodes[player] = None if agent.nodes is None else (nodes[player] or 0) + agent.nodes
        position = position.play(move)

    history = position.history
    return GameRecord(
        Result.of(outcome.winner),
        Termination.RULES,
        ending_of(position),
        start_text(opening),
        " ".join(history),
        len(history) - sum(turns),
        len(history),
        round(seconds[0], 6),
        round(seconds[1], 6),
        nodes[0],
        nodes[1],
        turns[0],
        turns[1],
    )
