"""Tuning an agent's numeric options."""

from collections.abc import Mapping
from typing import Any

from arena.api.arguments import PathLike, path_argument
from arena.api.runs import start, summarise, tournament_config
from arena.core.errors import UnfinishedError
from arena.results.tuning import Tuning


def tune(
    config: PathLike | Mapping[str, Any],
    out: PathLike | None = None,
    *,
    workers: int | None = None,
    seed: int | None = None,
) -> Tuning:
    """Do what a tournament's `tune` asks, and play the result against the starting agent.

    With `out`, the games, the report and `tuned.yaml` are kept in that folder, and only the games
    that it lacks are played. `workers` defaults to the number of cores, and changes no result.
    """
    folder = None if out is None else path_argument("out", out)
    with start(tournament_config(config, seed).for_tuning(folder), folder, workers) as started:
        summary = summarise(started)
    if not summary.tuning:
        agent, cause, _ = summary.void[0]
        raise UnfinishedError(
            f"The tuning cannot go on, as games of {agent} are void: {cause.rstrip('.')}. "
            "Run the same command again to play them."
        )
    return summary.tuning
