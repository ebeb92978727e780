from arena.interchange.export import game_files as game_files  # forward
