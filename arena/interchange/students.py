"""What is known of a class before any of its code runs: who is in it, and what each handed in."""

from dataclasses import dataclass, field


@dataclass(frozen=True)
class Student:
    """One member of a class, whether or not they handed anything in."""

    name: str
    """The name of the student's agent, such as `student/Lovelace, Ada`."""
    id: str = ""
    """The number by which Canvas, Moodle or Gradescope knows the student, if there is one."""
    late: bool | None = None
    """Whether the work was handed in late, or None if neither the files nor the roster say."""
    main_file: str = ""
    """The file that is marked, under the name that the student gave it."""
    unused: dict[str, str] = field(default_factory=dict)
    """Each file that played no part in the mark, with a clause that says why."""
    other_files: dict[str, tuple[str, ...]] = field(default_factory=dict)
    """The files that only a run can show to be used or not, each with its paths once unpacked."""
    is_misnamed: bool = False
    """Whether no file had the name that was asked for, so that the only file of code is marked."""
    problem: str = ""
    """Why the student has no agent, as a sentence to follow a colon. Empty if they have one."""
    is_in_doubt: bool = False
    """Whether the `problem` calls for the teacher's judgement. If not, the work is missing."""
    row: int | None = None
    """The index of the student's row in the gradebook, if they have one."""

    def __str__(self) -> str:
        return f"{self.name} is {'unrecognised' if self.is_in_doubt else 'missing'}: {self.problem}"


@dataclass(frozen=True)
class Gradebook:
    """A table as Canvas, Moodle or Gradescope exported it, and the place in it for the points."""

    rows: tuple[tuple[str, ...], ...]
    """All of the table's rows, from its headings on."""
    column: int
    """The index of the column that takes the points."""
    delimiter: str = ","
    maximum: float | None = None
    """The most points that the table allows in that column, if it says."""
    maximum_row: int | None = None
    """For a column that is new to Canvas, the row in which to say how many points are possible."""


@dataclass(frozen=True)
class Cohort:
    """The students of a config, from all of its `submissions` and wildcards."""

    students: tuple[Student, ...] = ()
    gradebook: Gradebook | None = None
    warnings: tuple[str, ...] = ()
    """What the teacher should know that is about no one student, such as a file with no owner."""

    @property
    def without_agents(self) -> tuple[Student, ...]:
        """The students who have nothing to run, as their work is missing or in doubt."""
        return tuple(each for each in self.students if each.problem)
