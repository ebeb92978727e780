"""What a script is given in place of a library that would open a window, or that is missing.

A stand-in can be called, stored and calculated with, and the result is always another stand-in.
That is enough for code that only draws. But it never becomes a truth value, a number or a list, so
it cannot decide a move, except by the few tests that Python lets no object refuse, such as `is`.
When it is asked for such a value it raises `NotKnownError`, which is called a *refusal* here.
"""

import builtins
import importlib.util
import sys
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cache
from typing import Any, NoReturn

from arena.core.user_code import is_user_file

WINDOW_LIBRARIES = ("arcade", "customtkinter", "pygame", "pyglet", "tkinter", "turtle")
"""These libraries are always replaced, so they need not even be installed."""
OPTIONAL_LIBRARIES = ("google.colab", "IPython", "kaggle_environments")
"""These libraries are replaced only if they are not installed."""
_REPLACEABLE_LIBRARIES = (*WINDOW_LIBRARIES, *OPTIONAL_LIBRARIES)

_WAITING_CALLS = (".event.get", ".event.poll", ".event.wait", ".mainloop")
"""A script that calls one of these has begun to wait for a person."""
_SCREENS = (".Canvas()", ".Screen()", ".Tk()", ".set_mode()")
"""These objects count as true in the real libraries, so `if screen: draw()` can be answered."""
_KAGGLE_RULES = "kaggle_environments.envs."


class EndOfLoading(BaseException):
    """The script that is being loaded has begun to wait for a person."""


@dataclass(frozen=True)
class WhyUnknown:
    """The reason why there is a stand-in where a real value should be."""

    message: str
    only_draws: bool = False
    """Whether a call of the stand-in does nothing that matters to a move, and may be left out."""


class NotKnownError(Exception):
    """Some code needs the real value that a stand-in only stands for."""

    __module__ = "builtins"  # So that the user's message does not begin with this module's name.

    def __init__(self, why: WhyUnknown) -> None:
        super().__init__(why)
        self.why = why

    def __str__(self) -> str:
        return self.why.message


class _ProcessState:
    """What all the stand-ins of this process share."""

    scripts_loading = 0
    """How many scripts are being loaded, one inside another."""
    refusal: NotKnownError | None = None
    """The latest refusal. It is kept since the user's code, or a library, may catch the error."""


@contextmanager
def loading() -> Iterator[None]:
    """Tell the stand-ins that a script is being loaded, and not played, during the block."""
    _ProcessState.scripts_loading += 1
    try:
        yield
    finally:
        _ProcessState.scripts_loading -= 1


def is_loading() -> bool:
    """Return whether a script is being loaded."""
    return _ProcessState.scripts_loading > 0


def take_refusal() -> NotKnownError | None:
    """Return the latest error that a stand-in has raised, even if it was caught, and forget it."""
    refusal, _ProcessState.refusal = _ProcessState.refusal, None
    return refusal


def raise_any_refusal() -> None:
    """Raise again the latest error of a stand-in, if some code has caught one."""
    if _ProcessState.refusal:
        raise _ProcessState.refusal


def _refuse(unknown: "StandIn | _StandInText", *_: object, **__: object) -> NoReturn:
    _ProcessState.refusal = NotKnownError(unknown._why_)
    raise _ProcessState.refusal


def _is_asked_by_the_user() -> bool:
    """Return whether it was the user's code that called the stand-in's method which calls this.

    A library that asks may only be printing the stand-in, and is given an answer.
    """
    frame = sys._getframe(2)
    if frame.f_globals.get("__name__") == "abc" and frame.f_back:  # As for `numbers.Number`.
        frame = frame.f_back
    return is_user_file(frame.f_code.co_filename)


class StandIn:
    """A value that is not known. Its path says how it was reached, as in `pygame.Rect().x`.

    Its own attributes have an underscore at each end, so that they hide none of a library's.
    Most of its operators are added by `_add_operators`.
    """

    __slots__ = ("_path_", "_why_")
    _path_: str
    _why_: WhyUnknown

    def __init__(self, path: str, why: Any, class_body: object = None) -> None:
        if class_body is not None:
            # For `class Disc(pygame.sprite.Sprite)`, Python passes a name, the bases and a body.
            bases = why
            path, why = f"{path}()", next(b._why_ for b in bases if isinstance(b, StandIn))
        object.__setattr__(self, "_path_", path[-200:])
        object.__setattr__(self, "_why_", why)

    def __getattr__(self, name: str) -> Any:
        if name == "__all__":
            return []
        is_protocol = name.startswith("_") and name.endswith("_")
        if is_protocol and name not in ("__file__", "__version__"):
            raise AttributeError(name)
        return StandIn(f"{self._path_}.{name}", self._why_)

    @property  # type: ignore[misc]
    def __class__(self) -> type:
        """Refuse the user's `isinstance`, which reads this attribute before it answers no."""
        if _is_asked_by_the_user():
            _refuse(self)
        return StandIn

    def __call__(self, *_: object, **__: object) -> "StandIn":
        if is_loading() and self._path_.endswith(_WAITING_CALLS):
            raise EndOfLoading
        # A call may be made for what it does to its arguments, as Kaggle's `play(board, ...)` is.
        if stands_for_kaggle_rules(self) or not (is_loading() or self._why_.only_draws):
            _refuse(self)
        return _unknown_result(self)

    def __bool__(self) -> bool:
        if self._path_ in _REPLACEABLE_LIBRARIES or self._path_.endswith(_SCREENS):
            return True
        _refuse(self)

    def __hash__(self) -> int:
        if "()" in self._path_ or not self._why_.only_draws:
            _refuse(self)
        return hash(self._path_)  # It is only a constant's name, as in `{pygame.K_UP: 1}`.

    def __eq__(self, other: object) -> Any:
        is_annotation = isinstance(other, type) or type(other).__module__ == "typing"
        return False if is_annotation else _unknown_result(self)

    def __repr__(self) -> str:
        return _text_of(self)

    def __format__(self, style: str) -> str:
        return _text_of(self)

    def __exit__(self, *_: object) -> None:
        pass


def _unknown_result(stand_in: StandIn, *_: object) -> StandIn:
    """Return a stand-in for the result of calling, or calculating with, another."""
    return StandIn(f"{stand_in._path_}()", stand_in._why_)


class _StandInText(str):
    """What a stand-in prints as. It can be laid out and shown, but not compared or searched."""

    _why_: WhyUnknown

    def __new__(cls, letters: str, why: WhyUnknown) -> "_StandInText":
        text = super().__new__(cls, letters)
        text._why_ = why
        return text

    def __radd__(self, before: str) -> Any:
        if not isinstance(before, str):
            return NotImplemented
        return _StandInText(str.__add__(before, self), self._why_)

    def __deepcopy__(self, _: object = None) -> "_StandInText":
        return self

    __copy__ = __deepcopy__


def _text_of(stand_in: StandIn) -> _StandInText:
    return _StandInText(f"<stand-in for {stand_in._path_}>", stand_in._why_)


def _text_method(name: str) -> Callable[..., Any]:
    """Return a version of a method of `str` whose result is as unknown as the text itself."""

    def method(text: _StandInText, *arguments: Any, **keywords: Any) -> Any:
        if not _is_asked_by_the_user():
            return getattr(str, name)(text, *arguments, **keywords)
        if name in ("__len__", "__contains__", "index", "rindex"):
            _refuse(text)
        result = getattr(str, name)(text, *arguments, **keywords)
        if isinstance(result, str):
            return _StandInText(str.__str__(result), text._why_)
        return StandIn(f"str.{name}()", text._why_)

    return method


def _add_operators() -> None:
    """Give stand-ins and their texts the special methods that Python looks for on a class."""

    def define(cls: type, names: str, method: Callable[..., Any]) -> None:
        for name in special(names):
            setattr(cls, name, method)

    def special(names: str) -> Iterable[str]:
        return [f"__{name}__" for name in names.split()]

    arithmetic = "add sub mul matmul truediv floordiv mod pow and or xor lshift rshift"
    define(StandIn, arithmetic, _unknown_result)
    define(StandIn, " ".join(f"r{name}" for name in arithmetic.split()), _unknown_result)
    define(StandIn, "ne lt le gt ge neg pos abs invert round floor ceil", _unknown_result)
    define(StandIn, "getitem enter copy deepcopy", _unknown_result)
    define(StandIn, "setattr delattr setitem delitem", lambda *_: None)
    define(StandIn, "int float complex index len iter next contains array instancecheck", _refuse)

    define(_StandInText, "eq ne lt le gt ge hash iter int float", _refuse)
    public_methods = [name for name in vars(str) if name[0] != "_" and name != "maketrans"]
    for name in (
        *public_methods,
        *special("add mul rmul mod getitem len contains str repr format"),
    ):
        setattr(_StandInText, name, _text_method(name))


_add_operators()


def stands_for_kaggle_rules(value: object) -> bool:
    """Return whether a value is a stand-in for one of Kaggle's functions that play the game."""
    return isinstance(value, StandIn) and value._path_.startswith(_KAGGLE_RULES)


def replaceable_library_of(module: str) -> str | None:
    """Return the library that a module belongs to, if it is one that a stand-in may replace."""
    matches = (each for each in _REPLACEABLE_LIBRARIES if f"{module}.".startswith(f"{each}."))
    return next(matches, None)


@cache
def is_replaced(module: str) -> bool:
    """Return whether a script that imports this module is given a stand-in."""
    library = replaceable_library_of(module)
    if library not in OPTIONAL_LIBRARIES:
        return library in WINDOW_LIBRARIES
    try:
        return importlib.util.find_spec(str(library)) is None
    except (ImportError, ValueError):
        return True


def stand_in_for(module: str) -> StandIn:
    """Return the stand-in for a module that `is_replaced`."""
    library = replaceable_library_of(module)
    if library in WINDOW_LIBRARIES:
        message = f"this needs a value from {library}, which is replaced so that no window opens"
    else:
        message = f"this needs {library}, which is not installed"
    return StandIn(module, WhyUnknown(message, only_draws=library != "kaggle_environments"))


def notebook_builtins() -> dict[str, Any]:
    """Return replacements for the names that Jupyter lets a cell use without an import."""
    shell = StandIn("get_ipython", WhyUnknown("this needs IPython's shell", only_draws=True))
    return {"display": lambda *_, **__: None, "get_ipython": shell}


_usual_import = builtins.__import__


def import_or_stand_in(
    name: str, globals: Any = None, locals: Any = None, fromlist: Sequence[str] = (), level: int = 0
) -> Any:
    """Act as `__import__`, but give the user's code a stand-in for a library that is replaced.

    Libraries always get the real module, as they would take a stand-in for the real thing.
    """
    wanted = "google.colab" if name == "google" and fromlist == ("colab",) else name
    importer = str((globals or {}).get("__file__", "<none>"))
    if level or not is_replaced(wanted) or not is_user_file(importer):
        return _usual_import(name, globals, locals, fromlist, level)
    return StandIn(name if fromlist else name.partition(".")[0], stand_in_for(wanted)._why_)
