"""Groups in the graph of who met whom, and cycles in the graph of who beat whom."""

import numpy as np

from arena.stats.samples import Flags, Integers


def find_groups(agents: int, seatings: Integers) -> tuple[list[list[int]], bool]:
    """Return the groups of agents linked by games, and whether a first-move edge is measurable.

    `seatings` has a row (first mover, second mover) for each two agents that met in that order. The
    advantage of moving first cannot be told from strength if the agents fit on a ladder where every
    first mover is one rung above its opponent, as when one of two agents always starts.
    """
    first, second = seatings.T
    steps = np.zeros((agents, agents), np.int8)
    steps[first, second], steps[second, first] = -1, 1
    rungs, is_placed, groups = np.zeros(agents, np.int64), np.zeros(agents, np.bool_), []
    for start in range(agents):
        if is_placed[start]:
            continue
        is_placed[start], group = True, [start]
        for agent in group:
            others = np.flatnonzero((steps[agent] != 0) & ~is_placed)
            rungs[others], is_placed[others] = rungs[agent] + steps[agent, others], True
            group += others.tolist()
        groups.append(group)
    return groups, bool((rungs[first] != rungs[second] + 1).any())


def find_cycles(beats: Flags, order: list[int]) -> list[list[int]]:
    """Return a cycle from each set of agents that all beat one another, directly or in a chain.

    `beats[a, b]` says that a beat b. Each cycle is the shortest one through the member of its set
    that comes first in `order`.
    """
    if not (beats.any(axis=0) & beats.any(axis=1)).any():
        return []  # Nobody both beats and is beaten, as in any single match.
    from scipy.sparse import csgraph, csr_matrix  # This is slow to import.

    graph = csr_matrix(beats, dtype=np.float64)
    _, labels = csgraph.connected_components(graph, connection="strong")
    members, cycles = np.bincount(labels), {}
    for start in order:
        if members[labels[start]] > 1 and labels[start] not in cycles:
            nearest_first, before = csgraph.breadth_first_order(graph, start)
            cycle = [int(nearest_first[beats[nearest_first, start]][0])]
            while cycle[0] != start:
                cycle.insert(0, int(before[cycle[0]]))
            cycles[labels[start]] = cycle
    return list(cycles.values())
