"""Finding the faults of a function game that no single answer shows, by playing random games.

They are randomness, state that is kept outside the board, and rules under which nothing happens.
`arena.games.conformance` has the checks that every game gets.
"""

import ast
import random
from collections.abc import Callable, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any, NamedTuple, cast

from arena.core.errors import RulesError, file_and_line
from arena.plugins.calling import place_of
from arena.plugins.fresh_games.seeding import global_generators, state_of
from arena.plugins.function_game.call import Call
from arena.plugins.function_game.functions import GameFunctions
from arena.plugins.syntax import parse_or_empty
from arena.plugins.watchdog import HungError

STARTS_COMPARED = 20
PLIES_FOR_A_SCORE = 5
"""`score` is tested in one position out of this many, as it is often the slowest function."""
_NO_CHANCE = "The rules must not be random. Arena varies its games itself."
_KEEP_IN_THE_BOARD = "Keep all that the rules need in the board, in an extra row if need be."


class Answered(NamedTuple):
    """A call to one of the game's functions, and what came of it."""

    call: Call
    answer: object


def check_functions(load_copy: Callable[[int], GameFunctions], count: int) -> None:
    """Raise `RulesError` if a game misbehaves in `count` moves of random games.

    `load_copy(number)` runs the game's file anew, with global variables of its own.
    """
    functions, other = load_copy(1), load_copy(2)
    if any(other.start()[1] != functions.start_cells for _ in range(STARTS_COMPARED)):
        problem = f"start() gave two different boards{place_of(functions.module.start)}."
        raise RulesError(f"{problem} {_NO_CHANCE}")
    _check_start_is_in_play(functions)
    calls = _random_games(functions, count)
    _check_something_happens(functions, calls)
    # A search visits positions in no game's order, so what is kept between calls would mislead it.
    for call, answer in reversed(calls):
        if not _gives(other, call, answer):
            cause = _changed_global(load_copy, calls) or _NO_CHANCE
            problem = "gave two different answers for one position"
            raise call.fault(problem, f"{cause} {_KEEP_IN_THE_BOARD}", place_of(call.function))


def moves_in_random_games(functions: GameFunctions, count: int) -> list[Any]:
    """Return each move that is legal somewhere in `count` moves of random games, once."""
    answers = (answer for call, answer in _random_games(functions, count) if call.name == "moves")
    return [*dict.fromkeys(move for moves in answers for move in cast(list[Any], moves))]


def _ask(functions: GameFunctions, call: Call) -> object:
    """Make a call to this copy of the game, and return the answer once it has been checked."""
    cells, player = call.cells, call.player
    if call.name == "moves":
        return [*map(functions.decode, functions.moves(cells, player))]
    if call.name == "play":
        return functions.play_only(cells, player, call.arguments[1])
    if call.name == "winner":
        return functions.winner(cells, player, call.move)
    return functions.score(functions.module.score, cells, player)


def _gives(functions: GameFunctions, call: Call, answer: object) -> bool:
    try:
        return _ask(functions, call) == answer
    except HungError:
        raise
    except RulesError:
        return False


def _random_games(functions: GameFunctions, count: int) -> list[Answered]:
    """Play `count` random moves, and return every call that was made, with its answer."""
    rng, calls = random.Random(0), list[Answered]()

    def ask(call: Call) -> Any:
        before = _generators()
        calls.append(Answered(call, _ask(functions, call)))
        if _generators()[: len(before)] != before:  # The call may have imported NumPy.
            place = call.line_that_changes(lambda _: _generators())
            raise call.fault("draws a random number", _NO_CHANCE, place)
        return calls[-1].answer

    cells, player = functions.start_cells, 1
    for number in range(count):
        if number % PLIES_FOR_A_SCORE == 0 and functions.optional("score"):
            ask(functions.prepared("score", cells, player, player))
        move = rng.choice(ask(functions.prepared("moves", cells, player, player)))
        cells, player = ask(functions.prepared("play", cells, player, player, move, move=move))
        if ask(functions.winner_call(cells, player, move)) is not None:
            cells, player = functions.start_cells, 1
    return calls


def _generators() -> list[object]:
    return [state_of(each) for each in global_generators()]


def _check_start_is_in_play(functions: GameFunctions) -> None:
    if functions.winner_takes_last_move:
        return
    cells = functions.start_cells
    if (winner := functions.winner(cells, 1, None)) is not None:
        problem = f"gave {winner}, so the game is over before it begins"
        remedy = "While the game goes on it must give None, as 0 is a draw."
        raise functions.winner_call(cells, 1, None).fault(problem, remedy)


def _check_something_happens(functions: GameFunctions, calls: Sequence[Answered]) -> None:
    """Raise `RulesError` if no move changes the board, or if every game is drawn after one move."""
    plays = [each for each in calls if each.call.name == "play"]
    if all(answer in ((call.cells, 1), (call.cells, 2)) for call, answer in plays):
        remedy = "It must change the board that it is given: `board = ...` only makes another."
        place = _where_board_is_rebound(functions.module.play)
        raise plays[0].call.fault("never changes the board", remedy, place)
    results = [each for each in calls if each.call.name == "winner"]
    if functions.winner_takes_last_move and all(each.answer == 0 for each in results):
        remedy = "While the game goes on it must give None, as 0 is a draw."
        raise results[0].call.fault("gives 0 after every first move", remedy)


def _where_board_is_rebound(play: Callable[..., Any]) -> str:
    """Return the place where `play` assigns to its first parameter, or else where it is defined."""
    if code := getattr(play, "__code__", None):
        lines = {line for _, _, line in code.co_lines()}
        for node in ast.walk(parse_or_empty(Path(code.co_filename))):
            match node:
                case ast.Name(name, ast.Store()) if name == code.co_varnames[0]:
                    if node.lineno in lines:
                        return file_and_line(code.co_filename, node.lineno)
    return place_of(play)


def _changed_global(load_copy: Callable[[int], GameFunctions], calls: Sequence[Answered]) -> str:
    """Say which line of the calls first changes a global variable, or return "" if none does.

    One new copy of the game finds the call. Another, kept a step behind, then finds the line.
    """
    ahead, behind = load_copy(3), load_copy(4)
    before = _globals_of(ahead)
    for call, answer in calls:
        _gives(ahead, call, answer)
        if changed := [key for key, text in _globals_of(ahead).items() if before.get(key) != text]:
            again = replace(call, function=getattr(behind.module, call.name))
            place = again.line_that_changes(lambda _: _globals_of(behind))
            return f'{call.name}() changes the global variable "{changed[0]}"{place}.'
        _gives(behind, call, answer)
    return ""


def _globals_of(functions: GameFunctions) -> dict[str, str]:
    """Write each global variable of a game's file as text, with the attributes of any object."""
    module, texts = functions.module, {}
    for name, value in vars(module).items():
        if not name.startswith("__"):
            is_own = getattr(value, "__module__", None) == module.__name__
            texts[name] = repr((value, getattr(value, "__dict__", None) if is_own else None))
    return texts
