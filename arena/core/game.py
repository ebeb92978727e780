"""A game as people meet it: its rules, together with options, notation and heuristics."""

import re
from abc import ABC, abstractmethod
from collections.abc import Callable, Hashable, Iterable, Mapping
from dataclasses import dataclass
from functools import cache, cached_property, partial
from typing import Any, ClassVar, Generic

from arena.core.errors import InputError
from arena.core.options import Option, Spec, options_of
from arena.core.rules import UNLIMITED, Constant, Heuristic, Rules, StateT
from arena.core.scores import IN_PLAY


class Facts:
    """Unlike a position, this knows nothing of how the state was reached, so it can be shared."""

    __slots__ = ("children", "legal", "player", "result", "state")

    def __init__(self, game: "Game", state: Any) -> None:
        self.state, rules = state, game.rules
        self.player = rules.to_move(state)
        self.result = rules.result(state)
        self.legal: dict[str, Any] | None = None
        """Filled in when it is first needed."""
        self.children: dict[str, Facts] | None = {} if game.is_tiny else None
        """By move. Only a tiny game keeps them."""


@dataclass(frozen=True, kw_only=True)
class Game(Spec, ABC, Generic[StateT]):
    """Subclass this, declare options with `option`, and add a line to `arena.games.GAMES`."""

    heuristics: ClassVar[Mapping[str, Callable[..., Heuristic]]] = {}
    """Classes built from the rules, the default first. Every game also has `zero`."""
    sides: ClassVar[tuple[str, str]] = ("X", "O")
    marks: ClassVar[tuple[str, str]] = ("X", "O")
    """The characters on `board` that belong to each player."""
    look: ClassVar[str | None] = None
    """How the HTML report draws `board`: a key of its `LOOKS`. None shows `draw` as text."""
    moves_are_cells: ClassVar[bool] = False
    """Whether a move is named by a letter for its column and a number for its row from the top."""
    has_boards_in_tree: ClassVar[bool] = True
    """Whether a picture of its game tree shows the board at each node."""
    is_outside: ClassVar[bool] = False
    """Whether its rules are a user's, which must be checked before they are trusted."""
    extra: ClassVar[str | None] = None
    """The optional dependency that it needs."""
    writes_pgn: ClassVar[bool] = False
    speaks_uci: ClassVar[bool] = False
    has_captures: ClassVar[bool] = False
    """Whether its rules have `write_captures`, so that `quiescence` means something."""
    pgn_variants: ClassVar[tuple[str, ...]] = ()
    """If its openings can be read from PGN or PDN, what `Variant` and `GameType` may call it."""
    compiled: ClassVar[bool] = True
    move_limit: ClassVar[int | None] = None
    """The default, for a game that might not end by its own rules."""

    def __str__(self) -> str:
        """A board that is not the usual one is named in full."""
        return self.spelled(each.name for each in options_of(type(self)) if self.settings())

    @property
    def max_nodes(self) -> int:
        """About a minute of full search."""
        return 400_000_000

    @cached_property
    def rules(self) -> Rules[StateT]:
        return self.make_rules()

    @cached_property
    def usual_start(self) -> StateT:
        return self.start()

    @cached_property
    def can_repeat(self) -> bool:
        return self.rules.quiet_plies(self.usual_start) >= 0

    @cached_property
    def can_go_round(self) -> bool:
        """Whether a line can repeat positions with no last ply in sight. One in Go cannot."""
        return self.can_repeat and self.rules.longest(self.usual_start) == UNLIMITED

    @cached_property
    def is_tiny(self) -> bool:
        """Like tic-tac-toe, it has so few states that all can be remembered."""
        return self.compiled and self.rules.longest(self.usual_start) <= 9

    @cached_property
    def facts(self) -> Callable[[StateT], Facts]:
        work_out = partial(Facts, self)
        return cache(work_out) if self.is_tiny else work_out

    @abstractmethod
    def make_rules(self) -> Rules[StateT]: ...

    @abstractmethod
    def start(self) -> StateT: ...

    @abstractmethod
    def move_text(self, state: StateT, move: Any) -> str:
        """A legal move in the game's notation, which has no spaces or commas."""

    @abstractmethod
    def board(self, state: StateT) -> tuple[str, ...]:
        """The rows from the top, with `.` for an empty cell."""

    @abstractmethod
    def draw(self, state: StateT, marked_move: str | None = None) -> str:
        """The board with its labels, and a mark where `marked_move` has just landed."""

    @abstractmethod
    def ending(self, state: StateT) -> str:
        """The rule that ended a finished game."""

    def ending_on_repetition(self, state: StateT) -> str:
        """The rule to name when a position has come too often, and another may apply as well."""
        return "threefold repetition" if self.rules.result(state) == IN_PLAY else self.ending(state)

    def move_at(self, row: int | None, column: int) -> str:
        """The move at a cell of the board, where a move is a cell."""
        raise InputError(f"a move in {self} is more than a cell. Choose among legal_moves().")

    def cells_of(self, state: StateT, move: str) -> list[tuple[int, int]]:
        """The rows and columns of `board` that a person would click, in order, for a legal move.

        There are none for a pass, or if the game does not say.
        """
        return []

    def final_score(self, state: StateT) -> str:
        """The count that decided a finished game, if its `ending` does not give it."""
        return ""

    def plies_before(self, state: StateT) -> int:
        """Those that led to a game's start, where position text says so, as FEN does."""
        return 0

    def can_still_win(self, state: StateT, player: int) -> bool:
        """If not, that player gets only a draw when the opponent runs out of time."""
        return True

    def fault(self) -> str:
        """Why these options cannot be played, where finding that out could crash or hang.

        A game that overrides this is asked once, in a process of its own.
        """
        return ""

    def gtp_setup(self) -> tuple[str, str] | None:
        """For a game that GTP engines play, the commands that set its size and its komi."""
        return None

    def board_key(self, state: StateT) -> Hashable:
        """A value that is equal for states that differ only in the moves that led to them."""
        return self.rules.key(state) if self.can_repeat else state

    def position_text(self, state: StateT) -> str | None:
        """The text that `read_position` reads, if the game has one."""
        return None

    def read_position(self, text: str) -> StateT | None:
        """The state that `text` describes, or None if it should be read as moves instead."""
        return None

    def split_moves(self, text: str) -> list[str]:
        """Move numbers, as in `1. e4 e5 2.Nf3`, are skipped."""
        return re.sub(r"(?<!\S)\d+\.+(?=\s|[A-Za-z]|\d+[-x])", " ", text).replace(",", " ").split()

    def read_move(self, state: StateT, text: str) -> str:
        """Turn another accepted spelling of a move into the game's own."""
        return text.lower()

    def objection(self, state: StateT, move: str) -> str:
        """Why a move that is not legal is not, if there is more to say."""
        return ""

    def legal_moves(self, state: StateT) -> dict[str, Any]:
        """An unfinished state's moves by their text, in the permanent order."""
        moves = [0] * self.rules.most_moves
        count = self.rules.write_moves(state, moves)
        return {self.move_text(state, move): move for move in moves[:count]}

    @staticmethod
    def pgn_words(start: str, moves: list[str]) -> Iterable[str]:
        """If it `writes_pgn`, each of these moves with its number."""
        return moves

    @classmethod
    def heuristic_names(cls) -> list[str]:
        """The default comes first."""
        return [*cls.heuristics, "zero"]

    @classmethod
    def features(cls, heuristic: str) -> list[Option]:
        """What that heuristic takes weights for. See `arena.core.weighted`."""
        declared = getattr(cls.heuristics.get(heuristic), "Weights", None)
        return options_of(declared) if declared else []

    def heuristic(self, name: str, **weights: float) -> Heuristic[StateT]:
        return Constant() if name == "zero" else self.heuristics[name](self.rules, **weights)
