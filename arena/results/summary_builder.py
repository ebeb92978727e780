"""Building a run's `Summary` from its games, as they are played or read from the store."""

from array import array
from collections import Counter, defaultdict
from collections.abc import Mapping
from dataclasses import replace
from typing import TYPE_CHECKING, Any

from arena.core.expectation import Inspection
from arena.core.forfeits import ForfeitLog
from arena.core.record import FIRST_MOVERS_HALVES, FORFEITS, GameBlock, Termination, Void
from arena.core.usage import Usage, usage_in
from arena.results.summary import Forfeits, Summary
from arena.store.example_games import EXAMPLE_GAMES
from arena.store.plan import INTERPRETED, LOST_OPENINGS, REPLAYS, SCORE_DOUBTS, VOID, Plan

# A run starts its workers before it imports NumPy and SciPy, which take a long time.
if TYPE_CHECKING:
    from arena.results.tabulation import Crosstable

_FORFEITS = frozenset(FORFEITS)


class SummaryBuilder:
    """Builds a run's `Summary` from its games as they arrive, keeping ten bytes of each game."""

    def __init__(self) -> None:
        self._pairs: list[tuple[str, str]] = []
        """For each call of `add`, the names of the two agents that played those games."""
        self._starts, self._sizes = array("i"), array("i")
        """For each call of `add`, the number of its first game, and how many games it brought."""
        self._half_points, self._is_forfeit = bytearray(), bytearray()
        self._fingerprints = array("q")
        self._seconds: dict[str, float] = defaultdict(float)
        self._turns: dict[str, int] = defaultdict(int)
        self._usage: dict[str, Usage] = defaultdict(Usage)
        self._forfeits = ForfeitLog()
        self._timeouts = Counter[tuple[str, str]]()
        self._trial_games = 0

    def add(self, block: GameBlock) -> None:
        """Count some consecutive games between two agents. Their games must be added in order."""
        if block.is_trial:
            self._trial_games += len(block.rows)
            return
        columns = block.columns
        self._pairs.append(block.names)
        self._starts.append(block.start)
        self._sizes.append(len(block.rows))
        self._half_points += bytes(map(FIRST_MOVERS_HALVES.__getitem__, columns["result"]))
        self._fingerprints.extend(map(hash, zip(columns["start"], columns["moves"], strict=True)))
        is_forfeit = bytes(map(_FORFEITS.__contains__, columns["termination"]))
        self._is_forfeit += is_forfeit
        if any(is_forfeit):
            self._add_forfeits(block)
        for seated, rows in block.seatings():
            for name, seat in zip(seated, ("first", "second"), strict=True):
                self._seconds[name] += sum(columns[f"{seat}_seconds"][rows])
                self._turns[name] += sum(columns[f"{seat}_turns"][rows])
        for name, usage in usage_in(block).items():
            self._usage[name] += usage

    def summarise(self, plan: Plan, played_now: int, notes: Mapping[str, Any]) -> Summary:
        """Return the summary of the games so far. More games may be added afterwards."""
        from arena.results.comparison import EloComparison

        crosstable = self._tabulate(plan)
        return Summary(
            crosstable=crosstable,
            comparison=EloComparison(crosstable, plan.anchor, is_league=bool(plan.league)),
            seconds_per_turn={a: self._seconds[a] / n for a, n in self._turns.items() if n},
            was_interpreted=notes.get(INTERPRETED, False),
            usage=dict(self._usage),
            plan=replace(plan, warnings=(*plan.warnings, *notes.get(SCORE_DOUBTS, ()))),
            forfeits=sorted(
                Forfeits(*kind, self._forfeits.counts[kind], game.record.detail, game.game_id)
                for kind, game in self._forfeits.examples.items()
            ),
            timeouts=self._timeouts.copy(),
            played_now=played_now,
            trial_games=self._trial_games,
            lost_openings=notes.get(LOST_OPENINGS, {}),
            replays=notes.get(REPLAYS, []),
            example_games=notes.get(EXAMPLE_GAMES, {}),
            void=[Void(*each) for each in notes.get(VOID, [])],
            inspections={
                agent: Inspection(**notes[note])
                for agent, note in plan.inspections.items()
                if note in notes
            },
        )

    def _add_forfeits(self, block: GameBlock) -> None:
        for game in self._forfeits.add(block):
            if game.record.termination == Termination.TIMEOUT and (agent := game.loser):
                self._timeouts[agent, game.opponent_of(agent)] += 1

    def _tabulate(self, plan: Plan) -> "Crosstable":
        import numpy as np

        from arena.results.tabulation import GameColumns, tabulate
        from arena.stats.samples import Outcomes

        matches = {pair: number for number, pair in enumerate(plan.matches)}
        agents: dict[str, int] = {}
        met = [agents.setdefault(name, len(agents)) for pair in matches for name in pair]
        if plan.swiss or plan.bracket or plan.league:  # An agent may have had no game so far.
            for each in plan.participants:
                agents.setdefault(each.name, len(agents))

        starts, sizes = np.array(self._starts), np.array(self._sizes)
        match = np.repeat(np.array([matches[pair] for pair in self._pairs], np.int32), sizes)
        # A game's number in its pairing says which agent moved first, and from which opening.
        first_rows = np.cumsum(sizes, dtype=np.int32) - sizes
        number = np.arange(len(match), dtype=np.int32) + np.repeat(starts - first_rows, sizes)
        swapped = (number % 2).astype(np.int8)
        opening = (number // 2 % len(plan.openings)).astype(np.min_scalar_type(-len(plan.openings)))
        del number  # Tabulating needs the memory.

        outcomes = Outcomes(match, swapped, np.frombuffer(self._half_points, np.int8))
        is_forfeit = np.frombuffer(self._is_forfeit, np.bool_)
        games = GameColumns(outcomes, is_forfeit, np.asarray(self._fingerprints), opening)
        return tabulate(list(agents), np.array(met, np.int64).reshape(-1, 2), games)
