"""Reading from a transcript how a program's own game is started, and how its moves were made."""

from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import NamedTuple

from arena.core.game import Game
from arena.core.position import Position
from arena.plugins.conventions.driven.boards import games_in, with_sides_swapped
from arena.plugins.conventions.driven.controls import Example
from arena.plugins.conventions.own_game.recording import SeenGame
from arena.plugins.conventions.own_game.transcript import Deed
from arena.plugins.conventions.steering import Action, BoardView, Seat
from arena.plugins.scripts.window import WORD, Area


class Draft(NamedTuple):
    """What a transcript suggests, before the controls are known."""

    seat: int
    how: Seat
    examples: list[Example]
    areas: Sequence[Area]


def drafts_in(seen: SeenGame, game: Game) -> Iterator[Draft]:
    """Yield the ways to read a transcript: which variable is the board, and who is who."""
    areas = next((each.areas for each in reversed(seen.scenes) if each.areas), ())
    for view, positions in games_in(seen.scenes, game):
        for seat, board in enumerate((view, with_sides_swapped(view))):
            turns = [*_turns_of_the_person(seen, positions, seat)]
            for length in (1, 2) if turns else ():
                if all(len(deeds) >= length for _, deeds in turns):
                    yield from _drafts_from(seen, seat, board, turns, length, areas)


def _turns_of_the_person(
    seen: SeenGame, positions: list[Position], seat: int
) -> Iterator[tuple[str, list[Deed]]]:
    """Yield each of the person's moves, with all that the person had done up to it."""
    deeds: list[Deed] = []
    for scene, (before, after) in zip(seen.scenes, pairwise(positions), strict=False):
        deeds += scene.deeds
        if len(after.history) > len(before.history) and before.player != seat:
            yield after.history[len(before.history)], [*deeds]


def _drafts_from(
    seen: SeenGame,
    seat: int,
    board: BoardView,
    turns: list[tuple[str, list[Deed]]],
    length: int,
    areas: Sequence[Area],
) -> Iterator[Draft]:
    """Yield the drafts in which a move is the last `length` actions before it shows."""
    examples = [Example(move, tuple(d.action for d in deeds[-length:])) for move, deeds in turns]
    asking = {each.place for _, deeds in turns for each in deeds[-length:] if each.place}
    first, last = turns[0][1], turns[-1][1]
    others = [each for each in last[len(first) :] if each.place and each.place not in asking]
    answers = {each.place: each.action.text for each in others}
    opening = tuple(d.action for d in first[:-length] if d.place not in (*asking, *answers))
    # A click that made no move has usually done nothing, but it may have hit a picture of a button.
    for actions in dict.fromkeys([tuple(filter(_is_in_a_menu, opening)), opening]):
        how = Seat(seen.arguments, actions, board, (), (*answers.items(),))
        yield Draft(seat, how, examples, areas)


def _is_in_a_menu(action: Action) -> bool:
    return action.kind != "click" and (action.kind != "press" or bool(WORD.search(action.text)))
