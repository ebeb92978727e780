"""`arena play`: a game in the terminal between a person and an agent."""

import secrets
from functools import cache

from arena.agents.launch import launch
from arena.agents.minimax import default_opponent
from arena.api.arguments import agent_argument, game_argument, limits_argument
from arena.core.position import Position
from arena.plugins.validate_game import validate_game
from arena.referee import play_game
from arena.views.play import HELP, Announced, Person, Say, UndoError, render_ending


def play(
    spec: str,
    agent: str | None,
    seat: int,
    trace: bool,
    seed: int | None,
    max_nodes: int | None,
    say: Say,
) -> None:
    """Play one game in the terminal between a person and an agent.

    The person moves first if `seat` is 0, and second if it is 1. With `trace`, the agent's scores
    for its moves are shown.
    """
    game, limits = game_argument(spec), limits_argument(max_nodes)
    validate_game(game)
    opponent = agent_argument(agent or str(default_opponent(game)), game, limits)
    seed = secrets.randbits(32) if seed is None else seed
    adviser = default_opponent(game).for_game(game)  # It starts if a hint is asked for.
    person = Person(cache(lambda: launch(adviser, game, limits)), say)
    position = Position(game, game.usual_start)
    with opponent.launch(game, limits) as running:
        say(f"You are {game.sides[seat]}, against {opponent.name}. {HELP}")
        if words := opponent.spec.convention_in_words:
            say(f"{opponent.name}: {words}")
        if trace and not opponent.spec.gives_scores:
            say(f"{opponent.name} tells Arena no scores, so there is nothing to trace.")
        announced = Announced(running, opponent.name, trace and opponent.spec.gives_scores, say)
        agents = [announced, person] if seat else [person, announced]
        while True:
            try:
                record = play_game(position, agents, (seed, seed))
                return say(render_ending(game, record, seat))
            except UndoError as undo:
                position = undo.position
            except (EOFError, KeyboardInterrupt):
                return say("\nYou left the game.")
