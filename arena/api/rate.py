"""`arena.rate`: reads a file of games that were played elsewhere, and returns its standings."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING

from arena.api.arguments import PathLike, argument, path_argument
from arena.config.tournaments import read_anchor
from arena.core.errors import InputError
from arena.core.options import loosely
from arena.core.text import read_text
from arena.interchange.pgn import is_pgn
from arena.interchange.results import Columns
from arena.interchange.results_csv import read_csv
from arena.interchange.results_pgn import read_pgn
from arena.results.file_summary import FileGames, FileSummary

if TYPE_CHECKING:
    from arena.api.results import Ratings

MAX_MEGABYTES = 512


def rate(
    file: PathLike,
    *,
    columns: str | Sequence[str] | None = None,
    anchor: Mapping[str, float] | None = None,
) -> "Ratings":
    """Return Elo ratings for the players in a CSV, PGN or PDN file of games.

    `columns` names the CSV headings, or the PGN tags, that hold the first player, the second and
    the result. `anchor`, as `{name: elo}`, fixes one player's rating. Otherwise the mean rating is
    fixed.
    """
    rated = rate_file(path_argument("file", file), columns, anchor)
    from arena.api.results import Ratings  # The command line has no need of pandas.

    return Ratings(rated)


def rate_file(
    path: Path,
    columns: str | Sequence[str] | None = None,
    anchor: Mapping[str, float] | str | None = None,
) -> FileSummary:
    """Rate the players in a file of games, and return a summary that does not need pandas."""
    named = None if columns is None else _columns_argument(columns)
    text, doubts = read_text(path, MAX_MEGABYTES, allow_latin_1=True), list[str]()
    games = (read_pgn if is_pgn(path, text) else read_csv)(path, text, named, doubts.append)
    del text  # It is freed once the last game is read, before the ratings need the memory.
    finished = FileGames(str(path), games)
    fixed = None if anchor is None else read_anchor(argument("anchor", anchor), finished.names)
    rated = finished.summarise(fixed)
    return replace(rated, warnings=[*dict.fromkeys(doubts), *rated.warnings])


def _columns_argument(columns: str | Sequence[str]) -> Columns:
    names = [name.strip() for name in (columns.split(",") if isinstance(columns, str) else columns)]
    if not len(names) == len(set(map(loosely, names)) - {""}) == 3:
        raise InputError("columns: name three different columns, as in home,away,winner.")
    return Columns(*names)
