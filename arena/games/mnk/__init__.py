"""Tic-tac-toe and its larger relatives: k in a row on a board of m by n."""
