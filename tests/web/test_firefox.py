"""The main paths in a second browser. Playwright cannot drive a stock Firefox, so Selenium does."""

import urllib.parse

import pytest
from selenium import webdriver
from selenium.common.exceptions import StaleElementReferenceException
from selenium.webdriver import ActionChains, Keys
from selenium.webdriver.common.by import By
from selenium.webdriver.support.wait import WebDriverWait

import arena
from arena.processes.system import find_program
from tests.web.conftest import Server

pytestmark = [pytest.mark.slow, pytest.mark.needs("firefox", "geckodriver")]

FIRST_MOVE = "minimax:depth=1,heuristic=zero,tie_break=first"
NOTE_ERRORS = """() => {
    window.scriptErrors = [];
    addEventListener("error", (event) => scriptErrors.push(event.message));
    addEventListener("unhandledrejection", (event) => scriptErrors.push(String(event.reason)));
}"""


class Tab:
    """A tab of Firefox, whose methods wait for the page as a reader would."""

    def __init__(self, driver):
        self.driver = driver
        self.wait = WebDriverWait(driver, 90, 0.05, [StaleElementReferenceException]).until

    def all(self, selector):
        return self.driver.find_elements(By.CSS_SELECTOR, selector)

    def shown(self, selector):
        return self.wait(lambda _: [e for e in self.all(selector) if e.is_displayed()], selector)

    def texts(self, selector):
        return [element.text for element in self.all(selector) if element.is_displayed()]

    def wait_for_texts(self, selector, texts):
        self.wait(lambda _: self.texts(selector) == texts, f"{selector} should read {texts}")

    def wait_for_board(self, position):
        script = "return [...document.querySelectorAll('.cell')].map(c => c.dataset.mark).join('')"
        self.wait(lambda _: self.driver.execute_script(script) == "".join(position.board))

    def press(self, *keys):
        ActionChains(self.driver).send_keys(*keys).perform()

    def visit(self, server, path, **query):
        query["token"] = server.token
        self.driver.get(f"{server.address}{path}?{urllib.parse.urlencode(query)}")


@pytest.fixture(scope="module")
def firefox():
    options = webdriver.FirefoxOptions()
    options.binary_location = find_program("firefox")
    options.add_argument("--headless")
    options.enable_bidi = True
    # With both programs named, Selenium downloads nothing.
    service = webdriver.FirefoxService(find_program("geckodriver"))
    with webdriver.Firefox(options, service) as driver:
        driver.script.pin(NOTE_ERRORS)
        yield driver


@pytest.fixture
def tab(firefox):
    """An error in the page's scripts fails the test."""
    yield Tab(firefox)
    assert firefox.execute_script("return scriptErrors") == []


@pytest.fixture(scope="module")
def run(tmp_path_factory):
    folder = tmp_path_factory.mktemp("run")
    agents = [{"name": name, "type": "random"} for name in ("Tomás", "Ada", "Zoe")]
    config = {"game": "tic-tac-toe", "games_per_pair": 4, "agents": agents}
    return folder, arena.run(config, folder, workers=1)


def step_through(tab, moves):
    tab.press(Keys.HOME, Keys.ARROW_RIGHT, Keys.ARROW_RIGHT, Keys.ARROW_RIGHT, Keys.ARROW_LEFT)
    tab.wait_for_board(arena.position("tic-tac-toe", moves[:2]))
    tab.press(Keys.END)
    tab.wait_for_board(arena.position("tic-tac-toe", moves))


def test_the_report_shows_the_standings_and_replays_a_game(tab, run):
    folder, results = run
    tab.driver.get((folder / "report.html").as_uri())
    rows = [row.text for row in tab.shown("#standings tbody tr")]
    assert len(rows) == 3
    assert all(name in row for name, row in zip(results.standings.agent, rows, strict=True))

    tab.shown(".cross a")[0].click()
    game_id = tab.shown("#viewer[open] #game-id")[0].text
    step_through(tab, results.games.set_index("game_id").moves[game_id].split())


def test_a_served_replay_steps_to_the_stored_final_position(tab, run):
    folder, results = run
    game = results.games.iloc[-1]
    with Server(folder) as server:
        tab.visit(server, f"/games/{game.game_id}")
        tab.shown("#replay .cell")
        step_through(tab, game.moves.split())


def test_a_game_is_won_by_clicking(tab, server):
    tab.visit(server, "/play", game="tic-tac-toe", agent=FIRST_MOVE)
    played = []
    for cell, moves in [(4, ["b2", "a1"]), (3, ["a2", "b1"]), (5, ["c2"])]:
        tab.wait_for_texts("#status", ["Your move, as X."])
        tab.shown(".cell")[cell].click()
        played += moves
        tab.wait_for_texts("#moves li", played)
    tab.wait_for_texts("#status", ["You win: 3 in a row."])
