from arena.plugins.fresh_games.restoring import (
    restoring_if_possible as restoring_if_possible,
)  # forward
