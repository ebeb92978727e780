"""Helps a Go engine to finish a game, by capturing dead stones before the board is counted.

People and most engines pass once they agree which stones are dead. Here every stone counts as
alive, so a player who does that can lose a game that it has won.
"""

from collections import Counter
from collections.abc import Iterable, Iterator
from random import Random

from arena.core.bitops import count_bits, lowest_bit
from arena.core.position import Position, coded_moves, game_of, is_repetition, state_of
from arena.core.rules import Wide
from arena.games.go import PASS, Go, GoRules, GoState

PLAYOUTS = 40
"""The number of random games that are played to guess which stones are dead."""
DEAD_SHARE = 0.6
"""The share of random games in which a stone must be lost, for it to count as dead.

A stone is lost in a game if its point belongs to the other side at the end.
"""


class Cleanup:
    """Answers questions about the end of one game of Go, on behalf of the player to move.

    Sets of stones and of points are bitboards, as in `arena.games.go`.
    """

    def __init__(self, position: Position) -> None:
        game = game_of(position)
        assert isinstance(game, Go) and isinstance(game.rules, GoRules)
        self._position, self._game, self._rules = position, game, game.rules
        self._state: GoState = state_of(position)

    def stones_at(self, names: Iterable[str]) -> Wide:
        """Return the opponent's stones on the points with these names."""
        points = self._game.legal_moves(self._game.usual_start)
        named = {points[name] for name in names if name in points}
        return sum(1 << point for point in named) & self._state.other

    def lead(self, dead: Wide = 0) -> float:
        """Return the mover's lead if the board were counted now, without the `dead` stones."""
        rules, own, theirs = self._rules, self._state.mover, self._state.other & ~dead
        state = self._state._replace(other=theirs, empty=self._state.empty | dead)
        komi = self._game.komi if self._position.player else -self._game.komi
        return rules.area(state, own, theirs) - rules.area(state, theirs, own) + komi

    def may_pass(self) -> bool:
        """Tell whether the player to move can safely pass.

        They must be ahead, and the opponent must not be able to draw by repeating an earlier board.
        """
        return self.lead() > 0 and not self.concedes_a_draw("pass")

    def concedes_a_draw(self, move: str) -> bool:
        """Tell whether a move draws by repeating a board, or lets the opponent do so at once."""
        after = self._position.play(move)
        return any(map(is_repetition, [after, *map(after.play, after.legal_moves())]))

    def likely_dead(self, rng: Random) -> Wide:
        """Return the opponent's stones that are usually lost when both sides play on at random."""
        lost = Counter[int]()
        for _ in range(PLAYOUTS):
            end = _play_out(self._rules, self._state, rng)
            own = end.mover if self._rules.to_move(end) == self._position.player else end.other
            lost.update(_points(self._rules.spread(own, end.empty) & self._state.other))
        return sum(1 << point for point, times in lost.items() if times >= DEAD_SHARE * PLAYOUTS)

    def capturing_move(self, dead: Wide) -> str | None:
        """Return a move that works towards capturing the opponent's `dead` stones, or None.

        The move fills one of their liberties. A capture is best, and a move that leaves its own
        group with one liberty is worst. Among the others, it attacks the group with the fewest
        liberties. A move that allows a draw by repetition is never chosen.
        """
        rules, state = self._rules, self._state
        liberties = rules.beside(dead) & state.empty

        def merit(point: int) -> tuple[int, ...]:
            after = rules.play(state, point)
            captured = count_bits(state.other) - count_bits(after.mover)
            own = rules.spread(1 << point, after.other)
            own_liberties = count_bits(rules.beside(own) & after.empty)
            target = rules.spread(rules.beside(1 << point) & dead, dead)
            target_liberties = count_bits(rules.beside(target) & after.empty)
            at_risk = count_bits(own) if own_liberties == 1 else 0
            return captured - at_risk, -target_liberties, own_liberties

        moves = {
            name: merit(point)
            for name, point in coded_moves(self._position).items()
            if (liberties >> point) & 1
        }
        best_first = sorted(moves, key=moves.__getitem__, reverse=True)
        return next((move for move in best_first if not self.concedes_a_draw(move)), None)


def _play_out(rules: GoRules, state: GoState, rng: Random) -> GoState:
    """Finish a game with random moves, and return its last state.

    Neither side fills its own eyes, the empty points that keep its groups alive. The game stops
    when both must pass, or after three plies for each point of the board.
    """
    last_ply = state.plies + 3 * rules.size**2
    state = state._replace(passes=0)
    while state.passes < 2 and state.plies < last_ply:
        choices = state.empty & ~_eyes(rules, state) & ~rules.suicides(state)
        points = [point for point in _points(choices) if point != state.ko]
        state = rules.play(state, rng.choice(points) if points else PASS)
    return state


def _eyes(rules: GoRules, state: GoState) -> Wide:
    """Return the mover's true eyes: empty points with only the mover's stones beside them.

    An eye is false if a group beside it has no other liberty, and so must connect there.
    """
    eyes = state.empty & ~rules.beside(state.empty | state.other)
    for point in _points(eyes):
        eye = 1 << point
        if rules.captured(rules.beside(eye) & state.mover, state.mover, state.empty ^ eye):
            eyes ^= eye
    return eyes


def _points(points: Wide) -> Iterator[int]:
    """Yield the number of each point in a bitboard."""
    while points:
        yield lowest_bit(points)
        points &= points - 1
