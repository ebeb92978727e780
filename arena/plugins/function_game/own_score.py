"""A function game's default heuristic: the function `score` in its file, with any weights."""

from collections.abc import Mapping
from dataclasses import replace
from functools import cached_property, partial
from typing import TYPE_CHECKING

from arena.core.game import Game, WeightParameters
from arena.core.rules import Preparation
from arena.plugins.calling import default_weights, keywords_of
from arena.plugins.function_game.functions import GameFunctions
from arena.search.board_heuristic import BoardHeuristic
from arena.search.compiling import may_compile

if TYPE_CHECKING:
    from arena.plugins.array_heuristic import ArrayFunction


class OwnScore(BoardHeuristic):
    """The function `score` in the game's file. Its keywords are its weights."""

    def may_be_random(self) -> bool:
        return False  # A random `score` is refused when the game is checked.


class ScoreFunction:
    """Makes heuristics of one game's `score`, and compiles it once for all of them if it can."""

    def __init__(self, game: Game, functions: GameFunctions) -> None:
        self._game, self._functions, self._score = game, functions, functions.module.score

    def heuristic(self, weights: Mapping[str, float]) -> OwnScore:
        """Return the heuristic with these weights. It is compiled when it is prepared."""
        of_cells = partial(self._functions.score, partial(self._score, **weights))
        return OwnScore(self._game.rules, partial(self._prepare, weights), of_cells)

    def parameters(self) -> WeightParameters | None:
        """Describe the weights that `score` takes, or return None if it takes none."""
        names = keywords_of(self._score, 2)
        return None if names == [] else WeightParameters(names, default_weights(self._score))

    def warning(self) -> str:
        """Say why `score` does not compile, or return "" if it does or if compiling is off."""
        return self._with_defaults[1].warning if may_compile() else ""

    def _prepare(self, weights: Mapping[str, float]) -> Preparation:
        found = self._compile(weights)
        if not self._game.is_user_code:
            return Preparation(code=found.code)
        # What the game is warned of is not said again for each agent.
        return replace(found, warning="") if self.warning() else found

    def _compile(self, weights: Mapping[str, float]) -> Preparation:
        if may_compile():
            function, preparation = self._with_defaults
            if not weights:
                return preparation
            if code := function.reweighted(weights):  # Tuning tries hundreds of weights.
                return replace(preparation, code=code)
        return self._function_with(weights).prepare()

    @cached_property
    def _with_defaults(self) -> "tuple[ArrayFunction, Preparation]":
        """`score` with its default weights, and what came of compiling it."""
        function = self._function_with({})
        return function, function.prepare()

    def _function_with(self, weights: Mapping[str, float]) -> "ArrayFunction":
        from arena.plugins.array_heuristic import ArrayFunction  # It imports NumPy.

        functions = self._functions
        name, board = f"{functions.source}:score", functions.form.board_of(functions.start_cells)
        return ArrayFunction(
            self._score, name, self._game, weights, board=board, call=functions.score
        )
