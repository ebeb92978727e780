"""Telling a user's code from everyone else's."""

import json
import math
import os
import sys

import pytest

import arena
from arena.core.user_code import Origin, origin_of_file, origin_of_module


@pytest.mark.parametrize(
    ("module", "origin"),
    [
        (arena, Origin.ARENA),
        (json, Origin.STANDARD_LIBRARY),
        (math, Origin.STANDARD_LIBRARY),  # It is compiled.
        (sys, Origin.STANDARD_LIBRARY),  # It has no file.
        (pytest, Origin.INSTALLED_LIBRARY),
    ],
)
def test_a_module_is_known_by_where_it_lies(module, origin):
    assert origin_of_module(vars(module)) is origin


@pytest.mark.parametrize(
    ("name", "file", "origin"),
    [
        ("mine", "/home/ada/mine.py", Origin.USER),
        ("random", "/home/ada/random.py", Origin.USER),
        ("mine", "/home/ada/no-site-packages/mine.py", Origin.USER),
        ("__main__", None, Origin.USER),
        ("arena_plug_in_1f.nim", "/env/site-packages/course/nim.py", Origin.USER),
        ("fast", "/home/ada/fast.so", Origin.INSTALLED_LIBRARY),
        ("boards", "/usr/lib/python3/dist-packages/boards.py", Origin.INSTALLED_LIBRARY),
        ("made_by_exec", None, Origin.NO_FILE),
    ],
)
def test_a_users_module_is_told_from_a_librarys(name, file, origin):
    assert (
        origin_of_module({"__name__": name, "__file__": file and os.path.normpath(file)}) is origin
    )


def test_code_with_no_file_is_pythons_only_if_it_is_frozen():
    assert origin_of_file("<frozen importlib._bootstrap>") is Origin.STANDARD_LIBRARY
    assert origin_of_file("<string>") is Origin.NO_FILE
