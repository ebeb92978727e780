"""Grading a run's agents with `verify` and `examine`, where the config's `expect` asks for it.

`verify` looks for a way to beat an agent, and `examine` tests its moves in solved positions. What
the two find of one agent is an `Inspection`. It is stored with the run, and `results.checks` turns
it into points.
"""

from collections import defaultdict
from collections.abc import Collection, Iterator, Mapping, Sequence
from contextlib import ExitStack, closing, contextmanager
from dataclasses import asdict, dataclass, field, replace
from functools import partial
from itertools import chain
from pathlib import Path
from typing import Protocol, runtime_checkable

from arena.analysis.comparison import Model, ask_model, compare, shortened
from arena.analysis.exam import Exam, Question, exam_from_file, set_exam
from arena.analysis.examine import examine_agent
from arena.analysis.inspection import record_inspection
from arena.analysis.paid_answers import Meter
from arena.analysis.verify import MAX_POSITIONS, verify_agent
from arena.config.validated import Config, NamedSpec
from arena.core.agent import Agent
from arena.core.dependency import Use
from arena.core.digest import digest
from arena.core.errors import InputError, Unavailable
from arena.core.expectation import FROM_EXAMINE, FROM_VERIFY, Expectation, Inspection
from arena.core.messages import counted
from arena.core.progress import progress_bar
from arena.core.record import Void
from arena.core.source import content_digest
from arena.interchange.exam_files import read_questions
from arena.processes.pool import map_on_every_core
from arena.store.plan import LASTING
from arena.tournament.examiner import Examiner

PositionsFile = str | None
"""A file of test positions as the config names it, or None for the game's usual exam."""


@dataclass(frozen=True)
class _Papers:
    """All that is worked out once for a whole class: the exams, and the models' answers."""

    examiner: Examiner
    exams: Mapping[PositionsFile, Exam]
    models: dict[tuple[PositionsFile, str], Model | Unavailable] = field(default_factory=dict)
    """By its positions and its name, each model's answers, or else why it could not give any."""


@runtime_checkable
class _Reusable(Protocol):
    """A running agent that can tell whether starting it again would make any difference."""

    def is_as_good_as_new(self) -> bool: ...


class _Candidate:
    """An agent that is being graded, started again for a check only if the last one changed it."""

    def __init__(self, examiner: Examiner, named: NamedSpec) -> None:
        self._examiner, self.named = examiner, named
        self._running = ExitStack()
        self._agent: Agent | None = None
        self.uses: list[Use] = []
        """The files and programs that the agent has used in its checks."""

    @contextmanager
    def launched(self, questions: list[Question] | None) -> Iterator[Agent]:
        """Give the running agent for one check, which asks it `questions` if those are known."""
        agent = self._agent
        if not (isinstance(agent, _Reusable) and agent.is_as_good_as_new()):
            self.close()
            launching = self._examiner.launch(self.named, questions, or_forfeit=True)
            agent = self._agent = self._running.enter_context(launching)
        yield agent
        self.uses += agent.take_log().uses

    def close(self) -> None:
        """Stop the agent, if it is running."""
        self._running.close()


def inspection_names(config: Config, definitions: Mapping[str, int]) -> dict[str, str]:
    """Return, by agent, the name under which its results from `verify` and `examine` are stored.

    The name includes a hash of all that determines those results, so outdated ones are not found.
    """
    wanted = _wanted(config)
    contents = {file: content_digest(path) for file, path in _files(config).items()}
    shared = (
        config.game.definition(),
        config.seed,
        config.limits.definition(True),
        config.limits.max_nodes,
        _exam_limits(config),  # A new limit must be held against the sample.
    )

    def name_for(agent: str) -> str:
        own = wanted[agent]
        checks = any(e.key in FROM_VERIFY for e in own), None in _files_for_blunders(own)
        further = sorted(
            {
                digest(
                    e.key,
                    e.like,
                    definitions.get(e.like or ""),
                    e.positions,
                    contents.get(e.positions),
                )
                for e in own
                if e.like or e.positions
            }
        )
        return (
            f"{LASTING}inspection {digest(agent, definitions[agent], checks, shared, *further):x}"
        )

    return {agent: name_for(agent) for agent in wanted}


def inspect(
    config: Config, agents: Collection[str], workers: int, meter: Meter
) -> Iterator[tuple[str, Inspection | Void, tuple[Use, ...]]]:
    """Run `verify` and `examine` on these agents, as the config asks, in parallel.

    Yield each agent's name, what was found or else why the agent was unavailable, and the files
    that it used. `meter` holds the calls to agents' servers to the run's budget.
    """
    wanted, limits = _wanted(config), replace(config.limits, clock=None, move_limit=None)
    jobs = [(each, wanted[each.name]) for each in config.agents if each.name in agents]
    examiner = Examiner(config.game, limits, config.seed, config.concurrency, meter)
    papers = _Papers(examiner, exams_for(config))
    compared = [each for _, own in jobs for each in own if each.like]
    models = {(each.positions, each.like) for each in compared}
    with progress_bar("Preparing the comparisons", len(models), "model") as bar:
        for each in compared:
            assert each.like
            _add_model(papers, _model_named(config, each.like), each)
            bar.update(len(papers.models) - bar.n)
    # An agent that calls a server is examined in this process, where its spending is counted.
    paid = [job for job in jobs if job[0].spec.calls_a_server]
    free = [job for job in jobs if not job[0].spec.calls_a_server]
    unmetered = replace(papers, examiner=replace(examiner, meter=None))
    found = chain(
        map(partial(_inspect, papers), paid),
        map_on_every_core(partial(_inspect, unmetered), free, workers),
    )
    with progress_bar("Examining", len(jobs), "agent") as bar:
        for (results, uses), (named, _) in zip(found, paid + free, strict=True):
            yield named.name, results, uses
            bar.update()


def exams_for(config: Config) -> dict[PositionsFile, Exam]:
    """Return each exam that the config calls for: the positions in which agents are tested.

    Raise `InputError` if an exam cannot test a `min_horizon` or `max_blunders` that is asked of it.
    """
    game, seed, max_nodes = config.game, config.seed, config.limits.max_nodes
    expected = [e for own in _wanted(config).values() for e in own if e.key in FROM_EXAMINE]
    exams: dict[PositionsFile, Exam] = {
        file: exam_from_file(game, read_questions(game, path), None, seed, max_nodes)
        for file, path in _files(config).items()
    }
    if any(each.positions is None for each in expected):
        exams[None] = set_exam(game, None, seed, max_nodes)
    for file, key, limit in dict.fromkeys((e.positions, e.key, e.limit) for e in expected):
        _require_testable(exams[file], file, key, limit)
    return exams


def _require_testable(exam: Exam, file: PositionsFile, key: str, limit: float) -> None:
    """Raise `InputError` if an exam could not show that an agent fails to keep to a limit."""
    size = len(exam.questions)
    if key == "min_horizon" and exam.source == "sample":
        depths = exam.tested_depths()
        if limit not in (0, *depths):
            others = (
                f"Ask for one of {', '.join(map(str, depths))}, or judge" if depths else "Judge"
            )
            raise InputError(
                f"min_horizon: {limit} cannot be tested in {exam.game}. Too few of the positions "
                f"that can be solved hold a blunder of that depth. {others} by games, with "
                '"min_score" against an agent of known depth.'
            )
    if key == "max_blunders" and exam.source != "all" and limit >= size:
        raise InputError(
            f"max_blunders: {limit} cannot be tested in {exam.game}. {file or 'Its sample'} has "
            f"only {counted(size, 'position')}, so no agent could fail. Ask for fewer."
        )


def _exam_limits(config: Config) -> list[tuple[str, float]]:
    limits = {(e.key, e.limit) for e in config.expectations if e.key in FROM_EXAMINE and not e.like}
    return sorted(limits)


def _files(config: Config) -> dict[PositionsFile, Path]:
    return {e.positions: Path(e.positions_path) for e in config.expectations if e.positions_path}


def _wanted(config: Config) -> dict[str, list[Expectation]]:
    """Return, by agent, the expectations that call for `verify` or `examine`."""
    wanted = defaultdict(list)
    absent = {each.name for each in config.missing} | {each.name for each in config.unrecognised}
    for each in config.expectations:
        if each.key in FROM_VERIFY | FROM_EXAMINE and each.agent not in absent:
            wanted[each.agent].append(each)
    return wanted


def _files_for_blunders(expected: Sequence[Expectation]) -> set[PositionsFile]:
    return {each.positions for each in expected if each.key in FROM_EXAMINE and not each.like}


def _model_named(config: Config, name: str) -> NamedSpec:
    """Return the agent that `like` names, or raise `InputError` if it cannot be called."""
    named = next(each for each in (*config.agents, *config.unrecognised) if each.name == name)
    named.refuse_if_in_doubt(config.game)
    return named


def _add_model(papers: _Papers, named: NamedSpec, expected: Expectation) -> None:
    """Get the model's answers that an expectation needs, unless `papers` has them already."""
    key, examiner = (expected.positions, named.name), papers.examiner
    limits, seed = examiner.limits, examiner.seed
    if key not in papers.models:
        exam = shortened(papers.exams[expected.positions], seed)
        try:
            with examiner.launch(named, exam.questions) as agent:
                papers.models[key] = ask_model(named.name, agent, named.spec, exam, limits, seed)
        except Unavailable as error:
            papers.models[key] = Unavailable(
                f"its model, {named.name}, could not play: {error.cause}"
            )
    model = papers.models[key]
    if expected.key == "max_work" and isinstance(model, Model) and not any(model.nodes or ()):
        raise named.place.error(
            f'"max_work" needs the nodes of {named.name}, which cannot be counted. Compare with a '
            "built-in minimax, or with a recursive search in Python."
        )


def _inspect(
    papers: _Papers, job: tuple[NamedSpec, list[Expectation]]
) -> tuple[Inspection | Void, tuple[Use, ...]]:
    named, expected = job
    candidate = _Candidate(papers.examiner, named)
    files = dict.fromkeys(each.positions for each in expected if each.positions)
    try:
        with closing(candidate):
            usual = _inspect_in(None, papers, candidate, expected)
            others = {f: asdict(_inspect_in(f, papers, candidate, expected)) for f in files}
    except Unavailable as error:
        return Void(named.name, error.cause, games=0), tuple(candidate.uses)
    return replace(usual, files=others), tuple(candidate.uses)


def _inspect_in(
    file: PositionsFile,
    papers: _Papers,
    candidate: _Candidate,
    expected: list[Expectation],
) -> Inspection:
    """Make the checks of one agent that go with one set of positions. `verify` goes with None."""
    examiner, named = papers.examiner, candidate.named
    game, limits, seed = examiner.game, examiner.limits, examiner.seed
    lists = named.spec.lists_its_choices
    expected = [each for each in expected if each.positions == file]

    verification, examination, comparisons = None, None, []
    if any(each.key in FROM_VERIFY for each in expected):
        with candidate.launched(None) as agent:
            verification = verify_agent(game, agent, lists, limits, MAX_POSITIONS)
    if _files_for_blunders(expected):
        with candidate.launched(papers.exams[file].questions) as agent:
            examination = examine_agent(papers.exams[file], agent, lists, limits, seed)
    for like in dict.fromkeys(each.like for each in expected if each.like):
        model = papers.models[file, like]
        if isinstance(model, Unavailable):
            raise model
        with candidate.launched(model.questions) as agent:
            comparisons.append(compare(model, agent, lists, limits, seed))
    # Feedback shows paths relative to this folder, and hides any others.
    folder = named.spec.folder or named.place.folder
    return record_inspection(game, verification, examination, comparisons, folder)
