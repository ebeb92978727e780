"""What the rules say about a state, each thing worked out once."""

from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from arena.core.game import Game


class Facts:
    """Unlike a position, this knows nothing of how the state was reached, so it can be shared."""

    __slots__ = ("children", "legal", "player", "result", "state")

    def __init__(self, game: "Game[Any]", state: Any) -> None:
        self.state = state
        self.player = game.rules.to_move(state)
        self.result = game.rules.result(state)
        self.legal: dict[str, Any] | None = None
        """Filled in when it is first needed."""
        self.children: dict[str, Facts] | None = {} if game.is_tiny else None
        """By move. Only a tiny game keeps them."""
