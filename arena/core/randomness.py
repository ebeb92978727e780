"""The built-in agents' source of random choices, which is the same on every machine."""

from hashlib import blake2b
from math import factorial
from typing import Any

_SPARE_BITS = 32
"""How many more random bits than a choice needs are held when that choice is made.

A choice is a remainder, which is slightly biased. This keeps the bias to one part in four billion.
"""


class RandomStream:
    """A random generator that is very cheap to seed.

    It holds one large number, and each choice among n takes the remainder of dividing it by n. The
    number starts as the seed, and is extended with a hash of the seed whenever it runs low.

    Seeding a `random.Random` takes longer than a whole game of tic-tac-toe, and its shuffle is not
    promised to stay the same in every version of Python. A seed should be either 64 random bits,
    as a tournament's are, or small enough to be hashed before the first choice.
    """

    __slots__ = ("_digits", "_refills", "_seed")

    def __init__(self, seed: int) -> None:
        self._seed = self._digits = seed
        self._refills = 0

    def below(self, count: int) -> int:
        """Return a whole number from 0 to `count` - 1, each as likely as the next."""
        while self._digits < count << _SPARE_BITS:
            self._refills += 1
            hashed = blake2b(b"%d %d" % (self._seed, self._refills), digest_size=32)
            self._digits = abs(self._digits) << 256 | int.from_bytes(hashed.digest())
        self._digits, chosen = divmod(self._digits, count)
        return chosen

    def shuffle(self, items: list[Any]) -> None:
        """Shuffle the list in place by Fisher and Yates's method, from a single random number."""
        order = self.below(factorial(len(items)))
        unplaced = len(items)
        while unplaced > 1:
            pick = order % unplaced
            order //= unplaced
            unplaced -= 1
            items[unplaced], items[pick] = items[pick], items[unplaced]
