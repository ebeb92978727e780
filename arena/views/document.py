"""The document: what a result says, apart from the format that it is shown in.

A document is a list of blocks, such as paragraphs, tables, boards and charts. All text in it is
plain text, which each renderer escapes. So a user's name or error message never becomes markup.
"""

from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Literal, Self, TypeAlias

from arena.core.board import Board
from arena.results.rounds import RoundMatch
from arena.stats.tally import Tally
from arena.views.charts import Chart

Format: TypeAlias = Literal["text", "markdown", "html"]
Tone: TypeAlias = Literal["neutral", "good", "bad"]


@dataclass(frozen=True)
class Heading:
    """A title on a line of its own, for the part of a document that follows it."""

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
    tone: Tone | None = None
    """Whether the item is good, bad or neutral news. If set, HTML colours it to match."""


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
    formats: Collection[Format] = ("text", "markdown", "html")
    """The formats that show this column. The others leave it out."""
    is_sortable: bool = True
    """Whether a click on this column's heading sorts a table of agents in a web page.

    Right-aligned cells sort as numbers.
    """


@dataclass(frozen=True)
class IntervalBar:
    """An error bar in a table's cell, which shows an agent's rating and its confidence interval.

    Each field is a place along the scale of ratings, from 0 at one end to 1 at the other.
    """

    origin: float
    rating: float | None
    low: float | None
    high: float | None


@dataclass(frozen=True)
class Link:
    """Text in a table of agents that leads somewhere in HTML, and is plain text elsewhere."""

    text: str
    address: str

    def __str__(self) -> str:
        return self.text


TableCell: TypeAlias = str | Link | Tally | IntervalBar
"""What one cell of a table holds: text, a link, or one of two small pictures.

A `Tally` is drawn as a bar of wins, draws and losses, and an `IntervalBar` as a rating's error bar.
A picture must be in a column that only HTML shows.
"""


@dataclass(frozen=True)
class Table:
    """Rows of cells under a row of headings."""

    columns: Sequence[Column]
    rows: Sequence[Sequence[TableCell]]

    def for_format(self, wanted: Format) -> Self:
        """Return this table without the columns that the `wanted` format does not show."""
        kept = [index for index, column in enumerate(self.columns) if wanted in column.formats]
        rows = [[row[index] for index in kept] for row in self.rows]
        return replace(self, columns=[self.columns[index] for index in kept], rows=rows)

    def as_strings(self, wanted: Format) -> tuple[list[Column], list[list[str]]]:
        """Return the columns that the `wanted` format shows, and the rows of them as text."""
        table = self.for_format(wanted)
        return list(table.columns), [[str(cell) for cell in row] for row in table.rows]


@dataclass(frozen=True, kw_only=True)
class AgentTable(Table):
    """A table whose rows start with an agent's name.

    A terminal shortens the names until the table fits. A page can sort and search the rows.
    """

    name: str
    """The id of the table's element in an HTML page."""
    places: Mapping[str, int] = field(default_factory=dict)
    """If the rows are a ranking, each agent's place, which a page shows. Tied agents share one."""
    has_forfeits: bool = False
    """Whether any game was lost by forfeit. If so, the legend in HTML gives the colour of forfeits.
    """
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
    """A function that takes an agent's name, and gives its wins, draws and losses by opponent."""
    verdict: Callable[[str, str], str]
    """A function that takes two agents' names, and gives a sentence on which is the stronger."""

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
    """The part of a report that lists a Swiss or knockout tournament's matches, round by round."""

    rounds: Mapping[str, Sequence[RoundMatch]]
    """The matches of each round, by the round's title."""
    is_bracket: bool
    """Whether the rounds form a knockout bracket, where the winners of neighbouring matches meet.
    """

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
    """A gauge of how near a sequential test (SPRT) of two agents' strength is to its decision.

    The pointer is the evidence so far, a log-likelihood ratio. The test ends when that reaches the
    lower or the upper bound.
    """

    llr: float
    lower: float
    upper: float
    elo0: float
    elo1: float

    @property
    def place(self) -> float:
        """Where the gauge's pointer stands, from 0 at the test's lower bound to 1 at its upper."""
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
    """A titled part of a document. It is left out if all its contents are empty."""

    title: str
    blocks: Sequence["Block"]


@dataclass(frozen=True)
class Folded:
    """A sentence that sums up a list. A page opens the list on a click; other formats omit it."""

    summary: str
    details: ItemList


@dataclass(frozen=True)
class OnlyIn:
    """Parts of a document that only some formats show, such as advice meant for a terminal."""

    formats: Sequence[Format]
    blocks: Sequence["Block"]


Block: TypeAlias = (
    Heading
    | Paragraph
    | Preformatted
    | ItemList
    | Folded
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
    """The parts of the document that matter most.

    HTML and Markdown start with them. A terminal ends with them, since the last lines are the ones
    that stay in view.
    """
    agents: Sequence[str] = ()
    """The names of a tournament's agents, the leader first. A page numbers them in this order."""

    def blocks_for(self, format: Format) -> list[Block]:
        """Return the parts of the document to draw in one format, in the order for that format.

        Empty parts are left out. Each `OnlyIn` is replaced by its contents, or dropped if it is
        meant for other formats.
        """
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
    """Return a table's columns, one for each title. The first `left` align left, the rest right."""
    return [Column(title, "left" if at < left else "right") for at, title in enumerate(titles)]


def sentences(texts: Iterable[str], indent: int = 4) -> ItemList:
    """Return a list to put in a document, with one item for each text, and no labels or colours."""
    return ItemList([Item(text) for text in texts], indent)


def html_only(*blocks: Block) -> OnlyIn:
    """Wrap some parts of a document so that they appear only in HTML."""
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
