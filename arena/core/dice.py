"""Random choices for built-in agents."""

from hashlib import blake2b
from typing import Any

_SPARE = 1 << 96


class Dice:
    """Deals out the digits of a hash of the seed.

    Seeding a `random.Random` takes longer than a whole game of tic-tac-toe, and its shuffle is not
    promised to stay the same in every version of Python.
    """

    __slots__ = ("_digits", "_refills", "_seed")

    def __init__(self, seed: int) -> None:
        self._seed = seed
        self._digits = self._refills = 0

    def roll(self, sides: int) -> int:
        """From 0 to `sides` - 1, evenly."""
        if self._digits < _SPARE:
            self._refills += 1
            hashed = blake2b(b"%d %d" % (self._seed, self._refills))
            self._digits = int.from_bytes(hashed.digest())
        self._digits, rolled = divmod(self._digits, sides)
        return rolled

    def shuffle(self, items: list[Any]) -> None:
        for last in range(len(items) - 1, 0, -1):
            pick = self.roll(last + 1)
            items[last], items[pick] = items[pick], items[last]
