"""What the served report says of a run that is being played, and of one that was killed."""

import subprocess

import pytest
from playwright.sync_api import expect

from tests.helpers import ARENA, wait_until
from tests.web.conftest import Server

pytestmark = pytest.mark.slow


def test_only_a_run_that_has_stopped_is_to_be_run_again(visit, tmp_path, write):
    moved = tmp_path / "moved"
    slow = write(
        "slow.py",
        f"""
        import pathlib, time

        def choose(position, context):
            pathlib.Path({str(moved)!r}).touch()
            time.sleep(0.1)
            return position.legal_moves()[0]
        """,
    )
    match = ["match", "tic-tac-toe", slow, "random", "--games", "9000", "--workers", "1"]
    with subprocess.Popen([*ARENA, *match, "--out", tmp_path / "out"]) as run:
        try:
            wait_until((tmp_path / "out/arena.db").exists)
            moved.unlink(missing_ok=True)
            wait_until(moved.exists)
            with Server(tmp_path / "out") as server:
                report = visit(server, "/").locator("#sections")
                expect(report).to_contain_text("The run is still going")
                assert "same command" not in report.inner_text()
                run.kill()  # This leaves the lock file behind.
                expect(report).to_contain_text("Run the same command again")
        finally:
            run.kill()
