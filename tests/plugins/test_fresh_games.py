"""A game does not depend on the games before it."""

import random
import sys

import pytest

import arena
from arena.agents.ask import ask
from arena.core.agent import Turn
from tests.helpers import repeatable
from tests.plugins.helpers import launched, run

pytestmark = pytest.mark.slow

BY_COUNT = """
def choose(position, context):
    moves = position.legal_moves()
    return moves[count() % len(moves)]
"""
COUNTERS = {
    "global": "n = 0\ndef count():\n    global n\n    n += 1\n    return n",
    "default": "def count(calls=[]):\n    calls.append(1)\n    return len(calls)",
    "class": "class C: n = 0\ndef count():\n    C.n += 1\n    return C.n",
    "slots": "class C: __slots__ = 'n',\nc = C()\n"
    "def count():\n    c.n = getattr(c, 'n', 0) + 1\n    return c.n",
    "closure": "def make(n=0):\n    def count():\n        nonlocal n\n        n += 1\n"
    "        return n\n    return count\ncount = make()",
    "set": "seen = set()\ndef count():\n    seen.add(len(seen))\n    return len(seen)",
    "array": "import numpy\na = numpy.zeros(2, int)\ndef count():\n    a[1] += 1\n    return a[1]",
    "spawned": "import numpy\nrng = numpy.random.default_rng(1)\n"
    "def count(): return rng.spawn(1)[0].bit_generator.seed_seq.spawn_key[0] + 1",
    "neighbour": "from tally import count",
    "late_import": "def count():\n    import tally\n    return tally.count()",
    "iterator": "import itertools\ncount = itertools.count(1).__next__",
    "open_file": "lines = open('numbers')\ndef count(): return int(lines.readline())",
    "library": "def count():\n    import sys\n"
    "    sys.n = getattr(sys, 'n', 0) + 1\n    return sys.n",
    "environment": "import os\ndef count():\n"
    "    os.environ['N'] = os.environ.get('N', '') + 'x'\n    return len(os.environ['N'])",
    "cached_list": "import functools\n@functools.cache\ndef calls(): return []\n"
    "def count():\n    calls().append(1)\n    return len(calls())",
    "thread": "import concurrent.futures, tally\npool = concurrent.futures.ThreadPoolExecutor(1)\n"
    "pool.submit(int).result()\ndef count(): return pool.submit(tally.count).result()",
}
NEGAMAX = """
import functools, random
{top}
@functools.cache
def value(position):
    {first}
    if position.outcome:
        return {end}
    return max(-value(position.play(move)) for move in position.legal_moves())

def choose(position, context):
    {before}
    return min(position.legal_moves(), key=lambda move: value(position.play(move)))
"""
PLAIN_END = "0 if position.outcome.winner is None else -1"


def play(source, seeds, game="tic-tac-toe", **keys):
    """The moves of one game for each seed, with the agent in its host and in each seat in turn.

    The opponent's random moves follow from the seed alone.
    """
    start, games = arena.position(game), []
    with launched(source, start, **keys) as agent:
        for number, seed in enumerate(seeds):
            position, turn, opponent = start, Turn(seed), random.Random(seed)
            agent.begin_game(seed)
            while not position.outcome:
                if position.player == number % 2:
                    _, position = ask(agent, position, turn)
                else:
                    position = position.play(opponent.choice(position.legal_moves()))
            games.append(" ".join(position.history))
    return games


def games_of_a_run(agent, games=4, workers=1):
    config = {"game": "tic-tac-toe", "games_per_pair": games, "agents": [agent, "random"]}
    played = arena.run(config, workers=workers).games
    assert set(played.termination) == {"rules"}, list(played.detail)
    return list(played.moves)


def counted_from_one(games):
    """For each game, whether the agent's nth move was legal move number n, as in `BY_COUNT`."""
    verdicts = []
    for number, game in enumerate(games):
        moves, expected = game.split(), []
        for count, ply in enumerate(range(number % 2, len(moves), 2), 1):
            legal = arena.position("tic-tac-toe", " ".join(moves[:ply])).legal_moves()
            expected.append(legal[count % len(legal)])
        verdicts.append(moves[number % 2 :: 2] == expected)
    return verdicts


@pytest.mark.parametrize("place", COUNTERS)
def test_a_count_of_calls_starts_again_in_each_game(write, place):
    write("tally.py", COUNTERS["global"])
    write("numbers", "\n".join(map(str, range(1, 99))))
    games = play(write("a.py", COUNTERS[place] + BY_COUNT), range(3))
    assert counted_from_one(games) == [True] * 3


def test_a_function_given_as_an_object_starts_again_too():
    calls = []

    def choose(position, context):
        calls.append(1)
        return position.legal_moves()[len(calls) % len(position.legal_moves())]

    assert counted_from_one(games_of_a_run(choose)) == [True] * 4


def test_a_program_is_started_again_for_each_game(write):
    text = """
    import json, sys
    for n, line in enumerate(sys.stdin, 1):
        moves = json.loads(line)["legal_moves"]
        print(moves[n % len(moves)], flush=True)
    """
    program = {"type": "process", "command": [sys.executable, write("p.py", text)]}
    assert counted_from_one(games_of_a_run(program, 2)) == [True, True]
    assert counted_from_one(games_of_a_run(program | {"fresh": False}, 2)) == [True, False]


@pytest.mark.parametrize(("fresh", "second_game"), [(True, True), (False, False)])
def test_only_an_agent_that_is_meant_to_learn_keeps_its_state(write, fresh, second_game):
    write("tally.py", COUNTERS["global"])
    games = play(write("a.py", COUNTERS["neighbour"] + BY_COUNT), range(2), fresh=fresh)
    assert counted_from_one(games) == [True, second_game]


def test_a_heuristic_with_a_memory_plays_the_same_games_with_any_workers(write, interpreted):
    text = COUNTERS["global"] + "\ndef score(position, player): return count() % 7"
    agent = {"type": "greedy", "heuristic": write("h.py", text)}
    assert games_of_a_run(agent, 30, workers=1) == games_of_a_run(agent, 30, workers=2)


@pytest.mark.parametrize(
    "parts",
    [
        {"end": "random.random()"},
        {"end": "len(position.history[0]) * ord(position.history[0][0])"},
        {
            "top": "me = 0",
            "before": "global me; me = position.player",
            "end": "(position.outcome.winner == me) - (position.player == me)",
        },
    ],
    ids=["chance", "history", "a global"],
)
def test_a_cache_of_more_than_its_arguments_is_not_carried_over(write, parts):
    text = NEGAMAX.format(**{"top": "", "first": "", "before": "", **parts})
    forgets = "class forgetful:\n    def __init__(self): value.cache_clear()\n"
    forgets += "    def choose(self, position, context): return choose(position, context)"
    game, source = "mnk:rows=2,columns=3,k=2", write("a.py", text + forgets)
    assert play(source, range(12), game) == play(f"{source}:forgetful", range(12), game)


def test_a_pure_cache_is_filled_only_once(tmp_path, write):
    first = "position.outcome or open('misses', 'a').write('x')"
    play(write("a.py", NEGAMAX.format(top="", first=first, before="", end=PLAIN_END)), range(6))
    assert len((tmp_path / "misses").read_text()) < 4520  # Tic-tac-toe's unfinished positions.


@pytest.mark.parametrize(
    ("top", "draw"),
    [
        ("import numpy as np", "np.random.default_rng().integers(99)"),
        ("import numpy as np; rng = np.random.default_rng()", "rng.integers(99)"),
        ("import numpy as np; rng = np.random.RandomState()", "rng.randint(99)"),
        ("import random; rng = random.Random()", "rng.randrange(99)"),
        ("import random", "random.seed() or random.randrange(99)"),
    ],
)
def test_a_generator_of_its_own_is_seeded_anew_for_each_game(write, top, draw):
    source = write("a.py", f"{top}\ndef count(): return {draw}" + BY_COUNT)
    games = play(source, [*range(12), *range(6)])
    assert games[12:] == games[:6]
    assert len({game[:2] for game in games[::2]}) > 2  # These first moves are the agent's own.


@pytest.mark.exhaustive
def test_a_generator_of_its_own_gives_the_same_games_with_any_workers(write):
    source = write(
        "a.py", "import random\ncount = lambda: random.Random().randrange(99)" + BY_COUNT
    )
    first = {"type": "minimax", "depth": 1, "tie_break": "first"}
    config = {"game": "tic-tac-toe", "games_per_pair": 12, "agents": [source, first]}
    one, other = (arena.run(config, workers=workers) for workers in (1, 2))
    assert repeatable(one) == repeatable(other)
    assert one.games.moves.nunique() > 8


@pytest.mark.exhaustive
def test_identical_submissions_with_their_own_generators_get_identical_marks(tmp_path, write):
    text = "import numpy as np\ndef count(): return np.random.default_rng().integers(99)" + BY_COUNT
    for name in "abc":
        write(f"class/{name}.py", text)
    agents = [{"name": "s", "type": "python", "source": f"{tmp_path}/class/*.py"}, "random"]
    config = {"game": "tic-tac-toe", "games_per_pair": 20, "format": "gauntlet", "agents": agents}
    config |= {"challengers": ["s/*"], "expect": [{"agent": "s/*", "min_score": 0.5, "points": 5}]}
    assert arena.run(config).expectations.actual.nunique() == 1


@pytest.mark.parametrize(
    ("fault", "detail"),
    [("os._exit(7)", "exited with code 7"), ("ctypes.string_at(0)", "signal 11")],
)
def test_a_fork_that_dies_loses_one_game_and_says_how(write, fault, detail):
    text = "import ctypes, itertools, os\nopaque = itertools.count()\n"
    text += f"def choose(p, context): return {fault} if p.player else p.legal_moves()[0]"
    games = run(write("a.py", text), games_per_pair=4).games
    assert list(games.termination) == ["rules", "crash"] * 2
    assert detail in games.detail[1]


def test_what_a_fork_writes_to_a_file_that_it_holds_open_is_not_lost(tmp_path, write):
    text = "log = open('log', 'a')\ndef count(): return log.write('x')" + BY_COUNT
    games = play(write("a.py", text), range(4))
    finished = sum(len(game.split()[seat % 2 :: 2]) for seat, game in enumerate(games[:-1]))
    assert len((tmp_path / "log").read_text()) >= finished


@pytest.mark.skipif(sys.platform != "linux", reason="needs fork")
def test_an_agents_child_processes_draw_numbers_that_differ_and_repeat(tmp_path, write):
    text = """
import os, random
def count():
    for _ in range(2):
        if not os.fork():
            print(random.random(), random.Random().random(), file=open("drawn", "a"), flush=True)
            os._exit(0)
        os.wait()
    return 0
"""
    runs = []
    for _ in range(2):
        play(write("a.py", text + BY_COUNT), range(2))
        runs.append((tmp_path / "drawn").read_text().split())
        (tmp_path / "drawn").unlink()
    assert runs[0] == runs[1]
    assert len(set(runs[0])) == len(runs[0]) >= 20


def test_watching_a_cache_takes_none_of_its_room_to_recurse(write):
    text = "import functools\n@functools.cache\ndef deep(n): return n and deep(n - 1)\n"
    source = write("a.py", text + "def count(): return deep(400)" + BY_COUNT)
    assert play(source, range(2))[0].startswith("a1")
