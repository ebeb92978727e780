"""The steps in a program's choice of a move that Arena would leave out by calling one function.

Most of them change how well it plays, so the program is refused. It is played with a note if its
user has named the function, or if that function hardly errs without the step.
"""

from collections.abc import Collection, Sequence
from typing import NamedTuple

from arena.plugins.conventions.program.outline import ProgramOutline
from arena.plugins.conventions.program.own_rules import callers_with_own_rules
from arena.plugins.conventions.trying.candidates import Candidate
from arena.plugins.conventions.trying.found import Fit


class Omission(NamedTuple):
    """A step that is left out. Each text continues a sentence that begins with the file's name."""

    note: str
    refusal: str
    """Why the program cannot be played without the step, or "" if it can."""


def earlier_function(agent: Fit, earlier: Candidate | None, is_named: bool) -> Omission | None:
    """Return the omission of a function that the game asks first, if there is one."""
    if not earlier:
        return None
    steps = f"in its game's loop, with {earlier.name} and then {agent.candidate.name}"
    return _first_step(agent, steps, is_named)


def rule_of_a_caller(
    outline: ProgramOutline, agent: Fit, is_named: bool, among: Collection[str] | None = None
) -> Omission | None:
    """Return the omission of a caller's own rule, such as a check for a win, if one has any."""
    if not (callers := callers_with_own_rules(outline, agent.candidate.bare_name, among)):
        return None
    place = callers[0] or "its game's loop"
    steps = f"in {place}, by a rule of its own and then with {agent.candidate.name}"
    return _first_step(agent, steps, is_named)


def _first_step(agent: Fit, steps: str, is_named: bool) -> Omission:
    clause = f"chooses its moves {steps}"
    remedy = "Put those steps in one function, in the agent's file"
    # A search that sees a loss coming may not trouble to block, and loses nothing by that.
    is_sound = agent.attempt.is_flawless or (agent.candidate.searches and agent.attempt.hardly_errs)
    refusal = "" if is_named or is_sound else f"{clause}. {remedy}"
    return Omission(f"{clause}. Arena asks only {agent.candidate.name}", refusal)


def untested_caller(agent: Fit, outer: Candidate) -> Omission | None:
    """Return the omission of the outermost function that chose the moves, if that is another."""
    if outer is agent.candidate:
        return None
    name = agent.candidate.name
    clause = f"has {outer.name}, which calls {name} and could not be tested"
    refusal = f"{clause}. By itself, {name} gives no first move"
    return Omission(f"also {clause}", refusal if agent.attempt.fails_at_the_start else "")


def move_made_without(
    agent: Fit, plies: Sequence[int], first_ply: int, is_named: bool, is_tiny: bool
) -> Omission | None:
    """Return the omission of the moves at some `plies`. The agent began at `first_ply`."""
    if not plies:
        return None
    clause = f"made move {plies[-1] + 1} of its own game without {agent.candidate.name}"
    # On a tiny board, an opening may keep a flawed function from all its mistakes.
    is_harmless = plies[-1] < first_ply and (agent.attempt.is_flawless or not is_tiny)
    remedy = "Put all the steps that choose a move in one function"
    refusal = "" if is_named or is_harmless else f"{clause}. {remedy}"
    return Omission(f"{clause}, which Arena asks for every move", refusal)
