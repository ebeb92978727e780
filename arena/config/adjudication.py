"""Checking that the rules under `adjudicate` mean something on each agent's scale."""

from collections.abc import Sequence
from typing import Any

from arena.config.agents import Entrant
from arena.config.node import Node
from arena.core.adjudication import Adjudication, Scale
from arena.core.game import Game


def check_scales(
    rules: Adjudication, entrants: Sequence[Entrant], game: Game[Any], written: Node
) -> None:
    """Refuse a rule that an agent's scores would always meet, or never."""
    first_on = {each.spec.score_scale(game): each.name for each in reversed(entrants)}
    if set(first_on) == {Scale.NONE}:
        raise written.error(
            "games are adjudicated by the agents' scores, but none of these agents gives one. "
            'Add one that does, such as minimax or a UCI engine, or remove "adjudicate".'
        )
    draw, resign = rules.draw, rules.resign
    if draw and (name := first_on.get(Scale.FLAT)):
        raise written.error(
            f'{name} scores every unproven position 0, so it always meets the "draw" rule. '
            'Give it a heuristic, or remove "draw".'
        )
    if name := first_on.get(Scale.MEAN_RESULT):
        scale = f"the scores of {name} go from -1 to 1"
        if draw and draw.score >= 1:
            raise written.error(
                f'{scale}, so they are always within the "draw" rule\'s {draw.score:g} of 0. '
                'Use a score below 1, such as 0.05, or remove "draw".'
            )
        if resign and resign.score > 1:
            raise written.error(
                f'{scale}, so they never fall to the "resign" rule\'s {-resign.score:g}. '
                'Use a score of at most 1, such as 0.95, or remove "resign".'
            )
        has_threshold = any(rule and rule.score for rule in (draw, resign))
        if has_threshold and (other := first_on.get(Scale.POINTS)):
            raise written.error(
                f"{scale}, but those of {other} are points, such as centipawns. No one score "
                'means the same on both scales. Remove "adjudicate", or one of the two.'
            )
