"""Trying a tournament out without playing it."""

import contextlib
from dataclasses import dataclass, replace
from pathlib import Path

from arena.agents.startup import failure_to_start, last_words
from arena.agents.uniform import UniformAgent
from arena.config.agents import Entrant
from arena.config.tournament import Config
from arena.core.agent import Agent
from arena.core.dependency import Use
from arena.core.errors import InputError, OutOfReachError, Unavailable
from arena.core.limits import Limits
from arena.core.position import Position, replay
from arena.core.record import FORFEITS, GameRecord
from arena.core.rules import Preparation
from arena.plugins.vetting import check_game
from arena.referee import play_game
from arena.store.plan import Plan
from arena.tournament.formats import format_of
from arena.tournament.inspections import exam_for, needs_exam
from arena.tournament.resuming import games_to_play, recheck_folder
from arena.tournament.schedule import Schedule

POSITIONS_CHECKED = 2000
PLIES_COMPARED = 60


@dataclass(frozen=True)
class Checked:
    plan: Plan
    to_play: int
    errors: dict[str, str | None]
    """By agent."""
    warnings: list[str]
    refusal: InputError | None
    """What would stop `arena run` from starting."""
    preparations: dict[str, Preparation]
    """By agent that started, how its heuristic runs."""


def check(config: Config, out: Path) -> Checked:
    check_game(config.game, config.limits, POSITIONS_CHECKED)
    if needs_exam(config):
        exam_for(config)
    schedule = Schedule(config, {}, out=out)
    first = schedule.setup.openings[0]
    opening = replay(config.game, first.start, first.moves)
    errors: dict[str, str | None] = {}
    preparations: dict[str, Preparation] = {}
    on_loading: dict[str, tuple[Use, ...]] = {}
    warnings, refused = list(schedule.plan.warnings), None
    for entrant in config.entrants:
        limits = config.limits.timed_by(entrant.spec.time)
        with contextlib.closing(entrant.spec.build(config.game, limits)) as agent:
            try:
                if failure := failure_to_start(agent):
                    errors[entrant.name] = failure.detail
                    if not (refused or entrant.from_wildcard):
                        refused = entrant.refusal(failure)
                else:
                    warnings += [f"{entrant.name} {warning}" for warning in agent.warnings()]
                    preparations[entrant.name] = agent.preparation
                    on_loading[entrant.name] = agent.take_log().uses
                    errors[entrant.name] = _try_out(limits, entrant, agent, opening, warnings)
            except Unavailable as error:
                errors[entrant.name] = f"unavailable: {error.cause}"
    next((format := format_of(schedule)).rounds())
    found = recheck_folder(schedule, out, on_loading)
    warnings += found.warnings()
    to_play = games_to_play(schedule, out, found)
    return Checked(format.plan, to_play, errors, warnings, refused, preparations)


def _try_out(
    limits: Limits, entrant: Entrant, agent: Agent, opening: Position, warnings: list[str]
) -> str | None:
    """A built-in agent makes one move. An outside one plays the same game against random twice."""

    def play(plies: int) -> GameRecord:
        agents = [agent, UniformAgent()]
        short = replace(limits, move_limit=len(opening.history) + plies)
        return play_game(opening, agents[::-1] if opening.player else agents, (1, 2), short)

    try:
        records = [play(PLIES_COMPARED if entrant.spec.is_outside else 1)]
    except OutOfReachError as error:
        return str(error)
    if entrant.spec.is_outside and records[0].termination not in FORFEITS:
        records.append(play(PLIES_COMPARED))
    if records[-1].termination in FORFEITS:
        detail = records[-1].detail
        return f"{records[-1].termination}: {detail}{last_words(agent, detail)}"
    if records[0].moves != records[-1].moves and not entrant.spec.learns:
        warnings.append(
            f"{entrant.name} played differently when the same game was played twice, so its "
            "results are not repeatable. It may read the clock, keep something in a file, or "
            "use a random generator that Arena does not seed."
        )
    return None
