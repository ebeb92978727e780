"""Grading a run's agents with `verify` and `examine`, where the config's `expect` asks for it.

`verify` looks for a way to beat an agent, and `examine` tests its moves in solved positions. What
the two find of one agent is an `Inspection`. It is stored with the run, and `results.checks` turns
it into points.
"""

from collections import defaultdict
from collections.abc import Collection, Iterator, Mapping
from dataclasses import replace
from functools import partial

from tqdm import tqdm

from arena.analysis.exam import Exam, set_exam
from arena.analysis.examine import Examination, examine_agent
from arena.analysis.inspection import record_inspection
from arena.analysis.verify import MAX_POSITIONS, Verification, verify_agent
from arena.config.validated import Config, NamedSpec
from arena.core.dependency import Use
from arena.core.digest import digest
from arena.core.errors import InputError, Unavailable
from arena.core.expectation import FROM_EXAMINE, FROM_VERIFY, Inspection
from arena.core.game import Game
from arena.core.limits import Limits
from arena.core.messages import counted
from arena.core.record import Void
from arena.processes.pool import map_on_every_core
from arena.store.plan import LASTING


def inspection_names(config: Config, definitions: Mapping[str, int]) -> dict[str, str]:
    """Return, by agent, the name under which its results from `verify` and `examine` are stored.

    The name includes a hash of all that determines those results, so outdated ones are not found.
    """
    shared = (
        config.game.definition(),
        config.seed,
        config.limits.definition(True),
        config.limits.max_nodes,
        _exam_limits(config),  # A new limit must be held against the sample.
    )
    return {
        agent: f"{LASTING}inspection {digest(agent, definitions[agent], wanted, shared):x}"
        for agent, wanted in _wanted(config).items()
    }


def inspect(
    config: Config, agents: Collection[str], workers: int
) -> Iterator[tuple[str, Inspection | Void, tuple[Use, ...]]]:
    """Run `verify` and `examine` on these agents, as the config asks, in parallel.

    Yield each agent's name, what was found or else why the agent was unavailable, and the files
    that it used.
    """
    wanted, limits = _wanted(config), replace(config.limits, clock=None, move_limit=None)
    jobs = [(each, *wanted[each.name]) for each in config.agents if each.name in agents]
    exam = exam_for(config) if any(examine for _, _, examine in jobs) else None
    found = map_on_every_core(
        partial(_inspect, config.game, limits, exam, config.seed), jobs, workers
    )
    progress = tqdm(found, "Examining", len(jobs), leave=False, unit=" agents", disable=None)
    for (results, uses), (named, _, _) in zip(progress, jobs, strict=True):
        if isinstance(results, Void):
            yield named.name, results, uses
        else:
            # Feedback shows paths relative to this folder, and hides any others.
            folder = named.spec.folder or named.place.folder
            yield named.name, record_inspection(config.game, *results, folder), uses


def exam_for(config: Config) -> Exam:
    """Return the exam for the config's game: the solved positions in which agents are tested.

    Raise `InputError` if those positions cannot test a `min_horizon` or `max_blunders` that the
    config asks for.
    """
    exam = set_exam(config.game, None, config.seed, config.limits.max_nodes)
    if exam.source == "all":
        return exam
    depths, size = exam.tested_depths(), len(exam.questions)
    for key, limit in _exam_limits(config):
        if key == "min_horizon" and limit not in (0, *depths):
            others = (
                f"Ask for one of {', '.join(map(str, depths))}, or judge" if depths else "Judge"
            )
            raise InputError(
                f"min_horizon: {limit} cannot be tested in {config.game}. Too few of the positions "
                f"that can be solved hold a blunder of that depth. {others} by games, with "
                '"min_score" against an agent of known depth.'
            )
        if key == "max_blunders" and limit >= size:
            raise InputError(
                f"max_blunders: {limit} cannot be tested in {config.game}. Its sample has only "
                f"{counted(size, 'position')}, so no agent could fail. Ask for fewer."
            )
    return exam


def needs_exam(config: Config) -> bool:
    """Return whether the config expects something that needs agents tested in solved positions."""
    return any(examine for _, examine in _wanted(config).values())


def _exam_limits(config: Config) -> list[tuple[str, float]]:
    return sorted({(e.key, e.limit) for e in config.expectations if e.key in FROM_EXAMINE})


def _wanted(config: Config) -> dict[str, tuple[bool, bool]]:
    """Return, by agent, two flags: whether the config calls for `verify`, and for `examine`."""
    keys = defaultdict(set)
    absent = {each.name for each in config.missing} | {each.name for each in config.unrecognised}
    for each in config.expectations:
        if each.key in FROM_VERIFY | FROM_EXAMINE and each.agent not in absent:
            keys[each.agent].add(each.key)
    return {
        agent: (bool(own & FROM_VERIFY), bool(own & FROM_EXAMINE)) for agent, own in keys.items()
    }


def _inspect(
    game: Game, limits: Limits, exam: Exam | None, seed: int, job: tuple[NamedSpec, bool, bool]
) -> tuple[tuple[Verification | None, Examination | None] | Void, tuple[Use, ...]]:
    named, wants_verifying, wants_examining = job
    verification, examination, lists_its_choices = None, None, named.spec.lists_its_choices
    uses: tuple[Use, ...] = ()
    try:
        if wants_verifying:
            with named.launch(game, limits, or_forfeit=True) as agent:
                verification = verify_agent(game, agent, lists_its_choices, limits, MAX_POSITIONS)
                uses += agent.take_log().uses
        if wants_examining and exam:
            with named.launch(game, limits, or_forfeit=True) as agent:
                examination = examine_agent(exam, agent, lists_its_choices, limits, seed)
                uses += agent.take_log().uses
    except Unavailable as error:
        return Void(named.name, error.cause, games=0), uses
    return (verification, examination), uses
