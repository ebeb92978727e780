"""Asking a user's file for a move without the cost of a run."""

import json
import multiprocessing
import os
from pathlib import Path
from typing import NamedTuple

import arena
from arena.agents.ask import ask
from arena.agents.launch import launch
from arena.agents.python import PythonSpec
from arena.core.agent import ForfeitError, Turn
from arena.core.limits import NO_LIMITS
from arena.core.position import game_of
from arena.core.source import File, FileSource, Options
from arena.plugins.imports import imports_of


class Reply(NamedTuple):
    move: str | None
    """None if the agent forfeited."""
    warnings: list[str]
    interface: str | None
    termination: str | None = None
    detail: str = ""


def python(source, **keys):
    """An entry of `agents`."""
    return {"type": "python", "source": source, **keys}


def run(agent, opponent="random", **keys):
    config = {"game": "tic-tac-toe", "games_per_pair": 2, "agents": [agent, opponent], **keys}
    return arena.run(config, workers=1)


def notebook_of(*cells):
    return json.dumps({"cells": [{"cell_type": "code", "source": each} for each in cells]})


def spec_of(source, position, options=None, tried=True, **keys):
    """The spec that a config would give for `source`, which is `PATH` or `PATH:NAME`."""
    path, _, attribute = source.partition(":")
    place, paths = imports_of(Path(path))
    imports = tuple(map(File.at, sorted(paths)))
    source = FileSource(File.at(Path(path)), attribute or None, imports, place)
    spec = PythonSpec(source=source, options=options and Options(options), **keys)
    spec = spec.for_game(game_of(position))
    if tried and not spec.interface:  # Checking a named interface would only cost a process.
        return spec.with_convention(game_of(position), NO_LIMITS)
    return spec


def launched(source, start, limits=NO_LIMITS, **keys):
    """The agent in a real host process, ready for the game of the position `start`."""
    return launch(spec_of(source, start, **keys), game_of(start), limits)


def reply_of(source, game="tic-tac-toe", moves="", **keys):
    """Load an agent as its host would, and ask it for one move. Raise any error from loading.

    Loading a script takes away its process's keyboard for good, so this is done in a fork.
    """
    position = arena.position(game, moves)
    spec = spec_of(source, position, **keys)
    context = multiprocessing.get_context("fork")
    receiver, sender = context.Pipe(duplex=False)
    process = context.Process(target=_send_reply, args=(spec, position, sender))
    process.start()
    sender.close()
    try:
        assert receiver.poll(90), "the agent did not answer"
        reply = receiver.recv()
    finally:
        process.kill()
        process.join()
    if isinstance(reply, Exception):
        raise reply
    return reply


def kaggle_reply_of(source, moves=""):
    return reply_of(source, "connect-four", moves, interface="kaggle")


def _send_reply(spec, position, sender):
    os.chdir(spec.folder)
    try:
        agent = spec.make_agent(game_of(position), NO_LIMITS)
    except arena.ArenaError as error:
        return sender.send(error)
    about = agent.warnings(), spec.definition().get("interface")
    try:
        agent.begin_game(0)
        decision, _ = ask(agent, position, Turn(0))
    except ForfeitError as forfeit:
        return sender.send(Reply(None, *about, forfeit.termination, forfeit.detail))
    return sender.send(Reply(decision.move, *about))
