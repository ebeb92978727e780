"""The commands for trying things out: `play`, `serve` and `list`."""

import os

import click

from arena.cli.flags import json_flag, max_nodes_option
from arena.cli.next_step import suggest_command
from arena.cli.output import print_document, print_json, print_text


@click.command()
@click.argument("game")
@click.argument("agent", required=False)
@click.option(
    "--seat",
    type=click.Choice(["first", "second"], case_sensitive=False),
    default="first",
    help="Whether you move first or second. By default, first.",
)
@click.option("--trace", is_flag=True, help="Show how the agent scores each move.")
@click.option("--seed", type=int, metavar="N", help="Make the agent's choices repeatable.")
@max_nodes_option
def play(
    game: str, agent: str | None, seat: str, trace: bool, seed: int | None, max_nodes: int | None
) -> None:
    """Play against an agent yourself."""
    from arena.api import interactive

    interactive.play(game, agent, int(seat == "second"), trace, seed, max_nodes, print_text)


@click.command()
@click.argument("subject", metavar="[DIR|GAME|CONFIG]", required=False)
@click.option(
    "--port",
    type=click.IntRange(0, 65535),
    metavar="N",
    help="The port to listen on. 0 picks any free one.",
)
@click.option(
    "--agent",
    "agents",
    multiple=True,
    metavar="AGENT",
    help="An agent of your own to play against.",
)
def serve(subject: str | None, port: int | None, agents: tuple[str, ...]) -> None:
    """Explore a run, a game or a search in a browser.

    Give a stored run's folder to replay its games, or a game to play it and step through a search.
    """
    from arena.web import server

    server.serve(subject and os.path.expanduser(subject), port, agents, print_text)


@click.command("list")
@json_flag
def catalogue(as_json: bool) -> None:
    """List the games, agents and heuristics, with their options."""
    from arena.config.catalogue import catalogue
    from arena.views.listings import catalogue_document

    if as_json:
        print_json(catalogue())
    else:
        print_document(catalogue_document(catalogue()))
    suggest_command("To try two of them", "match", "connect-four", "minimax:depth=4", "greedy")
