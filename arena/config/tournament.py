"""Reading a whole tournament."""

import os
from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import Any

from arena.config.adjudication import check_scales
from arena.config.agents import Entrant, Missing, read_field, read_one_agent
from arena.config.expectations import read_expectations
from arena.config.formats import (
    EXTRA_PAIRS,
    FormatName,
    possible_meetings,
    read_anchor,
    read_challengers,
    read_rounds,
)
from arena.config.games import read_game
from arena.config.node import Node, from_python
from arena.config.openings import Openings, read_openings
from arena.config.tuning import EXAMPLE, Tune, read_tune
from arena.config.values import build
from arena.config.yaml_tree import read_yaml, write_yaml
from arena.core.adjudication import Adjudication
from arena.core.errors import InputError
from arena.core.expectation import Expectation
from arena.core.game import Game
from arena.core.limits import Clock, Limits
from arena.core.options import REQUIRED, OptionError, option, options_of
from arena.core.secrets import Secrets
from arena.core.source import Place
from arena.stats.estimate import Anchor
from arena.stats.sprt import Sprt

MAX_GAMES = 100_000_000
DEFAULT_GAMES = 100
DEFAULT_SPRT_GAMES = 20_000
DEFAULT_TUNING_PLIES = 4


@dataclass(frozen=True, kw_only=True)
class _Keys:
    """The top level of a file. A key whose default is None may be left empty, or commented out."""

    game: Node = option(REQUIRED, 'a tournament needs "game" and "agents"')
    agents: Node = option(REQUIRED, 'a tournament needs "game" and "agents"')
    seed: int = option(0, "where all chance comes from")
    games_per_pair: int = option(0, "an even number; the default depends on sprt", ge=1)
    format: FormatName = option("round-robin", "who plays whom")
    challengers: Node | None = option(None, "the agents that run a gauntlet")
    rounds: Node | None = option(None, "how many a Swiss has")
    anchor: Node | None = option(None, "one agent and its rating, in place of a mean of 0")
    openings: Node | None = option(None, "where the games start")
    time: Clock | None = option(None, "the time control")
    adjudicate: Adjudication | None = option(None, "when the agents' scores end a game")
    move_limit: int | None = option(None, "the plies after which a game is stopped", ge=1)
    limits: Limits | None = option(None, "the limits on agents")
    expect: Node | None = option(None, "what must be true of the results")
    sprt: Sprt | None = option(None, "a test that stops the run once it has an answer")
    tune: Node | None = option(None, "what `arena tune` varies")

    def __post_init__(self) -> None:
        if (games := self.games_per_pair) % 2:
            message = f"{games} is odd, but the agents take turns to go first. Use {games + 1}."
            raise OptionError("games_per_pair", message)
        if self.format == "gauntlet" and not self.challengers:
            raise OptionError("format", 'a gauntlet needs "challengers", a list of names.')
        if self.format != "gauntlet" and self.challengers:
            message = 'challengers belong to a gauntlet. Add "format: gauntlet".'
            raise OptionError("challengers", message)
        if self.format != "swiss" and self.rounds:
            message = 'rounds belong to "format: swiss". For more games, raise "games_per_pair".'
            raise OptionError("rounds", message)
        if self.sprt and self.format in ("swiss", "knockout"):
            message = f'an SPRT is one match, and not a {self.format}. Remove "sprt" or "format".'
            raise OptionError("sprt", message)


@dataclass(frozen=True)
class Config:
    game: Game[Any]
    seed: int
    pairs: int
    """Half of `games_per_pair`."""
    entrants: tuple[Entrant, ...]
    challengers: frozenset[str]
    openings: Openings
    limits: Limits
    expectations: tuple[Expectation, ...]
    text: str
    """As it was written, but without its secrets."""
    secrets: Secrets
    sprt: Sprt | None = None
    missing: tuple[Missing, ...] = ()
    tune: Tune | None = None
    is_tuning: bool = False
    pairing: FormatName = "round-robin"
    rounds: int = 1
    anchor: Anchor | None = None

    def for_tuning(self, out: Path | None) -> "Config":
        """The same agents and limits, with `tune` in place of the format and the expectations."""
        if not (tune := self.tune):
            raise InputError(f'The config has no "tune". Add one, such as "{EXAMPLE}".')
        openings = self.openings
        if not openings.are_given:
            openings = replace(openings, plies=DEFAULT_TUNING_PLIES)
        return replace(
            self,
            is_tuning=True,
            tune=replace(tune, out=out),
            pairs=tune.confirmation_pairs + max(tune.rounds * tune.pairs, tune.confirmation_pairs),
            openings=openings,
            challengers=frozenset(),
            expectations=(),
            sprt=None,
            pairing="round-robin",
            anchor=None,
        )

    @cached_property
    def marked(self) -> set[str]:
        """The agents that can earn points."""
        return {each.agent for each in self.expectations if each.points is not None}

    @property
    def format(self) -> str:
        if self.is_tuning:
            return "tune"
        return "sprt" if self.sprt else self.pairing

    @property
    def most_openings(self) -> int:
        """That are of use. A tied match of a knockout plays on from fresh ones."""
        return self.pairs + EXTRA_PAIRS * (self.pairing == "knockout")


def read_config(
    source: str | os.PathLike[str] | Mapping[str, Any], overrides: Mapping[str, Node]
) -> Config:
    """Read a file or a dict. `overrides` replace its top-level keys."""
    if isinstance(source, str | os.PathLike):
        root, text = read_yaml(Path(os.path.expanduser(source)))
    else:
        root = from_python(source, Place(path="config"))
        text = write_yaml(root)
    keys, fields = _read_keys(root, overrides)
    game = read_game(keys.game)
    entrants, missing = read_field(keys.agents.items("agents"), game)
    if len(entrants) < 2:
        raise keys.agents.error("there is only one agent. Add another for it to play.")
    return _assemble(keys, fields, game, entrants, text, tuple(missing))


def read_match(game_node: Node, agent_nodes: list[Node], fields: Mapping[str, Node]) -> Config:
    """The tournament of just two agents, which may be twins."""
    game = read_game(game_node)
    one, other = (read_one_agent(node, game) for node in agent_nodes)
    other = other.apart_from({one.name, one.identity})
    root = Node({"game": game_node, "agents": Node(agent_nodes, Place()), **fields}, Place())
    return _assemble(*_read_keys(root, {}), game, [one, other], write_yaml(root))


def _read_keys(root: Node, overrides: Mapping[str, Node]) -> tuple[_Keys, dict[str, Node]]:
    optional = {each.name: each.default is None for each in options_of(_Keys)}
    written = root.fields(optional) | dict(overrides)
    fields = {key: node for key, node in written.items() if not (node.is_null and optional[key])}
    return build(_Keys, root, fields), fields


def _assemble(
    keys: _Keys,
    fields: Mapping[str, Node],
    game: Game[Any],
    entrants: list[Entrant],
    text: str,
    missing: tuple[Missing, ...] = (),
) -> Config:
    secrets = Secrets(spec.settings() for spec in (game, *(each.spec for each in entrants)))
    entrants = [each.hiding(secrets) for each in entrants]
    names, absent = [each.name for each in entrants], [each.name for each in missing]
    challengers = read_challengers(keys.challengers, names) if keys.challengers else frozenset()
    if keys.sprt and len(names) != 2:
        raise fields["sprt"].error(
            f"an SPRT tests one agent against one other, but there are {len(names)}. "
            'Keep two, or remove "sprt".'
        )
    meetings = possible_meetings(names, frozenset() if keys.sprt else challengers)
    rounds = read_rounds(keys.rounds, len(names))
    matches = {"swiss": rounds * (len(names) // 2), "knockout": len(names) - 1}
    played = matches.get(keys.format, len(meetings))
    all_meet = played == len(meetings)
    if (games := keys.games_per_pair * played) > MAX_GAMES:
        message = f"that makes {games:,} games. The limit is {MAX_GAMES:,}."
        raise fields["games_per_pair"].error(message)
    if keys.adjudicate:
        check_scales(keys.adjudicate, entrants, game, fields["adjudicate"])
    limits = (keys.limits or Limits()).timed_by(keys.time)
    return Config(
        game=game,
        seed=keys.seed,
        pairs=(keys.games_per_pair or (DEFAULT_SPRT_GAMES if keys.sprt else DEFAULT_GAMES)) // 2,
        entrants=tuple(entrants),
        challengers=challengers,
        openings=read_openings(keys.openings, game) if keys.openings else Openings(),
        limits=replace(limits, move_limit=keys.move_limit, adjudication=keys.adjudicate),
        expectations=(
            read_expectations(keys.expect, names, meetings, absent, all_meet) if keys.expect else ()
        ),
        text=secrets.hide_in_config(text),
        secrets=secrets,
        sprt=keys.sprt,
        missing=missing,
        pairing=keys.format,
        rounds=rounds,
        anchor=read_anchor(keys.anchor, names) if keys.anchor else None,
        tune=read_tune(keys.tune, entrants, game) if keys.tune else None,
    )
