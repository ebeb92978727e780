"""Finding the agents that have changed since their games were stored, so that those are replayed.

The files that an agent used are compared first. Some changes cannot be seen in that way, such as a
library's new version or a Perl script's helper. So the agent is also asked for its moves again,
with the same seeds, in a few of its stored games and in one game for each way in which it crashed.
An agent that calls a server is never asked again, as that may cost money.
"""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import partial
from time import perf_counter
from typing import NamedTuple

from arena.agents.ask import ask
from arena.agents.launch import StartError, for_each_in_threads, launch
from arena.core.agent import Agent, ForfeitError, Turn
from arena.core.dependency import Use
from arena.core.errors import Unavailable
from arena.core.game import Game
from arena.core.limits import Limits
from arena.core.position import Position, line_to
from arena.core.record import GameRecord, Termination
from arena.store.games import GameStore
from arena.store.plan import LASTING, Pairing
from arena.tournament.batch import THE_GAME, game_seeds
from arena.tournament.dependencies import DependencyTracker
from arena.tournament.schedule import Schedule

MOST_GAMES = 12
"""The most stored games in which an agent is asked for its moves again, to see if it changed."""
MOST_SECONDS = 0.25
"""The time spent comparing an agent's moves with its stored ones. At least one is compared."""
MOST_CRASHES = 3
"""The most stored crashes or illegal moves that are tried again, to see if an agent is mended."""
MOVES_TO_CONFIRM = 40
"""How many moves an agent must make the same way twice to show that it does not play at random.

Only then does a move that differs from its stored game prove that the agent has changed.
"""
SYSTEMATIC = 0.25
"""The share of its games in which an agent must have failed for that to be no accident.

If such an agent no longer fails, it is taken to have been mended, and its games are played again.
"""
FAILURES = (Termination.CRASH, Termination.ILLEGAL_MOVE)

Uses = Mapping[str, tuple[Use, ...]]
"""The files and programs that each agent has used, by the agent's name."""


@dataclass
class RecheckResult:
    """What `recheck` found out about whether a run's stored games are still valid."""

    pairings: Sequence[Pairing] = ()
    """The matches whose stored games were checked."""
    outdated: dict[str, str] = field(default_factory=dict)
    """Why stored games must be played again, by the name of the agent that has changed.

    The key is `THE_GAME` if the user's own game has changed.
    """
    erratic: set[str] = field(default_factory=set)
    """The agents that do not repeat their moves, so that asking them again shows nothing."""
    flaky: set[str] = field(default_factory=set)
    """The agents with a stored failure that did not come again, but may have been an accident."""
    uses: dict[str, tuple[Use, ...]] = field(default_factory=dict)
    """By agent, the files and programs that it used just now, as it loaded or chose moves."""

    def warnings(self) -> Iterator[str]:
        """Yield a warning for each agent whose stored games are out of date or in doubt."""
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
    """Return the name of the stored flag that marks this version of an agent as unrepeatable."""
    return f"{LASTING}erratic {schedule.owners[name].key:x}"


class _StoredGame(NamedTuple):
    """One agent's part in a stored game."""

    record: GameRecord
    seat: int
    seed: int

    @property
    def has_failed(self) -> bool:
        record = self.record
        return record.termination in FAILURES and record.losing_seat == self.seat

    @property
    def seconds(self) -> float:
        return self.record.second_seconds if self.seat else self.record.first_seconds


@dataclass
class _Sample:
    """A few of one agent's stored games, chosen to test whether the agent has changed."""

    name: str
    should_repeat: bool
    """Whether the same seed and positions are expected to give the same moves."""
    failures: dict[str, _StoredGame] = field(default_factory=dict)
    """One game for each way in which the agent has failed."""
    others: list[_StoredGame] = field(default_factory=list)
    """Games in which the agent moved and did not fail."""
    games: int = 0
    """How many stored games the agent has in all."""
    failed_games: int = 0
    """In how many of all its stored games the agent failed."""


class _Answer(NamedTuple):
    """What was learnt by asking one agent for its moves in its stored games again."""

    change: str | None = None
    """How the agent has changed, or None if no change was seen."""
    is_erratic: bool = False
    is_flaky: bool = False
    uses: tuple[Use, ...] = ()


def recheck(
    schedule: Schedule,
    games: GameStore,
    pairings: Sequence[Pairing],
    tracker: DependencyTracker,
    on_loading: Uses,
) -> RecheckResult:
    """Find the agents that have changed since their games were stored. Nothing is written.

    Only the matches in `pairings` are looked at. `on_loading` holds the files and programs that
    each agent has just used as it loaded.
    """
    found, notes = RecheckResult(pairings, uses=dict(on_loading)), games.notes()
    for name in schedule.owners:
        if why := tracker.change(name) or tracker.new_input(name, on_loading.get(name, ())):
            found.outdated[name] = why
    if THE_GAME in found.outdated:
        return found
    samples = {}
    for name, spec in schedule.setup.agents.items():
        if spec.calls_a_server:
            continue
        if name in schedule.owners and name not in {*found.outdated, *schedule.unloadable}:
            if erratic_note(schedule, name) in notes:
                found.erratic.add(name)
            varies = spec.learns or spec.is_timed(schedule.setup.limits) or name in found.erratic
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
    samples: Mapping[str, _Sample],
    schedule: Schedule,
    games: GameStore,
    pairings: Iterable[Pairing],
) -> None:
    """Choose the stored games in which each agent will be tested, and add them to its `_Sample`."""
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
                seat = game.names.index(sample.name)
                stored = _StoredGame(game.record, seat, seeds[seat])
                was_asked = game.record.turns[seat]
                if stored.has_failed:
                    sample.failures.setdefault(game.record.detail, stored)
                    sample.failed_games += alike
                elif was_asked and sample.should_repeat:
                    sample.others.append(stored)


def _ask_again(schedule: Schedule, sample: _Sample) -> _Answer:
    setup = schedule.setup
    spec = setup.agents[sample.name]
    try:
        with launch(spec, setup.game, setup.limits) as agent:
            answer = _Comparison(setup.game, agent, setup.limits.timed_by(spec.time)).run(sample)
            return answer._replace(uses=agent.take_log().uses)
    except (StartError, Unavailable):
        return _Answer()


class _Reply(NamedTuple):
    """An agent's stored move in a position, and its move there now. None stands for a failure."""

    then: str | None
    now: str | None


class _Comparison:
    """Asks one agent to move in the positions of its stored games, to see if it plays as before."""

    def __init__(self, game: Game, agent: Agent, limits: Limits) -> None:
        self._game = game
        self._agent = agent
        self._limits = limits

    def run(self, sample: _Sample) -> _Answer:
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

    def _gets_through(self, stored: _StoredGame) -> bool:
        """Say whether the agent now gives a legal move in all its positions of this game."""
        return all(reply.now is not None for reply in self._replies(stored))

    def _first_that_differs(self, games: list[_StoredGame]) -> _StoredGame | None:
        until = perf_counter() + MOST_SECONDS
        for stored in games:
            for reply in self._replies(stored):
                if reply.now != reply.then:
                    return stored
                if perf_counter() > until:
                    return None
        return None

    def _repeats_itself(self, differing: _StoredGame, others: list[_StoredGame]) -> bool:
        """Say whether the agent gives the same moves each time it is asked for them.

        It is asked twice in `differing`, a game in which it has just departed from its stored
        moves, and it must depart from them again. Then it is asked twice in the `others`.
        """
        moves = 0
        for stored in [differing, *others] * 2:
            most = None if stored is differing else MOVES_TO_CONFIRM - moves
            once, twice = (list(self._replies(stored, most)) for _ in range(2))
            if once != twice or (stored is differing and all(then == now for then, now in once)):
                return False
            moves += len(once)
            if moves >= MOVES_TO_CONFIRM or any(reply.now is None for reply in once):
                break
        return True

    def _replies(self, stored: _StoredGame, most: int | None = None) -> Iterator[_Reply]:
        """Yield the agent's old and new move for each of its turns in a stored game.

        This stops when the agent fails or has made `most` moves. The game goes on as it was stored,
        whatever the agent plays now.
        """
        turn = Turn(stored.seed, self._limits.clock)
        own_moves = self._own_moves(stored)
        then = own_moves[0][1] if own_moves else None
        try:
            self._agent.begin_game(stored.seed)
            for position, then in own_moves[:most]:
                decision, _ = ask(self._agent, position, turn, self._limits.margin)
                yield _Reply(then, decision.move)
        except ForfeitError as forfeit:
            self._agent.forfeited(forfeit)
            yield _Reply(then, None)

    def _own_moves(self, stored: _StoredGame) -> list[tuple[Position, str | None]]:
        """Return the agent's turns in a stored game, each as a position and the move made.

        The move is None where the agent failed.
        """
        record = stored.record
        moves: list[str | None] = [*record.moves.split()]
        if stored.has_failed:
            moves.append(None)
        line = list(zip(line_to(record.last_position(self._game)), moves, strict=False))
        after_opening = line[record.opening_plies :]
        return [(before, move) for before, move in after_opening if before.player == stored.seat]
