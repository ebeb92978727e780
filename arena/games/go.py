"""Go, scored by area.

A state's bitboards are `Wide`: they have more bits than one machine word. The rows lie one after
another, from row 1, with spare bits between them so that nothing wraps round an edge. Every stone
of a set can then step to its neighbours at once, by four shifts. On a small board:

    3 | 22 23 24 (25 ...)
    2 | 11 12 13 (14 ...)        A move is the number of its point, or `PASS`.
    1 |  0  1  2  (3 ...)
      +---------
         a  b  c

A group is a set of one player's stones that are joined along the lines. Its liberties are the
empty points beside it, and it is captured when it has none left.
"""

from array import array
from collections.abc import Hashable
from dataclasses import dataclass
from functools import cached_property
from itertools import compress
from random import Random
from typing import ClassVar, NamedTuple, cast

from arena.core.bitops import count_bits, lowest_bit, only_bit, word
from arena.core.board_layout import BoardLayout, PlacementLayout
from arena.core.compiled import not_inlined
from arena.core.game import Game, GtpProtocol
from arena.core.messages import counted
from arena.core.options import OptionError, option
from arena.core.rules import Buffer, Heuristic, Rules, Wide
from arena.core.scores import DRAW, IN_PLAY, WIN
from arena.games.grid import why_no_cell

LARGEST_SIZE = 19
LARGEST_SMALL_SIZE = 10
"""The largest board size whose bitboards fit in 128 bits, for the faster `SmallGoRules`."""
PASS = (LARGEST_SIZE + 1) * LARGEST_SIZE
"""The move that passes. Its number is higher than that of any point."""
NO_KO = -1

# These stir the bits of a hash, so that the same moves in another order give another hash.
MIXING_SHIFT = 29
MIXING_FACTOR = 0x2545F4914F6CDD1D


# The rules.


class GoState(NamedTuple):
    """A position in Go."""

    mover: Wide
    """The stones of the player to move."""
    other: Wide
    """The other player's stones."""
    empty: Wide
    """The empty points."""
    ko: int
    """The point where the ko rule forbids the player to move to recapture at once, or `NO_KO`."""
    passes: int
    """The number of passes in a row that led here."""
    plies: int
    """The number of moves so far. Black is to move when it is even."""
    fewest_empty: int
    """The smallest number of empty points on any earlier board of this game.

    A board with fewer still must be new, so it need not be checked for repetition.
    """
    board_hash: int
    """A hash of where the stones are."""
    line_hash: int
    """A hash of the sequence of moves so far.

    It keeps two states unequal if they reach the same board by different moves. Their futures may
    differ, since repeating an earlier board draws the game.
    """


class GoRules(Rules[GoState]):
    """The rules of Go, on a board of any size."""

    most_moves = LARGEST_SIZE * LARGEST_SIZE + 1
    wide_words = 6
    learns_order = True

    def __init__(self, size: int, komi: float) -> None:
        self.size = size
        self.komi_in_half_points = round(2 * komi)
        random = Random(0)
        self.codes = array("q", [word(random.getrandbits(64)) for _ in range(2 * (PASS + 1))])
        """A random number for each stone that could be placed, at index `2 * point + player`.

        A board's hash is the exclusive or of the numbers of its stones, which is called Zobrist
        hashing.
        """

    def stride(self) -> int:
        """Return the number of bits from one row to the next.

        It is a method and not a field so that compiled code sees a constant, and shifts faster.
        """
        return LARGEST_SIZE + 1

    def beside(self, points: Wide) -> Wide:
        """Return the neighbours of `points`. Some of them may be off the board."""
        return (points << 1) | (points >> 1) | (points << self.stride()) | (points >> self.stride())

    def spread(self, points: Wide, within: Wide) -> Wide:
        """Flood fill: return `points`, with every point of `within` that is joined to them."""
        newest = points
        while newest:
            newest = self.beside(newest) & within & ~points
            points |= newest
        return points

    def to_move(self, state: GoState) -> int:
        return state.plies & 1

    def longest(self, state: GoState) -> int:
        # A game is stopped and counted after twice as many plies as the board has points.
        return 2 * self.size * self.size - state.plies

    def result(self, state: GoState) -> int:
        if state.passes < 2 and self.longest(state) > 0:
            return IN_PLAY
        own = self.area(state, state.mover, state.other)
        theirs = self.area(state, state.other, state.mover)
        lead = 2 * (own - theirs)
        lead += self.komi_in_half_points if state.plies & 1 else -self.komi_in_half_points
        return WIN if lead > 0 else -WIN if lead < 0 else DRAW

    @not_inlined
    def area(self, state: GoState, own: Wide, theirs: Wide) -> int:
        """Count one player's stones, and the empty points that only those stones can reach."""
        return count_bits(self.spread(own, state.empty) & ~self.spread(theirs, state.empty))

    @not_inlined
    def write_moves(self, state: GoState, out: Buffer) -> int:
        points, count = self.playable(state), 0
        while points:
            out[count] = lowest_bit(points)
            count += 1
            points &= points - 1
        out[count] = PASS
        return count + 1

    def playable(self, state: GoState) -> Wide:
        """Return the points where the mover may place a stone."""
        points = state.empty & ~self.suicides(state)
        if state.ko != NO_KO:
            points ^= only_bit(points, state.ko)
        return points

    def suicides(self, state: GoState) -> Wide:
        """Return the points where the mover may not play, as the stone would have no liberty.

        Only a hole can be one: an empty point with no empty neighbour. A hole is still playable if
        it joins a group of the mover's that has another liberty, or takes an opposing group's last.
        """
        holes = state.empty & ~self.beside(state.empty)
        if not holes:
            return holes
        open_points = state.empty ^ holes
        # A group that touches a hole and an open point has two liberties, so most need no count.
        joined = self.spread(state.mover & self.beside(open_points), state.mover)
        holes &= ~self.beside(joined)
        unchecked = self.beside(holes) & (state.mover | state.other)
        while unchecked:
            stone = unchecked & -unchecked
            is_own = bool(stone & state.mover)
            group = self.spread(stone, state.mover if is_own else state.other)
            liberties = self.beside(group) & state.empty
            has_two_liberties = bool(liberties & (liberties - 1))
            if is_own == has_two_liberties:  # Either it is safe to join, or it can be captured.
                holes &= ~liberties
            unchecked &= ~group & self.beside(holes)
        return holes

    @not_inlined
    def play(self, state: GoState, move: int) -> GoState:
        player, own, theirs, empty = state.plies & 1, state.mover, state.other, state.empty
        ko, passes, board_hash = NO_KO, state.passes + 1, state.board_hash
        if move != PASS:
            stone = only_bit(empty, move)
            taken = self.captured(self.beside(stone) & theirs, theirs, empty ^ stone)
            # It is a ko if a lone stone takes one stone, and could be taken back at once.
            if count_bits(taken) == 1 and not self.beside(stone) & (own | empty):
                ko = lowest_bit(taken)
            own, theirs, empty = own | stone, theirs ^ taken, (empty ^ stone) | taken
            passes = 0
            board_hash ^= self.codes[2 * move + player]
            while taken:
                board_hash ^= self.codes[2 * lowest_bit(taken) + 1 - player]
                taken &= taken - 1
        fewest_empty = min(state.fewest_empty, count_bits(state.empty))
        stirred = (state.line_hash ^ (state.line_hash >> MIXING_SHIFT)) * MIXING_FACTOR
        line_hash = word(stirred + self.codes[2 * move])
        plies = state.plies + 1
        return GoState(theirs, own, empty, ko, passes, plies, fewest_empty, board_hash, line_hash)

    def captured(self, touched: Wide, stones: Wide, empty: Wide) -> Wide:
        """Return the stones that a move captures: the groups beside it that touch no empty point.

        `stones` holds all of one player's stones, and `touched` those of them that are beside the
        move.
        """
        beside_empty = self.beside(empty)
        taken = touched ^ touched  # An empty set. Compiled code would not take a plain 0 as `Wide`.
        touched &= ~beside_empty
        while touched:
            # Grow a group from one of its stones, and stop as soon as it finds a liberty.
            group = newest = touched & -touched
            while newest and not newest & beside_empty:
                newest = self.beside(newest) & stones & ~group
                group |= newest
            if not newest:
                taken |= group
            touched &= ~group
        return taken

    def key(self, state: GoState) -> tuple[int]:
        return (state.board_hash,)

    def quiet_plies(self, state: GoState) -> int:
        # Captures can undo any move, so every earlier board might come again.
        return state.plies

    def repeats_to_draw(self, state: GoState) -> int:
        # One repeat is a draw. A pass is no repeat, and a board that is the fullest yet is new.
        return int(state.passes == 0 and count_bits(state.empty) >= state.fewest_empty)

    def is_history_free(self, state: GoState, depth: int) -> bool:
        return False

    def board_shape(self) -> tuple[int, int]:
        return self.size, self.size

    def write_cells(self, state: GoState, out: Buffer) -> None:
        size, player = self.size, state.plies & 1
        for cell in range(size * size):
            out[cell] = 0
        for stones, piece in ((state.mover, 1 + player), (state.other, 2 - player)):
            while stones:
                row, column = divmod(lowest_bit(stones), self.stride())
                out[(size - 1 - row) * size + column] = piece
                stones &= stones - 1

    def is_worth_remembering(self, state: GoState, depth: int) -> bool:
        return depth >= 2


class SmallGoRules(GoRules):
    """The rules of Go with narrower, faster bitboards, for sizes up to `LARGEST_SMALL_SIZE`."""

    most_moves = LARGEST_SMALL_SIZE * LARGEST_SMALL_SIZE + 1
    wide_words = 2

    def stride(self) -> int:
        return LARGEST_SMALL_SIZE + 1


# The heuristic.

POINT_VALUE = 4
"""The heuristic's score for controlling one point of the board. A liberty scores 1."""


@dataclass(frozen=True)
class Influence(Heuristic[GoState]):
    """Stones, the empty points that are nearer to them than to the opponent's, and liberties.

    This heuristic counts those for each side, and takes the difference. A liberty is an empty point
    beside a stone.
    """

    rules: GoRules

    @not_inlined
    def score(self, state: GoState, player: int) -> int:
        rules, own, theirs, free = self.rules, state.mover, state.other, state.empty
        # Without liberties in the score, filling one's own eye would cost nothing.
        lead = count_bits(rules.beside(own) & free) - count_bits(rules.beside(theirs) & free)
        # Both sides spread out a step at a time. A point that they reach together cancels out.
        while own | theirs:
            lead += POINT_VALUE * (count_bits(own) - count_bits(theirs))
            own, theirs = rules.beside(own) & free, rules.beside(theirs) & free
            free &= ~(own | theirs)
        komi = (POINT_VALUE // 2) * rules.komi_in_half_points
        return (lead if player == rules.to_move(state) else -lead) + (komi if player else -komi)

    def nodes_between_checks(self) -> int:
        return 2048

    def unscaled(self, score: int) -> float:
        return score / POINT_VALUE


# The options and the notation.

COLUMN_NAMES = "abcdefghjklmnopqrst"
"""By custom, a Go board has no column i."""


@dataclass(frozen=True, kw_only=True)
class Go(Game[GoState]):
    """Go, scored by area with every stone counted as alive.

    A player's area is their stones and the empty points that only they surround. No stone is
    removed as dead at the end, so it must be captured in play.
    """

    name = "go"
    sides = ("Black", "White")
    heuristics: ClassVar = {"influence": Influence}

    size: int = option(9, "the lines each way", ge=2, le=LARGEST_SIZE)
    komi: float = option(7.5, "the points that White is given", ge=-361, le=361)

    def __post_init__(self) -> None:
        if self.komi % 0.5:
            raise OptionError("komi", "use a whole number of points, or one that ends in .5.")

    def rules_in_words(self) -> str:
        return (
            f"The game is Go, on a board of {self.size} by {self.size}. Black (X) goes first, and "
            "then White (O). A move puts a stone on an empty point, shown as a dot, or passes. A "
            "group of stones with no empty point beside it is captured. Suicide is illegal, and "
            "so is retaking a ko at once. Any other move that repeats an earlier board draws the "
            "game. Two passes in a row end it. Each player then scores their stones and the empty "
            f"points that only they surround, White adds {self.komi:g}, and the higher score "
            "wins. Every stone counts as alive, so capture dead stones before you pass. A move is "
            "a column's letter and a row's number, such as b2, or the word pass. There is no "
            "column i."
        )

    def make_rules(self) -> GoRules:
        kind = SmallGoRules if self.size <= LARGEST_SMALL_SIZE else GoRules
        return kind(self.size, self.komi)

    def start(self) -> GoState:
        return GoState(
            mover=0,
            other=0,
            empty=sum(1 << point for point in self._point_names),
            ko=NO_KO,
            passes=0,
            plies=0,
            fewest_empty=self.size**2,
            board_hash=0,
            line_hash=0,
        )

    def legal_moves(self, state: GoState) -> dict[str, int]:
        # The same moves as `write_moves` gives, picked out in one pass with no loop in Python.
        points = cast(GoRules, self.rules).playable(state)
        is_playable = f"{points:b}"[::-1].replace("0", "\0").encode()  # A byte for each bit.
        moves = dict(compress(self._named_points, is_playable))
        moves["pass"] = PASS
        return moves

    def move_text(self, state: GoState, move: int) -> str:
        return "pass" if move == PASS else self._point_names[move]

    def board(self, state: GoState) -> tuple[str, ...]:
        cells, size = [0] * self.size**2, self.size
        self.rules.write_cells(state, cells)
        marks = "".join([".XO"[cell] for cell in cells])
        return tuple(marks[start : start + size] for start in range(0, len(marks), size))

    def ending(self, state: GoState) -> str:
        return "two passes" if state.passes == 2 else "longest game"

    @cached_property
    def layout(self) -> BoardLayout:
        rows = tuple(str(number) for number in range(self.size, 0, -1))
        columns = tuple(COLUMN_NAMES[: self.size])
        return PlacementLayout(style="go", column_labels=columns, row_labels=rows)

    @property
    def protocol(self) -> GtpProtocol:
        return GtpProtocol(self.size, self.komi)

    def why_illegal(self, state: GoState, move: str) -> str:
        if move[:1] == "i" and move[1:].isdigit():
            return "Go has no column i"
        if problem := why_no_cell(self.layout, move):
            return problem
        row, column = self.layout.cell_named(move)
        if self.board(state)[row][column] != ".":
            return "that point is taken"
        if self.legal_moves(self.usual_start)[move] == state.ko:
            return "it would retake a ko at once"
        return "it would be suicide, as its group would have no liberty"

    def ending_on_repetition(self, state: GoState) -> str:
        return "repeated board"

    def final_score(self, state: GoState) -> str:
        rules = self.make_rules()
        mover = rules.area(state, state.mover, state.other)
        other = rules.area(state, state.other, state.mover)
        black, white = (other, mover) if rules.to_move(state) else (mover, other)
        lead = black - white - self.komi
        winner = "Black" if lead > 0 else "White"
        verdict = f"{winner} by {abs(lead):g}" if lead else "Level"
        points = counted(black, "point")
        return f"{verdict}: Black has {points}, and White {white} plus komi of {self.komi:g}."

    @property
    def max_nodes(self) -> int:
        # On a large board, the time that a node takes grows with the number of points.
        return min(200_000_000, 20_000_000_000 // self.size**2)

    def board_key(self, state: GoState) -> Hashable:
        return state.mover, state.other, state.ko, state.passes

    @cached_property
    def _named_points(self) -> list[tuple[str, int]]:
        """For each bit of a bitboard, its point's name and number. A spare bit has no name."""
        names = self._point_names
        return [(names.get(point, ""), point) for point in range(max(names) + 1)]

    @cached_property
    def _point_names(self) -> dict[int, str]:
        """The name of each point, such as `c3`, by its number."""
        stride, lines = self.make_rules().stride(), range(self.size)
        return {
            row * stride + column: f"{COLUMN_NAMES[column]}{row + 1}"
            for row in lines
            for column in lines
        }
