"""A script loads in spite of what only its own game needs, or else is told what is wrong."""

import importlib.util
import socket
import sys
from unittest.mock import Mock

import pytest

import arena
from arena.agents.launch import with_last_output
from tests.plugins.helpers import kaggle_reply_of

pytestmark = pytest.mark.slow


def play(write, text):
    """The agent's first move, or else why it made none."""
    reply = kaggle_reply_of(write("c4.py", text))
    return reply.detail if reply.termination == "crash" else reply.move


def test_a_script_plays_without_libraries_that_only_its_own_game_needs(write):
    text = """
        import absent_robot.mouse
        from absent_server import Server, Request
        from absent_sketch import *
        app = Server(title="Four")
        app.allow(origins=["*"])
        class Network(absent_robot.Module):
            def __init__(self): super().__init__()
        @app.post("/move")
        def serve(request: Request): return agent(request.board)
        def agent(obs):
            absent_robot.mouse.click(10, (2, 3), button="left")
            background(255)
            return 6
    """
    reply = kaggle_reply_of(write("c4.py", text))
    assert reply.move == "7"
    assert "No module named 'absent_server'" in reply.warnings[-1]


@pytest.mark.parametrize(
    "text",
    [
        "def agent(obs): return 6 if absent.is_good(6) else 0",
        "def agent(obs):\n  order = [0, 6]\n  absent.rank(order)\n  return order[0]",
        "ORDER = [0]\nabsent.load(ORDER)\ndef agent(obs): return ORDER[0]",
        "def agent(obs): return 6 if 0 in {absent.EMPTY} else 0",
        "BEST = 0\n@absent.fast\ndef search():\n  global BEST\n  BEST = 6\n"
        "def agent(obs):\n  search()\n  return BEST",
        "class Move(absent.Model):\n  column = 0\ndef agent(obs): return Move(column=6).column",
        "class Bot(absent.Bot):\n  best = 0\n"
        "def agent(obs):\n  bot = Bot()\n  bot.think()\n  return bot.best",
    ],
)
def test_a_missing_library_decides_no_move_and_is_named(write, text):
    assert "this needs absent, which is not installed" in play(write, f"import absent\n{text}")


@pytest.mark.parametrize(
    "text",
    [
        "import nunpy",
        "import Rulez",
        "import rules.more",
        "from absent import EMPTY\ndef is_free(cell): return cell is EMPTY",
    ],
)
def test_an_import_that_cannot_be_replaced_gives_pythons_own_error(write, text):
    write("rules.py", "")
    with pytest.raises(arena.InputError, match=r"does not load: ModuleNotFoundError"):
        play(write, f"{text}\ndef agent(obs): return 6")


def test_a_scripts_own_fallback_is_used_even_if_another_file_needs_the_library(write):
    write("network.py", "import absent\ndef best(): return absent.best()")
    text = """
        import logging
        try:
            import absent_json as json
        except ImportError:
            import json
        try:
            from network import best
        except ImportError:
            logging.warning("no network")
            def best(): return json.loads("6")
        def agent(obs): return best()
    """
    assert play(write, text) == "7"


def test_names_that_numpy_has_dropped_keep_their_meaning(write):
    text = "import numpy as np\ndef agent(obs): return np.int(min(6.5, np.infty, -np.NINF))"
    assert play(write, text) == "7"


def test_files_that_import_each_other_load_in_the_order_that_works(write):
    write("game.py", "import c4\nPLAYER = c4.Player()\nCOLUMN = 6")
    text = "import game\nclass Player: pass\ndef agent(obs): return game.COLUMN"
    assert play(write, text) == "7"
    with pytest.raises(arena.InputError, match=r"does not load: AttributeError.*game.py, line 2"):
        play(write, text.replace("Player", "Renamed"))


@pytest.mark.skipif(sys.version_info >= (3, 12), reason="this Python reads these lines")
@pytest.mark.parametrize(
    ("line", "is_newer"),
    [
        ("type Move = int", True),
        ("def first[T](moves: list[T]): pass", True),
        ('print(f"best: {scores["best"]}")', True),
        ('print(f"{"\\n".join(rows)}")', True),
        ('print(f"best: {best}" "{}" best)', False),
        ("def first(moves) pass", False),
    ],
)
def test_the_syntax_of_a_newer_python_is_named_as_that(write, line, is_newer):
    with pytest.raises(arena.InputError, match="SyntaxError") as refusal:
        play(write, f"{line}\ndef agent(obs): return 6")
    assert ("need Python 3.12 or later" in str(refusal.value)) == is_newer


def test_an_installed_library_never_moves_the_mouse(write, tmp_path, monkeypatch):
    write("site-packages/pyautogui.py", "def click(): raise RuntimeError('the mouse has moved')")
    monkeypatch.syspath_prepend(tmp_path / "site-packages")
    write("mouse.py", "COLUMN = 6")
    text = "import mouse, pyautogui\ndef agent(obs):\n  pyautogui.click()\n  return mouse.COLUMN"
    assert play(write, text) == "7"


SERVERS = {
    "Flask": "import flask\nflask.Flask('four').run(host='127.0.0.1', port=0)",
    "http.server": (
        "from http.server import HTTPServer, BaseHTTPRequestHandler\n"
        "server = HTTPServer(('127.0.0.1', 0), BaseHTTPRequestHandler)\n"
        "server.serve_forever()"
    ),
    "asyncio": (
        "import asyncio\n"
        "async def serve():\n"
        "    await (await asyncio.start_server(print, '127.0.0.1', PORT)).serve_forever()\n"
        "asyncio.run(serve())"
    ),
    "socket": (
        "import socket\n"
        "door = socket.socket()\n"
        "door.bind(('127.0.0.1', 0))\n"
        "door.listen()\n"
        "link, _ = door.accept()"
    ),
}


@pytest.mark.parametrize("server", SERVERS)
def test_a_script_does_not_start_its_own_server(write, server):
    with socket.create_server(("127.0.0.1", 0)) as free:
        text = SERVERS[server].replace("PORT", str(free.getsockname()[1]))
    reply = kaggle_reply_of(write("c4.py", f"{text}\ndef agent(obs): return 6"))
    assert reply.move == "7"
    if server != "Flask" or importlib.util.find_spec("flask"):
        assert "it starts a server" in reply.warnings[0]


def test_a_missing_program_stops_the_loading_only_if_a_function_uses_it(write):
    text = "import subprocess\nengine = subprocess.Popen('./absent')\ndef agent(obs): return 6"
    reply = kaggle_reply_of(write("c4.py", text))
    assert reply.move == "7"
    assert "FileNotFoundError" in reply.warnings[0]
    needs_it = text.replace("return 6", "return engine.pid")
    for broken in (needs_it, text.replace("subprocess.Popen", "open")):
        with pytest.raises(arena.ArenaError, match="FileNotFoundError"):
            kaggle_reply_of(write("c4.py", broken))


def test_a_last_line_of_output_is_quoted_without_its_colours():
    agent = Mock(take_log=lambda: Mock(output="Ready\n\x1b[33mPress CTRL+C\x1b[0m\n"))
    assert with_last_output("it hung", agent) == 'it hung, after printing "Press CTRL+C"'
