"""What a student is handed back. It holds nothing of anyone else's work."""

import json
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any, TextIO

from arena.analysis.examine import Examination
from arena.analysis.verdict import Verification
from arena.core.expectation import Inspection
from arena.core.file_names import distinct_stems, legal_stem
from arena.core.game import Game
from arena.core.record import Termination
from arena.core.words import counted
from arena.interchange.sheets import write_table
from arena.results.checks import Mark, Task
from arena.results.summary import Summary
from arena.store.plan import Plan
from arena.views.analysis import examination, verification
from arena.views.html.page import template
from arena.views.private_paths import hide_folders

FEEDBACK = "feedback"
TIMED_OUT = "It did not always answer in time, which may be all that cost it these points."


def describe(
    game: Game,
    agent: str,
    verified: Verification | None,
    examined: Examination | None,
    folder: Path | None,
) -> Inspection:
    """`folder` is the agent's own. Paths are hidden here, before a line's end can split them."""
    if verified:
        first, second = (
            replace(seat, forfeit=seat.forfeit and hide_folders(seat.forfeit, folder))
            for seat in (verified.seats.first, verified.seats.second)
        )
        verified = replace(verified, seats=replace(verified.seats, first=first, second=second))
    if examined and (failure := examined.first_forfeit):
        cause, trace = (hide_folders(text, folder) for text in (failure.cause, failure.trace))
        examined = replace(examined, first_forfeit=replace(failure, cause=cause, trace=trace))
    return Inspection(
        never_loses=verified.never_loses if verified else None,
        verified=verification.render(game, agent, verified) if verified else "",
        blunders=examined.blunders if examined else None,
        forfeits=examined.forfeits if examined else 0,
        horizon=examined.horizon_at_least if examined else None,
        examined=examination.render(game, agent, examined) if examined else "",
        judged=examined.judged if examined and not examined.exhaustive else None,
        unjudged=examined.unjudged if examined else 0,
        timed_out_in_verify=bool(verified and _loses_only_by_timeouts(verified)),
        timeouts=examined.timeouts if examined else 0,
    )


def _loses_only_by_timeouts(verified: Verification) -> bool:
    seats = verified.seats.first, verified.seats.second
    causes = [seat.forfeit or "" for seat in seats if not seat.never_loses]
    return bool(causes) and all(cause.startswith(Termination.TIMEOUT) for cause in causes)


def file_stems(marks: list[Mark]) -> dict[str, str]:
    """By agent, its feedback's path in the run folder, less the ending. A slash makes a folder."""

    def stem_of(name: str) -> str:
        return "/".join(map(legal_stem, name.split("/")))

    stems = distinct_stems((mark.agent for mark in marks), stem_of)
    return {agent: f"{FEEDBACK}/{stem}" for agent, stem in stems.items()}


def write_marks(summary: Summary, file: TextIO) -> None:
    """After the total comes a column for each entry that gives points, and last the feedback."""
    titles = {i: task.title for mark in summary.marks for i, task in mark.tasks.items()}
    stems = file_stems(summary.marks)

    def row(mark: Mark) -> dict[str, Any]:
        earned = {index: task.points for index, task in mark.tasks.items()}
        entries = {f"{i + 1}. {titles[i]}": earned.get(i) for i in sorted(titles)}
        return mark.row() | entries | {"feedback": f"{stems[mark.agent]}.html"}

    write_table(file, list(map(row, summary.marks)))


def write_page(mark: Mark, summary: Summary, file: TextIO) -> None:
    hidden = partial(hide_folders, submission=_folder_of(mark.agent, summary.plan))
    page = template("feedback.html").render(
        mark=mark,
        game=summary.plan.game,
        outcome=_outcome,
        details=_details(mark, summary),
        hidden=hidden,
    )
    file.write(page)


def write_gradescope(mark: Mark, summary: Summary, file: TextIO) -> None:
    hidden = partial(hide_folders, submission=_folder_of(mark.agent, summary.plan))
    tests = [
        {
            "name": hidden(task.title[0].upper() + task.title[1:]),
            "score": task.points,
            "max_score": task.out_of,
            "status": "passed" if task.passed else "failed",
            "output": hidden(_outcome(task)),
        }
        for task in mark.tasks.values()
    ]
    details = _details(mark, summary).items()
    output = "\n\n".join(f"{title}\n\n{hidden(text)}" for title, text in details)
    formats = {"output_format": "text", "test_output_format": "text"}
    json.dump({"score": mark.points, "output": output, **formats, "tests": tests}, file, indent=2)


def _folder_of(agent: str, plan: Plan) -> Path | None:
    """Where the agent's own files are, if it has any."""
    for each in plan.participants:
        if each.name == agent and each.written:
            source = each.written.get("source")
            return Path(source).parent if source else Path(each.folder)
    return None


def _outcome(task: Task) -> str:
    sentences = [f"{check.found[0].upper()}{check.found[1:]}." for check in task.checks]
    return " ".join([*sentences, TIMED_OUT] if task.timed_out else sentences)


def _details(mark: Mark, summary: Summary) -> dict[str, str]:
    remarks = "\n".join(_warnings_about(mark.agent, summary.plan))
    if mark.agent in summary.plan.missing:
        return {"Missing": remarks}
    seen, tally = summary.inspections.get(mark.agent, Inspection()), summary.tallies[mark.agent]
    games = [f"It won {tally.wins:,}, drew {tally.draws:,} and lost {tally.losses:,}."]
    games += (
        f"It forfeited {counted(each.games, 'game')} by {each.termination}: {each.example}"
        for each in summary.forfeits
        if each.agent == mark.agent
    )
    details = {
        "Warnings": remarks,
        "Its games": "\n".join(games),
        "Can it lose?": seen.verified,
        "Its blunders": seen.examined,
    }
    return {title: text for title, text in details.items() if text}


def _warnings_about(agent: str, plan: Plan) -> list[str]:
    """Each starts with a name, and one student's name may be the start of another's."""
    names = [*(each.name for each in plan.participants), *plan.missing]
    longer = tuple(f"{name} " for name in names if name.startswith(f"{agent} "))
    return [w for w in plan.warnings if w.startswith(f"{agent} ") and not w.startswith(longer)]
