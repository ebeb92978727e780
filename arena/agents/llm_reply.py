r"""Reading the move in a language model's reply.

A model is asked to end with `Move: b2`, and may write `**Move:** "B2".` or `Move: $\boxed{b2}$`.
Such spellings are accepted, but a move is never guessed: none is taken from the middle of a
sentence, and a reply that offers two has none.
"""

import re
from itertools import dropwhile

from arena.core.errors import quote
from arena.core.position import Position, coded_moves, game_of, state_of, why_illegal

_THINKING_TAG = "(?:think|thinking|thought|reasoning)"
_OPENING_TAG = rf"<{_THINKING_TAG}>|\[think\]"
_CLOSING_TAG = rf"</{_THINKING_TAG}>|\[/think\]"
_THINKING = re.compile(rf"(?:{_OPENING_TAG}).*?(?:{_CLOSING_TAG}|\Z)", re.I | re.S)
_END_OF_THINKING = re.compile(_CLOSING_TAG, re.I)
_NOT_A_PAST_MOVE = r"(?<!last[ _])(?<!previous[ _])(?<!opponent's )"
_LABEL = re.compile(
    _NOT_A_PAST_MOVE + r"""(?<![^\W_])(move|answer)(?: is)?[*_`"'} ]{,6}[:\uff1a]""", re.I
)
_LABELS_ASKED_FOR = ("Move", "MOVE", 'move"')
"""How the label begins that the prompt asks for, and how that begins as a field in JSON."""
_BOX = re.compile(r"\\boxed\{")
_MARKUP = re.compile(r"\\+[a-z]+\{|```[a-z]+$|<\|\w+\|>|</\w+>|<br ?/?>", re.M)
_PUNCTUATION = "*_`~$\\\"'“”‘’«»()[]{}<>.,;:!?。"  # noqa: RUF001
_LEADING_WORDS = {"-", "i", "will", "play", "place", "at", "column", "col", "pit", "cell", "square"}
"""Words that may come before a move. No piece is among them: "knight f3" is not the move `f3`."""
_JOINING_WORDS = {"and", "then", "maybe", "perhaps", "no", "wait", "actually", "/", "|", "&"}
_FROM_AND_TO = re.compile(r"([a-z]\d+) *(?:to|->|→| - ) *([a-z]\d+)", re.I)
"""Matches a move from one cell to another that is written as `e2 to e4`."""
_LONGEST_ANSWER = 400
"""How many characters after a label are searched for its move."""


class NoMoveError(Exception):
    """A reply does not give exactly one legal move. The message says why, for the model to read."""


def move_in(reply: str, position: Position) -> str:
    """Return the legal move that a reply gives, in the game's notation, or raise `NoMoveError`."""
    text = _without_thinking(reply)
    labels = _labels_that_count(text)
    if not labels:
        words = _words(text, position)
        is_one_word = len(words) == 1 and len(text.strip().splitlines()) == 1
        if not is_one_word:
            raise NoMoveError('the reply has no "Move:"')
        return _only_move(words, position)

    answer, *remarks = (
        _words(text[label.end() : label.end() + _LONGEST_ANSWER], position) for label in labels
    )
    move = _only_move(answer, position)
    for remark in filter(None, remarks):
        _refuse_second_move(move, _legal_move(remark[0], position))
    return move


def _labels_that_count(text: str) -> list[re.Match[str]]:
    """Return the label that the answer follows, and then any that must not name another move."""
    labels = list(_LABEL.finditer(text))
    if not labels:
        return list(_BOX.finditer(text))
    # What follows the last "Move:" may have a label of its own, as in "Why this move: it wins".
    asked_for = [at for at, label in enumerate(labels) if label[0].startswith(_LABELS_ASKED_FOR)]
    return labels[asked_for[-1] if asked_for else -1 :]


def _without_thinking(reply: str) -> str:
    """Remove a reply's thinking, unless that is finished and is all that the reply holds."""
    # Some servers put the opening tag in the prompt, so that the reply has only the closing one.
    answer = _END_OF_THINKING.split(_THINKING.sub("\n", reply))[-1]
    return answer if answer.strip() else "".join(_END_OF_THINKING.split(reply)[-2:-1])


def _words(text: str, position: Position) -> list[str]:
    """Split the first line of a text that says anything into words, leaving out its markup."""
    text = text.strip()[:_LONGEST_ANSWER]
    for tag in re.findall(r"</(\w+)>", text):  # With no closing tag, <b2> is a move in brackets.
        text = text.replace(f"<{tag}>", " ")
    game, legal = game_of(position), coded_moves(position)
    # "4." is the move in Connect Four, but only the number of the move in chess.
    are_numbers = any(move.isdigit() for move in legal)
    for line in _MARKUP.sub(" ", text).splitlines():
        line = _FROM_AND_TO.sub(r"\1\2", line)
        line = line.strip() if line.strip() in legal else line.lstrip("*_` ")
        words = line.replace(",", " ").split() if are_numbers else game.split_moves(line)
        words = [each for each in words if _bare(each) or each in legal]
        if words := list(dropwhile(lambda word: _is_leading(word, position), words)):
            return words
    return []


def _is_leading(word: str, position: Position) -> bool:
    own_side = game_of(position).sides[position.player].lower()  # As in "X at b2".
    return _bare(word).lower() in {*_LEADING_WORDS, own_side} and not _legal_move(word, position)


def _only_move(words: list[str], position: Position) -> str:
    """Return the move with which an answer begins. A remark may follow, but no other choice."""
    if not words:
        raise NoMoveError('no move follows "Move:"')
    move = _legal_move(words[0], position)
    if move is None:
        word = _bare(words[0])
        raise NoMoveError(f"{quote(word, 40)} is not legal: {why_illegal(position, word)}")

    # "4, 5" and "4, or else 5" offer two moves. "4, to make 3 in a row" does not. A word with a
    # digit is taken for one more move in such a list, even if it is not legal.
    for at, word in enumerate(words[1:], 1):
        between = {_bare(each).lower() for each in words[1:at] if not re.search(r"\d", each)}
        if "or" in between or between <= _JOINING_WORDS | _LEADING_WORDS:
            _refuse_second_move(move, _legal_move(word, position))
    return move


def _refuse_second_move(move: str, other: str | None) -> None:
    if other not in (None, move):
        raise NoMoveError(f"the reply gives more than one move: {move} and {other}")


def _legal_move(word: str, position: Position) -> str | None:
    """Return the legal move that a word spells, with or without its punctuation, or else None."""
    game, state = game_of(position), state_of(position)
    for spelling in filter(None, (word, word.strip("*`\"'.,"), _bare(word))):
        for move in (spelling, game.read_move(state, spelling)):
            if move in coded_moves(position):
                return move
    return None


def _bare(word: str) -> str:
    return word.strip(_PUNCTUATION)
