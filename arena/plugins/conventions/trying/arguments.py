"""The values to try for a function's parameters, and for variables that say whose turn it is."""

import ast
import math
import re
from collections.abc import Callable, Sequence
from dataclasses import replace
from enum import Enum
from inspect import Parameter

from arena.core.game import Game
from arena.core.messages import listed
from arena.plugins.conventions.convention import (
    BySide,
    Convention,
    Instance,
    LastMove,
    LegalMoves,
    Name,
    Role,
    Value,
    values_in,
    with_inner_values,
)
from arena.plugins.conventions.playing.boards import CHESS_SHAPES
from arena.plugins.conventions.playing.notation import notations_for
from arena.plugins.conventions.program import vocabulary as words
from arena.plugins.conventions.program.outline import (
    ProgramOutline,
    default_setting,
    distinct,
    without_indices,
)
from arena.plugins.conventions.program.vocabulary import DEPTH_LIMIT, PLAYOUTS
from arena.plugins.conventions.trying.choices import OMITTED, Choice, Chosen
from arena.plugins.conventions.trying.forms import Forms
from arena.plugins.syntax import name_of

DEFAULT_DEPTH = 4
DEFAULT_DEPTH_WITH_MANY_MOVES = 2
DEFAULT_PLAYOUTS = 1000
MOST_CELLS_TO_SEARCH_FULLY = 9
HAS_LEVELS = "has levels of difficulty, and plays"
_NAMES_OF_SIDES = (("White", "Black"), ("white", "black"), ("w", "b"), ("W", "B"), ("1", "2"))
_PLAIN_ATTRIBUTES = frozenset(
    {*dir(list), *dir(dict), *dir(str), "shape", "flatten", "ravel", "reshape", "size", "T"}
    | {"tolist", "any", "all", "sum", "diagonal", "astype", "tobytes", "flat", "transpose"}
)
_PLAIN_TYPES = re.compile(r"([Ll]ist|Sequence|int|float|str|bool)\b")

Objects = Callable[[str], list[Choice]]
"""Gives the objects to try for a parameter, from its annotation or else ""."""


class Arguments:
    """Chooses what to try for parameters, from their names and from the program's own calls."""

    def __init__(self, outline: ProgramOutline, forms: Forms, game: Game) -> None:
        self._outline, self._forms, self._game = outline, forms, game
        self.is_tiny = forms.height * forms.width <= MOST_CELLS_TO_SEARCH_FULLY
        self.classes: dict[type, Name] = {}
        """The program's classes, by the names that reach them."""
        own = {module.__name__ for module in outline.modules}
        for module in outline.modules:
            for name, value in vars(module).items():
                is_class = issubclass(type(value), type) and value.__module__ in own
                if is_class and not issubclass(value, Enum | BaseException):
                    self.classes.setdefault(value, outline.name_in(module, name))

    def slots(
        self, called: str, parameters: Sequence[Parameter], objects: Objects
    ) -> list[list[Choice]]:
        """Return the choices for each parameter of the function or class that is `called` so."""
        names = [each.name for each in parameters]
        slots = []
        for place, parameter in enumerate(parameters):
            own = self._own_values(called, place, parameter.name)
            choices = self._choices(called, parameter, names, own, objects)
            if not own and (computed := self._as_at_call_site(called, place, parameter.name)):
                choices = computed + [
                    each if each.boards else replace(each, cost=each.cost + 1) for each in choices
                ]
            if limit := self._limit_with_default(called, place, parameter):
                choices = [limit]
            elif parameter.default is not Parameter.empty:
                choices = self._with_default(parameter, own, choices)
            slots.append(choices)
        return slots

    def marks_passed_to(self, called: str, parameters: Sequence[Parameter]) -> list[Value]:
        """Return the constants by which the program tells a function or class whom to play for."""
        for place, parameter in enumerate(parameters):
            names = [each.name for each in parameters]
            if self._role_of_side(parameter.name, names) is Role.MOVER:
                return self._own_values(called, place, parameter.name)
        return []

    def _own_values(self, called: str, place: int, name: str) -> list[Value]:
        return self._outline.values_of(self._outline.arguments_for(called, place, name))

    def _as_at_call_site(self, called: str, place: int, name: str) -> list[Choice]:
        """Return what the program passes for a parameter, where that is no constant or board.

        Something that the program alters may have to follow the game, so it is only a guess.
        """
        outline = self._outline
        if name in words.BOARD or name in words.ONE_MOVE or name in words.SIDE:
            return []
        choices = []
        for node, caller in outline.arguments_for(called, place, name)[:2]:
            for value in outline.as_value(node, caller):
                inner = [*with_inner_values(value)]
                is_object = any(each in self.classes.values() for each in map(_made_by, inner))
                is_altered = outline.varies(name_of(node)) and Role.BOARD not in inner
                if value is not Role.BOARD:
                    choices.append(
                        Choice(value, guesses=(name,) if is_object or is_altered else ())
                    )
        return distinct(choices)

    def _limit_with_default(self, called: str, place: int, parameter: Parameter) -> Choice | None:
        """Return the default of a depth or a budget, if the program passes none that is surer."""
        outline, name, default = self._outline, parameter.name, parameter.default
        is_limit = outline.limits_search(name) or PLAYOUTS.search(name)
        passed = outline.arguments_for(called, place, name)
        if not (is_limit and passed and type(default) is int and default):
            return None
        used = [each for each in passed if not outline.is_unused_default(*each)]
        numbers = [each for each in outline.values_of(used) if type(each) is int]
        # The greatest of several depths may be only for show, and too slow to play with.
        if numbers and not min(numbers) < default < max(numbers):
            return None
        if not numbers and used and self._as_at_call_site(called, place, name):
            return None
        note = f"has no {name} that it is seen always to use, so it gets its default, {default}"
        return Choice(default).noting(Chosen.DEFAULT_LIMIT, name, note)

    def _with_default(
        self, parameter: Parameter, own: list[Value], choices: list[Choice]
    ) -> list[Choice]:
        """Adjust the choices for a parameter that has a default, which is often best left alone."""
        name = parameter.name
        of_position = [each for each in choices if each.boards or names_the_mover(each.value)]
        if name in words.BOARD and parameter.default is None:
            return [*of_position, Choice(OMITTED, 1)]
        if own and own != [None]:
            return [*choices, Choice(OMITTED, 3, is_against_file=True)]
        if name in words.SIDE or name in words.MAXIMISING or name in words.COMPUTER:
            return [Choice(OMITTED), *(replace(each, cost=each.cost + 1) for each in of_position)]
        return [Choice(OMITTED)]

    def _choices(
        self,
        called: str,
        parameter: Parameter,
        names: list[str],
        own: list[Value],
        objects: Objects,
    ) -> list[Choice]:
        name, outline = parameter.name, self._outline
        is_counter = name in outline.counted_up and called in outline.definitions
        if is_counter and (DEPTH_LIMIT.search(name) or own):
            return [Choice(value) for value in own[:1] or [0]]
        if DEPTH_LIMIT.search(name) or name in outline.counted_down or PLAYOUTS.search(name):
            return self.depths(name, own)
        if name in words.ALPHA or (name == "a" and "b" in names):
            return [Choice(value) for value in own[:1] or [-math.inf]]
        if name in words.BETA or (name == "b" and "a" in names):
            return [Choice(value) for value in own[:1] or [math.inf]]
        if name in words.MAXIMISING or (own and all(type(each) is bool for each in own)):
            return self.flags(own)
        if name in words.DIFFICULTY and (levels := self.levels(name, own)):
            return levels
        if name in words.DIFFICULTY and not own:  # A level that is never tested may be a depth.
            return [replace(each, guesses=(name,)) for each in self.depths(name, own)]
        if role := self._role_of_side(name, names) or self._role_of_enum(parameter):
            placed = outline.marks_placed_for(called) if self._forms.is_grid else []
            if len(own) == len(placed) == 1 and type(own[0]) is type(placed[0]):
                role = Role.MOVER if own == placed else Role.OPPONENT
                return [Choice(role), Choice(own[0], 1, fixes_the_side=True)]
            *likely, opposite = self.sides(role, own)
            # The other player's mark may well suit a search that has a wrong sign.
            return [*likely, replace(opposite, guesses=(name,))]
        if not any(isinstance(each, str) for each in own) and (sizes := self.sizes(name, names)):
            return sizes
        if name in words.MOVES or name in words.LAST_MOVE:
            return self.moves(name)
        if name not in words.BOARD and own and own != [None]:
            return [Choice(value, cost) for cost, value in enumerate(own[:3])]
        if name in words.SECONDS:
            return [_invented(name, 1)]
        if name in words.ONE_MOVE and name not in words.BOARD:
            return []  # A function that is told a move is not one that chooses it.
        return self._boards_or_others(called, parameter, names, objects)

    def depths(self, name: str, own: list[Value]) -> list[Choice]:
        """Return the choices for how deep to search, given the values that the program uses."""
        numbers = [each for each in own if isinstance(each, int | float) and each is not True]
        if len(numbers) > 1:
            note = f"uses more than one {name}, and is given the greatest, {max(numbers):g}"
            return [Choice(max(numbers)).noting(Chosen.GREATEST_LIMIT, name, note)]
        if numbers:
            return [Choice(numbers[0])]
        if default := default_setting(self._outline.modules, name):
            note = f"has no {name} that it is seen to use, so it gets its default, {default}"
            return [Choice(default).noting(Chosen.DEFAULT_LIMIT, name, note)]
        if PLAYOUTS.search(name):
            return [_invented(name, DEFAULT_PLAYOUTS)]
        if self.is_tiny:
            outcome = "searches to the end of the game"
            depths: tuple[Value, ...] = Role.EMPTY_CELLS, MOST_CELLS_TO_SEARCH_FULLY
            return [_invented(name, each, cost, outcome) for cost, each in enumerate(depths)]
        has_many_moves = len(self._forms.start.legal_moves()) > 12
        return [_invented(name, DEFAULT_DEPTH_WITH_MANY_MOVES if has_many_moves else DEFAULT_DEPTH)]

    def flags(self, own: list[Value]) -> list[Choice]:
        """Return the choices for a parameter such as `maximising`."""
        stated = [each for each in own if isinstance(each, int)]
        fixed = [
            Choice(flag, is_against_file=bool(stated) and flag not in stated)
            for flag in distinct([*stated, True, False])
        ]
        by_side = [Choice(BySide(True, False)), Choice(BySide(False, True))]
        if len({*stated}) == 1:  # In the other seat the board is turned round, and not the flag.
            others = (*by_side, *fixed[1:])
            return [fixed[0], *(replace(each, cost=3, is_against_file=True) for each in others)]
        if self._forms.is_chess:  # Most chess programs can play either colour.
            return [by_side[0], *(replace(each, cost=1) for each in (*fixed, by_side[1]))]
        return [fixed[0], *(replace(each, cost=1) for each in (*by_side, *fixed[1:]))]

    def _role_of_side(self, name: str, names: list[str]) -> Role | None:
        """Return whose mark a parameter seems to be, or None if it seems to be something else."""
        if name in words.BOARD or name in words.MOVES or name in words.MAXIMISING:
            return None
        if name in words.OPPONENT or name in words.HUMAN:
            return Role.OPPONENT
        if name in words.COMPUTER or name in words.TURN:
            return Role.MOVER
        if name not in words.SIDE:
            return None
        beside_computer = any(each in words.COMPUTER for each in names)
        return Role.OPPONENT if beside_computer else Role.MOVER

    @staticmethod
    def _role_of_enum(parameter: Parameter) -> Role | None:
        """Take a parameter for the mover's mark if its type is an enum of up to three marks."""
        kind = parameter.annotation
        is_enum = issubclass(type(kind), type) and issubclass(kind, Enum)
        return Role.MOVER if is_enum and len(kind) <= 3 else None

    def sides(self, role: Role, own: Sequence[Value]) -> list[Choice]:
        """Return the choices for a value that names a player: a mark, or some other name."""
        constants = self._outline.constants
        pairs: list[tuple[Value, Value]] = [(own[0], own[1])] if len(own) == 2 else []
        pairs += [pair for pair in _NAMES_OF_SIDES if all(constants[each] for each in pair)]
        pairs += [(1, -1), (0, 1), (1, 2), (True, False)]
        pairs.sort(key=lambda pair: not any(repr(each) in map(repr, own) for each in pair))
        fixed = [Choice(value, 1, fixes_the_side=True) for value in own[:2] if value is not None]
        choices = [Choice(role), *fixed]
        for at, (one, other) in enumerate(distinct(pairs)[:5]):
            cost = 1 + min(at, 2)
            choices += [Choice(BySide(one, other), cost), Choice(BySide(other, one), cost + 1)]
        opposite = Role.OPPONENT if role is Role.MOVER else Role.MOVER
        first, *others = *choices, Choice(opposite, 4)
        if not self._forms.is_grid and not self._forms.is_chess:
            # The marks of mancala are its players, and the file may show which one is the agent.
            turn = self._outline.turn_of_the_search
            if turn and turn[0] in own:
                others = [replace(each, is_against_file=True) for each in others]
        return [first, *others]

    def levels(self, name: str, own: Sequence[Value]) -> list[Choice]:
        """Return the choices for a level of difficulty, the hardest first."""
        hard = [each for each in self._outline.constants if str(each).lower() == "hard"]
        levels = [*self._outline.compared_with(lambda each: each == name), *own]
        levels = levels if any(each in levels for each in hard) else levels + hard
        numbers = sorted((each for each in levels if type(each) is int), reverse=True)
        texts = [each for each in reversed(levels) if isinstance(each, str)]
        texts.sort(key=words.strength_of, reverse=True)
        return [
            Choice(level, cost).noting(Chosen.LEVEL, name, f"{HAS_LEVELS} at {level!r}")
            for cost, level in enumerate(distinct([*texts, *numbers])[:4])
        ]

    def engines(self, name: str, own: Sequence[Value]) -> list[Choice]:
        """Return the choices for a variable that starts as a word such as "random", or else [].

        `own` holds its values, from the first. Only those that sound stronger are played.
        """
        texts = [each for each in own if isinstance(each, str)]
        if not texts or words.strength_of(str(own[0])) or words.names_a_side(name):
            return []
        tested = self._outline.compared_with(lambda each: each == name)
        texts = distinct(each for each in (*texts, *tested) if isinstance(each, str))
        engines = sorted(filter(words.strength_of, texts), key=words.strength_of, reverse=True)
        among = f"lets its {name} be {listed([*map(repr, texts)], last='or')}"
        return [
            Choice(each, cost).noting(Chosen.LEVEL, name, f"{among}, and Arena chose {each!r}")
            for cost, each in enumerate(engines)
        ]

    def sizes(self, name: str, beside: Sequence[str] = ()) -> list[Choice]:
        """Return the choices for a size of the board, or [] if a name suggests none.

        `beside` names the other parameters. Beside a width, an `n` or a `size` is something else.
        """
        forms = self._forms
        if not (forms.is_grid or forms.is_chess):
            if name in words.SEEDS:
                return [Choice(forms.start.grid(0)[1][0])]
            return [Choice(forms.width - 1)] if name in words.SIZE else []
        if name in words.LINE:
            return []  # It is the length of a winning line, as in `n_in_row`.
        if name in words.ROWS:
            return [Choice(forms.height)]
        is_a_size = name in words.SIZE or name in words.LENGTH
        has_a_width = any(each in words.COLUMNS for each in beside)
        is_width = name in words.COLUMNS or (is_a_size and not has_a_width)
        return [Choice(forms.width)] if is_width else []

    def moves(self, name: str) -> list[Choice]:
        """Return the ways to write the last move or the legal moves, whichever a name suggests."""
        notations = notations_for(self._game, self._forms.layouts[0][0])
        plain = [each for each in notations[:-1] if not (each.base or each.is_text)][:3]
        kind = LastMove if name in words.LAST_MOVE else LegalMoves
        return [Choice(kind(each), cost) for cost, each in enumerate(plain)]

    def _boards_or_others(
        self, called: str, parameter: Parameter, names: list[str], objects: Objects
    ) -> list[Choice]:
        """Return the choices for a parameter that may be the board, or an object that holds it."""
        name, annotation = parameter.name, parameter.annotation
        nodes = self._outline.nodes[called]
        used = {n.attr for n in nodes if isinstance(n, ast.Attribute) and name_of(n.value) == name}
        is_indexed = any(
            isinstance(node, ast.Subscript) and name_of(without_indices(node)) == name
            for node in nodes
        )
        is_object = bool(used - _PLAIN_ATTRIBUTES) and not self._forms.is_chess
        is_likely = name in words.BOARD or is_indexed or is_object or len(names) == 1
        class_name = (
            annotation if isinstance(annotation, str) else getattr(annotation, "__name__", "")
        )
        if _PLAIN_TYPES.match(class_name) and not is_object:
            objects = _no_objects  # To make one of every class is slow in a large project.
        plain = [Choice(Role.BOARD, boards=1)]
        held = [replace(each, cost=each.cost + (not is_object)) for each in objects(class_name)]
        boards = [*([] if is_object else plain), *([] if is_indexed and not used else held)]
        if name in words.BOARD:
            return [*boards, Choice(None, 4)]
        guesses = [
            Choice(Role.MOVER, 1),
            Choice(Role.OPPONENT, 2),
            Choice(True, 2),
            Choice(False, 3),
        ]
        guesses = [replace(each, guesses=(name,)) for each in guesses]
        boards = [replace(each, cost=each.cost + (0 if is_likely else 2)) for each in boards]
        # None does no harm where it is only kept, but it decides a test in silence.
        tests = [node.test for node in nodes if isinstance(node, ast.If | ast.IfExp | ast.While)]
        is_tested = any(name_of(part) == name for test in tests for part in ast.walk(test))
        return [*boards, Choice(None, 1, guesses=(name,) if is_tested else ()), *guesses]


def _invented(name: str, value: Value, cost: int = 0, outcome: str = "") -> Choice:
    """Return the choice of a value that is Arena's own. Its note says so, and gives the outcome."""
    note = f"has no {name} that Arena could find, so it {outcome or f'is given {value}'}"
    return Choice(value, cost).noting(Chosen.INVENTED_VALUE, name, note)


def _no_objects(class_name: str) -> list[Choice]:
    return []


def _made_by(value: Value) -> Name | None:
    return value.of if isinstance(value, Instance) else None


def repeats_the_marks(convention: Convention) -> bool:
    """Tell whether a `BySide` holds the two marks, for which there are the mover's roles."""
    marks = {*map(repr, convention.board.marks)}
    return convention.board.shape not in CHESS_SHAPES and any(
        isinstance(each, BySide) and {repr(each.first), repr(each.second)} == marks
        for each in convention.arguments
    )


def tells_the_mover(convention: Convention) -> bool:
    """Tell whether any value of a convention shows the program whose turn it is."""
    return any(map(names_the_mover, values_in(convention)))


def names_the_mover(value: object) -> bool:
    """Tell whether a value of a convention shows the program whose turn it is."""
    return isinstance(value, BySide) or value in (Role.MOVER, Role.OPPONENT)
