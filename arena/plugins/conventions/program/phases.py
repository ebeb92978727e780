"""Settings that a program changes as its game goes on.

    depth = 10 if len(empty_cells(board)) < 12 else 4

Watching the first few moves shows only the 4, and the text suggests the 10. The program plays with
neither all through a game, so no convention may hold such a setting as a constant.
"""

import ast
from collections.abc import Iterable

from arena.plugins.conventions.program import vocabulary as words
from arena.plugins.conventions.program.outline import ProgramOutline
from arena.plugins.syntax import ORDERINGS, name_of, parameter_names

_PROGRESS = words.Words("empty empties remaining moves fullmove pieces discs stones")


class Phases:
    """Reads which of the values that a function gets depend on how far the game has gone."""

    def __init__(self, outline: ProgramOutline, agent: str) -> None:
        self._outline, self._agent = outline, agent
        self._within_agent = {agent, *outline.reach(agent)}

    def stale_choice(self) -> frozenset[str]:
        """Return a set of what is stale if the phase picks between the agent and another search."""
        outline = self._outline
        for function in outline.nodes.keys() - self._within_agent - outline.searches:
            for node in outline.nodes[function]:
                if isinstance(node, ast.If) and self._tests_the_phase(node.test, function):
                    one, other = map(self._run_by, (node.body, node.orelse))
                    are_searches = one & outline.searches and other & outline.searches
                    if are_searches and self._agent in one | other:
                        return frozenset(["its choice of search"])
        return frozenset()

    def _run_by(self, branch: list[ast.stmt]) -> set[str]:
        """Return the functions that some statements may call, directly or not."""
        nodes = [node for statement in branch for node in ast.walk(statement)]
        called = {name_of(node.func) for node in nodes if isinstance(node, ast.Call)}
        return called.union(*map(self._outline.reach, called & self._outline.definitions.keys()))

    def decide_argument(self, parameter: str, passed: Iterable[tuple[ast.expr, str]]) -> bool:
        """Tell whether the phase decides what is `passed` for one of the agent's parameters."""
        is_a_limit = self._outline.limits_search(parameter) or words.PLAYOUTS.search(parameter)
        return any(
            self._tests_the_phase(node, caller)
            or (is_a_limit and any(map(self.decide_variable, self._sources_of(node, caller))))
            for node, caller in passed
        )

    def _sources_of(self, expression: ast.expr, function: str) -> set[str]:
        """Return the variables in an expression, and those that its function was given for them."""
        outline, names = self._outline, {name_of(each) for each in ast.walk(expression)}
        return names | {
            name_of(passed)
            for definition in outline.definitions.get(function, ())
            for place, parameter in enumerate(parameter_names(definition))
            if parameter in names
            for passed, _ in outline.arguments_for(function, place, parameter)
        }

    def decide_variable(self, name: str) -> bool:
        """Tell whether the phase decides what the game, and not its agent, puts in a variable."""
        return bool(name) and any(
            self._tests_the_phase(each, function)
            for value, function in self._outline.assignments.get(name, ())
            if function not in self._within_agent
            for each in (value, *self._conditions_of(value, function))
        )

    def _conditions_of(self, value: ast.expr, function: str) -> list[ast.expr]:
        """Return the tests of the `if` statements that have an assignment as one of their own."""
        return [
            node.test
            for node in self._outline.nodes[function]
            if isinstance(node, ast.If)
            if any(getattr(each, "value", None) is value for each in (*node.body, *node.orelse))
        ]

    def _tests_the_phase(self, expression: ast.expr, function: str) -> bool:
        """Tell whether an expression has a comparison such as `moves > 20`."""
        return any(
            self._measures_progress(operand, function)
            for node in ast.walk(expression)
            if isinstance(node, ast.Compare) and isinstance(node.ops[0], ORDERINGS)
            # A comparison with 0 or 1 asks only whether there is a move, or whose turn it is.
            if getattr(node.comparators[-1], "value", None) not in (0, 1)
            for operand in (node.left, *node.comparators)
        )

    def _measures_progress(self, operand: ast.expr, function: str) -> bool:
        """Tell whether a number is counted up as the game goes on, or counted on its board."""
        outline = self._outline
        assigned = outline.assignments.get(name_of(operand), ())
        sources = [operand, *(value for value, place in assigned if place == function)]
        names = {name_of(node) for each in sources for node in ast.walk(each)}
        settings = words.DIFFICULTY, words.EXTENT, words.SECONDS
        if any(words.names_a_limit(n) or any(n in each for each in settings) for n in names):
            return False
        counters = {name for each in [*outline.nodes] for name in outline.updated_in(each)}
        calls = [n for each in sources for n in ast.walk(each) if isinstance(n, ast.Call)]
        # The length of a board is only its size.
        calls = [c for c in calls if name_of(c.func) != "len"]
        is_counted = any(name_of(n) in words.BOARD for each in calls for n in ast.walk(each))
        return is_counted or any(name in counters or name in _PROGRESS for name in names)
