import os
import signal
import sys
import textwrap
from importlib.util import find_spec

import pytest

from arena.processes.system import find_program

BROWSERS = {"chromium", "firefox", "geckodriver"}
PROGRAMS = BROWSERS | {"gcc", "gnugo", "java", "node", "perl", "pgn-extract", "stockfish"}
QUIET = ["--disable-background-networking", "--disable-component-update", "--disable-sync"]

# A shell's background job ignores Ctrl-C, and so would every command that a test interrupts.
signal.signal(signal.SIGINT, signal.default_int_handler)


@pytest.hookimpl(tryfirst=True)  # Before `-m` selects by the marks.
def pytest_collection_modifyitems(items):
    for item in items:
        if "browser" in item.fixturenames:
            item.add_marker(pytest.mark.needs("chromium"))


def pytest_runtest_setup(item):
    """Skip a test that cannot run on this machine, and say why."""
    # The slow tests lean on shells, signals and terminals. `test_portable` stands in for them.
    is_for_unix = item.get_closest_marker("slow") and item.path.name != "test_portable.py"
    if is_for_unix and sys.platform == "win32":
        pytest.skip("is written for Linux and macOS")
    for mark in item.iter_markers("needs"):
        for name in mark.args:
            if name == "reference":
                if "ARENA_REFERENCE" not in os.environ:
                    pytest.skip("set ARENA_REFERENCE to a folder of published test positions")
            elif name in PROGRAMS:
                if not find_program(name):
                    pytest.skip(f"needs the program {name}")
            elif not find_spec(name):
                pytest.skip(f"needs the library {name}")


@pytest.fixture(scope="module")
def browser():
    from playwright.sync_api import expect, sync_playwright  # Most tests have no need of it.

    expect.set_options(timeout=90_000)  # An agent may have to compile its search first.
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=find_program("chromium"), args=QUIET)


@pytest.fixture
def write(tmp_path):
    """Write a file under the test's own folder, and return its path as text."""

    def write(name, text):
        path = tmp_path / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(textwrap.dedent(text), encoding="utf-8")
        return str(path)

    return write


@pytest.fixture
def interpreted(monkeypatch):
    """Search in Python, here and in any process that the test starts, and so compile nothing."""
    monkeypatch.setenv("ARENA_JIT", "0")


@pytest.fixture(scope="module")
def insisting_on_machine_code():
    """Start no search interpreted, here or in any process that the module's tests start."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("ARENA_JIT", "wait")
        yield
