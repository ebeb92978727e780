"""Playing and analysing by clicks and keys, in a real browser."""

import re
from urllib.parse import urlencode

import psutil
import pytest
from playwright.sync_api import expect

import arena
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


def cell_named(page, name):
    return page.get_by_role("gridcell", name=f"{name},")


def press(page, name):
    page.get_by_role("button", name=name, exact=True).click()


def submit(page, name):
    with page.expect_navigation():
        press(page, name)


def hold(page, path):
    """Keep the page's requests to `path` from the server, in the list that is returned."""
    held = []
    page.route(f"**{path}", lambda route: held.append(route))
    return held


def release(page, held):
    wait_until(lambda: page.wait_for_timeout(20) or held)
    held.pop().continue_()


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
    held = hold(page, "/api/think")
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
    page = visit(server, "/analyze", game="tic-tac-toe", agent="random")
    held = hold(page, "/api/position")
    click(page, (1, 1), (0, 0))
    release(page, held)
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


def test_a_slow_agent_has_a_timer_and_is_ended_by_stop_or_by_undo(tmp_path, write, visit):
    with Server("--agent", write("slow.py", SLEEPER)) as server:
        page, thinking = visit(server, "/play"), tmp_path / "thinking"
        click(page, (1, 1))
        wait_until(thinking.exists)
        expect(page.get_by_role("timer")).to_have_text(re.compile(r"\d+ s"))
        page.get_by_role("button", name="Stop").click()
        expect(page.get_by_role("alert")).to_contain_text("Stopped after")
        wait_until(lambda: not psutil.Process(server.process.pid).children(), 20)
        thinking.unlink()
        page.get_by_role("button", name="Ask again").click()
        wait_until(thinking.exists)
        page.get_by_role("button", name="Undo").click()
        expect(page.locator("#moves li")).to_have_count(0)
        wait_until(lambda: not psutil.Process(server.process.pid).children(), 20)


def test_play_goes_on_while_the_other_moves_are_scored(server, visit):
    page = visit(server, "/play", game="tic-tac-toe", agent=FIRST_MOVE)
    held = hold(page, "/api/scores")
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


def test_a_hint_changes_the_picture_of_each_cell_of_its_move(server, visit):
    hints = [
        ("connect-four", "4", [(5, 3)]),
        ("othello", "d3", [(2, 3)]),
        ("go", "e5", [(4, 4)]),
        ("chess", "g1f3", [(7, 6), (5, 5)]),
    ]
    outline = "cell => getComputedStyle(cell, '::after').borderStyle"
    for game, move, cells in hints:
        page = visit(server, "/play", game=game, agent="random")
        # The real hint is a strong search, which would have to be compiled for each game.
        thought = {"move": move, "score": None, "depth": None, "nodes": None, "seconds": 0}
        page.route("**/api/think", lambda route, _, json=thought: route.fulfill(json=json))
        hold(page, "/api/scores")
        assert "dashed" not in [cell_at(page, *cell).evaluate(outline) for cell in cells]
        press(page, "Hint")
        expect(page.locator(".better")).to_have_count(len(cells))
        assert {cell_at(page, *cell).evaluate(outline) for cell in cells} == {"dashed"}
        expect(page.locator(".arrows polyline")).to_have_count(len(cells) - 1)
        page.unroute_all()


def test_black_plays_chess_by_touch_out_of_check_and_promotes(server, browser):
    page = browser.new_page(viewport={"width": 390, "height": 700}, has_touch=True, is_mobile=True)
    query = {"game": "chess", "agent": "random", "seat": "second", "token": server.token}
    fen = "7k/8/8/8/8/8/K5p1/7R b - - 0 1"
    page.goto(f"{server.address}/play?{urlencode({**query, 'position': fen})}")
    expect(page.locator("#status")).to_have_text("Check. Your move, as Black.")
    expect(page.locator(".check")).to_have_accessible_name(re.compile("h8, black king, check"))
    assert "gradient" in page.locator(".check").evaluate("c => getComputedStyle(c).backgroundImage")

    def is_h8_at_the_bottom_left():
        h8, a1 = (cell_named(page, name).bounding_box() for name in ("h8", "a1"))
        return h8["x"] < a1["x"] and h8["y"] > a1["y"]

    assert is_h8_at_the_bottom_left()
    expect(page.locator(".files span")).to_have_text([*"hgfedcba"])
    expect(page.locator(".ranks span")).to_have_text([*"12345678"])
    cell_named(page, "h8").tap()
    page.keyboard.press("ArrowUp")
    expect(cell_named(page, "h7")).to_be_focused()

    for name in ("g2", "h1"):
        cell_named(page, name).tap()
    choices = page.locator("#choices button")
    pieces = ["♛.black queen", "♜.black rook", "♝.black bishop", "♞.black knight"]
    expect(choices).to_have_text([re.compile(each) for each in pieces])
    expect(choices.last).to_be_in_viewport(ratio=0.9)
    choices.nth(1).tap()
    expect(page.locator("#moves li")).to_have_count(2)
    expect(page.locator("#moves li").first).to_have_text("g2h1r")
    expect(page.locator(".check")).to_have_count(0)
    page.get_by_role("button", name="Flip board").tap()
    assert not is_h8_at_the_bottom_left()
    assert page.evaluate("document.documentElement.scrollWidth") == 390
    page.close()


def test_a_replay_shows_check(tmp_path, write, visit):
    fools_mate = """
        def choose(position, context):
            return ["f2f3", "e7e5", "g2g4", "d8h4"][len(position.history)]
    """
    fool = {"type": "python", "source": write("fool.py", fools_mate)}
    agents = [{"name": name, **fool} for name in ("a", "b")]
    config = {"game": "chess", "games_per_pair": 2, "agents": agents}
    game_id = arena.run(config, tmp_path / "run", workers=1).games.game_id[0]
    with Server(tmp_path / "run") as server:
        page = visit(server, f"/games/{game_id}", ply=4)
        expect(page.locator(".check")).to_have_accessible_name(re.compile("e1, white king"))
        press(page, "Back")
        expect(page.locator(".check")).to_have_count(0)


def test_a_game_that_is_won_on_points_ends_with_its_score(server, visit):
    page = visit(server, "/analyze", game="go:size=3,komi=0.5", position="b2 pass", agent="random")
    page.locator("#choices button").click()
    expect(page.locator("#status")).to_contain_text("Black by 8.5: Black has 9 points")
    # This is the shortest game of Othello.
    visit(server, "/play", game="othello", position="e6 f4 e3 f6 g5 d6 e7 f5 c5", agent="random")
    expect(page.locator("#status")).to_contain_text("13 discs to 0")
    visit(server, "/play", game="kalah:pits=1,seeds=1", position="1", agent="random")
    expect(page.locator("#status")).to_contain_text("1 seed to 1")


def test_another_agent_plays_on_from_the_position_in_hand(server, visit):
    start = "X../.O./..."
    page = visit(server, "/play", game="tic-tac-toe", agent=FIRST_MOVE, position=start)
    moves, agent = page.locator("#moves li"), page.get_by_label("Agent")
    click(page, (2, 2))
    expect(moves).to_have_text(["c3", "b1"])
    agent.click()
    expect(agent).to_have_value(FIRST_MOVE)
    page.get_by_label("Opponents on offer").select_option("random")
    submit(page, "Play on")
    expect(agent).to_have_value("random")
    expect(moves).to_have_text(["c3", "b1"])
    expect(page.locator(".cell .mark")).to_have_count(4)

    for name in ("randon", "random"):  # Nor does a mistyped name lose it.
        agent.fill(name)
        with page.expect_navigation():
            agent.press("Enter")
    expect(moves).to_have_text(["c3", "b1"])
    submit(page, "New game")
    expect(page.locator("#status")).to_have_text("Your move, as X.")
    expect(page.locator(".cell .mark")).to_have_count(0)

    click(page, (1, 1))
    expect(moves).to_have_count(2)
    page.get_by_label("Rules on offer").select_option("connect-four")
    agent.fill("random:name=other")
    submit(page, "Play on")
    expect(page.locator(".cell")).to_have_count(42)


def test_earlier_moves_are_visited_and_the_later_ones_stay(server, visit):
    page = visit(server, "/analyze", game="tic-tac-toe", agent="random", position="a1 b1 c1 a2")
    moves, marks = page.locator("#moves li"), page.locator(".cell .mark")
    press(page, "b1")
    expect(marks).to_have_count(2)
    page.reload()
    page.get_by_label("Agent").fill(FIRST_MOVE)
    submit(page, "Analyse")
    expect(page.locator("#thinker")).to_contain_text("would play c1")
    for key in ("ArrowLeft", "ArrowLeft"):
        page.keyboard.press(key)
    expect(marks).to_have_count(0)
    press(page, "Forward")
    expect(marks).to_have_count(1)
    click(page, (0, 1))  # This is the move that was played here.
    expect(marks).to_have_count(2)
    expect(moves).to_have_text(["a1", "b1", "c1", "a2"])
    click(page, (2, 2))
    expect(moves).to_have_text(["a1", "b1", "c3"])


def test_a_new_fen_replaces_the_game_in_either_field(server, visit):
    fens = [f"4k3/8/8/8/8/8/{pawn}/4K3 w - - 0 1" for pawn in ("P7", "1P6", "2P5")]
    page = visit(server, "/analyze", game="chess", agent="random", position=fens[0])
    for column, field in enumerate(("Position", "Start")):
        click(page, (6, column), (5, column))
        expect(page.locator("#moves li")).to_have_count(1)
        page.get_by_label(field).fill(fens[column + 1])
        submit(page, "Analyse")
        assert page.get_by_role("alert").all_inner_texts() == []
        expect(cell_at(page, 6, column + 1)).to_have_attribute("data-mark", "P")
        expect(page.locator("#moves li")).to_have_count(0)


def test_while_the_agent_thinks_a_typed_move_stays_and_earlier_ones_may_be_seen(server, visit):
    page = visit(server, "/play", game="tic-tac-toe", agent=FIRST_MOVE)
    moves, typed = page.locator("#moves li"), page.get_by_label("Type a move")
    held = hold(page, "/api/think")
    click(page, (1, 1))
    expect(moves).to_have_text(["b2"])
    typed.fill("c3")
    typed.press("Enter")
    expect(page.get_by_role("alert")).to_contain_text("not your turn")
    press(page, "Back")
    expect(page.locator(".cell .mark")).to_have_count(0)
    release(page, held)
    expect(moves).to_have_text(["b2", "a1"])
    expect(page.locator("#status")).to_have_text("Ply 0 of 2. Your move, as X.")
    press(page, "a1")
    expect(page.locator("#status")).to_have_text("Your move, as X.")
    expect(page.get_by_role("alert")).to_have_count(0)
    typed.press("Enter")
    expect(moves).to_have_text(["b2", "a1", "c3"])
    expect(typed).to_have_value("")


def test_a_double_click_is_one_move_however_soon_the_agent_replies(server, visit):
    page = visit(server, "/play", game="tic-tac-toe", agent=FIRST_MOVE)
    click(page, (1, 1))
    expect(page.locator("#moves li")).to_have_text(["b2", "a1"])
    held = hold(page, "/api/position")
    page.mouse.down(click_count=2)
    page.mouse.up(click_count=2)
    page.wait_for_timeout(200)
    assert held == []
    expect(page.get_by_role("alert")).to_have_count(0)


def test_a_crash_stays_on_the_page_until_the_agent_is_asked_again(write, visit):
    with Server("--agent", write("mine.py", "def choose(position, context): 1 / 0")) as server:
        for path in ("/analyze", "/play"):
            page = visit(server, path, position="b2")
            failure = page.locator("#failure")
            expect(failure).to_contain_text("ZeroDivisionError")
            cell_at(page, 1, 1).dblclick()
            page.get_by_label("Type a move").fill("b2")
            page.keyboard.press("Enter")
            expect(page.locator("#error")).to_be_visible()
            expect(failure).to_contain_text("ZeroDivisionError")
        write("mine.py", "def choose(position, context): return 'c3'")
        press(page, "Ask again")
        expect(page.locator("#moves li")).to_have_text(["b2", "c3"])
        expect(page.get_by_role("alert")).to_have_count(0)
