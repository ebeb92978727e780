"""Picking a program's agent from the calls that were seen in its own game.

The game may have several computer players, and each may be a `Chain` of functions. The agent is the
outermost function that passes the `Tester`, in the strongest player.
"""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from functools import cache, partial

from arena.core.errors import InputError
from arena.core.game import Game
from arena.core.messages import listed
from arena.core.source import Source
from arena.plugins.conventions.convention import Convention, Origin
from arena.plugins.conventions.own_game.recording import SeenGame
from arena.plugins.conventions.playing.options import given_by_name, with_options
from arena.plugins.conventions.positions.evidence import Kind
from arena.plugins.conventions.program.hints import searches_only_for_hints
from arena.plugins.conventions.program.outline import ProgramOutline
from arena.plugins.conventions.program.vocabulary import DIFFICULTY, ONE_MOVE, names_a_limit
from arena.plugins.conventions.seen.conventions import BOTH_SEATS, conventions_seen
from arena.plugins.conventions.seen.sightings import (
    Chain,
    Sighting,
    asked_before,
    furthest_sighted,
    players_seen,
)
from arena.plugins.conventions.seen.strength import Strength
from arena.plugins.conventions.seen.testing import Tester
from arena.plugins.conventions.trying.arguments import HAS_LEVELS, Arguments
from arena.plugins.conventions.trying.attempts import Attempt
from arena.plugins.conventions.trying.candidates import Candidate, candidates_in
from arena.plugins.conventions.trying.choices import Choice, Chosen
from arena.plugins.conventions.trying.doubts import Doubt, nearest_of, why_no_fit
from arena.plugins.conventions.trying.forms import Forms
from arena.plugins.conventions.trying.found import Fit, FoundConvention, in_doubt, settled
from arena.plugins.conventions.trying.omissions import (
    Omission,
    earlier_function,
    move_made_without,
    rule_of_a_caller,
    untested_caller,
)
from arena.plugins.conventions.trying.racing import DEPTH
from arena.plugins.conventions.trying.trials import Trials
from arena.plugins.scripts.stand_ins import NotKnownError

_MOST_CONVENTIONS = 12
_MOST_PLAYERS = 4
_MOST_IN_THE_OTHER_SEAT = 2


class Checker:
    """Checks the calls that one program was seen to make, and picks its agent from them."""

    def __init__(self, outline: ProgramOutline, trials: Trials, game: Game, source: Source) -> None:
        self._outline, self._source = outline, source
        self._candidates = candidates_in(outline, source.attribute)
        self._forms = Forms(outline, trials, game)
        arguments = Arguments(outline, self._forms, game)
        depth = None if arguments.is_tiny else DEPTH
        self._tester = Tester(outline.modules[0], trials, game, depth)
        self._attempts = self._tester.attempts
        self._conventions = cache(partial(conventions_seen, outline, arguments, trials))
        self._sightings: list[Sighting] = []
        self._fits: dict[str, Fit | None] = {}

    def find(self, own_games: Sequence[SeenGame]) -> FoundConvention | None:
        """Return what comes of the seen calls, or None if they do not show which is the agent."""
        everyone = players_seen(own_games, self._candidates, self._forms)
        sightings = [sighting for chain in everyone for sighting in chain]
        # A game that let the person break its rules may show a single call in the wrong seat.
        self._sightings = [each for each in sightings if len(each.calls) > 1] or sightings
        players = furthest_sighted(everyone)
        if not players or self._is_only_an_easy_level(players[0][0], own_games):
            return None
        agent = self._strongest(players)
        if agent and agent.doubt:
            return in_doubt(agent.candidate.name, agent.attempt, agent.doubt)
        if agent:
            sighting = next(s for chain in players for s in chain if s.candidate is agent.candidate)
            return self._play(agent, sighting, players)
        for top, *_ in players:
            attempts, name = self._attempts.get(top.candidate), top.candidate.name
            if attempts and not (any(a.fits for a in attempts) or self._is_told_the_move(top)):
                return in_doubt(name, nearest_of(attempts), why_no_fit(name, attempts))
        return None

    def _play(self, seen: Fit, sighting: Sighting, players: Sequence[Chain]) -> FoundConvention:
        """Return the finding for a function that passes, unless it would misrepresent the program.

        First it is put at its hardest level. Then it must be the whole of the computer's player.
        """
        strength = Strength(self._outline, self._tester)
        agent = strength.at_hardest_setting(seen, sighting)
        if doubt := agent.doubt or strength.doubt_about_mark(agent, sighting):
            return _refused_for_good(agent, doubt)
        is_named, harder = bool(self._source.attribute), None
        if not (is_named or sighting.searches or agent.attempt.is_flawless):
            harder = strength.harder_function(agent, self._candidates)

        omissions = self._omissions(agent, sighting, players)
        if reason := next((each.refusal for each in omissions if each.refusal), None):
            # If the game was seen at an easy level, more is in doubt than who chooses its moves.
            part = "function" if agent is seen and not harder else "arguments"
            return _refused_for_good(agent, Doubt(reason, part))
        if harder:
            note = f"{HAS_LEVELS} {harder.candidate.name}, not {agent.candidate.name}"
            found = settled(harder, self._tester.race(), (*harder.notes, note))
            return replace(found, is_seen=False)
        notes = [
            *agent.notes,
            *self._note_on_others(sighting, players),
            *self._note_on_sides(agent),
            *_note_on_level(agent, sighting),
            *(each.note for each in omissions),
        ]
        return settled(agent, self._tester.race(), notes)

    def _omissions(
        self, agent: Fit, sighting: Sighting, players: Sequence[Chain]
    ) -> list[Omission]:
        """List the steps in the choice of a move that its game takes outside a function."""
        is_named, is_tiny = bool(self._source.attribute), not self._tester.depth
        outer = next(chain[0].candidate for chain in players if sighting in chain)
        ran = {each.code.co_name for each in sighting.game.calls}
        first_ply = len(sighting.positions[0].history)
        found = (
            earlier_function(agent, self._partner_of(sighting), is_named)
            or rule_of_a_caller(self._outline, agent, is_named, among={"", *ran}),
            untested_caller(agent, outer),
            move_made_without(agent, sighting.moves_made_without_it, first_ply, is_named, is_tiny),
        )
        return [each for each in found if each]

    def _partner_of(self, sighting: Sighting) -> Candidate | None:
        """Return a function that the game asks first, and that gives a move when there is a win."""
        for earlier in asked_before(sighting, self._candidates)[:_MOST_PLAYERS]:
            for choice in [each for each in self._conventions(earlier) if each.boards][:1]:
                if self._tester.race(Kind.WIN).finish(Attempt(choice)).is_skilled:
                    return earlier.candidate
        return None

    def _note_on_sides(self, agent: Fit) -> list[str]:
        """Return a list of a note if a function had either mark and now keeps one, or else []."""
        own = [each for each in self._sightings if each.candidate is agent.candidate]
        seats, marks = {e.seat for e in own}, {e.forms[0].marks[e.seat] for e in own}
        if len(seats) > 1 and len(marks) > 1 and agent.attempt.convention.board.is_relative:
            return ["plays either side in its own game, but here always plays the same one"]
        return []

    def _is_only_an_easy_level(self, seen: Sighting, own_games: Sequence[SeenGame]) -> bool:
        """Tell whether the program uses a search, at a level to which Arena has found no way."""
        if seen.searches or self._source.attribute == seen.candidate.name:
            return False
        outline = self._outline
        ran = {call.code.co_name for game in own_games for call in game.calls}
        in_use = ran.union(*map(outline.reach, (*ran, "", "main", "__init__")))
        return not (in_use.isdisjoint(outline.searches) or searches_only_for_hints(outline))

    def _note_on_others(self, seen: Sighting, players: Sequence[Chain]) -> list[str]:
        """Return a list of a note on the other functions that a user may have meant, or []."""
        agent, others = seen.candidate, [top.candidate for top, *_ in players if top.searches]
        if not seen.searches:
            others += [each for each in self._candidates if each.searches][:1]
        others = [each for each in others if each.bare_name not in agent.reach]
        names = [*{each.name: None for each in others if agent.bare_name not in each.reach}]
        names = [name for name in names if name != agent.name]
        if not names:
            return []
        file = self._source.files[0].path.name
        return [
            f"could also be played by {listed(names, most=4)}, and plays {agent.name}. "
            f'For another, give "source: {file}:{names[0]}"'
        ]

    def _strongest(self, players: Sequence[Chain]) -> Fit | None:
        """Return the strongest of a game's computer players, or None if that cannot be told."""
        best, is_complete = None, True
        for chain in players[:_MOST_PLAYERS]:
            fit = self._outermost(chain)
            if best and not fit and self._tester.is_out_of_work:
                break  # A note names the players that there was no time to try.
            is_called = bool(fit and not fit.doubt)
            if not is_called and self._is_told_the_move(chain[0]):
                continue
            is_complete &= is_called
            if fit and (not best or (not fit.doubt and (best.doubt or fit.beats(best)))):
                best = fit
            if best and not best.doubt and not best.attempt.evidence.wrong:
                return best
        # A player that could not be called may be the strongest.
        return best if is_complete or (best and best.doubt) else None

    def _is_told_the_move(self, sighting: Sighting) -> bool:
        """Tell whether a function only carries out a choice, such as a click of the person's."""
        parameters = {each.name for each in sighting.candidate.parameters}
        stale = {name for each in self._attempts.get(sighting.candidate, []) for name in each.stale}
        return not sighting.searches and any(e in parameters or e in ONE_MOVE for e in stale)

    def _outermost(self, chain: Chain) -> Fit | None:
        """Return the first function that passes, or else the first that gives legal moves."""
        fits = []
        for sighting in chain:
            choices = self._in_both_seats(sighting)
            key = repr([each.value for each in choices[:1]])
            if key not in self._fits:  # Several games may have made the same calls.
                self._fits[key] = self._check(sighting, choices)
            if fit := self._fits[key]:
                if not (fit.doubt or _may_need_its_game(fit)):
                    return fit
                fits.append(fit)
            elif self._has_a_wrong_name(sighting.candidate):
                break  # To play the function that it calls would hide this bug.
        return min(fits, key=lambda each: bool(each.doubt), default=None)

    def _has_a_wrong_name(self, candidate: Candidate) -> bool:
        """Tell whether a function failed for want of a variable that the program never sets."""
        attempts = self._attempts.get(candidate, [])
        errors = [reply.error for each in attempts for reply in each.replies.values()]
        names = [error.name for error in errors if isinstance(error, NameError) and error.name]
        return any(not self._outline.assignments.get(name) for name in names)

    def _in_both_seats(self, sighting: Sighting) -> list[Choice]:
        """List a sighting's conventions, beginning with any that its game uses in both seats."""
        line, own = sighting.calls[0].line, self._conventions(sighting)
        # A game that has several players may call any of them from one line.
        others = [
            each
            for each in self._sightings
            if each.seat != sighting.seat
            if each.candidate is sighting.candidate or each.calls[0].line == line
        ]
        others.sort(key=lambda each: each.candidate is not sighting.candidate)
        shared = {
            self._manner_of(each.value)
            for other in others[:_MOST_IN_THE_OTHER_SEAT]
            for each in self._conventions(other)
            if each.value.board.is_relative or not each.fixes_the_side
        }
        own = [
            replace(each, seats=BOTH_SEATS) if self._manner_of(each.value) in shared else each
            for each in own
        ]
        return sorted(own, key=lambda each: each.seats != BOTH_SEATS)

    def _manner_of(self, convention: Convention) -> str:
        """Return a text that is the same for calls that differ only in the player or its level."""
        code = self._outline.modules[0]
        with suppress(InputError, AttributeError):
            names = given_by_name(code, convention)
            own = [e for e in names if e == "name" or e in DIFFICULTY or names_a_limit(e)]
            convention = with_options(code, convention, dict.fromkeys(own))
        return repr(replace(convention, function=""))

    def _check(self, sighting: Sighting, choices: list[Choice]) -> Fit | None:
        """Return the best of a function's conventions, if any gives legal moves."""
        choices = [each for each in choices if each.boards]
        choices = [each for each in choices if not each.stale][:_MOST_CONVENTIONS] or choices[:1]
        candidate, is_slow = sighting.candidate, sighting.is_slow
        fit = self._tester.first_to_pass(candidate, choices, is_slow)
        if not fit and any(each.was_shortened for each in self._attempts[candidate]):
            # Some searches give a move only at the depth at which they expect to start.
            fit = self._tester.first_to_pass(candidate, choices, is_slow, in_full=True)
        return fit


def _note_on_level(agent: Fit, sighting: Sighting) -> list[str]:
    """Return a list of a note on the level that Arena picked in a menu, unless there is one."""
    levels = [each.level for each in sighting.game.answers if each.level]
    if not levels or any(each.chosen is Chosen.LEVEL for each in agent.attempt.choice.notes):
        return []
    return [f'{HAS_LEVELS} at the one that Arena chose by answering "{levels[-1]}"']


def _refused_for_good(agent: Fit, doubt: Doubt) -> FoundConvention:
    """Return a refusal that rests on what the program's own game showed, so no guess is tried."""
    return replace(in_doubt(agent.candidate.name, agent.attempt, doubt), is_final=True)


def _may_need_its_game(fit: Fit) -> bool:
    """Tell whether a function fails at times for want of a window, or by ending its own game."""
    errors = [reply.error for reply in fit.attempt.replies.values()]
    plays_a_turn = fit.attempt.convention.reading.origin is not Origin.ANSWER
    needs_a_window = any(isinstance(each, NotKnownError) for each in errors)
    return needs_a_window or (plays_a_turn and fit.fails_at_a_win)
