"""Choosing the games that each student's feedback shows: a loss, and each kind of forfeit."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import replace
from functools import cached_property
from itertools import chain
from typing import Any

from arena.analysis.explain import Loss, explain_loss
from arena.analysis.judge import Judge
from arena.config.validated import Config
from arena.core.board import Board
from arena.core.forfeits import ForfeitLog
from arena.core.position import Position, line_to
from arena.core.record import GameBlock, PlayedGame, Result, Termination
from arena.store.example_games import ExampleGame
from arena.store.plan import Plan
from arena.tournament.replays import explaining_budget

MOST_CANDIDATES = 4
"""How many of an agent's losses are searched for a move that is proved to lose."""
SHARE_OF_BUDGET = 20
"""Each search gets the report's budget divided by this, however large the class is."""
MOST_PLIES_DRAWN = 9
"""A game of at most this many plies is drawn move by move. Of a longer one, only parts are."""


class ExampleGames:
    """Picks each marked agent's example games, from a run's games as they arrive."""

    def __init__(self, config: Config) -> None:
        self._game = config.game
        self._marked = config.marked
        self._submissions = {e.name for e in config.agents if e.is_submission(config.marked)}
        self._forfeits = ForfeitLog()
        self._losses: dict[str, dict[tuple[str, str], PlayedGame]] = defaultdict(dict)
        """By loser, its first loss on the board to each opponent, in each seat."""

    def add(self, block: GameBlock) -> None:
        """Keep any of these games that might be shown to the author of a marked agent."""
        if block.is_trial or self._marked.isdisjoint(block.names):
            return
        self._forfeits.add(block)
        endings = list(zip(block.columns["result"], block.columns["termination"], strict=True))
        for seated, rows in block.seatings():
            for loser, result in zip(seated, (Result.SECOND, Result.FIRST), strict=True):
                lost = result, Termination.RULES
                if loser in self._marked and lost in endings[rows]:
                    game = block.game(rows.start + 2 * endings[rows].index(lost))
                    self._losses[loser].setdefault(seated, game)

    def finish(self, plan: Plan) -> dict[str, list[dict[str, Any]]] | None:
        """Return each marked agent's example games as JSON values, or None if there are none."""
        examples = defaultdict(list)
        for agent, losses in self._losses.items():
            loss = self._clearest(agent, losses.values(), plan)
            examples[agent].append(self._of_loss(loss).to_json())
        for played in self._forfeits.played_examples():
            if (agent := played.forfeiter) in self._marked and agent not in plan.unloadable:
                last = len(played.record.moves.split())
                examples[agent].append(self._example(agent, played, [last]).to_json())
        return dict(examples) or None

    @cached_property
    def _judge(self) -> Judge:
        nodes = max(1, explaining_budget(self._game) // SHARE_OF_BUDGET)
        if self._game.is_tiny:  # Its searches are short, and the judge remembers their results.
            nodes = explaining_budget(self._game)
        return Judge(self._game, nodes, not self._game.is_tiny)

    def _clearest(self, agent: str, losses: Iterable[PlayedGame], plan: Plan) -> Loss:
        """Explain a few of an agent's losses, and return the one whose mistake is easiest to see.

        Games against the teacher's agents are tried before those against other submissions.
        """
        candidates = sorted(
            losses, key=lambda each: (self._opponent(agent, each) is None, each.record.plies)
        )
        depths = {agent: plan.depths[agent]}
        explained = [explain_loss(self._judge, one, depths) for one in candidates[:MOST_CANDIDATES]]
        return min(
            explained, key=lambda loss: (not loss.is_blunder, loss.depth_needed or float("inf"))
        )

    def _of_loss(self, loss: Loss) -> ExampleGame:
        last = len(loss.lost.record.moves.split())
        drawn = {*range(1, last + 1)} if last <= MOST_PLIES_DRAWN else {last - 2, last - 1}
        if loss.ply:
            drawn |= {loss.ply - 1, loss.ply, min(loss.ply + 1, last)}
        example = self._example(loss.loser, loss.lost, sorted(drawn | {last}))
        explanation = " ".join(filter(None, [loss.sentence(), _missed_defence(loss)]))
        return replace(example, explanation=explanation, losing_ply=loss.blunder_ply)

    def _example(self, agent: str, played: PlayedGame, drawn: list[int]) -> ExampleGame:
        record = played.record
        line = line_to(record.last_position(self._game))
        return ExampleGame(
            game_id=played.game_id,
            opponent=self._opponent(agent, played),
            side=self._game.sides[played.names.index(agent)],
            start=record.start,
            moves=record.moves.split(),
            opening_plies=record.opening_plies,
            ending=record.detail,
            boards={plies: Board.of(line[plies]) for plies in drawn},
        )

    def _opponent(self, agent: str, played: PlayedGame) -> str | None:
        """Return the name of the agent's opponent, or None if that is another submission."""
        opponent = played.opponent_of(agent)
        return None if opponent in self._submissions else opponent


def _missed_defence(loss: Loss) -> str:
    """Say how the loser's last move could have stopped the win that followed, or return "".

    In a large game, the move that lost may take dozens of plies to see. This takes two.
    """
    line = loss.line()
    ply, end = len(line) - 2, line[-1]
    if ply <= loss.lost.record.opening_plies or ply == loss.blunder_ply:
        return ""
    before, (played, winning_move) = line[-3], end.history[-2:]
    winner = line[-2].player
    if before.player == winner or not _is_won_by(winner, end):
        return ""
    for move in before.legal_moves():
        after = before.play(move)
        # The move that won the game is tried first, as it usually wins here too.
        replies = after.legal_moves() if after.player == winner else []
        replies.sort(key=lambda reply: reply != winning_move)
        if not any(_is_won_by(winner, each) for each in chain([after], map(after.play, replies))):
            return (
                f"Its last move, {played} at ply {ply}, let the opponent win at once. "
                f"Playing {move} would have prevented that."
            )
    return ""


def _is_won_by(player: int, position: Position) -> bool:
    return position.outcome is not None and position.outcome.winner == player
