"""The built-in games that are written in plain Python, just as a user would write a game.

Each file stands alone and imports nothing from Arena, so a copy of it is a game of your own.
`arena.plugins.shipped_games` gives each its name and options, and loads it like any user's file.
"""
