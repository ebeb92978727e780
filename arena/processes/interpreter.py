"""How to start another Python that runs Arena."""

import sys
from pathlib import Path

ENVIRONMENT = {
    "PYTHONHASHSEED": "0",  # This makes the order of a set repeatable.
    "PYTHONIOENCODING": "utf-8:backslashreplace",  # Its log is read as UTF-8 on every system.
    # An agent gets only one core.
    "MKL_NUM_THREADS": "1",
    "OMP_NUM_THREADS": "1",
    "OPENBLAS_NUM_THREADS": "1",
}
_PACKAGE_PARENT = str(Path(__file__).parents[2])


def python_command(module: str, *arguments: str) -> list[str]:
    """Return the command that runs `main()` of one of Arena's modules in a new interpreter.

    The new interpreter imports the same copy of Arena as this one, whatever its working folder
    holds.
    """
    code = (
        "import sys; sys.path.insert(0, sys.argv.pop(1)); import arena; del sys.path[0]; "
        f"from {module} import main; main()"
    )
    return [_python(), "-P", "-c", code, _PACKAGE_PARENT, *arguments]


def _python() -> str:
    """Return the path of the Python to start."""
    # IDLE runs on pythonw, where redirecting a standard stream does not reach further children.
    own = Path(sys.executable)
    if own.name.lower() == "pythonw.exe" and (with_console := own.with_name("python.exe")).exists():
        return str(with_console)
    return sys.executable
