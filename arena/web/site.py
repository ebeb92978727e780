"""What one web server has to show, and how the text of a request becomes games and positions."""

import threading
from collections.abc import Callable, Mapping
from typing import TypeVar, cast

from flask import abort, current_app, request

from arena.api.offered import Offered
from arena.api.watching import Snapshot, WatchedRun
from arena.core.agent import AgentSpec
from arena.core.errors import OutOfReachError, UnfinishedError
from arena.core.game import Game
from arena.core.position import Position
from arena.processes.child import CHECK_SECONDS, ChildError, SilentError
from arena.processes.clocks import awake
from arena.processes.pool import Pool

T = TypeVar("T")
R = TypeVar("R")

MOST_SEARCHES = 8
"""How many searches may be under way at once, each in its own process."""
MOST_IDLE_PROCESSES = 4
SEARCH_SECONDS = 180


class Site:
    """The state that all of a server's requests share."""

    def __init__(self, run: WatchedRun | None, offered: Offered) -> None:
        self.run, self._offered = run, offered
        self._pool = Pool(MOST_IDLE_PROCESSES)
        self._free_searches = threading.Semaphore(MOST_SEARCHES)

    @property
    def offered(self) -> Offered:
        """The games and agents that a page may ask for."""
        if self.run:  # A move on a board should not wait for the run to be read again.
            self._offered = self._offered.following(self.run.plan)
        return self._offered

    def game(self, spec: str) -> Game:
        """Return the game that a request names."""
        return self.offered.game(spec)

    def position(self, query: Mapping[str, str]) -> Position:
        """Return the position that a request gives by the keys `game`, `start` and `position`."""
        game = self.game(query.get("game", ""))
        return self.offered.position(game, query.get("start", ""), query.get("position", ""))

    def watched(self) -> WatchedRun:
        """Return the run that the server shows, or answer 404 if there is none."""
        if self.run is None:
            abort(404, "No run is open. To see one, start the server as: arena serve DIR")
        return self.run

    def snapshot(self) -> Snapshot:
        """Return the latest results of the run that the server shows."""
        return self.watched().snapshot()

    def call_remotely(self, function: Callable[[T], R], argument: T) -> R:
        """Return `function(argument)`, worked out in a separate process.

        That way a slow search holds up no other page, and is stopped as soon as the page that
        asked stops waiting: by its Stop button, or because it was closed.
        """
        if not self._free_searches.acquire(blocking=False):
            raise UnfinishedError(f"{MOST_SEARCHES} searches are under way. Try again soon.")
        is_abandoned = request.environ["waitress.client_disconnected"]
        try:
            job = self._pool.submit(function, argument, awake() + SEARCH_SECONDS)
            while not job.is_done:
                if is_abandoned():
                    self._pool.cancel(job)
                self._pool.wait([job], CHECK_SECONDS)
            return job.result()
        except SilentError:
            raise OutOfReachError(f"It was stopped after {SEARCH_SECONDS} seconds.") from None
        except ChildError as error:
            raise UnfinishedError(f"The process that was to answer {error}.") from None
        finally:
            self._free_searches.release()

    def close(self) -> None:
        """Stop every search."""
        self._pool.close()


def advice_on_waiting(spec: AgentSpec) -> str:
    """Say how to get a quicker answer from an agent, or return "" if no way is known."""
    if spec.searches_to_the_end:
        return (
            f"With no limit, {spec.name} searches to the end of the game. "
            f"Give it a depth, as in {spec.name}:depth=4."
        )
    if spec.fixed_depth and spec.fixed_depth > 1:
        return f"A depth of less than {spec.fixed_depth} is quicker."
    return ""


def site() -> Site:
    """Return the `Site` of the server that is answering the present request."""
    return cast(Site, current_app.extensions["arena"])
