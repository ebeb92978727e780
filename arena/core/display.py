"""The methods by which Jupyter asks a position or a result to draw itself.

The drawing is done by `arena.views`, which this layer may not import. So the `arena` package hands
over a function when it is imported, and that happens before any of these objects can exist.
"""

from collections.abc import Callable
from typing import TYPE_CHECKING, Literal, Self

if TYPE_CHECKING:
    from arena.core.game import Game

Drawer = Callable[[object, Literal["html", "svg"]], str]
"""The type of a function that draws a position or a result as HTML or as SVG."""

_draw: Drawer


def set_drawer(drawer: Drawer) -> None:
    """Set the function that draws positions and results when a notebook shows them."""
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
    """The result of checking one agent at one game, such as whether it can ever lose.

    The fields of a subclass are exactly its JSON output, which names neither the agent nor the
    game. A notebook needs both to draw the result, so they are kept outside the fields.
    """

    _subject: "tuple[Game, str]"
    convention: str | None = None
    """How the agent was called, in words, if it was not written for Arena."""

    def _about(self, game: "Game", agent: str, convention: str = "") -> Self:
        """Record which game and which agent this result is about, and return the result itself."""
        object.__setattr__(self, "convention", convention or None)
        object.__setattr__(self, "_subject", (game, agent))
        return self
