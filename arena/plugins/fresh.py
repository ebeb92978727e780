from arena.plugins.fresh_games.restoring import CannotRestoreError as CannotRestoreError  # forward
from arena.plugins.fresh_games.restoring import Restoring as Restoring  # forward
from arena.plugins.fresh_games.restoring import (
    restoring_if_possible as restoring_if_possible,
)  # forward
