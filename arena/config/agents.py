"""Reading agents: mappings, one-line specs, files of either, and sweeps."""

import contextlib
import itertools
import math
import os
import re
from collections.abc import Container, Iterable, Iterator
from dataclasses import dataclass, field, replace
from pathlib import Path, PurePath
from typing import Any, NamedTuple
from unicodedata import normalize

from arena.agents import AGENTS
from arena.agents.startup import AlwaysForfeits, failure_to_start
from arena.config.node import Node
from arena.config.paths import nested, opened, read_paths
from arena.config.sources import expand_wildcard, is_source, read_source
from arena.config.specs import as_python, expand, find_kind
from arena.config.values import build
from arena.config.yaml_tree import read_yaml
from arena.core.agent import Agent, AgentSpec, ForfeitError
from arena.core.errors import InputError, printable, quote
from arena.core.game import Game
from arena.core.limits import Limits
from arena.core.notices import notify
from arena.core.options import OptionError, loosely, options_of, spell
from arena.core.secrets import Secrets
from arena.core.source import PickledSource, Place
from arena.core.words import listed

MAX_AGENTS = 500
MAX_NAME = 200
MAX_INCLUDES = 16
_UNSHOWABLE = re.compile(r"[\x00-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff]")
"""Control characters, line breaks, changes of direction and halves of characters."""


@dataclass(frozen=True)
class Entrant:
    """An agent with a name."""

    name: str
    spec: AgentSpec
    identity: str
    """Stands for the name in ids and seeds, and is never stored. For an agent named by its spec,
    it does not depend on how the spec was spelled. It keeps any secret that the name hides."""
    place: Place
    family: str | None = None
    swept: dict[str, str] = field(default_factory=dict)
    series: str | None = None
    """The wildcard that matched its file, with any values swept."""
    is_named_by_function: bool = False
    """Such a name may well be taken: every lambda has the same."""
    wildcard: str = ""
    """The pattern that matched its file, or the name given to that pattern."""
    match: str = ""
    """What the `wildcard` took of its file's path."""

    @property
    def from_wildcard(self) -> bool:
        return bool(self.wildcard)

    def apart_from(self, taken: Container[str]) -> "Entrant":
        """A twin gets -2, and the next -3."""
        endings = itertools.chain([""], (f"-{number}" for number in itertools.count(2)))
        end = next(
            e for e in endings if self.name + e not in taken and self.identity + e not in taken
        )
        return replace(self, name=self.name + end, identity=self.identity + end)

    def hiding(self, secrets: Secrets) -> "Entrant":
        """The same agent, with no secret in its names. A spec or a sweep may put one there."""
        if not (self.swept or self.name.startswith(f"{self.spec.name}:")):
            return self
        shown = ("name", "family", "swept", "series", "wildcard")
        return replace(self, **{key: secrets.hide(getattr(self, key)) for key in shown})

    def refusal(self, failure: ForfeitError) -> InputError:
        return self.place.error(f"{self.name}: {failure.detail}")

    @contextlib.contextmanager
    def started(self, game: Game[Any], limits: Limits, or_forfeit: bool = False) -> Iterator[Agent]:
        """The agent, ready to play. One that does not start is bad input, unless `or_forfeit`."""
        with contextlib.closing(self.spec.build(game, limits)) as agent:
            if (failure := failure_to_start(agent)) and not or_forfeit:
                raise self.refusal(failure)
            for warning in () if or_forfeit else agent.warnings():
                notify(f"Warning: {self.name} {warning}")
            yield AlwaysForfeits(failure) if failure else agent


class Missing(NamedTuple):
    """A folder in which a wildcard found nothing."""

    name: str
    wanted: str

    def __str__(self) -> str:
        return f"{self.name} is missing: its folder has no {self.wanted}."


def read_agents(nodes: Iterable[Node], game: Game[Any]) -> list[Entrant]:
    entrants, missing = read_field(nodes, game)
    for each in missing:
        notify(f"Warning: {each}")
    return entrants


def read_field(nodes: Iterable[Node], game: Game[Any]) -> tuple[list[Entrant], list[Missing]]:
    entrants: list[Entrant] = []
    missing: list[Missing] = []
    names: dict[str, Node] = {}
    for node in nodes:
        for found in _read_entry(node, game, (), None):
            if isinstance(found, Missing):
                missing.append(found._replace(name=normalize("NFC", found.name)))
                continue
            entrant = _with_plain_name(found)
            if entrant.is_named_by_function:
                entrant = entrant.apart_from(names)
            for name in {entrant.name, entrant.identity}:
                if name in names:
                    first = names[name].place
                    line = f" on line {first.line}" if first.line else ""
                    raise node.error(
                        f"two agents are named {quote(name)}; the other is {first.path}{line}. "
                        'Give each its own "name".'
                    )
                names[name] = node
            entrants.append(entrant)
            if len(entrants) > MAX_AGENTS:
                raise node.error(f"there are more than {MAX_AGENTS} agents, which is the limit.")
    for remark in dict.fromkeys(filter(None, (each.spec.remark for each in entrants))):
        alike = [each.name for each in entrants if each.spec.remark == remark]
        notify(f"{listed(alike, 4)} {'is' if len(alike) == 1 else 'are'} {remark}")
    return entrants, missing


def read_one_agent(node: Node, game: Game[Any]) -> Entrant:
    entrants = read_agents([node], game)
    if len(entrants) != 1:
        raise node.error(f"this describes {len(entrants)} agents, but one is needed here.")
    return entrants[0]


def _with_plain_name(entrant: Entrant) -> Entrant:
    """A Mac may save ë as e and a mark, and an old file's name may not be UTF-8 at all."""
    name, identity = (
        normalize("NFC", text).encode(errors="backslashreplace").decode()
        for text in (entrant.name, entrant.identity)
    )
    return replace(entrant, name=name, identity=identity)


def _read_entry(
    node: Node, game: Game[Any], including: tuple[Path, ...], stem: str | None
) -> Iterator[Entrant | Missing]:
    if isinstance(node.value, str) and node.value.strip().lower().endswith((".yaml", ".yml")):
        yield from _read_file(node, game, including)
    elif _is_folder(node):
        pattern = PurePath(node.text().strip(), "*.py").as_posix()
        raise node.error(f"this is a folder. For each Python file in it, write '{pattern}'.")
    else:
        mapping = as_python(node, "type") if is_source(node) else expand(node, "type")
        yield from _read_mapping(mapping, game, stem)


def _is_folder(node: Node) -> bool:
    """A folder that is named like a type of agent, as `random` may well be, is no obstacle."""
    if not isinstance(node.value, str) or not node.value.strip():
        return False
    types = {loosely(name) for kind in AGENTS for name in (kind.name, *kind.aliases)}
    path = node.would_be_at(node.value) if "=" in node.value else node.path()  # It may be a spec.
    return loosely(node.value) not in types and os.path.isdir(path)


def _read_file(
    node: Node, game: Game[Any], including: tuple[Path, ...]
) -> Iterator[Entrant | Missing]:
    """A file holds one entry, or a list of them."""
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


def _read_mapping(node: Node, game: Game[Any], stem: str | None) -> Iterator[Entrant | Missing]:
    if node.find("type") is None and len(node.entries()) > 1:
        # If "type" is only misspelled, say that.
        whole = replace(node, value={k: v for k, v in node.entries().items() if "." not in k})
        whole.fields({"name", "type", "sweep", *(o.name for a in AGENTS for o in options_of(a))})
    kind = find_kind(node, "type", "agent type", AGENTS)
    fields = read_paths(node, kind, ["name", "type", "sweep"])
    del fields["type"]
    given = _read_name(fields.pop("name")) if "name" in fields else None
    sweep = _read_sweep(fields.pop("sweep"), kind, fields) if "sweep" in fields else {}
    is_path = "source" in fields and isinstance(fields["source"].value, str)
    if matches := is_path and expand_wildcard(fields["source"]):
        wildcard = given or printable(fields["source"].text(), 100)
        for match, source in matches.items():
            name = f"{given}/{match}" if given else match
            if source is None:
                yield Missing(name, printable(fields["source"].path().name.partition(":")[0], 100))
                continue
            made = _make(kind, node, fields | {"source": source}, sweep, name, game)
            for entrant in made:
                swept = (f"{key}={value}" for key, value in entrant.swept.items())
                series = ", ".join([wildcard, *swept])
                yield replace(entrant, wildcard=wildcard, match=match, series=series)
        return
    if "source" in fields and not stem:
        stem = read_source(fields["source"]).name
    for entrant in _make(kind, node, fields, sweep, given or stem, game):
        has_function = any(isinstance(v, PickledSource) for v in entrant.spec.settings().values())
        yield replace(entrant, is_named_by_function=has_function and bool(sweep or not given))


def _make(
    kind: type[AgentSpec],
    node: Node,
    fields: dict[str, Node],
    sweep: dict[str, list[Node]],
    name: str | None,
    game: Game[Any],
) -> Iterator[Entrant]:
    fixed = opened(fields, [*fields, *sweep])
    for values in itertools.product(*sweep.values()):
        chosen = nested(fields | dict(zip(sweep, values, strict=True)))
        written = build(kind, node, chosen)
        try:
            spec = written.for_game(game)
        except OptionError as error:
            raise chosen.get(error.key, node).error(str(error)) from None
        swept = {key: spell(spec.value_at(key)) for key in sweep}
        family = (name or spec.spelled(fixed)) if sweep else None
        if name is None:
            spelled = spec.spelled([*fixed, *sweep])
            yield Entrant(spelled, spec, str(spec), node.place, family, swept)
        else:
            full_name = "-".join([name, *swept.values()])
            yield Entrant(full_name, spec, full_name, node.place, family, swept)


def _read_name(node: Node) -> str:
    name = node.text("a name").strip()
    if len(name) > MAX_NAME or _UNSHOWABLE.search(name):
        raise node.error(f"a name must be one line of at most {MAX_NAME} printable characters.")
    return name


def _read_sweep(
    node: Node, kind: type[AgentSpec], fields: dict[str, Node]
) -> dict[str, list[Node]]:
    sweep = {key: values.items("values") for key, values in read_paths(node, kind).items()}
    if not sweep:
        raise node.error("the sweep is empty. Write, for example, {depth: [1, 2, 4]}.")
    fixed = fields | opened(fields, sweep)
    for key in sweep.keys() & fixed.keys():
        raise fixed[key].error(f'"{key}" is both set and swept. Keep one.')
    if (count := math.prod(map(len, sweep.values()))) > MAX_AGENTS:
        raise node.error(f"the sweep makes {count:,} agents. The limit is {MAX_AGENTS}.")
    return sweep
