"""Notebooks as they are handed in: with magics, scratch cells and files that they write."""

import sys
from pathlib import Path

import pytest

import arena
from tests.plugins.helpers import kaggle_reply_of, notebook_of, reply_of, run
from tests.plugins.test_interfaces import FIRST_FREE

pytestmark = pytest.mark.slow

MINE = "def mine(obs, config):\n    return 2"
RIVAL = "def rival(obs, config): return 0"
WRITES = "%%writefile submission.py\n"


def test_a_notebook_loads_with_all_that_a_kernel_allows(write):
    cells = [
        "!pip install one \\\n    two\nls",
        "cd work",
        "%%writefile notes.txt\nIt's not Python.",
        "%matplotlib inline\nodd = (7\n  % 2\n  != 0)\ntext = '''\n!kept'''\n%time inf = 9",
        "assert odd is True and text == '\\n!kept'\ndisplay(odd)\nget_ipython().system('ls')",
        FIRST_FREE,
    ]
    assert reply_of(write("t.ipynb", notebook_of(*cells))) == ("a1", [], "best-move", None, "")


def test_an_error_in_a_notebook_names_its_cell(write):
    cells = "import os\nimport re", "%%time\ndef best_move(board):\n    return board[7]"
    reply = reply_of(write("t.ipynb", notebook_of(*cells)), interface="best-move")
    assert reply.detail.endswith("(t.ipynb, cell 2, line 3)")


def test_a_kaggle_notebook_goes_on_past_its_agent(write):
    cells = [
        "from kaggle_environments import evaluate",
        "def mine(observation, configuration):\n    return 2",
        "def mean(rewards):\n    return sum(r[0] for r in rewards) / len(rewards)",
        "print(mean(evaluate('connectx', [mine, 'random'])))",
    ]
    reply = reply_of(write("t.ipynb", notebook_of(*cells)), "connect-four")
    assert (reply.move, reply.warnings) == ("3", [])


def first_column(source):
    """A Kaggle notebook's first move, as Connect Four names it, and its warnings."""
    reply = kaggle_reply_of(source)
    return reply.move, reply.warnings


@pytest.mark.parametrize(
    "cells",
    [
        [WRITES + MINE, "from submission import mine", RIVAL],
        [WRITES + "def old(obs, config): return 0\n1 / 0", WRITES + MINE, "while True: pass"],
        [
            WRITES + "COLUMN = 2",
            "%%writefile -a submission.py\ndef a(obs): return COLUMN",
        ],
        [
            WRITES + "import parts\ndef pick(): return 0\ndef mine(obs): return parts.pick()",
            "%%writefile parts.py\ndef pick(): return 2",
            "%%writefile rival.py\nraise SystemError",
        ],
        ["%%writefile a.py\ndef pick(): return 2", "import a\ndef mine(obs): return a.pick()"],
        [WRITES + "def free(obs, config): return 0\ndef act(state, rules): return 2"],
        [WRITES + f"class A:\n    def __call__(self, obs): return 2\n{RIVAL}\nagent = A()"],
        [
            "import kaggle_environments",
            f"%%writefile main.py\n{MINE}",
            f"%%writefile b.py\n{RIVAL}",
        ],
        [
            "%%writefile parts.py\nCOLUMN = 2\ndef pick(): return COLUMN",
            WRITES + "from __future__ import annotations\nimport parts\nCOLUMN = 0",
            "%%writefile -a submission.py\ndef mine(obs): return parts.pick()",
        ],
        [f"%%writefile t.py\n{MINE}", "import t"],
        [MINE, "agent = mine"],
        [f"{WRITES}{MINE}\n{RIVAL}\nsubmission = mine"],
        [
            WRITES + "import functools\ndef search(obs, config, column=0): return column",
            "%%writefile -a submission.py\nagent = functools.partial(search, column=2)",
        ],
        ["def my_agent(state, config): return 2", "def show(board): return 0"],
        ["def drop(grid, config): return 0", "def my_agent(state, cfg): return 2"],
        ["def free(obs, config): return 2", "def mine(obs, config): return free(obs, config)"],
        [
            "from kaggle_environments import make, utils\nenv = make('connectx')\nenv.render()",
            MINE,
            "def save(path):\n    with open(path, 'a') as file:\n        file.write('')",
            "save('submission.py')\nagent = utils.get_last_callable(utils.read_file('a.py'))",
        ],
        [MINE.replace("2", "len(T)"), "T = []\nwhile len(T) < 2:\n    T.append(0)"],
        [
            MINE,
            "from kaggle_environments import evaluate\nrewards = evaluate('connectx', [mine] * 2)",
            "sum(r[0] for r in rewards) / sum(r[0] + r[1] for r in rewards)",
        ],
    ],
)
def test_the_agent_that_was_meant_is_the_one_that_plays(write, cells):
    column, warnings = first_column(write("t.ipynb", notebook_of(*cells)))
    assert (column, warnings) == ("3", [])


@pytest.mark.parametrize(
    ("cells", "plays", "other"),
    [
        ([RIVAL, "def my_agent(obs): return 2"], "my_agent", "rival"),
        ([WRITES + RIVAL, MINE, "open('submission.py', 'w').write('')"], "mine", "rival"),
        ([MINE, RIVAL, "agent = mine"], "agent", "rival"),
        ([RIVAL, "class A:\n    def __call__(self, obs, config): return 2\na = A()"], "a", "rival"),
        ([RIVAL, "def mine(state, config): return 2", "agent = mine"], "agent", "rival"),
        ([RIVAL, MINE, "opponent = rival"], "mine", "opponent"),
        ([MINE, "def act(obs): return 0"], "mine", "act"),
        ([MINE, "def act(state, config): return 0"], "mine", "act"),
    ],
)
def test_a_choice_between_two_agents_is_never_made_in_silence(write, cells, plays, other):
    column, (warning,) = first_column(write("t.ipynb", notebook_of(*cells)))
    assert column == "3"
    assert f'plays {plays}. For another, give "source: t.ipynb:{other}" and' in warning


@pytest.mark.parametrize(
    "rival", ["(obs, config): return 0", "(obs): return 0", "(obs, context): return '1'"]
)
def test_a_notebooks_agent_can_be_named(write, rival):
    source = write("t.ipynb", notebook_of(f"def rival{rival}", MINE))
    assert reply_of(f"{source}:rival", "connect-four").move == "1"


@pytest.mark.parametrize(
    ("scratch", "said"),
    [
        ("x = 1\nprint(grid)", "name 'grid' is not defined (t.ipynb, cell 2, line 2)"),
        ("\nTODO search deeper", "SyntaxError: invalid syntax (t.ipynb, cell 2, line 2)"),
        ("import nunpy", "No module named 'nunpy' (t.ipynb, cell 2, line 1)"),
        ("while True:\n    column = input()", "it waits for a person (t.ipynb, cell 2, line 2)"),
        ("raise SystemExit", "SystemExit (t.ipynb, cell 2, line 1)"),
        ("%run weights.py", "only Jupyter can run %run weights.py (t.ipynb, cell 2, line 1)"),
        ("%%cython\ncdef int n", "only Jupyter can run %%cython (t.ipynb, cell 2, line 1)"),
        ("divide()", "division by zero (t.ipynb, cell 2, line 1)"),
    ],
)
def test_a_scratch_cell_that_fails_is_passed_over_with_a_warning(write, scratch, said):
    cells = "def divide(): return 1 / 0", scratch, MINE
    column, (warning,) = first_column(write("t.ipynb", notebook_of(*cells)))
    assert (column, warning.endswith(said)) == ("3", True)


@pytest.mark.parametrize(
    "newer", ["def mine(obs, config)\n    return 1", "@typo\n" + MINE, "mine = typo()"]
)
def test_a_draft_is_not_played_in_place_of_a_broken_agent(write, newer):
    with pytest.raises(arena.InputError, match=r"does not load.*cell 2, line 1"):
        first_column(write("t.ipynb", notebook_of(MINE, newer)))


def test_a_name_that_a_failed_statement_should_have_set_is_traced_to_it(write):
    cells = "MOVE = open('gone').read()", "def best_move(board):\n    return MOVE"
    source = write("t.ipynb", notebook_of(*cells))
    assert "after FileNotFoundError" in reply_of(source, interface="best-move").detail
    with pytest.raises(arena.InputError, match="without these statements: FileNotFoundError"):
        reply_of(source)


@pytest.mark.parametrize("name", ["t.ipynb", "t.py"])
def test_loading_overwrites_no_python_that_was_handed_in(tmp_path, write, name):
    final = write("submission.py", "# My final version")
    writes = "os.remove('submission.py')\nopen('submission.py', 'a')\nPath('new.py').write_text('')"
    cells = "from pathlib import Path\nimport os", MINE, writes, "from submission import mine"
    source = write(name, notebook_of(*cells) if name == "t.ipynb" else "\n".join(cells))
    assert first_column(source)[0] == "3"
    with open(final) as file:
        assert (file.read().strip(), (tmp_path / "new.py").exists()) == (
            "# My final version",
            False,
        )


def test_no_way_of_writing_alters_a_file_that_was_handed_in(tmp_path, write):
    kept = [write(name, "# Mine") for name in ("final.py", "old/first.py")]
    attempts = [
        "import io, os, shutil, sys\nfrom pathlib import Path\nPath('note.txt').write_text('x')",
        "open('final.py', 'r+').write('x')",
        "os.close(os.open('final.py', os.O_WRONLY | os.O_TRUNC))",
        "io.FileIO('final.py', 'w')",
        "os.truncate('final.py', 0)",
        "shutil.copy('note.txt', 'final.py')",
        "os.replace('note.txt', 'final.py')",
        "os.rename('final.py', 'final.bak')",
        "try:\n    Path('final.py').unlink()\nexcept:\n    sys.exit()",
        "shutil.move('old', 'older')",
        "shutil.rmtree('old', ignore_errors=True)",
    ]
    assert first_column(write("t.py", "\n".join([*attempts, MINE])))[0] == "3"
    assert [Path(each).read_text() for each in kept] == ["# Mine", "# Mine"]
    assert (tmp_path / "note.txt").read_text() == "x"


def test_a_library_may_write_code_of_its_own(tmp_path, write, monkeypatch):
    generated = tmp_path / "generated.py"
    write("site-packages/generator.py", f"open({str(generated)!r}, 'w').close()\nCOLUMN = 2")
    monkeypatch.setattr(sys, "path", [*sys.path, str(tmp_path / "site-packages")])
    source = write("ann/t.py", "from generator import COLUMN\ndef agent(obs): return COLUMN")
    assert (first_column(source)[0], generated.exists()) == ("3", True)


def test_a_plain_agent_loads_past_a_game_against_a_person(write):
    game = "while True:\n    try:\n        input()\n    except Exception:\n        pass"
    source = write("t.ipynb", notebook_of(game, "def choose(p, c): return p.legal_moves()[0]"))
    results = run(source)
    assert set(results.games.termination) == {"rules"}
    assert any("it waits for a person (t.ipynb, cell 1" in each for each in results.warnings)


def test_the_cells_after_a_notebooks_own_game_are_run(write):
    cells = "N = 0", MINE.replace("2", "N"), "while input() != 'q':\n    pass", "N = 2"
    column, (warning,) = first_column(write("t.ipynb", notebook_of(*cells)))
    assert (column, warning.endswith("its own game (t.ipynb, cell 3, line 1)")) == ("3", True)


@pytest.mark.parametrize(
    "loading",
    [
        "W = [int(open('tuned').read())]",
        "W[0] = int(open('tuned').read())",
        "def load():\n    W.insert(0, int(open('tuned').read()))\nload()",
        "def get(into):\n    into[0] = int(open('tuned').read())\nget(W)",
        "def load(name):\n    W[0] = int(open(name).read())\n    return W\nload('tuned')",
        "import numpy\nnumpy.copyto(W, numpy.load('tuned'))",
        "def load():\n    W[0] = int(open('tuned').read())\n    return W\n[w for w in load()]",
    ],
)
def test_an_agent_is_not_played_with_weights_that_failed_to_load(write, loading):
    source = write("t.ipynb", notebook_of("W = [0]", loading, "def agent(obs): return W[0]"))
    reply = reply_of(source, "connect-four")
    assert reply.termination == "crash"
    assert "sets this failed with FileNotFoundError" in reply.detail


USES_ITS_VARIABLES = """
from kaggle_environments import make
env, ORDER, cache = make("connectx"), [2], {}
class Bot:
    def pick(self, obs):
        self.last = tuple(obs.board)
        return ORDER[0]
bot = Bot()
def my_agent(obs, config):
    if (key := tuple(obs.board)) not in cache:
        cache[key] = bot.pick(obs)
    return cache[key]
"""


@pytest.mark.parametrize(
    "cell",
    [
        "import nunpy as plt\nplt.bar(range(1), ORDER)",
        "def chart(values):\n    ax.set_xticks(values)\nchart(ORDER)",
        "print(my_agent(env.no_such_state[0].observation, env.configuration))",
        "bot.pick(env.reset()[0].no_such_observation)",
    ],
)
def test_a_failed_cell_that_plots_or_tries_the_agent_costs_only_a_warning(write, cell):
    column, (warning,) = first_column(write("t.ipynb", notebook_of(USES_ITS_VARIABLES, cell)))
    assert (column, "was loaded without" in warning) == ("3", True)


def test_an_outage_while_a_notebook_loads_is_not_passed_over(write):
    cells = "import arena\nraise arena.Unavailable('no model')", MINE
    results = run(write("t.ipynb", notebook_of(*cells)), game="connect-four")
    assert len(results.games) == 0


def test_a_heuristic_is_not_played_with_weights_that_failed_to_load(write):
    cells = "W = 0", "W = int(open('tuned').read())", "def score(position, player): return W"
    with pytest.raises(arena.InputError, match=r"FileNotFoundError.*cell 2"):
        run(f"greedy:heuristic={write('h.ipynb', notebook_of(*cells))}")


def test_verify_tells_of_a_cell_that_was_passed_over(write, capsys):
    arena.verify(
        "tic-tac-toe", write("t.ipynb", notebook_of("typo", "from math import inf", FIRST_FREE))
    )
    assert "name 'typo' is not defined" in capsys.readouterr().err
