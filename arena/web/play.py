"""The web pages for playing against an agent and for analysing a position.

The browser keeps the game so far, and sends it with each request. The server only answers.
"""

from typing import Any

from flask import Blueprint, render_template, request

from arena.analysis.analyze import Opponent, OpponentScores, Played
from arena.config.validated import NamedSpec
from arena.core.board import board_for_scripts
from arena.core.errors import InputError, RulesError
from arena.core.game import Game
from arena.core.position import (
    Position,
    canonical_move,
    ending_of,
    final_score_of,
    game_of,
    last_cell,
    line_to,
    start_text,
    state_of,
)
from arena.views.analysis.analyze import scores_table
from arena.views.boards import look_of
from arena.web.site import advice_on_waiting, site

screens = Blueprint("play", __name__)


@screens.get("/play", endpoint="play", defaults={"analysing": False})
@screens.get("/analyze", endpoint="analyze", defaults={"analysing": True})
def _board(analysing: bool) -> tuple[str, int]:
    """Show a board to play on. After bad input, the form still holds what was typed."""
    offered, query = site().offered, request.args
    shown: dict[str, Any] = {"agents": [], "error": "", "setup": None}
    try:
        game = site().game(query.get("game", ""))
        shown["agents"] = offered.agent_names(game)
        if not (agent := query.get("agent", "").strip()):
            agent = _first_unpaid(shown["agents"], game) if analysing else shown["agents"][0]
        named = offered.agent(agent, game)
        line, ply = line_to(site().position(query)), query.get("ply", -1, type=int)
        shown["setup"] = {
            "game": query.get("game", "").strip() or next(iter(offered.games)),
            "agent": agent,
            "advice": advice_on_waiting(named.spec),
            "seat": None if analysing else int(query.get("seat") == "second"),
            "look": look_of(game.layout),
            "latest": _position_json(line[-1]),
            "shown": _position_json(line[ply if 0 <= ply < len(line) else -1]),
        }
    except (InputError, RulesError) as error:
        shown["error"] = str(error)
    page = render_template("play.html", analysing=analysing, games=offered.games, **shown)
    return page, 400 if shown["error"] else 200


def _first_unpaid(names: list[str], game: Game) -> str:
    """Return the first of these agents that calls no server.

    The analysis board asks about every position that it shows, so a user must choose to pay.
    """
    offered = site().offered
    return next(name for name in names if not offered.agent(name, game).spec.calls_a_server)


@screens.post("/api/position")
def position() -> dict[str, Any]:
    """Return as JSON the position in the request, after playing its `move` if it has one."""
    found = site().position(request.form)
    return _position_json(found.play(request.form["move"]) if "move" in request.form else found)


@screens.post("/api/think")
def think() -> dict[str, Any]:
    """Return as JSON an agent's move in the request's position."""
    found, named = _position_and_agent()
    opponent = Opponent(named.spec, game_of(found), site().offered.limits)
    thought = site().call_remotely(opponent, found)
    return {
        "agent": named.name,
        **{name: getattr(thought.decision, name) for name in ("move", "nodes", "depth", "score")},
        "seconds": thought.seconds,
        "printed": thought.printed,
        "seed": thought.seed,
    }


@screens.post("/api/scores")
def scores() -> dict[str, Any]:
    """Return as JSON an agent's score for each move in the request's position, if it gives any."""
    found, named = _position_and_agent()
    scorer = OpponentScores(named.spec, game_of(found), site().offered.limits)
    move = request.form.get("move")
    seed = request.form.get("seed", 0, type=int) % 2**32
    played = Played(found, canonical_move(found, move) if move else None, seed)
    scored = site().call_remotely(scorer, played) if named.spec.gives_scores else None
    if scored is None:
        return {"best": [], "line": [], "headings": [], "rows": []}
    table = scores_table(scored, game_of(found))
    return {
        "best": scored.best,
        "line": scored.line,
        # The last column marks the best moves, which the page shows by their colour and weight.
        "headings": [column.title.capitalize() for column in table.columns[:-1]],
        "rows": [row[:-1] for row in table.rows],
    }


def _position_and_agent() -> tuple[Position, NamedSpec]:
    """Return the request's position, which must be in play, and the agent to ask about it."""
    found = site().position(request.form)
    if found.outcome:
        raise InputError("The game is over, so there is no move to find.")
    return found, site().offered.agent(request.form.get("agent", ""), game_of(found))


def _position_json(position: Position) -> dict[str, Any]:
    """Return all that the browser needs to show a position and take clicks on it.

    The page's script, play.js, knows no game's rules.
    """
    game, line, outcome = game_of(position), line_to(position), position.outcome
    layout, state = game.layout, state_of(position)
    return {
        "board": board_for_scripts(position),
        "before": board_for_scripts(line_to(position, 1)[0]),
        "last": last_cell(position),
        "start": start_text(position),
        "moves": position.history,
        "movers": [each.player for each in line[:-1]],
        "player": position.player,
        "sides": game.sides,
        "legal": [
            {
                "move": move,
                "cells": layout.cells_of(state, move) if layout else [],
                "piece": layout.promoted_piece(state, move) if layout else None,
            }
            for move in position.legal_moves()
        ],
        "move_at": _moves_by_cell(position),
        "end": outcome and {"winner": outcome.winner, "cause": ending_of(position)},
        "score": final_score_of(position),
    }


def _moves_by_cell(position: Position) -> dict[str, str]:
    """Map each `row,column` to the move that one click there means, whether or not it is legal."""
    layout = game_of(position).layout
    if layout is None:
        return {}
    return {
        f"{row},{column}": move
        for row, marks in enumerate(position.board)
        for column in range(len(marks))
        if (move := layout.move_at(row, column))
    }
