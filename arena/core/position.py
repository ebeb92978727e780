"""`Position`, an immutable moment in a game: what the referee holds and what agents are shown."""

from collections import Counter
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, Self

from arena.core.board_layout import Cell, Rows
from arena.core.digest import digest
from arena.core.display import Picture
from arena.core.errors import InputError, printable, quote
from arena.core.game import Game
from arena.core.scores import DRAW, IN_PLAY

if TYPE_CHECKING:
    import numpy as np
    from numpy.typing import NDArray


@dataclass(frozen=True)
class Outcome:
    """How a game ended."""

    winner: int | None
    """0 for the first player, 1 for the second, None for a draw."""


_UNCHANGED: Any = object()
"""The default for `Position.grid`'s arguments, which leaves a player's pieces as they are.

None cannot be the default, since a caller may want the pieces shown as None.
"""
_MOST_MOVES_LISTED = 30
"""A message about an illegal move lists at most this many legal ones."""
_OUTCOMES = {winner: Outcome(winner) for winner in (0, 1, None)}
_new_object = object.__new__


class Position(Picture):
    """A moment in a game. Get one from `arena.position`, or by calling `play` on a position."""

    __slots__ = ("_game", "_info", "_move", "_parent", "_result")

    def __init__(
        self, game: Game, state: Any, parent: "Position | None" = None, move: str = ""
    ) -> None:
        self._game = game
        self._info = info = game.state_info(state)
        self._parent = parent
        self._move = move
        self._result = DRAW if game.can_repeat and is_repetition(self) else info.result

    @property
    def player(self) -> int:
        """The player to move: 0 for the first player, 1 for the second."""
        return self._info.player

    @property
    def board(self) -> Rows:
        """The board's rows from the top, each a string, with `.` for an empty cell.

        Where cells may be wider than a character, as in Kalah, each row is a tuple of strings.
        """
        return self._game.board(self._info.state)

    @property
    def outcome(self) -> Outcome | None:
        """How the game ended, or None while it is still in play."""
        if self._result == IN_PLAY:
            return None
        if self._result == DRAW:
            return _OUTCOMES[None]
        mover = self._info.player
        return _OUTCOMES[mover if self._result > 0 else 1 - mover]

    @property
    def history(self) -> tuple[str, ...]:
        """The moves that led to this position, oldest first."""
        moves, position = [], self
        while position._parent is not None:
            moves.append(position._move)
            position = position._parent
        return tuple(moves[::-1])

    @property
    def text(self) -> str:
        """Text that `arena.position` reads as this position: FEN in chess, or the moves in Go."""
        return self._game.position_text(self._info.state) or " ".join(self.history)

    @property
    def start(self) -> str:
        """The text of the position that `history` begins from."""
        return line_to(self)[0].text

    @property
    def state(self) -> Any:
        """The position as the game's own code knows it, or None if the game is not such code.

        It is a new board in a game of plain functions, and your own object in one that is a class.
        In one of OpenSpiel's games, it is a copy of OpenSpiel's state.
        """
        return self._game.users_state(self._info.state)

    def array(self) -> "NDArray[np.int64]":
        """Return the board as a new NumPy array of rows from the top, as a heuristic gets it.

        An empty cell is 0. The first player's pieces are 1, 3, 5 and so on by kind, and the second
        player's are 2, 4, 6 and so on. A game of plain functions keeps its own numbers.
        """
        import numpy as np  # It is slow to import, and most agents never need it.

        rules = self._game.rules
        rows, columns = rules.board_shape()
        if not rows:
            raise InputError(
                f"{self._game} has no board that Arena can make an array. Use position.state."
            )
        cells = [0] * (rows * columns)
        rules.write_cells(self._info.state, cells)
        return np.array(cells, np.int64).reshape(rows, columns)

    def grid(
        self,
        empty: Any = ".",
        first: Any = _UNCHANGED,
        second: Any = _UNCHANGED,
        *,
        mine: Any = _UNCHANGED,
        theirs: Any = _UNCHANGED,
    ) -> list[list[Any]]:
        """Return the board as a new list of rows, from the top, with cell values of your choice.

        Give the values for the players' pieces either as `first` and `second`, by who moved first,
        or as `mine` for the player to move and `theirs` for the opponent.
        """
        marks = [first, second]
        for player, mark in ((self.player, mine), (1 - self.player, theirs)):
            if mark is _UNCHANGED:
                continue
            if marks[player] is not _UNCHANGED:
                raise InputError("grid() takes first and second, or mine and theirs, but not both.")
            marks[player] = mark
        replacements = {".": empty}
        for characters, mark in zip(self._game.marks, marks, strict=True):
            if mark is not _UNCHANGED:
                replacements.update(dict.fromkeys([*characters, characters], mark))
        value_of = self._game.cell_value
        return [[replacements.get(cell, value_of(cell)) for cell in row] for row in self.board]

    def move_at(self, row: int | None = None, column: int | None = None) -> str:
        """Return the move at a cell, counting from 0 at the top left. Connect Four needs no row."""
        board = self.board
        width = len(board[0]) if board else 0
        for name, index, size in (("row", row, len(board)), ("column", column, width)):
            if index is not None and (isinstance(index, bool) or index not in range(size)):
                raise InputError(
                    f"{name} {index!r} is off the board, whose {name}s go from 0 to {size - 1}."
                )
        if column is None:
            raise InputError("move_at() needs a column.")
        game, layout = self._game, self._game.layout
        move = layout.move_at(None if row is None else int(row), int(column)) if layout else None
        if move is None:
            raise InputError(f"a move in {game} is more than a cell. Choose among legal_moves().")
        return move

    def legal_moves(self) -> list[str]:
        """List the legal moves, in an order that never changes. A finished game has none."""
        return [*coded_moves(self)]

    def play(self, move: str) -> "Position":
        """Return the position after `move`. This position is left unchanged."""
        after = position_after(self, move) if isinstance(move, str) else None
        return after or self.play(self._read_move(move))

    def _read_move(self, move: object) -> str:
        """Return the legal move that `move` is another spelling of, or raise `InputError`."""
        legal = coded_moves(self)
        if not legal:
            raise InputError(f"{quote(move)} cannot be played: the game is over.")
        game, state = self._game, self._info.state
        given = printable(repr(move), 80)
        problem = f"is of type {type(move).__name__}, and a move must be text"
        if isinstance(move, str):
            given = quote(move)
            text = game.read_move(state, move.strip())
            if text in legal:
                return text
            reason = game.why_illegal(state, text)
            problem = f"is not a legal move: {reason}" if reason else "is not a legal move"
        elif str(move) in legal:
            problem += f", such as {quote(move)}"
        shown = legal_moves_as_text(self)
        raise InputError(f"{given} {problem}. The legal moves are: {shown}")

    def __eq__(self, other: object) -> bool:
        if not isinstance(other, Position):
            return NotImplemented
        return (
            self._info.state == other._info.state
            and (self._game is other._game or self._game == other._game)
            and (not self._game.can_repeat or _repeated(self) == _repeated(other))
        )

    def __hash__(self) -> int:
        return hash(self._info.state)

    def __deepcopy__(self, memo: object) -> Self:
        return self

    def __reduce__(self) -> tuple[Any, ...]:
        return replay, (self._game, start_text(self), self.history)

    def __str__(self) -> str:
        return self._game.draw(self._info.state)

    def __repr__(self) -> str:
        return f"<Position {self._game} {self.text!r}>"


# Arena's own access to a position. These are functions so that the class, which is public,
# shows a plug-in's author only what is supported.


def game_of(position: Position) -> Game:
    """Return the game that a position belongs to."""
    return position._game


def state_of(position: Position) -> Any:
    """Return a position's state, in the form that its game's `Rules` work on."""
    return position._info.state


def result_of(position: Position) -> int:
    """Return a finished game's score for the player to move, or `IN_PLAY` if it is not over."""
    return position._result


def mover_of(position: Position) -> int | None:
    """Return the player to move, 0 or 1, or None if the game is over."""
    return position._info.player if position._result == IN_PLAY else None


def coded_moves(position: Position) -> dict[str, Any]:
    """Map the text of each legal move to the value, often an integer, that `Rules` uses for it.

    The dict is shared, so do not change it.
    """
    info = position._info
    if position._result != IN_PLAY:
        return {}
    if info.legal is None:
        info.legal = position._game.legal_moves(info.state)
    return info.legal


def position_after(position: Position, move: str) -> Position | None:
    """Return the position after a move, or None unless it is a legal move in standard notation."""
    game, info = position._game, position._info
    child = info.children.get(move) if info.children else None
    if child is None:
        legal = coded_moves(position)
        if move not in legal:
            return None
        child = game.state_info(game.rules.play(info.state, legal[move]))
        if info.children is not None:
            info.children[move] = child
    # Every move of every game comes this way, and `Position(...)` would take twice as long.
    after = _new_object(Position)
    after._game = game
    after._info = child
    after._parent = position
    after._move = move
    after._result = DRAW if game.can_repeat and is_repetition(after) else child.result
    return after


def legal_moves_as_text(position: Position, *, quoted: bool = False) -> str:
    """List the legal moves for a message, or the first of them if there are very many."""
    moves = [f'"{move}"' if quoted else move for move in coded_moves(position)]
    return " ".join(moves[:_MOST_MOVES_LISTED]) + (
        " ..." if len(moves) > _MOST_MOVES_LISTED else ""
    )


def why_illegal(position: Position, move: str) -> str:
    """Say which rule an illegal move breaks. If the game cannot say, list the legal moves."""
    game, state = position._game, position._info.state
    reason = game.why_illegal(state, game.read_move(state, move.strip()))
    return reason or f"the legal moves are: {legal_moves_as_text(position)}"


def line_to(position: Position, plies: int | None = None) -> list[Position]:
    """List the positions that led to `position`, ending with it. Go back at most `plies` moves."""
    line = [position]
    while (parent := line[-1]._parent) is not None and len(line) - 1 != plies:
        line.append(parent)
    return line[::-1]


def repeatable_keys(position: Position) -> list[Any]:
    """List the earlier positions that could still come up again, oldest first.

    Each is given as its `Rules.key`, the value by which a repetition is recognised.
    """
    rules = position._game.rules
    quiet = rules.quiet_plies(position._info.state)
    if quiet <= 0:
        return []
    return [rules.key(each._info.state) for each in line_to(position, quiet)[:-1]]


def _repeated(position: Position) -> Counter[Any]:
    """Count how many times each position that could still recur has been repeated so far.

    The counts are indexed by `Rules.key`. A position that has come up only once is left out.
    """
    keys = [*repeatable_keys(position), position._game.rules.key(position._info.state)]
    return Counter(keys) - Counter(set(keys))


def is_repetition(position: Position) -> bool:
    """Tell whether a position has come up so often that the game is drawn."""
    rules, state = position._game.rules, position._info.state
    enough = rules.repeats_to_draw(state)
    return enough > 0 and repeatable_keys(position).count(rules.key(state)) >= enough


def ending_of(position: Position) -> str:
    """Name the rule that ended a finished game, such as `checkmate`."""
    game, info = position._game, position._info
    if game.can_repeat and is_repetition(position):
        return game.ending_on_repetition(info.state)
    if info.ending is None:
        info.ending = game.ending(info.state)
    return info.ending


def final_score_of(position: Position) -> str:
    """Describe the count of points that decided a game of Go, say. Empty if there was none."""
    is_counted = position.outcome and not is_repetition(position)
    return position._game.final_score(position._info.state) if is_counted else ""


def start_text(position: Position) -> str:
    """Return the text of the position that the game began in. Empty for the usual start."""
    while position._parent is not None:
        position = position._parent
    game, state = position._game, position._info.state
    return "" if state == game.usual_start else game.position_text(state) or ""


def moves_between(earlier: Position | None, position: Position) -> tuple[str | None, list[str]]:
    """Return a start and the moves from it that lead to `position`.

    If the game passed through the position `earlier`, return None and the moves made since then.
    Otherwise return the text of the game's starting position, and all of its moves.
    """
    moves = []
    while position is not earlier and position._parent is not None:
        moves.append(position._move)
        position = position._parent
    start = None if position is earlier else start_text(position)
    return start, moves[::-1]


def last_cell(position: Position) -> Cell | None:
    """Return the cell where the last move ended, or None if no cell stands for that move."""
    layout, parent = position._game.layout, position._parent
    if layout is None or parent is None:
        return None
    cells = layout.cells_of(parent._info.state, position._move)
    return cells[-1] if cells else None


def canonical_move(position: Position, move: str) -> str:
    """Return a move in the game's own spelling, such as `g1f3` for `Nf3`.

    Raises `InputError` if the move is not legal.
    """
    return position.play(move)._move


def replay(
    game: Game, start: str, moves: tuple[str, ...] | list[str], *, stop_at_end: bool = False
) -> Position:
    """Return the position reached by playing `moves` from the one that the text `start` gives.

    An empty `start` means the usual starting position. A move after the end of the game is an
    error, unless `stop_at_end` says to ignore it.
    """
    position = Position(game, game.read_own_text(start) if start else game.usual_start)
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
    """Return the position that `text` gives, in a notation such as FEN or as a list of moves."""
    text = text.strip()
    state = game.read_position(text) if text else None
    if state is None:
        return replay(game, "", game.split_moves(text), stop_at_end=stop_at_end)
    return Position(game, state)


@dataclass(frozen=True)
class Opening:
    """A starting position, as plain data that can be stored or sent to another process."""

    start: str
    """The text of the position that `moves` are played from. Empty for the usual start."""
    moves: tuple[str, ...]
    key: int
    """A hash that identifies the position, however it was spelled or reached."""

    @classmethod
    def at(cls, position: Position) -> Self:
        """Return the opening whose games begin at `position`."""
        game = game_of(position)
        # Earlier positions belong to an opening only while they could still be repeated.
        quiet = max(0, game.rules.quiet_plies(state_of(position)))
        texts = [game.position_text(state_of(each)) for each in line_to(position, quiet)]
        key = digest(texts if texts[-1] is not None else position.history)
        return cls(start_text(position), position.history, key)
