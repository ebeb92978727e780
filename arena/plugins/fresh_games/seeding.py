"""Seeding the random generators that a user's code draws on, so that its games can be repeated.

Arena offers each agent a seeded generator, `context.rng`, but most people use `random` or NumPy
instead. So the global generators of those libraries are seeded for each game. A generator that the
user makes without a seed, as by `np.random.default_rng()`, would normally get one from the
operating system. Here it gets one that is derived from the game's seed.
"""

import contextlib
import gc
import os
import random
import sys
from collections.abc import Callable, Iterator
from datetime import datetime
from importlib.machinery import PathFinder
from types import ModuleType
from typing import Any

from arena.core.digest import digest

NUMPY, TORCH = "numpy.random", "torch"
SEED_BITS = 128


class RandomGenerators:
    """All the random generators that a user's code can draw on in this process."""

    def __init__(self) -> None:
        self._seed = 0
        self._seeds_given = 0
        """How many generators have asked for a seed in this game."""
        self._forks = 0
        """How many child processes the user's code has forked in this game."""
        self._given_while_loading: set[int] | None = set()
        """The seeds handed out while the user's code is loading, or None once it has loaded."""
        self._unseeded: list[Any] = []
        """The random generators that the user's code made without a seed while it loaded.

        They are seeded again for each game.
        """
        self._own: list[Any] = []
        """All but the global random generators, as found once the user's code had loaded."""

    def seed(self, seed: int) -> None:
        """Seed the global random generators for a new game, and any that the user left unseeded."""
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
        """Make `random.Random()` and `random.seed()` take their seeds from the game's seed."""
        usual = random.Random.seed

        def seed(generator: random.Random, a: Any = None, version: int = 2) -> None:
            if isinstance(a, datetime):  # Older programs seed so. Python refuses it since 3.11.
                a = None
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
        """Seed a process that the user's code has forked, so that it draws numbers of its own.

        The seed is normally derived from the game's. But a process that is forked while the code
        loads would then draw the same numbers in every game, so it gets its seed from the operating
        system.
        """
        if self._given_while_loading is None:
            self.seed(digest(self._seed, self._forks))
        else:
            self.seed(random.SystemRandom().getrandbits(63))

    def loading_has_ended(self) -> None:
        """Find the generators that the user's code has made as it loaded."""
        given, self._given_while_loading = self._given_while_loading or set(), None
        numpy_class = sys.modules[NUMPY].BitGenerator if NUMPY in sys.modules else ()
        global_ids = {id(generator) for generator in global_generators()}
        if NUMPY in sys.modules:
            global_ids.add(id(sys.modules[NUMPY].get_bit_generator()))
        for each in gc.get_objects():
            if id(each) in global_ids:
                continue
            if type(each) is random.Random:
                self._own.append(each)
            elif issubclass(type(each), numpy_class):
                self._own.append(each)
                entropy = getattr(each.seed_seq, "entropy", None)
                if isinstance(entropy, int) and entropy in given:
                    self._unseeded.append(each)
        self._unseeded = [each for each in self._unseeded if id(each) not in global_ids]

    def state(self) -> list[Any]:
        """Return the state of all the generators, which changes with every number drawn."""
        states = [state_of(each) for each in self._all()]
        return [self._seeds_given, self._forks, *states]

    def have_been_used(self) -> bool:
        """Return whether the agent has drawn a number, or made a generator, in this game."""
        now = self.state()
        self.seed(self._seed)
        at_start = self.state()
        self.set_state(now)
        return now != at_start

    def set_state(self, state: list[Any]) -> bool:
        """Put all the random generators back to an earlier state, and return whether that worked.

        It fails if NumPy or PyTorch has been imported since then, as that adds a generator.
        """
        self._seeds_given, self._forks, *states = state
        if len(states) != len(generators := self._all()):
            return False
        for generator, each in zip(generators, states, strict=True):
            set_state_of(generator, each)
        return True

    def find_spec(self, name: str, path: Any, target: object = None) -> Any:
        """Hook into Python's import system, to seed NumPy or PyTorch as soon as it is imported.

        Both are slow to import, so Arena does not import them merely to seed them.
        """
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
        return [*global_generators(), *self._own]

    def _seed_library(self, module: ModuleType) -> None:
        if module.__name__ == NUMPY:
            module.seed(self._seed % 2**32)
            # NumPy calls this for the seed of any generator that is given none.
            module.bit_generator.randbits = lambda bits: self._next_seed()
        elif hasattr(module, "manual_seed"):
            module.manual_seed(self._seed % 2**63)

    def _next_seed(self) -> int:
        """Return a new seed, derived from the game's seed and the number of seeds given so far."""
        self._seeds_given += 1
        seed = random.Random(f"{self._seed} {self._seeds_given}").getrandbits(SEED_BITS)
        if self._given_while_loading is not None:
            self._given_while_loading.add(seed)
        return seed


GENERATORS = RandomGenerators()


def state_of(generator: Any) -> Any:
    """Return the state of a random generator, in a form that `==` can compare."""
    if isinstance(generator, random.Random):
        return generator.getstate()
    if hasattr(generator, "manual_seed"):  # PyTorch keeps it in a tensor.
        return generator.get_state().tolist()
    if hasattr(generator, "get_state"):  # NumPy's global one also holds a spare normal number.
        return _with_lists(generator.get_state(legacy=False))
    return _with_lists(generator.state)


def set_state_of(generator: Any, state: Any) -> None:
    """Put a random generator back to a state that `state_of` has returned."""
    if isinstance(generator, random.Random):
        generator.setstate(state)
    elif hasattr(generator, "manual_seed"):
        generator.set_state(generator.get_state().new_tensor(state))
    elif hasattr(generator, "set_state"):
        generator.set_state(state)
    else:
        generator.state = state


def _with_lists(state: Any) -> Any:
    if isinstance(state, dict):
        return {key: _with_lists(value) for key, value in state.items()}
    return state.tolist() if hasattr(state, "tolist") else state


def global_generators() -> list[Any]:
    """Return the generator behind `random`, and NumPy's and PyTorch's if those are imported."""
    generators = [random.random.__self__]  # type: ignore[attr-defined]
    if NUMPY in sys.modules:
        generators.append(sys.modules[NUMPY].get_state.__self__)
    if torchs := getattr(sys.modules.get(TORCH), "default_generator", None):
        generators.append(torchs)
    return generators


@contextlib.contextmanager
def keeping_global_generators() -> Iterator[None]:
    """Save the global random generators, and restore them after a `with` block.

    Arena seeds them for an agent's games. If the agent plays inside the program that called Arena,
    the rest of that program should not be affected.
    """
    saved = [(generator, state_of(generator)) for generator in global_generators()]
    try:
        yield
    finally:
        for generator, state in saved:
            set_state_of(generator, state)
        if GENERATORS in sys.meta_path:
            sys.meta_path.remove(GENERATORS)
        if NUMPY in sys.modules:
            sys.modules[NUMPY].bit_generator.randbits = random.SystemRandom().getrandbits
