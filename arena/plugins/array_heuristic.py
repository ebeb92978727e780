"""A user's heuristic `score(board, piece)`, which takes the board as a NumPy array.

It is compiled to machine code, for speed, if that changes none of its answers.
"""

from array import array
from collections import Counter
from collections.abc import Callable, Iterator, Mapping
from dataclasses import replace
from functools import partial
from typing import TYPE_CHECKING, Any

import numpy as np

from arena.core.agent import ForfeitError
from arena.core.compiled import NO_SCORE, NotCompiledError
from arena.core.errors import describe_exception
from arena.core.game import Game
from arena.core.position import Position, state_of
from arena.core.randomness import RandomStream
from arena.core.rules import Buffer, Preparation, ScoreCode
from arena.core.scores import from_score
from arena.core.source import Options, Source
from arena.plugins.calling import default_weights
from arena.plugins.heuristic import check_weights, score_from
from arena.plugins.heuristic_probe import probe_of_array, random_game
from arena.plugins.loading import load_function
from arena.plugins.syntax import syntax_of
from arena.search.board_heuristic import BoardHeuristic
from arena.search.compiling import may_compile

if TYPE_CHECKING:
    from arena.search.jit.native import CompiledScore

SAMPLES = 200
"""The number of positions on which a compiled heuristic is tested before it is used in a game."""


def array_heuristic(source: Source, game: Game, weights: Options | None) -> BoardHeuristic:
    """Load the user's function, and return it as a heuristic that the search can use."""
    function = ArrayFunction(load_function(source, "score", is_script=True), source, game, weights)
    return BoardHeuristic(game.rules, function.prepare, function.of_cells, probe=function.probe)


class ArrayFunction:
    """A user's `score(board, piece)` with its weights, to be called in Python or compiled."""

    def __init__(
        self,
        function: Callable[..., Any],
        name: object,
        game: Game,
        weights: Options | Mapping[str, float] | None,
        *,
        board: Any = None,
        call: Callable[[Callable[..., Any], Buffer, int], int] | None = None,
    ) -> None:
        """Prepare a function that messages will call `name`.

        A heuristic is given its own int64 array. A game's own `score` is instead given an array or
        lists like `board`, which it must leave unchanged, and `call(function, cells, piece)` runs
        it in Python.
        """
        self._function, fixed = _with_weights_apart(function)
        self._weights = fixed | dict(weights or {})
        check_weights(self._function, ["board", "piece"], self._weights)
        self._weighted = partial(self._function, **self._weights)
        self._name, self._game, self._shape = name, game, game.rules.board_shape()
        self._board = np.zeros(self._shape, np.int64) if board is None else board
        self._call = call
        self._for_any_weights: ScoreCode | None = None

    def of_cells(self, cells: Buffer, piece: int) -> int:
        """Return the score of a board for the player of `piece`, by calling the user's Python."""
        if self._call:
            return self._call(self._weighted, cells, piece)
        return score_from(self._weighted, np.array(cells, np.int64).reshape(self._shape), piece)

    def probe(self) -> list[str]:
        """Try the user's Python, and warn if it seems to be written for another kind of board."""
        return probe_of_array(self._weighted, self._game)

    def prepare(self) -> Preparation:
        """Try to compile the user's heuristic. Return its machine code, or why there is none."""
        about = f"{self._name} runs interpreted"
        if not may_compile():
            return Preparation(f"{about}, since ARENA_JIT is 0", is_user_code=True)
        weights = self._weights_with_defaults()
        # First try for code that serves any weights, as tuning changes them often. That fails if
        # the function relies on a weight being a whole number, so then compile for these weights.
        for for_any_weights in (True, False) if weights else (True,):
            try:
                code = self._compile(weights, for_any_weights)
            except NotCompiledError as error:
                obstacle = str(error)
            except Exception as error:
                obstacle = describe_exception(error)
            else:
                self._for_any_weights = code if for_any_weights else None
                return Preparation(f"{self._name} compiled", is_user_code=True, code=code)
        warning = "has a heuristic that did not compile, so it runs interpreted: to the same moves"
        return Preparation(about, f"{warning}, but far slower. {obstacle}", is_user_code=True)

    def reweighted(self, weights: Mapping[str, float]) -> ScoreCode | None:
        """Return the code that `prepare` made, with some of its weights changed.

        Return None if these weights need code of their own. The new weights go untried, which is
        safe, as machine code leaves to Python any position that it cannot score.
        """
        before = self._weights_with_defaults()
        after = {**before, **weights}
        values = after.values()
        are_plain = all(type(each) in (int, float) and abs(each) <= 2**53 for each in values)
        if not (self._for_any_weights and are_plain and len(after) == len(before)):
            return None
        return replace(self._for_any_weights, weights=array("d", values).tobytes())

    def _weights_with_defaults(self) -> dict[str, float]:
        return default_weights(self._function) | self._weights

    def _compile(self, weights: dict[str, float], for_any_weights: bool) -> ScoreCode:
        from arena.search.jit.native import CompiledScore  # Only now is LLVM needed.
        from arena.search.jit.users.compiler import compile_score

        code, reasons = compile_score(
            self._function,
            self._board,
            weights,
            syntax_of,
            for_any_weights=for_any_weights,
            may_change_board=self._call is None,
        )
        self._try_out(CompiledScore(code), reasons)
        return code

    def _try_out(self, compiled: "CompiledScore", reasons: list[str]) -> None:
        """Test a compiled heuristic on some positions, and raise `NotCompiledError` if it fails.

        Compiled code hands back to Python any position that it cannot score safely. It fails the
        test if it does that for most positions, since the heuristic's author would want to know.

        Its scores are also compared with Python's, as a guard against a fault in the compiler. A
        function that compiles keeps nothing between calls, so calling it now changes no game.
        """
        declined: Counter[str] = Counter()
        cells = array("q", [0] * self._shape[0] * self._shape[1])
        for number, position in zip(range(SAMPLES), _samples(self._game), strict=False):
            piece = 1 + number // 2 % 2
            self._game.rules.write_cells(state_of(position), cells)
            if (score := compiled(array("q", cells), piece)) == NO_SCORE:
                declined[reasons[compiled.reason]] += 1
                if declined.total() > SAMPLES // 2:
                    commonest = declined.most_common(1)[0][0]
                    raise NotCompiledError(f"{commonest}. Python must score most positions.")
                continue  # Python might never return from here, and will be asked if it matters.
            try:
                expected: object = from_score(self.of_cells(cells, piece))
            except ForfeitError as forfeit:
                expected = forfeit.detail
            if expected != from_score(score):
                raise NotCompiledError(
                    f"For piece {piece} in {position.text}, Python gives {expected} and compiled "
                    f"code {from_score(score)}. This is a fault in Arena; please report it."
                )


def _with_weights_apart(function: Any) -> tuple[Any, dict[str, float]]:
    """Split `partial(score, three=5)` into the function and its weights, so that it can compile."""
    is_by_keyword = isinstance(function, partial) and not function.args
    if is_by_keyword and all(isinstance(each, int | float) for each in function.keywords.values()):
        return function.func, function.keywords
    return function, {}


def _samples(game: Game) -> Iterator[Position]:
    """Yield the unfinished positions of random games, which are the same on every call."""
    random = RandomStream(0)
    while True:
        yield from random_game(game, random)
