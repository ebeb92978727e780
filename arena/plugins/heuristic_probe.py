"""Noticing that a user's heuristic is written for another board than the one it is given.

Such a heuristic runs without an error, and its scores mean nothing. It is found out by experiment:
a few positions are spelled in other ways, to see which spellings the function takes notice of. How
well it plays is never asked, so a weak heuristic is not mistaken for one that is misunderstood.
"""

import inspect
import math
from array import array
from collections.abc import Callable, Iterator
from functools import cache, partial
from itertools import product
from time import process_time
from typing import Any, NamedTuple

from arena.core.board_layout import PITS
from arena.core.game import Game
from arena.core.position import Position, state_of
from arena.core.randomness import RandomStream
from arena.core.scores import from_score, to_score
from arena.plugins.calling import without_partials
from arena.plugins.conventions.playing.notation import moves_are_columns

SAMPLES = 12
"""The number of positions on which a heuristic is tried."""
SECONDS = 1.0
"""The processor time after which a slow heuristic is given the benefit of the doubt."""
_LONGEST_GAME = 60
_STRANGE_NUMBER = 37
"""A cell's value that no heuristic is written to look for."""
_STRANGE_TEXT = "§"
_PIECES_AS_TEXT = ("X", "O"), ("x", "o"), ("R", "Y"), ("B", "W"), ("b", "w"), ("1", "2")
_EMPTY_CELLS = " ", ".", "-", "_", "", None
_ONE_SIDED = (
    "has a heuristic that gives a position the same score for both players, so it can be right "
    "for only one of them."
)


class Spelling(NamedTuple):
    """What stands for each kind of cell on a board that is scored for the owner of `mine`."""

    mine: Any
    theirs: Any
    empty: Any = 0


Scores = Callable[[int], float]
"""Gives a heuristic's score for the sample with a number. It is NaN if the heuristic fails."""


class _OutOfTimeError(Exception):
    """The heuristic has used up the time that there is for trying it."""


def probe_of_position(function: Callable[..., Any], game: Game) -> list[str]:
    """Try a heuristic `score(position, player)`, and return any warning about it."""
    call, positions = _timed(function), _samples(game)

    def scores_for(player: int) -> Scores:
        return cache(lambda sample: call(Position(game, state_of(positions[sample])), player))

    players = (
        "`player` is 0 for the first player and 1 for the second, and higher is better for it."
    )
    first, second = scores_for(0), scores_for(1)
    try:
        if not _are_same(second, scores_for(1)):
            return []  # It is random, so no two of its scores can be compared.
        if _are_same(first, second) and _varies(first):
            return [f"{_ONE_SIDED} {players}"]
        for other in (2, -1):
            is_zero_sum = _are_opposite(second, scores_for(other)) and _varies(second)
            # `1 if player == 0 else -1` treats 1 and any other number alike, and is not zero-sum.
            if is_zero_sum and not _are_same(first, scores_for(other)):
                return [f"has a heuristic that seems written for players 1 and {other}. {players}"]
    except _OutOfTimeError:
        pass
    return []


def probe_of_array(function: Callable[..., Any], game: Game) -> list[str]:
    """Try a heuristic `score(board, piece)`, and return any warning about it."""
    try:
        warning = _ArrayProbe(function, game).warning()
    except _OutOfTimeError:
        return []
    return [warning] if warning else []


class _ArrayProbe:
    """The experiments on a heuristic that takes the board as a NumPy array."""

    def __init__(self, function: Callable[..., Any], game: Game) -> None:
        import numpy as np  # It is slow to import, and the other kind of heuristic has no need.

        self._game, self._call, self._np = game, _timed(function), np
        # A heuristic whose weights are all 0 is meant to give every position the same score.
        has_weights = isinstance(function, partial) and bool(function.keywords)
        self._is_method = inspect.ismethod(without_partials(function)) and not has_weights
        shape = game.rules.board_shape()
        self._boards = []
        for position in _samples(game):
            cells = array("q", [0] * math.prod(shape))
            game.rules.write_cells(state_of(position), cells)
            self._boards.append(np.array(cells, np.int64).reshape(shape))
        self._has_kinds = any(board.max() > 2 for board in self._boards)
        """Whether a player has pieces of several kinds, as in chess."""
        self._spelled = cache(self._scores_if_spelled)

    def warning(self) -> str:
        """Say what the heuristic seems to be written for, or return "" if nothing seems amiss."""
        first, second = self._scores_for(1), self._scores_for(2)
        if not _are_same(first, self._scores_for(1)):
            return ""  # It is random or it fails, so no two of its scores can be compared.
        if self._is_method and not _varies(first) and not _varies(second):
            return (
                "has a heuristic that gives every position the same score. A method must score "
                "the board that it is given: no object of your class holds the position."
            )
        holds_pieces = self._holds_pieces()
        if holds_pieces and (cells := self._cells_it_expects()):
            return f"has a heuristic that seems written for {cells}. {self._what_the_board_holds()}"
        tells_sides_apart = not holds_pieces or _differ(first, self._spelled(Spelling(2, 1), 1))
        if _are_same(first, second) and _varies(first) and tells_sides_apart:
            return f"{_ONE_SIDED} Score the board for `piece`, which is 1 or 2."
        if holds_pieces and moves_are_columns(self._game) and self._expects_pieces_to_fall_up():
            return (
                "has a heuristic that seems written for a board whose row 0 is the bottom. Here it "
                "is the top: begin with board = board[::-1]."
            )
        return ""

    def _holds_pieces(self) -> bool:
        """Tell whether a cell's number says whose piece is there. In Kalah it counts seeds."""
        game = self._game
        if not game.has_checked_calls:
            return True
        is_mancala = game.layout is not None and game.layout.style == PITS
        return not (game.is_user_code or is_mancala or self._has_kinds)

    def _what_the_board_holds(self) -> str:
        if self._has_kinds:
            pieces = "1, 3 and so on for the first player's kinds of piece, and 2, 4 and so on for"
        else:
            pieces = "1 for the first player's pieces and 2 for"
        return f"The board holds 0 for an empty cell, {pieces} the second's; `piece` is 1 or 2."

    def _cells_it_expects(self) -> str:
        """Describe the cells that the heuristic is written for. Return "" if they are Arena's."""
        if self._expects_signs():
            return "cells of -1 and +1"
        if self._has_kinds:
            return ""
        if self._overlooks(Spelling(1, 2), "theirs") or self._overlooks(Spelling(2, 1), "theirs"):
            for pieces in _PIECES_AS_TEXT:
                for mine, theirs in (pieces, pieces[::-1]):
                    if self._looks_for(Spelling(mine, theirs, " "), "theirs"):
                        return f'cells of "{pieces[0]}" and "{pieces[1]}"'
        if self._overlooks(Spelling(1, 2), "empty"):
            for empty in (*_EMPTY_CELLS, -1):
                if self._looks_for(Spelling(1, 2, empty), "empty"):
                    return f"empty cells of {empty!r}"
        return ""

    def _expects_signs(self) -> bool:
        """Tell whether the heuristic takes one player's pieces to be the negatives of the other's.

        Either it compares cells with -1 and never with 2, or it does arithmetic on them which
        treats the players alike only if they have opposite signs.
        """
        signed, usual = Spelling(1, -1), Spelling(1, 2)
        if not _differ(self._spelled(signed), self._spelled(Spelling(1, _STRANGE_NUMBER))):
            return False
        if self._overlooks(usual, "theirs") and self._looks_for(signed, "theirs"):
            return True
        return self._is_fair(signed) and not self._is_fair(usual)

    def _is_fair(self, spelling: Spelling) -> bool:
        """Tell whether the heuristic tells the players' pieces apart, and favours neither.

        It does if exchanging the pieces negates its score, or if that changes its score but
        exchanging `piece` as well does not.
        """
        scores, swapped = self._spelled(spelling), Spelling(spelling.theirs, spelling.mine)
        for_the_opponent = self._spelled(swapped, spelling.mine)
        is_alike = _are_same(scores, self._spelled(swapped)) or _are_opposite(
            scores, for_the_opponent
        )
        return is_alike and _differ(scores, for_the_opponent)

    def _overlooks(self, spelling: Spelling, part: str) -> bool:
        """Tell whether the heuristic treats one part of a spelling like any strange value."""
        strange = spelling._replace(**{part: _STRANGE_NUMBER})
        return _are_same(self._spelled(spelling), self._spelled(strange))

    def _looks_for(self, spelling: Spelling, part: str) -> bool:
        """Tell whether the heuristic treats one part of a spelling unlike any strange value."""
        is_number = isinstance(getattr(spelling, part), int)
        values = (_STRANGE_NUMBER, -_STRANGE_NUMBER) if is_number else (_STRANGE_TEXT,)
        others = (self._spelled(spelling._replace(**{part: value})) for value in values)
        return all(_differ(self._spelled(spelling), other) for other in others)

    def _expects_pieces_to_fall_up(self) -> bool:
        """Tell whether a threat counts for more with a piece above its cell, and not one below.

        . . . ? .     A threat can be carried out at once if the cell under it is taken. No
        1 1 1 . .     line passes through both a `?` and the first `1`, so nothing else
        . . . ? .     explains why either should change what that `1` adds to the score.
        """
        rows, columns = self._game.rules.board_shape()
        if rows < 3 or columns < 4:
            return False

        def worth_of_threat(row: int, piece: int, taken_row: int | None) -> float:
            board = self._np.zeros((rows, columns), self._np.int64)
            board[row, 1:3] = piece
            if taken_row is not None:
                board[taken_row, 3] = 3 - piece
            without = self._call(board.copy(), 1)
            board[row, 0] = piece
            gain = self._call(board, 1) - without
            return gain if piece == 1 else -gain

        row = rows // 2
        for piece in (1, 2):
            alone, above, below = (
                worth_of_threat(row, piece, at) for at in (None, row - 1, row + 1)
            )
            if above > alone and not _is_close(above, alone) and _is_close(below, alone):
                return True
        return False

    def _scores_for(self, piece: int) -> Scores:
        return cache(lambda sample: self._call(self._boards[sample].copy(), piece))

    def _scores_if_spelled(self, spelling: Spelling, piece: Any = None) -> Scores:
        """Score the samples with the first player's pieces as `mine`, for `piece` or else them."""
        np = self._np
        are_numbers = all(isinstance(each, int) for each in spelling)

        def score(sample: int) -> float:
            cells = self._boards[sample]
            board = np.full(cells.shape, spelling.empty, np.int64 if are_numbers else object)
            kinds = range((cells.max() + 1) // 2)
            for kind, (player, mark) in product(kinds, enumerate(spelling[:2])):
                board[cells == 2 * kind + player + 1] = _of_kind(mark, kind, spelling)
            return self._call(board, spelling.mine if piece is None else piece)

        return cache(score)


def _of_kind(mark: Any, kind: int, spelling: Spelling) -> Any:
    """Return what stands for a kind of piece, if `mark` stands for the same player's first kind."""
    if kind == 0:
        return mark
    return mark * (kind + 1) if spelling.mine == -spelling.theirs else mark + 2 * kind


def _samples(game: Game) -> list[Position]:
    """List positions from all but the beginnings of a few random games, the same on every call."""
    random = RandomStream(0)
    positions: list[Position] = []
    for _ in range(SAMPLES // 3):
        line = list(random_game(game, random, _LONGEST_GAME))
        positions += (line[(len(line) - 1) * quarters // 4] for quarters in (3, 2, 4))
    return positions


def random_game(
    game: Game, random: RandomStream, most_plies: float = math.inf
) -> Iterator[Position]:
    """Yield the unfinished positions of a game of random moves, on which to try a heuristic."""
    position = Position(game, game.usual_start)
    while len(position.history) < most_plies and (moves := position.legal_moves()):
        yield position
        position = position.play(moves[random.below(len(moves))])


def _timed(function: Callable[..., Any]) -> Callable[..., float]:
    """Wrap a heuristic so that it gives NaN if it fails, and is not called once time is up."""
    deadline = process_time() + SECONDS

    def call(*arguments: object) -> float:
        if process_time() > deadline:
            raise _OutOfTimeError
        try:
            score = to_score(function(*arguments))
        except (Exception, SystemExit):
            return math.nan
        return math.nan if score is None else from_score(score)

    return call


# Each comparison stops at the first sample that settles it, so a sound heuristic is seldom called.
# A sample on which the heuristic fails shows neither that scores are the same nor that they differ.


def _is_close(one: float, other: float) -> bool:
    return math.isclose(one, other, rel_tol=1e-9, abs_tol=1e-12)


def _are_same(one: Scores, other: Scores) -> bool:
    return all(_is_close(one(sample), other(sample)) for sample in range(SAMPLES))


def _are_opposite(one: Scores, other: Scores) -> bool:
    return _are_same(one, lambda sample: -other(sample))


def _differ(one: Scores, other: Scores) -> bool:
    pairs = ((one(sample), other(sample)) for sample in range(SAMPLES))
    return any(not math.isnan(a + b) and not _is_close(a, b) for a, b in pairs)


def _varies(scores: Scores) -> bool:
    return _differ(scores, lambda _: scores(0))
