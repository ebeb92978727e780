"""What a script is given in place of a library that would open a window, or that is missing.

A stand-in can be called, stored and calculated with, and the result is always another stand-in.
That is enough for code that only draws. But it never becomes a truth value, a number or a list, so
it cannot decide a move, except by the few tests that Python lets no object refuse, such as `is`.
"""

import builtins
import importlib.util
import sys
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cache
from typing import Any, NoReturn

from arena.core.ownership import is_users

WINDOWS = ("arcade", "customtkinter", "pygame", "pyglet", "tkinter", "turtle")
"""These are always replaced, so they need not even be installed."""
IF_MISSING = ("google.colab", "IPython", "kaggle_environments")
_WAITS = (".event.get", ".event.poll", ".event.wait", ".mainloop")
_SCREENS = (".Canvas()", ".Screen()", ".Tk()", ".set_mode()")
"""These are true in the real libraries, as the libraries themselves are: `if screen: draw()`."""
_RULES = "kaggle_environments.envs."


class EndOfLoading(BaseException):
    """The script has begun to wait for a person."""


@dataclass(frozen=True)
class Cause:
    """Why a value is not known."""

    message: str
    only_draws: bool = False
    """If so, a call does nothing that could matter to a move, and may be left out."""


class NotKnownError(Exception):
    """Some code needs the value that a stand-in only stands for."""

    __module__ = "builtins"  # So that the user's message does not begin with this module's name.

    def __init__(self, cause: Cause) -> None:
        super().__init__(cause)
        self.cause = cause

    def __str__(self) -> str:
        return self.cause.message


class _State:
    loading = 0
    """How many scripts are being loaded, one inside another."""
    refusal: NotKnownError | None = None
    """The latest, until it is taken. A library may have swallowed it, or raised another error."""


@contextmanager
def loading() -> Iterator[None]:
    _State.loading += 1
    try:
        yield
    finally:
        _State.loading -= 1


def is_loading() -> bool:
    return _State.loading > 0


def take_refusal() -> NotKnownError | None:
    refusal, _State.refusal = _State.refusal, None
    return refusal


def raise_any_refusal() -> None:
    if _State.refusal:
        raise _State.refusal


def _refuse(unknown: "StandIn | _Text", *_: object, **__: object) -> NoReturn:
    _State.refusal = NotKnownError(unknown._cause_)
    raise _State.refusal


def _is_asked_by_the_user() -> bool:
    """Whether users' code called the method that calls this. A library may only be printing."""
    frame = sys._getframe(2)
    if frame.f_globals.get("__name__") == "abc" and frame.f_back:  # As for `numbers.Number`.
        frame = frame.f_back
    return is_users(frame.f_code.co_filename)


class StandIn:
    """A value that is not known. `path` says how it was reached, as in `pygame.Rect().x`."""

    __slots__ = ("_cause_", "_path_")
    _cause_: Cause
    _path_: str

    def __init__(self, path: str, cause: Any, class_body: object = None) -> None:
        if class_body is not None:  # Python is making a class that inherits from a stand-in.
            path, cause = f"{path}()", next(b._cause_ for b in cause if isinstance(b, StandIn))
        object.__setattr__(self, "_path_", path[-200:])
        object.__setattr__(self, "_cause_", cause)

    def __getattr__(self, name: str) -> Any:
        if name == "__all__":
            return []
        is_protocol = name.startswith("_") and name.endswith("_")
        if is_protocol and name not in ("__file__", "__version__"):
            raise AttributeError(name)
        return StandIn(f"{self._path_}.{name}", self._cause_)

    @property  # type: ignore[misc]
    def __class__(self) -> type:
        """`isinstance` asks for this before it answers no."""
        if _is_asked_by_the_user():
            _refuse(self)
        return StandIn

    def __call__(self, *_: object, **__: object) -> "StandIn":
        if is_loading() and self._path_.endswith(_WAITS):
            raise EndOfLoading
        # A call may be made for what it does to its arguments, as Kaggle's `play(board, ...)` is.
        if has_rules(self) or not (is_loading() or self._cause_.only_draws):
            _refuse(self)
        return _result(self)

    def __bool__(self) -> bool:
        if self._path_ in (*WINDOWS, *IF_MISSING) or self._path_.endswith(_SCREENS):
            return True
        _refuse(self)

    def __hash__(self) -> int:
        if "()" in self._path_ or not self._cause_.only_draws:
            _refuse(self)
        return hash(self._path_)  # A mere name, as in `{pygame.K_UP: 1}`.

    def __eq__(self, other: object) -> Any:
        is_annotation = isinstance(other, type) or type(other).__module__ == "typing"
        return False if is_annotation else _result(self)

    def __repr__(self) -> str:
        return _text_of(self)

    def __format__(self, style: str) -> str:
        return _text_of(self)

    def __exit__(self, *_: object) -> None:
        pass


def _result(stand_in: StandIn, *_: object) -> StandIn:
    return StandIn(f"{stand_in._path_}()", stand_in._cause_)


class _Text(str):
    """What a stand-in prints as. It can be laid out and shown, but tells nothing of its letters."""

    _cause_: Cause

    def __new__(cls, letters: str, cause: Cause) -> "_Text":
        text = super().__new__(cls, letters)
        text._cause_ = cause
        return text

    def __radd__(self, before: str) -> Any:
        if not isinstance(before, str):
            return NotImplemented
        return _Text(str.__add__(before, self), self._cause_)

    def __deepcopy__(self, _: object = None) -> "_Text":
        return self

    __copy__ = __deepcopy__


def _text_of(stand_in: StandIn) -> _Text:
    return _Text(f"<stand-in for {stand_in._path_}>", stand_in._cause_)


def _text_method(name: str) -> Callable[..., Any]:
    """A method of `str` whose answer is no better known than the text itself."""

    def method(text: _Text, *arguments: Any, **keywords: Any) -> Any:
        if not _is_asked_by_the_user():
            return getattr(str, name)(text, *arguments, **keywords)
        if name in ("__len__", "__contains__", "index", "rindex"):
            _refuse(text)
        answer = getattr(str, name)(text, *arguments, **keywords)
        if isinstance(answer, str):
            return _Text(str.__str__(answer), text._cause_)
        return StandIn(f"str.{name}()", text._cause_)

    return method


def _define(cls: type, names: str, method: Callable[..., Any]) -> None:
    for name in names.split():
        setattr(cls, f"__{name}__", method)


_OPERATORS = "add sub mul matmul truediv floordiv mod pow and or xor lshift rshift"
_TEXT_OPERATORS = "add mul rmul mod getitem len contains str repr format"
_define(StandIn, _OPERATORS, _result)
_define(StandIn, " ".join(f"r{name}" for name in _OPERATORS.split()), _result)
_define(StandIn, "ne lt le gt ge neg pos abs invert round floor ceil getitem enter", _result)
_define(StandIn, "copy deepcopy", _result)
_define(StandIn, "setattr delattr setitem delitem", lambda *_: None)
_define(StandIn, "int float complex index len iter next contains array instancecheck", _refuse)
_define(_Text, "eq ne lt le gt ge hash iter int float", _refuse)
for _name in vars(str).keys() - {"maketrans"}:
    if not _name.startswith("_") or _name.strip("_") in _TEXT_OPERATORS.split():
        setattr(_Text, _name, _text_method(_name))


def has_rules(value: object) -> bool:
    """Whether it stands for one of Kaggle's functions that play the game."""
    return isinstance(value, StandIn) and value._path_.startswith(_RULES)


def library_of(module: str) -> str | None:
    """The library, among those that can be stood in for, to which this module belongs."""
    libraries = (*WINDOWS, *IF_MISSING)
    return next((each for each in libraries if f"{module}.".startswith(f"{each}.")), None)


def stand_in_for(module: str) -> StandIn:
    library = library_of(module)
    if library in WINDOWS:
        message = f"this needs a value from {library}, which is replaced so that no window opens"
    else:
        message = f"this needs {library}, which is not installed"
    return StandIn(module, Cause(message, only_draws=library != "kaggle_environments"))


@cache
def is_replaced(module: str) -> bool:
    if (library := library_of(module)) not in IF_MISSING:
        return library is not None
    try:
        return importlib.util.find_spec(str(library)) is None
    except (ImportError, ValueError):
        return True


_usual_import = builtins.__import__


def import_or_stand_in(
    name: str, globals: Any = None, locals: Any = None, fromlist: Sequence[str] = (), level: int = 0
) -> Any:
    """As `__import__`. Only users' code gets stand-ins, as libraries would take them for real."""
    wanted = "google.colab" if name == "google" and fromlist == ("colab",) else name
    importer = str((globals or {}).get("__file__", "<none>"))
    if level or not is_replaced(wanted) or not is_users(importer):
        return _usual_import(name, globals, locals, fromlist, level)
    return StandIn(name if fromlist else name.partition(".")[0], stand_in_for(wanted)._cause_)
