"""Solving positions, and looking at them as an agent does."""

import re
from collections.abc import Iterator, Sequence
from pathlib import Path

from arena.analysis.analyze import Analysis, analyze_with
from arena.analysis.solve import Solution, Solver
from arena.api.arguments import (
    AgentLike,
    PathLike,
    SpecLike,
    agent_argument,
    game_argument,
    limits_argument,
    path_argument,
)
from arena.api.positions import checked_position
from arena.config.openings import read_position_file
from arena.core.errors import InputError, OutOfReachError
from arena.core.notices import notify
from arena.core.position import Position, game_of, state_of
from arena.plugins.seeding import keeping_global_generators
from arena.plugins.vetting import check_game
from arena.store.folder import check_export, open_for_export
from arena.views.analysis import tree_svg

_SVG_LINE = re.compile(
    rb'<svg xmlns="[^"]+" font-family="sans-serif" font-size="12" text-anchor="middle" '
    rb".*</svg>\r?\n"
)
"""Matches a game tree's picture, which is one line."""


def solve(
    game: SpecLike, position: str | Sequence[str] | Position = "", *, max_nodes: int | None = None
) -> Solution:
    """The exact value of a position, given as text or as the moves from the start.

    Raises `UnfinishedError` if that takes more than `max_nodes`, by default about a minute's work.
    """
    start = checked_position(game, position)
    return Solver(game_of(start), limits_argument(max_nodes).max_nodes).solve(start)


def solve_file(game: SpecLike, path: Path, max_nodes: int | None) -> Iterator[tuple[str, Solution]]:
    """Each line with its solution. The whole file is checked before any line is solved."""
    played = game_argument(game)
    check_game(played)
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
    """Every move of a position, as an agent sees it.

    With `tree`, the result has the top of the game tree too. `svg` saves that as a picture.
    """
    with_tree, path = tree or svg is not None, None if svg is None else path_argument("svg", svg)
    if path:
        check_export(path, _SVG_LINE)
    start, limits = checked_position(game, position), limits_argument(max_nodes)
    if start.outcome:
        raise InputError("position: the game is over, so there is no move to analyze.")
    entrant = agent_argument(agent, played := game_of(start))
    is_long = played.rules.longest(state_of(start)) > 36 and not played.rules.has_book
    if entrant.spec.searches_to_the_end and is_long:
        notify("Searching to the end, which may be out of reach. --agent minimax:depth=3 is quick.")
    with keeping_global_generators():
        scorer = entrant.spec.scorer(played, limits) if with_tree else None
        if with_tree and not scorer:
            raise InputError(f"{entrant.name} shows no tree. Use a minimax or greedy agent.")
        with entrant.started(played, limits) as built:
            found = analyze_with(entrant.name, built, start, scorer)
    if path and found.tree:
        with open_for_export(path, _SVG_LINE) as file:
            file.write(tree_svg.render(found.tree))
    return found
