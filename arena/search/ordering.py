"""The order in which moves are tried. It changes no score, but good moves first prune the most."""

from array import array
from typing import Any

from arena.core.bitops import shift_right
from arena.core.compiled import MAX_PLY, MOST_MOVES, insert_ranked
from arena.core.rules import Buffer, Rules
from arena.search.table import NO_MOVE, stirred

HISTORY_BITS = 12
"""The history table has 2**12 entries. Moves that share one are only ordered a little worse."""


class Ordering:
    """The plainest move ordering, which leaves the moves as the game gives them."""

    def clear(self) -> None:
        """Forget what earlier searches taught about good moves."""

    def improve(self, rules: Rules, state: Any, ply: int, moves: Buffer, count: int) -> None:
        """Reorder the first `count` of `moves`, so that the likeliest to prune come first."""

    def note_cut(self, rules: Rules, state: Any, depth: int, ply: int, move: Any) -> None:
        """Note that `move` was so good that the remaining moves were pruned."""


class KillerOrdering(Ordering):
    """The killer heuristic: try early the moves that last caused pruning at the same ply.

    A move that refutes one line of play often refutes its neighbours in the tree as well.
    """

    def __init__(self) -> None:
        self.killers = array("q", [NO_MOVE]) * (2 * MAX_PLY)
        """The last two moves that caused pruning at each ply, the newer first."""
        self._blank = self.killers[:]

    def clear(self) -> None:
        self.killers[:] = self._blank

    def improve(self, rules: Rules, state: Any, ply: int, moves: Buffer, count: int) -> None:
        first_quiet = 0
        while first_quiet < count and not rules.is_quiet(state, moves[first_quiet]):
            first_quiet += 1
        try_first(self.killers[2 * ply + 1], moves, first_quiet, count)
        try_first(self.killers[2 * ply], moves, first_quiet, count)

    def note_cut(self, rules: Rules, state: Any, depth: int, ply: int, move: Any) -> None:
        if rules.is_quiet(state, move) and move != self.killers[2 * ply]:
            self.killers[2 * ply + 1] = self.killers[2 * ply]
            self.killers[2 * ply] = move


class HistoryOrdering(Ordering):
    """The history heuristic: sort the moves by how much pruning each has caused, at any ply.

    The killer moves still go first. It is for a game that knows nothing of which moves are good.
    """

    def __init__(self) -> None:
        self.killers = KillerOrdering()
        self.history = array("q", [0]) * (1 << HISTORY_BITS)
        self.ranks = array("q", [0]) * MOST_MOVES
        self._blank = self.history[:]

    def clear(self) -> None:
        self.killers.clear()
        self.history[:] = self._blank

    def improve(self, rules: Rules, state: Any, ply: int, moves: Buffer, count: int) -> None:
        player = rules.to_move(state)
        for index in range(count):
            move = moves[index]
            insert_ranked(moves, self.ranks, index, move, self.history[entry_of(player, move)])
        self.killers.improve(rules, state, ply, moves, count)

    def note_cut(self, rules: Rules, state: Any, depth: int, ply: int, move: Any) -> None:
        # A cut far from the leaves saves more work, and so counts for more.
        self.history[entry_of(rules.to_move(state), move)] += depth * depth
        self.killers.note_cut(rules, state, depth, ply, move)


def entry_of(player: int, move: int) -> int:
    """Hash a player's move to an index in the history table."""
    return shift_right(stirred(2 * move + player), 64 - HISTORY_BITS)


def ordering_for(rules: Rules) -> Ordering:
    """Make the move ordering that suits a game."""
    if not rules.knows_good_moves:
        return HistoryOrdering()
    return KillerOrdering() if rules.learns_order else Ordering()


def try_first(hint: Any, moves: Buffer, start: int, count: int) -> None:
    """Bring the move `hint` forward to index `start` of a list of moves, to try it sooner.

    The other moves keep their order. Nothing changes unless `hint` is found at `start` or later.
    """
    if hint == NO_MOVE:
        return
    for index in range(start, count):
        if moves[index] == hint:
            for place in range(index, start, -1):
                moves[place] = moves[place - 1]
            moves[start] = hint
            return
