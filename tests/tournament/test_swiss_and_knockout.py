"""Swiss and knockout. The properties are tried on made-up results, and the rest on real runs."""

import os
import random
import signal
from collections import Counter
from fractions import Fraction
from itertools import pairwise

import pytest

import arena
from arena.config.tournaments import read_config
from arena.core.record import GameRecord
from arena.results.summary_builder import SummaryBuilder
from arena.tournament.formats import format_of
from arena.tournament.schedule import Schedule
from tests.helpers import (
    command,
    json_of,
    repeatable,
    start,
    stopped_in_round_two,
    stored_games,
    wait_until,
)

COMMON_SIZES = 2, 3, 4, 5, 6, 7, 8, 9, 13, 16, 17, 24
SIZES = [
    pytest.param(size, marks=[] if size in COMMON_SIZES else [pytest.mark.exhaustive])
    for size in range(2, 41)
]


def field(size, **keys):
    agents = [{"name": f"a{number:02}", "type": "random"} for number in range(size)]
    return {"game": "tic-tac-toe", "games_per_pair": 2, "agents": agents, **keys}


def made_up(config, result):
    """The summary, and each game as (round, first, second, the first's points)."""
    format, builder, games = format_of(Schedule(read_config(config, {}), {})), SummaryBuilder(), []
    for pairings in format.rounds():
        for pairing in pairings:
            rows, numbers = [], format.plan.numbers(pairing)
            for number in numbers:
                names = pairing.names[:: -1 if number % 2 else 1]
                games.append((pairing.round, *names, Fraction(halves := result(*names), 2)))
                ending = ("second", "draw", "first")[halves], "rules", "", "", str(len(games))
                rows.append(("", *GameRecord(*ending, 0, 1, 0, 0, 0, 0, 1, 1)))
            builder.add(format.observe(pairing.block(numbers.start, rows)))
    return builder.summarise(format.plan, 0, {}), games


def by_luck(seed):
    rng = random.Random(seed)
    return lambda first, second: rng.choice([0, 1, 2])


def lower_number_wins(first, second):
    return 2 * (first < second)


def check_swiss(size, rounds):
    summary, games = made_up(field(size, format="swiss", rounds=rounds), by_luck(size))
    names, points, opponents, byes = {*summary.tallies}, Counter(), {}, []
    assert len(names) == size
    assert {*Counter(frozenset(game[1:3]) for game in games).values()} == {2}
    for number in range(1, rounds + 1):
        seated = Counter(name for game in games if game[0] == number for name in game[1:3])
        assert (len(seated), {*seated.values()}) == (size - size % 2, {2})
        for name in names - {*seated}:
            if 2 * rounds <= size:
                assert points[name] == min(points[each] for each in names - {*byes})
            byes.append(name)
            points[name] += 1
            opponents.setdefault(name, []).append(name)  # FIDE's dummy ends on the same points.
        for _, first, second, won in (game for game in games if game[0] == number):
            points[first] += won / 2
            points[second] += (1 - won) / 2
            opponents.setdefault(first, []).append(second)
    assert len(byes) == len({*byes})
    table = [(row["match_points"], row["buchholz"]) for row in summary.standings()]
    buchholz = {name: sum(points[each] for each in opponents.get(name, [])) for name in names}
    assert table == [(points[name], buchholz[name]) for name in summary.tallies]
    assert table == sorted(table, reverse=True)
    assert summary.to_json()["winner"] == summary.standings()[0]["agent"]


@pytest.mark.parametrize("size", SIZES)
def test_a_swiss_of_any_size(size):
    check_swiss(size, (size - 1).bit_length())


@pytest.mark.parametrize("size", SIZES)
def test_a_swiss_never_sticks_even_if_everyone_must_meet(size):
    check_swiss(size, size - 1 + size % 2)


@pytest.mark.slow
def test_a_bye_counts_in_buchholz_as_an_opponent_on_the_same_points():
    results = arena.run(field(7, format="swiss", rounds=3), seed=4, workers=1)
    table = results.standings.set_index("agent")
    assert (table.games == 4).sum() == 3
    for name, row in table.iterrows():
        met = results.games.second[results.games["first"] == name]
        dummy = row.match_points if row.games == 4 else 0
        assert row.buchholz == table.match_points[met].sum() + dummy


@pytest.mark.parametrize("result", [lower_number_wins, lambda *_: 1])
def test_a_bye_alone_wins_nothing(result):
    summary, _ = made_up(field(5, format="swiss", rounds=1), result)
    assert [row["games"] for row in summary.standings()] == [2, 2, 2, 2, 0]
    assert summary.to_json()["winner"] == summary.standings()[0]["agent"]
    assert summary.standings()[-1]["agent"] not in summary.findings[0]


def test_equal_scores_meet():
    summary, _ = made_up(field(16, format="swiss", rounds=4), lower_number_wins)
    points = Counter(row["match_points"] for row in summary.standings())
    assert points == {4: 1, 3: 4, 2: 6, 1: 4, 0: 1}


def test_the_order_of_the_agents_changes_no_round_of_a_swiss():
    config = field(9, format="swiss")
    _, games = made_up(config, lower_number_wins)
    assert made_up(config | {"agents": config["agents"][::-1]}, lower_number_wins)[1] == games
    assert made_up(config | {"seed": 1}, lower_number_wins)[1] != games


@pytest.mark.parametrize("size", SIZES)
def test_a_knockout_of_any_size(size):
    summary, games = made_up(field(size, format="knockout"), by_luck(size))
    left, rounds = {*summary.tallies}, (size - 1).bit_length()
    for number in range(1, rounds + 1):
        leads, played = Counter(), [game for game in games if game[0] == number]
        for _, first, second, won in played:
            assert {first, second} <= left
            leads[min(first, second), max(first, second)] += (2 * won - 1) * (-1) ** (
                first > second
            )
        resting = left - {name for pair in leads for name in pair}
        assert resting == {*sorted(left)[: (2**rounds - size) * (number == 1)]}
        left -= {pair[lead >= 0] for pair, lead in leads.items()}
    assert left == {summary.to_json()["winner"]} == {summary.standings()[0]["agent"]}


@pytest.mark.parametrize("size", SIZES)
def test_if_the_seeding_is_right_the_top_seeds_go_furthest(size):
    summary, games = made_up(field(size, format="knockout"), lower_number_wins)
    last = {name: number for number, *names, _ in games for name in names}
    rounds = (size - 1).bit_length()
    for seed, name in enumerate(sorted(summary.tallies)):
        assert last[name] == min(rounds, rounds + 1 - seed.bit_length())


def test_a_knockout_seeds_the_files_of_a_wildcard_in_natural_order(tmp_path, write):
    for name in ("team10", "team2", "Team9"):
        write(f"class/{name}.py", "def choose(position, context): ...")
    agents = ["random", str(tmp_path / "class/*.py"), "greedy"]
    summary, _ = made_up(field(0, format="knockout", agents=agents), lambda *_: 1)
    assert summary.plan.bracket[:3] == (
        ("random", None, "team10", "greedy", "team2", None, "Team9", None),
        ("random", "team10", "team2", "Team9"),
        ("random", "team2"),
    )


def test_a_tie_plays_on_to_the_limit_and_then_the_higher_seed_wins():
    summary, games = made_up(field(2, format="knockout"), lambda *_: 1)
    assert len(games) == 2 + 20
    assert summary.findings[0] == (
        "a00 won the knockout: 11–11 against a01 in the final "
        "(after 20 extra games, as the higher seed)."
    )


@pytest.mark.slow
@pytest.mark.parametrize("format", ["swiss", "knockout"])
def test_among_equals_the_winner_is_seldom_called_the_strongest(format):
    config, claims, covered = field(8, format=format, games_per_pair=6), 0, []
    for seed in range(100):
        summary, _ = made_up(config, by_luck(seed))
        claims += any("is the strongest" in each for each in summary.findings)
        covered += (row["elo_low"] <= 0 <= row["elo_high"] for row in summary.standings())
    assert claims <= 5
    assert sum(covered) >= 0.92 * len(covered)


@pytest.mark.parametrize(
    ("keys", "remedy"),
    [
        ({"format": "swiss", "rounds": 4}, "Use 3 or fewer"),
        ({"rounds": 2}, '"format: swiss"'),
        ({"format": "swiss", "sprt": {"elo0": 0, "elo1": 5}}, 'Remove "sprt"'),
        ({"format": "knockout", "sprt": {"elo0": 0, "elo1": 5}}, 'Remove "sprt"'),
    ],
)
def test_bad_input_has_its_remedy(keys, remedy):
    with pytest.raises(arena.InputError, match=remedy):
        arena.run(field(4, **keys))


@pytest.mark.parametrize("format", ["swiss", "knockout"])
@pytest.mark.parametrize("wish", [{"min_score": 0.4}, {"max_losses": 3}, {"max_forfeits": 0}])
def test_no_mark_hangs_on_the_luck_of_the_draw(format, wish):
    def read(size, wish, **keys):
        expect = [{"agent": "a*", "points": 5, **wish}]
        return read_config(field(size, format=format, expect=expect, **keys), {}).expectations

    with pytest.raises(arena.InputError, match=r"luck of the draw.*gauntlet"):
        read(4, wish)
    assert len(read(4, {"never_loses": True})) == 4
    if format == "swiss":  # With this many rounds, each agent meets all the others.
        assert len(read(4, wish, rounds=3)) == 4


@pytest.mark.parametrize("format", ["swiss", "knockout"])
def test_no_verdict_hangs_on_whether_two_agents_meet(format):
    def read(size, against, **keys):
        expect = [{"agent": "a00", "against": against, "min_score": 0.5}]
        return read_config(field(size, format=format, expect=expect, **keys), {}).expectations

    with pytest.raises(arena.InputError, match=r'"a00" may never meet "a01".*gauntlet'):
        read(4, "a01")
    assert read(4, "a*")[0].opponents == ("a01", "a02", "a03")
    assert read(2, "a01")[0].opponents == ("a01",)
    if format == "swiss":
        assert read(5, "a01", rounds=5)[0].opponents == ("a01",)


@pytest.mark.slow
@pytest.mark.parametrize("format", ["swiss", "knockout"])
def test_a_run_that_stops_in_its_second_round_resumes(tmp_path, write, format):
    write("class/broken.py", "def choose(:")
    config = field(4, format=format, games_per_pair=10)
    config["agents"].append(str(tmp_path / "class/*.py"))
    config["expect"] = [{"agent": "a00", "max_forfeits": 0}]
    whole, out = arena.run(config, workers=2), tmp_path / "out"
    assert whole.passed
    assert whole.standings.agent.iloc[-1] == "broken" or format == "swiss"
    assert all(a <= b for a, b in pairwise(whole.games["round"]))
    assert {*whole.games["round"]} == {1, 2, 3}

    with stopped_in_round_two():
        arena.run(config, out, workers=1)
    assert json_of("report", out, code=1)["winner"] is None
    resumed = arena.run(config, out, workers=1)
    assert 0 < resumed.played_now < len(whole.games)
    assert (repeatable(resumed), resumed.winner) == (repeatable(whole), whole.winner)
    assert arena.run(config, out, workers=1).played_now == 0
    assert f"{whole.winner} won the" in command("report", out).stdout


@pytest.mark.exhaustive
@pytest.mark.parametrize("format", ["swiss", "knockout"])
def test_a_class_with_a_broken_submission_resumes_after_a_kill(tmp_path, write, format):
    for name in "abcd":
        write(
            f"class/{name}.py",
            """
            import os, time

            def choose(position, context):
                time.sleep(0.02 * ("SLOW" in os.environ))
                return context.rng.choice(position.legal_moves())
            """,
        )
    write("class/e.py", "def choose(:")
    config = write(
        "run.yaml",
        f"{{game: tic-tac-toe, format: {format}, games_per_pair: 10, agents: [class/*.py], "
        "expect: [{agent: a, max_forfeits: 0}]}",
    )
    whole, out = arena.run(config, workers=2), tmp_path / "out"
    assert whole.passed
    assert whole.standings.agent.iloc[-1] == "e" or format == "swiss"
    assert all(a <= b for a, b in pairwise(whole.games["round"]))
    assert {*whole.games["round"]} == {1, 2, 3}
    slowly = {**os.environ, "SLOW": "1"}
    with start("run", config, "--out", out, "--workers", 1, env=slowly) as running:
        wait_until(lambda: stored_games(out) > (whole.games["round"] == 1).sum())
        running.send_signal(signal.SIGKILL)
    assert json_of("report", out, code=1)["winner"] is None
    resumed = arena.run(config, out, workers=1)
    assert 0 < resumed.played_now < len(whole.games)
    assert (repeatable(resumed), resumed.winner) == (repeatable(whole), whole.winner)
    assert json_of("run", config, "--out", out)["played_now"] == 0
    assert f"{whole.winner} won the" in command("report", out).stdout
