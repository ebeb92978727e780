"""Perft: counting every line of play to a depth, the usual check that a game's rules are right."""

from dataclasses import dataclass
from typing import Any

from arena.core.compiled import new_move_stack, scratch_at
from arena.core.position import Position, game_of, state_of
from arena.core.rules import Buffer, Rules
from arena.core.scores import IN_PLAY
from arena.search.budget import Budget
from arena.search.compiling import bind, rules_for_search
from arena.search.repetitions import Repetitions


@dataclass(frozen=True)
class PerftContext:
    """The rules and working memory that stay the same while the lines of play are being counted."""

    rules: Rules
    budget: Budget
    repetitions: Repetitions
    move_stack: Buffer


def count_lines(context: PerftContext, state: Any, depth: int, ply: int) -> int:
    """Count the sequences of `depth` moves from `state`, which is `ply` plies below the root."""
    if depth == 0:
        return 1
    context.budget.spend()
    if context.rules.result(state) != IN_PLAY or context.repetitions.is_draw(state, ply):
        return 0
    moves = scratch_at(context.rules, context.move_stack, ply)
    count = context.rules.write_moves(state, moves)
    if depth == 1:
        return count
    total = 0
    for index in range(count):
        total += count_lines(context, context.rules.play(state, moves[index]), depth - 1, ply + 1)
    return total


def perft(position: Position, depth: int) -> int:
    """Count the sequences of exactly `depth` moves that can be played from `position`."""
    game, budget = game_of(position), Budget()
    rules = rules_for_search(game, budget, game.compiled)
    state, repetitions = rules.as_root(state_of(position)), Repetitions(game, rules, game.compiled)
    context = PerftContext(rules, budget, repetitions, new_move_stack(rules))
    context.repetitions.begin(position)
    label = f"{game}'s rules"
    count = bind(count_lines, count_lines, context, state, compiled=game.compiled, label=label)
    return count(state, depth, 0)
