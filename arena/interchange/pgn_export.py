"""A chess run's games, in PGN's export format."""

import textwrap
from collections.abc import Callable, Iterable, Mapping
from typing import TextIO

from arena.core.errors import printable
from arena.core.limits import Clock
from arena.core.record import (
    FORFEITS,
    GameBlock,
    GameRecord,
    MoveFigures,
    PlayedGame,
    Result,
    Termination,
)
from arena.core.scores import PUBLISHED_WIN

RESULTS = {Result.FIRST: "1-0", Result.SECOND: "0-1", Result.DRAW: "1/2-1/2"}
TERMINATIONS = {
    Termination.RULES: "normal",
    Termination.RESIGNATION: "normal",
    Termination.MOVE_LIMIT: "adjudication",
    Termination.ADJUDICATION: "adjudication",
    Termination.ILLEGAL_MOVE: "rules infraction",
    Termination.TIMEOUT: "time forfeit",
    Termination.CRASH: "abandoned",
}
"""PGN has a fixed set of words for these."""
WIDTH = 79
LONGEST_MATE = 10_000


class PgnFile:
    def __init__(
        self,
        movetext: Callable[[str, list[str]], Iterable[str]],
        clocks: Mapping[str, Clock | None],
        file: TextIO,
    ) -> None:
        self._movetext, self._clocks, self._file = movetext, clocks, file

    def add(self, block: GameBlock) -> None:
        for game in block.games():
            record, tags = game.record, _tags(game, block.round)
            if game.first in self._clocks and game.second in self._clocks:
                tags |= _time_controls(self._clocks[game.first], self._clocks[game.second])
            self._file.writelines(f'[{tag} "{_escaped(text)}"]\n' for tag, text in tags.items())
            moves = [*self._movetext(record.start, record.moves.split())] or [""]
            comments = ["book"] * record.opening_plies + [
                *map(_figures, record.move_figures() or ())
            ]
            comments += [""] * (len(moves) - len(comments))
            comments[-1] = ", ".join(filter(None, [comments[-1], _ending(record)]))
            pieces = (
                f"{move} {{{said}}}" if said else move
                for move, said in zip(moves, comments, strict=True)
            )
            text = f"{' '.join(pieces).strip()} {RESULTS[record.result]}"
            self._file.write(f"\n{textwrap.fill(text, WIDTH, break_on_hyphens=False)}\n\n")


def _tags(game: PlayedGame, round_number: int) -> dict[str, str]:
    record = game.record
    return {
        "Event": "Arena",
        "Site": "?",
        "Date": "????.??.??",
        "Round": str(round_number),
        "White": game.first,
        "Black": game.second,
        "Result": RESULTS[record.result],
        **({"SetUp": "1", "FEN": record.start} if record.start else {}),
        "GameId": game.game_id,
        "PlyCount": str(record.plies),
        "Termination": TERMINATIONS[record.termination],
    }


def _time_controls(white: Clock | None, black: Clock | None) -> dict[str, str]:
    """PGN has one tag for both sides. For time odds, cutechess's two are used."""
    if white == black:
        return {"TimeControl": _time_control(white)} if white else {}
    return {"WhiteTimeControl": _time_control(white), "BlackTimeControl": _time_control(black)}


def _time_control(clock: Clock | None) -> str:
    if clock is None:
        return "-"
    return f"{Clock(clock.seconds)}/move" if clock.per_move else str(clock)


def _escaped(text: str) -> str:
    return printable(text, 250).replace("\\", "\\\\").replace('"', '\\"')


def _figures(move: MoveFigures) -> str:
    """As cutechess and fastchess write them: `+0.31/14 0.890s`, or `-M4/9 0.002s` for a mate."""
    score, depth = "", f"/{move.depth}" if move.depth else ""
    if move.score is not None:
        plies = PUBLISHED_WIN - abs(move.score)
        size = f"M{plies:.0f}" if 0 < plies < LONGEST_MATE else f"{abs(move.score) / 100:.2f}"
        score = ("" if size == "0.00" else "+" if move.score > 0 else "-") + size + depth
    return f"{score} {move.seconds:.3f}s".lstrip()


def _ending(record: GameRecord) -> str:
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
