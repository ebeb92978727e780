# Marking a class: each file in the folder meets the built-in agents, but not the other files.
game: tic-tac-toe
games_per_pair: 20
format: gauntlet
challengers: [student/*]
agents:
  - {name: student, type: python, source: ../agents/submissions/*.py}
  - minimax
  - greedy
  - random
limits: {watchdog: 5}
expect:
  - {agent: student/negamax, max_losses: 0}
