"""`arena check`: a dry run, which finds a tournament's faults without playing it."""

from dataclasses import dataclass, replace
from pathlib import Path

from arena.agents.launch import StartError, launch, with_last_output
from arena.agents.random_agent import RandomAgent
from arena.config.validated import Config
from arena.core.agent import Agent, AgentSpec
from arena.core.dependency import Use
from arena.core.errors import InputError, OutOfReachError, Unavailable
from arena.core.game import Game
from arena.core.limits import Limits
from arena.core.position import Position, replay
from arena.core.record import FORFEITS
from arena.core.rules import Preparation
from arena.plugins.validate_game import game_warnings
from arena.referee import play_game
from arena.search.compiling import may_compile
from arena.store.plan import Plan
from arena.tournament.formats import format_of
from arena.tournament.marking import exams_for
from arena.tournament.resume import earlier_plan, games_to_play, recheck_folder
from arena.tournament.schedule import Schedule

POSITIONS_CHECKED = 2000
"""How many positions of a user's own game are tested against what Arena expects of a game."""
PLIES_COMPARED = 60
"""The length of the two games that show whether a user's agent repeats its moves."""
NOT_REPEATABLE = (
    "played differently when the same game was played twice, so its results are not repeatable. "
    "It may read the clock, keep something in a file, or use a random generator that Arena does "
    "not seed."
)


@dataclass(frozen=True)
class Checked:
    """What a dry run finds out about a tournament."""

    plan: Plan
    to_play: int
    """How many of the planned games are not yet stored."""
    has_run: bool
    """Whether the run folder holds an earlier run."""
    errors: dict[str, str | None]
    """For each agent's name, why it failed, or None if it did not."""
    warnings: list[str]
    refusal: InputError | None
    """The error that would stop `arena run` from starting, if there is one."""
    preparations: dict[str, Preparation]
    """For each agent that started, whether its heuristic was compiled."""
    game_compiled: bool
    """Whether searches run all of the game's code, any `score` of its own too, as machine code."""
    game_remark: str
    """What the author of a user's game is told about it. It is "" for a built-in game."""

    def agents(self) -> list[dict[str, object]]:
        """Return what `arena check --json` says of each agent.

        `ok` is None for one that Arena could not tell how to call, as it has not failed.
        """
        conventions, rows = self.plan.conventions, []
        for name, error in (self.errors | self.plan.unrecognised).items():
            preparation = self.preparations.get(name)
            row: dict[str, object] = {
                "name": name,
                "ok": None if name in self.plan.unrecognised else not error,
                "error": error,
                "compiled": preparation.compiled if preparation else None,
                "convention": conventions.get(name),
            }
            rows.append(row)
        return rows


def check(config: Config, out: Path) -> Checked:
    """Try the game and each agent briefly, and return the faults found. Nothing is stored.

    The result also counts the games that are not yet stored in the run folder `out`.
    """
    of_game = game_warnings(config.game, config.limits, POSITIONS_CHECKED)
    of_game += [
        f"{config.game} {each}" for each in config.game.notation_warnings(POSITIONS_CHECKED)
    ]
    config = config.with_conventions()
    is_compiled = config.game.compiled and may_compile() and not config.game.compile_warnings()
    exams_for(config)
    earlier = earlier_plan(out)
    schedule = Schedule(config, {}, earlier=earlier)
    first = schedule.setup.openings[0]
    opening = replay(config.game, first.start, first.moves)
    errors: dict[str, str | None] = {}
    preparations: dict[str, Preparation] = {}
    on_loading: dict[str, tuple[Use, ...]] = {}
    warnings, refusal = [*of_game, *schedule.plan.warnings], None
    for named in config.agents:
        name, spec = named.name, named.spec
        try:
            with launch(spec, config.game, config.limits) as agent:
                warnings += [f"{name} {warning}" for warning in agent.warnings()]
                preparations[name] = agent.preparation
                on_loading[name] = agent.take_log().uses
                if spec.calls_a_server:
                    spec.check_server(config.game)  # Its one call. A game might cost money.
                    errors[name] = None
                    continue
                errors[name], is_repeatable = _play_briefly(agent, spec, opening, config.limits)
                if not is_repeatable:
                    warnings.append(f"{name} {NOT_REPEATABLE}")
                if not errors[name]:
                    warnings += [f"{name} {warning}" for warning in agent.probe()]
        except StartError as failure:
            errors[name] = failure.detail
            if not (refusal or named.from_wildcard):
                refusal = named.refusal(failure)
        except InputError as error:
            if not spec.calls_a_server:
                raise
            errors[name], refusal = str(error), refusal or named.place.error(str(error))
        except Unavailable as error:
            errors[name] = f"unavailable: {error.cause}"
    format = format_of(schedule)
    next(format.rounds())  # Pairing the first round fills in the plan.
    found = recheck_folder(schedule, out, on_loading)
    warnings += found.warnings()
    to_play = games_to_play(schedule, out, found)
    about_game = is_compiled, _remark_on(config.game, is_compiled)
    return Checked(
        format.plan,
        to_play,
        earlier is not None,
        errors,
        warnings,
        refusal,
        preparations,
        *about_game,
    )


def _remark_on(game: Game, is_compiled: bool) -> str:
    if not game.is_user_code:
        return ""
    remark = "the game compiled" if is_compiled else "the game runs interpreted"
    if game.heuristic(game.heuristic_names()[0]).largest() == 0:
        remark += ". It has no score(), so every unfinished position scores 0"
    return remark


def _play_briefly(
    agent: Agent, spec: AgentSpec, opening: Position, limits: Limits
) -> tuple[str | None, bool]:
    """Try an agent out. Return why it failed (or None), and whether its moves seem repeatable.

    A built-in agent makes one move. A user's agent plays the same game against `random` twice.
    """
    plies, games = (PLIES_COMPARED, 2) if spec.is_user_code else (1, 1)
    limits = replace(limits.timed_by(spec.time), move_limit=len(opening.history) + plies)
    agents = [RandomAgent(), agent] if opening.player else [agent, RandomAgent()]
    lines = set()
    for _ in range(games):
        try:
            record = play_game(opening, agents, (1, 2), limits)
        except OutOfReachError as error:
            return str(error), True
        if record.termination in FORFEITS:
            return f"{record.termination}: {with_last_output(record.detail, agent)}", True
        lines.add(record.moves)
    return None, len(lines) == 1 or spec.learns
