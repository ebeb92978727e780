"""Judging a move: whether it is a blunder, how far ahead that shows, and what was better.

A blunder worsens the exact value: it turns a win into a draw or a loss, or a draw into a loss.
"""

import contextlib
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Literal, NamedTuple

from arena.analysis.verdict import Subscriptable
from arena.core.game import Game
from arena.core.position import Position
from arena.core.scores import PROVEN, Value
from arena.search import exact
from arena.search.budget import ExhaustedError
from arena.search.deepening import MAX_DEPTH
from arena.search.repetitions import TooDeepError
from arena.search.searcher import Searcher

Kind = Literal["loss", "missed_win"]


class Proof(NamedTuple):
    """The shallowest search that shows a blunder up."""

    depth: int
    kind: Kind
    """Whether it sees that the move loses, or that another wins."""


@dataclass
class Question:
    """An unfinished position, and what is known of it so far. A `Judge` fills in the rest."""

    position: Position
    value: Value | None = None
    is_blunder: dict[str, bool] = field(default_factory=dict)
    proofs: dict[str, Proof | None] = field(default_factory=dict)
    """By blunder. None where the proof is out of reach."""

    @cached_property
    def wins_in_one(self) -> set[str]:
        position = self.position
        outcomes = {move: position.play(move).outcome for move in position.legal_moves()}
        return {move for move, end in outcomes.items() if end and end.winner == position.player}


@dataclass(frozen=True)
class Blunder(Subscriptable):
    position: str
    """Text that `arena.position` reads."""
    played: str
    better: list[str]
    """The moves that are known to keep the value."""
    depth: int | None
    """The least plies that prove another move better, with no heuristic; None if out of reach."""
    kind: Kind | None
    line: list[str]
    """The loss that follows `played`, which comes first in it; or the win that was missed."""


class Judge:
    """Searches only for what a question lacks. Each search may take `max_nodes`."""

    def __init__(self, game: Game, max_nodes: int | None = None) -> None:
        self._game = game
        self._max_nodes = max_nodes or game.max_nodes
        # A depth is sought for every blunder, and may not exist where the answer was given.
        self._proof_nodes = max_nodes or game.max_nodes // 100
        self.nodes = 0
        """All the work done so far."""

    def value(self, question: Question) -> Value | None:
        """For the player to move. None if it is out of reach."""
        if question.value is None:
            with self._searching(question.position, self._max_nodes) as searcher:
                question.value = exact.value(searcher, searcher.likeliest_first())
        return question.value

    def blunders(self, question: Question, moves: Sequence[str]) -> list[str] | None:
        """Those of `moves` that are proved blunders. None if none is, but not all are cleared."""
        known = question.is_blunder
        if (unknown := [move for move in moves if move not in known]) and self.value(question):
            known |= dict.fromkeys(question.wins_in_one, False)
            with self._searching(question.position, self._max_nodes) as searcher:
                for move in [each for each in unknown if each not in known]:
                    known[move] = not _keeps(searcher, move, question.value)
            if left := [move for move in unknown if move not in known]:
                self._find_plain_blunders(question, left)
        found = [move for move in moves if known.get(move)]
        return found if found or all(move in known for move in moves) else None

    def proofs(self, question: Question, blunders: Sequence[str]) -> dict[str, Proof | None]:
        """Look one ply further each time, until each of `blunders` is shown up."""
        proofs = question.proofs
        if left := [move for move in blunders if move not in proofs]:
            proofs |= dict.fromkeys(left)
            others = [m for m in question.position.legal_moves() if not question.is_blunder.get(m)]
            with self._searching(question.position, self._proof_nodes) as searcher:
                for depth in range(1, MAX_DEPTH):
                    may_win = question.value != "draw" and bool(others)
                    wins = may_win and _sees(searcher, others, depth, PROVEN + 1)
                    for move in left:
                        if not _sees(searcher, [move], depth, -PROVEN):
                            proofs[move] = Proof(depth, "loss")
                        elif wins:
                            proofs[move] = Proof(depth, "missed_win")
                    if not (left := [move for move in left if not proofs[move]]):
                        break
        return {move: proofs[move] for move in blunders}

    def plies_cleared(self, question: Question, moves: Sequence[str], most: int) -> int:
        """The deepest search, of up to `most` plies, that finds no fault with any of `moves`.

        A move that cannot be solved may still be a blunder, but only a deeper one than this.
        """
        cleared, legal = 0, question.position.legal_moves()
        with self._searching(question.position, self._proof_nodes) as searcher:
            for depth in range(1, most + 1):
                can_win = _sees(searcher, legal, depth, PROVEN + 1)
                wanted = PROVEN + 1 if can_win else -PROVEN
                if not all(_sees(searcher, [move], depth, wanted) for move in moves):
                    break
                if can_win:
                    return most  # They all win, so no deeper search can fault them.
                cleared = depth
        return cleared

    def describe(self, question: Question, blunder: str) -> Blunder:
        """All that there is to say of a blunder, which takes judging every other move too."""
        position, proof = question.position, self.proofs(question, [blunder])[blunder]
        moves = position.legal_moves()
        self.blunders(question, moves)
        better = [move for move in moves if question.is_blunder.get(move) is False]
        if proof is None:
            return Blunder(position.text, blunder, better, None, None, [])
        first = [blunder] if proof.kind == "loss" else better or moves
        line = self._with_a_block(position, self._line(position, first, proof.depth))
        return Blunder(position.text, blunder, better, proof.depth, proof.kind, line)

    def _find_plain_blunders(self, question: Question, moves: list[str]) -> None:
        """Where a move is out of reach, the next may still end the game, or let the reply."""
        with self._searching(question.position, self._proof_nodes) as searcher:
            for move in moves:
                end = question.position.play(move).outcome
                if end and end.winner is None:
                    question.is_blunder[move] = question.value == "win"
                elif not _sees(searcher, [move], 2, -PROVEN):
                    question.is_blunder[move] = question.value != "loss"

    def _with_a_block(self, position: Position, line: list[str]) -> list[str]:
        """Any last defence fails, but a reader expects to see one of the threats stopped."""
        for move in line[:-2]:
            position = position.play(move)
        if len(line) > 2 and line[-1] in position.legal_moves():
            blocked = position.play(line[-1])
            if blocked.player != position.player and (wins := Question(blocked).wins_in_one):
                return [*line[:-2], line[-1], min(wins)]
        return line

    def _line(self, position: Position, moves: list[str], plies: int) -> list[str]:
        """Best play, starting with one of `moves`."""
        line: list[str] = []
        with self._searching(position, self._proof_nodes) as searcher:
            while moves and len(line) < plies:
                line.append(searcher.first_best(moves, plies - len(line))[0])
                position = position.play(line[-1])
                if moves := position.legal_moves():
                    searcher.begin(position)
                    searcher.budget.limit(self._proof_nodes, None)
        return line

    @cached_property
    def _searcher(self) -> Searcher:
        return Searcher(self._game, most_nodes=self._max_nodes)

    @contextlib.contextmanager
    def _searching(self, position: Position, nodes: int) -> Iterator[Searcher]:
        """The block is cut short once it has spent `nodes`."""
        self._searcher.begin(position)
        self._searcher.budget.limit(nodes, None)
        with contextlib.suppress(ExhaustedError, TooDeepError):
            yield self._searcher
        self.nodes += self._searcher.budget.spent


def _keeps(searcher: Searcher, move: str, value: Value | None) -> bool:
    if value == "win":
        return exact.value(searcher, [move]) == "win"
    return value == "loss" or exact.holds(searcher, [move])


def _sees(searcher: Searcher, moves: Sequence[str], depth: int, score: int) -> bool:
    """Whether any of `moves` scores at least `score`, where all past the horizon is a draw."""
    return searcher.first_best(moves, depth, score - 1, score)[1] >= score
