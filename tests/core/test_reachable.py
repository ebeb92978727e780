"""Following a function to the variables that it uses."""

import argparse
import dis
from pathlib import Path

import pytest

from arena.core.reachable import global_names, globals_of, imported_packages, nested_code

DEPTH, WEIGHTS, upper = 3, [1, 2], "only an attribute's name"
MANY_NAMES = "def f(): return " + ", ".join(f"name{number}" for number in range(300))


def search(text):
    global best
    import os.path

    best = [lambda: DEPTH for _ in WEIGHTS]
    return len(text.upper()), os.sep


def test_globals_are_found_inside_comprehensions_and_lambdas_but_attributes_are_not():
    assert globals_of(search) == {"DEPTH": 3, "WEIGHTS": [1, 2]}
    assert global_names(search.__code__).assigned == {"best"}
    assert imported_packages(search.__code__) == {"os"}


@pytest.mark.parametrize(
    "text", [MANY_NAMES, Path(argparse.__file__).read_text("utf-8")], ids=["many", "argparse"]
)
def test_the_names_that_code_reads_are_those_that_the_disassembler_shows(text):
    for code in nested_code(compile(text, "<text>", "exec")):
        steps = [step for part in nested_code(code) for step in dis.get_instructions(part)]
        shown = {step.argval for step in steps if step.opname in ("LOAD_GLOBAL", "LOAD_NAME")}
        assert global_names(code).read == shown
