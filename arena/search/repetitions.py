"""The positions on the way to the current node, for games in which repetition is a draw."""

from array import array
from typing import Any

from arena.core.compiled import MAX_PLY, stays_in_python
from arena.core.game import Game
from arena.core.position import Position, repeatable_keys, state_of
from arena.core.rules import Buffer, Rules

REMEMBERED = 2 * 19 * 19
"""How many of the game's positions before a search's root are kept, to detect repetitions.

The longest game on the largest Go board needs this many.
"""


class TooDeepError(Exception):
    """A line of play is longer than `MAX_PLY`."""


class Repetitions:
    """Detects draws by repetition during a search.

    It keeps a key that identifies each position on the way to the current node: first those of the
    game so far, and then those of the line that is being searched.
    """

    def __init__(self, game: Game, rules: Rules, compiled: bool) -> None:
        """`rules` are the game's, in the form that the search uses."""
        self.rules = rules
        self._width = len(game.rules.key(game.usual_start))
        words = self._width * (REMEMBERED + MAX_PLY) if game.can_repeat else 1
        self.keys: Buffer = array("q", [0]) * words if compiled else [0] * words

    def begin(self, root: Position) -> None:
        """Start a new search at `root`, remembering the positions that led to it."""
        quiet = min(self.rules.quiet_plies(state_of(root)), REMEMBERED)
        if quiet > 0:
            # A position given as text can have quiet plies that we know nothing of.
            known = [word for key in repeatable_keys(root)[-quiet:] for word in key]
            words = [0] * (self._width * quiet - len(known)) + known
            for at, word in enumerate(words, self._width * (REMEMBERED - quiet)):
                self.keys[at] = word

    def is_draw(self, state: Any, ply: int) -> bool:
        """Record that the search has reached `state`. Return whether that draws by repetition."""
        self.check_depth(ply)
        quiet = self.rules.quiet_plies(state)
        if quiet < 0:
            return False
        key = self.rules.key(state)
        here = len(key) * (REMEMBERED + ply)
        write_key(key, self.keys, here)
        enough, seen = self.rules.repeats_to_draw(state), 0
        if enough == 0:
            return False
        for back in range(1, min(quiet, REMEMBERED) + 1):
            seen += is_key_at(key, self.keys, here - back * len(key))
        return seen >= enough

    def check_depth(self, ply: int) -> None:
        """Raise `TooDeepError` if the search has gone `MAX_PLY` plies deep."""
        if ply >= MAX_PLY:
            self.give_up()

    @stays_in_python
    def give_up(self) -> None:
        raise TooDeepError


def write_key(key: tuple[Any, ...], words: Buffer, at: int) -> None:
    """Copy the tuple that identifies a position into the array `words`, starting at index `at`."""
    for index in range(len(key)):
        words[at + index] = key[index]


def is_key_at(key: tuple[Any, ...], words: Buffer, at: int) -> bool:
    """Tell whether the array `words` holds the tuple that identifies a position, at index `at`."""
    is_same = True
    for index in range(len(key)):
        is_same &= words[at + index] == key[index]
    return is_same
