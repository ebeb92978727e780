"""The notes of earlier store formats still show, but no guess in them is shown as a fact."""

import contextlib
import json
import re
import shutil
import sqlite3
from pathlib import Path

import pytest
from bs4 import BeautifulSoup

import arena
from arena.api.runs import report
from arena.core.board import layout_to_json
from arena.core.position import game_of
from arena.store.notes import upgraded

FORMATS = Path(__file__).parent / "formats"
BOUNDED = " The search was bounded, so the game may have been lost earlier."


@pytest.mark.parametrize("version", ["1", "2"])
def test_a_rewritten_report_marks_only_the_proved_blunders(tmp_path, version):
    shutil.copy(FORMATS / version / "arena.db", tmp_path)
    with contextlib.closing(sqlite3.connect(tmp_path / "arena.db")) as store, store:
        stored = json.loads(
            store.execute("SELECT json FROM notes WHERE name = 'replays'").fetchone()[0]
        )
        guessed, proved, *_ = (each for each in stored if each.get("ply"))
        guessed["explanation"] += BOUNDED
        store.execute("UPDATE notes SET json = ? WHERE name = 'replays'", [json.dumps(stored)])
    report(tmp_path)
    page = (tmp_path / "report.html").read_text(encoding="utf-8")
    shown = {each["id"]: each for each in json.loads(re.search('id="replays">(.*?)</s', page)[1])}
    assert not shown[guessed["id"]].keys() & {"ply", "blunders", "explanation"}
    assert shown[guessed["id"]]["note"].startswith("Not judged")
    assert shown[guessed["id"]]["moves"] == guessed["moves"]
    assert [each["ply"] for each in shown[proved["id"]]["blunders"]] == [proved["ply"]]


def test_an_inspection_that_counted_unjudged_answers_as_right_is_dropped():
    said = "a was asked a sample of 40 positions of go, and made 8 blunders: accuracy 80.0%."
    whole = {"blunders": 8, "horizon": 1, "examined": said, "judged": 40}
    partly = whole | {
        "examined": f"{said} But only 8 of its answers\ncould be judged.",
        "judged": 8,
    }
    notes = {"lasting:inspection 1": whole, "lasting:inspection 2": partly}
    assert upgraded(notes) == {"lasting:inspection 1": whole}


def test_an_inspection_that_was_stored_as_terminal_text_is_shown_whole(tmp_path, interpreted):
    expect = [{"agent": "greedy", "never_loses": True, "points": 1}]
    config = {"game": "mnk:rows=2,columns=2,k=2", "games_per_pair": 2, "expect": expect}
    arena.run(config | {"agents": ["greedy", "random"]}, tmp_path, workers=1)
    verified = "greedy can lose at <b>mnk</b>.\n\n  1. a1\n    a  b\n  1[X] .\n  2 .  ."
    old = {"never_loses": False, "verified": verified, "examined": "It sees 1 ply ahead."}
    with contextlib.closing(sqlite3.connect(tmp_path / "arena.db")) as store, store:
        store.execute("UPDATE notes SET json = ? WHERE name LIKE '%inspection%'", [json.dumps(old)])
    shutil.rmtree(tmp_path / "feedback")
    report(tmp_path)
    page = BeautifulSoup((tmp_path / "feedback/greedy.html").read_text("utf-8"), "html.parser")
    assert [each.text for each in page.find_all("pre")] == [verified, old["examined"]]
    output = json.loads((tmp_path / "feedback/greedy.json").read_text("utf-8"))["output"]
    assert output.endswith(f"Can it lose?\n\n{verified}\n\nIts blunders\n\n{old['examined']}")


@pytest.mark.parametrize(
    "name", ["tic-tac-toe", "connect-four", "othello", "checkers", "chess", "go"]
)
def test_an_old_replay_gets_the_labels_of_its_game(name):
    start = arena.position(name)
    layout = game_of(start).layout
    old = {"look": layout.style, "boards": ["\n".join(start.board)]}
    (replay,) = upgraded({"replays": [old]})["replays"]
    assert replay["layout"] == json.loads(json.dumps(layout_to_json(layout)))
