"""The methods by which Jupyter asks a position or a result to draw itself.

The drawing is done by `arena.views`, which this layer may not import. So the `arena` package hands
over a function when it is imported, and that happens before any of these objects can exist.
"""

from collections.abc import Callable
from typing import TYPE_CHECKING, Literal, Self

if TYPE_CHECKING:
    from arena.core.game import Game

Drawer = Callable[[object, Literal["html", "svg"]], str]
"""A function that draws a value in the given format."""

_draw: Drawer


def set_drawer(drawer: Drawer) -> None:
    """Set the function that draws every `Drawable`."""
    global _draw
    _draw = drawer


class Drawable:
    """A value that a notebook shows as HTML."""

    __slots__ = ()

    def _repr_html_(self) -> str:
        return _draw(self, "html")


class Picture(Drawable):
    """A value that is drawn as a single image, which a notebook can also export to a PDF."""

    __slots__ = ()

    def _repr_svg_(self) -> str:
        return _draw(self, "svg")


class Finding(Drawable):
    """A result about one agent at one game.

    Its fields are its JSON, which names neither. A notebook needs both, so they are kept aside.
    """

    _subject: "tuple[Game, str]"

    def _about(self, game: "Game", agent: str) -> Self:
        """Record the game and the agent's name, and return this same result."""
        object.__setattr__(self, "_subject", (game, agent))
        return self
