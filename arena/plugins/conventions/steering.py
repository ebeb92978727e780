"""`Steering`: how to play a program through its own game, with Arena in the person's place.

Like a `Convention`, this is plain data. It says what to do at the keyboard or the window to start a
game and to make each move, and in which of the program's variables its replies can be read.
"""

from typing import Literal, NamedTuple


class Action(NamedTuple):
    """One thing that a person does."""

    kind: Literal["type", "answer", "pick", "press", "click", "key"]
    """To "answer" is to choose in a dialog, and to "pick" is to choose an option of a setting."""
    text: str = ""
    """What is typed, the key, or the label of a button or an option."""
    numbers: tuple[int, ...] = ()
    """The point of a click and the number of its area, or the number of a button or a setting."""


class BoardView(NamedTuple):
    """Where a running program keeps its board, and how that is read."""

    variable: str
    """A path such as `play.game.board`, which begins with the name of a function or a file."""
    part: str
    """The attribute of a cell that holds its mark, or "" if a cell is its mark."""
    indexes: tuple[int, ...]
    """Where each of Arena's cells comes among the program's, or -1 for one that it lacks.

    Arena's go row by row from the top. In mancala they are the program's own pits and store, in
    the order of sowing, and then the person's.
    """
    marks: tuple[str, ...] = ()
    """The program's own mark and the person's, as Python writes them. Mancala has none."""


class Seat(NamedTuple):
    """How to play a game in which the program moves first, or one in which it moves second."""

    arguments: tuple[str, ...]
    """The command line that starts the program."""
    opening: tuple[Action, ...]
    """What leads through the menus, as far as the person's first move."""
    board: BoardView
    moves: tuple[tuple[str, tuple[Action, ...]], ...]
    """Each move as Arena writes it, with what the person does to make it."""
    answers: tuple[tuple[str, str], ...] = ()
    """Each place in the code at which something other than a move is asked, with the answer."""
    taken_back: tuple[tuple[Action, ...], int] | None = None
    """If the program always lets the person begin, a move to make and when to take it back."""


class Steering(NamedTuple):
    """How to play a program through its own game."""

    entry: str
    """The name of the module to run as the main program, or "" for the agent's own."""
    seats: tuple[Seat, Seat]
    """How it is played as the first player, and as the second."""

    def in_words(self) -> str:
        """Describe how the program is played, in a sentence or two."""
        first, second = self.seats
        file = f" in {self.entry.rpartition('.')[2]}.py" if self.entry else ""
        board = second.board.variable.partition(".")[2]
        said = (
            f"It is played through its own game{file}, where Arena enters the opponent's moves "
            f"and reads its replies from {board}."
        )
        if first.taken_back:
            said += " To have it begin, Arena makes a move and takes that back."
        return said
