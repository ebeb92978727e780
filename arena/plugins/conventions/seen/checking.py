"""Checking the calls that were seen in a program's own game on the test positions.

A seen call need not play well: that is the program's own affair. It has to give legal moves, which
shows that Arena can make the call in any position. If only one seat was seen, it has to play alike
in both, which shows that the other has been guessed correctly.
"""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from functools import cache, partial

from arena.core.errors import InputError
from arena.core.game import Game
from arena.core.messages import listed
from arena.core.source import Source
from arena.plugins.conventions.convention import Convention, Name, Origin, Role, values_in
from arena.plugins.conventions.own_game.recording import SeenGame
from arena.plugins.conventions.playing.options import given_by_name, with_options
from arena.plugins.conventions.positions.evidence import Kind, TrialVerdict
from arena.plugins.conventions.program.hints import searches_only_for_hints
from arena.plugins.conventions.program.outline import ProgramOutline
from arena.plugins.conventions.program.vocabulary import DIFFICULTY, names_a_limit
from arena.plugins.conventions.seen.conventions import (
    BOTH_SEATS,
    conventions_seen,
    has_a_fixed_mark,
)
from arena.plugins.conventions.seen.levels import Levels, Setting, strength_of
from arena.plugins.conventions.seen.sightings import (
    Chain,
    Sighting,
    asked_before,
    furthest_sighted,
    players_seen,
)
from arena.plugins.conventions.trying.arguments import Arguments
from arena.plugins.conventions.trying.attempts import Attempt
from arena.plugins.conventions.trying.candidates import Candidate, candidates_in
from arena.plugins.conventions.trying.choices import Choice
from arena.plugins.conventions.trying.doubts import (
    Doubt,
    doubt_about_seen_call,
    nearest_of,
    why_no_fit,
)
from arena.plugins.conventions.trying.forms import Forms
from arena.plugins.conventions.trying.found import Fit, FoundConvention, in_doubt, settled
from arena.plugins.conventions.trying.racing import DEPTH, WORK_IN_ALL, Race
from arena.plugins.conventions.trying.trials import Trials
from arena.plugins.scripts.stand_ins import NotKnownError

_WORK_FOR_SEEN_CALLS = WORK_IN_ALL // 2
_MOST_CONVENTIONS = 12
_MOST_PLAYERS = 4
_MOST_IN_THE_OTHER_SEAT = 2
_HAS_LEVELS = "has levels of difficulty, and plays"
_MOST_FAULTS_BY_CHANCE = 1
"""A program may err in so many more positions in one seat than in the other, by mere chance."""


class Checker:
    """Checks the calls that one program was seen to make, and picks its agent from them."""

    def __init__(self, outline: ProgramOutline, trials: Trials, game: Game, source: Source) -> None:
        self._outline, self._trials, self._game, self._source = outline, trials, game, source
        self._candidates = candidates_in(outline, source.attribute)
        self._forms = Forms(outline, trials, game)
        arguments = Arguments(outline, self._forms, game)
        self._depth = None if arguments.is_tiny else DEPTH
        self._conventions = cache(partial(conventions_seen, outline, arguments, trials))
        self._sightings: list[Sighting] = []
        self._fits: dict[str, Fit | None] = {}
        self._attempts: dict[Candidate, list[Attempt]] = {}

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

    def _play(self, agent: Fit, sighting: Sighting, players: Sequence[Chain]) -> FoundConvention:
        """Return the finding for a function that passes, unless it is only part of the player."""
        name, race = agent.candidate.name, self._race(self._depth)
        agent = self._at_hardest_setting(agent, sighting)
        if doubt := agent.doubt or self._doubt_about_its_mark(agent, sighting):
            return _refused_for_good(agent, doubt)
        may_be_refused = not (agent.attempt.is_flawless or self._source.attribute)
        notes = [*agent.notes, *self._note_on_others(sighting, players)]
        if partner := self._partner_of(sighting):
            clause = f"chooses its moves in its game's loop, with {partner.name} and then {name}"
            if may_be_refused:
                reason = f"{clause}. Put those steps in one function"
                return _refused_for_good(agent, Doubt(reason, "function"))
            notes.append(f"{clause}. Arena asks only {name}")
        if may_be_refused and not sighting.searches and (harder := self._harder_level(agent)):
            note = f"{_HAS_LEVELS} {harder.candidate.name}, not {name}"
            return replace(settled(harder, race, (*harder.notes, note)), is_seen=False)
        own = [each for each in self._sightings if each.candidate is agent.candidate]
        seats, marks = {e.seat for e in own}, {e.forms[0].marks[e.seat] for e in own}
        if len(seats) > 1 and len(marks) > 1 and agent.attempt.convention.board.is_relative:
            notes.append("plays either side in its own game, but here always plays the same one")
        levels = [each.level for each in sighting.game.answers if each.level]
        if levels and not any(each.startswith(_HAS_LEVELS) for each in notes):
            notes.append(f'{_HAS_LEVELS} at the one that Arena chose by answering "{levels[-1]}"')
        outer = next(chain[0].candidate for chain in players if sighting in chain)
        if outer is not agent.candidate:
            clause = f"has {outer.name}, which calls {name} and could not be tested"
            if agent.attempt.fails_at_the_start:
                reason = f"{clause}. By itself, {name} gives no first move"
                return _refused_for_good(agent, Doubt(reason, "function"))
            notes.append(f"also {clause}")
        if plies := sighting.moves_made_without_it:
            clause = f"made move {plies[-1] + 1} of its own game without {name}"
            is_an_opening = plies[-1] < len(sighting.positions[0].history)
            # On a tiny board, an opening may keep a flawed function from all its mistakes.
            is_harmless = is_an_opening and (self._depth or agent.attempt.is_flawless)
            if not (is_harmless or self._source.attribute):
                reason = f"{clause}. Put all the steps that choose a move in one function"
                return _refused_for_good(agent, Doubt(reason, "function"))
            notes.append(f"{clause}, which Arena asks for every move")
        return settled(agent, race, notes)

    def _doubt_about_its_mark(self, agent: Fit, sighting: Sighting) -> Doubt | None:
        """Return a doubt if Arena would always give a function the worse of the marks it may get.

        A search that is written for "O" may be told "X" in the one game that was seen.
        """
        convention, choice = agent.attempt.convention, agent.attempt.choice
        form = convention.board
        is_always_told_one = form.is_relative and Role.MOVER in values_in(convention)
        if agent.attempt.is_flawless or not is_always_told_one:
            return None
        if has_a_fixed_mark(self._outline, sighting):
            return None
        swapped = replace(convention, board=replace(form, marks=form.marks[::-1]))
        choices = [replace(choice, value=swapped)]
        other = self._first_to_pass(agent.candidate, choices, self._depth, sighting.is_slow)
        if not (other and other.beats(agent)):
            return None
        reason = (
            f"may give {agent.candidate.name} either player's mark, and it plays much worse with "
            "the one that Arena saw it get. That may be a bug in its search"
        )
        return Doubt(reason, "marks")

    def _at_hardest_setting(self, agent: Fit, sighting: Sighting) -> Fit:
        """Return a function at its hardest level, or with a doubt if it is left at an easy one."""
        levels = Levels(self._outline, sighting, agent.attempt.convention)
        settings = [s for s in levels.settings() if not (s.is_fixed and agent.attempt.is_skilled)]
        for setting in settings[:_MOST_PLAYERS]:
            if (harder := self._at_another_level(agent, levels, setting)) is not agent:
                return harder
        unknown = [each.name for each in settings if each.is_nonsense and each.name in DIFFICULTY]
        if sighting.searches and not agent.attempt.is_skilled and self._idles(agent):
            unknown += [each.name for each in settings]
        if not unknown or agent.attempt.is_flawless:
            return agent
        name = agent.candidate.name
        reason = f"does not show what {unknown[0]} should be for {name} to play at its best"
        return agent._replace(doubt=Doubt(reason, "arguments"))

    def _at_another_level(self, agent: Fit, levels: Levels, setting: Setting) -> Fit:
        """Return a function at the value of one setting at which it plays best.

        A trial cuts a deep search short, so of two levels that play alike the name decides. A level
        that sounds easier is never played, even if a bug makes the harder one worse.
        """
        best, choice = agent, agent.attempt.choice
        strength = -1 if setting.is_nonsense else strength_of(setting.value)
        for level in setting.others:
            sounds_harder = strength_of(level) > strength and not setting.is_fixed
            if strength_of(level) < strength or (best.attempt.is_flawless and not sounds_harder):
                continue
            written = level.path if isinstance(level, Name) else repr(level)
            note = f"{_HAS_LEVELS} with {setting.name} set to {written}"
            other = replace(
                choice, value=levels.at(setting.name, level), notes=(*choice.notes, note)
            )
            fit = self._first_to_pass(agent.candidate, [other], self._depth, is_slow=True)
            if fit and not fit.doubt:
                if fit.beats(best) or (sounds_harder and not best.beats(fit)):
                    best, strength = fit, strength_of(level)
            elif sounds_harder and not best.attempt.is_flawless:
                reason = f"could not be tried out with {setting.name} set to {written}"
                return agent._replace(doubt=Doubt(reason, "arguments"))
        return best

    def _idles(self, agent: Fit) -> bool:
        """Tell whether a function began no search in most of the test positions."""
        searched = [
            any(code.co_name in self._outline.searches for code in reply.entered)
            for reply in agent.attempt.replies.values()
        ]
        return 2 * sum(searched) < len(searched)

    def _partner_of(self, sighting: Sighting) -> Candidate | None:
        """Return a function that the game asks first, and that gives a move when there is a win."""
        for earlier in asked_before(sighting, self._candidates)[:_MOST_PLAYERS]:
            race = Race(self._outline.modules[0], self._trials, self._game, self._depth, Kind.WIN)
            for choice in [each for each in self._conventions(earlier) if each.boards][:1]:
                if race.finish(Attempt(choice)).is_skilled:
                    return earlier.candidate
        return None

    def _harder_level(self, agent: Fit) -> Fit | None:
        """Return another function that the program uses, and that plays better if called alike.

        Arena may not have found the answer to a menu that leads to it.
        """
        best, own, choice = agent, agent.candidate, agent.attempt.choice
        others = [
            each
            for each in self._candidates
            if each.owner is own.owner and len(each.parameters) == len(own.parameters)
            if each is not own and not each.asks_a_person and each.bare_name not in own.reach
            if self._outline.is_used(each.bare_name)
        ]
        for other in others[:_MOST_CONVENTIONS]:
            alike = replace(choice, value=replace(choice.value, function=other.function))
            fit = self._first_to_pass(other, [alike], self._depth, is_slow=False)
            if fit and not fit.doubt and fit.attempt.is_skilled and fit.beats(best):
                best = fit
        return None if best is agent else best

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
            if best and not fit and self._trials.work > _WORK_FOR_SEEN_CALLS:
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
        attempts = self._attempts.get(sighting.candidate, [])
        return not sighting.searches and any(each.stale & parameters for each in attempts)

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
        fit = self._first_to_pass(candidate, choices, self._depth, is_slow)
        if not fit and any(each.was_shortened for each in self._attempts[candidate]):
            # Some searches give a move only at the depth at which they expect to start.
            fit = self._first_to_pass(candidate, choices, None, is_slow)
        return fit

    def _race(self, depth: int | None) -> Race:
        return Race(self._outline.modules[0], self._trials, self._game, depth)

    def _first_to_pass(
        self, candidate: Candidate, choices: list[Choice], depth: int | None, is_slow: bool
    ) -> Fit | None:
        race, fits = self._race(depth), []
        self._attempts.setdefault(candidate, race.attempts)
        for choice in choices:
            if self._trials.work > _WORK_FOR_SEEN_CALLS:
                break
            attempt = race.enter(choice, is_slow)
            # A search that was slow in its own game is not held to every test position.
            is_only_slow = is_slow and attempt.timeouts and not attempt.evidence.illegal
            if attempt.fits or attempt.is_ruled_out or attempt.stale or is_only_slow:
                doubt = doubt_about_seen_call(candidate.name, attempt)
                fits.append(Fit(candidate, attempt, doubt, attempt.fails_at_a_win))
                if not doubt and not _errs_in_only_one_seat(attempt):
                    return fits[-1]
            elif attempt.timeouts and not attempt.evidence.illegal:
                break  # It would be as slow under the other conventions.
        return min(fits, key=lambda each: bool(each.doubt), default=None)


def _refused_for_good(agent: Fit, doubt: Doubt) -> FoundConvention:
    """Return a refusal that rests on what the program's own game showed, so no guess is tried."""
    return replace(in_doubt(agent.candidate.name, agent.attempt, doubt), is_final=True)


def _may_need_its_game(fit: Fit) -> bool:
    """Tell whether a function fails at times for want of a window, or by ending its own game."""
    errors = [reply.error for reply in fit.attempt.replies.values()]
    plays_a_turn = fit.attempt.convention.reading.origin is not Origin.ANSWER
    needs_a_window = any(isinstance(each, NotKnownError) for each in errors)
    return needs_a_window or (plays_a_turn and fit.fails_at_a_win)


def _errs_in_only_one_seat(attempt: Attempt) -> bool:
    """Tell whether a program is faultless in the only seat that was seen, but not in the other."""
    errors = [0, 0]
    for question, verdict in attempt.evidence.verdicts.items():
        errors[question.position.player] += verdict <= TrialVerdict.WRONG
    seats = attempt.choice.seats
    return len(seats) == 1 and any(
        not errors[each] and errors[1 - each] > _MOST_FAULTS_BY_CHANCE for each in seats
    )
