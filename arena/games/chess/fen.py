"""Reads and writes chess positions as FEN, and reads them as EPD.

FEN has six fields: the board from rank 8 down, with a digit for each run of empty squares; the side
to move; the castling rights; the en passant square; the plies since a capture or a pawn's move; and
the move number. `START` is an example. EPD has the first four, and then operations like `bm Nf3;`.
"""

import re
from collections.abc import Iterator

from arena.core.bitops import bit, count_bits, highest_bit, lowest_bit
from arena.core.errors import InputError, quote
from arena.games.chess.rules import ChessRules
from arena.games.chess.state import (
    FIRST_RANK,
    LAST_RANK,
    LETTERS,
    SQUARES,
    THIRD_RANKS,
    ChessState,
    forward,
    home_rank,
    pieces_of,
    planes_of,
)

START = "rnbqkbnr/pppppppp/8/8/8/8/PPPPPPPP/RNBQKBNR w KQkq - 0 1"

_OPCODE = r'ac[dns]|am|bm|ce|dm|eco|fmvn|hmvc|id|nic|noop|pm|pv|rc|sm|[cv][0-9](?=\s+")'
_POSITION = re.compile(
    r"(?P<fields>\S+\s+[wb]\s+\S+\s+\S+)(?P<counters>(?:\s+[0-9]{1,6}){0,2})"
    rf"(?P<operations>\s*;.*|\s+[A-Za-z].*;.*|\s+(?:{_OPCODE})\s.*)?"
)
"""Matches a position in FEN, or in EPD: FEN's first four fields, then operations like `bm e4;`.

The last operation may lack its `;`. On a line with no `;` at all, only a standard name such as `bm`
starts an operation, so that moves written after a position are not silently ignored.
"""
_ROW = re.compile(r"(?:[1-8](?![1-8])|[PNBRQKpnbrqk]~?)+")
"""Matches one rank of the board. Some servers put `~` after a piece that was once a pawn."""
_RIGHTS = re.compile(r"-|[KQA-H]{0,2}[kqa-h]{0,2}")
_ROOKS = {"K": "h1", "Q": "a1", "k": "h8", "q": "a8"}
"""The square of the rook that each castling right belongs to."""
_LETTER_OF_DIGIT = str.maketrans("01234569abcde", f".{LETTERS}{LETTERS.upper()}")
_KING_HOMES = "e1", "e8"


def _square_bit(name: str) -> int:
    return bit(SQUARES.index(name))


def rows_of(state: ChessState) -> tuple[str, ...]:
    """Return the board's ranks from 8 down, in FEN's letters, with `.` for an empty square."""
    # This avoids a slow loop over the squares. Writing a bitboard in binary and reading it back as
    # hexadecimal gives each square a digit of its own. Four bitboards are added up in that form, so
    # that a square's digit is 1 to 6 for its kind of piece, plus 8 if the piece is White's.
    planes = *planes_of(state), pieces_of(state, 0)
    digits = sum(int(f"{bits % 2**64:b}", 16) << place for place, bits in enumerate(planes))
    letters = f"{digits:064x}".translate(_LETTER_OF_DIGIT)[::-1]
    return tuple([letters[rank::8] for rank in range(7, -1, -1)])


def write_fen(state: ChessState) -> str:
    """Write a position as FEN."""
    board = re.sub(r"\.+", lambda gap: str(len(gap[0])), "/".join(rows_of(state)))
    rights = "".join(right for right, at in _ROOKS.items() if state.castling & _square_bit(at))
    passed = SQUARES[lowest_bit(state.en_passant)] if state.en_passant else "-"
    return (
        f"{board} {'wb'[state.player]} {rights or '-'} {passed} {state.clock} {state.move_number}"
    )


def read_fen(rules: ChessRules, text: str) -> ChessState:
    """Read a position from FEN, with or without its two counters, or from EPD.

    Raise `InputError` if the text is neither, or if the position could not arise in a game.
    """
    found = _POSITION.fullmatch(text)
    if not found:
        raise InputError(
            f"{quote(text)} is not FEN. Write the board, the side to move, the castling rights "
            f'and the en passant square, as in "{START}".'
        )
    try:
        counters = found["counters"].split() or _epd_counters(found["operations"] or "")
        state = _read_fields(*found["fields"].split(), *counters)
    except InputError as error:
        raise InputError(f"{quote(text)} is not FEN: {error}. Correct it.") from None
    if faults := ", ".join(_faults(rules, state)):
        raise InputError(f"{quote(text)} cannot arise in a game: {faults}. Correct the FEN.")
    return rules.completed(state)


def _epd_counters(operations: str) -> list[str]:
    """Return FEN's two counters, as read from the operations of an EPD line, such as `hmvc 4;`.

    They are the plies since a capture or a pawn's move (0 if not given), and the move number (1).
    """
    counters = {"hmvc": "0", "fmvn": "1"}
    for operation in re.sub(r'"[^"]*"', '""', operations).split(";"):
        opcode, _, operand = " ".join(operation.split()).partition(" ")
        if opcode in counters:
            if not re.fullmatch(r"\+?[0-9]{1,6}", operand):
                raise InputError(f"{opcode} is {quote(operand)}, not a whole number")
            counters[opcode] = operand
    return list(counters.values())


def _read_fields(
    board: str, turn: str, rights: str, passed: str, clock: str, number: str = "1"
) -> ChessState:
    """Build a state from FEN's fields, without checking that it could arise in a game."""
    kinds, sides = [0] * 6, [0, 0]
    for square, letter in _read_pieces(board):
        kinds[LETTERS.index(letter.lower())] |= bit(square)
        sides[1 if letter.islower() else 0] |= bit(square)
    if not _RIGHTS.fullmatch(rights):
        raise InputError(f'the castling rights are {quote(rights)}, not "-" or some of "KQkq"')
    if passed != "-" and passed not in SQUARES:
        raise InputError(f'the en passant square is {quote(passed)}, not "-" or one such as "e3"')
    rooks = {_castling_rook(right) for right in rights.strip("-")}
    castling = sum(_square_bit(name) for name in rooks)
    en_passant = 0 if passed == "-" else _square_bit(passed)
    player = "wb".index(turn)
    rest = castling, en_passant, 0, player, int(clock), max(int(number), 1)
    return ChessState._make((*kinds, sides[player], sides[1 - player], *rest))


def _castling_rook(right: str) -> str:
    """Return the square of the rook that one letter of FEN's castling rights stands for.

    The letter names the king's or the queen's side, as `K` and `q` do, or else the rook's file.
    """
    if right in _ROOKS:
        return _ROOKS[right]
    return right.lower() + ("8" if right.islower() else "1")


def _read_pieces(board: str) -> Iterator[tuple[int, str]]:
    """Yield the square and the letter of each piece on FEN's board."""
    if len(rows := board.split("/")) != 8:
        raise InputError(f"the board has {len(rows)} ranks, not 8")
    for rank, row in enumerate(reversed(rows)):
        if not _ROW.fullmatch(row):
            raise InputError(
                f"rank {rank + 1} is {quote(row)}, not pieces and counts of empty squares"
            )
        cells = "".join(
            "." * int(each) if each.isdigit() else each for each in row.replace("~", "")
        )
        if len(cells) != 8:
            raise InputError(f"rank {rank + 1} has {len(cells)} squares, not 8")
        yield from ((8 * file + rank, each) for file, each in enumerate(cells) if each != ".")


def _faults(rules: ChessRules, state: ChessState) -> list[str]:
    """List the reasons why a position could not arise in a game."""
    faults = []
    for player, side in enumerate(("white", "black")):
        own = pieces_of(state, player)
        rights = state.castling & home_rank(player)
        corners = sum(_square_bit(name) for name in _ROOKS.values()) & state.rooks & own
        is_king_at_home = state.kings & own & _square_bit(_KING_HOMES[player])
        has_moved = rights & ~corners or not is_king_at_home
        found = {
            f"no {side} king": not state.kings & own,
            f"too many {side} kings": count_bits(state.kings & own) > 1,
            f"too many {side} pawns": count_bits(state.pawns & own) > 8,
            f"too many {side} pieces": count_bits(own) > 16,
            f"{side} has castling rights, but the king or the rook has moved": rights and has_moved,
        }
        faults += [fault for fault, applies in found.items() if applies]
    if state.pawns & (FIRST_RANK | LAST_RANK):
        faults.append("a pawn on the first or last rank")
    if state.en_passant and not _was_just_passed(state):
        faults.append("no pawn has just passed the en passant square")
    return faults or _impossible_checks(rules, state)


def _was_just_passed(state: ChessState) -> bool:
    """Tell whether an opposing pawn could just have passed over the en passant square."""
    passed, owner = state.en_passant & THIRD_RANKS[1 - state.player], 1 - state.player
    is_clear = not (passed | forward(passed, state.player)) & (state.mover | state.other)
    return is_clear and bool(forward(passed, owner) & state.pawns & state.other)


def _impossible_checks(rules: ChessRules, state: ChessState) -> list[str]:
    """Return a list of one reason if no game could lead to a position's checks, or else `[]`."""
    turned = state._replace(mover=state.other, other=state.mover, player=1 - state.player)
    if rules.completed(turned._replace(en_passant=0)).checkers:
        return ["the side that has just moved is in check"]
    king, checkers = lowest_bit(state.kings & state.mover), rules.completed(state).checkers
    if state.en_passant and checkers:  # The pawn's two steps must have given the check.
        pawn = forward(state.en_passant, 1 - state.player)
        before = ((state.mover | state.other) ^ pawn) | forward(state.en_passant, state.player)
        was_in_check = checkers != pawn and rules.attacks.attackers(state, king, before)
        is_impossible = count_bits(checkers) > 1 or was_in_check
    elif count_bits(checkers) == 2:  # One move cannot give check from two opposite sides.
        between = rules.attacks.between(lowest_bit(checkers), highest_bit(checkers))
        is_impossible = (between >> king) & 1
    else:
        is_impossible = count_bits(checkers) > 2
    return ["no move could have given this check"] if is_impossible else []
