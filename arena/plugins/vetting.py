from arena.plugins.validate_game import check_game as check_game  # forward
from arena.plugins.validate_game import check_options as check_options  # forward
