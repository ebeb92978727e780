"""Keeping agents running between uses, since starting one is slow."""

from collections.abc import Iterable, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from time import perf_counter

from arena.agents.launch import launch, trial_start
from arena.core.agent import Agent, AgentSpec, SpecChanges
from arena.core.game import Game
from arena.core.limits import Limits
from arena.core.rules import Preparation
from arena.processes.resources import descendants_exceed, memory_for_agents, most_children
from arena.search.compiling import may_compile

SEARCHES_KEPT = 4
"""The most agents that are kept running inside this process, as opposed to one of their own.

Each may hold a large transposition table, and is quick to start again.
"""
MEMORY_CHECK_SECONDS = 1.0
"""While the same agents keep playing, their memory is measured no more often than this."""


class AgentCache:
    """Launches agents by name, keeps them for later, and closes idle ones to save memory.

    The process of a user's agent starts only when a game needs it. If it fails to start, the
    agent's `begin_game` raises `ForfeitError`.
    """

    def __init__(
        self,
        game: Game,
        limits: Limits,
        specs: Mapping[str, AgentSpec],
        compiled: Mapping[str, Preparation] | None = None,
        memory: int | None = None,
    ) -> None:
        """Make an empty cache for the agents that `specs` describes by name.

        `compiled` holds, by agent's name, the machine code of each user's heuristic that may run in
        this process. Idle agents are closed once the agents' processes use over `memory` bytes,
        which by default is all that `memory_for_agents` allows.
        """
        self._game = game
        self._limits = limits
        self._specs = specs
        self._compiled = compiled or {}
        self._memory = memory_for_agents() if memory is None else memory
        self._places = {name: place for place, name in enumerate(specs)}
        self._agents: dict[str, Agent] = {}
        """The running agents by name, with the most recently used one last."""
        self._with_machine_code: set[str] = set()
        self._memory_checked_at = perf_counter()

    def get(self, name: str) -> Agent:
        """Return the agent of this name. It may be closed when another agent is asked for."""
        return self.take([name])[name]

    def take(
        self, names: Sequence[str], variants: Mapping[str, SpecChanges] | None = None
    ) -> dict[str, Agent]:
        """Return the agents of these names, all running at once, and close others to make room.

        A name that the cache was not made with must be in `variants`, which describes it as a known
        agent with some options changed. Such an agent is closed by the next call that omits it.
        """
        variants = variants or {}
        changed = {
            name: variants[name].applied_to(self._specs) for name in names if name in variants
        }
        specs = {**self._specs, **changed}
        for name in self._agents.keys() - specs.keys():
            self.discard(name)
        has_newcomer = any(name not in self._agents for name in names)
        is_check_due = perf_counter() - self._memory_checked_at > MEMORY_CHECK_SECONDS
        if names and (has_newcomer or is_check_due):
            self._make_room(names, specs)
        for name in names:
            base = variants[name].base if name in variants else name
            running = self._agents.pop(name, None)
            self._agents[name] = running or self._launch(name, base, specs)
        return {name: self._agents[name] for name in names}

    def runs_user_machine_code(self, names: Iterable[str]) -> bool:
        """Say whether any of these agents runs a user's compiled heuristic in this process."""
        return not self._with_machine_code.isdisjoint(names)

    def discard(self, name: str) -> None:
        """Close the agent of this name if it is running. It is launched again when next needed."""
        if agent := self._agents.pop(name, None):
            agent.close()

    def close(self) -> None:
        """Close all the agents, in parallel, since each may take a moment to quit."""
        agents, self._agents = self._agents, {}
        with ThreadPoolExecutor(len(agents) or 1) as threads:
            list(threads.map(lambda agent: agent.close(), agents.values()))

    def _launch(self, name: str, base: str, specs: Mapping[str, AgentSpec]) -> Agent:
        spec, compiled = specs[name], self._compiled.get(base)
        if spec.is_timed(self._limits):
            compiled = None  # Only a host can be stopped at the very moment that time runs out.
        elif compiled and (name != base or not _runs_on_this_machine(compiled)):
            # Other weights, or another processor, need machine code of their own.
            compiled = trial_start(spec, self._game, self._limits).compiled
        if compiled:
            self._with_machine_code.add(name)
        else:
            self._with_machine_code.discard(name)
        return launch(spec, self._game, self._limits, lazy=True, compiled=compiled)

    def _make_room(self, wanted: Sequence[str], specs: Mapping[str, AgentSpec]) -> None:
        """Close idle agents until the `wanted` ones fit within the limits on number and memory."""

        def has_own_process(name: str) -> bool:
            return specs[name].is_user_code and name not in self._with_machine_code

        # Agents are closed from the end of this list. A round-robin has finished with those that
        # are listed before the present pair. The others come round in a cycle, so the one that
        # played most recently is the last to be needed again.
        present = self._places.get(wanted[0], 0)
        idle = [name for name in self._agents if name not in wanted]
        idle.sort(key=lambda name: self._places[name] < present)
        here = [name for name in idle if not has_own_process(name)]
        elsewhere = [name for name in idle if has_own_process(name)]

        wanted_here = sum(not has_own_process(name) for name in set(wanted))
        while len(here) + wanted_here > SEARCHES_KEPT:
            self.discard(here.pop())
        while elsewhere and (len(elsewhere) > most_children() or descendants_exceed(self._memory)):
            self.discard(elsewhere.pop())
        self._memory_checked_at = perf_counter()


def _runs_on_this_machine(compiled: Preparation) -> bool:
    """Say whether a compiled heuristic's machine code suits this machine's processor.

    On a cluster, it may have been compiled on a machine of another kind.
    """
    from arena.search.jit.native import platform  # It loads LLVM.

    return may_compile() and compiled.code is not None and compiled.code.platform == platform()
