"""Ending a command with the one that the user is likely to want next, ready to paste.

The advice goes to standard error, so that results stay clean, and is left out with `--json`.
"""

from collections.abc import Sequence
from itertools import count, islice
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from arena.core.messages import notify, shell_word

if TYPE_CHECKING:
    from arena.core.game import Game
    from arena.results.summary import Summary

TYPED = "arena.typed"
"""The key in click's `Context.meta` for the words that the user typed after `arena`."""
USUAL_GAMES = 100


def suggest_command(purpose: str, *words: object) -> None:
    """Print what a command would be for, such as "To see why", and then `arena` with `words`."""
    if click.get_current_context().params.get("as_json"):
        return
    from arena.core.secrets import Secrets

    texts = [str(word) for word in words]
    # People paste their terminal's output, so a key that was typed is not repeated in it.
    hidden = Secrets(texts).hide(texts)
    notify(f"\n{purpose}:\n    arena {' '.join(map(shell_word, hidden))}")


def same_command(flag: str, value: object) -> list[str]:
    """Return the words of the running command, with `flag` set to `value`."""
    typed: Sequence[str] = click.get_current_context().meta[TYPED]
    end = typed.index("--") if "--" in typed else len(typed)  # No flag may follow a `--`.
    others = [
        word
        for before, word in zip(["", *typed], typed[:end], strict=False)
        if flag not in (before, word.partition("=")[0])
    ]
    return [*others, flag, str(value), *typed[end:]]


def given_flags(*flags: str) -> list[str]:
    """Return those of `flags` that the running command was given, each followed by its value."""
    parameters = click.get_current_context().params
    values = {flag: parameters[flag.lstrip("-").replace("-", "_")] for flag in flags}
    return [str(word) for pair in values.items() if pair[1] is not None for word in pair]


def after_match(summary: "Summary", game: "Game[Any]", out: str | None, has_openings: bool) -> None:
    """Suggest a better match if this one could show little, and otherwise a look at its games."""
    stored = "" if out else "Nothing was stored. "
    lead = summary.comparison.lead(*summary.plan.matches[0])
    is_clean = not (summary.forfeits or summary.void)
    if is_clean and summary.repeated_matches and not has_openings:
        plies = _plies_for_variety(game)
        purpose = f"Every game began from the start. To begin each with {plies} random moves"
        suggest_command(stored + purpose, *same_command("--openings", plies))
    elif is_clean and summary.games < USUAL_GAMES and lead.is_vague():
        suggest_command(f"{stored}To play more games", *same_command("--games", USUAL_GAMES))
    elif out:
        after_stored_run(summary, out)
    else:
        kept = "the agents' output and tracebacks"
        if not summary.forfeits:
            kept = "the games, so that `arena explain` can say why any were lost"
        suggest_command(f"{stored}To keep {kept}", *same_command("--out", _unused_folder()))


def after_stored_run(summary: "Summary", folder: str | Path) -> None:
    """Suggest how to look into a stored run. One with void games must first be put right."""
    if summary.void:
        return
    has_losses = any(tally.losses > tally.forfeits for tally in summary.tallies.values())
    if has_losses and not (summary.marks or summary.plan.sprt or summary.plan.tuning):
        suggest_command("To find the move that lost each game", "explain", folder)
    else:
        suggest_serving(folder)


def suggest_serving(folder: str | Path) -> None:
    """Suggest opening a stored run in a browser."""
    suggest_command("To see the results and replay the games in a browser", "serve", folder)


def suggest_other_moves(played: str, game: str, *position: str) -> None:
    """Suggest analysing the position in which an agent threw a game away with the move `played`."""
    purpose = f"To see what it could have played in place of {played}"
    suggest_command(purpose, "analyze", game, *position)


def _plies_for_variety(game: "Game[Any]") -> int:
    """Return 4 if it takes that many random moves to give a usual match enough openings, else 2."""
    from arena.tournament.openings import random_openings

    def gives_enough(plies: int) -> bool:
        pairs = USUAL_GAMES // 2
        return len([*islice(random_openings(game, plies, seed=0), pairs)]) == pairs

    return next(filter(gives_enough, (2, 4)), 2)


def _unused_folder() -> str:
    names = (f"reports/match-{number}" for number in count(1))
    return next(name for name in names if not Path(name).exists())
