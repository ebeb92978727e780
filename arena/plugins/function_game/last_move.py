"""Judging a typed position in a game whose `winner` needs the last move, which the text lacks.

The last move is found by taking one back. A piece is lifted, or moved back to an empty cell, and
the rules are asked whether a legal move leads from that board to the typed one. `winner` is only
ever asked about a move that does.
"""

import dis
from collections.abc import Iterator
from itertools import islice

from arena.core.errors import RulesError
from arena.core.move_codes import PlainMove
from arena.core.rules import Cells
from arena.plugins.calling import parameters_of
from arena.plugins.function_game.functions import GameFunctions
from arena.plugins.watchdog import HungError

MOST_BOARDS = 5000
"""The most earlier boards that are tried. It keeps the reading of a position to a few seconds."""


def needs_last_move(functions: GameFunctions) -> bool:
    """Whether `winner` takes the last move, and also uses it."""
    if not functions.winner_takes_last_move:
        return False
    winner = functions.module.winner
    code, name = getattr(winner, "__code__", None), parameters_of(winner)[2].name
    if code is None or name not in code.co_varnames:  # It is wrapped, so its code is out of sight.
        return True
    operands = [each.argval for each in dis.get_instructions(code)]
    return any(name in (each if isinstance(each, tuple) else [each]) for each in operands)


def possible_results(
    functions: GameFunctions, cells: Cells, player: int
) -> dict[int | None, PlainMove]:
    """Return each answer that `winner` gives after a move that leads here, with such a move.

    The result is empty if no move is found, as in a game where one move changes many cells.
    """
    for taken_back in (_with_a_piece_lifted, _with_a_piece_moved_back):
        boards = list(islice(taken_back(cells), MOST_BOARDS + 1))
        if len(boards) > MOST_BOARDS:
            break  # To try only some could miss the one move that ends the game.
        for mover in (3 - player, player):
            moves = _moves_that_lead_to(functions, cells, player, boards, mover)
            if results := {functions.winner(cells, player, move): move for move in moves}:
                return results
    return {}


def _moves_that_lead_to(
    functions: GameFunctions, cells: Cells, player: int, boards: list[Cells], mover: int
) -> Iterator[PlainMove]:
    """Yield each move of `mover` that turns one of `boards` into `cells`, with `player` to move."""
    still_legal = set(_moves_if_any(functions, cells, mover))
    for earlier in boards:
        legal = _moves_if_any(functions, earlier, mover)
        # Playing a move usually uses it up. In Connect Four it does not, so then all are tried.
        for move in map(functions.decode, [m for m in legal if m not in still_legal] or legal):
            try:
                if functions.play_only(earlier, mover, move) == (cells, player):
                    yield move
            except HungError:
                raise
            except RulesError:
                pass  # The rules need not cope with a board that no game reaches.


def _moves_if_any(functions: GameFunctions, cells: Cells, player: int) -> list[int]:
    try:
        return functions.moves_if_any(cells, player)
    except HungError:
        raise
    except RulesError:
        return []


def _with_a_piece_lifted(cells: Cells) -> Iterator[Cells]:
    for index, piece in enumerate(cells):
        if piece:
            yield *cells[:index], 0, *cells[index + 1 :]


def _with_a_piece_moved_back(cells: Cells) -> Iterator[Cells]:
    """Yield the boards with a piece on an empty cell, and anything else in the cell it left."""
    empty = [index for index, piece in enumerate(cells) if not piece]
    kinds = sorted(set(cells))
    for index, piece in enumerate(cells):
        for origin in empty if piece else ():
            for captured in kinds:
                if captured != piece:
                    earlier = list(cells)
                    earlier[origin], earlier[index] = piece, captured
                    yield tuple(earlier)
