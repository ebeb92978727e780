"""Reading a game tree that is typed as text, and saying where a mistyped one goes wrong."""

import re

from arena.config.node import MAX_LINE_LENGTH, MAX_NESTING, Node
from arena.core.errors import InputError, quote

_HOW_TO_TYPE = "A tree is a list of branches in square brackets, as in [[3,12,8],[2,4,6]]."
_TOKEN = re.compile(r"[][(){},;]|[^][(){},;\s]+")
_CHARACTERS_QUOTED = 24


def parse_tree(typed: Node) -> Node:
    """Turn text such as `[[3,12],[2,4]]` into nested lists, whose leaves are still text."""
    text = str(typed.value).strip()
    if len(text) > MAX_LINE_LENGTH:
        raise typed.error(f"this tree is over the limit of {MAX_LINE_LENGTH:,} characters.")
    if not text:
        raise typed.error(f"the tree is empty. {_HOW_TO_TYPE}")

    def mistake(at: int, remedy: str) -> InputError:
        start = max(0, at - _CHARACTERS_QUOTED)
        before = ("..." if start else "") + text[start:at].rstrip()
        where = f"at character {at + 1:,}, after {quote(before)}" if at else "at its start"
        return typed.error(f"the tree goes wrong {where}. {remedy} {_HOW_TO_TYPE}")

    top: list[Node] = []
    # Each list whose "]" is still to come, outermost first, with its place for error messages.
    open_lists = [(top, typed.place)]
    previous = ""
    for found in _TOKEN.finditer(text):
        token = found[0]
        if remedy := _remedy(previous, token, len(open_lists) - 1):
            raise mistake(found.start(), remedy)
        branches, parent = open_lists[-1]
        place = parent if branches is top else parent.item(len(branches))
        if token == "[":
            below: list[Node] = []
            branches.append(Node(below, place))
            open_lists.append((below, place))
        elif token == "]":
            open_lists.pop()
        elif token != ",":
            branches.append(Node(token, place))
        previous = token
    if unclosed := len(open_lists) - 1:
        remedy = f'Add {quote("]" * unclosed)} here, or wherever a "[" was left open.'
        raise mistake(len(text), remedy)
    return top[0]


def _remedy(previous: str, token: str, nesting: int) -> str | None:
    """Say what to type instead, if `token` cannot follow `previous` inside `nesting` brackets."""
    starts_a_branch, ends_a_branch = token not in ("]", ","), previous not in ("", "[", ",")
    if token in ("(", ")", "{", "}"):
        return f'Use square brackets, and not "{token}".'
    if token == ";":
        return 'Put commas between branches, and not ";".'
    if nesting == 0 and token == "]":
        return 'This "]" closes nothing. Remove it, or add its "[".'
    if nesting == 0 and starts_a_branch and (previous or token != "["):
        return "Put one pair of brackets round the whole tree."
    if starts_a_branch and ends_a_branch:
        return "Put commas between branches."
    if token == "," and not ends_a_branch:
        return "Put a number before this comma, or remove it."
    if token == "]" and previous == "[":
        return "This is an empty list. Put a number in it, or remove it."
    if token == "[" and nesting == MAX_NESTING:
        return f"It is nested more than {MAX_NESTING} deep."
    return None
