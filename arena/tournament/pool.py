from arena.tournament.dispatch import LocalPool as LocalPool  # forward
from arena.tournament.dispatch import Pool as Pool  # forward
from arena.tournament.dispatch import new_worker as new_worker  # forward
