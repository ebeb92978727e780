from arena.results.game_spool import GamesTable as GamesTable  # forward
