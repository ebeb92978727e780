"""Machine code gives Python's value, or leaves the position to Python. It never gives another."""

import runpy

import pytest

from arena.core.compiled import NotCompiledError
from tests.search.random_heuristics import MODULE, compare, compare_seed

pytestmark = pytest.mark.slow

SMALL_TABLES = "THIRTIES = np.array([30] * 7, np.int8)\nBOARD32 = TABLE.astype(np.int32)\n"


@pytest.fixture
def compared(write, tmp_path, monkeypatch):
    """`n` counts the searcher's discs in the middle column, and takes every value up to 6."""
    monkeypatch.setenv("ARENA_CACHE", str(tmp_path))

    def compared(body):
        lines = ["n = int(np.sum(board[:, 3] == piece))", *body.split("\n")]
        text = f"{MODULE}{SMALL_TABLES}def score(board, piece):\n " + "\n ".join(lines)
        return compare(runpy.run_path(write("mine.py", text))["score"])

    return compared


@pytest.mark.parametrize(
    "body",
    [
        "parts = [n]\nif n >= 5: parts += [0.5]\nreturn sum(parts)",
        "return sum(ROWS[0] * 2) + len(ROWS[0] * n)",
        "return ~(n == 5) + 10 * ~(board[5, 3] == piece)",
        "a, b = board[5, 3] > 0, board[5, 2] > 0\nreturn (a + b) * 10 + (a * b + a) * 100",
        "own = board[5, 3] > 0\nown += board[5, 2] > 0\nreturn own",
        "return sum(sum(board.astype(np.int32)))",
        "return sum(sum(BOARD32 * (board == piece)))",
        "return (TENTHS * board).sum() + np.sum(LONG[n:])",
        "return sum([0.1, 0.2, 0.3, 1e16, n * 0.7, -1e16])",
        "rows = [[0, 0]] * 3\nrows[0][1] = n\nreturn rows[2][1]",
        "return (n - 3) // 2 + (n - 3) % -2 + (n - 3.5) // 2 + round(n / 2)",
        "return sum(MIXED[n - 9 : -n : 2]) + MIXED[-n]",
        # A list that outlives its turn of a loop is not confused with the next turn's.
        "old = [0]\nfor r in range(n):\n new = [r] * r + [7]\n new[0] += len(old)\n old = new\nreturn sum(old)",  # noqa: E501
        "return sum(map(sum, [tuple(range(r)) for r in range(n)]))",
        "rows = copy.deepcopy([[0, 0]] * 2 + [[0, 0]])\nrows[0][1] = n\nreturn rows[1][1] + 9 * rows[2][1]",  # noqa: E501
        "t = tuple(range(n)) if n > 2 else None\nif piece == 1: t = tuple([0.5] * n)\nreturn sum(t) if t else 3",  # noqa: E501
        "return len(np.nonzero(board[5])[0])",
        "x = 1\ndef down(k):\n nonlocal x\n if k == 0: return x\n kept, x = x, 5\n found = down(k - 1)\n x = kept\n return found\nreturn down(n) + x",  # noqa: E501
    ],
)
def test_machine_code_scores_every_position_as_python_does(compared, body):
    assert set(compared(body)) == {"same"}


@pytest.mark.parametrize(
    "body",
    [
        "return int(1e4 ** n)",
        "return sum([2 * 10**18] * n)",
        "return 1 / (1 + math.exp(150 * n))",
        "return max(0, math.sqrt(4 - n))",
        "return round(math.inf if n > 4 else 0.5)",
        "return sum(THIRTIES[row] for row in range(n))",
        "return board[n + 1][3]",
        "total = 0.5 if n == 0 else 2**53 - 4\nreturn (total + n) % 2",
        "return np.int64(2) ** (4 - n)",
    ],
)
def test_an_overflow_or_an_error_is_left_to_python(compared, body):
    assert set(compared(body)) == {"same", "declined"}


def test_the_first_item_of_a_set_is_not_compiled(compared):
    with pytest.raises(NotCompiledError, match="the order of a set"):
        compared("for first in {8, n, 1}: return first")


@pytest.mark.parametrize("count", [8, pytest.param(100, marks=pytest.mark.exhaustive)])
def test_random_heuristics_are_the_same_compiled(tmp_path, monkeypatch, count):
    monkeypatch.setenv("ARENA_CACHE", str(tmp_path))
    found = {seed: compare_seed(seed, tmp_path) for seed in range(count)}
    assert [seed for seed, counts in found.items() if counts and counts["different"]] == []
    assert sum(bool(counts and counts["same"]) for counts in found.values()) >= 0.6 * count
