from arena.search.mcts import MonteCarloSearcher as MonteCarloSearcher  # forward
from arena.search.mcts import MoveStatistics as MoveStatistics  # forward
