"""The web pages about a tournament: its standings, its list of games, and each game's replay."""

import math
from dataclasses import fields, replace
from typing import Any

from flask import Blueprint, abort, redirect, render_template, request, url_for
from flask.typing import ResponseReturnValue

from arena.api.explaining import GameJudge, judge_run
from arena.api.watching import Snapshot, WatchedRun
from arena.core.errors import OutOfReachError, quote, suggest
from arena.core.record import PlayedGame, Termination
from arena.results.game_index import BLUNDERS, RESULTS, GameFilter
from arena.tournament.replays import replay_of
from arena.views.boards import look_of
from arena.views.document import Block, Document, Paragraph, Preformatted
from arena.views.html.render import render
from arena.views.run import Addresses, run_document
from arena.views.run_charts import example_losses
from arena.web.judged_replay import explained_in_report, truth_of
from arena.web.site import site

screens = Blueprint("runs", __name__)
GAMES_ON_A_PAGE = 50


@screens.get("/")
def overview() -> ResponseReturnValue:
    """Show the run's report, the game that the command line named, or else a page of links."""
    if site().offered.given:
        return redirect(url_for("play.play"))
    if site().run is None:
        return render_template("home.html", games=site().offered.games)
    if site().watched().is_opening:
        return render_template("overview.html", version="", content=_preview(site().watched()))
    snapshot = site().snapshot()
    return render_template("overview.html", version=snapshot.version, content=_report(snapshot))


@screens.get("/api/overview")
def newer_overview() -> dict[str, Any]:
    """Return as JSON the run's latest report, unless the browser already has that version of it."""
    if site().watched().is_opening:
        return {"version": "", "html": None, "trouble": ""}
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
    chosen: dict[str, Any] = {key: query[key] for key in choices if query.get(key)}
    if wanted.result in ("win", "loss") and not (wanted.agent or wanted.opponent):
        chosen["result"] = "decisive"
        return redirect(url_for(".games", **chosen))
    places = snapshot.index.sift(wanted)
    pages = max(1, math.ceil(len(places) / GAMES_ON_A_PAGE))
    number = min(max(query.get("page", 1, int), 1), pages)
    shown = places[(number - 1) * GAMES_ON_A_PAGE :][:GAMES_ON_A_PAGE]
    return render_template(
        "games.html",
        entries=[snapshot.index.entry(place, wanted.agent) for place in shown],
        found=len(places),
        page=number,
        pages=pages,
        choices=choices,
        chosen=chosen,
        is_judged=snapshot.index.is_judged,
        unjudged=len(snapshot.index.sift(replace(wanted, blunder="unjudged"))),
        own_rules=snapshot.summary.plan.game_spec.get("source"),
    )


@screens.get("/lost-game")
def lost_game() -> ResponseReturnValue:
    """Go to a game that the query's agent lost, if possible one whose losing move is proved."""
    snapshot, agent = site().snapshot(), request.args.get("agent", "")
    if not agent:
        abort(400, "Say whose lost game to show, as in /lost-game?agent=NAME")
    example = example_losses(snapshot.summary).get(agent)
    if any(each["id"] == example and "blunders" in each for each in snapshot.summary.replays):
        return redirect(url_for(".game", game_id=example))
    lost = GameFilter(agent, result="loss")
    on_the_board = replace(lost, termination=Termination.RULES.value)
    for wanted in (replace(on_the_board, blunder="yes"), on_the_board, lost):
        if len(places := snapshot.index.sift(wanted)):
            break
    else:
        abort(404, f"{quote(agent)} has lost no game in this run.")
    return redirect(url_for(".game", game_id=snapshot.index.entry(places[0]).game_id))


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
    replay = replay_of(rules, played)
    if "blunder" not in request.args:
        replay |= explained_in_report(replay, site().snapshot().summary.replays)
    return render_template("game.html", played=played, replay=replay, setup=setup)


@screens.post("/api/games/<game_id>/truth")
def truth(game_id: str) -> dict[str, Any]:
    """Judge each move of one game, and send the true values and the blunders.

    The field `blunder` asks for a blunder to be shown: one by the "first" player, the "second" or
    "either".
    """
    played, rules = _find(game_id), site().offered.game_to_judge()
    judged = site().call_remotely(GameJudge(rules, site().watched().folder), played)
    depths = site().snapshot().summary.plan.depths
    return truth_of(rules, judged, depths, request.form.get("blunder", ""))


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


def _preview(run: WatchedRun) -> str:
    """Return what the overview shows while a large run is read for the first time."""
    blocks: list[Block] = [
        Paragraph("The run's games are being read. This page will fill in when they have been.")
    ]
    if saved := run.saved_report():
        blocks += (
            Paragraph("Meanwhile, here is its saved report."),
            Preformatted(saved),
        )
    return render(Document(blocks, title=run.plan.game))


def _report(snapshot: Snapshot) -> str:
    def pairing_link(agent: str, opponent: str) -> str:
        return url_for("runs.games", agent=agent, opponent=opponent)

    forfeited = [each.game_id for each in snapshot.summary.forfeits]
    games = {game_id: url_for("runs.game", game_id=game_id) for game_id in forfeited}
    losers = [agent for agent, tally in snapshot.summary.tallies.items() if tally.losses]
    lost_games = {agent: url_for("runs.lost_game", agent=agent) for agent in losers}
    addresses = Addresses(games=games, lost_games=lost_games)
    return render(run_document(snapshot.summary, addresses=addresses), pairing_link)
