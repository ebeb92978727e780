"""The `heuristic` option, which greedy and minimax agents share."""

from typing import Any

from arena.core.errors import quote, suggest
from arena.core.game import Game
from arena.core.options import OptionError, loosely
from arena.games import GAMES

HELP = "how to guess at unfinished positions; by default, the game's best"


def resolve_heuristic(name: str | None, game: Game[Any]) -> str:
    """The game's own spelling of the heuristic's name."""
    known = game.heuristic_names()
    if name is None:
        return known[0]
    for candidate in known:
        if loosely(candidate) == loosely(name):
            return candidate
    owners = [each.name for each in GAMES if loosely(name) in map(loosely, each.heuristics)]
    problem = f"unknown heuristic {quote(name)}."
    if owners:
        problem = f"the heuristic {quote(name)} is for {' and '.join(owners)}, not {game.name}."
    raise OptionError("heuristic", f"{problem} {suggest(name, known)}")
