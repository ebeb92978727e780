from arena.interchange.export import MOVE_COLUMNS as MOVE_COLUMNS  # forward
from arena.interchange.export import MOVES_LINE as MOVES_LINE  # forward
from arena.interchange.export import MovesSheet as MovesSheet  # forward
from arena.interchange.export import move_rows as move_rows  # forward
