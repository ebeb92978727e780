"""What `arena check` prints."""

from collections.abc import Mapping

from arena.core.words import counted
from arena.store.plan import Plan
from arena.views.labels import cut_names
from arena.views.layout import paragraph


def render(
    plan: Plan, to_play: int, errors: Mapping[str, str | None], remarks: Mapping[str, str]
) -> str:
    short = cut_names(errors, 70)

    def verdict(name: str) -> str:
        if errors[name]:
            return f"FAILED  {name}: {errors[name]}"
        return f"ok      {short[name]}" + (f": {remarks[name]}" if remarks[name] else "")

    agents = (paragraph(verdict(name), " " * 8) for name in errors)
    pairings = len(plan.matches) + plan.matches_to_come
    size = (
        f"{plan.game}: {counted(pairings, 'pairing')} of {2 * plan.pairs:,} games each. "
        f"Of these {plan.foreseen_games:,} games, {to_play:,} are still to play."
    )
    if plan.sprt:
        size += " The SPRT may stop sooner."
    if plan.bracket:
        size += " A tied match plays more."
    return "\n".join([*agents, "", paragraph(size)])
