"""Keeping each game of a user's agent independent of the games before it.

`restoring` begins each game by going back to a `checkpoint` of the agent's variables. `seeding`
seeds its random generators for each game, and `caches` decides whether the entries of its
`functools.cache` may stay.
"""
