"""One document, drawn as text, as Markdown and as HTML."""

import json

import pytest
from bs4 import BeautifulSoup

import arena
from arena.core.board import Board
from arena.views import markdown, text
from arena.views.document import (
    AgentTable,
    BoardStrip,
    Column,
    Document,
    Heading,
    Item,
    ItemList,
    Paragraph,
    Preformatted,
    Section,
    Table,
    columns_named,
    html_only,
    sentences,
    terminal_hint,
)
from arena.views.html import render as html

ATTACK = "<img src=x>"
SCORES = Table(
    [*columns_named("agent", "wins"), Column("note", formats=["html"])],
    [["界", "10", "wide"], ["a|b", "2", "narrow"]],
)
DOCUMENT = Document(
    title="A match",
    body=[
        Section("Scores", [SCORES]),
        Section("Pages alone", [html_only(Paragraph("Only here."))]),
        terminal_hint("Add --json."),
    ],
    conclusions=[
        Section("Findings", [sentences(["It won."])]),
        Section("Forfeits", [sentences([])]),
    ],
)


def test_a_terminal_ends_with_the_conclusions_and_aligns_wide_characters():
    assert text.render(DOCUMENT).split("\n\n") == [
        "A match",
        "Scores\nagent  wins\n-----  ----\n界       10\na|b       2",
        "Add --json.",
        "Findings\nIt won.",
    ]


def test_markdown_starts_with_the_conclusions():
    assert markdown.render(DOCUMENT).split("\n\n") == [
        "# A match",
        "## Findings",
        "- It won.",
        "## Scores",
        "| agent | wins |\n| :---- | ---: |\n| 界    |   10 |\n| a\\|b  |    2 |\n",
    ]


def test_html_shows_what_the_others_have_no_room_for():
    page = BeautifulSoup(html.render(DOCUMENT), "html.parser")
    assert [each.text for each in page.find_all("h2")] == ["Findings", "Scores", "Pages alone"]
    assert [each.text for each in page.find_all("td")] == ["界", "10", "wide", "a|b", "2", "narrow"]
    assert "--json" not in page.text


@pytest.mark.parametrize(
    "block",
    [
        Heading(ATTACK),
        Paragraph(ATTACK),
        Preformatted(ATTACK),
        Section(ATTACK, [Paragraph("a")]),
        ItemList([Item(ATTACK, ATTACK)]),
        Table(columns_named(ATTACK), [[ATTACK]]),
        AgentTable(columns_named("a", f'">{ATTACK}'), [[ATTACK, ATTACK]], name="t"),
        BoardStrip([(ATTACK, Board(None, [ATTACK], [], None, "X"))]),
    ],
    ids=lambda block: type(block).__name__,
)
def test_text_stays_text_in_every_block(block):
    page = BeautifulSoup(html.render_page(Document([block], title=ATTACK)), "html.parser")
    assert page.find("img") is None
    assert page.main.text.count(ATTACK) > 1  # Once is the title.


def test_backticks_cannot_end_a_block_of_code_in_markdown():
    assert markdown.render(Document([Preformatted("```\n<b>")])) == "````\n```\n<b>\n````\n"


def test_a_notebook_shows_only_the_first_sixty_agents():
    table = AgentTable(columns_named("agent"), [[f"a{n}"] for n in range(63)], name="t")
    page = BeautifulSoup(html.render_cell(Document([table])), "html.parser")
    assert (len(page.tbody.find_all("tr")), "3 more rows" in page.text) == (60, True)


@pytest.mark.parametrize(
    ("game", "moves", "line"),
    [
        ("tic-tac-toe", "b2", "2 . [X] ."),
        ("checkers", "11-15", "13-16 .     .    [b]    ."),
        ("tree:leaves=[7,8]", "2", "payoff 8"),
    ],
)
def test_a_board_is_drawn_the_same_after_it_has_been_stored(game, moves, line):
    board = Board.of(arena.position(game, moves))
    stored = Board.from_json(json.loads(json.dumps(board.to_json())))
    assert line in stored.as_text().split("\n")
    assert html.render(Document([stored])) == html.render(Document([board]))
