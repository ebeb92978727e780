"""A list of the kinds of game or of agent, whose code is imported only when it is needed."""

from collections.abc import Iterator
from importlib import import_module
from typing import Generic, TypeVar

T = TypeVar("T")


class Registry(Generic[T]):
    """Classes, each given as `module:Class` and imported only when a loop reaches it.

    Importing them all would add a tenth of a second to the start of every process. A search that
    stops at its first match imports no later one, so the most used classes should come first.
    """

    def __init__(self, *paths: str) -> None:
        self.paths = paths

    def __iter__(self) -> Iterator[type[T]]:
        for path in self.paths:
            module, name = path.split(":")
            yield getattr(import_module(module), name)
