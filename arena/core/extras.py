"""Checks for the extras: optional libraries that only some features need."""

from importlib.util import find_spec

from arena.core.errors import InputError

MODULES = {"openspiel": "pyspiel", "cluster": "distributed", "llm": "openai"}
"""For each optional library, by the name of its pip extra, the module that it installs."""


def is_installed(extra: str) -> bool:
    """Tell whether an optional library is installed, without importing it."""
    found = find_spec(MODULES[extra])
    # Without an origin, it is only some folder of that name in the working directory.
    return found is not None and found.origin is not None


def install_line(extra: str) -> str:
    """Return the sentence that tells a user how to install an optional library."""
    return f'In a clone of Arena, run: pip install ".[{extra}]"'


def require(extra: str, feature: str) -> None:
    """Raise `InputError` if an optional library is missing, naming the `feature` that needs it."""
    if not is_installed(extra):
        raise InputError(f'{feature} needs the extra "{extra}". {install_line(extra)}')
