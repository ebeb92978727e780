"""The rules of chess, and the order in which a search should try the moves.

Many programs generate every move that a piece could make, and then take back those that leave the
king in check. These rules write only legal moves, by finding the checks and pins first.
"""

from arena.core.bitops import bit, count_bits, lowest_bit
from arena.core.compiled import not_inlined, scratch
from arena.core.rules import Buffer, Rules
from arena.core.scores import DRAW, IN_PLAY, WIN
from arena.games.chess.attacks import Attacks
from arena.games.chess.state import (
    DARK_SQUARES,
    EVERY_SQUARE,
    FIRST_RANK,
    KING,
    LAST_RANK,
    MOVE_BITS,
    MOVE_MASK,
    NEXT_FILE,
    PAWN,
    QUEEN,
    THIRD_RANKS,
    TO_BISHOP,
    TO_KNIGHT,
    TO_QUEEN,
    TO_ROOK,
    ChessState,
    forward,
    home_rank,
    kind_at,
    move_of,
    new_piece_of,
    origin_of,
    pieces_of,
    planes_of,
    target_of,
)

FIFTY_MOVES = 100
"""The game is drawn after this many plies with no capture and no pawn's move."""
WORTH_IN_PAWNS = 1, 3, 3, 5, 9, 0
"""What each kind of piece is worth, from pawn to king, in guessing which moves to search first."""


class ChessRules(Rules[ChessState]):
    """The rules of chess.

    Repetition, or fifty moves each with no capture or pawn's move, draws the game at once. No
    player has to claim the draw.
    """

    most_moves = 15 * 27 + 8
    """The most legal moves that a position can have, which sets the size of a buffer of moves.

    A real game never offers more than 218, but a FEN may give a side fifteen queens.
    """
    learns_order = True

    def __init__(self) -> None:
        self.attacks = Attacks()

    def to_move(self, state: ChessState) -> int:
        return state.player

    def result(self, state: ChessState) -> int:
        if not self.has_move(state):
            return -WIN if state.checkers else DRAW
        if state.clock >= FIFTY_MOVES:
            return DRAW
        return IN_PLAY if could_mate(state, state.mover) or could_mate(state, state.other) else DRAW

    def has_move(self, state: ChessState) -> bool:
        """Tell whether the mover has any legal move."""
        # A pawn that is on no line through its king cannot be pinned. Most positions have such a
        # pawn that can step forward, which spares the leaves of a search from writing any moves.
        king = lowest_bit(state.kings & state.mover)
        in_line = self.attacks.straight[king] | self.attacks.diagonal[king]
        steps = forward(state.pawns & state.mover & ~in_line, state.player)
        if steps & ~(state.mover | state.other) and not state.checkers:
            return True
        return self.king_targets(state, king, EVERY_SQUARE) != 0 or self.writes_any_move(state)

    def writes_any_move(self, state: ChessState) -> bool:
        """Tell whether there is a legal move, the slow way: by listing them all.

        This needs a temporary buffer, and the compiler cannot inline a function that has one. So it
        is kept apart from the quick test, `has_move`.
        """
        return self.write_moves(state, scratch(self)) > 0

    def write_moves(self, state: ChessState, out: Buffer) -> int:
        return self.write_moves_to(state, EVERY_SQUARE, out)

    @not_inlined
    def write_moves_to(self, state: ChessState, wanted: int, out: Buffer) -> int:
        """Put the legal moves that end on the `wanted` squares into a buffer, and return how many.

        Promotions and captures en passant are always included, wherever they end.
        """
        attacks, occupied = self.attacks, state.mover | state.other
        king = lowest_bit(state.kings & state.mover)
        pinned, allowed = attacks.pinned(state, king), ~state.mover
        if state.checkers:  # Take the checker, or block it. Against two, only the king can move.
            allowed = state.checkers | attacks.between(king, lowest_bit(state.checkers))
            allowed = allowed if count_bits(state.checkers) == 1 else 0

        pieces, count = state.mover, 0
        while pieces:
            origin = lowest_bit(pieces)
            pieces ^= bit(origin)
            kind, promoting = kind_at(state, origin), 0
            is_pinned = (pinned >> origin) & 1  # Then it must stay in line with its king.
            reach = attacks.through(king, origin) & allowed if is_pinned else allowed
            if kind == PAWN:
                targets = self.pawn_targets(state, origin) & reach
                promoting = targets & (FIRST_RANK | LAST_RANK)
                targets = (targets & wanted) | promoting
                if state.en_passant and self.may_take_en_passant(state, origin):
                    targets |= state.en_passant
            elif kind == KING:
                targets = self.king_targets(state, king, wanted)
            else:
                targets = attacks.of_piece(kind, state.player, origin, occupied) & reach & wanted
            count = _append_moves(origin, targets, promoting, out, count)
        return count

    def pawn_targets(self, state: ChessState, origin: int) -> int:
        """Return the squares that the pawn on `origin` can step to or capture on, pins aside."""
        empty = ~(state.mover | state.other)
        steps = forward(bit(origin), state.player) & empty
        steps |= forward(steps & THIRD_RANKS[state.player], state.player) & empty
        captures: int = self.attacks.pawns[64 * state.player + origin] & state.other
        return steps | captures

    def may_take_en_passant(self, state: ChessState, origin: int) -> bool:
        """Tell whether the pawn on `origin` may capture en passant.

        Two pawns leave their squares at once, which can uncover a check that no pin shows. So this
        makes the capture on a copy of the occupied squares, and looks at the king.
        """
        if not self.attacks.pawns[64 * state.player + origin] & state.en_passant:
            return False
        taken = forward(state.en_passant, 1 - state.player)
        occupied = ((state.mover | state.other) ^ bit(origin) ^ taken) | state.en_passant
        return self.attacks.attackers(state, lowest_bit(state.kings & state.mover), occupied) == 0

    @not_inlined
    def king_targets(self, state: ChessState, king: int, wanted: int) -> int:
        """Return the squares among `wanted` that the king may move to, castling included."""
        others = (state.mover | state.other) ^ bit(king)
        targets: int = self.attacks.kings[king] & ~state.mover & wanted
        targets = self.unattacked(state, targets, others)
        rooks = 0 if state.checkers else state.castling & state.mover
        while rooks:
            rook = lowest_bit(rooks)
            rooks ^= bit(rook)
            step = NEXT_FILE if rook > king else -NEXT_FILE
            may_cross = (targets >> (king + step)) & 1
            if may_cross and not self.attacks.between(king, rook) & others:
                targets |= self.unattacked(state, bit(king + 2 * step), others)
        return targets

    def unattacked(self, state: ChessState, squares: int, occupied: int) -> int:
        """Return those of `squares` that the opponent does not attack."""
        left = squares
        while left:
            square = lowest_bit(left)
            left ^= bit(square)
            if self.attacks.attackers(state, square, occupied):
                squares ^= bit(square)
        return squares

    def play(self, state: ChessState, move: int) -> ChessState:
        origin, target, new_piece = origin_of(move), target_of(move), new_piece_of(move)
        left, reached, player = bit(origin), bit(target), state.player
        taken, castling = reached & state.other, state.castling & ~(left | reached)
        rook_squares = 0  # In castling, the square that the rook leaves and the one it reaches.
        passed = 0  # The square that a pawn passes over in a double step.
        if left & state.pawns:
            if reached == state.en_passant:
                taken = forward(reached, 1 - player)
            if abs(target - origin) == 2:
                passed = forward(left, player)
        elif left & state.kings:
            castling &= ~home_rank(player)
            if abs(target - origin) == 2 * NEXT_FILE:
                corner = origin + 3 * NEXT_FILE if target > origin else origin - 4 * NEXT_FILE
                rook_squares = bit(corner) | bit((origin + target) // 2)

        new_knight = reached if new_piece == TO_KNIGHT else 0
        new_bishop = reached if new_piece == TO_BISHOP else 0
        new_rook = reached if new_piece == TO_ROOK else 0
        new_queen = reached if new_piece == TO_QUEEN else 0
        after = ChessState(
            _moved(state.pawns, left, 0 if new_piece else reached, taken),
            _moved(state.knights, left, reached, taken) | new_knight,
            _moved(state.bishops, left, reached, taken) | new_bishop,
            (_moved(state.rooks, left, reached, taken) ^ rook_squares) | new_rook,
            _moved(state.queens, left, reached, taken) | new_queen,
            _moved(state.kings, left, reached, taken),
            state.other ^ taken,  # The turn passes, so these are now the mover's pieces.
            state.mover ^ left ^ reached ^ rook_squares,
            castling,
            passed,
            0,  # The checkers are found below.
            1 - player,
            0 if taken or left & state.pawns else state.clock + 1,
            state.move_number + player,
        )
        return self.completed(after)

    def completed(self, state: ChessState) -> ChessState:
        """Return a copy of a new position, with the two fields that depend on attacks worked out.

        `checkers` becomes the pieces that give check, and `en_passant` is cleared unless a pawn may
        legally capture there.
        """
        king = lowest_bit(state.kings & state.mover)
        checkers = self.attacks.attackers(state, king, state.mover | state.other)
        passed = self.usable_en_passant(state) if state.en_passant else 0
        # This is `state._replace(en_passant=passed, checkers=checkers)`, in a form that compiles.
        return ChessState(*state[:9], passed, checkers, *state[11:])

    @not_inlined
    def usable_en_passant(self, state: ChessState) -> int:
        """Return the state's en passant square if some pawn may capture there, or else 0."""
        takers = self.attacks.pawns[64 * (1 - state.player) + lowest_bit(state.en_passant)]
        takers &= state.pawns & state.mover
        while takers:
            origin = lowest_bit(takers)
            takers ^= bit(origin)
            if self.may_take_en_passant(state, origin):
                return state.en_passant
        return 0

    def key(self, state: ChessState) -> tuple[int, int, int, int]:
        """Pack a position into four bitboards, which identify it in the transposition table.

        That gives each square four bits: one for its piece's colour, and three for a kind from 1 to
        7. Kind 7 is for the king of the player to move, a rook that may castle, and the en passant
        square. Its colour and its place tell which of these it is.
        """
        ones, twos, fours = planes_of(state)
        sevens = (state.kings & state.mover) | state.castling | state.en_passant
        white = pieces_of(state, 0) | (state.en_passant if state.player else 0)
        return ones | sevens, twos | sevens, fours | sevens, white

    def quiet_plies(self, state: ChessState) -> int:
        return state.clock

    def write_captures(self, state: ChessState, out: Buffer) -> int:
        """Put the moves that a quiescence search tries into a buffer, and return how many.

        They are the captures and the promotions to a queen or, when in check, every legal move. A
        line of such moves always ends, at the latest by the rule of fifty moves.
        """
        found = self.write_moves_to(state, EVERY_SQUARE if state.checkers else state.other, out)
        count = 0
        for index in range(found):
            out[count] = out[index]
            new_piece = new_piece_of(out[index])
            is_kept = state.checkers != 0 or new_piece == 0 or new_piece == TO_QUEEN
            count += 1 if is_kept else 0
        _sort_moves(self.attacks, state, out, count, True)
        return count

    def may_stand_pat(self, state: ChessState) -> bool:
        return state.checkers == 0

    def board_shape(self) -> tuple[int, int]:
        return 8, 8

    def write_cells(self, state: ChessState, out: Buffer) -> None:
        white, black = pieces_of(state, 0), pieces_of(state, 1)
        for square in range(64):
            piece = ((white >> square) & 1) + 2 * ((black >> square) & 1)
            file, rank = square >> 3, square & 7
            out[8 * (7 - rank) + file] = piece + 2 * kind_at(state, square)

    def is_worth_remembering(self, state: ChessState, depth: int) -> bool:
        return depth >= 2

    def write_candidates(self, state: ChessState, depth: int, out: Buffer) -> int:
        count = self.write_moves(state, out)
        _sort_moves(self.attacks, state, out, count, depth > 1)
        return count

    def is_quiet(self, state: ChessState, move: int) -> bool:
        is_capture = (state.other >> target_of(move)) & 1
        return not is_capture and new_piece_of(move) != TO_QUEEN


def could_mate(state: ChessState, own: int) -> bool:
    """Tell whether the side whose pieces are `own` could mate, given the opponent's help."""
    if own & (state.pawns | state.rooks | state.queens):
        return True
    if own & state.knights:
        # A lone knight mates only if one of the king's own pieces, not a queen, hems the king in.
        blockers = (state.mover | state.other) & ~own & ~(state.kings | state.queens)
        return count_bits(own) > 2 or blockers != 0
    # Bishops on one colour need a pawn, a knight or another bishop on the squares of the other.
    on_both_colours = (state.bishops & DARK_SQUARES) != 0 and (state.bishops & ~DARK_SQUARES) != 0
    return (own & state.bishops) != 0 and (on_both_colours or (state.pawns | state.knights) != 0)


def _moved(pieces: int, left: int, reached: int, taken: int) -> int:
    """Return the bitboard of one kind of piece, as it is after a move by a piece of any kind.

    The move goes from the square `left` to `reached`, and captures whatever is on `taken`.
    """
    return (pieces & ~(left | taken)) | (reached if pieces & left else 0)


def _append_moves(origin: int, targets: int, promoting: int, out: Buffer, count: int) -> int:
    """Add to a buffer one piece's moves to each of its target squares, and return the new count.

    The buffer already holds `count` moves. A pawn that promotes has four moves to each target.
    """
    while targets:
        target = lowest_bit(targets)
        targets ^= bit(target)
        if promoting:
            for new_piece in range(TO_BISHOP, TO_ROOK + 1):
                out[count] = move_of(origin, target, new_piece)
                count += 1
        else:
            out[count] = move_of(origin, target, 0)
            count += 1
    return count


# The order in which a search tries the moves. It changes no result, only the time taken.


def _centrality(square: int) -> int:
    """Return 0 for a corner, rising to 6 for the four central squares."""
    file, rank = square >> 3, square & 7
    return min(file, 7 - file) + min(rank, 7 - rank)


def _move_rank(attacks: Attacks, state: ChessState, move: int, sees_recapture: bool) -> int:
    """Return a guess at how good a move is, so that a search can try the highest first.

    The largest capture by the smallest piece is best, and then come the moves towards the centre.
    If `sees_recapture` is true, a capture comes last if taking back would win the opponent
    material.
    """
    origin, target = origin_of(move), target_of(move)
    gain = WORTH_IN_PAWNS[kind_at(state, target)] if (state.other >> target) & 1 else 0
    if new_piece_of(move) == TO_QUEEN:
        gain += WORTH_IN_PAWNS[QUEEN]
    if not gain:
        return _centrality(target) - _centrality(origin)
    at_risk = WORTH_IN_PAWNS[kind_at(state, origin)]
    occupied = (state.mover | state.other) ^ bit(origin)
    # A factor of 16 makes a pawn's gain outweigh any difference in the risk or the centrality.
    if sees_recapture and at_risk > gain and attacks.attackers(state, target, occupied):
        return 16 * (gain - at_risk)
    return 16 * gain - at_risk


@not_inlined
def _sort_moves(
    attacks: Attacks, state: ChessState, moves: Buffer, count: int, sees_recapture: bool
) -> None:
    """Sort the first `count` moves in place, the most promising first, with an insertion sort."""
    # While they are sorted, each move carries its negated rank in the bits above it.
    for index in range(count):
        move, place = moves[index], index
        ranked = (-_move_rank(attacks, state, move, sees_recapture) << MOVE_BITS) | move
        while place > 0 and moves[place - 1] > ranked:
            moves[place] = moves[place - 1]
            place -= 1
        moves[place] = ranked
    for index in range(count):
        moves[index] &= MOVE_MASK
