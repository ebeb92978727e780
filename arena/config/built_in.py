from arena.config.agents import read_built_in_agent as read_built_in_agent  # forward
from arena.config.games import read_built_in_game as read_built_in_game  # forward
