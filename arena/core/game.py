"""`Game`, the base class of every game: its rules, notation, options and heuristics.

Three classes share the work. `Rules` computes with states and moves in whatever form is fastest,
usually numbers. `Game` translates them to and from the text that people read. `Position` joins a
game, a state and the moves that led to it, and is what an agent is shown.
"""

import inspect
import re
from abc import ABC, abstractmethod
from collections.abc import Callable, Hashable, Iterable, Mapping
from dataclasses import dataclass
from functools import cache, cached_property, partial
from typing import Any, ClassVar, Generic, TypeAlias

from arena.core.board_layout import BoardLayout, Rows, row_text
from arena.core.options import Spec, options_of
from arena.core.rules import UNLIMITED, Constant, Heuristic, Rules, StateT
from arena.core.scores import IN_PLAY


@dataclass(frozen=True)
class UciProtocol:
    """Says that engines play the game over UCI, the protocol of chess engines."""


@dataclass(frozen=True)
class GtpProtocol:
    """Says that engines play the game over GTP, the protocol of Go engines, and on what board."""

    size: int
    """The size of the Go board: 19 for a board of 19 by 19."""
    komi: float
    """The points that White is given for moving second."""


EngineProtocol: TypeAlias = UciProtocol | GtpProtocol


@dataclass(frozen=True)
class PgnSupport:
    """How a game appears in PGN, the file format of chess games, or in PDN, that of checkers."""

    variants: tuple[str, ...]
    """The values of a PGN or PDN file's `Variant` or `GameType` tag that mean this game."""
    numbered_moves: Callable[[str, list[str]], Iterable[str]] | None = None
    """A function that writes a game's moves as PGN numbers and spells them, as in `1. e4`.

    It takes the text of the starting position and the moves. It is None if Arena reads such files
    for this game, but does not write them.
    """


@dataclass(frozen=True)
class MatchRules:
    """What a game's own laws add to a match that is played with clocks or adjudication."""

    can_still_win: Callable[[Any, int], bool]
    """Tells whether a player could still win from a state. One who could not gets only a draw
    when the opponent runs out of time."""
    plies_before: Callable[[Any], int]
    """Gives the number of plies that led to a state, as FEN's move number records it."""


@dataclass(frozen=True)
class WeightParameters:
    """The weights of a heuristic that is a plain function, which takes them as keywords."""

    names: list[str] | None
    """The names of the weights, or None if the function accepts any."""
    defaults: Mapping[str, float]
    """The value that each weight has if the user gives it none."""


TINY_GAME_PLIES = 9
"""A game that never lasts longer than this has few enough states to remember them all."""

_MOVE_NUMBER = re.compile(r"(?<!\S)\d+\.+(?=\s|[A-Za-z]|\d+[-x])")
"""Matches the `1.` of `1. e4`, the `2...` of `2...Nc6` and the `3.` of `3.11-15`."""


@dataclass(frozen=True, kw_only=True)
class Game(Spec, ABC, Generic[StateT]):
    """A game for two players who take turns, with no chance and nothing hidden.

    To add one, subclass this, write the five abstract methods, declare any options with `option`,
    and add a line to `arena.games.GAMES`. Everything else here has a default.
    """

    sides: ClassVar[tuple[str, str]] = ("X", "O")
    """What the first and the second player are called."""
    marks: ClassVar[tuple[str, str]] = ("X", "O")
    """The characters on `board` that belong to the first player, and those of the second."""
    heuristics: ClassVar[Mapping[str, Callable[..., Heuristic]]] = {}
    """The game's heuristic classes by name, with the default first.

    Each class is called with the game's `Rules` to make the heuristic.
    """
    has_captures: ClassVar[bool] = False
    """Whether the rules define `write_captures`, which a quiescence search needs."""
    has_board: ClassVar[bool] = True
    """Whether `board` is worth showing at each node in a drawing of the game tree."""
    move_limit: ClassVar[int | None] = None
    """The default limit on a game's plies, if the rules alone might never end it."""
    compiled: ClassVar[bool] = True
    """Whether the rules are written so that they can be compiled to machine code."""
    extra: ClassVar[str | None] = None
    """The name of the optional dependency that the game needs, if it needs one."""
    is_user_code: ClassVar[bool] = False
    """Whether a user wrote the rules, which must then be checked before they are trusted."""
    has_checked_calls: ClassVar[bool] = False
    """Whether Arena makes the game's states itself, and checks each answer of the rules.

    No move can then alter an earlier state, so that need not be tested.
    """

    # What every game defines.

    @abstractmethod
    def make_rules(self) -> Rules[StateT]:
        """Build the `Rules` for this game's options. Callers use `rules`, which caches them."""

    @abstractmethod
    def start(self) -> StateT:
        """Build the state in which the game begins. Callers use `usual_start`, which caches it."""

    @abstractmethod
    def move_text(self, state: StateT, move: Any) -> str:
        """Write a legal move in the game's notation, which must have no spaces or commas."""

    @abstractmethod
    def board(self, state: StateT) -> Rows:
        """Return the board's rows from the top, with `.` for an empty cell.

        A row is a string of one character a cell, or a tuple of strings if cells may be wider.
        """

    @abstractmethod
    def ending(self, state: StateT) -> str:
        """Name the rule that ended a finished game, such as `checkmate`."""

    # The optional parts. Each is None in a game that does not have it.

    pgn: ClassVar[PgnSupport | None] = None
    """How the game is read from and written to PGN or PDN files."""
    match_rules: ClassVar[MatchRules | None] = None
    """What the game's laws say about clocks and move numbers."""

    @property
    def layout(self) -> BoardLayout | None:
        """How the board is labelled, drawn and clicked on."""
        return None

    @property
    def protocol(self) -> EngineProtocol | None:
        """The protocol over which other people's engines play this game."""
        return None

    # Reading and writing moves and positions.

    def legal_moves(self, state: StateT) -> dict[str, Any]:
        """Map the text of each legal move in an unfinished state to the value that `Rules` uses.

        The order of the moves must never change, or the same seed would give a different game.
        """
        moves = [0] * self.rules.most_moves
        count = self.rules.write_moves(state, moves)
        return {self.move_text(state, move): move for move in moves[:count]}

    def read_move(self, state: StateT, text: str) -> str:
        """Turn any accepted spelling of a move into the one that `move_text` gives."""
        return text.lower()

    def split_moves(self, text: str) -> list[str]:
        """Split a line of play into its moves, leaving out move numbers as in `1. e4 e5 2.Nf3`."""
        return _MOVE_NUMBER.sub(" ", text).replace(",", " ").split()

    def why_illegal(self, state: StateT, move: str) -> str:
        """Explain an illegal move, as in `that cell is taken`. Empty if there is nothing to add.

        `move` is what `read_move` made of the text, and may be anything but a legal move.
        """
        return ""

    def position_text(self, state: StateT) -> str | None:
        """Write a state as text that `read_position` reads, such as FEN in chess.

        Return None if the game has no notation for positions.
        """
        return None

    def read_position(self, text: str) -> StateT | None:
        """Return the state that `text` describes, or None if it should be read as moves instead."""
        return None

    def read_own_text(self, text: str) -> StateT | None:
        """Do as `read_position` does, for text that `position_text` wrote and needs no checking."""
        return self.read_position(text)

    def cell_value(self, cell: str) -> Any:
        """Return what `Position.grid` shows for a cell of `board`, unless it is told otherwise."""
        return cell

    def users_state(self, state: StateT) -> Any:
        """Return a state as the author of the game's file knows it, for `Position.state`."""
        return None

    def draw(self, state: StateT) -> str:
        """Draw a state as text. A game that has no `layout` may draw itself in its own way."""
        rows, layout = self.board(state), self.layout
        if layout is None:
            return "\n".join(map(row_text, rows))
        return layout.draw(rows, sub_boards=layout.sub_boards(state))

    def rules_in_words(self) -> str:
        """State the rules, and how to read `draw` and write a move, for a language model's prompt.

        A change to these words changes how models play, so raise `LlmSpec.revision` with it.
        """
        return inspect.getdoc(self) or ""

    def ending_on_repetition(self, state: StateT) -> str:
        """Name the rule that ended a game whose last position had come up too often."""
        return "threefold repetition" if self.rules.result(state) == IN_PLAY else self.ending(state)

    def final_score(self, state: StateT) -> str:
        """Describe the count of points that decided a finished game, such as one of Go.

        Return "" if there is no count, or if the text from `ending` already gives it.
        """
        return ""

    def __str__(self) -> str:
        """Name the game. If any option differs from its default, show all the options."""
        names = [each.name for each in options_of(type(self))]
        return self.spelled(names if self.settings() else [])

    # What searches and tournaments ask.

    @property
    def max_nodes(self) -> int:
        """The default node limit of a search to the end of the game: about a minute's work."""
        return 400_000_000

    @classmethod
    def heuristic_names(cls) -> list[str]:
        """List the names of the game's heuristics, with the default first.

        The last is always `zero`, which scores every unfinished position as 0.
        """
        return [*cls.heuristics, "zero"]

    def heuristic(self, name: str, **weights: float) -> Heuristic[StateT]:
        """Build this game's heuristic called `name`, with any weights for its features."""
        return Constant() if name == "zero" else self.heuristics[name](self.rules, **weights)

    def weight_parameters(self, heuristic: str) -> WeightParameters | None:
        """Describe the weights of the heuristic of this name, if it is a function that has any."""
        return None

    def compile_warnings(self) -> list[str]:
        """Compile any code that is in the game's own file, and warn of what does not compile.

        Each warning is the rest of a sentence that begins with the game's name.
        """
        return []

    def notation_warnings(self, count: int) -> list[str]:
        """Warn of moves' names that would mislead a reader, among those of `count` positions.

        Each warning is the rest of a sentence that begins with the game's name.
        """
        return []

    def check_own_rules(self, count: int) -> None:
        """Test a user's rules in `count` positions, for faults that only this kind of game has.

        Raise `RulesError` at a fault.
        """
        return

    def board_key(self, state: StateT) -> Hashable:
        """Return a value that is equal for states that differ only in how they were reached."""
        return self.rules.key(state) if self.can_repeat else state

    def fault(self) -> str:
        """Say why the game cannot be played with these options, or return "" if it can.

        This is for checks that could crash or hang, so a game that overrides it is asked in a
        separate process. Ordinary checks belong in `__post_init__`.
        """
        return ""

    # Worked out once from the above. No game overrides these.

    @cached_property
    def rules(self) -> Rules[StateT]:
        """The game's rules."""
        return self.make_rules()

    @cached_property
    def usual_start(self) -> StateT:
        """The state in which the game begins, unless an opening gives another."""
        return self.start()

    @cached_property
    def can_repeat(self) -> bool:
        """Whether the rules have a draw by repetition, so that earlier positions matter."""
        return self.rules.quiet_plies(self.usual_start) >= 0

    @cached_property
    def can_cycle(self) -> bool:
        """Whether play can return to earlier positions, with no fixed limit on the game's length.

        Chess can. Go cannot: a board may repeat there, but a game has a greatest length.
        """
        return self.can_repeat and self.rules.longest(self.usual_start) == UNLIMITED

    @cached_property
    def is_tiny(self) -> bool:
        """Whether the game, like tic-tac-toe, has so few states that all can be remembered."""
        return self.compiled and self.rules.longest(self.usual_start) <= TINY_GAME_PLIES

    @cached_property
    def state_info(self) -> Callable[[StateT], "StateInfo"]:
        """A function that takes a state, and returns it with its player to move and its result.

        The answer is a `StateInfo`. Answers are cached in a game as small as tic-tac-toe.
        """
        make_info = partial(StateInfo, self)
        return cache(make_info) if self.is_tiny else make_info


class StateInfo:
    """A state, with the answers that the rules gave about it, so that they are asked only once.

    Unlike a `Position`, it does not know how the state was reached, so positions can share it.
    """

    __slots__ = ("children", "ending", "legal", "player", "result", "state")

    def __init__(self, game: Game, state: Any) -> None:
        rules = game.rules
        self.state = state
        self.player = rules.to_move(state)
        self.result = rules.result(state)
        self.legal: dict[str, Any] | None = None
        """The state's legal moves, as `Game.legal_moves` gives them, or None until first needed."""
        self.ending: str | None = None
        """The rule that ended the game, as `Game.ending` names it, or None until first needed."""
        self.children: dict[str, StateInfo] | None = {} if game.is_tiny else None
        """For each move that has been tried from this state, the `StateInfo` that it leads to.

        It is None unless the game is as small as tic-tac-toe.
        """
