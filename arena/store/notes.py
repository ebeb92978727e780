"""Bringing the notes of earlier store formats up to date as they are read.

A note is something that a run worked out with the rules at hand, such as the report's replays.
"""

from string import ascii_lowercase
from typing import Any

from arena.store.plan import LASTING, REPLAYS

_BOUNDED = "The search was bounded"
"""In an old explanation of a loss, these words mean that the losing move was only a guess."""
_PARTLY_JUDGED = "of its answers could be judged"
"""In an agent's exam result from an older Arena, the only sign that some answers went unjudged."""


def upgraded(notes: dict[str, Any]) -> dict[str, Any]:
    """Convert the extra results that an older Arena stored, such as replays, to the current form.

    Any claim that was never proved, such as a guess at the losing move, is left out of what is
    returned. The database itself is not changed.
    """
    kept = {name: note for name, note in notes.items() if not _hides_unjudged(name, note)}
    if REPLAYS in kept:
        kept[REPLAYS] = [_with_layout(_without_guesses(each)) for each in kept[REPLAYS]]
    return kept


def _hides_unjudged(name: str, note: Any) -> bool:
    """Say whether this is an old stored exam result that would give points for unjudged answers."""
    return (
        name.startswith(f"{LASTING}inspection")
        and "unjudged" not in note
        and _PARTLY_JUDGED in " ".join(note.get("examined", "").split())
    )


def _without_guesses(replay: dict[str, Any]) -> dict[str, Any]:
    """Return a game's stored replay, changed so that it shows only blunders that were proved."""
    if _BOUNDED in replay.get("explanation", ""):
        guesses = ("ply", "explanation", "blunders")
        command = f"arena explain DIR --game {replay['id']}"
        note = f"Not judged: the move that lost this game was not proved. Try: {command}"
        return {key: value for key, value in replay.items() if key not in guesses} | {"note": note}
    if replay.get("ply") and "blunders" not in replay:  # Format 1 kept no better moves.
        return replay | {"blunders": [{"ply": replay["ply"], "better": [], "cells": []}]}
    return replay


def _with_layout(replay: dict[str, Any]) -> dict[str, Any]:
    """Return a game's stored replay with labels for its board's rows, columns and cells.

    Databases of formats 1 and 2 kept only the name of the board's style.
    """
    if "layout" in replay:
        return replay
    style, rows = replay["look"], replay["boards"][0].split("\n")
    layout = _old_layout(style, len(rows), len(rows[0])) if style else None
    return {key: value for key, value in replay.items() if key != "look"} | {"layout": layout}


def _old_layout(style: str, height: int, width: int) -> dict[str, Any]:
    """Return the labels of a board of this style and size, as in database formats 1 and 2."""
    letters = ascii_lowercase.replace("i", "") if style == "go" else ascii_lowercase
    columns, rows, cells = [*letters[:width]], [str(n) for n in range(1, height + 1)], {}
    if style in ("chess", "go"):
        rows.reverse()
    elif style == "columns":
        columns, rows = [str(n) for n in range(1, width + 1)], []
    elif style == "checkers":
        dark = [(r, c) for r in range(height) for c in range(width) if (r + c) % 2]
        cells = {f"{row},{column}": str(n) for n, (row, column) in enumerate(dark, 1)}
        columns, rows = [], []
    return {"style": style, "column_labels": columns, "row_labels": rows, "cell_labels": cells}
