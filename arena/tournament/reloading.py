"""Making an agent again from what a stored run says of it."""

from dataclasses import replace
from pathlib import Path

from arena.config.agents import Entrant, read_one_agent
from arena.config.built_in import read_built_in_agent
from arena.config.node import from_python
from arena.core.errors import InputError
from arena.core.game import Game
from arena.core.source import Place
from arena.store.plan import Participant


def reload_agent(stored: Participant, game: Game) -> Entrant:
    """The agent that played. One whose files have changed is refused, and nothing is run here."""
    if stored.written:
        place = Place(Path(stored.folder, stored.name.replace("/", "_")))
        entrant = read_one_agent(from_python({**stored.written, "name": stored.name}, place), game)
        if stored.definition not in entrant.spec.definitions():
            raise InputError(
                "its files or its keys have changed since this run. Run the tournament again, or "
                "give it as it is now with --agent."
            )
        return entrant
    try:
        return replace(
            read_built_in_agent(from_python(stored.spec, Place()), game), name=stored.name
        )
    except InputError:
        raise InputError(
            "the folder does not say where its code is. Run the tournament again, which replays "
            "nothing. A function is kept only in the results of the call that it was given to."
        ) from None
