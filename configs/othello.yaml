# Othello's heuristics at one depth, and what two more plies are worth beside them.
game: othello
seed: 7
games_per_pair: 60
openings: {plies: 4}
agents:
  - name: depth-4
    type: minimax
    depth: 4
    sweep: {heuristic: [zero, discs, mobility, positional, combined]}
  - {name: depth-6-combined, type: minimax, depth: 6}
expect:
  - {agent: depth-4-combined, against: depth-4-discs, min_score: 0.8}
