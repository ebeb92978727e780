"""The parts of pygame that work although it is replaced: sizes, rectangles, the clock and events.

Nothing is drawn. While a person is at the window, the places of texts and shapes are noted, so that
there is something to aim at. The size of a text or a picture is made up, and is only for layout.
"""

import re
import time
import zlib
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import cache, partial
from pathlib import PurePath
from types import SimpleNamespace
from typing import Any

from arena.plugins.scripts.stand_ins import Library, Model, StandIn, is_loading, why_replaced
from arena.plugins.scripts.window import (
    ARROWS,
    WORD,
    Area,
    Button,
    Point,
    View,
    kept,
    show,
    visitor,
)

_WHY = why_replaced("pygame")
_SIZE_OF_A_DISPLAY = _WIDTH, _HEIGHT = 1280, 800
_SIZE_OF_A_PICTURE = 100, 100
_PADDING_OF_A_BUTTON = 100, 30
_SECONDS_PER_FRAME = 0.25
"""Frames are long, so that a game which waits before the computer's move needs few of them."""
_CONSTANT = re.compile(
    r"(K_|KMOD_|KEY(UP|DOWN)|MOUSE|JOY|WINDOW[A-Z]|VIDEO|FINGER|CONTROLLER|TEXT[IE])\w*"
    r"|QUIT|(USER|ACTIVE|NO)EVENT"
)
_ONLY_DRAWS = re.compile(r"pygame\.(draw\.(a*lines?|arc|polygon)|gfxdraw\.\w+)")
_UNKNOWN_AREA = StandIn("pygame.Rect()", _WHY)
_PICTURE_OF_A_BUTTON = re.compile(r"\b(easy|medium|hard|play|quit|exit|restart|reset)\b", re.I)
_KEYS = {"RETURN": "\r", "SPACE": " ", "ESCAPE": "\x1b"}
_KEYS.update(zip(("LEFT", "RIGHT", "UP", "DOWN"), ARROWS, strict=True))
_KEY_IN_A_LABEL = re.compile(r"(?:\bpress\W+|^\W?(?=\w ?[.):\]-]))(\w|space|enter)\b", re.I)


@cache
def _constant(name: str) -> int:
    """Return a number for a key or a kind of event. A character's key has its real number."""
    key = _KEYS.get(name[2:], name[2:]) if name.startswith("K_") else ""
    return ord(key) if len(key) == 1 else zlib.crc32(name.encode())


def _numbers(*values: Any) -> list[Any]:
    """Flatten coordinates, which pygame takes singly, in pairs or as a rectangle."""
    flat: list[Any] = []
    for value in values:
        if type(value) is StandIn:
            flat.append(value)
        elif type(value) is Rect:
            flat += value.x, value.y, value.width, value.height
        elif hasattr(value, "__iter__") or hasattr(value, "rect"):
            flat += _numbers(*getattr(value, "rect", value))
        else:
            flat.append(int(value))
    return flat


def _point(*values: Any) -> list[Any]:
    """Return two coordinates, which may have been given as a pair or as one placeholder."""
    return (2 * _numbers(*values))[:2]


def _are_known(numbers: Sequence[Any]) -> bool:
    return StandIn not in map(type, numbers)


def _edge(start: str, length: str, halves: int) -> Any:
    """Return a property for a rectangle's coordinate, 0, 1 or 2 halves of the way along a side."""

    def read(rect: "Rect") -> Any:
        return getattr(rect, start) + getattr(rect, length) * halves // 2

    def move(rect: "Rect", value: Any) -> None:
        setattr(rect, start, _numbers(value)[0] - getattr(rect, length) * halves // 2)

    return property(read, move)


def _pair(across: str, down: str) -> Any:
    """Return a property for two of a rectangle's measures, such as those of a corner."""

    def write(rect: "Rect", value: Any) -> None:
        setattr(rect, across, value[0])
        setattr(rect, down, value[1])

    return property(lambda rect: (getattr(rect, across), getattr(rect, down)), write)


class Rect(Model):
    """pygame's rectangle, as far as programs use it to lay out a window and to test a click."""

    left, centerx, right = (_edge("x", "width", halves) for halves in range(3))
    top, centery, bottom = (_edge("y", "height", halves) for halves in range(3))
    topleft, midtop, topright = (_pair(each, "top") for each in ("left", "centerx", "right"))
    midleft, center, midright = (_pair(each, "centery") for each in ("left", "centerx", "right"))
    bottomleft, midbottom = _pair("left", "bottom"), _pair("centerx", "bottom")
    bottomright, size = _pair("right", "bottom"), _pair("width", "height")
    w = property(lambda rect: rect.width, lambda rect, value: setattr(rect, "width", value))
    h = property(lambda rect: rect.height, lambda rect, value: setattr(rect, "height", value))

    def __init__(self, *place: Any) -> None:
        numbers = _numbers(*place)
        if len(numbers) != 4:  # A placeholder may stand for a pair, or for all four.
            numbers = [StandIn("pygame.Rect()", _WHY)] * 4
        self.x, self.y, self.width, self.height = numbers

    def __getattr__(self, name: str) -> Any:
        if name.startswith("_") or name == "rect":
            raise AttributeError(name)
        return StandIn(f"pygame.Rect().{name}", _WHY)

    def __iter__(self) -> Iterator[Any]:
        return iter((self.x, self.y, self.width, self.height))

    def __getitem__(self, index: Any) -> Any:
        return [*self][index]

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Rect | tuple | list) and [*self] == _numbers(other)

    def copy(self) -> "Rect":
        return Rect(self)

    def move(self, *offset: Any) -> "Rect":
        across, down = _point(*offset)
        return Rect(self.x + across, self.y + down, self.size)

    def inflate(self, *growth: Any) -> "Rect":
        across, down = _point(*growth)
        return Rect(self.x - across // 2, self.y - down // 2, self.w + across, self.h + down)

    def collidepoint(self, *point: Any) -> bool:
        _note(self)
        return self.holds(_point(*point))

    def holds(self, point: Sequence[Any]) -> bool:
        x, y = point
        return bool(0 <= x - self.x < self.width and 0 <= y - self.y < self.height)


class _Vector(Model):
    """A point, such as the mouse's. What is calculated with a whole one is not known."""

    def __init__(self, *point: Any) -> None:
        self.x, self.y = _point(*point)

    def __iter__(self) -> Iterator[Any]:
        return iter((self.x, self.y))


class _Group(Model):
    """Some sprites, which a program may go through to find the one that was clicked."""

    def __init__(self, *sprites: Any) -> None:
        self._sprites: list[Any] = []
        self.add(*sprites)

    def __iter__(self) -> Iterator[Any]:
        return iter([*self._sprites])

    def add(self, *sprites: Any) -> None:
        for each in sprites:
            self._sprites += each if isinstance(each, list | tuple) else [each]

    def empty(self) -> None:
        self._sprites.clear()


class _Surface(Model):
    """A picture, of which only the size and any text are kept."""

    def __init__(self, size: Any, text: str = "", is_screen: bool = False) -> None:
        self._rect, self._text, self._is_screen = Rect(0, 0, size), text, is_screen

    def get_size(self) -> Any:
        return self._rect.size

    def get_width(self) -> Any:
        return self._rect.width

    def get_height(self) -> Any:
        return self._rect.height

    def get_rect(self, **place: Any) -> Rect:
        rect = self._rect.copy()
        for name, value in place.items():
            setattr(rect, name, value)
        return rect

    def convert(self, *_: object) -> StandIn:
        return _surface(self._rect.size, self._text)

    convert_alpha = copy = convert

    def blit(self, source: Any, dest: Any = (0, 0), *_: object, **__: object) -> Rect:
        picture = getattr(source, "_model_", None)
        if not isinstance(picture, _Surface):
            picture = _Surface(_SIZE_OF_A_PICTURE)
        rect = Rect(*_numbers(dest)[:2], picture._rect.width, picture._rect.height)
        if self._is_screen or self._fills_the_window():
            _note(rect, picture._text)
        elif visitor():  # This may be a button, which gets its label before it is shown.
            self._text = picture._text or self._text
        return rect

    def _fills_the_window(self) -> bool:
        """Tell whether this is as large as the screen, as a menu that is laid over it is."""
        size = self._rect.width, self._rect.height
        return bool(visitor()) and _are_known(size) and size == kept(_Display).size


def _surface(size: Any = _SIZE_OF_A_PICTURE, text: object = "") -> StandIn:
    return StandIn("pygame.Surface()", _WHY, _Surface(size, text if type(text) is str else ""))


class _Font(Model):
    """A font, in which every letter is half as wide as it is high."""

    def __init__(self, name: object = None, size: Any = 20, *_: object, **__: object) -> None:
        self._height = size

    def size(self, text: object) -> tuple[Any, Any]:
        return self._height * (len(text) if type(text) is str else 1) // 2, self._height

    def render(self, text: object, *_: object, **__: object) -> StandIn:
        return _surface(self.size(text), text)

    def get_height(self) -> Any:
        return self._height

    get_linesize = get_height


class _Event(Model):
    """Something that has happened at the window."""

    def __init__(self, kind: int, **attributes: object) -> None:
        self.type = kind
        vars(self).update(attributes)


@dataclass
class _Frame:
    """What a program draws between two looks at its events."""

    texts: list[tuple[str, Rect]] = field(default_factory=list)
    shapes: dict[Point, Rect] = field(default_factory=dict)
    """Each shape, picture or rectangle against which the mouse was tested, by its middle."""


class _Display:
    """The window during one visit: what is shown on it, and the events that are on their way."""

    def __init__(self) -> None:
        self.size: Point = _SIZE_OF_A_DISPLAY
        self.mouse, self.is_pressed = (0, 0), False
        self._coming: list[list[_Event]] = [[]]
        """The events of each frame to come, before the person acts again."""
        self.drawing, self._shown = _Frame(), _Frame()
        """This frame, and the last that had any text, as a program need not draw in every one."""
        self._spots: dict[Point, Rect] = {}

    def next_events(self) -> list[_Event]:
        """Return the events of one frame. If none are on their way, the person acts first."""
        if self.drawing.texts:
            self._shown = self.drawing
        self._spots |= self.drawing.shapes
        self.drawing = _Frame()
        if not self._coming and (person := visitor()):
            area = Area(self.size, [*self._spots], self._click_on_board)
            person.act(View(self._buttons(), [], [area], self._press_key))
        events = self._coming.pop(0) if self._coming else []
        self.is_pressed = any(each.type == _constant("MOUSEBUTTONDOWN") for each in events)
        return events

    def _buttons(self) -> list[Button]:
        """List the texts that may be buttons. If some words are in boxes, the rest are captions."""
        texts = self._shown.texts
        worded = [at for text, at in texts if WORD.search(text)]
        if sum(bool(self._boxes_around(at)) for at in worded) > 1:
            texts = [(text, at) for text, at in texts if self._boxes_around(at)]
        return [Button(text, text, partial(self._obey, text, at.center)) for text, at in texts]

    def _boxes_around(self, text: Rect) -> list[Rect]:
        """List the shapes behind a text that are low enough to be buttons."""
        (x, y), tallest = text.center, self.size[1] // 4
        return [
            box
            for box in self._shown.shapes.values()
            if 0 <= y - box.y < box.height < tallest and 0 <= x - box.x < box.width
        ]

    def _click_on_board(self, place: Point) -> None:
        """Click, unless that might press a button by accident, such as "Easy" or "Quit"."""
        worded = [rect for text, rect in self._shown.texts if WORD.search(text)]
        boxes = [box for rect in worded for box in self._boxes_around(rect)]
        padded = [rect.inflate(_PADDING_OF_A_BUTTON) for rect in worded]
        if not any(each.holds(place) for each in (*boxes, *padded)):
            self._click(place)

    def _obey(self, label: str, place: Point) -> None:
        """Press the key that a text names, as "1. Easy" does, or else click on the text."""
        if key := _KEY_IN_A_LABEL.search(label):
            self._press_key({"space": " ", "enter": "\r"}.get(key[1].lower(), key[1].lower()))
        self._coming.append([])  # A menu may note where the mouse is before it looks for a click.
        self._click(place)

    def _click(self, place: Point) -> None:
        self.mouse = place
        motion = _Event(_constant("MOUSEMOTION"), pos=place, rel=(0, 0), buttons=(0, 0, 0))
        down, up = (
            _Event(_constant(kind), pos=place, button=1)
            for kind in ("MOUSEBUTTONDOWN", "MOUSEBUTTONUP")
        )
        self._coming += [[motion, down], [up]]

    def _press_key(self, key: str) -> None:
        self._coming += [
            [_Event(_constant(kind), key=ord(key), unicode=key, mod=0)]
            for kind in ("KEYDOWN", "KEYUP")
        ]


def _note(rect: Rect, text: str = "") -> Rect:
    """Note where a shape or a text is on the screen, if a person is there to see it."""
    middle = rect.x + rect.width // 2, rect.y + rect.height // 2
    if visitor() and _are_known(middle):
        frame = kept(_Display).drawing
        if text:
            frame.texts.append((text, rect))
        else:
            frame.shapes.setdefault(middle, rect)
    return rect


def _set_mode(size: Any = (0, 0), *_: object, **__: object) -> StandIn:
    numbers = _numbers(size)
    size = tuple(numbers) if _are_known(numbers) and all(numbers) else _SIZE_OF_A_DISPLAY
    if visitor():
        kept(_Display).size = size
    return StandIn("pygame.display.set_mode()", _WHY, _Surface(size, is_screen=True))


def _draw_circle(
    surface: object, color: object, center: Any, radius: Any, *_: object, **__: object
) -> Rect:
    return _note(Rect(center[0] - radius, center[1] - radius, 2 * radius, 2 * radius))


def _draw_nothing(*_: object, **__: object) -> StandIn:
    """Act as a drawing function. A placeholder would be too slow for a gradient in each frame."""
    return _UNKNOWN_AREA


def _load(file: object, *_: object) -> StandIn:
    """Return a picture. If it seems to be a button's, its file's name serves as its label."""
    name = PurePath(file).stem.replace("_", " ") if type(file) is str else ""
    return _surface(text=name if _PICTURE_OF_A_BUTTON.search(name) else "")


def _scale(surface: object, size: Any, *_: object) -> StandIn:
    return _surface(size, getattr(getattr(surface, "_model_", None), "_text", ""))


def _pause(milliseconds: float = 0) -> int:
    """Let time pass in a program's own game, where the clock is not real. An agent never waits."""
    if not visitor():
        return 0
    seconds = max(milliseconds / 1000, _SECONDS_PER_FRAME)
    time.sleep(seconds)
    return int(1000 * seconds)


class _Clock(Model):
    def tick(self, *_: object) -> int:
        return _pause()


def _next_event(*_: object) -> _Event:
    """Return a frame's last event. Any before it is only the mouse's way to a click."""
    return [_Event(_constant("NOEVENT")), *kept(_Display).next_events()][-1]


def _maker(name: str, model: type[Model]) -> Callable[..., StandIn]:
    """Return what to call in place of one of pygame's classes."""
    return lambda *values, **options: StandIn(f"pygame.{name}()", _WHY, model(*values, **options))


_FUNCTIONS: dict[str, Callable[..., Any]] = {
    "Surface": lambda size, *_, **__: _surface(size),
    "display.Info": lambda: SimpleNamespace(current_w=_WIDTH, current_h=_HEIGHT),
    "display.get_desktop_sizes": lambda: [_SIZE_OF_A_DISPLAY],
    "display.set_mode": _set_mode,
    "draw.circle": _draw_circle,
    "draw.ellipse": lambda surface, color, rect, *_, **__: _note(Rect(rect)),
    "draw.rect": lambda surface, color, rect, *_, **__: _note(Rect(rect)),
    "font.Font": _maker("font.Font", _Font),
    "font.SysFont": _maker("font.Font", _Font),
    "font.get_fonts": list,
    "font.match_font": lambda *_, **__: None,
    "image.load": _load,
    "mixer.music.get_busy": lambda: False,
    "time.Clock": _maker("time.Clock", _Clock),
    "time.delay": _pause,
    "time.get_ticks": lambda: int(1000 * time.monotonic()),
    "time.wait": _pause,
    "transform.scale": _scale,
    "transform.smoothscale": _scale,
}
_FUNCTIONS_OF_A_VISIT: dict[str, Callable[..., Any]] = {
    **dict.fromkeys(["get_init", "font.get_init", "mixer.get_init"], lambda: True),
    **dict.fromkeys(["display.flip", "display.update"], show),
    "display.get_surface": lambda: _set_mode(kept(_Display).size),
    "display.get_window_size": lambda: kept(_Display).size,
    "event.get": lambda *_, **__: kept(_Display).next_events(),
    "event.poll": _next_event,
    "event.wait": _next_event,
    "key.get_pressed": lambda: defaultdict(bool),
    "mouse.get_pos": lambda: kept(_Display).mouse,
    "mouse.get_pressed": lambda *_, **__: (kept(_Display).is_pressed, False, False),
    "sprite.Group": _maker("sprite.Group", _Group),
    **dict.fromkeys(["Vector2", "math.Vector2"], _maker("Vector2", _Vector)),
}
"""The functions that work only while a person is at the window."""


class _Error(RuntimeError):
    """What pygame raises if it fails, which a placeholder never does."""


class Pygame(Library):
    """Gives the placeholder for pygame its working parts."""

    def value_at(self, path: str) -> Any:
        name = path.rpartition(".")[2]
        if _CONSTANT.fullmatch(name):
            return _constant(name)
        if _ONLY_DRAWS.fullmatch(path):
            return _draw_nothing
        return {"Rect": Rect, "error": _Error}.get(name)

    def function_at(self, path: str) -> Callable[..., Any] | None:
        name = path.removeprefix("pygame.")
        if name == "mouse.get_pos" and is_loading():  # A menu asks this, and then waits for events.
            return lambda: (0, 0)
        return _FUNCTIONS.get(name) or (_FUNCTIONS_OF_A_VISIT.get(name) if visitor() else None)
