"""The prompt that asks a language model for a move, and the templates from which it is made."""

import re

from arena.core.errors import InputError, suggest
from arena.core.position import Position, game_of, start_text

HOW_TO_ANSWER = 'End your reply with a line that has "Move:" and then one of the legal moves.'
"""This has no example, as small models copy one. Even "Move: X" would be a mark in tic-tac-toe."""
DEFAULT_TEMPLATE = f"""\
{{rules}}

You play {{side}}, and it is your turn. The board is:

{{board}}

Moves so far: {{moves}}
Legal moves: {{legal_moves}}

Choose the best move. {HOW_TO_ANSWER}"""

_FIELDS_THAT_SHOW_THE_GAME = ("board", "position", "moves")
FIELDS = ("rules", "side", *_FIELDS_THAT_SHOW_THE_GAME, "legal_moves")

_FIELD = re.compile(r"(\\[a-z]+\{\w+\})|\{\{ *(\w+) *\}\}|\{(\w+)\}")
r"""Matches `{board}` or `{{ board }}`. Its first group is LaTeX like `\boxed{X}`, which is text."""


def check_template(template: str) -> None:
    """Raise `InputError` if a template has an unknown field, or does not show the position."""
    names = [double or single for latex, double, single in _FIELD.findall(template) if not latex]
    for name in names:
        if name not in FIELDS:
            raise InputError(f"{{{name[:40]}}} is not a field of a prompt. {suggest(name, FIELDS)}")
    if not set(names) & set(_FIELDS_THAT_SHOW_THE_GAME):
        raise InputError("the prompt must show the game, with {board}, {position} or {moves}.")


def prompt_for(position: Position, template: str = DEFAULT_TEMPLATE) -> str:
    """Fill in a template's fields for the player to move."""
    game, start = game_of(position), start_text(position)
    moves = " ".join(position.history) or "none"
    values = {
        "rules": game.rules_in_words(),
        "side": game.sides[position.player],
        "board": str(position),
        "position": position.text,
        "moves": f"{moves}, from the position {start}" if start else moves,
        "legal_moves": " ".join(position.legal_moves()),
    }
    return _FIELD.sub(lambda found: found[1] or values[found[2] or found[3]], template)
