"""Slow and obvious rules and minimax, which share no code with Arena."""

from functools import cache

WIN = 10**9
LINES = [(0, 1, 2), (3, 4, 5), (6, 7, 8), (0, 3, 6), (1, 4, 7), (2, 5, 8), (0, 4, 8), (2, 4, 6)]
CELLS = [column + row for row in "123" for column in "abc"]


class TicTacToe(str):
    """Nine characters, in reading order."""

    @property
    def player(self):
        return self.count("X") - self.count("O")

    def is_lost(self):
        return any(self[a] == self[b] == self[c] != "." for a, b, c in LINES)

    def moves(self):
        return [] if self.is_lost() else [CELLS[i] for i in range(9) if self[i] == "."]

    def play(self, move):
        at = CELLS.index(move)
        return TicTacToe(self[:at] + "XO"[self.player] + self[at + 1 :])

    def text(self):
        return f"{self[:3]}/{self[3:6]}/{self[6:]}"

    def guess(self, player):
        total = 0
        for line in LINES:
            mine, theirs = ([self[i] for i in line].count("XO"[p]) for p in (player, 1 - player))
            total += (2**mine - 1) * (theirs == 0) - (2**theirs - 1) * (mine == 0)
        return total


EMPTY = TicTacToe("." * 9)


@cache
def tic_tac_toe_positions():
    found, frontier = {EMPTY}, [EMPTY]
    while frontier:
        board = frontier.pop()
        for child in {board.play(move) for move in board.moves()} - found:
            found.add(child)
            frontier.append(child)
    return sorted(found)


def runs(rows, columns, k):
    """Every line of k cells, as (row, column) pairs."""
    for row in range(rows):
        for column in range(columns):
            for down, right in ((0, 1), (1, 0), (1, 1), (1, -1)):
                cells = [(row + i * down, column + i * right) for i in range(k)]
                if all(0 <= r < rows and 0 <= c < columns for r, c in cells):
                    yield cells


def has_line(board, k):
    return any(
        {board[r][c] for r, c in cells} in ({"X"}, {"O"})
        for cells in cache_of_runs(len(board), len(board[0]), k)
    )


cache_of_runs = cache(lambda *shape: list(runs(*shape)))


class ConnectFour(tuple):
    """Rows from the top."""

    @property
    def player(self):
        return "".join(self).count("X") - "".join(self).count("O")

    def is_lost(self):
        return has_line(self, 4)

    def moves(self):
        return [] if self.is_lost() else [str(c + 1) for c, x in enumerate(self[0]) if x == "."]

    def play(self, move):
        column, rows = int(move) - 1, list(self)
        row = max(r for r in range(len(rows)) if rows[r][column] == ".")
        rows[row] = rows[row][:column] + "XO"[self.player] + rows[row][column + 1 :]
        return ConnectFour(rows)


def zero(state, player):
    return 0


@cache
def move_scores(state, depth, guess=zero, searcher=None):
    """Each move's score for the mover. A win in n plies is WIN - n."""
    searcher = state.player if searcher is None else searcher
    scores = {}
    for move in state.moves():
        child = state.play(move)
        if child.is_lost():
            scores[move] = WIN - 1
        elif not child.moves():
            scores[move] = 0
        elif depth == 1:
            scores[move] = guess(child, searcher) * (1 if state.player == searcher else -1)
        else:
            reply = max(move_scores(child, depth - 1, guess, searcher).values())
            scores[move] = -reply + (reply > WIN / 2) - (reply < -WIN / 2)
    return scores


def best(state, depth, guess=zero):
    scores = move_scores(state, depth, guess)
    top = max(scores.values())
    return [move for move, score in scores.items() if score == top], top
