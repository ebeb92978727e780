"""Feedback shows a game that was lost, and the report leads to the feedback and the forfeits."""

import json
import re
import shutil
from urllib.parse import unquote

import pytest
from bs4 import BeautifulSoup

import arena
from arena.api.runs import report

pytestmark = pytest.mark.slow

FIRST = "def choose(position, context): return position.legal_moves()[0]"
PERFECT = {"name": "perfect", "type": "minimax", "tie_break": "first"}


def marked(tmp_path, agents, **keys):
    expect = [{"agent": "s/*", "max_losses": 0, "points": 1}]
    students = {"name": "s", "type": "python", "source": f"{tmp_path}/class/*.py"}
    config = {"game": "tic-tac-toe", "games_per_pair": 2, "agents": [students, *agents], **keys}
    arena.run(config | {"expect": expect}, tmp_path / "out", workers=1)
    return tmp_path / "out"


def page_at(path):
    return BeautifulSoup(path.read_text("utf-8"), "html.parser")


def test_a_loss_and_a_forfeit_are_drawn_and_linked(tmp_path, write, interpreted):
    write("class/ann #1.py", FIRST)
    write("class/bob.py", "def choose(position, context): return 'a1'")
    out = marked(tmp_path, [PERFECT], format="gauntlet", challengers="s/*")
    shutil.rmtree(out / "feedback")
    report(out)  # The pages need nothing but the store.

    run = page_at(out / "report.html")
    links = [a["href"] for a in run.select("#marks a") if a.text == "feedback"]
    ann, bob = (page_at(out / unquote(link)) for link in links)
    assert not any("#" in link for link in links)

    # O has c1 and b2, so X must block at a3. Its loss as O takes longer to see.
    assert "As X against perfect, it lost (3 in a row). The moves were: a1 b2 b1 c1 a2" in ann.text
    assert "played a2 at ply 5" in ann.text
    assert "a3 holds the draw" in ann.text
    assert "5. a2 loses" in [caption.text for caption in ann.select("figcaption")]
    assert "5. a2 loses" in json.loads(next(out.glob("feedback/s/ann*.json")).read_text())["output"]

    assert "illegal_move: a1 (that cell is taken)" in bob.text
    assert len(bob.select("figure svg")) == 1
    assert "A game that it lost" not in bob.text
    (link,) = run.select("#forfeits a")
    replays = {each["id"]: each for each in json.loads(run.select_one("#replays").text)}
    linked = replays[re.search(r"game=(\w+)", link["href"])[1]]
    assert link.text in linked["outcome"]
    assert f"The moves were: {' '.join(linked['moves'])}." in bob.text


def test_a_classmate_is_not_named_and_a_lost_seat_blames_no_move(tmp_path, write, interpreted):
    write("class/annabel.py", FIRST)
    write("class/roberto.py", FIRST)
    out = marked(tmp_path, [], game="mnk:rows=2,columns=2,k=2")  # The first player always wins.
    for name, other in (("annabel", "roberto"), ("roberto", "annabel")):
        for path in out.glob(f"feedback/s/{name}.*"):
            assert other not in path.read_text("utf-8")
        said = page_at(out / f"feedback/s/{name}.html").text
        assert "against another submission" in said
        assert "lost from its start" in said
        assert "loses" not in said.partition("A game that it lost")[2]


def test_a_missed_block_is_pointed_out_in_a_game_already_lost(tmp_path, write, interpreted):
    """X plays a1, a2 and a3. O's b1 is already fatal, and its c1 then fails to block."""
    write("class/ann.py", FIRST)
    column = "return next(m for m in ('a1', 'a2', 'a3', 'z9') if m in p.legal_moves() + ['z9'])"
    out = marked(tmp_path, [write("column.py", f"def choose(p, c): {column}")])
    said = page_at(out / "feedback/s/ann.html").text
    assert "played b1 at ply 2" in said
    assert "c1 at ply 4, let the opponent win at once. Playing a3 would have" in said
