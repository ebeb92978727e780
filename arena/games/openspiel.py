"""Plays the games of the OpenSpiel library, by asking its states for their moves and results.

A move is OpenSpiel's number for an action. The library is imported only when it is needed.
"""

import random
import re
import time
from collections import Counter
from collections.abc import Hashable
from dataclasses import dataclass
from difflib import get_close_matches
from functools import lru_cache
from typing import Any

from arena.core.compiled import scratch
from arena.core.errors import RulesError, blaming_the_game, without_colours
from arena.core.game import Game
from arena.core.options import REQUIRED, option
from arena.core.rules import Buffer, Rules
from arena.core.scores import DRAW, IN_PLAY, WIN

TRIAL_PLIES = 500
TRIAL_SECONDS = 1
"""The time limit of the random game that is played to check that an OpenSpiel game works.

That game also stops after `TRIAL_PLIES` plies.
"""

_BRACKETED = re.compile(r"\([^()]*\)|\[[^\[\]]*\]")
_SEPARATORS = re.compile(r"[\s,]+")


class OpenSpielState:
    """An OpenSpiel state that is never changed, with the actions that led to it.

    Two of these are equal only if their actions are. OpenSpiel's rules may remember anything about
    the past, such as the earlier boards in Go, and its states do not say what they remember.
    """

    __slots__ = ("actions", "inner", "player")

    def __init__(self, inner: Any, actions: tuple[int, ...] = (), player: int = 0) -> None:
        self.inner = inner
        """OpenSpiel's own state object."""
        self.actions = actions
        self.player = player

    def __eq__(self, other: object) -> bool:
        return isinstance(other, OpenSpielState) and self.actions == other.actions

    def __hash__(self) -> int:
        return hash(self.actions)


class OpenSpielRules(Rules[OpenSpielState]):
    """Rules that pass every question on to OpenSpiel."""

    most_moves = 0

    def __init__(self, start: OpenSpielState) -> None:
        self.starter: int = start.inner.current_player()
        """OpenSpiel's number for the player who starts, whom Arena always calls 0.

        In OpenSpiel's chess it is 1. So `player ^ starter` turns either numbering into the other.
        """

    def to_move(self, state: OpenSpielState) -> int:
        return state.player

    def result(self, state: OpenSpielState) -> int:
        if not state.inner.is_terminal():
            return IN_PLAY
        gain = state.inner.player_return(state.player ^ self.starter)
        return WIN if gain > 0 else -WIN if gain < 0 else DRAW

    @blaming_the_game
    def write_moves(self, state: OpenSpielState, out: Buffer) -> int:
        out[:] = sorted(state.inner.legal_actions())
        if not out:
            raise RulesError("OpenSpiel gives no legal move in a game that is not over.")
        return len(out)

    @blaming_the_game
    def play(self, state: OpenSpielState, move: int) -> OpenSpielState:
        inner = state.inner.child(move)
        mover = inner.current_player()  # This is negative once the game is over.
        player = 1 - state.player if mover < 0 else mover ^ self.starter
        return OpenSpielState(inner, (*state.actions, move), player)

    def key(self, state: OpenSpielState) -> tuple[Any, int]:
        return state.actions, state.player


@dataclass(frozen=True, kw_only=True)
class OpenSpiel(Game[OpenSpielState]):
    """One of OpenSpiel's two-player games of perfect information. Needs the extra `openspiel`.

    OpenSpiel is a library of games. An extra is an optional part of Arena's installation.
    """

    name = "openspiel"
    sides = ("first", "second")
    extra = "openspiel"
    compiled = False
    max_nodes = 5_000_000
    move_limit = 2000

    id: str = option(REQUIRED, "an OpenSpiel game string, as in hex(board_size=7)")

    def make_rules(self) -> OpenSpielRules:
        return OpenSpielRules(self.usual_start)

    def start(self) -> OpenSpielState:
        import pyspiel

        return OpenSpielState(pyspiel.load_game(self.id).new_initial_state())

    def move_text(self, state: OpenSpielState, move: int) -> str:
        return next(text for text, action in self.legal_moves(state).items() if action == move)

    def board(self, state: OpenSpielState) -> tuple[str, ...]:
        """Return the lines of OpenSpiel's own drawing, padded to one width."""
        rows = self.draw(state).splitlines()
        width = max(map(len, rows), default=0)
        return tuple(row.ljust(width) for row in rows)

    def users_state(self, state: OpenSpielState) -> Any:
        return state.inner.clone()  # Whoever gets it may play moves on it.

    def rules_in_words(self) -> str:
        name = self.usual_start.inner.get_game().get_type().long_name
        return f"The game is {name}, as the OpenSpiel library plays it: {self.id}."

    def ending(self, state: OpenSpielState) -> str:
        return "game over"

    def legal_moves(self, state: OpenSpielState) -> dict[str, Any]:
        """Map the name of each legal move to OpenSpiel's number for it.

        The name is OpenSpiel's own, with the number added if that name is empty or shared.
        """
        actions = scratch(self.rules)
        self.rules.write_moves(state, actions)
        names = [*map(_as_one_word, map(state.inner.action_to_string, actions))]
        by_name = dict(zip(names, actions, strict=True))
        if len(by_name) == len(names) and "" not in by_name:
            return by_name
        uses = Counter(names)
        return {
            name if name and uses[name] == 1 else f"{name}@{action}": action
            for name, action in zip(names, actions, strict=True)
        }

    def read_move(self, state: OpenSpielState, text: str) -> str:
        wanted = _SEPARATORS.sub("_", text).lower()
        matches = [move for move in self.legal_moves(state) if move.lower() == wanted]
        return matches[0] if len(matches) == 1 else text

    def split_moves(self, text: str) -> list[str]:
        """Split a line of play, but not at a comma or space within brackets, as in `x(1,1)`."""
        joined = _BRACKETED.sub(lambda match: _SEPARATORS.sub("_", match[0]), text)
        return super().split_moves(joined)

    def draw(self, state: OpenSpielState) -> str:
        return without_colours(str(state.inner)).rstrip()

    def board_key(self, state: OpenSpielState) -> Hashable:
        return str(state.inner), *state.inner.legal_actions()

    def definition(self) -> dict[str, Any]:
        """Return the settings that identify this game, from which the ids of stored games are made.

        They hold the values of the game's parameters, so writing those another way changes no id.
        """
        game = self.usual_start.inner.get_game()
        return {**super().definition(), "id": [game.get_type().short_name, game.get_parameters()]}

    def fault(self) -> str:
        # Given bad parameters, OpenSpiel's C++ may print pages, abort, or never return.
        try:
            return _why_unplayable(self.id)
        except Exception as error:
            said = " ".join(str(error).split())[:200].rstrip(".")
            return f'OpenSpiel says "{said}". Check its parameters.'


@lru_cache(1 << 14)
def _as_one_word(name: str) -> str:
    return _SEPARATORS.sub("_", name.strip())


def _why_unplayable(game_string: str) -> str:
    """Say why Arena cannot play an OpenSpiel game, and what to do. Return "" if it can."""
    import pyspiel

    names = [kind.short_name for kind in pyspiel.registered_games()]
    name = game_string.partition("(")[0]
    if name not in names:
        if close := get_close_matches(name[:80].lower(), names, n=1):
            return f'OpenSpiel has no such game. Did you mean "{close[0]}"?'
        return "OpenSpiel has no such game. Try breakthrough, hex or mancala."
    game = pyspiel.load_game(game_string)
    kind, types = game.get_type(), pyspiel.GameType
    faults = {
        f"it is for {game.num_players()}, not 2 players": game.num_players() != 2,
        "its players do not take turns": kind.dynamics != types.Dynamics.SEQUENTIAL,
        "it has chance": kind.chance_mode != types.ChanceMode.DETERMINISTIC,
        "it has hidden information": kind.information != types.Information.PERFECT_INFORMATION,
        "it is not zero-sum": kind.utility != types.Utility.ZERO_SUM,
    }
    if reasons := [reason for reason, applies in faults.items() if applies]:
        return (
            f"{'; '.join(reasons)}. Choose a two-player, zero-sum game of turns, with no chance "
            "and nothing hidden."
        )
    return _try_random_game(game.new_initial_state())


def _try_random_game(state: Any) -> str:
    """Play random moves from an OpenSpiel state, and say what went wrong, if anything did."""
    if state.is_terminal():
        return "the game is over before it begins. Check its parameters."
    rng, deadline = random.Random(0), time.monotonic() + TRIAL_SECONDS
    for _ in range(TRIAL_PLIES):
        if state.is_terminal() or time.monotonic() > deadline:
            break
        if state.is_chance_node():
            return "it has chance, but Arena plays only deterministic games."
        if not (actions := state.legal_actions()):
            return "it reaches an unfinished position with no legal move. Check its parameters."
        action = rng.choice(actions)
        # Drawing the state and naming the action are tried too, since either may crash.
        str(state)
        state.action_to_string(action)
        state = state.child(action)
    return ""
