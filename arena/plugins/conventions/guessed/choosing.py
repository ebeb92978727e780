"""Choosing which of a program's functions is its agent, once they have been tried.

Of those that play legal moves, it is the outermost, and then the one that the program's own game
uses. A function is never played in place of one that seems to be the real agent.
"""

import ast

from arena.core.messages import listed
from arena.core.source import Source
from arena.plugins.conventions.convention import Convention, Origin, Role, has_board_like, values_in
from arena.plugins.conventions.program import vocabulary as words
from arena.plugins.conventions.program.hints import searches_only_for_hints
from arena.plugins.conventions.program.outline import ProgramOutline
from arena.plugins.conventions.trying.attempts import Attempt
from arena.plugins.conventions.trying.candidates import Candidate
from arena.plugins.conventions.trying.doubts import Doubt, how_it_failed
from arena.plugins.conventions.trying.found import Fit
from arena.plugins.scripts.stand_ins import NotKnownError

_LEARNING = words.Words(r"train\w* learn update")
_SLIPS = (ArithmeticError, LookupError, RecursionError, TypeError, ValueError)


class Chooser:
    """Keeps what the trials of a program's functions have shown, and says what follows from it."""

    def __init__(
        self, outline: ProgramOutline, source: Source, candidates: list[Candidate]
    ) -> None:
        self._outline, self._source, self.candidates = outline, source, candidates
        self.attempts: dict[Candidate, list[Attempt]] = {}
        """Every convention that each function was tried under."""
        self.fits: list[Fit] = []

    # What to try.

    def is_likely(self, candidate: Candidate) -> bool:
        """Tell whether the program's text suggests that a function may be its agent."""
        return candidate.searches or self._seems_to_move(candidate)

    def is_worth_trying(self, candidate: Candidate) -> bool:
        """Tell whether a function could be a better choice than those that fit already."""
        for fit in self.fits:
            if not fit.doubt and fit.attempt.is_skilled:
                if candidate.code in fit.attempt.entered and fit.attempt.is_flawless:
                    return False
                if not (fit.candidate.bare_name in candidate.reach or self.is_likely(candidate)):
                    return False
        return True

    def callers_to_try_again(self) -> list[Candidate]:
        """List the functions that seem to move and did not fit, but call a flawless one."""
        inner = {each.candidate.bare_name for each in self.fits if each.attempt.is_flawless}
        return [each for each in self._failed() if self._seems_to_move(each) and inner & each.reach]

    def _failed(self) -> list[Candidate]:
        fitting = [each.candidate for each in self.fits]
        return [each for each in self.attempts if each not in fitting]

    def _seems_to_move(self, candidate: Candidate) -> bool:
        """Tell whether a function's name, or the use of its answer, shows that it chooses moves."""
        if candidate.is_named_as_agent:
            return True
        is_other = candidate.asks_a_person or candidate.name in words.HUMAN
        is_other = is_other or candidate.bare_name in words.HELPING
        return not is_other and self._outline.plays_answer_of(candidate.bare_name)

    def _moves_in_its_game(self, candidate: Candidate) -> bool:
        """Tell whether the program's own game seems to get moves from a function."""
        is_run = self._is_used(candidate) and self._outline.is_part_of_game(candidate.bare_name)
        return is_run and self._seems_to_move(candidate)

    def _is_used(self, candidate: Candidate) -> bool:
        is_made = not candidate.owner or bool(self._outline.calls[candidate.owner.__name__])
        return is_made and self._outline.is_used(candidate.bare_name)

    # Which to play.

    def agent(self) -> Fit | None:
        """Return the function that is the agent, if any of those that fit could be."""
        return next(iter(self._ranked()), None)

    def apparent_agent(self) -> Candidate | None:
        """Return the outermost function that shows signs of choosing moves, if any does."""
        movers = [each for each in self.candidates if self._may_give_a_move(each)]
        has_no_choice = self._source.attribute or len(self.candidates) == 1
        return self._outermost_of(movers or (self.candidates if has_no_choice else []))

    def _outermost_of(self, candidates: list[Candidate]) -> Candidate | None:
        def rank(one: Candidate) -> tuple[int, ...]:
            name = one.bare_name
            others = [each for each in candidates if each.bare_name not in (name, *one.reach)]
            is_inner = name.startswith("_") or any(name in each.reach for each in others)
            is_unused, size = not self._is_used(one), len(one.code.co_code)
            return not one.searches, is_inner, name not in words.MOVING, is_unused, -size

        return min(candidates, key=rank, default=None)

    def _may_give_a_move(self, candidate: Candidate) -> bool:
        """Tell a function that gives a move from a step of the game, or one that gives a score."""
        name, nodes = candidate.bare_name, self._outline.nodes[candidate.bare_name]
        if name in _LEARNING or (_takes_a_move(candidate) and name.lower() not in words.AGENT):
            return False
        if candidate.is_named_as_agent or (candidate.searches and name.lower() in words.AGENT):
            return True
        has_a_loop = any(isinstance(each, ast.While) for each in nodes)
        if candidate.asks_a_person or has_a_loop or _takes_a_move(candidate):
            return False
        gives_more = any(isinstance(getattr(each, "value", None), ast.Tuple) for each in nodes)
        is_a_root = candidate.searches and (gives_more or name in words.MOVING)
        return is_a_root or self._seems_to_move(candidate)

    def _ranked(self) -> list[Fit]:
        """List the outermost functions that could be the agent, the likeliest first."""
        fits = [each for each in self.fits if self._could_be_the_agent(each)]
        outermost = [fit for fit in fits if not any(self._replaces(each, fit) for each in fits)]

        def rank(fit: Fit) -> tuple[bool, ...]:
            # A trial cuts a search short, so a simpler function may well seem to beat it.
            is_a_sound_search = fit.candidate.searches and fit.attempt.is_skilled and not fit.doubt
            return (
                not (is_a_sound_search and self._moves_in_its_game(fit.candidate)),
                not is_a_sound_search,
                any(other.beats(fit) for other in outermost),
                not fit.candidate.searches,
                bool(fit.doubt),
                bool(fit.attempt.evidence.illegal),
                not self._is_used(fit.candidate),
            )

        return sorted(outermost or fits, key=rank)

    def _could_be_the_agent(self, fit: Fit) -> bool:
        """Tell a weak agent from a helper that happens to give legal moves, such as a list."""
        candidate, attempt = fit.candidate, fit.attempt
        if self._source.attribute == candidate.name:
            return True
        if attempt.is_skilled:
            is_helper = self._outline.is_used(candidate.bare_name) and not candidate.searches
            return not (is_helper and attempt.evidence.illegal and not candidate.is_named_as_agent)
        if attempt.lists_moves:
            return False
        if candidate.searches or candidate.is_named_as_agent:
            return True
        has_better = any(each.searches or each.is_named_as_agent for each in self.candidates)
        return not has_better and candidate.bare_name not in words.HELPING

    def _replaces(self, one: Fit, other: Fit) -> bool:
        """Tell whether one function is the agent rather than its caller, or one that it calls.

        The outer function is what the program plays, bugs and all. But it is passed over if it
        cannot be called soundly, or if it weakens the inner one for a level of difficulty.
        """
        if one.calls(other):
            return not self._is_passed_over(one, other)
        return other.calls(one) and self._is_passed_over(other, one)

    def _is_passed_over(self, outer: Fit, inner: Fit) -> bool:
        is_sound = inner.attempt.is_flawless or (
            inner.attempt.is_skilled and inner.candidate.searches
        )
        if inner.doubt or not is_sound or (outer.doubt and outer.doubt.is_in_the_file):
            return False
        # A function that plays out a whole turn may end the program, or clear the board, at a win.
        plays_a_turn = outer.attempt.convention.reading.origin is not Origin.ANSWER
        is_unsound = outer.doubt and (outer.attempt.choice.stale or outer.attempt.choice.guesses)
        plays_alike = outer.attempt.plays_as(inner.attempt)
        if is_unsound or (plays_a_turn and outer.fails_at_a_win and not plays_alike):
            return True
        is_a_mere_caller = (
            inner.candidate.is_named_as_agent and not outer.candidate.is_named_as_agent
        )
        if is_a_mere_caller and len(inner.candidate.parameters) <= len(outer.candidate.parameters):
            return plays_alike
        has_levels = any(
            name in words.DIFFICULTY for name in self._outline.mentions[outer.candidate.bare_name]
        )
        return has_levels and inner.beats(outer)

    # What speaks against it.

    def source_of(self, candidate: Candidate) -> str:
        """Return what a user would write to have a function played."""
        return f"{self._source.files[0].path.name}:{candidate.name}"

    def stronger_than(self, agent: Fit) -> Candidate | None:
        """Return a function that seems to be the real agent, and that could not be called."""
        own = agent.candidate
        if self._source.attribute == own.name:
            return None
        likely = [each for each in self.candidates if self.is_likely(each)]
        likely = [c for c in likely if c.is_named_as_agent or not c.asks_a_person] or likely
        if not own.searches and (searches := [each for each in likely if each.searches]):
            return self._outermost_of([*filter(self._may_give_a_move, searches)] or searches)
        # A step of a search may give legal moves too, as expanding a node does.
        is_whole = own.bare_name in self._outline.searches or own.is_named_as_agent
        for other in self._failed():
            is_only_a_part = own.bare_name in other.reach and not is_whole
            # Of players with one interface, the simplest is often only there to be played against.
            is_fuller = len(other.code.co_code) > len(own.code.co_code) and not other.asks_a_person
            is_another_player = other.bare_name == own.bare_name and is_fuller and not own.searches
            is_stronger = (is_only_a_part or is_another_player) and not agent.attempt.is_flawless
            if is_stronger and other.is_named_as_agent:
                return other
        # A caller with several answers may have moves of its own, by a rule or at an easy level.
        movers = [each for each in self._failed_callers(own) if self._seems_to_move(each)]
        choosers = [each for each in movers if self._outline.answers_of(each.bare_name) > 1]
        return next((each for each in choosers if not _takes_a_move(each)), None)

    def doubt_about(self, agent: Fit) -> Doubt | None:
        """Return a reason not to play the function that was chosen, if there is one."""
        return agent.doubt or self._unused_agent(agent.candidate) or self._broken_caller(agent)

    def _unused_agent(self, agent: Candidate) -> Doubt | None:
        """Return a doubt if the program's own game gets its moves from another function only."""
        in_game = [each.candidate for each in self.fits if self._moves_in_its_game(each.candidate)]
        is_a_hint = agent.searches and searches_only_for_hints(self._outline)
        in_game = [each for each in in_game if not (is_a_hint and each.searches)]
        is_used = self._is_used(agent) or self._outline.is_part_of_game(agent.bare_name)
        if self._source.attribute or not in_game or (is_used and not is_a_hint):
            return None
        used = in_game[0]
        use = f"calls {agent.name} only for hints" if is_a_hint else f"never calls {agent.name}"
        reason = (
            f"plays its own game with {used.name}, and {use}. Name the one to play: "
            f"{self.source_of(used)} or {self.source_of(agent)}"
        )
        return Doubt(reason, "function")

    def _failed_callers(self, inner: Candidate) -> list[Candidate]:
        """List the functions that seem to move by calling this one, and gave no legal moves."""
        return [
            outer
            for outer in self._failed()
            if inner.bare_name in outer.reach and outer.bare_name not in inner.reach
            # Methods of one name may be in several classes, so a call of another's has to be seen.
            if outer.owner in (None, inner.owner)
            or len(self._outline.definitions[inner.bare_name]) <= 1
            or any(inner.code in each.entered for each in self.attempts[outer])
            if self._seems_to_move(outer) or self._is_the_only_way_to(inner, outer)
            if not self._outline.calls_in_a_while_loop(outer.bare_name, inner.bare_name)
        ]

    def _is_the_only_way_to(self, inner: Candidate, outer: Candidate) -> bool:
        """Tell whether the program calls an inner function only by way of an outer one."""
        within = {outer.bare_name, *outer.reach}
        return all(call.caller in within for call in self._outline.calls[inner.bare_name])

    def _broken_caller(self, agent: Fit) -> Doubt | None:
        """Return a doubt if a function that calls the agent fails by a bug of its own.

        To play the inner function would then pass a program that cannot make a move.
        """
        inner = agent.candidate
        for outer in self._failed_callers(inner):
            fair = [each for each in self.attempts[outer] if _is_a_fair_trial(each, agent)]
            likeliest = [a for a in fair if all(a.choice.cost <= b.choice.cost for b in fair)]
            crashes = all(any(r.error for r in each.replies.values()) for each in likeliest)
            if not (crashes or self._seems_to_move(outer)):
                continue  # It may be meant to give no move, as one that prints a hint is.
            if likeliest and all(map(self._fails_by_a_bug, likeliest)):
                reason = (
                    f"seems to choose its moves with {outer.name}, but "
                    f"{how_it_failed(likeliest[0])}. To play {inner.name} instead, name "
                    f"{self.source_of(inner)}"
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

    # What its user should know.

    def notes_on(self, agent: Fit) -> tuple[str, ...]:
        """Return what was chosen for a program. Each continues a sentence that begins with it."""
        own, notes = agent.candidate, [*agent.notes]
        callers = [each for each in self._failed_callers(own) if not _takes_a_move(each)]
        if movers := [each.name for each in callers if self._seems_to_move(each)]:
            notes.append(f"also has {movers[0]}, which calls {own.name} and could not be tested")
        if rivals := self._rivals_of(agent):
            is_the_one_used = self._is_used(own) and not any(map(self._is_used, rivals))
            why = ", which the file itself uses" if is_the_one_used else ""
            notes.append(
                f"could also be played by {listed([each.name for each in rivals], most=4)}, and "
                f'plays {own.name}{why}. For another, give "source: {self.source_of(rivals[0])}"'
            )
        return tuple(notes)

    def _rivals_of(self, agent: Fit) -> list[Candidate]:
        """List the other functions that a user may have meant to be played."""
        own, others = agent.candidate, [each for each in self._ranked() if each is not agent]
        as_good = [
            each
            for each in others
            if each.candidate.searches >= own.searches and not agent.beats(each)
            if each.candidate.code not in agent.attempt.entered and not each.calls(agent)
        ]
        return [each.candidate for each in as_good]


def _takes_a_move(candidate: Candidate) -> bool:
    """Tell whether a function is given the person's move, and so is a step of the game."""
    required = [each for each in candidate.parameters if each.default is each.empty]
    return any(each.name in words.ONE_MOVE for each in required)


def _is_a_fair_trial(attempt: Attempt, inner: Fit) -> bool:
    """Tell whether a function had all that it needs to call an inner one, which plays."""
    choice = attempt.choice
    errors = [reply.error for reply in attempt.replies.values()]
    # No other board would put right a wrong name, or a wrong call.
    if any(isinstance(e, NameError) or f"{inner.candidate.bare_name}() " in str(e) for e in errors):
        return True
    if choice.guesses or choice.stale or choice.is_against_file:
        return False
    has_got_there = inner.candidate.code in attempt.entered or attempt.timeouts > 1
    return has_got_there and has_board_like(choice.value, inner.attempt.convention.board)
