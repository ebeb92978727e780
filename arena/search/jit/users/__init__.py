"""Compiles a user's heuristic or game, if it is known to mean the same compiled.

Numba is not used here, as it gives Python's numbers and NumPy's the same types, and makes an int
into a float wherever a variable may hold either. This compiler knows which classes each value may
have.

    game_rules            the entries for a game's moves, play and winner
    compiler              translates until no type changes any more, and makes an object file
      boards              hands the search's cells to a function as an array or as lists
      definitions         finds each function's syntax tree
      liveness            finds the variables that will not be read again
      translator          the statements and expressions that compile
      recursion           gives a function that calls itself machine code of its own
      allowed             the functions and methods that compile
      operations          sends each operator to one of these:
        arithmetic, containers, arrays        which generate machine code
        library, numpy_library                which are Python, compiled like the user's code
      emitter, kinds      branches, loops and memory; and the compile-time types of values

The machine code need not answer in every position. Wherever Python might raise, a number might not
fit, or loops run very long, it "declines": it returns `NO_SCORE` or `DECLINED`, and the original
Python function is called instead. So every failure that a user sees is Python's own.
"""
