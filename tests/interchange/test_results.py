import pandas as pd
import pytest

import arena
from arena.api.rate import rate_file
from tests.helpers import command, json_of

ROWS = ["Zoë,007,first", "007,Zoë,draw", "007,NA,second", "NA,Zoë,second"]
PLAIN = "\n".join(["first,second,result", *ROWS])
PGN = r"""[Event "?"]
[White "O\"Neil, A"]
[Black "B"]
[Result "1-0"]

1. e4 {a comment
[%clk 0:01:00] 0-1} e5 (1... c5 (1... e6)) 2. Nf3! $1 1-0

[White "O\"Neil, A"] [Black "B"]
1.e4 e5 2.Nf3 1/2-1/2
[White "B"]
[Black "C"]
[Result "*"]

1. d4 *
"""


@pytest.fixture
def rated(tmp_path):
    def rated(text, encoding="utf-8"):
        (tmp_path / "games.txt").write_bytes(text.encode(encoding))
        return rate_file(tmp_path / "games.txt").to_json()

    return rated


@pytest.mark.slow
def test_the_output_says_who_is_stronger(write):
    rows = ["A,B,1-0"] * 30 + ["A,B,1/2-1/2"] * 6 + ["B,A,1-0"] * 84
    done = command("rate", write("games.csv", "\n".join(["first,second,result", *rows])))
    assert "B is stronger than A, by 168 Elo" in done.stdout


def assert_same_tables(run, rated):
    for table, names in (("standings", ["agent"]), ("pairings", ["agent", "opponent"])):
        ours, theirs = (getattr(each, table).set_index(names).sort_index() for each in (run, rated))
        pd.testing.assert_frame_equal(ours[theirs.columns], theirs, atol=1e-5)


FIXED = [f"minimax:depth={depth},tie_break=first" for depth in (1, 2)]
ODD_NAMES = [{"name": name, "type": "random"} for name in ("=1+1", "a, b", "NA")]


@pytest.mark.slow
@pytest.mark.parametrize(
    "keys",
    [
        {"agents": FIXED, "games_per_pair": 400, "openings": ["a1", "b1", "b2"]},
        {"agents": FIXED, "games_per_pair": 6, "openings": [".../.../...", "X../.../..."]},
        {"agents": FIXED},
        {"agents": [FIXED[0], "minimax"], "games_per_pair": 200},
        {"agents": ODD_NAMES},
        {"agents": ODD_NAMES, "games_per_pair": 8, "openings": {"plies": 2}, "format": "swiss"},
        {"agents": FIXED, "games_per_pair": 2, "openings": {"plies": 1}, "format": "knockout"},
    ],
)
def test_a_runs_own_file_gives_its_tables_again(tmp_path, keys):
    run = arena.run({"game": "tic-tac-toe", **keys}, tmp_path, workers=1)
    assert_same_tables(run, arena.rate(tmp_path / "games.csv"))


@pytest.mark.slow
def test_rate_and_report_print_the_same_fields(tmp_path):
    arena.run({"game": "tic-tac-toe", "agents": ODD_NAMES}, tmp_path, workers=1)
    stored, found = json_of("report", tmp_path), json_of("rate", tmp_path / "games.csv")
    assert list(found) == list(stored)
    assert all(list(found[key][0]) == list(stored[key][0]) for key in ("standings", "pairings"))


def table_with(column, cell):
    """Six games over and over, of which A wins four. `cell` is given which of the six it is."""
    games = ["A,B,1-0", "B,A,0-1", "A,B,1-0", "B,A,0-1", "A,B,0-1", "B,A,1-0"]
    rows = [f"{game},{cell(number)}" for number, game in enumerate(games)]
    return "\n".join([f"white,black,result,{column}", *rows * 60])


@pytest.mark.parametrize(
    ("column", "cell"),
    [
        ("Moves", lambda number: f"e4 e5 a{number}"),
        ("moves", lambda number: f"444455{number}"),
        ("opening", lambda number: f"line {number // 2}"),
        ("FEN", lambda number: f"k{number // 2}/8 w"),
    ],
)
def test_a_tables_moves_or_openings_show_its_repeats(rated, column, cell):
    assert "cannot tell" in rated(table_with(column, cell))["findings"][0]


@pytest.mark.parametrize(
    ("column", "cell"),
    [
        ("moves", lambda number: 40 + number),
        ("moves", lambda number: "n/a"),
        ("start", lambda number: f"2024-05-0{number // 2 + 1}"),
    ],
)
def test_a_count_of_moves_or_a_starting_time_shows_no_repeats(rated, column, cell):
    assert rated(table_with(column, cell)) == rated(table_with("note", cell))


def test_games_that_have_been_sorted_are_not_taken_for_pairs(rated):
    games = [
        f"{seats},{result}" for result in ("1-0", "0-1") for seats in ["A,B"] * 20 + ["B,A"] * 20
    ]
    rows = [f"{game},line {number}" for number, game in enumerate(games)]
    with_moves = rated("\n".join(["white,black,result,moves", *rows]))
    assert with_moves["pairings"] == rated("\n".join(["white,black,result", *games]))["pairings"]


@pytest.mark.parametrize(
    ("text", "encoding"),
    [
        (PLAIN.replace(",", ";").replace("\n", "\r\n"), "cp1252"),
        (PLAIN.replace(",", "\t"), "utf-16"),
        (f"sep=,\nClub night,,\n,,\n{PLAIN}\n,,\n\n", "utf-8-sig"),
        (PLAIN.replace("first,second,result", "White , Black , RESULT"), "utf-8"),
        (PLAIN.replace(",first", ",'1–0").replace("draw", "½ - ½"), "utf-8"),
        (PLAIN.replace("draw", "draw\nfirst,second,result"), "utf-8"),
    ],
)
def test_a_table_reads_the_same_however_it_was_saved(rated, text, encoding):
    expected = rated(PLAIN)
    assert [row["agent"] for row in expected["standings"]] == ["Zoë", "NA", "007"]
    assert rated(text, encoding) == expected


def test_pgn_is_read_without_its_comments_and_unfinished_games(rated):
    found = rated(PGN)
    assert list(found["pairings"][0].values())[:8] == ['O"Neil, A', "B", 2, 1, 1, 0, 0.75, 1]
    assert found["warnings"] == ["Left out 1 unfinished game: B against C (line 11)."]


def test_the_same_games_over_and_over_give_no_interval(rated):
    game = '[White "{}"]\n[Black "{}"]\n\n1. e4 {}\n\n'.format
    found = rated((game("A", "B", "e5 1-0") + game("B", "A", "c5 1/2-1/2")) * 50)
    assert {row["elo_low"] for row in found["standings"] + found["pairings"]} == {None}
    assert "2 distinct games" in found["warnings"][0]


def test_starting_positions_in_pgn_are_the_samples(rated):
    game = '[White "A"]\n[Black "B"]\n[FEN "{}"]\n\n1. e4 {}\n\n'.format
    once = game("x", "1-0") + game("y", "1-0") + game("z", "0-1")
    assert rated(once * 50)["pairings"][0]["elo_low"] == rated(once)["pairings"][0]["elo_low"]


@pytest.mark.slow
@pytest.mark.parametrize(
    "openings", [None, ["f3 e5 g4", "e4 e5 Bc4 Nc6 Qh5 Nf6", "e4 e5", "d4 d5"]]
)
def test_a_runs_own_pgn_gives_its_tables_again(tmp_path, interpreted, openings):
    config = {"game": "chess", "games_per_pair": 40, "move_limit": 10, "openings": openings}
    run = arena.run({**config, "agents": ["greedy", "random"]}, tmp_path, workers=1)
    assert_same_tables(run, arena.rate(tmp_path / "games.pgn"))


FORFEIT = '[White "{}"]\n[Black "{}"]\n[Termination "time forfeit"]\n\n1. {}\n\n'.format


@pytest.mark.slow
def test_wins_by_forfeit_are_called_so_even_where_the_games_differ(write):
    games = "".join(FORFEIT("A", "B", f"{file}3 1-0") for file in "abcdefgh")
    shown = command("rate", write("games.pgn", games)).stdout
    assert "A won every game against B, all by forfeit." in shown


@pytest.mark.slow
def test_a_circle_of_forfeits_has_no_strongest(write):
    pairs = (FORFEIT(a, b, "e4 1-0") + FORFEIT(b, a, "e4 0-1") for a, b in ("AB", "BC", "CA"))
    shown = command("rate", write("games.pgn", "".join(pairs) * 10)).stdout
    assert "A, B and C are tied for the highest rating, and the games cannot tell them" in shown


def test_an_unknown_player_links_nobody(rated):
    found = rated(f"{PLAIN}\nZoë,?,draw\n?,X,first")
    assert found["standings"] == rated(PLAIN)["standings"]
    assert "Left out 2 games with an unknown player" in found["warnings"][0]


def test_names_that_look_alike_are_pointed_out(rated):
    assert '"Zoë" and "zoë"' in rated(f"{PLAIN}\nzoë,NA,draw")["warnings"][0]
    assert '"Z oë"' in rated(f"{PLAIN}\nZ oë,NA,draw")["warnings"][0]


def test_groups_that_never_met_are_not_comparable(rated):
    assert "not comparable" in rated(f"{PLAIN}\nX,Y,draw")["warnings"][0]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("a,b,c\n1,2,3", "found no header"),
        (f"{PLAIN}\nA,B,Jan-00", r"txt:6: unknown result .* made a date"),
        (f"{PLAIN}\nA,,draw", "two players"),
        (f"{PLAIN}\nSmith, J,B,draw", "more cells"),
        ("first,second,result,moves,opening_plies\nA,B,1-0,e4,n/a", 'txt:2: "opening_plies" is'),
        ("first,second,result\nA,B,*", "no finished game"),
        ("first,second,result,result\nA,B,1-0,0-1", "two columns"),
        (
            "player1,player2,winner,result\nA,B,A,2-1\nA,B,B,2-0",
            'txt:3: the winner is given as "B"',
        ),
        (PGN.replace("$1 1-0", "0-1"), "disagrees"),
        (PGN.replace("}", ""), "never ends"),
    ],
)
def test_what_is_unclear_is_not_guessed(rated, text, message):
    with pytest.raises(arena.InputError, match=message):
        rated(text)


@pytest.mark.slow
def test_the_advantage_of_moving_first_is_not_taken_for_strength(tmp_path):
    games = ["A,B,1-0"] * 135 + ["A,B,0-1"] * 45 + ["B,A,1-0"] * 19 + ["B,A,0-1"]
    (tmp_path / "seats.csv").write_text("\n".join(["first,second,result", *games]))
    assert json_of("rate", tmp_path / "seats.csv")["findings"][0].startswith("B ")
