"""The board and the replay on their own, as any page may use them."""

import json

import pytest

import arena
from arena.core.position import game_of
from arena.core.record import GameRecord, PlayedGame, Result, Termination, pack_move_stats
from arena.tournament.replays import blunder_of, replay_of
from arena.views.boards import look_of
from tests.helpers import ROOT

pytestmark = pytest.mark.slow


@pytest.fixture
def page(browser):
    page, errors = browser.new_page(), []
    page.on("pageerror", errors.append)
    page.set_content("<!doctype html><div id=here></div>")
    for name in ("base", "board", "replay"):
        page.add_style_tag(path=ROOT / f"arena/views/html/{name}.css")
    for name in ("board", "replay"):
        page.add_script_tag(path=ROOT / f"arena/views/html/{name}.js")
    yield page
    page.close()
    assert errors == []


def open_replay(page, name, moves, start="", opening=0, figures=None):
    game, counts = game_of(arena.position(name)), (len(moves.split()), 0, 0, None, None, 0, 0)
    ending = (Result.FIRST, Termination.RESIGNATION, "resigned")
    record = GameRecord(
        *ending, start, moves, opening, *counts, figures and pack_move_stats(figures)
    )
    shown = replay_of(game, PlayedGame("id", "one", "two", record))
    script = "([look, game]) => (window.replay = new Replay(here, look)).open(game)"
    page.evaluate(script, json.loads(json.dumps([look_of(game.layout), shown])))


def marked(page, kind):
    labels = page.eval_on_selector_all(f".cell.{kind}", "cells => cells.map(c => c.ariaLabel)")
    return [label.split(",")[0] for label in labels]


@pytest.mark.parametrize(
    ("game", "start", "moves", "caption", "captured"),
    [
        ("checkers", "B:W6,15:B1", "1x10x19", "Black played 1x10x19, capturing 2.", ["6", "15"]),
        ("chess", "", "e2e4 a7a6 e4e5 d7d5 e5d6", "White played e5d6, capturing 1.", ["d5"]),
        ("chess", "4k2r/8/8/8/8/8/8/4K3 b k - 0 1", "e8g8", "Black played e8g8.", []),
        ("go", "", "a2 a1 b1", "Black played b1, capturing 1.", ["a1"]),
        ("go", "", "a2 pass", "White passed.", []),
        ("othello", "", "f5", "Black (X) played f5.", []),
    ],
)
def test_captures_and_passes_are_marked(page, game, start, moves, caption, captured):
    open_replay(page, game, moves, start)
    assert page.inner_text(".caption").strip() == caption
    assert marked(page, "captured") == captured
    assert page.locator(".moves .captures").count() == bool(captured)
    assert page.locator(".moves .pass").count() == moves.count("pass")


def test_late_values_and_blunders_are_shown_at_the_same_ply(page):
    figures = [1, 2500, 40, 2, -1.5, 0, 1_200_000, 9, 4, 999_999_995]
    open_replay(page, "tic-tac-toe", "a1 b1 b2", opening=1, figures=figures)
    page.keyboard.press("ArrowLeft")
    blunder = blunder_of(arena.position("tic-tac-toe", "a1"), 2, ["b2"])
    late = json.loads(json.dumps({"values": [0, 0, 1, 1], "blunders": [blunder]}))
    page.evaluate("late => replay.update({...replay.game, ...late})", late)
    cells = page.locator("[aria-current] td").all_inner_texts()
    assert cells == ["2", "b1blunder", "-1.5", "loss", "2.5 ms"]
    assert marked(page, "better") == ["b2"]
    page.keyboard.press("ArrowRight")
    assert page.locator("[aria-current] td").all_inner_texts() == ["3", "b2", "win", "win", "1.2 s"]
    assert marked(page, "better") == []


def test_the_list_follows_the_move_shown(page):
    open_replay(page, "connect-four", " ".join("111111222222333333555555"))
    for key, ply in (("End", "24"), ("Home", None), ("ArrowRight", "1")):
        page.keyboard.press(key)
        if ply:
            row, box = (page.locator(part).bounding_box() for part in ("[aria-current]", ".moves"))
            assert page.inner_text("[aria-current] td") == ply
            assert box["y"] <= row["y"] <= box["y"] + box["height"] - row["height"]


def test_a_board_is_played_by_keyboard_across_redraws_and_can_be_small(page):
    script = """look => {
      window.chosen = [];
      const draw = () => drawBoard(here, look, {
        board: "...\\n...", onCell: (...cell) => { chosen.push(cell); draw(); },
      });
      draw();
    }"""
    page.evaluate(script, look_of(game_of(arena.position("mnk:rows=2,columns=3")).layout))
    for key in ("Tab", "ArrowRight", "Enter", *["ArrowDown", "ArrowRight"] * 2, "Enter"):
        page.keyboard.press(key)
    assert page.evaluate("chosen") == [[0, 1], [1, 2]]
    page.evaluate("here.className = 'small'")
    assert page.locator(".cells").bounding_box()["width"] == 70


def test_a_report_shows_each_reply_as_text_and_shortens_those_that_do_not_fit(
    browser, write, tmp_path
):
    markup = "</script><img src=x onerror=\"document.title='run'\"><b>Move:</b>"
    source = f"""
        def choose(position, context):
            if len(position.history) < 2:
                context.report(text={markup!r}, input_tokens=1200, log_prior=float("-inf"))
                return position.legal_moves()[0]
            context.report(text="Hmm" + "語" * 200_000 + "No move.")
            return "nowhere"
    """
    config = {"game": "tic-tac-toe", "games_per_pair": 2}
    agents = [write("talks.py", source), "random"]
    game = arena.run(config | {"agents": agents}, tmp_path / "out", workers=1).games.game_id[0]
    with browser.new_page() as page:
        page.goto(f"{(tmp_path / 'out/report.html').as_uri()}#game={game}&ply=1")
        assert page.inner_text(".reply") == markup
        assert page.inner_text(".report small") == "input_tokens 1,200 · log_prior -inf"
        assert page.locator("img").count() == 0
        page.keyboard.press("End")
        assert "talks, on the move that it forfeited" in page.inner_text(".report")
        assert "Shortened to fit this report" in page.inner_text(".report .note")
        reply = page.text_content(".reply")
        assert (reply[:3], reply[-8:]) == ("Hmm", "No move.")
