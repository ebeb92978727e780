"""The command-line arguments with which a program's own game may use its agent.

A command line is a menu like any other. Its words are all the program's own, and no number is ever
made up, so a depth or a time limit keeps its default.
"""

import argparse
import ast
from collections.abc import Iterator, Sequence
from itertools import islice
from pathlib import Path
from types import ModuleType

from arena.plugins.conventions.own_game.prompts import (
    computer_players,
    name_of_agent,
    person_among,
    ranked,
    starts_a_game,
    words_quoted_in,
)
from arena.plugins.conventions.program.introspection import classes_in
from arena.plugins.conventions.program.vocabulary import HUMAN, Words
from arena.plugins.syntax import name_of, parse_or_empty

_MOST_LINES = 8
_MOST_PLAYERS = 3
_SEAT = Words(r"p players? agents? opponent black white red yellow x o ai bot algo\w* strategy")


def command_lines(
    entry: ModuleType, parser: argparse.ArgumentParser | None, modules: Sequence[ModuleType]
) -> list[list[str]]:
    """List the arguments to try for the main program `entry`, likeliest first.

    `parser` is its own, if it has one. The agent's module is the first of the program's `modules`.
    """
    agent = name_of_agent(modules)
    names = [*words_quoted_in(modules), *(each.__name__ for each in classes_in(modules[:1]))]
    lines = _declared_by(parser, names, agent) if parser else _read_by(entry, names, agent)
    return [*islice(filter(None, lines), _MOST_LINES)]


def _declared_by(
    parser: argparse.ArgumentParser, names: Sequence[str], agent: str
) -> Iterator[list[str]]:
    """Yield command lines that seat the agent, and then those that set one promising flag."""
    needed: list[str] = []
    seats: list[tuple[list[str], list[str]]] = []
    persons: list[list[str]] = []
    flags: list[str] = []
    for action in parser._actions:
        option, choices = [*action.option_strings[-1:]], [*map(str, action.choices or ())]
        if isinstance(action.choices, dict) and action.nargs == argparse.PARSER:
            for command in filter(starts_a_game, choices):
                inner = _declared_by(action.choices[command], names, agent)
                yield from ([*needed, command, *line] for line in inner)
        elif action.nargs == 0:
            label = f"{action.dest} {action.help}"
            flags += option if starts_a_game(label) or action.dest in HUMAN else []
        elif action.type in (None, str) or choices:
            players = computer_players(choices or (names if action.dest in _SEAT else ()), agent)
            order, _ = ranked(action.dest, {each: each for each in choices}, agent)
            if action.required:
                needed += [*option, *(players or order)[:1]]
            elif players and action.dest in _SEAT:
                seats.append((option, players[:_MOST_PLAYERS]))
                person = person_among(choices or names)
                persons += [[*option, person]] if person and option else []
    # The other seat goes to a person, or else keeps its default.
    for option, players in reversed(seats[:2]):
        others = [each for each in persons if each[:1] != option]
        yield from ([*needed, *other, *option, players[0]] for other in others[:1])
        yield from ([*needed, *option, player] for player in players)
    yield needed
    yield from ([*needed, flag] for flag in flags)


def _read_by(entry: ModuleType, names: Sequence[str], agent: str) -> Iterator[list[str]]:
    """Yield command lines for a file that reads `sys.argv[1]` and so on for itself."""
    nodes = [*ast.walk(parse_or_empty(Path(str(entry.__file__))))]
    reads = [n for n in nodes if isinstance(n, ast.Subscript) and name_of(n.value) == "argv"]
    indexes = [int(text) for each in reads if (text := ast.unparse(each.slice)).isdigit()]
    numbers = [n for n in nodes if isinstance(n, ast.Call) and name_of(n.func) in ("int", "float")]
    if not indexes or any(argument in reads for each in numbers for argument in each.args):
        return
    tests = [n for n in nodes if isinstance(n, ast.Compare) and n.left in reads]
    parts = [part for test in tests for part in ast.walk(test) if isinstance(part, ast.Constant)]
    compared = [each.value for each in parts if isinstance(each.value, str)]
    order, _ = ranked("", {each: each for each in compared}, agent)
    for word in computer_players(compared or names, agent) or order:
        if max(indexes) == 2 and (person := person_among(compared or names)):
            yield [person, word]
        yield [word] * max(indexes)
