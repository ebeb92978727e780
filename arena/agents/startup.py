from arena.agents.launch import AlwaysForfeits as AlwaysForfeits  # forward
from arena.agents.launch import failure_to_start as failure_to_start  # forward
from arena.agents.launch import for_each_in_threads as for_each_in_threads  # forward
from arena.agents.launch import try_to_start as try_to_start  # forward
