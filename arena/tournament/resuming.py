from arena.tournament.resume import games_to_play as games_to_play  # forward
from arena.tournament.resume import recheck_folder as recheck_folder  # forward
