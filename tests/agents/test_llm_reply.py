"""The move in a language model's reply is read as it was meant, and is never guessed."""

import pytest

import arena
from arena.agents.llm_reply import NoMoveError, move_in

READ = {
    ("tic-tac-toe", "", "b2"): [
        "Move: b2",
        "a1 is weak, and c3 too.\r\n\r\nMove: B2.\r\n",
        "**Move:** b2",
        "**Move**: **b2**",
        "__Move: b2__",
        "### Move:\n\n`b2`",
        "Move:\n```text\nb2\n```",
        "Move:\n- b2",
        "MOVE：“b2”。",  # noqa: RUF001
        "Move: [b2]",
        "Move: <b2>",
        "<answer>Move: <b>b2</b></answer>",
        r"Move: $\boxed{\text{b2}}$",
        r"\boxed{b2}",
        "Move: b2<|im_end|>",
        '{"why": "a1 is weak", "move": "b2"}',
        '{"move": "b2", "why": "the best move: it is central"}',
        "The centre beats a1.\n$$\\boxed{b2}$$",
        "Move: X at b2",
        "Move: I place X at b2",
        "[THINK]Move: a1[/THINK]b2",
        "Final answer: b2",
        "My move is: b2!",
        "Move: I play b2",
        " b2.\n",
        "Move: a1\nNo, that is weak.\nMove: b2",
        "Move: b2 (which is better than a1)",
        "Move: b2\nWhy this move: it is on more lines than a1",
        "<think>Move: a1</think>Move: b2",
        "Move: a1?</think>\nb2",
        "Move: b2\n<thinking>Move: a1</thinking>",
        "<think>Move: b2</think>",
        "<think>" * 100_000 + "</think>Move: b2",
        "Move: " * 100_000 + "b2",
    ],
    ("connect-four", "", "4"): [
        "Move: 4. It beats 5.",
        "Move: column 4",
        "Move: 4, to make 3 in a row",
        "**4**",
    ],
    ("chess", "", "g1f3"): [
        "Move: Nf3",
        "Move: 1. Nf3!",
        "Move: **1.Nf3**",
        "Move: Ng1-f3",
        "Move: g1 to f3",
        "Move: G1F3",
        "Move: Nf3 (g1f3)",
    ],
    ("chess", "e4", "e7e5"): ["Move: 1... e5", "Move: ...e5"],
    ("chess", "e4 e5 Nf3 Nc6 Bc4 Bc5", "e1g1"): ["Move: O-O", "Move: 4. 0-0."],
    ("chess", "e4 e5 Bc4 Nc6 Qh5 Nf6", "h5f7"): ["Move: **Qxf7#**"],
    ("chess", "4k3/8/8/8/8/2p5/1P1B4/4K3 w - - 0 1", "b2c3"): ["Move: bxc3"],
    ("chess", "4k3/8/8/8/8/2p5/1P1B4/4K3 w - - 0 1", "d2c3"): ["Move: Bxc3"],
    ("checkers", "", "11-15"): ["Move: 11-15.", "Move: 11 - 15", "Move: 1. 11–15"],
    ("go", "", "pass"): ["Move: Pass", "Move: <pass>"],
}

REFUSED = {
    ("tic-tac-toe", "", "more than one move"): [
        "Move: a1 or b2",
        "Move: a1, b2, c3",
        "Move: a1 (or maybe b2)",
        "Move: a1 and then b2",
        "Move: a1? No, wait, b2",
        r"\boxed{a1} or \boxed{b2}",
        "Move: a1\nOn second thoughts, my move: b2",
    ],
    ("tic-tac-toe", "", 'no "Move:"'): [
        "",
        "I would not play b2",
        "a1\nb2",
        "Remove: b2",
        "<think>Perhaps Move: b2, but",
        "<think>Move: b2</think>No idea.",
    ],
    ("tic-tac-toe", "", "no move follows"): ["Move: b2\nMove:", "Move: X"],
    ("tic-tac-toe", "", "is not legal"): ["Move: not b2", "Move: a1/b2", "Move: b22", "Move: O b2"],
    ("tic-tac-toe", "b2", "more than one move"): ["Move: a1 b2 c3"],
    ("tic-tac-toe", "b2", "taken"): ["Move: a1\nMove: b2"],
    ("connect-four", "4", 'no "Move:"'): ["Last Move: 4\nSo I", "The opponent's move: 4. Now"],
    ("connect-four", "", "is not legal"): ["Move: 9. 5 is bad", "Move: -1", "Move: 4.5", "44"],
    ("connect-four", "", "more than one move"): ["Move: 4. 5", "Move: column 4 or column 5"],
    ("chess", "", "is not legal"): ["Move: knight to f3", "Move: N f3", "Move: e5"],
    ("chess", "4k3/8/8/8/8/8/8/1N2KN2 w - - 0 1", "is not legal"): ["Move: Nd2"],
}


@pytest.mark.parametrize(("game", "start", "move"), READ)
def test_a_move_is_read_however_it_is_dressed(game, start, move):
    position = arena.position(game, start)
    for reply in READ[game, start, move]:
        assert move_in(reply, position) == move, reply[:80]


@pytest.mark.parametrize(("game", "start", "reason"), REFUSED)
def test_a_move_is_never_guessed(game, start, reason):
    position = arena.position(game, start)
    for reply in REFUSED[game, start, reason]:
        with pytest.raises(NoMoveError, match=reason):
            pytest.fail(f"{reply!r} was read as {move_in(reply, position)}")
