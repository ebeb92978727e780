"""Functions and classes given as objects, as a notebook or a script gives them."""

import functools
import os
import shutil
import subprocess
import sys
import textwrap
import threading
from pathlib import Path
from types import ModuleType

import pytest

import arena
from arena.core.source import value_for_id
from arena.plugins.loading import load_function
from arena.plugins.pickling import source_of_function

CELL = """
import abc, collections, dataclasses, enum, functools, re
from random import choice
import numpy as np
from numpy.random import randint

TABLE, WORDS, UNUSED = np.arange(9), {"a1", "b2", "c3", "a3"}, 1
Pair = collections.namedtuple("Pair", "x y")
class Mood(enum.Enum):
    CALM = 10
class Base(abc.ABC):
    @abc.abstractmethod
    def size(self): ...
@dataclasses.dataclass(frozen=True)
class Box(Base):
    side: int = 20
    @property
    def size(self):
        return self.side + 30
BOXES = {Box(1), Box(2), Box(3)}
@functools.lru_cache(None)
def count(n):
    return n and count(n - 1) + 40
def make(bias):
    def agent(position, context, margin=50, *, extra=60):
        total = TABLE.sum() + count(2) + bias + Mood.CALM.value + sum(b.size for b in BOXES)
        assert total + Pair(0, 0).x + randint(1) == 292 and re.match("a", "a")
        assert "a1" in {"a1", "b1", "c1"}
        return choice([m for m in position.legal_moves() if m in WORDS] or position.legal_moves())
    return agent
agent = make(70)
"""


def defined(text, file="<cell>"):
    scope = {"__name__": "__main__"}
    exec(compile(text, file, "exec"), scope)
    return scope["agent"]


def id_of(text, file="<cell>"):
    return value_for_id(source_of_function(defined(text, file)))


def first(position, context, index=0):
    return position.legal_moves()[index]


class Nth:
    def __init__(self, index=0):
        self.index = index

    def choose(self, position, context):
        return position.legal_moves()[self.index]


class Corner:
    def score(self, position, player):
        return int(position.board[2][2] == "XO"[player])


def run(*agents, **settings):
    config = {"game": "tic-tac-toe", "agents": agents, "games_per_pair": 2}
    return arena.run(config, workers=1, **settings)


@pytest.mark.skipif(sys.version_info[:2] != (3, 11), reason="an id holds Python's bytecode")
def test_an_id_is_the_one_that_stored_runs_have():
    cell = 'import functools\nTABLE = {"a1": [1, 2.5], "b2": {3}}\n'
    cell += "@functools.cache\ndef agent(key): return TABLE[key]"
    assert source_of_function(defined(cell)).fingerprint.startswith("e644393c95f360e8")


def test_an_id_ignores_lines_files_and_what_the_function_does_not_use():
    moved = "# A remark\n\n" + CELL.replace('"a3"}, 1', '"a3"}, 2')
    assert id_of(moved, "<another cell>") == id_of(CELL)


def test_an_id_is_the_same_after_the_function_has_been_sent_and_called():
    agent = defined(CELL)
    before = source_of_function(agent)
    agent(arena.position("tic-tac-toe"), None)
    assert source_of_function(agent) == before


@pytest.mark.parametrize("old", ["(9)", '"b2"', "10", "20", "30", "40", "50", "60", "70", "292"])
def test_an_id_covers_all_that_the_function_reaches(old):
    new = {"(9)": "(8)", '"b2"': '"b3"'}.get(old, "7")
    assert id_of(CELL.replace(old, new)) != id_of(CELL)


def test_an_id_covers_the_users_modules_and_the_files_that_are_imported_late(write, monkeypatch):
    def id_with(helper, late):
        write("late.py", late)
        monkeypatch.setitem(sys.modules, "helper", module := ModuleType("helper"))
        module.__file__ = write("helper.py", helper)
        exec(helper, vars(module))
        return id_of("import helper\ndef agent(p, c):\n    import late\n    return helper.pick()")

    monkeypatch.chdir(Path(write("late.py", "")).parent)
    first, second = "def pick(): return 1", "def pick(): return 2"
    usual = id_with(first, "X = 1")
    assert usual == id_with(first, "X = 1")
    assert usual not in (id_with(second, "X = 1"), id_with(first, "X = 2"))


@pytest.mark.slow
@pytest.mark.exhaustive
def test_a_script_replays_only_the_agent_that_was_edited(write, tmp_path):
    ending = textwrap.dedent("""
        import arena, helper
        def lazy(position, context):
            import late
            return position.legal_moves()[late.INDEX]
        config = {"game": "tic-tac-toe", "agents": [agent, helper.pick, lazy], "games_per_pair": 2}
        results = arena.run(config, "out", workers=1)
        print(results.played_now, results.standings.forfeits.sum())
    """)

    def played(hash_seed):
        env = {**os.environ, "PYTHONHASHSEED": hash_seed}
        shutil.rmtree(tmp_path / "__pycache__", ignore_errors=True)  # It can miss a quick edit.
        return subprocess.check_output([sys.executable, "a.py"], cwd=tmp_path, env=env).split()

    write("a.py", CELL + ending)
    write("helper.py", "def pick(position, context): return position.legal_moves()[0]")
    write("late.py", "INDEX = 0")
    assert played("1") == [b"6", b"0"]
    write("a.py", "\n\n" + CELL + ending)
    assert played("2") == [b"0", b"0"]
    write("helper.py", "def pick(position, context): return position.legal_moves()[-1]")
    assert played("3") == [b"4", b"0"]
    write("late.py", "INDEX = -1")
    assert played("4") == [b"4", b"0"]


@pytest.mark.slow
def test_every_kind_of_callable_plays_under_its_own_name():
    last = [functools.partial(first, index=-1), functools.partial(Nth, index=-1)]
    source = {"type": "python", "source": Nth(-1).choose}
    games = run(first, Nth, *last, source, lambda p, c: p.legal_moves()[0]).games
    openers = {(game.first, game.moves[:2]) for game in games.itertuples()}
    from_the_top = {(name, "a1") for name in ("first", "Nth", "<lambda>")}
    assert openers == from_the_top | {(name, "c3") for name in ("first-2", "Nth-2", "choose")}


@pytest.mark.slow
def test_heuristics_can_be_swept(interpreted):
    heuristics = [
        Corner,
        lambda p, me: int(p.board[0][0] != "."),
        lambda p, me: p.board[1][1] != ".",
    ]
    games = run({"name": "g", "type": "greedy", "sweep": {"heuristic": heuristics}}).games
    openers = {(game.first, game.moves[:2]) for game in games.itertuples()}
    assert openers == {("g-Corner", "c3"), ("g-<lambda>", "a1"), ("g-<lambda>-2", "b2")}


@pytest.mark.slow
def test_a_failing_function_forfeits_with_its_own_traceback(tmp_path):
    def broken(position, context):
        return {}["no such key"]

    results = run(broken, lambda position, context: os._exit(3), out=tmp_path)
    assert list(results.games.termination) == ["crash", "crash"]
    logs = "".join(path.read_text() for path in (tmp_path / "logs").iterdir())
    assert 'in broken\n    return {}["no such key"]' in logs


@pytest.mark.slow
@pytest.mark.exhaustive
def test_fresh_forgets_what_a_function_kept():
    seats = []

    def one_seat(position, context):
        seats.append(position.player)
        assert len(set(seats)) == 1
        return position.legal_moves()[0]

    for fresh, forfeits in ((True, 0), (False, 1)):
        results = run({"type": "python", "source": one_seat, "fresh": fresh}, "random")
        assert results.standings.forfeits.sum() == forfeits
    assert not seats


@pytest.mark.slow
def test_a_function_can_have_an_interface():
    def mine(board):
        return max((r, c) for r in range(3) for c in range(3) if board[r][c] is None)

    games = run({"type": "python", "source": mine, "interface": "cs50"}, "random").games
    assert games.moves[0].startswith("c3")


def test_loading_a_class_here_leaves_the_original_alone():
    method = Corner.score
    assert type(load_function(source_of_function(Corner), "score").__self__) is not Corner
    assert Corner.score is method


def test_what_cannot_be_pickled_is_named():
    lock = threading.Lock()
    with pytest.raises(arena.InputError, match=r'agents\[0\]: <lambda> .*"lock".* pickled'):
        run(lambda position, context: lock, "random")


@pytest.mark.parametrize(
    ("entry", "message"),
    [
        ({"type": "minimax", "depth": first}, "found the function or class first"),
        ({"type": "python", "source": first, "options": {"f": first}}, "functools.partial"),
        ({"type": "python", "source": first, "interface": first}, "expected a Python file"),
        ({"type": "python", "source": first, "name": "random"}, "two agents are named"),
    ],
)
def test_a_function_in_the_wrong_place_is_refused(entry, message):
    with pytest.raises(arena.InputError, match=message):
        run("random", entry)


def test_a_tensor_counts_by_its_numbers_and_not_by_its_address():
    cell = textwrap.dedent("""
        class Tensor:  # As PyTorch's, whose storage is pickled under its address.
            dtype, shape = "float32", (2,)
            def __init__(self, numbers): self.numbers = numbers
            def data_ptr(self): return ADDRESS
            def to_dense(self): return self
            def tolist(self): return self.numbers
            def __reduce__(self): return Tensor, (self.numbers,), {"key": self.data_ptr()}
        ADDRESS, WEIGHTS = 1000, Tensor([0.5, 1.5])
        def agent(position, context): return WEIGHTS
    """)
    assert id_of(cell.replace("1000", "2000")) == id_of(cell) != id_of(cell.replace("1.5", "2.5"))


@pytest.mark.slow
def test_arrays_sets_and_classes_give_the_same_id_in_every_process():
    script = CELL + textwrap.dedent("""
        from arena.plugins.pickling import source_of_function
        held = np.eye(3).T, np.array([set("abcdef")]), {frozenset("abc"): {("a", 1), ("b", 2)}}
        print(source_of_function(lambda position, context: (held, agent)).fingerprint)
    """)
    environments = ({**os.environ, "PYTHONHASHSEED": seed} for seed in "12")
    one, two = (
        subprocess.check_output([sys.executable, "-c", script], env=e) for e in environments
    )
    assert one == two
