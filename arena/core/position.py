"""An immutable position: what the referee holds and what agents are shown."""

from collections import Counter
from dataclasses import dataclass
from typing import Any, Self

from arena.core.display import Picture
from arena.core.errors import InputError, quote
from arena.core.game import Facts, Game
from arena.core.scores import DRAW, IN_PLAY


@dataclass(frozen=True)
class Outcome:
    """How a game ended."""

    winner: int | None
    """0 for the first player, 1 for the second, None for a draw."""


_AS_IT_IS: Any = object()
_OUTCOMES = {winner: Outcome(winner) for winner in (0, 1, None)}


class Position(Picture):
    """A moment in a game. Get one from `arena.position`, or from another's `play`."""

    __slots__ = ("_facts", "_game", "_move", "_parent", "_result")

    def __init__(
        self, game: Game, state: Any, parent: "Position | None" = None, move: str = ""
    ) -> None:
        self._game = game
        self._facts = facts = state if type(state) is Facts else game.facts(state)
        self._parent = parent
        self._move = move
        self._result = facts.result
        if game.can_repeat and is_repetition(self):
            self._result = DRAW

    @property
    def player(self) -> int:
        """Who is to move: 0 or 1."""
        return self._facts.player

    @property
    def board(self) -> tuple[str, ...]:
        """The rows from the top, each a string, with `.` for an empty cell."""
        return self._game.board(self._facts.state)

    @property
    def outcome(self) -> Outcome | None:
        """None while the game is in play."""
        if self._result == IN_PLAY:
            return None
        if self._result == DRAW:
            return _OUTCOMES[None]
        return _OUTCOMES[self._facts.player ^ (self._result < 0)]

    @property
    def history(self) -> tuple[str, ...]:
        """The moves that led here."""
        moves, position = [], self
        while position._parent is not None:
            moves.append(position._move)
            position = position._parent
        return tuple(moves[::-1])

    @property
    def text(self) -> str:
        """What `arena.position` reads as this position: FEN in chess, and the moves in Go."""
        return self._game.position_text(self._facts.state) or " ".join(self.history)

    @property
    def start(self) -> str:
        """The text of the position that `history` begins from."""
        return line_to(self)[0].text

    @property
    def state(self) -> Any:
        """In a game of your own, your state object. In any other, None."""
        return self._facts.state if self._game.is_outside else None

    def grid(
        self,
        empty: Any = ".",
        first: Any = _AS_IT_IS,
        second: Any = _AS_IT_IS,
        *,
        mine: Any = _AS_IT_IS,
        theirs: Any = _AS_IT_IS,
    ) -> list[list[Any]]:
        """The board as new lists, rows from the top, with marks of your choice.

        Name the players by seat, or as `mine` and `theirs` for the player to move and the other.
        """
        marks = [first, second]
        for player, mark in ((self.player, mine), (1 - self.player, theirs)):
            if mark is not _AS_IT_IS and marks[player] is not _AS_IT_IS:
                raise InputError("grid() takes first and second, or mine and theirs, but not both.")
            marks[player] = marks[player] if mark is _AS_IT_IS else mark
        owned = zip(self._game.marks, marks, strict=True)
        swaps = {each: new for own, new in owned if new is not _AS_IT_IS for each in own}
        swaps["."] = empty
        return [[swaps.get(cell, cell) for cell in row] for row in self.board]

    def move_at(self, row: int | None = None, column: int | None = None) -> str:
        """The move at a cell, counted from 0 at the top left. Connect Four needs no row."""
        board = self.board
        for name, index, size in (
            ("row", row, len(board)),
            ("column", column, len("".join(board[:1]))),
        ):
            if index is not None and (isinstance(index, bool) or index not in range(size)):
                raise InputError(
                    f"{name} {index!r} is off the board, whose {name}s go from 0 to {size - 1}."
                )
        if column is None:
            raise InputError("move_at() needs a column.")
        return self._game.move_at(None if row is None else int(row), int(column))

    def legal_moves(self) -> list[str]:
        """The moves in the game's permanent order; none once the game is over."""
        return [*coded_moves(self)]

    def play(self, move: str) -> "Position":
        """The position after `move`. This one is unchanged."""
        game, facts = self._game, self._facts
        if facts.children and type(move) is str and move in facts.children:
            return Position(game, facts.children[move], self, move)
        legal = coded_moves(self)
        if not isinstance(move, str) or move not in legal:
            move = self._respell(move)
        child = game.facts(game.rules.play(facts.state, legal[move]))
        if facts.children is not None:
            facts.children[move] = child
        return Position(game, child, self, move)

    def _respell(self, move: object) -> str:
        legal = coded_moves(self)
        if not legal:
            raise InputError(f"{quote(move)} cannot be played: the game is over.")
        game, state = self._game, self._facts.state
        text = game.read_move(state, move.strip()) if isinstance(move, str) else ""
        if text in legal:
            return text
        shown = " ".join(list(legal)[:30]) + (" ..." if len(legal) > 30 else "")
        problem = "is not a legal move" if isinstance(move, str) else "is not a move as text"
        if objection := game.objection(state, text):
            problem += f": {objection}"
        raise InputError(f"{quote(move)} {problem}. The legal moves are: {shown}")

    def __eq__(self, other: object) -> bool:
        if not isinstance(other, Position):
            return NotImplemented
        return (
            self._facts.state == other._facts.state
            and (self._game is other._game or self._game == other._game)
            and (not self._game.can_repeat or _repeated(self) == _repeated(other))
        )

    def __hash__(self) -> int:
        return hash(self._facts.state)

    def __deepcopy__(self, memo: object) -> Self:
        return self

    def __reduce__(self) -> tuple[Any, ...]:
        return replay, (self._game, start_text(self), self.history)

    def __str__(self) -> str:
        return self._game.draw(self._facts.state)

    def __repr__(self) -> str:
        return f"<Position {self._game} {self.text!r}>"


# Arena's own access to a position. These are functions so that the class, which is public,
# shows a plug-in's author only what is supported.


def game_of(position: Position) -> Game:
    return position._game


def state_of(position: Position) -> Any:
    return position._facts.state


def result_of(position: Position) -> int:
    """`IN_PLAY`, or the finished game's score for the player to move."""
    return position._result


def mover_of(position: Position) -> int | None:
    """Who is to move; None once the game is over."""
    return position._facts.player if position._result == IN_PLAY else None


def coded_moves(position: Position) -> dict[str, Any]:
    """The legal moves, each with the code that the rules know it by. Do not change the dict."""
    facts = position._facts
    if position._result != IN_PLAY:
        return {}
    if facts.legal is None:
        facts.legal = position._game.legal_moves(facts.state)
    return facts.legal


def line_to(position: Position, plies: int | None = None) -> list[Position]:
    """The positions that led to this one, itself last, going back at most `plies`."""
    line = [position]
    while (parent := line[-1]._parent) is not None and len(line) - 1 != plies:
        line.append(parent)
    return line[::-1]


def repeatable_keys(position: Position) -> list[Any]:
    """The keys of the earlier positions that could still come again, oldest first."""
    rules = position._game.rules
    quiet = rules.quiet_plies(position._facts.state)
    if quiet <= 0:
        return []
    return [rules.key(each._facts.state) for each in line_to(position, quiet)[:-1]]


def _repeated(position: Position) -> Counter[Any]:
    """The positions that have come up more than once, and so bring a draw nearer."""
    keys = [*repeatable_keys(position), position._game.rules.key(position._facts.state)]
    return Counter(keys) - Counter(set(keys))


def is_repetition(position: Position) -> bool:
    """Whether it has come up so often that the game is drawn."""
    rules, state = position._game.rules, position._facts.state
    enough = rules.repeats_to_draw(state)
    return enough > 0 and repeatable_keys(position).count(rules.key(state)) >= enough


def ending_of(position: Position) -> str:
    """The rule that ended a finished game."""
    game, state = position._game, position._facts.state
    return game.ending_on_repetition(state) if is_repetition(position) else game.ending(state)


def final_score_of(position: Position) -> str:
    """The count that decided the game, if one did and its ending does not give it."""
    is_counted = position.outcome and not is_repetition(position)
    return position._game.final_score(position._facts.state) if is_counted else ""


def start_text(position: Position) -> str:
    """The position text that `history` replays from; empty for the usual start."""
    while position._parent is not None:
        position = position._parent
    game, state = position._game, position._facts.state
    return "" if state == game.usual_start else game.position_text(state) or ""


def way_between(earlier: Position | None, position: Position) -> tuple[str | None, list[str]]:
    """The moves from `earlier`; or, if none lead here, a start's text and the moves from that."""
    moves = []
    while position is not earlier and position._parent is not None:
        moves.append(position._move)
        position = position._parent
    return None if position is earlier else start_text(position), moves[::-1]


def replay(
    game: Game, start: str, moves: tuple[str, ...] | list[str], *, stop_at_end: bool = False
) -> Position:
    """The position that `moves` reach from the position text `start`.

    A move after the end of the game is an error, or with `stop_at_end` is passed over.
    """
    position = Position(game, game.read_position(start) if start else game.usual_start)
    for number, move in enumerate(moves, 1):
        if stop_at_end and position.outcome:
            break
        if position.legal_moves() == ["pass"] and move.lower() != "pass":
            position = position.play("pass")  # Published transcripts leave out forced passes.
        try:
            position = position.play(move)
        except InputError as error:
            raise InputError(f"move {number}: {error}") from None
    return position


def read_position(game: Game, text: str, *, stop_at_end: bool = False) -> Position:
    """Read either position text or the moves from the start."""
    text = text.strip()
    state = game.read_position(text) if text else None
    if state is None:
        return replay(game, "", game.split_moves(text), stop_at_end=stop_at_end)
    return Position(game, state)
