from arena.agents.random_agent import UniformAgent as UniformAgent  # forward
