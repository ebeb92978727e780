"""Whether an agent starts, and what stands in for one that does not."""

import contextlib
from collections.abc import Callable, Sequence
from multiprocessing.pool import ThreadPool
from typing import NamedTuple, TypeVar

from arena.core.agent import Agent, AgentSpec, ForfeitError, Turn
from arena.core.decision import Decision
from arena.core.dependency import Use
from arena.core.errors import InputError, Unavailable, quote
from arena.core.game import Game
from arena.core.limits import Limits
from arena.core.position import Position
from arena.core.record import Termination
from arena.core.rules import Preparation
from arena.processes.resources import available_cores

Job = TypeVar("Job")
Result = TypeVar("Result")


def failure_to_start(agent: Agent) -> ForfeitError | None:
    try:
        agent.start()
    except InputError as error:
        return ForfeitError(Termination.CRASH, str(error), "".join(getattr(error, "__notes__", ())))
    except ForfeitError as forfeit:
        said = last_words(agent, forfeit.detail)
        return ForfeitError(forfeit.termination, f"it did not start: {forfeit.detail}{said}")
    return None


def last_words(agent: Agent, detail: str) -> str:
    """To follow a forfeit's `detail`, unless that quotes them already."""
    line = agent.take_log().output.strip().rpartition("\n")[2]
    return f", after printing {quote(line, 200)}" if line not in detail else ""


class Trial(NamedTuple):
    failure: ForfeitError | None
    warnings: list[str]
    lent: Preparation | None = None
    """Its heuristic, if that has compiled to code that can run in another process."""
    uses: tuple[Use, ...] = ()
    """What it used as it loaded."""


def try_to_start(spec: AgentSpec, game: Game, limits: Limits) -> Trial:
    if not spec.is_outside:
        return Trial(None, [])
    with contextlib.closing(spec.build(game, limits.timed_by(spec.time))) as agent:
        try:
            if failure := failure_to_start(agent):
                return Trial(failure, [])
        except Unavailable:
            return Trial(None, [])  # It is tried again for each game, and those may be void.
        lent = agent.preparation if agent.preparation.code else None
        return Trial(None, agent.warnings(), lent, agent.take_log().uses)


def for_each_in_threads(work: Callable[[Job], Result], jobs: Sequence[Job]) -> list[Result]:
    """For jobs that each wait on an agent's process. As many run at once as there are cores."""
    if not jobs:
        return []
    with ThreadPool(min(available_cores(), len(jobs))) as threads:
        results = threads.map_async(work, jobs, 1)
        while not results.ready():
            results.wait(0.1)  # On Windows, an endless wait is deaf to Ctrl-C.
    return results.get()


class AlwaysForfeits(Agent):
    counts_nodes = False

    def __init__(self, forfeit: ForfeitError) -> None:
        self._forfeit = forfeit

    def begin_game(self, seed: int) -> None:
        raise self._forfeit.with_traceback(None)

    def choose(self, position: Position, turn: Turn) -> Decision:
        raise self._forfeit.with_traceback(None)
