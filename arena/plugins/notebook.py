"""A Jupyter notebook as Python: its ordinary cells, and the files that `%%writefile` makes."""

import ast
import io
import json
import re
import tokenize
import warnings
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

from arena.core.errors import CELL_HEADING
from arena.core.text import python_text

ORDINARY = ""
"""In place of a module's name: the cells that write no file."""

_CELL_MAGIC = re.compile(r"\s*%%.*")
_HOLDS_PYTHON = re.compile(r"%%(capture|prun|time|timeit)\b")
_WRITES_PYTHON = re.compile(r"%%(?:write)?file .*?([\w-]+)\.py\b")
_APPENDS = re.compile(r" (-a|--append)\b")
_WRITES_BY_HAND = re.compile(r"\.write(_text|lines)?\(|\bfile=")
_DEFINES = re.compile(r"^[ \t]*(def|class) ", re.MULTILINE)
_TIMING = re.compile(r"^([ \t]*(?:[\w, ]+=\s*)?)%time +")
_LINE_MAGIC = re.compile(
    r"([ \t]*)(?:(?:\w+\s*=\s*)?[%!]|\?|[\w.]+\?+$|(?:cd|conda|ls|pip) +[\w./~-](?!=)|(?:ls|pwd)$)"
)
_SETS_NAMES = re.compile(r"\s*(%%cython|%run|%store +-r|%load\b|\w+\s*=\s*[%!])")
"""The magics that the rest of a notebook may rely on. Others only show or install something."""
_LINE = re.compile(r"(?:.*\\\n)*.*\n")
"""With those that a backslash joins to it."""


class _Cell(NamedTuple):
    number: int
    python: str
    module: str = ORDINARY
    appends: bool = False

    def __str__(self) -> str:
        """Under a heading, by which an error can be traced back to its cell."""
        return f"{CELL_HEADING}{self.number}\n{self.python}"


def is_notebook(path: Path) -> bool:
    return path.suffix.lower() == ".ipynb"


class Notebook:
    def __init__(self, path: Path) -> None:
        try:
            sources = [
                (number, "".join(cell["source"]).replace("\r\n", "\n") + "\n")
                for number, cell in enumerate(json.loads(python_text(path))["cells"], 1)
                if cell["cell_type"] == "code"
            ]
        except (ValueError, LookupError, TypeError):
            raise ValueError("this is not a Jupyter notebook of format 4. Save it again") from None
        self._cells = [_cell(*each) for each in sources]
        self._parts: dict[str, list[_Cell]] = {ORDINARY: []}
        for cell in self._cells:
            if cell.module and not cell.appends:
                self._parts[cell.module] = []
            # A cell that adds to a file which was begun by hand can only be run with the rest.
            self._parts.get(cell.module, self._parts[ORDINARY]).append(cell)

    @property
    def modules(self) -> list[str]:
        return [name for name in self._parts if name != ORDINARY]

    @cached_property
    def handed_in(self) -> str:
        """The file that a Kaggle notebook stands for, unless other cells may write to it too."""
        others = self.text(ORDINARY)
        for name in ["submission", *["main"] * ("kaggle" in others)]:
            if name in self._parts:
                is_rewritten = f"{name}.py" in others and _WRITES_BY_HAND.search(others)
                return ORDINARY if is_rewritten else name
        return ORDINARY

    def text(self, module: str | None = None) -> str:
        """All its code; or one module's as it was last written, each line in its same place."""
        kept = self._cells if module is None else self._parts[module]
        return "".join(str(c) if c in kept else "\n" * str(c).count("\n") for c in self._cells)

    def defines_anything(self, module: str) -> bool:
        return bool(_DEFINES.search(self.text(module)))


def _cell(number: int, source: str) -> _Cell:
    if not (magic := _CELL_MAGIC.match(source)):
        return _Cell(number, _unless_a_jotting(_without_magics(source)))
    rest = "\n" * magic[0].count("\n") + source[magic.end() :]
    if writes := _WRITES_PYTHON.search(magic[0]):
        return _Cell(number, rest, writes[1], bool(_APPENDS.search(magic[0])))
    if _HOLDS_PYTHON.search(magic[0]):
        return _cell(number, rest)
    return _Cell(number, f"{_instead_of(magic[0])}\n")


def _instead_of(magic: str) -> str:
    if _SETS_NAMES.match(magic):
        return f"raise NotImplementedError({f'only Jupyter can run {magic.strip()}'!r})"
    return "pass"


def _without_magics(cell: str) -> str:
    python = ""
    for line in _LINE.findall(cell):
        if (magic := _LINE_MAGIC.match(line)) and _is_between_statements(python):
            timed, is_timed = _TIMING.subn(r"\1", line)
            python += timed if is_timed else magic[1] + _instead_of(line) + "\n" * line.count("\n")
        else:
            python += line
    return python


def _is_between_statements(python: str) -> bool:
    """Inside brackets or a string, a line of plain Python may start with % or != too."""
    try:
        list(tokenize.generate_tokens(io.StringIO(python).readline))
    except (tokenize.TokenError, SyntaxError):
        return False
    return True


def _unless_a_jotting(python: str) -> str:
    """A cell that is not Python, and defines nothing, fails alone and not with the whole file."""
    try:
        with warnings.catch_warnings(action="ignore"):
            ast.parse(python)
    except SyntaxError as error:
        if not _DEFINES.search(python):
            return "\n" * ((error.lineno or 1) - 1) + f"raise SyntaxError({error.msg!r})\n"
    return python
