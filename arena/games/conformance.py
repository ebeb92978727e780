"""Checks that a game's rules behave as Arena needs them to, by playing random games.

For example, a move must not change the old state, and must give the same new state every time. The
tests run these checks on the built-in games, and a user's game gets them before it is played.
"""

from collections.abc import Iterator
from random import Random
from typing import Any

from arena.core.compiled import scratch
from arena.core.errors import RulesError, describe_exception, quote
from arena.core.game import Game
from arena.core.position import Position, ending_of, last_cell, state_of


def sample_positions(game: Game, count: int) -> Iterator[Position]:
    """Yield the first `count` positions of a fixed series of random games."""
    rng = Random(0)
    position = start = Position(game, game.usual_start)
    for _ in range(count):
        yield position
        position = start if position.outcome else position.play(rng.choice(position.legal_moves()))


def check_rules(game: Game, count: int) -> None:
    """Test a game's rules in `count` positions from random games. Raise `RulesError` at a fault."""
    where, seen = "at the start", dict[Position, Any]()
    try:
        if Position(game, game.usual_start).outcome:
            raise RulesError("the game is over before it begins.")
        for position in sample_positions(game, count):
            where = f"after {quote(' '.join(position.history))}" if position.history else where
            if not game.has_checked_calls:
                _check_states(game, position, seen)
            _check_what_is_shown(game, position)
    except RulesError as error:
        raise RulesError(f"{where}: {error.fault}") from None
    except Exception as error:
        raise RulesError(f"{where}: {describe_exception(error)}") from None


def _answers(game: Game, position: Position) -> tuple[Any, ...]:
    """Return a position's player, board, legal moves, result and hash, to compare later.

    The moves and the result are asked of the rules afresh, and not taken from the position's cache.
    """
    state = state_of(position)
    moves = [] if position.outcome else list(game.legal_moves(state))
    return position.player, position.board, moves, game.rules.result(state), hash(state)


def _check_what_is_shown(game: Game, position: Position) -> None:
    """Draw a position and name its moves or its ending, so that any error in doing so is raised."""
    str(position)
    last_cell(position)
    if position.outcome:
        ending_of(position)
    position.legal_moves()


def _check_states(game: Game, position: Position, seen: dict[Position, Any]) -> None:
    """Raise `RulesError` if the rules misbehave in one position, or in its first few moves.

    `seen` holds the `_answers` for each position that has been checked.
    """
    state, most = state_of(position), game.rules.most_moves
    # Compiled code would write past the end of its buffer, so count into a far larger one.
    has_fixed_buffer = most and not position.outcome
    if has_fixed_buffer and game.rules.write_moves(state, [0] * 10_000) > most:
        raise RulesError(f"there are more than the {most} moves that its `most_moves` states.")
    before = _answers(game, position)
    if seen.setdefault(position, before) != before:
        raise RulesError("two states are equal, but differ in their player, board or moves.")
    if position.outcome:
        return
    if game.rules.write_moves(state, scratch(game.rules)) != len(position.legal_moves()):
        raise RulesError("a legal move is listed twice.")
    for move in position.legal_moves()[:8]:
        once = position.play(move)
        if hash(state) != before[-1] or _answers(game, position) != before:
            raise RulesError(f"play({move!r}) changed the state. It must return a new one.")
        again = position.play(move)
        if once != again or hash(once) != hash(again):
            raise RulesError(
                f"playing {move!r} twice gave unequal states. States must compare by value, "
                "as frozen dataclasses do, and the rules must not be random."
            )
    for name in game.heuristic_names():
        game.heuristic(name).score(state, position.player)
