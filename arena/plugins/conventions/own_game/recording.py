"""The calls that a program was seen to make in its own game.

They form a tree. In this one, Arena has typed "5" as the person, and the computer has replied:

    main()                          asks_person, and never returned
        Board.__init__(self, 3)
        ask_move(board) -> 4        asks_person
        Board.place(self, 4, "X")
        best_move(board, "O") -> 0
            minimax(board, 1, False) -> 0
        Board.place(self, 0, "O")

The inside of a search is left out: a place in the code is recorded only a few times between two
moves of the person, and a function's calls of itself not at all.
"""

import inspect
from collections import Counter, defaultdict
from collections.abc import Callable, Hashable, Iterator, Sequence
from dataclasses import dataclass, field
from types import CodeType, FrameType, ModuleType
from typing import Any, NamedTuple

from arena.plugins.conventions.own_game.snapshots import Camera, Snapshot
from arena.plugins.conventions.own_game.transcript import Scene

_MOST_FROM_ONE_PLACE = 4, 4, 4, 3, 3, 2, 1, 1, 0
"""How many calls from one place are recorded between two waits, by how deep they are."""
_MOST_WAITS_WITH_ONE_CALL = 3
_MOST_IN_A_TURN = 4
_MOST_LOOK_UPS = 12
_WORK_OF_A_LOOK_UP = 20
_WORK_PER_CALL = 300
_WORK_PER_PART = 10
_MOST_WORK = 1_200_000
_WORK_FOR_ANY_CALL = 500_000
"""The rest of the work is kept for the agent's file, as a window's calls would use it all up."""


@dataclass(eq=False, repr=False)
class SeenCall:
    """One call of one of the program's functions."""

    name: str
    """The function, or the `Class.method` of the class that defines it."""
    module: str
    """The name of the module that defines it."""
    code: CodeType
    before: Snapshot
    parent: "SeenCall | None"
    """The call during which this one was made, or None at the top level of a file."""
    line: int
    """The line from which it was called."""
    turn: int
    """How many moves the person had made before it began."""
    children: "list[SeenCall]" = field(default_factory=list)
    after: Snapshot | None = None
    """The same objects as in `before`, once it had returned. It is None if it never did."""
    result: Any = None
    """A copy of what it returned, which is part of `after`."""
    asks_person: bool = False
    """Whether it waited for the person, itself or through another function."""
    is_searching: bool = False
    """Whether a function called itself during this call, without waiting for the person."""
    was_shortened: bool = False
    """Whether its search was cut short. Its move is then legal, but may be a poor one."""
    work: int = 0
    """How many lines it ran."""

    @property
    def subject(self) -> Any:
        """The copy of a method's `self` from before the call, or None for any other function."""
        first = next(iter(self.before.arguments.values()), None)
        owner = self.name.rpartition(".")[0]
        return first if any(kind.__qualname__ == owner for kind in type(first).__mro__) else None

    def __repr__(self) -> str:
        return f"<call of {self.name} from line {self.line}>"


class PersonsAnswer(NamedTuple):
    """Something that Arena typed or chose as the person."""

    question: str
    text: str
    is_move: bool
    is_offered: bool
    """Whether the program proposed it. If not, a depth or a mark that came of it is Arena's own."""
    level: str = ""
    """What the program calls the level of difficulty that this answer picks, if it picks one."""


@dataclass(frozen=True, eq=False)
class SeenGame:
    """The start of one game that a program has played by itself, or against Arena as the person."""

    entry: str
    """The name of the module that was run as the main program."""
    modules: tuple[ModuleType, ...]
    """The program's modules that took part, with the agent's first."""
    calls: tuple[SeenCall, ...]
    """All the recorded calls, in the order in which they began."""
    answers: tuple[PersonsAnswer, ...]
    """What the person answered, without what the program rejected."""
    error: BaseException | None = None
    """The error with which the program ended, unless Arena stopped it."""
    arguments: tuple[str, ...] = ()
    """The command line with which it was started."""
    scenes: tuple[Scene, ...] = ()
    """What the person saw and did."""

    @property
    def made_up_answers(self) -> list[PersonsAnswer]:
        """The settings that Arena typed although the program did not propose them."""
        return [each for each in self.answers if not (each.is_move or each.is_offered)]


def callers_of(call: SeenCall) -> Iterator[SeenCall]:
    """Yield the calls during which a call was made, from the innermost outwards."""
    while call.parent:
        call = call.parent
        yield call


class _Running(NamedTuple):
    """A recorded call that has not yet returned."""

    call: SeenCall
    frame: FrameType
    arguments: dict[str, Any]
    route: Hashable
    """The places in the code through which the program came to it."""
    work_before: int
    waits_before: int


class Recorder:
    """Builds the tree of calls as a game runs. `work` tells how many lines have run so far."""

    def __init__(self, modules: Sequence[ModuleType], work: Callable[[], int]) -> None:
        self._camera, self._work = Camera(modules), work
        self._files = [module.__file__ for module in modules]
        self.calls: list[SeenCall] = []
        self._running: list[_Running] = []
        self._counts: Counter[Hashable] = Counter()
        self._look_ups: Counter[tuple[CodeType, int]] = Counter()
        """How often each function, at each depth, has answered at once since the last wait."""
        self._in_this_turn: Counter[CodeType] = Counter()
        self._waits = self._turn = self._entered = 0
        self._waiting: Sequence[FrameType] = ()
        self._looked_into: set[FrameType] = set()
        """The calls that may not be recorded themselves, but within which others are."""
        self._routine: defaultdict[Hashable, set[int]] = defaultdict(set)
        """After which waits each function has had the same arguments, since the last move."""

    @property
    def work(self) -> int:
        """What the recording has cost so far, in the units of a trial's work."""
        return _WORK_PER_PART * self._camera.parts_copied + _WORK_PER_CALL * self._entered

    def enter(self, frame: FrameType) -> bool:
        """Record a call that is beginning. Return False if it is left out."""
        code, caller = frame.f_code, self._caller_of(frame)
        outer = self._running[-1] if self._running else None
        is_in_reach = caller is (outer.frame if outer else None) or caller in self._looked_into
        if not (is_in_reach and is_plain_function(code) and frame.f_back):
            return False
        since_wait = [each.call for each in self._running if each.waits_before == self._waits]
        if any(call.code is code for call in since_wait):
            for call in since_wait:
                call.is_searching = True
            return False
        if caller and caller.f_code is code and caller not in self._waiting:
            return False  # It is the inside of a search whose own call was left out.
        route = outer and outer.route, frame.f_back.f_code, frame.f_back.f_lineno, code
        self._counts[route] += 1
        most = _MOST_FROM_ONE_PLACE[min(len(since_wait), len(_MOST_FROM_ONE_PLACE) - 1)]
        is_look_up = self._look_ups[code, len(self._running)] >= _MOST_LOOK_UPS
        if self._counts[route] > most or is_look_up or self.work > _MOST_WORK:
            return False
        arguments = _arguments_in(frame)
        if self._is_routine(code, arguments) or not self._can_afford(code):
            self._looked_into.add(frame)
            return False
        self._entered += 1
        self._in_this_turn[code] += 1
        name = code.co_qualname
        if code.co_filename not in self._files:  # Python wrote it, for a dataclass.
            name = f"{type(next(iter(arguments.values()))).__qualname__}.{code.co_name}"
        before = self._camera.snapshot(arguments)
        parent = outer.call if outer else None
        module, line = frame.f_globals["__name__"], frame.f_back.f_lineno
        call = SeenCall(name, module, code, before, parent, line, self._turn)
        self.calls.append(call)
        if parent:
            parent.children.append(call)
        self._running.append(_Running(call, frame, arguments, route, self._work(), self._waits))
        return True

    def _can_afford(self, code: CodeType) -> bool:
        """Tell whether there is work left to record a call of a function."""
        is_news = code.co_filename == self._files[0] and self._in_this_turn[code] < _MOST_IN_A_TURN
        return is_news or self.work < _WORK_FOR_ANY_CALL

    def _is_routine(self, code: CodeType, arguments: dict[str, Any]) -> bool:
        """Tell whether a call is made time after time while nobody moves, as to draw a window."""
        values = [
            v for each in arguments.values() for v in (each if type(each) is tuple else [each])
        ]
        waits = self._routine[code, *(each for each in values if type(each) in (int, float, str))]
        waits.add(self._waits)
        return len(waits) > _MOST_WAITS_WITH_ONE_CALL

    def _caller_of(self, frame: FrameType) -> FrameType | None:
        """Return the frame of the program's named function that made a call, if there is one."""
        caller = frame.f_back
        while caller:
            code = caller.f_code
            if self._running and caller is self._running[-1].frame:
                return caller
            if code.co_filename in self._files and is_plain_function(code):
                return caller
            caller = caller.f_back
        return None

    def leave(self, result: Any, has_failed: bool) -> None:
        """Record the end of the innermost recorded call."""
        call, _, arguments, _, work_before, _ = self._running.pop()
        call.work = self._work() - work_before
        if call.work < _WORK_OF_A_LOOK_UP and result is not None:
            self._look_ups[call.code, len(self._running)] += 1
        if call.is_searching and not call.asks_person:
            self._note_a_move()  # The person may not have noticed it.
        if not has_failed:
            call.after = self._camera.snapshot({**arguments, "return": result})
            call.result = call.after.arguments.pop("return")

    def _note_a_move(self) -> None:
        self._routine.clear()
        self._in_this_turn.clear()

    def note_shortening(self) -> None:
        """Record that a search is being cut short."""
        for each in self._running:
            each.call.was_shortened |= each.waits_before == self._waits

    def note_waiting(self, turn: int, frames: Sequence[FrameType]) -> None:
        """Record that some frames wait for the person, who has made `turn` moves so far."""
        self._waiting, self._looked_into = frames, set(frames)
        if turn != self._turn:
            self._note_a_move()
        self._waits += 1
        self._turn = turn
        self._counts.clear()
        self._look_ups.clear()
        for each in self._running:
            each.call.asks_person = True

    def forget_since(self, count: int) -> None:
        """Forget the finished calls after the first `count`, which handled a rejected answer."""
        self._routine.clear()
        running = {each.call for each in self._running}
        if any(call.is_searching and not call.asks_person for call in self.calls[count:]):
            return  # The computer has replied, so the answer was a move after all.
        for call in self.calls[count:]:
            if call.parent and call not in running:
                call.parent.children.remove(call)
        self.calls[count:] = [call for call in self.calls[count:] if call in running]

    def finish(self) -> tuple[SeenCall, ...]:
        """Return the calls, now that the game has been stopped."""
        while self._running:
            self.leave(None, has_failed=True)
        return tuple(self.calls)


def is_plain_function(code: CodeType) -> bool:
    """Tell whether code is that of a `def`, other than a generator or a coroutine."""
    is_function = code.co_flags & inspect.CO_OPTIMIZED and not code.co_name.startswith("<")
    return bool(is_function) and not code.co_flags & (inspect.CO_GENERATOR | inspect.CO_COROUTINE)


def _arguments_in(frame: FrameType) -> dict[str, Any]:
    """Return the values of the parameters in a frame that is about to run."""
    names, rest, keywords, variables = inspect.getargvalues(frame)
    return {name: variables[name] for name in (*names, rest, keywords) if name in variables}
