"""Exact questions about games and agents. Each command has a module here.

    solve      the value of a position
    analyze    an agent's score for each move; `search_tree` and `search_steps` trace a search
    verify     whether an agent can ever lose; `game_graph` lists a small game's positions
    examine    an agent's mistakes in test positions, which `exam` chooses
    explain    the move that lost each game of a run
    annotate   a verdict on every move of a run; `horizon_curve` retries blunders with more depth

The last three ask `judge` whether a move is a blunder.
"""
