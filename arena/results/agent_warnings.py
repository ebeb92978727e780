"""A run's warnings about single agents: one agent's for its feedback, or all of them in brief."""

from collections import defaultdict
from collections.abc import Sequence

from arena.core.errors import quote
from arena.core.messages import listed
from arena.store.plan import Plan

MOST_WARNINGS_OF_A_KIND = 4


def warnings_about(agent: str, plan: Plan) -> list[str]:
    """Return a tournament's warnings about one agent: those that start with its name."""
    names = _names(plan)
    return [warning for warning in plan.warnings if _subject(warning, names) == agent]


def grouped_warnings(plan: Plan, warnings: Sequence[str]) -> list[str]:
    """Return the warnings, with any that is repeated for many agents given only once."""
    names, subjects_by_text = _names(plan), defaultdict(list)
    for warning in warnings:
        subject = _subject(warning, names)
        subjects_by_text[warning.removeprefix(subject)].append(subject)
    grouped = []
    for text, subjects in subjects_by_text.items():
        first, *others = subjects
        if first and len(subjects) > MOST_WARNINGS_OF_A_KIND:
            grouped.append(f"{first}{text.rstrip('.')}. The same goes for {listed(others)}.")
        else:
            grouped += [subject + text for subject in subjects]
    return grouped


def unrecognised_warnings(plan: Plan) -> list[str]:
    """Return the warnings about the submissions, and the files in them, that Arena did not run."""
    unclear = [each for each in plan.students.values() if each.is_in_doubt]
    return [
        *grouped_warnings(plan, [f"{each.name} has no mark: {each.problem}" for each in unclear]),
        *_uncallable_warnings(plan, but={each.name for each in unclear}),
        *_unused_file_warnings(plan),
    ]


def _unused_file_warnings(plan: Plan) -> list[str]:
    students = [each for each in plan.students.values() if each.unused and not each.problem]
    if not students:
        return []
    files = [f"{quote(name)} of {each.name}" for each in students for name in each.unused]
    return [f"Not every file was used: {listed(files)}. Each student's feedback says why."]


def _uncallable_warnings(plan: Plan, but: set[str]) -> list[str]:
    """Return the warnings about the submissions that Arena could not tell how to call."""
    doubts = {name: why for name, why in plan.unrecognised.items() if name not in but}
    remedy = f"For the nearest way, as a file to edit, run: arena adapt {plan.game} FILE"
    if len(doubts) <= MOST_WARNINGS_OF_A_KIND:
        return [
            f"{name} is unrecognised, so it plays no games and has no mark: {why} {remedy}"
            for name, why in doubts.items()
        ]
    return [
        f"{len(doubts):,} agents are unrecognised, so they play no games and have no marks: "
        f"{listed([*doubts])}. Arena cannot tell how to call them, and --json says why. {remedy}"
    ]


def _names(plan: Plan) -> list[str]:
    """Return the names of a run's agents, the longest first."""
    names = [*(each.name for each in plan.participants), *plan.missing, *plan.students]
    return sorted(names, key=len, reverse=True)


def _subject(warning: str, names: list[str]) -> str:
    """Return the name with which a warning starts, or "". `ada 2` is tried before `ada`."""
    return next((name for name in names if warning.startswith(f"{name} ")), "")
