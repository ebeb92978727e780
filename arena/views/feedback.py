"""Writes the feedback that each student gets when their agents are graded in a tournament.

One student's feedback holds nothing of anyone else's work.
"""

import csv
import io
import json
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any, TextIO

from arena.analysis.inspection import InspectionDetails
from arena.core.errors import InputError
from arena.core.expectation import REFERENCE, Inspection, Key
from arena.core.file_names import distinct_stems, legal_stem
from arena.core.messages import counted
from arena.core.private_paths import hide_folders
from arena.core.text import read_text
from arena.interchange.export import escape_formula, write_table
from arena.interchange.gradebook import MAX_MEGABYTES
from arena.interchange.students import Student
from arena.results.agent_warnings import warnings_about
from arena.results.checks import Check, Mark, Task
from arena.results.summary import Summary
from arena.stats.tally import Tally
from arena.store.example_games import ExampleGame
from arena.store.plan import Plan
from arena.views import text
from arena.views.analysis.examine import examination_blocks, further_exam_blocks
from arena.views.analysis.verify import verification_blocks
from arena.views.document import (
    Block,
    Document,
    Heading,
    Item,
    ItemList,
    OnlyIn,
    Paragraph,
    Preformatted,
    sentences,
)
from arena.views.example_games import forfeit_blocks, loss_blocks
from arena.views.html.render import render_page

FEEDBACK = "feedback"
"""The name of the folder for the students' feedback, within the folder of a tournament's results.
"""
TIMED_OUT = "It did not always answer in time, which may be all that cost it these points."
NEVER_RAN = "It does not load, so it could not earn these points."
UNCOUNTED = "These points are neither given nor denied yet: your teacher will decide."
NOT_MARKED = (
    "Arena could not tell how to call this program, so it has played no games. That is not a mark "
    "of 0, and says nothing about how well it plays."
)
NOT_SURE_OF_FILES = (
    "Arena could not tell from these files what to mark, so it has run nothing. That is not a mark "
    "of 0."
)
MEANING_OF_FAILURE: dict[Key, str] = {
    "max_forfeits": "A forfeit is a game lost by a crash, an illegal move or running out of time.",
    "never_loses": "Some line of play makes it lose or forfeit.",
    "max_blunders": "A blunder turns a win into a draw or a loss, or a draw into a loss.",
    "min_horizon": "A ply is one player's move.",
    "min_agreement": "It does not always find the move that it should. Check how deep it searches "
    "and how it scores a position.",
    "max_work": "A node is a position that the search visits, and it visits too many. Check that "
    "it stops trying moves once they cannot change the result.",
}
_LATENESS = {True: "yes", False: "no", None: None}

Hide = Callable[[str], str]
"""A function that removes the grader's folders from any paths in a text that a student will see."""


def file_stems(marks: list[Mark]) -> dict[str, str]:
    """Map each graded agent to the path of its feedback files, without their extension.

    The path is relative to the folder of the tournament's results. A slash in an agent's name makes
    a subfolder.
    """

    def stem_of(name: str) -> str:
        return "/".join(map(legal_stem, name.split("/")))

    stems = distinct_stems((mark.agent for mark in marks), stem_of)
    return {agent: f"{FEEDBACK}/{stem}" for agent, stem in stems.items()}


def write_marks(summary: Summary, file: TextIO) -> None:
    """Write `marks.csv`: each agent's total, its points for each task, and its feedback's path."""
    titles = {i: task.title for mark in summary.marks for i, task in mark.tasks.items()}
    stems = file_stems(summary.marks)

    def row(mark: Mark) -> dict[str, Any]:
        earned = {index: task.points for index, task in mark.tasks.items()}
        if mark.points is None:
            earned.clear()
        entries = {f"{i + 1}. {titles[i]}": earned.get(i) for i in sorted(titles)}
        student = summary.plan.students.get(mark.agent, Student(mark.agent))
        about = {"id": student.id, "late": _LATENESS[student.late]}
        return mark.row() | about | entries | {"feedback": f"{stems[mark.agent]}.html"}

    write_table(file, list(map(row, summary.marks)))


def changes_since(earlier: Path, marks: list[Mark]) -> str:
    """Say whose points differ from those in an earlier `marks.csv`, or "" if it cannot be read."""
    try:
        rows = csv.DictReader(io.StringIO(read_text(earlier, MAX_MEGABYTES)))
        before = {row["agent"]: float(row["points"]) if row["points"] else None for row in rows}
    except (InputError, csv.Error, KeyError, ValueError):  # There is none, or it was rewritten.
        return ""

    def spelled(points: float | None) -> str:
        return "no mark" if points is None else f"{points:g}"

    changes = []
    for mark in marks:
        name = escape_formula(mark.agent)
        if name not in before:
            changes.append(f"{mark.agent}: new, with {spelled(mark.points)}")
        elif (old := before.pop(name)) != mark.points:
            changes.append(f"{mark.agent}: from {spelled(old)} to {spelled(mark.points)}")
    changes += (f"{name}: no longer listed" for name in before)
    if not changes:
        return f"No mark has changed since the last {earlier.name}."
    heading = f"{counted(len(changes), 'mark')} changed since the last {earlier.name}:"
    return "\n  ".join([heading, *changes])


def write_page(mark: Mark, summary: Summary, file: TextIO) -> None:
    """Write one student's feedback as an HTML page."""
    hide = _hider_for(mark.agent, summary.plan)
    if mark.points is None:
        title = f"{hide(mark.agent)}: not yet marked at {hide(summary.plan.game)}"
        file.write(render_page(Document(_details(mark, summary, hide), title)))
        return
    tasks, loads = [], mark.agent not in summary.plan.unloadable
    for task in mark.tasks.values():
        said = hide(f"{_capitalised(task.title)}. {_outcome(task, loads)}")
        if task.is_uncounted:
            tasks.append(Item(said, f"? of {task.out_of:g}", "neutral"))
        else:
            label = f"{'✓' if task.passed else '✗'} {task.points:g} of {task.out_of:g}"
            tasks.append(Item(said, label, "good" if task.passed else "bad"))
    points = f"{mark.points:g} of {mark.out_of:g} points"
    title = f"{hide(mark.agent)}: {points} at {hide(summary.plan.game)}"
    details = _details(mark, summary, hide)
    blocks = (
        [ItemList(tasks), *details] if loads else [*details, Heading("Points"), ItemList(tasks)]
    )
    file.write(render_page(Document(blocks, title)))


def write_gradescope(mark: Mark, summary: Summary, file: TextIO) -> None:
    """Write one student's feedback as a `results.json` for the grading service Gradescope."""
    hide = _hider_for(mark.agent, summary.plan)
    loads = mark.agent not in summary.plan.unloadable
    tests = [
        {
            "name": hide(_capitalised(task.title)),
            "score": task.points,
            "max_score": task.out_of,
            "status": "passed" if task.passed else "failed",
            "output": hide(_outcome(task, loads)),
        }
        for task in mark.tasks.values()
    ]
    for test, task in zip(tests, mark.tasks.values(), strict=True):
        if task.is_uncounted:  # With a score or a status, Gradescope would show it as failed.
            del test["score"], test["status"]
    output = text.render(Document(_details(mark, summary, hide)))
    formats = {"output_format": "text", "test_output_format": "text"}
    results = {"score": mark.points, "output": output, **formats, "tests": tests}
    if mark.points is None:  # Any score, in the total or in a test, would be taken for its mark.
        del results["score"], results["tests"]
    json.dump(results, file, indent=2)


def _hider_for(agent: str, plan: Plan) -> Hide:
    """Return a function that removes folders from the paths in a text that one student will see.

    Paths within the folder of the student's own agent are kept, relative to that folder.
    """
    folder = None
    for each in plan.participants:
        if each.name == agent and each.written:
            source = each.written.get("source")
            folder = Path(source).parent if source else Path(each.folder)
    return partial(hide_folders, submission=folder)


def _capitalised(phrase: str) -> str:
    return phrase[0].upper() + phrase[1:]


def _outcome(task: Task, loads: bool) -> str:
    """Say what the agent did in a task, and why it lost any points."""
    if not loads and not task.passed:
        return f"{NEVER_RAN} {TIMED_OUT}" if task.timed_out else NEVER_RAN
    said: list[str] = []
    for check in task.checks:
        # Two checks can see the same forfeits, which need saying only once.
        if not any(each.endswith(f", and {check.found.removeprefix('it ')}.") for each in said):
            said.append(f"{_capitalised(check.found)}.")
    for check in task.checks:
        if check.verdict == "FAILED":
            said += _explain_failure(check)
    if task.timed_out:
        said.append(TIMED_OUT)
    if task.is_uncounted:
        said.append(UNCOUNTED)
    return " ".join(said)


def _explain_failure(check: Check) -> list[str]:
    """Return sentences that tell a student what a failed check asked for, and what that means."""
    expected, said = check.expected, []
    if expected.title:  # Otherwise the task's name says this.
        unnamed = replace(check, expected=replace(expected, like=REFERENCE, positions=None))
        said.append(f"The points are for a program that {unnamed.wish}.")
    was_measured = check.actual is not None and not check.timed_out and not check.only_forfeited
    if was_measured and expected.key in MEANING_OF_FAILURE:
        said.append(MEANING_OF_FAILURE[expected.key])
    return said


def _details(mark: Mark, summary: Summary, hide: Hide) -> list[Block]:
    """Return the part of a student's feedback that goes with the points.

    It gives the warnings about the agent, its results, whether it can lose, and its blunders. For
    an agent that does not load, it gives the error instead.
    """
    agent = mark.agent

    def lines(title: str, texts: list[str]) -> list[Block]:
        return [Heading(title), Paragraph(hide("\n".join(texts)), wraps=False)] if texts else []

    warnings = warnings_about(agent, summary.plan)
    student = summary.plan.students.get(agent, Student(agent))
    handed_in = _handed_in(student, hide)
    if agent in summary.plan.missing:
        why = [_capitalised(student.problem)] if student.problem else warnings
        return [*lines("Missing", why), *handed_in]
    if doubt := summary.plan.unrecognised.get(agent):
        said = NOT_SURE_OF_FILES if student.problem else NOT_MARKED
        reason = Paragraph(hide(_capitalised(doubt) if student.problem else doubt))
        return [Heading("Not marked"), Paragraph(said), reason, *handed_in]
    if agent in summary.plan.unloadable:  # Its warnings give the error.
        return [*lines("It does not load", warnings), *handed_in]
    called: list[Block] = []
    if words := summary.plan.conventions.get(agent):
        called = [Heading("How it was called"), Paragraph(hide(words))]
    inspection = summary.inspections.get(agent, Inspection())
    inspected = _inspection_blocks(inspection, summary.plan.game, agent, hide)
    plan = summary.plan
    further = further_exam_blocks(inspection, plan.expectations, plan.game, agent, hide)
    games = _games(agent, summary, hide)
    return [*handed_in, *called, *lines("Warnings", warnings), *games, *inspected, *further]


def _handed_in(student: Student, hide: Hide) -> list[Block]:
    """Say which of a student's files was marked, which were not used, and if they were late."""
    said = [f"The file that was marked is {student.main_file}."] if student.main_file else []
    if student.is_misnamed:
        said[0] += " That is not the name that was asked for, but it was the only file of code."
    if student.late:
        said.append("The work was handed in late. The points here make no deduction for that.")
    said += (f"{file} was not used: {why.rstrip('.')}." for file, why in student.unused.items())
    return [Heading("What was handed in"), sentences(map(hide, said))] if said else []


def _games(agent: str, summary: Summary, hide: Hide) -> list[Block]:
    """Return an agent's results, with a game to show each kind of forfeit, and one that it lost."""
    examples = {}
    for stored in summary.example_games.get(agent, ()):
        game = ExampleGame.from_json(stored)
        opponent = game.opponent and hide(game.opponent)
        examples[game.game_id] = replace(
            game, opponent=opponent, explanation=hide(game.explanation)
        )
    tally = summary.tallies.get(agent, Tally())
    blocks: list[Block] = [
        Heading("Its games"),
        Paragraph(f"It won {tally.wins:,}, drew {tally.draws:,} and lost {tally.losses:,}."),
    ]
    for each in summary.forfeits:
        if each.agent == agent:
            count = counted(each.games, "game")
            said = f"It forfeited {count} by {each.termination}: {each.example}"
            blocks.append(Paragraph(hide(said), wraps=False))
            if each.game_id in examples:
                blocks += forfeit_blocks(examples[each.game_id])
    for game in examples.values():
        if game.explanation:
            blocks += [Heading("A game that it lost"), *loss_blocks(game)]
    return blocks


def _inspection_blocks(seen: Inspection, game_name: str, agent: str, hide: Hide) -> list[Block]:
    # Store formats 1 and 2 kept only what the terminal would show, so that is shown as it is.
    verified: list[Block] = [Preformatted(hide(seen.verified))] if seen.verified else []
    examined: list[Block] = [Preformatted(hide(seen.examined))] if seen.examined else []
    if seen.details:
        details, names = InspectionDetails.from_json(seen.details), (hide(game_name), hide(agent))
        if details.verification:
            verified = verification_blocks(*names, details.verification, details.boards)
        if details.examination:
            examined = examination_blocks(*names, details.examination, details.boards)
    parts = {"Can it lose?": verified, "Its blunders": examined}
    blocks = (block for title, part in parts.items() if part for block in (Heading(title), *part))
    # A terminal's hints name Arena's commands, which a student may not have.
    return [block for block in blocks if not isinstance(block, OnlyIn)]
