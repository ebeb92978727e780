"""Reading and writing a run's games, its plan and its other results in the SQLite database."""

import json
import sqlite3
from collections.abc import Iterable, Iterator
from typing import Any, Self

from pydantic import TypeAdapter, ValidationError

from arena.core.errors import InputError
from arena.core.record import FORFEITS, ROW, GameBlock, PlayedGame, Termination
from arena.store.database import format_of_store
from arena.store.notes import upgraded
from arena.store.plan import LASTING, Pairing, Plan

_PLAN = TypeAdapter(Plan)
_FIRST_FORMAT_WITH = {"figures": 2, "reports": 4}
_FORFEIT = f"termination IN ({', '.join(repr(each.value) for each in FORFEITS)})"

# A game is stored by its matchup, repeat and opening. This gives its number in its pairing.
_NUMBER = "2 * (repeat * :openings + place) + (matchup = :swapped)"
_SCHEDULED = f"""games CROSS JOIN temp.places USING (opening)
    WHERE matchup IN (:straight, :swapped) AND {_NUMBER} BETWEEN :low AND :high
    AND repeat BETWEEN :low / 2 / :openings AND :high / 2 / :openings"""
BLOCK_GAMES = 500
"""How many games are read at once: few enough to stay in the processor's cache while in use."""


class GameStore:
    """Reads and writes the stored games that belong to a run's plan.

    The database may also hold games of earlier plans. They are kept, but this class ignores them.
    """

    def __init__(self, connection: sqlite3.Connection, plan: Plan) -> None:
        self.connection = connection
        self.plan = plan
        self._gaps: dict[Pairing, list[range]] = {}
        connection.execute(
            "CREATE TEMP TABLE IF NOT EXISTS places (opening INTEGER PRIMARY KEY, place INTEGER)"
        )
        connection.execute("DELETE FROM temp.places")
        connection.executemany(
            "INSERT INTO temp.places (place, opening) VALUES (?, ?)", enumerate(plan.openings)
        )

    @classmethod
    def of_latest_run(cls, connection: sqlite3.Connection) -> Self:
        """Return the games of the plan that was stored last."""
        row = connection.execute("SELECT json FROM plan").fetchone()
        if row is None:
            raise InputError("The folder holds no run yet. Start one with `arena run`.")
        try:
            return cls(connection, _PLAN.validate_python(json.loads(row[0])))
        except (json.JSONDecodeError, ValidationError):
            raise sqlite3.DatabaseError("its plan is garbled") from None

    def save_plan(self, plan: Plan) -> None:
        """Store the run's plan and use it from now on. It may add matches, or end one sooner."""
        self.plan, text = plan, _as_json(plan)
        with self.connection:
            if self.connection.execute("SELECT json FROM plan").fetchone() != (text,):
                self.connection.execute("DELETE FROM plan")
                self.connection.execute("INSERT INTO plan VALUES (?)", (text,))
                self.outdate_derived()

    def add(self, pairing: Pairing, block: GameBlock) -> None:
        """Store some consecutive games between two agents. They are safe only after `commit`."""
        self.connection.executemany(
            f"INSERT OR IGNORE INTO games VALUES ({', '.join('?' * (3 + len(ROW)))})",
            [
                (*_key(self.plan, pairing, n), *row)
                for n, row in zip(block.numbers, block.rows, strict=True)
            ],
        )
        self._gaps.pop(pairing, None)
        self.outdate_derived()

    def commit(self) -> None:
        """Make the games that have been added safe from a crash."""
        self.connection.commit()

    def discard(self, pairing: Pairing, only_forfeits: bool) -> None:
        """Delete the games between two agents, or only the forfeits, to have them played again."""
        condition = _FORFEIT if only_forfeits else "true"
        chosen = f"SELECT matchup, repeat, opening FROM {_SCHEDULED} AND {condition}"
        with self.connection:
            self._gaps.clear()  # In a league, other pairings may cover the same games.
            self._execute(
                f"DELETE FROM games WHERE (matchup, repeat, opening) IN ({chosen})", pairing
            )
            self.outdate_derived()

    def notes(self) -> dict[str, Any]:
        """Return, by name, the extra results stored beside the games, such as the report's replays.

        They are stored because working them out needs the game's rules, which a report does not
        load.
        """
        rows = self.connection.execute("SELECT name, json FROM notes")
        return upgraded({name: json.loads(text) for name, text in rows})

    def save_note(self, name: str, value: object) -> None:
        """Store an extra result, such as the replays, as JSON. Mark the reports as out of date."""
        with self.connection:
            self.connection.execute("REPLACE INTO notes VALUES (?, ?)", (name, json.dumps(value)))
            self.connection.execute("UPDATE files SET current = 0")

    def gaps(self, pairing: Pairing) -> list[range]:
        """Return the ranges of game numbers that these two agents have still to play."""
        if pairing not in self._gaps:
            self._gaps[pairing] = [each for each in self._find_gaps(pairing) if each]
        return self._gaps[pairing]

    def stretches(self, pairing: Pairing) -> Iterator[tuple[range, range]]:
        """Split two agents' game numbers into the ranges that are stored and those that are not.

        Yield them in order, as pairs of a stored range and the missing range after it. Either may
        be empty.
        """
        numbers = self.plan.numbers(pairing)
        start, end = numbers.start, numbers.stop
        for gap in [*self.gaps(pairing), range(end, end)]:
            yield range(start, min(gap.start, end)), gap
            start = gap.stop

    def blocks(self, pairing: Pairing, numbers: range) -> Iterator[GameBlock]:
        """Yield two agents' games with these numbers, many at a time. They must all be stored."""
        query = f"SELECT {_columns(self.connection)} FROM {_SCHEDULED} ORDER BY {_NUMBER}"
        size = max(BLOCK_GAMES, len(self.plan.openings) // 2)  # A query scans a whole repeat.
        for at in range(0, len(numbers), size):
            rows = self._execute(query, pairing, numbers[at : at + size]).fetchall()
            yield pairing.block(numbers[at], rows)

    def sample(
        self, pairing: Pairing, first: int, endings: Iterable[Termination]
    ) -> Iterator[tuple[int, PlayedGame, int]]:
        """Yield a few stored games between two agents, each as (its number, the game, a count).

        The games at the start of the match come first, up to `first` of them, with a count of 0.
        Then come the games that ended in one of the `endings`, such as a crash. Of those with the
        same first mover, result and message, only one is given, and its count says how many there
        are.
        """
        numbers = self.plan.numbers(pairing)
        columns = _columns(self.connection)
        kinds = ", ".join(repr(each.value) for each in endings)
        queries = {
            f"SELECT {_NUMBER}, 0, {columns} FROM {_SCHEDULED} ORDER BY 1": numbers[:first],
            f"SELECT min({_NUMBER}), count(*), {columns} FROM {_SCHEDULED} "
            f"AND termination IN ({kinds}) GROUP BY matchup, result, detail ORDER BY 1": numbers,
        }
        for query, among in queries.items():
            rows = self._execute(query, pairing, among).fetchall() if among else ()
            for number, alike, *row in rows:
                yield number, pairing.block(number, [tuple(row)]).game(0), alike

    def treat_as_unplayed(self, pairing: Pairing) -> None:
        """Count all the games between two agents as still to play, without deleting any."""
        self._gaps[pairing] = [each for each in [self.plan.numbers(pairing)] if each]

    def _find_gaps(self, pairing: Pairing) -> Iterator[range]:
        wanted = self.plan.numbers(pairing)
        expected = wanted.start
        if self._execute(f"SELECT count(*) FROM {_SCHEDULED}", pairing).fetchone()[0] < len(wanted):
            for (number,) in self._execute(
                f"SELECT {_NUMBER} FROM {_SCHEDULED} ORDER BY 1", pairing
            ):
                if number > expected:
                    yield range(expected, number)
                expected = number + 1
            yield range(expected, wanted.stop)

    def _execute(
        self, statement: str, pairing: Pairing, numbers: range = range(0)
    ) -> sqlite3.Cursor:
        numbers = numbers or self.plan.numbers(pairing)
        values = dict(zip(("straight", "swapped"), pairing.matchups, strict=True))
        values["openings"] = len(self.plan.openings)
        values |= {"low": numbers.start, "high": numbers.stop - 1}
        return self.connection.execute(statement, values)

    def outdate_derived(self) -> None:
        """Mark the report files as out of date, and delete the results derived from the games."""
        self.connection.execute("UPDATE files SET current = 0 WHERE current")
        self.connection.execute(f"DELETE FROM notes WHERE name NOT LIKE '{LASTING}%'")


def find_game(
    connection: sqlite3.Connection, plan: Plan, pairing: Pairing, number: int
) -> PlayedGame:
    """Read from the database the game with this number among the games between two agents."""
    query = f"SELECT {_columns(connection)} FROM games WHERE (matchup, repeat, opening) = (?, ?, ?)"
    rows = connection.execute(query, _key(plan, pairing, number)).fetchall()
    if not rows:
        raise InputError("That game is no longer in the store. A run may be playing it again.")
    return pairing.block(number, rows).game(0)


def _key(plan: Plan, pairing: Pairing, number: int) -> tuple[int, int, int]:
    """Return the three numbers under which a game is stored.

    They are a hash of its players and settings, how many times its opening has come round before,
    and the key of that opening.
    """
    repeat, place = divmod(number // 2, len(plan.openings))
    return pairing.matchups[number % 2], repeat, plan.openings[place]


def _columns(connection: sqlite3.Connection) -> str:
    """Return the SQL list of a game's columns. NULL replaces those that an old format lacks."""
    stored = format_of_store(connection)
    return ", ".join(name if stored >= _FIRST_FORMAT_WITH.get(name, 1) else "NULL" for name in ROW)


def _as_json(plan: Plan) -> str:
    """Return the plan as JSON. The surrogates in a path that is not UTF-8 are kept as escapes."""
    text = json.dumps(_PLAN.dump_python(plan), ensure_ascii=False, separators=(",", ":"))
    return text.encode(errors="backslashreplace").decode()
