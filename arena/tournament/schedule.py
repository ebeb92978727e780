"""Which games a tournament consists of, and the id and random seeds of each.

A game's seeds come from the run's seed, the agents' names, who moves first, the opening, and how
often that opening has come round before. Its id comes from those, the rules, both agents' code and
options, and the limits. Nothing depends on which worker plays it or when, so "play the ids that the
store lacks" is all there is to resuming or changing a run.
"""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

from arena.agents.launch import for_each_in_threads, trial_start
from arena.config.validated import Config, NamedSpec
from arena.core.agent import AgentSpec, ForfeitError, SpecChanges
from arena.core.dependency import Use
from arena.core.digest import digest
from arena.core.errors import quote
from arena.core.messages import listed, notify
from arena.core.options import Spec
from arena.core.rules import Preparation
from arena.core.secrets import Secrets
from arena.core.source import Command, Options, value_for_config
from arena.core.version import VERSION
from arena.plugins.validate_game import game_warnings
from arena.store.plan import LeagueTerms, Pairing, Plan, StoredSpec
from arena.tournament.batch import THE_GAME, Batch, Setup
from arena.tournament.league_history import LeagueHistory
from arena.tournament.openings import choose_openings


class CodeOwner(NamedTuple):
    """A user's agent or game, for which Arena records the files and programs that it uses.

    They may include some that the config does not name.
    """

    key: int
    """The digest that stands for this version of the agent or game in the store."""
    folder: Path


class Schedule:
    """Makes a run's plan from a config, and sets up the matches that each round calls for."""

    def __init__(
        self,
        config: Config,
        unloadable: Mapping[str, ForfeitError],
        agent_warnings: Sequence[str] = (),
        compiled: Mapping[str, Preparation] = {},
        earlier: Plan | None = None,
    ) -> None:
        """Plan a config's run, in a folder whose latest run had the plan `earlier`.

        The other arguments are what `try_agents` learnt of the config's agents.
        """
        self.unloadable = unloadable
        self.config = config
        self._agents = {agent.name: agent for agent in config.agents}
        self.definitions = {e.name: digest(e.spec.definition()) for e in config.agents}
        """By agent, a hash of all that defines how it plays, such as its code and options."""
        # Forfeits for not loading are played again once it loads, even if the cause lay elsewhere.
        for name in unloadable:
            self.definitions[name] = digest(self.definitions[name], "unloadable")
        self._variants: dict[str, SpecChanges] = {}
        """The agents that a tuning has added, by name, each as changes to a config's agent."""
        self._rules = digest(config.game.definition())
        loadable = {k: v for k, v in self.definitions.items() if k not in unloadable}
        league = LeagueHistory(config, earlier, loadable) if config.format == "league" else None
        self.league = league
        """What a league takes over from its earlier runs, or None in any other format."""
        openings, left_out = choose_openings(config, league.spare_openings if league else 0)
        if config.is_tuning and len(openings) < 2:
            raise config.openings.place.error(
                "there is only one opening, but tuning keeps some fresh to confirm its result. "
                "Give more, such as {plies: 4}."
            )
        self.owners = {
            each.name: CodeOwner(
                digest(self._rules, each.identity, self.definitions[each.name]), folder
            )
            for each in config.agents
            if (folder := each.spec.folder)
        }
        """By name, the users' agents whose files are tracked. A user's game is under `THE_GAME`."""
        if folder := config.game.folder:
            self.owners[THE_GAME] = CodeOwner(self._rules, folder)
        agents = {agent.name: agent.spec for agent in config.agents}
        self.setup = Setup(config.game, agents, openings, config.limits, compiled)
        warnings = (*_warnings(config, unloadable), *left_out, *agent_warnings)
        self.plan = Plan(
            game=config.secrets.hide(str(config.game)),
            game_spec=_as_mapping(config.game, "name", config.secrets),
            rules=self._rules,
            seed=config.seed,
            participants=tuple(map(self.stored_spec, self._agents)),
            pairings=(),
            openings=tuple(opening.key for opening in openings),
            pairs=config.pairs,
            expectations=config.expectations,
            warnings=config.secrets.hide(warnings),
            config=config.text,
            version=VERSION,
            sprt=config.sprt,
            missing=tuple(each.name for each in config.missing if not each.is_in_doubt),
            unloadable=tuple(unloadable),
            unrecognised={e.name: config.secrets.hide(e.spec.doubt) for e in config.unrecognised}
            | {each.name: each.problem for each in config.missing if each.is_in_doubt},
            inspections=_inspection_names(config, self.definitions),
            limits=config.limits,
            anchor=config.anchor,
            students={each.name: each for each in config.cohort.students},
            gradebook=config.cohort.gradebook,
            league_logs=earlier.league_logs if earlier else {},
        )
        if league:
            self.plan = _with_league(self.plan, league)

    def can_play(self, pairing: Pairing) -> bool:
        """Say whether these games can be played, as they cannot once either agent is retired."""
        return all(name in self._agents for name in pairing.names)

    def enter(self, name: str, base: str, spec: AgentSpec) -> None:
        """Add an agent that is the config's agent `base` with some options changed, as tuning does.

        The changed options must not name any file.
        """
        original = self._agents[base]
        self._agents[name] = NamedSpec(name, spec, name, original.place)
        self.definitions[name] = digest(spec.definition())
        options = spec.all_settings()
        # Values are compared as text, since a user's code may tell 3 from 3.0.
        changes = {k: v for k, v in options.items() if repr(v) != repr(getattr(original.spec, k))}
        self._variants[name] = SpecChanges(base, changes)

    def unused_name(self, wanted: str) -> str:
        """Return `wanted`, with a suffix if an agent of the config already has that name."""
        is_taken = any(wanted in (each.name, each.identity) for each in self.config.agents)
        return self.unused_name(f"{wanted}-again") if is_taken else wanted

    def owners_in(self, names: Iterable[str]) -> list[CodeOwner]:
        """Return the users' code that a game among these agents depends on, the rules included."""
        bases = [self._variants[name].base if name in self._variants else name for name in names]
        return [self.owners[name] for name in (THE_GAME, *bases) if name in self.owners]

    def pairing(self, one: str, other: str, *terms: Any) -> Pairing:
        """Return the `Pairing` that schedules games between two agents.

        `terms` are its optional fields, in order: `round`, `first_pair`, `pairs` and `is_trial`.
        """
        matchups = self._matchup(one, other), self._matchup(other, one)
        pairing = Pairing(one, other, matchups, *terms)
        if one in self.unloadable and other in self.unloadable:
            return replace(pairing, pairs=0)  # Neither could earn a win.
        return pairing

    def batch(self, pairing: Pairing, numbers: range) -> Batch:
        """Return what a worker needs to play the games with these numbers between two agents."""
        streams = self._stream(*pairing.names), self._stream(*pairing.names[::-1])
        variants = {name: self._variants[name] for name in pairing.names if name in self._variants}
        return Batch(pairing, streams, numbers, variants)

    def _stream(self, first: str, second: str) -> int:
        """Return the number that seeds are made from when these agents play in this order.

        Every agent that is being graded gets the same seeds, so that identical submissions score
        alike.
        """
        marked, agents = self.config.marked, self._agents
        names = (None if name in marked else agents[name].identity for name in (first, second))
        return digest(self.config.seed, *names)

    def _matchup(self, first: str, second: str) -> int:
        """Return a hash of all that decides the games in which these agents play in this order.

        It leaves out only the opening, and how often that opening has come round before.
        """
        specs = [self._agents[name].spec for name in (first, second)]
        is_user_code = any(spec.is_user_code for spec in specs)
        one, other = (self.config.limits.timed_by(s.time).definition(is_user_code) for s in specs)
        limits = one if one == other else [one, other]
        marked = [
            self._agents[name].identity for name in (first, second) if name in self.config.marked
        ]
        definitions = self.definitions[first], self.definitions[second]
        return digest(self._stream(first, second), self._rules, limits, *definitions, *marked)

    def stored_spec(self, name: str) -> StoredSpec:
        """Return what the stored plan keeps of the agent with this name."""
        agent = self._agents[name]
        spec = agent.spec
        stored = StoredSpec(
            name=name,
            spec=self.config.secrets.hide(str(spec)),
            depth=spec.fixed_depth,
            challenger=name in self.config.challengers,
            family=agent.family,
            swept=agent.swept,
            series=agent.series,
            clock=self.setup.clock_of(spec),
            convention=self.config.secrets.hide(spec.convention_in_words),
        )
        # A function that was passed from Python has no file from which to load it again.
        if not spec.is_user_code or spec.is_given_as_object:
            return stored
        return replace(
            stored,
            written=_as_mapping(spec, "type", self.config.secrets),
            folder=str(agent.place.folder),
            definition=digest(spec.written_definition()),
            own_files=spec.own_files.to_data() if spec.own_files else None,
        )


def _with_league(plan: Plan, league: LeagueHistory) -> Plan:
    """Return the plan with a league's log and its retired agents."""
    if league.just_left:
        notify(
            f"No longer in the league, so their games do not count: {listed(league.just_left)}. To "
            f'count them, add an entry such as {{name: "{league.just_left[0]}", retired: true}}.'
        )
    specs = {each.name: each for each in plan.participants}
    anchor, warnings = plan.anchor, [*plan.warnings, *league.warnings()]
    if anchor and anchor.agent not in specs | league.retired:
        warnings.append(f"The anchor, {anchor.agent}, has played no game, so Elo averages 0.")
        anchor = None
    return replace(
        plan,
        participants=(*plan.participants, *league.retired.values()),
        anchor=anchor,
        warnings=tuple(warnings),
        league=LeagueTerms(2 * plan.pairs, tuple(league.retired)),
        league_logs=plan.league_logs | {league.key: league.log_with(specs)},
    )


class StartedAgents(NamedTuple):
    """What was learnt by starting each user's agent once, such as which of them fail to load."""

    unloadable: dict[str, ForfeitError]
    warnings: list[str]
    compiled: dict[str, Preparation]
    uses: dict[str, tuple[Use, ...]]


def try_agents(config: Config) -> StartedAgents:
    """Start each user's agent once, and return what that showed, such as which fail to load.

    A failure is tolerated only in an agent whose file was matched by a wildcard, such as one of
    many submissions. For any other, raise `InputError`.
    """
    warnings = game_warnings(config.game, config.limits)
    users_agents = [e for e in (*config.agents, *_a_candidate(config)) if e.spec.is_user_code]
    if not users_agents:
        return StartedAgents({}, warnings, {}, {})
    # Agents that differ only in their depth start alike.
    kinds = [
        repr((e.spec.at_depth(1) or (e.name, e.spec), bool(e.spec.own_files))) for e in users_agents
    ]
    specs = {kind: agent.spec for kind, agent in zip(kinds, users_agents, strict=True)}
    attempt = partial(trial_start, game=config.game, limits=config.limits)
    trials = dict(zip(specs, for_each_in_threads(attempt, [*specs.values()]), strict=True))
    unloadable, _, compiled, uses = StartedAgents({}, [], {}, {})
    for agent, kind in zip(users_agents, kinds, strict=True):
        failure, said, preparation, used = trials[kind]
        uses.setdefault(agent.name, used)
        if preparation and agent in config.agents:
            compiled[agent.name] = preparation
        if failure:
            if not agent.from_wildcard:
                raise agent.refusal(failure)
            unloadable[agent.name] = failure
        warnings += [f"{agent.name} {warning}" for warning in said]
    return StartedAgents(unloadable, list(dict.fromkeys(warnings)), compiled, uses)


def _a_candidate(config: Config) -> Iterator[NamedSpec]:
    """If the run tunes an agent, yield it with each tuned option in the middle of its range.

    Starting it shows whether the agent's code accepts those options.
    """
    if config.is_tuning and (tune := config.tune):
        spec = tune.spec_with(tune.values_at([0.5] * len(tune.ranges))).for_game(config.game)
        yield replace(tune.agent, spec=spec, wildcard="")


def _as_mapping(spec: Spec, kind_key: str, secrets: Secrets) -> dict[str, Any]:
    """Return an agent's or a game's settings as a config would give them.

    Each API key or password is replaced by the name of a variable.
    """
    mapping: dict[str, Any] = {kind_key: spec.name}
    for key, value in spec.settings().items():
        mapping[key] = value_for_config(value)
        if isinstance(value, Options | Command):
            mapping[key] = secrets.hide(mapping[key])
    return mapping


def _warnings_about_the_class(config: Config) -> Iterator[str]:
    cohort = config.cohort
    yield from (str(each) for each in config.missing if not each.is_in_doubt)
    for student in cohort.students:
        if student.is_misnamed:
            yield (
                f"{student.name} has no file of the name that was asked for, so its only file of "
                f"code was taken: {quote(student.main_file)}."
            )
    yield from cohort.warnings
    if cohort.gradebook:
        on_roster = {each.name for each in cohort.students if each.row is not None}
        points = {e.entry: e.points or 0 for e in config.expectations if e.agent in on_roster}
        out_of, maximum = round(sum(points.values()), 6), cohort.gradebook.maximum
        if not on_roster & config.marked:
            yield 'No student can earn "points" under "expect", so the gradebook is not filled in.'
        elif maximum is not None and maximum != out_of:
            yield (
                f"The points add up to {out_of:g}, but the gradebook marks this assignment out of "
                f"{maximum:g}. They are not scaled, so change one or the other before you upload."
            )


def _warnings(config: Config, unloadable: Mapping[str, ForfeitError]) -> Iterator[str]:
    yield from _warnings_about_the_class(config)
    if config.tune and not config.is_tuning:
        yield 'This plays the agents as they are written. To do what "tune" asks, use `arena tune`.'
    is_league = config.format == "league"
    fate = "does not load, so it is left unrated" if is_league else "forfeits all its games"
    for name, failure in unloadable.items():
        yield f"{name} {fate}: {failure.detail}"
    if len(unloadable) > 1 and not is_league:
        yield "Where two agents that do not load meet, no game is played and neither wins."


def _inspection_names(config: Config, definitions: Mapping[str, int]) -> dict[str, str]:
    """Return, by agent, the name under which `verify` and `examine` store what they find."""
    if not config.expectations:
        return {}  # Such a run starts sooner without the code for marking.
    from arena.tournament.marking import inspection_names

    return inspection_names(config, definitions)
