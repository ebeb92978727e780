from arena.plugins.fresh_games.seeding import (
    keeping_global_generators as keeping_global_generators,
)  # forward
