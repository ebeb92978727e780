"""Playing and analysing by clicks and keys, in a real browser."""

import psutil
import pytest
from playwright.sync_api import expect

from tests.chat_server import ChatServer
from tests.helpers import ROOT, command, wait_until
from tests.web.conftest import Server
from tests.web.test_server import SLEEPER

pytestmark = pytest.mark.slow

FIRST_MOVE = "minimax:depth=1,heuristic=zero,tie_break=first"


def cell_at(page, row, column):
    return page.locator(".rank").nth(row).locator(".cell").nth(column)


def click(page, *cells):
    for cell in cells:
        cell_at(page, *cell).click()


def test_a_game_with_a_hint_an_illegal_move_and_an_undo(server, visit):
    page = visit(server, "/play", game="tic-tac-toe", agent=FIRST_MOVE)
    moves, status = page.locator("#moves li"), page.locator("#status")
    click(page, (1, 1))
    expect(moves).to_have_text(["b2", "a1"])
    expect(page.locator(".scores tr")).to_have_count(1 + 8)
    click(page, (0, 0))
    expect(page.get_by_role("alert")).to_contain_text('"a1" is not a legal move')
    for key in ("ArrowDown", "Enter"):
        page.keyboard.press(key)
    expect(moves).to_have_text(["b2", "a1", "a2", "b1"])
    page.get_by_role("button", name="Hint").click()
    expect(page.locator("#thinker")).to_have_text("The hint is c2")
    page.get_by_label("Type a move").fill("c2")
    page.keyboard.press("Enter")
    expect(status).to_have_text("You win: 3 in a row.")
    page.get_by_role("button", name="Undo").click()
    expect(status).to_have_text("Your move, as X.")
    page.reload()
    expect(moves).to_have_text(["b2", "a1", "a2", "b1"])


@pytest.mark.parametrize(
    ("game", "position", "cells", "move"),
    [
        ("connect-four", "", [(0, 3)], "4"),
        ("othello", "", [(2, 3)], "d3"),
        ("checkers", "", [(2, 5), (3, 4)], "11-15"),
        ("checkers", "B:W15,24:B10", [(2, 3), (6, 7)], "10x19x28"),
        ("chess", "", [(6, 4), (4, 4)], "e2e4"),
        ("go", "", [(8, 8)], "j1"),
    ],
)
def test_each_kind_of_board_takes_clicks(server, visit, game, position, cells, move):
    page = visit(server, "/analyze", game=game, position=position, agent="random")
    click(page, *cells)
    expect(page.locator("#moves li")).to_have_text([move], ignore_case=True)


def press_as_the_opinion_arrives(page, target):
    """The page's clock stands still from here on, so the machine's speed plays no part."""
    expect(page.locator("#thinker")).to_contain_text("would play")
    held = []
    page.route("**/api/think*", lambda route: held.append(route))
    page.reload()
    page.clock.install(time=0)
    page.clock.pause_at(3600)
    wait_until(lambda: page.wait_for_timeout(20) or held)
    target.hover()
    page.mouse.down()
    with page.expect_request_finished():
        held.pop().continue_()
    page.wait_for_timeout(500)
    page.mouse.up()


def test_no_click_is_lost_when_the_agents_opinion_arrives_in_the_middle_of_a_move(server, visit):
    page = visit(server, "/analyze", game="checkers", agent="random")
    press_as_the_opinion_arrives(page, cell_at(page, 2, 5))
    cell_at(page, 3, 4).hover()
    page.mouse.down()
    page.clock.run_for(1000)
    page.mouse.up()
    page.clock.resume()
    expect(page.locator("#moves li")).to_have_text(["11-15"])


def test_nor_is_a_click_in_the_list_of_moves(server, visit):
    page = visit(server, "/analyze", game="tic-tac-toe", agent="random", position="a1 b1 c1")
    press_as_the_opinion_arrives(page, page.locator("#moves button").first)
    page.clock.resume()
    expect(page.locator("#moves [aria-current]")).to_have_text("a1")


def test_a_click_before_the_last_move_is_drawn_does_not_replace_it(server, visit):
    page, held = visit(server, "/analyze", game="tic-tac-toe", agent="random"), []
    page.route("**/api/position*", lambda route: held.append(route))
    click(page, (1, 1), (0, 0))
    wait_until(lambda: page.wait_for_timeout(20) or held)
    held[-1].continue_()
    expect(page.locator("#moves li")).to_have_text(["b2"])


def test_a_users_game_is_played_with_buttons(tmp_path, visit):
    match = "match", f"{ROOT}/agents/nim.py:Nim", "random", "greedy", "--games", 2
    assert command(*match, "--workers", 1, "--out", tmp_path).returncode == 0
    with Server(tmp_path) as server:
        page = visit(server, "/play", agent="random")
        page.locator("#choices button").first.click()
        expect(page.locator("#moves li")).to_have_count(2)


def test_a_mistyped_agent_keeps_the_form(server, visit):
    page = visit(server, "/play", agent="minimax:dept=3")
    expect(page.get_by_role("alert")).to_contain_text('Did you mean "depth"?')
    expect(page.get_by_label("Agent")).to_have_value("minimax:dept=3")


def test_an_agent_that_nobody_waits_for_is_stopped(tmp_path, write, visit):
    with Server("--agent", write("slow.py", SLEEPER)) as server:
        page = visit(server, "/play")
        click(page, (1, 1))
        wait_until((tmp_path / "thinking").exists)
        page.get_by_role("button", name="Undo").click()
        expect(page.locator("#moves li")).to_have_count(0)
        wait_until(lambda: not psutil.Process(server.process.pid).children(), 20)


def test_play_goes_on_while_the_other_moves_are_scored(server, visit):
    page = visit(server, "/play", game="tic-tac-toe", agent=FIRST_MOVE)
    held = []
    page.route("**/api/scores", lambda route: held.append(route))
    for cell, reply in (((1, 1), "a1"), ((1, 0), "b1")):
        click(page, cell)
        expect(page.locator("#moves li").last).to_have_text(reply)
    expect(page.locator("#thought")).to_contain_text("Scoring its other moves")
    wait_until(lambda: page.wait_for_timeout(20) or len(held) == 2)
    held.pop().continue_()
    expect(page.locator(".scores tr")).to_have_count(1 + 6)
    page.unroute("**/api/scores")
    page.locator("#moves").get_by_role("button", name="a1").click()
    expect(page.locator(".scores tr")).to_have_count(1 + 8)


def test_an_undo_takes_back_the_agents_thought_too(server, visit):
    page = visit(server, "/play", game="tic-tac-toe", agent=f"{FIRST_MOVE},name=Ann")
    for cell, reply in (((1, 1), "a1"), ((1, 0), "b1")):
        click(page, cell)
        expect(page.locator("#moves li").last).to_have_text(reply)
    page.keyboard.press("U")
    expect(page.locator("#thinker")).to_have_text("Ann played a1")


def test_the_form_keeps_the_position_and_the_game_in_hand(server, visit):
    page = visit(server, "/analyze", game="mnk:rows=3,columns=4,k=3", agent="random", position="a1")
    click(page, (1, 1))
    expect(page.locator("#moves li")).to_have_text(["a1", "b2"])
    page.get_by_label("Game").click()
    with page.expect_navigation():
        page.keyboard.press("Enter")
    expect(page.locator(".cell")).to_have_count(12)
    expect(page.locator("#moves li")).to_have_text(["a1", "b2"])


def test_buttons_keep_the_focus_and_a_finished_game_offers_no_search(server, visit):
    page = visit(server, "/play", game="tree:leaves=[[[1,2],[3,4]]]", agent="random")
    page.locator("#choices button").press("Enter")
    expect(page.locator("#moves li")).to_have_count(2)
    expect(page.locator("#search")).to_be_visible()
    page.keyboard.press("Enter")
    expect(page.locator("#status")).to_contain_text("You win")
    expect(page.locator("#search")).to_be_hidden()


def test_the_analysis_board_does_not_open_with_an_agent_that_costs_money(write):
    with ChatServer() as model:
        paid = write("paid.yaml", f"{{name: paid, type: llm, model: m, url: '{model.url}'}}")
        with Server("--agent", paid) as server:
            assert 'name="agent" value="paid"' in server.get("/play").text
            assert 'name="agent" value="minimax' in server.get("/analyze").text
        assert model.requests == []
