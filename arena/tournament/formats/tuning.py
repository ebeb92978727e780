"""Tuning as a format: rounds of candidates from CMA-ES, and then a match to confirm the result.

CMA-ES keeps a cloud of likely values. It draws candidates from the cloud, and moves and reshapes it
towards those that scored best. The result is the cloud's last centre, not the best candidate, who
was mostly lucky. The plan's openings are split, so that the last match is on fresh ones:

    | confirmation | round 1 | round 2 | ...      Each part starts again if it runs out.
"""

import itertools
import json
from collections.abc import Iterator, Mapping
from dataclasses import replace

import yaml

from arena.core.digest import digest
from arena.core.messages import counted
from arena.core.record import FORFEITS, GameBlock
from arena.core.source import value_for_config
from arena.store.plan import TuningLog, TuningRound
from arena.tournament.formats.base import AdaptiveFormat, PairingRequest, Round
from arena.tournament.schedule import Schedule

SPREAD = 0.3
"""The standard deviation of the first cloud, as a share of each option's range."""
FEW_OPENINGS = 20


class Tuner(AdaptiveFormat):
    """Plays rounds of candidates, and then the tuned agent against the one it started from."""

    def __init__(self, schedule: Schedule) -> None:
        super().__init__(schedule)
        assert schedule.config.tune
        self._tune = tune = schedule.config.tune
        count = len(self.plan.openings)
        held_out = min(tune.confirmation_pairs, count // 2)
        self._fresh, self._practice = range(held_out), range(held_out, count)
        self._log = TuningLog(
            start=tune.agent.name,
            tuned=schedule.unused_name("tuned"),
            ranges={path: (each.low, each.high) for path, each in tune.ranges.items()},
            games=2 * tune.pairs * tune.candidates * tune.rounds * len(tune.opponents),
        )
        warnings = list(self.plan.warnings)
        if held_out < min(FEW_OPENINGS, tune.confirmation_pairs):
            warnings.append(
                f"The confirmation match has only {counted(held_out, 'opening')}, so it can show "
                'little. Give more "openings", such as {plies: 4}.'
            )
        start = schedule.stored_spec(tune.agent.name)
        self.plan = replace(
            self.plan,
            pairs=tune.confirmation_pairs,
            participants=(replace(start, name=self._log.tuned), start),
            warnings=tuple(warnings),
            tuning=self._log,
        )

    def pair_rounds(self) -> Iterator[Round]:
        import numpy as np
        from cmaes import CMA  # It takes a second to import, which no other format should pay.

        tune = self._tune
        optimiser = CMA(
            mean=np.array([each.starting_share for each in tune.ranges.values()], float),
            sigma=SPREAD,
            bounds=np.array([[0.0, 1.0]] * len(tune.ranges)),
            seed=digest("tuning", self.plan.seed) % 2**32,
            population_size=tune.candidates,
        )
        for number in range(1, tune.rounds + 1):
            self.status = f"Round {number} of {tune.rounds}"
            candidates = {}
            for index in range(1, tune.candidates + 1):
                name = self.schedule.unused_name(f"candidate-{number}.{index}")
                candidates[name] = optimiser.ask()
                self._enter(name, tune.values_at(candidates[name].tolist()))
            self.tallies.clear()
            stretches = list(self._stretches(self._practice, (number - 1) * tune.pairs, tune.pairs))
            yield (
                PairingRequest(name, opponent, number, first, pairs, is_trial=True)
                for name, opponent, (first, pairs) in itertools.product(
                    candidates, tune.opponents, stretches
                )
            )
            points = dict.fromkeys(candidates, 0.0)
            for (name, _), tally in self.tallies.items():
                points[name] += tally.points
            # CMA-ES looks for the least value.
            optimiser.tell([(candidates[name], -won) for name, won in points.items()])
            values = tune.values_at(optimiser.mean.clip(0, 1).tolist())
            score = sum(points.values()) / (self._log.games / tune.rounds)
            self._record(replace(self._log, rounds=(*self._log.rounds, TuningRound(score, values))))
        yield self._confirmation(self._log.rounds[-1].values)

    def observe(self, block: GameBlock) -> GameBlock:
        if block.is_trial and set(block.columns["termination"]) & set(FORFEITS):
            self._note_forfeits(block)
        return super().observe(block)

    def most_games(self) -> int:
        return self._log.games + 2 * self.plan.pairs

    def _confirmation(self, values: Mapping[str, float]) -> Round:
        """Enter the agent with the tuned values, and return its match with the starting agent."""
        self.status, log = "Confirming", self._log
        self._enter(log.tuned, values)
        participants = tuple(map(self.schedule.stored_spec, (log.tuned, log.start)))
        self.plan = replace(self.plan, participants=participants)
        self._record(replace(log, agent_file=self._agent_file(values)))
        return [
            PairingRequest(log.tuned, log.start, self._tune.rounds + 1, *stretch)
            for stretch in self._stretches(self._fresh, 0, self.plan.pairs)
        ]

    def _enter(self, name: str, values: Mapping[str, float]) -> None:
        spec = self._tune.spec_with(values).for_game(self.schedule.config.game)
        self.schedule.enter(name, self._log.start, spec)

    def _stretches(self, places: range, skipped: int, pairs: int) -> Iterator[tuple[int, int]]:
        """Split `pairs` pairs into stretches that use only the openings at `places`, in rotation.

        Yield each stretch's first pair and its length. The first `skipped` openings are passed by.
        """
        at = skipped % len(places)
        for repeat in itertools.count():
            length = min(pairs, len(places) - at)
            yield repeat * len(self.plan.openings) + places[at], length
            at, pairs = 0, pairs - length
            if not pairs:
                return

    def _note_forfeits(self, block: GameBlock) -> None:
        found = [game for game in block.games() if game.record.termination in FORFEITS]
        example = self._log.first_forfeit or f"{found[0].forfeiter}: {found[0].record.cause}"
        count = self._log.forfeits + len(found)
        self._record(replace(self._log, forfeits=count, first_forfeit=example))

    def _record(self, log: TuningLog) -> None:
        self._log, self.plan = log, replace(self.plan, tuning=log)

    def _agent_file(self, values: Mapping[str, float]) -> str:
        """Return the text of `tuned.yaml`, which defines the agent with these values."""
        spec = self._tune.spec_with(values)
        options = {
            key: value_for_config(value, self._tune.path_to)
            for key, value in spec.settings().items()
        }
        plain = json.loads(json.dumps({"type": spec.name, **options}, default=str))
        plain = self.schedule.config.secrets.hide(plain)
        return yaml.safe_dump(plain, sort_keys=False, allow_unicode=True)
