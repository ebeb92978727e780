"""TRANSITIONAL."""

from collections.abc import Mapping
from typing import Any

from arena.agents.agent_cache import MOST_BYTES as MOST_BYTES  # forward
from arena.agents.agent_cache import AgentCache
from arena.core.agent import Agent, SpecChanges


class Bench(AgentCache):
    def __init__(self, setup: Any, memory: int) -> None:
        compiled = setup.lent if hasattr(setup, "lent") else setup.compiled
        super().__init__(setup.game, setup.limits, setup.agents, compiled, memory)
        self.borrowing = self._with_machine_code

    def take(self, names: Any, variants: Mapping[str, Any] | None = None) -> dict[str, Agent]:
        changes = {k: SpecChanges(v.base, v.changes) for k, v in (variants or {}).items()}
        return super().take(names, changes)
