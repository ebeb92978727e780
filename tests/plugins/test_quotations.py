"""Quoting how a program calls its agent."""

from pathlib import Path

from arena.plugins.conventions.program.quotations import lines_about, own_call

AGENT = """
class Bot:
    def __init__(self, depth=3): ...
    def play(self, state):
        return self.search(state)
    def search(self, state):
        return self.play(state.next())
"""
GAME = """
class State:
    def __init__(self, cells): ...

def main():
    sound.play()
    bot, unused = Bot(5), 0
    state = State([0] * 9)
    while True:
        mask = bot.play(state)
        state.put(mask.bit_length() - 1)
"""


def test_the_games_call_is_quoted_and_not_a_namesakes_or_the_searchs_own(write):
    paths = [Path(write("bot.py", AGENT)), Path(write("main.py", GAME))]
    assert own_call("Bot.play", paths).endswith("`bot.play(state)` (main.py, line 10).")
    assert own_call("Bot.play", paths[:1]) == ""


def test_a_draft_quotes_how_the_arguments_are_made_and_the_answer_is_used(write):
    assert lines_about(
        "Bot.play", [Path(write("bot.py", AGENT)), Path(write("main.py", GAME))]
    ) == [
        "bot.py: class Bot: def __init__(self, depth=3)",
        "bot.py: def play(self, state)",
        "main.py: class State: def __init__(self, cells)",
        "main.py: state = State([0] * 9)",
        "main.py: mask = bot.play(state)",
        "main.py: state.put(mask.bit_length() - 1)",
    ]
