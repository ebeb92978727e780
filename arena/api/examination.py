"""`arena.examine`: testing an agent on positions in which the right moves are known."""

from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from pathlib import Path

from tqdm import tqdm

from arena.analysis.exam import Exam, Question, exam_from_file, question_from_suite, set_exam
from arena.analysis.examine import Examination, examine_agent
from arena.api import arguments
from arena.api.arguments import AgentLike, PathLike, SpecLike
from arena.config.validated import NamedSpec
from arena.core.errors import InputError
from arena.core.game import Game
from arena.core.limits import Limits
from arena.core.messages import notify
from arena.interchange.position_files import read_position_file
from arena.plugins.validate_game import validate_game
from arena.processes.pool import map_on_every_core
from arena.views.analysis.verify import render_log


def examine(
    game: SpecLike,
    agent: AgentLike,
    *,
    file: PathLike | None = None,
    positions: int | None = None,
    seed: int = 0,
    watchdog: float | None = None,
    max_nodes: int | None = None,
) -> Examination:
    """Count an agent's blunders and missed wins, and measure how far ahead it sees.

    The agent is asked every position of a small game, a sample of a large one, or those in `file`.
    """
    played, limits = arguments.game_argument(game), arguments.limits_argument(max_nodes)
    if watchdog is not None:
        seconds = arguments.number_argument("watchdog", watchdog, float, gt=0, le=10**6)
        limits = replace(limits, watchdog=seconds)
    count = arguments.count_argument("positions", positions, 0) or None
    seed = arguments.number_argument("seed", seed, int)
    path = None if file is None else arguments.path_argument("file", file)
    named = arguments.agent_argument(agent, played, limits)
    found = _examine_one(read_exam(played, path, count, seed, limits), limits, seed, named)
    return found._about(played, named.name, named.spec.convention_in_words)


def read_exam(
    game: Game, file: Path | None, positions: int | None, seed: int, limits: Limits
) -> Exam:
    """Return the positions to test an agent on: those in `file`, or else ones from the game."""
    validate_game(game, limits)
    if file is None:
        return set_exam(game, positions, seed, limits.max_nodes)
    return exam_from_file(game, list(_questions(game, file)), positions, seed, limits.max_nodes)


def examine_each(
    exam: Exam, limits: Limits, seed: int, agents: list[NamedSpec]
) -> Iterator[Examination]:
    """Examine each of the agents, on every core, and yield the results in their order."""
    is_alone = len(agents) == 1
    return map_on_every_core(partial(_examine_one, exam, limits, seed, shown=is_alone), agents)


def _examine_one(
    exam: Exam, limits: Limits, seed: int, named: NamedSpec, shown: bool = True
) -> Examination:
    """Put an exam to one agent, and return a report of its mistakes.

    If `shown` is true, a progress bar and whatever the agent printed go to standard error.
    """
    progress = partial(tqdm, unit=" positions", disable=None, leave=False, delay=1)
    with named.launch(exam.game, limits, or_forfeit=named.from_wildcard) as agent:
        found = examine_agent(
            exam, agent, named.spec.lists_its_choices, limits, seed, progress if shown else iter
        )
        if shown and not named.from_wildcard and (log := agent.take_log()).output:
            notify(render_log(log._replace(failures=())))
        return found


def _questions(game: Game, file: Path) -> Iterator[Question]:
    for line, position in read_position_file(file, game):
        if position.outcome:
            raise line.place.error("the game is over here, so there is no move to ask for.")
        try:
            yield question_from_suite(
                position, line.score, line.best_moves, line.moves_to_avoid, line.margins
            )
        except InputError as error:
            raise line.place.error(f"in the answer, {error}") from None
