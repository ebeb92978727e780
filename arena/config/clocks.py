"""Reading `time`."""

import re

from arena.config.node import Node
from arena.config.scalars import read_value
from arena.core.limits import ENDLESS, Clock

LONGEST = 10**6
_NUMBER = r"(?:[0-9]{1,7}\.?[0-9]*|\.[0-9]+)"
_CLOCK = re.compile(
    rf"(?:(?P<moves>[1-9][0-9]{{0,5}})/)?(?:(?P<minutes>[0-9]{{1,4}}):)?(?P<seconds>{_NUMBER})s?"
    rf"(?:\+(?P<increment>{_NUMBER})s?)?"
)


def read_clock(node: Node) -> Clock:
    """`10+0.1`, `1:10`, `40/60`, `inf`, or `{per_move: 0.5}`, on one line `per_move=0.5`."""
    if isinstance(node.value, dict):
        seconds = node.fields(["per_move"]).get("per_move", Node("", node.place))
        return Clock(read_value(seconds, float, gt=0, le=LONGEST), per_move=True)
    text = "".join(node.text("a time control").lower().split())
    if text in ("inf", ".inf", "infinite"):
        return ENDLESS
    if per_move := re.fullmatch(r"\{?per[-_]?move[=:](.*?)\}?", text):
        return read_clock(Node({"per_move": Node(per_move[1], node.place)}, node.place))
    found = _CLOCK.fullmatch(text)
    moves, minutes, base, increment = map(float, found.groups(0) if found else (0, 0, 0, 0))
    base += 60 * minutes
    if not 0 < (base or increment) <= LONGEST:
        raise node.error(
            f"{node.describe()} is not a time control. Write seconds and an increment, not both 0, "
            "as 10+0.1; moves in so many seconds, as 40/60; {per_move: 0.5}; or inf."
        )
    return Clock(base, increment, moves=int(moves) or None)
