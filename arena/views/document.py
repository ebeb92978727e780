"""The document: what a result says, apart from the format that it is shown in.

A document is a list of blocks, such as paragraphs, tables, boards and charts. All text in it is
plain text, which each renderer escapes. So a user's name or error message never becomes markup.
"""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Literal, TypeAlias

from arena.core.board import Board
from arena.results.rounds import RoundMatch
from arena.stats.tally import Tally
from arena.views.charts import Chart

Format: TypeAlias = Literal["text", "markdown", "html"]


@dataclass(frozen=True)
class Heading:
    """A title on a line of its own, for the blocks that follow it."""

    text: str


@dataclass(frozen=True)
class Paragraph:
    """One or more sentences."""

    text: str
    wraps: bool = True
    """If False, a terminal keeps the lines as they are, so that a path can be copied whole."""


@dataclass(frozen=True)
class Preformatted:
    """Text whose lines and spaces matter, such as a traceback."""

    text: str


@dataclass(frozen=True)
class Item:
    """One entry of an `ItemList`."""

    text: str
    label: str = ""
    """A word or two in front of the text, such as `FAILED`."""
    tone: Literal["neutral", "good", "bad"] | None = None
    """If set, a page highlights the item, in the colour of that kind of news."""
    agent: str | None = None
    """The agent that the item is about, by which a page's search box finds it."""


@dataclass(frozen=True)
class ItemList:
    """A list of sentences, each of which starts on a new line."""

    items: Sequence[Item]
    indent: int = 4
    """How far a terminal indents the second and later lines of an item."""


@dataclass(frozen=True)
class Column:
    """The heading of a table's column, and how its cells are shown."""

    title: str
    align: Literal["left", "right"] = "right"
    html_only: bool = False
    is_sortable: bool = True
    """Whether a click on the heading sorts an `AgentTable`. Right-aligned cells sort as numbers."""


@dataclass(frozen=True)
class IntervalBar:
    """A picture of a rating and its interval. Each field is a place from 0 to 1 along the scale."""

    origin: float
    rating: float | None
    low: float | None
    high: float | None


TableCell: TypeAlias = str | Tally | IntervalBar
"""A `Tally` is drawn as a bar of wins, draws and losses. Pictures need an `html_only` column."""


@dataclass(frozen=True)
class Table:
    """Rows of cells under a row of headings."""

    columns: Sequence[Column]
    rows: Sequence[Sequence[TableCell]]

    def as_strings(self) -> tuple[list[Column], list[list[str]]]:
        """Return the columns and the rows that a format without pictures shows."""
        kept = [index for index, column in enumerate(self.columns) if not column.html_only]
        rows = [[str(row[index]) for index in kept] for row in self.rows]
        return [self.columns[index] for index in kept], rows


@dataclass(frozen=True, kw_only=True)
class AgentTable(Table):
    """A table whose rows start with an agent's name.

    A terminal shortens the names until the table fits. A page can sort and search the rows.
    """

    name: str
    """The table's id in a page."""
    is_ranked: bool = False
    """Whether the order of the rows is a ranking, so that a page numbers them."""
    has_forfeits: bool = False
    """Whether any game was lost by forfeit, so that a page explains that colour too."""
    has_total: bool = False
    """Whether the last row sums up the others, and so stays last."""
    tooltips: Mapping[str, str] = field(default_factory=dict)
    """What a page shows when the pointer rests on an agent's name."""


@dataclass(frozen=True)
class CrosstableGrid:
    """The wins, draws and losses of each row's agent against each column's.

    It may have millions of cells, so a renderer asks only for those that it has room for.
    """

    rows: Sequence[str]
    columns: Sequence[str]
    tallies_of: Callable[[str], Mapping[str, Tally]]
    """Return an agent's results, by opponent."""
    verdict: Callable[[str, str], str]
    """Return a sentence that says which of two agents is the stronger."""

    TITLE = "Wins–draws–losses of each row's agent against each column's"

    def as_table(self) -> Table:
        """Return the whole crosstable as a plain table."""
        rows = [
            [agent, *(str(tallies[name]) if name in tallies else "-" for name in self.columns)]
            for agent in self.rows
            if (tallies := self.tallies_of(agent))
        ]
        return Table(columns_named("agent", *self.columns), rows)


@dataclass(frozen=True)
class RoundList:
    """The matches of a Swiss or a knockout, round by round."""

    rounds: Mapping[str, Sequence[RoundMatch]]
    """The matches of each round, by the round's title."""
    is_bracket: bool
    """Whether the winners of each two matches meet in the next round."""

    def as_sections(self) -> list["Section"]:
        """Return a section for each round, with a line for each match."""
        return [
            Section(title, [sentences(map(_describe_match, matches))])
            for title, matches in self.rounds.items()
        ]


def _describe_match(match: RoundMatch) -> str:
    if match.opponent is None:
        return f"{match.agent} has a bye"
    outcome = match.winner or ("undecided" if match.tally.games else "not played")
    note = f" ({outcome}, {match.note})" if match.note else ""
    return f"{match.agent} {match.result or 'meets'} {match.opponent}{note}"


@dataclass(frozen=True)
class SprtMeter:
    """A gauge that shows an SPRT's log-likelihood ratio between the two bounds that end it."""

    llr: float
    lower: float
    upper: float
    elo0: float
    elo1: float

    @property
    def place(self) -> float:
        """Where the pointer stands, from 0 at the lower bound to 1 at the upper."""
        return min(max((self.llr - self.lower) / (self.upper - self.lower), 0), 1)


@dataclass(frozen=True)
class BoardStrip:
    """Several boards side by side, each with a caption."""

    frames: Sequence[tuple[str, Board]]


@dataclass(frozen=True)
class ChartRow:
    """Charts side by side, which share the first one's legend. Only HTML shows them."""

    charts: Sequence[Chart]


@dataclass(frozen=True)
class Diagram:
    """A drawing that comes both as text and as a picture, such as a search tree."""

    text: str
    """What a terminal shows. If it is empty, only HTML shows the diagram."""
    svg: Callable[[], str]
    description: str
    """What a screen reader says in place of the picture."""


@dataclass(frozen=True)
class Section:
    """A title with the blocks that belong to it. It is left out if they are all empty."""

    title: str
    blocks: Sequence["Block"]


@dataclass(frozen=True)
class OnlyIn:
    """Blocks that only some formats show, such as advice about a command's flags."""

    formats: Sequence[Format]
    blocks: Sequence["Block"]


Block: TypeAlias = (
    Heading
    | Paragraph
    | Preformatted
    | ItemList
    | Table
    | CrosstableGrid
    | RoundList
    | SprtMeter
    | Board
    | BoardStrip
    | ChartRow
    | Diagram
    | Section
    | OnlyIn
)


@dataclass(frozen=True)
class Document:
    """A result, ready to be drawn as text, Markdown or HTML."""

    body: Sequence[Block]
    title: str = ""
    conclusions: Sequence[Block] = ()
    """What matters most. A page starts with these blocks. A terminal ends with them, since the
    last lines are the ones that stay in view."""
    agents: Sequence[str] = ()
    """The names of a tournament's agents, the leader first. A page numbers them in this order."""

    def blocks_for(self, format: Format) -> list[Block]:
        """Return the blocks that `format` shows, in its order. None is an `OnlyIn`, or empty."""
        if format == "text":
            return _shown_in(format, [*self.body, *self.conclusions])
        return _shown_in(format, [*self.conclusions, *self.body])


def _shown_in(format: Format, blocks: Iterable[Block]) -> list[Block]:
    shown: list[Block] = []
    for block in blocks:
        match block:
            case OnlyIn():
                shown += _shown_in(format, block.blocks) if format in block.formats else []
            case Section():
                contents = _shown_in(format, block.blocks)
                shown += [replace(block, blocks=contents)] if contents else []
            case Paragraph(text="") | Preformatted(text="") | ItemList(items=[]):
                pass
            case Table(rows=[]) | BoardStrip(frames=[]) | ChartRow(charts=[]):
                pass
            case ChartRow() | Diagram(text="") if format != "html":
                pass
            case _:
                shown.append(block)
    return shown


def columns_named(*titles: str, left: int = 1) -> list[Column]:
    """Return plain columns, of which the first `left` are aligned left and the others right."""
    return [Column(title, "left" if at < left else "right") for at, title in enumerate(titles)]


def sentences(texts: Iterable[str], indent: int = 4) -> ItemList:
    """Return a plain list with an item for each text."""
    return ItemList([Item(text) for text in texts], indent)


def html_only(*blocks: Block) -> OnlyIn:
    """Return blocks that only HTML shows."""
    return OnlyIn(["html"], blocks)


def terminal_hint(text: str) -> OnlyIn:
    """Return a line that only a terminal shows, such as which flag to try next."""
    return OnlyIn(["text"], [Paragraph(text, wraps=False)])


def move_caption(moves: Sequence[str], losing_ply: int | None = None) -> str:
    """Return a caption for the board that `moves` reach, such as `3. b2` or `4. a1 loses`."""
    if not moves:
        return "start"
    caption = f"{len(moves)}. {moves[-1]}"
    return f"{caption} loses" if len(moves) == losing_ply else caption
