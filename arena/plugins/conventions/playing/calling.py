"""Playing a `Convention`: giving a program the position, and taking its move."""

import builtins
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from functools import reduce
from operator import attrgetter
from time import perf_counter
from types import ModuleType
from typing import Any, NamedTuple

from arena.core.agent import Context, ForfeitError
from arena.core.errors import InputError, Unavailable, printable
from arena.core.position import Position, line_to, start_text
from arena.core.record import Termination
from arena.plugins.calling import attribute_at
from arena.plugins.conventions.convention import (
    AtFirstMove,
    BoardForm,
    BySide,
    Cells,
    Convention,
    Heights,
    Instance,
    Items,
    LastMove,
    LegalMoves,
    MovesPlayed,
    Notation,
    Origin,
    Reading,
    Replay,
    Role,
    Style,
    Unknown,
    Value,
    values_in,
    with_inner_values,
)
from arena.plugins.conventions.playing import aima, kaggle
from arena.plugins.conventions.playing.answers import UNREADABLE, Answer, contents_of
from arena.plugins.conventions.playing.boards import (
    fill_cells,
    in_shape,
    look_up,
    mark_index,
    module_of,
    rows_of,
    sides,
    spell_board,
)
from arena.plugins.conventions.playing.notation import PASS, write_move
from arena.plugins.conventions.playing.unknowns import excusing_unknowns, make_unknown
from arena.plugins.scripts.libraries import stand_in_for
from arena.plugins.scripts.stand_ins import EndOfLoading

NEEDS_EVERY_MOVE = "it is told each move, so its games need the usual start"


def play(
    code: ModuleType, convention: Convention, position: Position, context: Context | None = None
) -> str:
    """Return the legal move that the program `code` chooses when it is called by a convention.

    A forced pass is made without asking, since programs have no common way to say it. The program's
    own errors are passed on, and an answer that is no legal move raises `ForfeitError`.
    """
    if position.legal_moves() == [PASS]:
        return PASS
    for value in values_in(convention):
        if isinstance(value, Instance):  # Its class may be in a file that has yet to be loaded.
            module_of(code, value.of)
    with excusing_unknowns():
        answer = ask(code, convention, position, context, watches_changes=False)
    try:
        return answer.read(convention.reading)
    except UNREADABLE as error:
        shown = answer.origins[Origin.ANSWER]
        if convention.reading.origin is not Origin.ANSWER:
            try:
                shown = answer.value(convention.reading)
            except UNREADABLE:
                shown = None
        raise bad_answer(shown, error) from None


def bad_answer(answer: object, error: Exception) -> ForfeitError:
    """Return the forfeit for a program whose answer could not be turned into a legal move."""
    why = str(error) if isinstance(error, InputError) else "not the kind of answer expected"
    detail = f"{printable(repr(answer), 60)} ({printable(why, 140).rstrip('.')})"
    return ForfeitError(Termination.ILLEGAL_MOVE, detail)


def ask(
    code: ModuleType,
    convention: Convention,
    position: Position,
    context: Context | None = None,
    *,
    watches_changes: bool = True,
) -> Answer:
    """Call a program once about a position, and return all that it answered or changed.

    The convention's `reading` is not used, so one call serves to try every reading. Listing them
    needs `watches_changes`. The program's own errors are passed on.
    """
    context = context or Context(0)
    call = _Call(code, convention.board, position, context)
    for name, value in convention.variables:
        call.assign(module_of(code, name), name.path, value)
    instance = call.make(convention.instance)
    call.make(state_argument(convention))  # A board beside it is then the one that it holds.
    arguments = [call.make(value) for value in convention.arguments]
    keywords = {name: call.make(value) for name, value in convention.keywords}
    holders: dict[Origin, Any] = {Origin.INSTANCE: instance} if convention.instance else {}
    holders[Origin.ARGUMENTS] = (*arguments, *keywords.values())
    holders[Origin.GLOBAL] = code
    earlier = {origin: contents_of(each) for origin, each in holders.items() if watches_changes}

    owner: Any = instance if convention.instance else code
    function = reduce(getattr, convention.function.split("."), owner)
    began = perf_counter()
    returned = None
    try:
        with _ending_at_input(call.has_moved):
            returned = function(*arguments, **keywords)
    except SystemExit:
        # A program that moves on its own board often exits when that move ends the game.
        if not watches_changes and convention.reading.origin is Origin.ANSWER:
            raise
    if Role.OBSERVATION in convention.arguments:
        kaggle.spend(context, perf_counter() - began)
    origins = {Origin.ANSWER: returned, Origin.BOARD: call.board_afterwards(), **holders}
    return Answer(code, convention.board, position, origins, earlier)


class _PersonsTurn(EndOfLoading):
    """Ends a call of a program that has made its move. A script's own `except` cannot catch it."""


@contextmanager
def _ending_at_input(has_moved: Callable[[], bool]) -> Iterator[None]:
    """End a `with` block quietly if the program makes its move, and then asks for a person's."""
    usual_input = builtins.input

    def ask_a_person(*arguments: Any) -> str:
        if has_moved():
            raise _PersonsTurn
        return usual_input(*arguments)

    vars(builtins)["input"] = ask_a_person
    try:
        with suppress(_PersonsTurn):
            yield
    finally:
        vars(builtins)["input"] = usual_input


def make_value(code: ModuleType, form: BoardForm, position: Position, value: Value) -> Any:
    """Return the object that a value stands for in a position, without asking for a move."""
    return _Call(code, form, position, Context(0)).make(value)


def state_argument(convention: Convention) -> Instance | None:
    """Return the argument that is an object of the program's, preferring one with the position."""
    values = [*convention.arguments, *(value for _, value in convention.keywords)]
    instances = [value for value in values if isinstance(value, Instance)]
    holding = [each for each in instances if each.replay or Role.BOARD in with_inner_values(each)]
    return next(iter(holding or instances), None)


class _PointInGame(NamedTuple):
    """The point in a game that an argument describes."""

    position: Position
    last: tuple[Position, str] | None
    """The move that `LastMove` stands for, after the position in which it is played."""
    cell: tuple[int, int] = 0, 0
    """What `Role.ROW` and `Role.COLUMN` stand for."""


class _Call:
    """The values that a program is given for one position."""

    def __init__(
        self, code: ModuleType, form: BoardForm, position: Position, context: Context
    ) -> None:
        self._code, self._form, self._position = code, form, position
        self._context = context
        self._board = spell_board(code, self._form, position)
        self._instances: dict[Instance | Cells | int, Any] = {}
        self._prepared: set[Instance | int] = set()
        self.board_afterwards: Callable[[], Any] = lambda: self._board
        line = line_to(position, 1)
        self._now = _PointInGame(
            position, (line[0], position.history[-1]) if len(line) > 1 else None
        )

    def make(self, value: Value, moment: _PointInGame | None = None) -> Any:
        """Return the object that a value of the convention stands for."""
        moment = moment or self._now
        position, agent = moment.position, self._position.player
        match value:
            case Role.ROW | Role.COLUMN:
                return moment.cell[value is Role.COLUMN]
            case Role():
                return self._make_role(value, position)
            case BySide(first, second):
                return self.make(second if position.player else first, moment)
            case AtFirstMove(first, later):
                has_moved = any(each.player == agent for each in line_to(position)[:-1])
                return self.make(later if has_moved else first, moment)
            case LegalMoves(notation):
                moves = position.legal_moves()
                return [write_move(move, notation, self._form, position, agent) for move in moves]
            case MovesPlayed():
                return self._moves_played(value)
            case LastMove(notation, item):
                if moment.last is None:
                    return None
                before, move = moment.last
                written = write_move(move, notation, self._form, before, agent)
                return written if item is None or written is None else written[item]
            case Heights(start, step):
                columns = zip(*position.board, strict=True)
                return [start + step * (len(each) - each.count(".")) for each in columns]
            case Cells():
                return self._make_cells(value)
            case Unknown():
                return make_unknown(value)
            case Items(values, is_list):
                items = [self.make(each, moment) for each in values]
                return items if is_list else tuple(items)
            case Instance() if moment is not self._now and not value.number:
                return self._construct(value, moment)
            case Instance():
                return self._make_instance(value)
        return look_up(self._code, value)

    def has_moved(self) -> bool:
        """Tell whether the program's board shows the position after a legal move."""
        origins = {Origin.BOARD: self.board_afterwards()}
        answer = Answer(self._code, self._form, self._position, origins, {})
        return answer.move(Reading(Notation(Style.BOARD), Origin.BOARD)) is not None

    def _moves_played(self, value: MovesPlayed) -> list[Any] | set[Any]:
        agent = self._position.player
        moves = [
            write_move(move, value.notation, self._form, before, agent)
            for before, move in self._moves_so_far()
            if value.by is None or (before.player == agent) == (value.by is Role.MOVER)
        ]
        return set(moves) if value.is_set else moves

    def _moves_so_far(self) -> list[tuple[Position, str]]:
        """List each move of the game but the passes, after the position in which it was played."""
        if start_text(self._position):
            raise Unavailable(NEEDS_EVERY_MOVE)
        played = zip(line_to(self._position)[:-1], self._position.history, strict=True)
        return [(before, move) for before, move in played if move != PASS]

    def _make_role(self, role: Role, position: Position) -> Any:
        form, agent = self._form, self._position.player
        match role:
            case Role.BOARD:
                return self._board
            case Role.MOVER | Role.OPPONENT:
                player = position.player if role is Role.MOVER else 1 - position.player
                return look_up(self._code, form.marks[mark_index(form, player, agent)])
            case Role.PLIES:
                return len(position.history)
            case Role.EMPTY_CELLS:
                return sum(row.count(".") for row in position.board)
            case Role.MOVERS_PIECES | Role.OPPONENTS_PIECES:
                cells = [cell for row in position.grid(None, mine=1, theirs=0) for cell in row]
                return cells.count(int(role is Role.MOVERS_PIECES))
            case Role.WINDOW:
                return stand_in_for("tkinter").Tk()
            case Role.OBSERVATION:
                return kaggle.observation(position, self._context)
            case Role.CONFIGURATION:
                return kaggle.configuration(self._code, position, self._context)
            case Role.AIMA_GAME:
                return aima.aima_game(position)
            case Role.AIMA_STATE:
                return aima.aima_state(position)
        a, b = sides(form, position, agent)
        side = a if role in (Role.PITS_A, Role.STORE_A) else b
        return side[:-1] if role in (Role.PITS_A, Role.PITS_B) else side[-1]

    def _construct(self, instance: Instance, moment: _PointInGame) -> Any:
        kind = look_up(self._code, instance.of)
        arguments = [self.make(value, moment) for value in instance.arguments]
        keywords = {name: self.make(value, moment) for name, value in instance.keywords}
        return blank(kind, **keywords) if instance.is_blank else kind(*arguments, **keywords)

    def _make_cells(self, cells: Cells) -> list[Any]:
        if cells not in self._instances:
            pieces = (dict(cells.pieces)[mark] for mark in self._form.marks)
            rows = rows_of(self._position, self._form, cells.empty, *pieces)
            for row, values in enumerate(rows):
                for column, value in enumerate(values):
                    values[column] = self.make(value, self._now._replace(cell=(row, column)))
            self._instances[cells] = in_shape(rows, cells.shape)
        made: list[Any] = self._instances[cells]
        if is_the_board(cells, self._form):
            self._board = made
        return made

    def _make_instance(self, instance: Instance) -> Any:
        """Return an object, which is constructed once and prepared once.

        What it holds may hold it in turn, and then knows it by an `Instance` with no further steps.
        """
        key = instance.number or instance
        if key not in self._instances:
            self._instances[key] = self._construct(instance, self._now)
        made = self._instances[key]
        if key in self._prepared or not instance.has_steps:
            return made
        self._prepared.add(key)
        if instance.replay:
            made = self._instances[key] = self._replay(made, instance.replay)
        for name, value in instance.attributes:
            self.assign(made, name, value)
        return made

    def _replay(self, state: Any, replay: Replay) -> Any:
        """Play the game's moves on a new object. A method may also return the next such object."""
        for before, move in self._moves_so_far():
            moment = _PointInGame(before, (before, move))
            for name, value in replay.attributes:
                inner, _, last = name.rpartition(".")
                setattr(attribute_at(state, inner), last, self.make(value, moment))
            arguments = [self.make(value, moment) for value in replay.arguments]
            returned = attrgetter(replay.method)(state)(*arguments)
            state = returned if type(returned) is type(state) else state
            for method in replay.then:
                attrgetter(method)(state)()
        return state

    def assign(self, holder: Any, path: str, value: Value) -> None:
        """Set an attribute or a global variable, whose name may have dots."""
        *parents, name = path.split(".")
        holder = reduce(getattr, parents, holder)
        if value is Role.BOARD:
            if not (attribute := self._form.attribute):
                self._board = put_board(holder, name, self._board)
            else:
                marks = spell_board(self._code, self._form, self._position)
                self._board = fill_cells(getattr(holder, name), marks, attribute)
            self.board_afterwards = lambda: getattr(holder, name, None)
        elif self._now.last or not tells_the_last_move(value) or not hasattr(holder, name):
            setattr(holder, name, self.make(value))


def tells_the_last_move(value: Value) -> bool:
    """Tell whether a variable is to keep the program's own value, such as -1, before any move."""
    items = value.values if isinstance(value, Items) else (value,)
    return any(isinstance(each, LastMove) for each in items)


def is_the_board(cells: Cells, form: BoardForm) -> bool:
    """Tell whether some cells are the board of objects that a form describes, and no second one."""
    return bool(form.attribute) and any(isinstance(each, Instance) for each in cells.values)


def blank(kind: Any, /, **attributes: Any) -> Any:
    """Return an object with some attributes, without running its class's `__init__`."""
    if issubclass(kind, tuple):
        return kind(**attributes)
    made = kind.__new__(kind)
    for name, value in attributes.items():
        object.__setattr__(made, name, value)
    return made


def put_board(holder: Any, name: str, board: Any) -> Any:
    """Make `board` an attribute of an object or a module, and return the board that it then has.

    A board that is already there is refilled, since the program may know it by other names too.
    """
    old: Any = getattr(holder, name, None)
    if type(old) is type(board):
        if isinstance(old, dict):
            old.clear()
            old.update(board)
            return old
        if isinstance(old, list) or (hasattr(old, "shape") and old.shape == board.shape):
            old[:] = board
            return old
    setattr(holder, name, board)
    return board
