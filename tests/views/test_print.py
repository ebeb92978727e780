"""Reports and feedback pages on A4 paper and on a phone, in a real browser."""

import contextlib
import io
import json
import sqlite3
import unicodedata

import pytest
from pypdf import PdfReader

import arena
from arena.api.runs import report

pytestmark = pytest.mark.slow

PEOPLE = [
    "Tomás Fernández-Villalobos de la Cruz",
    "Αλέξανδρος Παπαδόπουλος",
    "Екатерина Александровна Смирнова",
    "محمد عبد الرحمن",
    "王小明",
    "Nguyễn Thị Phương Thảo",
    "cs4700_autumn/featherstonehaugh_hubert/submission",
    "Søren Łukasz",
]
NAMES = [f"{PEOPLE[n % 8]} {n + 100}" for n in range(40)]
PRINTED_WIDTH = 718  # A4 less margins of 1 cm, in CSS pixels.

HIDDEN_WIDTHS = "boxes => boxes.map((box) => box.scrollWidth - box.clientWidth)"
BROKEN_WORDS = """(names) => names.flatMap((name) => [...name.childNodes]).flatMap((text) =>
  [...text.textContent.matchAll(/\\p{Cased}+/gu)].filter((word) => {
    const range = new Range();
    range.setStart(text, word.index);
    range.setEnd(text, word.index + word[0].length);
    return new Set([...range.getClientRects()].map((box) => box.top)).size > 1;
  }).map((word) => word[0]))"""


@pytest.fixture
def page(browser):
    with browser.new_page(viewport={"width": 390, "height": 800}) as page:
        yield page


def width_of(page):
    return page.evaluate("document.documentElement.scrollWidth")


def printed(page):
    """Return the text of each sheet. A browser shrinks or cuts what is too wide, so nothing is."""
    page.emulate_media(media="print")
    page.set_viewport_size({"width": PRINTED_WIDTH, "height": 1000})
    assert width_of(page) <= PRINTED_WIDTH
    pdf = page.pdf(format="A4", margin=dict.fromkeys(["top", "right", "bottom", "left"], "1cm"))
    texts = (sheet.extract_text() for sheet in PdfReader(io.BytesIO(pdf)).pages)
    return [" ".join(unicodedata.normalize("NFKC", text).split()) for text in texts]


@pytest.mark.parametrize("format", ["knockout", "swiss", "round-robin"])
def test_a_report_of_forty_agents_prints_whole(page, tmp_path, format):
    agents = [{"name": name, "type": "random"} for name in NAMES]
    config = {"game": "tic-tac-toe", "games_per_pair": 2, "format": format, "agents": agents}
    games = arena.run(config, tmp_path, workers=1).games
    page.goto((tmp_path / "report.html").as_uri())
    assert width_of(page) <= 390
    sheets = printed(page)

    assert page.eval_on_selector_all(":is(.agent, .match) bdi", BROKEN_WORDS) == []
    assert all("agent" in sheet and "W–D–L" in sheet for sheet in sheets[:2])
    assert "".join(sheets).count("(all)") == 1
    assert f"format: {format}" in "".join(sheets)
    if format == "round-robin":
        return
    rounds = "".join(sheets).split("The bracket" if format == "knockout" else "The rounds")[1]
    rounds = rounds.split("Who beat whom")[0]
    for name in NAMES[7::8]:
        met = games[(games["first"] == name) | (games["second"] == name)]
        assert rounds.count(name) - rounds.count(f"{name} bye") == met["round"].nunique()
    if format == "knockout":
        (tree,) = [sheet for sheet in sheets if "Semi-finals" in sheet]
        assert "Round 3" in tree
        final = tree.split("Final")[1]
        for side in page.locator(".round:last-child .side").all():
            number, points = side.inner_text().split()[-2:]
            assert number in final
            assert points in final.replace(number, "")


def test_feedback_has_drawn_boards_and_whole_lines_on_a_phone_and_on_paper(page, tmp_path, write):
    complaint = "I cannot decide " + "between these moves " * 7 + "at all"
    agent = write(
        "mine.py",
        f"""
        def choose(position, context):
            if len(position.legal_moves()) == 4:
                raise ValueError({complaint!r})
            return position.legal_moves()[0]
        """,
    )
    config = {"game": "mnk:rows=2,columns=3,k=2", "games_per_pair": 2, "agents": [agent, "random"]}
    config["expect"] = [{"agent": "mine", "max_blunders": 0, "never_loses": True, "points": 1}]
    arena.run(config, tmp_path / "out", workers=1)
    page.goto((tmp_path / "out/feedback/mine.html").as_uri())
    assert width_of(page) <= 390
    assert page.eval_on_selector_all(".scroll", HIDDEN_WIDTHS) == [0]
    assert page.locator("h2:text('Its blunders') ~ .boards svg").count() >= 3
    trace = " ".join(page.inner_text("pre").split())
    assert complaint in trace
    assert "".join(trace.split()) in "".join("".join(printed(page)).split())

    # The earliest stores kept an inspection only as the terminal's text, 80 columns wide.
    line = "mine can lose " + "at this game " * 4 + "in either seat"
    old = json.dumps({"never_loses": False, "verified": line, "examined": line})
    with contextlib.closing(sqlite3.connect(tmp_path / "out/arena.db")) as store, store:
        store.execute("UPDATE notes SET json = ? WHERE name LIKE '%inspection%'", [old])
    (tmp_path / "out/feedback/mine.html").unlink()
    report(tmp_path / "out")
    page.emulate_media(media="screen")
    page.set_viewport_size({"width": 390, "height": 800})
    page.reload()
    assert width_of(page) <= 390
    assert " ".join(printed(page)).count(line) == 2
