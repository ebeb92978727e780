from arena.plugins.fresh_games.checkpoint import Checkpoint as Checkpoint  # forward
from arena.plugins.fresh_games.checkpoint import OpaqueError as OpaqueError  # forward
from arena.plugins.fresh_games.checkpoint import users_modules as users_modules  # forward
