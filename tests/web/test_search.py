"""The screen that steps through a search, in a real browser."""

from urllib.parse import parse_qs, urlencode, urlsplit

import pytest
from playwright.sync_api import expect

pytestmark = pytest.mark.slow


@pytest.fixture
def page(browser):
    """A phone. Any error in a script fails the test."""
    page, trouble = browser.new_page(viewport={"width": 375, "height": 700}), []
    page.set_default_timeout(90_000)
    page.on("pageerror", lambda error: trouble.append(error))
    yield page
    page.close()
    assert not trouble


@pytest.fixture
def search(server, page):
    def search(**query):
        page.goto(f"{server.address}/search?token={server.token}&{urlencode(query)}")
        wait_for_search(page)

    return search


def wait_for_search(page):
    page.wait_for_selector("#words, #error:not([hidden])")


def texts(page, *ids):
    return [page.inner_text(f"#{each}") for each in ids]


def values(page, state):
    return page.locator(f"#tree .node.{state} .value").all_text_contents()


def send(page, form):
    """Returns once the new page shows its search, or an error."""
    with page.expect_navigation():
        page.click(f"{form} button")
    wait_for_search(page)


def step_of(page):
    return int(parse_qs(urlsplit(page.evaluate("location.href")).query)["step"][0])


def test_it_opens_on_the_textbooks_tree_and_finds_its_cut(search, page):
    search()
    assert texts(page, "alpha", "beta", "pruned", "unpruned") == ["−∞", "+∞", "11", "13"]
    assert page.input_value("[name=depth]") == "2"
    assert page.locator("#levels span").all_text_contents()[:2] == ["MAX", "MIN"]
    assert values(page, "cut") == []
    page.click("#next-cut")
    assert texts(page, "alpha", "beta", "visited", "line") == ["3", "2", "7", "After 2"]
    assert "moves 2 and 3 are never tried" in page.inner_text("#words")
    assert (values(page, "cut"), values(page, "current")) == (["4", "6"], ["≤2"])
    page.click("#forward")
    assert page.inner_text("#words") == "Move 2 gives at most 2, so MAX keeps 3."
    page.click("#back")
    page.click("#back")
    assert values(page, "cut") == []
    page.click("#last")
    assert page.inner_text("#words") == "Done. The value is 3, by move 1."


def test_keys_slider_and_nodes_move_it_and_the_address_follows(search, page):
    search(step=2)
    assert values(page, "current") == ["3"]
    for key, step in [("ArrowRight", 3), ("ArrowRight", 4), ("ArrowLeft", 3), ("Home", 0)]:
        page.keyboard.press(key)
        assert step_of(page) == step
    page.locator("#slider").fill("4")
    assert (step_of(page), values(page, "current")) == (4, ["12"])
    page.locator("#tree .node", has_text="14").click()
    page.reload()
    wait_for_search(page)
    assert texts(page, "line", "alpha") == ["After 3 1", "3"]


def test_it_plays_until_the_end(search, page):
    search(game="tree:leaves=[1,2]", step=3)
    page.click("#auto")
    expect(page.locator("#words")).to_have_text("Done. The value is 2, by move 2.")
    assert page.inner_text("#auto") == "Play"


def test_a_node_can_be_picked_while_it_plays(search, page):
    search(step=3)
    page.clock.install(time=0)
    page.clock.pause_at(3600)
    page.click("#auto")
    page.locator("#tree .node", has_text="14").hover()
    page.mouse.down()
    page.clock.run_for(1000)
    page.mouse.up()
    assert texts(page, "line", "auto") == ["After 3 1", "Play"]


def test_a_typed_tree_is_searched_and_a_bad_one_is_kept_for_mending(search, page):
    search()
    page.fill("#leaves", "[[1, <b>x</b>]]")
    send(page, "#type-in")
    expect(page.locator("#error")).to_contain_text('found "<b>x</b>"')
    assert page.input_value("#leaves") == "[[1, <b>x</b>]]"
    page.fill("#leaves", "[3,12,8],[2,4,6]")
    send(page, "#type-in")
    expect(page.locator("#error")).to_contain_text("Put one pair of brackets round the whole tree")
    page.fill("#leaves", str([list(range(100 * row, 100 * row + 81)) for row in range(81)]))
    send(page, "#type-in")
    expect(page.locator("#error")).to_contain_text("more than 5,000 nodes")
    page.fill("#leaves", "[[-1, 5],\n [-1/2, [7, +9]]]")
    send(page, "#type-in")
    page.click("#last")
    assert page.inner_text("#words") == "Done. The value is −0.5, by move 2."


def test_the_form_changes_the_game_and_offers_its_heuristics(search, page):
    search()
    page.fill("[name=game]", "othello")
    page.fill("[name=depth]", "1")
    page.select_option("[name=heuristic]", "discs")
    send(page, "#choose")
    page.click("#forward")
    assert values(page, "current") == ["3"]
    assert page.locator("#board .disc").count() == 5


def test_moves_may_start_from_position_text(search, page):
    search(game="tic-tac-toe", start="XOX/O.X/..O", position="b2", step=10**6)
    assert texts(page, "unpruned") == ["5"]
    assert page.locator("#board .mark").count() == 7


def test_a_large_search_is_folded_to_fit_a_phone(search, page):
    search(game="connect-four", depth=5, step=1500)
    assert texts(page, "unpruned") == [f"{sum(7**ply for ply in range(6)):,}"]
    assert len(values(page, "current")) == 1
    assert page.locator("#tree .node").count() <= 1 + 5 * 7
    assert page.evaluate("document.documentElement.scrollWidth") <= 375


@pytest.mark.parametrize(
    ("query", "message"),
    [
        ({"game": "connect-four", "depth": 30}, "The largest depth that fits is"),
        ({"game": "tic-tac-toe", "position": "a1 a1"}, "not a legal move"),
        ({"game": "tic-tac-toe", "heuristic": "mine.py:score"}, "unknown heuristic"),
        ({"game": "noughts"}, "unknown game"),
    ],
)
def test_bad_input_is_shown_beside_the_form(search, page, query, message):
    search(**query)
    expect(page.locator("#error")).to_contain_text(message)
    assert page.input_value("[name=game]") == query["game"]
