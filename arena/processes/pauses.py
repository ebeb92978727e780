from arena.processes.clocks import PAUSES as PAUSES  # forward
from arena.processes.clocks import SHORTEST_PAUSE as SHORTEST_PAUSE  # forward
from arena.processes.clocks import awake as awake  # forward
