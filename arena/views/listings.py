"""What `arena list` and `arena check` print: the games and agents on offer, and a run's plan."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

from arena.core.messages import counted
from arena.core.options import spell
from arena.store.plan import Plan
from arena.views.conventions import convention_blocks
from arena.views.document import Document, Item, ItemList, Paragraph, Section
from arena.views.labels import short_names

NAME_WIDTH = 18


def catalogue_document(catalogue: Mapping[str, list[dict[str, Any]]]) -> Document:
    """List the games, agents and heuristics, each followed by its options or features."""
    entries: dict[str, list[tuple[str, str]]] = {"Games": [], "Agents": [], "Heuristics": []}
    for title in ("Games", "Agents"):
        for kind in catalogue[title.lower()]:
            entries[title].append((f"  {kind['name']}", kind["description"]))
            entries[title] += ((f"    {o['name']}", describe_option(o)) for o in kind["options"])
    heuristics = entries["Heuristics"]
    heuristics.append(("  zero", "For every game: each unfinished position scores 0."))
    for each in catalogue["heuristics"]:
        if each["name"] != "zero":
            role = "The default for" if each["default"] else "For"
            heuristics.append(
                (f"  {each['name']}", f"{role} {each['game']}. {each['description']}")
            )
            heuristics += ((f"    {f['name']}", f["description"]) for f in each["features"])

    def aligned(pairs: list[tuple[str, str]]) -> ItemList:
        items = [Item(f"{name:{NAME_WIDTH - 1}} {description}") for name, description in pairs]
        return ItemList(items, NAME_WIDTH)

    return Document([Section(title, [aligned(pairs)]) for title, pairs in entries.items()])


def describe_option(option: Mapping[str, Any]) -> str:
    """Describe one option of a game or an agent for `arena list`, with its values and default."""
    default = "" if option["default"] is None else f"; default {spell(option['default'])}"
    required = "; required" if option["required"] else ""
    return f"{option['description']} ({option['values']}{default}{required})"


def check_document(
    plan: Plan,
    errors: Mapping[str, str | None],
    remarks: Mapping[str, str],
    game_remark: str,
    size: str,
) -> Document:
    """Say whether each agent works, and how many games the tournament has still to play.

    `game_remark` is any remark on a user's game, such as whether it was compiled. `size` is what
    `games_left` says of the tournament.
    """
    items, short = [], short_names(errors, 70)
    if game_remark:
        items.append(Item(f"{plan.game}: {game_remark}", "ok", "good"))
    for name, error in errors.items():
        if error:
            items.append(Item(f"{name}: {error}", "FAILED", "bad"))
        else:
            remark = f": {remarks[name]}" if remarks[name] else ""
            items.append(Item(short[name] + remark, "ok", "good"))
    for name, doubt in plan.unrecognised.items():
        items.append(Item(f"{name} is unrecognised: {doubt}", "?", "neutral"))
    called = convention_blocks(plan.conventions)
    return Document([ItemList(items, indent=8), *called, Paragraph(size)])


def games_left(plan: Plan, to_play: int, folder: Path, has_run: bool) -> str:
    """Say how many games a tournament has, and how many of them its run folder lacks."""
    pairings = len(plan.matches) + plan.matches_to_come
    size = f"{counted(pairings, 'pairing')} of {2 * plan.pairs:,} games each"
    if plan.league:
        size = f"a league of {plan.foreseen_games:,} games"
    said = [f"{plan.game}: {size}."]
    if plan.sprt and has_run and not to_play:
        return f"{said[0]} The SPRT in {folder} has already ended, so no game is left to play."
    said.append(f"Of these {plan.foreseen_games:,} games, {to_play:,} are still to play.")
    if plan.sprt:
        said.append("The SPRT may stop sooner.")
    if plan.bracket:
        said.append("A tied match plays more.")
    if has_run:
        said.append(f"That goes by the run in {folder}.")
    else:
        said.append(
            f"There is no run in {folder}. If you stored one elsewhere, name it with --out."
        )
    return " ".join(said)
