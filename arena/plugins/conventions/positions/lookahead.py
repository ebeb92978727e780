"""Short searches that establish facts about a position, in any game, without compiling.

The fast search would first have to be compiled, which takes longer than all of these together.
Their work is counted in moves played and never timed, so they give the same answers everywhere.
"""

import math
from functools import cached_property
from typing import Any, NamedTuple

from arena.core.board_layout import Cell
from arena.core.game import Game
from arena.core.rules import Heuristic
from arena.core.scores import DRAW, IN_PLAY

WIDE = 64
"""In a game that begins with more moves than this, only moves beside a piece are looked at."""
_CHECKED_CALL = 5
"""How many times dearer a move is to play in a game whose every answer Arena checks."""
_LONGEST_PROOF = 8
"""The most plies that a proof of a win looks ahead."""
_MOVES_COMPARED = 4
"""How many of the moves that look best at first sight are searched for a gain."""
_A_WIN = 1e12
"""What a win is worth beside a heuristic's scores."""


class Gain(NamedTuple):
    """The move that a heuristic likes best, and its lead over the second best."""

    move: Any
    lead: float


class Lookahead:
    """Answers questions about the states of one game, and counts the work that this takes."""

    def __init__(self, game: Game) -> None:
        self._game, self._rules = game, game.rules
        self.work = 0
        """How many moves have been played so far. A move that is dear to play counts as several."""
        self._work_of_a_move = _CHECKED_CALL if game.has_checked_calls else 1
        self._killer: Any = None
        """The last move that was found to win at once. It often wins in similar states too."""

    def play(self, state: Any, move: Any) -> Any:
        """Return the state after a legal move."""
        self.work += self._work_of_a_move
        return self._rules.play(state, move)

    def is_over(self, state: Any) -> bool:
        """Tell whether the game has ended."""
        return self._rules.result(state) != IN_PLAY

    def has_won(self, state: Any, player: int) -> bool:
        """Tell whether the game has ended in a win for `player`."""
        result = self._rules.result(state)
        if result in (IN_PLAY, DRAW):
            return False
        return (result > 0) == (self._rules.to_move(state) == player)

    def legal_moves(self, state: Any) -> list[Any]:
        """List the legal moves of an unfinished state, as the game's `Rules` know them."""
        moves = [0] * self._rules.most_moves
        count = self._rules.write_moves(state, moves)
        return moves[:count]

    def likely_moves(self, state: Any) -> list[Any]:
        """List the moves worth looking at: all of them, or on a wide board those beside a piece."""
        moves = self.legal_moves(state)
        if not self.cells:
            return moves
        taken = self.cells.keys() - moves
        near = {each for move in taken for each in self._neighbours[move]}
        return [move for move in moves if move in near] or moves

    @cached_property
    def cells(self) -> dict[Any, Cell]:
        """The cell of each move, if pieces are placed on a wide board. Otherwise it is empty."""
        start, layout = self._game.usual_start, self._game.layout
        moves = self._game.legal_moves(start)
        if layout is None or len(moves) <= WIDE:
            return {}
        touched = {move: layout.cells_of(start, text) for text, move in moves.items()}
        return {move: cells[0] for move, cells in touched.items() if len(cells) == 1}

    @cached_property
    def _neighbours(self) -> dict[Any, list[Any]]:
        move_at = {cell: move for move, cell in self.cells.items()}
        steps = [(down, right) for down in (-1, 0, 1) for right in (-1, 0, 1)]
        neighbours = {}
        for move, (row, column) in self.cells.items():
            around = [(row + down, column + right) for down, right in steps]
            neighbours[move] = [move_at[cell] for cell in around if cell in move_at]
        return neighbours

    def winning_moves(self, state: Any, moves: list[Any]) -> list[Any]:
        """List those of the moves with which the player to move wins at once."""
        player = self._rules.to_move(state)
        return [move for move in moves if self.has_won(self.play(state, move), player)]

    def forces_win(self, state: Any, player: int, work: int) -> bool:
        """Tell whether a search of about this much `work` proves that `player` wins.

        It looks one ply further each time, and so further in a game that has fewer moves.
        """
        limit, self._killer = self.work + work, None
        depths = range(1, _LONGEST_PROOF + 1)
        return any(self.wins_within(state, player, plies, limit) for plies in depths)

    def wins_within(self, state: Any, player: int, plies: int, limit: float = math.inf) -> bool:
        """Tell whether `player` can force a win within `plies`. Give up when `work` is `limit`."""
        if self.is_over(state):
            return self.has_won(state, player)
        is_players_turn = self._rules.to_move(state) == player
        if plies < (1 if is_players_turn else 2) or self.work >= limit:
            return False
        moves = sorted(self.likely_moves(state), key=lambda move: move != self._killer)
        if not is_players_turn:
            replies = (self.play(state, move) for move in moves)
            return all(self.wins_within(each, player, plies - 1, limit) for each in replies)
        children = []
        for move in moves:
            children.append(self.play(state, move))
            if self.has_won(children[-1], player):
                self._killer = move
                return True
        return any(self.wins_within(child, player, plies - 1, limit) for child in children)

    def only_win(self, state: Any, plies: int) -> list[Any]:
        """Return the one move that wins, in a list, if that is settled within `plies`.

        The list is empty if no move wins, if several do, or if the game may last longer.
        """
        player, wins = self._rules.to_move(state), []
        for move in self.likely_moves(state):
            is_won = self._is_won(self.play(state, move), player, plies - 1)
            if is_won:
                wins.append(move)
            if is_won is None or len(wins) > 1:
                return []
        return wins

    def _is_won(self, state: Any, player: int, plies: int) -> bool | None:
        """Tell whether `player` wins with best play. Return None if a line outlasts `plies`."""
        if self.is_over(state):
            return self.has_won(state, player)
        if plies == 0:
            return None
        is_players_turn = self._rules.to_move(state) == player
        for move in self.likely_moves(state):
            is_won = self._is_won(self.play(state, move), player, plies - 1)
            if is_won is None or is_won == is_players_turn:
                return is_won
        return not is_players_turn

    def gain(self, state: Any, heuristic: Heuristic, plies: int) -> Gain:
        """Find the best of two or more moves by a heuristic, looking `plies` ahead."""
        player, moves = self._rules.to_move(state), self.likely_moves(state)
        best, lead, best_value = None, 0.0, -math.inf
        children = {move: self.play(state, move) for move in moves}
        values = {
            move: self._estimate(child, heuristic, player, 0) for move, child in children.items()
        }
        for move in sorted(moves, key=lambda move: -values[move])[:_MOVES_COMPARED]:
            value = self._estimate(children[move], heuristic, player, plies - 1)
            if value > best_value:
                best, lead, best_value = move, value - best_value, value
            else:
                lead = min(lead, best_value - value)
        return Gain(best, lead if math.isfinite(lead) else 0.0)

    def _estimate(self, state: Any, heuristic: Heuristic, player: int, plies: int) -> float:
        """Return a state's worth to `player` by minimax, in the units of the heuristic."""
        if self.is_over(state):
            return _A_WIN * (self.has_won(state, player) - self.has_won(state, 1 - player))
        if plies == 0:
            return heuristic.unscaled(heuristic.score(state, player))
        children = (self.play(state, move) for move in self.likely_moves(state))
        values = [self._estimate(child, heuristic, player, plies - 1) for child in children]
        return max(values) if self._rules.to_move(state) == player else min(values)
