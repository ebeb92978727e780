"""Writes LLVM's code for one function: its branches, its loops, its memory, and its way out.

The kind of a variable in a loop, or of a list's items, may depend on lines that come later. So the
function is translated several times. Each pass adds to the `Findings`, and the code of the first
pass that adds nothing is the one that is kept.
"""

import contextlib
from collections import Counter
from collections.abc import Callable, Hashable, Iterator, Sequence
from functools import reduce
from typing import Any, NamedTuple, NoReturn

from llvmlite import ir

from arena.search.jit.users.kinds import (
    FLOAT,
    NONE,
    POINTER,
    UNSET,
    WORD,
    Collection,
    Conflict,
    Contents,
    Kind,
    Known,
    Maybe,
    MixedKindsError,
    Number,
    Tuple,
    UnsupportedError,
    Value,
    join,
    word_types,
)

BIT = ir.IntType(1)
LARGEST_EXACT = 2**53
"""Every whole number up to this is also a float."""
TOO_LARGE = "a whole number is too large for machine code, and can be written as a float"
_MOST_SITES = 20_000
_NOT_SET = Value(Known(UNSET))


class UnreachableError(Exception):
    """No path leads on from here, as after a `return`. The next junction catches this."""


class SourceLine(NamedTuple):
    """A line of the user's code, for naming in a warning."""

    file: str
    line: int


class Primitive:
    """An operation that writes its own machine code. Compiled code calls it without `code`."""

    def __init__(self, emit: Callable[..., Value]) -> None:
        self.emit = emit

    def __call__(self, *arguments: Any) -> Any:
        raise TypeError(f"Only compiled code can call {self.emit.__name__}.")


class Findings:
    """What the passes of the translator have learned so far about the kinds of values."""

    def __init__(self) -> None:
        self.sites: dict[Hashable, int] = {}
        self.contents: dict[Hashable, Contents] = {}
        self.loop_variables: dict[int, dict[Hashable, Kind]] = {}
        """For each loop, the variables that it changes."""

    def summary(self) -> object:
        loops = {site: dict(kinds) for site, kinds in self.loop_variables.items()}
        return loops, [each.summary() for each in self.contents.values()]


class Code:
    """The machine code that one pass of the translator is writing.

    When it runs, the code returns a word, or else declines, which leaves that call to Python.
    """

    def __init__(self, function: Any, findings: Findings, place: SourceLine) -> None:
        self.module, self.findings = function.module, findings
        self.builder = ir.IRBuilder(function.append_basic_block())
        self.place = place
        """The line of the user's that is being translated."""
        self.node: Hashable = None
        """Identifies the syntax that is being translated, and the call that it is part of."""
        self.variables: dict[Hashable, Value] = {}
        self.constants: dict[int, tuple[object, Value]] = {}
        self.texts: dict[str, int] = {}
        self.exits: dict[tuple[SourceLine, str], Any] = {}
        """For each reason to decline, the block that the code jumps to."""
        self.loops: list[int] = []
        """The sites of the loops round the present point."""
        self.calls: list[object] = []
        """The functions that are being translated, outermost first."""
        self.inline: Callable[..., Value]
        """Translates a call to a function of the library."""
        self._uses: Counter[Hashable] = Counter()
        self._heap_top, self._heap_end = self.builder.alloca(POINTER), None

    def site(self) -> int:
        """Return a number for this point of the translation, which is the same in every pass."""
        sites = self.findings.sites
        if len(sites) > _MOST_SITES:
            raise UnsupportedError("it is too long to compile", "Call helpers from loops.")
        self._uses[self.node] += 1
        return sites.setdefault((self.node, self._uses[self.node]), len(sites))

    def contents(self, key: Hashable) -> Contents:
        return self.findings.contents.setdefault(key, Contents())

    # Declining

    def decline_if(self, condition: Any, reason: str) -> None:
        """Leave this call to Python, which may then give a value or raise an error."""
        onward = self.builder.append_basic_block()
        self.builder.cbranch(condition, self._exit(reason), onward)
        self.builder.position_at_end(onward)

    def fail(self, reason: str) -> NoReturn:
        """Leave the call to Python where it is sure to raise, and skip the code that follows."""
        self.builder.branch(self._exit(reason))
        raise UnreachableError

    def _exit(self, reason: str) -> Any:
        if (self.place, reason) not in self.exits:
            self.exits[self.place, reason] = self.builder.append_basic_block()
        return self.exits[self.place, reason]

    def require_between(self, word: Any, lowest: int, highest: int, reason: str) -> None:
        builder = self.builder
        if is_literal(word) and lowest <= word.constant <= highest:
            return
        if word.type == FLOAT:
            is_low = builder.fcmp_ordered("<", word, FLOAT(lowest))
            is_outside = builder.or_(is_low, builder.fcmp_ordered(">", word, FLOAT(highest)))
        else:
            above_lowest = builder.sub(word, WORD(lowest))
            is_outside = builder.icmp_unsigned(">", above_lowest, WORD(highest - lowest))
        self.decline_if(is_outside, reason)

    # Memory. Nothing outlives a call, so allocating only moves a pointer up the heap.

    def use_heap(self, start: Any, words: int) -> None:
        self.builder.store(start, self._heap_top)
        self._heap_end = self.at(start, words)

    def allocate(self, words: Any) -> Any:
        builder, reason = self.builder, "it needs more memory than compiled code has"
        self.require_between(words, 0, 2**32, reason)
        start = builder.load(self._heap_top)
        end = self.at(start, words)
        self.decline_if(builder.icmp_unsigned(">", end, self._heap_end), reason)
        builder.store(end, self._heap_top)
        return start

    def at(self, pointer: Any, offset: Any) -> Any:
        offset = WORD(offset) if isinstance(offset, int) else offset
        return pointer if offset == WORD(0) else self.builder.gep(pointer, [offset])

    def load(self, pointer: Any, kind: Kind) -> Value:
        words = (
            self.builder.load(self.builder.bitcast(self.at(pointer, offset), each.as_pointer()))
            for offset, each in enumerate(word_types(kind))
        )
        return Value(kind, tuple(words))

    def store(self, pointer: Any, words: Sequence[Any]) -> None:
        for offset, word in enumerate(words):
            target = self.builder.bitcast(self.at(pointer, offset), word.type.as_pointer())
            self.builder.store(word, target)

    def constant_memory(self, initial: Any) -> Any:
        name = f"constant{len(self.module.globals)}"
        memory = ir.GlobalVariable(self.module, initial.type, name)
        memory.initializer, memory.global_constant = initial, True
        memory.linkage, memory.align = "private", 8
        return memory.bitcast(POINTER)

    def collection(self, kind: Collection, items: list[Value], *, is_fixed: bool) -> Value:
        """Write the making of a collection. If it is fixed, constant items are laid out once."""
        for item in items:
            kind.contents.admit(item.kind)
        common = kind.item
        words = [word for item in items if common for word in self.convert(item, common).words]
        length = WORD(len(items))
        if is_fixed and all(isinstance(word, ir.Constant) for word in words):
            data = self.constant_memory(ir.Constant.literal_struct(words))
            header = self.constant_memory(ir.Constant.literal_struct([length, length, data]))
        else:
            room = len(items) or 8
            header = self.allocate(WORD(3 + room * len(word_types(common or NONE.kind))))
            self.store(header, [length, WORD(room), self.at(header, 3), *words])
        return Value(kind, (header,))

    def item_address(self, items: Value, place: Any) -> Any:
        assert isinstance(items.kind, Collection)
        width = len(word_types(items.kind.item or NONE.kind))
        field = self.builder.bitcast(self.at(items.word, 2), POINTER.as_pointer())
        return self.at(self.builder.load(field), self.builder.mul(place, WORD(width)))

    def call(self, name: str, result: Any, *arguments: Any) -> Any:
        """Call a function of LLVM or of C. LLVM must not swap the latter for one of its own."""
        if name not in self.module.globals:
            signature = ir.FunctionType(result, [each.type for each in arguments])
            declared = ir.Function(self.module, signature, name)
            if not name.startswith("llvm."):
                declared.attributes.add("nobuiltin")
        return self.builder.call(self.module.globals[name], arguments)

    # Kinds

    def exact_float(self, word: Any) -> Any:
        if word.type == FLOAT:
            return word
        self.require_between(word, -LARGEST_EXACT, LARGEST_EXACT, TOO_LARGE)
        return FLOAT(float(word.constant)) if is_literal(word) else self.builder.sitofp(word, FLOAT)

    def convert(self, value: Value, kind: Kind) -> Value:
        """Convert a value to a wider kind that covers its own."""
        given, words = value.kind, value.words
        match kind:
            case _ if kind == given:
                return value
            case Conflict():
                words = ()
            case Number() if kind.is_float:
                words = (self.exact_float(value.word),)
            case Maybe() if given == kind.absent:
                words = tuple(each(None if each == POINTER else 0) for each in word_types(kind))
            case Maybe() if isinstance(given, Maybe) and given.absent == kind.absent:
                words = value.word, *self.convert(Value(given.inner, words[1:]), kind.inner).words
            case Maybe():
                words = WORD(1), *self.convert(value, kind.inner).words
            case Tuple():
                items = map(self.convert, value.items, kind.items)
                words = tuple(word for item in items for word in item.words)
            case Collection() if isinstance(given, Tuple):
                return self.collection(kind, value.items, is_fixed=True)
            case Collection() if kind.container is tuple:
                return self._widened_tuple(value, kind)
        return Value(kind, words)

    def _widened_tuple(self, value: Value, kind: Collection) -> Value:
        assert isinstance(value.kind, Collection)
        old, new = value.kind.item, kind.item
        if not (old and new):
            return Value(kind, value.words)
        size = self.builder.load(value.word)
        words = self.builder.mul(size, WORD(len(word_types(new))))
        header = self.allocate(self.builder.add(words, WORD(3)))
        self.store(header, [size, size, self.at(header, 3)])

        def copy(place: Any) -> None:
            item = self.convert(self.load(self.item_address(value, place), old), new)
            self.store(self.item_address(Value(kind, (header,)), place), item.words)

        variables = self.variables
        self.repeat(lambda: size, copy)
        self.variables = variables
        return Value(kind, (header,))

    def present(self, value: Value, absent: object = None) -> Value:
        """Return a value for a use in which Python would raise if it were None or unset."""
        reason = "a variable is read before it is set" if absent is UNSET else "a value is None"
        if value.kind == Known(absent):
            self.fail(reason)
        if isinstance(value.kind, Maybe) and value.kind.absent == Known(absent):
            self.decline_if(self.builder.icmp_signed("==", value.word, WORD(0)), reason)
            return Value(value.kind.inner, value.words[1:])
        return value

    # Branches and loops

    def choose(
        self, condition: Any, then: Callable[[], Value | None], other: Callable[[], Value | None]
    ) -> Value:
        """Write both branches of an `if`, or just one if the condition is a constant."""
        if is_literal(condition):
            return (then if condition.constant else other)() or NONE
        blocks = self.builder.append_basic_block(), self.builder.append_basic_block()
        self.builder.cbranch(condition, *blocks)
        variables, end = self.variables, Junction(self)
        for block, branch in zip(blocks, (then, other), strict=True):
            self.builder.position_at_end(block)
            self.variables = dict(variables)
            with contextlib.suppress(UnreachableError):
                end.arrive(branch() or NONE)
        return end.resume()

    def loop(self, turn: Callable[[Any, "Junction"], None]) -> None:
        """Repeat `turn`, which gets the number of turns so far and the junction after the loop."""
        builder, end, back = self.builder, Junction(self), Junction(self)
        kinds = self.findings.loop_variables.setdefault(site := self.site(), {})
        _widen(kinds, self.variables, list(kinds))
        first = self._converted(kinds)
        entry, head = builder.block, builder.append_basic_block()
        builder.branch(head)
        builder.position_at_end(head)
        count = _phis(builder, [(entry, [WORD(0)])])[0]
        phis = iter(_phis(builder, [(entry, first)]))
        for name, kind in kinds.items():
            self.variables[name] = Value(kind, tuple(next(phis) for _ in word_types(kind)))
        at_head, assumed = dict(self.variables), dict(kinds)
        self.loops.append(site)
        with contextlib.suppress(UnreachableError):
            with back.paths():
                turn(count, end)
            changed = [name for name, now in self.variables.items() if now is not at_head.get(name)]
            _widen(kinds, at_head, changed)
            _widen(kinds, self.variables, list(kinds))
            if kinds != assumed:
                end.jump()  # This pass will be discarded. What follows can learn from it already.
            words = [builder.add(count, WORD(1)), *self._converted(kinds)]
            targets = [count, *(word for name in kinds for word in at_head[name].words)]
            for target, word in zip(targets, words, strict=True):
                target.add_incoming(word, builder.block)
            builder.branch(head)
        self.loops.pop()
        end.resume()

    def repeat(self, length: Callable[[], Any], body: Callable[[Any], object]) -> None:
        """Run `body` for 0, 1, 2 and so on. The length is read again before each turn."""

        def turn(count: Any, end: Junction) -> None:
            self.choose(self.builder.icmp_signed("<", count, length()), lambda: None, end.jump)
            body(count)

        self.loop(turn)

    def _converted(self, kinds: dict[Hashable, Kind]) -> list[Any]:
        values = (self.convert(self.variables.get(name, _NOT_SET), kinds[name]) for name in kinds)
        return [word for value in values for word in value.words]


class Junction:
    """A point where paths meet, such as the end of an `if`, of a loop or of a function."""

    def __init__(self, code: Code) -> None:
        self._code = code
        self._arrivals: list[tuple[Any, dict[Hashable, Value], Value]] = []

    def arrive(self, result: Value = NONE) -> None:
        """Record that the present path reaches this junction."""
        self._arrivals.append((self._code.builder.block, dict(self._code.variables), result))

    def jump(self, result: Value = NONE) -> NoReturn:
        """End the present path at this junction, as `break` or `return` does."""
        self.arrive(result)
        raise UnreachableError

    @contextlib.contextmanager
    def paths(self) -> Iterator[None]:
        """Join the paths at the end of a `with` block, including those that jump out of it."""
        with contextlib.suppress(UnreachableError):
            yield
            self.arrive()
        self.resume()

    def resume(self) -> Value:
        """Go on from here, with the variables and the result of whichever path arrived."""
        code, builder = self._code, self._code.builder
        if not self._arrivals:
            raise UnreachableError
        block, variables, result = self._arrivals[0]
        if len(self._arrivals) == 1:
            builder.position_at_end(block)
            code.variables = variables
            return result
        states = [state for _, state, _ in self._arrivals]
        names = dict.fromkeys(name for state in states for name in state)
        differing = [n for n in names if any(s.get(n) is not variables.get(n) for s in states)]
        kinds: dict[Hashable, Kind] = {}
        for state in states:
            _widen(kinds, state, differing)
        result_kind = reduce(join, (result.kind for _, _, result in self._arrivals))
        here, incoming = builder.append_basic_block(), []
        for block, code.variables, result in self._arrivals:
            builder.position_at_end(block)
            words = [*code._converted(kinds), *code.convert(result, result_kind).words]
            incoming.append((builder.block, words))
            builder.branch(here)
        builder.position_at_end(here)
        phis = iter(_phis(builder, incoming))
        for name, kind in kinds.items():
            code.variables[name] = Value(kind, tuple(next(phis) for _ in word_types(kind)))
        return Value(result_kind, tuple(phis))


def is_literal(word: Any) -> bool:
    """Whether the word is a number that is known while compiling."""
    return isinstance(word, ir.Constant) and isinstance(word.constant, int | float)


def _widen(
    kinds: dict[Hashable, Kind], variables: dict[Hashable, Value], names: list[Hashable]
) -> None:
    for name in names:
        kind = variables.get(name, _NOT_SET).kind
        try:
            kinds[name] = join(kinds.get(name, kind), kind)
        except MixedKindsError:
            kinds[name] = Conflict(kinds[name], kind)


def _phis(builder: Any, incoming: list[tuple[Any, list[Any]]]) -> list[Any]:
    """Make LLVM's phi nodes: words whose values depend on the block that the code came from."""
    phis = [builder.phi(word.type) for word in incoming[0][1]]
    for block, words in incoming:
        for phi, word in zip(phis, words, strict=True):
            phi.add_incoming(word, block)
    return phis
