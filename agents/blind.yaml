# Sees wins and losses two plies ahead, and nothing else.
type: minimax
depth: 2
heuristic: zero
