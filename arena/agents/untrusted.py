"""What Arena makes of the answers and errors of a process in the sandbox.

A submission shares its process with Arena's code, and so can say anything that Arena's code could.
Whatever it says must cost nobody but itself.
"""

import re
from dataclasses import replace
from pathlib import PurePath

from arena.agents.private_copy import PrivateCopy
from arena.core.agent import ForfeitError
from arena.core.decision import Decision, checked_extras, checked_move_stats
from arena.core.errors import InputError, RulesError, Unavailable, printable, quote
from arena.core.record import FORFEITS, Termination
from arena.core.rules import Preparation, ScoreCode
from arena.plugins.conventions.playing.named import NAMED
from arena.plugins.conventions.playing.wording import in_words
from arena.plugins.trial_report import TrialReport
from arena.processes.confinement.refusals import NOT_ALLOWED

_LONGEST_DETAIL = 2000
_LONGEST_TRACE = 100_000
_MISSING_MODULE = re.compile(r"No module named '([\w.]+)'|cannot import name '(\w+)'")
_MISSING_FILE = re.compile(
    r"[Nn]o such file or directory(?::|, open) '([^'\n]+)'"  # Python and Node say this.
    r"|FileNotFoundException: (.+) \(No such file"  # Java says this.
)


def as_forfeit(error: Exception, copy: PrivateCopy | None = None) -> ForfeitError:
    """Return the forfeit for an error from the sandbox, even one that would stop or void a game."""
    termination, trace = Termination.CRASH, ""
    if isinstance(error, ForfeitError):
        detail, trace = error.detail, error.trace
        if error.termination in FORFEITS:
            termination = error.termination
    elif isinstance(error, Unavailable):
        detail = f"it said that it is unavailable, which is no excuse in the sandbox: {error.cause}"
    elif isinstance(error, RulesError):
        detail = f"it said that the game's own code failed in its sandbox: {error.fault}"
    else:
        detail = str(error)
    if copy:
        detail, trace = _explained(detail, trace, copy)
    return ForfeitError(termination, printable(detail, _LONGEST_DETAIL), trace)


def failure_to_load(error: InputError, copy: PrivateCopy) -> InputError:
    """Return the error that says why a sandboxed agent does not load."""
    message, trace = _explained(str(error), "".join(getattr(error, "__notes__", ())), copy)
    failure = InputError(printable(message, _LONGEST_DETAIL))
    failure.add_note(trace)
    return failure


def _explained(message: str, trace: str, copy: PrivateCopy) -> tuple[str, str]:
    """Name the original files in an error, and say so if it came of a file that was left out.

    Such a file is simply absent from the copy, so Python's own words would mislead.
    """
    message, trace = (copy.original_text(each[:_LONGEST_TRACE]) for each in (message, trace))
    last_line = trace.strip().rpartition("\n")[2] or message
    return with_withheld_file(message, last_line, copy), trace


def with_withheld_file(message: str, output: str, copy: PrivateCopy) -> str:
    """Add a sentence to a message if a program's `output` says that it missed a withheld file."""
    remark = ""
    if module := _MISSING_MODULE.search(output):
        name = module[1] or module[2]
        if name.rpartition(".")[2] in copy.own.withheld:
            remark = f'{quote(name)} is neither its own nor listed in the config\'s "files".'
    elif file := _MISSING_FILE.search(output):
        path = copy.original_text(file[1] or file[2])
        if copy.is_withheld(path):
            name = printable(PurePath(path).name, 80)
            remark = f"It tried to read a file that is not its own (…/{name}), {NOT_ALLOWED}."
    return f"{message.rstrip('.')}. {remark}" if remark else message


def checked_decision(decision: Decision) -> Decision:
    """Return a move's `Decision`, or raise `ForfeitError` if its numbers cannot be stored."""
    try:
        checked_move_stats(decision.score, decision.depth, decision.nodes)
        if decision.extras:
            return decision._replace(extras=checked_extras(decision.extras))
    except ValueError as error:
        raise ForfeitError(Termination.CRASH, str(error)) from None
    return decision


def without_machine_code(preparation: Preparation) -> Preparation:
    """Keep the news that a heuristic was compiled, but none of the code that came with it."""
    return replace(preparation, code=preparation.code and ScoreCode(b"", b"", platform=""))


def checked_trial(trial: TrialReport, copy: PrivateCopy) -> TrialReport:
    """Return what a program's trial showed, or leave the program in doubt if that is nonsense."""
    try:
        if convention := trial.convention:
            in_words(convention)
            convention.to_data()
        is_sound = trial.interface in ("", *NAMED)
    except Exception:  # The process can send any JSON at all.
        is_sound = False
    if not is_sound:
        problem = "could not be tried, as its process sent a reply that cannot be read."
        return TrialReport(problem=problem, doubts=("function",))
    problem = copy.original_text(trial.problem)
    return trial._replace(problem=with_withheld_file(problem, problem, copy))
