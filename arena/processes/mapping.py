from arena.processes.pool import map_on_every_core as map_on_every_core  # forward
