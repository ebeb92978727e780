"""The HTML report, in a real browser."""

import math
import shutil
from itertools import combinations

import pytest
from playwright.sync_api import expect

import arena
from tests.helpers import ROOT, command

pytestmark = pytest.mark.slow

ATTACK = "<img src=x onerror=alert(1)>"


@pytest.fixture
def visit(browser):
    """Open a run's page. Any error, alert or request for another file fails the test."""
    page, trouble = browser.new_page(viewport={"width": 375, "height": 700}), []
    page.set_default_timeout(90_000)
    page.on("console", lambda message: trouble.append(message.text))
    page.on("pageerror", trouble.append)
    page.on("dialog", lambda dialog: (trouble.append("alert"), dialog.dismiss()))
    page.on("request", lambda r: r.url.endswith("report.html") or trouble.append(r.url))

    def visit(folder, address=""):
        page.goto((folder / "report.html").as_uri() + address)
        assert page.evaluate("document.documentElement.scrollWidth") <= 375
        return page

    yield visit
    page.close()
    assert trouble == []


def open_pairing(page, cell=".cross a >> nth=0"):
    page.click(cell)
    page.wait_for_selector("#viewer[open]")


def shown_board(page):
    return "".join(page.eval_on_selector_all(".cell", "cells => cells.map(c => c.dataset.mark)"))


@pytest.mark.parametrize(
    "game", ["tic-tac-toe", "connect-four", "othello", "checkers", "chess", "go"]
)
def test_a_replay_steps_to_the_stored_final_position(visit, tmp_path, interpreted, game):
    agents = ["random", {"name": "other", "type": "random"}]
    config = {"game": game, "games_per_pair": 2, "agents": agents, "move_limit": 30}
    games = arena.run(config, tmp_path, workers=1).games.set_index("game_id")
    page = visit(tmp_path)
    open_pairing(page)
    moves = games.moves[page.inner_text("#game-id")].split()
    page.click("[aria-label=Start]")
    page.click("[aria-label=Forward]")
    page.keyboard.press("ArrowRight")
    page.keyboard.press("ArrowRight")
    page.keyboard.press("ArrowLeft")
    assert shown_board(page) == "".join(arena.position(game, moves[:2]).board)
    page.keyboard.press("End")
    assert shown_board(page) == "".join(arena.position(game, moves).board)


def test_a_lost_game_opens_at_the_move_that_lost_it_and_names_stay_text(visit, tmp_path, write):
    broken = write("broken.py", f"def choose(p, c): raise ValueError('</script>{ATTACK}')")
    sweep = {"name": "</svg>&", "type": "minimax", "sweep": {"depth": [1, 2]}}
    agents = ["minimax", {"name": ATTACK, "type": "random"}, sweep, broken]
    config = {"game": "tic-tac-toe", "games_per_pair": 6, "agents": agents}
    arena.run(config, tmp_path / "out", workers=1)
    (tmp_path / "out/report.html").unlink()
    assert command("report", tmp_path / "out").returncode == 0
    page = visit(tmp_path / "out")
    assert ATTACK in page.inner_text("#standings")
    assert f"</script>{ATTACK}" in page.inner_text("section:has(h2:text('Forfeits'))")
    assert "never lost" in page.inner_text("section:has(h2:text('Findings'))")

    open_pairing(page, f".cross a[title*='minimax'][title*='{ATTACK}'] >> nth=0")
    game_id = page.inner_text("#game-id")
    explained = command("explain", tmp_path / "out", "--game", game_id).stdout
    sentence = page.inner_text(".explanation")
    assert sentence.startswith(f"{ATTACK} played")
    assert sentence in " ".join(explained.split())
    assert f"at ply {page.inner_text('.ply').split()[0]}." in sentence
    assert page.locator("img").count() == 0


def test_fifty_agents_fit_a_phone_and_every_pairing_has_a_replay(visit, tmp_path):
    agents = [{"name": f"student-{n}", "type": "random"} for n in range(50)]
    arena.run({"game": "mnk", "games_per_pair": 2, "agents": agents}, tmp_path, workers=1)
    assert (tmp_path / "report.html").stat().st_size < 5_000_000
    page = visit(tmp_path)
    open_pairing(page, ".cross a >> nth=2449")
    assert len(shown_board(page)) == 9


@pytest.mark.parametrize("has_board", [True, False])
def test_a_class_is_replayed_as_a_grid_or_else_as_text(visit, tmp_path, write, has_board):
    text = (ROOT / "agents/nim.py").read_text()
    nim = write("nim.py", text if has_board else text.replace("def board", "def rows"))
    arena.match(f"{nim}:Nim", "random", "greedy", games=2, out=tmp_path / "run", workers=1)
    page = visit(tmp_path / "run")
    open_pairing(page)
    page.keyboard.press("Home")
    if has_board:
        assert "".join(shown_board(page)) == "|||..||||.|||||"
    else:
        assert page.inner_text(".replay-board") == "a |||\nb ||||\nc |||||"


@pytest.mark.parametrize(
    ("kind", "key", "values", "ratio", "labels"),
    [
        ("minimax", "depth", [1, 2, 8], 6, {"8", "depth"}),
        ("minimax", "nodes", [10, 100, 1_000_000], 4, {"1M", "nodes (logarithmic)"}),
        ("mcts", "exploration", [0, 0.1, 10], 1, {"0.1", "exploration (evenly spaced)"}),
    ],
)
def test_a_sweep_is_drawn_to_scale(visit, tmp_path, kind, key, values, ratio, labels, interpreted):
    agents = [
        {"type": kind, "sweep": {key: values}, **({"simulations": 5} if kind == "mcts" else {})}
    ]
    arena.run({"game": "tic-tac-toe", "games_per_pair": 2, "agents": agents}, tmp_path, workers=1)
    chart = visit(tmp_path).locator("svg:has(.series circle)").first
    one, two, three = sorted(
        float(dot.get_attribute("cx")) for dot in chart.locator("circle").all()
    )
    assert (three - two) / (two - one) == pytest.approx(ratio, rel=0.02)
    assert labels <= set(chart.locator("text").all_text_contents())


@pytest.fixture(scope="module")
def two_games(tmp_path_factory):
    folder = tmp_path_factory.mktemp("two")
    arena.match("tic-tac-toe", "random", "greedy", games=2, out=folder, workers=1)
    return folder


def test_an_address_opens_a_move_and_the_back_button_returns(visit, two_games):
    games = arena.load(two_games).games.set_index("game_id")
    page = visit(two_games)
    open_pairing(page)
    first = page.inner_text("#game-id")
    page.keyboard.press("Home")
    page.keyboard.press("ArrowRight")
    page.wait_for_url(f"**#game={first}&ply=1")
    page.select_option("#games", index=1)
    expect(page.locator("#game-id")).not_to_have_text(first)
    page.go_back()
    expect(page.locator("#game-id")).to_have_text(first)
    page.reload()
    assert shown_board(page) == "".join(arena.position("tic-tac-toe", games.moves[first][:2]).board)
    page.keyboard.press("Escape")
    page.wait_for_url("**/report.html")
    page.go_back()
    expect(page.locator("#viewer")).to_be_visible()
    expect(page.locator(".ply")).to_contain_text("1 of")
    page.evaluate("location.hash = 'game=nothing&ply=x'")
    expect(page.locator("#absent")).to_be_visible()


def test_a_rush_of_steps_is_written_late_and_never_over_the_address_that_follows(visit, two_games):
    page = visit(two_games)
    page.clock.install(time=0)
    page.clock.pause_at(3600)
    open_pairing(page)
    first = page.inner_text("#game-id")
    page.evaluate("for (let step = 0; step < 300; step++) replay.show(step % 2); replay.show(3)")
    page.clock.run_for(1000)
    assert page.evaluate("location.hash") == f"#game={first}&ply=3"
    page.keyboard.press("ArrowLeft")
    page.go_back()
    page.clock.run_for(1000)
    assert page.evaluate("[location.hash, viewer.open]") == ["", False]
    page.go_forward()
    page.keyboard.press("Home")
    page.keyboard.press("Escape")
    page.wait_for_url("**/report.html")
    page.go_back()
    assert page.evaluate("location.hash") == f"#game={first}&ply=0"


def test_the_view_changes_in_the_same_instant_as_the_address(visit, two_games):
    first, second = arena.load(two_games).games.game_id
    page = visit(two_games)
    choose_and_step = """([first, second]) => {
      location.hash = `game=${first}`;
      location.hash = `game=${second}&ply=0`;
      replay.show(1);
      return location.hash;
    }"""
    assert page.evaluate(choose_and_step, [first, second]) == f"#game={second}&ply=1"


def test_a_run_in_store_format_1_is_replayed(visit, tmp_path):
    shutil.copy(ROOT / "tests/store/formats/1/arena.db", tmp_path)
    games = arena.load(tmp_path).games.set_index("game_id")
    command("report", tmp_path)
    page = visit(tmp_path)
    open_pairing(page)
    moves = games.moves[page.inner_text("#game-id")].split()
    assert page.locator(".moves button").all_inner_texts() == moves
    assert page.locator(".moves .seat-0").count() == (len(moves) + 1) // 2


@pytest.fixture(scope="module")
def large_class(tmp_path_factory):
    folder = tmp_path_factory.mktemp("class")
    names = (f"cs-4700-autumn/student-{n}-of-forty/tictactoe-final" for n in range(40))
    agents = [{"name": name, "type": "random"} for name in names]
    arena.run({"game": "tic-tac-toe", "games_per_pair": 2, "agents": agents}, folder, workers=1)
    return folder


def listed_students(page):
    names = page.locator("#standings tbody th:visible").all_inner_texts()
    return [int(name.split("-")[3]) for name in names]


def test_a_table_is_sorted_and_searched(visit, large_class):
    page = visit(large_class)
    page.press("#standings button:text('Elo')", "Enter")
    page.keyboard.press("Enter")
    ratings = [*map(int, page.locator("#standings [data-label=Elo]").all_inner_texts())]
    assert ratings == sorted(ratings)
    page.click("#standings button:text('agent')")
    assert listed_students(page) == [*range(40)]
    page.fill("#search", "9-OF autumn")
    assert listed_students(page) == [9, 19, 29, 39]
    assert page.locator(".cross tbody tr:visible").count() == 4
    page.keyboard.press("Home")
    page.keyboard.type("t-3")
    assert listed_students(page) == [39]


def test_a_search_ignores_accents_and_finds_the_pairing_of_two_names(visit, tmp_path):
    names = ["Tomás Ruiz", "Søren & Co", "Zoë", "Ёлка", *(f"depth-{n}" for n in range(1, 17))]
    agents = [{"name": name, "type": "random"} for name in names]
    config = {"game": "tic-tac-toe", "games_per_pair": 2, "format": "swiss", "agents": agents}
    games = arena.run(config, tmp_path, workers=1).games
    page = visit(tmp_path)

    def search(query):
        page.fill("#search", query)
        return set(page.locator("#standings tbody th:visible").all_inner_texts())

    assert search("tomas") == search("RUIZ TOMÁS") == {"Tomás Ruiz"}
    assert page.locator(".match:visible").count() == games["round"].nunique()
    assert search("soren vs zoe") == search("søren, zo") == {"Søren & Co", "Zoë"}
    assert search("елка tomas ruiz") == {"Ёлка", "Tomás Ruiz"}
    assert search("depth-1 depth-12") == {"depth-1", "depth-12"}
    assert search("tomas nobody") == set()

    opponents = [*games[games["first"] == "Søren & Co"].sort_values("round")["second"]]
    stranger = next(name for name in names[2:] if name not in opponents)
    search(f"soren {stranger}")
    assert page.inner_text("#found") == f"Søren & Co and {stranger} have not met"
    search(f"soren {opponents[0]}")
    assert page.get_attribute("#round-1", "open") is None
    assert page.locator(".match:visible").count() == page.locator("#round-1 a:visible").count() == 1
    open_pairing(page, "#found a")
    assert set(page.locator(".player b").all_inner_texts()) == {"Søren & Co", opponents[0]}


def test_a_gauntlet_leads_with_what_failed_and_keeps_its_verdict_in_either_seat(visit, tmp_path):
    agents = [*({"name": f"s{n}", "type": "random"} for n in range(6)), "minimax"]
    config = {"game": "tic-tac-toe", "games_per_pair": 2, "format": "gauntlet", "agents": agents}
    config["challengers"] = ["s*"]
    config["expect"] = [{"agent": "s*", "max_forfeits": 0}, {"agent": "s0", "min_score": 0.9}]
    results = arena.run(config, tmp_path, workers=1)
    page = visit(tmp_path)
    assert page.locator("main h2").all_inner_texts()[:2] == ["Findings", "Expectations"]
    shown = page.inner_text("section:has(h2:text('Expectations'))")
    for report in (shown, repr(results), (tmp_path / "report.md").read_text("utf-8")):
        assert 0 < report.index("s0 scores at least") < report.index("6 of the 7 expectations held")
        assert "never forfeits" not in report
    page.click(".folded summary")
    assert page.locator(".callout.good:visible").count() == 6

    page.fill("#search", "s1 s2")
    assert page.inner_text("#found") == "s1 and s2 have not met"
    page.fill("#search", "minimax s1")
    open_pairing(page, "#found a")
    for index in (0, 1):
        page.select_option("#games", index=index)
        expect(page.locator("#game-id")).to_have_text(page.input_value("#games"))
        assert "s1" in page.inner_text("#verdict")


def test_forty_agents_have_distinct_headings_and_labels_that_do_not_overlap(visit, large_class):
    page = visit(large_class)
    headings = {text.split()[1] for text in page.locator(".cross thead th").all_inner_texts()}
    assert headings == {f"…{n}-…" for n in range(40)}
    page.set_viewport_size({"width": 1200, "height": 800})
    boxes = page.eval_on_selector_all(
        ".scatter .label",
        "all => all.map(l => l.getBBox()).map(b => [b.x, b.y, b.width, b.height])",
    )
    assert len(boxes) > 30
    for (x, y, width, height), (x2, y2, width2, height2) in combinations(boxes, 2):
        assert x + width <= x2 or x2 + width2 <= x or y + height <= y2 or y2 + height2 <= y


def test_the_crosstable_works_by_keyboard(visit, large_class):
    page = visit(large_class)
    names = page.locator("#standings tbody th").all_inner_texts()
    page.focus("#standings button:text('Elo')")
    for key in ("Tab", "ArrowDown", "ArrowRight", "ArrowRight", "Enter"):
        page.keyboard.press(key)
    # From the first row's second cell, each of the first two steps passes over the diagonal.
    page.wait_for_selector("#viewer[open]")
    assert set(page.locator(".player b").all_inner_texts()) == {names[2], names[4]}


def test_dark_mode_is_dark_but_prints_light_with_the_whole_crosstable(visit, large_class):
    page = visit(large_class)
    page.emulate_media(color_scheme="dark")
    expect(page.locator("body")).to_have_css("background-color", "rgb(18, 22, 29)")
    page.emulate_media(media="print")
    page.set_viewport_size({"width": 718, "height": 1000})  # A4, less its margins.
    expect(page.locator("body")).to_have_css("background-color", "rgb(255, 255, 255)")
    assert page.evaluate("document.documentElement.scrollWidth") <= 718


def test_forfeits_come_first_in_a_marking_run(visit, tmp_path, write):
    broken = write("broken.py", "def choose(p, c): return 'z9'")
    expected = [{"agent": "broken", "max_forfeits": 0, "points": 2}]
    config = {"game": "tic-tac-toe", "games_per_pair": 2, "agents": ["random", broken]}
    arena.run(config | {"expect": expected}, tmp_path / "out", workers=1)
    page = visit(tmp_path / "out")
    headings = [each for each in page.locator("main h2").all_inner_texts() if each != "Warnings"]
    assert headings[:4] == ["Findings", "Forfeits", "Marks", "Standings"]
    assert page.locator("#forfeits [data-label=fault]").all_inner_texts() == ["illegal_move"]
    page.set_viewport_size({"width": 800, "height": 600})
    assert page.eval_on_selector("#standings", "it => it.offsetWidth <= it.parentNode.offsetWidth")
    assert page.locator("#marks td").all_inner_texts()[:4] == ["0", "2", "marked", "feedback"]
    page.locator("#forfeits a").click()
    expect(page.locator("#viewer")).to_contain_text("z9 (that is off the board")


def test_an_sprt_is_shown_between_its_bounds(visit, tmp_path):
    config = {"game": "tic-tac-toe", "games_per_pair": 8, "agents": ["greedy", "random"]}
    llr = arena.run(config | {"sprt": {"elo0": 0, "elo1": 50}}, tmp_path, workers=1).sprt["llr"]
    page = visit(tmp_path)
    bar, mark = (page.locator(part).bounding_box() for part in (".llr", ".llr i"))
    place = (mark["x"] + mark["width"] / 2 - bar["x"]) / bar["width"]
    assert place == pytest.approx(0.5 + llr / math.log(19) / 2, abs=0.01)


def test_a_pairings_tally_is_that_of_the_agent_named_first(visit, tmp_path):
    config = {"game": "tic-tac-toe", "games_per_pair": 4, "agents": ["minimax", "random"]}
    wins, draws = arena.run(config, tmp_path, workers=1).standings.loc[0, ["wins", "draws"]]
    page = visit(tmp_path, "#agent=random&against=minimax")
    expect(page.locator("#verdict")).to_contain_text(f"0–{draws}–{wins}.")
