"""Drawing a document as HTML: for a file, for `arena serve`, or for a notebook.

Jinja escapes every value, and the scripts set only text, so users' text never becomes markup.
"""

import base64
import math
import re
from collections.abc import Callable, Mapping
from functools import cache
from importlib.resources import files
from urllib.parse import quote, urlencode

import jinja2
from markupsafe import Markup

from arena.core.board import Board, layout_from_json
from arena.results.summary import Summary
from arena.stats.tally import Tally
from arena.views.boards import board_svg, look_of
from arena.views.document import Document
from arena.views.labels import short_names
from arena.views.run import Addresses, run_document
from arena.views.run_charts import example_losses

LONGEST_LABEL = 26
MOST_NOTEBOOK_ROWS = 60

PairingLink = Callable[[str, str], str]
"""A function that takes two agents' names, and gives the URL that lists their games together."""


def render(
    document: Document, pairing_link: PairingLink | None = None, most_rows: int | None = None
) -> Markup:
    """Return a document as a piece of HTML, which needs base.css and document.css.

    `pairing_link` gives the URL of the games between two agents. With it, the HTML is interactive:
    two agents' results link to their games, and tables.js can sort and search the tables. A table
    of agents is cut off after `most_rows` rows.
    """
    html = template("document.html").render(
        title=document.title,
        blocks=document.blocks_for("html"),
        ranks={agent: rank for rank, agent in enumerate(document.agents, 1)},
        short=short_names(document.agents, LONGEST_LABEL),
        pairing_link=pairing_link,
        most_rows=most_rows,
    )
    return Markup(html)


def render_page(document: Document) -> str:
    """Return a document as a whole HTML file with no scripts, such as a student's feedback."""
    return template("page.html").render(title=document.title, content=render(document))


def render_run_page(summary: Summary, feedback_pages: Mapping[str, str]) -> str:
    """Return `report.html`: a tournament's report, with a viewer to replay some of its games.

    `feedback_pages` has the path from the report to each marked agent's feedback.
    """
    replays = summary.replays
    addresses = Addresses(
        feedback={agent: quote(path, errors="replace") for agent, path in feedback_pages.items()},
        games={each["id"]: f"#game={each['id']}&ply={len(each['moves'])}" for each in replays},
        lost_games={agent: f"#game={game}" for agent, game in example_losses(summary).items()},
    )
    document = run_document(summary, addresses=addresses)
    return template("run_page.html").render(
        title=document.title,
        content=render(document, _link_within_page),
        summary=summary,
        short=short_names(document.agents, LONGEST_LABEL),
        look=look_of(layout_from_json(replays[0]["layout"])) if replays else None,
    )


def render_cell(document: Document) -> str:
    """Return a document as HTML for a Jupyter cell, with styles that affect only that cell."""
    content = render(document, most_rows=MOST_NOTEBOOK_ROWS)
    return template("notebook.html").render(content=content)


def template(name: str) -> jinja2.Template:
    """Return the template of that name in this folder. It is compiled on first use."""
    return _ENVIRONMENT.get_template(name)


def compile_templates() -> None:
    """Compile the Jinja templates of the HTML report before they are needed.

    Compiling them takes most of the time of writing a small report.
    """
    for name in ("page.html", "run_page.html", "document.html", "chart.html"):
        template(name)


def _link_within_page(agent: str, opponent: str) -> str:
    return "#" + urlencode({"agent": agent, "against": opponent}, safe="/")


@cache
def _inline(*names: str) -> Markup:
    """Return the text of some of this folder's styles or scripts, to put into a page."""
    return Markup("\n".join(files(__package__).joinpath(n).read_text("utf-8") for n in names))


def _heat(tally: Tally) -> str:
    """Return the CSS class that colours a cell of the crosstable by the share of points won.

    The classes run from h0 (all lost), through h4 (even), to h8 (all won).
    """
    lead = 2 * (tally.score or 0) - 1
    shade = math.ceil(4 * abs(lead)) if abs(lead) > 0.04 else 0
    return f"h{4 + shade if lead > 0 else 4 - shade}"


def _name(name: str) -> Markup:
    """Return an agent's name as HTML that may wrap after punctuation, such as a path's slashes.

    `<bdi>` stops a name that is written from right to left from reordering the text round it.
    """
    parts = re.split(r"(?<=[/_,:])(?=\w)", name)
    return Markup("<bdi>{}</bdi>").format(Markup("<wbr>").join(parts))


def _board_picture(board: Board, scale: float = 1) -> Markup:
    return Markup(board_svg(board, scale))  # The XML library has escaped its text.


def _image_source(svg: str) -> str:
    """Return SVG text as a `data:` URL, for an `<img>` tag.

    Inside an image, the SVG's own styles cannot affect the rest of the page.
    """
    data = base64.b64encode(svg.encode(errors="backslashreplace")).decode()
    return f"data:image/svg+xml;base64,{data}"


_ENVIRONMENT = jinja2.Environment(
    loader=jinja2.PackageLoader(__package__, "."),
    autoescape=True,
    undefined=jinja2.StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
)
_ENVIRONMENT.globals.update(
    inline=_inline,
    heat=_heat,
    name_of=_name,
    board_picture=_board_picture,
    image_source=_image_source,
    kind_of=lambda block: type(block).__name__,
)
