"""The report as a terminal shows it."""

from arena.report import sections
from arena.report.layout import GAP, WIDTH, column_widths, paragraph, shorten, table
from arena.report.sections import Section
from arena.report.summary import Summary

MOST_CROSSTABLE_COLUMNS = 16
LONGEST_HEADING = 14
LONGEST_LABEL = 36


def render(summary: Summary, width: int = WIDTH) -> str:
    parts = [
        paragraph(sections.headline(summary), width=width),
        _fitted(sections.standings(summary), width),
        _crosstable(sections.crosstable(summary), list(summary.tallies), width),
        _fitted(sections.seats(summary), width),
    ]
    if summary.checks:
        verdicts = (f"{'held  ' if c.passed else 'FAILED'}  {c}" for c in summary.checks)
        parts.append("\n".join(["Expectations", *(paragraph(v, " " * 8, width) for v in verdicts)]))
    return "\n\n".join(parts)


def _fitted(section: Section, width: int) -> str:
    figures = sum(each + GAP for each in column_widths(section.header, section.rows)[1:])
    rows = [[shorten(name, max(width - figures, 10)), *rest] for name, *rest in section.rows]
    return f"{section.title}\n{table(section.header, rows)}"


def _crosstable(section: Section, ranking: list[str], width: int) -> str:
    """As many blocks of columns as it takes. Where names are too long to head a column, the
    agents' ranks stand for them."""
    headings = section.header[1:]
    if len(headings) > MOST_CROSSTABLE_COLUMNS:
        return "The crosstable is too wide to show here: see report.md or pairings.csv."
    labels = [row[0] for row in section.rows]
    if len(labels) == len(headings) and max(map(len, headings)) > LONGEST_HEADING:
        headings = [f"#{ranking.index(name) + 1}" for name in headings]
        labels = [f"#{ranking.index(name) + 1} {name}" for name in labels]
    header = ["agent", *(shorten(heading, LONGEST_LABEL) for heading in headings)]
    rows = [
        [shorten(label, LONGEST_LABEL), *row[1:]]
        for label, row in zip(labels, section.rows, strict=True)
    ]
    widths = column_widths(header, rows)
    blocks = [[0]]
    for index in range(1, len(widths)):
        if sum(widths[each] + GAP for each in blocks[-1]) + widths[index] > width:
            blocks.append([0])
        blocks[-1].append(index)
    tables = (
        table([header[i] for i in block], [[row[i] for i in block] for row in rows])
        for block in blocks
    )
    return section.title + "\n" + "\n\n".join(tables)
