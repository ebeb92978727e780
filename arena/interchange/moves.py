"""The table with a row for each move that an agent chose: `Results.moves`, and its CSV file."""

import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import Any, TextIO, TypeAlias

from arena.core.record import GameBlock, GameRecord, MoveReport, PlayedGame, unpack_reports
from arena.interchange.export import write_rows

MOVE_COLUMNS = {
    "game_id": str,
    "ply": int,
    "agent": str,
    "move": str,
    "seconds": float | None,
    "nodes": int | None,
    "depth": int | None,
    "score": float | None,
}
"""The columns that every table of moves has, each with the type of its values."""

FindMovers: TypeAlias = Callable[[GameRecord], Sequence[int | None]]
"""A function that says which player made each move of a game, after its given opening moves.

It is needed for games stored in an old format, which does not record that.
"""


class MovesTable:
    """A row for each move that an agent chose. The moves of a game's opening have none.

    After the `MOVE_COLUMNS` comes a column for each further number that an agent reported, and then
    `text` if any agent reported that. If an agent reported something and then forfeited, that too
    has a row, with no move.
    """

    def __init__(self, blocks: Callable[[], Iterable[GameBlock]], movers: FindMovers) -> None:
        """Find the table's columns. `blocks` must give the same games whenever it is called."""
        self._blocks, self._movers = blocks, movers
        self._extras: dict[str, Any] = {}
        self._has_text = False
        for block in blocks():
            for packed in filter(None, block.columns["reports"]):
                for report in unpack_reports(packed):
                    self._add_columns_for(report)
        self.columns = MOVE_COLUMNS | self._extras | ({"text": str} if self._has_text else {})
        """The name of each column, with the type of its values."""

    def _add_columns_for(self, report: MoveReport) -> None:
        self._has_text |= report.text is not None
        for name, number in report.extras.items():
            if isinstance(number, int):
                self._extras.setdefault(name, int | None)
            else:
                self._extras[name] = float | None

    def rows(self) -> Iterator[tuple[Any, ...]]:
        """Yield the table's rows, in the order of the games and of their moves."""
        for block in self._blocks():
            for game in block.games():
                yield from self._rows_of(game)

    def _rows_of(self, game: PlayedGame) -> Iterator[tuple[Any, ...]]:
        record, names = game.record, {0: game.first, 1: game.second, None: None}
        stats: Sequence[Any] = record.move_stats() or [
            (player, None, None, None, None) for player in self._movers(record)
        ]
        reports = {report.ply: report for report in record.move_reports()}
        moves: list[str | None] = [*record.moves.split()[record.opening_plies :]]
        chosen = [*zip(moves, stats, strict=True)]
        if forfeited := reports.get(record.plies + 1):
            chosen.append((None, (forfeited.player, None, None, None, None)))
        unreported = [None] * (len(self.columns) - len(MOVE_COLUMNS))
        for ply, (move, (player, *numbers)) in enumerate(chosen, record.opening_plies + 1):
            reported = self._cells_of(reports[ply]) if ply in reports else unreported
            yield game.game_id, ply, names[player], move, *numbers, *reported

    def _cells_of(self, report: MoveReport) -> list[Any]:
        numbers = [report.extras.get(name) for name in self._extras]
        return [*numbers, report.text] if self._has_text else numbers

    def write_csv(self, file: TextIO) -> None:
        """Write the table as CSV."""
        write_rows(file, self.columns, self.rows())

    @property
    def csv_row(self) -> re.Pattern[bytes]:
        """Matches the header or any row of a CSV file with these columns, or with the usual ones.

        A file with any other column may be one to which a user has added notes.
        """
        headers = "|".join(",".join(columns) for columns in (MOVE_COLUMNS, self.columns))
        text = r"(,(?s:.*))?" if self._has_text else ""
        return re.compile(rf"({headers}|[0-9a-f]{{16}},\d+,.+(,[-+.\w]*){{4}}{text})\n".encode())


def csv_rows(lines: Iterable[bytes]) -> Iterator[bytes]:
    """Join the lines of a CSV file into its rows. A cell in quotes may hold several lines."""
    row, quotes = bytearray(), 0
    for line in lines:
        row += line
        quotes += line.count(b'"')
        if quotes % 2 == 0:
            yield bytes(row)
            row.clear()
    if row:
        yield bytes(row)
