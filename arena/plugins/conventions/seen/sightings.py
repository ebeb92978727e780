"""Telling which of the calls in a program's own game chose the computer's moves.

A function chose them if the boards within its reach show one game, and its answer can be read as
the very move that was played next in that game. Its name plays no part.
"""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import lru_cache, partial
from itertools import islice, pairwise, takewhile
from types import CodeType, ModuleType, SimpleNamespace
from typing import Any

from arena.core.position import Position, line_to
from arena.plugins.conventions.convention import BoardForm, Origin, Reading
from arena.plugins.conventions.own_game.recording import SeenCall, SeenGame, callers_of
from arena.plugins.conventions.own_game.snapshots import Snapshot
from arena.plugins.conventions.playing.answers import Answer, contents_of
from arena.plugins.conventions.playing.notation import PASS
from arena.plugins.conventions.program.introspection import attributes_of, is_array, with_paths
from arena.plugins.conventions.program.likeness import are_alike, are_all_alike
from arena.plugins.conventions.program.vocabulary import names_a_limit
from arena.plugins.conventions.seen.boards import games_shown
from arena.plugins.conventions.trying.candidates import Candidate
from arena.plugins.conventions.trying.forms import Forms

_MOST_CALLS = 6
_MOST_CALLS_FOR_A_MOVE = 2
_MOST_LATER_CALLS = 40
_MOST_NEXT_BOARDS = 3
_MOST_CELLS = 1000


@dataclass(frozen=True, eq=False)
class Sighting:
    """The calls in which one function chose the moves of one player, in the program's own game."""

    candidate: Candidate
    game: SeenGame
    calls: tuple[SeenCall, ...]
    positions: tuple[Position, ...]
    """The position at each call."""
    board: str
    """The parameter that holds the board, or else the path to it from a parameter or a global."""
    forms: tuple[BoardForm, ...]
    """The forms that its board may have. Their `marks[0]` is the first player's."""
    readings: tuple[Reading, ...]
    """The readings that give the moves which were played."""

    @property
    def seat(self) -> int:
        """The player for whom it moved: 0 for the first, and 1 for the second."""
        return self.positions[0].player

    @property
    def moves_made_without_it(self) -> list[int]:
        """The plies, from 0, at which its player had a choice and moved without calling it."""
        asked = {len(each.history) for each in self.positions}
        line = line_to(self.positions[-1])
        plies = [len(each.history) for each in _turns_in(line) if len(each.legal_moves()) > 1]
        return [ply for ply in plies if ply not in asked and line[ply].player == self.seat]

    @property
    def was_seen_to_search(self) -> bool:
        """Whether it looked ahead in one of these calls, or as its object was made for one."""
        return any(call.is_searching for call in self._with_constructions)

    @property
    def _with_constructions(self) -> list[SeenCall]:
        """Its calls, and each `__init__` of its object's class that ran just before one."""
        made = [c for c in self.game.calls if c.code.co_name == "__init__" and c.after]
        earlier = [(c, call) for call in self.calls for c in just_before(call, made, self.game)]
        return [*self.calls, *(c for c, call in earlier if type(c.subject) is type(call.subject))]

    @property
    def searches(self) -> bool:
        """Whether it looked ahead, or has the code to do so in another position."""
        return self.candidate.searches or self.was_seen_to_search

    @property
    def is_slow(self) -> bool:
        """Whether its search had to be cut short."""
        return any(call.was_shortened for call in self._with_constructions)

    @property
    def depth(self) -> int:
        """The greatest depth or number of playouts with which it was seen to search, or 0."""
        inner = [c for c in self.game.calls if c in self.calls or {*callers_of(c)} & {*self.calls}]
        variables = [call.before.arguments for call in inner]
        variables += [attributes_of(call.subject) for call in self.calls]
        limits = [
            value
            for each in variables
            for name, value in each.items()
            if type(value) is int and names_a_limit(name)
        ]
        return max(limits, default=0)

    @property
    def work(self) -> int:
        """How many lines its longest call ran."""
        return max(call.work for call in self.calls)

    def is_within(self, other: "Sighting") -> bool:
        """Tell whether these calls were made on behalf of another function's."""
        return any(outer in other.calls for call in self.calls for outer in callers_of(call))


Chain = list[Sighting]
"""A function that chose one player's moves, then the one to which it left that, and so on."""


def players_seen(
    games: Sequence[SeenGame], candidates: Sequence[Candidate], forms: Forms
) -> list[Chain]:
    """List the computer players of a program's games."""
    return [found for game in games for found in _agents_in(game, candidates, forms)]


def furthest_sighted(chains: Sequence[Chain]) -> list[Chain]:
    """List those of some computer players that look furthest ahead.

    The others are the easier levels, or are only there to be played against.
    """
    levels = [(top.was_seen_to_search, top.searches, top.depth) for top, *_ in chains]
    best = [found for found, level in zip(chains, levels, strict=True) if level == max(levels)]
    # One call does not show which arguments follow the game.
    well_seen = {top.candidate for top, *_ in best if len(top.calls) > 1}
    return [each for each in best if len(each[0].calls) > 1 or each[0].candidate not in well_seen]


def asked_before(agent: Sighting, candidates: Sequence[Candidate]) -> list[Sighting]:
    """List the functions that the game called just before an agent, each time, to no avail.

    Such a function may look for a win, which it does not find at the start of a game.
    """
    found = []
    for candidate, calls in _calls_by_function(agent.game, candidates).items():
        in_vain = [each for each in calls if each.result is None or are_alike(each.result, -1)]
        before = [
            earlier
            for call in agent.calls
            for earlier in just_before(call, in_vain, agent.game)[:1]
        ]
        if len(before) == len(agent.calls):
            found.append(replace(agent, candidate=candidate, calls=tuple(before), readings=()))
    return found


def just_before(call: SeenCall, others: Sequence[SeenCall], game: SeenGame) -> list[SeenCall]:
    """Return those of some calls that came before a call, from its caller and in the same turn."""
    earlier = game.calls[: game.calls.index(call)]
    return [c for c in others if c.parent is call.parent and c.turn == call.turn and c in earlier]


def _agents_in(game: SeenGame, candidates: Sequence[Candidate], forms: Forms) -> list[Chain]:
    """List the computer players of one game: one against a person, and otherwise up to two.

    A function that only puts the chosen piece on the board shows the move too. Of those that do,
    the one that chooses is taken to be the one that works hardest.
    """
    searches = {each.code for each in candidates if each.searches}
    sightings = [
        sighting
        for candidate, calls in _calls_by_function(game, candidates).items()
        if candidate.searches or any(c.is_searching or not _serves(c, searches) for c in calls)
        for sighting in _best_sightings_of(candidate, game, calls, forms)
        if sighting.searches or not _may_be_a_helper(sighting, searches)
    ]
    chains = [_chain([each for each in sightings if each.seat == seat]) for seat in (0, 1)]
    chains = sorted(filter(None, chains), key=lambda found: _effort(found[0]), reverse=True)
    return chains[: 1 if _has_a_person(game) else 2]


def _may_be_a_helper(sighting: Sighting, searches: set[CodeType]) -> bool:
    """Tell whether a function that does not search may have shown the moves only by chance."""
    serves_a_search = any(_serves(call, searches) for call in sighting.calls)
    lists_the_moves = all(
        type(call.result) is list and len(call.result) == len(position.legal_moves())
        for call, position in zip(sighting.calls, sighting.positions, strict=True)
    )
    return serves_a_search or lists_the_moves or len({*sighting.positions}) == 1


def _serves(call: SeenCall, searches: set[CodeType]) -> bool:
    """Tell whether a call was made on behalf of one of some functions that search."""
    return any(c.code in searches and c.after and not c.asks_person for c in callers_of(call))


def _has_a_person(game: SeenGame) -> bool:
    """Tell whether a person took part in a game, beyond its menus."""
    return any(answer.is_move for answer in game.answers)


def _effort(sighting: Sighting) -> tuple[bool, bool, int]:
    return sighting.was_seen_to_search, sighting.searches, sighting.work


def _chain(sightings: list[Sighting]) -> Chain:
    if not sightings:
        return []
    outermost = [each for each in sightings if not any(map(each.is_within, sightings))]
    agent = max(outermost or sightings, key=_effort)
    within = [each for each in sightings if each is not agent and each.is_within(agent)]
    return [agent, *_chain([each for each in within if _decides_for(each, agent)])]


def _decides_for(inner: Sighting, outer: Sighting) -> bool:
    """Tell whether a function makes its caller's choice, and is not just the last thing it tries.

    A player that looks for a win, then for a block, and then moves at random is seen to do only the
    last of these at the start of a game. What is called over and over in one position is one step
    of a search, such as a playout.
    """
    if max(map(inner.positions.count, inner.positions)) > _MOST_CALLS_FOR_A_MOVE:
        return False
    if inner.searches or outer.searches:
        return inner.searches
    for call in inner.calls:
        siblings = call.parent.children if call.parent else [call]
        if sum(each.work for each in siblings[: siblings.index(call)]) > call.work:
            return False
    return True


def _calls_by_function(
    game: SeenGame, candidates: Sequence[Candidate]
) -> dict[Candidate, list[SeenCall]]:
    """Return the calls of each candidate that ran to their end without the person."""
    calls = defaultdict(list)
    for call in game.calls:
        fitting = [each for each in candidates if each.code == call.code]
        fitting.sort(key=lambda each: each.owner is not type(call.subject))
        if fitting and call.after and not call.asks_person:
            calls[fitting[0]].append(call)
    return calls


def _best_sightings_of(
    candidate: Candidate, game: SeenGame, calls: list[SeenCall], forms: Forms
) -> list[Sighting]:
    """Return the sightings of a function that explain the most of its calls.

    The calls of a search need not all show one game. Those from one line may be a test or a
    training game, and two computer players may each be shown the board with its own marks.
    """
    sightings_of = partial(_sightings_of, candidate, game, forms)
    found = [sightings_of(calls)]
    if _calls_in(found[0]) < min(len(calls), _MOST_CALLS):
        lines = dict.fromkeys(call.line for call in calls)
        if candidate.searches and len(lines) > 1:
            found += [sightings_of([c for c in calls if c.line == line]) for line in lines]
        if found[0] and not _has_a_person(game):
            found.append(sightings_of(calls[::2]) + sightings_of(calls[1::2]))
    return max(found, key=_calls_in)


def _calls_in(sightings: list[Sighting]) -> int:
    return sum(len(each.calls) for each in sightings)


def _sightings_of(
    candidate: Candidate, game: SeenGame, forms: Forms, calls: list[SeenCall]
) -> list[Sighting]:
    """Return a function's calls for each player, if they are seen to choose that player's moves.

    The calls count for as long as the game keeps to Arena's rules. It may let a wrong move pass,
    or begin again.
    """
    held = [_values_within(call.before) for call in calls[:_MOST_CALLS]]
    for path in held[0] if held else ():
        boards = [each.get(path) for each in held]
        later = _next_boards(game, calls[len(held) - 1], path)
        if are_all_alike(boards) and next(later, None) is None:
            continue  # No move is ever made on it.
        shown = games_shown(boards, forms)
        if not shown:
            continue
        count = len(shown[0].positions)
        for board in islice(_next_boards(game, calls[count - 1], path), _MOST_NEXT_BOARDS):
            longer = games_shown([*boards[:count], board], forms)
            if longer and len(longer[0].positions) > count:
                shown = longer
                break
        found = [
            sighting
            for form, positions in shown
            for sighting in _in_each_seat(candidate, game, calls[:count], path, form, positions)
        ]
        if found:
            return _with_forms_joined(found)
    return []


def _in_each_seat(
    candidate: Candidate,
    game: SeenGame,
    calls: list[SeenCall],
    path: str,
    form: BoardForm,
    positions: list[Position],
) -> Iterator[Sighting]:
    """Yield a sighting for each player whose moves can be read from some calls, under one form.

    `positions` has the position at each call, and then perhaps one more.
    """
    own = [each for each in positions[: len(calls)] if not each.outcome]
    own = _of_one_player(own) if _has_a_person(game) else own
    for seat in (0, 1):
        turns = [at for at, position in enumerate(own) if position.player == seat]
        played = [
            (_answer_of(calls[at], path, form, own[at], game.modules), moves)
            for at in turns
            for following in positions[at + 1 : at + 2]
            if (moves := _moves_from(own[at], following))
        ]
        readings = dict.fromkeys(each for answer, _ in played for each in answer.readings())
        if right := [r for r in readings if all(each.move(r) in moves for each, moves in played)]:
            seen = tuple(calls[at] for at in turns), tuple(own[at] for at in turns)
            yield Sighting(candidate, game, *seen, path, (form,), tuple(right))


def _moves_from(position: Position, later: Position) -> list[str]:
    """Return the first move of each turn of a position's player, up to a later position.

    If there are several, the boards do not show in which order they were made.
    """
    line = line_to(later)[len(position.history) : -1]
    return [later.history[len(e.history)] for e in _turns_in(line) if e.player == position.player]


def _turns_in(line: list[Position]) -> list[Position]:
    """Return those of a game's positions in which a turn begins.

    One call may make all the moves of a turn: extra moves in Kalah, or those after a pass.
    """
    return line[:1] + [
        after
        for before, after in pairwise(line)
        if after.player != before.player and after.history[-1] != PASS
    ]


def _with_forms_joined(sightings: list[Sighting]) -> list[Sighting]:
    """Make one sighting of those that differ only in their form, for each player."""
    joined: dict[int, Sighting] = {}
    for each in sightings:
        first = joined.setdefault(each.seat, each)
        if each is not first and each.positions == first.positions:
            forms, readings = first.forms + each.forms, first.readings + each.readings
            joined[each.seat] = replace(first, forms=forms, readings=readings)
    return [*joined.values()]


def _of_one_player(positions: list[Position]) -> list[Position]:
    """Return the positions of a function's calls, for as long as the same player is to move.

    There are none if the players take turns: a function that places both sides' pieces chooses
    neither's.
    """
    own = [*takewhile(lambda each: each.player == positions[0].player, positions)]
    return own if len(own) > 1 or own == positions else []


def _next_boards(game: SeenGame, last: SeenCall, path: str) -> Iterator[Any]:
    """Yield what may be the board of a call once the game has moved on it, the likeliest first."""
    board = _values_within(last.before).get(path)
    identity = last.before.identity(board)
    later = [each for each in game.calls[game.calls.index(last) :] if last not in callers_of(each)]
    others: list[Any] = []
    for call in later[:_MOST_LATER_CALLS]:
        is_next_turn = call.turn > last.turn or (call.code is last.code and not call.after)
        for seen in filter(None, (call.before, call.after)):
            same = _by_identity(seen).get(identity, board)
            if not are_alike(same, board):
                yield (board := same)
            for place, value in _values_within(seen).items() if is_next_turn else ():
                if type(value) is type(board) and _name_in(place) == _name_in(path):
                    is_known = any(are_alike(value, each) for each in (board, *others))
                    others += [] if is_known else [value]
    yield from others  # A game may make a new board for each move.


@lru_cache(256)
def _by_identity(seen: Snapshot) -> dict[int, Any]:
    return {seen.identity(value): value for value in _values_within(seen).values()}


def _name_in(path: str) -> str:
    return path.replace(":", ".").rpartition(".")[2]


def _answer_of(
    call: SeenCall, path: str, form: BoardForm, position: Position, modules: Sequence[ModuleType]
) -> Answer:
    """Return what a call returned and changed. `path` leads to its board."""
    assert call.after
    before, after = (_holders_in(each, call, modules) for each in (call.before, call.after))
    board = _values_within(call.after).get(path)
    origins = {Origin.ANSWER: call.result, Origin.BOARD: board, **after}
    earlier = {origin: contents_of(holder) for origin, holder in before.items()}
    return Answer(modules[0], form, position, origins, earlier)


def _holders_in(seen: Snapshot, call: SeenCall, modules: Sequence[ModuleType]) -> dict[Origin, Any]:
    """Return the objects in which a call may leave its move."""
    arguments = [*seen.arguments.values()]
    holders = {Origin.GLOBAL: SimpleNamespace(**seen.variables[modules[0].__name__])}
    if call.subject is not None:
        holders[Origin.INSTANCE] = arguments.pop(0)
    return holders | {Origin.ARGUMENTS: tuple(arguments)}


@lru_cache(256)
def _values_within(seen: Snapshot) -> dict[str, Any]:
    """Return by its path each value within a call's reach that may be a board, arguments first."""
    named: list[Mapping[str, Any]] = [seen.arguments]
    named += [
        {f"{module}:{name}": value for name, value in variables.items()}
        for module, variables in seen.variables.items()
    ]
    found = [
        part
        for variables in named
        for name, value in variables.items()
        if type(value) not in (int, float, bool)
        for part in with_paths(value, name)
        if _may_be_a_board(part[1])
    ]
    found.sort(key=lambda part: (":" in part[0], part[0].count(".")))
    return dict(found) | _joined_boards(found)


def _joined_boards(values: list[tuple[str, Any]]) -> dict[str, list[int]]:
    """Return as one board each two tables of 0 and 1, as the players may have a board each."""
    tables = {id(value): (path, _bits_in(value)) for path, value in values}
    bits = [(path, cells) for path, cells in tables.values() if cells]
    return {
        f"{path} and {other_path}": [
            one + 2 * other for one, other in zip(cells, others, strict=True)
        ]
        for (path, cells), (other_path, others) in pairwise(bits)
        if len(cells) == len(others)
    }


def _bits_in(value: Any) -> list[Any]:
    """List the cells of a small table that holds only 0 and 1, or else return []."""
    items = value.tolist() if is_array(value) and value.size <= _MOST_CELLS else value
    rows = items if type(items) is list and len(items) <= _MOST_CELLS else []
    cells = [cell for row in rows for cell in (row if type(row) is list else [row])]
    return cells if all(type(e) in (int, float, bool) and e in (0, 1) for e in cells) else []


def _may_be_a_board(value: Any) -> bool:
    """Tell whether a value is of a board's type, and too small for a table or a cache."""
    if type(value) in (list, tuple, dict, str) or is_array(value):
        return (value.size if is_array(value) else len(value)) <= _MOST_CELLS
    is_of_chess = any(kind.__module__ == "chess" for kind in type(value).__mro__)
    return issubclass(type(value), list | tuple | dict | str) or is_of_chess
