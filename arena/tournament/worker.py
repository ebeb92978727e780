"""The worker's side: it plays batches of games and returns their records."""

from collections import OrderedDict
from dataclasses import dataclass
from time import perf_counter
from typing import Any

from arena.core.agent import Agent
from arena.core.errors import ArenaError, OutOfReachError
from arena.core.position import replay
from arena.processes.messages import Parent
from arena.referee import play_game
from arena.tournament.schedule import Batch, Setup, game_id, game_seeds

SLICE_SECONDS = 0.25
"""After this long, a worker hands back what it has played, and the rest of the batch."""
AGENTS_KEPT = 4
"""An agent can hold a large table or a process, so only the latest few are kept ready."""


@dataclass(frozen=True)
class Played:
    batch: Batch
    rows: list[tuple[Any, ...]]
    """As the store wants them, for the first games of the batch."""
    error: ArenaError | None = None


class Worker:
    def __init__(self, setup: Setup) -> None:
        self.setup = setup
        self._agents: OrderedDict[str, Agent] = OrderedDict()

    def play(self, batch: Batch) -> Played:
        rows = []
        try:
            agents = [self._agent(name) for name in batch.pairing.seating(0)]
            until = perf_counter() + SLICE_SECONDS
            for number in batch.numbers:
                rows.append(self._play_one(batch, number, agents))
                if perf_counter() > until:
                    break
        except OutOfReachError as error:
            where = f"In a game between {batch.pairing.agent} and {batch.pairing.opponent}"
            return Played(batch, rows, OutOfReachError(f"{where}: {error}"))
        except ArenaError as error:
            return Played(batch, rows, error)
        return Played(batch, rows)

    def _play_one(self, batch: Batch, number: int, agents: list[Agent]) -> tuple[Any, ...]:
        pair, swapped = divmod(number, 2)
        repeat, place = divmod(pair, len(self.setup.openings))
        opening, matchup = self.setup.openings[place], batch.pairing.matchups[swapped]
        record = play_game(
            replay(self.setup.game, opening.start, opening.moves),
            agents[::-1] if swapped else agents,
            game_seeds(batch.streams[swapped], opening.key, repeat),
        )
        return matchup, repeat, opening.key, game_id(matchup, opening.key, repeat), *record

    def _agent(self, name: str) -> Agent:
        if name not in self._agents:
            if len(self._agents) == AGENTS_KEPT:
                self._agents.popitem(last=False)[1].close()
            self._agents[name] = self.setup.agents[name].build(self.setup.game, self.setup.limits)
        self._agents.move_to_end(name)
        return self._agents[name]


def main() -> None:
    parent = Parent()
    messages = iter(parent)
    for setup in messages:
        worker = Worker(setup)
        for batch in messages:
            parent.send(worker.play(batch))
