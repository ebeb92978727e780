"""Kalah: sow your seeds round the board, and gather more in your store than your opponent does.

Each player has a row of the board: their pits in the order of sowing, and then their store.

    player 1    4 4 4 4 4 4 0
    player 2    4 4 4 4 4 4 0

On the table the rows form a ring, so a player's first pit faces the opponent's last.
"""

import numpy as np

SIDES = ("South", "North")
LOOK = "pits"


def start(pits: int = 6, seeds: int = 4) -> np.ndarray:
    return np.array([[seeds] * pits + [0], [seeds] * pits + [0]])


def moves(board: np.ndarray, player: int) -> list[int]:
    """A move is the number of a pit. Each player's are numbered from 1, towards their store."""
    pits = board.shape[1] - 1
    return [pit + 1 for pit in range(pits) if board[player - 1, pit] > 0]


def play(board: np.ndarray, player: int, move: int) -> int:
    mine, theirs, store = player - 1, 2 - player, board.shape[1] - 1

    # Sow the seeds one by one, in every pit and in the player's own store.
    row, pit = mine, move - 1
    seeds = board[row, pit]
    board[row, pit] = 0
    for _ in range(seeds):
        pit += 1
        if pit > store or (pit == store and row == theirs):
            row, pit = 1 - row, 0
        board[row, pit] += 1

    # A last seed in an empty pit of the player's captures any seeds that face it.
    facing = store - 1 - pit
    if row == mine and pit != store and board[mine, pit] == 1 and board[theirs, facing] > 0:
        board[mine, store] += 1 + board[theirs, facing]
        board[mine, pit] = board[theirs, facing] = 0

    # When the game ends, the seeds that are left go to the store on their own side.
    if is_over(board):
        for side in (mine, theirs):
            board[side, store] = board[side].sum()
            board[side, :store] = 0

    # A last seed in the store earns another move.
    return player if pit == store else 3 - player


def is_over(board: np.ndarray) -> bool:
    """Tell whether either player's pits are all empty."""
    return not board[0, :-1].any() or not board[1, :-1].any()


def winner(board: np.ndarray, player: int) -> int | None:
    if not is_over(board):
        return None
    first, second = board[0].sum(), board[1].sum()
    if first == second:
        return 0
    return 1 if first > second else 2


def score(board: np.ndarray, piece: int, stored: float = 1, in_pits: float = 0.25) -> float:
    """Count the lead in seeds. Those in a store are safe, and those in pits may yet be lost."""
    mine, theirs = board[piece - 1], board[2 - piece]
    lead_in_store = int(mine[-1] - theirs[-1])
    lead_in_pits = int(mine[:-1].sum() - theirs[:-1].sum())
    return stored * lead_in_store + in_pits * lead_in_pits


def ending(board: np.ndarray) -> str:
    first, second = board[0].sum(), board[1].sum()
    return f"one side is empty, {first} {'seed' if first == 1 else 'seeds'} to {second}"


def why_illegal(board: np.ndarray, player: int, move: int) -> str:
    pits = board.shape[1] - 1
    return "that pit is empty" if 1 <= move <= pits else f"the pits go from 1 to {pits}"


def view(board: np.ndarray) -> np.ndarray:
    """Turn the board into a ring: player 1 sows along the bottom, and player 2 back on top."""
    return np.array([board[1, ::-1], board[0]])


def cells(board: np.ndarray, move: int, player: int) -> list[tuple[int, int]]:
    """Find a move's pit in the view."""
    return [(1, move - 1)] if player == 1 else [(0, board.shape[1] - move)]
