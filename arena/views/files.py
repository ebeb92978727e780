"""The files of a run folder that are made from its summary."""

from collections.abc import Callable
from functools import partial
from typing import TextIO

from arena.interchange.sheets import write_table
from arena.results.summary import Summary
from arena.views import feedback, markdown
from arena.views.html import page

Writer = Callable[[Summary, TextIO], object]

FEEDBACK = feedback.FEEDBACK
SUMMARY_FILES: dict[str, Writer] = {
    "standings.csv": lambda summary, file: write_table(file, summary.standings()),
    "pairings.csv": lambda summary, file: write_table(file, summary.pairings()),
    "report.md": lambda summary, file: file.write(markdown.render(summary)),
    "report.html": lambda summary, file: file.write(page.render(summary)),
}


def files_of(summary: Summary) -> dict[str, Writer]:
    if (log := summary.plan.tuning) and (text := log.agent_file):
        return SUMMARY_FILES | {"tuned.yaml": lambda summary, file: file.write(text)}
    if not summary.marks:
        return SUMMARY_FILES
    files = SUMMARY_FILES | {"marks.csv": feedback.write_marks}
    stems = feedback.file_stems(summary.marks)
    for mark in summary.marks:
        files[f"{stems[mark.agent]}.html"] = partial(feedback.write_page, mark)
        files[f"{stems[mark.agent]}.json"] = partial(feedback.write_gradescope, mark)
    return files
