"""Searches to the end of the game, to find a position's exact score under perfect play.

One alpha-beta search with a wide window, that is, with alpha far below beta, would wander down long
lines before it found a short win. It is far quicker to ask a series of yes-or-no questions, "is the
score at least this?", each with a window of width one. Asking for a win within n plies looks only n
plies ahead, and the transposition table carries the work from one question to the next.
"""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager

from arena.core.compiled import MAX_PLY
from arena.core.errors import OutOfReachError, quote
from arena.core.position import Position, state_of
from arena.core.rules import UNLIMITED
from arena.core.scores import DRAW, WIN, Value, by_margin, margin_of, value_of
from arena.search.budget import ExhaustedError
from arena.search.repetitions import TooDeepError
from arena.search.searcher import Searcher

SHALLOW = 9
"""A game with at most this many plies left is solved by one ordinary alpha-beta search.

For a longer one, it is quicker to narrow the score down by a series of yes-or-no searches.
"""
NEARLY_ALL = 4
"""A search that would stop within this many plies of the game's end goes all the way instead.

Stopping so near the end would cost about as much as the whole search.
"""
REMEDY = "Raise --max-nodes, or start later in the game."


def solve(searcher: Searcher, moves: Sequence[str] | None = None) -> tuple[str, int]:
    """Return one of the best of `moves` (by default, of all moves), and its exact score."""
    order = list(moves or searcher.likeliest_first())
    if _one_pass_is_best(searcher):
        return searcher.first_best(order, UNLIMITED)
    rules, state = searcher.game.rules, state_of(searcher.position)
    least, most = rules.bounds(state, UNLIMITED)
    if moves:
        least = min(least, -(WIN - 1))  # The game's own lower bound assumes a free choice.
    elif least == most and abs(least) < WIN - SHALLOW:
        return _by_elimination(searcher, order, least), least
    # One below the true bound, so that the first move is always borne out by a "yes".
    least -= 1
    longest, by_margins = rules.longest(state), rules.has_margins
    while least < most:
        target = _next_margin(least, most) if by_margins else _next_target(least, most, longest)
        move, score = searcher.first_best(order, UNLIMITED, target - 1, target)
        if score >= target:
            least = score
            order.insert(0, order.pop(order.index(move)))
        else:
            most = score
    return order[0], least


def _by_elimination(searcher: Searcher, order: Sequence[str], score: int) -> str:
    """Return a move whose exact score is at least `score`, when some move is known to have one.

    Bad moves are quicker to refute than a good one is to prove. So the most promising move is left
    for last: if all the others fail, it needs no proof.
    """
    likeliest, *others = order
    return next((move for move in others if reaches(searcher, [move], score)), likeliest)


def first_best(searcher: Searcher, moves: Sequence[str]) -> tuple[str, int]:
    """Return the best move under perfect play, and its exact score.

    `moves` lists every legal move. Of equally good moves, the earliest in that list is returned.
    """
    if _one_pass_is_best(searcher):
        return searcher.first_best(moves, UNLIMITED)
    proven, score = solve(searcher)
    return next(m for m in moves if m == proven or reaches(searcher, [m], score)), score


def best_moves(searcher: Searcher) -> list[str]:
    """Return every move that is best under perfect play, in the order of the legal moves."""
    if _one_pass_is_best(searcher):
        return searcher.every_best(searcher.likeliest_first(), UNLIMITED).moves
    proven, score = solve(searcher)
    moves = searcher.position.legal_moves()
    return [move for move in moves if move == proven or reaches(searcher, [move], score)]


def _one_pass_is_best(searcher: Searcher) -> bool:
    longest = searcher.game.rules.longest(state_of(searcher.position))
    return not searcher.pruning or longest <= SHALLOW


def reaches(searcher: Searcher, moves: Sequence[str], score: int) -> bool:
    """Whether any of `moves` has an exact score of at least `score`."""
    return searcher.first_best(moves, UNLIMITED, score - 1, score)[1] >= score


def holds(searcher: Searcher, moves: Sequence[str]) -> bool:
    """Whether any of `moves` avoids a loss."""
    return holding_move(searcher, moves) is not None


def holding_move(searcher: Searcher, moves: Sequence[str]) -> str | None:
    """Return one of `moves` that avoids a loss, or None if they all lose."""
    if _is_open_ended(searcher):
        move, score = solve(searcher, moves)
    else:
        move, score = searcher.first_best(moves, UNLIMITED, DRAW - 1, DRAW)
    return move if score >= DRAW else None


def value(searcher: Searcher, moves: Sequence[str]) -> Value:
    """Say whether the best of `moves` wins, draws or loses, without working out how soon."""
    if _is_open_ended(searcher):
        return value_of(solve(searcher, moves)[1])
    if not reaches(searcher, moves, DRAW):
        return "loss"
    return "win" if reaches(searcher, moves, DRAW + 1) else "draw"


def _is_open_ended(searcher: Searcher) -> bool:
    """Whether the game has no longest length, so that a search could follow a line for ever."""
    return searcher.game.rules.longest(state_of(searcher.position)) == UNLIMITED


@contextmanager
def within_reach(
    searcher: Searcher, position: Position, max_nodes: int, remedy: str = REMEDY
) -> Iterator[None]:
    """Set up a search of `position`, limited to `max_nodes` nodes, for the body of a `with` block.

    If the search needs more nodes, or follows too long a line, raise `OutOfReachError` with advice.
    """
    searcher.begin(position)
    searcher.budget.limit(max_nodes, None)
    try:
        yield
    except (ExhaustedError, TooDeepError) as error:
        cause = f"it needs more than {max_nodes:,} nodes"
        if isinstance(error, TooDeepError):
            cause = f"some lines of play last more than {MAX_PLY:,} plies"
            remedy = "If the game can go on for ever, only a search with a depth can be used."
        where = f" after {quote(' '.join(position.history))}" if position.history else ""
        raise OutOfReachError(
            f"A full search of {searcher.game}{where} is out of reach: {cause}. {remedy}"
        ) from None


def _next_target(least: int, most: int, longest: int) -> int:
    """Choose the score for the solver's next yes-or-no search, "is the score at least this?".

    The true score is known to lie from `least` to `most`. The choice is above `least`, at most
    `most`, and cheap to test.
    """
    if least > DRAW or most < DRAW:
        return (least + most + 1) // 2
    no_win_before, no_loss_before = WIN - most, WIN + least
    if most > DRAW and (least == DRAW or no_win_before <= no_loss_before):
        plies = _further(no_win_before, longest)
        return WIN - plies if plies < longest - NEARLY_ALL else DRAW + 1
    plies = _further(no_loss_before, longest)
    return min(-(WIN - plies) + 1, most) if plies < longest - NEARLY_ALL else DRAW


def _next_margin(least: int, most: int) -> int:
    """Choose the score for the solver's next yes-or-no search, in a game that is won by a margin.

    The search asks "is the score at least this?". Most margins, such as Othello's lead in discs,
    are small, so the choices step outwards from a draw.
    """
    low, high = margin_of(least), margin_of(most)
    if low < 0 <= high:
        return DRAW
    if low >= 0:
        return by_margin(min(low + 1 + low // 3, (low + high + 1) // 2))
    return by_margin(max(high + high // 3, (low + high + 1) // 2))


def _further(plies: int, longest: int) -> int:
    """Choose how many plies ahead to look next for a forced win or loss.

    There is known to be none in fewer than `plies`, and the game lasts at most `longest` more.
    """
    if longest == UNLIMITED:
        return plies + plies // 4
    return plies + (longest - plies + 1) // 2
