"""Options and notation for any of OpenSpiel's games that Arena can play."""

import re
from collections import Counter
from collections.abc import Hashable
from dataclasses import dataclass
from typing import Any

from arena.core.game import Game
from arena.core.options import REQUIRED, option
from arena.games.machine import scratch
from arena.games.openspiel.rules import Line, SpielRules
from arena.games.openspiel.suitability import objection_to

_COLOURS = re.compile(r"\x1b\[[0-9;]*m")
_BRACKETS = re.compile(r"\([^()]*\)|\[[^\[\]]*\]")
_SEPARATORS = re.compile(r"[\s,]+")


@dataclass(frozen=True, kw_only=True)
class OpenSpiel(Game[Line]):
    """One of OpenSpiel's two-player games of perfect information. Needs the extra `openspiel`."""

    name = "openspiel"
    sides = ("first", "second")
    extra = "openspiel"
    compiled = False
    max_nodes = 5_000_000
    move_limit = 2000

    id: str = option(REQUIRED, "an OpenSpiel game string, as in hex(board_size=7)")

    def fault(self) -> str:
        """Given bad parameters, OpenSpiel's C++ may print pages, abort, or never return."""
        try:
            return objection_to(self.id)
        except Exception as error:
            said = " ".join(str(error).split())[:200].rstrip(".")
            return f'OpenSpiel says "{said}". Check its parameters.'

    def definition(self, form: int = 0) -> dict[str, Any]:
        """By the parameters' values, so that how they were spelled changes no game's id."""
        game = self.usual_start.inner.get_game()
        return {
            **super().definition(form),
            "id": [game.get_type().short_name, game.get_parameters()],
        }

    def make_rules(self) -> SpielRules:
        return SpielRules(self.usual_start)

    def start(self) -> Line:
        import pyspiel

        return Line(pyspiel.load_game(self.id).new_initial_state())

    def legal_moves(self, state: Line) -> dict[str, Any]:
        """Actions that OpenSpiel gives the same name are told apart by their numbers."""
        actions = scratch(self.rules)
        self.rules.write_moves(state, actions)
        names = [_SEPARATORS.sub("_", state.inner.action_to_string(a).strip()) for a in actions]
        uses = Counter(names)
        return {
            name if name and uses[name] == 1 else f"{name}@{action}": action
            for name, action in zip(names, actions, strict=True)
        }

    def move_text(self, state: Line, move: int) -> str:
        return next(text for text, action in self.legal_moves(state).items() if action == move)

    def split_moves(self, text: str) -> list[str]:
        """A comma or a space within brackets is part of a move, as in `x(1,1)`."""
        return super().split_moves(_BRACKETS.sub(lambda it: _SEPARATORS.sub("_", it[0]), text))

    def read_move(self, state: Line, text: str) -> str:
        wanted = _SEPARATORS.sub("_", text).lower()
        matches = [move for move in self.legal_moves(state) if move.lower() == wanted]
        return matches[0] if len(matches) == 1 else text

    def board_key(self, state: Line) -> Hashable:
        return str(state.inner), *state.inner.legal_actions()

    def board(self, state: Line) -> tuple[str, ...]:
        rows = self.draw(state).splitlines()
        width = max(map(len, rows), default=0)
        return tuple(row.ljust(width) for row in rows)

    def draw(self, state: Line, marked_move: str | None = None) -> str:
        return _COLOURS.sub("", str(state.inner)).rstrip()

    def ending(self, state: Line) -> str:
        return "game over"
