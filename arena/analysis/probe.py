"""Verifying an agent whose choices cannot be seen, by playing every opposing line against it.

Each line is a whole game through the referee, since such an agent may remember the game so far.
"""

import math
from collections.abc import Iterator
from functools import cache
from itertools import pairwise
from typing import Any

from arena.agents.uniform import UniformAgent
from arena.analysis.graph import SMALL_GAME, GameGraph, estimated_lines, too_many_positions
from arena.analysis.recalling import Recalling
from arena.analysis.solve import Solver
from arena.analysis.verdict import Seat, Seats, Verification, Winner, losing_ply
from arena.core.agent import Agent, ForfeitError, Turn
from arena.core.decision import Decision
from arena.core.game import Game
from arena.core.limits import Limits
from arena.core.position import Position, line_to, state_of
from arena.core.record import FORFEITS, GameRecord, Result, Termination
from arena.referee import play_game

SEEDS_SAMPLED = 100


class Explorer(Agent):
    """An opponent that takes a new line in every game, until none is left."""

    def __init__(self) -> None:
        self.finished: set[tuple[str, ...]] = set()
        self.longest = math.inf
        """Lines of this many plies can teach nothing new."""

    def choose(self, position: Position, turn: Turn) -> Decision:
        if len(position.history) + 1 >= self.longest:
            raise ForfeitError(Termination.RESIGNATION, "")
        return Decision(next(self._untried(position), position.legal_moves()[0]))

    def cross_off(self, end: Position, own_seat: int) -> None:
        self.finished.add(end.history)
        for position in reversed(line_to(end)[:-1]):
            if position.player == own_seat and any(self._untried(position)):
                return
            self.finished.add(position.history)

    def _untried(self, position: Position) -> Iterator[str]:
        history = position.history
        return (move for move in position.legal_moves() if (*history, move) not in self.finished)


def probe(game: Game, agent: Agent, limits: Limits, max_positions: int) -> Verification:
    if estimated_lines(game, [0], games=20) > 1000 * max_positions:
        raise too_many_positions(game, max_positions)  # At once, rather than after hours of play.
    winner_of = _winners(game, limits)

    def examine(seat: int) -> Seat:
        recalling = Recalling(agent)
        found = _seat(game, recalling, seat, 0, winner_of, max_positions)
        if not found.never_loses or recalling.ignores_its_seed:
            return found
        # One walk tries one run of the agent's random numbers, and another run may do worse.
        seed, sampled = _worst_sampled_game(game, agent, seat, winner_of)
        if sampled is None:
            return found
        again = _seat(game, recalling, seat, seed, winner_of, max_positions, sampled)
        return again if found.optimal or not again.never_loses else found

    first, second = examine(0), examine(1)
    return Verification(first.never_loses and second.never_loses, False, None, Seats(first, second))


def _winners(game: Game, limits: Limits) -> Winner:
    """Listing a tiny game is quicker than making the search ready."""
    if game.is_tiny:
        return GameGraph(game, SMALL_GAME).winner
    return cache(Solver(game, limits.max_nodes).winner)


def _worst_sampled_game(
    game: Game, agent: Agent, seat: int, winner_of: Winner
) -> tuple[int, GameRecord | None]:
    """A seed and a game against random play in which the agent could lose, or else erred at all."""
    agents = [UniformAgent(), agent] if seat else [agent, UniformAgent()]
    worst: tuple[int, GameRecord | None] = 0, None
    for seed in range(1, SEEDS_SAMPLED + 1):
        seeds = (-seed % 2**32, seed) if seat else (seed, -seed % 2**32)
        record = play_game(Position(game, game.usual_start), agents, seeds)
        end = record.last_position(game)
        if record.termination in FORFEITS or 1 - seat in map(winner_of, line_to(end)):
            return seed, record
        if not worst[1] and _blunders(end, seat, winner_of):
            worst = seed, record
    return worst


def _seat(
    game: Game,
    agent: Recalling,
    seat: int,
    seed: int,
    winner_of: Winner,
    max_positions: int,
    sampled: GameRecord | None = None,
) -> Seat:
    """Play every opposing line. A `sampled` game counts too, as the agent may not repeat it."""
    explorer = Explorer()
    agents = [explorer, agent] if seat else [agent, explorer]
    worst: GameRecord | None = None
    has_forfeited, seen, blunders = False, set[Any](), set[Any]()
    if sampled:
        blunders = _blunders(sampled.last_position(game), seat, winner_of)
        has_forfeited = sampled.termination in FORFEITS
        worst = sampled if sampled.result == Result.of(1 - seat) else None
    while () not in explorer.finished:
        record = play_game(Position(game, game.usual_start), agents, (seed, seed))
        end = record.last_position(game)
        explorer.cross_off(end, 1 - seat)
        seen.update(map(state_of, line_to(end)))
        if len(explorer.finished) > max_positions:
            raise too_many_positions(game, max_positions)
        if record.result == Result.of(1 - seat) and (not worst or record.plies < worst.plies):
            worst = record
        has_forfeited |= record.termination in FORFEITS
        blunders |= _blunders(end, seat, winner_of)
        # The verdict is in. Longer lines only add to the count, which is done while it is cheap.
        is_cheap = len(explorer.finished) < min(SMALL_GAME, max_positions // 2)
        counts_on = agent.ignores_its_seed and is_cheap
        if worst and (has_forfeited or (blunders and not counts_on)):
            explorer.longest = worst.plies
        if record.termination == Termination.TIMEOUT:
            break  # Every further line could cost the whole wait again.
    optimal = not (has_forfeited or blunders)
    if worst is None:
        return Seat(True, optimal, None, None, positions=len(seen), blunders=len(blunders))
    end = worst.last_position(game)
    forfeit = f"{worst.termination}: {worst.detail}" if worst.termination in FORFEITS else None
    ply = None if forfeit else losing_ply(end, seat, winner_of)
    return Seat(False, optimal, list(end.history), None, ply, forfeit, len(seen), len(blunders))


def _blunders(end: Position, seat: int, winner_of: Winner) -> set[Any]:
    """The states in which it worsened the value."""
    return {
        state_of(before)
        for before, after in pairwise(line_to(end))
        if before.player == seat and winner_of(before) != winner_of(after)
    }
