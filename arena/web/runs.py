"""A run's standings, its list of games, and one game."""

import math
from dataclasses import fields, replace
from typing import Any

from flask import Blueprint, abort, redirect, render_template, request, url_for
from flask.typing import ResponseReturnValue

from arena.api.judging import GameJudge, RunJudge
from arena.api.watching import Snapshot
from arena.core.errors import OutOfReachError, quote, suggest
from arena.core.record import PlayedGame, Termination
from arena.results.game_index import BLUNDERS, RESULTS, Filter
from arena.tournament.replays import replay_of
from arena.views.html import page
from arena.views.html.looks import look_named
from arena.web.site import site
from arena.web.truth import truth_document

screens = Blueprint("runs", __name__)
GAMES_ON_A_PAGE = 50


@screens.get("/")
def overview() -> str:
    if site().run is None:
        return render_template("home.html", games=site().offered.games)
    return render_template("overview.html", **_sections(site().snapshot()))


@screens.get("/api/overview")
def newer_overview() -> dict[str, Any]:
    """The sections again, if the run has changed since the page's `version`."""
    snapshot = site().snapshot()
    is_new = snapshot.version != request.args.get("version")
    html = render_template("sections.html", **_sections(snapshot)) if is_new else None
    return {"version": snapshot.version, "html": html, "trouble": site().watched().trouble}


@screens.get("/games")
def games() -> ResponseReturnValue:
    snapshot, query = site().snapshot(), request.args
    if game_id := query.get("id", "").strip():
        return redirect(url_for(".game", game_id=_find(game_id).game_id))
    agents = sorted({name for each in snapshot.summary.plan.pairings for name in each.names})
    choices = {
        "agent": agents,
        "opponent": agents,
        "result": RESULTS,
        "termination": [each.value for each in Termination],
        "blunder": BLUNDERS,
    }
    for key, known in choices.items():
        if (value := query.get(key)) and value not in known:
            abort(400, f"There is no {key} {quote(value)}. {suggest(value, known)}")
    wanted = Filter(**{each.name: query.get(each.name, "") for each in fields(Filter)})
    places = snapshot.index.sift(wanted)
    pages = max(1, math.ceil(len(places) / GAMES_ON_A_PAGE))
    number = min(max(query.get("page", 1, int), 1), pages)
    shown = places[(number - 1) * GAMES_ON_A_PAGE :][:GAMES_ON_A_PAGE]
    return render_template(
        "games.html",
        entries=[snapshot.index.entry(place) for place in shown],
        found=len(places),
        page=number,
        pages=pages,
        choices=choices,
        chosen={key: query[key] for key in choices if query.get(key)},
        is_judged=snapshot.index.is_judged,
        unjudged=len(snapshot.index.sift(replace(wanted, blunder="unjudged"))),
        own_rules=snapshot.summary.plan.game_spec.get("source"),
    )


@screens.get("/games/<path:game_id>")
def game(game_id: str) -> str:
    played, rules = _find(game_id), site().offered.game_of_run()
    last = played.record.last_position(rules)
    setup = {
        "game": site().snapshot().summary.plan.game,
        "start": played.record.start,
        "look": look_named(rules.look),
        "to_move": None if last.outcome else last.player,
    }
    return render_template("game.html", played=played, replay=replay_of(rules, played), setup=setup)


@screens.post("/api/games/<game_id>/truth")
def truth(game_id: str) -> dict[str, Any]:
    played, rules = _find(game_id), site().offered.game_of_run()
    return truth_document(rules, site().consult(GameJudge(rules, site().watched().folder), played))


@screens.post("/api/judge")
def judge() -> dict[str, Any]:
    run = site().watched()
    try:
        site().consult(RunJudge(), run.folder)
    except OutOfReachError as error:
        abort(422, f"{error} What is solved is kept. Go on with: arena explain DIR --all-moves")
    run.catch_up()
    return {}


def _find(game_id: str) -> PlayedGame:
    snapshot = site().snapshot()
    places = snapshot.index.starting_with(game_id.strip().lower())
    if len(places) == 0:
        abort(404, f"No game of this run has an id that starts with {quote(game_id)}.")
    if len(places) > 1:
        abort(
            400, f"The ids of {len(places):,} games start with {quote(game_id)}. Give more of it."
        )
    return site().watched().game(snapshot, snapshot.index.entry(places[0]))


def _sections(snapshot: Snapshot) -> dict[str, Any]:
    def pairing_link(agent: str, opponent: str) -> str:
        return url_for("runs.games", agent=agent, opponent=opponent)

    found = {"version": snapshot.version, "pairing_link": pairing_link}
    return page.context(snapshot.summary) | found
