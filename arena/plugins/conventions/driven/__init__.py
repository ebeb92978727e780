"""Playing a program through its own game, when no call of its agent can be copied.

Arena sits in the person's place. It types or clicks the opponent's moves, and reads the program's
replies from its board. So it need not understand the program's functions or its objects.

Start at `driver`, which plays one such game by a `Steering`. Its `tracker` follows the game on the
program's `boards`. By `taking_back`, it lets a program begin that always waits for the person.
`agent` uses it in real games.

The rest finds the steering. `choosing` picks one of the program's games, and `learning` finds how
to play it in each seat. For that it takes `drafts` and `controls` from the game's transcript, and
tries them by `testing`.
"""
