"""What a search needs to know about a game. This protocol is private and may change.

Rules are pure functions of an immutable state. A pass or a whole multi-jump is one move, and a
player may move twice running. Compiled games use a NamedTuple of words or `Wide` numbers for a
state, and an integer from 0 to 2**34 for a move; games in plain Python use whatever they like.
"""

from abc import ABC, abstractmethod
from collections.abc import MutableSequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Annotated, Any, ClassVar, Generic, TypeAlias, TypeVar

from arena.core.scores import PROVEN, PUBLISHED_WIN, WIN, is_decisive, margin_of

if TYPE_CHECKING:  # A bare `Game` is one with any state. Python 3.11 has no such defaults.
    import typing_extensions

    StateT = typing_extensions.TypeVar("StateT", default=Any)
else:
    StateT = TypeVar("StateT")

Buffer: TypeAlias = MutableSequence[Any]
"""Words of memory: an `array("q")` in a field, or `scratch`. Compiled, it has no length."""

Wide: TypeAlias = Annotated[int, "wide"]
"""A set of bits that takes `Rules.wide_words` words when compiled, and is never negative."""

SHORTEST_THREEFOLD = 8
"""Each player must move out and back twice."""
UNLIMITED = 2047
"""The `depth` of a search that goes to the end of the game."""


class Rules(ABC, Generic[StateT]):
    """The rules of one game. Compiled code sees the fields whose names have no underscore."""

    most_moves: ClassVar[int]
    """No position has more legal moves; compiled code makes room for just so many. Rules in plain
    Python that replace the whole of `out`, and so make their own room, say 0."""
    wide_words: ClassVar[int] = 1
    has_margins = False
    """Whether wins are ranked by their margin, rather than by how soon they come."""
    has_payoffs = False
    """Whether, more than that, the margin is the point of the game, and is shown as the score."""
    has_book = False
    """Whether `bounds` knows enough of the opening to put a full search within reach."""
    learns_order = False
    """Whether a move that refutes one line tends to refute others. A search then tries it early."""

    @abstractmethod
    def to_move(self, state: StateT) -> int:
        """The player whose turn it is: 0 or 1."""

    @abstractmethod
    def result(self, state: StateT) -> int:
        """`IN_PLAY`, or the finished game's score for the player to move."""

    @abstractmethod
    def write_moves(self, state: StateT, out: Buffer) -> int:
        """Write an unfinished state's moves in their permanent order, and return their number."""

    @abstractmethod
    def play(self, state: StateT, move: Any) -> StateT:
        """The state after a legal move."""

    @abstractmethod
    def key(self, state: StateT) -> Any:
        """A tuple that tells positions apart: of so many words if compiled, else of hashables."""

    def quiet_plies(self, state: StateT) -> int:
        """The plies since the last move that cannot be undone, or -1 if repetition is no rule."""
        return -1

    def repeats_to_draw(self, state: StateT) -> int:
        """It is a draw, whatever `result` says, if so many of the positions in the quiet plies had
        its key. 0 if that cannot be."""
        return 2 if self.quiet_plies(state) >= SHORTEST_THREEFOLD else 0

    def is_history_free(self, state: StateT, depth: int) -> bool:
        """Whether a search of `depth` plies scores all states with this key alike."""
        quiet = self.quiet_plies(state)
        return quiet <= 0 or quiet + depth < SHORTEST_THREEFOLD

    def write_captures(self, state: StateT, out: Buffer) -> int:
        """The moves that quiescence plays out past the horizon, likeliest best first.

        Any sequence of them must come to an end.
        """
        return 0

    def may_stand_pat(self, state: StateT) -> bool:
        """Whether a player who has captures is free to make a quiet move instead."""
        return True

    def board_shape(self) -> tuple[int, int]:
        """The rows and columns that `write_cells` fills; none if the game has no such board."""
        return 0, 0

    def write_cells(self, state: StateT, out: Buffer) -> None:
        """Write the board by rows from the top. An empty cell is 0, and a piece is 1 if it is the
        first player's or 2 if the second's, plus twice the number of its kind."""
        raise NotImplementedError

    def margin(self, score: int) -> float:
        """If it `has_margins`, the lead that an exact score stands for."""
        return margin_of(score)

    def published(self, heuristic: "Heuristic", score: int) -> float:
        """Any score of a search of this game, as a number that people can read."""
        is_payoff = self.has_payoffs and is_decisive(score)
        return self.margin(score) if is_payoff else heuristic.published(score)

    # The rest is optional knowledge. It saves work, and must never change a search's answer.

    def longest(self, state: StateT) -> int:
        """The most plies that the game can still last, or `UNLIMITED`."""
        return UNLIMITED

    def is_worth_remembering(self, state: StateT, depth: int) -> bool:
        """Near the leaves, searching again is quicker than looking in the table."""
        return depth >= 3

    def bounds(self, state: StateT, depth: int) -> tuple[int, int]:
        """The least and the most that a search of `depth` plies could find for the mover.

        `PROVEN` as the most says only that no win is in sight, and `-PROVEN` as the least no loss.
        """
        return -(WIN - 1), WIN - 1

    def read_book(self) -> None:
        """Read now whatever `bounds` would otherwise read when it first needs it."""

    def write_candidates(self, state: StateT, depth: int, out: Buffer) -> int:
        """Like `write_moves`, but likeliest best first.

        A move may be left out if, within `depth` plies, it is no better than one that stays.
        """
        return self.write_moves(state, out)

    def is_quiet(self, state: StateT, move: Any) -> bool:
        """If it `learns_order`, whether the move's place is left to what the search has learnt."""
        return True


@dataclass(frozen=True)
class ScoreCode:
    """A user's heuristic as machine code. It checks every index, so it may leave its host."""

    object_file: bytes
    weights: bytes
    platform: str
    """It runs only on the same."""


@dataclass(frozen=True)
class Preparation:
    """How a heuristic will run, where its author would want to know."""

    remark: str = ""
    warning: str = ""
    """It reads on from the agent's name."""
    is_users: bool = False
    code: ScoreCode | None = None

    @property
    def compiled(self) -> bool | None:
        """None unless the heuristic is a user's own."""
        return bool(self.code) if self.is_users else None


class Heuristic(ABC, Generic[StateT]):
    """An estimate of the worth of an unfinished position."""

    compilable = True

    @abstractmethod
    def score(self, state: StateT, player: int) -> int:
        """Higher is better for `player`, who is the searcher but not always the mover."""

    def prepare(self) -> Preparation:
        """Do any slow work, such as compiling, before a search is made with this."""
        return Preparation()

    def may_be_random(self) -> bool:
        """Whether it could draw on the global generators, which must then be seeded."""
        return False

    def nodes_between_checks(self) -> int:
        """How many nodes a compiled search may visit before it looks at the clock."""
        return 8192

    def largest(self) -> int:
        """No score is further from zero than this."""
        return PROVEN

    def shown(self, score: int) -> float:
        """One of these scores as its author would write it."""
        return score

    def published(self, score: int) -> float:
        """Any score of a search with this heuristic, as a number that people can read."""
        if -PROVEN <= score <= PROVEN:
            return self.shown(score)
        return score - (WIN - PUBLISHED_WIN) * (1 if score > 0 else -1)


@dataclass(frozen=True)
class Constant(Heuristic[Any]):
    """Every unfinished position is worth the same."""

    worth: int = 0

    def score(self, state: Any, player: int) -> int:
        return self.worth

    def largest(self) -> int:
        return abs(self.worth)
