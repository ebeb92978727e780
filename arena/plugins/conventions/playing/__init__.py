"""Using a convention once it is known.

`calling` asks a program for its move. For that, `boards` spells the position, `notation` writes
moves, and `answers` reads what came back. `unknowns` stands in for what Arena cannot keep up, and
`options` applies a user's settings. `reaching` finds the moves that lead to a program's board.

`named` lists the conventions that a config can name, among them those of `aima` and `kaggle`.
`wording` says a convention in a sentence, and `interface_file` writes it as Python.
"""
