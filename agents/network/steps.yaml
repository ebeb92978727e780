# Charts a network's Elo against its training step. First run train.py, which makes the checkpoints.
game: connect-four
openings: {plies: 2}
games_per_pair: 40
agents:
  - {name: net, type: mcts, simulations: 10, evaluator: "net.py:Net", checkpoint: "runs/step*.npz"}
  - random
