"""Reading the spec of a game."""

import os
from collections.abc import Mapping
from typing import Any

from arena.config.node import Node, from_python
from arena.config.paths import nested, read_paths
from arena.config.sources import is_source
from arena.config.specs import as_python, expand, find_kind
from arena.config.values import build
from arena.core.digest import digest
from arena.core.errors import InputError, quote
from arena.core.game import Game
from arena.core.source import Place
from arena.games import GAMES
from arena.games.extras import require
from arena.plugins.game import PythonGame
from arena.plugins.vetting import check_options

KINDS: tuple[type[Game[Any]], ...] = (*GAMES, PythonGame)


def read_game(node: Node) -> Game[Any]:
    """A game that is ready to play. A user's file has been run, to make the start."""
    return _started(_described(node), node)


def stored_game_spec(spec: Mapping[str, Any], rules: int) -> Game[Any]:
    """The game of a stored run, if its definition still has the digest `rules`.

    A user's files are read, but none is run until the game is asked for a position.
    """
    source = str(spec.get("source", "")).rpartition(":")[0]
    if source and not os.path.isfile(source):
        raise InputError(
            f"The rules of this run were in {quote(source, 200)}, which is gone. If the file has "
            "moved, run the tournament again from its new place. Its games are kept."
        )
    game = _described(from_python(spec, Place(path="game")))
    if rules != digest(game.definition()):
        raise InputError(f"The rules of {game} have changed since this run. Run it again first.")
    return game


def reload_game(spec: Mapping[str, Any], rules: int) -> Game[Any]:
    """The game of a stored run, ready to play. A user's file is run only if it is unchanged."""
    return _started(stored_game_spec(spec, rules), from_python(spec, Place(path="game")))


def _described(node: Node) -> Game[Any]:
    node = _as_mapping(node)
    kind = find_kind(node, "name", "game", KINDS)
    fields = nested(read_paths(node, kind, ["name"]))
    del fields["name"]
    if kind.extra:
        require(kind.extra, kind.name)
    game = build(kind, node, fields)
    with node.blamed():
        check_options(game)
    return game


def _started(game: Game[Any], node: Node) -> Game[Any]:
    """Make the start of a user's game now, so that a file that does not load is blamed."""
    if game.is_outside:
        with (_as_mapping(node).find("source") or node).blamed():
            hash(game.usual_start)
    return game


def _as_mapping(node: Node) -> Node:
    return as_python(node, "name") if is_source(node) else expand(node, "name")
