"""Trying the ways to call a program, whether they were seen or guessed.

`trials` runs a user's code harmlessly and within a limit, and `shortcuts` keeps its searches brief,
in part by leaving its `loops` early. `object_maker` makes its objects in that way.

A convention is put together from `choices`: one of the `candidates` for the function, one of the
`forms` of board, and some `arguments`.

`racing` takes conventions through the test positions, and `attempts` holds the replies under each.
`watching` sees which side a search plays for. `doubts` says why the best cannot be trusted,
`omissions` what it leaves out of the program's player, and `found` holds the outcome.
"""
