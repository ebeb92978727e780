# What Gradescope runs for each submission. Change the game, the file's name and the points.
game: tic-tac-toe
games_per_pair: 20
format: gauntlet
challengers: [student/*]
agents:
  # Keep "submissions: class". run_autograder puts the student's files in that folder.
  - {name: student, type: python, submissions: class, source: tictactoe.py}
  - minimax
  - random
# Seconds for a move, and the student's share of the container's 768 MB.
limits: {watchdog: 30, memory_mb: 384}
expect:
  - {agent: student/*, max_forfeits: 0, points: 1}
  - {agent: student/*, against: random, min_score: 0.7, points: 2}
  - {agent: student/*, min_horizon: 2, points: 2} # It takes a win, and blocks one.
  - {agent: student/*, never_loses: true, points: 3}
  - {agent: student/*, max_blunders: 0, points: 2}
