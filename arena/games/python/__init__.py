"""A user's own game, in plain Python."""
