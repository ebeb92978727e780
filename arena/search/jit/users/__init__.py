"""Compiles a user's `score(board, piece, **weights)`, if it is known to mean the same compiled.

Numba is not used here, as it gives Python's numbers and NumPy's the same types, and makes whole
numbers into floats where the two meet. This compiler knows which classes each value may have.

    compiler              repeats the translation until it settles, and makes an object file
      definitions         finds each function's syntax
      liveness            finds the variables that will not be read again
      translator          the statements and expressions that compile
      allowed             the functions and methods that compile
      operations          sends each operator to one of these:
        arithmetic, containers, arrays        which write machine code
        library, numpy_library                which are Python, and are compiled as the user's is
      emitter, kinds      branches, loops and memory; and what is known of a value

The machine code need not answer. Wherever Python might raise, or a number might not fit, it
declines by giving `NO_SCORE`, and Python is asked about that position. So every failure that a
user sees is Python's own.
"""
