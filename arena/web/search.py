"""The web page that steps through alpha-beta.

The page comes at once and then asks for its search, so that a slow one can be timed and stopped.
The answer holds every step, and the browser only has to show them.
"""

from typing import Any

from flask import Blueprint, redirect, render_template, request, url_for
from flask.typing import ResponseReturnValue

from arena.api.analysis import search_steps_json
from arena.core.errors import ArenaError
from arena.core.game import Game
from arena.core.position import game_of
from arena.core.weighted import features_of
from arena.games.tree import EXAMPLE
from arena.web.site import site

screens = Blueprint("search", __name__)
TREE = "tree:leaves="


@screens.get("/search")
def search() -> ResponseReturnValue:
    """Show the page for a search. After bad input, the forms still hold what was typed."""
    if "leaves" in request.args:
        return redirect(url_for(".search", game=TREE + " ".join(request.args["leaves"].split())))
    keys = ("game", "start", "position", "depth", "heuristic")
    query = {key: request.args.get(key, "").strip() for key in keys}
    query["game"] = query["game"] or TREE + EXAMPLE
    games = {TREE + EXAMPLE: site().game(TREE + EXAMPLE), **site().offered.games}
    error = ""
    try:
        games[query["game"]] = site().game(query["game"])
        site().position(query)
    except ArenaError as refusal:
        error = str(refusal)
    page = render_template(
        "search.html",
        query=query,
        error=error,
        offered=site().offered.games,
        example=TREE + EXAMPLE,
        leaves=query["game"].partition(TREE)[2] or EXAMPLE,
        heuristics={spec: _heuristics(game) for spec, game in games.items()},
    )
    return page, 400 if error else 200


@screens.post("/api/search")
def steps() -> dict[str, Any]:
    """Make the request's search. Return as JSON its steps, and the HTML in which to show them."""
    root, form = site().position(request.form), request.form
    question = root, form.get("depth") or None, form.get("heuristic") or None
    found = site().call_remotely(search_steps_json, question)
    html = render_template("search_steps.html", found=found, game=game_of(root))
    return {"record": found, "html": html}


def _heuristics(game: Game) -> list[str]:
    """Return the names of a game's heuristics, for the page's menu.

    One that needs weights from the user is left out, as without them it scores every position 0.
    """
    return [name for name in game.heuristic_names() if not features_of(game, name)]
