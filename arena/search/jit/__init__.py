"""Compiles ordinary classes and functions with Numba.

Compiled code may use integers, booleans, tuples of them, buffers (arrays of 64-bit integers), the
operations in `arena.core.bitops` and `arena.core.compiled`, other functions that keep these rules,
and the fields and methods of objects. A function may call itself. It cannot allocate, use `:=`, or
assign to a field, so anything that changes lives in a buffer. It can raise only from a method that
is marked `stays_in_python`, which the interpreter runs.

    cache           gives a function's machine code, compiling it the first time only
    tiers           runs a search interpreted until it is worth compiling, and has been compiled
    fingerprint     hashes all that goes into that code
    native          loads machine code and calls it
    struct_layout   copies an object's fields to where machine code can read them
    compiler        turns a function into machine code
    intrinsics      the machine instructions that replace helpers such as `count_bits`
    users           compiles a user's heuristic, by stricter rules of its own

Only `compiler` and `intrinsics` need Numba, which takes most of a second to start.
"""
