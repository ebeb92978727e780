"""Finding the agents whose stored games no longer stand.

The files that an agent used are compared first. Some changes cannot be seen in that way, such as a
library's new version or a Perl script's helper. So the agent is also asked the positions of a few
of its stored games again, with the same seeds, and those of each kind of crash on its record.
"""

import contextlib
import math
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import partial
from time import perf_counter
from typing import NamedTuple

from arena.agents.startup import failure_to_start, for_each_in_threads
from arena.core.agent import Agent, ForfeitError, Turn
from arena.core.dependency import Use
from arena.core.errors import InputError, Unavailable
from arena.core.game import Game
from arena.core.limits import Clock
from arena.core.position import line_to
from arena.core.record import GameRecord, Result, Termination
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
SYSTEMATIC = 0.25
"""If an agent failed in this share of its games, that was no accident."""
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
    flaky: set[str] = field(default_factory=set)
    """The agents with a stored failure that did not come again, but may have been an accident."""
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
        for name in sorted(self.flaky):
            yield (
                f"A stored failure of {name} did not come again. It may have been an accident, so "
                "it stands. If you have removed its cause, use --replay forfeits."
            )


def erratic_note(schedule: Schedule, name: str) -> str:
    """The name of the note which says that this version of an agent does not repeat its moves."""
    return f"{LASTING}erratic {schedule.owners[name].key:x}"


class _Stored(NamedTuple):
    """One agent's part in a stored game."""

    record: GameRecord
    seat: int
    seed: int

    @property
    def has_failed(self) -> bool:
        record = self.record
        return record.termination in FAILURES and record.result == Result.of(1 - self.seat)

    @property
    def seconds(self) -> float:
        return self.record.second_seconds if self.seat else self.record.first_seconds


@dataclass
class _Sample:
    """Some of one agent's stored games."""

    name: str
    should_repeat: bool
    """Whether the same seed and positions are expected to give the same moves."""
    failures: dict[str, _Stored] = field(default_factory=dict)
    """One game for each way in which it has failed."""
    others: list[_Stored] = field(default_factory=list)
    games: int = 0
    failed_games: int = 0
    """These two count all its stored games."""


class _Answer(NamedTuple):
    change: str | None = None
    is_erratic: bool = False
    is_flaky: bool = False
    uses: tuple[Use, ...] = ()


def recheck(
    schedule: Schedule, games: Games, pairings: Sequence[Pairing], ledger: Ledger, on_loading: Uses
) -> Findings:
    """Nothing is written. `pairings` are those that the stored games lead to, and `on_loading` is
    what each agent has just used as it loaded."""
    found, notes = Findings(pairings, uses=dict(on_loading)), games.notes()
    for name in schedule.owners:
        if why := ledger.change(name) or ledger.new_input(name, on_loading.get(name, ())):
            found.outdated[name] = why
    if THE_GAME in found.outdated:
        return found
    samples = {}
    for name, spec in schedule.setup.agents.items():
        if name in schedule.owners and name not in {*found.outdated, *schedule.unloadable}:
            if erratic_note(schedule, name) in notes:
                found.erratic.add(name)
            varies = spec.learns or schedule.setup.is_timed([spec]) or name in found.erratic
            samples[name] = _Sample(name, should_repeat=not varies)
    _fill(samples, schedule, games, pairings)
    asked = [each for each in samples.values() if each.failures or each.others]
    answers = for_each_in_threads(partial(_ask_again, schedule), asked)
    for name, answer in zip((each.name for each in asked), answers, strict=True):
        if answer.change:
            found.outdated[name] = answer.change
            found.erratic.discard(name)
            continue
        found.uses[name] = on_loading.get(name, ()) + answer.uses
        if answer.is_erratic:
            found.erratic.add(name)
        if answer.is_flaky:
            found.flaky.add(name)
    return found


def _fill(
    samples: Mapping[str, _Sample], schedule: Schedule, games: Games, pairings: Iterable[Pairing]
) -> None:
    openings = schedule.setup.openings
    for pairing in pairings:
        if not (both := [samples[name] for name in pairing.names if name in samples]):
            continue
        for sample in both:
            sample.games += len(games.plan.numbers(pairing)) - sum(map(len, games.gaps(pairing)))
        wants_more = any(each.should_repeat and len(each.others) < MOST_GAMES for each in both)
        streams = schedule.batch(pairing, range(0)).streams
        for number, game, alike in games.sample(pairing, MOST_GAMES if wants_more else 0, FAILURES):
            repeat, place = divmod(number // 2, len(openings))
            seeds = game_seeds(streams[number % 2], openings[place].key, repeat)
            for sample in both:
                seat = (game.first, game.second).index(sample.name)
                stored = _Stored(game.record, seat, seeds[seat])
                was_asked = (game.record.first_turns, game.record.second_turns)[seat]
                if stored.has_failed:
                    sample.failures.setdefault(game.record.detail, stored)
                    sample.failed_games += alike
                elif was_asked and sample.should_repeat:
                    sample.others.append(stored)


def _ask_again(schedule: Schedule, sample: _Sample) -> _Answer:
    setup = schedule.setup
    spec = setup.agents[sample.name]
    limits = setup.limits.timed_by(spec.time)
    with contextlib.closing(spec.build(setup.game, limits)) as agent:
        try:
            if failure_to_start(agent):
                return _Answer()
            answer = _Asker(setup.game, agent, limits.clock).compare(sample)
        except Unavailable:
            return _Answer()
        return answer._replace(uses=agent.take_log().uses)


class _Reply(NamedTuple):
    then: str | None
    now: str | None
    """None stands for a failure."""


class _Asker:
    """Asks one agent the positions of its stored games."""

    def __init__(self, game: Game, agent: Agent, clock: Clock | None) -> None:
        self._game, self._agent, self._clock = game, agent, clock

    def compare(self, sample: _Sample) -> _Answer:
        failures = list(sample.failures.values())[:MOST_CRASHES]
        others = sorted(sample.others, key=lambda each: each.seconds)[:MOST_GAMES]
        cured = next(filter(self._gets_through, failures), None)
        if cured and sample.failed_games >= SYSTEMATIC * sample.games:
            return _Answer("it no longer fails")
        if not sample.should_repeat:
            return _Answer(is_flaky=bool(cured))
        if not (differing := cured or self._first_that_differs(others)):
            return _Answer()
        if not self._repeats_itself(differing, others):
            return _Answer(is_erratic=True, is_flaky=bool(cured))
        return _Answer("it no longer fails" if cured else "it now plays differently")

    def _gets_through(self, stored: _Stored) -> bool:
        return all(reply.now is not None for reply in self._replies(stored))

    def _first_that_differs(self, games: list[_Stored]) -> _Stored | None:
        until = perf_counter() + MOST_SECONDS
        for stored in games:
            for reply in self._replies(stored):
                if reply.now != reply.then:
                    return stored
                if perf_counter() > until:
                    return None
        return None

    def _repeats_itself(self, differing: _Stored, others: list[_Stored]) -> bool:
        """Whether it gives the same replies twice over, starting with the game that has changed."""
        moves = 0
        for stored in [differing, *others] * 2:
            most = math.inf if stored is differing else MOVES_TO_CONFIRM - moves
            once, twice = (list(self._replies(stored, most)) for _ in range(2))
            if once != twice or (stored is differing and all(then == now for then, now in once)):
                return False
            moves += len(once)
            if moves >= MOVES_TO_CONFIRM or any(reply.now is None for reply in once):
                break
        return True

    def _replies(self, stored: _Stored, most: float = math.inf) -> Iterator[_Reply]:
        """Its move in each of its positions, then and now, until it fails or has made `most`.

        The game goes on as it is stored, whatever the agent now plays.
        """
        record, agent = stored.record, self._agent
        moves: list[str | None] = [*record.moves.split(), *([None] if stored.has_failed else [])]
        line = zip(line_to(record.last_position(self._game)), moves, strict=False)
        own = [each for each in [*line][record.opening_plies :] if each[0].player == stored.seat]
        turn, then = Turn(stored.seed, self._clock), own[0][1] if own else None
        try:
            agent.begin_game(stored.seed)
            for position, then in own[: int(min(most, len(own)))]:
                turn.began = perf_counter()
                move = agent.choose(position, turn).move
                turn.spend(perf_counter() - turn.began)
                yield _Reply(then, position.play(move).history[-1])
        except ForfeitError as forfeit:
            agent.forfeited(forfeit)
            yield _Reply(then, None)
        except InputError:  # The move is illegal.
            yield _Reply(then, None)
