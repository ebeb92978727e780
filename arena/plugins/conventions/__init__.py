"""Playing a program as it was written, by finding how it expects to be called.

A *convention* says which function to call, how the board is spelled, what the other arguments are,
and how the answer is read. It is plain data, defined in `convention`. Read that module first, and
then `finding`, which leads through the steps:

    own_game    runs the program's own game, with Arena as the person, and records the calls
    sizes       notices a program that is written for another size of board
    seen        turns the recorded calls into conventions, and checks them
    guessed     invents conventions from the program's text, if no seen call works
    driven      plays the program through its own game, if no guess holds either

Those steps share the rest:

    trying      runs the user's code harmlessly, and races conventions against each other
    positions   makes the test positions for a race, and weighs the moves that are played in them
    playing     calls a program by a convention, in trials and in real games, and describes one
    program     reads a program's text and its values, without running it
"""
