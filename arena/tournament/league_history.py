"""What a league takes over from the earlier runs in its folder.

Whom a league pairs depends on who was in it at the time, so its rounds cannot be worked out again
from today's config. They are kept in the plan's `league_logs`, and nothing is ever removed from
there: the games of an agent that was edited or left out count again if it comes back as it was.
"""

from collections.abc import Iterator, Mapping
from dataclasses import replace

from arena.config.validated import Config
from arena.core.digest import digest
from arena.core.messages import listed
from arena.store.plan import LeagueEntrant, LeagueLog, LeaguePairing, Plan, StoredSpec


class LeagueHistory:
    """The earlier pairings that belong to a config's league, and its retired agents."""

    def __init__(
        self, config: Config, earlier: Plan | None, definitions: Mapping[str, int]
    ) -> None:
        """Look the league up in the `earlier` plan. `definitions` has each agent that can play."""
        self._config = config
        terms = config.seed, config.game.definition(), config.limits.definition(False)
        self.key = f"{digest(*terms):x}"
        """Another seed, game or clock makes another league, with a log of its own."""
        self.log = (earlier.league_logs if earlier else {}).get(self.key, LeagueLog())
        self.versions = {
            each.name: digest(
                each.identity,
                definitions[each.name],
                each.name in config.marked,
                config.limits.timed_by(each.spec.time).definition(each.spec.is_user_code),
            )
            for each in config.agents
            if each.name in definitions
        }
        """By name, a hash of all that an agent brings to the ids of its games."""
        self.playing = frozenset(self.versions)
        in_config = {each.name for each in (*config.agents, *config.unrecognised)}
        absent = {name: e for name, e in self.log.entrants.items() if name not in in_config}
        self.retired: dict[str, StoredSpec] = {}
        for name, entrant in absent.items():
            if any(each.covers(name, entrant.spec.family) for each in config.retired):
                self.retired[name], self.versions[name] = entrant.spec, entrant.version
        before = {each.name for each in earlier.participants} if earlier else set()
        self.just_left = sorted(before & absent.keys() - self.retired.keys())
        """The agents of the previous run that are neither in the config nor retired."""
        self.pairings = [each for each in self.log.pairings if self._still_counts(each)]
        if config.retired and len(config.agents) < 2 and not self.pairings:
            raise config.retired[0].place.error(
                "the run folder holds no games of this league, and no two agents are left to play. "
                "Add another, or give the league's folder with --out."
            )

    def _still_counts(self, logged: LeaguePairing) -> bool:
        return logged.versions == tuple(map(self.versions.get, logged.pairing.names))

    @property
    def spare_openings(self) -> int:
        """How many openings the league may need beyond one for each of its pairs of games."""
        playable = sum(e.pairs for e in self.pairings if self.playing >= {*e.pairing.names})
        return self.log.pairs - min(playable, self._config.pairs)

    def log_with(self, specs: Mapping[str, StoredSpec]) -> LeagueLog:
        """Return the log, with the agents that play now in place of their earlier versions."""
        entrants = {
            name: LeagueEntrant(spec, self.versions[name])
            for name, spec in specs.items()
            if name in self.playing
        }
        return replace(self.log, entrants=self.log.entrants | entrants)

    def warnings(self) -> Iterator[str]:
        """Yield a warning if a retired entry stands for no agent of this league."""
        unknown = [
            entry.name
            for entry in self._config.retired
            if not any(entry.covers(each.name, each.family) for each in self.retired.values())
        ]
        if unknown:
            yield (
                f"Retired, but with no games in this league: {listed(unknown)}. Check the name and "
                'the run folder. Another "seed", game or clock starts another league.'
            )
