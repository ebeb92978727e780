"""Playing a few games through the referee in this process, without a tournament around them."""

import contextlib

from arena.agents.launch import launch
from arena.config.tournaments import read_config
from arena.core.position import read_position
from arena.referee import play_game


@contextlib.contextmanager
def launched(game, agent, **keys):
    """Start one agent as a config with these `keys` would."""
    config = read_config({"game": game, "agents": [agent, "mcts"], **keys}, {})
    with launch(config.agents[0].spec, config.game, config.limits) as running:
        yield running


def play(game, agent, opponent="random", *, games=2, opening="", logs=None, **keys):
    """Return the records of games in which `agent` is first, then second, and so on.

    What the agent printed in each game is appended to the list `logs`.
    """
    config = read_config({"game": game, "agents": [agent, opponent], **keys}, {})
    specs, limits = [each.spec for each in config.agents], config.limits
    clocks = [limits.timed_by(spec.time).clock for spec in specs]
    start, records = read_position(config.game, opening), []
    with (
        launch(specs[0], config.game, limits) as one,
        launch(specs[1], config.game, limits) as other,
    ):
        for number in range(games):
            step = -1 if number % 2 else 1
            seeds = 2 * number, 2 * number + 1
            records.append(play_game(start, [one, other][::step], seeds, limits, clocks[::step]))
            if logs is not None:
                logs.append(one.take_log().output)
    return records


def endings(records):
    """Return the termination of each game."""
    return [each.termination for each in records]
