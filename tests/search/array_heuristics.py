"""Connect Four heuristics as people write them, with no thought of compiling."""

import copy
import math
from dataclasses import dataclass
from types import SimpleNamespace

import numpy as np

ROWS, COLUMNS = 6, 7
CONFIG = SimpleNamespace(rows=6, columns=7, inarow=4)
DIRECTIONS = [(0, 1), (1, 0), (1, 1), (1, -1)]
PRIZES = {2: 2, 3: 5.5, 4: math.inf}
NAMED = {"centre": 3, "edge": -1}
WORTH_BY_COLUMN = {3: 4, 2: 1.5}
BY_COLUMN = [0, 1, 2.5, 4, 2.5, 1, 0]
TABLE = [[row * column % 5 for column in range(COLUMNS)] for row in range(ROWS)]
TENTHS = np.array(TABLE) / 10 + 0.1
LINES = [[(row, column + i) for i in range(4)] for row in range(ROWS) for column in range(4)]


def judge(window, piece, three=5, *, two=2):
    rival = 1 if piece == 2 else 2
    if window.count(piece) == 3 and window.count(0) == 1:
        return three
    if window.count(piece) == 2 and window.count(0) == 2:
        return two
    return -4 if window.count(rival) == 3 and 0 in window else 0


def has_four(board, piece):  # noqa: RET503
    for r in range(ROWS):
        for c in range(COLUMNS - 3):
            if all(board[r][c + i] == piece for i in range(4)):
                return True


def windows(board: np.ndarray, piece: int, three=5) -> float:
    if has_four(board, piece):
        return math.inf
    middle = [int(i) for i in list(board[:, COLUMNS // 2])]
    score = 3 * middle.count(piece)
    for r in range(ROWS):
        cells = [int(i) for i in list(board[r, :])]
        for c in range(COLUMNS - 3):
            window = cells[c : c + 4]
            score += judge(window, piece, three)
    for r in range(ROWS - 3):
        for c in range(COLUMNS - 3):
            window = [board[r + 3 - i][c + i] for i in range(4)]
            score += judge(window, piece, two=1)
    return score


def count_lines(grid, discs, piece, config):
    found = 0
    for row in range(config.rows - config.inarow + 1):
        for column in range(config.columns - config.inarow + 1):
            line = list(grid[range(row, row + 4), range(column, column + config.inarow)])
            found += line.count(piece) == discs
    return found


def diagonals(board, piece):
    return count_lines(board, 2, piece, CONFIG) - 1e2 * count_lines(board, 3, piece % 2 + 1, CONFIG)


def numpy_calls(board, piece):
    score = np.count_nonzero(board[:, 3] == piece) + board[5].tolist().count(piece)
    for offset in range(-2, 4):
        score += np.sum(np.fliplr(board).diagonal(offset) == piece) * (offset + 3)
    return score + np.sum(board == piece, axis=0).max() + np.any(board[0] == piece)


def rounding(board, piece):
    return np.sum(TENTHS * (board == piece))


def constants(board, piece):
    score = NAMED["centre"] * sum(1 for cell in board[:, 3] if cell == piece)
    for line in LINES:
        score += PRIZES.get(sum(board[r, c] == piece for r, c in line), 0)
    for down, right in DIRECTIONS:
        score += TABLE[4 + down][3 + right] * (board[4 + down, 3 + right] == piece)
    for column, worth in enumerate(BY_COLUMN):
        score += worth * (board[-1, column] == piece) + BY_COLUMN[column]
    return score


def keywords(board, piece, **weights):
    centre = np.sum(board[:, 3] == piece)
    return weights["three"] * centre + weights.get("edge", 0.5) * np.sum(board[:, 0] == piece)


def whole_weight(board, piece, three=1, column=3):
    return three * np.sum(board[:, column] == piece)


def local_dict(board, piece):
    counts = {0: 0, 1: 0, 2: 0}
    for cell in board[:, 2:5].flatten():
        counts[cell] += 1
    return counts[piece] - counts[3 - piece]


def scribbles(board, piece):
    board[board == 0] = piece
    return np.sum(board[:, 2:4] == piece)


def masked(board, piece):
    return np.sum(TENTHS[board == piece])


def sometimes_huge(board, piece):
    return 1000 ** int(np.sum(board[3:, 2:5] == piece)) // 10**15 + 2 ** (
        piece - 2 * int(board[0, 0] > 0)
    )


def flipped(board, piece):
    upright, mirrored = np.flip(copy.deepcopy(board), 0), np.flip(board, axis=-1)
    return upright[0, 1] + 3 * mirrored[5, 2] + 9 * np.flip(board)[0, 3] + np.flip(board[5], 0)[0]


def dict_items(board, piece):
    return sum(worth * (board[5, column] == piece) for column, worth in WORTH_BY_COLUMN.items())


@dataclass(frozen=True)
class Settings:
    column: int
    row: int = 5


SETTINGS = Settings(column=2)


def settings_object(board, piece):
    return board[SETTINGS.row, SETTINGS.column] == piece


def plain_dtypes(board, piece):
    halves = np.zeros(7, dtype=float)
    halves[3] = 2.5
    return (board == piece).astype(int)[5, 3] + halves.astype(int)[3] + halves[3]


def along_axes(board, piece):
    own = board == piece
    full, used = np.all(board[4:], axis=0), np.any(own, axis=1)
    above = np.sum(sum(own[: 0 if board[3, 3] and board[3, 2] else 6]))
    return sum(sum(own)) + above + 10 * np.sum(full) + 100 * np.sum(used) + int(np.any(board[0]))


FEET = {"as a list": [[1, 2, 1], [2, 2, 2]], "as a tuple": [(1, 1, 2), (2, 1, 1)]}
LEFT_FOOT = [1, 1, 2]


def tuple_and_list(board, piece):
    foot = board[5, 0], board[4, 0], board[3, 0]
    other = board[5, 3], board[5, 4], board[5, 5]
    return int(foot in FEET["as a list"]) + 2 * int(other != LEFT_FOOT) + 4 * int(foot == (0, 0, 0))


STEPS, EDGES = [[0, 1], [1, 0], [1, 1]], [(0, 1), (1, 1)]


def tuples_beside_lists(board, piece):
    total = 0
    for down, right in STEPS:
        weight = 3 if (down, right) == (1, 0) else 2 if (down, right) in EDGES else 1
        total += weight * int(board[5 - down, 3 + right])
    return (total > 4) - (total < 4) + total


def line_by_line(board, piece):
    def lines():
        yield from_cells(board[5])
        for row in board[:5]:
            yield from_cells(row)

    def from_cells(cells):
        return [int(cell) for cell in cells]

    score = 0
    for line in lines():
        for start in range(4):
            window = line[start : start + 4]
            if len(set(window)) == 2 and 0 in window:
                score += 10 ** window.count(piece) * 0.1
            if tuple(window) in PATTERNS or window == GAP:
                score -= PATTERNS.get(tuple(window), 2)
    return round(score, 2)


PATTERNS, GAP = {(1, 1, 0, 1): 5, (2, 2, 0, 2): 2.5}, [1, 0, 0, 1]
STAGES = {"early": {"centre": 3, "edge": 0.5}, "late": {"centre": 1, "edge": 2}}
EARLY, LATE = {"centre": 3, "edge": 0.5}, {"centre": 1, "edge": 2}


def features_by_name(board, piece):
    global STAGES
    stage = "early" if np.count_nonzero(board) < 12 else "late"
    worth = EARLY if stage == "early" else LATE
    features = {"centre": np.sum(board[:, 3] == piece), "edge": np.sum(board[:, 0] == piece)}
    score = sum(worth[name] * count for name, count in features.items())
    return np.tanh(score / 10) + STAGES[stage]["edge"]


def streaks(board, piece):
    rows, columns = len(board), len(board[0])
    found, best = [], float("-inf")
    for r, c in np.argwhere(board == piece):
        for dr, dc in DIRECTIONS:
            length, row, column = 0, r, c
            while 0 <= row < rows and 0 <= column < columns and board[row][column] == piece:
                length += 1
                row, column = row + dr, column + dc
            found.append(length)
            best = max(best, length - abs(c - columns // 2) / 4)
    if not found:
        return 0
    return best + sum(length**2 for length in sorted(found, reverse=True)[:3])


def kaggle_grid(board, piece):
    grid = np.asarray(board.flatten().tolist()).reshape(CONFIG.rows, CONFIG.columns)
    window = list(grid[range(5, 1, -1), range(4)])
    heights = [next((r for r in range(6) if grid[r][c]), 6) for c in range(7)]
    return window.count(piece % 2 + 1) - np.dot(heights, [1, 2, 3, 4, 3, 2, 1])


def names_used_twice(board, piece):
    score = 0
    for row in range(ROWS):
        line = BY_COLUMN
        score += line[row]
    for row in board:
        line = []
        for cell in row:
            line.append(cell == piece)
        score += sum(line)
    for row in board.T:
        line = [(at, cell) for at, cell in enumerate(row)]
        score += BY_COLUMN[line[5][1]]
    return score
