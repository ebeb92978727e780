"""The two sides of `arena play` in a terminal: the person who types, and the agent who answers."""

import re
import sys
from collections.abc import Callable
from dataclasses import dataclass

from arena.agents.ask import ask_for_scores
from arena.core.agent import Agent, Turn
from arena.core.board import Board
from arena.core.decision import Decision
from arena.core.errors import InputError, OutOfReachError, printable
from arena.core.game import Game
from arena.core.position import Position, canonical_move, final_score_of, game_of, line_to
from arena.core.record import GameRecord, Result
from arena.views.analysis.analyze import describe_value, scores_table
from arena.views.text import render_block, wrap

Say = Callable[[str], None]
"""A function that prints a line."""
HELP = 'Type a move, or "hint", "undo" or "quit".'


class UndoError(Exception):
    """Raised when a person types `undo`. It stops the game, to go on from an earlier position."""

    def __init__(self, position: Position) -> None:
        self.position = position


class Person(Agent):
    """An agent whose moves a person types.

    `adviser` is a function that returns the agent to ask when the person wants a hint.
    """

    def __init__(self, adviser: Callable[[], Agent], say: Say) -> None:
        self._adviser = adviser
        self._say = say

    def choose(self, position: Position, turn: Turn) -> Decision:
        self._say(f"\n{Board.of(position).as_text()}\n")
        side = game_of(position).sides[position.player]
        while True:
            text = input(f"{side}> ").strip() if sys.stdin else "quit"
            if text.lower() in ("quit", "exit", "q"):
                raise EOFError
            if text.lower() == "undo":
                self._undo(position)
            elif text.lower() == "hint":
                self._hint(position)
            elif text.lower() in ("", "help", "?"):
                also = ' "row column" from 0 works too.' if _reads_coordinates(position) else ""
                moves = " ".join(position.legal_moves())
                self._say(wrap(f"{HELP}{also} The moves are: {moves}"))
            else:
                try:
                    return Decision(canonical_move(position, _from_coordinates(text, position)))
                except InputError as error:
                    self._say(wrap(str(error)))

    def _undo(self, position: Position) -> None:
        for earlier in reversed(line_to(position)[:-1]):
            if earlier.player == position.player:
                raise UndoError(earlier)
        self._say("There is no move of yours to undo.")

    def _hint(self, position: Position) -> None:
        try:
            seen = ask_for_scores(self._adviser(), position, Turn(0))
        except OutOfReachError:
            self._say("No hint: that is out of reach.")
            return
        best = next(each for each in seen.moves if each.move in seen.best)
        outlook = f"a {describe_value(best)}" if best.value else "a guess"
        self._say(wrap(f"Hint: {' '.join(seen.best)} ({outlook})."))


def _from_coordinates(text: str, position: Position) -> str:
    """Turn `row column`, counted from 0, into a move. Return any other text as it is."""
    numbers = re.fullmatch(r"([0-9])[ ,]+([0-9])", text)
    if numbers and _reads_coordinates(position):
        return position.move_at(int(numbers[1]), int(numbers[2]))
    return text


def _reads_coordinates(position: Position) -> bool:
    layout = game_of(position).layout
    return layout is not None and layout.reads_coordinates


@dataclass
class Announced(Agent):
    """Wraps an agent, and says what it plays. With `trace`, it first shows each move's score."""

    agent: Agent
    name: str
    trace: bool
    say: Say

    def begin_game(self, seed: int) -> None:
        self.agent.begin_game(seed)

    def choose(self, position: Position, turn: Turn) -> Decision:
        if self.trace:
            seen = ask_for_scores(self.agent, position, Turn(0))
            self.say(f"\n{render_block(scores_table(seen, game_of(position)))}\n")
        decision = self.agent.choose(position, turn)
        self.say(f"{self.agent.take_log().output}{self.name} plays {printable(decision.move, 80)}.")
        return decision


def render_ending(game: Game, record: GameRecord, seat: int) -> str:
    """Return the last board of a game as text, with a line that tells the person how it ended.

    `seat` is the person's side: 0 for the first player, or 1 for the second.
    """
    verdicts = {Result.DRAW: "A draw", Result.of(seat): "You win", Result.of(1 - seat): "You lose"}
    end = record.last_position(game)
    verdict = f"{verdicts[record.result]}: {record.cause}. {final_score_of(end)}"
    return f"\n{Board.of(end).as_text()}\n\n{verdict.rstrip()}"
