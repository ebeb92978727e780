"""`Chess`, which joins the rules, the heuristics and the notation into one game."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cache
from typing import ClassVar

from arena.core.bitops import lowest_bit
from arena.core.board_layout import BoardLayout, Cell
from arena.core.game import Game, MatchRules, PgnSupport, UciProtocol
from arena.games.chess.fen import START, read_fen, rows_of, write_fen
from arena.games.chess.heuristics import ChessFeatures, ChessMaterial, PieceSquare
from arena.games.chess.illegal_moves import why_illegal
from arena.games.chess.rules import ChessRules, could_mate
from arena.games.chess.san import moves_matching, numbered_san, uci
from arena.games.chess.state import FILES, SQUARES, ChessState, pieces_of

_rules = cache(ChessRules)
"""Gives the one shared copy of the rules, whose tables take a while to make."""
_uci = cache(uci)


class ChessLayout(BoardLayout):
    """How a chessboard is drawn and clicked on. A move starts with two squares, as in `a7a8q`."""

    def cells_of(self, state: ChessState, move: str) -> list[Cell]:
        return [self.cell_named(move[:2]), self.cell_named(move[2:4])]

    def cell_in_check(self, state: ChessState) -> Cell | None:
        if not state.checkers:
            return None
        return self.cell_named(SQUARES[lowest_bit(state.kings & state.mover)])

    def promoted_piece(self, state: ChessState, move: str) -> str | None:
        letter = move[4:]
        return (letter if state.player else letter.upper()) or None


def _numbered_moves(start: str, moves: list[str]) -> Iterable[str]:
    """Write a game's moves as PGN does, given the FEN that it starts from, if any."""
    return numbered_san(_rules(), read_fen(_rules(), start or START), moves)


def _can_still_win(state: ChessState, player: int) -> bool:
    """Tell whether a player has enough pieces left to mate."""
    return could_mate(state, pieces_of(state, player))


def _plies_before(state: ChessState) -> int:
    """Count the plies that led to a state, by its move number."""
    return 2 * (state.move_number - 1) + state.player


@dataclass(frozen=True, kw_only=True)
class Chess(Game[ChessState]):
    """Chess. A draw by repetition or by fifty moves needs no claim.

    Between people, a player must ask for such a draw. Here it ends the game at once.
    """

    name = "chess"
    marks = ("PNBRQK", "pnbrqk")
    heuristics: ClassVar = {
        "piece-square": PieceSquare,
        "material": ChessMaterial,
        "weighted": ChessFeatures,
    }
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

    def rules_in_words(self) -> str:
        return (
            "The game is chess, by the usual rules. White's pieces are the capitals K, Q, R, B, N "
            "and P, Black's are in lower case, and a dot is an empty square. Checkmate wins. "
            "Stalemate, too few pieces to mate, a position that occurs three times, and fifty "
            "moves each with no capture or pawn move all draw at once. Write a move as its two "
            "squares, such as g1f3, e1g1 to castle or a7a8q to promote, or in standard algebraic "
            "notation, such as Nf3."
        )

    def make_rules(self) -> ChessRules:
        return _rules()

    def start(self) -> ChessState:
        return read_fen(_rules(), START)

    def move_text(self, state: ChessState, move: int) -> str:
        return _uci(move)

    def read_move(self, state: ChessState, text: str) -> str:
        # The text is matched before it is put in lower case, because `B1c3` is not `b1c3`.
        found = moves_matching(_rules(), state, text)
        if len(found) == 1:
            return uci(found[0])
        return text if found else text.lower()

    def why_illegal(self, state: ChessState, move: str) -> str:
        return why_illegal(_rules(), state, move)

    def board(self, state: ChessState) -> tuple[str, ...]:
        return rows_of(state)

    def ending(self, state: ChessState) -> str:
        if not self.legal_moves(state):
            return "checkmate" if state.checkers else "stalemate"
        is_mate_possible = _can_still_win(state, 0) or _can_still_win(state, 1)
        return "fifty moves" if is_mate_possible else "insufficient material"

    def position_text(self, state: ChessState) -> str:
        return write_fen(state)

    def read_position(self, text: str) -> ChessState | None:
        return read_fen(_rules(), text) if "/" in text.partition(" ")[0] else None
