from pathlib import Path

import pytest


@pytest.fixture
def without_numba(write):
    """Settings under which compiling is announced and then fails at once, which saves the wait."""
    stub = write("site/numba.py", "raise ImportError('Numba needs an older NumPy')")
    return {"PYTHONPATH": str(Path(stub).parent)}


@pytest.fixture(scope="module", autouse=True)
def as_machine_code(insisting_on_machine_code):
    """These tests are of the machine code, unless they ask for the fixture `interpreted`."""
