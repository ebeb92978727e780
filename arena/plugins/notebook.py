"""Turning a Jupyter notebook into Python: the cells that it runs, and the files that it writes.

A *magic* is a line or a cell that only Jupyter understands, such as `%pip install numpy`. A cell
that begins with `%%writefile name.py` is not run by Jupyter, but saved as that file. Here it
becomes a module that can be imported, and no file is written. The other cells are called
*ordinary*.
"""

import ast
import io
import json
import re
import tokenize
import warnings
from pathlib import Path
from typing import NamedTuple

from arena.core.errors import CELL_HEADING
from arena.core.text import python_text

ORDINARY_CELLS = ""
"""The module name for a notebook's ordinary cells: those that write no Python file.

A cell that begins with `%%writefile name.py` belongs instead to the module `name`.
"""

_CELL_MAGIC = re.compile(r"\s*%%.*")
_RUNS_PYTHON = re.compile(r"%%(capture|prun|time|timeit)\b")
_WRITES_PYTHON = re.compile(r"%%(?:write)?file .*?([\w-]+)\.py\b")
_APPENDS = re.compile(r" (-a|--append)\b")
_WRITES_A_FILE = re.compile(r"\.write(_text|lines)?\(|\bfile=")
_DEFINITION = re.compile(r"^[ \t]*(def|class) ", re.MULTILINE)
_TIME_MAGIC = re.compile(r"^([ \t]*(?:[\w, ]+=\s*)?)%time +")
_LINE_MAGIC = re.compile(
    r"""
    ([ \t]*)                                # The indentation, and then one of:
    (?: (?:\w+\s*=\s*)?[%!]                 # %pip, !ls, or files = !ls
      | \? | [\w.]+\?+$                     # ?len or len?, which ask for help
      | (?:cd|conda|ls|pip)[ ]+[\w./~-](?!=)  # the commands that Jupyter takes without a % or !
      | (?:ls|pwd)$
    )
    """,
    re.VERBOSE,
)
_SETS_NAMES = re.compile(r"\s*(%%cython|%run|%store +-r|%load\b|\w+\s*=\s*[%!])")
"""Matches the Jupyter commands, such as `%run`, that may define names which later cells need.

Other commands only show or install something, so they can be left out.
"""
_LINE = re.compile(r"(?:.*\\\n)*.*\n")
"""Matches a line of code, together with any lines that a backslash joins to it."""


class _Cell(NamedTuple):
    """One code cell of a notebook, as plain Python. Its number counts the text cells too."""

    number: int
    python: str
    module: str = ORDINARY_CELLS
    """The name of the module that the cell writes, if it begins with `%%writefile`."""
    appends: bool = False

    def __str__(self) -> str:
        """Return the cell's code under a heading, by which an error is traced back to the cell."""
        return f"{CELL_HEADING}{self.number}\n{self.python}"


def is_notebook(path: Path) -> bool:
    """Return whether a file is a Jupyter notebook, judging by its name."""
    return path.suffix.lower() == ".ipynb"


class Notebook:
    """The code cells of a Jupyter notebook, grouped into modules.

    Each Python file that `%%writefile` cells would write is one module. All the other cells
    together make one more.
    """

    def __init__(self, path: Path) -> None:
        try:
            sources = [
                (number, "".join(cell["source"]).replace("\r\n", "\n") + "\n")
                for number, cell in enumerate(json.loads(python_text(path))["cells"], 1)
                if cell["cell_type"] == "code"
            ]
        except (ValueError, LookupError, TypeError):
            raise ValueError("this is not a Jupyter notebook of format 4. Save it again") from None
        self._cells = [_read_cell(number, source) for number, source in sources]
        self._cells_of: dict[str, list[_Cell]] = {ORDINARY_CELLS: []}
        for cell in self._cells:
            if cell.module and not cell.appends:
                self._cells_of[cell.module] = []  # It replaces any earlier version of the file.
            # A cell that adds to a file which no cell began can only be run with the ordinary ones.
            self._cells_of.get(cell.module, self._cells_of[ORDINARY_CELLS]).append(cell)

    @property
    def written_modules(self) -> list[str]:
        """The names of the modules that the notebook's `%%writefile` cells make."""
        return [name for name in self._cells_of if name != ORDINARY_CELLS]

    def submitted_module(self) -> str:
        """Return the name of the module that a Kaggle notebook writes as its submission.

        Return `ORDINARY_CELLS`, which stands for the cells without `%%writefile`, if there is no
        such module. Do so too if those cells may write to the same file, since they then have to be
        run as well.
        """
        ordinary = self.text(ORDINARY_CELLS)
        usual_names = ["submission", "main"] if "kaggle" in ordinary else ["submission"]
        for name in usual_names:
            if name in self._cells_of:
                may_be_rewritten = f"{name}.py" in ordinary and _WRITES_A_FILE.search(ordinary)
                return ORDINARY_CELLS if may_be_rewritten else name
        return ORDINARY_CELLS

    def text(self, module: str | None = None) -> str:
        """Return the Python code of the whole notebook, or of one part of it.

        `module` picks the part: it is the name of a module that `%%writefile` cells make, or
        `ORDINARY_CELLS` for the other cells. The cells that are left out become blank lines, so
        that every line keeps its number.
        """
        kept = self._cells if module is None else self._cells_of[module]
        return "".join(
            str(cell) if cell in kept else _blank_lines_for(str(cell)) for cell in self._cells
        )

    def defines_anything(self, module: str) -> bool:
        """Return whether a module made by `%%writefile` cells defines a function or a class."""
        return bool(_DEFINITION.search(self.text(module)))


def _read_cell(number: int, source: str) -> _Cell:
    magic = _CELL_MAGIC.match(source)
    if not magic:
        return _Cell(number, _postpone_syntax_error(_without_line_magics(source)))
    rest = _blank_lines_for(magic[0]) + source[magic.end() :]
    if written := _WRITES_PYTHON.search(magic[0]):
        return _Cell(number, rest, module=written[1], appends=bool(_APPENDS.search(magic[0])))
    if _RUNS_PYTHON.search(magic[0]):
        return _read_cell(number, rest)
    return _Cell(number, f"{_statement_for(magic[0])}\n")


def _blank_lines_for(text: str) -> str:
    return "\n" * text.count("\n")


def _statement_for(magic: str) -> str:
    """Return the Python statement that replaces a Jupyter command, such as `%pip install numpy`.

    That is `pass`, unless later code may rely on the command. Then it raises an error.
    """
    if _SETS_NAMES.match(magic):
        message = f"only Jupyter can run {magic.strip()}"
        return f"raise NotImplementedError({message!r})"
    return "pass"


def _without_line_magics(cell: str) -> str:
    python = ""
    for line in _LINE.findall(cell):
        magic = _LINE_MAGIC.match(line)
        if not magic or not _ends_between_statements(python):
            python += line
        elif _TIME_MAGIC.match(line):
            python += _TIME_MAGIC.sub(r"\1", line)  # What it times is plain Python.
        else:
            indentation = magic[1]
            python += indentation + _statement_for(line) + _blank_lines_for(line)
    return python


def _ends_between_statements(python: str) -> bool:
    """Return whether some Python code ends outside any bracket or string.

    Only then can the next line be a Jupyter command, such as `%pip` or `!ls`. Inside a bracket or a
    string, a line of plain Python may start with % or != too.
    """
    try:
        list(tokenize.generate_tokens(io.StringIO(python).readline))
    except (tokenize.TokenError, SyntaxError):
        return False
    return True


def _postpone_syntax_error(cell: str) -> str:
    """Return a cell's code or, if it is not valid Python, code that raises its syntax error.

    A cell of stray prose then fails alone when it is reached, and the rest of the notebook can
    load. A cell with a definition is left as it is, since to skip it might leave an older version
    of the function to play.
    """
    try:
        with warnings.catch_warnings(action="ignore"):
            ast.parse(cell)
    except SyntaxError as error:
        if not _DEFINITION.search(cell):
            return "\n" * ((error.lineno or 1) - 1) + f"raise SyntaxError({error.msg!r})\n"
    return cell
