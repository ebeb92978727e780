"""Loading a script or a notebook for its functions, without starting its own game.

Students' programs open windows, ask for input and play a game as soon as they are run. `running`
runs such a file one statement at a time, and stops where its game begins. `stand_ins` replaces the
libraries that would open a window, `side_effects` works out what a skipped statement would have
changed, and `guards` keeps the script from connecting to a server or altering Python files.
"""
