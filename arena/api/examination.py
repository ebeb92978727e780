"""`arena.examine`: testing an agent on positions in which the right moves are known."""

from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from pathlib import Path

from tqdm import tqdm

from arena.analysis.comparison import Model, ask_model, compare, shortened
from arena.analysis.exam import Exam, exam_from_file, set_exam
from arena.analysis.examine import Examination, examine_agent
from arena.api import arguments
from arena.api.arguments import AgentLike, PathLike, SpecLike
from arena.config.agents import read_one_agent
from arena.config.tournaments import MAX_CONCURRENCY
from arena.config.validated import NamedSpec
from arena.core.game import Game
from arena.core.limits import Limits
from arena.core.messages import notify
from arena.interchange.exam_files import read_questions
from arena.plugins.validate_game import validate_game
from arena.processes.pool import map_on_every_core
from arena.tournament.examiner import Examiner
from arena.views.analysis.verify import render_log


def examine(
    game: SpecLike,
    agent: AgentLike,
    *,
    like: AgentLike | None = None,
    file: PathLike | None = None,
    positions: int | None = None,
    seed: int = 0,
    watchdog: float | None = None,
    max_nodes: int | None = None,
    concurrency: int | None = None,
) -> Examination:
    """Count an agent's blunders and missed wins, and measure how far ahead it sees.

    The agent is asked every position of a small game, a sample of a large one, or those in `file`.
    With `like`, its moves and its nodes are also compared with those of that other agent.
    A language model is asked `concurrency` positions at once, and its answers are kept.
    """
    played, limits = arguments.game_argument(game), arguments.limits_argument(max_nodes, watchdog)
    count = arguments.count_argument("positions", positions, 0) or None
    seed = arguments.number_argument("seed", seed, int)
    path = None if file is None else arguments.path_argument("file", file)
    named = arguments.agent_argument(agent, played, limits)
    examiner = read_examiner(played, limits, seed, concurrency)
    exam = read_exam(played, path, count, seed, limits)
    model = read_model(like, exam, count, examiner)
    found = _examine_one(exam, model, examiner, named)
    return found._about(played, named.name, named.spec.convention_in_words)


def read_examiner(game: Game, limits: Limits, seed: int, concurrency: int | None) -> Examiner:
    """Check the number of calls that the user allows at once, and return the terms of the exam."""
    at_once = arguments.count_argument("concurrency", concurrency, 0, le=MAX_CONCURRENCY)
    return Examiner(game, limits, seed, at_once or None)


def read_exam(
    game: Game, file: Path | None, positions: int | None, seed: int, limits: Limits
) -> Exam:
    """Return the positions to test an agent on: those in `file`, or else ones from the game."""
    validate_game(game, limits)
    if file is None:
        return set_exam(game, positions, seed, limits.max_nodes)
    return exam_from_file(game, read_questions(game, file), positions, seed, limits.max_nodes)


def read_model(
    like: AgentLike | None, exam: Exam, positions: int | None, examiner: Examiner
) -> Model | None:
    """Return the answers to an exam of the agent that `like` describes, if one is given.

    `positions` is how many positions the user asked for, if they did.
    """
    if like is None:
        return None
    limits, seed = examiner.limits, examiner.seed
    if positions is None:
        exam = shortened(exam, seed)
    described = read_one_agent(arguments.argument("like", like), exam.game)
    named = arguments.callable_agent(described, exam.game, limits)
    with examiner.launch(named, exam.questions) as agent:
        return ask_model(named.name, agent, named.spec, exam, limits, seed)


def examine_each(
    exam: Exam, model: Model | None, examiner: Examiner, agents: list[NamedSpec]
) -> Iterator[Examination]:
    """Examine each of the agents, on every core, and yield the results in their order."""
    is_alone = len(agents) == 1
    examine_one = partial(_examine_one, exam, model, examiner, shown=is_alone)
    return map_on_every_core(examine_one, agents)


def _examine_one(
    exam: Exam, model: Model | None, examiner: Examiner, named: NamedSpec, shown: bool = True
) -> Examination:
    """Put an exam to one agent, and return a report of its mistakes and of how like `model` it is.

    If `shown` is true, a progress bar and whatever the agent printed go to standard error.
    """
    limits, seed = examiner.limits, examiner.seed
    progress = partial(tqdm, unit=" positions", disable=None, leave=False, delay=1)
    with examiner.launch(named, exam.questions, or_forfeit=named.from_wildcard) as agent:
        found = examine_agent(
            exam, agent, named.spec.lists_its_choices, limits, seed, progress if shown else iter
        )
        if shown and not named.from_wildcard and (log := agent.take_log()).output:
            notify(render_log(log._replace(failures=())))
    if model is None:
        return found
    with examiner.launch(named, model.questions, or_forfeit=True) as agent:
        compared = compare(model, agent, named.spec.lists_its_choices, limits, seed)
    return replace(found, agreement=compared.agreement, work=compared.work, comparison=compared)
