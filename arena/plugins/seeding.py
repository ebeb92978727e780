"""Seeding the random generators that a user's code draws on, so that its games repeat.

Most people use `random` or NumPy rather than `context.rng`. Their global generators are seeded for
each game. A generator of the user's own that is given no seed, as by `np.random.default_rng()`,
would take one from the operating system; here it takes one that follows from the game's.
"""

import contextlib
import gc
import os
import random
import sys
from collections.abc import Callable, Iterator
from importlib.machinery import PathFinder
from types import ModuleType
from typing import Any

from arena.core.digest import digest

NUMPY, TORCH = "numpy.random", "torch"
SEED_BITS = 128


class Generators:
    """The random generators of this process."""

    def __init__(self) -> None:
        self._seed = 0
        self._seeds_given = 0
        """How many generators have asked for a seed in this game."""
        self._forks = 0
        """How many child processes the code has forked in this game."""
        self._given_while_loading: set[int] | None = set()
        self._unseeded: list[Any] = []
        """The user's own that were made without a seed as the code loaded."""
        self._own: list[Any] = []
        """All that there were once it had loaded."""

    def seed(self, seed: int) -> None:
        """Begin a game."""
        self._seed, self._seeds_given, self._forks = seed, 0, 0
        random.seed(seed + 1)
        for name in (NUMPY, TORCH):
            if name in sys.modules:
                self._seed_library(sys.modules[name])
        if self not in sys.meta_path:
            sys.meta_path.insert(0, self)
        for generator in self._unseeded:
            if isinstance(generator, random.Random):
                generator.seed(self._next_seed())
            else:
                generator.state = type(generator)(self._next_seed()).state

    def replace_system_seeds(self) -> None:
        """From now on, `random.Random()` and `random.seed()` take their seeds from the game's."""
        usual = random.Random.seed

        def seed(generator: random.Random, a: Any = None, version: int = 2) -> None:
            if a is None and self._given_while_loading is not None:
                self._unseeded.append(generator)
            usual(generator, self._next_seed() if a is None else a, version)

        global_generator = random.seed.__self__  # type: ignore[attr-defined]
        random.Random.seed = seed  # type: ignore[method-assign, assignment]
        random.seed = global_generator.seed
        if hasattr(os, "register_at_fork"):
            os.register_at_fork(before=self._count_fork, after_in_child=self._seed_child)

    def _count_fork(self) -> None:
        self._forks += 1

    def _seed_child(self) -> None:
        """Each child draws numbers of its own. One that is forked as the code loads would draw the
        same in every game, so it gets the system's."""
        if self._given_while_loading is None:
            self.seed(digest(self._seed, self._forks))
        else:
            self.seed(random.SystemRandom().getrandbits(63))

    def loading_has_ended(self) -> None:
        """Find the generators that the user's code has made."""
        given, self._given_while_loading = self._given_while_loading or set(), None
        numpys = sys.modules[NUMPY].BitGenerator if NUMPY in sys.modules else ()
        is_global = {id(random.random.__self__), id(_numpys_global())}  # type: ignore[attr-defined]
        for each in gc.get_objects():
            if id(each) in is_global:
                continue
            if type(each) is random.Random:
                self._own.append(each)
            elif issubclass(type(each), numpys):
                self._own.append(each)
                entropy = getattr(each.seed_seq, "entropy", None)
                if isinstance(entropy, int) and entropy in given:
                    self._unseeded.append(each)
        self._unseeded = [each for each in self._unseeded if id(each) not in is_global]

    def state(self) -> list[Any]:
        """A value that changes with every number drawn. `set_state` goes back to it."""
        states = [state_of(each) for each in self._all()]
        return [self._seeds_given, self._forks, *states]

    def have_been_used(self) -> bool:
        """Whether a number has been drawn from any, or one has been made, since the game began."""
        now = self.state()
        self.seed(self._seed)
        at_start = self.state()
        self.set_state(now)
        return now != at_start

    def set_state(self, state: list[Any]) -> bool:
        """False if a library with a generator has been imported since `state` was taken."""
        self._seeds_given, self._forks, *states = state
        if len(states) != len(generators := self._all()):
            return False
        for generator, each in zip(generators, states, strict=True):
            set_state_of(generator, each)
        return True

    def find_spec(self, name: str, path: Any, target: object = None) -> Any:
        """These libraries are slow to import, so each is seeded when a user's code imports it."""
        spec: Any = PathFinder.find_spec(name, path) if name in (NUMPY, TORCH) else None
        if spec and spec.loader:
            execute: Callable[[ModuleType], None] = spec.loader.exec_module

            def execute_and_seed(module: ModuleType) -> None:
                execute(module)
                if module.__name__ == name:
                    self._seed_library(module)

            spec.loader.exec_module = execute_and_seed
        return spec

    def _all(self) -> list[Any]:
        numpys = [_numpys_global()] if NUMPY in sys.modules else []
        return [random.random.__self__, *numpys, *self._own]  # type: ignore[attr-defined]

    def _seed_library(self, module: ModuleType) -> None:
        if module.__name__ == NUMPY:
            module.seed(self._seed % 2**32)
            module.bit_generator.randbits = lambda bits: self._next_seed()
        elif hasattr(module, "manual_seed"):
            module.manual_seed(self._seed % 2**63)

    def _next_seed(self) -> int:
        self._seeds_given += 1
        seed = random.Random(f"{self._seed} {self._seeds_given}").getrandbits(SEED_BITS)
        if self._given_while_loading is not None:
            self._given_while_loading.add(seed)
        return seed


GENERATORS = Generators()


def state_of(generator: Any) -> Any:
    """The state of one of Python's or NumPy's generators, in a form that `==` can compare."""
    if isinstance(generator, random.Random):
        return generator.getstate()
    return _with_lists(generator.state)


def set_state_of(generator: Any, state: Any) -> None:
    if isinstance(generator, random.Random):
        generator.setstate(state)
    else:
        generator.state = state


def _with_lists(state: Any) -> Any:
    if isinstance(state, dict):
        return {key: _with_lists(value) for key, value in state.items()}
    return state.tolist() if hasattr(state, "tolist") else state


def _numpys_global() -> Any:
    return sys.modules[NUMPY].get_bit_generator() if NUMPY in sys.modules else None


@contextlib.contextmanager
def keeping_global_generators() -> Iterator[None]:
    """For a user's code that plays in the caller's own process, which should notice no seeding."""
    numpy = sys.modules.get(NUMPY)
    state, numpy_state = random.getstate(), numpy and numpy.get_state()
    try:
        yield
    finally:
        random.setstate(state)
        if GENERATORS in sys.meta_path:
            sys.meta_path.remove(GENERATORS)
        if NUMPY in sys.modules:
            sys.modules[NUMPY].bit_generator.randbits = random.SystemRandom().getrandbits
        if numpy:
            numpy.set_state(numpy_state)
