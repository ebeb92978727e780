"""`Opening`: a position that a tournament's games start from."""

from dataclasses import dataclass
from typing import Self

from arena.core.digest import digest
from arena.core.position import Position, game_of, line_to, start_text, state_of


@dataclass(frozen=True)
class Opening:
    """A starting position, as plain data that can be stored or sent to another process."""

    start: str
    """The text of the position that `moves` are played from. Empty for the usual start."""
    moves: tuple[str, ...]
    key: int
    """A hash that identifies the position, however it was spelled or reached."""

    @classmethod
    def at(cls, position: Position) -> Self:
        """Return the opening whose games begin at `position`."""
        game = game_of(position)
        # Earlier positions belong to an opening only while they could still be repeated.
        quiet = max(0, game.rules.quiet_plies(state_of(position)))
        texts = [game.position_text(state_of(each)) for each in line_to(position, quiet)]
        key = digest(texts if texts[-1] is not None else position.history)
        return cls(start_text(position), position.history, key)
