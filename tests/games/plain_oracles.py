"""Second implementations of the games in plain Python: OpenSpiel's, and two naive ones.

Each has `legal()`, the names of the legal moves; `play(name)`; `player()`, 0 or 1; `winner()` once
no move is legal, as 0, 1 or None; and `rows()`, the numbers that Arena's board should begin with.
"""

import re
from itertools import product
from string import ascii_lowercase


class OpenSpielOracle:
    def __init__(self, name, **options):
        import pyspiel  # Only the tests that are marked as needing it come here.

        self.options = options
        self.state = pyspiel.load_game(name, options).new_initial_state()

    def legal(self):
        return {self.name_of(action): action for action in self.state.legal_actions()}

    def play(self, name):
        self.state.apply_action(self.legal()[name])

    def player(self):
        return self.state.current_player()

    def winner(self):
        return {1: 0, -1: 1, 0: None}[self.state.returns()[0]]


class OpenSpielKalah(OpenSpielOracle):
    """Its pits are 1 to 6 and 8 to 13, and its stores 7 and 0. It has only the one size."""

    def __init__(self):
        super().__init__("mancala")

    def name_of(self, action):
        return str(action % 7)

    def rows(self):
        ring = [int(seeds) for seeds in self.state.observation_tensor(0)[:14]]
        rows = [ring[1:8], ring[8:] + ring[:1]]
        # At the end it counts the seeds in the pits, but leaves them there.
        return [[0] * 6 + [sum(row)] for row in rows] if self.state.is_terminal() else rows


class OpenSpielGomoku(OpenSpielOracle):
    def __init__(self, size=15):
        super().__init__("gomoku", size=size)

    def name_of(self, action):
        row, column = divmod(action, self.options["size"])
        return f"{ascii_lowercase[column]}{self.options['size'] - row}"

    def rows(self):
        return [[".bw".index(cell) for cell in row] for row in str(self.state).split()[1:]]


class OpenSpielBreakthrough(OpenSpielOracle):
    """Its first player starts at the top, so its board is Arena's upside down."""

    def __init__(self, rows=8, columns=8):
        super().__init__("breakthrough", rows=rows, columns=columns)

    def name_of(self, action):
        column, row, to_column, to_row = self.state.action_to_string(action)[:4]
        top = ord("1") + self.options["rows"]  # It labels the tenth row ":", which follows "9".
        return f"{column}{top - ord(row)}{to_column}{top - ord(to_row)}"

    def rows(self):
        rows = str(self.state).splitlines()[-2::-1]
        return [[".bw".index(cell) for cell in row[1:]] for row in rows]


class OpenSpielUltimate(OpenSpielOracle):
    """Where a player may choose the small board, it makes that choice an action of its own."""

    def __init__(self):
        super().__init__("ultimate_tic_tac_toe")

    def legal(self):
        return dict(self.paths(self.state))

    def paths(self, state, *chosen):
        for action in state.legal_actions():
            text = state.action_to_string(action)
            if text.startswith("Choose"):
                yield from self.paths(state.child(action), action)
            else:
                small, row, column = map(int, re.findall(r"\d", text))
                name = f"{ascii_lowercase[small % 3 * 3 + column]}{small // 3 * 3 + row + 1}"
                yield name, (*chosen, action)

    def play(self, name):
        for action in self.legal()[name]:
            self.state.apply_action(action)

    def rows(self):
        rows = [row.replace(" ", "") for row in str(self.state).splitlines()[:11] if row]
        return [[".xo".index(cell) for cell in row] for row in rows]


class NaiveKalah:
    """One ring of holes, for the sizes that OpenSpiel lacks. Seeds are sown along a list."""

    def __init__(self, pits=6, seeds=4):
        self.pits, self.mover = range(1, pits + 1), 0
        self.holes = {(side, pit): seeds for side in (0, 1) for pit in self.pits}
        self.holes |= {(0, "store"): 0, (1, "store"): 0}

    def legal(self):
        return [str(pit) for pit in self.pits if self.holes[self.mover, pit]]

    def play(self, name):
        me, holes = self.mover, self.holes
        ring = [(me, pit) for pit in (*self.pits, "store")] + [(1 - me, pit) for pit in self.pits]
        hand, holes[me, int(name)] = holes[me, int(name)], 0
        sown = (ring * (hand + 1))[int(name) :][:hand]
        for hole in sown:
            holes[hole] += 1
        side, pit = last = sown[-1]
        if pit != "store":
            self.mover = 1 - me
            opposite = 1 - me, self.pits[-pit]
            if side == me and holes[last] == 1 and holes[opposite]:
                self.gather(me, [last, opposite])
        sides = [[(side, pit) for pit in self.pits] for side in (0, 1)]
        if any(sum(map(holes.get, side)) == 0 for side in sides):
            self.gather(0, sides[0])
            self.gather(1, sides[1])

    def gather(self, player, holes):
        for hole in holes:
            self.holes[player, "store"] += self.holes[hole]
            self.holes[hole] = 0

    def player(self):
        return self.mover

    def winner(self):
        lead = self.holes[0, "store"] - self.holes[1, "store"]
        return None if lead == 0 else int(lead < 0)

    def rows(self):
        return [[self.holes[side, pit] for pit in (*self.pits, "store")] for side in (0, 1)]


class HistoryOracle:
    """A game that keeps no board, and works everything out from the cells played so far."""

    def __init__(self, rows, columns):
        self.grid = [[(row, column) for column in range(columns)] for row in range(rows)]
        self.history = []

    def legal(self):
        free = [cell for row in self.grid for cell in row if cell not in self.history]
        return {
            f"{ascii_lowercase[column]}{row + 1}": (row, column)
            for row, column in self.allowed(free)
        }

    def play(self, name):
        self.history.append(self.legal()[name])

    def player(self):
        return len(self.history) % 2


class NaiveIsolation(HistoryOracle):
    def __init__(self, rows=7, columns=7):
        super().__init__(rows, columns)

    def allowed(self, free):
        if len(self.history) < 2:
            return free
        row, column = self.history[-2]
        return [(r, c) for r, c in free if (r - row) ** 2 + (c - column) ** 2 == 5]

    def winner(self):
        return 1 - self.player()

    def rows(self):
        held = dict.fromkeys(self.history, 3)
        held |= {cell: 1 + ply % 2 for ply, cell in list(enumerate(self.history))[-2:]}
        return [[held.get(cell, 0) for cell in row] for row in self.grid]


class NaiveUltimate(HistoryOracle):
    PLACES = frozenset(product(range(3), repeat=2))

    def __init__(self):
        super().__init__(9, 9)

    @staticmethod
    def has_line(places):
        """Three places are in a line if one is midway between the other two."""
        pairs = product(places, repeat=2)
        return any(a != b and ((a[0] + b[0]) / 2, (a[1] + b[1]) / 2) in places for a, b in pairs)

    @staticmethod
    def inside(small, cells):
        return {(r % 3, c % 3) for r, c in cells if (r // 3, c // 3) == small}

    def won_by(self, player):
        cells = self.history[player::2]
        return {small for small in self.PLACES if self.has_line(self.inside(small, cells))}

    def allowed(self, free):
        won = [self.won_by(0), self.won_by(1)]
        if any(map(self.has_line, won)):
            return []
        free = [(r, c) for r, c in free if (r // 3, c // 3) not in won[0] | won[1]]
        sent_to = [(r % 3, c % 3) for r, c in self.history[-1:]]
        return [(r, c) for r, c in free if (r // 3, c // 3) in sent_to] or free

    def winner(self):
        return next((player for player in (0, 1) if self.has_line(self.won_by(player))), None)

    def rows(self):
        held = {cell: 1 + ply % 2 for ply, cell in enumerate(self.history)}
        return [[held.get(cell, 0) for cell in row] for row in self.grid]
