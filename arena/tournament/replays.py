"""Choosing a sample of a run's games for the HTML report, with their boards and explanations."""

import contextlib
import itertools
import json
from collections import Counter
from collections.abc import Iterable, Iterator
from typing import Any

from arena.analysis.explain import Loss, explain_loss
from arena.analysis.judge import Judge
from arena.core.board import board_for_scripts, layout_to_json
from arena.core.decision import LONGEST_TEXT, checked_text
from arena.core.errors import ArenaError
from arena.core.forfeits import ForfeitLog
from arena.core.game import Game
from arena.core.position import Position, final_score_of, game_of, last_cell, line_to, state_of
from arena.core.record import GameBlock, MoveReport, PlayedGame, Result
from arena.search.compiling import INTERPRETED_COST, may_compile
from arena.search.searcher import Searcher
from arena.store.plan import Plan

ENOUGH_GAMES = 150
"""How many games the report usually replays. A run with more matches gets one game of each."""
MOST_PAIRINGS = 2000
MOST_BYTES = 3_500_000
MOST_BYTES_OF_TEXT = 2_000_000
"""How much of `MOST_BYTES` the texts that agents reported with their moves may take."""
SHORTEST_TEXT = 300
SHARE_OF_MAX_NODES = 200
"""The searches that explain a report's losses share the game's `max_nodes` divided by this."""
SECONDS_OF_A_SMALL_RUN = 10
"""If a run's moves took less time than this in all, its report does not wait for the compiler."""


def explaining_budget(game: Game) -> int:
    """Return how many nodes the searches that explain a report's losses may visit in all."""
    budget = game.max_nodes // SHARE_OF_MAX_NODES
    is_interpreted = game.compiled and not game.is_tiny and not may_compile()
    return budget // INTERPRETED_COST if is_interpreted else budget


class ReplaySample:
    """Chooses the games that the HTML report can replay, from a run's games as they arrive.

    For each two agents, it keeps the first game with each result and each first mover. It also
    keeps the game that the report gives as the example of each kind of forfeit, and a loss of each
    agent in a sweep.
    """

    def __init__(self, game: Game) -> None:
        self._game = game
        self._firsts: dict[tuple[str, str], dict[tuple[str | None, str], PlayedGame]] = {}
        self._wins = Counter[tuple[tuple[str, str], str | None]]()
        self._forfeits = ForfeitLog()
        self._seconds_played = 0.0

    def get_ready(self) -> None:
        """Load the game's opening book ahead of time, for the searches that explain the losses.

        The search is not compiled yet, as that would hold up the storing of games.
        """
        with contextlib.suppress(ArenaError):  # The search will say so, if it needs the book.
            self._game.rules.read_book()

    def add(self, block: GameBlock) -> None:
        """Keep any of these games that is the first with its players, first mover and result."""
        if self._seconds_played < SECONDS_OF_A_SMALL_RUN:
            columns = block.columns
            self._seconds_played += sum(columns["first_seconds"]) + sum(columns["second_seconds"])
        if block.is_trial:
            return
        self._forfeits.add(block)
        if block.names not in self._firsts and len(self._firsts) == MOST_PAIRINGS:
            return
        firsts = self._firsts.setdefault(block.names, {})
        for (first, second), rows in block.seatings():
            results = block.columns["result"][rows]
            for result, winner in zip(Result, (first, second, None), strict=True):
                self._wins[block.names, winner] += (count := results.count(result))
                if count and (winner, first) not in firsts:
                    firsts[winner, first] = block.game(rows.start + 2 * results.index(result))

    def finish(self, plan: Plan) -> list[dict[str, Any]]:
        """Return the chosen games as JSON for replay.js.

        Each loss is explained by a short search.
        """
        game, sample, depths = self._game, list(self._sample()), plan.depths
        chosen = {each.game_id for each in sample}
        sample += (each for each in self._forfeits.played_examples() if each.game_id not in chosen)
        charted = self._charted_losses(plan, sample)
        order = [*dict.fromkeys(each.game_id for each in [*sample, *charted])]
        # A chart leads to these, so they are the first to get search and room.
        sample = [*{each.game_id: each for each in [*charted, *sample]}.values()]
        losses = sum(each.is_lost_by_rules for each in sample)
        budget = self._budget() if losses else 0
        # In a game as short as tic-tac-toe, compiling would take longer than all the searches.
        compiled = not game.is_tiny
        judge = losses and Judge(game, self._share(budget, losses), compiled)
        replays, size, longest_text = [], 0, _longest_text_that_fits(sample)
        for played in sample:
            shown = replay_of(game, played, longest_text)
            if judge and played.is_lost_by_rules:
                judge.max_nodes = self._share(budget - judge.nodes, losses)
                losses -= 1
                if judge.max_nodes > 0:
                    shown |= _why_it_was_lost(explain_loss(judge, played, depths))
                else:
                    shown |= _not_judged(played, "Not judged: the report's search had run out.")
            size += len(json.dumps(shown))
            if size > MOST_BYTES:
                break
            replays.append(shown)
        return sorted(replays, key=lambda each: order.index(each["id"]))

    def _budget(self) -> int:
        """Return how many nodes this report's searches may visit in all.

        Compiling would take longer than a small run did. So if the search has no machine code yet,
        such a run searches no further than it would with compiling turned off.
        """
        game, budget = self._game, explaining_budget(self._game)
        if game.is_tiny or self._seconds_played >= SECONDS_OF_A_SMALL_RUN:
            return budget
        is_cold = Searcher(game, most_nodes=1).awaits_the_compiler
        return budget // INTERPRETED_COST if is_cold else budget

    def _charted_losses(self, plan: Plan, sample: list[PlayedGame]) -> list[PlayedGame]:
        """Return a lost game for each agent of a sweep that has one, for its point on the chart.

        A loss on the board is preferred to a forfeit, and then a game that is in `sample` already.
        """
        kept = (each for firsts in self._firsts.values() for each in firsts.values())
        by_loser: dict[str | None, PlayedGame] = {}
        for played in sorted([*sample, *kept], key=lambda each: not each.is_lost_by_rules):
            by_loser.setdefault(played.loser, played)
        swept = (each.name for each in plan.participants if each.swept)
        return [by_loser[name] for name in swept if name in by_loser]

    def _share(self, nodes_left: int, losses_left: int) -> int:
        """Return how many nodes a search may use to explain one loss, leaving some for others."""
        if self._game.is_tiny:  # Most of its positions come up in several losses.
            return nodes_left
        return nodes_left // (4 * min(losses_left, ENOUGH_GAMES) + 1)

    def _sample(self) -> Iterator[PlayedGame]:
        """Choose one game of each match, then a second of each, until there are enough to show."""
        taken = _in_turns(map(self._of_pairing, self._firsts))
        return itertools.islice(taken, max(ENOUGH_GAMES, len(self._firsts)))

    def _of_pairing(self, names: tuple[str, str]) -> Iterator[PlayedGame]:
        """Return the games kept for two agents, in the order to show them.

        A win by the weaker agent comes first, then a win by the stronger, then a draw.
        """
        firsts, winners = self._firsts[names], sorted(names, key=lambda n: self._wins[names, n])
        return _in_turns(
            [firsts[winner, first] for first in names if (winner, first) in firsts]
            for winner in (*winners, None)
        )


def _longest_text_that_fits(sample: list[PlayedGame]) -> int:
    """Return the length to which the agents' texts must be cut for these games to fit a report."""
    texts = (report.text for each in sample for report in each.record.move_reports())
    sizes = [(len(text), len(json.dumps(text))) for text in texts if text]

    def bytes_if_cut_to(limit: int) -> float:
        return sum(size * min(1, limit / length) for length, size in sizes)

    limit = LONGEST_TEXT
    while limit > SHORTEST_TEXT and bytes_if_cut_to(limit) > MOST_BYTES_OF_TEXT:
        limit = limit * 3 // 4
    return limit


def _in_turns(groups: Iterable[Iterable[PlayedGame]]) -> Iterator[PlayedGame]:
    """Take the first game of each group, then the second of each, and so on."""
    return filter(None, itertools.chain.from_iterable(itertools.zip_longest(*groups)))


def _why_it_was_lost(loss: Loss) -> dict[str, Any]:
    """Return the fields that explain a loss in a replay. Only a proved blunder is marked."""
    if loss.is_blunder is None:
        return _not_judged(loss.lost, loss.sentence())
    shown: dict[str, Any] = {"ply": loss.ply, "explanation": loss.sentence()}
    if loss.ply and loss.better:
        shown["blunders"] = [blunder_of(loss.line()[loss.ply - 1], loss.ply, loss.better)]
    return shown


def _not_judged(played: PlayedGame, reason: str) -> dict[str, Any]:
    return {"note": f"{reason} Try: arena explain DIR --game {played.game_id}"}


def blunder_of(before: Position, ply: int, better: list[str]) -> dict[str, Any]:
    """Describe a blunder for the report's replay: its ply, the better moves, and their board cells.

    `before` is the position in which the blunder was made.
    """
    layout = game_of(before).layout
    cells = [layout.cells_of(state_of(before), move) if layout else [] for move in better]
    return {"ply": ply, "better": better, "cells": cells}


def replay_of(game: Game, played: PlayedGame, longest_text: int = LONGEST_TEXT) -> dict[str, Any]:
    """Return all that replay.js needs to show a game without its rules, as JSON values.

    A text that an agent reported loses its middle if it is longer than `longest_text`.
    """
    record = played.record
    line = line_to(record.last_position(game))
    winner = {Result.FIRST: played.first, Result.SECOND: played.second}.get(record.result)
    figures = [[m.seconds, m.score, m.depth, m.nodes] for m in record.move_stats() or ()]
    reports = [_shown_report(each, longest_text) for each in record.move_reports()]
    return {
        "id": played.game_id,
        "names": [played.first, played.second],
        "sides": game.sides,
        "outcome": f"{winner} won ({record.cause})" if winner else f"Draw ({record.cause})",
        "moves": record.moves.split(),
        "movers": [each.player for each in line[:-1]],
        "figures": [None] * record.opening_plies + figures,
        "score": final_score_of(line[-1]),
        "opening": record.opening_plies,
        "boards": [board_for_scripts(each) for each in line],
        "last_cells": [last_cell(each) for each in line],
        "layout": layout_to_json(game.layout),
    } | ({"reports": reports} if reports else {})


def _shown_report(report: MoveReport, longest_text: int) -> dict[str, Any]:
    """Describe what an agent reported with one move. JSON has no infinity, so numbers are text."""
    numbers = [
        f"{name} {number:,}" if isinstance(number, int) else f"{name} {number:,.6g}"
        for name, number in report.extras.items()
    ]
    text = report.text or ""
    return {
        "ply": report.ply,
        "player": report.player,
        "numbers": numbers,
        "text": checked_text(text, longest_text),
        "is_cut": len(text) > longest_text,
    }
