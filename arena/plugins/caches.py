from arena.plugins.fresh_games.caches import CACHES as CACHES  # forward
