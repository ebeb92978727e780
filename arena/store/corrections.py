"""Dropping the games that an earlier release decided wrongly, so that they are played again."""

from collections.abc import Callable, Mapping

from arena.core.record import GameRecord
from arena.store.games import Games
from arena.store.plan import LASTING

REVIEWED = f"{LASTING}reviewed matchups"
"""The note that lists the matchups in which no game is left to review."""


def discard_misjudged(games: Games, tests: Mapping[int, Callable[[GameRecord], bool]]) -> int:
    """Drop the games that fail their matchup's test, and return how many there were.

    A matchup is reviewed once, before this release adds a game to it. So no new game is tested.
    """
    reviewed = set(games.notes().get(REVIEWED, ())) if tests else set()
    if not (due := tests.keys() - reviewed):
        return 0
    query = f"SELECT repeat, opening, {', '.join(GameRecord._fields)} FROM games WHERE matchup = ?"
    misjudged = [
        (matchup, repeat, opening)
        for matchup in due
        for repeat, opening, *fields in games.connection.execute(query, (matchup,))
        if tests[matchup](GameRecord(*fields))
    ]
    games.connection.executemany(
        "DELETE FROM games WHERE (matchup, repeat, opening) = (?, ?, ?)", misjudged
    )
    games.save_note(REVIEWED, sorted(reviewed | due))  # This commits both.
    return len(misjudged)
