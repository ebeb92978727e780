"""What a config comes to once it has been read and checked.

These are plain objects that hold no unread text. They are all that a tournament sees of its config.
"""

import contextlib
import itertools
import math
import os
from collections.abc import Container, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path
from typing import Any, Literal, NamedTuple

from arena.agents.launch import AlwaysForfeits, StartError, launch
from arena.core.agent import Agent, AgentSpec, ForfeitError
from arena.core.errors import InputError, Place
from arena.core.expectation import Expectation
from arena.core.game import Game
from arena.core.limits import Limits
from arena.core.messages import notify
from arena.core.options import loosely, options_of
from arena.core.secrets import Secrets
from arena.core.source import Options
from arena.interchange.position_files import BookLine, OpeningBook
from arena.stats.estimate import Anchor
from arena.stats.sprt import Sprt

FormatName = Literal["round-robin", "gauntlet", "swiss", "knockout"]

EXTRA_PAIRS = 10
"""A tied match of a knockout plays on for at most this many pairs of games."""
DEFAULT_TUNING_PLIES = 4
MAX_TUNING_ROUNDS = 100
TUNED_DIGITS = 4
"""A tuned value is rounded to this many digits of its range's width. Games cannot tell more."""
TUNE_EXAMPLE = "tune: {agent: mine, games: 20000, ranges: {weights.centre: [-10, 10]}}"


@dataclass(frozen=True)
class NamedSpec:
    """An agent's spec, with the name that it plays under and the place where it was written."""

    name: str
    spec: AgentSpec
    identity: str
    """What stands for the name in game ids and seeds. It is never stored, so it keeps any secret
    that the name hides. For an agent named by its spec, it does not depend on the spelling."""
    place: Place
    family: str | None = None
    """The name that all the agents of one sweep share, or None if it comes from no sweep."""
    swept: dict[str, str] = field(default_factory=dict)
    """The value that a sweep gave this agent for each swept option."""
    series: str | None = None
    """The `wildcard` followed by any swept values. Agents of one series differ only in file."""
    is_named_by_function: bool = False
    """Whether the name is that of a function, and so may clash: every lambda has the same name."""
    wildcard: str = ""
    """The pattern that matched the agent's file, or the name given to that pattern."""
    match: str = ""
    """The part of the file's path that the pattern's wildcards matched."""

    @property
    def from_wildcard(self) -> bool:
        """Whether the agent's file was found by a pattern, as a student's submission is."""
        return bool(self.wildcard)

    def apart_from(self, taken: Container[str]) -> "NamedSpec":
        """Return this agent, with `-2`, `-3` and so on added to its name if that is `taken`."""
        endings = itertools.chain([""], (f"-{number}" for number in itertools.count(2)))
        ending = next(
            each
            for each in endings
            if self.name + each not in taken and self.identity + each not in taken
        )
        return replace(self, name=self.name + ending, identity=self.identity + ending)

    def hiding(self, secrets: Secrets) -> "NamedSpec":
        """Return this agent with no secret in its names. A name made of options may hold one."""
        if not (self.swept or self.name.startswith(f"{self.spec.name}:")):
            return self
        shown = ("name", "family", "swept", "series", "wildcard")
        return replace(self, **{key: secrets.hide(getattr(self, key)) for key in shown})

    def refusal(self, failure: ForfeitError) -> InputError:
        """Return the error that reports, at the agent's line in the config, why it cannot play."""
        return self.place.error(f"{self.name}: {failure.detail}")

    @contextlib.contextmanager
    def launch(self, game: Game[Any], limits: Limits, or_forfeit: bool = False) -> Iterator[Agent]:
        """Start the agent, with no clock, for use outside a tournament.

        One that does not start raises `InputError`, or with `or_forfeit` forfeits at every move.
        """
        try:
            agent = launch(self.spec.without_clock(), game, limits)
        except StartError as failure:
            if not or_forfeit:
                raise self.refusal(failure) from None
            agent = AlwaysForfeits(failure)
        with agent:
            if not or_forfeit:
                for warning in agent.warnings():
                    notify(f"Warning: {self.name} {warning}")
            yield agent


class MissingSubmission(NamedTuple):
    """A student's folder in which a wildcard found no file."""

    name: str
    wanted: str
    """The name of the file that the folder should have held."""

    def __str__(self) -> str:
        return f"{self.name} is missing: its folder has no {self.wanted}."


@dataclass(frozen=True)
class Openings:
    """Where games start: at the `listed` positions, in a `book`, or after `plies` random moves."""

    listed: tuple[BookLine, ...] = ()
    book: OpeningBook | None = None
    plies: int | None = None
    """How many random moves to make, or with a book, where to cut its lines short."""
    balanced: bool = False
    """Whether to keep only the openings that are drawn under best play."""
    place: Place = field(default_factory=Place)

    @property
    def are_given(self) -> bool:
        """Whether the config asks for any start other than the usual one."""
        return bool(self.listed or self.book or self.plies)


@dataclass(frozen=True)
class TuningRange:
    """The values that one option may take while it is tuned.

    The optimiser sees every range as running from 0 to 1. A number on that scale is a *share*.
    """

    low: float
    high: float
    is_whole: bool
    start: float | None
    """The agent's own value for the option, if it has one."""

    def at(self, share: float) -> float:
        """Return the value that lies `share` of the way from `low` to `high`."""
        width = self.high - self.low
        if self.is_whole:  # Each whole number gets an equal part of the scale, the two ends too.
            return int(min(self.low + share * (width + 1), self.high))
        value = round(self.low + share * width, TUNED_DIGITS - math.ceil(math.log10(width)))
        return min(max(value + 0.0, self.low), self.high)  # Adding 0.0 turns -0.0 into 0.0.

    @property
    def starting_share(self) -> float:
        """The share at which the agent's own value lies, or the middle if it has none."""
        if self.start is None:
            return 0.5
        offset, width = self.start - self.low, self.high - self.low
        share = (offset + 0.5) / (width + 1) if self.is_whole else offset / width
        return min(max(share, 0), 1)


@dataclass(frozen=True)
class Tune:
    """What `arena tune` varies, and how it spends its games.

    In each of the `rounds`, each of the `candidates` plays `pairs` of games with each opponent.
    """

    agent: NamedSpec
    opponents: tuple[str, ...]
    ranges: Mapping[str, TuningRange]
    """The range of each option that is varied, by its dotted path."""
    games: int
    confirmation_pairs: int
    """The pairs of games in the last match, which checks that the tuned agent is better."""
    project: Path
    """The folder that the config's paths start from."""
    out: Path | None = None
    """The folder that the tuned agent's file will be in."""

    @cached_property
    def rounds(self) -> int:
        """The number of rounds. More games buy both more rounds and more games in each."""
        return max(1, min(round(math.sqrt(self._pairs_per_opponent) / 3), MAX_TUNING_ROUNDS))

    @cached_property
    def pairs(self) -> int:
        """The pairs of games that one candidate plays against one opponent.

        Games are noisy, so this leaves room for twice the candidates that CMA-ES usually takes.
        """
        usual_candidates = 4 + int(3 * math.log(len(self.ranges)))
        return max(1, self._pairs_per_opponent // self.rounds // (2 * usual_candidates))

    @property
    def candidates(self) -> int:
        """How many sets of values are tried in each round."""
        return self._pairs_per_opponent // self.rounds // self.pairs

    @property
    def _pairs_per_opponent(self) -> int:
        return self.games // 2 // len(self.opponents)

    def values_at(self, shares: Sequence[float]) -> dict[str, float]:
        """Turn the optimiser's numbers, one from 0 to 1 for each range, into values by path."""
        ranges = self.ranges.items()
        return {path: each.at(share) for (path, each), share in zip(ranges, shares, strict=True)}

    def path_to(self, file: Path) -> str:
        """Return the path by which the tuned agent's file should name one of the user's files.

        A file inside the project is named relative to `out`, so that the project can be moved.
        """
        if not (self.out and file.is_relative_to(self.project)):
            return str(file)
        real, out = file.parent.resolve() / file.name, self.out.resolve()
        if real.drive.lower() != out.drive.lower():  # No relative path leads to another drive.
            return str(file)
        return os.path.relpath(real, out).replace(os.sep, "/")

    def spec_with(self, values: Mapping[str, float]) -> AgentSpec:
        """Return the agent's spec with `values`, given by dotted path, in place of its own."""
        spec = self.agent.spec
        options = {each.name: getattr(spec, each.name) for each in options_of(type(spec))}
        for path, value in values.items():
            options = _with_value_at(options, path.split("."), value)
        return replace(spec, **options)


def _with_value_at(entries: Mapping[str, Any], keys: list[str], value: float) -> Options:
    key, *deeper_keys = keys
    if key not in entries:
        key = next((each for each in entries if loosely(each) == loosely(key)), key)
    if not deeper_keys:
        return Options({**entries, key: value})
    inside = entries[key] if isinstance(entries.get(key), dict) else {}
    return Options({**entries, key: _with_value_at(inside, deeper_keys, value)})


@dataclass(frozen=True)
class Config:
    """A whole tournament, as its config describes it."""

    game: Game[Any]
    seed: int
    pairs: int
    """Half of `games_per_pair`. The two games of a pair share an opening, with sides swapped."""
    agents: tuple[NamedSpec, ...]
    challengers: frozenset[str]
    """The agents that run a gauntlet. It is empty in any other format."""
    openings: Openings
    limits: Limits
    expectations: tuple[Expectation, ...]
    text: str
    """The config as it was written, but without its secrets."""
    secrets: Secrets
    sprt: Sprt | None = None
    missing: tuple[MissingSubmission, ...] = ()
    tune: Tune | None = None
    is_tuning: bool = False
    """Whether `arena tune` is running this config. `arena run` ignores `tune`."""
    pairing: FormatName = "round-robin"
    """The value of the key `format`."""
    rounds: int = 1
    """The number of rounds that a Swiss would have."""
    anchor: Anchor | None = None

    def for_tuning(self, out: Path | None) -> "Config":
        """Return the config that `arena tune` plays: `tune` replaces `format` and `expect`."""
        tune = self.tune
        if not tune:
            raise InputError(f'The config has no "tune". Add one, such as "{TUNE_EXAMPLE}".')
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
        """The names of the agents that can earn points."""
        return {each.agent for each in self.expectations if each.points is not None}

    @property
    def format(self) -> str:
        """The name of the format that is played: `tune`, `sprt`, or else the config's `format`."""
        if self.is_tuning:
            return "tune"
        return "sprt" if self.sprt else self.pairing

    @property
    def most_openings(self) -> int:
        """The most openings that one match can use. A knockout needs spare ones to break ties."""
        return self.pairs + EXTRA_PAIRS if self.pairing == "knockout" else self.pairs
