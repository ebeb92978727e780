"""The parts of tkinter that work although it is replaced: widgets' options, and the event loop.

A widget remembers its options, commands and bindings. While a person is at the window, `mainloop`
offers those to the person, and variables and dialogs have values. The same serves for the libraries
that imitate tkinter, such as customtkinter.
"""

import gc
import re
import time
from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import partial
from types import FunctionType, MethodType, SimpleNamespace
from typing import Any

from arena.plugins.scripts.stand_ins import Library, Model, StandIn, take_refusal, why_replaced
from arena.plugins.scripts.window import Area, Button, Point, Setting, View, kept, show, visitor

_WHY = why_replaced("tkinter")
_USUAL_SIDE = 600
_MILLISECONDS_PER_TURN = 1000
_SHORTEST_DELAY = 25
_TRIES_OF_A_DIALOG = 20
_CLICK = re.compile(r"<[- ]*(1|Button(Press|Release)?([- ]+1)?) *>")
_WIDGET = re.compile(
    r"Tk|CTk|Window|Toplevel|\w*Frame|Canvas|Label|\w*[Bb]utton|Menu|OptionMenu|Combo[Bb]ox|Entry"
    r"|Spinbox|Scale|Slider|CheckBox|Switch"
)
_MAIN_WINDOWS = ("Tk", "CTk", "Window")
_VARIABLES: dict[str, Callable[..., Any]] = {
    "BooleanVar": bool,
    "DoubleVar": float,
    "IntVar": int,
    "StringVar": str,
}
_PASS_THEIR_VALUE = ("OptionMenu", "ComboBox", "Scale", "SegmentedButton", "Slider")
"""The widgets that call their command with the value that was picked."""
_MOST_NUMBERS = 100
_YES_OR_NO = ["yes", "no"]


def _handle(handler: Any, *arguments: object) -> None:
    """Call one of the program's handlers. As in tkinter, the program survives its error."""
    with suppress(Exception):
        handler(*arguments)
    take_refusal()


def _owners_of(handler: Any) -> list[object]:
    """List the objects that a handler holds on to, such as its `self`."""
    if type(handler) is partial:
        return [*_owners_of(handler.func), *handler.args]
    if type(handler) is MethodType:
        return [handler.__self__]
    cells = handler.__closure__ if type(handler) is FunctionType else None
    return gc.get_referents(*cells or ())  # Unlike `cell_contents`, this allows for an empty cell.


def _model_of(value: object) -> Any:
    """Return what lies behind a widget or a variable, even one of the program's own class."""
    return getattr(getattr(value, "_stand_in_", value), "_model_", None)


class _Variable(Model):
    """A value that a person may change, so that it is known only while someone is at the window."""

    def __init__(self, kind: Callable[..., Any], master: object = None, value: Any = None) -> None:
        self._kind, self._value = kind, kind() if value is None else value
        self._traces: list[Any] = []
        self._prompt = ""
        """If the variable is the text of a box to type in, the label of that box."""

    def get(self) -> Any:
        person = visitor()
        if not person:
            return StandIn("tkinter.Variable().get()", _WHY)
        if self._prompt and not self._value:
            return self._kind(person.type(self._prompt))
        return self._kind(self._value)

    def set(self, value: object) -> None:
        self._value = value
        for trace in self._traces if visitor() else ():
            _handle(trace, "", "", "write")

    def trace(self, mode: object, callback: object) -> None:
        self._traces.append(callback)

    trace_add = trace


class _Widget(Model):
    """Any widget. What it offers to a person depends on its options and its bindings."""

    def __init__(self, kind: str, master: Any = None, *values: Any, **options: Any) -> None:
        self._kind, self._master, self._options = kind, _model_of(master), options
        if not self._master and kind not in _MAIN_WINDOWS:  # It goes in the first that is open.
            self._master = next((w for w in _open_widgets() if w._kind in _MAIN_WINDOWS), None)
            master = self._master and self._master.outside
        self._bindings: dict[str, Any] = {}
        self._entries: list[tuple[str, Any]] = []
        """The label and the command of each entry in a menu."""
        self._is_destroyed = self._is_hidden = False
        self._place: dict[str, Any] = {}
        """The options with which it was laid out, such as its row and column."""
        self.outside: Any = StandIn(f"tkinter.{kind}()", _WHY, self)
        """The object by which the program knows this widget."""
        self._children: list[_Widget] = []
        if self._master:
            self.master = master
            self._master._children.append(self)
        if values and kind == "OptionMenu":
            options.update(variable=values[0], values=values[1:])
        variable = _model_of(options.get("variable", options.get("textvariable")))
        if not isinstance(variable, _Variable):
            variable = _Variable(str, value=options.get("from_"))
            variable._kind = int if kind in ("Scale", "Slider") else str
        self._variable: _Variable = variable
        self._question = ""
        """The text of the last label that was made before this widget."""
        if visitor():
            widgets = kept(_Desktop).widgets
            labels = (each._label() for each in reversed(widgets) if each._kind == "Label")
            self._question = next(labels, "")
            widgets.append(self)
        if kind == "Entry":
            variable._prompt = self._question or "?"

    # What the program calls.

    def configure(self, options: Any = (), **more: Any) -> None:
        self._options.update(options if type(options) is dict else (), **more)

    config = configure

    def cget(self, option: str) -> Any:
        if option in self._options:
            return self._options[option]
        usual = {"text": "", "state": "normal"}
        return usual.get(option, StandIn(f"tkinter.{self._kind}().cget()", _WHY))

    __getitem__ = cget

    def __setitem__(self, option: str, value: object) -> None:
        self._options[option] = value

    def get(self, *_: object) -> Any:
        return self._variable.get()

    def set(self, value: object, *_: object) -> None:
        self._variable.set(value)

    def current(self, index: int | None = None) -> Any:
        values = [*self._options.get("values", ())]
        if index is not None:
            return self.set(values[index])
        picked = self.get()
        return picked if type(picked) is StandIn else [*map(str, values)].index(str(picked))

    def insert(self, index: object, text: object = "", *_: object, **__: object) -> None:
        self._variable.set(text)

    def bind(self, sequence: str = "", func: object = None, *_: object, **__: object) -> None:
        self._bindings[sequence] = func

    bind_all = bind

    def unbind(self, sequence: str, *_: object) -> None:
        self._bindings.pop(sequence, None)

    def add_command(self, label: str = "", command: object = None, **_: object) -> None:
        self._entries.append((label, command))

    def add_radiobutton(self, label: str = "", **options: object) -> None:
        _Widget("Radiobutton", self.outside, **{"text": label, "value": label, **options})

    def grid(self, *_: object, **place: Any) -> None:
        self._is_hidden, self._place = False, self._place | place

    def grid_info(self) -> dict[str, Any]:
        return dict(self._place)

    def grid_forget(self) -> None:
        self._is_hidden = True

    def grid_slaves(self, **place: Any) -> list[Any]:
        shown = [each for each in self._children if each._is_shown()]
        return [each.outside for each in shown[::-1] if place.items() <= each._place.items()]

    pack = place = grid
    pack_forget = place_forget = grid_remove = grid_forget
    pack_slaves = place_slaves = grid_slaves

    def destroy(self) -> None:
        self._is_destroyed = True

    def winfo_exists(self) -> bool:
        return not self._is_destroyed and (not self._master or self._master.winfo_exists())

    def winfo_children(self) -> list[Any]:
        return [each.outside for each in self._children if not each._is_destroyed]

    def winfo_width(self) -> int:
        return self._side("width")

    def winfo_height(self) -> int:
        return self._side("height")

    def winfo_x(self) -> int:
        return 0

    winfo_y = winfo_rootx = winfo_rooty = winfo_pointerx = winfo_pointery = winfo_x
    winfo_screenwidth = winfo_reqwidth = winfo_width
    winfo_screenheight = winfo_reqheight = winfo_height

    def after(self, ms: object, func: Any = None, *arguments: object) -> object:
        timer = _Timer(ms if type(ms) is int else 0, func, arguments)
        if func is not None and visitor():
            kept(_Desktop).timers.append(timer)
        return timer

    def after_idle(self, func: Any, *arguments: object) -> object:
        return self.after(0, func, *arguments)

    def after_cancel(self, timer: Any) -> None:
        if visitor() and timer in kept(_Desktop).timers:
            kept(_Desktop).timers.remove(timer)

    def mainloop(self, *_: object) -> None:
        _main_loop()

    def quit(self) -> None:
        if visitor():
            kept(_Desktop).is_quitting = True

    def wait_window(self, window: object = None) -> None:
        _run_until(lambda: not (_model_of(window) or self).winfo_exists())

    def wait_variable(self, variable: object) -> None:
        writes: list[object] = []
        _model_of(variable).trace("write", lambda *_: writes.append(None))
        _run_until(lambda: bool(writes))

    # What the person sees.

    def _is_shown(self) -> bool:
        is_gone = self._is_destroyed or self._is_hidden
        return not is_gone and (not self._master or self._master._is_shown())

    def _side(self, option: str) -> int:
        length: Any = self._options.get(option)
        return int(length) if type(length) in (int, float) else _USUAL_SIDE

    def _label(self) -> str:
        text = self._options.get("text", self._variable._value)
        return str(text) if type(text) in (str, int) else ""

    def _add_to(self, view: View) -> None:
        """Add to a view what this widget lets a person do."""
        options, command = self._options, self._options.get("command")
        if type(options.get("state")) is str and options["state"] == "disabled":
            return
        for handler in (command, *self._bindings.values()):
            view.owners += _owners_of(handler)
        view.buttons += [
            Button((self, label), label, partial(_handle, each)) for label, each in self._entries
        ]
        low: Any = options.get("from_")
        high: Any = options.get("to")
        numbers = range(low, high + 1)[:_MOST_NUMBERS] if type(low) is type(high) is int else ()
        if values := {str(each): each for each in options.get("values", numbers)}:
            self._offer(view, values, lambda label: self._pick(values[label]))
        elif self._kind.lower() == "radiobutton":
            group = [each for each in _open_widgets() if each._variable is self._variable]
            buttons = {each._label(): each for each in group if "value" in each._options}
            values = {label: each._options["value"] for label, each in buttons.items()}
            self._offer(view, values, lambda label: buttons[label]._pick(values[label]))
        elif self._kind in ("Checkbutton", "CheckBox", "Switch"):
            if not self._variable._value:
                view.buttons.append(Button(self, self._label(), partial(self._pick, 1)))
        elif any(map(_CLICK.fullmatch, self._bindings)):
            if self._kind.endswith(("Label", "Button")) or self._side("width") < _USUAL_SIDE // 4:
                view.buttons.append(Button(self, self._label(), partial(self._click, (1, 1))))
            else:
                view.areas.append(self._area())
        elif command is not None and self._kind == "Button":
            view.buttons.append(Button(self, self._label(), partial(_handle, command)))

    def _offer(self, view: View, values: dict[str, Any], pick: Callable[[str], None]) -> None:
        picked = str(self._variable._value)
        usual = next((label for label, value in values.items() if str(value) == picked), None)
        if values:
            view.settings.append(Setting(self._variable, self._question, [*values], usual, pick))

    def _pick(self, value: object) -> None:
        self._variable.set(value)
        if (command := self._options.get("command")) is not None:
            _handle(command, *([value] if self._kind in _PASS_THEIR_VALUE else []))
        if handler := self._bindings.get("<<ComboboxSelected>>"):
            _handle(handler, self._event((0, 0)))

    def _area(self) -> Area:
        return Area((self.winfo_width(), self.winfo_height()), [], self._click)

    def _click(self, place: Point) -> None:
        bindings = dict(self._bindings)  # A handler may unbind another.
        for sequence in sorted(filter(_CLICK.fullmatch, bindings), key=lambda s: "Release" in s):
            _handle(bindings[sequence], self._event(place))

    def _event(self, place: Point) -> SimpleNamespace:
        return SimpleNamespace(x=place[0], y=place[1], num=1, widget=self.outside)


class _Canvas(_Widget):
    """A canvas, which also remembers where it has been drawn on, and which items take clicks."""

    def __init__(self, kind: str, *arguments: Any, **options: Any) -> None:
        super().__init__(kind, *arguments, **options)
        self._spots: dict[object, Point] = {}
        """The middle of each item, by its number and by its tags."""
        self._item_bindings: dict[object, Any] = {}
        self._items_made = 0

    def create_rectangle(self, *corners: Any, tags: Any = (), **_: object) -> int:
        self._items_made += 1
        if len(corners) in (2, 4) and {*map(type, corners)} <= {int, float}:
            middle = int(corners[0] + corners[-2]) // 2, int(corners[1] + corners[-1]) // 2
            names = tags.split() if type(tags) is str else tags
            self._spots |= dict.fromkeys([self._items_made, *names], middle)
        return self._items_made

    create_oval = create_text = create_image = create_rectangle

    def tag_bind(self, item: object, sequence: str, func: object, *_: object) -> None:
        if _CLICK.fullmatch(sequence):
            self._item_bindings[item] = func

    def _add_to(self, view: View) -> None:
        super()._add_to(view)
        for item, handler in self._item_bindings.items():
            view.owners += _owners_of(handler)
            event = self._event(self._spots.get(item, (0, 0)))
            view.buttons.append(Button((self, item), "", partial(_handle, handler, event)))

    def _area(self) -> Area:
        return super()._area()._replace(spots=[*dict.fromkeys(self._spots.values())])


class _Timer:
    """A call that a program has put off for some milliseconds."""

    def __init__(self, delay: int, function: object, arguments: tuple[object, ...]) -> None:
        self.delay, self.function, self.arguments = delay, function, arguments
        self.code = getattr(function, "__code__", None)


class _Desktop:
    """The widgets of one visit, and the calls that they have put off with `after`."""

    def __init__(self) -> None:
        self.widgets: list[_Widget] = []
        self.timers: list[_Timer] = []
        self.is_quitting = False

    def run_timers(self) -> None:
        """Make the calls that were put off. One that repeats, like a clock's, gets one second."""
        time.sleep(_MILLISECONDS_PER_TURN / 1000)  # A trial's clock only pretends to wait.
        spent: Counter[object] = Counter()
        while due := [each for each in self.timers if spent[each.code] < _MILLISECONDS_PER_TURN]:
            timer = min(due, key=lambda each: spent[each.code] + each.delay)
            self.timers.remove(timer)
            spent[timer.code] += max(timer.delay, _SHORTEST_DELAY)
            _handle(timer.function, *timer.arguments)


def _open_widgets() -> Iterator[_Widget]:
    return filter(_Widget.winfo_exists, [*kept(_Desktop).widgets] if visitor() else [])


def _run_until(is_over: Callable[[], bool]) -> None:
    """Run the event loop, in which the timers and the person take turns."""
    person = visitor()
    while person and not is_over():
        desktop = kept(_Desktop)
        desktop.run_timers()
        if desktop.is_quitting or is_over():
            desktop.is_quitting = False
            return
        view = View()
        for widget in filter(_Widget._is_shown, desktop.widgets):
            widget._add_to(view)
        person.act(view)


def _main_loop(*_: object) -> None:
    """Run the event loop while any window is open, even one that a handler has made."""
    _run_until(lambda: not any(_open_widgets()))


def _ask(kind: str, title: str = "", message: str = "", prompt: str = "", **_: object) -> Any:
    """Put a dialog's question to the person. `kind` is its function's name, such as "askyesno"."""
    person, question = visitor(), message or prompt or title
    assert person
    if kind in ("askstring", "askinteger"):
        for _try in range(_TRIES_OF_A_DIALOG):
            with suppress(ValueError):  # The dialog would ask again.
                return (str if kind == "askstring" else int)(person.type(question))
    answer = _YES_OR_NO[person.choose(_YES_OR_NO, question)]
    return answer if kind == "askquestion" else answer == "yes"


class _TclError(Exception):
    """What tkinter raises if it fails, which a placeholder never does."""


class Tkinter(Library):
    """Gives the placeholder for tkinter its working parts."""

    def value_at(self, path: str) -> Any:
        name = path.rpartition(".")[2]
        if name in ("NORMAL", "DISABLED", "ACTIVE"):
            return name.lower()
        return _TclError if name == "TclError" else None

    def function_at(self, path: str) -> Callable[..., Any] | None:
        name = path.rpartition(".")[2]
        kind = name.removeprefix("CTk") or name
        if _WIDGET.fullmatch(kind):
            model = _Canvas if kind == "Canvas" else _Widget
            return lambda *arguments, **options: model(kind, *arguments, **options).outside
        if name in _VARIABLES:
            return partial(_variable, _VARIABLES[name])
        if name == "mainloop":
            return _main_loop
        if name in ("showinfo", "showwarning", "showerror") and visitor():
            return show
        is_dialog = re.fullmatch(r"ask(yesno\w*|okcancel|question|string|integer)", name)
        return partial(_ask, name) if is_dialog and visitor() else None


def _variable(
    kind: Callable[..., Any], master: object = None, value: Any = None, *_: object, **__: object
) -> StandIn:
    return StandIn("tkinter.Variable()", _WHY, _Variable(kind, master, value))
