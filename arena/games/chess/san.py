"""Reads and writes chess moves as text.

Arena and engines use UCI's notation, which names two squares: `g1f3`. People and PGN files use
standard algebraic notation (SAN), which names a piece and its target: `Nf3`.
"""

import re
from collections.abc import Iterable, Iterator

from arena.core.bitops import bit, lowest_bit
from arena.core.compiled import scratch
from arena.games.chess.rules import ChessRules
from arena.games.chess.state import (
    KING,
    LETTERS,
    NEW_PIECES,
    NEXT_FILE,
    PAWN,
    SQUARES,
    ChessState,
    kind_at,
    move_of,
    new_piece_of,
    origin_of,
    target_of,
)

_SAN = re.compile(r"([NBRQK]?)([a-h]?)([1-8]?)[-x]?([a-h][1-8])(?:=?([NBRQnbrq]))?")
_CASTLINGS = {"O-O": 2 * NEXT_FILE, "O-O-O": -2 * NEXT_FILE}
"""How much each way of castling adds to the number of the king's square."""


def uci(move: int) -> str:
    """Write a move in UCI's notation, such as `g1f3` or `a7a8q`."""
    return SQUARES[origin_of(move)] + SQUARES[target_of(move)] + NEW_PIECES[new_piece_of(move)]


def moves_matching(rules: ChessRules, state: ChessState, text: str) -> list[int]:
    """List the legal moves that a written move, such as `Nf3`, `Ng1f3` or `g1f3`, could mean."""
    text = re.sub(r"[+#]?[!?]*\Z", "", text, count=1)
    moves = scratch(rules)
    if found := _SAN.fullmatch(text):
        letter, file, rank, target, new_piece = found.groups("")
        if file and rank and not letter:  # Two whole squares name any piece's move.
            text = file + rank + target + new_piece.lower()
            count = rules.write_moves(state, moves)
            return [move for move in moves[:count] if text in (uci(move), _onto_rook(state, move))]
        count = rules.write_moves_to(state, bit(SQUARES.index(target)), moves)
        kind = LETTERS.index(letter.lower() or "p")
        if not letter and not file:  # A pawn that does not capture stays on its file.
            file = target[0]
        pattern = f"{file or '.'}{rank or '.'}{target}{new_piece.lower()}"
        fitting = (move for move in moves[:count] if re.fullmatch(pattern, uci(move)))
        return [move for move in fitting if kind_at(state, origin_of(move)) == kind]
    castling = text.replace("0", "O")
    if castling not in _CASTLINGS:
        return []
    count = rules.write_moves(state, moves)
    return [move for move in moves[:count] if _castling(state, move) == castling]


def _castling(state: ChessState, move: int) -> str:
    """Return `O-O` or `O-O-O` if a move is castling, and otherwise an empty string."""
    if kind_at(state, origin_of(move)) != KING:
        return ""
    distance = target_of(move) - origin_of(move)
    return next((name for name, each in _CASTLINGS.items() if each == distance), "")


def _onto_rook(state: ChessState, move: int) -> str:
    """Write castling as some programs do, as the king's move to the rook's square: `e1h1`.

    Return an empty string if the move is not castling.
    """
    return uci(move).translate(str.maketrans("cg", "ah")) if _castling(state, move) else ""


def san(rules: ChessRules, state: ChessState, move: int) -> str:
    """Write a legal move in SAN, without the `+` or `#` that marks a check."""
    origin, target = origin_of(move), target_of(move)
    kind, start = kind_at(state, origin), SQUARES[origin]
    if kind == PAWN:
        capture = f"{start[0]}x" if start[0] != SQUARES[target][0] else ""
        new_piece = NEW_PIECES[new_piece_of(move)].upper()
        return capture + SQUARES[target] + (f"={new_piece}" if new_piece else "")
    prefix = _disambiguation(start, _rivals(rules, state, move))
    capture = "x" if state.other & bit(target) else ""
    return _castling(state, move) or LETTERS[kind].upper() + prefix + capture + SQUARES[target]


def _rivals(rules: ChessRules, state: ChessState, move: int) -> list[str]:
    """List the squares of the other pieces of a move's kind that could go to the same target."""
    origin, target = origin_of(move), target_of(move)
    kind, moves = kind_at(state, origin), scratch(rules)
    near = rules.attacks.of_piece(kind, state.player, target, state.mover | state.other)
    rivals = list(_squares_in(near & state[kind] & state.mover & ~bit(origin)))
    legal = moves[: rules.write_moves_to(state, bit(target), moves)] if rivals else []
    return [SQUARES[each] for each in rivals if move_of(each, target, 0) in legal]


def _squares_in(bitboard: int) -> Iterator[int]:
    while bitboard:
        square = lowest_bit(bitboard)
        yield square
        bitboard ^= bit(square)


def _disambiguation(start: str, rivals: list[str]) -> str:
    """Return the part of a move's notation that says which piece moves, as the `b` in `Nbd2` does.

    `rivals` are the squares of the other such pieces that could go to the same target. With none,
    the result is empty. Otherwise it is the first of these that tells the moving piece from them:
    its file, its rank, or its whole square.
    """
    enough = (part for part in ("", *start) if not any(part in rival for rival in rivals))
    return next(enough, start)


def numbered_san(rules: ChessRules, state: ChessState, moves: Iterable[str]) -> Iterator[str]:
    """Translate a line of legal moves from UCI's notation to numbered SAN: `1. e4`, `1... e5`."""
    for text in moves:
        move = move_of(
            SQUARES.index(text[:2]), SQUARES.index(text[2:4]), NEW_PIECES.index(text[4:])
        )
        word = f"{state.move_number}{'...' if state.player else '.'} {san(rules, state, move)}"
        state = rules.play(state, move)
        if state.checkers:
            word += "+" if rules.has_move(state) else "#"
        yield word
