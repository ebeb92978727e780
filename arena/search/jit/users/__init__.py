"""Compiles a user's `score(board, piece, **weights)`, if it is known to mean the same compiled.

Numba is not used here, as it gives Python's numbers and NumPy's the same types, and makes an int
into a float wherever a variable may hold either. This compiler knows which classes each value may
have.

    compiler              translates until no type changes any more, and makes an object file
      definitions         finds each function's syntax tree
      liveness            finds the variables that will not be read again
      translator          the statements and expressions that compile
      allowed             the functions and methods that compile
      operations          sends each operator to one of these:
        arithmetic, containers, arrays        which generate machine code
        library, numpy_library                which are Python, compiled like the user's code
      emitter, kinds      branches, loops and memory; and the compile-time types of values

The machine code need not score every position. Wherever Python might raise, or a number might not
fit, it "declines": it returns `NO_SCORE`, and the original Python function scores that position. So
every failure that a user sees is Python's own.
"""
