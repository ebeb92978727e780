"""Playing a program as it was written, by finding how it expects to be called.

A *convention* says which function to call, how the board is spelled, what the other arguments are,
and how the answer is read.
"""
