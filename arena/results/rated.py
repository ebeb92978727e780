"""The tables for games that were played elsewhere."""

import unicodedata
from collections import defaultdict
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import Any

from arena.core.errors import InputError, quote
from arena.core.words import counted, listed
from arena.interchange.results import Reported
from arena.results.reported import ReportedGames
from arena.results.scoreboard import Collect, Scoreboard
from arena.results.strengths import Strengths
from arena.stats.estimate import Anchor
from arena.stats.samples import Flags

MOST_WARNINGS_OF_REPEATS = 10
MOST_AGENTS = 2000


@dataclass(frozen=True)
class Rated(Scoreboard):
    source: str
    warnings: list[str]

    def document(self, collect: Collect = list) -> dict[str, Any]:
        return super().document(collect) | {"warnings": self.warnings}


def rate_games(
    source: str,
    games: Iterable[Reported],
    anchor_among: Callable[[list[str]], Anchor | None] = lambda _: None,
) -> Rated:
    finished = ReportedGames()
    unfinished, forfeited, alone, nameless = (list[str]() for _ in range(4))
    for game in games:
        if game.result is None:
            (forfeited if game.forfeit else unfinished).append(_named(game))
        elif "?" in (game.first, game.second):
            nameless.append(_named(game))
        elif game.first == game.second:
            alone.append(_named(game))
        else:
            finished.add(game, game.result)
    warnings = [
        f"Left out {counted(len(left), noun)}{why}: {listed(left)}."
        for left, noun, why in (
            (unfinished, "unfinished game", ""),
            (forfeited, "double forfeit", ""),
            (alone, "game", " with the same name on both sides"),
            (nameless, "game", " with an unknown player"),
        )
        if left
    ]
    if not (players := len(finished.players)):
        nothing = f"{source}: there is no finished game between two players. Add some."
        raise InputError(" ".join([nothing, *warnings]))
    if players > MOST_AGENTS:
        raise InputError(
            f"{source}: there are {players:,} players, and the limit is {MOST_AGENTS:,}. "
            "Keep the games of fewer."
        )
    meetings, matches, counted_once = finished.tabulate()
    strengths = Strengths(meetings, matches, anchor_among(meetings.names))
    warnings += [*_look_alikes(finished.players), *_byes(finished.players), *strengths.warnings()]
    board = Scoreboard(meetings, strengths)
    return Rated(meetings, strengths, source, warnings + _repeats(board, counted_once))


def _repeats(board: Scoreboard, counted_once: Flags) -> list[str]:
    matches, warnings = board.strengths.matches, []
    is_replayed = (matches.games >= 4 * matches.size) & (matches.distinct_games <= 2 * matches.size)
    repeated = (matches.identical | counted_once | is_replayed).nonzero()[0]
    for match in repeated[:MOST_WARNINGS_OF_REPEATS]:
        one, other = board.meetings.pair(match)
        games, distinct = board.meetings.row(one)[other].games, int(matches.distinct_games[match])
        so = "there is no interval" if matches.identical[match] else "the Elo counts each once"
        warnings.append(
            f"The {games:,} games between {one} and {other} are repeats of "
            f"{counted(distinct, 'distinct game')}, and repeats are no further evidence. So {so}."
        )
    if more := len(repeated[MOST_WARNINGS_OF_REPEATS:]):
        warnings.append(
            f"The same goes for {counted(more, 'more pairing')}. "
            'With --json, each pairing has its "distinct_games".'
        )
    return warnings


def _look_alikes(names: Iterable[str]) -> list[str]:
    spellings = defaultdict(list)
    for name in names:
        plain = unicodedata.normalize("NFKC", name).casefold().replace(" ", "").rstrip(".")
        spellings[plain].append(quote(name))
    return [
        f"{listed(alike)} are rated as different players. If they are one, spell it one way."
        for alike in spellings.values()
        if len(alike) > 1
    ]


def _byes(names: Iterable[str]) -> list[str]:
    """They stay in, since Bye is also a surname."""
    return [
        f"{quote(name)} is rated as a player. If it stands for no opponent, remove its games."
        for name in names
        if name.strip("-*()[] ").lower() == "bye"
    ]


def _named(game: Reported) -> str:
    return f"{game.first} against {game.second} (line {game.line})"
