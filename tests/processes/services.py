"""What the tests of `remote` and `pool` run in other processes."""

import os
import pickle
import sys
import time
from pathlib import Path

from arena.core.agent import ForfeitError
from arena.core.decision import Decision
from arena.core.messages import notify
from arena.processes.remote import CALLER, TimeLimit


class MakesAFolder:
    """Unpickling this makes a folder."""

    def __init__(self, path):
        self.path = str(path)

    def __reduce__(self):
        return os.mkdir, (self.path,)


class Service:
    def blame(self, error):
        return ForfeitError.caused_by(error)

    def decision(self, value) -> Decision:
        return value

    def fail(self, error) -> None:
        raise error

    def chatter(self, notice, numbers) -> None:
        notify(notice)
        for number in numbers:
            CALLER.send_progress(number)

    def reply_with_a_pickle(self, path) -> None:
        body = pickle.dumps((0, MakesAFolder(path)))
        os.write(CALLER._output, len(body).to_bytes(4) + body)

    def sleep(self, seconds, limit=None) -> float:
        CALLER.set_time_limit(limit)
        time.sleep(seconds)
        return seconds

    def spin_without_python(self, seconds) -> int:
        CALLER.set_time_limit(TimeLimit(seconds, counts_waiting=False))
        return sum(range(10**15))


class Counter:
    """Counts its calls, and writes the count to a file when it is closed."""

    def __init__(self, path):
        self.path, self.calls = Path(path), 0

    def __call__(self, seconds):
        self.calls += 1
        CALLER.send_progress("begun")
        time.sleep(seconds)
        return self.calls

    def close(self):
        self.path.write_text(str(self.calls))


def late_if_even(number):
    time.sleep(0.05 if number % 2 == 0 else 0)
    return number, os.getpid()


class CodeRunner:
    """Runs code as though it were a user's, and answers with its variable `result`."""

    def run(self, code: str) -> str:
        variables = {"os": os, "sys": sys}
        exec(code, variables)
        return repr(variables.get("result"))

    def blame(self, error):
        return ForfeitError.caused_by(error)
