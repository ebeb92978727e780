"""What a search needs to know about a game. This protocol is private and may change.

Rules are pure functions of an immutable state. A pass or a whole multi-jump is one move, and a
player may move twice running. Compiled games use a NamedTuple of words or `Wide` numbers for a
state, and an integer from 0 to 2**34 for a move; games in plain Python use whatever they like.
"""

from abc import ABC, abstractmethod
from collections.abc import MutableSequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Annotated, Any, ClassVar, Generic, TypeAlias, TypeVar

from arena.core.scores import DISPLAYED_WIN, PROVEN, WIN, is_decisive, margin_of

if TYPE_CHECKING:  # A bare `Game` is one with any state. Python 3.11 has no such defaults.
    import typing_extensions

    StateT = typing_extensions.TypeVar("StateT", default=Any)
else:
    StateT = TypeVar("StateT")

Buffer: TypeAlias = MutableSequence[Any]
"""A run of 64-bit words, such as an `array("q")`. Compiled code does not know its length."""

Wide: TypeAlias = Annotated[int, "wide"]
"""A set of bits that takes `Rules.wide_words` words when compiled, and is never negative."""

SHORTEST_THREEFOLD = 8
"""The fewest plies in which a position can occur three times: out and back, twice each."""
UNLIMITED = 2047
"""The `depth` of a search that goes to the end of the game."""


class Rules(ABC, Generic[StateT]):
    """The rules of one game. Compiled code sees the fields whose names have no underscore."""

    most_moves: ClassVar[int]
    """The most legal moves in any position, which is how much room compiled code makes. Rules in
    plain Python that resize the list of moves themselves say 0.
    """
    wide_words: ClassVar[int] = 1
    """How many 64-bit words a `Wide` number of this game takes when compiled."""
    has_margins = False
    """Whether wins are ranked by their margin, rather than by how soon they come."""
    has_payoffs = False
    """Whether the margin is the point of the game, and so is shown as the score."""
    has_book = False
    """Whether `bounds` knows enough of the opening to put a full search within reach."""
    learns_order = False
    """Whether a move that refutes one line tends to refute others, so that killer moves pay."""

    @abstractmethod
    def to_move(self, state: StateT) -> int:
        """Return the player whose turn it is: 0 or 1."""

    @abstractmethod
    def result(self, state: StateT) -> int:
        """Return `IN_PLAY`, or the finished game's score for the player to move."""

    @abstractmethod
    def write_moves(self, state: StateT, out: Buffer) -> int:
        """Write the legal moves to `out`, always in the same order, and return their number."""

    @abstractmethod
    def play(self, state: StateT, move: Any) -> StateT:
        """Return the state after a legal move."""

    @abstractmethod
    def key(self, state: StateT) -> Any:
        """Return a tuple that tells positions apart, for the transposition table.

        In a compiled game it is a fixed number of words. Otherwise its items need only be hashable.
        """

    def quiet_plies(self, state: StateT) -> int:
        """Count the plies since the last irreversible move, or -1 if no rule bars repetition."""
        return -1

    def repeats_to_draw(self, state: StateT) -> int:
        """Return how many earlier occurrences of this position make it a draw, or 0 if none can.

        Only the quiet plies are counted. Such a draw overrides whatever `result` says.
        """
        return 2 if self.quiet_plies(state) >= SHORTEST_THREEFOLD else 0

    def is_history_free(self, state: StateT, depth: int) -> bool:
        """Whether a search of `depth` plies gives the same score however `state` was reached."""
        quiet = self.quiet_plies(state)
        return quiet <= 0 or quiet + depth < SHORTEST_THREEFOLD

    def write_captures(self, state: StateT, out: Buffer) -> int:
        """Write the moves that quiescence search plays, likeliest best first, and count them.

        Any sequence of them must come to an end.
        """
        return 0

    def may_stand_pat(self, state: StateT) -> bool:
        """Whether a player who has captures is free to make a quiet move instead."""
        return True

    def board_shape(self) -> tuple[int, int]:
        """Return the rows and columns that `write_cells` fills, or (0, 0) if there is no grid."""
        return 0, 0

    def write_cells(self, state: StateT, out: Buffer) -> None:
        """Write the board to `out` by rows from the top, as a user's heuristic gets it.

        An empty cell is 0. The first player's pieces are 1, 3, 5 and so on by kind, and the second
        player's are 2, 4, 6 and so on.
        """
        raise NotImplementedError

    def margin(self, score: int) -> float:
        """Return the winner's lead that an exact score stands for, in a game with margins."""
        return margin_of(score)

    def display_score(self, heuristic: "Heuristic", score: int) -> float:
        """Convert a search's score to the number that users are shown."""
        is_payoff = self.has_payoffs and is_decisive(score)
        return self.margin(score) if is_payoff else heuristic.display_score(score)

    # The rest is optional knowledge. It saves work, and must never change a search's answer.

    def longest(self, state: StateT) -> int:
        """Return the most plies that the game can still last, or `UNLIMITED`."""
        return UNLIMITED

    def is_worth_remembering(self, state: StateT, depth: int) -> bool:
        """Whether to use the table here. Near the leaves, searching again is quicker."""
        return depth >= 3

    def bounds(self, state: StateT, depth: int) -> tuple[int, int]:
        """Return the lowest and highest scores that a search of `depth` plies could find.

        They are from the view of the player to move. `PROVEN` as the highest says only that no win
        is in sight, and `-PROVEN` as the lowest that no loss is.
        """
        return -(WIN - 1), WIN - 1

    def read_book(self) -> None:
        """Load the opening book now, so that `bounds` need not load it during a timed move."""

    def write_candidates(self, state: StateT, depth: int, out: Buffer) -> int:
        """Write the moves worth searching to `out`, likeliest best first, and count them.

        A move may be left out if, within `depth` plies, it is no better than one that stays.
        """
        return self.write_moves(state, out)

    def is_quiet(self, state: StateT, move: Any) -> bool:
        """Whether a move is an ordinary one, which a killer move may be tried before."""
        return True


@dataclass(frozen=True)
class ScoreCode:
    """A user's heuristic as machine code. It checks every index, so any process may run it."""

    object_file: bytes
    weights: bytes
    platform: str
    """The Python and the processor that the code was made for, and alone can run on."""


@dataclass(frozen=True)
class Preparation:
    """Whether a heuristic was compiled, with what its author should be told about that."""

    remark: str = ""
    warning: str = ""
    """The rest of a sentence that begins with the agent's name."""
    is_user_code: bool = False
    code: ScoreCode | None = None

    @property
    def compiled(self) -> bool | None:
        """Whether a user's heuristic was compiled. None for a built-in one."""
        return bool(self.code) if self.is_user_code else None


class Heuristic(ABC, Generic[StateT]):
    """An estimate of the worth of an unfinished position."""

    compilable = True

    @abstractmethod
    def score(self, state: StateT, player: int) -> int:
        """Estimate how good `state` is for `player`, who need not be the one to move."""

    def prepare(self) -> Preparation:
        """Do any slow work, such as compiling, before a search is made with this."""
        return Preparation()

    def may_be_random(self) -> bool:
        """Whether scoring could use the global random generators, which must then be seeded."""
        return False

    def nodes_between_checks(self) -> int:
        """Return how many nodes a compiled search may visit before it looks at the clock."""
        return 8192

    def largest(self) -> int:
        """Return a bound on this heuristic: none of its scores is further from zero."""
        return PROVEN

    def unscaled(self, score: int) -> float:
        """Convert one of this heuristic's scores to the number that its author would write."""
        return score

    def display_score(self, score: int) -> float:
        """Convert a search's score, estimated or proven, to the number that users are shown."""
        if -PROVEN <= score <= PROVEN:
            return self.unscaled(score)
        return score - (WIN - DISPLAYED_WIN) * (1 if score > 0 else -1)


@dataclass(frozen=True)
class Constant(Heuristic[Any]):
    """A heuristic that gives every unfinished position the same score."""

    worth: int = 0

    def score(self, state: Any, player: int) -> int:
        return self.worth

    def largest(self) -> int:
        return abs(self.worth)
