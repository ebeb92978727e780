import os

import pytest

from tests.helpers import ROOT


@pytest.fixture(autouse=True)
def other_processes_can_import_the_tests(monkeypatch):
    monkeypatch.setenv("PYTHONPATH", str(ROOT), prepend=os.pathsep)
