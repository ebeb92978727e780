"""A served run: its standings, its games and their replays."""

import re
import shutil

import pytest
from playwright.sync_api import expect

import arena
from tests import naive
from tests.helpers import ROOT, command, start, wait_until
from tests.web.conftest import Server

pytestmark = pytest.mark.slow

ATTACK = "<img src=x onerror=alert(1)>"


@pytest.fixture(scope="module")
def run(tmp_path_factory):
    folder = tmp_path_factory.mktemp("served")
    (folder / "corner.py").write_text("def choose(position, context): return 'a1'")
    (folder / "run.yaml").write_text(
        "game: tic-tac-toe\ngames_per_pair: 10\n"
        f"agents: [minimax, {{type: random, name: '{ATTACK}'}}, greedy, corner.py]"
    )
    games = arena.run(folder / "run.yaml", folder / "out", workers=1).games
    with Server(folder / "out") as server:
        yield server, games


def listed(server, **query):
    pages = (server.get("/games", page=page, **query).text for page in (1, 2))
    found = (each for text in pages for each in re.findall(r'href="/games/(\w+)"', text))
    return list(dict.fromkeys(found))


def with_agent(games, agent):
    return games[(games["first"] == agent) | (games["second"] == agent)]


def test_the_filters_agree_with_the_table_of_games(run):
    server, games = run
    theirs = with_agent(games, ATTACK)
    lost = theirs[
        theirs.result == (theirs["first"] == ATTACK).map({True: "second", False: "first"})
    ]
    assert 0 < len(lost) < len(theirs)
    assert listed(server) == list(games.game_id)
    assert listed(server, agent=ATTACK, result="loss") == list(lost.game_id)
    assert listed(server, opponent=ATTACK, result="win") == list(lost.game_id)
    assert listed(server, agent=ATTACK, opponent=ATTACK) == []
    assert listed(server, agent=ATTACK, opponent="greedy") == list(
        with_agent(theirs, "greedy").game_id
    )
    assert listed(server, result="draw") == list(games[games.result == "draw"].game_id)
    forfeits = games[games.termination == "illegal_move"]
    assert listed(server, termination="illegal_move") == list(forfeits.game_id)
    assert "Did you mean &#34;greedy&#34;?" in server.get("/games", agent="gredy").text


def test_a_game_opens_by_the_start_of_its_id(run):
    server, games = run
    assert "No game of this run has an id" in server.get("/games", id="..").text
    assert games.game_id[7] in server.get(f"/games/{games.game_id[7][:8].upper()}").text
    assert "Give more of it" in server.get(f"/games/{games.game_id.str[0].mode()[0]}").text
    assert server.get("/games/nonsense").status == 404


def test_an_agent_of_the_config_can_be_played(run):
    assert run[0].post("/api/think", agent="corner").json["move"] == "a1"


def blunders(game):
    """By ply, the agent that blundered there."""
    board, found = naive.EMPTY, {}
    for ply, move in enumerate(game.moves.split(), 1):
        signs = {each: (s > 0) - (s < 0) for each, s in naive.move_scores(board, 9).items()}
        if signs[move] < max(signs.values()):
            found[ply] = (game.first, game.second)[board.player]
        board = board.play(move)
    return found


def blunderers(game):
    return list(blunders(game).values())


def test_judging_keeps_the_filters_and_leads_to_an_agents_own_blunders(run, visit):
    server, games = run
    page = visit(server, "/games")
    expect(page.get_by_label("Blunder")).to_be_disabled()
    page.get_by_label("Agent").select_option(ATTACK)
    page.get_by_role("button", name="Judge every move").click()
    page.get_by_label("Blunder").select_option("yes")
    page.get_by_role("button", name="Filter").click()
    theirs = [each for each in games.itertuples() if ATTACK in blunderers(each)]
    expect(page.locator(".games a")).to_have_text([each.game_id for each in theirs])
    counts = [str(blunderers(each).count(ATTACK)) for each in theirs]
    assert counts != [str(len(blunders(each))) for each in theirs]
    expect(page.locator("[data-unit=blunders]")).to_have_text(counts)
    clean = [each.game_id for each in games.itertuples() if not blunderers(each)]
    assert listed(server, blunder="no") == clean

    by_result = {(each.result, each.first == ATTACK): each for each in theirs}
    assert len(by_result) > 2
    for game in by_result.values():
        page.get_by_role("link", name=game.game_id).click()
        last = max(ply for ply, agent in blunders(game).items() if agent == ATTACK)
        expect(page.locator(".ply")).to_have_text(f"{last} of {game.plies}")
        expect(page.locator(".explanation")).to_contain_text(
            f"{ATTACK} played {game.moves.split()[last - 1]} at ply {last}"
        )
        page.go_back()


IS_CLIPPED = """box => {
  const whole = box.cloneNode(true);
  whole.style = "position: absolute; width: auto; max-width: none";
  box.after(whole);
  const needed = whole.offsetWidth;
  whole.remove();
  return box.offsetWidth < needed;
}"""


def test_the_filter_boxes_show_whole_values_and_offer_only_results_that_differ(run, visit):
    server, games = run
    page = visit(server, "/games", result="loss")
    result = page.get_by_label("Result")
    expect(page.locator(".games a")).to_have_text([*games[games.result != "draw"].game_id][:50])
    expect(result).to_have_value("decisive")
    expect(result.locator("option:disabled")).to_have_text(["won", "lost"])
    page.get_by_label("Agent").select_option("greedy")
    result.select_option("loss")
    page.get_by_label("Agent").select_option("")
    expect(result).to_have_value("decisive")
    for width in (390, 1280):
        page.set_viewport_size({"width": width, "height": 800})
        assert [box.evaluate(IS_CLIPPED) for box in page.locator("select").all()] == [False] * 5


def test_a_replay_shows_its_id_and_copies_a_link_to_the_move(run, visit):
    server, games = run
    game_id = games.game_id[0]
    page = visit(server, f"/games/{game_id[:8]}", ply=1)
    page.context.grant_permissions(["clipboard-read", "clipboard-write"])
    expect(page.locator("#game-id")).to_have_text(game_id)
    expect(page.locator(".moves")).to_contain_text("true value")
    page.keyboard.press("ArrowRight")
    page.get_by_role("button", name="Copy the link").click()
    expect(page.locator("#copied")).to_have_text("Copied.")
    copied = page.evaluate("navigator.clipboard.readText()")
    assert copied == f"{server.address}/games/{game_id}?ply=2"


def test_from_the_standings_to_a_replay_to_a_board(run, visit):
    server, games = run
    page = visit(server, "/")
    expect(page.locator("main")).to_contain_text(ATTACK)
    page.locator(".cross a").first.click()
    expect(page.locator("h1")).to_have_text("10 games")
    game = next(each for each in games.itertuples() if ATTACK in blunderers(each))
    page.get_by_label("Game id").fill(game.game_id)
    page.keyboard.press("Enter")
    expect(page.locator("#replay .moves")).to_contain_text("blunder")
    page.keyboard.press("End")
    expect(page.locator(".chips a:visible")).to_have_text(["Analyse"])
    page.keyboard.press("Home")
    page.keyboard.press("ArrowRight")
    expect(page).to_have_url(f"{server.address}/games/{game.game_id}?ply=1")
    page.reload()
    page.locator("#play").click()
    expect(page.locator("#status")).to_have_text("Your move, as O.")
    expect(page.locator("#moves li")).to_have_text(game.moves.split()[:1])


def test_the_page_follows_a_run_as_it_goes_on(tmp_path, write, visit):
    write(
        "waits.py",
        """
        import pathlib, time

        def choose(position, context):
            while not pathlib.Path("go").exists():
                time.sleep(0.05)
            return context.rng.choice(position.legal_moves())
        """,
    )
    config = write(
        "run.yaml",
        "{game: tic-tac-toe, agents: [minimax, waits.py], sprt: {elo0: 0, elo1: 50}, "
        "limits: {watchdog: 600}}",
    )
    with start("run", config, "--out", tmp_path / "out", "--workers", 1) as running:
        try:
            wait_until(lambda: command("report", tmp_path / "out").returncode != 2)
            with Server(tmp_path / "out") as server:
                page = visit(server, "/")
                expect(page.locator("h1")).to_contain_text(" 0 games")
                (tmp_path / "go").touch()
                expect(page.locator("main")).to_contain_text("The SPRT accepted H1")
        finally:
            (tmp_path / "go").touch()
        assert running.wait() == 0


def test_a_refresh_keeps_what_the_reader_did(tmp_path, visit):
    def play(rounds):
        agents = [{"type": "random", "name": f"agent-{n}"} for n in range(12)]
        config = {"game": "tic-tac-toe", "agents": agents, "format": "swiss", "rounds": rounds}
        arena.run(config | {"games_per_pair": 2}, tmp_path, workers=1)

    def what_the_reader_did():
        return page.evaluate("""() => ({
            open: [...document.querySelectorAll("#rounds details")].slice(0, 2).map((d) => d.open),
            search: [search.value, search.selectionStart, search.selectionEnd],
            focus: document.activeElement.id,
            scroll: crosstable.scrollLeft,
            order: [...standings.querySelectorAll("tbody th")].map((each) => each.textContent),
        })""")

    play(2)
    with Server(tmp_path) as server:
        page = visit(server, "/")
        page.locator("#rounds summary").first.click()
        page.locator("#standings").get_by_role("button", name="agent").click()
        page.evaluate("crosstable.scrollLeft = 10")
        page.locator("#search").focus()
        page.evaluate("search.value = '    '; search.setSelectionRange(1, 3)")
        before = what_the_reader_did()
        assert (before["open"], before["scroll"]) == ([False, True], 10)
        play(3)
        expect(page.locator("#rounds details")).to_have_count(3)
        expect(page.locator("h1")).to_contain_text("36 games")
        assert what_the_reader_did() == before

        page.locator("#search").fill("agent-11")
        play(4)
        expect(page.locator("h1")).to_contain_text("48 games")
        expect(page.locator("#standings tbody th:visible")).to_have_text(["agent-11"])
        page.locator("#search").fill("")
        page.locator("#standings").get_by_role("button", name="#").click()
        patched = page.text_content("#sections")
        fresh = visit(server, "/").text_content("#sections")
        assert "".join(patched.split()) == "".join(fresh.split())


def test_a_run_of_format_1_is_served_and_left_as_it_was(tmp_path, visit):
    stored = ROOT / "tests/store/formats/1/arena.db"
    shutil.copy(stored, tmp_path)
    with Server(tmp_path) as server:
        assert len(listed(server)) == len(arena.load(tmp_path).games)
        page = visit(server, f"/games/{listed(server)[0]}")
        expect(page.locator("#replay .moves")).to_contain_text(re.compile("win|draw"))
        assert server.post("/api/think", agent="Zoë-3").status == 200
        assert "does not say where" in server.post("/api/think", agent="broken").json["error"]
    assert (tmp_path / "arena.db").read_bytes() == stored.read_bytes()


def test_the_server_follows_an_edited_config(tmp_path, write):
    def run(text):
        arena.run(write("run.yaml", f"{{games_per_pair: 2, {text}}}"), tmp_path / "out", workers=1)

    run("game: tic-tac-toe, agents: [random, greedy]")
    with Server(tmp_path / "out") as server:
        run("game: 'tree:leaves=[7,8]', agents: [greedy, {type: random, name: newcomer}]")
        wait_until(lambda: "newcomer" in server.get("/").text)
        assert "a payoff of" in server.get(f"/games/{listed(server)[0]}").text
        assert server.post("/api/think", agent="newcomer").json["move"] in ("1", "2")


def blunder_cells(server):
    """By game, what is shown under Blunders and under Moves not judged."""
    cells = re.findall(r'data-unit="(?:blunders|not judged)">(.*?)<', server.get("/games").text)
    return dict(zip(listed(server), zip(cells[::2], cells[1::2], strict=True), strict=True))


def test_games_added_since_the_judging_are_shown_as_not_judged(tmp_path):
    def play(games):
        return arena.match("tic-tac-toe", "random", "greedy", games=games, out=tmp_path, workers=1)

    old = play(6).games
    arena.explain(tmp_path, all_moves=True)
    new = play(10).games[6:]
    with Server(tmp_path) as server:
        cells = blunder_cells(server)
        assert [cells[each] for each in new.game_id] == [("–", str(each)) for each in new.plies]
        assert {cells[each][1] for each in old.game_id} == {"0"}
        assert listed(server, blunder="unjudged") == list(new.game_id)
        assert listed(server, blunder="no") == [
            each.game_id for each in old.itertuples() if not blunderers(each)
        ]
        assert "4 games are not judged" in server.get("/games", blunder="yes").text


def test_a_game_with_moves_out_of_reach_is_not_shown_as_free_of_blunders(tmp_path):
    config = {"game": "connect-four", "agents": ["random", "greedy"], "games_per_pair": 2}
    arena.run(config | {"move_limit": 14, "openings": ["11"]}, tmp_path, workers=1)
    found = arena.explain(tmp_path, all_moves=True, max_nodes=1)
    with Server(tmp_path) as server:
        cells = blunder_cells(server).values()
        assert sum(int(unjudged) for _, unjudged in cells) == found.unjudged > 0
        assert ("–" in dict(cells), listed(server, blunder="no")) == (True, [])


def test_a_game_that_was_played_again_loses_its_judgement(tmp_path, write):
    """The agent's move comes from the environment, so its games keep their ids."""
    source = "import os\ndef choose(p, c): return p.legal_moves()[int(os.environ['ARENA_PICK'])]"
    config = write("run.yaml", "{game: tic-tac-toe, agents: [a.py, greedy], games_per_pair: 2}")
    write("a.py", source)
    command("run", config, "--out", tmp_path / "out", "--workers", 1, env={"ARENA_PICK": "0"})
    arena.explain(tmp_path / "out", all_moves=True)
    command("run", config, "--out", tmp_path / "out", "--replay", "a", env={"ARENA_PICK": "-1"})
    with Server(tmp_path / "out") as server:
        assert [blunders for blunders, _ in blunder_cells(server).values()] == ["–", "–"]


def test_serving_runs_a_users_code_only_when_asked_and_unchanged(tmp_path, write):
    telling = "\nopen(__file__ + '.ran', 'w').close()\n"
    rules = (ROOT / "agents/nim.py").read_text() + telling
    agent = f"def choose(position, context): return position.legal_moves()[0]{telling}"
    write("nim.py", rules)
    write("a.py", agent)
    config = write("run.yaml", "{game: 'nim.py:Nim', agents: [random, a.py], games_per_pair: 2}")
    assert command("run", config, "--out", tmp_path / "out").returncode == 0

    def have_run():
        marks = sorted(tmp_path.glob("*.ran"))
        for mark in marks:
            mark.unlink()
        return [mark.stem for mark in marks]

    assert have_run() == ["a.py", "nim.py"]
    with Server(tmp_path / "out") as server:
        assert [server.get(path).status for path in ("/", "/games", "/search")] == [200] * 3
        replay = f"/games/{listed(server)[0]}"
        write("nim.py", rules + "# Edited.")
        assert ("have changed" in server.get(replay).text, have_run()) == (True, [])
        write("nim.py", rules)
        assert (server.get(replay).status, have_run()) == (200, ["nim.py"])
        write("a.py", agent + "# Edited.")
        assert "have changed" in server.post("/api/think", agent="a").json["error"]
        assert have_run() == []


def test_judging_says_so_if_it_could_keep_nothing(tmp_path):
    shutil.copy(ROOT / "tests/store/formats/1/arena.db", tmp_path)
    (tmp_path / "explain").touch()  # Unlike a folder's mode, this stops root too.
    with Server(tmp_path) as server:
        assert "explain cannot be written" in server.post("/api/judge").json["error"]
