"""Generates the LLVM code for a function's branches, loops, memory and early exits.

The compile-time type (the "kind") of a variable in a loop, or of a list's items, may depend on
lines that come later. So the function is translated several times. Each of these passes adds what
it learns about types to the `Findings`, and the code of the first pass that adds nothing is kept.
"""

import contextlib
from collections import Counter
from collections.abc import Callable, Hashable, Iterator, Sequence
from functools import reduce
from typing import Any, NamedTuple, NoReturn

from llvmlite import ir

from arena.search.jit.native import HEAP_WORDS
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
    NumberOrSequence,
    Tuple,
    UnsupportedError,
    Value,
    join,
    kinds_within,
    word_types,
)

BIT = ir.IntType(1)
LARGEST_EXACT = 2**53
"""A float can hold every whole number up to this one exactly."""
TOO_LARGE = "a whole number is too large for machine code, and can be written as a float"
FUEL = 20_000_000
"""How many turns all the loops of one call of machine code may take together.

Beyond that, the position is left to Python, where a time limit can stop a loop that never ends.
"""
_SHORT_LOOP, _SHALLOW_NESTING = 64, 3
"""Loops this short and this shallow cannot burn much fuel, so they need not check what is left."""
_SMALL_ROOM, _LARGE_ROOM = 8, 400
"""How many items a new list has room for. One that is made only once in a call gets more."""
_MOST_SITES = 20_000
_NOT_SET = Value(Known(UNSET))


class UnreachableError(Exception):
    """Raised while translating when the code that follows can never run, as after a `return`.

    It is caught at the next point where paths meet, such as the end of the enclosing `if`.
    """


class SourceLine(NamedTuple):
    """The file and number of a line in the user's code, so that a warning can point to it."""

    file: str
    line: int


class Primitive:
    """An operation such as `len` that is compiled by a function which generates LLVM code for it.

    That function's first argument is the `Code` that is being generated. The compiler supplies it,
    so a call in the source that is being compiled gives only the other arguments.
    """

    def __init__(self, emit: Callable[..., Value]) -> None:
        self.emit = emit

    def __call__(self, *arguments: Any) -> Any:
        raise TypeError(f"Only compiled code can call {self.emit.__name__}.")


class Findings:
    """What the compiler has learned so far about the types of loop variables and of lists' items.

    A function is translated again and again, until a translation adds nothing to this.
    """

    def __init__(self) -> None:
        self.sites: dict[Hashable, int] = {}
        self.contents: dict[Hashable, Contents] = {}
        self.loop_variables: dict[int, dict[Hashable, Kind]] = {}
        """For each loop, the compile-time type of each variable that the loop changes.

        A function that calls itself counts as a loop, over its arguments and its result.
        """
        self.recursive: set[object] = set()
        """The definitions of the user's functions that call themselves."""

    def summary(self) -> object:
        loops = {site: dict(kinds) for site, kinds in self.loop_variables.items()}
        return loops, [each.summary() for each in self.contents.values()], len(self.recursive)

    def long_lived(self) -> set[Contents]:
        """Return the collections that may outlive the turn of a loop in which they were made."""
        carried = [kind for kinds in self.loop_variables.values() for kind in kinds.values()]
        roots = {each.root for each in self.contents.values()}
        held = kinds_within(*carried, *(root.item for root in roots if root.item))
        found = {kind.contents.root for kind in held if isinstance(kind, Collection)}
        return found | {root for root in roots if root.becomes_tuple}


class Routine:
    """One LLVM function that is being generated, with its own view of the heap and the fuel."""

    def __init__(self, function: Any, memory: Any, depth: Any) -> None:
        """Begin an LLVM function, given where the heap starts and how many calls deep it runs."""
        self.builder = ir.IRBuilder(function.append_basic_block())
        self.memory, self.depth = memory, depth
        self.heap_top, self.fuel = self.builder.alloca(POINTER), self.builder.alloca(WORD)
        self.exits: dict[int, Any] = {}
        """The basic blocks that give up and leave a position to Python, by number of reason."""


class Code:
    """The LLVM code that is being generated for a user's function, with methods for adding to it.

    When it runs, the code either returns a result or "declines": it gives up, and Python takes that
    position instead. A function is translated several times, each time into a new `Code`.
    """

    def __init__(self, entry: Any, findings: Findings, place: SourceLine, declined: int) -> None:
        """Begin the LLVM function `entry`, which will return `declined` if it gives up.

        Its last argument is its memory, which it uses as a heap.
        """
        self.module, self.findings, self.declined = entry.module, findings, WORD(declined)
        self.routine = Routine(entry, entry.args[-1], WORD(0))
        self.place = place
        """The line of the user's code that is being translated."""
        self.node: Hashable = None
        """Identifies the syntax node that is being translated, and the function call it is in."""
        self.variables: dict[Hashable, Value] = {}
        self.constants: dict[int, tuple[object, Value]] = {}
        self.sets: list[tuple[Value, Any]] = []
        """Each of the user's constant sets that has been used, as compiled and as it is."""
        self.texts: dict[str, int] = {}
        self.reasons: dict[tuple[SourceLine, str], int] = {}
        """The number of each line and reason for which the code may give up.

        When it does give up, the code stores that number at the start of the heap.
        """
        self.loops: list[int] = []
        """The numbers that identify the loops around the code that is being translated."""
        self.calls: list[object] = []
        """The functions whose calls are being translated at this moment, outermost first."""
        self.subroutines: dict[int, Any] = {}
        """Those of them that call themselves, by `id`, each with its own LLVM function."""
        self.inline: Callable[..., Value]
        """A function that generates code for a call, by translating the callee's body in place."""
        self._uses: Counter[Hashable] = Counter()
        self._long_lived = findings.long_lived()
        self.builder.store(WORD(FUEL), self.routine.fuel)
        self.start_heap_at(0)

    @property
    def builder(self) -> Any:
        return self.routine.builder

    def site(self) -> int:
        """Return a number that identifies the present point in the translation of a function.

        The function is translated several times, and the same point gets the same number each
        time. So what was learned about a loop or a list can be found again under that number.
        """
        sites = self.findings.sites
        if len(sites) > _MOST_SITES:
            raise UnsupportedError("it is too long to compile", "Call helpers from loops.")
        self._uses[self.node] += 1
        return sites.setdefault((self.node, self._uses[self.node]), len(sites))

    def contents(self, key: Hashable) -> Contents:
        return self.findings.contents.setdefault(key, Contents())

    # Declining: giving up on a position, so that Python scores it

    def decline_if(self, condition: Any, reason: str) -> None:
        """Generate a check that makes the machine code give up if a condition holds.

        Python then runs the function on that position, and may give a result or raise an error.
        """
        onward = self.builder.append_basic_block()
        branch = self.builder.cbranch(condition, self._exit(reason), onward)
        branch.set_weights([1, 1 << 20])
        self.builder.position_at_end(onward)

    def fail(self, reason: str) -> NoReturn:
        """Generate code that gives up on the position, at a point where Python is sure to raise.

        Python then runs the function and raises the error itself. This method raises
        `UnreachableError`, so that the code after this point is not translated.
        """
        self.builder.branch(self._exit(reason))
        raise UnreachableError

    def _exit(self, reason: str) -> Any:
        number = self.reasons.setdefault((self.place, reason), len(self.reasons))
        exits = self.routine.exits
        if number not in exits:
            exits[number] = self.builder.append_basic_block()
            with self.builder.goto_block(exits[number]):
                self.builder.store(WORD(number), self.routine.memory)
                self.builder.ret(self.declined)
        return exits[number]

    def burn_fuel(self, turns: Any, *, must_check: bool = True) -> None:
        """Generate code that counts the turns of a loop, and gives up when there are too many."""
        left = self.builder.sub(self.builder.load(self.routine.fuel), turns)
        self.builder.store(left, self.routine.fuel)
        if must_check:
            self.decline_if(self.builder.icmp_signed("<", left, WORD(0)), "it loops for very long")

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

    def start_heap_at(self, offset: int) -> None:
        """Leave the first words of the memory alone, and begin the heap after them."""
        self.routine.memory = self.at(self.routine.memory, offset)
        self.builder.store(self.routine.memory, self.routine.heap_top)

    def on_stack(self, words: int) -> Any:
        """Return a pointer to some words on the call stack, which LLVM may keep in registers."""
        with self.builder.goto_entry_block():
            return self.builder.bitcast(self.builder.alloca(ir.ArrayType(WORD, words)), POINTER)

    def copy(self, target: Any, source: Any, words: Any) -> None:
        """Generate code that copies some words to a place that does not overlap them."""
        size = self.builder.mul(words, WORD(8))
        self.call("llvm.memcpy.p0.p0.i64", ir.VoidType(), target, source, size, BIT(0))

    def allocate(self, words: Any) -> Any:
        builder, reason = self.builder, "it needs more memory than compiled code has"
        self.require_between(words, 0, 2**32, reason)
        start = builder.load(self.routine.heap_top)
        end, limit = self.at(start, words), self.at(self.routine.memory, HEAP_WORDS)
        self.decline_if(builder.icmp_unsigned(">", end, limit), reason)
        builder.store(end, self.routine.heap_top)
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
        """Generate code that makes a list, a set or a tuple with the given items.

        `is_fixed` says that it will never change. If its items are also constants, it is stored
        once with the machine code, and is not built at each call.
        """
        for item in items:
            kind.contents.admit(item.kind)
        common = kind.item
        words = [word for item in items if common for word in self.convert(item, common).words]
        length = WORD(len(items))
        if is_fixed and all(isinstance(word, ir.Constant) for word in words):
            data = self.constant_memory(ir.Constant.literal_struct(words))
            header = self.constant_memory(ir.Constant.literal_struct([length, length, data]))
            return Value(kind, (header,))
        room = len(items) or (_SMALL_ROOM if self.loops else _LARGE_ROOM)
        data = self.allocate(WORD(room * len(word_types(common or NONE.kind))))
        # A loop would use the same place on the stack for the list of each of its turns.
        needs_heap = self.loops and (is_fixed or kind.contents.root in self._long_lived)
        header = self.allocate(WORD(3)) if needs_heap else self.on_stack(3)
        self.store(header, [length, WORD(room), data])
        self.store(data, words)
        return Value(kind, (header,))

    def item_address(self, items: Value, place: Any) -> Any:
        assert isinstance(items.kind, Collection)
        if items.kind.contents.root.bare_length is not None:
            return self.at(items.word, place)
        width = len(word_types(items.kind.item or NONE.kind))
        field = self.builder.bitcast(self.at(items.word, 2), POINTER.as_pointer())
        return self.at(self.builder.load(field), self.builder.mul(place, WORD(width)))

    def call(self, name: str, result: Any, *arguments: Any) -> Any:
        """Generate a call to one of LLVM's intrinsics or to a C function, and return its result.

        A C function is marked so that LLVM will not replace it with a version of its own.
        """
        if name not in self.module.globals:
            signature = ir.FunctionType(result, [each.type for each in arguments])
            declared = ir.Function(self.module, signature, name)
            if not name.startswith("llvm."):
                declared.attributes.add("nobuiltin")
        return self.builder.call(self.module.globals[name], arguments)

    # Converting between kinds, the compile-time types

    def exact_float(self, word: Any) -> Any:
        if word.type == FLOAT:
            return word
        self.require_between(word, -LARGEST_EXACT, LARGEST_EXACT, TOO_LARGE)
        return FLOAT(float(word.constant)) if is_literal(word) else self.builder.sitofp(word, FLOAT)

    def convert(self, value: Value, kind: Kind) -> Value:
        """Generate code that converts a value to a more general compile-time type.

        For example, an int may become "an int or a float", or "an int or None".
        """
        given, words = value.kind, value.words
        match kind:
            case _ if kind == given:
                return value
            case Conflict():
                words = ()
            case Number() if kind.is_float:
                words = (self.exact_float(value.word),)
            case Maybe() if given == kind.absent:
                words = self._blank(kind)
            case Maybe() if isinstance(given, Maybe) and given.absent == kind.absent:
                words = value.word, *self.convert(Value(given.inner, words[1:]), kind.inner).words
            case Maybe():
                words = WORD(1), *self.convert(value, kind.inner).words
            case NumberOrSequence() if isinstance(given, NumberOrSequence):
                number, sequence = value.alternatives
                number = self.convert(number, kind.number)
                words = value.word, *number.words, *self.convert(sequence, kind.sequence).words
            case NumberOrSequence() if isinstance(given, Number):
                words = WORD(0), self.convert(value, kind.number).word, *self._blank(kind.sequence)
            case NumberOrSequence():
                sequence = self.convert(value, kind.sequence)
                words = WORD(1), *self._blank(kind.number), *sequence.words
            case Tuple():
                items = map(self.convert, value.items, kind.items)
                words = tuple(word for item in items for word in item.words)
            case Collection() if isinstance(given, Tuple):
                return self.collection(kind, value.items, is_fixed=True)
            case Collection() if kind.container is tuple:
                return self._widened_tuple(value, kind)
        return Value(kind, words)

    def _blank(self, kind: Kind) -> tuple[Any, ...]:
        """Return the words for a value that is absent. Its pointers lead to an empty collection."""
        empty = ir.Constant.literal_struct([WORD(0)] * 3)
        return tuple(
            self.constant_memory(empty) if each == POINTER else each(0) for each in word_types(kind)
        )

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
        """Generate a check that a value is not None, and return the value with None ruled out.

        If it is None, Python would raise, so the machine code gives up and leaves the position to
        Python. With `absent=UNSET`, the check is instead that a variable has been assigned.

        A value that may be a number or a sequence is checked to be the sequence.
        """
        reason = "a variable is read before it is set" if absent is UNSET else "a value is None"
        if value.kind == Known(absent):
            self.fail(reason)
        if isinstance(value.kind, Maybe) and value.kind.absent == Known(absent):
            self.decline_if(self.builder.icmp_signed("==", value.word, WORD(0)), reason)
            return Value(value.kind.inner, value.words[1:])
        if isinstance(value.kind, NumberOrSequence) and absent is None:
            is_number = self.builder.icmp_signed("==", value.word, WORD(0))
            self.decline_if(is_number, "it uses a number where there may also be a tuple or a list")
            return value.alternatives[1]
        return value

    # Branches and loops

    def choose(
        self, condition: Any, then: Callable[[], Value | None], other: Callable[[], Value | None]
    ) -> Value:
        """Generate an `if` and its `else`, and return the value of whichever branch runs.

        Each branch is given as a function that generates its code. If the condition is a constant,
        only the branch that will run is generated.
        """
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
        """Generate a loop that repeats until its body jumps out.

        `turn(count, end)` generates the body. `count` is the number of iterations so far, and
        `end.jump()` leaves the loop.
        """
        builder, end, back = self.builder, Junction(self), Junction(self)
        kinds = self.findings.loop_variables.setdefault(site := self.site(), {})
        widen(kinds, self.variables, list(kinds))
        first = self.converted(kinds)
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
            widen(kinds, at_head, changed)
            widen(kinds, self.variables, list(kinds))
            if kinds != assumed:
                end.jump()  # This pass will be discarded. What follows can learn from it already.
            words = [builder.add(count, WORD(1)), *self.converted(kinds)]
            targets = [count, *(word for name in kinds for word in at_head[name].words)]
            for target, word in zip(targets, words, strict=True):
                target.add_incoming(word, builder.block)
            builder.branch(head)
        self.loops.pop()
        end.resume()

    def repeat(self, length: Callable[[], Any], body: Callable[[Any], object]) -> None:
        """Generate a loop that runs a body for the indices 0, 1, 2 and so on, up to a length.

        The length is read again before each iteration, since a list may change during a loop.
        """

        def turn(count: Any, end: Junction) -> None:
            self.choose(self.builder.icmp_signed("<", count, length()), lambda: None, end.jump)
            body(count)

        turns = length()
        is_short = is_literal(turns) and turns.constant <= _SHORT_LOOP
        self.burn_fuel(turns, must_check=not is_short or len(self.loops) >= _SHALLOW_NESTING)
        self.loop(turn)

    def converted(self, kinds: dict[Hashable, Kind]) -> list[Any]:
        """Generate code that converts some variables to given types, and return their words."""
        values = (self.convert(self.variables.get(name, _NOT_SET), kinds[name]) for name in kinds)
        return [word for value in values for word in value.words]


class Junction:
    """A point in generated code where paths meet, such as the end of an `if`, loop or function."""

    def __init__(self, code: Code) -> None:
        self._code = code
        self._arrivals: list[tuple[Any, dict[Hashable, Value], Value]] = []

    def arrive(self, result: Value = NONE) -> None:
        """Record that the branch being translated leads to this meeting point of paths.

        Its variables and its result are saved, to be merged with those of the other branches.
        """
        self._arrivals.append((self._code.builder.block, dict(self._code.variables), result))

    def jump(self, result: Value = NONE) -> NoReturn:
        """End the branch being translated with a jump to this point, as for `break` or `return`."""
        self.arrive(result)
        raise UnreachableError

    @contextlib.contextmanager
    def paths(self) -> Iterator[None]:
        """Place this meeting point of paths at the end of the code that a `with` block generates.

        The path that runs to the end is merged there with those that jumped to it, as by
        `continue`.
        """
        with contextlib.suppress(UnreachableError):
            yield
            self.arrive()
        self.resume()

    def resume(self) -> Value:
        """Merge the paths that lead to this point, and go on generating code after it.

        The variables, and the value that is returned, are those of whichever path is taken at run
        time. Raises `UnreachableError` if no path leads here.
        """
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
            widen(kinds, state, differing)
        result_kind = reduce(join, (result.kind for _, _, result in self._arrivals))
        here, incoming = builder.append_basic_block(), []
        for block, code.variables, result in self._arrivals:
            builder.position_at_end(block)
            words = [*code.converted(kinds), *code.convert(result, result_kind).words]
            incoming.append((builder.block, words))
            builder.branch(here)
        builder.position_at_end(here)
        phis = iter(_phis(builder, incoming))
        for name, kind in kinds.items():
            code.variables[name] = Value(kind, tuple(next(phis) for _ in word_types(kind)))
        return Value(result_kind, tuple(phis))


def is_literal(word: Any) -> bool:
    """Return whether an LLVM value is a number that is known at compile time."""
    return isinstance(word, ir.Constant) and isinstance(word.constant, int | float)


def widen(
    kinds: dict[Hashable, Kind], variables: dict[Hashable, Value], names: list[Hashable]
) -> None:
    """Widen the compile-time types in `kinds`, so that they cover the named variables' values."""
    for name in names:
        kind = variables.get(name, _NOT_SET).kind
        try:
            kinds[name] = join(kinds.get(name, kind), kind)
        except MixedKindsError:
            kinds[name] = Conflict(kinds[name], kind)


def _phis(builder: Any, incoming: list[tuple[Any, list[Any]]]) -> list[Any]:
    """Make and return LLVM's phi nodes: values that depend on which branch the code came from."""
    phis = [builder.phi(word.type) for word in incoming[0][1]]
    for block, words in incoming:
        for phi, word in zip(phis, words, strict=True):
            phi.add_incoming(word, block)
    return phis
