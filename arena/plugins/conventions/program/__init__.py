"""Reading a program without running it.

`outline` reads its text, and `reach` its compiled code. `vocabulary` says what a name suggests.
`project` finds the other files that belong to it, and `quotations` picks lines to show to its user.
`introspection` looks into its values, and `likeness` compares them.

Three things are read from the text, as the first moves of a game do not show them. `hints` tells a
search that only advises the person, `phases` a setting that changes as the game goes on, and
`own_rules` a caller that picks some moves itself.
"""
