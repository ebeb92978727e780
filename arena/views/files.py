"""Lists the reports and tables that are saved for a tournament, and what writes each."""

from collections.abc import Callable
from functools import partial
from typing import TextIO

from arena.core.file_names import MARKS
from arena.interchange.export import write_table
from arena.interchange.gradebook import write_gradebook
from arena.interchange.students import Gradebook
from arena.results.summary import Summary
from arena.views import feedback, markdown
from arena.views.html.render import render_run_page
from arena.views.run import run_document

Writer = Callable[[Summary, TextIO], object]
"""A function that takes the summary of a tournament's results and an open file, and fills the file.
"""

MOST_PAIRINGS_IN_MARKDOWN = 200


def _write_markdown(summary: Summary, file: TextIO) -> None:
    file.write(markdown.render(run_document(summary, MOST_PAIRINGS_IN_MARKDOWN)))


def _write_html(summary: Summary, file: TextIO) -> None:
    stems = {} if summary.plan.tuning else feedback.file_stems(summary.marks)
    file.write(render_run_page(summary, {agent: f"{stem}.html" for agent, stem in stems.items()}))


def _write_gradebook(gradebook: Gradebook, summary: Summary, file: TextIO) -> None:
    not_final = "unfinished", "uncounted"
    points = {mark.agent: mark.points for mark in summary.marks if mark.status not in not_final}
    out_of = max(mark.out_of for mark in summary.marks)
    write_gradebook(file, gradebook, summary.plan.students, points, out_of)


SUMMARY_FILES: dict[str, Writer] = {
    "standings.csv": lambda summary, file: write_table(file, summary.standings()),
    "pairings.csv": lambda summary, file: write_table(file, summary.pairings()),
    "report.md": _write_markdown,
    "report.html": _write_html,
}
"""The reports and tables that every tournament saves, by file name, with the function for each."""


def files_of(summary: Summary) -> dict[str, Writer]:
    """Map each report or table that a tournament saves to the function that writes it.

    The paths are relative to the tournament's folder. Besides the usual files, there may be the
    settings of a tuned agent, or students' grades and feedback.
    """
    files, tuning = dict(SUMMARY_FILES), summary.plan.tuning
    if tuning and (tuned_agent := tuning.agent_file):
        files["tuned.yaml"] = lambda summary, file: file.write(tuned_agent)
    elif summary.marks:
        files[MARKS] = feedback.write_marks
        if gradebook := summary.plan.gradebook:
            files["gradebook.csv"] = partial(_write_gradebook, gradebook)
        stems = feedback.file_stems(summary.marks)
        for mark in summary.marks:
            files[f"{stems[mark.agent]}.html"] = partial(feedback.write_page, mark)
            files[f"{stems[mark.agent]}.json"] = partial(feedback.write_gradescope, mark)
    return files
