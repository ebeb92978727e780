import itertools
import json
import math
import os
import random
import re

import pytest

import arena
from arena.cli import output
from arena.core.record import Result
from arena.interchange.results import ReportedGame
from arena.results.file_summary import FileGames
from arena.views import text
from arena.views.html.render import render_page
from arena.views.run import ratings_document


def match(agent, opponent, outcomes, openings=0):
    """A letter of W, D or L for each game, with the seats swapped in turn."""
    for number, outcome in enumerate(outcomes):
        names = (opponent, agent) if number % 2 else (agent, opponent)
        winner = None if outcome == "D" else (number + (outcome == "L")) % 2
        start = f"opening {number // 2 % openings}" if openings else ""
        yield ReportedGame(number, *names, Result.of(winner), start=start, moves=f"line {number}")


def render_rated(summary):
    return text.render(ratings_document(summary))


def rated(*matches):
    return FileGames("games", itertools.chain(*matches)).summarise()


@pytest.mark.parametrize("openings", [0, 2, 5])
@pytest.mark.parametrize("outcomes", ["W" * 10, "W" * 9 + "D", "W" * 19 + "L", "W" * 200])
def test_winning_nearly_all_of_some_different_games_is_being_stronger(outcomes, openings):
    board = rated(match("Bo", "Al", outcomes, openings))
    if (outcomes[-1], openings) != ("L", 2):  # Two openings that differ may be all the difference.
        assert board.findings[0].startswith("Bo is stronger than Al")
        assert board.standings()[0]["elo_low"] > 0 > board.standings()[1]["elo_high"]
    assert board.comparison.verdict("Al", "Bo") == board.comparison.verdict("Bo", "Al")


@pytest.mark.parametrize("outcomes", ["WW", "WWWW", "W" * 7 + "L" * 3, "W" * 58 + "L" * 42])
def test_a_lead_that_luck_could_give_is_not(outcomes):
    assert "cannot tell" in rated(match("Bo", "Al", outcomes)).findings[0]


@pytest.mark.parametrize("openings", [{}, {"openings": {"plies": 2}}])
@pytest.mark.slow
def test_a_run_of_ten_wins_is_being_stronger(openings):
    config = {"game": "connect-four", "agents": ["minimax:depth=5", "random"], "games_per_pair": 10}
    results = arena.run(config | openings, workers=1)
    assert (results.pairings.wins[0], results.pairings.distinct_games[0]) == (10, 10)
    assert "is stronger than random, by at least 140 Elo" in results.findings[0]


@pytest.mark.parametrize("openings", [0, 5])
@pytest.mark.parametrize("pairs", [("AB", "AC", "BC"), ("AB", "BC"), ("AB", "AC", "AD")])
def test_whoever_sweeps_the_field_is_the_strongest(pairs, openings):
    (finding,) = rated(*(match(*pair, "W" * 10, openings) for pair in pairs)).findings
    assert finding.startswith("A is the strongest")


@pytest.mark.parametrize("ring", ["ABC", "ABCDE"])
def test_a_cycle_is_named(ring):
    pairs = itertools.pairwise(ring + ring[0])
    board = rated(*(match(*pair, "WWWWL" * 8) for pair in pairs), match("A", "weak", "W" * 20))
    assert " beats ".join(ring + ring[0]) in board.findings[-1]


def test_a_pairing_that_the_strongest_clearly_lost_is_named():
    rest = [match("ace", name, "WWWWWWWWWL" * 20) for name in "BC"]
    rest += [match("bogey", name, "WL" * 100) for name in "BC"]
    said = rated(match("ace", "bogey", "LLLW" * 10), *rest).findings[0]
    assert said.startswith("ace is the strongest")
    assert "It lost to bogey by more than chance" in said


@pytest.mark.parametrize("openings", [0, 3])
@pytest.mark.parametrize("outcomes", ["LLLLLL", "LLLLLD"])
def test_an_agent_that_was_routed_is_no_rival_for_first_place(openings, outcomes):
    def twice_over(games):
        """Too few games of a pairing differ for that pairing to show anything by itself."""
        return (game._replace(moves=f"line {game.line % 4}") for game in games)

    games = [match("sound", name, "DDDDDD", openings) for name in "ABC"]
    games += [twice_over(match("routed", name, outcomes, openings)) for name in "ABC"]
    (finding,) = rated(*games).findings
    assert ("cannot tell" in finding, "routed" in finding) == (True, False)


@pytest.mark.parametrize("anchor", [None, {"Al": 1000}, {"Bo": 1000}])
def test_one_match_has_one_gap_though_the_first_seat_matters(write, anchor):
    rows = ["Bo,Al,1-0", "Al,Bo,1-0"] * 25 + ["Bo,Al,1-0", "Al,Bo,0-1"] * 25
    found = arena.rate(write("r.csv", "\n".join(["white,black,result", *rows])), anchor=anchor)
    bo, al = found.standings.itertuples()
    assert bo.elo - al.elo == pytest.approx(400 * math.log10(3))
    assert bo.elo_low - al.elo_high == pytest.approx(found.pairings.elo_low[0])
    assert "by 191 Elo" in found.findings[0]


def test_where_pairings_and_ratings_are_both_shown_their_difference_is_explained():
    shown = render_rated(rated(*(match(*pair, "WWWL" * 5) for pair in ("AB", "AC", "BC"))))
    assert "their gaps can differ" in " ".join(shown.split())


def test_a_cycle_that_luck_could_give_is_not():
    narrow = rated(*(match(*pair, "WWWLL" * 2) for pair in ("AB", "BC", "CA")))
    rng, pairs = random.Random(1), itertools.combinations(map(str, range(90)), 2)
    equals = rated(*(match(*pair, rng.choices("WL", k=20)) for pair in pairs))
    assert "cycle" not in " ".join(narrow.findings + equals.findings)


def test_the_order_is_explained_only_where_the_ratings_have_another():
    games = ("ace", "pro", "WWL" * 20), ("pro", "club", "WWWWL" * 8), ("club", "new", "W" * 200)
    shown = " ".join(render_rated(rated(*(match(*each) for each in games))).split())
    assert "in order of score, not of Elo" in shown
    assert "The highest rating is that of ace, in row 2." in shown
    assert "in order of" not in render_rated(rated(match(*games[0])))


@pytest.mark.slow
def test_every_view_of_a_gauntlet_explains_its_order(tmp_path):
    agents = [{"name": f"depth-{depth}", "type": "minimax", "depth": depth} for depth in (2, 6)]
    agents += [{"name": f"weak-{number}", "type": "random"} for number in range(12)]
    config = {"game": "connect-four", "agents": agents, "games_per_pair": 40}
    config |= {"format": "gauntlet", "challengers": ["depth-2"]}
    results = arena.run(config, tmp_path, workers=1)
    assert results.standings.elo.idxmax() > 0
    pages = [(tmp_path / f"report.{kind}").read_text(encoding="utf-8") for kind in ("md", "html")]
    assert all("in order of score, not of Elo" in page for page in (repr(results), *pages))


@pytest.mark.slow
@pytest.mark.parametrize(("model", "games"), [({}, 4), ({"model": "normalized"}, 2000)])
def test_the_sprt_names_its_scale(model, games):
    config = {"game": "tic-tac-toe", "agents": ["greedy", "random"], "games_per_pair": games}
    said = arena.run(config | {"sprt": {"elo0": 0, "elo1": 50, **model}}, workers=1).findings[-1]
    assert ("50 normalized Elo" if model else "50 Elo") in said


def test_streamed_json_is_the_same_text(capfd, monkeypatch):
    monkeypatch.setattr(output, "ROWS_AT_A_TIME", 4)
    board = rated(match("},\n      {", "Zoë", "WDL"), match("Zoë", "C", "WW"), match("C", "D", "L"))
    output.print_streamed_json(board.to_json(iter))
    expected = json.dumps(board.to_json(), indent=2) + "\n"
    assert capfd.readouterr().out == expected.replace("\n", os.linesep)


def test_agents_with_the_same_results_are_tied_and_share_a_place():
    draws = (match(*pair, "D" * 8) for pair in itertools.combinations("ABC", 2))
    board = rated(*draws, *(match(name, "D", "WWWDDDDD") for name in "ABC"))
    assert board.findings[0].startswith("A, B and C are tied for the highest rating")
    page = render_page(ratings_document(board))
    assert re.findall(r'class="place right">(\d+)', page) == ["1", "1", "1", "4"]
