"""Results as a fold: games go in as they come, and a summary comes out at the end."""

from array import array
from collections import Counter, defaultdict
from collections.abc import Mapping
from dataclasses import replace
from typing import TYPE_CHECKING, Any

from arena.core.expectation import Inspection
from arena.core.record import (
    FIRST_MOVERS_HALVES,
    FORFEITS,
    NOT_PLAYED,
    GameBlock,
    Result,
    Termination,
    Void,
)
from arena.results.summary import Summary
from arena.results.tally import Forfeits
from arena.store.plan import LOST_OPENINGS, REPLAYS, SCORE_DOUBTS, VOID, Plan

if TYPE_CHECKING:
    from arena.results.meetings import Meetings
    from arena.results.strengths import Strengths
    from arena.stats.samples import Samples

UNPLAYED = b"\3"
MOST_REPEATED_HASHES = 100_000
FEW_HASHES = 200


class ResultsFold:
    def __init__(self) -> None:
        self._evidence: dict[tuple[str, str], _Evidence] = defaultdict(_Evidence)
        self._seconds: dict[str, float] = defaultdict(float)
        self._turns: dict[str, int] = defaultdict(int)
        self._forfeits: dict[tuple[str, str, bool], Forfeits] = {}
        self._timeouts = Counter[tuple[str, str]]()
        self._trial_games = 0

    def add(self, block: GameBlock) -> None:
        if block.is_trial:
            self._trial_games += len(block.rows)
            return
        columns, evidence = block.columns, self._evidence[block.names]
        evidence.add(block)
        for names, rows in block.seatings():
            for name, seat in zip(names, ("first", "second"), strict=True):
                self._seconds[name] += sum(columns[f"{seat}_seconds"][rows])
                self._turns[name] += sum(columns[f"{seat}_turns"][rows])
            endings = (columns[name][rows] for name in ("result", "termination", "detail"))
            for (result, termination, detail), games in Counter(zip(*endings, strict=True)).items():
                if is_forfeit := termination in FORFEITS:
                    self._add_forfeits(names[result == Result.FIRST], termination, detail, games)
                if termination == Termination.TIMEOUT:
                    self._add_timeouts(names, result, games)
                kind = names != block.names, FIRST_MOVERS_HALVES[result], is_forfeit
                evidence.outcomes[kind] = evidence.outcomes.get(kind, 0) + games

    def summarise(self, plan: Plan, played_now: int, notes: Mapping[str, Any]) -> Summary:
        """Of the games so far. More may be added afterwards."""
        meetings, strengths = self._measure(plan)
        return Summary(
            meetings=meetings,
            strengths=strengths,
            seconds_per_turn={a: self._seconds[a] / n for a, n in self._turns.items() if n},
            plan=replace(plan, warnings=(*plan.warnings, *notes.get(SCORE_DOUBTS, ()))),
            forfeits=sorted(self._forfeits.values()),
            timeouts=self._timeouts.copy(),
            played_now=played_now,
            trial_games=self._trial_games,
            lost_openings=notes.get(LOST_OPENINGS, {}),
            replays=notes.get(REPLAYS, []),
            void=[Void(*each) for each in notes.get(VOID, [])],
            inspections={
                a: Inspection(**notes[n]) for a, n in plan.inspections.items() if n in notes
            },
        )

    def _add_forfeits(self, loser: str, termination: str, detail: str, games: int) -> None:
        kind = loser, str(termination), (termination, detail) == (Termination.TIMEOUT, NOT_PLAYED)
        *_, earlier, example = self._forfeits.get(kind, Forfeits(*kind, 0, detail))
        self._forfeits[kind] = Forfeits(*kind, earlier + games, min(example, detail))

    def _add_timeouts(self, seated: tuple[str, str], result: Result, games: int) -> None:
        if result != Result.DRAW:
            first, second = seated
            self._timeouts[(second, first) if result == Result.FIRST else seated] += games

    def _measure(self, plan: Plan) -> tuple["Meetings", "Strengths"]:
        import numpy as np  # A run starts its workers before any slow import.

        from arena.results.meetings import Meetings, Outcomes
        from arena.results.strengths import Strengths
        from arena.stats.samples import Matches

        numbers: dict[str, int] = {}
        met, outcomes, halves, distinct, identical = array("q"), array("q"), [], [], []
        for match, both in enumerate(plan.matches):
            met.extend([numbers.setdefault(name, len(numbers)) for name in both])
            evidence = self._evidence.get(both) or _Evidence()
            for kind, games in evidence.outcomes.items():
                outcomes.extend((match, *kind, games))
            halves.append(evidence.halves)
            distinct.append(evidence.distinct_games())
            identical.append(evidence.has_repeats and not evidence.is_varied)
        for each in plan.participants if plan.swiss or plan.bracket else ():  # It may have a bye.
            numbers.setdefault(each.name, len(numbers))
        names, pairs = list(numbers), np.asarray(met).reshape(-1, 2)
        meetings = Meetings(names, pairs, Outcomes(*np.asarray(outcomes).reshape(-1, 5).T))
        found = _sample(halves, len(plan.openings))
        facts = np.array(distinct, np.int64), np.array(identical, np.bool_), meetings.walkovers()
        return meetings, Strengths(meetings, Matches(names, pairs, found, *facts), plan.anchor)


def _sample(halves: list[bytearray], openings: int) -> "Samples":
    """`halves` has those of each match's `_Evidence`. A game's number gives seats and opening."""
    import numpy as np  # A run starts its workers before any slow import.

    from arena.stats.sampling import Games, sample

    sizes = np.array([*map(len, halves)], np.int32)
    results = np.frombuffer(b"".join(halves), np.int8)
    is_played = results != UNPLAYED[0]
    match = np.repeat(np.arange(len(sizes), dtype=np.int32), sizes)[is_played]
    number = np.arange(len(results), dtype=np.int32)[is_played]
    number -= (np.cumsum(sizes, dtype=np.int32) - sizes)[match]
    games = Games(match, (number % 2).astype(np.int8), results[is_played])
    return sample(games, number // 2 % openings if openings > 1 else None)


class _Evidence:
    """What the statistics need of a pairing: a byte for each game, and a word for each line."""

    def __init__(self) -> None:
        self.is_varied = self.has_repeats = False
        """Whether the games of one seating have differed, and whether one has had two games."""
        self.outcomes: dict[tuple[bool, int, bool], int] = {}
        """Games, by whether the seats were swapped, the first mover's half points, and forfeit."""
        self.halves = bytearray()
        """By the game's number, the first mover's half points."""
        self._lines, self._distinct = array("q"), 0
        self._first_of_seating: dict[tuple[str, str], tuple[int, int]] = {}

    def add(self, block: GameBlock) -> None:
        halves = bytes(map(FIRST_MOVERS_HALVES.__getitem__, block.columns["result"]))
        lines = [*map(hash, zip(block.columns["start"], block.columns["moves"], strict=True))]
        self.halves += UNPLAYED * (block.start - len(self.halves)) + halves
        self._lines.extend(lines)
        if len(self._lines) > 2 * self._distinct + MOST_REPEATED_HASHES:
            self.distinct_games()
        for names, rows in () if self.is_varied else block.seatings():
            games = list(zip(halves[rows], lines[rows], strict=True))
            self.has_repeats |= len(games) > 1 or names in self._first_of_seating
            self.is_varied |= {self._first_of_seating.setdefault(names, games[0])} != {*games}

    def distinct_games(self) -> int:
        if len(self._lines) <= FEW_HASHES:
            return len(set(self._lines))
        import numpy as np  # A run starts its workers before any slow import.

        lines = np.sort(np.frombuffer(self._lines, np.int64))  # np.unique is ten times slower.
        self._lines = array("q", np.append(lines[:1], lines[1:][lines[1:] != lines[:-1]]).tobytes())
        self._distinct = len(self._lines)
        return self._distinct
