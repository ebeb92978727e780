"""A user's evaluator, which is usually a network: loading it, calling it, and checking its answers.

It gives `(priors, value)` for a position, and guides the search in `arena.search.puct`.
"""

import inspect
import math
from array import array
from collections.abc import Callable, Iterable, Mapping
from functools import partial
from typing import Any

from arena.core.agent import ForfeitError
from arena.core.errors import InputError, printable
from arena.core.messages import counted
from arena.core.position import Position, coded_moves
from arena.core.record import Termination
from arena.core.source import Source
from arena.plugins.calling import check_signature, guarded, name_of, without_partials
from arena.plugins.loading import LOADED, find_function, load_module, loading_warnings
from arena.search.puct import Evaluation

LARGEST_VALUE = 1.001
"""A value may pass 1 by this much, since a network rounds."""
_SEQUENCES = (tuple, list)


class Evaluator:
    """A user's function of a position, or an instance of a class with `evaluate`."""

    def __init__(self, source: Source, keywords: Mapping[str, Any]) -> None:
        """Load the user's code. The `keywords` go to the function, or to the class's constructor.

        A class is instantiated here, once, since that is when a network reads its weights.
        """
        module = load_module(source)
        name, _, method = (source.attribute or "evaluate").partition(".")
        target = find_function(module, source, name)
        self.warnings = loading_warnings(module)
        self._name = name_of(target)
        self._evaluate: Callable[[Position], Any] | None
        if inspect.isclass(without_partials(target)):
            check_signature(target, [], keywords)
            target, keywords = guarded(partial(target, **keywords)), {}
            LOADED.append(target)
            self._evaluate = getattr(target, method or "evaluate", None)
        else:
            self._evaluate = getattr(target, method or "evaluate", target)
        batch = None if method else getattr(target, "evaluate_batch", None)
        if not (self._evaluate or batch):
            needed = f"{method or 'evaluate'}(self, position)"
            raise InputError(f"the class {self._name} needs a method {needed}.")
        self._evaluate = _with_keywords(self._evaluate, "position", keywords)
        self._evaluate_batch = _with_keywords(batch, "positions", keywords)

    @property
    def takes_batches(self) -> bool:
        """Whether the user's code can evaluate many positions in one call."""
        return self._evaluate_batch is not None

    def evaluate(self, position: Position) -> Evaluation:
        """Return a position's priors and value. Raise `ForfeitError` if they are unusable."""
        if self._evaluate is None:
            return self.evaluate_batch([position])[0]
        return self._checked(guarded(self._evaluate, position), position)

    def evaluate_batch(self, positions: list[Position]) -> list[Evaluation]:
        """Return each position's priors and value. It needs a class that `takes_batches`."""
        assert self._evaluate_batch
        answers = guarded(self._evaluate_batch, [*positions])
        answers = guarded(list, answers) if isinstance(answers, Iterable) else [answers]
        if len(answers) != len(positions):
            raise ForfeitError(
                Termination.CRASH,
                f"{self._name}.evaluate_batch gave {counted(len(answers), 'answer')} for "
                f"{counted(len(positions), 'position')}. Return a list with one (priors, value) "
                "for each, such as list(zip(priors, values)).",
            )
        return [*map(self._checked, answers, positions)]

    def _checked(self, answer: Any, position: Position) -> Evaluation:
        try:
            if not isinstance(answer, _SEQUENCES) or len(answer) != 2:
                raise _BadAnswerError(f"{_shown(answer)}. Return a pair, (priors, value).")
            return _priors_from(answer[0], len(coded_moves(position))), _value_from(answer[1])
        except _BadAnswerError as problem:
            text = printable(position.text, 200)
            where = f'the position "{text}"' if text else "the start"
            detail = f"for {where}, {self._name} gave {problem}"
            raise ForfeitError(Termination.CRASH, detail) from None


class _BadAnswerError(Exception):
    """An evaluator's answer cannot be used. The message says what it gave, and what to do."""


def _with_keywords(
    function: Callable[..., Any] | None, parameter: str, keywords: Mapping[str, Any]
) -> Callable[[Any], Any] | None:
    """Return a user's function with its keywords bound, once it is seen to accept them."""
    if function is None:
        return None
    check_signature(function, [parameter], keywords)
    return partial(function, **keywords) if keywords else function


def _priors_from(given: Any, moves: int) -> list[float]:
    """Return a new list of the priors that a list, an array or a tensor holds."""
    if not isinstance(given, _SEQUENCES) and hasattr(given, "tolist"):
        given = given.tolist()
    try:
        priors = array("d", given).tolist() if isinstance(given, _SEQUENCES) else None
    except (TypeError, ValueError, OverflowError):
        priors = None
    if priors is None:
        raise _BadAnswerError(
            f"the priors {_shown(given)}. Give a flat list or array, with a number for each of "
            "position.legal_moves()."
        )
    total = sum(priors)
    if len(priors) != moves:
        raise _BadAnswerError(
            f"{counted(len(priors), 'prior')} for {counted(moves, 'legal move')}. Give one for "
            "each of position.legal_moves(), in that order, and none for an illegal move."
        )
    if not math.isfinite(total):
        raise _BadAnswerError(f"priors that are not all finite: {_shown(priors)}.")
    if min(priors) < 0:
        raise _BadAnswerError(
            f"a negative prior, {min(priors):g}. If these are logits, take their softmax."
        )
    if total == 0:
        raise _BadAnswerError("a prior of 0 to every legal move. At least one must be above 0.")
    return priors


def _value_from(given: Any) -> float:
    """Return the value that a number, or an array or a tensor of one number, holds."""
    if type(given) is float and -1 <= given <= 1:
        return given
    value = given.tolist() if hasattr(given, "tolist") else given
    while isinstance(value, list) and len(value) == 1:
        value = value[0]
    if not (isinstance(value, (float, int)) and -LARGEST_VALUE <= value <= LARGEST_VALUE):
        raise _BadAnswerError(
            f"the value {_shown(value)}. Give one number, from -1 if the player to move will lose "
            "to 1 if they will win."
        )
    return value


def _shown(value: object) -> str:
    return printable(repr(value), 80)
