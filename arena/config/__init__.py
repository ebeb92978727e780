"""Turns config files, dicts and one-line descriptions into checked games, agents and tournaments.

There are three steps. `yaml_tree` or `node.from_python` makes a tree of `Node`s, which are values
that remember where they were written. `validation` checks them against the declared options. Then
`games`, `agents` and `tournaments` put the results together into the plain objects of `validated`.
"""
