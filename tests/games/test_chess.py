import subprocess
import sys
from collections import Counter
from random import Random

import pytest

import arena
from arena import analyze
from arena.core.agent import Turn
from arena.core.errors import InputError
from arena.core.position import ending_of, game_of, state_of
from arena.games.chess.fen import START
from arena.games.chess.game import Chess
from arena.processes.system import find_program
from arena.search.searcher import Searcher
from tests.games.chess_positions import (
    DISCOVERIES,
    KIWIPETE,
    MIDDLEGAME,
    PINNED_PASSANT,
    PROMOTIONS,
)
from tests.helpers import ROOT, agent_for

pytestmark = pytest.mark.usefixtures("interpreted")

AFTER_E4 = "rnbqkbnr/pppppppp/8/8/4P3/8/PPPP1PPP/RNBQKBNR b KQkq - 0 1"


def at(text):
    return arena.position("chess", text)


def run(out=None, **keys):
    config = {"game": "chess", "games_per_pair": 2, "agents": ["random", "greedy"], **keys}
    return arena.run(config, out, workers=1)


def ending_by_python_chess(board):
    endings = {
        "checkmate": board.is_checkmate,
        "stalemate": board.is_stalemate,
        "insufficient material": board.is_insufficient_material,
        "fifty moves": board.is_fifty_moves,
        "threefold repetition": board.is_repetition,
    }
    return next((name for name, applies in endings.items() if applies()), None)


def play_beside_python_chess(board, rng, going_back=0.0):
    """A random game, in which a player may be fond of taking their last move back."""
    position, words = at(start := board.fen()), []
    while not (ending := ending_by_python_chess(board)):
        moves = {move.uci(): move for move in board.legal_moves}
        assert position.legal_moves() == sorted(moves)
        last = "".join(position.history[-2:-1]) if rng.random() < going_back else ""
        move = moves.get(last[2:4] + last[:2]) or moves[rng.choice(sorted(moves))]
        words.append(board.san_and_push(move))
        position = position.play(words[-1])
        assert position.text == board.fen()
    assert position.outcome.winner == (int(board.turn) if ending == "checkmate" else None)
    assert ending_of(position) == ending
    assert [each.split()[1] for each in Chess.pgn.numbered_moves(start, position.history)] == words
    return ending


def scattered(chess, rng, pieces):
    """A board with two kings and so many other pieces, which may not be a legal one."""
    board = chess.Board(None)
    letters = ["K", "k", *rng.choices("PPPNBRQpppnbrq", k=pieces)]
    for square, letter in zip(rng.sample(range(64), len(letters)), letters, strict=True):
        board.set_piece_at(square, chess.Piece.from_symbol(letter))
    board.turn = rng.random() < 0.5
    return board


@pytest.mark.needs("chess")
@pytest.mark.parametrize(
    "start", [START, KIWIPETE, PINNED_PASSANT, PROMOTIONS, DISCOVERIES, MIDDLEGAME]
)
def test_whole_random_games_agree_with_python_chess(start):
    import chess

    rng = Random(0)
    assert all(play_beside_python_chess(chess.Board(start), rng) for _ in range(2))


@pytest.mark.needs("chess")
@pytest.mark.parametrize("games", [400, pytest.param(2000, marks=pytest.mark.exhaustive)])
def test_random_endgames_agree_with_python_chess(games):
    import chess

    rng, endings = Random(0), Counter()
    while endings.total() < games:
        board = scattered(chess, rng, rng.randint(1, 8))
        board.halfmove_clock = rng.randrange(85, 100)
        if board.is_valid():
            endings[play_beside_python_chess(board, rng, going_back=rng.choice([0.5, 0.9]))] += 1
    assert len(endings) == 5


@pytest.mark.needs("chess")
def test_a_fen_is_refused_only_if_python_chess_refuses_it():
    import chess

    rng, verdicts = Random(0), Counter()
    for _ in range(3000):
        board = scattered(chess, rng, rng.randint(1, 12))
        if rng.random() < 0.3:
            file = rng.randrange(8)
            board.ep_square = chess.square(file, 5 if board.turn else 2)
            board.set_piece_at(chess.square(file, 3 + board.turn), chess.Piece(1, not board.turn))
        try:
            assert at(board.fen(en_passant="fen")).text == board.fen()
            assert not board.status() & ~chess.STATUS_IMPOSSIBLE_CHECK  # Its versions differ there.
        except InputError:
            assert not board.is_valid()
        verdicts[board.is_valid()] += 1
    assert min(verdicts.values()) > 500


def test_the_key_tells_which_pawn_may_be_taken_and_who_may_castle():
    texts = [
        *(
            f"8/8/8/8/2PpP3/{row}/8/K7 b - {passed}"
            for row, passed in [("2k5", "e3"), ("4k3", "c3")]
        ),
        *(
            f"r3k3/8/8/8/8/8/8/4K2R {turn} {rights} -"
            for turn in "wb"
            for rights in ["-", "K", "q", "Kq"]
        ),
    ]
    assert len({Chess().rules.key(state_of(at(text))) for text in texts}) == len(texts)


@pytest.mark.parametrize(
    ("text", "last", "ending"),
    [
        ("Nf3 Nf6 Ng1 Ng8 Nf3 Nf6 Ng1", "Ng8", "threefold repetition"),
        ("e4 Nf6 Nf3 Ng8 Ng1 Nf6 Nf3 Ng8", "Ng1", "threefold repetition"),
        ("k7/8/1K6/8/8/8/8/7R w - - 99 80", "Rh2", "fifty moves"),
        ("k7/8/1K6/8/8/8/8/7R w - - 99 80", "Rh8#", "checkmate"),
        ("k7/8/1K6/8/8/8/8/2Q5 w - -", "Qc7", "stalemate"),
        ("k7/8/1K6/8/8/8/p7/2N5 w - -", "Nxa2", "insufficient material"),
    ],
)
def test_a_game_ends_when_the_rule_applies_and_not_a_ply_earlier(text, last, ending):
    assert at(text).outcome is None
    assert at(text).play(last).outcome.winner == (0 if ending == "checkmate" else None)
    assert ending_of(at(text).play(last)) == ending


def test_case_matters_only_in_san():
    assert at("1. e4 E7E5 2.Nf3!? 2... b8c6").history == ("e2e4", "e7e5", "g1f3", "b8c6")
    both = at("4k3/8/8/8/2p5/1P6/8/4KB2 w - -")
    assert [both.play(move).history for move in ("Bxc4", "bxc4")] == [("f1c4",), ("b3c4",)]
    assert at(KIWIPETE).play("O-O-O").history == ("e1c1",)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("8/8/8/8/8/8/8/K7 w - - 0 1", "cannot arise"),
        ("k6R/8/8/8/8/8/8/K7 w - - 0 1", "just moved is in check"),
        ("k7/8/8/8/8/8/8/K7 w KQ - 0 1", "castling"),
        ("k7/8/8/K7 w - - 0 1", "is not FEN"),
        ("k7/8/8/8/8/8/8/K6R", "is not FEN"),
        (f"{AFTER_E4} moves e7e5", "is not FEN"),
        ("Nf3 a6 d3 a5 Nd2", "more than one piece"),
        ("e4 --", "not a legal move"),
    ],
)
def test_bad_text_is_refused_with_the_reason(text, message):
    with pytest.raises(InputError, match=message):
        at(text)


def test_quiescence_sees_the_recapture():
    def best(more):
        agent = f"minimax:depth=1,heuristic=material{more}"
        return analyze("chess", "4k3/8/4p3/3p4/8/8/8/3QK3 w - -", agent=agent).best

    assert best("") == ["d1d5"]
    assert "d1d5" not in best(",quiescence=true")


def test_pruning_changes_no_score_with_quiescence():
    position = at(PINNED_PASSANT)
    game, scores = game_of(position), []
    for pruning in (True, False):
        searcher = Searcher(game, game.heuristic("piece-square"), pruning=pruning, quiescence=True)
        searcher.begin(position)
        scores.append(searcher.every_score(2))
    assert scores[0] == scores[1]


def test_the_heuristics_treat_the_colours_alike():
    position = at(PROMOTIONS)
    mirrored = at("r2q1rk1/pP1p2pp/Q4n2/bbp1p3/Np6/1B3NBn/pPPP1PPP/R3K2R b KQ - 0 1")
    for heuristic in map(game_of(position).heuristic, ("piece-square", "material")):
        assert heuristic.score(state_of(position), 0) == heuristic.score(state_of(mirrored), 1) != 0


@pytest.mark.parametrize(
    ("operations", "counters"),
    [
        ("hmvc 12; fmvn 40", "12 40"),
        ("fmvn 40; hmvc 12", "12 40"),
        ("fmvn 40", "0 40"),
        ("bm Kd1", "0 1"),
        ('c0 "no semicolon"', "0 1"),
        ('hmvc 3; id "a; fmvn 9; b"', "3 1"),
    ],
)
def test_the_last_operation_of_epd_needs_no_semicolon(operations, counters):
    fields = "4k3/pp5r/8/8/8/8/PP6/R3K3 w - -"
    assert at(f"{fields} {operations}").text == f"{fields} {counters}"


@pytest.mark.parametrize("rest", ["c4 e5", "moves a2a3", "hmvc 12 fmvn 40", "fmvn forty;"])
def test_what_follows_a_position_is_not_passed_over(rest):
    with pytest.raises(arena.InputError, match="is not FEN"):
        at(f"4k3/pp5r/8/8/8/8/PP6/R3K3 w - - {rest}")


@pytest.mark.slow
def test_the_round_in_pgn_is_the_tournaments_round(tmp_path):
    agents = [{"name": name, "type": "random"} for name in "abcd"]
    config = {"game": "chess", "agents": agents, "games_per_pair": 2, "move_limit": 2}
    arena.run({**config, "format": "swiss", "rounds": 2}, tmp_path, workers=1)
    tags = (tmp_path / "games.pgn").read_text(encoding="utf-8").splitlines()
    rounds = [tag for tag in tags if tag.startswith("[Round")]
    assert rounds == ['[Round "1"]'] * 4 + ['[Round "2"]'] * 4


@pytest.mark.slow
def test_openings_come_from_fen_epd_and_pgn(write):
    epd = write("book.epd", f'{AFTER_E4}\n{KIWIPETE[:-4]} bm Qxf6; id "a; b"; hmvc 3; fmvn 9;\n')
    games = run(openings={"file": epd}, games_per_pair=4, move_limit=2).games
    assert set(games.start) == {AFTER_E4, f"{KIWIPETE[:-4]} 3 9"}
    pgn = write(
        "book.pgn",
        f"""
        [Event "a \\"quoted\\" name"]

        1.e4 {{a comment (
        on two lines}} e5 $1 (1... c5 (1... e6)) 2. Nf3! ; the rest
        *
        [FEN "{AFTER_E4}"]
        1... c5 1/2-1/2
        """,
    )
    games = run(openings={"file": pgn}, games_per_pair=4, move_limit=4).games
    found = {(g.start, *g.moves.split()[: g.opening_plies]) for g in games.itertuples()}
    assert found == {("", "e2e4", "e7e5", "g1f3"), (AFTER_E4, "c7c5")}
    with pytest.raises(InputError, match=r"bad\.pgn:3: .*Nf9"):
        run(openings={"file": write("bad.pgn", "1. e4 *\n1. d4 d5\n2. Nf9 *")}, games_per_pair=4)


@pytest.mark.needs("pgn-extract")
def test_pgn_extract_reads_back_the_games_that_were_played(tmp_path, write):
    program, name = find_program("pgn-extract"), 'a "b" \\'
    cheat = write("cheat.py", "def choose(position, context): return '} 1-0 {'")
    agents = [{"name": name, "type": "random"}, "greedy", cheat]
    out = tmp_path / "out"
    games = run(out, agents=agents, openings=["d4", AFTER_E4], games_per_pair=4).games
    words = [program, "-s", "-Wuci", "--notags", "-C", out / "games.pgn"]
    done = subprocess.run(words, capture_output=True, text=True)
    assert done.stderr == ""
    results = games.result.map({"first": "1-0", "second": "0-1", "draw": "1/2-1/2"})
    assert done.stdout.lower().split() == " ".join(games.moves + " " + results).split()
    text = (out / "games.pgn").read_text()
    assert '[White "a \\"b\\" \\\\"]' in text
    assert text.count('[Termination "rules infraction"]') == text.count("forfeits,") == 8


@pytest.mark.slow
def test_chess_and_go_need_no_other_package(tmp_path):
    def without(*words):
        code = "import sys; sys.modules.update(chess=None, pyspiel=None)"
        code += "; from arena.cli import main; main()"
        words = [sys.executable, "-c", code, *words]
        return subprocess.run(words, capture_output=True, text=True, cwd=ROOT)

    run(tmp_path, move_limit=4, openings=["e4 e5 Nf3"])
    (tmp_path / "games.pgn").unlink()
    assert without("report", tmp_path).returncode == 0
    assert "Nf3" in (tmp_path / "games.pgn").read_text()
    assert [without("perft", game, "1").stdout for game in ("chess", "go")] == ["20\n", "82\n"]
    done = without("perft", "openspiel:id=nim", "1")
    assert (done.returncode, 'pip install ".[openspiel]"' in done.stderr) == (2, True)


@pytest.mark.parametrize(
    ("text", "spellings"),
    [
        (KIWIPETE, {"e1g1": ["O-O", "0-0+", "e1h1", "e1-g1"], "e5f7": ["Nxf7!", "Nf7", "Ne5xf7"]}),
        (DISCOVERIES, {"d7c8n": ["dxc8=N", "dc8N", "d7xc8=n", "D7C8N"], "e2c3": ["Nec3", "N2c3"]}),
    ],
)
def test_a_move_is_read_as_people_write_it(text, spellings):
    for move, ways in spellings.items():
        assert {at(text).play(way).history for way in ways} == {(move,)}


@pytest.mark.parametrize(
    ("options", "best", "lead"),
    [
        ("depth=3", ["b3b2"], 600),
        pytest.param("depth=5", ["f7f6"], 400, marks=pytest.mark.slow),
        pytest.param(
            "depth=7", ["b3b2", "c4c3", "d5d4", "e6e5"], 300, marks=pytest.mark.exhaustive
        ),
        pytest.param("depth=7,quiescence=true", ["f7f6"], 100, marks=pytest.mark.exhaustive),
    ],
)
def test_the_pinned_queen_is_as_the_manual_has_it(options, best, lead, monkeypatch):
    if "depth=7" in options:
        monkeypatch.setenv("ARENA_JIT", "wait")
    position = at("5r1k/4Qpq1/4p3/1p1p2P1/2p2P2/1p2P3/3P4/BK6 b - - 0 1")
    agent = agent_for(position, f"minimax:heuristic=material,{options}")
    assert (agent.choices(position), agent.choose(position, Turn(0)).score) == (best, lead)
