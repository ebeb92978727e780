"""The report as a terminal shows it."""

from collections.abc import Iterable
from typing import TYPE_CHECKING

from arena.core.words import counted
from arena.results.scoreboard import Scoreboard
from arena.results.summary import Summary
from arena.views import sections
from arena.views.labels import cut_names
from arena.views.layout import GAP, WIDTH, column_widths, paragraph, table
from arena.views.sections import Section

if TYPE_CHECKING:
    from arena.results.rated import Rated

MOST_CROSSTABLE_COLUMNS = 16
MOST_VERDICTS = 10
MOST_MATCHES = 40
SHORTEST_LABEL = 8
LONGEST_LABEL = 36


def render(summary: Summary, width: int = WIDTH) -> str:
    parts = [
        paragraph(sections.headline(summary), width=width),
        _fitted(sections.standings(summary), width),
        _rounds(summary, width) or _crosstable(sections.crosstable(summary), width),
        _fitted(sections.seats(summary), width),
        *_in_words(summary, width),
    ]
    if forfeits := sections.forfeits(summary):
        parts.append(_under("Forfeits", forfeits, 4, width))
    if summary.marks:
        parts.append(_fitted(sections.marks(summary), width))
    if summary.requirements:
        verdicts = (f"{check.verdict:6}  {check}" for check in summary.requirements)
        parts.append(_under("Expectations", verdicts, 8, width))
    return "\n\n".join(parts)


def render_rated(rated: "Rated", width: int = WIDTH) -> str:
    size = f"{counted(len(rated.tallies), 'agent')}, {counted(rated.games, 'game')}"
    parts = [
        paragraph(f"{rated.source}: {size}", width=width),
        _fitted(sections.standings(rated), width),
        _fitted(sections.seats(rated), width),
        *_in_words(rated, width),
    ]
    return "\n\n".join(parts)


def _rounds(summary: Summary, width: int) -> str:
    """As many of the last ones as are short enough."""
    rounds = sections.rounds(summary)
    shown = [
        r for at, r in enumerate(rounds) if sum(len(m) for _, m in rounds[at:]) <= MOST_MATCHES
    ]
    parts = [_under(title, matches, 4, width) for title, matches in shown]
    return "\n\n".join(["All the rounds are in report.md."] * (shown != rounds) + parts)


def _in_words(board: Scoreboard, width: int) -> list[str]:
    lists = sections.verdicts(board, MOST_VERDICTS), ("Findings", board.findings)
    return [_under(title, sentences, 4, width) for title, sentences in lists if sentences]


def _under(title: str, sentences: Iterable[str], indent: int, width: int) -> str:
    return "\n".join([title, *(paragraph(each, " " * indent, width) for each in sentences)])


def _fitted(section: Section, width: int) -> str:
    names, *figures = column_widths(section.header, section.rows)
    gap = GAP if min(names, 20) + sum(figures) + GAP * len(figures) <= width else 1
    room = max(width - sum(figures) - gap * len(figures), SHORTEST_LABEL)
    rows = section.short_rows(room)
    parts = section.title, table(section.header, rows, gap=gap), paragraph(section.note, "", width)
    return "\n".join(filter(None, parts))


def _crosstable(section: Section, width: int) -> str:
    """One table if it can be squeezed in, and otherwise as many as it takes."""
    if len(section.header) - 1 > MOST_CROSSTABLE_COLUMNS:
        return "The crosstable is too wide to show here: see report.md or pairings.csv."
    short = cut_names([*section.header, *(row[0] for row in section.rows)], LONGEST_LABEL)
    header = [short[heading] for heading in section.header]
    rows = [[short[name], *cells] for name, *cells in section.rows]
    tables = _in_blocks(header, rows, width, GAP)
    if len(tables) > 1 and section.header[1:] == [row[0] for row in section.rows]:
        tables = min(tables, _numbered(section, width), key=len)
    return section.title + "\n" + "\n\n".join(tables)


def _numbered(section: Section, width: int) -> list[str]:
    """A round-robin's table, with the columns headed by the numbers of the rows."""
    header = ["agent", *(f"#{rank}" for rank in range(1, len(section.header)))]
    room = width - sum(each + 1 for each in column_widths(header, section.rows)[1:])
    room = room if room >= SHORTEST_LABEL else LONGEST_LABEL
    unnumbered = section.short_rows(room - len(f"{len(section.rows)} "))
    rows = [[f"{rank} {name}", *cells] for rank, (name, *cells) in enumerate(unnumbered, 1)]
    return _in_blocks(header, rows, width, 1)


def _in_blocks(header: list[str], rows: list[list[str]], width: int, gap: int) -> list[str]:
    """As few tables as will fit, each with the first column."""
    widths, blocks = column_widths(header, rows), [[0]]
    for index in range(1, len(widths)):
        if sum(widths[each] + gap for each in blocks[-1]) + widths[index] > width:
            blocks.append([0])
        blocks[-1].append(index)
    return [
        table([header[i] for i in block], [[row[i] for i in block] for row in rows], gap=gap)
        for block in blocks
    ]
