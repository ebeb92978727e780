"""Says which rule of chess an illegal move breaks."""

import re

from arena.core.bitops import bit
from arena.games.chess.rules import ChessRules
from arena.games.chess.san import moves_matching
from arena.games.chess.state import KING, NEXT_FILE, PAWN, SQUARES, ChessState, kind_at

PIECE_NAMES = ("pawn", "knight", "bishop", "rook", "queen", "king")
_UCI = re.compile("([a-h][1-8])([a-h][1-8])([a-z]?)")
_CASTLINGS = {"o-o": "g", "o-o-o": "c"}
"""The file to which each way of castling takes the king."""
_KINGS_HOMES = ("e1", "e8")


def why_illegal(rules: ChessRules, state: ChessState, move: str) -> str:
    """Return the reason why a move, as it was written, cannot be played."""
    if len(moves_matching(rules, state, move)) > 1:
        return "more than one piece could make it"
    if moves_matching(rules, state, f"{move}q"):
        return f"name the new piece too, as in {move}q"
    home = _KINGS_HOMES[state.player]
    if file := _CASTLINGS.get(move.replace("0", "o")):
        return _why_no_castling(rules, state, SQUARES.index(home), SQUARES.index(file + home[1]))
    if not (written := _UCI.fullmatch(move)):
        return "the king is in check" if state.checkers else "no piece can make such a move"
    start, end, new_piece = written.groups()
    origin, target = SQUARES.index(start), SQUARES.index(end)
    if not state.mover & bit(origin):
        is_theirs = state.other & bit(origin)
        return f"the piece on {start} is the opponent's" if is_theirs else f"{start} is empty"
    kind = kind_at(state, origin)
    if kind == KING and start == home and abs(target - origin) == 2 * NEXT_FILE:
        return _why_no_castling(rules, state, origin, target)
    if state.mover & bit(target):
        return f"one of the mover's own pieces is on {end}"
    if obstacle := _why_out_of_reach(rules, state, origin, target):
        return obstacle
    if new_piece and not (kind == PAWN and end[1] in "18"):
        return "only a pawn that reaches the last rank is promoted"
    if new_piece and new_piece not in "qrbn":
        return "a pawn is promoted to q, r, b or n"
    return "it would leave the king in check"


def _why_out_of_reach(rules: ChessRules, state: ChessState, origin: int, target: int) -> str:
    """Say why a piece cannot get to a square, checks aside, or return "" if it can."""
    kind, attacks = kind_at(state, origin), rules.attacks
    attacked_on_empty_board = attacks.of_piece(kind, state.player, origin, 0)
    if kind == PAWN:
        reach = rules.pawn_targets(state, origin) | (attacked_on_empty_board & state.en_passant)
        if attacked_on_empty_board & ~reach & bit(target):
            return "a pawn moves diagonally only to capture"
        unhindered = rules.pawn_targets(state._replace(mover=0, other=0), origin)
    else:
        reach = attacks.of_piece(kind, state.player, origin, state.mover | state.other)
        unhindered = attacked_on_empty_board
    if reach & bit(target):
        return ""
    if unhindered & bit(target):
        return "a piece is in the way"
    return f"a {PIECE_NAMES[kind]} does not move like that"


def _why_no_castling(rules: ChessRules, state: ChessState, king: int, target: int) -> str:
    rook = SQUARES.index(("h" if target > king else "a") + SQUARES[king][1])
    if not state.castling & bit(rook):
        return "the right to castle on that side has been lost"
    if rules.attacks.between(king, rook) & (state.mover | state.other):
        return "a piece stands between the king and the rook"
    return "the king may not castle out of, through or into check"
