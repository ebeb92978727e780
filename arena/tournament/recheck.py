"""Finding the agents whose stored games no longer stand.

The files that an agent used are compared first. Some changes cannot be seen in that way, such as a
library's new version or a Perl script's helper. So the agent also plays again through a few of its
stored games, with the same seeds, and through each kind of crash that it has on record.
"""

import contextlib
import itertools
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from time import perf_counter
from typing import NamedTuple

from arena.agents.startup import failure_to_start, for_each_in_threads
from arena.agents.uniform import UniformAgent
from arena.core.agent import Agent, ForfeitError, Turn
from arena.core.decision import Decision
from arena.core.dependency import Use
from arena.core.errors import Unavailable
from arena.core.game import Game
from arena.core.limits import Limits
from arena.core.position import Position, replay
from arena.core.record import GameRecord, Result, Termination
from arena.referee import play_game
from arena.store.games import Games
from arena.store.plan import LASTING, Pairing
from arena.tournament.dependencies import Ledger
from arena.tournament.schedule import Schedule
from arena.tournament.work import THE_GAME, game_seeds

MOST_GAMES, MOST_SECONDS = 12, 0.25
"""An agent is asked again until either is used up. It is always asked at least one move."""
MOST_CRASHES = 3
MOVES_TO_CONFIRM = 40
"""An agent that now plays otherwise must repeat so many moves, or it may just be erratic."""
FAILURES = (Termination.CRASH, Termination.ILLEGAL_MOVE)
Uses = Mapping[str, tuple[Use, ...]]
"""By the name of an agent."""


@dataclass
class Findings:
    pairings: Sequence[Pairing] = ()
    """Those that were looked at."""
    outdated: dict[str, str] = field(default_factory=dict)
    """By the name of an agent, or `THE_GAME`, why its stored games no longer stand."""
    erratic: set[str] = field(default_factory=set)
    """The agents that do not repeat their moves, so that asking them again shows nothing."""
    uses: dict[str, tuple[Use, ...]] = field(default_factory=dict)
    """What each agent has used just now, as it loaded or was asked."""

    def warnings(self) -> Iterator[str]:
        for name, why in self.outdated.items():
            whose = "All the stored games" if name == THE_GAME else f"The stored games of {name}"
            yield f"{whose} are played again, since {why}."
        for name in sorted(self.erratic):
            yield (
                f"{name} does not repeat its moves. Its files are unchanged, so its stored games "
                "are kept. If anything else about it has changed, use --replay."
            )


def erratic_note(schedule: Schedule, name: str) -> str:
    """The name of the note which says that this version of an agent does not repeat its moves."""
    return f"{LASTING}erratic {schedule.owners[name].key:x}"


class _Stored(NamedTuple):
    """One agent's part in a stored game."""

    record: GameRecord
    seat: int
    seed: int
    is_timed: bool

    @property
    def has_failed(self) -> bool:
        record = self.record
        return record.termination in FAILURES and record.result == Result.of(1 - self.seat)

    @property
    def seconds(self) -> float:
        return self.record.second_seconds if self.seat else self.record.first_seconds


class _Answer(NamedTuple):
    change: str | None = None
    is_erratic: bool = False
    uses: tuple[Use, ...] = ()


def recheck(
    schedule: Schedule, games: Games, pairings: Sequence[Pairing], ledger: Ledger, on_loading: Uses
) -> Findings:
    """Nothing is written. `pairings` are those that the stored games lead to, and
    `on_loading` is what each agent has just used as it loaded."""
    found, notes = Findings(pairings, uses=dict(on_loading)), games.notes()
    for name in schedule.owners:
        if why := ledger.change(name) or ledger.newcomer(name, on_loading.get(name, ())):
            found.outdated[name] = why
    if THE_GAME in found.outdated:
        return found
    asked = set(schedule.owners) - {THE_GAME, *found.outdated, *schedule.unloadable}
    found.erratic = {name for name in asked if erratic_note(schedule, name) in notes}
    samples = _samples(schedule, games, pairings, asked - found.erratic)
    answers = for_each_in_threads(partial(_ask_again, schedule), list(samples.items()))
    for name, answer in zip(samples, answers, strict=True):
        if answer.change:
            found.outdated[name] = answer.change
        else:
            found.uses[name] = on_loading.get(name, ()) + answer.uses
            if answer.is_erratic:
                found.erratic.add(name)
    return found


def _samples(
    schedule: Schedule, games: Games, pairings: Iterable[Pairing], names: set[str]
) -> dict[str, list[_Stored]]:
    """By agent, its kinds of crash, and then some other games of its, the quickest first."""
    setup = schedule.setup
    crashes: dict[str, dict[str, _Stored]] = {name: {} for name in names}
    others: dict[str, list[_Stored]] = {name: [] for name in names}
    for pairing in pairings:
        if names.isdisjoint(pairing.names):
            continue
        batch = schedule.batch(pairing, range(0))
        specs = setup.specs(batch)
        wants_more = any(len(others[name]) < MOST_GAMES for name in names & {*pairing.names})
        for number, game in games.sample(pairing, MOST_GAMES if wants_more else 0, FAILURES):
            repeat, place = divmod(number // 2, len(setup.openings))
            seeds = game_seeds(batch.streams[number % 2], setup.openings[place].key, repeat)
            for seat, name in enumerate((game.first, game.second)):
                if name not in names:
                    continue
                stored = _Stored(game.record, seat, seeds[seat], setup.is_timed([specs[name]]))
                has_moved = (game.record.first_turns, game.record.second_turns)[seat]
                if stored.has_failed:
                    crashes[name].setdefault(game.record.detail, stored)
                elif has_moved and not (stored.is_timed or specs[name].learns):
                    others[name].append(stored)
    samples = {
        name: [
            *list(crashes[name].values())[:MOST_CRASHES],
            *sorted(others[name], key=lambda each: each.seconds)[:MOST_GAMES],
        ]
        for name in schedule.owners
        if name in names
    }
    return {name: sample for name, sample in samples.items() if sample}


def _ask_again(schedule: Schedule, job: tuple[str, list[_Stored]]) -> _Answer:
    (name, sample), setup = job, schedule.setup
    spec = setup.agents[name]
    limits = replace(setup.limits.timed_by(spec.time), adjudication=None)
    with contextlib.closing(spec.build(setup.game, limits)) as agent:
        asking = _Asking(setup.game, agent, limits)
        try:
            if failure_to_start(agent):
                return _Answer()
            differing = asking.first_that_differs(sample)
            is_erratic = bool(differing and not asking.repeats_itself(differing, sample))
        except Unavailable:
            return _Answer()
        change = None
        if differing and not is_erratic:
            change = "it no longer fails" if differing.has_failed else "it now plays differently"
        return _Answer(change, is_erratic, agent.take_log().uses)


class _Asking:
    """Takes one agent through stored games."""

    def __init__(self, game: Game, agent: Agent, limits: Limits) -> None:
        self._game, self._agent, self._limits = game, agent, limits

    def first_that_differs(self, sample: list[_Stored]) -> _Stored | None:
        until = perf_counter() + MOST_SECONDS
        for stored in sample:
            moves = stored.record.moves.split()
            opponent = _Script(moves, None if stored.has_failed else until)
            # A failure comes after the last move on record.
            again = self._play(stored, opponent, stored.record.plies + stored.has_failed)
            if _differs(stored, again):
                return stored
            if perf_counter() > until and not stored.has_failed:
                break
        return None

    def repeats_itself(self, differing: _Stored, sample: list[_Stored]) -> bool:
        """Whether it plays the same twice over, starting with the game that has changed.

        On a clock no agent is expected to, and there only a failure that has gone is looked for.
        """
        if differing.is_timed:
            return True
        moves = 0
        for stored in itertools.islice(itertools.cycle([differing, *sample]), MOST_GAMES):
            script = stored.record.moves.split()
            most = stored.record.opening_plies + 2 * MOVES_TO_CONFIRM
            most = max(most, stored.record.plies + 1) if stored is differing else most
            once = self._play(stored, _Script(script, goes_on=True), most)
            twice = self._play(stored, _Script(script, goes_on=True), most)
            if (once.moves, once.termination) != (twice.moves, twice.termination):
                return False
            if stored is differing and not _differs(stored, once):
                return False
            moves += (once.first_turns, once.second_turns)[stored.seat]
            if moves >= MOVES_TO_CONFIRM or once.termination == Termination.TIMEOUT:
                break
        return True

    def _play(self, stored: _Stored, opponent: Agent, plies: int) -> GameRecord:
        record = stored.record
        opening = replay(self._game, record.start, record.moves.split()[: record.opening_plies])
        agents = [opponent, self._agent] if stored.seat else [self._agent, opponent]
        limits = replace(self._limits, move_limit=plies)
        return play_game(opening, agents, (stored.seed, stored.seed), limits)


def _differs(stored: _Stored, again: GameRecord) -> bool:
    """Whether the agent has done otherwise, as far as `again` follows the stored game."""
    then, now = stored.record.moves.split(), again.moves.split()
    shared = min(len(then), len(now))
    if then[:shared] != now[:shared]:
        return not stored.is_timed
    has_failed = stored._replace(record=again).has_failed
    if stored.has_failed:
        return len(now) > len(then) or (has_failed and len(now) < len(then))
    return has_failed and len(now) < len(then)


class _Script(UniformAgent):
    """The opponent, who makes its stored moves for as long as the game is the stored one."""

    def __init__(self, moves: list[str], until: float | None = None, goes_on: bool = False) -> None:
        """It resigns once the time `until` has passed, and off the script unless it `goes_on`."""
        self._moves, self._until, self._goes_on = tuple(moves), until, goes_on
        self._has_moved = False

    def choose(self, position: Position, turn: Turn) -> Decision:
        played = len(position.history)
        is_late = self._has_moved and self._until is not None and perf_counter() > self._until
        self._has_moved = True
        if played < len(self._moves) and position.history == self._moves[:played] and not is_late:
            return Decision(self._moves[played])
        if self._goes_on:
            return super().choose(position, turn)
        raise ForfeitError(Termination.RESIGNATION, "")
