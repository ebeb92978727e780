"""What a program's question to a person suggests as an answer.

A suggestion is only the first thing to try. The program shows whether it was right.
"""

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import cache
from pathlib import Path
from types import CodeType, ModuleType
from typing import NamedTuple

from arena.core.game import Game
from arena.core.options import options_of
from arena.core.position import Position
from arena.plugins.conventions.convention import Shape
from arena.plugins.conventions.playing.boards import shapes_for
from arena.plugins.conventions.program import vocabulary as words
from arena.plugins.conventions.program.outline import default_setting
from arena.plugins.conventions.program.vocabulary import LEVEL, Words
from arena.plugins.scripts.window import WORD

_MOVE = Words(
    r"mov\w* rows? col\w* position\w* pos cell square spot slot space box field coord\w* place "
    "drop pit house hole cup bin turn fila linha ligne zeile spalte casilla jogada coup zug"
)
_SETTING = Words(
    r"first second starts? begins? name mode level difficulty depth size again many symbol "
    r"colou?r players rows columns continue seconds"
)
_ONE_COORDINATE = Words(r"row col column x y fila linha ligne zeile columna coluna colonne spalte")
_STARTING = Words("y yes play start new single singleplayer one local s si sim oui ja")
_ENDING = Words("q quit exit resign undo")
LEAVING = (
    r"quit exit help rules instructions about load save train\w* online network server back undo "
    "salir sair quitter beenden 退出 在线 返回 帮助 规则 悔棋"
)
_LEAVING = Words(f"q {LEAVING}")
_NAME = Words("name nombre nome nom")
_WITHOUT_EFFECT = Words("name nombre nome nom symbol character press continue")
"""The words of a question to which any answer leads to the same game."""
_PAUSE = re.compile(r"press\W+(enter|return|any)", re.I)
_VERSUS = re.compile(r"\b(?:vs?|versus|against|and|x|contr[ae]|gegen)\b|[_/-]|对(?!战)", re.I)
_HIGHEST_LEVEL = 10
"""A higher number is a bound on what may be typed, and no level that anyone plays at."""
_LONGEST_SIDE = 30
"""A greater size is that of something other than the board, such as a cache."""
_USUAL_CHOICES = "1", "2", "0"
_USUAL_DEPTH = "4"
_GUESSES = ("1", "y", "X", "2", "", "O", "n", "yes", "0", "3")
_MOST_OPTIONS = 6
_LINES_OF_A_MENU = 12

_KEY = r"(\d{1,2}|[A-Za-z])"
_MENU_ITEM = re.compile(
    rf"(?:^|(?<=[\s(\[,]))[(\['\"]?{_KEY}"
    r"(?:[)\]]|['\"](?!\w)|\s?[.:=-]+>?(?!\d|I\b)| for | to | if )"
)
_ITEM_BEFORE_KEY = re.compile(rf"([^\W\d][\w -]+?) ?(?:[:=] ?|-> ?|[(\[]){_KEY}(?=[)\],;]|\s|$)")
_MARKED_LETTER = re.compile(r"\b(\w)\(\w\w+\)|[(\[](\w)[)\]]\w+")
"""Matches "P(layer)" and "(c)omputer"."""
_THE_MARK_X = re.compile(r"\bX\b(?![ -]?(?i:coord|axis|pos|val)|\W*[:=]\W*$)|(?i:player|for) X")
_CHOICES = re.compile(r"\w+(?:(?:\s?[/|]\s?|,? or |, )\w+)+")
_OWN_NUMBER = re.compile(
    r"(?:(?i:default|current)\w*(?: is| value)?\W+|\[(?=[\d.]+\]))(\d+(?:\.\d+)?)"
)
"""Finds the number that a setting has unless it is changed, as in "(default: 5)" or "[5]"."""
_RANGE = re.compile(r"(\d+) ?(?:-|to|and|al?|à|bis|\.\.+|~) ?(\d+)")


class Suggestions(NamedTuple):
    """The answers to try for a question about a setting, each list with the likeliest first."""

    offered: list[str]
    """Those that the question proposes."""
    guesses: list[str]
    alternatives: list[str]
    """Those that may lead to another game worth seeing, such as one in the other seat."""
    levels: dict[str, str]
    """The label of each answer that picks a level of difficulty."""


def question_in(shown: str) -> str:
    """Return the last line that is shown. A bare prompt, such as ">", gets the words above it."""
    *_, above, last = ["", "", *filter(None, map(str.strip, shown.splitlines()))]
    return f"{above} {last}" if WORD.search(above) and not WORD.search(last) else last


def is_about_a_move(question: str, game: Game) -> bool:
    """Tell whether a question seems to ask for a move, by its words or by a range such as 1-9."""
    is_yes_or_no = re.search(r"\by(es)?\W+(or )?no?\b", question, re.I)
    moves = len(Position(game, game.usual_start).legal_moves())
    counts = [int(high) - int(low) + 1 for low, high in _RANGE.findall(question)]
    fits_the_board = moves in counts and moves >= _MOST_OPTIONS and question not in LEVEL
    return (question in _MOVE or fits_the_board) and question not in _SETTING and not is_yes_or_no


def ways_to_move(question: str, codes: Sequence[CodeType], game: Game) -> list[str]:
    """List the ways in which a move may be typed, such as "{row},{column}", likeliest first.

    `codes` are those of the functions that ask.
    """
    names = {name for code in codes for name in code.co_names}
    pairs = ["{row} {column}", "{row},{column}", "{row}{column}", "({row}, {column})"]
    if "," in question or any("," in code.co_consts for code in codes):
        pairs.insert(0, "{row},{column}")
    cells = ["{letter}{row}", "{LETTER}{row}", "{letter} {row}", "{row}{letter}", "{LETTER} {row}"]
    letters = ["{letter}", "{LETTER}"]
    if Shape.FEN in shapes_for(game):
        return ["{uci}", "{san}"]
    if is_played_by_one_number(game):
        return ["{column}", *letters, "{index}", *pairs[:2]]
    ways = ["{index}", *pairs, *cells, "{row}", *letters]
    if "ord" in names or re.search(r"\b[a-hA-H]\d\b", question):
        ways = [*cells, *ways]
    elif "split" in names:
        ways = [*pairs, *ways]
    asked = set(re.findall(r"\w+", _THE_MARK_X.sub("", question)))
    if sum(word in _ONE_COORDINATE for word in asked) == 1:
        ways = ["{row}", *ways]
    return [*dict.fromkeys(ways)]


def is_played_by_one_number(game: Game) -> bool:
    """Tell whether a move in a game is a column or a pit, and not a cell."""
    return all(move.isdigit() for move in Position(game, game.usual_start).legal_moves())


def ways_to_set(
    shown: str, codes: Sequence[CodeType], game: Game, modules: Sequence[ModuleType] = ()
) -> Suggestions:
    """Suggest answers to a question about a setting. `shown` ends with the question.

    `modules` are those of the program, with the agent's first.
    """
    agent, quoted = name_of_agent(modules), words_quoted_in(modules)
    lines = [each for each in shown.splitlines() if each.strip()][-_LINES_OF_A_MENU:]
    question = question_in(shown)
    options = dict(_options_in(question))
    for count in range(2, len(lines) + 1) if len(options) < 2 else ():
        # A menu may stand above its question, but one further up may be another's.
        above = dict(_menu_items("\n".join(lines[-count:])))
        if len(options) > 1 and len(above) == len(options):
            break
        options = above if len(above) > len(options) else options
    for line in lines[-3:-1] if len(options) < 2 and question not in _NAME else ():
        options = dict(_options_in(line)) or options
    menu = dict(_menu_items("\n".join(lines)))
    if options.keys() == menu.keys():  # The question may be only "Enter 1, 2 or 3".
        options = levels_among(question, menu) or options
    if {each.lower() for each in options} in ({"y"}, {"y", "yes"}):  # Anything else means no.
        options["n"] = "n"
    offered, alternatives = ranked(question, options, agent)
    offered = [each for each in offered if options[each] not in _ENDING]
    own = _OWN_NUMBER.findall(question)[:1]
    is_level = question in LEVEL
    is_too_high = is_level and any(
        each.isdigit() and int(each) > _HIGHEST_LEVEL for each in offered
    )
    if is_level and (not options or is_too_high):
        hardest = _hardest_level_in(quoted) if not options and question in words.DIFFICULTY else ""
        default = "" if own or hardest else str(default_setting(modules, question) or "")
        options |= {each: each for each in (hardest, default)}
        offered = [hardest, ""] if hardest else ["", *own, *filter(None, [default])]
    elif (own and not options) or (is_level and (own or "default" in question.lower())):
        offered = ["", *own, *offered]
    elif not options and _PAUSE.search(question):
        offered = [""]
    elif not options and question not in _WITHOUT_EFFECT:
        alternatives = [*_USUAL_CHOICES]
    guesses = [_USUAL_DEPTH] if is_level else []
    is_a_table = any(float(each) > _LONGEST_SIDE for each in own)
    if (size := _size_asked_for(question, game)) and not is_a_table:
        offered, alternatives = [size, *offered], []
    guesses += re.findall(r"['\"](\w+)['\"]", question)
    # The text that the answer is compared with is among the constants of the code.
    compared = [each for each in _words_of(codes) if each not in _LEAVING]
    guesses += [*(each.swapcase() for each in offered), *_GUESSES, *compared[:_MOST_OPTIONS]]
    if any("split" in code.co_names for code in codes[:1]):
        guesses[:0] = _commands_among(quoted, agent)
    guesses = [each for each in dict.fromkeys(guesses) if each not in offered]
    return Suggestions(offered, guesses, alternatives, levels_among(question, options))


def levels_among(question: str, options: Mapping[str, str]) -> dict[str, str]:
    """Return some options with their labels if they are levels of difficulty, and otherwise {}."""
    if not (question in LEVEL or any(label in LEVEL for label in options.values())):
        return {}
    return {key: label.partition(" (")[0].strip(" ,.:;()[]") for key, label in options.items()}


def _commands_among(quoted: Sequence[str], agent: str) -> list[str]:
    """Suggest commands that name both players, such as "start user hard", in a program's words."""
    person, computers = person_among(quoted), computer_players(quoted, agent)
    verbs = [f"{each} " for each in quoted if each.lower() in ("start", "play", "new")][:1]
    return [f"{verb}{person} {each}" for verb in (*verbs, "") for each in computers[:1] if person]


def ranked(question: str, options: Mapping[str, str], agent: str) -> tuple[list[str], list[str]]:
    """Order some options, given with their labels, by how likely each is to start the computer.

    Return them, and those that deserve a game of their own. Of levels, only the strongest does,
    if the labels show which that is.
    An option that is named as the `agent` is, such as "Min-Max" for "minmax_player", comes first.
    """

    def promise(option: str) -> tuple[bool, bool, int, bool, bool]:
        label = options[option]
        is_named, strength = _is_named_as(label, agent), words.strength_of(label)
        return (
            label not in _LEAVING,
            is_named,
            strength,
            computers_in(label) == 1,
            label in _STARTING,
        )

    is_level = bool(levels_among(question, options))
    # Levels are listed from the weakest, and bare numbers may be levels in another language.
    is_rising = is_level or (len(options) > 2 and all(map(str.isdigit, options.values())))
    order = sorted(reversed([*options]) if is_rising else options, key=promise, reverse=True)
    worth_a_game = [each for each in order if options[each] not in _LEAVING][:_MOST_OPTIONS]
    is_in_order = all(map(str.isdigit, options.values())) or any(
        words.strength_of(label) != words.USUAL_STRENGTH for label in options.values()
    )
    return order, [] if is_level and is_in_order else worth_a_game


def _hardest_level_in(texts: Iterable[str]) -> str:
    """Return the word among a program's texts that sounds hardest, or "" if none sounds hard."""
    levels = sorted(texts, key=lambda each: (each.lower() != "hard", not each.islower()))
    hardest = max(levels, key=words.strength_of, default="")
    return hardest if words.strength_of(hardest) > words.USUAL_STRENGTH else ""


def name_of_agent(modules: Sequence[ModuleType]) -> str:
    """Return the name of the file of the first of a program's modules, without its ending."""
    return Path(str(modules[0].__file__)).stem if modules else ""


def words_quoted_in(modules: Iterable[ModuleType]) -> list[str]:
    """List the single words that stand in quotes in a program's files."""
    return [*dict.fromkeys(word for module in modules for word in _quoted_in(module))]


@cache
def _quoted_in(module: ModuleType) -> list[str]:
    text = Path(str(module.__file__)).read_text(encoding="utf-8", errors="replace")
    return re.findall(r"""(?<=['"])[A-Za-z][\w-]*(?=['"])""", text)


def computer_players(labels: Iterable[str], agent: str) -> list[str]:
    """Return those of some labels that may name the agent, likeliest first.

    One that is named as the agent's file is leaves no other. An easy player is never among them.
    """
    order, _ = ranked("", {each: each for each in labels if each not in _LEAVING}, agent)
    strong = [each for each in order if words.strength_of(each) > words.USUAL_STRENGTH]
    plain = [each for each in order if each in words.COMPUTER and words.strength_of(each)]
    named = [each for each in order if _is_named_as(each, agent)]
    return named or strong or [each for each in plain if each not in words.HUMAN]


def computers_in(label: str) -> int:
    """Count the sides that are the computer's in a label such as "Human vs A.I. bot"."""
    return sum(side.replace(".I", "I") in words.COMPUTER for side in _VERSUS.split(label))


def person_among(labels: Iterable[str]) -> str:
    """Return the plainest of some labels that may name a human player, or "" if none does."""
    persons = [each for each in labels if each in words.HUMAN]
    return min(persons, key=lambda each: (not each.islower(), len(each)), default="")


def starts_a_game(label: str) -> bool:
    """Tell whether a label, such as "play" or "vs computer", seems to lead to the agent's game."""
    return label not in _LEAVING and (label in _STARTING or label in words.COMPUTER)


def _is_named_as(label: str, agent: str) -> bool:
    name = re.sub(r"agent|player|bot|^ai|ai$|game|main", "", _letters_of(agent))
    return len(name) > 3 and name in _letters_of(label)


def _letters_of(text: str) -> str:
    return re.sub(r"[\W\d_]", "", text.lower())


def _options_in(question: str) -> Iterator[tuple[str, str]]:
    """Yield each answer that one line offers, with its label."""
    if len(items := [*_menu_items(question)]) > 1:
        yield from items
    elif match := _RANGE.search(question):
        low, high = map(int, match.groups())
        yield from ((str(n), str(n)) for n in range(max(low, high - _MOST_OPTIONS), high + 1))
    elif len(marked := [*_MARKED_LETTER.finditer(question)]) > 1:
        yield from ((each[1] or each[2], re.sub(r"\W", "", each[0])) for each in marked)
    elif lists := _CHOICES.findall(re.sub(r"['\"]", "", re.sub(r"[\[\]()]", ";", question))):
        # A comma may only be part of the sentence.
        choices = max(reversed(lists), key=lambda each: "/" in each or " or " in each)
        yield from ((word, word) for word in re.findall(r"\w+", choices) if word != "or")


def _menu_items(text: str) -> Iterator[tuple[str, str]]:
    """Yield the key and the label of each item such as "1. Play", "(h) hard" or "Computer: 2"."""
    for line in text.splitlines():
        parts = _MENU_ITEM.split(line)
        items = zip(parts[1::2], parts[2::2], strict=True)
        key_first = [(key, label) for key, label in items if re.search(r"[^\W\d]", label)]
        key_last = [(key, label) for label, key in _ITEM_BEFORE_KEY.findall(line)]
        yield from max(key_first, key_last, key=len)


def _size_asked_for(question: str, game: Game) -> str:
    """Return the number of the game's rows, pits or the like if a question asks for it, or ""."""
    rows, columns = game.rules.board_shape()
    values = {each.name: game.value_at(each.name) for each in options_of(type(game))}
    numbers = (
        (Words("win winning consecutive"), getattr(game, "k", None)),
        (Words("stones seeds beads marbles"), values.get("seeds")),
        (words.PITS, values.get("pits")),
        (Words("rows height"), rows),
        (Words(r"columns cols width size dimensions?"), columns),
    )
    return next((str(number) for each, number in numbers if number and question in each), "")


def _words_of(codes: Sequence[CodeType]) -> Iterator[str]:
    """Yield the short words among the constants of some code."""
    for constant in (each for code in codes for each in code.co_consts):
        items = constant if isinstance(constant, tuple | frozenset) else [constant]
        yield from sorted(e for e in items if isinstance(e, str) and re.fullmatch(r"\w{1,10}", e))
