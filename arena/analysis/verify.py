"""`arena verify`: whether an agent can ever lose.

A built-in agent can state every move that it might play, and then the answer is a proof. Any other
agent is tested by playing a whole game against every sequence of moves that an opponent could make.

Nothing here uses `judge.py`, whose values come from the same search that the built-in agents use.
"""

import math
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from functools import cache
from itertools import pairwise
from typing import Any

from arena.agents.random_agent import RandomAgent
from arena.analysis.game_graph import (
    SMALL_GAME,
    GameGraph,
    estimated_lines,
    graph_of_tiny_game,
    too_many_positions,
    worth,
)
from arena.analysis.rewinding import RewindingAgent
from arena.analysis.solve import Solver
from arena.analysis.subscriptable import Subscriptable
from arena.core.agent import Agent, ForfeitError, Turn
from arena.core.decision import Decision
from arena.core.display import Finding
from arena.core.game import Game
from arena.core.limits import Limits
from arena.core.position import Position, line_to, state_of
from arena.core.record import FORFEITS, GameRecord, Termination
from arena.referee import play_game

MAX_POSITIONS = 1_000_000
"""By default, the most positions that a game may have if it is to be verified."""
SEEDS_SAMPLED = 100

_WinnerOf = Callable[[Position], int | None]
"""The type of a function that returns who wins a position under best play, or None for a draw."""


@dataclass(frozen=True)
class Chances(Subscriptable):
    """The probabilities that the agent wins, draws and loses against a random opponent."""

    win: float
    draw: float
    loss: float


@dataclass(frozen=True)
class Seat(Subscriptable):
    """What `verify` found of an agent as the first player, or as the second."""

    never_loses: bool
    optimal: bool
    """Whether the agent never throws away a win or a draw, in any game on this side."""
    losing_line: list[str] | None
    """The moves of a shortest game that the agent can lose."""
    vs_random: Chances | None
    losing_ply: int | None = None
    """Which move of the agent's shortest lost game, counted from 1, threw the game away.

    It is None if no move is to blame, as when this side is lost from the start.
    """
    forfeit: str | None = None
    """What went wrong, if the agent's shortest lost game ends in a forfeit, such as by a crash."""
    positions: int = 0
    """How many different positions were reached with the agent playing this side."""
    blunders: int = 0
    """In how many positions the agent was seen to throw away a win or a draw on this side."""
    uses_chance: bool | None = None
    """Whether the agent was seen to use a random generator, in the games played on this side.

    It is False only if every move was watched. It is None if Arena could not watch the agent, and
    in a proof, which plays no games.
    """


@dataclass(frozen=True)
class Seats(Subscriptable):
    """What `verify` found of an agent as the first player, and as the second."""

    first: Seat
    second: Seat


@dataclass(frozen=True)
class Verification(Finding):
    """What `arena.verify` returns: whether an agent can lose, and if so how."""

    never_loses: bool
    exhaustive: bool
    """Whether every choice that the agent could make was covered, so that this is a proof."""
    blunder_positions: int | None
    """In how many of all the game's positions the agent may throw away a win or a draw.

    It is None if the agent was tested by playing games, and so was not asked in every position.
    """
    seats: Seats


def verify_agent(
    game: Game, agent: Agent, lists_its_choices: bool, limits: Limits, max_positions: int
) -> Verification:
    """Return whether `agent` can lose, and if so how.

    If the agent can list every move that it might play, the answer is a proof. Otherwise the agent
    plays a game against every sequence of moves that an opponent could make.
    """
    if lists_its_choices:
        try:
            return _prove(GameGraph(game, max_positions), agent)
        except ForfeitError as forfeit:  # A user's heuristic failed. Find a game in which it does.
            agent.forfeited(forfeit)
    return _probe(game, agent, limits, max_positions)


def _losing_ply(end: Position, loser: int, winner_of: _WinnerOf) -> int | None:
    """Return the ply of the loser's last move from a position that was not lost."""
    for ply, position in reversed(list(enumerate(line_to(end)[:-1], 1))):
        if position.player == loser and winner_of(position) != 1 - loser:
            return ply
    return None


# Proving, for an agent that states its choices. Positions go by their numbers in the graph.


def _prove(graph: GameGraph, agent: Agent) -> Verification:
    """Return a proof of whether an agent can lose, from the moves it may play in every position.

    Every reply of the opponent is followed, and so is every move that the agent rates equal best.
    """
    chosen: list[list[int]] = []
    blunders = set()
    for number, position in enumerate(graph.positions):
        chosen.append([] if position.outcome else _chosen_children(graph, number, agent))
        if any(graph.winners[child] != graph.winners[number] for child in chosen[number]):
            blunders.add(number)
    first, second = (_prove_seat(graph, seat, chosen, blunders) for seat in (0, 1))
    never_loses = first.never_loses and second.never_loses
    return Verification(never_loses, True, len(blunders), Seats(first, second))


def _chosen_children(graph: GameGraph, number: int, agent: Agent) -> list[int]:
    position = graph.positions[number]
    children = dict(zip(position.legal_moves(), graph.children[number], strict=True))
    return [children[move] for move in agent.choices(position) or ()]


def _prove_seat(graph: GameGraph, seat: int, chosen: list[list[int]], blunders: set[int]) -> Seat:
    is_own = [position.player == seat for position in graph.positions]
    followed = [chosen[n] if is_own[n] else children for n, children in enumerate(graph.children)]

    # The walk is breadth first, so the first loss that it reaches is a shortest one.
    came_from: dict[int, int] = {0: 0}
    reached = [0]
    for number in reached:
        for child in followed[number]:
            if child not in came_from:
                came_from[child] = number
                reached.append(child)
    loss = next((n for n in reached if not followed[n] and graph.winners[n] == 1 - seat), None)
    end = None if loss is None else _retrace(graph, came_from, loss)
    reachable_blunders = sum(is_own[number] for number in blunders & came_from.keys())
    return Seat(
        never_loses=end is None,
        optimal=not reachable_blunders,
        losing_line=None if end is None else list(end.history),
        vs_random=_chances_against_random(graph, seat, followed),
        losing_ply=None if end is None else _losing_ply(end, seat, graph.winner),
        positions=len(reached),
        blunders=reachable_blunders,
    )


def _retrace(graph: GameGraph, came_from: dict[int, int], last: int) -> Position:
    """Return a position of the graph, with the moves that reached it from the start as its history.

    `last` is the position's number, and `came_from` maps each number to that of the position
    before.
    """
    path = [last]
    while path[-1]:
        path.append(came_from[path[-1]])
    position = graph.positions[0]
    for number in reversed(path[:-1]):
        index = graph.children[came_from[number]].index(number)
        position = position.play(position.legal_moves()[index])
    return position


def _chances_against_random(graph: GameGraph, seat: int, followed: list[list[int]]) -> Chances:
    """Return the agent's chances of a win, a draw and a loss against a random opponent.

    `followed` lists, for each position, the positions that may come next. All are equally likely.
    """
    arriving = [0.0] * len(followed)
    arriving[0] = 1.0
    endings = {1: 0.0, 0: 0.0, -1: 0.0}
    for number in reversed(graph.leaves_first):
        for child in followed[number]:
            arriving[child] += arriving[number] / len(followed[number])
        if not followed[number]:
            endings[worth(graph.winners[number], seat)] += arriving[number]
    return Chances(*(min(chance, 1.0) for chance in endings.values()))


# Probing, for any other agent. Each line is a whole game, as the agent may remember its moves.


def _probe(game: Game, agent: Agent, limits: Limits, max_positions: int) -> Verification:
    """Find whether an agent can lose, by playing it on each side against every line of replies."""
    if estimated_lines(game, [0], games=20) > 1000 * max_positions:
        raise too_many_positions(game, max_positions)  # At once, rather than after hours of play.
    winner_of: _WinnerOf
    if game.is_tiny:
        winner_of = graph_of_tiny_game(game).winner
    else:  # The game may be too large to list, though the agent's own lines are few enough.
        winner_of = cache(Solver(game, limits.max_nodes).winner)
    first, second = (_probe_seat(game, agent, seat, winner_of, max_positions) for seat in (0, 1))
    return Verification(first.never_loses and second.never_loses, False, None, Seats(first, second))


def _probe_seat(
    game: Game, agent: Agent, seat: int, winner_of: _WinnerOf, max_positions: int
) -> Seat:
    rewinding = RewindingAgent(agent)
    found = _play_every_line(game, rewinding, seat, 0, winner_of, max_positions)
    if not found.never_loses or rewinding.ignores_its_seed:
        return found
    # All of those games had one seed, and the agent may do worse with another.
    seed, sampled = _worst_sampled_game(game, agent, seat, winner_of)
    if sampled is None:
        return found
    again = _play_every_line(game, rewinding, seat, seed, winner_of, max_positions, sampled)
    return again if found.optimal or not again.never_loses else found


def _worst_sampled_game(
    game: Game, agent: Agent, seat: int, winner_of: _WinnerOf
) -> tuple[int, GameRecord | None]:
    """Play the agent against random moves with many seeds, and return its worst seed and game.

    The worst game is one that it could have lost or, failing that, one in which it blundered. The
    game is None if there was neither.
    """
    agents = [RandomAgent(), agent] if seat else [agent, RandomAgent()]
    worst: tuple[int, GameRecord | None] = 0, None
    for seed in range(1, SEEDS_SAMPLED + 1):
        opponents_seed = -seed % 2**32
        seeds = (opponents_seed, seed) if seat else (seed, opponents_seed)
        record = play_game(Position(game, game.usual_start), agents, seeds)
        end = record.last_position(game)
        if record.termination in FORFEITS or 1 - seat in map(winner_of, line_to(end)):
            return seed, record
        if not worst[1] and _blunder_states(end, seat, winner_of):
            worst = seed, record
    return worst


def _play_every_line(
    game: Game,
    agent: RewindingAgent,
    seat: int,
    seed: int,
    winner_of: _WinnerOf,
    max_positions: int,
    sampled: GameRecord | None = None,
) -> Seat:
    """Play the agent on one side against every line of replies, and return its losses and blunders.

    `sampled` is an earlier game against random moves. Its result counts too, as the agent may not
    play the same way again.
    """
    opponent = _EveryLine()
    agents = [opponent, agent] if seat else [agent, opponent]
    worst: GameRecord | None = None
    has_forfeited, seen, blunders = False, set[Any](), set[Any]()
    if sampled:
        blunders = _blunder_states(sampled.last_position(game), seat, winner_of)
        has_forfeited = sampled.termination in FORFEITS
        worst = sampled if sampled.losing_seat == seat else None
    while not opponent.has_tried_everything:
        record = play_game(Position(game, game.usual_start), agents, (seed, seed))
        end = record.last_position(game)
        opponent.cross_off(end, 1 - seat)
        seen.update(map(state_of, line_to(end)))
        if len(opponent.finished) > max_positions:
            raise too_many_positions(game, max_positions)
        if record.losing_seat == seat and (not worst or record.plies < worst.plies):
            worst = record
        has_forfeited |= record.termination in FORFEITS
        blunders |= _blunder_states(end, seat, winner_of)
        # Once the agent has lost, longer games can only add to the count of its blunders.
        is_cheap = len(opponent.finished) < min(SMALL_GAME, max_positions // 2)
        keeps_counting = agent.ignores_its_seed and is_cheap
        if worst and (has_forfeited or (blunders and not keeps_counting)):
            opponent.resigns_at_ply = worst.plies
        if record.termination == Termination.TIMEOUT:
            break  # Every further line could cost the whole wait again.
    optimal = not (has_forfeited or blunders)
    uses_chance = agent.has_used_chance or (False if agent.ignores_its_seed else None)
    unbeaten = Seat(True, optimal, None, None, None, None, len(seen), len(blunders), uses_chance)
    if worst is None:
        return unbeaten
    end = worst.last_position(game)
    forfeit = f"{worst.termination}: {worst.detail}" if worst.termination in FORFEITS else None
    ply = None if forfeit else _losing_ply(end, seat, winner_of)
    line = list(end.history)
    return replace(unbeaten, never_loses=False, losing_line=line, losing_ply=ply, forfeit=forfeit)


def _blunder_states(end: Position, seat: int, winner_of: _WinnerOf) -> set[Any]:
    """Return the states of one game in which the player `seat` threw away a win or a draw."""
    return {
        state_of(before)
        for before, after in pairwise(line_to(end))
        if before.player == seat and winner_of(before) != winner_of(after)
    }


class _EveryLine(Agent):
    """An opponent that plays a new sequence of moves in every game, until none is left."""

    def __init__(self) -> None:
        self.finished: set[tuple[str, ...]] = set()
        """The beginnings of games of which every continuation has been played."""
        self.resigns_at_ply = math.inf
        """The ply at which this opponent resigns, to save time.

        A game this long cannot be a shorter loss for the agent under test than the one already
        found.
        """

    @property
    def has_tried_everything(self) -> bool:
        return () in self.finished

    def choose(self, position: Position, turn: Turn) -> Decision:
        if len(position.history) + 1 >= self.resigns_at_ply:
            raise ForfeitError(Termination.RESIGNATION, "")
        return Decision(next(self._untried(position), position.legal_moves()[0]))

    def cross_off(self, end: Position, own_seat: int) -> None:
        """Record that a game has been played, so that this opponent does not play it again.

        Its earlier positions are crossed off too, back to the last where this opponent has an
        untried move.
        """
        self.finished.add(end.history)
        for position in reversed(line_to(end)[:-1]):
            if position.player == own_seat and any(self._untried(position)):
                return
            self.finished.add(position.history)

    def _untried(self, position: Position) -> Iterator[str]:
        history = position.history
        return (move for move in position.legal_moves() if (*history, move) not in self.finished)
