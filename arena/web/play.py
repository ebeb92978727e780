"""The web pages for playing against an agent and for analysing a position.

The browser keeps the game so far, and sends it with each request. The server only answers.
"""

from typing import Any

from flask import Blueprint, render_template, request

from arena.analysis.analyze import Opponent, Thought
from arena.core.board import board_for_scripts
from arena.core.errors import InputError, RulesError
from arena.core.game import Game
from arena.core.position import (
    Position,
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
from arena.web.site import site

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
        agent = query.get("agent", "").strip() or shown["agents"][0]
        offered.agent(agent, game)
        shown["setup"] = {
            "game": query.get("game", "").strip() or next(iter(offered.games)),
            "agent": agent,
            "seat": None if analysing else int(query.get("seat") == "second"),
            "look": look_of(game.layout),
            "position": _position_json(site().position(query)),
        }
    except (InputError, RulesError) as error:
        shown["error"] = str(error)
    page = render_template("play.html", analysing=analysing, games=offered.games, **shown)
    return page, 400 if shown["error"] else 200


@screens.post("/api/position")
def position() -> dict[str, Any]:
    """Return as JSON the position in the request, after playing its `move` if it has one."""
    found = site().position(request.form)
    return _position_json(found.play(request.form["move"]) if "move" in request.form else found)


@screens.post("/api/think")
def think() -> dict[str, Any]:
    """Return as JSON an agent's move in the request's position, and its score for each move."""
    found, offered = site().position(request.form), site().offered
    if found.outcome:
        raise InputError("The game is over, so there is no move to find.")
    named = offered.agent(request.form.get("agent", ""), game := game_of(found))
    thought = site().call_remotely(Opponent(named.spec, game, offered.limits), found)
    return _thought_json(named.name, thought, game)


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
            {"move": move, "cells": layout.cells_of(state, move) if layout else []}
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


def _thought_json(agent: str, thought: Thought, game: Game) -> dict[str, Any]:
    scores = thought.scores
    return {
        "agent": agent,
        **thought.decision._asdict(),
        "seconds": thought.seconds,
        "printed": thought.printed,
        "best": scores.best if scores else [thought.decision.move],
        "line": scores.line if scores else [],
        "rows": [row[:3] for row in scores_table(scores, game).rows] if scores else [],
    }
