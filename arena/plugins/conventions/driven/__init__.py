"""Playing a program through its own game, when no call of its agent can be copied.

Arena sits in the person's place. It types or clicks the opponent's moves, and reads the program's
replies from its board. So it need not understand the program's functions or its objects.

Start at `driver`, which plays one such game by a `Steering`. `agent` does that in real games.
`learning` finds the steering from a transcript: `boards` finds the board in it, and `controls` how
a move is entered. `taking_back` lets a program begin that always waits for the person's move.
"""
