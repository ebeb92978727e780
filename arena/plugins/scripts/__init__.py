"""Loading a script or a notebook for its functions, without starting its own game.

Students' programs open windows, ask for input and play a game as soon as they are run. `running`
runs such a file one statement at a time, and stops where its game begins. `side_effects` works out
what a skipped statement would have changed, and `guards` keeps the script from connecting to a
server or altering Python files.

`libraries` decides which imports are replaced by the placeholders in `stand_ins`. A few parts of
those libraries work all the same: see `pygame_parts`, `tkinter_parts` and `text_parts`. Through
`window`, the first two let a person play the program's own game.
"""
