"""What comes of trying a program, whether its call was seen or guessed.

A `Fit` is the outcome for one function, and a `FoundConvention` is that for the whole program.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from inspect import Parameter
from typing import NamedTuple

from arena.plugins.calling import named_parameters
from arena.plugins.conventions.convention import (
    BoardForm,
    Convention,
    Instance,
    Name,
    Role,
    Value,
    has_board_like,
)
from arena.plugins.conventions.playing.named import NAMED, is_among
from arena.plugins.conventions.program.vocabulary import BOARD
from arena.plugins.conventions.steering import Steering
from arena.plugins.conventions.trying.attempts import Attempt
from arena.plugins.conventions.trying.candidates import Candidate
from arena.plugins.conventions.trying.choices import Choice, Note
from arena.plugins.conventions.trying.doubts import Doubt
from arena.plugins.conventions.trying.racing import Race

_TO_FILL_IN = Name("...", "builtins")


class Fit(NamedTuple):
    """A function that plays legal moves, under its best convention."""

    candidate: Candidate
    attempt: Attempt
    doubt: Doubt | None
    fails_at_a_win: bool
    """Whether it gave no move where it could win, under a convention that is at least as likely."""

    @property
    def notes(self) -> tuple[str, ...]:
        """What its user should know. Each note continues a sentence that begins with its name."""
        notes = tuple(each.text for each in self.attempt.choice.notes)
        if self.attempt.fails_at_the_start:
            notes += ("gives no move at the start of a game, so it forfeits when it moves first",)
        return notes

    def calls(self, other: "Fit") -> bool:
        """Tell whether this function was seen to call the other, and not the other way round."""
        is_inside = other.candidate.code in self.attempt.entered
        return is_inside and self.candidate.code not in other.attempt.entered

    def beats(self, other: "Fit") -> bool:
        """Tell whether this function played better than the other, by more than luck."""
        return self.attempt.evidence.is_clearly_better_than(other.attempt.evidence)


@dataclass(frozen=True)
class FoundConvention:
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
    interface: str = ""
    """The name of the shipped interface that the convention amounts to, if there is one."""
    is_seen: bool = False
    """Whether the program's own game was seen to make this call."""
    is_final: bool = False
    """Whether the program's own game has shown the problem, so that no guess is to be tried."""
    stale: frozenset[str] = frozenset()
    """The variables that follow the game, which it needs and Arena could not give it."""
    steering: Steering | None = None
    """How to play it through its own game, if there is a `problem` with calling it."""

    @property
    def is_settled(self) -> bool:
        """Whether the program can be played, and judged, as it was found."""
        return not self.problem


@dataclass(frozen=True)
class Settled(FoundConvention):
    """The finding for a function that passed its tests, with what Arena chose for it as data."""

    chosen: tuple[Note, ...] = ()


def settled(agent: Fit, race: Race, notes: Sequence[str]) -> Settled:
    """Return the finding for a function that is to be played.

    If a shipped interface makes the same calls, and plays alike in a `race`, it is named.
    """
    found, choice = agent.attempt.convention, agent.attempt.choice
    outcome = Settled(
        found,
        agent.candidate.name,
        notes=tuple(notes),
        is_seen=bool(choice.seats),
        chosen=choice.notes,
    )
    for name, named in NAMED.items():
        if not is_among(race.game, named.games):
            continue
        shipped = named.convention(race.code, found.function)
        call = replace(shipped, board=found.board, reading=found.reading, variables=found.variables)
        sets_as_much = set(found.variables) <= set(shipped.variables)
        if call == found and sets_as_much and has_board_like(shipped, found.board):
            attempt = race.finish(Attempt(Choice(shipped)))
            if attempt.fits and attempt.convention == shipped and attempt.plays_as(agent.attempt):
                return replace(outcome, convention=shipped, interface=name)
    return outcome


def in_doubt(function: str, nearest: Attempt, doubt: Doubt) -> FoundConvention:
    """Return the finding for a function that cannot be played, with its nearest convention."""
    problem = f"{doubt.reason.rstrip('.')}."
    return FoundConvention(
        nearest.convention, function, problem, (doubt.part,), stale=nearest.stale
    )


def sketch_of(agent: Candidate) -> Convention:
    """Return a call of a function with `...` for what Arena does not know, to be filled in."""

    def blanks(parameters: Sequence[Parameter]) -> tuple[tuple[str, Value], ...]:
        needed = [each.name for each in parameters if each.default is each.empty]
        return tuple((name, Role.BOARD if name in BOARD else _TO_FILL_IN) for name in needed)

    instance = None
    if agent.owner:
        keywords = blanks(named_parameters(agent.owner))
        instance = Instance(Name(agent.name.partition(".")[0]), keywords=keywords)
    form = BoardForm(empty=0, marks=(1, 2))
    return Convention(agent.function, form, (), blanks(agent.parameters), instance=instance)
