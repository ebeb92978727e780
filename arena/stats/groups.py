"""What the pattern of who met whom allows to be compared."""

from collections.abc import Iterable, Sequence


def find_groups(agents: int, seatings: Iterable[Sequence[int]]) -> tuple[list[list[int]], bool]:
    """The groups that games link, and whether moving first can be told from being stronger.

    It cannot if the agents fit on a ladder where every first mover is one rung above its opponent,
    as when one of two agents always starts.
    """
    steps: list[list[tuple[int, int]]] = [[] for _ in range(agents)]
    for first, second in seatings:
        steps[first].append((second, -1))
        steps[second].append((first, 1))
    rungs: dict[int, int] = {}
    groups, is_ladder = [], True
    for start in range(agents):
        if start in rungs:
            continue
        rungs[start], group = 0, [start]
        for agent in group:
            for other, step in steps[agent]:
                if other not in rungs:
                    rungs[other] = rungs[agent] + step
                    group.append(other)
                is_ladder &= rungs[other] == rungs[agent] + step
        groups.append(group)
    return groups, not is_ladder
