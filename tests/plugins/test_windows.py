"""Arena gets through a program's window as a person would, and builds one when it plays."""

import multiprocessing
import os
from textwrap import dedent

import pytest

import arena
from arena.core.position import game_of
from arena.plugins.conventions.own_game.running import watch_own_game
from arena.plugins.fresh_games.checkpoint import Checkpoint
from arena.plugins.loading import load_module
from arena.plugins.scripts.libraries import stand_in_for
from tests.plugins.helpers import kaggle_reply_of, spec_of

AGENT = """
board = [" "] * 9
def computer_move(board, level, mark):
    return board.index(" ")
"""

PYGAME_WITH_MENUS = """
import sys, pygame
from pygame.locals import *
screen = pygame.display.set_mode((300, 400))
font = pygame.font.SysFont("mono", 20)
def menu(*labels):
    while True:
        screen.fill("white")
        places = {}
        for row, label in enumerate(labels):
            text = font.render(label, True, "black")
            places[label] = text.get_rect(center=(screen.get_width() // 2, 50 + 60 * row))
            screen.blit(text, places[label])
        for event in pygame.event.get():
            if event.type == MOUSEBUTTONUP:
                for label, place in places.items():
                    if place.inflate(20, 10).collidepoint(event.pos):
                        return label
if menu("Quit", "Two players", "Against the computer (it has: O)")[0] != "A":
    sys.exit()
level = menu("Easy", "Hard", "Medium", "Back")
mine = menu("Play as X", "Play as O")[-1]
clock, due = pygame.time.Clock(), None
while True:
    for event in pygame.event.get():
        if event.type in (QUIT, VIDEORESIZE):
            sys.exit()
    x, y = pygame.mouse.get_pos()
    if due is None and pygame.mouse.get_pressed()[0] and y < 300:
        if board[y // 100 * 3 + x // 100] == " ":
            board[y // 100 * 3 + x // 100], due = mine, pygame.time.get_ticks() + 600
    if due and pygame.time.get_ticks() > due:
        mark, due = "XO".replace(mine, ""), None
        board[computer_move(board, level, mark)] = mark
    clock.tick(60)
"""

PYGAME_WITH_KEYS = """
import pygame as pg
screen = pg.display.set_mode([300, 300])
for row, label in enumerate(["1. Easy", "2. Hard"]):
    screen.blit(pg.font.Font(None, 30).render(label, True, "red"), (10, 40 * row))
level = None
while not level:
    event = pg.event.wait()
    if event.type == pg.KEYDOWN:
        level = {pg.K_1: "Easy", pg.K_2: "Hard"}.get(event.key)
while True:
    event = pg.event.wait()
    if event.type == pg.MOUSEBUTTONDOWN and event.button == 1:
        cell = event.pos[1] // 100 * 3 + event.pos[0] // 100
        if board[cell] == " ":
            board[cell] = "X"
            board[computer_move(board, level, "O")] = "O"
"""

TKINTER_WITH_BUTTONS = """
import tkinter as tk
from tkinter import messagebox
class App(tk.Tk):
    def __init__(self):
        super().__init__()
        self.level = tk.StringVar(value="Easy")
        for each in ("Easy", "Hard"):
            tk.Radiobutton(self, text=each, variable=self.level, value=each).pack()
        tk.Button(self, text="Quit", command=self.destroy).pack()
        tk.Button(self, text="Start", command=self.start).pack()
        self.tick()
    def tick(self):
        self.after(10, self.tick)
    def start(self):
        for child in self.winfo_children():
            child.destroy()
        self.mark = "O" if messagebox.askyesno("Side", "Do you want to be X?") else "X"
        for cell in range(9):
            button = tk.Button(self, text="")
            button.cell = cell
            button["command"] = lambda button=button: self.click(button)
    def click(self, button):
        if button["text"] == "" and board[button.cell] == " ":
            button.config(text="?", state=tk.DISABLED)
            board[button.cell] = "XO".replace(self.mark, "")
            self.after(1500, self.reply)
    def reply(self):
        board[computer_move(board, self.level.get(), self.mark)] = self.mark
if __name__ == "__main__":
    App().mainloop()
"""

TKINTER_WITH_A_CANVAS = """
from tkinter import *
class Grid(Canvas):
    def __init__(self, master):
        Canvas.__init__(self, master, width=300, height=300)
        self.bind("<Button-1>", self.click)
    def click(self, event):
        side = self.winfo_width() // 3
        cell = event.y // side * 3 + event.x // side
        if board[cell] == " ":
            board[cell] = "X"
            board[computer_move(board, level.get() if depth.get() > 1 else "", "O")] = "O"
root = Tk()
level = StringVar(root)
dialog = Toplevel(root)
OptionMenu(dialog, level, "Easy", "Medium", "Hard").pack()
depth = Scale(dialog, from_=1, to=4)
Button(dialog, text="OK", command=dialog.destroy).pack()
root.wait_window(dialog)
Grid(root).pack()
root.mainloop()
"""

PYGAME_WITH_AN_ANIMATION = """
import pygame
screen = pygame.display.set_mode((300, min(500, pygame.display.Info().current_h)))
class Cell(pygame.sprite.Sprite):
    def __init__(self, index):
        self.index, self.rect = index, pygame.Rect(index % 3 * 100, index // 3 * 100, 100, 100)
cells = pygame.sprite.Group([Cell(index) for index in range(9)])
levels, level, falling, frames = ["Easy", "Medium", "Hard"], 0, None, 0
while pygame.get_init():
    for dot in range(200):
        pygame.draw.circle(screen, "white", (150, 150), dot)
    label = pygame.font.Font(None, 20).render("Level: " + levels[level], True, "red")
    button = screen.blit(label, (100, 450))
    pygame.event.get()
    if pygame.mouse.get_pressed(num_buttons=3)[0]:
        level = (level + button.collidepoint(pygame.mouse.get_pos())) % 3
        for cell in cells if falling is None else ():
            if cell.rect.collidepoint(pygame.mouse.get_pos()) and board[cell.index] == " ":
                falling, frames = cell.index, 20
    frames -= 1
    if frames == 0:
        board[falling], falling = "X", None
        board[computer_move(board, levels[level], "O")] = "O"
"""

PYGAME_WITH_A_CURSOR = """
import pygame
screen, cursor = pygame.display.set_mode((300, 300)), 4
steps = {pygame.K_LEFT: -1, pygame.K_RIGHT: 1, pygame.K_UP: -3, pygame.K_DOWN: 3}
while True:
    for event in pygame.event.get():
        if event.type == pygame.KEYDOWN:
            cursor = (cursor + steps.get(event.key, 0)) % 9
            if event.key == pygame.K_SPACE and board[cursor] == " ":
                board[cursor] = "X"
                board[computer_move(board, "Hard", "O")] = "O"
"""

TKINTER_WITH_A_SECOND_WINDOW = """
import tkinter as tk
from tkinter import ttk
class Game:
    def __init__(self, seats):
        self.cells, self.seats = [" "] * 9, seats
        canvas = tk.Canvas(tk.Tk())
        for cell in range(9):
            square = canvas.create_rectangle(10 * cell, 0, 10 * cell + 10, 10)
            canvas.tag_bind(square, "<Button-1>", lambda event: self.click(event.x // 10))
    def click(self, cell):
        if self.seats[0] == 0 < self.seats[1] and self.cells[cell] == " ":
            self.cells[cell] = "X"
            level = "Hard" if self.seats[1] == 6 else ""
            self.cells[computer_move(self.cells, level, "O")] = "O"
def start():
    Game([box.current() for box in boxes])
    root.destroy()
root = tk.Tk()
players = ["human", *(f"AI: level {depth}" for depth in range(1, 43))]
boxes = [ttk.Combobox(root, values=players) for seat in "XO"]
boxes[0].current(0)
boxes[1].current(6)
tk.Button(text="Done", command=start)
root.mainloop()
"""


TKINTER_WITH_SCREENS = """
import tkinter as tk
root = tk.Tk()
def show(*buttons):
    for widget in root.grid_slaves():
        widget.grid_forget()
    for row, (text, command) in enumerate(buttons):
        tk.Button(root, text=text, command=command).grid(row=row)
def menu():
    board[:] = " " * 9
    show(("简单", lambda: play("Easy")), ("困难", lambda: play("Hard")))
def play(level):
    show(("New game", menu))
    picked = tk.IntVar()
    for cell in range(9):
        square = tk.Label(root)
        square.grid(row=1, column=cell)
        square.bind("<Button 1>", lambda event: picked.set(event.widget.grid_info()["column"]))
    while " " in board:
        root.wait_variable(picked)
        if board[picked.get()] == " ":
            board[picked.get()] = "X"
            board[computer_move(board, level, "O")] = "O"
menu()
root.mainloop()
"""

PYGAME_WITH_AN_OVERLAY = """
import pygame
screen = pygame.display.set_mode((300, 300))
overlay, font, level = pygame.Surface((300, 300)), pygame.font.Font(None, 20), None
while True:
    for row in range(3000):
        pygame.draw.line(screen, "blue", (0, row), (300, row))
    if not level:
        overlay.blit(font.render("Hard", True, "red"), (0, 0))
        overlay.blit(font.render("Easy", True, "red"), (0, 200))
        screen.blit(overlay, (0, 0))
    for event in pygame.event.get():
        if event.type == pygame.MOUSEBUTTONDOWN:
            x, y = pygame.Vector2(event.pos)
            if not level:
                level = "Hard" if y < 20 else "Easy"
            elif board[cell := y // 100 * 3 + x // 100] == " ":
                board[cell] = "X"
                board[computer_move(board, level, "O")] = "O"
"""


def calls_in_own_game(path):
    """The board, the level and the mark of each call of `computer_move`, in every game seen."""
    position = arena.position("tic-tac-toe")
    source = spec_of(path, position, tried=False).source
    os.chdir(source.folder)
    module = load_module(source, is_script=True, skips_failures=True)
    games = watch_own_game(module, source, game_of(position))
    calls = [call for game in games for call in game.calls if call.name == "computer_move"]
    return [(*call.before.arguments.values(), call.turn) for call in calls]


WINDOWS = {
    "pygame menus": (PYGAME_WITH_MENUS, "XO"),
    "pygame keys": (PYGAME_WITH_KEYS, "O"),
    "pygame animation": (PYGAME_WITH_AN_ANIMATION, "O"),
    "pygame cursor": (PYGAME_WITH_A_CURSOR, "O"),
    "pygame overlay": (PYGAME_WITH_AN_OVERLAY, "O"),
    "tkinter screens": (TKINTER_WITH_SCREENS, "O"),
    "tkinter buttons": (TKINTER_WITH_BUTTONS, "XO"),
    "tkinter canvas": (TKINTER_WITH_A_CANVAS, "O"),
    "tkinter second window": (TKINTER_WITH_A_SECOND_WINDOW, "O"),
}


@pytest.mark.slow
@pytest.mark.parametrize(("window", "marks"), WINDOWS.values(), ids=WINDOWS)
def test_the_computer_is_reached_at_its_hardest_level_and_on_each_side(write, window, marks):
    with multiprocessing.get_context("fork").Pool(1) as pool:  # Loading takes the keyboard away.
        calls = pool.apply(calls_in_own_game, [write("game.py", AGENT + window)])
    assert {(level, mark) for _, level, mark, _ in calls} == {("Hard", mark) for mark in marks}
    assert {9 - board.count(" ") for board, *_ in calls} >= {1, 3}
    assert len({turn for *_, turn in calls}) > 1, "the person's moves must be noticed"


@pytest.mark.slow
def test_an_object_that_builds_a_window_can_be_made_in_a_game(write):
    text = """
        import pygame, tkinter as tk
        class Game:
            def __init__(self):
                self.screen = pygame.display.set_mode((700, 600))
                self.width, self.height = self.screen.get_size()
                disc = pygame.transform.scale(pygame.image.load("disc.png"), (100, 100))
                self.columns = [pygame.Rect(x, 0, 100, 600) for x in range(0, self.width, 100)]
                self.last = self.columns[-1].centerx // disc.get_width()
                root = tk.Tk()
                root.geometry("+%d+0" % (root.winfo_screenwidth() / 2))
                self.buttons = {tk.Button(root, text=str(n)): n for n in range(7)}
                assert root.winfo_children() == [*self.buttons]
                root.after(delay=5)
                root.mainloop()
        def agent(obs):
            game = Game()
            return next(n for each, n in game.buttons.items() if each["text"] == str(game.last))
    """
    assert kaggle_reply_of(write("c4.py", dedent(text))).move == "7"


@pytest.mark.slow
def test_an_agent_may_time_its_search_by_the_clock_of_pygame(write):
    text = """
        import pygame
        def agent(obs):
            deadline = pygame.time.get_ticks() + 5
            while pygame.time.get_ticks() < deadline:
                pass
            return 6
    """
    assert kaggle_reply_of(write("c4.py", dedent(text))).move == "7"


def test_a_rectangle_has_the_measures_that_pygame_gives_it():
    rect = stand_in_for("pygame").Rect((10, 20), (31, 40.9))
    assert (rect.center, rect.bottomright, rect.size) == ((25, 40), (41, 60), (31, 40))
    assert [rect.collidepoint(x, 20) for x in (9, 10, 40, 41)] == [False, True, True, False]
    rect.midbottom = 100, 100
    assert [*rect] == [85, 60, 31, 40]


def test_what_one_game_does_to_a_widget_is_undone_for_the_next():
    button = stand_in_for("tkinter").Button(text="")
    checkpoint = Checkpoint([[button]])
    button["text"] = "X"
    assert checkpoint.restore()
    assert button["text"] == ""
