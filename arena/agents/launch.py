"""Turning an agent's description into a running agent, and choosing the process that runs it.

| the agent                     | runs                                                        |
| ----------------------------- | ----------------------------------------------------------- |
| is built in                   | in this process                                             |
| is another program            | as that program, which an agent in this process talks to    |
| has a user's Python in it     | in a Python process of its own: see `hosted`                |
| has a user's compiled `score` | in this process, if allowed: see `in_process_heuristic`     |

If its options have `own_files`, the program or the Python process is put in the sandbox: see
`private_copy`. Nothing of such an agent ever runs in this process.
"""

from collections.abc import Callable, Sequence
from typing import NamedTuple, TypeVar

from arena.core.agent import Agent, AgentSpec, ForfeitError, Turn
from arena.core.decision import Decision
from arena.core.dependency import Use
from arena.core.errors import InputError, Unavailable, quote, without_colours
from arena.core.game import Game
from arena.core.limits import Limits
from arena.core.position import Position
from arena.core.record import Termination
from arena.core.rules import Preparation
from arena.processes.resources import available_cores

Job = TypeVar("Job")
Result = TypeVar("Result")


class StartError(ForfeitError):
    """A user's agent did not start. The `detail` tells the user why."""


def launch(
    spec: AgentSpec,
    game: Game,
    limits: Limits,
    *,
    lazy: bool = False,
    compiled: Preparation | None = None,
) -> Agent:
    """Start the agent that `spec` describes, and return it. The caller must close it.

    If `spec` gives the agent a time control of its own, that replaces the one in `limits`.

    A user's agent that does not start raises `StartError`, or `Unavailable` if it reports a cause
    that is not its fault, such as an outage. With `lazy`, its process starts only when a game needs
    it, and a failure forfeits that game.

    `compiled` is the machine code of the user's heuristic. If it is given, it runs in this process,
    so pass it only if this process can afford to crash.
    """
    limits = limits.timed_by(spec.time)
    agent: Agent
    if spec.needs_host:
        # These are slow to import, and a match between built-in agents needs neither.
        from arena.agents.hosted import Hosted
        from arena.agents.in_process_heuristic import InProcessHeuristicAgent

        agent = host = Hosted(spec, game, limits)
        if compiled and not spec.own_files:
            agent = InProcessHeuristicAgent(spec, game, limits, compiled, host)
    else:
        agent = spec.make_agent(game, limits)
    if not spec.is_user_code:
        agent.start()
    elif not lazy:
        try:
            if failure := failure_to_start(agent):
                raise failure
        except BaseException:
            agent.close()
            raise
    return agent


def failure_to_start(agent: Agent) -> StartError | None:
    """Start an agent whose start was put off. Return the error if it fails, or else None."""
    try:
        agent.start()
    except InputError as error:
        return StartError(Termination.CRASH, str(error), "".join(getattr(error, "__notes__", ())))
    except ForfeitError as forfeit:
        detail = with_last_output(forfeit.detail, agent)
        return StartError(forfeit.termination, f"it did not start: {detail}")
    return None


def with_last_output(detail: str, agent: Agent) -> str:
    """Return the message `detail` with the agent's last printed line added, if it lacks that."""
    line = without_colours(agent.take_log().output).strip().rpartition("\n")[2]
    return detail if line in detail else f"{detail}, after printing {quote(line, 200)}"


class StartReport(NamedTuple):
    """What is found out by starting a user's agent once."""

    failure: StartError | None
    warnings: list[str]
    compiled: Preparation | None = None
    """The agent's heuristic, if it compiled to machine code that another process can run."""
    uses: tuple[Use, ...] = ()
    """The files and programs that the agent used as it loaded."""


def trial_start(spec: AgentSpec, game: Game, limits: Limits) -> StartReport:
    """Start a user's agent and stop it again, to find its faults before any game is played."""
    if not spec.is_user_code:
        return StartReport(None, [])
    try:
        agent = launch(spec, game, limits)
    except StartError as failure:
        return StartReport(failure, [])
    except Unavailable:
        return StartReport(None, [])  # It is tried again for each game, and those may be void.
    with agent:
        compiled = agent.preparation if agent.preparation.code and not spec.own_files else None
        uses = agent.take_log().uses
        return StartReport(None, [*agent.warnings(), *agent.probe()], compiled, uses)


class AlwaysForfeits(Agent):
    """Takes the place of an agent that cannot play, and loses every game by the same forfeit."""

    counts_nodes = False

    def __init__(self, forfeit: ForfeitError) -> None:
        self._forfeit = forfeit

    def begin_game(self, seed: int) -> None:
        raise self._forfeit.with_traceback(None)

    def choose(self, position: Position, turn: Turn) -> Decision:
        raise self._forfeit.with_traceback(None)


def for_each_in_threads(work: Callable[[Job], Result], jobs: Sequence[Job]) -> list[Result]:
    """Return `work(job)` for each job, running one thread for each core.

    This is for jobs that only wait for an agent's process, so Python's threads are enough.
    """
    if not jobs:
        return []
    from multiprocessing.pool import ThreadPool  # Only a run with users' agents gets this far.

    with ThreadPool(min(available_cores(), len(jobs))) as threads:
        results = threads.map_async(work, jobs, 1)
        while not results.ready():
            results.wait(0.1)  # On Windows, Ctrl-C cannot interrupt an endless wait.
    return results.get()
