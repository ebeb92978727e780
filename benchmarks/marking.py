"""Marking a class of 100, marking it again after one edit, and what the sandbox adds."""

import json
import resource
from pathlib import Path

import yaml

from benchmarks.measuring import Row, scratch_folder, timed_run

ROOT = Path(__file__).parents[1]
POINTS = {"negamax": 10, "optimist": 3, "no_return": 0}


def rows(students=100):
    with scratch_folder() as folder:
        mark_a_class(folder, 1)  # Compiling happens once on each machine, so it is not timed.
    with scratch_folder() as folder:
        config, whole, cpu = mark_a_class(folder, students)
        (folder / "class/s01.py").write_text((folder / "class/s00.py").read_text())
        again = timed_run(config, folder, workers=2)
        assert json.loads((whole.folder / "feedback/student/s01.json").read_text())["score"] == 10
    assert again.document["played_now"] == whole.document["games"] // students
    yield Row(f"Marking a class of {students}, two workers", f"{whole.seconds:.0f} s")
    figures = f"{again.seconds:.1f} s", f"marking all {whole.seconds:.0f} s"
    yield Row("The same, after one edit", *figures, again.seconds / whole.seconds)
    with scratch_folder() as folder:
        _, _, without = mark_a_class(folder, students, sandbox=False)
    figures = f"{cpu:.1f} s of CPU", f"`sandbox: false` {without:.1f} s"
    yield Row("Marking that class in the sandbox", *figures, cpu / without)


def mark_a_class(folder, students, **options):
    """Return the config, the timed run, and the CPU seconds of all its processes."""
    config = yaml.safe_load((ROOT / "configs/grading.yaml").read_text())
    config["agents"][0] |= {"source": "class/*.py", **options}
    config["expect"] = config["expect"][:-1]
    kinds = {f"s{number:02}": [*POINTS][number % 3] for number in range(students)}
    (folder / "class").mkdir()
    for name, kind in kinds.items():
        text = (ROOT / f"agents/submissions/{kind}.py").read_text()
        (folder / f"class/{name}.py").write_text(text)
    before = cpu_of_children()
    run = timed_run(config, folder, workers=2)
    assert [each["points"] for each in run.document["marks"]] == [POINTS[k] for k in kinds.values()]
    return config, run, cpu_of_children() - before


def cpu_of_children():
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime
