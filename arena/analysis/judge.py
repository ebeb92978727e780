"""Judging a move: whether it is a blunder, how far ahead that shows, and what was better.

A blunder worsens the exact value: it turns a win into a draw or a loss, or a draw into a loss.
Every search has a limit on the nodes that it may visit. A move that cannot be solved within that
limit is not judged, and counts neither as right nor as a blunder.
"""

import contextlib
from collections.abc import Iterator, Mapping, Sequence
from enum import Enum
from typing import Literal, NamedTuple

from arena.analysis.solved_cache import SolvedCache
from arena.core.game import Game
from arena.core.position import Position, line_to, result_of
from arena.core.scores import DRAW, PROVEN, WIN, Value, plies_of, value_of
from arena.search import exact
from arena.search.budget import ExhaustedError
from arena.search.repetitions import TooDeepError
from arena.search.searcher import MAX_DEPTH, Searcher

BlunderKind = Literal["loss", "missed_win"]

SMALL_BUDGET_DIVISOR = 100
"""A search that is unlikely to succeed gets the usual node limit divided by this number."""

_FOR_THE_OPPONENT: dict[Value | None, Value] = {"win": "loss", "draw": "draw", "loss": "win"}


class Verdict(Enum):
    """Whether a move is right, is a blunder, or was too hard to solve and so is not judged."""

    RIGHT = "right"
    BLUNDER = "blunder"
    NOT_JUDGED = "not judged"

    @classmethod
    def of(cls, keeps_the_value: bool | None) -> "Verdict":
        """Return the verdict on a move, given whether it keeps the position's exact value.

        If that is not known (None), the move is not judged.
        """
        if keeps_the_value is None:
            return cls.NOT_JUDGED
        return cls.RIGHT if keeps_the_value else cls.BLUNDER

    @property
    def is_blunder(self) -> bool | None:
        """True for a blunder, False for a right move, and None for one too hard to judge."""
        return None if self is Verdict.NOT_JUDGED else self is Verdict.BLUNDER


class Proof(NamedTuple):
    """The shallowest search, with no heuristic, that shows a move to be a blunder."""

    depth: int
    kind: BlunderKind
    """Why the move is a blunder: "loss" if it is seen to lose, or "missed_win" if another wins."""

    @classmethod
    def shallowest(cls, plies_to_loss: int | None, plies_to_win: int | None) -> "Proof | None":
        """Return the quicker of two proofs of a blunder: the loss it allows or the win it misses.

        A tie goes to the loss. Return None if neither is known.
        """
        if plies_to_loss and not (plies_to_win and plies_to_win < plies_to_loss):
            return cls(plies_to_loss, "loss")
        return cls(plies_to_win, "missed_win") if plies_to_win else None


class Judgement(NamedTuple):
    """What is known about one move: whether it is a blunder, why, and what was better.

    The values before and after the move are for the player who makes it, or None if unknown.
    """

    position: Position
    move: str
    verdict: Verdict
    value: Value | None = None
    value_after: Value | None = None
    proof: Proof | None = None
    """The depth at which a search sees that the move is a blunder, and what it sees there.

    It is None if no proof has been looked for, or if finding one took too much searching.
    """
    better: Sequence[str] = ()
    """The moves that are proved to be better than a blunder, once they have been looked for."""
    unsettled: Sequence[str] = ()
    """The moves that may be better than this blunder, but were too hard to solve."""

    @property
    def depth(self) -> int | None:
        """The least number of plies that a search needs to see that the move is a blunder."""
        return self.proof.depth if self.proof else None

    @property
    def kind(self) -> BlunderKind | None:
        """What a search of `depth` plies sees: that the move loses, or that another move wins."""
        return self.proof.kind if self.proof else None

    @property
    def is_exact(self) -> bool:
        """Whether all the better moves, and the depth that exposes the blunder, are known."""
        return self.proof is not None and not self.unsettled


class Judge:
    """Tells right moves from blunders by searching, and keeps what it finds in a cache.

    The transposition table is cleared for each new game or position, so that no answer depends on
    the order in which they are judged.
    """

    def __init__(
        self,
        game: Game,
        max_nodes: int | None = None,
        compiled: bool = True,
        cache: SolvedCache | None = None,
    ) -> None:
        self.game = game
        self.max_nodes = max_nodes or game.max_nodes
        """The most nodes that each search may visit."""
        self.nodes = 0
        """The nodes that all of the searches so far have taken."""
        self._has_default_budget = not max_nodes
        self._compiled = compiled
        self._cache = cache or SolvedCache(game)
        self._searcher: Searcher | None = None

    # Judging the moves of one position.

    def value(self, position: Position) -> Value | None:
        """Return the exact value for the player to move: "win", "draw" or "loss".

        Return None if the position cannot be solved within the node limit.
        """
        if position.outcome:
            return value_of(result_of(position))
        self._clear_table()
        return self._value(position, self.max_nodes)

    def judge_moves(
        self,
        position: Position,
        moves: Sequence[str],
        value: Value | None = None,
        known: Mapping[str, Judgement] | None = None,
    ) -> list[Judgement]:
        """Return a judgement of each of `moves`, with the search depth that exposes each blunder.

        The caller may pass the position's exact value, and judgements that it already has of some
        moves. These are used without being checked.
        """
        self._clear_table()
        found = self._with_verdicts(position, moves, value, known or {})
        blunders = [found[move] for move in moves if found[move].verdict is Verdict.BLUNDER]
        if unproved := [each for each in blunders if each.proof is None]:
            rivals = [
                move
                for move in position.legal_moves()
                if move not in found or found[move].verdict is not Verdict.BLUNDER
            ]
            found |= {each.move: each for each in self._with_proofs(unproved, rivals)}
        return [found[move] for move in moves]

    def right_moves(
        self,
        position: Position,
        moves: Sequence[str],
        value: Value | None,
        known: Mapping[str, Judgement],
    ) -> list[str]:
        """Return those of `moves` that are proved to keep the position's value.

        This is much quicker than `judge_moves`, which also finds how deep each blunder lies.
        """
        self._clear_table()
        found = self._with_verdicts(position, moves, value, known)
        return [move for move in moves if found[move].verdict is Verdict.RIGHT]

    def with_better_moves(
        self, blunder: Judgement, known: Mapping[str, Judgement] | None = None
    ) -> Judgement:
        """Return `blunder` with its better moves listed, which takes judging every legal move."""
        self._clear_table()
        return self._with_better_moves(blunder, known)

    def _with_better_moves(
        self, blunder: Judgement, known: Mapping[str, Judgement] | None = None
    ) -> Judgement:
        legal, given = blunder.position.legal_moves(), {**(known or {}), blunder.move: blunder}
        found = self._with_verdicts(blunder.position, legal, blunder.value, given)
        return blunder._replace(
            better=[move for move in legal if found[move].verdict is Verdict.RIGHT],
            unsettled=[move for move in legal if found[move].verdict is Verdict.NOT_JUDGED],
        )

    def moves_reaching(
        self, position: Position, moves: Sequence[str], wanted: Value
    ) -> dict[str, bool | None]:
        """Return whether each of `moves` gets at least the result `wanted`, such as "draw".

        The answer is None for a move that cannot be solved within the node limit. The transposition
        table is not cleared, so ask this about the game or the position that has just been judged.
        """
        if wanted == "loss" or not moves:
            return dict.fromkeys(moves, True)

        def work_out() -> tuple[dict[str, bool | None], bool]:
            found: dict[str, bool | None] = dict.fromkeys(moves)
            found |= {move: True for move in immediate_wins(position) if move in found}
            with self._searching(position, self.max_nodes) as searcher:
                for move in searcher.likeliest_first():
                    if move in found and found[move] is None:
                        found[move] = _reaches(searcher, move, wanted)
            if unsettled := [move for move in moves if found[move] is None]:
                found |= self._settled_in_two_plies(position, unsettled, wanted)
            return found, None not in found.values()

        return self._cache.answer(position, ("reach", wanted, *moves), self.max_nodes, work_out)

    def depth_without_blunder(self, position: Position, moves: Sequence[str], most: int) -> int:
        """Return the greatest depth, up to `most`, at which a search finds no fault in `moves`.

        A fault is a forced loss or a missed win. A move that is too hard to solve may still be a
        blunder, but only one that takes more plies than this to see.
        """
        cleared, legal = 0, position.legal_moves()
        self._clear_table()
        with self._searching(position, self._deepening_nodes) as searcher:
            for depth in range(1, most + 1):
                if _sees_win(searcher, legal, depth):
                    all_win = all(_sees_win(searcher, [move], depth) for move in moves)
                    return most if all_win else cleared  # No deeper search can fault a win.
                if any(_sees_loss(searcher, move, depth) for move in moves):
                    break
                cleared = depth
        return cleared

    def line_of_proof(self, blunder: Judgement) -> list[str]:
        """Return the moves of the loss that `blunder` walks into, or of the win that it misses."""
        if blunder.proof is None:
            return []
        position, (plies, kind) = blunder.position, blunder.proof
        moves = [blunder.move] if kind == "loss" else blunder.better or position.legal_moves()
        line: list[str] = []
        while moves and len(line) < plies:
            best = None
            self._clear_table()
            with self._searching(position, self._deepening_nodes) as searcher:
                best, _ = searcher.first_best(moves, plies - len(line))
            if best is None:
                break
            line.append(best)
            position = position.play(best)
            moves = position.legal_moves()
        return _ending_with_a_block(blunder.position, line)

    # Judging the moves of a game that has been played.

    def judge_game(self, end: Position, opening_plies: int) -> list[Judgement]:
        """Return a judgement of each move after a game's opening, given the game's last position.

        The judgements are in the order of play. Each blunder comes with its better moves and the
        depth that exposes it, as far as the node limit allows them to be found.
        """
        found = list(self._from_the_end(end, opening_plies))[::-1]
        for index, judged in enumerate(found):
            if judged.verdict is Verdict.BLUNDER:
                blunder = self._with_better_moves(judged)
                (found[index],) = self._with_proofs(
                    [blunder], [*blunder.better, *blunder.unsettled]
                )
        return found

    def losing_move(self, end: Position, loser: int, opening_plies: int) -> Judgement | None:
        """Return a judgement of the move that lost a game, given the game's last position.

        That is the loser's last move from a position that is not proved to be lost already. The
        judgement lists as `better` the moves that avoid the loss, and its proof is that the move
        loses. If no better move is found, the verdict is "not judged". Return None if the game was
        lost by the end of the opening.
        """
        for judged in self._from_the_end(end, opening_plies):
            if judged.position.player == loser and judged.verdict is not Verdict.RIGHT:
                others = [move for move in judged.position.legal_moves() if move != judged.move]
                holds = self.moves_reaching(judged.position, others, "draw")
                better = [move for move in others if holds[move]]
                (judged,) = self._with_proofs([judged], rivals=[])
                return judged._replace(
                    verdict=Verdict.BLUNDER if better else Verdict.NOT_JUDGED,
                    better=better,
                    unsettled=[move for move in others if holds[move] is None],
                )
        return None

    def _from_the_end(self, end: Position, opening_plies: int) -> Iterator[Judgement]:
        """Judge a game's moves from the last to the first.

        The value after each move is then known already, which saves most of the work:

            after the move      the position before it
            a win               is won too, with no search
            a draw              is won if another move wins, and otherwise drawn
            a loss              is worth what the best of the other moves is worth
        """
        line, moves = line_to(end), end.history
        if len(moves) == opening_plies:
            return
        self._clear_table()
        nodes, fewest_nodes = self.max_nodes, max(self.max_nodes // SMALL_BUDGET_DIVISOR, 1)
        value = self.value(end)
        for index in reversed(range(opening_plies, len(moves))):
            position, move = line[index], moves[index]
            # A position before one that is out of reach is seldom any easier, so it gets less.
            nodes = self.max_nodes if value else max(nodes // 2, fewest_nodes)
            moves_again = position.player == line[index + 1].player
            after = value if moves_again else _FOR_THE_OPPONENT.get(value)
            value = "win" if after == "win" else self._value(position, nodes, move, after)
            if value == "loss":
                after = "loss"
            verdict = Verdict.of(value == after if value and after else None)
            yield Judgement(position, move, verdict, value, after)

    # Values and verdicts.

    def _value(
        self, position: Position, nodes: int, move: str | None = None, after: Value | None = None
    ) -> Value | None:
        """Return the exact value of `position`, or None if that takes more than `nodes` nodes.

        The search is quicker if the caller gives one `move` and, as `after`, the value that it
        leads to.
        """

        def work_out() -> tuple[Value | None, bool]:
            if after and len(position.legal_moves()) == 1:
                return after, True
            with self._searching(position, nodes) as searcher:
                moves = [each for each in searcher.likeliest_first() if not after or each != move]
                if after == "draw" and not self.game.can_cycle:
                    return "win" if exact.reaches(searcher, moves, DRAW + 1) else "draw", True
                best = exact.value(searcher, moves)
                return "draw" if (after, best) == ("draw", "loss") else best, True
            # A search to the end can stray down a long line, and so miss a loss that is near.
            if after == "loss" and all(self._deepen(position, moves, rivals=[]).values()):
                return "loss", True
            return None, False

        # A failure without `after` must not stop the easier question from being tried.
        effort = nodes + 1 if after else nodes
        return self._cache.answer(position, ("value",), effort, work_out)

    def _with_verdicts(
        self,
        position: Position,
        moves: Sequence[str],
        value: Value | None,
        known: Mapping[str, Judgement],
    ) -> dict[str, Judgement]:
        """Return the judgements already `known`, plus a new one for each of `moves` without one."""
        found = dict(known)
        if unknown := [move for move in moves if move not in known]:
            value = value or self.value(position)
            keeps = self.moves_reaching(position, unknown, value) if value else {}
            for move in unknown:
                found[move] = Judgement(position, move, Verdict.of(keeps.get(move)), value)
        return found

    def _settled_in_two_plies(
        self, position: Position, moves: Sequence[str], wanted: Value
    ) -> dict[str, bool]:
        """Return whether each move that draws at once or loses to one reply is good enough.

        A move is good enough if it gets at least the result `wanted`. Any other move is left out.
        """
        found = {}
        with self._searching(position, self._deepening_nodes) as searcher:
            for move in moves:
                outcome = position.play(move).outcome
                if outcome and outcome.winner is None:
                    found[move] = wanted == "draw"
                elif _sees_loss(searcher, move, 2):
                    found[move] = False
        return found

    # The depth of a blunder.

    def _with_proofs(self, blunders: list[Judgement], rivals: Sequence[str]) -> list[Judgement]:
        """Return one position's `blunders`, each with the depth that exposes it, if that is found.

        `rivals` are the position's other moves that may win, and so may show that a win was missed.
        """
        position, moves = blunders[0].position, [each.move for each in blunders]
        if blunders[0].value == "draw":
            rivals = []

        def work_out() -> tuple[dict[str, Proof | None], bool]:
            proofs = {each.move: self._proof_by_solving(each, rivals) for each in blunders}
            if unproved := [move for move in moves if proofs[move] is None]:
                proofs |= self._deepen(position, unproved, rivals)
            return proofs, all(proofs.values())

        question = "proofs", tuple(moves), tuple(rivals)
        proofs = self._cache.answer(position, question, self.max_nodes, work_out)
        # A proof that comes from the cache's file is a plain list.
        rebuilt = {move: Proof(*proof) if proof else None for move, proof in proofs.items()}
        return [each._replace(proof=rebuilt[each.move]) for each in blunders]

    def _proof_by_solving(self, blunder: Judgement, rivals: Sequence[str]) -> Proof | None:
        """Return how many plies it takes to see a blunder, by solving for the nearest loss or win.

        An opening book can supply those exact scores. Return None if the search reaches its node
        limit, if the value after the blunder is not known, or if the game's scores measure the
        winner's lead and not the plies to the end.
        """
        if blunder.value_after is None or self.game.rules.has_margins:
            return None
        with self._searching(blunder.position, self.max_nodes) as searcher:
            to_loss = to_win = None
            if blunder.value_after == "loss":
                to_loss = plies_of(exact.solve(searcher, [blunder.move])[1])
            if rivals and (not to_loss or exact.reaches(searcher, rivals, WIN - to_loss)):
                to_win = plies_of(exact.solve(searcher, rivals)[1])
            return Proof.shallowest(to_loss, to_win)
        return None

    def _deepen(
        self, position: Position, moves: Sequence[str], rivals: Sequence[str]
    ) -> dict[str, Proof | None]:
        """Try to prove that each of `moves` is a blunder, by searching one ply deeper at a time.

        A move is proved a blunder when the search sees that it loses, or that one of `rivals`, the
        other moves in the position, wins. Return each move's proof, or None for a move that the
        node limit left unproved.
        """
        proofs: dict[str, Proof | None] = dict.fromkeys(moves)
        with self._searching(position, self._deepening_nodes) as searcher:
            for depth in range(1, MAX_DEPTH):
                to_win = depth if rivals and _sees_win(searcher, rivals, depth) else None
                for move in [move for move in moves if proofs[move] is None]:
                    to_loss = depth if _sees_loss(searcher, move, depth) else None
                    proofs[move] = Proof.shallowest(to_loss, to_win)
                if all(proofs.values()):
                    break
        return proofs

    # Searching within a budget.

    @property
    def _deepening_nodes(self) -> int:
        """The node limit for a search that goes deeper and deeper to show why a move is a blunder.

        It is small unless the user set a limit, because a move that a file of test positions calls
        wrong may have no such proof.
        """
        return self.max_nodes // (SMALL_BUDGET_DIVISOR if self._has_default_budget else 1)

    def _clear_table(self) -> None:
        if self._searcher:
            self._searcher.forget()

    @contextlib.contextmanager
    def _searching(self, position: Position, nodes: int) -> Iterator[Searcher]:
        """Give a searcher that is set up at `position`, for use in a `with` block.

        The block ends early, with no error, if the search uses up its limit of `nodes` nodes.
        """
        if self._searcher is None:  # With every answer in the cache, no search is ever compiled.
            self._searcher = Searcher(
                self.game, most_nodes=self.max_nodes, compiled=self._compiled, keeps_table=True
            )
        self._searcher.begin(position)
        self._searcher.budget.limit(nodes, None)
        with contextlib.suppress(ExhaustedError, TooDeepError):
            yield self._searcher
        self.nodes += self._searcher.budget.spent


def immediate_wins(position: Position) -> set[str]:
    """Return the moves that win the game at once for the player to move."""
    outcomes = {move: position.play(move).outcome for move in position.legal_moves()}
    return {move for move, end in outcomes.items() if end and end.winner == position.player}


def _reaches(searcher: Searcher, move: str, wanted: Value) -> bool:
    if wanted == "win":
        return exact.value(searcher, [move]) == "win"
    return exact.holds(searcher, [move])


def _sees_win(searcher: Searcher, moves: Sequence[str], depth: int) -> bool:
    """Return whether one of `moves` forces a win within `depth` plies."""
    return searcher.first_best(moves, depth, PROVEN, PROVEN + 1)[1] > PROVEN


def _sees_loss(searcher: Searcher, move: str, depth: int) -> bool:
    """Return whether `move` lets the opponent force a win within `depth` plies."""
    return searcher.first_best([move], depth, -PROVEN - 1, -PROVEN)[1] < -PROVEN


def _ending_with_a_block(position: Position, line: list[str]) -> list[str]:
    """Return `line`, changed so that the loser's last move blocks a winning threat if it can.

    Every last move loses equally soon, but one that ignores the threat looks like a mistake.
    """
    if len(line) <= 2:
        return line
    *earlier, _, threat = line
    for move in earlier:
        position = position.play(move)
    if threat in position.legal_moves():
        blocked = position.play(threat)
        if blocked.player != position.player and (wins := immediate_wins(blocked)):
            return [*earlier, threat, min(wins)]
    return line
