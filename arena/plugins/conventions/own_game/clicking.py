"""Arena as the person at the window of a program's own game.

The person first deals with whatever looks like a menu: the level, the side, the mode with the
computer, and then a button that starts the game. After that it clicks about on the board, and now
and then tries another button, until a board changes.
"""

import re
from collections.abc import Callable, Hashable, Sequence

from arena.plugins.conventions.convention import Shape
from arena.plugins.conventions.own_game.person import Person
from arena.plugins.conventions.playing.boards import shapes_for
from arena.plugins.conventions.program import vocabulary as words
from arena.plugins.conventions.program.vocabulary import Words
from arena.plugins.scripts.window import WORD, Area, Button, Point, Setting, View

_AVOIDED = Words(
    r"quit exit close help rules instructions about credits load save train\w* online network "
    "server back undo redo reset restart again menu hint resign surrender pause stop cancel "
    "salir sair quitter beenden"
)
_LEVELS = Words(
    r"easy beginner novice random f[aá]cil\w* medium normal intermediate hard difficult "
    r"dif[ií]cil\w* advanced impossible unbeatable expert master level depth"
)
_SIDES = Words("x o black white red yellow first second 1st 2nd")
_WITH_THE_COMPUTER = Words(r"single\w* solo one 1 1p pve pvc pvai minimax alpha\w*")
_STARTS = Words("start play begin new ok go continue confirm submit apply jugar jogar jouer")
_STATUS = re.compile(r"[\w)][\w)] ?: *\w|\b(turn|thinking|wins?|score)\b|^(select|choose) ", re.I)
"""Finds a label that only reports or asks. A click on "Level: hard" would change the level."""
_CLICKS_BETWEEN_BUTTONS = 5
_KEYS = "\r 54321"
"""The keys to try if nothing else helps. A digit may be a level, so the high ones come first."""
_FEWEST_CELLS = 9
_HIGHEST_LEVEL = 5
"""A level that is a number is usually a depth, and a much greater one would take too long."""
_CANDIDATE_POINTS = 3
_RANKS = 8


class Clicker:
    """Uses the window in one run of a game. The `Person` picks among options, and ends the run."""

    def __init__(self, person: Person) -> None:
        self._person, self._random = person, person.random
        self._done: set[Hashable] = set()
        """The buttons and settings that have been dealt with."""
        self._missed: set[Hashable] = set()
        """The cells and points that have been clicked since a board last changed."""
        self._turns = 0
        self._has_clicked = self._is_playing = self._knows_the_words = False
        self._is_chess = Shape.FEN in shapes_for(person.game)
        self._pawns_tried = 0
        self._ahead_of_pawn: tuple[int, int] | None = None
        """The row and the column of the square to click on next, to finish a move in chess."""

    def choose(self, labels: Sequence[str], question: str) -> int:
        """Return the index of one of a dialog's answers."""
        return self._person.choose(labels, question)

    def type(self, prompt: str) -> str:
        """Return the text to type in a box."""
        return self._person.type(prompt)

    def act(self, view: View) -> None:
        """Do one of the things that a window offers."""
        if self._person.waits():
            self._missed.clear()
            self._pawns_tried = 0
            self._is_playing |= self._has_clicked
        self._turns += 1
        new = [b for b in view.buttons if b.identity not in self._done and b.label not in _AVOIDED]
        menu = [b for b in new if self._is_in_a_menu(b) and not _STATUS.search(b.label)]
        cells = [each for each in view.buttons if not self._is_in_a_menu(each)]
        if not self._is_playing and (self._set(view) or self._use_menu(menu)):
            self._knows_the_words = True
            return
        others = [each for each in menu if each.label not in _LEVELS]
        shows_a_board = len(cells) + sum(len(each.spots) for each in view.areas) >= _FEWEST_CELLS
        is_a_strange_menu = len(others) > 1 and not (shows_a_board or self._knows_the_words)
        tries_a_button = is_a_strange_menu or self._turns % _CLICKS_BETWEEN_BUTTONS == 0
        if (cells or view.areas) and (self._is_playing or not tries_a_button):
            self._click(cells, view.areas)
        elif others:
            # In a menu, each button deserves a game of its own. Beside a board, none does.
            self._press_one_of(others[:1] if shows_a_board else others, leaves_the_rest=False)
        elif view.press_key:
            view.press_key(_KEYS[self._turns // _CLICKS_BETWEEN_BUTTONS % len(_KEYS)])

    def _is_in_a_menu(self, button: Button) -> bool:
        """Tell whether a button has words on it. Before play begins, "X" counts as one."""
        is_a_side = button.label in _SIDES and not self._has_clicked
        return is_a_side or bool(WORD.search(button.label))

    def _set(self, view: View) -> bool:
        """Pick an option of a setting. Return False if there is none left to pick."""
        for setting in view.settings:
            if setting.identity not in self._done:
                self._done.add(setting.identity)
                options = _worth_picking(setting)
                setting.pick(options[self.choose(options, setting.question)])
                return True
        return False

    def _use_menu(self, buttons: list[Button]) -> bool:
        """Press a button that leads towards a game with the computer. Return False if none does."""
        for kind in (_LEVELS, _SIDES):
            options = [each for each in buttons if each.label in kind]
            if len(options) > 1:
                self._press_one_of(options, leaves_the_rest=True)
                return True
        is_wanted: Callable[[str], bool]
        for is_wanted in (_is_against_the_computer, _STARTS.__contains__):
            if options := [each for each in buttons if is_wanted(each.label)]:
                self._press_one_of(options, leaves_the_rest=False)
                return True
        return False

    def _press_one_of(self, buttons: list[Button], leaves_the_rest: bool) -> None:
        labels = [each.label for each in buttons]
        button = buttons[self.choose(labels, "") if len(buttons) > 1 else 0]
        self._done.update(each.identity for each in (buttons if leaves_the_rest else [button]))
        button.press()

    def _click(self, cells: list[Button], areas: list[Area]) -> None:
        """Click on a cell or a point that has not been tried since a board last changed."""
        self._has_clicked = True
        if self._is_chess and (areas or len(cells) == _RANKS**2):
            self._move_a_pawn(cells, areas)
            return
        untried = [each for each in cells if each.identity not in self._missed]
        # Beside an area, what look like cells may be only the board's numbering.
        if areas and (self._turns % _CLICKS_BETWEEN_BUTTONS != 1 or not untried):
            area = self._random.choice(areas)
            area.click(self._point_in(area))
        else:
            cell = self._random.choice(untried or cells)
            self._missed.add(cell.identity)
            cell.press()

    def _move_a_pawn(self, cells: list[Button], areas: list[Area]) -> None:
        """Click on a pawn's first square, or on the one ahead of it if that was the last click."""
        if self._ahead_of_pawn:
            (row, column), self._ahead_of_pawn = self._ahead_of_pawn, None
        else:
            self._pawns_tried += 1
            # The person's pieces are usually at the bottom.
            row, ahead = (6, 5) if self._pawns_tried % 3 else (1, 2)
            column = self._random.randrange(_RANKS)
            self._ahead_of_pawn = ahead, column
        if len(cells) == _RANKS**2:
            cells[row * _RANKS + column].press()
            return
        area = max(areas, key=lambda each: min(each.size))
        square = min(area.size) // _RANKS
        area.click((column * square + square // 2, row * square + square // 2))

    def _point_in(self, area: Area) -> Point:
        """Pick the middle of a shape, or any point. A central move is more often legal."""
        width, height = area.size
        points = [(self._random.randrange(width), self._random.randrange(height))]
        spots = [each for each in area.spots if each not in self._missed]
        if spots and self._random.random() < 0.5:
            points = self._random.choices(spots, k=_CANDIDATE_POINTS)
        elif self._random.random() < 0.5:
            points = [((points[0][0] + width // 2) // 2, (points[0][1] + height // 2) // 2)]
        point = min(points, key=lambda at: abs(2 * at[0] - width) + abs(2 * at[1] - height))
        self._missed.add(point)
        return point


def _worth_picking(setting: Setting) -> list[str]:
    """List the options of a setting that may be picked, beginning with the usual one.

    A size or a depth is left as it is, unless it is a level that merely starts at its lowest.
    """
    options = sorted(setting.options, key=lambda option: option != setting.usual)
    if not re.fullmatch(r"[\d x]+", options[0]):
        return options
    numbers = [each for each in options if each.isdecimal() and int(each) <= _HIGHEST_LEVEL]
    is_lowest_level = options[0] in ("0", "1") and len(numbers) > 2
    return [max(numbers, key=int)] if is_lowest_level else options[:1]


def _is_against_the_computer(label: str) -> bool:
    mentions = sum(word in words.COMPUTER for word in re.findall(r"\w+", label))
    return mentions == 1 or (not mentions and label in _WITH_THE_COMPUTER)
