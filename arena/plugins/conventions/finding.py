"""Finding how to call a program that was not written for Arena, by trying.

Each function that may be the agent is a `Candidate`. The conventions that it may follow run a
`Race` through test positions. Of the functions that then play legal moves, the outermost and
strongest is the agent, unless something is in `Doubt`.
"""

from dataclasses import dataclass, replace
from fnmatch import fnmatchcase
from functools import partial
from statistics import median
from types import ModuleType
from typing import NamedTuple

from arena.core.errors import describe_exception, suggest
from arena.core.game import Game
from arena.core.messages import listed
from arena.core.source import Source
from arena.plugins.conventions import vocabulary as words
from arena.plugins.conventions.arguments import names_the_mover
from arena.plugins.conventions.boards import shapes_for
from arena.plugins.conventions.calling import play
from arena.plugins.conventions.candidates import Candidate, candidates_in, conventions_for
from arena.plugins.conventions.choices import Choice
from arena.plugins.conventions.convention import (
    BoardForm,
    BySide,
    Convention,
    Origin,
    Role,
    values_in,
)
from arena.plugins.conventions.doubts import (
    Doubt,
    doubt_about,
    doubt_about_index,
    doubt_about_side,
    how_it_failed,
    nearest_of,
    side_played_badly,
    why_no_fit,
)
from arena.plugins.conventions.evidence import Kind, Question
from arena.plugins.conventions.forms import Forms
from arena.plugins.conventions.holders import Holders
from arena.plugins.conventions.named import NAMED
from arena.plugins.conventions.outline import Outline, modules_of
from arena.plugins.conventions.questions import questions_for
from arena.plugins.conventions.racing import WORK_FOR_A_FIRST_CALL, Attempt, Race
from arena.plugins.conventions.sizes import other_size
from arena.plugins.conventions.trials import OutOfWork, Trials
from arena.plugins.scripts.running import ended_early
from arena.plugins.scripts.stand_ins import NotKnownError

WORK_IN_ALL = 8_000_000
"""No further function is tried after this many lines of the program have run."""
WORK_FOR_A_LIKELY_AGENT = 3_000_000
WORK_FOR_ANY_OTHER = 200_000
MANY_MOVES = 12
"""With more legal moves than this, a trial searches one ply deep, and otherwise two."""
_SLIPS = (ArithmeticError, LookupError, RecursionError, TypeError, ValueError)
_QUICKEST_FIRST = 4
_MOST_TO_CATCH_UP = 4
_CHOICES_ONCE_BOARD_IS_KNOWN = 30


@dataclass(frozen=True)
class Finding:
    """How a program is to be called, or else the nearest way and what is wrong with it."""

    convention: Convention | None = None
    function: str = ""
    """The program's function or `Class.method` that was taken for its agent."""
    problem: str = ""
    """Why it cannot be played: the rest of a sentence that begins with its file's name."""
    doubts: tuple[str, ...] = ()
    """The parts in doubt, of "function", "board", "marks", "arguments" and "answer"."""
    notes: tuple[str, ...] = ()
    """What was chosen for the program. Each continues a sentence that begins with its name."""

    @property
    def is_settled(self) -> bool:
        """Whether the program can be played, and judged, as it was found."""
        return not self.problem


def find_convention(module: ModuleType, source: Source, game: Game) -> Finding:
    """Return how to call a loaded program, going by its moves in a game's test positions.

    This runs the user's code, so it belongs in a host process.
    """
    questions = questions_for(game) if shapes_for(game) else ()
    if not questions:
        problem = f'has no "choose", and Arena knows no other way to ask for a move in {game}.'
        return Finding(problem=problem, doubts=("board",))
    size = other_size(module, source, game)
    if size and size.is_certain:
        return Finding(problem=size.problem, doubts=("board",))
    outline = Outline(modules_of(module, source))
    candidates = candidates_in(outline, source.attribute)
    if not candidates:
        return Finding(problem=_why_no_candidate(outline, source.attribute), doubts=("function",))
    with Trials(outline.modules, outline.search_limits()) as trials:
        finding = _Finder(outline, trials, game, source).find(candidates)
    return replace(finding, problem=size.problem) if size and finding.problem else finding


def _why_no_candidate(outline: Outline, wanted: str | None) -> str:
    if ended_early(outline.modules[0]):
        lacking = f'"{wanted}"' if wanted else "that could choose a move"
        remedy = "Loading ends at the first input(), so define it before that."
        return f"has no function {lacking}. {remedy}"
    if not wanted:
        return "defines no function that could choose a move."
    names = [each.name for each in candidates_in(outline, None)]
    return f'has no function or method "{wanted}". {suggest(wanted, names)}'.strip()


class _Fit(NamedTuple):
    """A function that plays legal moves, under its best convention."""

    candidate: Candidate
    attempt: Attempt
    doubt: Doubt | None
    fails_at_a_win: bool
    """Whether it gave no move where it could win, under a convention that is at least as likely."""

    def calls(self, other: "_Fit") -> bool:
        """Tell whether this function was seen to call the other, and not the other way round."""
        is_inside = other.candidate.code in self.attempt.entered
        return is_inside and self.candidate.code not in other.attempt.entered

    def beats(self, other: "_Fit") -> bool:
        return self.attempt.evidence.is_clearly_better_than(other.attempt.evidence)


class _Finder:
    """Tries the functions of one program, and chooses among those that fit."""

    def __init__(self, outline: Outline, trials: Trials, game: Game, source: Source) -> None:
        self._outline, self._trials, self._game, self._source = outline, trials, game, source
        self._module = outline.modules[0]
        self._questions = _quickest_first(questions_for(game))
        self._forms = Forms(outline, trials, game)
        self._holders = Holders(outline, self._forms, trials, game)
        moves = median(len(each.position.legal_moves()) for each in self._questions)
        self._depth = None if self._holders.arguments.is_tiny else 1 if moves > MANY_MOVES else 2
        self._named = {
            name: named.convention
            for name, named in NAMED.items()
            if any(fnmatchcase(str(game), pattern) for pattern in named.games)
        }
        self._failures: dict[Candidate, list[Attempt]] = {}

    def find(self, candidates: list[Candidate]) -> Finding:
        if declared := self._declared(candidates):
            return declared
        fits: list[_Fit] = []
        for candidate in candidates:
            if self._trials.work < WORK_IN_ALL and self._is_worth_trying(candidate, fits):
                is_likely = candidate.searches or candidate.is_named_as_agent or len(candidates) < 3
                work = WORK_FOR_A_LIKELY_AGENT if is_likely else WORK_FOR_ANY_OTHER
                fits += self._try(candidate, work, fits)
        # An inner function that plays flawlessly shows the board, which its caller must take too.
        inner = {each.candidate.bare_name for each in fits if each.attempt.is_flawless}
        for candidate in [each for each in self._failures if self._seems_to_move(each)]:
            is_outer = inner & self._outline.reach(candidate.bare_name)
            if is_outer and all(each.candidate is not candidate for each in fits):
                fits += self._try(candidate, WORK_FOR_A_LIKELY_AGENT, fits)
        in_game = [each.candidate for each in fits if self._moves_in_its_game(each.candidate)]
        fits = [each for each in fits if self._could_be_the_agent(each, candidates)]
        return self._choose(fits, candidates, in_game) if fits else self._explain(candidates)

    def _declared(self, candidates: list[Candidate]) -> Finding | None:
        """Return a framework's convention, if the program says by its parameters that it uses one.

        Such an agent is played even if it fails the trials, as it would be in its framework.
        """
        wanted = self._source.attribute
        parameters = {each.name: [p.name for p in each.parameters] for each in candidates}
        if "aima" in self._named and parameters.get(wanted or "player") == ["game", "state"]:
            return self._as_named("aima", wanted or "player")
        if "kaggle" not in self._named:
            return None
        handed_in = wanted or self._named["kaggle"](self._module).function
        agents = [name for name in parameters if parameters[name][:1] in (["obs"], ["observation"])]
        agents = [name for name in agents if "." not in name]
        if handed_in not in agents:
            return None
        finding = self._as_named("kaggle", handed_in)
        notes = () if wanted else tuple(NAMED["kaggle"].warnings(self._module))
        return replace(finding, notes=notes)

    def _as_named(self, interface: str, function: str) -> Finding:
        convention = self._named[interface](self._module, function)
        return Finding(convention, function)

    def _race(self, depth: int | None) -> Race:
        return Race(self._module, self._trials, self._questions, depth)

    def _is_worth_trying(self, candidate: Candidate, fits: list[_Fit]) -> bool:
        """Tell whether a function could be a better choice than those that fit already."""
        settled = [each for each in fits if not each.doubt and each.attempt.is_skilled]
        reached = self._outline.reach(candidate.bare_name)
        for fit in settled:
            if candidate.code in fit.attempt.entered and fit.attempt.is_flawless:
                return False
            is_outer = fit.candidate.bare_name in reached
            if not (is_outer or candidate.searches or self._seems_to_move(candidate)):
                return False
        return True

    def _seems_to_move(self, candidate: Candidate) -> bool:
        """Tell whether a function's name, or the use of its answer, shows that it chooses moves."""
        outline, name = self._outline, candidate.bare_name
        if candidate.is_named_as_agent:
            return True
        asks = any("input" in outline.mentions[each] for each in (name, *outline.reach(name)))
        is_other = asks or name in words.HUMAN or name in words.HELPING
        return not is_other and outline.plays_answer_of(name)

    def _moves_in_its_game(self, candidate: Candidate) -> bool:
        """Tell whether the program's own game seems to get moves from a function."""
        is_run = self._is_used(candidate) and self._outline.is_part_of_game(candidate.bare_name)
        return is_run and self._seems_to_move(candidate)

    def _try(self, candidate: Candidate, work: int, fits: list[_Fit]) -> list[_Fit]:
        """Return a list of a function's best convention, or an empty list if none fits."""
        choices = conventions_for(candidate, self._outline, self._forms, self._holders)
        choices += self._of_frameworks(candidate)
        if known := [each.attempt.convention.board for each in fits if each.attempt.is_flawless]:
            # The functions of one program share its board, so a further one needs less work.
            alike = [each for each in choices if _is_like(each.value, known[0])]
            choices, work = (alike or choices)[:_CHOICES_ONCE_BOARD_IS_KNOWN], work // 2
        race = self._race(self._depth)
        attempts = self._run(race, choices, work)
        self._failures[candidate] = race.attempts
        if not attempts and any(each.was_shortened for each in race.attempts):
            is_slow = any(each.timeouts > 1 for each in race.attempts)
            if not (is_slow and self._depth == 1) and not fits and candidate.searches:
                attempts = self._run(self._race(1 if is_slow else None), choices, work // 2)
        if not attempts:
            return []
        best, *rivals = attempts
        doubt = doubt_about(candidate.name, best, rivals)
        is_weak_search = candidate.searches and not best.is_flawless
        if not doubt and is_weak_search and not self._forms.are_written(best.convention.board):
            reason = (
                f"gives legal moves from {candidate.name} only with marks that it never mentions"
            )
            doubt = Doubt(reason, "marks")
        doubt = doubt or doubt_about_index(candidate, best.convention, self._outline)
        doubt = doubt or doubt_about_side(candidate, best, self._outline)
        fails_at_a_win = any(
            move is None and question.kind in (Kind.WIN, Kind.RACE)
            for each in race.attempts
            if each.reading and each.choice.cost <= best.choice.cost
            for question, move in each.moves.items()
        )
        return [_Fit(candidate, best, doubt, fails_at_a_win)]

    def _run(self, race: Race, choices: list[Choice], work: int) -> list[Attempt]:
        """Race the conventions that agree with the file, and the others if those play badly."""
        work = min(work, WORK_IN_ALL - self._trials.work)
        sound = [each for each in choices if not (each.is_against_file or each.stale)]
        attempts = race.run(sound, work)
        if attempts and not attempts[0].is_skilled:
            # A slow convention may finish first only because it was asked less.
            race.finish(min(attempts, key=lambda each: each.evidence.chance), works_longer=True)
            attempts.sort(key=lambda each: not (each.is_skilled and each.fits))
        if attempts and side_played_badly(attempts[0]):
            two_sided = [each for each in sound if _adapts_to_the_side(each.value)]
            again = race.run(two_sided, work)
            attempts = again if again and again[0].is_skilled else attempts
        if attempts and (own := _with_its_own_mark(attempts[0], race)) is not attempts[0]:
            attempts = [own, *(each for each in attempts[1:] if each is not own)]
        if attempts and attempts[0].is_skilled:
            return attempts
        attempts = attempts and _likeliest_first(attempts, race)
        others = [each for each in choices if each.is_against_file or each.stale]
        return attempts + race.run(others, work // 2)

    def _of_frameworks(self, candidate: Candidate) -> list[Choice]:
        """Return the conventions of Kaggle and aima-python that a function could take."""
        needed = sum(each.default is each.empty for each in candidate.parameters)
        if candidate.owner or needed > 2 or not candidate.parameters:
            return []
        frameworks = ["kaggle", "aima"] if len(candidate.parameters) > 1 else ["kaggle"]
        return [
            Choice(self._named[name](self._module, candidate.name), cost=1)
            for name in frameworks
            if name in self._named
        ]

    def _could_be_the_agent(self, fit: _Fit, candidates: list[Candidate]) -> bool:
        """Tell a weak agent from a helper that happens to give legal moves, such as a list."""
        candidate, attempt = fit.candidate, fit.attempt
        if self._source.attribute == candidate.name:
            return True
        if attempt.is_skilled:
            is_helper = self._outline.is_used(candidate.bare_name) and not candidate.searches
            return not (is_helper and attempt.evidence.illegal and not candidate.is_named_as_agent)
        answers = [reply.returned for reply in attempt.replies.values()]
        lengths = {len(each) for each in answers if isinstance(each, list | tuple)}
        if len(lengths) > 1 and attempt.convention.reading.origin is Origin.ANSWER:
            return False
        if candidate.searches or candidate.is_named_as_agent:
            return True
        has_better = any(each.searches or each.is_named_as_agent for each in candidates)
        return not has_better and candidate.bare_name not in words.HELPING

    def _choose(
        self, fits: list[_Fit], candidates: list[Candidate], in_game: list[Candidate]
    ) -> Finding:
        """Return the finding for the function that is the agent, of those that play legal moves.

        `in_game` holds those from which the program's own game gets moves.
        """
        replaces = partial(_replaces, self._outline)
        outermost = [fit for fit in fits if not any(replaces(each, fit) for each in fits)] or fits

        def rank(fit: _Fit) -> tuple[bool, ...]:
            return (
                any(other.beats(fit) for other in outermost),
                not fit.candidate.searches,
                bool(fit.doubt),
                bool(fit.attempt.evidence.illegal),
                not self._is_used(fit.candidate),
            )

        agent, *others = sorted(outermost, key=rank)
        agent = self._with_marks_that_open(agent)
        name, convention = agent.candidate.name, agent.attempt.convention
        doubt = self._stronger_agent(agent, candidates) or agent.doubt
        doubt = doubt or self._unused_agent(agent.candidate, in_game)
        callers = self._failed_callers(agent.candidate, fits)
        if doubt := doubt or self._broken_caller(agent, callers):
            return Finding(convention, name, f"{doubt.reason}.", (doubt.part,))
        notes = [*agent.attempt.choice.notes]
        if movers := [each.name for each in callers if self._seems_to_move(each)]:
            notes.append(f"also has {movers[0]}, which calls {name} and could not be tested")
        if self._fails_at_the_start(convention):
            notes.append("gives no move at the start of a game, so it forfeits when it moves first")
        rivals = [
            each.candidate
            for each in others
            if each.candidate.searches >= agent.candidate.searches and not agent.beats(each)
            if each.candidate.code not in agent.attempt.entered and not each.calls(agent)
        ]
        if not self._is_used(agent.candidate):
            used = [each.candidate for each in others if self._is_used(each.candidate)]
            used = [each for each in used if each.searches or each.is_named_as_agent]
            rivals = [*dict.fromkeys([*rivals, *used])]
        rivals += [
            each.candidate
            for each in fits
            if each.calls(agent) and each.candidate.is_named_as_agent
            if agent.beats(each) and each.candidate not in rivals
        ]
        if rivals:
            notes.append(self._note_on_rivals(agent.candidate, rivals))
        return Finding(self._shipped_form(agent), name, notes=tuple(notes))

    def _with_marks_that_open(self, agent: _Fit) -> _Fit:
        """Swap the players' marks, if only then can a program make the first move of a game.

        A program that is told its mark plays alike under either in the test positions. Which of
        them moves first may show only at the start.
        """
        convention = agent.attempt.convention
        form = replace(convention.board, marks=convention.board.marks[::-1])
        swapped = replace(convention, board=form)
        if agent.doubt or not self._fails_at_the_start(convention):
            return agent
        if self._fails_at_the_start(swapped):
            return agent
        attempt = Attempt(replace(agent.attempt.choice, value=swapped))
        twin = agent._replace(attempt=self._race(self._depth).finish(attempt))
        if attempt.fits and not agent.beats(twin):
            return twin
        name = agent.candidate.name
        reason = f"makes a game's first move only if {name} gets marks under which it plays worse"
        return agent._replace(doubt=Doubt(reason, "marks"))

    def _fails_at_the_start(self, convention: Convention) -> bool:
        """Tell whether a program was written only to reply, as many are for gomoku."""
        first_move = partial(play, self._module, convention, self._forms.start)
        error = self._trials.run(first_move, WORK_FOR_A_FIRST_CALL, self._depth).error
        return error is not None and not isinstance(error, OutOfWork)

    def _is_used(self, candidate: Candidate) -> bool:
        is_made = not candidate.owner or bool(self._outline.calls[candidate.owner.__name__])
        return is_made and self._outline.is_used(candidate.bare_name)

    def _note_on_rivals(self, agent: Candidate, rivals: list[Candidate]) -> str:
        is_the_one_used = self._is_used(agent) and not any(map(self._is_used, rivals))
        why = ", which the file itself uses" if is_the_one_used else ""
        return (
            f"could also be played by {listed([each.name for each in rivals], most=4)}, and plays "
            f'{agent.name}{why}. For another, give "source: {self._file_name}:{rivals[0].name}"'
        )

    @property
    def _file_name(self) -> str:
        return self._source.files[0].path.name

    def _stronger_agent(self, agent: _Fit, candidates: list[Candidate]) -> Doubt | None:
        """Return a doubt if the real agent seems to be a function that could not be called."""
        candidate = agent.candidate
        if self._source.attribute == candidate.name or candidate.searches:
            return None
        for other in candidates:
            is_outer = candidate.bare_name in self._outline.reach(other.bare_name)
            is_only_a_part = is_outer and other.is_named_as_agent and not agent.attempt.is_flawless
            if other.searches or (is_only_a_part and not candidate.is_named_as_agent):
                reason = (
                    f"seems to choose its moves with {other.name}, which Arena found no way to "
                    f"call. To play {candidate.name} instead, name "
                    f"{self._file_name}:{candidate.name}"
                )
                return Doubt(reason, "function")
        return None

    def _unused_agent(self, agent: Candidate, in_game: list[Candidate]) -> Doubt | None:
        """Return a doubt if the program's own game gets its moves from another function only."""
        outline = self._outline
        if self._source.attribute or not in_game or self._is_used(agent):
            return None
        if outline.is_part_of_game(agent.bare_name):
            return None
        used = in_game[0].name
        reason = (
            f"plays its own game with {used}, and never calls {agent.name}. Name the one to play: "
            f"{self._file_name}:{used} or {self._file_name}:{agent.name}"
        )
        return Doubt(reason, "function")

    def _failed_callers(self, inner: Candidate, fits: list[_Fit]) -> list[Candidate]:
        """List the functions that seem to move by calling this one, and gave no legal moves."""
        outline, fitting = self._outline, [each.candidate for each in fits]
        return [
            outer
            for outer in self._failures
            if outer not in fitting
            if self._seems_to_move(outer) or self._is_the_only_way_to(inner, outer)
            if inner.bare_name in outline.reach(outer.bare_name)
            if outer.bare_name not in outline.reach(inner.bare_name)
            if not outline.calls_in_a_while_loop(outer.bare_name, inner.bare_name)
        ]

    def _is_the_only_way_to(self, inner: Candidate, outer: Candidate) -> bool:
        """Tell whether the program calls an inner function only by way of an outer one."""
        outline = self._outline
        within = {outer.bare_name, *outline.reach(outer.bare_name)}
        return all(call.caller in within for call in outline.calls[inner.bare_name])

    def _broken_caller(self, agent: _Fit, callers: list[Candidate]) -> Doubt | None:
        """Return a doubt if a function that calls the agent fails by a bug of its own.

        To play the inner function would then pass a program that cannot make a move.
        """
        inner = agent.candidate
        for outer in callers:
            fair = [each for each in self._failures[outer] if _is_a_fair_trial(each, agent)]
            likeliest = [a for a in fair if all(a.choice.cost <= b.choice.cost for b in fair)]
            crashes = all(any(r.error for r in each.replies.values()) for each in likeliest)
            if not (crashes or self._seems_to_move(outer)):
                continue  # It may be meant to give no move, as one that prints a hint is.
            if likeliest and all(map(self._fails_by_a_bug, likeliest)):
                reason = (
                    f"seems to choose its moves with {outer.name}, but "
                    f"{how_it_failed(likeliest[0])}. To play {inner.name} instead, name "
                    f"{self._file_name}:{inner.name}"
                )
                return Doubt(reason, "function")
        return None

    def _fails_by_a_bug(self, attempt: Attempt) -> bool:
        convention = attempt.choice.value
        if errors := [reply.error for reply in attempt.replies.values() if reply.error]:
            return all(self._is_a_bug(error, convention) for error in errors)
        # One that is given no board may have made its move in a window.
        has_failed = attempt.evidence.illegal > 0 or attempt.timeouts > 1
        return has_failed and Role.BOARD in convention.arguments

    def _is_a_bug(self, error: BaseException, convention: Convention) -> bool:
        """Tell a program's slip from an error that ends its game, or that comes of being tried."""
        if "NoneType" in str(error) and None in values_in(convention):
            return False  # Arena passes None for an object that it cannot make.
        if isinstance(error, NameError | AttributeError):  # The start of its game may set this.
            return not self._outline.assignments.get(error.name or "")
        return isinstance(error, _SLIPS) and not isinstance(error, NotKnownError)

    def _shipped_form(self, agent: _Fit) -> Convention:
        """Return the convention as a shipped interface has it, if one makes the same calls."""
        found = agent.attempt.convention
        for make in self._named.values():
            shipped = make(self._module, found.function)
            call = replace(shipped, board=found.board, reading=found.reading)
            if replace(call, variables=found.variables) != found or not _is_like(
                shipped, found.board
            ):
                continue
            attempt = self._race(self._depth).finish(Attempt(Choice(shipped)))
            is_same = attempt.fits and attempt.convention == shipped
            if (
                is_same
                and attempt.plays_as(agent.attempt)
                and set(found.variables) <= set(shipped.variables)
            ):
                return shipped
        return found

    def _explain(self, candidates: list[Candidate]) -> Finding:
        """Return the nearest convention, and why it does not do."""
        tried = [each for each in candidates if self._failures.get(each)]
        likely = [each for each in candidates if each.searches or each.is_named_as_agent]
        likely.sort(key=lambda each: not (each.searches and each.is_named_as_agent))
        nearest = next(
            (each for each in likely if each in tried), (likely or tried or candidates)[0]
        )
        if nearest in tried:
            attempts = self._failures[nearest]
            doubt = why_no_fit(nearest.name, attempts)
            convention = nearest_of(attempts).convention
            return Finding(convention, nearest.name, f"{doubt.reason.rstrip('.')}.", (doubt.part,))
        error = self._holders.failures.get(nearest.owner) if nearest.owner else None
        if error and nearest.owner and not self._holders.instances(nearest.owner):
            why = str(error) if isinstance(error, NotKnownError) else describe_exception(error)
            problem = (
                f"has a class {nearest.owner.__name__} of which Arena could make no object: {why}."
            )
            return Finding(None, nearest.name, problem, ("arguments",))
        problem = f"gives Arena no way to show {nearest.name} a position of {self._game}."
        if self._outline.calls["Button"] or self._outline.calls["CTkButton"]:
            problem += " Its board seems to live in a window's buttons."
        return Finding(None, nearest.name, problem, ("board",))


def _is_a_fair_trial(attempt: Attempt, inner: _Fit) -> bool:
    """Tell whether a function had all that it needs to call an inner one, which plays."""
    choice = attempt.choice
    if choice.guesses or choice.stale or choice.is_against_file:
        return False
    errors = [reply.error for reply in attempt.replies.values()]
    has_got_there = (
        inner.candidate.code in attempt.entered
        or attempt.timeouts > 1
        # No other way of calling it would put right a wrong name, or a wrong call.
        or any(isinstance(each, NameError) for each in errors)
        or any(f"{inner.candidate.bare_name}() " in str(each) for each in errors)
    )
    return has_got_there and _is_like(choice.value, inner.attempt.convention.board)


def _adapts_to_the_side(convention: Convention) -> bool:
    """Tell whether a convention turns the board round for the second player, or an argument."""
    has_switch = any(isinstance(each, BySide) for each in convention.arguments)
    return has_switch or convention.board.is_relative


def _likeliest_first(attempts: list[Attempt], race: Race) -> list[Attempt]:
    """Order the conventions of a weak program by legality and by its text, and not by their luck.

    A search with a wrong sign does worse than chance, so its true convention loses the race.
    """
    cheapest = min(each.choice.cost for each in attempts)
    behind = [each for each in race.attempts if each.choice.cost <= cheapest and each.reading]
    behind = [each for each in behind if each not in attempts and not each.evidence.illegal]
    caught_up = [each for each in behind[:_MOST_TO_CATCH_UP] if race.finish(each).fits]
    return sorted([*caught_up, *attempts], key=lambda a: (a.evidence.illegal, a.choice.cost))


def _with_its_own_mark(best: Attempt, race: Race) -> Attempt:
    """Return the convention in which a flawed program always has one mark, if that is likelier.

    A program that is not told its side either counts the pieces, or always plays one mark. If it
    does the second and has a bug, then swapping its marks in half of its games may look better.
    """
    form = best.convention.board
    is_told = any(map(names_the_mover, values_in(best.convention)))
    if best.is_flawless or form.is_relative or is_told:
        return best
    twins = [
        race.finish(each)
        for each in race.attempts
        if each.choice.value.board.is_relative and not each.choice.is_against_file
        if _is_like(each.choice.value, form)
        if replace(each.choice.value, board=form) == best.choice.value
    ]
    for twin in sorted(twins, key=lambda each: (each.choice.cost, each.faults)):
        is_stated = twin.choice.cost < best.choice.cost
        if twin.fits and (is_stated or not best.evidence.is_clearly_better_than(twin.evidence)):
            return twin
    return best


def _replaces(outline: Outline, one: _Fit, other: _Fit) -> bool:
    """Tell whether one function is the agent rather than another that calls it, or that it calls.

    The outer function is what the program plays, bugs and all. But it is passed over if it cannot
    be called soundly, or if it weakens the inner one for a level of difficulty.
    """
    if one.calls(other):
        return not _is_passed_over(outline, one, other)
    return other.calls(one) and _is_passed_over(outline, other, one)


def _is_passed_over(outline: Outline, outer: _Fit, inner: _Fit) -> bool:
    is_sound = inner.attempt.is_flawless or (inner.attempt.is_skilled and inner.candidate.searches)
    if inner.doubt or not is_sound:
        return False
    # A function that plays out a whole turn may end the program, or clear the board, at a win.
    plays_a_turn = outer.attempt.convention.reading.origin is not Origin.ANSWER
    is_unsound = outer.doubt and (outer.attempt.choice.stale or outer.attempt.choice.guesses)
    if is_unsound or (plays_a_turn and outer.fails_at_a_win):
        return True
    is_a_mere_caller = inner.candidate.is_named_as_agent and not outer.candidate.is_named_as_agent
    if is_a_mere_caller and len(inner.candidate.parameters) <= len(outer.candidate.parameters):
        return outer.attempt.plays_as(inner.attempt)
    has_levels = any(
        name in words.DIFFICULTY for name in outline.mentions[outer.candidate.bare_name]
    )
    return has_levels and inner.beats(outer)


def _is_like(convention: Convention, form: BoardForm) -> bool:
    """Tell whether a convention's board has a form, whichever player has which mark."""
    own = convention.board
    is_same_layout = replace(own, marks=form.marks, is_relative=form.is_relative) == form
    return is_same_layout and set(own.marks) == set(form.marks)


def _quickest_first(questions: tuple[Question, ...]) -> list[Question]:
    """Move a few positions with few moves to the front, where most conventions drop out."""
    by_moves = sorted(questions, key=lambda each: len(each.position.legal_moves()))
    first = [each for each in by_moves if each.right][:_QUICKEST_FIRST]
    return first + [each for each in questions if each not in first]
