"""How long the pages of `arena serve` take, on a run of a million games."""

import re
import subprocess
import sys
from time import perf_counter
from urllib.parse import urljoin
from urllib.request import HTTPCookieProcessor, ProxyHandler, build_opener

from benchmarks.measuring import Row, random_twins, scratch_folder, timed_run


def rows():
    with scratch_folder() as folder:
        small, large = (
            _waits(timed_run(random_twins(games), folder / str(games), 2).folder, games)
            for games in (1000, 1_000_000)
        )
    for work, ours, beside in zip(
        (
            "Serving 1,000,000 games: until the standings are shown",
            "The same: until every game is read",
            "The same: the slowest page after that",
        ),
        large,
        small,
        strict=True,
    ):
        yield Row(work, f"{ours:.2f} s", f"1,000 games {beside:.2f} s", ours / beside)


def _waits(folder, games):
    """The seconds until the standings come, until the games do, and of the slowest later page."""
    began, command = perf_counter(), [sys.executable, "-m", "arena", "serve", folder, "--port", "0"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as server:
        address, seconds = server.stdout.readline().strip(), []
        opener = build_opener(ProxyHandler({}), HTTPCookieProcessor())

        def visit(path):
            began = perf_counter()
            with opener.open(urljoin(address, path)) as response:
                text = response.read().decode()
            seconds.append(perf_counter() - began)
            return text

        try:
            front = visit("")
            shown = perf_counter() - began
            assert f"{games:,} games" in front and "95% interval" in front
            assert f"{games:,} games" in visit("games")
            read = perf_counter() - began
            seconds.clear()
            visit("")
            visit("games?agent=one&result=loss&termination=rules&page=4000")
            last = re.findall(r'href="/games/(\w+)"', visit(f"games?page={games}"))[-1]
            assert last in visit(f"games/{last[:12]}")
            visit("play"), visit("search")
        finally:
            server.terminate()
    return shown, read, max(seconds)
