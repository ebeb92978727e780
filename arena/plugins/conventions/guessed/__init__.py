"""Guessing how to call a program, where its own game has not shown that.

Start at `guessing`. It races the `conventions` that a function's parameters suggest, and `choosing`
picks the agent from the functions that play. `proof` says what evidence a guess needs, and
`binding` holds it to whatever the game did show.

If a program keeps the position itself, `holders` lists the ways to give it one. `objects` finds its
boards, and `replays` finds a method that plays a move.
"""
