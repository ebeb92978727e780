"""Turns config files, dicts and one-line specs into validated games, agents and tournaments.

The way through is: `yaml_tree` or `node.from_python` makes a tree of nodes, which remember where
they were written; `validation` checks the nodes against the declared options; and `games`, `agents`
and `tournaments` put the results together into the plain objects of `validated`.
"""
