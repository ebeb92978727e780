"""The web pages about a tournament: its standings, its list of games, and each game's replay."""

import math
from dataclasses import fields, replace
from typing import Any

from flask import Blueprint, abort, redirect, render_template, request, url_for
from flask.typing import ResponseReturnValue

from arena.analysis.annotate import JudgedGame
from arena.api.explaining import GameJudge, judge_run
from arena.api.watching import Snapshot
from arena.core.errors import OutOfReachError, quote, suggest
from arena.core.game import Game
from arena.core.position import line_to
from arena.core.record import PlayedGame, Termination
from arena.results.game_index import BLUNDERS, RESULTS, GameFilter
from arena.tournament.replays import blunder_of, replay_of
from arena.views.boards import look_of
from arena.views.html.render import render
from arena.views.run import Addresses, run_document
from arena.web.site import site

screens = Blueprint("runs", __name__)
GAMES_ON_A_PAGE = 50
_VALUE_AS_NUMBER = {"win": 1, "draw": 0, "loss": -1}


@screens.get("/")
def overview() -> ResponseReturnValue:
    """Show the run's report, the game that the command line named, or else a page of links."""
    if site().offered.given:
        return redirect(url_for("play.play"))
    if site().run is None:
        return render_template("home.html", games=site().offered.games)
    snapshot = site().snapshot()
    return render_template("overview.html", version=snapshot.version, content=_report(snapshot))


@screens.get("/api/overview")
def newer_overview() -> dict[str, Any]:
    """Return as JSON the run's latest report, unless the browser already has that version of it."""
    snapshot = site().snapshot()
    is_new = snapshot.version != request.args.get("version")
    html = _report(snapshot) if is_new else None
    return {"version": snapshot.version, "html": html, "trouble": site().watched().trouble}


@screens.get("/games")
def games() -> ResponseReturnValue:
    """Show one page of the games that pass the query's filters."""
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
    wanted = GameFilter(**{each.name: query.get(each.name, "") for each in fields(GameFilter)})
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
    """Show the replay of the game whose id starts with `game_id`."""
    played, rules = _find(game_id), site().offered.game_of_run()
    last = played.record.last_position(rules)
    setup = {
        "game": site().snapshot().summary.plan.game,
        "start": played.record.start,
        "look": look_of(rules.layout),
        "to_move": None if last.outcome else last.player,
    }
    return render_template("game.html", played=played, replay=replay_of(rules, played), setup=setup)


@screens.post("/api/games/<game_id>/truth")
def truth(game_id: str) -> dict[str, Any]:
    """Judge each move of one game, and send the true values and the blunders."""
    played, rules = _find(game_id), site().offered.game_of_run()
    judged = site().call_remotely(GameJudge(rules, site().watched().folder), played)
    return _truth_json(rules, judged)


@screens.post("/api/judge")
def judge() -> dict[str, Any]:
    """Judge every move of the run, so that its games can be filtered by blunder."""
    run = site().watched()
    try:
        site().call_remotely(judge_run, run.folder)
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


def _report(snapshot: Snapshot) -> str:
    def pairing_link(agent: str, opponent: str) -> str:
        return url_for("runs.games", agent=agent, opponent=opponent)

    forfeited = [each.game_id for each in snapshot.summary.forfeits]
    games = {game_id: url_for("runs.game", game_id=game_id) for game_id in forfeited}
    return render(run_document(snapshot.summary, addresses=Addresses(games=games)), pairing_link)


def _truth_json(game: Game, judged: JudgedGame) -> dict[str, Any]:
    """Return the true value of each position of a game, and its blunders, to show in a replay.

    A value is 1, 0 or -1 from the first player's side, or None if it is not known.
    """
    line = line_to(judged.played.record.last_position(game))
    values: list[int | None] = [None] * len(line)
    for move in judged.moves:
        for ply, value in ((move.ply - 1, move.value), (move.ply, move.value_after)):
            if value:
                values[ply] = _VALUE_AS_NUMBER[value] * (-1 if move.player else 1)
    blunders = [blunder_of(line[m.ply - 1], m.ply, m.better) for m in judged.moves if m.is_blunder]
    unjudged = sum(move.is_blunder is None for move in judged.moves)
    note = f"The true value is out of reach for {unjudged} of the {len(judged.moves)} moves."
    return {"values": values, "blunders": blunders, "remark": note if unjudged else ""}
