"""The files of a run folder that are derived from its store."""

from collections.abc import Callable
from functools import partial
from typing import TextIO

from arena.report import markdown, sheets
from arena.report.summary import Summary
from arena.store.folder import Folder
from arena.store.games import Games

DERIVED: dict[str, Callable[[Games, Summary, TextIO], object]] = {
    "games.csv": lambda games, summary, file: sheets.write_games(file, games),
    "standings.csv": lambda games, summary, file: sheets.write_table(file, summary.standings()),
    "pairings.csv": lambda games, summary, file: sheets.write_table(file, summary.pairings()),
    "report.md": lambda games, summary, file: file.write(markdown.render(summary)),
}


def write_files(folder: Folder, games: Games, summary: Summary) -> None:
    """Write those that are missing or stale."""
    for name, write in DERIVED.items():
        folder.derive(name, partial(write, games, summary))
