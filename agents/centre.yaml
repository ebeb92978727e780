# Arena's search with a heuristic of your own.
type: minimax
depth: 3
heuristic: centre.py:score
