import shutil
import signal
import sys
import textwrap

import pytest

QUIET = ["--disable-background-networking", "--disable-component-update", "--disable-sync"]

# A shell's background job ignores Ctrl-C, and so would every command that a test interrupts.
signal.signal(signal.SIGINT, signal.default_int_handler)


def pytest_collection_modifyitems(items):
    """The slow tests lean on shells, signals and terminals. `test_portable` stands in for them."""
    for item in items if sys.platform == "win32" else ():
        if item.get_closest_marker("slow") and item.path.name != "test_portable.py":
            item.add_marker(pytest.mark.skip(reason="is written for Linux and macOS"))


def pytest_terminal_summary(terminalreporter, config):
    """List the tests that were skipped, for `.ci/run` to run once it has installed the extras."""
    if hasattr(config, "cache") and not hasattr(config, "workerinput"):
        names = sorted({report.nodeid for report in terminalreporter.stats.get("skipped", [])})
        (config.cache.mkdir("skipped") / "tests").write_text("\n".join(names), encoding="utf-8")


@pytest.fixture(scope="module")
def browser():
    from playwright.sync_api import expect, sync_playwright  # Most tests have no need of it.

    program = next(filter(None, map(shutil.which, ("chromium", "google-chrome"))), None)
    if not program:
        pytest.skip("Chromium is not installed")
    expect.set_options(timeout=90_000)  # An agent may have to compile its search first.
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=program, args=QUIET)


@pytest.fixture
def write(tmp_path):
    """Write a file under the test's own folder, and return its path as text."""

    def write(name, text):
        path = tmp_path / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(textwrap.dedent(text), encoding="utf-8")
        return str(path)

    return write
