"""Each way of writing results gives the games that were meant, with the right side first."""

import csv
import io
from pathlib import Path
from random import Random

import pytest

import arena
from arena.api.rate import rate_file
from arena.interchange.export import write_table
from arena.interchange.results import Columns
from arena.interchange.results_csv import read_csv
from arena.interchange.results_pgn import read_pgn
from tests.helpers import command, json_of


def read(text, name="t.csv", columns=None):
    doubts, reader = [], read_csv if name.endswith("csv") else read_pgn
    games = list(reader(Path(name), text, columns and Columns(*columns.split(",")), doubts.append))
    return [" ".join(map(str, game[1:4])) + " forfeit" * game.forfeit for game in games], doubts


@pytest.mark.parametrize(
    ("cells", "meant"),
    [
        (["2-0", "1:0", "'1-0", "33–31", "Ann", "First", "3-1"], "first"),
        (["0-2", "20-44", "Bo", '="0-1"'], "second"),
        (["1-1", "32-32", "Tie", "tie (bothbad)", "0,5 - 0,5", "=-=", "Jigo"], "draw"),
        (["+/-", "'+/-", "+:-", "1F-0F"], "first forfeit"),
        (["-/+", "- - +"], "second forfeit"),
        (["?", "*", "", "Void"], "None"),
        (["0-0", "0 : 0", "-/-"], "None forfeit"),
    ],
)
def test_a_result_has_many_spellings(cells, meant):
    text = "first;second;result\n" + "".join(f"Ann;Bo;{cell}\n" for cell in cells)
    assert read(text) == ([f"Ann Bo {meant}"] * len(cells), [])


@pytest.mark.parametrize(
    ("text", "columns", "meant"),
    [
        ("id,winner,black_id,white_id,white_rating\n7,black,p,q,1500", None, "q p second"),
        ("Model A,Model B,Winner\np,q,model_b", None, "p q second"),
        ("player1,player2,winner\n2,1,1", None, "2 1 second"),
        ("black,white,result\np,q,50-14", None, "p q first"),
        ("first,second,result\nsecond,first,first", None, "second first first"),
        ("white,black,result\np,q,Black wins\np,q,B+R\np,q,b+3.5", None, "p q second"),
        ("black,white,result\np,q,W+0.5\np,q,White won", None, "q p first"),
        ("white,black,result,termination\np,q,1-0,Time forfeit", None, "p q first forfeit"),
        ("won,guest,host\nhost,p,q", "Host,Guest,Won", "q p first"),
        ("white,black,result\np,q,1-0\np,q,Black", "black,white,result", "q p first"),
    ],
)
def test_columns_and_winners_are_found(text, columns, meant):
    games, doubts = read(text, columns=columns)
    assert (set(games), doubts) == ({meant}, [])


@pytest.mark.parametrize(
    ("text", "meant"),
    [
        ("black,white,result\np,q,1-0", "q p first"),
        ("white,black,result\np,q,40-24", "q p first"),
        ("first,second,winner\np,q,black", "p q second"),
        ("first,second,result\np,q,B+R", "p q first"),
    ],
)
def test_a_doubtful_order_is_pointed_out(text, meant):
    games, doubts = read(text)
    assert (games, len(doubts)) == ([meant], 1)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("white,black,winner\nblack,white,white", "csv:2: .* both a player and a result"),
        ("white,black,result\n7,1,1", "csv:2: .* both a player and a result"),
        ("white,black,winner\np,q,0", "csv:2: unknown result"),
        ("white,black,result\np,q,1\np,q,0\np,q,B+R", "csv:2: unknown result"),
        ("white,black,result\np,q,1\np,q,2", "csv:3: unknown result"),
        ("white,white points,game result,black points,black\np,2,1-0,3,q", "csv:1: .*--columns"),
        ("white,black,winner\np,q,r", "csv:2: unknown result"),
        ("white,black,result\np,q,1/2-0", "csv:2: unknown result"),
        ('white,black,result,note\np,q,1-0,"so\nq,p,1-0,', "csv:2: a quote .* never ends"),
        ("\nhost,guest,won\np,q,p", "csv:2: .*--columns"),
    ],
)
def test_an_unclear_table_is_refused_with_its_line(text, message):
    with pytest.raises(arena.InputError, match=message):
        read(text)


@pytest.mark.parametrize(("column", "second"), [("result", "q"), ("score", "1")])
def test_a_bare_number_is_the_first_players_points(column, second):
    rows = "".join(f"p;{second};{cell}\n" for cell in ("1", "1.0", "0,5", "0.50", "0", "0.0"))
    games, doubts = read(f"white;black;{column}\n{rows}")
    assert games == [f"p {second} {end}" for end in ("first", "draw", "second") for _ in range(2)]
    assert 'the points of "white"' in doubts[0]


@pytest.mark.parametrize("column", ["result", "winner"])
@pytest.mark.parametrize("order", [1, -1])
def test_among_results_of_sgf_a_zero_is_a_draw(column, order):
    rows = ["kiwi,plum,B+R", "plum,kiwi,W+3", "kiwi,plum,0"][::order]
    meant = ["plum kiwi second", "kiwi plum first", "plum kiwi draw"][::order]
    assert read("\n".join([f"black,white,{column}", *rows])) == (meant, [])


def test_a_plus_in_another_column_does_not_make_a_zero_a_draw():
    assert read("white,black,result,grade\np,q,0,B+")[0] == ["p q second"]


def test_double_forfeits_and_byes_are_called_so(write):
    path = Path(write("t.csv", "white,black,result\np,q,0-0\np,q,*\np,BYE,1-0"))
    assert rate_file(path).warnings == [
        "Left out 1 unfinished game: p against q (line 3).",
        "Left out 1 double forfeit: p against q (line 2).",
        '"BYE" is rated as a player. If it stands for no opponent, remove its games.',
    ]


def test_red_moves_before_white():
    assert read('[White "W"][Red "R"][Result "1-0"] 1-0', "t.pdn") == (["R W first"], [])


GAME = '[White "W"]\n[Black "B"]\n[Result "{0}"]\n{1} {0}\n\n'.format


@pytest.mark.parametrize("name", ["t.pdn", "t.pgn"])
@pytest.mark.parametrize(
    ("result", "rest", "order"),
    [
        ("1-0", "1. 09-13 22-18", "B W"),
        ("1-0", "1. 11 - 16 24 -20", "B W"),
        ("2-0", '[GameType "21"]', "B W"),
        ("1-0", '[GameType "21,W,8,8,N1,0"]', "W B"),
        ("2-0", '[GameType "20"]\n1. 12-17', "W B"),
        ("2-0", "1. 32-28 19-23", "W B"),
        ("2-0", '[FEN "B:W31,46:B9"]\n1... 9-14', "W B"),
        ("2-0", "1. c3-d4 f6-g5", "W B"),
        ("36-28", "", "B W"),
        ("1-0", "1. F5 D6", "B W"),
        ("1-0", "1. c4 c5 2. d6", "B W"),
        ("1-0", "1. c4 c5 2. Nc3", "W B"),
        ("1-0", '[FEN "4k3/5p2/8/8/8/8/8/Q3K3 b - - 0 1"]\n1... f5', "W B"),
    ],
)
def test_whoever_moves_first_is_scored_first(name, result, rest, order):
    assert read(GAME(result, rest), name) == ([f"{order} first"], [])


def test_a_game_without_moves_is_like_its_neighbours():
    text = GAME("+/-", "") + GAME("0-1", "1. 10-14") + GAME("0-0", "") + '[Result "?"]\n*'
    assert read(text, "t.pdn") == (
        ["B W first forfeit", "B W second", "B W None forfeit", "? ? None"],
        [],
    )


def test_draughts_of_an_unknown_kind_is_not_guessed_silently():
    assert "--columns black,white,result" in read(GAME("2-0", ""), "t.pdn")[1][0]
    assert read(GAME("2-0", ""), "t.pdn", "Black,White,Result") == (["B W first"], [])


def test_pgn_may_be_as_loose_as_its_import_format():
    text = '[ White"p \\"q\\"" ][Black-Team "T"]\n[Black\n"r"]\n1 d4 d5 2 c4 +/- 1-0'
    (game,) = read_pgn(Path("t.pgn"), text, None, pytest.fail)
    assert (game.first, game.second, game.result, game.moves) == ('p "q"', "r", "first", "d4 d5 c4")


@pytest.mark.parametrize("order", [1, -1])
def test_files_in_two_encodings_may_be_joined(tmp_path, order):
    text = "white,black,result\nJosé,Álvaro Núñez,½-½\nJosé,Voilà,José\n"
    parts = [text.encode("utf-8-sig"), text.encode("cp1252")]
    (tmp_path / "t.csv").write_bytes(b"".join(parts[::order]))
    games = {
        row["agent"]: row["games"] for row in rate_file(tmp_path / "t.csv").to_json()["standings"]
    }
    assert games == {"José": 4, "Álvaro Núñez": 2, "Voilà": 2}


def some_name(rng):
    letters = "".join(rng.choices("ab1é王\"'\\,;|[]{}()%#=+-@*", k=rng.randint(0, 6)))
    return rng.choice('x=+-@"#[') + letters + "z"


def test_any_table_that_is_written_is_read_back():
    rng = Random(1)
    games = [(some_name(rng), some_name(rng), rng.choice(["first", "draw"])) for _ in range(500)]
    write_table(file := io.StringIO(), [Columns(*game)._asdict() for game in games])
    assert read(file.getvalue())[0] == [" ".join(game) for game in games]


@pytest.mark.slow
def test_a_runs_own_pgn_is_read_back_with_its_crashes(tmp_path, write):
    rng, source = Random(2), write("bad.py", "def choose(p, c):\n    raise ValueError('} 1-0')")
    agents = [{"name": some_name(rng), "type": "random"} for _ in range(4)]
    config = {"game": "chess", "games_per_pair": 2, "move_limit": 12, "agents": [*agents, source]}
    played = arena.run(config, tmp_path / "out", workers=1).games
    text = (tmp_path / "out/games.pgn").read_text(encoding="utf-8")
    assert '[Termination "abandoned"]' in text
    assert read(text, "t.pgn")[0] == [
        f"{game.first} {game.second} {game.result}" + " forfeit" * (game.termination == "crash")
        for game in played.itertuples()
    ]


@pytest.mark.slow
def test_an_othello_start_is_no_formula_and_still_replays(tmp_path, interpreted):
    start = "-" * 27 + "OX------XO" + "-" * 27 + " O"
    config = {"game": "othello", "agents": ["random", "greedy"], "games_per_pair": 2}
    arena.run({**config, "openings": [start]}, tmp_path, workers=1)
    row = next(csv.DictReader((tmp_path / "games.csv").read_text().splitlines()))
    assert row["start"] == f"'{start}"
    assert arena.position("othello", row["start"]) == arena.position("othello", start)


@pytest.mark.slow
def test_the_command_takes_columns(write):
    path = write("t.csv", "host,guest,won\np,q,q\nq,p,host")
    assert json_of("rate", path, "--columns", "host,guest,won")["standings"][0]["agent"] == "q"
    assert command("rate", path, "--columns", "host,host,won").returncode == 2
