"""Exact questions about games and agents. Each command has a module here.

    solve      the value of a position
    analyze    every move as an agent sees it, with `search_tree` and `search_steps`
    verify     whether an agent can ever lose, from a `game_graph`
    examine    an agent's answers to an `exam`
    explain    the move that lost each game of a run
    annotate   every move of a run, with the `horizon_curve`

The last three ask `judge` whether a move is a blunder.
"""
