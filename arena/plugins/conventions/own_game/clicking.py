"""Arena as the person at the window of a program's own game.

The person first deals with whatever looks like a menu: the level, the side, the mode with the
computer, and then a button that starts the game. After that it clicks about on the board, and now
and then tries another button, until a board changes.
"""

import re
from collections.abc import Callable, Hashable, Sequence
from functools import partial
from math import dist, isqrt
from statistics import median

from arena.plugins.conventions.convention import Shape
from arena.plugins.conventions.own_game.person import Person
from arena.plugins.conventions.own_game.prompts import LEAVING, computers_in
from arena.plugins.conventions.playing.boards import shapes_for
from arena.plugins.conventions.program import vocabulary as words
from arena.plugins.conventions.program.vocabulary import NAMED_LEVEL, Words
from arena.plugins.scripts.window import ARROWS, WORD, Area, Button, Point, Setting, View

_AVOIDED = Words(
    f"{LEAVING} close credits redo reset restart again menu hint resign surrender pause stop "
    "cancel 认输 重新"
)
_SIDES = Words("x o black white red yellow first second 1st 2nd 先手 后手 执黑 执白")
_WITH_THE_COMPUTER = Words(r"single\w* solo one 1 1p pve pvc pvai minimax alpha\w*")
_STARTS = Words(
    "start play begin new ok go done continue confirm submit apply "
    "jugar jogar jouer iniciar 开始 确定"
)
_NEW = Words("new")
_STATUS = re.compile(
    r"[\w)][\w)] ?: *\w(?![^(]*\))|\b(turn|thinking|wins?|score)\b|^(select|choose) ", re.I
)
"""Finds a label that only reports or asks, as "Level: hard" does. A colon in brackets is none."""
_CLICKS_BETWEEN_BUTTONS = 5
_CAREFUL_CLICKS = 4
"""The first clicks avoid any panel below or beside the board, where a click may crash a game."""
_KEYS_IN_A_MENU, _KEYS_AT_A_BOARD, _DIGITS_FOR_MOVES = "\r 54321", "\r 5↓", "34567"
"""The keys to try if nothing else helps. A low digit may set an easy level, so it comes last."""
_MOST_RAISES_OF_A_LEVEL = 4
_FEWEST_CELLS = 9
_HIGHEST_LEVEL = 5
"""A level that is a number is usually a depth, and a much greater one would take too long."""
_RANKS = 8


class Clicker:
    """Uses the window in one run of a game. The `Person` picks among options, and ends the run."""

    def __init__(self, person: Person) -> None:
        self._person, self._random = person, person.random
        self.choose, self.type = person.choose, person.type
        self._done: set[Hashable] = set()
        """The buttons and settings that have been dealt with."""
        self._missed: set[Hashable] = set()
        """The cells and points that have been clicked since a board last changed."""
        self._raised: list[str] = []
        """The labels that a button had when it was pressed to raise the level."""
        self._turns = 0
        self._last_key = self._moving_key = ""
        """The key that was pressed in the last turn, and the one that has made a move, if any."""
        self._has_clicked = self._is_playing = self._knows_the_words = False
        self._has_clicked_an_area = self._moves_in_an_area = False
        """Whether the last click was not on a button, and whether such a click has made a move."""
        self._is_chess = Shape.FEN in shapes_for(person.game)
        self._pawns_tried = 0
        self._ahead_of_pawn: tuple[int, int] | None = None
        """The row and the column of the square to click on next, to finish a move in chess."""

    def notice(self) -> None:
        """Do nothing. The person looks at the board only when the program waits."""

    def act(self, view: View) -> None:
        """Do one of the things that a window offers."""
        if self._person.waits(view.owners):
            self._missed.clear()
            self._pawns_tried = 0
            self._is_playing |= self._has_clicked
            self._moving_key, self._moves_in_an_area = self._last_key, self._has_clicked_an_area
        self._turns += 1
        self._last_key = ""
        new = [b for b in view.buttons if b.identity not in self._done and b.label not in _AVOIDED]
        menu = [b for b in new if self._is_in_a_menu(b) and not _STATUS.search(b.label)]
        cells = [each for each in view.buttons if not self._is_in_a_menu(each)]
        shows_a_board = len(cells) + sum(len(each.spots) for each in view.areas) >= _FEWEST_CELLS
        # Beside the board to which a menu has led, "New game" would most likely lead back.
        has_begun = shows_a_board and self._knows_the_words
        ahead = [each for each in menu if not (has_begun and each.label in _NEW)]
        if not self._is_playing and (self._set(view) or self._raise(new) or self._use_menu(ahead)):
            self._knows_the_words = True
            return
        others = [each for each in menu if each.label not in NAMED_LEVEL]
        is_a_strange_menu = len(others) > 1 and not (shows_a_board or self._knows_the_words)
        tries_a_button = is_a_strange_menu or self._turns % _CLICKS_BETWEEN_BUTTONS == 0
        if view.press_key and self._moving_key and self._turns % _CLICKS_BETWEEN_BUTTONS:
            self._move_by_keys(view.press_key)
        elif (cells or view.areas) and (self._is_playing or not tries_a_button):
            self._click(cells, view.areas)
        elif others:
            # In a menu, each button deserves a game of its own. Beside a board, none does.
            self._press_one_of(others[:1] if shows_a_board else others, leaves_the_rest=False)
        elif view.press_key:
            keys = _KEYS_AT_A_BOARD if shows_a_board else _KEYS_IN_A_MENU
            self._last_key = keys[self._turns // _CLICKS_BETWEEN_BUTTONS % len(keys)]
            view.press_key(self._last_key)

    def _move_by_keys(self, press_key: Callable[[str], object]) -> None:
        """Move as before: by a number, or else by an arrow and then the key that confirms."""
        if self._moving_key.isdigit():
            self._last_key = self._random.choice(_DIGITS_FOR_MOVES)
        else:
            press_key(self._random.choice(ARROWS))
            self._last_key = self._moving_key
        press_key(self._last_key)

    def _is_in_a_menu(self, button: Button) -> bool:
        """Tell whether a button has words on it. Before play begins, "X" counts as one."""
        is_a_side = button.label in _SIDES and not self._has_clicked
        return is_a_side or bool(WORD.search(button.label))

    def _set(self, view: View) -> bool:
        """Pick an option of a setting. Return False if there is none left to pick."""
        for setting in view.settings:
            if setting.identity not in self._done:
                self._done.add(setting.identity)
                options = _worth_picking(setting, view.settings)
                # Only a level is moved from its usual number without a choice.
                is_raised = len(options) == 1 < len(setting.options) and setting.usual != options[0]
                question = "level" if is_raised and setting.usual else setting.question
                setting.pick(options[self.choose(options, question)])
                return True
        return False

    def _raise(self, buttons: list[Button]) -> bool:
        """Press a button such as "Level: easy" or "Computer: off", which may step to the next.

        A middling level is left if it was the usual one, or if there proves to be no higher.
        """
        for button in buttons if len(self._raised) < _MOST_RAISES_OF_A_LEVEL else ():
            name, _, level = button.label.partition(":")
            is_a_level = level in NAMED_LEVEL and len(level.split()) == 1
            strength = words.strength_of(level) if is_a_level else None
            is_on_the_way = self._raised and button.label not in self._raised
            is_off = name in words.COMPUTER and level.strip().lower() == "off"
            if is_off or strength == 0 or (strength == words.USUAL_STRENGTH and is_on_the_way):
                self._raised.append(button.label)
                button.press()
                return True
        return False

    def _use_menu(self, buttons: list[Button]) -> bool:
        """Press a button that leads towards a game with the computer. Return False if none does."""
        for kind in (NAMED_LEVEL, _SIDES):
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
        untried = any(each.identity not in self._missed for each in cells)
        # Beside an area, what look like cells may be only the board's numbering.
        tries_a_cell = untried and self._turns % _CLICKS_BETWEEN_BUTTONS == 1
        self._has_clicked_an_area = bool(areas) and (self._moves_in_an_area or not tries_a_cell)
        if self._has_clicked_an_area:
            area = self._random.choice(areas)
            x, y = self._point_in(area)
            area.click((x | 1, y | 1))  # A round number may be on a line, and so in no cell.
        else:
            side = isqrt(len(cells))
            places = {divmod(index, side): each for index, each in enumerate(cells)}
            left = [place for place, each in places.items() if each.identity not in self._missed]
            cell = places[self._near_the_middle(left or [*places], [*places])]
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
        side = min(area.size)
        square = side // _RANKS
        # The board is in the window's corner, or else in its middle.
        is_in_the_corner = self._pawns_tried % 2
        left, top = (0 if is_in_the_corner else (length - side) // 2 for length in area.size)
        area.click((left + column * square + square // 2, top + row * square + square // 2))

    def _point_in(self, area: Area) -> Point:
        """Pick the middle of a shape, or any point."""
        width, height = area.size
        if len(self._missed) < _CAREFUL_CLICKS:
            width = height = min(area.size)
        point = self._random.randrange(width), self._random.randrange(height)
        spots = [(x, y) for x, y in area.spots if x < width and y < height]
        spots = [each for each in spots if each not in self._missed]
        if spots and self._random.random() < (0.75 if len(spots) >= _FEWEST_CELLS else 0.5):
            point = self._near_the_middle(spots, area.spots)
        elif self._random.random() < 0.5:
            point = (point[0] + width // 2) // 2, (point[1] + height // 2) // 2
        self._missed.add(point)
        return point

    def _near_the_middle(self, points: Sequence[Point], board: Sequence[Point]) -> Point:
        """Pick the most central of a few points, as a central move is more often legal."""
        middle = [median(coordinates) for coordinates in zip(*board, strict=True)]
        few = self._random.choices(points, k=isqrt(len(points)))
        return min(few, key=partial(dist, middle))


def _worth_picking(setting: Setting, settings: list[Setting]) -> list[str]:
    """List the options of a setting that may be picked, beginning with the usual one.

    The person keeps a seat if the computer has the other. Of options that differ only in a
    number, such as "Level 1" to "Level 42", one is listed.
    """
    options = sorted(setting.options, key=lambda option: option != setting.usual)
    seats = [each.usual or "" for each in settings if each.options == setting.options]
    if options[0] in words.HUMAN and any(each and each not in words.HUMAN for each in seats):
        return options[:1]
    alike: dict[str, list[str]] = {}
    for option in options:
        alike.setdefault(re.sub(r"\d+", "0", option), []).append(option)
    return [option for group in alike.values() for option in _among_numbered(group)]


def _among_numbered(options: list[str]) -> list[str]:
    """Keep the first of some sizes or depths, unless it is a level that starts at its lowest."""
    numbers = {each: int(found[-1]) for each in options if (found := re.findall(r"\d+", each))}
    modest = [each for each in numbers if numbers[each] <= _HIGHEST_LEVEL]
    if len(modest) > 2 and numbers[options[0]] <= 1:
        return [max(modest, key=numbers.__getitem__)]
    is_a_pair = len(options) == 2 and WORD.search(options[0])  # As "Player 1" and "Player 2" are.
    return options if is_a_pair else options[:1]


def _is_against_the_computer(label: str) -> bool:
    mentions = computers_in(label)
    return mentions == 1 or (not mentions and label in _WITH_THE_COMPUTER)
