"""The loop that plays a tournament: it hands games to the workers, and stores the results."""

import math
from collections import Counter, deque
from collections.abc import Callable, Collection, Iterable, Iterator
from dataclasses import replace
from importlib import import_module
from time import perf_counter

from arena.core.agent import Log
from arena.core.errors import ArenaError
from arena.core.importing import collector_paused
from arena.core.progress import progress_bar
from arena.core.record import GameBlock, Void
from arena.store.games import GameStore
from arena.store.logs import Logs
from arena.store.plan import Pairing, Plan
from arena.tournament.batch import Batch, Played
from arena.tournament.budget import Ledger
from arena.tournament.dependencies import DependencyTracker
from arena.tournament.dispatch import WaitingGames, Workers
from arena.tournament.formats.base import Format
from arena.tournament.suspensions import Suspensions

COMMIT_SECONDS = 0.5
GLANCE_SECONDS = 0.02
"""How long to wait for one kind of worker while the other kind has games too."""
LARGEST_BATCH = 20_000
"""The most games that are handed to a worker at once.

There is a limit because finished games wait in memory until all the earlier ones have finished.
"""


class Backlog:
    """The games that have not yet been handed to a worker, in schedule order."""

    def __init__(self, batches: Iterable[Batch]) -> None:
        self._batches = deque(batches)
        self.games = sum(len(batch.numbers) for batch in self._batches)

    def take(self, workers: int, games_ahead: int) -> Batch:
        """Remove and return the next few games, for one worker to play.

        Fewer are taken near the end, so that the workers finish together.
        """
        size = min(LARGEST_BATCH, 2 + games_ahead // workers, math.ceil(self.games / workers))
        batch = self.take_at_most(size)
        return replace(batch, games_after=max(0, (self.games - size * (workers - 1)) // workers))

    def take_at_most(self, size: int) -> Batch:
        """Remove and return the next games, which are all between the same two agents."""
        batch = self._batches.popleft()
        self.games -= len(batch.numbers)
        self.give_back(replace(batch, numbers=batch.numbers[size:]))
        return replace(batch, numbers=batch.numbers[:size])

    def give_back(self, batch: Batch) -> None:
        """Put games that a worker did not play back at the front of the queue."""
        if batch.numbers:
            self._batches.appendleft(batch)
            self.games += len(batch.numbers)


class Runner:
    """Plays, round by round, the games that are not yet stored. Nothing else stores games."""

    def __init__(
        self,
        format: Format,
        games: GameStore,
        workers: Workers,
        waiting: WaitingGames,
        ledger: Ledger,
        logs: Logs,
        tracker: DependencyTracker | None,
    ) -> None:
        """Get ready to play. With no `tracker`, the files that the agents use are not recorded.

        The games in which an agent calls a server go to `waiting`, and all others to `workers`.
        """
        self._waiting, self._ledger = waiting, ledger
        self.played_now = 0
        self._tracker = tracker
        self._void_games = Counter[tuple[str, str]]()
        """The number of games that could not be played, by agent and cause."""
        self._chores: list[Callable[[], object]] = [_import_statistics]
        self._format, self._games, self._workers, self._logs = format, games, workers, logs
        self._secrets = format.schedule.config.secrets
        self._suspensions = Suspensions(format.schedule.unloadable)
        self._backlog = Backlog(())
        self._paid_backlog = Backlog(())
        """The games in which an agent calls a server. They are not in `_backlog`."""
        self._arrived: dict[tuple[Pairing, int], GameBlock | Void] = {}
        self._errors: list[ArenaError] = []
        self._under_way = 0
        self._committed_at = perf_counter()

    @property
    def void(self) -> list[Void]:
        """The games that could not be played, with an entry for each agent and cause."""
        return [Void(*why, games) for why, games in sorted(self._void_games.items())]

    def meanwhile(self, chore: Callable[[], object]) -> None:
        """Offer a task to do while the workers play, to save time later. It may be left undone."""
        self._chores.append(chore)

    def blocks(self) -> Iterator[GameBlock]:
        """Play the run, and yield every game that counts, stored or new, in schedule order."""
        format, games = self._format, self._games
        for name, failure in format.schedule.unloadable.items():
            why = self._secrets.hide(f"{failure.detail}\n{failure.trace}")
            self._logs.add(name, Log("", (why,)))
        if format.schedule.setup.most_at_once():  # Timed games need every core, so no chores.
            _import_statistics()
            self._chores.clear()
        with progress_bar("Playing", format.plan.games, "game") as self._bar:
            for pairings in format.rounds(games):
                if self._tracker:
                    self._tracker.link(pairings)
                games.save_plan(format.plan)
                for block, is_new in self._round(pairings):
                    if isinstance(block, Void):
                        self._void_games[block.agent, block.cause] += block.games
                        format.observe_void()
                    else:
                        block = format.observe(block)
                        if is_new:
                            self.played_now += len(block.rows)
                        yield block
                    if format.is_over:
                        break
                if self._void_games:
                    break  # Any later round would be drawn up from results that are not whole.
        self._workers.close()
        self._waiting.close()
        changed = tuple(self._tracker.finish()) if self._tracker else ()
        games.save_plan(replace(format.plan, warnings=format.plan.warnings + changed))
        games.commit()

    def _round(self, pairings: tuple[Pairing, ...]) -> Iterator[tuple[GameBlock | Void, bool]]:
        """Play one round, and yield its games in order, several at a time.

        Each group comes with whether it is new, as opposed to stored earlier. A `Void` stands for
        games that could not be played.
        """
        games, batch = self._games, self._format.schedule.batch
        stretches = [(each, *stretch) for each in pairings for stretch in games.stretches(each)]
        unplayed = [batch(pairing, gap) for pairing, _, gap in stretches if gap]
        self._backlog = Backlog(each for each in unplayed if not self._callers_in(each))
        self._paid_backlog = Backlog(each for each in unplayed if self._callers_in(each))
        self._bar.set_description(self._format.status, refresh=False)
        self._bar.reset(self._format.most_games())
        self._bar.n = self._bar.initial = games.plan.games - sum(len(b.numbers) for b in unplayed)
        for pairing, stored, gap in stretches:
            for block in games.blocks(pairing, stored):
                self._exchange(timeout=0)
                yield block, False
            while gap:
                while (pairing, gap.start) not in self._arrived:
                    if self._errors:  # Not sooner: the games in hand might have ended the run.
                        raise self._errors[0]
                    self._exchange(COMMIT_SECONDS / 2)
                new = self._arrived.pop((pairing, gap.start))
                gap = gap[new.games if isinstance(new, Void) else len(new.rows) :]
                yield new, True

    def _exchange(self, timeout: float) -> None:
        """Keep the workers busy, and store what they send."""
        self._hand_out()
        if self._waiting.games:
            self._collect_waiting(0 if self._under_way or self._chores else timeout)
            timeout = min(timeout, GLANCE_SECONDS)
        if self._chores and (self._under_way or self._waiting.games):
            self._chores.pop(0)()
            timeout = 0
        if perf_counter() - self._committed_at > COMMIT_SECONDS:
            self._games.commit()
            self._committed_at = perf_counter()
        for played in self._workers.collect(timeout) if self._under_way else ():
            if played.is_last:
                self._under_way -= 1
            self._take_in(played)

    def _collect_waiting(self, timeout: float) -> None:
        """Store the games that have waited for a server, and count each move that was paid for."""
        for news in self._waiting.collect(timeout):
            if isinstance(news, Played):
                self._take_in(news)
                self._games.commit()
            else:
                self._ledger.add_move(news.agent, news.report)
        self._ledger.save()

    def _callers_in(self, batch: Batch) -> list[str]:
        """Return the names of those agents of some games that call a server."""
        specs = self._format.schedule.setup.specs(batch)
        return [name for name, spec in specs.items() if spec.calls_a_server]

    def _hand_out(self) -> None:
        """Give each free worker some games to play.

        The games that wait for a server go first. The others get only the cores that those have
        left, so that there are never more processes at work than the run has workers.
        """
        self._hand_out_paid_games()
        if self._paid_backlog.games or self._errors:
            return
        while self._backlog.games and self._under_way < self._cores_left():
            batch = self._backlog.take(self._workers.size, self._format.games_ahead())
            if void := self._why_unplayable(batch):
                self._set_aside(batch, void._replace(games=len(batch.numbers)))
            else:
                self._workers.submit(self._with_suspensions(batch))
                self._under_way += 1

    def _hand_out_paid_games(self) -> None:
        """Begin as many games that call a server as the concurrency and the budget allow."""
        while self._paid_backlog.games and not (self._waiting.is_full or self._errors):
            game, under_way = self._paid_backlog.take_at_most(1), self._waiting.games
            players = (name for each in (*under_way, game) for name in self._callers_in(each))
            if void := self._why_unplayable(game):
                self._set_aside(game, void._replace(games=1))
            elif not under_way or self._ledger.covers(players):
                self._waiting.submit(self._with_suspensions(game))
            else:
                self._paid_backlog.give_back(game)
                break

    def _cores_left(self) -> int:
        return self._workers.size - self._waiting.cores_in_use

    def _with_suspensions(self, batch: Batch) -> Batch:
        return replace(batch, suspended=self._suspensions.forfeits_among(batch.pairing.names))

    def _why_unplayable(self, batch: Batch) -> Void | None:
        """Return why these games are not to be played in this run, or None if they are."""
        names = batch.pairing.names
        for name in (*self._callers_in(batch), *filter(self._ledger.has_spent, names)):
            if cause := self._ledger.why_stopped(name):
                return Void(name, cause)
        return self._suspensions.void_among(names)

    def _set_aside(self, batch: Batch, void: Void, after: int = 0) -> None:
        """Record that some games could not be played.

        They follow the first `after` games of `batch`.
        """
        self._arrived[batch.pairing, batch.numbers[after]] = void
        self._bar.update(void.games)

    def _take_in(self, played: Played) -> None:
        """Store the games and logs that a worker has sent."""
        if self._tracker:
            for name, log in played.logs:
                self._tracker.add(name, log.uses)
        played = played.hiding(self._secrets)
        pairing, block = played.batch.pairing, played.block
        specs = self._format.schedule.setup.specs(played.batch)
        callers = self._callers_in(played.batch)
        if callers or any(spec.is_user_code for spec in specs.values()):
            for game in block.games():
                self._suspensions.observe(game)
                if game.record.reports:
                    self._ledger.add_game(game, counted_already=callers)
        if played.void:
            self._suspensions.observe_void(played.void)
            self._set_aside(played.batch, played.void, after=len(played.rows))
        if played.error:
            self._errors.append(played.error)
        if played.is_last:
            (self._paid_backlog if callers else self._backlog).give_back(played.rest)
            self._hand_out()
        if block.rows:
            self._games.add(pairing, block)
            self._arrived[pairing, block.start] = block
            self._bar.update(len(block.rows))
            self._ledger.save()
        for name, log in played.logs:
            if any(log):
                self._logs.add(name, log)


def _import_statistics() -> None:
    """Import NumPy and SciPy, which the standings will need once the games are over."""
    with collector_paused():
        import_module("arena.stats.ratings")


def preview(format: Format, games: GameStore, outdated: Collection[str] = ()) -> tuple[Plan, int]:
    """Without playing, return the run's plan so far, and at most how many games are left to play.

    The plan goes as far as the stored results determine who meets whom. The stored games of the
    agents named in `outdated` count as unplayed, and all do if it includes `THE_GAME`.
    """
    owners = {format.schedule.owners[name] for name in outdated}
    for pairings in format.rounds(games):
        games.plan = format.plan
        for pairing in pairings if owners else ():
            if not owners.isdisjoint(format.schedule.owners_in(pairing.names)):
                games.treat_as_unplayed(pairing)
        for pairing in pairings if format.watches_results else ():
            for block in games.blocks(pairing, next(games.stretches(pairing))[0]):
                format.observe(block)
                if format.is_over:
                    return format.plan, 0
        if missing := sum(len(gap) for pairing in pairings for gap in games.gaps(pairing)):
            return format.plan, missing + format.plan.foreseen_games - format.plan.games
    return format.plan, 0
