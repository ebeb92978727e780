# Marking a class. Each submission meets the built-in agents, but not the other submissions.
# The run writes marks.csv, and a page of feedback for each student.
game: tic-tac-toe
games_per_pair: 20
format: gauntlet
challengers: [student/*]
agents:
  # Arena finds how to call each program, and runs it in a sandbox. To hold them all to a course's
  # own convention, add "interface: cs50". For a zip from Canvas, Moodle or Gradescope, write
  #   submissions: submissions.zip, source: tictactoe.py, roster: grades.csv
  # in place of the source below. The run then fills in the gradebook too.
  - {name: student, type: python, source: ../agents/submissions/*.py}
  - minimax
  - greedy
  - random
# Seconds for a move. Allow 30 if your class does not prune: the first move can then take 10.
limits: {watchdog: 5}
expect:
  - {agent: student/*, max_forfeits: 0, points: 1}
  - {agent: student/*, against: random, min_score: 0.7, points: 2}
  - {agent: student/*, min_horizon: 2, points: 2} # It takes a win, and blocks one.
  - {agent: student/*, never_loses: true, points: 3}
  - {agent: student/*, max_blunders: 0, points: 2}
  # With no points, an entry decides the exit code. Here it checks the model answer, which is
  # among the sample submissions. Remove it for a class of your own.
  - {agent: student/negamax, max_losses: 0}
