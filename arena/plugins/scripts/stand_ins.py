"""Stand-ins: placeholders for a library that would open a window, or that is not installed.

A user's script that imports such a library is given a stand-in instead. A stand-in can be called,
stored and calculated with, and the result is always another stand-in. That is enough for code that
only draws. But it never becomes a truth value, a number or a list, so it cannot decide a move,
except by the few tests that Python lets no object refuse, such as `is`. When it is asked for such a
value it raises `NotKnownError`, which is called a *refusal* here.

A few things about a window are known without opening it, such as the text that a program gave to a
button. A stand-in may have a *model*, which supplies those.
"""

import sys
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cache, lru_cache, partial
from numbers import Number
from types import FunctionType, MethodType
from typing import Any, NoReturn

from arena.core.user_code import is_user_file

_WAITING_CALLS = (
    *(".event.get", ".event.poll", ".event.wait", ".get_pressed"),
    *(".mainloop", ".wait_window", ".wait_variable", ".exec", ".exec_"),
)
"""The calls by which a script waits for a person to click or type, and so ends its loading."""
_ALWAYS_TRUE = (".Screen()", ".Sound()", ".make_sound()", "Image()")
"""The calls whose real results count as true, so that `if screen: draw()` can be answered."""
_KAGGLE_RULES = "kaggle_environments.envs."


class EndOfLoading(BaseException):
    """Raised to stop loading a user's script, because it has begun to wait for a person."""


@dataclass(frozen=True, eq=False)
class WhyUnknown:
    """The reason why a user's script has a placeholder where a real value should be."""

    message: str
    only_draws: bool = False
    """Whether the placeholder replaces code that only draws, so that calls to it can be ignored."""
    opens_a_window: bool = False
    is_missing: bool = False
    """Whether it replaces a missing library of which nothing is known but the name."""


@cache
def why_replaced(library: str) -> WhyUnknown:
    """Return the reason for the placeholders of a library that would open a window."""
    message = f"this needs a value from {library}, which is replaced so that no window opens"
    return WhyUnknown(message, only_draws=True, opens_a_window=True)


class Model:
    """What is known of one of a replaced library's objects. It keeps its state in attributes."""


class Library:
    """What is known of a replaced library. Its parts have paths such as "pygame.draw.rect"."""

    def value_at(self, path: str) -> Any:
        """Return a real constant or class, or None if a placeholder must do."""
        raise NotImplementedError

    def function_at(self, path: str) -> Callable[..., Any] | None:
        """Return what to call in place of a function or a class, or None if there is nothing."""
        raise NotImplementedError


class NotKnownError(Exception):
    """A user's code needs a real value, such as a number, where it has only a placeholder."""

    __module__ = "builtins"  # So that the user's message does not begin with this module's name.

    def __init__(self, why: WhyUnknown) -> None:
        super().__init__(why)
        self.why = why

    def __str__(self) -> str:
        return self.why.message


class _ProcessState:
    """The state shared by all the placeholders that scripts in this process have been given."""

    scripts_loading = 0
    """How many scripts are being loaded, one inside another."""
    refusal: NotKnownError | None = None
    """The latest error that a placeholder raised on being asked for its real value.

    It is kept here since the user's code, or a library, may catch it.
    """


@contextmanager
def loading() -> Iterator[None]:
    """Mark a `with` block as one in which a user's script is loading, and not playing a game.

    The placeholders that replace libraries such as pygame behave differently in the two cases.
    """
    _ProcessState.scripts_loading += 1
    try:
        yield
    finally:
        _ProcessState.scripts_loading -= 1


def is_loading() -> bool:
    """Return whether a script is being loaded."""
    return _ProcessState.scripts_loading > 0


def take_refusal() -> NotKnownError | None:
    """Return and forget the latest error that a placeholder raised when its real value was needed.

    The error is returned even if some code has caught it. Return None if there is none.
    """
    refusal, _ProcessState.refusal = _ProcessState.refusal, None
    return refusal


def raise_any_refusal() -> None:
    """Raise again any error that a placeholder raised when its real value was needed.

    This keeps a script from hiding the error by catching it.
    """
    if _ProcessState.refusal:
        raise _ProcessState.refusal


def _refuse(unknown: "StandIn | _StandInText", *_: object, **__: object) -> NoReturn:
    _ProcessState.refusal = NotKnownError(unknown._why_)
    raise _ProcessState.refusal


def _is_asked_by_the_user() -> bool:
    """Return whether the placeholder's method that is now running was called by the user's code.

    The user's code must not be given a made-up value. A library may only be printing the
    placeholder, so it is given an answer.
    """
    frame = sys._getframe(2)
    if frame.f_globals.get("__name__") == "abc" and frame.f_back:  # As for `numbers.Number`.
        frame = frame.f_back
    return is_user_file(frame.f_code.co_filename)


class StandIn:
    """A placeholder for a value that is not known, such as anything from a replaced library.

    Calling it, calculating with it or reading its attributes gives another placeholder. Asking it
    for a real value, such as a number, raises `NotKnownError`. Its `_path_` says how it was
    reached, as in `pygame.Rect().x`.

    Its own attributes have an underscore at each end, so that they hide none of a library's. Most
    of its operators are added by `_add_operators`.
    """

    __slots__ = ("_library_", "_model_", "_path_", "_why_")
    _path_: str
    _why_: WhyUnknown
    _library_: Library | None
    _model_: Any

    def __new__(cls, path: str, why: WhyUnknown, known: Library | Model | None = None) -> "StandIn":
        stand_in = super().__new__(cls)
        object.__setattr__(stand_in, "_path_", path[-200:])
        object.__setattr__(stand_in, "_why_", why)
        object.__setattr__(stand_in, "_library_", known if isinstance(known, Library) else None)
        object.__setattr__(stand_in, "_model_", known if isinstance(known, Model) else None)
        return stand_in

    def __init__(self, first: Any = None, /, *arguments: object, **keywords: object) -> None:
        """Do nothing, unless a script calls this itself: `tk.Frame.__init__(self, master)`."""
        if self._library_ and hasattr(type(first), "_stand_in_"):
            _inherit(first, self(*arguments, **keywords))

    def __mro_entries__(self, _: object) -> tuple[type]:
        """Give Python a real base class, for a definition such as `class Game(tk.Tk)`."""
        return (_base_class_for(self),)

    def __getattr__(self, name: str) -> Any:
        if name == "__all__":
            return []
        is_protocol = name.startswith("_") and name.endswith("_")
        if is_protocol and name not in ("__file__", "__version__"):
            raise AttributeError(name)
        path = f"{self._path_}.{name}"
        if self._model_:
            if name in vars(self._model_).get("_given", ()):
                return self._model_._given[name]
            is_waiting = path.endswith(_WAITING_CALLS) and is_loading()
            if not (name.startswith("_") or is_waiting) and hasattr(self._model_, name):
                part = getattr(self._model_, name)
                return partial(_try_part, self, part) if type(part) is MethodType else part
        return _found_at(path, self._why_, self._library_)

    def __setattr__(self, name: str, value: object) -> None:
        if self._model_:  # A program may note on a button which cell it is.
            vars(self._model_).setdefault("_given", {})[name] = value

    def __getitem__(self, key: object) -> Any:
        return self._model_[key] if hasattr(self._model_, "__getitem__") else _unknown_result(self)

    def __setitem__(self, key: object, value: object) -> None:
        if hasattr(self._model_, "__setitem__"):
            self._model_[key] = value

    def __iter__(self) -> Any:
        return iter(self._model_) if hasattr(self._model_, "__iter__") else _refuse(self)

    def __instancecheck__(self, value: object) -> bool:
        if self._library_ and type(value) is StandIn and value._model_:
            return value._path_.endswith(f".{self._path_.rpartition('.')[2]}()")
        _refuse(self)

    def __deepcopy__(self, _: object = None) -> "StandIn":
        return self if self._model_ or self._library_ else _unknown_result(self)

    __copy__ = __deepcopy__

    @property  # type: ignore[misc]
    def __class__(self) -> type:
        """The placeholder's class. If the user's code asks for it, `NotKnownError` is raised.

        `isinstance` reads this attribute before it answers no, and that answer might be wrong for
        the real value.
        """
        if _is_asked_by_the_user():
            _refuse(self)
        return StandIn

    def __call__(self, *arguments: object, **keywords: object) -> Any:
        if self._path_.endswith(_WAITING_CALLS) and is_loading():
            raise EndOfLoading
        if self._library_ and (function := self._library_.function_at(self._path_)):
            return _try_part(self, function, *arguments, **keywords)
        why, given = self._why_, (*arguments, *keywords.values())
        if why.is_missing and len(given) == 1 and type(given[0]) in (FunctionType, type):
            # A decorator has swallowed the user's code, so no call of the result can be ignored.
            return StandIn(f"{self._path_}()", WhyUnknown(why.message))
        # A call may be made for what it does to its arguments, as Kaggle's `play(board, ...)` is.
        if why.is_missing:
            can_be_ignored = all(map(_is_constant, given))
        else:
            can_be_ignored = (is_loading() or why.only_draws) and not stands_for_kaggle_rules(self)
        if not can_be_ignored:
            _refuse(self)
        return _unknown_result(self)

    def __bool__(self) -> bool:
        is_library = self._path_.isidentifier() and self._why_.only_draws
        if is_library or self._model_ or self._path_.endswith(_ALWAYS_TRUE):
            return True
        _refuse(self)

    def __hash__(self) -> int:
        if self._model_:
            return id(self._model_)
        if "()" in self._path_ or not self._why_.only_draws:
            _refuse(self)
        return hash(self._path_)  # It is only a constant's name, as in `{pygame.K_UP: 1}`.

    def __eq__(self, other: object) -> Any:
        if self._model_:
            return self is other
        is_annotation = isinstance(other, type) or type(other).__module__ == "typing"
        return False if is_annotation else _unknown_result(self)

    def __ne__(self, other: object) -> Any:
        return self is not other if self._model_ else _unknown_result(self)

    def __repr__(self) -> str:
        return _text_of(self)

    def __format__(self, style: str) -> str:
        return _text_of(self)

    def __exit__(self, *_: object) -> None:
        pass


@lru_cache(maxsize=1000)  # A game asks for `pygame.draw.rect` many times in every frame.
def _found_at(path: str, why: WhyUnknown, library: Library | None) -> Any:
    """Return the real value at a path if a library knows it, or else a placeholder."""
    value = library.value_at(path) if library else None
    return StandIn(path, why, library) if value is None else value


def _try_part(owner: StandIn, part: Callable[..., Any], /, *arguments: Any, **keywords: Any) -> Any:
    """Call a working part of a replaced library, or give a placeholder if it fails.

    A part knows only the usual ways to call it, and a program must not be blamed for another.
    """
    try:
        return part(*arguments, **keywords)
    except (AttributeError, LookupError, TypeError, ValueError):
        return _unknown_result(owner)


def _is_constant(value: Any) -> bool:
    """Return whether a value is one that no library could alter, such as a number or a text."""
    if type(value) is tuple:
        return all(map(_is_constant, value))
    return value is None or issubclass(type(value), str | bytes | Number | StandIn)


def _base_class_for(replaced: StandIn) -> type:
    """Return a class that takes the place of a library's, as the base of one of a script's.

    The script's own methods and attributes then work as usual, and all others are placeholders.
    """
    why = replaced._why_
    # An unknown class's methods may alter the object, so no call of one can be ignored.
    inherited = StandIn(f"{replaced._path_}()", WhyUnknown(why.message) if why.is_missing else why)

    class ReplacedBase:
        _stand_in_ = inherited

        def __init__(self, *arguments: object, **keywords: object) -> None:
            if why.is_missing and (arguments or keywords):  # They would have become attributes.
                _refuse(inherited)
            if replaced._library_:
                _inherit(self, replaced(*arguments, **keywords))

        def __init_subclass__(cls, **_: object) -> None:
            # `super().destroy()` does not fall back on `__getattr__`, so the name must be there.
            for name in _names_asked_of_super(cls):
                if not any(hasattr(base, name) for base in cls.__bases__):
                    setattr(ReplacedBase, name, property(partial(_inherited_by, name=name)))

        def __getattr__(self, name: str) -> Any:
            if name.startswith("_"):
                raise AttributeError(f"{type(self).__name__!r} object has no attribute {name!r}")
            return _inherited_by(self, name)

        def __getitem__(self, option: str) -> Any:
            if type(option) is not str:  # Otherwise a `for` loop over it would never end.
                _refuse(inherited)
            return self._stand_in_[option]

        def __setitem__(self, option: str, value: object) -> None:
            self._stand_in_[option] = value

    if why.is_missing:
        for name in ("__call__", "__getitem__", "__setitem__", "__iter__", "__len__"):
            setattr(ReplacedBase, name, lambda *_, **__: _refuse(inherited))
    return ReplacedBase


def _inherit(instance: Any, made: StandIn) -> None:
    """Give an object of a script's class what the class that it extends would have made."""
    instance._stand_in_ = made
    if hasattr(made._model_, "outside"):
        made._model_.outside = instance


def _inherited_by(instance: Any, name: str) -> Any:
    return getattr(instance._stand_in_, name)


def _names_asked_of_super(cls: type) -> set[str]:
    """Return the names of a class's methods that use `super`, and so may extend inherited ones."""
    methods = {name: each for name, each in vars(cls).items() if type(each) is FunctionType}
    return {name for name, each in methods.items() if "super" in each.__code__.co_names}


def _unknown_result(stand_in: StandIn, *_: object) -> StandIn:
    """Return a placeholder for the result of calling a placeholder, or calculating with one."""
    unknown: StandIn = _found_at(f"{stand_in._path_}()", stand_in._why_, stand_in._library_)
    return unknown


class _StandInText(str):
    """The text that a placeholder for an unknown value prints as.

    It can be formatted and shown, but not compared or searched, since the real text is unknown too.
    """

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
    """Return a version of a method of `str`, for the text that an unknown value prints as.

    If the user's code calls it, the result counts as unknown too. A library gets the usual result.
    """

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
    """Add the operators, such as `+` and `<`, to the classes of placeholders and of their texts.

    Python looks for these special methods on the class, so `__getattr__` cannot supply them.
    """

    def define(cls: type, names: str, method: Callable[..., Any]) -> None:
        for name in special(names):
            setattr(cls, name, method)

    def special(names: str) -> Iterable[str]:
        return [f"__{name}__" for name in names.split()]

    arithmetic = "add sub mul matmul truediv floordiv mod pow and or xor lshift rshift"
    define(StandIn, arithmetic, _unknown_result)
    define(StandIn, " ".join(f"r{name}" for name in arithmetic.split()), _unknown_result)
    define(StandIn, "lt le gt ge neg pos abs invert round floor ceil", _unknown_result)
    define(StandIn, "enter", _unknown_result)
    define(StandIn, "delattr delitem", lambda *_: None)
    define(StandIn, "int float complex index len next contains array", _refuse)

    define(_StandInText, "eq ne lt le gt ge hash iter int float", _refuse)
    public_methods = [name for name in vars(str) if name[0] != "_" and name != "maketrans"]
    for name in (
        *public_methods,
        *special("add mul rmul mod getitem len contains str repr format"),
    ):
        setattr(_StandInText, name, _text_method(name))


_add_operators()


def stands_for_kaggle_rules(value: object) -> bool:
    """Return whether a value is a placeholder for game code in Kaggle's library, such as `play`."""
    return isinstance(value, StandIn) and value._path_.startswith(_KAGGLE_RULES)
