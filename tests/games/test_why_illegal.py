"""Every game says which of its rules an illegal move breaks."""

import random

import pytest

import arena
from arena.agents.ask import spelled_move
from arena.core.agent import ForfeitError
from arena.core.position import why_illegal

CASTLING = "r3k2r/8/8/8/8/5q2/8/RN2K2R w KQ - 0 1"
KO = "b1 c1 a2 d2 b3 c3 c2 b2"


@pytest.mark.parametrize(
    ("game", "position", "move", "reason"),
    [
        ("tic-tac-toe", "b2", "B2", "that cell is taken"),
        ("tic-tac-toe", "", "d1", "off the board, which goes from a1 to c3"),
        ("tic-tac-toe", "", "4", "a column's letter and a row's number"),
        ("connect-four", "111111", "1", "that column is full"),
        ("connect-four", "", "0", "the columns go from 1 to 7"),
        ("othello", "", "d4", "that cell is taken"),
        ("othello", "", "a1", "turn over no disc"),
        ("othello", "", "pass", "only if no other move"),
        ("othello:size=6", "", "g1", "from a1 to f6"),
        ("checkers", "", "13-17", "13 is empty"),
        ("checkers", "", "22-18", "the piece on 22 is the opponent's"),
        ("checkers", "", "5-9", "9 is taken"),
        ("checkers", "", "9-18", "one square diagonally"),
        ("checkers", "", "9-33", "numbered 1 to 32"),
        ("checkers", "11-15 21-17", "15-11", "only a king may move backwards"),
        ("checkers", "11-15 21-17 9-14", "17-21", "only a king may move backwards"),
        ("checkers", "11-15 22-18", "9-13", "a capture must be made"),
        ("checkers", "B:W6,15,32:B1", "1x10", "go on jumping"),
        ("chess", "", "e3e4", "e3 is empty"),
        ("chess", "", "e7e5", "the opponent's"),
        ("chess", "", "g1e2", "own pieces is on e2"),
        ("chess", "", "g1g3", "a knight does not move like that"),
        ("chess", "", "e2e5", "a pawn does not move like that"),
        ("chess", "", "f1c4", "in the way"),
        ("chess", "e4 e5", "e4e5", "in the way"),
        ("chess", "", "e2d3", "diagonally only to capture"),
        ("chess", "", "e2e4q", "only a pawn that reaches"),
        ("chess", "", "Qh5", "no piece can make such a move"),
        ("chess", "e4 e5 Qh5", "f7f6", "leave the king in check"),
        ("chess", CASTLING, "O-O", "through or into check"),
        ("chess", CASTLING, "e1c1", "between the king and the rook"),
        ("chess", CASTLING.replace("KQ", "Q"), "e1g1", "right to castle"),
        ("chess", "8/P7/8/8/8/8/8/k1K5 w - - 0 1", "a7a8", "as in a7a8q"),
        ("chess", "8/P7/8/8/8/8/8/k1K5 w - - 0 1", "a7a8k", "promoted to q, r, b or n"),
        ("go:size=5", KO, "c2", "retake a ko"),
        ("go:size=5", "a2 e5 b1", "a1", "suicide"),
        ("go:size=5", "a2", "a2", "that point is taken"),
        ("go:size=5", "", "a6", "from a1 to e5"),
        ("tree:leaves=[[1,2],[3,4]]", "", "3", "from 1 to 2"),
        ("kalah", "3", "3", "that pit is empty"),
        ("kalah", "", "0", "the pits go from 1 to 6"),
        ("kalah", "", "a1", "the legal moves are: 1 2 3 4 5 6"),
        ("gomoku", "h8", "H8", "that point is taken"),
        ("gomoku", "", "7", "the legal moves are: a15"),
        ("gomoku", "", "z99", "off the board"),
        ("breakthrough", "", "a7a6", "one of the mover's pawns"),
        ("breakthrough", "", "a2-a4", "one row forwards"),
        ("breakthrough", "", "a1a2", "own pawns is there"),
        ("breakthrough", "a2a3 a7a6 a3a4 a6a5", "a4a5", "captures only diagonally"),
        ("isolation", "a1 g7", "a2", "not a knight's move away"),
        ("isolation", "a1", "a1", "a knight is on that cell"),
        ("isolation", "a1 g7 b3 f5", "a1", "used up"),
        ("ultimate-tic-tac-toe", "e5", "e5", "that cell is taken"),
        ("ultimate-tic-tac-toe", "e5", "a1", "another small board"),
    ],
)
def test_a_forfeit_names_the_rule_that_was_broken(game, position, move, reason):
    with pytest.raises(ForfeitError) as raised:
        spelled_move(arena.position(game, position), move)
    assert raised.value.detail.startswith(f"{move} (")
    assert reason in raised.value.detail


@pytest.mark.parametrize(
    "game", ["tic-tac-toe", "connect-four", "othello", "checkers", "chess", "go", "kalah", "gomoku"]
)
def test_any_text_gets_a_printable_reason(game):
    for text in ["", " ", "-", "x", "²", "1x", "a0", "i²", "9" * 5000, "\x1b[2J", "a1a1", "0-0"]:
        reason = why_illegal(arena.position(game), text)
        assert reason.isprintable()
        assert 0 < len(reason) < 200


@pytest.mark.needs("chess")
def test_only_the_moves_that_python_chess_finds_pseudo_legal_are_blamed_on_check():
    import chess

    board, rng = chess.Board(), random.Random(3)
    blamed_on_check = 0
    for ply in range(90):
        if board.is_check() or ply % 15 == 0:
            position = arena.position("chess", board.fen())
            for origin in chess.SquareSet(board.occupied_co[board.turn]):
                for move in (chess.Move(origin, target) for target in chess.SQUARES):
                    if move and not board.is_legal(move) and not board.is_castling(move):
                        is_blamed = "leave the king" in why_illegal(position, move.uci())
                        assert is_blamed == board.is_pseudo_legal(move), (board.fen(), move)
                        blamed_on_check += is_blamed
        board.push(rng.choice([*board.legal_moves]))
    assert blamed_on_check


def test_a_game_of_your_own_gives_its_reason_or_else_lists_the_legal_moves(write, interpreted):
    nim = (
        "def start(): return [5]\n"
        "def moves(board, player): return [n for n in (1, 2) if n <= board[0]]\n"
        "def play(board, player, move):\n    board[0] -= move\n    return 3 - player\n"
        "def winner(board, player): return None if board[0] else 3 - player\n"
    )
    reason = "def why_illegal(board, player, move): return f'{move + 0} is too many'\n"
    plain, explained = write("plain.py", nim), write("explained.py", nim + reason)
    assert why_illegal(arena.position(str(plain)), "3") == "the legal moves are: 1 2"
    assert why_illegal(arena.position(str(explained)), "3") == "3 is too many"
