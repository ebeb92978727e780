"""Notation for chess."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cache
from typing import ClassVar

from arena.core.board_layout import BoardLayout, Cell
from arena.core.game import Game
from arena.core.game_parts import MatchRules, PgnSupport, UciProtocol
from arena.games.chess.fen import START, read_fen, rows_of, write_fen
from arena.games.chess.heuristics import Features, Material, PieceSquare
from arena.games.chess.rules import ChessRules, could_mate
from arena.games.chess.san import meanings, numbered_san, uci
from arena.games.chess.state import FILES, Pieces, pieces_of

_rules = cache(ChessRules)
_uci = cache(uci)


class ChessLayout(BoardLayout):
    """The layout of chess, where a move starts with the names of two squares, as in `a7a8q`."""

    def cells_of(self, state: Pieces, move: str) -> list[Cell]:
        return [self.cell_named(move[:2]), self.cell_named(move[2:4])]


def _numbered_moves(start: str, moves: list[str]) -> Iterable[str]:
    return numbered_san(_rules(), read_fen(_rules(), start or START), moves)


def _can_still_win(state: Pieces, player: int) -> bool:
    return could_mate(state, pieces_of(state, player))


def _plies_before(state: Pieces) -> int:
    return 2 * (state.move_number - 1) + state.player


@dataclass(frozen=True, kw_only=True)
class Chess(Game[Pieces]):
    """Chess. A draw by repetition or by fifty moves needs no claim."""

    name = "chess"
    marks = ("PNBRQK", "pnbrqk")
    writes_pgn = True
    heuristics: ClassVar = {"piece-square": PieceSquare, "material": Material, "weighted": Features}
    sides = ("White", "Black")
    has_captures = True
    max_nodes = 150_000_000

    layout = ChessLayout(style="chess", column_labels=tuple(FILES), row_labels=tuple("87654321"))
    protocol = UciProtocol()
    pgn = PgnSupport(
        variants=("standard", "normal", "chess", "classical", "orthodox", "from position", "0"),
        numbered_moves=_numbered_moves,
    )
    match_rules = MatchRules(can_still_win=_can_still_win, plies_before=_plies_before)

    def make_rules(self) -> ChessRules:
        return _rules()

    def start(self) -> Pieces:
        return read_fen(_rules(), START)

    def move_text(self, state: Pieces, move: int) -> str:
        return _uci(move)

    def read_move(self, state: Pieces, text: str) -> str:
        """SAN is tried first, because `B1c3` is not `b1c3`."""
        found = meanings(_rules(), state, text)
        return uci(found[0]) if len(found) == 1 else text if found else text.lower()

    def why_illegal(self, state: Pieces, move: str) -> str:
        if len(meanings(_rules(), state, move)) > 1:
            return "more than one piece could make it"
        if f"{move}q" in self.legal_moves(state):
            return f"name the new piece too, as in {move}q"
        return "the king is in check" if state.checkers else ""

    def board(self, state: Pieces) -> tuple[str, ...]:
        return rows_of(state)

    def ending(self, state: Pieces) -> str:
        if not self.legal_moves(state):
            return "checkmate" if state.checkers else "stalemate"
        is_alive = _can_still_win(state, 0) or _can_still_win(state, 1)
        return "fifty moves" if is_alive else "insufficient material"

    def position_text(self, state: Pieces) -> str:
        return write_fen(state)

    def read_position(self, text: str) -> Pieces | None:
        return read_fen(_rules(), text) if "/" in text.partition(" ")[0] else None
