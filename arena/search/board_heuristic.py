"""A user's `score(board, piece)` as the search calls it: in machine code, or else in Python."""

import math
from array import array
from collections.abc import Callable
from typing import Any

from arena.core.compiled import NO_SCORE, call_machine_code, stays_in_python
from arena.core.rules import Buffer, Heuristic, Preparation, Rules
from arena.core.scores import from_score


class BoardHeuristic(Heuristic[Any]):
    """A heuristic that writes out the board's cells and gives them to a user's function.

    The function's address is only a field, so one compiled search serves every function, even one
    that stays in Python. That is why compiling a function never changes the nodes visited.
    """

    def __init__(
        self,
        rules: Rules,
        prepare: Callable[[], Preparation],
        of_cells: Callable[[Buffer, int], int],
        nodes_between_checks: int = 128,
    ) -> None:
        """`of_cells(cells, piece)` scores a board in Python, for when machine code cannot."""
        self._prepare, self._of_cells = prepare, of_cells
        self._nodes_between_checks = nodes_between_checks
        self.rules = rules
        self.cells = array("q", [0] * math.prod(rules.board_shape()))
        self.address = 0
        self.memory: Buffer = array("q", [0])
        self.exchange = array("q", [0])
        """One word: the piece on its way to Python, and then the score on its way back."""

    def prepare(self) -> Preparation:
        preparation = self._prepare()
        if preparation.code:
            from arena.search.jit.native import CompiledScore  # Only now is LLVM needed.

            self._loaded = CompiledScore(preparation.code)
            self.address, self.memory = self._loaded.address, self._loaded.memory
        return preparation

    def may_be_random(self) -> bool:
        return not self.address

    def nodes_between_checks(self) -> int:
        return self._nodes_between_checks if self.address else 1

    def of_cells(self, cells: Buffer, piece: int) -> int:
        return self._of_cells(cells, piece)

    def score(self, state: Any, player: int) -> int:
        if self.address:
            self.rules.write_cells(state, self.cells)
            score = call_machine_code(self.address, self.cells, player + 1, self.memory)
            if score != NO_SCORE:
                return score
        self.rules.write_cells(state, self.cells)  # The first try may have written on them.
        self.exchange[0] = player + 1
        self.ask_python()
        return self.exchange[0]

    @stays_in_python
    def ask_python(self) -> None:
        """Score the cells in Python, passing the piece and the score through `exchange`."""
        self.exchange[0] = self.of_cells(self.cells, self.exchange[0])

    def unscaled(self, score: int) -> float:
        return from_score(score)
