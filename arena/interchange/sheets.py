from arena.interchange.export import GAME_COLUMNS as GAME_COLUMNS  # forward
from arena.interchange.export import game_columns as game_columns  # forward
from arena.interchange.export import write_table as write_table  # forward
