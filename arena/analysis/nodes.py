"""Counting the nodes of a user's search from outside, by the calls that its functions made.

A search is a group of functions that call one another round a circle, at least one of them in a
loop over moves. Each pass of such a loop visits one node. So these all get the same count, which is
the one that the built-in minimax has for the same tree:

    negamax → negamax        max_value → min_value → max_value        value → max_value → value

A function that only passes a position on, as `value` does, adds no nodes. Nor does a helper that
the search calls, even if it is recursive too.
"""

from collections import defaultdict
from collections.abc import Sequence

from arena.core.decision import Calls, ObservedMove


def count_nodes(moves: Sequence[ObservedMove]) -> list[int] | None:
    """Return how many nodes one agent searched for each of its moves, or None if that is unknown.

    The moves are taken together, since a search of a late position may be too short to recurse.
    """
    if moves and all(each.nodes is not None for each in moves):
        return [each.nodes or 0 for each in moves]
    calls = [call for move in moves for call in move.calls]
    pairs = {(each.caller, each.callee) for each in calls}
    loops = {(each.caller, each.callee) for each in calls if each.in_a_loop}
    # At a depth of 2, `max_value` is never seen to call `min_value` back, though its code would.
    unseen = {(each.callee, each.caller) for each in calls if each.in_a_loop and each.may_call_back}
    search = _search_functions(pairs, loops) or _search_functions(pairs | unseen, loops)
    if not search:
        return None
    looping = {caller for caller, callee in loops if caller in search and callee in search}
    return [_nodes(each.calls, search, looping) for each in moves]


def _search_functions(pairs: set[tuple[str, str]], loops: set[tuple[str, str]]) -> set[str]:
    """Return the functions of the outermost recursions that branch.

    `pairs` holds each caller with its callee, and `loops` those pairs that were called in a loop.
    """
    callees: dict[str, set[str]] = defaultdict(set)
    for caller, callee in pairs:
        callees[caller].add(callee)
    reach = {function: _reached_from(function, callees) for pair in pairs for function in pair}
    branching = {caller for caller, callee in loops if caller in reach[callee]}
    outermost = {
        function
        for function in branching
        if all(other in reach[function] for other in branching if function in reach[other])
    }
    return {each for top in outermost for each in reach[top] if top in reach[each]}


def _reached_from(function: str, callees: dict[str, set[str]]) -> set[str]:
    """Return all that a function calls, directly or not. That includes itself if it recurses."""
    reached: set[str] = set()
    waiting = [function]
    while waiting:
        new = callees[waiting.pop()] - reached
        reached |= new
        waiting += new
    return reached


def _nodes(calls: Sequence[Calls], search: set[str], looping: set[str]) -> int:
    into_search = [each for each in calls if each.callee in search]
    from_outside = sum(each.times for each in into_search if each.caller not in search)
    from_loops = sum(each.times for each in into_search if each.caller in looping)
    # One call from outside is the root. Several are its children, and then it has no call itself.
    root = 0 if from_outside == 1 else 1
    return root + from_outside + from_loops
