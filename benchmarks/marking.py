"""Marking a class beside an earlier Arena, marking it again after one edit, and the sandbox."""

import importlib.metadata
import json
import os
import re
import resource
import subprocess
import sys
import tomllib
from pathlib import Path
from typing import NamedTuple
from unittest import mock

import yaml

from benchmarks.measuring import Row, Timed, scratch_folder, timed_run

ROOT = Path(__file__).parents[1]
BASELINE = "f084e6c"
"""The commit to compare with. It has no sandbox."""
POINTS = {"negamax": 10, "optimist": 3, "no_return": 0}


class Marked(NamedTuple):
    config: dict
    run: Timed
    cpu: float
    """The CPU seconds of all the run's processes."""

    def __str__(self):
        return f"{self.run.seconds:.0f} s ({self.cpu:.0f} s of CPU)"


def rows(students=100):
    with scratch_folder() as code, mock.patch.dict(os.environ, PYTHONPATH=str(code)):
        check_out(BASELINE, code)
        warm_up()
        with scratch_folder() as folder:
            before = mark_a_class(folder, students)
    warm_up()
    with scratch_folder() as folder:
        now = mark_a_class(folder, students)
        whole = now.run
        (folder / "class/s01.py").write_text(submission("negamax", "s01"))
        again = timed_run(now.config, folder, workers=2)
        assert json.loads((whole.folder / "feedback/student/s01.json").read_text())["score"] == 10
    assert again.document["played_now"] == whole.document["games"] // students
    work = f"Marking a class of {students}, two workers"
    yield Row(work, str(now), f"{BASELINE} {before}", whole.seconds / before.run.seconds)
    figures = f"{again.seconds:.1f} s", f"marking all {whole.seconds:.0f} s"
    yield Row("The same, after one edit", *figures, again.seconds / whole.seconds)


def small_class():
    """The same rows for a class that is quick to mark, in which start-up counts for more."""
    return rows(students=12)


def sandbox(students=12):
    warm_up()
    with scratch_folder() as one, scratch_folder() as other:
        within = mark_a_class(one, students).cpu
        without = mark_a_class(other, students, sandbox=False).cpu
    figures = f"{within:.1f} s of CPU", f"`sandbox: false` {without:.1f} s"
    yield Row(f"Marking a class of {students} in the sandbox", *figures, within / without)


def check_out(commit, folder):
    """Put Arena as it was at a commit into a folder, with any library that it has since dropped."""
    archive = subprocess.check_output(["git", "archive", commit], cwd=ROOT)
    subprocess.run(["tar", "-x"], input=archive, cwd=folder, check=True)
    needed = tomllib.loads((folder / "pyproject.toml").read_text())["project"]["dependencies"]
    if missing := [each for each in needed if not is_installed(re.match(r"[\w.-]+", each)[0])]:
        pip = [sys.executable, "-m", "pip", "install", "--quiet", "--target", folder]
        subprocess.run([*pip, *missing], check=True)


def is_installed(name):
    return any(importlib.metadata.distributions(name=name))


def warm_up():
    """Compiling happens once on each machine, so it is not timed."""
    with scratch_folder() as folder:
        mark_a_class(folder, 1)


def submission(kind, student):
    """One of the sample submissions, with names that make its code differ from all the others."""
    text = (ROOT / f"agents/submissions/{kind}.py").read_text()
    return re.sub(r"\b(move|value)\b", rf"\1_{student}", text)


def mark_a_class(folder, students, **options):
    config = yaml.safe_load((ROOT / "configs/grading.yaml").read_text())
    config["agents"][0] |= {"source": "class/*.py", **options}
    config["expect"] = config["expect"][:-1]
    kinds = {f"s{number:02}": [*POINTS][number % 3] for number in range(students)}
    (folder / "class").mkdir()
    for name, kind in kinds.items():
        (folder / f"class/{name}.py").write_text(submission(kind, name))
    before = cpu_of_children()
    run = timed_run(config, folder, workers=2)
    assert [each["points"] for each in run.document["marks"]] == [POINTS[k] for k in kinds.values()]
    return Marked(config, run, cpu_of_children() - before)


def cpu_of_children():
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime
