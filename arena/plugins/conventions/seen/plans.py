"""Planning how to make an object so that it is as the program's own game was seen to have it.

A new object is compared with the copies that were taken at the agent's calls. Each attribute that
differs, and that the agent may read, is then put right:

- by setting it, if it is the board, the mover, a constant or anything else that Arena can explain;
- or by replaying the moves, with the method that the game played them with.

An attribute that still differs is *stale*. It gets a stand-in, which shows if the agent needs it.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from itertools import islice
from numbers import Integral
from types import ModuleType
from typing import Any, Protocol

from arena.core.position import Position, game_of, line_to
from arena.plugins.conventions.convention import (
    BoardForm,
    Instance,
    Items,
    Replay,
    Role,
    Unknown,
    with_inner_values,
)
from arena.plugins.conventions.playing.boards import look_up, spell_board, turned_round
from arena.plugins.conventions.program import vocabulary as words
from arena.plugins.conventions.program.introspection import (
    MISSING,
    as_written,
    attributes_of,
    field_at,
    fields_of,
    held_twice,
    is_array,
    is_frozen,
    is_object,
)
from arena.plugins.conventions.program.likeness import are_alike
from arena.plugins.conventions.seen.counts import ROUND, pieces_in
from arena.plugins.conventions.seen.histories import Histories, Samples
from arena.plugins.conventions.seen.replays import SeenReplays, positions_to_replay
from arena.plugins.conventions.trying.arguments import names_the_mover
from arena.plugins.conventions.trying.choices import Choice, cheapest_first
from arena.plugins.conventions.trying.object_maker import ObjectMaker
from arena.plugins.conventions.trying.trials import Trials

MOST_WAYS = 4
_MOST_REPLAYS = 12
_MOST_VOTES = 60
_SMALLEST_HASH = 2**20


@dataclass
class Plan:
    """A way to make an object, and what is then to be set in it."""

    start: Choice
    """Its value is the `Instance`, as yet without attributes."""
    arguments: list[Choice]
    """The arguments and keywords that its constructor may get. `start` has the first."""
    boards: list[str] = field(default_factory=list)
    """The paths of the attributes that hold the position."""
    settings: dict[str, list[Choice]] = field(default_factory=dict)
    """The choices for each attribute that is set, by its path."""
    stale: set[str] = field(default_factory=set)
    is_frozen: bool = False

    @property
    def instance(self) -> Instance:
        """The object with the likeliest choice of its attributes, and the stale ones left alone."""
        attributes = tuple((path, choices[0].value) for path, choices in self.settings.items())
        bare: Instance = self.start.value
        return replace(bare, attributes=attributes)

    def choices(self) -> Iterator[Choice]:
        """Yield the object with each likely choice of its attributes."""
        settings, start = {**self.settings}, self.start
        if self.is_frozen:
            start = start.joined([Choice(None, stale=frozenset(map(as_written, self.stale)))])
        else:
            settings |= {path: [unknown(path)] for path in sorted(self.stale)}
        slots = [self.arguments, *settings.values()]
        for given, *choices in islice(cheapest_first(slots), MOST_WAYS):
            attributes = tuple(zip(settings, (each.value for each in choices), strict=True))
            instance = replace(constructed(start.value, given), attributes=attributes)
            yield replace(start, value=instance).joined([given, *choices])


class Explainer(Protocol):
    """Says what the attributes of a seen object stand for."""

    def setting(
        self, name: str, samples: Samples, later: Samples, new: Any, differs: bool
    ) -> list[Choice] | None:
        """Return the choices for an attribute: [] if it is stale, or None to leave it alone."""

    def known(self, samples: Samples) -> list[Choice] | None:
        """Return the choices for an object: [] if it awaits its arguments, or None if it is new."""


class Planner:
    """Plans the objects of an agent that was called in some `positions`, within a limit on work."""

    def __init__(
        self,
        code: ModuleType,
        trials: Trials,
        histories: Histories,
        replays: SeenReplays,
        positions: Sequence[Position],
        form: BoardForm,
        explainer: Explainer,
    ) -> None:
        self._code, self._histories, self._replays = code, histories, replays
        self._positions, self._form, self._explainer = positions, form, explainer
        self._boards = [spell_board(code, form, each) for each in positions]
        self._maker = ObjectMaker(code, trials)

    def plans(self, bare: Plan, samples: Samples) -> list[Plan]:
        """Return the ways to make an object like those seen, if it is constructed as in `bare`."""
        if bare.arguments[0].boards and self._histories.are_made_by_a_search(samples):
            # Its tree cannot be compared, as the seen search may have been cut short.
            return [bare]
        plan = self._plan(bare, bare.start, samples)
        return [*self._replayed(plan, samples), plan] if plan else []

    def make(self, instance: Instance, position: Position, form: BoardForm | None = None) -> Any:
        """Make an object on trial, or return `MISSING` if that fails."""
        trial = self._maker.make(instance, position, form or self._form)
        return MISSING if trial.error else trial.value

    def are_boards(self, samples: Samples) -> bool:
        """Tell whether some values are the boards of the positions. Their cells may be objects."""
        return all(map(are_alike, map(self._marks_on, samples), self._boards))

    def _marks_on(self, cells: Any) -> Any:
        if is_object(cells):
            return field_at(cells, self._form.attribute)
        if type(cells) is dict:
            return {key: self._marks_on(each) for key, each in cells.items()}
        return [*map(self._marks_on, cells)] if type(cells) is list or is_array(cells) else cells

    def _plan(self, like: Plan, start: Choice, samples: Samples) -> Plan | None:
        """Return what has to be set in a new object, or None if it cannot be made.

        It is constructed as in the plan `like`, and then prepared as `start` says.
        """
        plan, differing = Plan(start, like.arguments, is_frozen=is_frozen(samples[0])), set()
        paths: list[str] = []
        for position, seen in zip(self._positions, samples, strict=True):
            if (made := self.make(start.value, position)) is MISSING:
                return None
            if not paths:
                new, paths = made, [*self._paths(made, samples[-1], held_twice([made]))]
            differing |= {p for p in paths if not are_alike(field_at(made, p), field_at(seen, p))}
        afterwards = self._histories.afterwards(samples)
        given = {each.number for each in _objects_given_to(start.value)}
        for path in paths:
            values, old = [field_at(each, path) for each in samples], field_at(new, path)
            if is_object(values[0]):
                known = self._explainer.known(values)
                is_given = known and known[0].value.number in given and type(old) is type(values[0])
                if is_given or known == []:  # That one is being constructed from this one.
                    continue
                differing.add(path)  # It must be the very object that is held elsewhere.
            later = [field_at(each, path) for each in afterwards]
            choices = self._explainer.setting(
                as_written(path), values, later, old, path in differing
            )
            if (choices and choices[0].boards) or self.are_boards(values):
                plan.boards.append(path)
            if choices and not is_frozen(field_at(new, path.rpartition(".")[0])):
                plan.settings[path] = choices
            elif choices is not None and (path in differing or not (choices or start.value.replay)):
                plan.stale.add(path)
        likeliest = {path: choices[0].value for path, choices in plan.settings.items()}
        for path in sorted(differing) if plan.boards and not plan.is_frozen else ():
            # A count of one player's pieces goes with a count of the other's.
            if likeliest.get(path) is ROUND and Role.MOVERS_PIECES not in likeliest.values():
                continue
            if counts := self._counts_of_pieces(samples, plan.boards[0], path):
                plan.settings[path] = counts
                plan.stale.discard(path)
        return plan

    def _counts_of_pieces(self, samples: Samples, board: str, path: str) -> list[Choice]:
        """Return the choices for an attribute that counts pieces on the attribute `board`."""
        marks = [look_up(self._code, each) for each in self._form.marks]
        others = [
            c.subject for c in self._histories.game.calls if type(c.subject) is type(samples[0])
        ]
        own, others = (
            [(field_at(each, board), field_at(each, path)) for each in objects]
            for objects in (samples, others[:: 1 + len(others) // _MOST_VOTES])
        )
        return pieces_in(own, others, marks, self._positions[0].player)

    def _paths(self, made: Any, seen: Any, twice: set[int], path: str = "") -> Iterator[str]:
        """Yield the path of each attribute that the agent may read, through the objects within."""
        for name, part in fields_of(seen).items():
            own = fields_of(made).get(name)
            if name not in self._histories.reach.attributes:
                continue
            is_made = is_object(part) and type(own) is type(part) and not is_frozen(own)
            if is_made and id(own) not in twice and not self._histories.is_shared(part):
                yield from self._paths(own, part, twice, f"{path}{name}.")
            else:
                yield path + name

    # Replays

    def _replayed(self, filled: Plan, samples: Samples) -> list[Plan]:
        """Return the plans that replay the game on an object, if that does more than `filled`.

        What a replay shows to follow the game is marked as stale in `filled`.
        """
        boards = filled.boards
        if not boards and not filled.stale:
            return []
        holders = dict.fromkeys(["", *(p.rpartition(".")[0] for p in (*boards, *filled.stale))])
        turns = tuple(
            (path, each.value)
            for path, choices in filled.settings.items()
            if as_written(path) in words.TURN
            for each in [each for each in choices if names_the_mover(each.value)][:1]
        )
        replays = dict.fromkeys(
            replace(replay, attributes=replay.attributes or each)
            for path in holders
            for replay in self._replays.for_class(type(field_at(samples[0], path)), path)
            for each in ((), turns)
        )
        seat = self._positions[0].player
        wanted = [self._form, turned_round(self._form, seat)]
        # To read a move from the board, a convention has to say where that is.
        after = self._histories.afterwards(samples)[0]
        moved_on = {
            path: filled.settings[path]
            for path in filled.settings.keys() & boards[:1]
            if not are_alike(field_at(samples[0], path), field_at(after, path))
        }
        plans = []
        for replay in islice(replays, _MOST_REPLAYS):
            if wanted and (plan := self._with_replay(filled, replay, samples)):
                forms = [f for f in wanted if self._keeps_up(plan, filled, f)]
                if forms and not self._set_turns(plan, samples):
                    forms = [each for each in forms if not each.is_relative]
                if forms and len(plan.stale) <= len(filled.stale):
                    start = replace(plan.start, layouts=tuple(forms))
                    plans.append(replace(plan, start=start, settings=plan.settings | moved_on))
                    wanted = [each for each in wanted if each not in forms or plan.stale]
        return plans if filled.stale else []

    def _with_replay(self, filled: Plan, replay: Replay, samples: Samples) -> Plan | None:
        """Return the plan with a replay, or None if that does not give the seen boards."""
        instance = replace(filled.start.value, replay=replay)
        start = replace(filled.start, value=instance, boards=1)
        made = self.make(instance, self._positions[-1])
        shown = filled.boards or [*filled.stale]
        if not any(are_alike(field_at(made, p), field_at(samples[-1], p)) for p in shown):
            return None
        for holder, _, name in (path.rpartition(".") for path in shown):
            if not filled.is_frozen and name not in attributes_of(field_at(made, holder)):
                return None  # It belongs to the class, so one replay would add to the last.
        plan = self._plan(filled, start, samples)
        if plan is None or plan.stale & {*filled.boards}:
            return None
        # A hash that is made of random keys differs in each run of the program.
        plan.stale -= {
            p for p in plan.stale if all(is_a_hash(field_at(e, p)) for e in (made, samples[-1]))
        }
        return plan

    def _set_turns(self, plan: Plan, samples: Samples) -> bool:
        """Add to a plan's settings each attribute in which its replay passes the turn on.

        Left to the replay, it would name the wrong player once the marks are turned round, or on
        the empty board. Return False if one holds no mark, and so cannot be set.
        """
        seat = self._positions[0].player
        positions = positions_to_replay(game_of(self._positions[0]))
        made = [(each.player == seat, self.make(plan.instance, each)) for each in positions[:4]]
        marks = [look_up(self._code, self._form.marks[each]) for each in (seat, 1 - seat)]
        roles = [*zip(marks, (Role.MOVER, Role.OPPONENT), strict=True)]
        for path in self._paths(made[0][1], samples[-1], held_twice([made[0][1]])):
            seen = field_at(samples[-1], path)
            if path in plan.settings or any(
                are_alike(field_at(each, path), seen) != is_seat for is_seat, each in made
            ):
                continue
            choices = [Choice(role) for mark, role in roles if are_alike(mark, seen)]
            if plan.is_frozen or not choices:
                return False
            plan.settings[path] = choices
        return True

    def _keeps_up(self, plan: Plan, filled: Plan, form: BoardForm) -> bool:
        """Tell whether a replay gives the right board in both seats, further on in a game."""
        instances = [each.instance for each in (plan, filled)]
        boards, changing = filled.boards, set[str]()
        for position in positions_to_replay(game_of(self._positions[0])):
            replayed, plain = (self.make(each, position, form) for each in instances)
            if replayed is MISSING:
                return False
            for path in boards:
                shown, wanted = (self._marks_on(field_at(e, path)) for e in (replayed, plain))
                if path in filled.stale:
                    wanted = spell_board(self._code, form, position)
                if not are_alike(shown, wanted):
                    return False
            paths = {*self._paths(plain, replayed, held_twice([plain]))} - {*boards}
            changing |= {
                p for p in paths if not are_alike(field_at(replayed, p), field_at(plain, p))
            }
        if not boards and form.is_relative:  # No board shows that the marks are turned round.
            replay = plan.start.value.replay
            is_told = Role.MOVER in (*replay.arguments, *dict(replay.attributes).values())
            start = line_to(self._positions[0])[0]
            return is_told and all(cell == "." for row in start.board for cell in row)
        filled.stale |= changing
        return True


def constructed(instance: Instance, given: Choice) -> Instance:
    """Return an `Instance` with the arguments and keywords that a choice holds."""
    arguments, keywords = given.value
    return replace(instance, arguments=arguments, keywords=keywords)


def unknown(path: str) -> Choice:
    """Return the choice for a stale attribute or global."""
    return Choice(Unknown(as_written(path)), cost=1)


def is_a_hash(value: Any) -> bool:
    """Tell whether a value is a whole number too large to be a count or a score."""
    return issubclass(type(value), Integral) and abs(int(value)) > _SMALLEST_HASH


def _objects_given_to(instance: Instance) -> list[Instance]:
    """List an object, and those that are given to its constructor."""
    given = Items((*instance.arguments, *(value for _, value in instance.keywords)))
    return [instance, *(each for each in with_inner_values(given) if isinstance(each, Instance))]
