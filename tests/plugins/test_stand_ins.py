"""A library that is stood in for can be drawn with, but never decides a move."""

import importlib.util
import socket

import pytest

import arena
from tests.plugins.helpers import kaggle_reply_of

pytestmark = pytest.mark.slow

KAGGLE = "kaggle_environments"
RULES = f"from {KAGGLE}.envs.connectx.connectx import"
TAKES_A_WIN = """
def agent(obs, config):
    for column in range(7):
        if is_win(obs.board, column, obs.mark, config, False):
            return column
    return 0
"""


def play(write, text):
    """The agent's first move from a position that column 7 wins, or else why it made none."""
    if KAGGLE in text and importlib.util.find_spec(KAGGLE):
        pytest.skip(f"{KAGGLE} is installed")
    reply = kaggle_reply_of(write("c4.py", text), "717172")
    return reply.detail if reply.termination == "crash" else reply.move


@pytest.mark.parametrize(
    ("library", "text"),
    [
        (KAGGLE, f"{RULES} is_win{TAKES_A_WIN}"),
        (KAGGLE, f"{RULES} *{TAKES_A_WIN}"),
        (KAGGLE, f"{RULES} negamax_agent\ndef helper(obs): return 0\nagent = negamax_agent"),
        (KAGGLE, f"{RULES} play\ndef agent(obs, config):\n  play(obs.board, 0)\n  return 0"),
        (KAGGLE, f"{RULES} play\nBOOK = [0]\nplay(BOOK, 6)\ndef agent(obs): return BOOK[0]"),
        (
            KAGGLE,
            f"import {KAGGLE} as k\nN = k.make('connectx').configuration.columns\n"
            "def agent(obs): return N - 1",
        ),
        (
            KAGGLE,
            f"import {KAGGLE} as k\nQ = [0]\ndef agent(obs): return Q[0]\ndef train(table):\n"
            "  for reward in k.evaluate('connectx'): table[0] += reward\ntrain(Q)",
        ),
        (
            "pygame",
            "import pygame\nN = 0\nif pygame.Vector2(1, 1).x == 1: N = 6\ndef agent(obs): return N",
        ),
        (
            "pygame",
            "import pygame\ndef agent(obs):\n"
            "  try: return int(pygame.Vector2(6, 0).x)\n  except: return 0",
        ),
        (
            "pygame",
            "import pygame, contextlib\ndef agent(obs):\n"
            "  with contextlib.suppress(Exception): return int(pygame.Vector2(6, 0).x)\n  return 0",
        ),
        (
            "tkinter",
            "import tkinter\nlevel = tkinter.StringVar(value='hard')\n"
            "def agent(obs): return 6 if str(level.get()) == 'hard' else 0",
        ),
        (
            "turtle",
            "from turtle import Vec2D\ndef agent(obs): return 6 * (Vec2D(0, 1) in {(0, 1)})",
        ),
    ],
)
def test_an_agent_that_needs_a_value_is_refused_with_the_librarys_name(write, library, text):
    assert f"{library}, which is" in play(write, text)


LEVEL = "import numbers, tkinter\nlevel = tkinter.StringVar(value='hard').get()\n"


@pytest.mark.parametrize(
    "question",
    [
        "str(level).lower() == 'hard'",
        "'hard' in str(level)",
        "f'{level}'.startswith('h')",
        "len(str(str(level))) == 4",
        "'is ' + str(level)[:4] + '!' == 'is hard!'",
        "isinstance(level, str)",
        "isinstance(level, numbers.Number)",
    ],
)
def test_neither_the_text_nor_the_type_of_a_stand_in_decides_a_move(write, question):
    assert "tkinter, which is" in play(
        write, f"{LEVEL}def agent(obs): return 6 if {question} else 0"
    )


def test_the_text_of_a_stand_in_can_be_laid_out_and_shown(write):
    text = """
import logging, pprint, sys
def agent(obs):
    text = "Level: " + str(level).upper().center(40)[:30]
    print(text, f"{text:>50}", "%s" % text, " ".join([text]), [level], text.split())
    sys.stdout.write(text + "!")
    logging.warning(text)
    pprint.pprint(level)
    tkinter.Label(text=text.strip())
    return 6
"""
    assert play(write, LEVEL + text) == "7"


def test_a_script_is_refused_if_a_file_beside_it_is_left_half_set_up(write):
    write("settings.py", "import pygame\nN = 0\ndef init():\n  global N\n  N = int(pygame.f())")
    text = "import settings\nsettings.init()\ndef agent(obs): return settings.N"
    with pytest.raises(arena.InputError, match=r"does not load.*pygame, which is"):
        play(write, text)


def test_an_agent_that_can_do_without_the_library_does(write):
    fallback = "def is_win(board, column, *_): return column == 6"
    text = f"try:\n  {RULES} is_win\nexcept ImportError:\n  {fallback}{TAKES_A_WIN}"
    assert play(write, text) == "7"


def test_a_script_that_only_draws_plays(write):
    text = """
        import pygame, tkinter as tk
        from typing import Optional
        from IPython.display import clear_output
        ORDER, KEYS = [6], {pygame.K_UP: 1}
        print(pygame.__version__)
        screen = pygame.display.set_mode((700, 700))
        width, height = screen.get_size()
        font = pygame.font.SysFont("mono", int(height / 10))
        if not pygame.mixer.get_init():
            print("No sound")
        class Disc(pygame.sprite.Sprite):
            def __init__(self): super().__init__()
        def draw(board):
            label = font.render("Thinking", True, (0, 0, 0))
            screen.blit(label, (width // 2 - label.get_width() // 2, 10))
        def main():
            while True:
                if pygame.mouse.get_pressed()[0]:
                    ORDER.pop()
        def agent(obs, config, where: Optional[pygame.Surface] = None):
            if pygame and screen:
                draw(obs.board)
            clear_output()
            tk.Label(text=f"{pygame.time.get_ticks() / 1000:.1f}").pack()
            return ORDER[0]
        draw([])
        for x in range(0, screen.get_width(), 100):
            pygame.draw.circle(screen, (9, 9, 9), (x, int(height / 2)), 40)
        Disc().draw(screen)
        main()
    """
    assert play(write, text) == "7"


def test_a_library_is_not_given_a_stand_in(write):
    text = "import IPython\nfrom tqdm.auto import tqdm\ndef agent(obs): return max(tqdm([6]))"
    assert play(write, text) == "7"


def test_a_class_that_extends_a_window_keeps_its_own_methods(write):
    text = """
        import tkinter as tk
        from PyQt5.QtWidgets import QWidget
        class Panel(tk.Frame, QWidget):
            def __init__(self, master):
                tk.Frame.__init__(self, master, width=7)
                self["bg"], self.column = "blue", 5
                self.pack()
            def destroy(self):
                super().destroy()
                self.column += 1
        class Window(tk.Tk):
            def __init__(self):
                super().__init__()
                self.title("Four")
                self.panel = Panel(self)
        def agent(obs):
            window = Window()
            window.panel.destroy()
            return window.panel.column
        Window().mainloop()
        raise ValueError("the window was closed")
    """
    assert play(write, text) == "7"
    assert "tkinter, which is" in play(write, text.replace(".panel.column", ".winfo_id() or 0"))


def test_a_question_above_the_definitions_is_passed_over(write):
    text = """
        column = 2
        name = input("Your name: ")
        greeting = " ".join(["Hello", name])
        side = 1 if name == "Ann" else 2
        column = 6
        def agent(obs): return column
    """
    assert play(write, text) == "7"
    needs_it = text.replace("return column", "return int(side)")
    assert "the answer that line" in play(write, needs_it)


def test_a_script_does_not_join_its_own_game_server(write):
    with socket.create_server(("127.0.0.1", 0)) as server:
        address = server.getsockname()
        text = f"""
            import socket
            link = socket.create_connection({address})
            def agent(obs): return 6
            link = socket.socket()
            link.connect({address})
            link.sendall(b"ready")
        """
        assert play(write, text) == "7"
        server.setblocking(False)
        with pytest.raises(BlockingIOError):
            server.accept()


def test_a_board_can_be_shown_without_the_libraries_that_colour_and_lay_it_out(write):
    text = """
        from colorama import Fore
        from tabulate import tabulate
        from termcolor import colored
        DISCS = [".", Fore.RED + "O", Fore.YELLOW + "O"]
        class Board:
            def __str__(self): return tabulate([DISCS])
        def agent(obs):
            print(Board(), " ".join([*DISCS, colored("O", "red")]))
            return 2 * len(set(DISCS))
    """
    assert play(write, text) == "7"
