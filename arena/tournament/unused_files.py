"""Finding the files that a student handed in, but that their code was never seen to use."""

import os
from dataclasses import replace

from arena.core.dependency import Access
from arena.interchange.students import Student
from arena.store.dependencies import StoredDependencies
from arena.store.plan import Plan
from arena.tournament.schedule import Schedule

NEVER_OPENED = "the code was not seen to import it or open it"


def with_unused_files(plan: Plan, schedule: Schedule, stored: StoredDependencies) -> Plan:
    """Return the plan, with each student's unopened files added to those that are `unused`.

    Only Python's use of files is observed, so nothing is added for a program in another language.
    """
    students = dict(schedule.plan.students)
    for agent in schedule.config.agents:
        student = students.get(agent.name)
        if student and student.other_files and agent.spec.sources:
            owner = schedule.owners[agent.name]
            used = [file.path for source in agent.spec.sources for file in source.files]
            used += [
                owner.folder / path
                for access, path in stored.of(owner.key)
                if access in (Access.READ, Access.SHARED, Access.STARTED)
            ]
            students[agent.name] = _with_unused(student, {os.path.realpath(each) for each in used})
    return replace(plan, students=students)


def _with_unused(student: Student, used: set[str]) -> Student:
    never_opened = [
        name
        for name, paths in student.other_files.items()
        if used.isdisjoint(map(os.path.realpath, paths))
    ]
    return replace(student, unused=student.unused | dict.fromkeys(never_opened, NEVER_OPENED))
