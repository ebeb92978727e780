"""Game-tree search, written to work for any game. Start reading at `textbook.py`."""
