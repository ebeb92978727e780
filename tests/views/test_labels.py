import re
from random import Random

import pytest

import arena
from arena.views.labels import short_names


def test_a_long_name_keeps_the_words_that_set_it_apart():
    names = [f"minimax:heuristic=positional,depth={n},quiescence=true" for n in (2, 12)]
    assert [*short_names([*names, "random"], 26).values()] == [
        "…depth=2,…",
        "…depth=12,…",
        "random",
    ]


def test_heuristics_are_told_apart_by_their_files():
    names = [f"minimax:depth=4,heuristic=h{n}.py:evaluate,board=array" for n in (1, 2)]
    assert [*short_names(names, 26).values()] == ["…heuristic=h1.py:…", "…heuristic=h2.py:…"]


def test_no_two_names_are_cut_to_the_same_text():
    rng = Random(1)
    for _ in range(100):
        parts = ["a", "b", "-", "…", "/", "界", "x" * 12]
        names = {"".join(rng.choices(parts, k=rng.randint(1, 9))) for _ in range(20)}
        assert len(set(short_names(names, 10).values())) == len(names)


def test_names_that_differ_only_in_the_middle_differ_in_the_terminal():
    names = [f"{'experiment-' * 4}step{n}00{'-final' * 8}" for n in range(1, 4)]
    agents = [{"name": name, "type": "random"} for name in names]
    shown = repr(arena.run({"game": "mnk", "games_per_pair": 2, "agents": agents}, workers=1))
    tables = shown.partition("Pairings")[0].split("\n\n")[1:-1]
    assert len(tables) == 3
    assert all(f"{n}00" in table for table in tables for n in range(1, 4))


@pytest.mark.slow
def test_the_values_of_a_sweep_have_different_labels(tmp_path, write):
    source = write(
        "a.py", "def choose(position, context, weights): return position.legal_moves()[0]"
    )
    sweep = {"options.weights": [f"nets/of/the/long/run/step{n}00.npz" for n in (1, 2, 3)]}
    agents = [{"name": "net", "type": "python", "source": str(source), "sweep": sweep}, "random"]
    config = {"game": "mnk", "games_per_pair": 2, "agents": agents}
    arena.run(config | {"format": "gauntlet", "challengers": "random"}, tmp_path / "o", workers=1)
    page = (tmp_path / "o/report.html").read_text("utf-8").partition("The effect of")[2]
    labels = re.findall(r">(\d00)</text>", page.partition("</section>")[0])
    assert labels == 2 * ["100", "200", "300"]
