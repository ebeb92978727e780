"""Keeping API keys and passwords out of a tournament's output folder, which people pass around.

Wherever a secret would be stored, the name of an environment variable stands in its place, such as
`$ARENA_SECRET_1`. A config may use such a name too, so what is stored can still be loaded.
"""

import copy
import itertools
import json
import os
import re
from collections.abc import Iterable, Iterator, Mapping
from typing import Any, TypeVar
from urllib.parse import quote, unquote

from arena.core.errors import InputError
from arena.core.source import Command

T = TypeVar("T")

PREFIX = "ARENA_SECRET_"
_VARIABLE = re.compile(rf"\$({PREFIX}[A-Za-z0-9_]+)")

_SURE_NAME = re.compile(
    r"(secret|password|passwd|passphrase|credential|authori[sz]ation|bearer|cookie"
    r"|(api|access|auth|licen[cs]e|private|secret)_?(key|token))s?(_\d+)?$"
)
_LIKELY_NAME = re.compile(r"(^|_)(key|token|auth|pass|pwd|pw|sig|signature)s?(_\d+)?$")
_ORDINARY_VALUE = re.compile(r".{,5}|[A-Za-z_]{,8}|[-+\d.]+|[<\[].*[>\]]")
"""Matches a harmless value of an option named `token` or `key`: "yellow", a number or "<eos>"."""
_PLAIN_WORDS = re.compile(r"[-_ ./]?([a-z]+\d{,3}([-_ ./]+|$))+")
"""Matches a value made of words, as in `sort_key: centre_first` or `cache_key: connect-four-v1`."""
_PLACEHOLDERS = {"true", "false", "null", "none", "empty", "ollama", "lm-studio", "not-needed"}
"""Values that people give to a local server that asks for a key but does not check it."""
_HASH_NAME = re.compile(r"(^|_)(checksum|commit|hash|id|rev|revision|seed|sha\d*|version)$")
SHORTEST_SURE, SHORTEST_IN_ENVIRONMENT = 4, 8

_VALUE = r"""(?:"([^"\n]*)"|'([^'\n]*)'|(?:(?:Bearer|Basic|Token) +)?([^\s"'&,;\[\]{}]+))"""
_NAME_AND_VALUE = re.compile(rf"""(?<![\w-])([\w-]+)["']?[ \t]*[=:](?=[ \t]*{_VALUE})""")
_FLAG_AND_VALUE = re.compile(rf"""(?<![\w-])(--?\w[\w-]*)["']?[ ,](?= *(?!-){_VALUE})""")
_SHAPES = re.compile(
    r"://[^\s/:@]*:([^\s/]+)@"  # A password in an address.
    r"|://([\w-]{16,})@"
    r"|\bBearer +([\w.~+/=-]{6,})"
    r"|(?<![\w/.-])(sk-(?=[\w-]*[A-Z\d])[\w-]{5,}"
    r"|(?:hf_|gh[opsu]_|github_pat_|gsk_|xai-|xox.-|AIza|AKIA)[\w-]{12,})"
)
_WORD = re.compile(r"[\w+=-]+")
_LONG_RUN = re.compile(r"[A-Za-z0-9]{24,}")
_PIECES = re.compile(r"[A-Z]?[a-z]+|[A-Z]+|\d+")

PIECE = 8
"""The length of the pieces into which a secret is cut, to search for it in a text.

Each match of a piece is then extended both ways, so that a part of a secret is found too.
"""
SHORTEST_PART = 12
"""The fewest characters of a secret that are hidden when they appear without the rest of it.

That can happen when a message is cut short in the middle of a secret.
"""


def filled_in(text: str) -> str:
    """Replace each `$ARENA_SECRET_NAME` in a text by the value of that environment variable."""

    def value(found: re.Match[str]) -> str:
        if not os.environ.get(found[1]):
            raise InputError(
                f"{found[0]} stands for a key or password, which Arena does not store. "
                f"Set the environment variable {found[1]} to it, and try again."
            )
        return os.environ[found[1]]

    return _VARIABLE.sub(value, text)


class Secrets:
    """The known keys and passwords, each with the environment variable's name that replaces it."""

    def __init__(self, settings: Iterable[object] = ()) -> None:
        """Find the secrets in the environment and in the `settings` of games and agents."""
        self._variables = {
            value: name
            for name, value in sorted(os.environ.items())
            if name.startswith(PREFIX) and value
        }
        self._spellings: dict[str, str] = {}
        """Maps each way in which a secret may be written to that secret."""
        self._add([*self._variables, *_in_environment()])
        self._add(secret for each in settings for secret in _found_in(each))

    def with_those_in(self, settings: Iterable[object]) -> "Secrets":
        """Return a copy that also knows the secrets found in `settings`."""
        wider = copy.deepcopy(self)
        wider._add(secret for each in settings for secret in _found_in(each))
        return wider

    def _add(self, secrets: Iterable[str]) -> None:
        for secret in secrets:
            if not _VARIABLE.search(secret):
                self._spellings = dict.fromkeys(_spellings(secret), secret) | self._spellings

    def hide(self, value: T) -> T:
        """Return a copy of a text, or of nested lists and dicts, with each secret replaced."""
        hidden: Any = value
        if isinstance(value, str):
            hidden = self._hide_in_text(value)
        elif isinstance(value, Mapping):
            hidden = {self.hide(key): self._hide_setting(key, each) for key, each in value.items()}
        elif isinstance(value, list | tuple):
            items = map(self.hide, value)
            hidden = value._make(items) if hasattr(value, "_make") else type(value)(items)
        return hidden  # type: ignore[no-any-return]

    def hide_in_config(self, text: str) -> str:
        """Return a config's text with its secrets hidden, even unused ones, as in a comment.

        A secret that is found only in this text is not remembered for hiding in other texts, since
        a comment's ordinary words may be mistaken for one.
        """
        hidden = self.hide(text)
        return self.with_those_in([hidden]).hide(hidden)

    def _hide_setting(self, name: object, value: object) -> object:
        is_pin = isinstance(value, int) and _is_secret(str(name), str(value))
        return self.hide(str(value) if is_pin else value)

    def _hide_in_text(self, text: str) -> str:
        places = [
            (start, end, spelling)
            for spelling in self._spellings
            for start, end in _places(spelling, text)
        ]
        pieces, done = [], 0
        # Of two secrets that begin alike, the one that matches further is meant.
        for start, end, spelling in sorted(places, key=lambda place: (place[0], -place[1])):
            if start >= done:
                pieces += [text[done:start], f"${self._variable_for(self._spellings[spelling])}"]
            done = max(done, end)
        return "".join([*pieces, text[done:]])

    def _variable_for(self, secret: str) -> str:
        if secret not in self._variables:
            names = (f"{PREFIX}{number}" for number in itertools.count(1))
            taken = set(self._variables.values())
            self._variables[secret] = next(name for name in names if name not in taken)
        return self._variables[secret]


def _in_environment() -> Iterator[str]:
    """Yield the secrets in environment variables, which an agent inherits and might print."""
    for name, value in os.environ.items():
        if len(value) >= SHORTEST_IN_ENVIRONMENT and _is_secret(name, value):
            yield value


def _found_in(value: object, name: str = "") -> Iterator[str]:
    """Yield the keys and passwords in `value`, which is the value of the setting called `name`.

    In a mapping with a name such as `credentials`, every text is treated as a possible key.
    """
    if isinstance(value, Mapping):
        is_all_secret = _SURE_NAME.search(_snake_case(name))
        for key, each in value.items():
            yield from _found_in(each, str(key))
            if is_all_secret and isinstance(each, str):
                yield from _found_in(each, "key")
    elif isinstance(value, Command):
        yield from _found_in([word if isinstance(word, str) else "" for word in value.words])
    elif isinstance(value, list | tuple):
        for before, each in itertools.pairwise(["", *value]):
            is_after_flag = isinstance(before, str) and re.fullmatch(r"--?\w[\w-]*", before)
            is_its_value = is_after_flag and not str(each).startswith("--")
            yield from _found_in(each, before if is_its_value else name)
    elif name == "key_env" and str(value) in os.environ:
        yield from _found_in(os.environ[str(value)].strip(), "api_key")
    elif isinstance(value, str | int):
        text = str(value)
        inside = [*_found_in_text(text)]
        yield from inside
        is_scheme_and_key = inside and re.fullmatch(r"\w+ \S+", text)  # As in "Bearer sk-...".
        if (_is_secret(name, text) and not is_scheme_and_key) or _looks_random(name, text):
            yield text


def _found_in_text(text: str) -> Iterator[str]:
    """Yield the secrets in text such as `key=...`, `--password ...` or a URL with a password."""
    for pattern in (_NAME_AND_VALUE, _FLAG_AND_VALUE):
        for name, *values in pattern.findall(text):
            value = "".join(values)
            if _is_secret(name, value) or _looks_random(name, value):
                yield re.sub(r"^(Bearer|Basic|Token) +", "", value)
    yield from map("".join, _SHAPES.findall(text))


def _is_secret(name: str, value: str) -> bool:
    """Whether a setting's name, together with the look of its value, marks it as a secret."""
    name = _snake_case(name)
    if value.lower() in _PLACEHOLDERS:
        return False
    if os.path.isabs(value) and os.path.exists(value):  # It only says where a secret is kept.
        return False
    if _SURE_NAME.search(name):
        return len(value) >= SHORTEST_SURE
    if not _LIKELY_NAME.search(name) or _ORDINARY_VALUE.fullmatch(value):
        return False
    is_words = _PLAIN_WORDS.fullmatch(value) and (value.isalpha() or not value.isalnum())
    return name.endswith(("token", "auth")) or value.startswith("sk-") or not is_words


def _looks_random(name: str, value: str) -> bool:
    """Whether a value looks like an API key: a long jumble of letters and digits.

    It does not count if the setting's `name`, such as `commit` or `seed`, explains the jumble.
    """
    if not _WORD.fullmatch(value) or _HASH_NAME.search(_snake_case(name)):
        return False
    # A name such as ppoConnect4Selfplay100000steps falls into far longer pieces than a key does.
    return any(len(run) < 4 * len(_PIECES.findall(run)) for run in _LONG_RUN.findall(value))


def _snake_case(name: str) -> str:
    return re.sub(r"[\W_]+|(?<=[a-z])(?=[A-Z])", "_", name).strip("_").lower()


def _spellings(secret: str) -> set[str]:
    """Return the forms in which a secret may appear in a text.

    They are the secret itself, its escaped forms in Python, JSON, YAML and URLs, and each of its
    long lines.
    """
    escaped = repr(secret)[1:-1], json.dumps(secret)[1:-1], secret.replace("'", "''")
    lines = (line for line in secret.split() if len(line) >= SHORTEST_PART)
    return {secret, *escaped, quote(secret, safe=""), unquote(secret), *lines}


def _places(secret: str, text: str) -> Iterator[tuple[int, int]]:
    """Yield the start and end of each place in `text` that holds `secret` or a long part of it.

    A part that is made of ordinary words does not count.
    """
    if len(secret) < PIECE:  # So short a one may also be a piece of an ordinary word.
        if secret in text:
            alone = rf"(?<![A-Za-z0-9]){re.escape(secret)}(?![A-Za-z0-9])"
            yield from (found.span() for found in re.finditer(alone, text))
        return
    for offset in range(0, len(secret) - PIECE + 1, PIECE):
        at = text.find(piece := secret[offset : offset + PIECE])
        while at >= 0:
            before = _common_start(secret[:offset][::-1], text[max(0, at - offset) : at][::-1])
            after = _common_start(secret[offset:], text[at : at + len(secret)])
            part = text[at - before : at + after]
            if part == secret or (len(part) >= SHORTEST_PART and not _PLAIN_WORDS.fullmatch(part)):
                yield at - before, at + after
            at = text.find(piece, at + after)


def _common_start(one: str, other: str) -> int:
    """Count the characters that two texts have in common at their start."""
    differences = (at for at, (a, b) in enumerate(zip(one, other, strict=False)) if a != b)
    return next(differences, min(len(one), len(other)))
