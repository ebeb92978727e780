import pytest


@pytest.fixture(scope="module", autouse=True)
def as_machine_code(insisting_on_machine_code):
    """These tests are of the machine code, unless they ask for the fixture `interpreted`."""
