"""Minimax with alpha-beta pruning: the one search behind every game, compiled or not.

It is the `alpha_beta` of `textbook.py`, made faster by a transposition table and by what each game
knows about good moves and possible scores. It is written as negamax: every score is from the view
of the player to move, so both players maximise, and a child's score is negated on its way up.
"""

from dataclasses import dataclass
from typing import Any

from arena.core.compiled import scratch_at
from arena.core.rules import UNLIMITED, Buffer, Heuristic, Rules
from arena.core.scores import DRAW, IN_PLAY, INFINITY, PROVEN, plies_later
from arena.search.budget import Budget
from arena.search.ordering import Ordering, try_first
from arena.search.repetitions import Repetitions
from arena.search.table import NO_MOVE, TranspositionTable

UNSETTLED = INFINITY + 1
"""A value that no score can have. It says that a position's known bounds do not spare a search."""

FIRST_BEST = 0
"""A mode of `score_root` in which only the first of the best moves gets an exact score.

The other moves may get only an upper bound, so a later and worse one may seem to tie.
"""
EVERY_BEST = 1
"""A mode of `score_root` in which every best move gets an exact score.

The other moves get lower scores, which may be only upper bounds.
"""
EVERY_MOVE = 2
"""A mode of `score_root` in which every move gets an exact score, however bad it is."""


@dataclass(frozen=True)
class SearchContext:
    """The rules, heuristic, table and working memory that stay the same throughout a search."""

    rules: Rules
    heuristic: Heuristic
    pruning: bool
    quiescence: Buffer
    """Whether to search on through captures at the depth limit, as an array of one flag."""
    table: TranspositionTable
    ordering: Ordering
    budget: Budget
    repetitions: Repetitions
    searcher: Buffer
    """The player from whose view the heuristic scores positions, as an array of one integer."""
    move_stack: Buffer
    """Room for a list of moves at each ply."""
    root_moves: Buffer
    root_scores: Buffer


def negamax(search: SearchContext, state: Any, depth: int, ply: int, alpha: int, beta: int) -> int:
    """The score of `state`, which is `ply` plies below the root, looking `depth` plies ahead.

    The mover can already get `alpha` by another line, and the opponent can already hold them to
    `beta`. So only a score strictly between the two is exact. One at or below `alpha` says "at
    most this", and one at or above `beta` says "at least this".
    """
    rules, table = search.rules, search.table
    search.budget.spend()

    if search.repetitions.is_draw(state, ply):
        return DRAW
    result = rules.result(state)
    if result != IN_PLAY:
        return plies_later(result, ply)
    if depth == 0:
        if search.quiescence[0]:
            return quiesce(search, state, ply, alpha, beta)
        return heuristic_score(search, state)

    moves, least, most = scratch_at(rules, search.move_stack, ply), -INFINITY, INFINITY
    if search.pruning:
        least, most = bounds(search, state, depth)
        score = settled(least, most, ply, alpha, beta)
        if score != UNSETTLED:
            return score
        count = rules.write_candidates(state, depth, moves)
        search.ordering.improve(rules, state, ply, moves, count)
    else:
        count = rules.write_moves(state, moves)

    table.prefetch_children(state, depth, moves, count)
    if table.covers(state, depth, count):
        least, most, hint = table.narrow(state, depth, least, most)
        score = settled(least, most, ply, alpha, beta)
        if score != UNSETTLED:
            return score
        try_first(hint, moves, 0, count)
    beta = min(beta, plies_later(most, ply))

    best, best_move = -INFINITY, NO_MOVE
    for index in range(count):
        child = rules.play(state, moves[index])
        floor = max(alpha, best)
        if rules.to_move(child) == rules.to_move(state):
            score = negamax(search, child, one_less(depth), ply + 1, floor, beta)
        else:
            score = -negamax(search, child, one_less(depth), ply + 1, -beta, -floor)
        if score > best:
            best, best_move = score, moves[index]
        if best >= beta and search.pruning:
            search.ordering.note_cut(rules, state, depth, ply, best_move)
            break  # The opponent has a better line than this one, so the other moves are moot.

    if table.covers(state, depth, count):
        table.store(state, depth, plies_later(best, -ply), best > alpha, best < beta, best_move)
    return best


def bounds(search: SearchContext, state: Any, depth: int) -> tuple[int, int]:
    """Return the lowest and highest scores that `state` can have, known without searching it.

    The game's rules give these bounds. If they show that no win, or no loss, lies within the
    search's depth, then the bound on that side is the most extreme score that the heuristic gives.
    """
    least, most = search.rules.bounds(state, depth)
    largest = search.heuristic.largest()
    return -largest if least == -PROVEN else least, largest if most == PROVEN else most


def settled(least: int, most: int, ply: int, alpha: int, beta: int) -> int:
    """Return a position's score if its known bounds make a search needless, or else `UNSETTLED`.

    The bounds `least` and `most` are enough if they are equal, or if they show that the score is at
    most `alpha` or at least `beta`. Then the bound that shows it is returned.
    """
    if plies_later(most, ply) <= alpha or least == most:
        return plies_later(most, ply)
    return plies_later(least, ply) if plies_later(least, ply) >= beta else UNSETTLED


def quiesce(search: SearchContext, state: Any, ply: int, alpha: int, beta: int) -> int:
    """The score of an unfinished `state` at the horizon, once the captures are played out.

    An estimate made in the middle of an exchange counts the piece just taken, but not the one about
    to be lost. So the search goes on, through captures alone, until the position is quiet.
    """
    search.repetitions.check_depth(ply)
    rules, captures = search.rules, scratch_at(search.rules, search.move_stack, ply)
    best = heuristic_score(search, state) if rules.may_stand_pat(state) else -INFINITY
    if best >= beta and search.pruning:
        return best
    count = rules.write_captures(state, captures)
    if count == 0 and best == -INFINITY:
        return heuristic_score(search, state)
    for index in range(count):
        if best >= beta and search.pruning:
            break
        search.budget.spend()
        child = rules.play(state, captures[index])
        result = rules.result(child)
        if result == IN_PLAY:
            best = max(best, -quiesce(search, child, ply + 1, -beta, -max(alpha, best)))
        else:
            best = max(best, -plies_later(result, ply + 1))
    return best


def heuristic_score(search: SearchContext, state: Any) -> int:
    """Ask the heuristic about `state`, and return its score from the view of the mover."""
    searcher = search.searcher[0]
    score = search.heuristic.score(state, searcher)
    return score if search.rules.to_move(state) == searcher else -score


def one_less(depth: int) -> int:
    """Return the depth left after one more ply. A depth of `UNLIMITED` stays as it is."""
    return depth if depth == UNLIMITED else depth - 1


def score_root(
    search: SearchContext, state: Any, count: int, depth: int, alpha: int, beta: int, wanted: int
) -> int:
    """Score the moves at the top of the search tree, and return the index of the best.

    The moves are the first `count` in `search.root_moves`, and their scores go to
    `search.root_scores`. `wanted` says which scores must be exact: the first best move's, every
    best move's, or all. `alpha` and `beta` are alpha-beta's usual bounds, and the first move to
    reach `beta` is the last one scored.
    """
    rules = search.rules
    search.budget.spend()
    search.repetitions.is_draw(state, 0)
    best, best_index = -INFINITY, 0
    for index in range(count):
        child = rules.play(state, search.root_moves[index])
        floor = alpha
        if wanted == FIRST_BEST:
            floor = max(alpha, best)
        elif wanted == EVERY_BEST:
            floor = max(alpha, best - 1)
        if rules.to_move(child) == rules.to_move(state):
            score = negamax(search, child, one_less(depth), 1, floor, beta)
        else:
            score = -negamax(search, child, one_less(depth), 1, -beta, -floor)
        search.root_scores[index] = score
        if score > best:
            best, best_index = score, index
        if best >= beta:
            break
    return best_index
