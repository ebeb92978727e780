"""What Jupyter shows."""

import pickle
import subprocess
import sys
from xml.etree import ElementTree

import pytest
from bs4 import BeautifulSoup

import arena
from tests.helpers import ROOT

ATTACK = "<img src=x onerror=alert(1)>"


def text_of(html):
    page = BeautifulSoup(html, "html.parser")
    assert not page.find("img", onerror=True)
    return " ".join([page.get_text(" "), *(image["alt"] for image in page.find_all("img"))])


@pytest.mark.parametrize(
    ("game", "moves", "discs"),
    [("connect-four", "4 4 3", 3), ("othello", "", 4), ("checkers", "", 24)],
)
def test_a_position_has_a_circle_for_each_disc(game, moves, discs):
    svg = ElementTree.fromstring(arena.position(game, moves)._repr_svg_())
    assert len(svg.findall(".//{*}circle")) == discs


def test_a_position_says_who_has_won():
    assert "X has won" in text_of(arena.position("tic-tac-toe", "a1 a2 b1 b2 c1")._repr_html_())


@pytest.mark.slow
def test_a_position_draws_itself_in_a_process_that_has_only_unpickled_it():
    code = "import pickle, sys; print('O to move' in pickle.load(sys.stdin.buffer)._repr_html_())"
    pickled = pickle.dumps(arena.position("tic-tac-toe", "b2"))
    assert subprocess.check_output([sys.executable, "-c", code], input=pickled).strip() == b"True"


@pytest.mark.slow
def test_users_text_stays_text(write):
    def rude(position, context):
        return ATTACK if position.player else position.legal_moves()[0]

    rude.__name__ = ATTACK
    results = arena.match("tic-tac-toe", rude, "minimax", games=8, workers=1)
    explained = arena.explain(results)
    for value in (
        results,
        explained,
        explained.losses[0],
        arena.verify("tic-tac-toe", rude),
        arena.examine("tic-tac-toe", rude, positions=20),
        arena.analyze("tic-tac-toe", agent=rude),
        arena.rate(write("games.csv", f"first,second,result\n{ATTACK},b,1-0\n")),
    ):
        assert ATTACK in text_of(value._repr_html_())


@pytest.mark.needs("nbclient")
def test_the_tour_runs_in_a_kernel(tmp_path):
    import nbformat
    from nbclient import NotebookClient

    tour = nbformat.read(ROOT / "docs/tour.ipynb", 4)
    assert not any(cell.get("outputs") for cell in tour.cells)
    failing = "def broken(position, context):\n    return 1 / 0\n"
    run = 'arena.match("tic-tac-toe", broken, hopeful, games=2, workers=1, out="out").played_now'
    tour.cells += map(nbformat.v4.new_code_cell, [failing, run, "\n" + failing, run])
    NotebookClient(tour, timeout=300, resources={"metadata": {"path": tmp_path}}).execute()
    shown = [out.data for cell in tour.cells for out in cell.get("outputs", ()) if "data" in out]
    *pages, played, played_again = shown
    words = ["O to move", "hopeful", "the move loses", "1 ply ahead", "MAX", "No loss", "mine-2"]
    for page, expected in zip(pages, words, strict=True):
        assert expected.lower() in text_of(page["text/html"]).lower()
    assert "forfeit" not in text_of(pages[-1]["text/html"])
    assert (played["text/plain"], played_again["text/plain"]) == ("2", "0")
    logs = "".join(path.read_text() for path in (tmp_path / "out/logs").iterdir())
    assert "(cell of broken, line 2)" in logs
    assert "return 1 / 0" in logs


@pytest.mark.slow
def test_results_show_their_marks():
    expect = [{"agent": "minimax", "max_losses": 0, "points": 2.5}]
    config = {"game": "tic-tac-toe", "agents": ["minimax", "random"], "expect": expect}
    page = BeautifulSoup(arena.run(config, workers=1)._repr_html_(), "html.parser")
    rows = [[cell.text for cell in row.find_all(["th", "td"])][:4] for row in page.find_all("tr")]
    assert ["minimax", "2.5", "2.5", "marked"] in rows
