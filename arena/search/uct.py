from arena.search.mcts import NOBODY as NOBODY  # forward
from arena.search.mcts import UNPROVEN as UNPROVEN  # forward
