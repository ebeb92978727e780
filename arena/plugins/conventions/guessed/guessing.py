"""Guessing how to call a program, where its own game has not shown that.

Each function that may be the agent is a `Candidate`. The conventions that it may follow run a
`Race` through test positions. The `Chooser` then picks the agent from the functions that play
legal moves. It is played only if there is `Proof` of its convention.
"""

from dataclasses import replace

from arena.core.game import Game
from arena.core.source import Source
from arena.plugins.conventions.convention import has_board_like
from arena.plugins.conventions.guessed.choosing import Chooser
from arena.plugins.conventions.guessed.conventions import conventions_for
from arena.plugins.conventions.guessed.holders import Holders
from arena.plugins.conventions.guessed.proof import Proof
from arena.plugins.conventions.playing.named import NAMED, is_among
from arena.plugins.conventions.program.outline import ProgramOutline
from arena.plugins.conventions.trying.arguments import tells_the_mover
from arena.plugins.conventions.trying.attempts import Attempt
from arena.plugins.conventions.trying.candidates import Candidate, candidates_in
from arena.plugins.conventions.trying.choices import Choice
from arena.plugins.conventions.trying.doubts import (
    Doubt,
    cannot_call,
    doubt_about_reading,
    nearest_of,
    where_it_stopped,
    why_no_fit,
)
from arena.plugins.conventions.trying.forms import Forms
from arena.plugins.conventions.trying.found import (
    Fit,
    FoundConvention,
    in_doubt,
    settled,
    sketch_of,
)
from arena.plugins.conventions.trying.omissions import rule_of_a_caller
from arena.plugins.conventions.trying.racing import DEPTH, WORK_IN_ALL, Race
from arena.plugins.conventions.trying.trials import Trials
from arena.plugins.scripts.stand_ins import NotKnownError

WORK_FOR_A_LIKELY_AGENT = 3_000_000
WORK_FOR_ANY_OTHER = 200_000
_SHARES = 3
"""A function gets at most one of so many shares of the work that is left, so none goes without."""
_MOST_TO_CATCH_UP = 4
_CHOICES_ONCE_BOARD_IS_KNOWN = 30


class Guesser:
    """Tries the functions of one program, for as long as its work lasts."""

    def __init__(
        self,
        outline: ProgramOutline,
        trials: Trials,
        game: Game,
        source: Source,
    ) -> None:
        self._outline, self._trials, self._game, self._source = outline, trials, game, source
        self._module = outline.modules[0]
        self._forms = Forms(outline, trials, game)
        self._holders = Holders(outline, self._forms, trials, game)
        self._proof = Proof(outline, trials, game)
        self._depth = None if self._holders.arguments.is_tiny else DEPTH
        self._named = {
            name: named.convention for name, named in NAMED.items() if is_among(game, named.games)
        }
        self._chooser = Chooser(outline, source, candidates_in(outline, source.attribute))

    def find(self) -> FoundConvention:
        """Return how to call the program, or else the nearest way and what is wrong with it."""
        chooser, candidates = self._chooser, self._chooser.candidates
        for candidate in candidates:
            if self._has_work_left() and chooser.is_worth_trying(candidate):
                is_likely = chooser.is_likely(candidate) or len(candidates) < 3
                self._try(candidate, WORK_FOR_A_LIKELY_AGENT if is_likely else WORK_FOR_ANY_OTHER)
        # An inner function that plays flawlessly shows the board, which its caller must take too.
        for candidate in chooser.callers_to_try_again():
            self._try(candidate, WORK_FOR_A_LIKELY_AGENT)
        agent = chooser.agent()
        return self._play(agent) if agent else self._without_an_agent()

    def _has_work_left(self) -> bool:
        return WORK_IN_ALL - self._trials.work > _SHARES * WORK_FOR_ANY_OTHER

    def _race(self, depth: int | None) -> Race:
        return Race(self._module, self._trials, self._game, depth)

    def _try(self, candidate: Candidate, work: int) -> None:
        """Race a function's conventions, and give the chooser the best if it fits."""
        fits = self._chooser.fits
        choices = conventions_for(candidate, self._outline, self._forms, self._holders)
        choices += self._of_frameworks(candidate)
        if known := [each.attempt.convention.board for each in fits if each.attempt.is_flawless]:
            # The functions of one program share its board, so a further one needs less work.
            alike = [each for each in choices if has_board_like(each.value, known[0])]
            choices, work = (alike or choices)[:_CHOICES_ONCE_BOARD_IS_KNOWN], work // 2
        race = self._race(self._depth)
        attempts = self._run(race, choices, work)
        self._chooser.attempts[candidate] = race.attempts
        if not attempts and any(each.was_shortened for each in race.attempts):
            is_slow = any(each.timeouts > 1 for each in race.attempts)
            if not fits and candidate.searches:
                attempts = self._run(self._race(1 if is_slow else None), choices, work // 2)
        if not attempts:
            return
        best = self._proof.best_of(candidate, attempts)
        rivals = [each for each in attempts if each is not best]
        doubt = self._proof.doubt_about(candidate, best, rivals)
        as_likely = [each for each in race.attempts if each.reading and each.cost <= best.cost]
        fails_at_a_win = any(each.fails_at_a_win for each in as_likely)
        fits.append(Fit(candidate, best, doubt, fails_at_a_win))

    def _run(self, race: Race, choices: list[Choice], work: int) -> list[Attempt]:
        """Race the conventions that agree with the file, and the others if those play badly."""
        work = min(work, (WORK_IN_ALL - self._trials.work) // _SHARES)
        sound = [each for each in choices if not (each.is_against_file or each.stale)]
        attempts = race.run(sound, work)
        if not attempts:  # The work may have run out before a convention with no fault finished.
            legal = [each for each in race.attempts if each.fits and not each.evidence.illegal]
            attempts = sorted(legal, key=lambda each: (-each.asked, each.cost))
        if attempts and attempts[0].is_ruled_out:
            attempts = race.run(_with_other_sides(attempts[0], sound, race), work // 2) or attempts
        if attempts and not attempts[0].is_skilled:
            # A slow convention may finish first only because it was asked less.
            race.finish(min(attempts, key=lambda each: each.evidence.chance), works_longer=True)
            attempts.sort(key=lambda each: not (each.is_skilled and each.fits))
        if attempts and not attempts[0].is_flawless:
            attempts = _likeliest_first(attempts, race)
        if attempts and attempts[0].is_skilled:
            return attempts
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

    def _play(self, agent: Fit) -> FoundConvention:
        """Return the finding for the function that was chosen as the agent."""
        chooser, name = self._chooser, agent.candidate.name
        if stronger := chooser.stronger_than(agent):
            if not (agent.candidate.is_named_as_agent or agent.attempt.is_flawless):
                return self._without_an_agent()
            nearest = self._explain(stronger)
            remedy = f"To play {name} instead, name {chooser.source_of(agent.candidate)}."
            return replace(nearest, problem=f"{nearest.problem} {remedy}")
        if doubt := chooser.doubt_about(agent):
            return in_doubt(name, agent.attempt, doubt)
        notes = chooser.notes_on(agent)
        if omission := rule_of_a_caller(self._outline, agent, bool(self._source.attribute)):
            if omission.refusal:
                return in_doubt(name, agent.attempt, Doubt(omission.refusal, "function"))
            notes += (omission.note,)
        return settled(agent, self._race(self._depth), notes)

    def _without_an_agent(self) -> FoundConvention:
        """Return why nothing can be played. A function that may be a mere helper is not named."""
        if agent := self._chooser.apparent_agent():
            return self._explain(agent)
        problem = (
            "has no function that Arena could see to choose a move. If one does, name it after a "
            "colon, as in FILE:FUNCTION. If the game's loop chooses the computer's move, put those "
            "lines in a function that takes the board."
        )
        return FoundConvention(problem=problem, doubts=("function",))

    def _explain(self, agent: Candidate) -> FoundConvention:
        """Return why a function does not fit, with a call of it for its author to correct."""
        for fit in self._chooser.fits:
            if fit.candidate is agent:
                return in_doubt(
                    agent.name, fit.attempt, fit.doubt or doubt_about_reading(agent.name)
                )
        # A framework's convention is tried on any function, so its failure says nothing.
        tried = self._chooser.attempts.get(agent, [])
        error = self._holders.failures.get(agent.owner) if agent.owner else None
        if attempts := [each for each in tried if each.choice.boards or each.reading]:
            doubt = why_no_fit(agent.name, attempts)
            if doubt.part != "arguments":
                return in_doubt(agent.name, nearest_of(attempts), doubt)
        elif error and agent.owner and not self._holders.instances(agent.owner):
            why = f": {error}" if isinstance(error, NotKnownError) else where_it_stopped(error)
            obstacle = f"Arena could not make a {agent.owner.__name__}{why}"
            doubt = cannot_call(agent.name, obstacle, "arguments")
        else:
            doubt = cannot_call(agent.name, "Arena could not see how to give it the board", "board")
        return FoundConvention(sketch_of(agent), agent.name, f"{doubt.reason}.", (doubt.part,))


def _with_other_sides(misled: Attempt, choices: list[Choice], race: Race) -> list[Choice]:
    """Return the untried conventions that share a board with one that played for the wrong side."""
    tried = {id(each.choice) for each in race.attempts}
    alike = [each for each in choices if has_board_like(each.value, misled.convention.board)]
    return [each for each in alike if id(each) not in tried]


def _likeliest_first(attempts: list[Attempt], race: Race) -> list[Attempt]:
    """Order the conventions of a flawed program by legality and by its text, and not by their luck.

    Among many conventions, one may hide a few of the program's mistakes. And a search with a wrong
    sign does worse than chance, so its true convention loses the race.
    """
    best = attempts[0]
    form = best.convention.board
    is_told = tells_the_mover(best.convention)

    def keeps_one_mark(other: Attempt) -> bool:
        """Whether it is the best convention, but with the same mark in both seats."""
        is_twin = replace(other.choice.value, board=form) == best.choice.value
        is_turned = other.convention.board.is_relative and not (form.is_relative or is_told)
        return is_twin and is_turned and has_board_like(other.convention, form)

    def may_be_true(other: Attempt) -> bool:
        if not best.is_skilled or (keeps_one_mark(other) and other.cost < best.cost):
            return True
        return other.is_skilled and not best.evidence.is_clearly_better_than(other.evidence)

    def rank(other: Attempt) -> tuple[int, ...]:
        return other.evidence.illegal, other.cost, not keeps_one_mark(other), not other.is_skilled

    likelier = [
        each
        for each in sorted(race.attempts, key=lambda each: (each.cost, -each.asked))
        if each.reading and each not in attempts and not each.evidence.illegal
        if each.cost < best.cost
        or (each.cost == best.cost and (keeps_one_mark(each) or not best.is_skilled))
    ]
    caught_up = [each for each in likelier[:_MOST_TO_CATCH_UP] if race.finish(each).fits]
    return sorted(filter(may_be_true, [*attempts, *caught_up]), key=rank)
