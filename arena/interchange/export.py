"""Writes a tournament's games for other programs: `games.csv` and `games.pgn`.

Each writer is given the games as they are played, a block at a time. A block is a series of
consecutive games between two agents.
"""

import csv
import textwrap
from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import partial
from itertools import cycle, islice, repeat
from typing import Any, TextIO

from arena.core.errors import printable
from arena.core.limits import Clock
from arena.core.record import (
    FORFEITS,
    GameBlock,
    GameRecord,
    MoveStats,
    PlayedGame,
    Result,
    Termination,
    seating,
)
from arena.core.scores import DISPLAYED_WIN
from arena.core.text import with_plain_line_ends
from arena.games import GAMES

GAME_COLUMNS = {
    "game_id": str,
    "first": str,
    "second": str,
    "result": str,
    "termination": str,
    "detail": str,
    "start": str,
    "moves": str,
    "opening_plies": int,
    "plies": int,
    "first_seconds": float,
    "second_seconds": float,
    "first_nodes": int | None,
    "second_nodes": int | None,
    "round": int,
}
"""The columns of `games.csv`, each with the type of its values."""

_FORMULA_STARTS = ("=", "+", "-", "@", "\t", "\r")
_PGN_RESULTS = {Result.FIRST: "1-0", Result.SECOND: "0-1", Result.DRAW: "1/2-1/2"}
_PGN_TERMINATIONS = {
    Termination.RULES: "normal",
    Termination.RESIGNATION: "normal",
    Termination.MOVE_LIMIT: "adjudication",
    Termination.ADJUDICATION: "adjudication",
    Termination.ILLEGAL_MOVE: "rules infraction",
    Termination.TIMEOUT: "time forfeit",
    Termination.CRASH: "abandoned",
}
"""For each way that a game can end, the nearest of the words that PGN allows."""
_PGN_WIDTH = 79
_LONGEST_MATE = 10_000


def game_files(
    game_name: str, clocks: Mapping[str, Clock | None] = {}
) -> dict[str, Callable[[TextIO], "GamesCsvWriter | PgnWriter"]]:
    """Map the name of each file of a tournament's games to a function that makes its writer.

    `game_name` is the kind of game, such as `chess`, and `clocks` gives each agent's time control.
    """
    files: dict[str, Callable[[TextIO], GamesCsvWriter | PgnWriter]] = {"games.csv": GamesCsvWriter}
    game = next((each for each in GAMES if each.name == game_name), None)
    if game and game.pgn and game.pgn.numbered_moves:
        files["games.pgn"] = partial(PgnWriter, game.pgn.numbered_moves, clocks)
    return files


# CSV


def escape_formula(cell: Any) -> Any:
    """Put an apostrophe before text that a spreadsheet would run as a formula."""
    return f"'{cell}" if isinstance(cell, str) and cell.startswith(_FORMULA_STARTS) else cell


def unescape_formula(cell: str) -> str:
    """Remove the apostrophe that `escape_formula` puts before a cell's text."""
    return cell[1:] if cell.startswith("'") and cell.startswith(_FORMULA_STARTS, 1) else cell


def write_table(file: TextIO, rows: Sequence[Mapping[str, Any]]) -> None:
    """Write rows as CSV, with the keys of the first row as the header. No rows write nothing."""
    if rows:
        write_rows(file, rows[0], (row.values() for row in rows))


def write_rows(file: TextIO, header: Iterable[str], rows: Iterable[Iterable[Any]]) -> None:
    """Write a header and rows as CSV, in a form that is safe to open in a spreadsheet."""
    writer = csv.writer(file, lineterminator="\n")
    writer.writerow(header)
    writer.writerows(map(_safe_cell, row) for row in rows)


def _safe_cell(cell: Any) -> Any:
    """Make a cell safe for a spreadsheet, which would end a row at a carriage return in it."""
    return escape_formula(with_plain_line_ends(cell)) if isinstance(cell, str) else cell


def game_columns(block: GameBlock) -> dict[str, Iterable[Any]]:
    """Map each column of `games.csv` to its values, for a series of games between two agents."""
    columns: dict[str, Iterable[Any]] = dict(block.columns)
    names, games = seating(block.names, block.start), len(block.rows)
    # The two agents swap sides after each game.
    columns["first"] = islice(cycle(names), 0, games)
    columns["second"] = islice(cycle(names), 1, games + 1)
    columns["round"] = repeat(block.round, games)
    return {name: columns[name] for name in GAME_COLUMNS}


class GamesCsvWriter:
    """Writes `games.csv`, which has a row for each game."""

    def __init__(self, file: TextIO) -> None:
        self._writer = csv.writer(file, lineterminator="\n")
        self._writer.writerow(GAME_COLUMNS)

    def add(self, block: GameBlock) -> None:
        """Write a row for each of a series of games between two agents."""
        columns = game_columns(block)
        for name in ("first", "second", "detail", "start", "moves"):
            # This does as `escape_formula` does, but is quicker over a million games. Most columns
            # need only one test, since every character that starts a formula sorts before "A".
            texts = list(columns[name])
            if min(texts) < "A":
                texts = [f"'{each}" if each.startswith(_FORMULA_STARTS) else each for each in texts]
            columns[name] = texts
        self._writer.writerows(zip(*columns.values(), strict=True))


# PGN


class PgnWriter:
    """Writes chess games in PGN's export format, with each move's score and time as a comment."""

    def __init__(
        self,
        numbered_moves: Callable[[str, list[str]], Iterable[str]],
        clocks: Mapping[str, Clock | None],
        file: TextIO,
    ) -> None:
        self._numbered_moves, self._clocks, self._file = numbered_moves, clocks, file

    def add(self, block: GameBlock) -> None:
        """Write a series of games between two agents to the PGN file."""
        for game in block.games():
            tags = _tags(game, block.round)
            if game.first in self._clocks and game.second in self._clocks:
                tags |= _time_controls(self._clocks[game.first], self._clocks[game.second])
            self._file.writelines(f'[{tag} "{_escaped(text)}"]\n' for tag, text in tags.items())
            text = textwrap.fill(self._movetext(game.record), _PGN_WIDTH, break_on_hyphens=False)
            self._file.write(f"\n{text}\n\n")

    def _movetext(self, record: GameRecord) -> str:
        # A game with no moves still needs somewhere to put the comment on how it ended.
        moves = list(self._numbered_moves(record.start, record.moves.split())) or [""]
        comments = ["book"] * record.opening_plies
        comments += map(_move_comment, record.move_stats() or ())
        comments += [""] * (len(moves) - len(comments))
        comments[-1] = ", ".join(filter(None, [comments[-1], _ending(record)]))
        pieces = (
            f"{move} {{{comment}}}" if comment else move
            for move, comment in zip(moves, comments, strict=True)
        )
        return f"{' '.join(pieces).strip()} {_PGN_RESULTS[record.result]}"


def _tags(game: PlayedGame, round_number: int) -> dict[str, str]:
    record = game.record
    return {
        "Event": "Arena",
        "Site": "?",
        "Date": "????.??.??",
        "Round": str(round_number),
        "White": game.first,
        "Black": game.second,
        "Result": _PGN_RESULTS[record.result],
        **({"SetUp": "1", "FEN": record.start} if record.start else {}),
        "GameId": game.game_id,
        "PlyCount": str(record.plies),
        "Termination": _PGN_TERMINATIONS[record.termination],
    }


def _time_controls(white: Clock | None, black: Clock | None) -> dict[str, str]:
    """Return the PGN tags that give the two sides' time controls.

    If the sides have the same, that is the standard `TimeControl`. Otherwise it is a tag for each
    side, as the tournament program cutechess writes them.
    """
    if white == black:
        return {"TimeControl": _time_control(white)} if white else {}
    return {"WhiteTimeControl": _time_control(white), "BlackTimeControl": _time_control(black)}


def _time_control(clock: Clock | None) -> str:
    if clock is None:
        return "-"
    return f"{Clock(clock.seconds)}/move" if clock.per_move else str(clock)


def _escaped(text: str) -> str:
    return printable(text, 250).replace("\\", "\\\\").replace('"', '\\"')


def _move_comment(move: MoveStats) -> str:
    """Return the PGN comment that gives a move's score, depth and time, such as `+0.31/14 0.890s`.

    A mate is written with its number of plies, as in `-M4/9 0.002s`. The form is that of the
    tournament program cutechess.
    """
    time = f"{move.seconds:.3f}s"
    if move.score is None:
        return time
    plies_to_mate = DISPLAYED_WIN - abs(move.score)
    is_mate = 0 < plies_to_mate < _LONGEST_MATE
    score = f"M{plies_to_mate:.0f}" if is_mate else f"{abs(move.score) / 100:.2f}"
    if score != "0.00":
        score = f"+{score}" if move.score > 0 else f"-{score}"
    return f"{score}/{move.depth} {time}" if move.depth else f"{score} {time}"


def _ending(record: GameRecord) -> str:
    """Say how a game ended, for the comment on its last move."""
    text, loser = record.detail, "Black" if record.result == Result.FIRST else "White"
    if record.termination in FORFEITS and record.result != Result.DRAW:
        text = f"{loser} forfeits, {record.termination}: {record.detail}"
    elif record.termination == Termination.RESIGNATION:
        text = f"{loser} resigns"
    elif record.termination == Termination.ADJUDICATION:
        outcome = "Draw" if record.result == Result.DRAW else f"{loser} loses"
        text = f"{outcome} by adjudication: {record.detail}"
    elif record.termination == Termination.MOVE_LIMIT:
        text = f"move limit of {record.detail}"
    # An agent's words must not end the comment, nor look like a tag or an escape on a new line.
    return printable(text, 300).translate(str.maketrans("{}[]%", "()()_"))
