"""Filling in the page. Jinja escapes every value, and the script sets only text."""

import math
from importlib.resources import files
from typing import Any
from urllib.parse import urlencode

import jinja2

from arena.core.words import counted
from arena.results.summary import Summary
from arena.results.tally import Tally
from arena.views import sections
from arena.views.html import charts
from arena.views.html.looks import look_named
from arena.views.labels import short_names

MOST_IN_CROSSTABLE = 60
MOST_WITH_COUNTS = 10
"""A wider crosstable shows scores alone."""
FEWEST_TO_SEARCH = 7
LONGEST_LABEL = 26


_ENVIRONMENT = jinja2.Environment(
    loader=jinja2.PackageLoader(__package__, "."),
    autoescape=True,
    undefined=jinja2.StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
)
template = _ENVIRONMENT.get_template


def compile_templates() -> None:
    """This is most of what a small report costs, and Jinja keeps the result."""
    for name in ("page.html", "run.html", "parts.html"):
        template(name)


def context(summary: Summary) -> dict[str, Any]:
    """All that run.html needs, in any Jinja environment that escapes values."""
    standings = summary.standings()
    rows, columns = summary.crosstable_sides()
    return {
        "summary": summary,
        "headline": sections.headline(summary),
        "findings": [*summary.findings, *summary.unbeaten],
        "standings": standings,
        "order": sections.order_of_standings(summary),
        "ranks": {name: rank for rank, name in enumerate(summary.tallies, 1)},
        "specs": {each.name: each.spec for each in summary.plan.participants},
        "scale": sections.scale_of_ratings(summary),
        "headings": sections.HEADINGS,
        "points": sections.points,
        "elo_axis": charts.elo_axis(summary, standings),
        "series": charts.series(summary),
        "rows": rows[:MOST_IN_CROSSTABLE],
        "columns": columns[:MOST_IN_CROSSTABLE],
        "is_cropped": max(len(rows), len(columns)) > MOST_IN_CROSSTABLE,
        "with_counts": len(columns) <= MOST_WITH_COUNTS,
        "sweeps": charts.sweeps(summary),
        "tuning": charts.tuning(summary.plan.tuning),
        "cost": charts.cost(summary, standings),
        "sprt": summary.sprt(),
        "short": short_names(summary.tallies, LONGEST_LABEL),
        "is_searchable": max(len(standings), len(summary.marks)) >= FEWEST_TO_SEARCH,
        "pairing_link": _pairing_link,
        "counted": counted,
        "percent": sections.percent,
        "heat": _heat,
    }


def render(summary: Summary) -> str:
    look = look_named(summary.replays[0]["look"]) if summary.replays else None
    return template("page.html").render(
        context(summary), replays=summary.replays, look=look, inline=_inline
    )


def _inline(*names: str) -> str:
    return "\n".join(files(__package__).joinpath(name).read_text("utf-8") for name in names)


def _pairing_link(agent: str, opponent: str) -> str:
    return "#" + urlencode({"agent": agent, "against": opponent}, safe="/")


def _heat(tally: Tally) -> str:
    """A CSS class, from h0 (lost all) through h4 (even) to h8 (won all)."""
    lead = 2 * (tally.score or 0) - 1
    shade = math.ceil(4 * abs(lead)) if abs(lead) > 0.04 else 0
    return f"h{4 + shade if lead > 0 else 4 - shade}"
