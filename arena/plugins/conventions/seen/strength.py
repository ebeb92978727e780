"""Making sure that a seen call does not show a program weaker than it is.

Arena may have seen only an easy level, or only the side on which the search has a bug.
"""

from collections.abc import Sequence
from dataclasses import replace

from arena.plugins.conventions.convention import Name, Role, values_in
from arena.plugins.conventions.program.outline import ProgramOutline
from arena.plugins.conventions.program.vocabulary import DIFFICULTY
from arena.plugins.conventions.seen.conventions import has_a_fixed_mark
from arena.plugins.conventions.seen.levels import Levels, Setting, strength_of
from arena.plugins.conventions.seen.sightings import Sighting
from arena.plugins.conventions.seen.testing import Tester
from arena.plugins.conventions.trying.arguments import HAS_LEVELS
from arena.plugins.conventions.trying.candidates import Candidate
from arena.plugins.conventions.trying.choices import Chosen
from arena.plugins.conventions.trying.doubts import Doubt
from arena.plugins.conventions.trying.found import Fit

_MOST_SETTINGS = 4
_MOST_FUNCTIONS = 12


class Strength:
    """Compares a seen call with the other calls that the program's own game may make."""

    def __init__(self, outline: ProgramOutline, tester: Tester) -> None:
        self._outline, self._tester = outline, tester

    def doubt_about_mark(self, agent: Fit, sighting: Sighting) -> Doubt | None:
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
        other = self._tester.first_to_pass(agent.candidate, choices, sighting.is_slow)
        if not (other and other.beats(agent)):
            return None
        reason = (
            f"may give {agent.candidate.name} either player's mark, and it plays much worse with "
            "the one that Arena saw it get. That may be a bug in its search"
        )
        return Doubt(reason, "marks")

    def at_hardest_setting(self, agent: Fit, sighting: Sighting) -> Fit:
        """Return a function at its hardest level, or with a doubt if it is left at an easy one."""
        levels = Levels(self._outline, sighting, agent.attempt.convention)
        settings = [s for s in levels.settings() if not (s.is_fixed and agent.attempt.is_skilled)]
        for setting in settings[:_MOST_SETTINGS]:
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
            note = f"{HAS_LEVELS} with {setting.name} set to {written}"
            other = replace(choice, value=levels.at(setting.name, level))
            other = other.noting(Chosen.LEVEL, setting.name, note)
            fit = self._tester.first_to_pass(agent.candidate, [other], is_slow=True)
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

    def harder_function(self, agent: Fit, candidates: Sequence[Candidate]) -> Fit | None:
        """Return another function that the program uses, and that plays better if called alike.

        Arena may not have found the answer to a menu that leads to it.
        """
        best, own, choice = agent, agent.candidate, agent.attempt.choice
        others = [
            each
            for each in candidates
            if each.owner is own.owner and len(each.parameters) == len(own.parameters)
            if each is not own and not each.asks_a_person and each.bare_name not in own.reach
            if self._outline.is_used(each.bare_name)
        ]
        for other in others[:_MOST_FUNCTIONS]:
            alike = replace(choice, value=replace(choice.value, function=other.function))
            fit = self._tester.first_to_pass(other, [alike], is_slow=False)
            if fit and not fit.doubt and fit.attempt.is_skilled and fit.beats(best):
                best = fit
        return None if best is agent else best
