"""`arena.solve` and `arena.analyze`, and the web app's steps through alpha-beta."""

import contextlib
import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from arena.agents.heuristics import resolve_heuristic
from arena.agents.minimax import MinimaxSpec
from arena.analysis.analyze import Analysis, analyze_with
from arena.analysis.search_steps import MOST_DEPTH, SearchSteps, TooManyNodesError, record_steps
from arena.analysis.solve import Solution, Solver
from arena.api.arguments import (
    AgentLike,
    PathLike,
    SpecLike,
    agent_argument,
    argument,
    count_argument,
    game_argument,
    limits_argument,
    path_argument,
)
from arena.api.positions import checked_position
from arena.core.errors import InputError, OutOfReachError
from arena.core.messages import notify
from arena.core.position import Position, game_of, state_of
from arena.interchange.position_files import read_position_file
from arena.plugins.validate_game import validate_game
from arena.store.folder import check_export, open_for_export
from arena.views.analysis.search_steps import steps_document
from arena.views.analysis.search_tree import tree_svg

_SVG_LINE = re.compile(
    rb'<svg xmlns="[^"]+" font-family="sans-serif" font-size="12" text-anchor="middle" '
    rb".*</svg>\r?\n"
)
"""Matches the single line of an SVG file in which Arena has drawn a game tree.

Saving a picture overwrites an existing file only if it matches.
"""
LONG_GAME = 36
"""With more plies than this left in a game, warn that a search to the end may take too long."""
SHORT_GAME = 20
"""With at most this many plies left, a step-by-step search goes to the game's end by default."""
USUAL_STEPS_DEPTH = 2


def solve(
    game: SpecLike, position: str | Sequence[str] | Position = "", *, max_nodes: int | None = None
) -> Solution:
    """Return the exact value of a position, given as text or as the moves from the start.

    Raises `UnfinishedError` if that takes more than `max_nodes`, by default about a minute's work.
    """
    start = checked_position(game, position)
    return Solver(game_of(start), limits_argument(max_nodes).max_nodes).solve(start)


def solve_file(game: SpecLike, path: Path, max_nodes: int | None) -> Iterator[tuple[str, Solution]]:
    """Yield each line of a file of positions, together with that position's value and best move.

    The whole file is checked for mistakes before any position is solved.
    """
    played = game_argument(game)
    validate_game(played)
    lines = read_position_file(path, played)
    solver = Solver(played, max_nodes)
    for line, position in lines:
        try:
            yield line.text, solver.solve(position)
        except OutOfReachError as error:
            raise OutOfReachError(f"{path}:{line.place.line}: {error}") from None


def analyze(
    game: SpecLike,
    position: str | Sequence[str] | Position = "",
    *,
    agent: AgentLike = "minimax",
    tree: bool = False,
    svg: PathLike | None = None,
    max_nodes: int | None = None,
) -> Analysis:
    """Return the score that an agent gives each move of a position.

    With `tree`, the result has the top of the game tree too. `svg` saves that as a picture.
    """
    with_tree, path = tree or svg is not None, None if svg is None else path_argument("svg", svg)
    if path:
        check_export(path, _SVG_LINE)
    start, limits = checked_position(game, position), limits_argument(max_nodes)
    if start.outcome:
        raise InputError("position: the game is over, so there is no move to analyze.")
    named = agent_argument(agent, played := game_of(start), limits)
    is_long = played.rules.longest(state_of(start)) > LONG_GAME and not played.rules.has_book
    if named.spec.searches_to_the_end and is_long:
        notify("Searching to the end, which may be out of reach. --agent minimax:depth=3 is quick.")
    if with_tree and not named.spec.shows_tree:
        raise InputError(f"{named.name} shows no tree. Use a minimax or greedy agent.")
    with named.launch(played, limits) as running:
        found = analyze_with(named.name, running, start, with_tree)
    found = replace(found, convention=named.spec.convention_in_words or None)
    if path and found.tree:
        with open_for_export(path, _SVG_LINE) as file:
            file.write(tree_svg(found.tree))
    return found


def search_steps(
    position: Position, depth: int | str | None = None, heuristic: str | None = None
) -> SearchSteps:
    """Return each step of alpha-beta from `position`, with one of the game's built-in heuristics.

    If no depth is given, search to the end of a short game, or else two plies, or else one: the
    first of these whose tree is small enough to step through. A typed tree has no heuristic to
    speak of, so it is searched to its leaves or refused.
    """
    game = game_of(position)
    if position.outcome:
        raise InputError("position: the game is over, so there is nothing to search.")
    with argument("heuristic", heuristic).blamed():
        name = str(resolve_heuristic(MinimaxSpec(heuristic=heuristic), game))
    if depth is None:
        longest = game.rules.longest(state_of(position))
        if game.rules.has_payoffs:
            return record_steps(position, longest, name)
        usual = [longest, USUAL_STEPS_DEPTH] if longest <= SHORT_GAME else [USUAL_STEPS_DEPTH]
        for plies in usual:
            with contextlib.suppress(TooManyNodesError):
                return record_steps(position, plies, name)
    return record_steps(position, count_argument("depth", depth, 1, le=MOST_DEPTH), name)


def search_steps_json(arguments: tuple[Position, str | None, str | None]) -> dict[str, Any]:
    """Call `search_steps` with these arguments, and return the JSON that the web page draws."""
    return steps_document(search_steps(*arguments))
