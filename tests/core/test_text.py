"""A file gives the text that was written, however it was saved."""

import subprocess
import sys
import traceback
from random import Random

import pytest

from arena import InputError
from arena.core.text import python_text, read_text
from arena.plugins.syntax import parse

WESTERN = ["a1", "game:", "Zoë", "café", "½-½", "€", "“x”", "—", "#", "{}[]", "\n", "Ü", "1-0"]
WORDS = [*WESTERN, "王小明", "さくら", "Иван", "😀", "♞", "\t", "<?xml encoding='koi8-r'?>"]
MARKED = ["utf-8", "utf-16-le", "utf-16-be", "utf-32-le", "utf-32-be"]


@pytest.fixture
def saved(tmp_path):
    def saved(text, encoding):
        (tmp_path / "file.py").write_bytes(text.encode(encoding))
        return tmp_path / "file.py"

    return saved


@pytest.mark.parametrize(
    ("mark", "encoding"),
    [*(("\ufeff", each) for each in MARKED), *(("", each) for each in [*MARKED[:3], "cp1252"])],
)
def test_any_text_comes_back_as_it_was_written(saved, mark, encoding):
    rng = Random(1)
    for _ in range(200):
        words = rng.choices(WESTERN if encoding == "cp1252" else WORDS, k=rng.choice([0, 1, 3, 50]))
        text = rng.choice("a#é") + rng.choice(["", " ", ","]).join(words)
        if "16" in encoding and not mark:  # Only an ASCII character can tell the byte order.
            text += "\n"
        path = saved(mark + text.replace("\n", rng.choice(["\n", "\r\n", "\r"])), encoding)
        assert read_text(path, 1) == python_text(path) == text


@pytest.mark.parametrize(
    ("text", "encoding"),
    [("4453 # Ñ", "cp1252"), ("égame:", "cp1252"), ("#½-½", "utf-8"), ("# Иван\nx = 1", "utf-8")],
)
def test_a_short_file_is_not_taken_for_another_script(saved, text, encoding):
    assert read_text(saved(text, encoding), 1) == text


@pytest.mark.parametrize("encoding", ["utf-8", "cp1252", "utf-16-le"])
def test_an_accent_at_the_end_of_a_long_file_counts(saved, encoding):
    text = "Ann,Bob,1-0\n" * 200_000 + "Zoë"
    assert read_text(saved(text, encoding), 8) == text


def test_joined_files_lose_the_mark_between_them(saved):
    assert read_text(saved("\ufeffé\n\ufeffb\x1a", "utf-8"), 1) == "é\nb"


@pytest.mark.parametrize("data", ["\x89PNG\r\n\x1a\n\0\0\0\r", "caf\xe9 \x81"])
def test_other_bytes_are_refused(saved, data):
    with pytest.raises(InputError, match="not a text file"):
        read_text(saved(data, "latin-1"), 1)


@pytest.mark.parametrize("head", ["# coding: {}", "#!/bin/python\r\n# -*- coding: {} -*-"])
@pytest.mark.parametrize(
    ("encoding", "word"),
    [("latin-1", "Ã©"), ("koi8-r", "Иван"), ("gbk", "王小明"), ("shift_jis", "さくら")],
)
def test_python_is_read_as_it_declares(saved, head, encoding, word):
    scope = {}
    exec(python_text(saved(f"{head.format(encoding)}\nword = '{word}'", encoding)), scope)
    assert scope["word"] == word


def test_a_declaration_after_code_is_only_a_comment(saved):
    text = "word = 'é'\n# coding: koi8-r\n"
    assert python_text(saved(text, "utf-8")) == text


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-32"])
def test_python_may_be_empty(saved, encoding):
    assert python_text(saved("", encoding)) == ""


@pytest.mark.parametrize("encoding", ["utf-8", "cp1252", "utf-16", "utf-32"])
@pytest.mark.parametrize("line", ["int('Zoë')", "'Zoë' +* 1"])
def test_a_traceback_shows_the_line(saved, encoding, line):
    path = saved(f"# é\x0c\r\n{line}\r\n", encoding)
    with pytest.raises((ValueError, SyntaxError)) as raised:
        exec(compile(parse(path), path, "exec"))
    assert f"    {line}\n" in "".join(traceback.format_exception(raised.value))


@pytest.mark.slow
def test_help_does_not_import_the_decoder():
    words = [sys.executable, "-X", "importtime", "-m", "arena", "--help"]
    assert (
        " charset_normalizer"
        not in subprocess.run(words, capture_output=True, text=True, check=True).stderr
    )


@pytest.mark.parametrize("data", [b"", b"\xef\xbb\xbf"])
def test_an_empty_script_is_read_in_silence(tmp_path, caplog, data):
    (tmp_path / "a.py").write_bytes(data)
    assert (python_text(tmp_path / "a.py"), caplog.messages) == ("", [])
