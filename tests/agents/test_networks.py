"""Networks as players: `evaluator`, `checkpoint`, and what a network reads from a position."""

import shutil
import subprocess
import sys

import numpy as np
import pytest

import arena
from arena.config.agents import read_agents, read_built_in_agent
from arena.config.node import from_python
from arena.core.agent import ForfeitError
from arena.core.errors import InputError, Place
from arena.core.limits import Limits
from arena.core.position import game_of
from arena.plugins.evaluator import Evaluator
from arena.views.run_charts import _axis_of_numbers
from tests.helpers import ROOT, command, json_of, repeatable

NET = """
import os, threading, time

def note(line):
    with open(os.environ["ARENA_TEST_LOG"], "a") as log:
        print(line, file=log)

class Net:
    def __init__(self, checkpoint, thread=False):
        note(f"{type(self).__name__} {thread} {os.path.basename(checkpoint)}")
        self.liked = int(open(checkpoint).read())
        if thread:  # As a GPU's runtime has. Such a process cannot be forked.
            self.thread = threading.Thread(target=time.sleep, args=[999], daemon=True)
            self.thread.start()

    def evaluate(self, position):
        count = len(position.legal_moves())
        return [9 if index == self.liked % count else 1 for index in range(count)], 0

class Player(Net):
    last_length = -1

    def choose(self, position, context):
        assert len(position.history) > self.last_length, "it remembers an earlier game"
        self.last_length = len(position.history)
        return position.legal_moves()[self.liked % len(position.legal_moves())]

class Drifting(Net):
    def evaluate(self, position):
        self.liked += 1
        return [1 + (self.liked * index) % 97 for index in range(len(position.legal_moves()))], 0
"""


@pytest.fixture
def project(tmp_path, monkeypatch):
    (tmp_path / "net.py").write_text(NET)
    (tmp_path / "runs").mkdir()
    for step in (5, 20):
        (tmp_path / f"runs/step{step}.txt").write_text(str(step))
    (tmp_path / "loads.log").touch()
    monkeypatch.setenv("ARENA_TEST_LOG", str(tmp_path / "loads.log"))
    monkeypatch.chdir(tmp_path)
    return tmp_path


def read(entry):
    return read_agents([from_python(entry, Place())], game_of(arena.position("tic-tac-toe")))


def test_the_array_is_the_board_as_a_heuristic_gets_it():
    position = arena.position("tic-tac-toe", "a1 b2 c3")
    assert position.array().tolist() == [[1, 0, 0], [0, 2, 0], [0, 0, 1]]
    position.array()[:] = 7
    assert position.array().sum() == 4
    chess = arena.position("chess").array()
    assert (chess.dtype, chess[7].tolist()) == (np.int64, [7, 3, 5, 9, 11, 5, 3, 7])


@pytest.mark.slow
@pytest.mark.needs("pyspiel")
def test_openspiels_state_is_a_copy_and_such_a_game_has_no_array():
    position = arena.position("openspiel:id=tic_tac_toe", "x(1,1)")
    position.state.apply_action(0)
    assert position.state.history() == [4]
    with pytest.raises(InputError, match=r"Use position\.state"):
        position.array()


def checked(answer):
    evaluator = Evaluator.__new__(Evaluator)
    evaluator._name, evaluator._evaluate = "Net", lambda position: answer
    return evaluator.evaluate(arena.position("tic-tac-toe", "a1 b1 c1 a2 b2 c2 b3"))


@pytest.mark.parametrize(
    "answer",
    [
        ([1, 3], 0.5),
        [(1.0, 3.0), np.float32(0.5)],
        (np.array([1, 3], np.float16), np.array([[0.5]])),
        ([np.float32(1), np.float32(3)], 0.5),
    ],
)
def test_priors_and_values_come_in_any_usual_form(answer):
    priors, value = checked(answer)
    assert (priors, value) == ([1, 3], 0.5)
    assert {*map(type, [*priors, value])} == {float}


@pytest.mark.parametrize(
    ("answer", "said"),
    [
        (None, "gave None. Return a pair"),
        (([1] * 9, 0), "9 priors for 2 legal moves"),
        ((0.5, [1, 1]), "the priors 0.5. Give a flat list"),
        (({0: 0.5, 8: 0.5}, 0), "Give a flat list"),
        ((np.ones((1, 2)), 0), "Give a flat list"),
        (([-2.0, 1.0], 0), "take their softmax"),
        (([1, np.nan], 0), "not all finite"),
        (([0, 0], 0), "a prior of 0 to every legal move"),
        (([1, 1], 17), "the value 17. Give one number"),
        (([1, 1], np.nan), "the value nan"),
        (([1, 1], np.zeros(2)), "the value [0.0, 0.0]"),
    ],
)
def test_a_bad_answer_is_named_with_its_position(answer, said):
    with pytest.raises(ForfeitError) as caught:
        checked(answer)
    assert said in caught.value.detail
    assert caught.value.detail.startswith('for the position "')


@pytest.mark.parametrize(
    ("options", "said"),
    [
        ({"checkpoint": "runs/step5.txt"}, "for a search with an evaluator"),
        ({"evaluator": "net.py:Net", "exploration": 2}, 'constant is "c_puct"'),
        ({"evaluator": "net.py:Net", "simulations": 100_001}, "the limit is 100,000"),
        ({"evaluator": "net.py:Net", "checkpoint": "runs"}, "is a folder"),
        ({"evaluator": "net.py:Net", "checkpoint": "runs/x.txt"}, "there is no file"),
        ({"evaluator": "net.py:Net", "checkpoint": "runs/*.pt"}, "no file matches"),
        (
            {"evaluator": "net.py", "checkpoint": "runs/step5.txt", "options": {"checkpoint": 1}},
            "Keep one",
        ),
    ],
)
def test_options_that_do_not_fit_are_refused(project, options, said):
    with pytest.raises(InputError, match=said):
        read({"type": "mcts", **options})


@pytest.mark.parametrize(("game", "width"), [("connect-four", 7), ("tic-tac-toe", 9)])
def test_priors_for_every_move_are_refused_on_loading_though_they_fit_the_start(
    project, game, width
):
    (project / "wide.py").write_text(f"def evaluate(position): return [1] * {width}, 0")
    [entry] = read({"type": "mcts", "evaluator": "wide.py"})
    with pytest.raises(ForfeitError, match=f"{width} priors for {width - 1} legal moves"):
        entry.spec.make_agent(game_of(arena.position(game)), Limits())


@pytest.mark.parametrize("written", ["mcts:checkpoint=runs/*", "llm:model=any"])
def test_a_page_may_name_no_checkpoint_and_no_server(project, written):
    with pytest.raises(InputError, match="a page may not"):
        read_built_in_agent(from_python(written, Place()), game_of(arena.position("tic-tac-toe")))


def test_a_series_is_named_by_what_the_wildcard_matched(project):
    (project / "runs/model.ckpt-7").touch()
    entry = {"type": "mcts", "evaluator": "net.py:Net"}
    series = read(entry | {"checkpoint": "runs/step*.txt", "sweep": {"simulations": [1]}})
    assert [each.name for each in series] == ["net/step5-1", "net/step20-1"]
    assert {each.series for each in series} == {"net, simulations=1"}
    assert read(entry | {"checkpoint": "runs/model.*"})[0].name == "net/model.ckpt-7"


@pytest.mark.parametrize(
    ("names", "title", "places"),
    [
        (["v2/step0-50", "v2/step100-50", "v2/step400-50"], "step", [0, 0.25, 1]),
        (["n/iter_500k", "n/iter_1M", "n/iter_1.5M"], "iter", [0, 0.5, 1]),
        (["n/1", "n/10", "n/100"], "the number in the name (logarithmic)", [0, 0.5, 1]),
    ],
)
def test_a_series_is_charted_against_the_number_in_its_names(names, title, places):
    axis, found = _axis_of_numbers(names)
    assert (axis.title, [found[name] for name in names]) == (title, pytest.approx(places))
    assert _axis_of_numbers([*names, "best"]) is None


@pytest.mark.slow
def test_a_checkpoint_is_not_loaded_for_each_game_and_a_new_one_replays_nothing(project):
    (project / "t.yaml").write_text(
        """
        game: tic-tac-toe
        games_per_pair: 10
        agents:
          - {name: net, type: mcts, simulations: 5, evaluator: "net.py:Net",
             checkpoint: runs/step*.txt}
          - {name: threaded, type: mcts, simulations: 5, evaluator: "net.py:Net",
             checkpoint: runs/step5.txt, options: {thread: true}}
          - {name: player, type: python, source: "net.py:Player", checkpoint: runs/step5.txt}
        """
    )
    words = "run", "t.yaml", "--out", "out", "--workers", 1
    assert json_of(*words)["played_now"] == 60
    loads = (project / "loads.log").read_text().splitlines()
    assert len(set(loads)) == 4
    assert max(map(loads.count, loads)) <= 2  # Once to check it, and once in the worker.
    assert "crash" not in set(arena.load("out").games["termination"])
    (project / "runs/step100.txt").write_text("100")
    assert json_of(*words)["played_now"] == 40
    assert "Strength along net" in (project / "out/report.html").read_text(encoding="utf-8")


@pytest.mark.slow
def test_an_evaluator_that_cannot_be_reset_and_is_seen_to_remember_is_loaded_again(project):
    agent = {"type": "mcts", "evaluator": "net.py:Drifting", "checkpoint": "runs/step5.txt"}
    agent |= {"simulations": 3, "options": {"thread": True}}
    games = arena.match("tic-tac-toe", agent, "random", games=4, workers=1).games
    assert (project / "loads.log").read_text().count("True") >= 4
    assert "crash" not in set(games["termination"])


@pytest.mark.slow
def test_analyze_shows_priors_visits_and_values_and_refuses_a_misshapen_batch(project):
    (project / "batch.py").write_text(
        "class Bad:\n"
        "    def evaluate_batch(self, positions):\n"
        "        return [[1] * 9 for p in positions], [0 for p in positions]\n"
    )
    (project / "last.py").write_text(
        "class Net:\n"
        "    def evaluate_batch(self, positions):\n"
        "        return [(range_of(p), 0) for p in positions]\n"
        "def range_of(p): return [*range(1, 1 + len(p.legal_moves()))]\n"
    )
    words = "analyze", "tic-tac-toe", "a1 b1 c1 a2 b2 c2 b3", "--agent"
    moves = json_of(*words, "mcts:evaluator=last.py:Net,simulations=20")["moves"]
    assert [each["prior"] for each in moves] == pytest.approx([1 / 3, 2 / 3])
    assert sum(each["visits"] for each in moves) == 20
    assert all(each["score"] < 0 for each in moves)  # X completes a diagonal either way.
    done = command(*words, "mcts:evaluator=batch.py:Bad")
    assert (done.returncode, "gave 2 answers for 1 position" in done.stderr) == (2, True)


@pytest.mark.needs("torch")
def test_a_pytorch_model_plays_under_the_default_limits_with_seeded_generators(project):
    (project / "deep.py").write_text(
        "import torch\n"
        "from net import note\n"
        "def layers():\n"
        "    return torch.nn.Sequential(\n"
        "        torch.nn.Conv2d(1, 16, 3, padding=1), torch.nn.Flatten(), torch.nn.Dropout(0.5),\n"
        "        torch.nn.Linear(144, 10))\n"
        "class Net:\n"
        "    def __init__(self, checkpoint):\n"
        "        note('torch')\n"
        "        self.model = layers()  # It is left in training mode, so dropout draws numbers.\n"
        "        self.model.load_state_dict(torch.load(checkpoint))\n"
        "    def evaluate(self, position):\n"
        "        out = self.model(torch.from_numpy(position.array()).float()[None, None])[0]\n"
        "        return out[: len(position.legal_moves())].softmax(0), out[9:].tanh()\n"
    )
    saving = "import deep, torch; torch.save(deep.layers().state_dict(), 'model.pt')"
    subprocess.run([sys.executable, "-c", saving], check=True)
    agent = "mcts:evaluator=deep.py:Net,checkpoint=model.pt,simulations=5"
    runs = [arena.match("tic-tac-toe", agent, "random", games=12, workers=n) for n in (1, 2)]
    assert repeatable(runs[0]) == repeatable(runs[1])
    assert "crash" not in set(runs[0].games["termination"])
    assert (project / "loads.log").read_text().count("torch") <= 5


@pytest.mark.exhaustive
def test_the_example_network_learns(tmp_path):
    shutil.copytree(ROOT / "agents/network", tmp_path, dirs_exist_ok=True)
    subprocess.run([sys.executable, "train.py"], cwd=tmp_path, check=True)
    rows = json_of("run", "steps.yaml", "--out", "out", cwd=tmp_path)["standings"]
    elo = {row["agent"]: row["elo"] for row in rows}
    assert elo["net/step500"] > elo["net/step0"] + 100
