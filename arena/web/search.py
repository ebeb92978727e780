"""The web page that steps through alpha-beta.

The browser is sent every step at once, and only has to show them.
"""

from typing import Any

from flask import Blueprint, redirect, render_template, request, url_for
from flask.typing import ResponseReturnValue

from arena.api.analysis import search_steps_json
from arena.core.errors import ArenaError
from arena.core.game import Game
from arena.core.weighted import features_of
from arena.games.tree import EXAMPLE
from arena.web.site import site

screens = Blueprint("search", __name__)
TREE = "tree:leaves="


@screens.get("/search")
def search() -> ResponseReturnValue:
    """Show a search to step through. After bad input, the forms still hold what was typed."""
    if "leaves" in request.args:
        return redirect(url_for(".search", game=TREE + " ".join(request.args["leaves"].split())))
    keys = ("game", "start", "position", "depth", "heuristic")
    query = {key: request.args.get(key, "").strip() for key in keys}
    query["game"] = query["game"] or TREE + EXAMPLE
    games = {TREE + EXAMPLE: site().game(TREE + EXAMPLE), **site().offered.games}
    shown: dict[str, Any] = {"error": "", "found": None}
    try:
        game = games[query["game"]] = site().game(query["game"])
        question = site().position(query), query["depth"] or None, query["heuristic"] or None
        found = site().call_remotely(search_steps_json, question)
        query |= {"depth": str(found["depth"]), "heuristic": found["heuristic"]}
        shown |= {"found": found, "game": game}
    except ArenaError as error:
        shown["error"] = str(error)
    page = render_template(
        "search.html",
        query=query,
        offered=site().offered.games,
        leaves=query["game"].partition(TREE)[2] or EXAMPLE,
        heuristics={spec: _heuristics(game) for spec, game in games.items()},
        **shown,
    )
    return page, 400 if shown["error"] else 200


def _heuristics(game: Game) -> list[str]:
    """Return the names of a game's heuristics, for the page's menu.

    One that needs weights from the user is left out, as without them it scores every position 0.
    """
    return [name for name in game.heuristic_names() if not features_of(game, name)]
