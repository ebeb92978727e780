"""Choosing a sample of games, with their boards and explanations, for the HTML report."""

import contextlib
import itertools
import json
from collections import Counter
from collections.abc import Iterable, Iterator
from typing import Any

from arena.analysis.explain import Explainer
from arena.analysis.losses import Loss
from arena.core.errors import ArenaError
from arena.core.game import Game
from arena.core.position import Position, final_score_of, game_of, line_to, state_of
from arena.core.record import GameBlock, PlayedGame, Result
from arena.search.binding import INTERPRETED_COST, may_compile
from arena.store.plan import Plan

ENOUGH_GAMES = 150
"""Past this many, only pairings that have no game yet get one."""
MOST_PAIRINGS = 2000
MOST_BYTES = 3_500_000
SHARE_OF_MAX_NODES = 200
"""All the explanations together get this fraction of a minute's search."""


class ReplaySample:
    """Keeps the first game of each pairing, seating and result."""

    def __init__(self, game: Game) -> None:
        self._game = game
        self._firsts: dict[tuple[str, str], dict[tuple[str | None, str], PlayedGame]] = {}
        self._wins = Counter[tuple[tuple[str, str], str | None]]()

    def get_ready(self) -> None:
        """Nothing is compiled here, since no game is stored while this runs."""
        with contextlib.suppress(ArenaError):  # The search will say so, if it needs the book.
            self._game.rules.read_book()

    def add(self, block: GameBlock) -> None:
        if block.is_trial:
            return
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
        game, sample, depths = self._game, list(self._sample()), plan.depths
        budget = game.max_nodes // SHARE_OF_MAX_NODES
        if game.compiled and not game.is_tiny and not may_compile():
            budget //= INTERPRETED_COST
        losses = sum(each.is_lost_by_rules for each in sample)
        # In a game as short as tic-tac-toe, compiling would take longer than all the searches.
        compiled = not game.is_tiny
        explainer = losses and Explainer(game, self._share(budget, losses), compiled)
        replays, size = [], 0
        for played in sample:
            shown = replay_of(game, played)
            if explainer and played.is_lost_by_rules:
                explainer.max_nodes = self._share(budget - explainer.nodes, losses)
                losses -= 1
                if explainer.max_nodes > 0:
                    shown |= _why_it_was_lost(Loss.explained(played, game, explainer, depths))
                else:
                    shown |= _not_judged(played, "The report's search ran out before this game.")
            size += len(json.dumps(shown))
            if size > MOST_BYTES:
                break
            replays.append(shown)
        return replays

    def _share(self, nodes_left: int, losses_left: int) -> int:
        """The nodes for one question. In a tiny game, most answers serve several losses."""
        return nodes_left // (1 if self._game.is_tiny else 4 * min(losses_left, ENOUGH_GAMES) + 1)

    def _sample(self) -> Iterator[PlayedGame]:
        """One game of each pairing, then a second of each, and so on."""
        taken = _in_turns(map(self._of_pairing, self._firsts))
        return itertools.islice(taken, max(ENOUGH_GAMES, len(self._firsts)))

    def _of_pairing(self, names: tuple[str, str]) -> Iterator[PlayedGame]:
        """A game for each result and seating, the upsets first."""
        firsts, winners = self._firsts[names], sorted(names, key=lambda n: self._wins[names, n])
        return _in_turns(
            [firsts[winner, first] for first in names if (winner, first) in firsts]
            for winner in (*winners, None)
        )


def _in_turns(groups: Iterable[Iterable[PlayedGame]]) -> Iterator[PlayedGame]:
    return filter(None, itertools.chain.from_iterable(itertools.zip_longest(*groups)))


def _why_it_was_lost(loss: Loss) -> dict[str, Any]:
    """What a replay says of a loss. It marks a move only if that is a proved blunder."""
    if loss.is_blunder is None:
        return _not_judged(loss.lost, loss.sentence())
    shown: dict[str, Any] = {"ply": loss.ply, "explanation": loss.sentence()}
    if loss.ply and loss.better:
        shown["blunders"] = [blunder_of(loss.line()[loss.ply - 1], loss.ply, loss.better)]
    return shown


def _not_judged(played: PlayedGame, reason: str) -> dict[str, Any]:
    return {"note": f"{reason} Try: arena explain DIR --game {played.game_id}"}


def blunder_of(before: Position, ply: int, better: list[str]) -> dict[str, Any]:
    """An entry of a replay's `blunders`, for the move at `ply`, which was made from `before`."""
    cells = [game_of(before).cells_of(state_of(before), move) for move in better]
    return {"ply": ply, "better": better, "cells": cells}


def replay_of(game: Game, played: PlayedGame) -> dict[str, Any]:
    """All that replay.js needs to show a game without its rules."""
    record = played.record
    line = line_to(record.last_position(game))
    winner = {Result.FIRST: played.first, Result.SECOND: played.second}.get(record.result)
    figures = [[m.seconds, m.score, m.depth, m.nodes] for m in record.move_figures() or ()]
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
        "boards": ["\n".join(each.board) if game.look else str(each) for each in line],
        "look": game.look,
    }
