"""The plain objects that a config becomes once it has been read and checked.

Nothing in them remains to be parsed. They are all that a tournament sees of its config.
"""

import contextlib
import itertools
import math
import os
from collections.abc import Container, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from fnmatch import fnmatchcase
from functools import cache, cached_property
from pathlib import Path
from typing import Any, Literal

from arena.agents.launch import AlwaysForfeits, StartError, for_each_in_threads, launch
from arena.config.sandboxing import SandboxRequest, sandboxed
from arena.core.agent import Agent, AgentSpec, ForfeitError
from arena.core.errors import InputError, Place
from arena.core.expectation import Expectation
from arena.core.game import Game
from arena.core.limits import Limits
from arena.core.messages import notify, shell_word
from arena.core.options import OptionError, option, spelling_in
from arena.core.secrets import Secrets
from arena.core.source import FileSource, Options, value_for_config
from arena.interchange.position_files import BookLine, OpeningBook
from arena.interchange.students import Cohort, Student
from arena.plugins.own_agents import likely_heuristic, takes_a_position
from arena.processes.sandbox import weakness
from arena.stats.estimate import Anchor
from arena.stats.sprt import Sprt

FormatName = Literal["round-robin", "gauntlet", "swiss", "knockout", "league"]

_FIXED_PAIRINGS = ("round-robin", "gauntlet")
"""The formats that make sense with any number of agents, since no result decides who meets."""

_notify_once = cache(notify)

EXTRA_PAIRS = 10
"""A tied match of a knockout plays on for at most this many pairs of games."""
DEFAULT_TUNING_PLIES = 4
MAX_TUNING_ROUNDS = 100
TUNED_DIGITS = 4
"""How finely `arena tune` rounds an option's value, in digits of the width of its range.

With 4, a range from 0 to 100 has steps of 0.01. Games cannot tell closer values apart.
"""
SMALLEST_AGENT = """\
    def choose(position, context):
        return context.rng.choice(position.legal_moves())"""
TUNE_EXAMPLE = "tune: {agent: mine, games: 20000, ranges: {weights.centre: [-10, 10]}}"


@dataclass(frozen=True)
class NamedSpec:
    """An agent's type and options, with its name and the place where the config describes it."""

    name: str
    spec: AgentSpec
    identity: str
    """The form of the agent's name from which the ids and random seeds of its games are computed.

    It is never stored, so it may hold a password or key that is hidden in `name`. For an agent
    named after its options, as in `minimax:depth=2`, it is the same however they were written.
    """
    place: Place
    family: str | None = None
    """The name shared by all the agents that one `sweep` makes, or None if there was no sweep.

    A sweep, such as `{depth: [1, 2, 4]}`, makes an agent for each of the listed values.
    """
    swept: dict[str, str] = field(default_factory=dict)
    """This agent's value for each option that its config entry varies with `sweep`.

    For example, `sweep: {depth: [1, 2]}` makes two agents, and the first has `{"depth": "1"}` here.
    """
    series: str | None = None
    """A label shared by agents that differ only in their file, so that they are charted together.

    It is the pattern that matched the files, such as `class/*/agent.py`, or that pattern's given
    name, followed by the values of any options that `sweep` varies.
    """
    is_named_by_function: bool = False
    """Whether the agent takes its name from a Python function.

    Such names may clash, as those of two lambdas do, and are then told apart by a number.
    """
    wildcard: str = ""
    """The pattern, such as `class/*/agent.py`, that matched the agent's file, or "" if none did.

    If the config gives the pattern's entry a name, this is that name instead.
    """
    match: str = ""
    """The part of the agent's path that a wildcard matched: `ann`, say, for `class/*/agent.py`."""
    home: Path | None = None
    """The folder that holds this student's work and nobody else's, if there is one."""
    private: tuple[Path, ...] = ()
    """The files and folders in the agent's entry that no student may see, such as the roster."""

    @property
    def from_wildcard(self) -> bool:
        """Whether the agent's file was found by a pattern, as a student's submission is."""
        return bool(self.wildcard)

    def is_submission(self, marked: Container[str]) -> bool:
        """Whether this is a student's work: a pattern found it, or it is among the `marked`."""
        return self.from_wildcard or self.name in marked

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
        """Return this agent with any password or key hidden in the names that are shown for it.

        A name can hold one if it was made from the agent's options.
        """
        if not (self.swept or self.name.startswith(f"{self.spec.name}:")):
            return self
        shown = ("name", "family", "swept", "series", "wildcard")
        return replace(self, **{key: secrets.hide(getattr(self, key)) for key in shown})

    def refusal(self, failure: ForfeitError) -> InputError:
        """Return the error that reports, at the agent's line in the config, why it cannot play."""
        return self.place.error(f"{self.name}: {failure.detail}")

    def refuse_if_in_doubt(self, game: Game[Any]) -> None:
        """Raise `InputError`, with what the user can do, if Arena cannot tell how to call it."""
        if not self.spec.doubt:
            return
        code = self.spec.value_at("source")
        source, as_heuristic = value_for_config(code, _as_typed), ""
        if isinstance(code, FileSource) and (name := likely_heuristic(code)):
            heuristic = source if code.attribute or name == "score" else f"{source}:{name}"
            if any(game.rules.board_shape()) and not takes_a_position(code, name):
                heuristic += ",board=array"
            as_heuristic = (
                f"If {name} is a heuristic, which scores a board and chooses no move, it needs a "
                "search to play it. Give the agent as:\n\n"
                f"    {shell_word(f'minimax:depth=4,heuristic={heuristic}')}\n\n"
            )
        raise self.place.error(
            f"{self.spec.doubt}\n{as_heuristic}"
            "To get the nearest way to call it, as a file to edit, run:\n\n"
            f"    arena adapt {shell_word(game_as_typed(game))} {shell_word(source)}\n\n"
            f"Or give it a function like this one, which plays at random:\n\n{SMALLEST_AGENT}"
        )

    @contextlib.contextmanager
    def launch(self, game: Game[Any], limits: Limits, or_forfeit: bool = False) -> Iterator[Agent]:
        """Start the agent with no clock, for the length of a `with` block outside a tournament.

        If it does not start, `InputError` is raised. With `or_forfeit`, the block instead gets an
        agent that forfeits whenever it is asked to move.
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


@dataclass(frozen=True)
class Retired:
    """An entry of a league's config whose agents play no more, though their games still count."""

    name: str
    """An agent's name, a pattern such as `net/step1*`, or the name of a sweep or a wildcard."""
    place: Place
    is_only_a_name: bool = False
    """Whether the entry gives nothing else, and so may retire an agent of another entry."""

    def covers(self, agent: str, family: str | None) -> bool:
        """Say whether this retires the agent with this name, which a sweep's `family` may hold."""
        is_named = self.name in (agent, family) or agent.startswith(f"{self.name}/")
        return is_named or fnmatchcase(agent, self.name)


def in_sandboxes(
    agents: Sequence[NamedSpec], marked: Container[str] = (), private: Iterable[Path] = ()
) -> list[NamedSpec]:
    """Return the agents, with its own files given to each that is to run in the sandbox.

    `marked` names those that can earn points. `private` lists further files that none may see.
    """
    requests = [
        SandboxRequest(each.spec, each.is_submission(marked), each.home, each.place.folder)
        for each in agents
    ]
    configs = [each.place.file for each in agents if each.place.file]
    hidden = [*private, *configs, *(path for each in agents for path in each.private)]
    specs = sandboxed(requests, hidden)
    return [replace(each, spec=spec) for each, spec in zip(agents, specs, strict=True)]


def with_conventions(
    agents: Sequence[NamedSpec], game: Game[Any], limits: Limits
) -> list[NamedSpec]:
    """Return the agents, each with the way to call it if it was not written for Arena.

    The programs are tried in parallel. One for which no way is found has a `doubt` in its spec.
    Every command comes here before it runs an agent's code, so the sandboxes are settled here too.
    """
    agents = in_sandboxes(agents)
    if any(each.spec.own_files for each in agents) and (warning := weakness()):
        _notify_once(f"Warning: {warning}")

    def settle(agent: NamedSpec) -> NamedSpec:
        return replace(agent, spec=agent.spec.with_convention(game, limits))

    # The agents of a sweep share a file. One of them is tried first, for the rest to find cached.
    firsts = {each.spec.settings().get("source"): each for each in agents if each.spec.needs_host}
    firsts.pop(None, None)
    found = {each.name: each for each in for_each_in_threads(settle, [*firsts.values()])}
    return [found.get(each.name) or settle(each) for each in agents]


def most_swiss_rounds(agents: int) -> int:
    """Return how many rounds so many agents can play with no two meeting twice."""
    return agents if agents % 2 else agents - 1  # With an odd number, each sits out one round.


def _as_typed(path: Path) -> str:
    """Return the path of a file as a user would type it in the current folder."""
    return str(path.relative_to(Path.cwd()) if path.is_relative_to(Path.cwd()) else path)


def game_as_typed(game: Game[Any]) -> str:
    """Return the argument that names a game on the command line, in the current folder."""
    source = game.settings().get("source")
    if isinstance(source, FileSource):
        return str(game).replace(str(source.file), _as_typed(source.file.path), 1)
    return str(game)


@dataclass(frozen=True)
class Openings:
    """Where games start: at the `listed` positions, in a `book`, or after `plies` random moves."""

    listed: tuple[BookLine, ...] = ()
    book: OpeningBook | None = None
    plies: int | None = None
    """How many random moves start each game, or how many moves of an opening book's line to play.
    """
    balanced: bool = False
    """Whether to keep only the openings that are drawn under best play."""
    place: Place = field(default_factory=Place)

    @property
    def are_given(self) -> bool:
        """Whether the config asks for games to start anywhere but the usual starting position."""
        return bool(self.listed or self.book or self.plies)


@dataclass(frozen=True, kw_only=True)
class SpendingLimit:
    """How much the agents of a run may spend in all, going by what they report."""

    tokens: int | None = option(None, "input and output tokens together", ge=1)
    cost: float | None = option(None, 'in the currency of the agents\' "price"', gt=0)

    def __post_init__(self) -> None:
        if self.tokens is None and self.cost is None:
            raise OptionError("tokens", 'give "tokens" or "cost", as in {tokens: 1000000}.')


@dataclass(frozen=True)
class TuningRange:
    """The values that one option may take while it is tuned.

    The optimiser sees every range as running from 0 to 1. A number on that scale is a *share*.
    """

    low: float
    high: float
    is_whole: bool
    start: float | None
    """The value that the option had before tuning, or None if the agent does not set it."""

    def at(self, share: float) -> float:
        """Return the option's value at the fraction `share`, from 0 to 1, of `low` to `high`."""
        width = self.high - self.low
        if self.is_whole:  # Each whole number gets an equal part of the scale, the two ends too.
            return int(min(self.low + share * (width + 1), self.high))
        value = round(self.low + share * width, TUNED_DIGITS - math.ceil(math.log10(width)))
        return min(max(value + 0.0, self.low), self.high)  # Adding 0.0 turns -0.0 into 0.0.

    @property
    def starting_share(self) -> float:
        """Where tuning starts in this range, as a fraction from 0 at `low` to 1 at `high`.

        That is at the value that the agent already has, or in the middle if it has none.
        """
        if self.start is None:
            return 0.5
        offset, width = self.start - self.low, self.high - self.low
        share = (offset + 0.5) / (width + 1) if self.is_whole else offset / width
        return min(max(share, 0), 1)


@dataclass(frozen=True)
class Tune:
    """The plan for `arena tune`: which options of an agent to optimise, and with how many games.

    A candidate is one set of values to try. In each round, each candidate plays the same number of
    pairs of games against each opponent.
    """

    agent: NamedSpec
    opponents: tuple[str, ...]
    ranges: Mapping[str, TuningRange]
    """The range of each option that is tuned, by its name, such as `depth` or `weights.centre`."""
    games: int
    confirmation_pairs: int
    """The number of pairs of games in the last match, which checks that tuning helped the agent."""
    project: Path
    """The folder that relative paths in the config start from."""
    out: Path | None = None
    """The folder to which the file that describes the tuned agent will be written."""

    @cached_property
    def rounds(self) -> int:
        """The number of rounds of tuning, each of which tries several sets of option values.

        A larger budget of games gives both more rounds and more games in each.
        """
        return max(1, min(round(math.sqrt(self._pairs_per_opponent) / 3), MAX_TUNING_ROUNDS))

    @cached_property
    def pairs(self) -> int:
        """How many pairs of games each trial set of option values plays per opponent and round.

        Results are noisy, so this is small enough for a round to try twice as many sets as the
        optimiser, CMA-ES, usually does.
        """
        usual_candidates = 4 + int(3 * math.log(len(self.ranges)))
        return max(1, self._pairs_per_opponent // self.rounds // (2 * usual_candidates))

    @property
    def candidates(self) -> int:
        """How many sets of option values are tried in each round of tuning."""
        return self._pairs_per_opponent // self.rounds // self.pairs

    @property
    def _pairs_per_opponent(self) -> int:
        return self.games // 2 // len(self.opponents)

    def values_at(self, shares: Sequence[float]) -> dict[str, float]:
        """Turn the optimiser's numbers, one from 0 to 1 for each tuned option, into option values.

        They are returned by name, such as `depth` or `weights.centre`.
        """
        ranges = self.ranges.items()
        return {path: each.at(share) for (path, each), share in zip(ranges, shares, strict=True)}

    def path_to(self, file: Path) -> str:
        """Return the path to write for one of the user's files, in the tuned agent's YAML file.

        A file inside the config's folder is given relative to the folder of that YAML file, so that
        the whole project can be moved.
        """
        if not (self.out and file.is_relative_to(self.project)):
            return str(file)
        real, out = file.parent.resolve() / file.name, self.out.resolve()
        if real.drive.lower() != out.drive.lower():  # No relative path leads to another drive.
            return str(file)
        return os.path.relpath(real, out).replace(os.sep, "/")

    def spec_with(self, values: Mapping[str, float]) -> AgentSpec:
        """Return the settings of the agent that is being tuned, with `values` in place of its own.

        Each key of `values` names an option, such as `depth`, or part of one: `weights.centre`.
        """
        spec = self.agent.spec
        options = spec.all_settings()
        for path, value in values.items():
            options = _with_value_at(options, path.split("."), value)
        return replace(spec, **options)


def _with_value_at(entries: Mapping[str, Any], keys: list[str], value: float) -> Options:
    key, *deeper_keys = keys
    key = spelling_in(entries, key)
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
    """How many pairs of games two agents play against each other: half of `games_per_pair`.

    The two games of a pair share an opening, with sides swapped. In a league, this is the number of
    pairs in all: half of `games`.
    """
    agents: tuple[NamedSpec, ...]
    challengers: frozenset[str]
    """In a gauntlet, the agents that each play all the rest but not one another. Otherwise empty.
    """
    openings: Openings
    limits: Limits
    expectations: tuple[Expectation, ...]
    text: str
    """The config's text as it was written, but with any passwords and keys hidden."""
    secrets: Secrets
    sprt: Sprt | None = None
    cohort: Cohort = field(default_factory=Cohort)
    """The students of the config's `submissions` and wildcards, with or without an agent."""
    tune: Tune | None = None
    is_tuning: bool = False
    """Whether `arena tune` is running this config. If not, its `tune` section is ignored."""
    pairing: FormatName = "round-robin"
    """Who plays whom, as the config's `format` says."""
    rounds: int = 1
    """The number of rounds, if the tournament is a Swiss. Other formats ignore it."""
    anchor: Anchor | None = None
    unrecognised: tuple[NamedSpec, ...] = ()
    """The submissions that Arena cannot tell how to call. They are not among `agents`."""
    concurrency: int | None = None
    """The most games that may wait for a remote agent at once, if the config says."""
    budget: SpendingLimit | None = None
    retired: tuple[Retired, ...] = ()
    """The entries of a league that play no more. Their agents are not among `agents`."""

    def with_conventions(self) -> "Config":
        """Return this config, with the way to call each agent that was not written for Arena.

        A submission for which no way is found is set aside in `unrecognised`, so that it is neither
        failed nor beaten. If the tournament cannot do without such an agent, raise `InputError`.
        """
        agents = with_conventions(self.agents, self.game, self.limits)
        playing = {each.name: each for each in agents if not each.spec.doubt}
        in_doubt = [each for each in agents if each.spec.doubt]
        has_a_point = len(playing) >= 2 or (self.marked and self.format in _FIXED_PAIRINGS)
        for each in in_doubt:
            is_anchor = self.anchor and self.anchor.agent == each.name
            if is_anchor or self.is_tuning or not (each.is_submission(self.marked) and has_a_point):
                each.refuse_if_in_doubt(self.game)
        tune = self.tune
        if tune and tune.agent.name in playing:
            tune = replace(tune, agent=playing[tune.agent.name])
        return replace(
            self,
            agents=tuple(playing.values()),
            unrecognised=tuple(in_doubt),
            tune=tune,
            rounds=min(self.rounds, max(most_swiss_rounds(len(playing)), 1)),
        )

    def for_tuning(self, out: Path | None) -> "Config":
        """Return this config as `arena tune` plays it, to optimise one agent's options.

        Its `tune` section decides the games, so its format and its checks on results are dropped.
        """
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

    @property
    def missing(self) -> tuple[Student, ...]:
        """The students who have no agent, as their work is missing or in doubt."""
        return self.cohort.without_agents

    @cached_property
    def marked(self) -> set[str]:
        """The names of the graded agents: those to which the config's `expect` offers points."""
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
