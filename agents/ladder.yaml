# Four agents, depth-2 to depth-8, each with the game's default heuristic.
name: depth
type: minimax
sweep:
  depth: [2, 4, 6, 8]
