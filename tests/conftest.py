import textwrap

import pytest


@pytest.fixture
def write(tmp_path):
    """Write a file under the test's own folder, and return its path as text."""

    def write(name, text):
        path = tmp_path / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(textwrap.dedent(text))
        return str(path)

    return write
