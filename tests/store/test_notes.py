"""What earlier releases stored as a guess is not shown as a fact."""

import contextlib
import json
import re
import shutil
import sqlite3
from pathlib import Path

import pytest

from arena.api.runs import report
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
