"""The base class of every game's `weighted` heuristic, and the checking of a user's weights.

Such a heuristic counts named features of a position, such as the corners that a player holds, and
adds the counts up, each multiplied by a weight that the user chooses.
"""

import math
from collections.abc import Iterable, Mapping
from fractions import Fraction
from typing import Any, ClassVar

from arena.core.errors import quote, suggest
from arena.core.game import Game
from arena.core.options import Option, OptionError, loosely, option, options_of, spell
from arena.core.rules import Heuristic, StateT
from arena.core.scores import PROVEN
from arena.core.source import Options

MOST_COUNTED = 256
"""The highest count that a heuristic's feature, such as corners held, may have in any position.

The limit keeps a weighted sum of the counts from overflowing.
"""
LARGEST_WEIGHT = 1e300
"""The limit on a weight's size, which keeps a weighted sum a finite float."""


def feature(counts: str) -> Any:
    """Declare something that a heuristic counts, such as corners, as a field of its `Weights`.

    `counts` tells users what is counted.
    """
    return option(0, counts)


def features_of(game: Game | type[Game], heuristic: str) -> list[Option]:
    """List the features that a game's heuristic takes weights for. Most heuristics have none."""
    declared = getattr(game.heuristics.get(heuristic), "Weights", None)
    return options_of(declared) if declared else []


class Weighted(Heuristic[StateT]):
    """A heuristic whose score is a weighted sum of features.

    A subclass declares its features in a dataclass `Weights`, and sums them in `score`.

    A search's scores are integers, so the weights are kept as whole numbers of a tiny unit, as
    prices are kept in pennies. That is exact to 15 digits of the largest weight. Compiled code
    reads the weights as data, so changing them does not mean compiling again.
    """

    Weights: ClassVar[type[Any]]
    weights: Any

    def __init__(self, rules: Any, **weights: float) -> None:
        exact = {name: Fraction(str(weight)) for name, weight in weights.items()}
        # The unit is the smallest power of ten at which no sum can be mistaken for a proven win.
        total = sum(map(abs, exact.values())) or Fraction(1)
        digits = math.log10(total.numerator * MOST_COUNTED) - math.log10(total.denominator * PROVEN)
        self._unit = Fraction(10) ** math.ceil(digits + 0.01)
        self.rules = rules
        self.weights = self.Weights(**{name: self._units(each) for name, each in exact.items()})

    def _units(self, weight: Fraction) -> int:
        """Convert a weight to a whole number of the tiny units in which scores are added up.

        A weight that would round to 0 becomes 1 or -1 instead, so that it still breaks ties.
        """
        sign = (weight > 0) - (weight < 0)
        return round(weight / self._unit) or sign

    def unscaled(self, score: int) -> float:
        return score * self._unit.numerator / self._unit.denominator


def checked_weights(given: Mapping[str, Any], names: Iterable[str]) -> Options:
    """Check a user's weights against the `names` of a heuristic's, and return them as numbers.

    The same weights give the same result however they were spelled or ordered, so the same agent
    always has the same id.
    """
    known = {loosely(name): name for name in names}
    weights: dict[str, float] = {}
    for written, value in given.items():
        if (name := known.get(loosely(written))) is None:
            remedy = suggest(written, known.values())
            raise OptionError("weights", f"unknown feature {quote(written)}. {remedy}")
        if name in weights:
            raise OptionError("weights", f'the feature "{name}" is given twice. Keep one.')
        weights[name] = _read_weight(name, value)
    return Options({name: weights[name] for name in known.values() if name in weights})


def _read_weight(name: str, value: object) -> float:
    try:
        number = float(spell(value))
    except ValueError:
        number = math.nan
    if not abs(number) <= LARGEST_WEIGHT:
        wanted = f"a number from -{LARGEST_WEIGHT} to {LARGEST_WEIGHT}, such as 3 or -0.5"
        raise OptionError("weights", f'"{name}" is {quote(spell(value))}. Give it {wanted}.')
    return int(number) if number.is_integer() and abs(number) < 2**53 else number
