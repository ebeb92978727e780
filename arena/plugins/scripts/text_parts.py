"""The parts that work of missing libraries which colour text or lay it out, such as colorama.

A program passes what they give to `str.join`, or returns it from `__str__`. So it must be text.
"""

import re
import zlib
from collections.abc import Callable
from typing import Any

from arena.plugins.scripts.stand_ins import Library, StandIn, WhyUnknown

_COLOUR = re.compile(r"colorama\.(Fore|Back|Style)\.\w+")
_LAYOUTS = (".tabulate", ".draw", ".get_string", ".figlet_format", ".renderText")


def _code_for(style: str) -> str:
    """Return a terminal's code for a style. It is not the real one, but differs as that would."""
    return f"\x1b[{zlib.crc32(style.encode())}m"


def _colored(text: object, *style: object, **more: object) -> str:
    return f"{_code_for(repr([*style, *more.values()]))}{text}\x1b[0m"


class TextLibrary(Library):
    """Gives the placeholder for one of these libraries its working parts."""

    def __init__(self, why: WhyUnknown) -> None:
        self._why = why

    def value_at(self, path: str) -> Any:
        return _code_for(path) if _COLOUR.fullmatch(path) else None

    def function_at(self, path: str) -> Callable[..., Any] | None:
        if path.endswith(_LAYOUTS):
            return lambda *_, **__: repr(StandIn(f"{path}()", self._why))
        return _colored if path == "termcolor.colored" else None
