"""Reading numbers in a config, and the values made of numbers: time controls and game trees."""

import re
from decimal import Decimal

from arena.config.node import Node
from arena.config.tree_text import parse_tree
from arena.core.limits import ENDLESS, Clock
from arena.core.options import NumberTree

MAX_SECONDS = 10**6
MAX_LEAVES = 10_000
MAX_TREE_DEPTH = 20
MAX_PAYOFF = 10**18

_NUMBER = re.compile(r"[-+]?(\d{1,100}(\.\d*)?|\.\d+)([eE][-+]?\d{1,3})?", re.ASCII)
_CLOCK = re.compile(
    r"""(?: (?P<moves> [1-9]\d{0,5} ) / )?
        (?: (?P<minutes> \d+ ) : )?
        (?P<seconds> [\d.]+ ) s?
        (?: \+ (?P<increment> [\d.]+ ) s? )?""",
    re.VERBOSE | re.ASCII,
)


def parse_number(text: str) -> int | Decimal | None:
    """Return the number that `text` spells, such as `010`, `-.5` or `1e6`, or else None.

    It is an `int` only if it is written with no point and no exponent. A `Decimal` keeps a large
    whole number such as `1e18` exact.
    """
    if not _NUMBER.fullmatch(text):
        return None
    return int(text) if text.lstrip("+-").isdigit() else Decimal(text)


def number_in(node: Node) -> int | Decimal | None:
    """Return the number that a config value spells, or None if it is not a number.

    This is for options that must be numbers. As the value cannot be meant as text, it also accepts
    `1_000`, the fraction `1/3`, and the minus signs that come with a number pasted from a book.
    """
    if not isinstance(node.value, str):
        return None
    text = re.sub("[\N{MINUS SIGN}\N{EN DASH}]", "-", node.value.strip())
    top, slash, bottom = re.sub(r"(?<=\d)_(?=\d)", "", text).partition("/")
    if not slash:
        return parse_number(top)
    numerator, denominator = parse_number(top), parse_number(bottom)
    if isinstance(numerator, int) and isinstance(denominator, int) and denominator > 0:
        return Decimal(numerator) / denominator
    return None


def parse_clock(text: str) -> Clock | None:
    """Return the time control that `text` spells, or None if it spells none.

    `10+0.1` is ten seconds plus 0.1 for each move, `1:10` is 70 seconds, `40/60` is 40 moves in 60
    seconds, and `inf` is unlimited.
    """
    if text in ("inf", ".inf", "infinite"):
        return ENDLESS
    found = _CLOCK.fullmatch(text)
    if not found:
        return None
    moves, minutes, seconds, increment = map(parse_number, found.groups(default="0"))
    if moves is None or minutes is None or seconds is None or increment is None:
        return None
    base = float(seconds) + 60 * float(minutes)
    if not 0 < max(base, float(increment)) <= MAX_SECONDS:
        return None
    return Clock(base, float(increment), moves=int(moves) or None)


def read_number_tree(root: Node) -> NumberTree:
    """Read nested lists of numbers, such as the leaves of a textbook's game tree.

    They may also be given as text, such as `[[3,12],[2,4]]`.
    """
    leaves = 0

    def read_branch(branch: Node, depth: int) -> NumberTree:
        nonlocal leaves
        if depth > MAX_TREE_DEPTH:
            raise root.error(f"this tree is more than {MAX_TREE_DEPTH} levels deep, the limit.")
        children: list[float | NumberTree] = []
        for child in branch.items("numbers or lists, as in [[3,12],[2,4]]"):
            if isinstance(child.value, list):
                children.append(read_branch(child, depth + 1))
                continue
            leaves += 1
            if leaves > MAX_LEAVES:
                raise root.error(f"this tree has more than {MAX_LEAVES:,} leaves, the limit.")
            children.append(_read_payoff(child))
        return tuple(children)

    return read_branch(parse_tree(root) if isinstance(root.value, str) else root, 1)


def _read_payoff(leaf: Node) -> float:
    """Return the number at one leaf of a game tree that is written as nested lists.

    A whole number becomes an `int`, so that it stays exact, and `3` and `3.0` give the same game.
    """
    number = number_in(leaf)
    if number is None:
        remedy = "Put commas between numbers, and write a large number for infinity."
        raise leaf.expected("a finite number, such as 3, -0.5 or 1/3", remedy)
    if number and not 1 / Decimal(MAX_PAYOFF) <= Decimal(number).copy_abs() <= MAX_PAYOFF:
        raise leaf.error(f"{leaf.describe()} is out of range. Sizes go from 1e-18 to 1e18.")
    return int(number) if number == int(number) else float(number)
