"""Every position of a small game, and who wins each.

The values are backed up from the ends of the game without using the search. So a proof that rests
on them, as `verify`'s does, holds even if the search has a bug.
"""

from collections.abc import Container
from functools import lru_cache
from graphlib import CycleError, TopologicalSorter
from random import Random

from arena.core.errors import OutOfReachError
from arena.core.game import Game
from arena.core.position import Position, state_of
from arena.processes.resources import own_memory

SMALL_GAME = 20_000
"""The most positions that a game can have for all of them to be listed in a moment."""
REMEDY = "Raise --max-positions, try a smaller board, or sample games with `arena match`."


class GameGraph:
    """All of a game's positions, numbered from 0 for the start, with the exact value of each."""

    def __init__(self, game: Game, max_positions: int) -> None:
        self.positions = [Position(game, game.usual_start)]
        self.children: list[list[int]] = []
        """For each position, the numbers of the positions after its legal moves, in order."""
        self._numbers = {game.usual_start: 0}
        most_megabytes = own_memory() // 2**20 + max(max_positions // 1000, 1000)
        for number, position in enumerate(self.positions):  # The list grows as it is walked.
            self.children.append(self._expand(game, position))
            if len(self.positions) > max_positions:
                raise too_many_positions(game, max_positions)
            if not game.is_tiny and number % 16 == 0 and own_memory() // 2**20 > most_megabytes:
                raise OutOfReachError(
                    f"Verifying {game} takes too much memory: the first {len(self.positions):,} "
                    f"positions fill {most_megabytes:,} MB. {REMEDY}"
                )
        sorter = TopologicalSorter(dict(enumerate(self.children)))
        try:
            self.leaves_first = list(sorter.static_order())
        except CycleError:
            raise OutOfReachError(f"{game} can go on for ever, so it cannot be walked.") from None
        self.winners: list[int | None] = [None] * len(self.positions)
        """Who wins each position under best play, or None for a draw."""
        self.plies = [0] * len(self.positions)
        """For each won position, the plies left if the winner hurries and the loser holds out."""
        for number in self.leaves_first:
            self.winners[number] = self._back_up(number)
            self.plies[number] = self._distance(number)

    def winner(self, position: Position) -> int | None:
        """Return who wins `position` under best play, or None for a draw."""
        return self.winners[self._numbers[state_of(position)]]

    def _expand(self, game: Game, position: Position) -> list[int]:
        state, children = state_of(position), []
        if position.outcome:
            return []
        for move, code in game.legal_moves(state).items():
            child = game.rules.play(state, code)
            children.append(self._numbers.setdefault(child, len(self.positions)))
            if children[-1] == len(self.positions):
                self.positions.append(Position(game, child, position, move))
        return children

    def _back_up(self, number: int) -> int | None:
        position = self.positions[number]
        if position.outcome:
            return position.outcome.winner
        player = position.player
        options = {self.winners[child] for child in self.children[number]}
        return max(options, key=lambda winner: worth(winner, player))

    def _distance(self, number: int) -> int:
        winner = self.winners[number]
        best = [self.plies[c] + 1 for c in self.children[number] if self.winners[c] == winner]
        if not best:
            return 0
        return min(best) if winner == self.positions[number].player else max(best)


@lru_cache(1)
def graph_of_tiny_game(game: Game) -> GameGraph:
    """Return the graph of a game as small as tic-tac-toe, which a whole class of agents shares."""
    return GameGraph(game, SMALL_GAME)


def worth(winner: int | None, player: int) -> int:
    """Return 1 if `player` is the `winner`, -1 if the other player is, and 0 for a draw."""
    if winner is None:
        return 0
    return 1 if winner == player else -1


def estimated_lines(game: Game, players: Container[int], games: int) -> int:
    """Estimate how many different games can be played, counting only the choices of `players`.

    The estimate is the product of the numbers of legal moves along a random game (Knuth, 1975).
    `games` is how many random games it is averaged over.
    """
    rng, total = Random(0), 0
    for _ in range(games):
        position, lines = Position(game, game.usual_start), 1
        for _ in range(200):
            if position.outcome:
                break
            moves = position.legal_moves()
            lines *= len(moves) if position.player in players else 1
            position = position.play(rng.choice(moves))
        total += lines
    return total // games


def too_many_positions(game: Game, max_positions: int) -> OutOfReachError:
    """Return the error for a game that is too large to verify."""
    return OutOfReachError(
        f"Verifying {game} takes more than {max_positions:,} positions. {REMEDY}"
    )
