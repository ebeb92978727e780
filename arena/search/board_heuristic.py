"""Lets the search use a heuristic that a user wrote as a function, `score(board, piece)`.

The function runs as machine code if it could be compiled, and otherwise in Python.
"""

import math
from array import array
from collections.abc import Callable
from typing import Any

from arena.core.compiled import NO_SCORE, call_machine_code, stays_in_python
from arena.core.rules import Buffer, Heuristic, Preparation, Rules
from arena.core.scores import from_score


class BoardHeuristic(Heuristic[Any]):
    """A heuristic that scores a position by passing the board's cells to a user's function.

    The address of the function's machine code is data, and is not compiled into the search. So one
    compiled search serves every function, even one that stays in Python. That is why compiling a
    function never changes the nodes visited.
    """

    def __init__(
        self,
        rules: Rules,
        prepare: Callable[[], Preparation],
        of_cells: Callable[[Buffer, int], int],
        nodes_between_checks: int = 128,
        probe: Callable[[], list[str]] = list,
    ) -> None:
        """Wrap a user's scoring function as a heuristic.

        `prepare` tries to compile the function. `of_cells(cells, piece)` runs it in Python, for any
        board that machine code cannot score. `probe` tries the function, and returns any warnings.
        """
        self._prepare, self._of_cells, self._probe = prepare, of_cells, probe
        self._nodes_between_checks = nodes_between_checks
        self.rules = rules
        self.cells = array("q", [0] * math.prod(rules.board_shape()))
        self.address = 0
        self.memory: Buffer = array("q", [0])
        self.exchange = array("q", [0])
        """An array of one integer, shared by the compiled search and a heuristic in Python.

        The search puts in the piece of the player to score for, and Python replaces it with the
        score.
        """

    def prepare(self) -> Preparation:
        preparation = self._prepare()
        if preparation.code:
            from arena.search.jit.native import CompiledScore  # Only now is LLVM needed.

            self._loaded = CompiledScore(preparation.code)
            self.address, self.memory = self._loaded.address, self._loaded.memory
        return preparation

    def probe(self) -> list[str]:
        return self._probe()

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
        """Run the user's heuristic in Python, on the board that is in `cells`.

        The array `exchange` holds the piece of the player to score for, and receives the score.
        """
        self.exchange[0] = self.of_cells(self.cells, self.exchange[0])

    def unscaled(self, score: int) -> float:
        return from_score(score)
