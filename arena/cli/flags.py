"""The flags and arguments that several commands share."""

import contextlib
import re
import sys
from collections.abc import Sequence
from functools import partial
from pathlib import Path
from typing import Any

import click


def _keep_stdout_clean(ctx: click.Context, _flag: click.Parameter, as_json: bool) -> bool:
    """With --json, send whatever a user's code prints to the standard error instead."""
    if as_json:
        ctx.with_resource(contextlib.redirect_stdout(sys.stderr))
    return as_json


def _refuse_unknown_flags(_ctx: click.Context, _name: click.Parameter, words: Sequence[str]) -> Any:
    for word in words:
        if re.match(r"--?[a-np-wyz]", word):  # A position has only x or o after its dashes.
            raise click.NoSuchOption(word)
    return words


# An Othello position can start with a dash, so these commands look for unknown flags themselves.
TAKES_POSITION = {"ignore_unknown_options": True}
position_argument = click.argument("position", nargs=-1, callback=_refuse_unknown_flags)
path_type = click.Path(path_type=Path, readable=False)
json_flag = click.option(
    "--json", "as_json", is_flag=True, callback=_keep_stdout_clean, help="Print the result as JSON."
)
node_limit = partial(click.option, "--max-nodes", type=click.IntRange(min=1), metavar="N")
max_nodes_option = node_limit(
    help="How many positions a search with no depth limit may visit before it gives up. "
    "By default, about a minute's work."
)
watchdog_option = click.option(
    "--watchdog",
    type=click.FloatRange(0, 10**6, min_open=True),
    default=60,
    metavar="SECONDS",
    help="How long your own agent may take over a move. By default, 60.",
)
workers_option = click.option(
    "--workers",
    type=int,
    metavar="N",
    help="How many games to play at once. By default, one per core.",
)
seed_option = click.option(
    "--seed",
    type=int,
    metavar="N",
    help="The seed of all random choices. Another seed gives other games.",
)
out_option = click.option(
    "--out",
    metavar="DIR",
    help="The folder that stores the run. By default, reports/NAME for NAME.yaml.",
)
