"""Reading the agents that a config or a command names.

An entry is a line such as `minimax:depth=2`, a mapping of options, or a YAML file of entries. One
entry can give many agents: a `sweep` lists several values for an option, and a wildcard such as
`class/*/agent.py`, or a zip of `submissions`, gives one for each student. A wildcard in
`checkpoint` gives one for each file.
"""

import itertools
import math
import os
import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import replace
from fnmatch import fnmatchcase
from pathlib import Path, PurePath
from typing import TYPE_CHECKING, Any
from unicodedata import normalize

from arena.agents import AGENTS
from arena.config.node import Node
from arena.config.retired import read_retired, without_retired
from arena.config.sources import expand_checkpoints, read_source
from arena.config.specs import (
    CLASS_KEYS,
    CODE_KEYS,
    as_mapping,
    as_mapping_without_files,
    find_kind,
    flatten_along,
    nest_paths,
    read_paths,
)
from arena.config.validated import NamedSpec, Retired
from arena.config.validation import validate
from arena.config.yaml_tree import read_yaml
from arena.core.agent import AgentSpec
from arena.core.errors import quote, suggest
from arena.core.file_names import is_yaml
from arena.core.game import Game
from arena.core.messages import notify
from arena.core.options import OptionError, loosely, options_of, spell
from arena.core.source import Command
from arena.interchange.students import Cohort

if TYPE_CHECKING:
    from arena.config.submissions import ClassEntry, Work

MAX_AGENTS = 500
MAX_NAME_LENGTH = 200
MAX_INCLUDES = 16

_ENTRY_KEYS = ("name", "type", "sweep", "retired", *CLASS_KEYS)
"""The keys of an agent's entry that are not options of the agent."""
_UNSHOWABLE = re.compile(r"[\x00-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff]")
"""Matches the characters that an agent's name may not hold, since they would garble output.

They are control characters, line breaks, marks that change text direction, and Unicode surrogates.
"""


def read_agents_and_cohort(
    nodes: Iterable[Node],
    game: Game[Any],
    on_retired: Callable[[Retired], None] = lambda entry: None,
) -> tuple[list[NamedSpec], Cohort]:
    """Read a config's list of agents. Return the agents, and what is known of any students.

    An entry that says `retired: true` gives no agent, and is passed to `on_retired`.
    """
    agents: list[NamedSpec] = []
    cohort = Cohort()
    entry_by_name: dict[str, Node] = {}
    for node in nodes:
        for found in _read_entry(node, game, including=(), default_name=None):
            if isinstance(found, Retired):
                on_retired(found)
                continue
            if isinstance(found, Cohort):
                if cohort.gradebook and found.gradebook:
                    raise node.error(
                        'only one entry can have a "roster". Give each its own config.'
                    )
                cohort = Cohort(
                    cohort.students + found.students,
                    cohort.gradebook or found.gradebook,
                    cohort.warnings + found.warnings,
                )
                continue
            agent = replace(found, name=_plain(found.name), identity=_plain(found.identity))
            if agent.is_named_by_function:
                agent = agent.apart_from(entry_by_name)
            for name in dict.fromkeys([agent.name, agent.identity]):
                if name in entry_by_name:
                    first = entry_by_name[name].place
                    line = f" on line {first.line}" if first.line else ""
                    raise node.error(
                        f"two agents are named {quote(name)}; the other is {first.path}{line}. "
                        'Give each its own "name".'
                    )
                entry_by_name[name] = node
            agents.append(agent)
            if len(agents) > MAX_AGENTS:
                raise node.error(f"there are more than {MAX_AGENTS} agents, which is the limit.")
    return agents, cohort


def read_agents(nodes: Iterable[Node], game: Game[Any]) -> list[NamedSpec]:
    """Read and return a list of agents, for a command that is not a tournament.

    A folder in which a pattern such as `class/*/agent.py` finds no file only causes a warning.
    """
    agents, cohort = read_agents_and_cohort(nodes, game)
    for each in (*cohort.without_agents, *cohort.warnings):
        notify(f"Warning: {each}")
    return agents


def read_one_agent(node: Node, game: Game[Any]) -> NamedSpec:
    """Return the one agent that a config entry describes. More or fewer than one is an error."""
    agents = read_agents([node], game)
    if len(agents) != 1:
        raise node.error(f"this describes {len(agents)} agents, but one is needed here.")
    return agents[0]


def read_built_in_agent(node: Node, game: Game[Any]) -> NamedSpec:
    """Read an agent that a request to the web app describes, and refuse any that is not built in.

    A web page must not be able to make Arena run a file or a program, or call a server.
    """
    remedy = "Name it on the command line, with --agent."
    mapping = as_mapping_without_files(node, "type", remedy)
    if find_kind(mapping, "type", "agent type", AGENTS).calls_a_server:
        raise node.error(f"{node.describe()} calls a server, which a page may not ask. {remedy}")
    agent = read_one_agent(mapping, game)
    if agent.spec.is_user_code:
        raise node.error(f"{quote(node.text())} is not built in. {remedy}")
    return agent


def match_names(node: Node, names: Sequence[str]) -> list[str]:
    """Return the agents' names that match a name or a pattern such as `student/*`."""
    pattern = normalize("NFC", node.text("an agent's name").strip())
    matches = [pattern] if pattern in names else [n for n in names if fnmatchcase(n, pattern)]
    if not matches:
        raise node.error(f"no agent is named {quote(pattern)}. {suggest(pattern, names)}")
    return matches


def _plain(name: str) -> str:
    """Return an agent's name in a standard Unicode form, so that equal names compare equal.

    A Mac may store ë as e and a separate accent. Bytes of a file's name that are not UTF-8 become
    backslash escapes.
    """
    return normalize("NFC", name).encode(errors="backslashreplace").decode()


def _read_entry(
    node: Node, game: Game[Any], including: tuple[Path, ...], default_name: str | None
) -> Iterator[NamedSpec | Cohort | Retired]:
    """Yield the agents, and any class of students, that one entry in a list of agents gives.

    An entry may name a YAML file of more entries. `including` holds the files that are already
    being read in that way, so that a file that includes itself is caught.
    """
    if isinstance(node.value, str) and is_yaml(node.value.strip()):
        return _read_file(node, game, including)
    if _is_folder(node):
        pattern = PurePath(node.text().strip(), "*.py").as_posix()
        raise node.error(f"this is a folder. For each Python file in it, write '{pattern}'.")
    mapping, is_retired = without_retired(as_mapping(node, "type"))
    found = _read_mapping(mapping, game, default_name)
    return read_retired(mapping, default_name, found) if is_retired else found


def _is_folder(node: Node) -> bool:
    """Whether an entry in a list of agents names a folder.

    The name of a type of agent, such as `random`, never counts, even if such a folder exists.
    """
    if not isinstance(node.value, str) or not node.value.strip():
        return False
    types = (loosely(name) for kind in AGENTS for name in (kind.name, *kind.aliases))
    may_be_spec = "=" in node.value
    path = node.locate_unchecked(node.value) if may_be_spec else node.path()
    return os.path.isdir(path) and loosely(node.value) not in types


def _read_file(
    node: Node, game: Game[Any], including: tuple[Path, ...]
) -> Iterator[NamedSpec | Cohort | Retired]:
    """Yield the agents in a YAML file, which holds a list of agents' entries or a single one.

    A single entry that gives no name takes the name of the file.
    """
    path = node.path()
    with node.blamed():
        content, _ = read_yaml(path)
    if path.resolve() in including:
        circle = " includes ".join(each.name for each in (*including, path))
        raise node.error(f"these files include each other: {circle}. Remove this entry.")
    if len(including) >= MAX_INCLUDES:
        raise node.error(f"files include one another more than {MAX_INCLUDES} deep.")
    including = (*including, path.resolve())
    if isinstance(content.value, list):
        for item in content.items("agents"):
            yield from _read_entry(item, game, including, None)
    else:
        yield from _read_entry(content, game, including, path.stem)


def _read_mapping(
    mapping: Node, game: Game[Any], default_name: str | None
) -> Iterator[NamedSpec | Cohort]:
    if mapping.find("type") is None and len(mapping.entries()) > 1:
        _refuse_unknown_keys(mapping)  # One of them may be a misspelled "type".
    kind = find_kind(mapping, "type", "agent type", AGENTS)
    # A program has no option "source", but with "submissions" that names the students' file.
    main_file = ["source"] if mapping.find("submissions") and mapping.find("command") else []
    fields = read_paths(mapping, kind, [*_ENTRY_KEYS, *main_file])
    del fields["type"]
    given_name = _read_name(fields.pop("name")) if "name" in fields else None
    sweep = _read_sweep(fields.pop("sweep"), kind, fields) if "sweep" in fields else {}
    if entry := _class_in(fields):
        if sweep and entry.gradebook:
            raise fields["roster"].error(
                'a sweep gives each student several marks. Remove "sweep".'
            )
        yield from _read_class(entry, kind, mapping, sweep, given_name, game)
        return
    if (source := fields.get("source")) and not default_name:
        default_name = read_source(source).name
    options = replace(mapping, value=fields)
    if "checkpoint" in fields and (files := expand_checkpoints(fields["checkpoint"])):
        yield from _read_series(files, kind, options, sweep, given_name or default_name, game)
        return
    for agent in _expand_sweep(kind, options, sweep, given_name or default_name, game):
        has_function = agent.spec.is_given_as_object
        yield replace(agent, is_named_by_function=has_function and bool(sweep or not given_name))


def _read_series(
    checkpoints: dict[str, Path],
    kind: type[AgentSpec],
    options: Node,
    sweep: dict[str, list[Node]],
    name: str | None,
    game: Game[Any],
) -> Iterator[NamedSpec]:
    """Yield an agent for each checkpoint, with a name such as `net/step100`.

    Each is just what an entry for that one file would give, so a new file changes no other's id.
    """
    fields = options.entries()
    if name is None:
        name = read_source(fields["evaluator"]).name if "evaluator" in fields else kind.name
    for match, path in checkpoints.items():
        checkpoint = replace(fields["checkpoint"], value=str(path))
        own = replace(options, value=fields | {"checkpoint": checkpoint})
        for agent in _expand_sweep(kind, own, sweep, f"{name}/{match}", game):
            yield replace(agent, series=_series_label(name, agent))


def _series_label(name: str, agent: NamedSpec) -> str:
    """Return the label of the chart on which an agent from a wildcard is drawn."""
    return ", ".join([name, *(f"{key}={value}" for key, value in agent.swept.items())])


def _class_in(fields: dict[str, Node]) -> "ClassEntry | None":
    """Return the class that an entry's keys describe, or None if they describe a single agent."""
    if fields.keys().isdisjoint([*CLASS_KEYS, *CODE_KEYS]):
        return None
    from arena.config.submissions import read_class  # Built-in agents start sooner without it.

    return read_class(fields)


def _read_class(
    entry: "ClassEntry",
    kind: type[AgentSpec],
    mapping: Node,
    sweep: dict[str, list[Node]],
    given_name: str | None,
    game: Game[Any],
) -> Iterator[NamedSpec | Cohort]:
    """Yield the agents that a class's work makes, and then all the students of that class."""
    wildcard, students = given_name or entry.label, []
    for work in entry.works:
        match = work.student.name
        name = _plain(f"{given_name}/{match}" if given_name else match)
        if work.options is None:
            students.append(replace(work.student, name=name))
            continue
        for agent in _expand_sweep(kind, replace(mapping, value=work.options), sweep, name, game):
            students.append(replace(work.student, name=_plain(agent.name)))
            yield replace(
                agent,
                spec=_in_working_folder(agent.spec, work),
                wildcard=wildcard,
                match=match,
                series=_series_label(wildcard, agent),
                home=work.home,
                private=entry.private,
            )
    yield Cohort(tuple(students), entry.gradebook, tuple(entry.warnings))


def _in_working_folder(spec: AgentSpec, work: "Work") -> AgentSpec:
    """Return an agent's options, with any command set to run among the student's own files."""
    changes: dict[str, Any] = {
        key: replace(value, folder=work.working_folder)
        for key, value in spec.settings().items()
        if isinstance(value, Command) and work.working_folder
    }
    return replace(spec, **changes) if changes else spec


def _refuse_unknown_keys(mapping: Node) -> None:
    """Raise an error for any key that no type of agent has."""
    undotted = {key: value for key, value in mapping.entries().items() if "." not in key}
    options = (option.name for kind in AGENTS for option in options_of(kind))
    replace(mapping, value=undotted).fields([*_ENTRY_KEYS, *options])


def _expand_sweep(
    kind: type[AgentSpec],
    options: Node,
    sweep: dict[str, list[Node]],
    name: str | None,
    game: Game[Any],
) -> Iterator[NamedSpec]:
    """Yield an agent for each combination of the values that `sweep` lists for its options.

    For example, `{depth: [1, 2]}` gives two agents. An empty `sweep` gives one.
    """
    fields = options.entries()
    fixed = flatten_along(fields, [*fields, *sweep])
    for values in itertools.product(*sweep.values()):
        chosen = replace(options, value=nest_paths(fields | dict(zip(sweep, values, strict=True))))
        try:
            spec = validate(chosen, kind).for_game(game)
        except OptionError as error:
            raise chosen.option_error(error) from None
        swept = {path: spell(spec.value_at(path)) for path in sweep}
        family = (name or spec.spelled(fixed)) if sweep else None
        if name is None:
            full_name, identity = spec.spelled([*fixed, *sweep]), str(spec)
        else:
            full_name = identity = "-".join([name, *swept.values()])
        yield NamedSpec(full_name, spec, identity, options.place, family, swept)


def _read_name(node: Node) -> str:
    name = node.text("a name").strip()
    if len(name) > MAX_NAME_LENGTH or _UNSHOWABLE.search(name):
        limit = f"at most {MAX_NAME_LENGTH} printable characters"
        raise node.error(f"a name must be one line of {limit}.")
    return name


def _read_sweep(
    node: Node, kind: type[AgentSpec], fields: dict[str, Node]
) -> dict[str, list[Node]]:
    """Read an agent's `sweep`, such as `{depth: [1, 2, 4]}`, which lists values to try.

    Return the list for each option, under a key such as `depth` or `weights.twos`. `fields` are the
    options that the agent sets to a single value, and none of those may be in the sweep too.
    """
    sweep = {path: values.items("values") for path, values in read_paths(node, kind).items()}
    if not sweep:
        raise node.error("the sweep is empty. Write, for example, {depth: [1, 2, 4]}.")
    fixed = fields | flatten_along(fields, sweep)
    for path in sweep:
        if path in fixed:
            raise fixed[path].error(f'"{path}" is both set and swept. Keep one.')
    count = math.prod(map(len, sweep.values()))
    if count > MAX_AGENTS:
        raise node.error(f"the sweep makes {count:,} agents. The limit is {MAX_AGENTS}.")
    return sweep
