"""Keeping each game of a user's agent independent of the games before it.

`checkpoint` saves the agent's variables just after it has loaded, and `restoring` puts them back
before each game. `seeding` seeds the agent's random generators for each game, and `caches` decides
whether the entries of its `functools.cache` may be kept from one game to the next.
"""
