"""Reading the description of a game, such as `mnk:rows=4,k=3`, into a `Game`."""

import os
import re
from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from arena.config.node import Node, from_python
from arena.config.sources import is_source
from arena.config.specs import (
    as_mapping,
    as_mapping_without_files,
    find_kind,
    nest_paths,
    options_on_line,
    read_paths,
)
from arena.config.validation import validate
from arena.core.digest import digest
from arena.core.errors import InputError, Place, quote
from arena.core.extras import require
from arena.core.game import Game
from arena.core.registry import Registry
from arena.plugins import BUILT_IN_GAMES
from arena.plugins.validate_game import check_options

GAME_KINDS = Registry[Game[Any]](
    *BUILT_IN_GAMES.paths, "arena.plugins.function_game.game:UsersFunctionGame"
)

_FILE_WITH_OPTIONS = re.compile(r"(?P<file>[^=]+):(?P<options>\s*\w+\s*=.*)")
_TYPED_TREE = re.compile(r"\s*tree\s*:\s*leaves\s*=(?P<leaves>.*)", re.IGNORECASE | re.DOTALL)


def read_game(node: Node) -> Game[Any]:
    """Read a game that is ready to play. If its rules are a user's file, this runs that file."""
    return _loaded(_read_spec(node), node)


def read_built_in_game(node: Node) -> Game[Any]:
    """Read a game that a request to the web app describes, and refuse any that is not built in.

    A web page must not be able to make Arena run a file.
    """
    remedy = "Start the server as: arena serve FILE"
    mapping = as_mapping_without_files(_typed_tree(node) or node, "name", remedy)
    find_kind(mapping, "name", "game", BUILT_IN_GAMES)
    return read_game(mapping)


def names_game_file(node: Node) -> bool:
    """Whether a text names a user's code, perhaps with options, as `kalah.py:seeds=3` does."""
    found = _FILE_WITH_OPTIONS.fullmatch(str(node.value).strip())
    return is_source(replace(node, value=found["file"]) if found else node)


def stored_game_spec(spec: Mapping[str, Any], rules: int) -> Game[Any]:
    """Return the game that a saved tournament played, from the description saved with it.

    `rules` is the hash that the game's definition had then. If it has changed, `InputError` is
    raised. A user's files are read, but none is run until the game is asked for a position.
    """
    source = re.sub(r":\w+$", "", str(spec.get("source", "")))  # A class's name may follow it.
    if source and not os.path.isfile(source):
        raise InputError(
            f"The rules of this run were in {quote(source, 200)}, which is gone. If the file has "
            "moved, run the tournament again from its new place. Its games are kept."
        )
    game = _read_spec(from_python(spec, Place(path="game")))
    if rules != digest(game.definition()):
        raise InputError(f"The rules of {game} have changed since this run. Run it again first.")
    return game


def reload_game(spec: Mapping[str, Any], rules: int) -> Game[Any]:
    """Return the game that a saved tournament played, loaded and ready to play.

    If the rules are in a user's file, that file is run only if it has not changed since.
    """
    return _loaded(stored_game_spec(spec, rules), from_python(spec, Place(path="game")))


def read_edited_game(spec: Mapping[str, Any]) -> Game[Any]:
    """Return a saved tournament's game as its files now define it, loaded and ready to play."""
    return read_game(from_python(spec, Place(path="game")))


def _read_spec(node: Node) -> Game[Any]:
    """Read a game and check its options. A user's files are read, but none of them is run."""
    mapping = _as_mapping(node)
    kind = _find_game_kind(mapping)
    options = nest_paths(read_paths(mapping, kind, ["name"]))
    del options["name"]
    if kind.extra:
        require(kind.extra, kind.name)
    game = validate(replace(mapping, value=options), kind)
    if game.is_user_code:
        game = _as_class_if_named(game)
    with mapping.blamed():
        check_options(game)
    return game


def _as_class_if_named(game: Game[Any]) -> Game[Any]:
    """Return a user's game, as a class if its `source` names one, and else as plain functions."""
    # A built-in game starts sooner without these.
    from arena.plugins.function_game.game import UsersFunctionGame
    from arena.plugins.python_game import PythonGame

    if isinstance(game, UsersFunctionGame) and game.source.attribute:
        return PythonGame(source=game.source, options=game.options, files=game.files)
    return game


def _find_game_kind(mapping: Node) -> type[Game[Any]]:
    """Return the class of game that a mapping names. The error also suggests a user's file."""
    try:
        return find_kind(mapping, "name", "game", GAME_KINDS)
    except InputError:
        named = mapping.find("name")
        if named and os.path.isfile(named.locate_unchecked(file := f"{named.value}.py")):
            problem = f"unknown game {quote(named.value)}. Did you mean {quote(file, 200)}?"
            raise named.error(problem) from None
        raise


def _as_mapping(node: Node) -> Node:
    """Return a game's description as a mapping. A file may have options: `kalah.py:seeds=3`."""
    found = isinstance(node.value, str) and _FILE_WITH_OPTIONS.fullmatch(node.value.strip())
    if not found or not is_source(file := replace(node, value=found["file"])):
        return _typed_tree(node) or as_mapping(node, "name")
    options = options_on_line(node, found["file"], found["options"])
    entries = {**as_mapping(file, "name").entries(), "options": Node(options, node.place)}
    return Node(entries, node.place)


def _typed_tree(node: Node) -> Node | None:
    """Return `tree:leaves=...` as a mapping, or None for any other description.

    The rest of the line is kept whole, as text. If it were split into options, a slip in its
    brackets would be reported as a mistake in some other option.
    """
    found = isinstance(node.value, str) and _TYPED_TREE.fullmatch(node.value)
    if not found:
        return None
    leaves = Node(found["leaves"], node.place.key("leaves"))
    return Node({"name": Node("tree", node.place), "leaves": leaves}, node.place)


def _loaded(game: Game[Any], node: Node) -> Game[Any]:
    """Return the game, after running its rules' file if a user wrote it.

    Doing so now means that a file that fails to load is reported with the config line that names
    it.
    """
    if game.is_user_code:
        with (_as_mapping(node).find("source") or node).blamed():
            hash(game.usual_start)
    return game
