"""The standings of games that were played elsewhere, and read from a file of results."""

import unicodedata
from array import array
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

import numpy as np

from arena.core.errors import InputError, quote
from arena.core.messages import counted, listed
from arena.core.record import FIRST_MOVERS_HALVES
from arena.interchange.results import ReportedGame
from arena.results.comparison import EloComparison
from arena.results.repeats import warnings_of_repeats
from arena.results.standings import Collect, Standings
from arena.results.tabulation import NO_MOVES, Crosstable, GameColumns, tabulate
from arena.stats.estimate import Anchor
from arena.stats.samples import Outcomes

MOST_AGENTS = 2000
UNKNOWN_START = 0
"""The opening number that a game is given if the file does not say how the game began."""


@dataclass(frozen=True)
class FileSummary(Standings):
    """The standings, ratings and warnings that `arena rate` prints for a file of game results."""

    source: str
    warnings: list[str]

    def to_json(self, collect: Collect = list) -> dict[str, Any]:
        return super().to_json(collect) | {"warnings": self.warnings}


class FileGames:
    """The games of a file that can be rated, kept as six numbers each."""

    def __init__(self, source: str, games: Iterable[ReportedGame]) -> None:
        """Read all the games. `source` is the file's name, for messages."""
        self._source, self._rows = source, array("q")
        self._players: dict[str, int] = {}
        self._warnings = self._read(games)
        self.names = sorted(self._players)
        if not self.names:
            nothing = f"{source}: there is no finished game between two players. Add some."
            raise InputError(" ".join([nothing, *self._warnings]))
        if len(self.names) > MOST_AGENTS:
            raise InputError(
                f"{source}: there are {len(self.names):,} players, and the limit is "
                f"{MOST_AGENTS:,}. Keep the games of fewer."
            )

    def summarise(self, anchor: Anchor | None = None) -> FileSummary:
        """Tabulate the games and rate their players."""
        crosstable = self._tabulate()
        comparison = EloComparison(crosstable, anchor)
        warnings = [*self._warnings, *_look_alikes(self._players), *_byes(self._players)]
        warnings += [*comparison.warnings(), *_repeats(crosstable)]
        return FileSummary(crosstable, comparison, self._source, warnings)

    def _read(self, games: Iterable[ReportedGame]) -> list[str]:
        """Keep the games that can be rated, and return warnings that name the games left out."""
        players = self._players
        starts: dict[str | None, int] = {None: UNKNOWN_START}
        unfinished, forfeited, alone, nameless = (list[str]() for _ in range(4))
        for game in games:
            if game.result is None:
                (forfeited if game.forfeit else unfinished).append(_named(game))
            elif "?" in (game.first, game.second):
                nameless.append(_named(game))
            elif game.first == game.second:
                alone.append(_named(game))
            else:
                row = [
                    players.setdefault(game.first, len(players)),
                    players.setdefault(game.second, len(players)),
                    FIRST_MOVERS_HALVES[game.result],
                    game.forfeit,
                    starts.setdefault(game.start, len(starts)),
                    NO_MOVES if game.moves is None else hash((game.start, game.moves)),
                ]
                self._rows.fromlist(row)
        return [
            f"Left out {counted(len(left), noun)}{why}: {listed(left)}."
            for left, noun, why in (
                (unfinished, "unfinished game", ""),
                (forfeited, "double forfeit", ""),
                (alone, "game", " with the same name on both sides"),
                (nameless, "game", " with an unknown player"),
            )
            if left
        ]

    def _tabulate(self) -> Crosstable:
        columns = np.asarray(self._rows).reshape(-1, 6).T
        first, second, half_points, is_forfeit, start, fingerprint = columns
        # The players are numbered again by name. A match's agent is the one that sorts first.
        rank = np.argsort([self._players[name] for name in self.names])
        first, second = rank[first], rank[second]
        keys = np.minimum(first, second) * len(self.names) + np.maximum(first, second)
        keys, match = np.unique(keys, return_inverse=True)
        met = np.column_stack(np.divmod(keys, len(self.names)))
        outcomes = Outcomes(match, (first > second).astype(np.int8), half_points.astype(np.int8))
        # A few odd starting positions among ordinary games are not a book of openings.
        has_openings = 2 * np.count_nonzero(start != UNKNOWN_START) >= len(start)
        games = GameColumns(outcomes, is_forfeit != 0, fingerprint, start if has_openings else None)
        return tabulate(self.names, met, games)


def _repeats(crosstable: Crosstable) -> list[str]:
    """Return warnings of matches that consist mostly of repeated games."""
    matches = crosstable.matches
    is_replayed = (matches.games >= 4 * matches.size) & (matches.distinct_games <= 2 * matches.size)
    repeated = (matches.identical | crosstable.counted_once | is_replayed).nonzero()[0]

    def consequence(match: int) -> str:
        so = "there is no interval" if matches.identical[match] else "the Elo counts each once"
        return f". So {so}."

    rest = 'With --json, each pairing has its "distinct_games".'
    return warnings_of_repeats(crosstable, repeated.tolist(), consequence, rest)


def _look_alikes(names: Iterable[str]) -> list[str]:
    """Return warnings of names that may be different spellings of one player's name."""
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
    """Return warnings of players called Bye. They are still rated, as it is also a surname."""
    return [
        f"{quote(name)} is rated as a player. If it stands for no opponent, remove its games."
        for name in names
        if name.strip("-*()[] ").lower() == "bye"
    ]


def _named(game: ReportedGame) -> str:
    return f"{game.first} against {game.second} (line {game.line})"
