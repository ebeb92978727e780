"""Finding how to call a program that was not written for Arena, by trying."""

import inspect
from dataclasses import dataclass
from itertools import product
from types import ModuleType

from arena.core.game import Game
from arena.core.source import Source
from arena.plugins.conventions.calling import ask
from arena.plugins.conventions.convention import BoardForm, Convention, Shape
from arena.plugins.conventions.questions import questions_for


@dataclass(frozen=True)
class Finding:
    """How a program is to be called, or else the nearest way and what is wrong with it."""

    convention: Convention | None = None
    interface: str = ""
    """The name of a shipped interface that is to call `function`, in place of a `convention`."""
    function: str = ""
    """The program's function or `Class.method` that was taken for its agent."""
    problem: str = ""
    """Why it cannot be played: the rest of a sentence that begins with its file's name."""
    doubts: tuple[str, ...] = ()
    """The parts in doubt, of "function", "board", "marks", "arguments" and "answer"."""
    notes: tuple[str, ...] = ()
    """What was chosen for the program. Each continues a sentence that begins with its name."""

    @property
    def is_settled(self) -> bool:
        """Whether the program can be played, and judged, as it was found."""
        return not self.problem


def find_convention(module: ModuleType, source: Source, game: Game) -> Finding:
    """Return the way of calling a loaded program under which it gets the test positions right."""
    names = [name for name, value in vars(module).items() if inspect.isfunction(value)]
    shapes, orders = (Shape.ROWS, Shape.FLAT), (("X", "O"), ("O", "X"))
    questions = questions_for(game)
    for name, shape, marks in product(
        [source.attribute] if source.attribute else names, shapes, orders
    ):
        form = BoardForm(shape, marks=marks, is_relative=True)
        try:
            answers = [ask(module, Convention(name, form), each.position) for each in questions]
        except Exception:
            continue
        for reading in answers[0].readings():
            if all(q.verdict(a.move(reading)) > 1 for q, a in zip(questions, answers, strict=True)):
                return Finding(Convention(name, form, reading=reading), function=name)
    return Finding(problem="has no function that gives legal moves.", doubts=("function",))
