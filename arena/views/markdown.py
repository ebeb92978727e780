"""Drawing a document as Markdown."""

import re

from arena.views import text
from arena.views.document import (
    Block,
    CrosstableGrid,
    Document,
    Folded,
    Heading,
    Item,
    ItemList,
    Paragraph,
    RoundList,
    Section,
    Table,
)
from arena.views.labels import pad, width_of

_ALWAYS_MARKUP = re.compile(r"[\\`*_\[\]|~$#!]")
_BEFORE_MARKUP = re.compile(
    r"""( ^\d+(?=[.)](?:\ |$))        # a numbered list
        | ^(?=[-+]\ |---)             # a list, or a rule
        | \w(?=://) | \b[wW]{3}(?=\.) # a link
        )""",
    re.VERBOSE,
)
"""Matches the text just before a character that Markdown treats as markup only in some places.

An example is the `1` of `1.` at the start of a line. A backslash is put in after each match.
"""


def render(document: Document) -> str:
    """Return a document as the text of a Markdown file."""
    parts = [f"# {escape(document.title)}"] if document.title else []
    parts += map(_block, document.blocks_for("markdown"))
    return "\n\n".join(parts) + "\n"


def escape(plain: str) -> str:
    """Escape text so that it is shown literally, in Markdown and in any HTML made from that."""
    escaped = _ALWAYS_MARKUP.sub(r"\\\g<0>", " ".join(plain.split()))
    escaped = _BEFORE_MARKUP.sub(r"\1\\", escaped)
    return escaped.replace("&", "&amp;").replace("<", "&lt;").replace(">", "&gt;")


def _block(block: Block) -> str:
    match block:
        case Section():
            return "\n\n".join(map(_block, [Heading(block.title), *block.blocks]))
        case Heading():
            return f"## {escape(block.text)}"
        case Paragraph():
            return escape(block.text)
        case ItemList():
            return "\n".join(map(_item, block.items))
        case Folded():
            return escape(block.summary)
        case Table():
            return _table(block)
        case CrosstableGrid():
            return _block(Section(block.TITLE, [block.as_table()]))
        case RoundList():
            return "\n\n".join(map(_block, block.as_sections()))
        case _:
            return _code_block(text.render_block(block))


def _item(item: Item) -> str:
    label = f"**{escape(item.label.capitalize())}:** " if item.label else ""
    return f"- {label}{escape(item.text)}"


def _table(table: Table) -> str:
    columns, plain_rows = table.as_strings("markdown")
    rows = [[*map(escape, row)] for row in [[each.title for each in columns], *plain_rows]]
    widths = [max(3, *map(width_of, cells)) for cells in zip(*rows, strict=True)]
    aligns = [each.align for each in columns]
    rule = [
        ":".ljust(width, "-") if align == "left" else ":".rjust(width, "-")
        for width, align in zip(widths, aligns, strict=True)
    ]
    rows.insert(1, rule)
    return "\n".join(f"| {' | '.join(map(pad, row, widths, aligns))} |" for row in rows)


def _code_block(lines: str) -> str:
    """Return text as a Markdown code block.

    The fence is longer than any run of backticks in the text, so the text cannot end the block.
    """
    fence = "`" + max(re.findall("``+", lines), key=len, default="``")
    return f"{fence}\n{lines}\n{fence}"
