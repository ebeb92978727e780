"""Which games a tournament consists of, and the id and random seeds of each.

A game's seeds come from the run's seed, both names, the seats, the opening and the repeat. Its id
comes from those, the rules, both definitions and the limits. Nothing depends on who plays it or
when, so "play the ids that the store lacks" is all there is to resuming or changing a run.
"""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

from arena.agents.startup import for_each_in_threads, try_to_start
from arena.config.agents import Entrant
from arena.config.tournament import Config
from arena.core.agent import AgentSpec, ForfeitError
from arena.core.dependency import Use
from arena.core.digest import digest
from arena.core.options import Spec, options_of
from arena.core.rules import Preparation
from arena.core.secrets import Secrets
from arena.core.source import Command, Options, PickledSource, written
from arena.core.version import VERSION
from arena.plugins.vetting import check_game
from arena.store.plan import Pairing, Plan, StoredSpec
from arena.tournament.inspections import inspection_names
from arena.tournament.openings import choose_openings
from arena.tournament.work import THE_GAME, Batch, Setup, Variant


class Owner(NamedTuple):
    """A user's agent or game, which may use files and programs that its definition lacks."""

    key: int
    """The digest that stands for this version of the agent or game in the store."""
    folder: Path


class Schedule:
    """Turns a config into a plan, and a format's requests into pairings and batches of games."""

    def __init__(
        self,
        config: Config,
        unloadable: Mapping[str, ForfeitError],
        agent_warnings: Sequence[str] = (),
        lent: Mapping[str, Preparation] = {},
        out: Path | None = None,
    ) -> None:
        self.unloadable = unloadable
        self.config = config
        self._entrants = {entrant.name: entrant for entrant in config.entrants}
        self.definitions = {e.name: digest(e.spec.definition()) for e in config.entrants}
        """A digest of each agent's definition, by its name."""
        # Forfeits for not loading are played again once it loads, even if the cause lay elsewhere.
        for name in unloadable:
            self.definitions[name] = digest(self.definitions[name], "unloadable")
        self._variants: dict[str, Variant] = {}
        self._rules = digest(config.game.definition())
        openings, left_out = choose_openings(config)
        if config.is_tuning and len(openings) < 2:
            raise config.openings.place.error(
                "there is only one opening, but tuning keeps some fresh to confirm its result. "
                "Give more, such as {plies: 4}."
            )
        self.owners = {
            each.name: Owner(
                digest(self._rules, each.identity, self.definitions[each.name]), folder
            )
            for each in config.entrants
            if (folder := each.spec.folder)
        }
        """The users' agents by name, and a user's game under `THE_GAME`."""
        if folder := config.game.folder:
            self.owners[THE_GAME] = Owner(self._rules, folder)
        agents = {entrant.name: entrant.spec for entrant in config.entrants}
        self.setup = Setup(config.game, agents, openings, config.limits, lent)
        warnings = (*_warnings(config, unloadable), *left_out, *agent_warnings)
        self.plan = Plan(
            game=config.secrets.hide(str(config.game)),
            game_spec=_as_mapping(config.game, "name", config.secrets),
            rules=self._rules,
            seed=config.seed,
            participants=tuple(map(self.participant, self._entrants)),
            pairings=(),
            openings=tuple(opening.key for opening in openings),
            pairs=config.pairs,
            expectations=config.expectations,
            warnings=config.secrets.hide(warnings),
            config=config.text,
            version=VERSION,
            sprt=config.sprt,
            missing=tuple(each.name for each in config.missing),
            unloadable=tuple(unloadable),
            inspections=inspection_names(config, self.definitions),
            limits=config.limits,
            anchor=config.anchor,
        )

    def enter(self, name: str, base: str, spec: AgentSpec) -> None:
        """Add an agent that differs from the config's agent `base` in options that name no file."""
        original = self._entrants[base]
        self._entrants[name] = Entrant(name, spec, name, original.place)
        self.definitions[name] = digest(spec.definition())
        options = {each.name: getattr(spec, each.name) for each in options_of(type(spec))}
        # Values are compared as text, since a user's code may tell 3 from 3.0.
        changes = {k: v for k, v in options.items() if repr(v) != repr(getattr(original.spec, k))}
        self._variants[name] = Variant(base, changes)

    def unused_name(self, wanted: str) -> str:
        """Return `wanted`, with a suffix if an agent of the config already has that name."""
        is_taken = any(wanted in (each.name, each.identity) for each in self.config.entrants)
        return self.unused_name(f"{wanted}-again") if is_taken else wanted

    def owners_in(self, names: Iterable[str]) -> list[Owner]:
        """Return the users' code that a game among these agents depends on, the rules included."""
        bases = [self._variants[name].base if name in self._variants else name for name in names]
        return [self.owners[name] for name in (THE_GAME, *bases) if name in self.owners]

    def pairing(self, one: str, other: str, *terms: Any) -> Pairing:
        """Return the pairing of two agents. `terms` are its fields from `round` on."""
        matchups = self._matchup(one, other), self._matchup(other, one)
        pairing = Pairing(one, other, matchups, *terms)
        if one in self.unloadable and other in self.unloadable:
            return replace(pairing, pairs=0)  # Neither could earn a win.
        return pairing

    def batch(self, pairing: Pairing, numbers: range) -> Batch:
        """Return what a worker needs to play the games of a pairing that have these numbers."""
        streams = self._stream(*pairing.names), self._stream(*pairing.names[::-1])
        variants = {name: self._variants[name] for name in pairing.names if name in self._variants}
        return Batch(pairing, streams, numbers, variants)

    def _stream(self, first: str, second: str) -> int:
        """Return the number from which the seeds of one seating's games are derived.

        Every marked agent gets the same seeds, so that identical submissions score alike.
        """
        marked, entrants = self.config.marked, self._entrants
        names = (None if name in marked else entrants[name].identity for name in (first, second))
        return digest(self.config.seed, *names)

    def _matchup(self, first: str, second: str) -> int:
        """Return a digest of all that decides one seating's games, but for opening and repeat."""
        specs = [self._entrants[name].spec for name in (first, second)]
        is_outside = any(spec.is_outside for spec in specs)
        one, other = (self.config.limits.timed_by(s.time).definition(is_outside) for s in specs)
        limits = one if one == other else [one, other]
        marked = [
            self._entrants[name].identity for name in (first, second) if name in self.config.marked
        ]
        definitions = self.definitions[first], self.definitions[second]
        return digest(self._stream(first, second), self._rules, limits, *definitions, *marked)

    def participant(self, name: str) -> StoredSpec:
        """Return what the stored plan keeps of the agent with this name."""
        entrant = self._entrants[name]
        spec = entrant.spec
        is_challenger = name in self.config.challengers
        found = StoredSpec(
            name,
            self.config.secrets.hide(str(spec)),
            spec.fixed_depth,
            is_challenger,
            entrant.family,
            entrant.swept,
            entrant.series,
        )
        found = replace(found, clock=self.setup.clock_of(spec))
        if not spec.is_outside or any(
            isinstance(v, PickledSource) for v in spec.settings().values()
        ):
            return found
        return replace(
            found,
            written=_as_mapping(spec, "type", self.config.secrets),
            folder=str(entrant.place.folder),
            definition=digest(spec.definition()),
        )


class Tried(NamedTuple):
    """What was learnt by starting each user's agent of a config once, by the agents' names."""

    unloadable: dict[str, ForfeitError]
    warnings: list[str]
    lent: dict[str, Preparation]
    uses: dict[str, tuple[Use, ...]]


def try_agents(config: Config) -> Tried:
    """Start each user's agent once, to learn whether it loads.

    Only an agent from a wildcard may fail to start. For any other, that is bad input.
    """
    check_game(config.game, config.limits)
    outside = [e for e in (*config.entrants, *_a_candidate(config)) if e.spec.is_outside]
    if not outside:
        return Tried({}, [], {}, {})
    # Agents that differ only in their depth start alike.
    kinds = [repr(e.spec.at_depth(1) or (e.name, e.spec)) for e in outside]
    specs = {kind: entrant.spec for kind, entrant in zip(kinds, outside, strict=True)}
    attempt = partial(try_to_start, game=config.game, limits=config.limits)
    trials = dict(zip(specs, for_each_in_threads(attempt, [*specs.values()]), strict=True))
    unloadable, warnings, lent, uses = Tried({}, [], {}, {})
    for entrant, kind in zip(outside, kinds, strict=True):
        failure, said, preparation, used = trials[kind]
        uses.setdefault(entrant.name, used)
        if preparation and entrant in config.entrants:
            lent[entrant.name] = preparation
        if failure:
            if not entrant.from_wildcard:
                raise entrant.refusal(failure)
            unloadable[entrant.name] = failure
        warnings += [f"{entrant.name} {warning}" for warning in said]
    return Tried(unloadable, list(dict.fromkeys(warnings)), lent, uses)


def _a_candidate(config: Config) -> Iterator[Entrant]:
    """Yield a candidate of any tuning. Starting it shows whether its code takes those options."""
    if config.is_tuning and (tune := config.tune):
        spec = tune.spec_with(tune.values_at([0.5] * len(tune.ranges))).for_game(config.game)
        yield replace(tune.agent, spec=spec, wildcard="")


def _as_mapping(spec: Spec, kind_key: str, secrets: Secrets) -> dict[str, Any]:
    """Return a spec as a config would give it, with a variable's name in place of each secret."""
    mapping: dict[str, Any] = {kind_key: spec.name}
    for key, value in spec.settings().items():
        is_passed_on = isinstance(value, Options | Command)
        mapping[key] = secrets.hide(written(value)) if is_passed_on else written(value)
    return mapping


def _warnings(config: Config, unloadable: Mapping[str, ForfeitError]) -> Iterator[str]:
    yield from map(str, config.missing)
    if config.tune and not config.is_tuning:
        yield 'This plays the agents as they are written. To do what "tune" asks, use `arena tune`.'
    for name, failure in unloadable.items():
        yield f"{name} forfeits all its games: {failure.detail}"
    if len(unloadable) > 1:
        yield "Where two agents that do not load meet, no game is played and neither wins."
