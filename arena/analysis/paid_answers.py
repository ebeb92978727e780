"""Examining an agent that calls a server: it is asked each position once, and many at a time.

Each answer is added to a file in Arena's cache as it arrives. So nothing is paid for twice, whether
a command is interrupted, run again, or given more positions. A position is known by how it was
reached, since a prompt shows the moves so far.
"""

import json
import queue
import threading
from collections.abc import Callable, Iterable
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple, Protocol

from tqdm import tqdm

from arena.agents.ask import ask
from arena.agents.launch import launch
from arena.analysis.solved_cache import name_by_history
from arena.core.agent import Agent, AgentSpec, ForfeitError, Turn
from arena.core.cache_folder import cache_folder
from arena.core.decision import Decision
from arena.core.digest import digest
from arena.core.errors import Unavailable, UnfinishedError
from arena.core.game import Game
from arena.core.limits import Limits
from arena.core.messages import counted, notify
from arena.core.position import Position
from arena.core.record import MoveReport, Termination
from arena.core.waiting import DEFAULT_CONCURRENCY, SharedCore
from arena.processes.child import CHECK_SECONDS
from arena.processes.clocks import awake

LAST_ANSWERS_SECONDS = 5
"""How long to wait, after Ctrl-C or an error, for the answers that have already been asked for."""


class Meter(Protocol):
    """Counts what agents' moves cost against a budget."""

    def add_move(self, name: str, report: MoveReport) -> None:
        """Count a move of the named agent, with the numbers that it reported."""

    def why_stopped(self, name: str) -> str | None:
        """Return why the named agent may be asked nothing more, or None if it may."""


class _Answer(NamedTuple):
    """An agent's move in a position, or else how it forfeited."""

    move: str = ""
    termination: str = ""
    detail: str = ""


class KeptAnswers(Agent):
    """Plays as an agent that calls a server does, but asks it only what it has not yet answered."""

    counts_nodes = False

    def __init__(
        self, name: str, spec: AgentSpec, game: Game, limits: Limits, seed: int, meter: Meter | None
    ) -> None:
        """Read the answers that this agent has given in this game, under this `seed`."""
        spec = spec.without_clock()
        self._name, self._seed, self._meter = name, seed, meter
        self._launch: Callable[[], Agent] = lambda: launch(spec, game, limits)
        self._idle_agents = [self._launch()]
        identity = digest(spec.definition(), game.definition(), seed) % 2**64
        self._file = cache_folder() / "answers" / f"{identity:016x}.jsonl"
        self._answers = _read_answers(self._file)

    def choose(self, position: Position, turn: Turn) -> Decision:
        if name_by_history(position) not in self._answers:
            self._ask(position)
        move, termination, detail = self._answers[name_by_history(position)]
        if termination:
            raise ForfeitError(Termination(termination), detail)
        return Decision(move)

    def close(self) -> None:
        for agent in self._idle_agents:
            agent.close()

    def warn_of_calls(self) -> None:
        """Tell the user that calls will follow, when their number cannot be known beforehand."""
        notify(
            f"{self._name} will get a call for each position of each line of play, which may be "
            f"thousands. Its answers are kept in {self._file}, so Ctrl-C loses none."
        )

    def ask_ahead(self, positions: Iterable[Position], concurrency: int | None) -> None:
        """Say how many of these positions have no answer yet, and then get those answers."""
        wanted = {name_by_history(position): position for position in positions}
        missing = [position for key, position in wanted.items() if key not in self._answers]
        concurrency = concurrency or DEFAULT_CONCURRENCY
        if kept := len(wanted) - len(missing):
            notify(
                f"{self._name} has answered {kept:,} of the {counted(len(wanted), 'position')} "
                f"before. To ask those again, delete {self._file}"
            )
        if not missing:
            return
        notify(
            f"Making {counted(len(missing), 'call')} to {self._name}, up to {concurrency} at once, "
            "and one more for each retry. Its answers are kept, so Ctrl-C loses none."
        )
        self._add_to_file("")  # If answers cannot be kept, find that out before paying for any.
        self._ask(missing[0])  # Alone, so that a bad key costs one call.
        self._ask_at_once(missing[1:], concurrency)

    def _ask_at_once(self, positions: list[Position], concurrency: int) -> None:
        core, stop = SharedCore(), threading.Event()
        unasked = iter(positions)
        outcomes = queue.SimpleQueue[BaseException | None]()

        def keep_asking() -> None:
            with core:
                while not stop.is_set() and (position := next(unasked, None)) is not None:
                    try:
                        self._ask(position)
                        outcomes.put(None)
                    except BaseException as error:
                        stop.set()
                        outcomes.put(error)

        threads = [threading.Thread(target=keep_asking, daemon=True) for _ in range(concurrency)]
        try:
            for thread in threads:
                thread.start()
            for _ in tqdm(positions, unit=" calls", disable=None, leave=False):
                if error := _next_of(outcomes):
                    raise error
        finally:
            stop.set()
            deadline = awake() + LAST_ANSWERS_SECONDS
            for thread in filter(threading.Thread.is_alive, threads):
                thread.join(max(0, deadline - awake()))

    def _ask(self, position: Position) -> None:
        """Get the answer to one position from the server, and keep it."""
        if self._meter and (cause := self._meter.why_stopped(self._name)):
            raise Unavailable(cause)
        agent = self._idle_agents.pop() if self._idle_agents else self._launch()
        key = name_by_history(position)
        seed = digest(self._seed, key) % 2**32
        turn = Turn(seed)
        try:
            agent.begin_game(seed)
            answer = _Answer(ask(agent, position, turn)[0].move)
        except ForfeitError as forfeit:
            agent.forfeited(forfeit)
            answer = _Answer("", forfeit.termination, forfeit.detail)
        except Unavailable:
            self._count(turn)
            raise
        finally:
            self._idle_agents.append(agent)
        self._answers[key] = answer
        # The line break comes first, so that a line which a kill cut short spoils no other.
        self._add_to_file("\n" + json.dumps([key, *answer]))
        self._count(turn)

    def _count(self, turn: Turn) -> None:
        if self._meter:
            for report in turn.reports:
                self._meter.add_move(self._name, report)

    def _add_to_file(self, text: str) -> None:
        try:
            self._file.parent.mkdir(parents=True, exist_ok=True)
            with self._file.open("a", encoding="utf-8") as file:
                file.write(text)
        except OSError as error:
            raise UnfinishedError(
                f"The answers of {self._name} cannot be kept in {self._file.parent} "
                f"({error.strerror}). Set ARENA_CACHE to a folder that can be written."
            ) from None


def _read_answers(file: Path) -> dict[str, _Answer]:
    answers = {}
    with suppress(OSError):
        for line in file.read_bytes().splitlines():
            with suppress(ValueError, TypeError):
                key, move, termination, detail = json.loads(line)
                answers[key] = _Answer(move, termination, detail)
    return answers


def _next_of(outcomes: queue.SimpleQueue[BaseException | None]) -> BaseException | None:
    while True:
        with suppress(queue.Empty):  # On Windows, Ctrl-C cannot interrupt an endless wait.
            return outcomes.get(timeout=CHECK_SECONDS)
