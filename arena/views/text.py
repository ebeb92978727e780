"""Drawing a document as text for a terminal."""

import textwrap
from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import zip_longest

from wcwidth import wcwidth

from arena.core.board import Board
from arena.views.document import (
    AgentTable,
    Block,
    BoardStrip,
    Column,
    CrosstableGrid,
    Diagram,
    Document,
    Folded,
    Heading,
    Item,
    ItemList,
    Paragraph,
    Preformatted,
    RoundList,
    Section,
    SprtMeter,
    Table,
    columns_named,
)
from arena.views.labels import pad, short_names, width_of

WIDTH = 80
COLUMN_GAP = 2
BOARD_GAP = 3
METER_WIDTH = 31
MOST_CROSSTABLE_COLUMNS = 16
MOST_MATCHES = 40
SHORTEST_NAME, COMFORTABLE_NAME, LONGEST_NAME = 8, 20, 36
"""The widths that agents' names are cut to, according to how much room a table has."""


def render(document: Document, width: int = WIDTH) -> str:
    """Return a document as text that fits a terminal of `width` columns."""
    parts = [wrap(document.title, width=width)] if document.title else []
    blocks = document.blocks_for("text")
    short = _short_forms(blocks, width)
    parts += (render_block(block, width, short) for block in blocks)
    return "\n\n".join(parts)


def render_block(block: Block, width: int = WIDTH, short: Mapping[str, str] | None = None) -> str:
    """Return one part of a document, such as a paragraph or a table, as text for a terminal.

    `short` has the form of each agent's name to show in a table that has no room for all of it.
    """
    if short is None:
        short = _short_forms([block], width)
    match block:
        case Section():
            return "\n".join(
                [block.title, *(render_block(each, width, short) for each in block.blocks)]
            )
        case Paragraph(wraps=True):
            return wrap(block.text, width=width)
        case Heading() | Paragraph() | Preformatted() | Diagram():
            return block.text
        case ItemList():
            return "\n".join(_item(each, block.indent, width) for each in block.items)
        case Folded():
            return wrap(block.summary, width=width)
        case AgentTable():
            return _agent_table(block, width, short)
        case Table():
            return table(*block.as_strings("text"))
        case CrosstableGrid():
            return _crosstable(block, width, short)
        case RoundList():
            return _last_rounds(block, width)
        case SprtMeter():
            return _meter(block)
        case Board():
            return block.as_text()
        case BoardStrip():
            return _side_by_side(block.frames, width)
    raise TypeError(f"A {type(block).__name__} has no form as text.")


def wrap(text: str, indent: int = 0, width: int = WIDTH) -> str:
    """Break text into lines of at most `width` columns, and indent all but the first."""
    # textwrap counts characters, so a character that fills two columns gets a temporary partner.
    padded = "".join(f"\0{char}" if wcwidth(char) == 2 else char for char in text)
    lines = textwrap.fill(padded, width, subsequent_indent=" " * indent, break_on_hyphens=False)
    return lines.replace("\0", "")


def table(columns: Sequence[Column], rows: Sequence[Sequence[str]], gap: int = COLUMN_GAP) -> str:
    """Align rows of text under their headings and a rule, with `gap` spaces between columns."""
    widths = _column_widths(columns, rows)
    lines = []
    for row in [[each.title for each in columns], ["-" * width for width in widths], *rows]:
        cells = map(pad, row, widths, (each.align for each in columns))
        lines.append((" " * gap).join(cells).rstrip())
    return "\n".join(lines)


def _short_forms(blocks: Iterable[Block], width: int) -> dict[str, str]:
    """Give each agent one short form of its name, which fits even the most crowded table."""
    tables = [*_names_and_room(blocks, width)]
    crowded = [room for names, room in tables if any(width_of(name) > room for name in names)]
    if not crowded:
        return {}
    return short_names((name for names, _ in tables for name in names), min(crowded))


def _names_and_room(blocks: Iterable[Block], width: int) -> Iterator[tuple[list[str], int]]:
    """Yield the agents' names in each table, and how many characters it has room for in a name."""
    for block in blocks:
        match block:
            case Section():
                yield from _names_and_room(block.blocks, width)
            case AgentTable():
                columns, rows = block.as_strings("text")
                yield [row[0] for row in rows], _gap_and_room(columns, rows, width)[1]
            case CrosstableGrid() if len(block.columns) <= MOST_CROSSTABLE_COLUMNS:
                yield [*block.rows, *block.columns], LONGEST_NAME
                _, rows = block.as_table().as_strings("text")
                if [row[0] for row in rows] == list(block.columns):
                    yield list(block.columns), _room_when_numbered(rows, width)


def _fitted(name: str, room: int, short: Mapping[str, str]) -> str:
    return name if width_of(name) <= room else short[name]


def _column_widths(columns: Sequence[Column], rows: Sequence[Sequence[str]]) -> list[int]:
    titles = [each.title for each in columns]
    return [max(map(width_of, cells)) for cells in zip(titles, *rows, strict=True)]


def _item(item: Item, indent: int, width: int) -> str:
    label = f"{item.label.ljust(indent - 2)}  " if item.label else ""
    return wrap(label + item.text, indent, width)


def _agent_table(block: AgentTable, width: int, short: Mapping[str, str]) -> str:
    """Return a table of agents as text that fits the terminal's width."""
    columns, rows = block.as_strings("text")
    gap, room = _gap_and_room(columns, rows, width)
    return table(columns, [[_fitted(name, room, short), *cells] for name, *cells in rows], gap)


def _gap_and_room(columns: list[Column], rows: list[list[str]], width: int) -> tuple[int, int]:
    """Return the gap between the columns of a table of agents, and the room left for a name.

    To make the table fit, the gaps are narrowed first, and then the names are shortened.
    """
    names, *figures = _column_widths(columns, rows)
    roomy_width = min(names, COMFORTABLE_NAME) + sum(figures) + COLUMN_GAP * len(figures)
    gap = COLUMN_GAP if roomy_width <= width else 1
    return gap, max(width - sum(figures) - gap * len(figures), SHORTEST_NAME)


def _crosstable(block: CrosstableGrid, width: int, short: Mapping[str, str]) -> str:
    """Draw a crosstable as one table if it can be made to fit, and otherwise as several."""
    if len(block.columns) > MOST_CROSSTABLE_COLUMNS:
        return "The crosstable is too wide to show here: see report.md or pairings.csv."
    _, rows = block.as_table().as_strings("text")
    columns = columns_named(
        "agent", *(_fitted(name, LONGEST_NAME, short) for name in block.columns)
    )
    short_rows = [[_fitted(name, LONGEST_NAME, short), *cells] for name, *cells in rows]
    tables = _split_table(columns, short_rows, width, COLUMN_GAP)
    if len(tables) > 1 and [row[0] for row in rows] == list(block.columns):
        tables = min(tables, _numbered_crosstable(rows, width, short), key=len)
    return block.TITLE + "\n" + "\n\n".join(tables)


def _numbered_crosstable(rows: list[list[str]], width: int, short: Mapping[str, str]) -> list[str]:
    """Draw a round-robin's crosstable more narrowly, with row numbers as the columns' headings."""
    room = _room_when_numbered(rows, width)
    numbered = [
        [f"{rank} {_fitted(name, room, short)}", *cells]
        for rank, (name, *cells) in enumerate(rows, 1)
    ]
    return _split_table(_numbered_columns(len(rows)), numbered, width, gap=1)


def _numbered_columns(agents: int) -> list[Column]:
    return columns_named("agent", *(f"#{rank}" for rank in range(1, agents + 1)))


def _room_when_numbered(rows: list[list[str]], width: int) -> int:
    """Return the room for an agent's name in a crosstable whose rows and columns are numbered."""
    room = width - sum(each + 1 for each in _column_widths(_numbered_columns(len(rows)), rows)[1:])
    if room < SHORTEST_NAME:  # It must be split anyway.
        room = LONGEST_NAME
    return room - len(f"{len(rows)} ")


def _split_table(columns: list[Column], rows: list[list[str]], width: int, gap: int) -> list[str]:
    """Split a table into as few tables as will each fit. All of them repeat the first column."""
    widths, groups = _column_widths(columns, rows), [[0]]
    for index in range(1, len(widths)):
        if sum(widths[each] + gap for each in groups[-1]) + widths[index] > width:
            groups.append([0])
        groups[-1].append(index)
    return [
        table([columns[i] for i in group], [[row[i] for i in group] for row in rows], gap)
        for group in groups
    ]


def _last_rounds(block: RoundList, width: int) -> str:
    """Return as text the last rounds of a tournament: as many as fit in `MOST_MATCHES` matches."""
    sizes = [len(matches) for matches in block.rounds.values()]
    first = next(at for at in range(len(sizes) + 1) if sum(sizes[at:]) <= MOST_MATCHES)
    parts = ["All the rounds are in report.md."] if first else []
    parts += (render_block(each, width) for each in block.as_sections()[first:])
    return "\n\n".join(parts)


def _meter(meter: SprtMeter) -> str:
    before = round(meter.place * (METER_WIDTH - 1))
    gauge = "-" * before + "|" + "-" * (METER_WIDTH - 1 - before)
    return f"LLR {meter.llr:+.2f}  H0 {meter.lower:.2f} [{gauge}] {meter.upper:.2f} H1"


def _side_by_side(frames: Sequence[tuple[str, Board]], width: int) -> str:
    """Draw boards next to each other, each under its caption, in as many rows as they need."""
    indent = "  "
    drawings = [[caption, *board.as_text().split("\n")] for caption, board in frames]
    slot = max(width_of(line) for drawing in drawings for line in drawing) + BOARD_GAP
    across = max(1, (width - len(indent) + BOARD_GAP) // slot)
    strips = []
    for start in range(0, len(drawings), across):
        lines = zip_longest(*drawings[start : start + across], fillvalue="")
        padded = ("".join(pad(part, slot, "left") for part in line) for line in lines)
        strips.append("\n".join(line.rstrip() for line in padded))
    return textwrap.indent("\n\n".join(strips), indent)
