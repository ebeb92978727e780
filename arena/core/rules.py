"""What a search needs to know about a game. This protocol is private and may change.

Rules are pure functions of an immutable state. A pass or a whole multi-jump is one move, and a
player may move twice running. In compiled code a state is a NamedTuple of words, `Wide` numbers or
buffers, and a move is an integer from 0 to 2**34. Rules that stay in Python use whatever they like.
"""

from abc import ABC, abstractmethod
from collections.abc import Callable, MutableSequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Annotated, Any, ClassVar, Generic, Protocol, TypeAlias, TypeVar

from arena.core.scores import DISPLAYED_WIN, PROVEN, WIN, is_decisive, margin_of

if TYPE_CHECKING:  # A bare `Game` is one with any state. Python 3.11 has no such defaults.
    import typing_extensions

    StateT = typing_extensions.TypeVar("StateT", default=Any)
else:
    StateT = TypeVar("StateT")

Buffer: TypeAlias = MutableSequence[Any]
"""An array of 64-bit integers, such as an `array("q")`. Compiled code does not know its length."""

Cells: TypeAlias = tuple[int, ...]
"""The numbers on the board of a function game, by rows from the top."""

Wide: TypeAlias = Annotated[int, "wide"]
"""The type of a bitboard that may need more than 64 bits, and is never negative.

In compiled code it takes `Rules.wide_words` 64-bit words.
"""

SHORTEST_THREEFOLD = 8
"""The fewest plies in which a position can occur three times.

Each player must move a piece out and back, and then do so again.
"""
UNLIMITED = 2047
"""The `depth` of a search that goes to the end of the game."""


class Rules(ABC, Generic[StateT]):
    """The rules of one game, in the form that a search uses: its moves, turns and results.

    Compiled code can read only those attributes whose names do not start with an underscore.
    """

    most_moves: ClassVar[int]
    """The most legal moves that any position can have, which sets the size of move buffers.

    Rules in plain Python may set it to 0, and resize the list of moves themselves.
    """
    wide_words: ClassVar[int] = 1
    """How many 64-bit words compiled code uses for each of this game's `Wide` bitboards."""
    has_margins = False
    """Whether a win by more points is a better win. If not, a quicker win is better."""
    has_payoffs = False
    """Whether the game ends in a payoff, like the numbers at the leaves of a textbook's tree.

    Users are then shown the payoff itself as the score.
    """
    has_book = False
    """Whether the game has a book of solved opening positions, which `bounds` looks up.

    With one, a search to the end of the game is feasible even from the first moves.
    """
    learns_order = False
    """Whether a move that refutes one line tends to refute others, so that killer moves pay."""
    knows_good_moves = True
    """Whether `write_candidates` gives a useful order. If not, the search learns one as it goes."""
    has_cheap_play = True
    """Whether `play` and `key` take less time than a read from main memory.

    If so, it pays to play moves early, only to start loading their entries in the table.
    """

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
        """Count the plies since the last irreversible move, such as a capture in chess.

        Return -1 if the game has no rule about repeated positions.
        """
        return -1

    def repeats_to_draw(self, state: StateT) -> int:
        """Return how many earlier occurrences of this position make it a draw, or 0 if none can.

        Only occurrences since the last irreversible move count. Such a draw overrides whatever
        `result` says.
        """
        return 2 if self.quiet_plies(state) >= SHORTEST_THREEFOLD else 0

    def is_history_free(self, state: StateT, depth: int) -> bool:
        """Whether a search of `depth` plies gives the same score however `state` was reached."""
        quiet = self.quiet_plies(state)
        return quiet <= 0 or quiet + depth < SHORTEST_THREEFOLD

    def write_captures(self, state: StateT, out: Buffer) -> int:
        """Write the moves for quiescence search to `out`, and return their number.

        The most promising come first. Any sequence of such moves must come to an end.
        """
        return 0

    def may_stand_pat(self, state: StateT) -> bool:
        """Whether quiescence search may stop here, as the player is not forced to capture."""
        return True

    def board_shape(self) -> tuple[int, int]:
        """Return the board's numbers of rows and columns, or (0, 0) if it is not a grid."""
        return 0, 0

    def write_cells(self, state: StateT, out: Buffer) -> None:
        """Write the board to `out` by rows from the top, as a user's heuristic gets it.

        An empty cell is 0. The first player's pieces are 1, 3, 5 and so on by kind, and the second
        player's are 2, 4, 6 and so on.
        """
        raise NotImplementedError

    def margin(self, score: int) -> float:
        """Return the lead in points that the search's score of a proven result stands for.

        It is for a game that is won by a number of points, and is negative for a loss.
        """
        return margin_of(score)

    def display_score(self, heuristic: "Heuristic", score: int) -> float:
        """Convert a search's score to the number that users are shown."""
        is_payoff = self.has_payoffs and is_decisive(score)
        return self.margin(score) if is_payoff else heuristic.display_score(score)

    def for_compiled_search(self, check_clock: Callable[[], None]) -> "Rules":
        """Return the form of these rules that one compiled search will use.

        Most rules serve as they are. Those that need working memory return a new object, so that no
        two searches share it. They call `check_clock` before any step that may be slow.
        """
        return self

    def as_root(self, state: Any) -> StateT:
        """Convert a state of the game to the form in which these rules begin a search from it."""
        root: StateT = state
        return root

    # The rest is optional knowledge. It saves work, and must never change a search's answer.

    def longest(self, state: StateT) -> int:
        """Return the most plies that the game can still last, or `UNLIMITED` for no bound."""
        return UNLIMITED

    def is_wide(self, start: Any) -> bool:
        """Whether a game that begins at `start` has so many moves that it needs a larger table."""
        return self.most_moves > 128

    def is_worth_remembering(self, state: StateT, depth: int) -> bool:
        """Whether to use the transposition table for `state`, with `depth` plies left to search.

        Near the leaves, searching a position again is quicker than using the table.
        """
        return depth >= 3

    def bounds(self, state: StateT, depth: int) -> tuple[int, int]:
        """Return the lowest and highest scores that a search of `depth` plies could find.

        They are from the view of the player to move. `PROVEN` is the score that divides estimates
        from proven wins. So an upper bound of `PROVEN` says only that the search can find no win,
        and a lower bound of `-PROVEN` that it can find no loss.
        """
        return -(WIN - 1), WIN - 1

    def read_book(self) -> None:
        """Load the opening book now, so that `bounds` need not load it during a timed move."""

    def write_candidates(self, state: StateT, depth: int, out: Buffer) -> int:
        """Write the moves worth searching to `out`, most promising first, and return their number.

        A move may be left out if, within `depth` plies, it is no better than one that stays.
        """
        return self.write_moves(state, out)

    def is_quiet(self, state: StateT, move: Any) -> bool:
        """Whether a move is an ordinary one, unlike a capture in chess.

        The search tries killer moves before the ordinary moves, but after the others.
        """
        return True


@dataclass(frozen=True)
class ScoreCode:
    """A user's heuristic, compiled to machine code.

    The code checks that every index is in bounds, so it is safe to run in any of Arena's processes.
    """

    object_file: bytes
    weights: bytes
    platform: str
    """The Python and the processor that the machine code was made for. It runs on no other."""


@dataclass(frozen=True)
class RulesCode:
    """The `moves`, `play` and `winner` of a user's game, compiled to machine code.

    `call_moves` and `call_play` in `arena.core.compiled` say how the code is called.
    """

    object_file: bytes
    platform: str
    """The Python and the processor that the machine code was made for. It runs on no other."""


class GameCalls(Protocol):
    """The functions of a user's game, with their answers checked. Players are 1 and 2.

    A move is a code from `arena.core.move_codes`. A fault in the game raises `RulesError`.
    """

    @property
    def shape(self) -> tuple[int, int]:
        """The board's numbers of rows and columns."""

    def moves(self, cells: Cells, player: int) -> list[int]:
        """List the legal moves of an unfinished position: at least one, and not too many."""

    def play(self, cells: Cells, player: int, move: int) -> tuple[Cells, int, int | None]:
        """Return the board after a move, who moves next, and the winner.

        The winner is None while the game goes on, and 0 for a draw.
        """

    def machine_code(self) -> RulesCode | None:
        """Compile the functions, and return their code, or None if they must stay in Python."""


@dataclass(frozen=True)
class Preparation:
    """Whether a heuristic was compiled, with what its author should be told about that."""

    remark: str = ""
    warning: str = ""
    """A warning about the heuristic for its author, or "" if there is none.

    It is the rest of a sentence that begins with the agent's name.
    """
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
        """Do any slow work, such as compiling, before a search uses this heuristic.

        Return whether it was compiled, and anything that its author should be told.
        """
        return Preparation()

    def probe(self) -> list[str]:
        """Try a user's heuristic on a few boards, and warn if it seems written for another kind."""
        return []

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
        """Convert a score from the search's integer scale back to the heuristic's own units."""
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
