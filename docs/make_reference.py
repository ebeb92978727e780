"""Fills in the generated parts of the reference pages, from the declarations in the source.

A page marks each such part with `<!-- make docs: NAME -->` before it and `<!-- end -->` after it.
NAME is a key of `PARTS`. The rest of the page is ordinary text, which this script leaves alone.
"""

import inspect
import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path
from typing import Any

import click

import arena
from arena import cli
from arena.config.catalogue import catalogue, describe_option
from arena.config.tournaments import TournamentKeys
from arena.core.limits import Limits
from arena.core.options import REQUIRED, options_of, spell
from arena.stats.sprt import Sprt

PAGES = sorted((Path(__file__).parent / "reference").glob("*.md"))
MARKED_PART = re.compile(r"(<!-- make docs: ([\w ]+) -->\n).*?(<!-- end -->)", re.DOTALL)
SHARED_BY = 3
"""An option or flag that so many agents or commands declare alike is described only once."""

Described = dict[str, Any]
"""A game, an agent, a heuristic or an option, as `catalogue` describes it."""


def code(names: Iterable[str]) -> str:
    return ", ".join(f"`{name}`" for name in names)


def owners_by_line(pairs: Iterable[tuple[str, str]]) -> dict[str, list[str]]:
    """Group (owner, line of text) pairs by their text, so that a repeated line is shown once."""
    owners = defaultdict(list)
    for owner, line in pairs:
        owners[line].append(owner)
    return owners


def shared_lines(pairs: Iterable[tuple[str, str]]) -> list[str]:
    return [line for line, owners in owners_by_line(pairs).items() if len(owners) >= SHARED_BY]


def option_line(option: Described) -> str:
    values = re.sub(r"at least (\S+) and at most", r"\1 to", option["values"])
    if option["required"]:
        values += "; required"
    elif option["default"] is not None:
        values += f"; default `{spell(option['default'])}`"
    return f"- `{option['name']}` ({values}): {option['description']}"


def options_in(declarations: type) -> list[str]:
    return [option_line(describe_option(each)) for each in options_of(declarations)]


def shared_agent_options() -> list[str]:
    agents = catalogue()["agents"]
    return shared_lines(
        (agent["name"], option_line(option)) for agent in agents for option in agent["options"]
    )


def agents() -> Iterator[str]:
    shared = shared_agent_options()
    for agent in catalogue()["agents"]:
        lines = {option["name"]: option_line(option) for option in agent["options"]}
        own = [line for line in lines.values() if line not in shared]
        common = code(name for name, line in lines.items() if line in shared)
        yield from [f"### `{agent['name']}`", "", agent["description"], ""]
        yield from [*own, f"- [Shared](#shared-options): {common}", ""]


def games() -> Iterator[str]:
    for game in catalogue()["games"]:
        yield f"- **`{game['name']}`**: {game['description']}"
        yield from (f"  {option_line(option)}" for option in game["options"])


def heuristics() -> Iterator[str]:
    lines = []
    for each in catalogue()["heuristics"]:
        if each["name"] not in ("zero", "weighted"):
            default = " (default)" if each["default"] else ""
            lines.append((each["game"], f"`{each['name']}`{default} | {each['description']}"))
    yield from ["| game | heuristic | scores |", "| --- | --- | --- |"]
    for line, owners in owners_by_line(lines).items():
        yield f"| {code(owners)} | {line} |"


def features() -> Iterator[str]:
    lists = []
    for each in catalogue()["heuristics"]:
        lines = [f"  - `{one['name']}`: {one['description']}" for one in each["features"]]
        if lines:
            lists.append((each["game"], "\n".join(lines)))
    for text, owners in owners_by_line(lists).items():
        yield from [f"- **{code(owners)}**", text]


def tournament_keys() -> Iterator[str]:
    yield from ["| key | holds |", "| --- | --- |"]
    for key in options_of(TournamentKeys):
        if key.default is not REQUIRED:
            default = f"; by default `{key.default}`" if key.default else ""
            yield f"| `{key.name}` | {key.help}{default} |"


def flag_lines(command: click.Command) -> dict[str, str]:
    """Return a line of text for each of a command's flags, by the flag's name."""
    context = click.Context(command)
    lines = {}
    for flag in command.params:
        if isinstance(flag, click.Option) and (record := flag.get_help_record(context)):
            lines[flag.opts[0]] = f"- `{record[0]}`: {flag.help}"
    return lines


def shared_flags() -> list[str]:
    return shared_lines(
        (name, line)
        for name, command in cli.main.commands.items()
        for line in flag_lines(command).values()
    )


def commands() -> Iterator[str]:
    shared = shared_flags()
    for name, command in cli.main.commands.items():
        pieces = command.collect_usage_pieces(click.Context(command))
        usage = " ".join(["arena", name, *(each for each in pieces if each != "[OPTIONS]")])
        lines = flag_lines(command)
        yield from [f"### `{usage}`", "", summary(command.help), ""]
        yield from (line for line in lines.values() if line not in shared)
        if common := code(flag for flag, line in lines.items() if line in shared):
            yield f"- [Shared](#shared-flags): {common}"
        yield ""


def summary(docstring: str | None) -> str:
    return inspect.cleandoc(docstring or "").partition("\n")[0]


def public(is_wanted: Callable[[object], bool]) -> list[tuple[str, Any]]:
    members = ((name, getattr(arena, name)) for name in arena.__all__)
    return [(name, member) for name, member in members if is_wanted(member)]


def functions() -> Iterator[str]:
    for name, function in public(inspect.isfunction):
        parameters = inspect.signature(function).parameters.values()
        untyped = inspect.Signature([each.replace(annotation=each.empty) for each in parameters])
        yield from [f"- `arena.{name}{untyped}`<br>", f"  {summary(function.__doc__)}"]


def classes() -> Iterator[str]:
    for name, cls in public(inspect.isclass):
        yield f"- `{name}`: {summary(cls.__doc__)}"


PARTS: dict[str, Callable[[], Iterable[str]]] = {
    "agents": agents,
    "shared options": shared_agent_options,
    "games": games,
    "heuristics": heuristics,
    "features": features,
    "limits": lambda: options_in(Limits),
    "sprt": lambda: options_in(Sprt),
    "tournament keys": tournament_keys,
    "commands": commands,
    "shared flags": shared_flags,
    "functions": functions,
    "classes": classes,
}


def filled_in(page: str) -> str:
    """Return the text of a page with each of its marked parts generated afresh."""

    def generate(marked: re.Match[str]) -> str:
        start, name, end = marked.groups()
        text = "\n".join(PARTS[name]()).strip()
        return f"{start}\n{text}\n\n{end}"

    return MARKED_PART.sub(generate, page)


if __name__ == "__main__":
    for path in PAGES:
        path.write_text(filled_in(path.read_text("utf-8")), "utf-8", newline="\n")
