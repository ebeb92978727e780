"""Compiles ordinary classes and functions with Numba.

Compiled code may use integers, booleans, tuples of them, buffers, the operations in
`arena.core.bitops` and `arena.core.compiled`, other such functions, and the fields and methods of
objects. A function may call itself. It cannot allocate, use `:=`, or assign to a field: what
changes lives in a buffer. It can raise only from a method that `stays_in_python`.

    cache           gives a function's machine code, compiling it the first time only
    fingerprint     hashes all that goes into that code
    native          loads machine code and calls it
    struct_layout   lays an object out as words that machine code can read
    compiler        turns a function into machine code
    intrinsics      the machine instructions that replace Arena's own primitives
    users           compiles a user's heuristic, by stricter rules of its own

Only `compiler` and `intrinsics` need Numba, which takes most of a second to start.
"""
