import json

import msgpack
import numpy as np
import pytest

from arena.core.agent import Log
from arena.core.decision import Decision, MoveScore, MoveScores
from arena.core.dependency import Access, Stamp, Use
from arena.processes.plain_data import pack, reader_for, unpack

USE = Use(Access.READ, "/not utf-8: \udcff", Stamp(1, 2, 3, 4))
SCORES = MoveScores(0, ["a1"], [MoveScore("a1", "win", 3, 1.5), MoveScore("b1")], None, 0.25)


@pytest.mark.parametrize(
    ("hint", "value"),
    [
        (Decision, Decision("c3", 12, None, -0.5)),
        (MoveScores, SCORES),
        (list[tuple[str, Log]], [("mine", Log("hello", ("oops",), (USE,)))]),
        (list[str] | None, ["a", "b"]),
        (list[str] | None, None),
        (bytes, b"\0\xff"),
    ],
)
def test_a_value_comes_back_with_its_types(hint, value):
    assert repr(reader_for(hint)(unpack(pack(value)))) == repr(value)


def test_what_is_sent_names_no_class():
    sent = msgpack.unpackb(pack([MoveScore("a1", "win", np.int64(3))]))
    assert json.dumps(sent) == '[["a1", "win", 3, null, null, null]]'


@pytest.mark.parametrize(
    ("hint", "value"),
    [
        (Decision, ["c3", "many", None, None]),
        (Decision, ["c3"]),
        (Decision, "abcd"),
        (Use, ["eaten", "path", None]),
        (list[str], "text"),
        (list[str] | None, [1]),
        (bool, 1),
        (MoveScore, ["a1", "triumph", None, None]),
    ],
)
def test_data_of_another_type_is_refused(hint, value):
    with pytest.raises(ValueError):
        reader_for(hint)(unpack(pack(value)))
