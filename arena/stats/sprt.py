"""The sequential probability ratio test (SPRT), which plays only until the games are convincing.

It weighs two claims about one agent's lead over another: H0, that the lead is `elo0`, and H1, that
it is `elo1`. After each pair of games it works out the log-likelihood ratio (LLR) of H1 to H0, and
it stops when that leaves the bounds which the two error rates set.
"""

import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Literal

from arena.core.options import REQUIRED, OptionError, option
from arena.core.record import FIRST_MOVERS_HALVES, GameBlock, Result

LARGEST_NORMALIZED = 200
MOST_IDENTICAL_PAIRS = 20
"""An SPRT gives up after this many pairs of games if they are all the same, move for move."""
SCORES = (0.0, 0.25, 0.5, 0.75, 1.0)
"""The average points per game that an agent can score in a pair of games."""
UNSEEN = 1e-3
"""The tiny count that replaces 0 for a score that no pair of games has had yet.

Without it, neither hypothesis of the test could give that score any probability.
"""
NORMALIZED_ELO_PER_DEVIATION = 800 / math.log(10) / math.sqrt(2)
MOST_STEPS = 100

Ending = Literal["H0", "H1", "cap", "openings", "identical"]
"""Why an SPRT stopped: it accepted H0 or H1, ran out of games or openings, or saw only repeats."""


@dataclass(frozen=True, kw_only=True)
class Sprt:
    """The settings of an SPRT, as a config gives them."""

    elo0: float = option(
        REQUIRED, "the first agent's lead under H0, in logistic Elo by default", ge=-1000, le=1000
    )
    elo1: float = option(REQUIRED, "its lead under H1, such as 10", ge=-1000, le=1000)
    alpha: float = option(0.05, "the chance of accepting H1 when H0 is true", ge=1e-9, lt=0.5)
    beta: float = option(0.05, "the chance of accepting H0 when H1 is true", ge=1e-9, lt=0.5)
    model: Literal["logistic", "normalized"] = option(
        "logistic", "the scale of elo0 and elo1; for the same test as fastchess's, use normalized"
    )

    def __post_init__(self) -> None:
        if self.elo1 <= self.elo0:
            raise OptionError("elo1", f'"elo1" must be more than "elo0", {self.elo0:g}. Raise it.')
        for key, elo in (("elo0", self.elo0), ("elo1", self.elo1)):
            if self.model == "normalized" and abs(elo) > LARGEST_NORMALIZED:
                raise OptionError(
                    key,
                    f"normalized Elo must be within {LARGEST_NORMALIZED} of 0. "
                    'Use less, or "model: logistic".',
                )

    @property
    def lower(self) -> float:
        """The log-likelihood ratio at which H0 is accepted."""
        return math.log(self.beta / (1 - self.alpha))

    @property
    def upper(self) -> float:
        """The log-likelihood ratio at which H1 is accepted."""
        return math.log((1 - self.beta) / self.alpha)

    @property
    def unit(self) -> str:
        """The unit of `elo0` and `elo1`, in words."""
        return "Elo" if self.model == "logistic" else f"{self.model} Elo"

    def question(self, agent: str, opponent: str) -> str:
        """Say what the test asks about `agent`, the first of the two agents in the config."""
        return (
            f"The SPRT tests {agent}, which is listed first, against {opponent}. "
            f"Does it lead by {self.elo1:g} {self.unit} (H1), or by {self.elo0:g} (H0)?"
        )


@dataclass(frozen=True)
class SprtProgress:
    """Where an SPRT stands after its first `pairs` pairs of games."""

    pairs: int = 0
    llr: float = 0.0
    ending: Ending | None = None

    @property
    def decision(self) -> str | None:
        """The claim that the test accepted, "H0" or "H1", or None if it has not decided."""
        return self.ending if self.ending in ("H0", "H1") else None


class SequentialTest:
    """An SPRT in progress, which is given games as they finish.

    The games may arrive in any order, but it counts them, in pairs, in the order in which they were
    scheduled. So where it stops does not depend on which games happened to finish first.
    """

    def __init__(self, test: Sprt, most_pairs: int, at_the_limit: Ending) -> None:
        """Start a test that counts at most `most_pairs` pairs of games.

        `at_the_limit` is the reason to give for stopping if the test is still undecided by then.
        """
        self.progress = SprtProgress()
        self._test, self._most_pairs, self._at_the_limit = test, most_pairs, at_the_limit
        self._counts = [0] * 5
        self._waiting: dict[int, tuple[Result, object]] = {}
        self._first_pair: object = None
        self._is_varied = False

    def observe(self, outcomes: Iterable[tuple[int, Result, object]]) -> None:
        """Update the test with games, each given as its number in the match, result and moves."""
        for number, result, moves in outcomes:
            self._waiting[number] = result, moves
            while not self.progress.ending and self._count_next_pair():
                pass
            if self.progress.ending:
                return

    def add(self, block: GameBlock) -> None:
        """Update the test with some consecutive games of the match."""
        results, starts, moves = (block.columns[name] for name in ("result", "start", "moves"))
        self.observe(zip(block.numbers, results, zip(starts, moves, strict=True), strict=True))

    def _count_next_pair(self) -> bool:
        """Count the next pair of games if both have arrived, and return whether they had."""
        number = 2 * self.progress.pairs
        if number not in self._waiting or number + 1 not in self._waiting:
            return False
        pair = straight, swapped = self._waiting.pop(number), self._waiting.pop(number + 1)
        self._first_pair = self._first_pair or pair
        self._is_varied |= pair != self._first_pair
        self._counts[FIRST_MOVERS_HALVES[straight[0]] + 2 - FIRST_MOVERS_HALVES[swapped[0]]] += 1
        pairs = self.progress.pairs + 1
        # Until a second kind of pair turns up, there is one pair's worth of evidence.
        counts = self._counts if self._is_varied else [min(count, 1) for count in self._counts]
        llr = log_likelihood_ratio(self._test, counts)
        self.progress = SprtProgress(pairs, llr, self._ending(pairs, llr))
        return True

    def _ending(self, pairs: int, llr: float) -> Ending | None:
        if self._is_varied:
            if not self._test.lower < llr < self._test.upper:
                return "H1" if llr > 0 else "H0"
        elif pairs > 1 and pairs == min(MOST_IDENTICAL_PAIRS, self._most_pairs):
            return "identical"
        return self._at_the_limit if pairs == self._most_pairs else None


def log_likelihood_ratio(test: Sprt, pairs: Sequence[int]) -> float:
    """Return the generalised log-likelihood ratio of H1 to H0.

    `pairs` counts the pairs of games in which the agent scored 0, ½, 1, 1½ and 2 points. Each
    hypothesis stands for the likeliest distribution of those five scores that agrees with it.
    """
    counts = [count or UNSEEN for count in pairs]
    seen = [count / sum(counts) for count in counts]
    likeliest = _with_logistic_elo if test.model == "logistic" else _with_normalized_elo
    both = zip(counts, likeliest(seen, test.elo0), likeliest(seen, test.elo1), strict=True)
    return sum(count * math.log(under_1 / under_0) for count, under_0, under_1 in both)


def _with_logistic_elo(seen: list[float], elo: float) -> list[float]:
    """Return the chances of a pair of games' five possible scores, given a lead in ordinary Elo.

    Of all the chances that agree with the lead, these best fit the frequencies in `seen`.
    """
    mean = 1 / (1 + 10 ** (-elo / 400))
    return _with_mean_zero(seen, [score - mean for score in SCORES])


def _with_normalized_elo(seen: list[float], elo: float) -> list[float]:
    """Return the chances of a pair of games' five possible scores, given a lead in normalized Elo.

    Of all the chances that agree with the lead, these best fit the frequencies in `seen`. Such a
    lead fixes (mean score - ½) / standard deviation. That condition is not linear, so it is
    replaced by its tangent, again and again, until the chances stop changing.
    """
    ratio, chances = elo / NORMALIZED_ELO_PER_DEVIATION, [0.2] * 5
    for _ in range(MOST_STEPS):
        mean = sum(p * score for p, score in zip(chances, SCORES, strict=True))
        squares = [(score - mean) ** 2 for score in SCORES]
        variance = sum(p * square for p, square in zip(chances, squares, strict=True))
        slope = ratio / (2 * math.sqrt(variance))
        values = [s - 0.5 - slope * (variance + q) for s, q in zip(SCORES, squares, strict=True)]
        if not min(values) < 0 < max(values):
            break
        before, chances = chances, _with_mean_zero(seen, values)
        if math.dist(before, chances) < 1e-8:
            break
    return chances


def _with_mean_zero(seen: list[float], values: list[float]) -> list[float]:
    """Return the probabilities that best fit the frequencies `seen` while `values` average 0.

    Each is seen / (1 + x * value), for the one x that makes the average 0. Newton's method finds x,
    within the range where every probability is positive.
    """
    terms = list(zip(seen, values, strict=True))
    low, high, x = -1 / max(values), -1 / min(values), 0.0
    for _ in range(MOST_STEPS):
        excess = steepness = 0.0
        for share, value in terms:
            tilted = value / (1 + x * value)
            excess += share * tilted
            steepness += share * tilted * tilted
        if abs(step := excess / steepness) < 1e-14 * max(1, abs(x)):
            break
        low, high = (x, high) if excess > 0 else (low, x)
        x = x + step if low < x + step < high else (low + high) / 2
    return [share / (1 + x * value) for share, value in terms]
