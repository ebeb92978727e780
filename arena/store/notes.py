"""Reading the notes that earlier releases stored, without what they claimed and had not proved."""

from typing import Any

from arena.store.plan import LASTING, REPLAYS

_BOUNDED = "The search was bounded"
"""It ended the explanation of a loss whose losing move, or better moves, were only a guess."""
_PARTLY_JUDGED = "of its answers could be judged"
"""The only record of unjudged answers in an inspection that has no count of them."""


def upgraded(notes: dict[str, Any]) -> dict[str, Any]:
    """The notes as this release means them. The store itself is not changed."""
    kept = {name: note for name, note in notes.items() if not _hides_unjudged(name, note)}
    if REPLAYS in kept:
        kept[REPLAYS] = [_upgraded_replay(each) for each in kept[REPLAYS]]
    return kept


def _hides_unjudged(name: str, note: Any) -> bool:
    """Such an inspection would earn marks for answers that nobody judged."""
    return (
        name.startswith(f"{LASTING}inspection")
        and "unjudged" not in note
        and _PARTLY_JUDGED in " ".join(note.get("examined", "").split())
    )


def _upgraded_replay(replay: dict[str, Any]) -> dict[str, Any]:
    if _BOUNDED in replay.get("explanation", ""):
        guesses = ("ply", "explanation", "blunders")
        command = f"arena explain DIR --game {replay['id']}"
        note = f"Not judged: the move that lost this game was not proved. Try: {command}"
        return {key: value for key, value in replay.items() if key not in guesses} | {"note": note}
    if replay.get("ply") and "blunders" not in replay:  # Format 1 kept no better moves.
        return replay | {"blunders": [{"ply": replay["ply"], "better": [], "cells": []}]}
    return replay
