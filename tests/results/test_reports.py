"""The further numbers and the text that agents report: stored whole, totalled and tabled."""

import csv
import json
import math
import sys

import numpy as np
import pytest

import arena
from arena.agents.ask import ask
from arena.api.runs import report
from arena.core.agent import Context, Turn, decision_from
from arena.core.errors import InputError
from arena.core.record import MoveReport
from arena.core.usage import Usage
from tests.agents.test_ask import Says

AWKWARD = '=1+1, "quoted"\r\nlone\r@line </script> é\0'
TALKS = f"""
def choose(position, context):
    ply = len(position.history) + 1
    context.report(input_tokens=100, output_tokens=ply, cost=0.001, illegal_replies=0)
    context.report(text={AWKWARD!r} + "x" * 40_000 + str(ply))
    if ply > 2:
        context.report(illegal_replies=3)
        if position.player:
            raise ValueError("no move in the reply")
        return "nowhere"
    return position.legal_moves()[0]
"""


def run(agent, out=None, **keys):
    config = {"game": "tic-tac-toe", "games_per_pair": 2, "agents": [agent, "random"], **keys}
    return arena.run(config, out, workers=1)


def reported(**fields):
    context = Context(0)
    context.report(**fields)
    return decision_from("a1", context)


def test_numbers_of_any_library_become_plain_and_unknown_ones_are_left_out():
    given = {"a": np.int64(3), "b": np.float32(0.5), "c": -math.inf, "d": math.nan, "e": None}
    assert json.dumps(reported(**given).extras) == '{"a": 3, "b": 0.5, "c": -Infinity}'


@pytest.mark.parametrize(
    ("fields", "message"),
    [
        ({"why": "centre"}, "why must be a number, not 'centre'"),
        ({"policy": np.ones(9)}, "policy must be a number, not array"),
        ({"big": 10**400}, "big must be a number"),
        ({"seconds": 1}, "cannot be reported as 'seconds'"),
        ({"=cmd": 1}, "cannot be reported as '=cmd'"),
        ({f"n{i}": 1 for i in range(33)}, "at most 32"),
        ({"text": ["a1"]}, "text must be a string"),
    ],
)
def test_what_cannot_be_stored_is_refused_by_name(fields, message):
    with pytest.raises(ValueError, match=message):
        reported(**fields)


def test_text_is_whole_up_to_its_limit_and_then_keeps_both_ends():
    assert reported(text="x" * 250_000).text == "x" * 250_000
    cut = reported(text="First" + "x" * 10**6 + "Move: a1").text
    assert (cut[:5], cut[-8:], len(cut) <= 250_000) == ("First", "Move: a1", True)
    assert "1,000,013 characters" in cut
    assert reported(text="half \ud83d").text == "half ?"


def test_an_agent_cannot_fill_the_store_with_one_game():
    class Rambles(Says):
        def choose(self, position, turn):
            return reported(text="x" * 250_000)

    turn = Turn(0)
    for _ in range(22):
        ask(Rambles("a1"), arena.position("tic-tac-toe"), turn)
    assert [len(each.text) > 500 for each in turn.reports] == [True] * 20 + [False] * 2


def test_a_number_that_is_no_amount_does_not_spoil_a_total():
    reports = [MoveReport(1, 0, {"cost": cost}, None) for cost in (2.0, -5, math.inf)]
    assert Usage.of(reports) == Usage(tokens=None, cost=2.0, illegal_replies=None)


@pytest.mark.slow
def test_every_reply_is_kept_and_counted_even_that_of_a_forfeit(write, tmp_path):
    out = tmp_path / "out"
    played = run(write("talks.py", TALKS), out)
    assert list(played.games.termination) == ["illegal_move", "crash"]
    for results in (played, arena.load(out)):
        own = results.moves.query("agent == 'talks'")
        assert list(own.ply) == list(own.output_tokens) == [1, 3, 2, 4]
        assert list(own.move.isna()) == [False, True, False, True]
        assert list(own.text) == [AWKWARD + "x" * 40_000 + ply for ply in "1324"]
        assert results.moves.query("agent == 'random'")[["cost", "text"]].isna().all(axis=None)
        totals = results.standings.set_index("agent")[["tokens", "cost", "illegal_replies"]]
        assert list(totals.loc["talks"]) == [410, 0.004, 6]
        assert totals.loc["random"].isna().all()
    assert ["410", "0.0040", "6"] in [line.split()[-3:] for line in repr(played).splitlines()]

    for _ in range(2):  # The second time, the table replaces itself.
        report(out, moves=(path := tmp_path / "moves.csv"))
    with path.open(encoding="utf-8", newline="") as file:
        rows = list(csv.DictReader(file))
    assert (list(rows[0]), len(rows)) == (list(played.moves), len(played.moves))
    assert rows[0]["text"].startswith('\'=1+1, "quoted"\nlone\n@line')
    path.write_bytes(path.read_bytes().replace(b",text\n", b",text,my_notes\n"))
    with pytest.raises(InputError, match="has been left alone"):
        report(out, moves=path)


@pytest.mark.slow
def test_a_programs_numbers_and_text_are_kept_and_its_other_fields_ignored(write):
    text = "Centre é. " * 10_000
    answer = {"move": 4, "text": text, "entropy": 0.5, "pv": [4, 4], "seconds": 9, "a b": 1}
    script = write("p.py", f"while input(): print({json.dumps(answer)!r}, flush=True)")
    agent = {"name": "p", "type": "process", "command": [sys.executable, script]}
    results = run(agent, game="connect-four", move_limit=1)
    assert results.moves.iloc[0, 8:].to_dict() == {"entropy": 0.5, "text": text}
    assert list(results.standings)[-1] == "elo_high"
