"""Reads a report that an early store kept as terminal text back into paragraphs, tables and boards.

Those stores kept nothing else of what `verify` and `examine` found about a graded agent. A page
cannot fit the terminal's 80 columns on a phone, but it can fit the parts that they were made from.
"""

import re
from collections.abc import Mapping, Sequence
from itertools import pairwise
from typing import Any

from arena.core.board import Board, layout_from_json
from arena.views.document import Block, BoardStrip, Paragraph, Preformatted, Table, columns_named

_CAPTION = re.compile(r"start|\d+\. \S+( loses)?|\S+ to move|(plays|better|then) \S+")
_PHRASE = re.compile(r"\S+( \S+)*")
"""Matches words with single spaces between them. Wider gaps part one caption from the next."""
_UNKNOWN = "?"


def blocks_from_text(report: str, replays: Sequence[Mapping[str, Any]]) -> list[Block]:
    """Return the parts of a report that was written for a terminal.

    `replays` are the run's stored replays, which tell the size and the layout of its game's board.
    """
    blocks: list[Block] = []
    for part in filter(None, report.split("\n\n")):
        lines = part.split("\n")
        phrases = list(_PHRASE.finditer(lines[0]))
        if lines[1:] and re.fullmatch(r"-+( +-+)+", lines[1]):
            blocks.append(_table(lines))
        elif lines[1:] and phrases and all(_CAPTION.fullmatch(each[0]) for each in phrases):
            drawings = _columns(lines, [each.start() for each in phrases])
            frames = [(caption, _board(drawing, replays)) for caption, *drawing in drawings]
            blocks.append(BoardStrip(frames))
        elif part.startswith(" "):  # A traceback.
            blocks.append(Preformatted(part))
        else:
            blocks.append(Paragraph(" ".join(lines)))
    return blocks


def _columns(lines: list[str], starts: list[int]) -> list[list[str]]:
    """Cut lines of text into columns, which begin at the places in `starts`."""
    edges = [*starts, max(map(len, lines))]
    return [[line[start:end].rstrip() for line in lines] for start, end in pairwise(edges)]


def _table(lines: list[str]) -> Table:
    starts = [rule.start() for rule in re.finditer("-+", lines[1])]
    columns = [[cell.strip() for cell in column] for column in _columns(lines, starts)]
    titles, _, *rows = zip(*columns, strict=True)
    return Table(columns_named(*titles), rows)


def _board(drawing: list[str], replays: Sequence[Mapping[str, Any]]) -> Board:
    """Return the board that some lines of text show.

    What is read is drawn again, as a check. If that gives other lines, the board stays as text.
    """
    as_text = Board(None, drawing, (), None, "")
    if not replays or not (layout := layout_from_json(replays[0]["layout"])):
        return as_text
    # Drawing a board that is full of question marks shows where in the text its cells are.
    blank = [_UNKNOWN * len(row) for row in replays[0]["boards"][0].split("\n")]
    cells = [(row, column) for row, marks in enumerate(blank) for column in range(len(marks))]
    used = [cell for cell in cells if not layout.cell_labels or cell in layout.cell_labels]
    marks = [
        line.ljust(len(pattern))[at - 1 : at + 1]  # With the bracket before it, if there is one.
        for pattern, line in zip(layout.draw(blank).split("\n"), drawing, strict=False)
        for at, character in enumerate(pattern)
        if character == _UNKNOWN
    ]
    rows, previous_rows = ([["."] * len(row) for row in blank] for _ in range(2))
    last_cell = None
    for (row, column), text in zip(used, marks, strict=False):
        rows[row][column] = mark = text[-1]
        if text.startswith("["):
            last_cell = row, column
        else:
            previous_rows[row][column] = mark
    board = Board(layout, ["".join(row) for row in rows], previous_rows, last_cell, "")
    return board if board.as_text() == "\n".join(drawing) else as_text
