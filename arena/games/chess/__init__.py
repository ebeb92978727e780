"""Chess. Only `rules` and `notation` import python-chess, which is an extra."""
