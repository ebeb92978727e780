"""Choosing the openings that a tournament plays."""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from itertools import islice
from random import Random

from tqdm import tqdm

from arena.analysis.solve import Solver
from arena.config.validated import Config
from arena.core.digest import digest
from arena.core.errors import Place
from arena.core.game import Game
from arena.core.messages import counted
from arena.core.position import Opening, Position, game_of, replay, state_of
from arena.interchange.position_files import BookLine, read_book

MAX_RANDOM_OPENINGS = 50_000
PATIENCE = 200_000
"""The search for random openings gives up after this many moves without finding a new one."""
RESTART = 100
"""How many moves beyond an opening's length the search for one may try before it starts afresh."""


def choose_openings(config: Config, spare: int = 0) -> tuple[tuple[Opening, ...], list[str]]:
    """Return a tournament's openings, and warnings about any lines that had to be left out.

    `spare` is how many more are wanted than the config alone calls for.
    """
    game, wanted, count = config.game, config.openings, config.most_openings + spare
    lines = _LineFilter()
    candidates: Iterable[Opening]
    if wanted.book:
        candidates = lines.playable(read_book(wanted.book, game, wanted.plies, config.seed))
    elif wanted.listed:
        candidates = lines.playable(wanted.listed)
    else:
        count = min(count, MAX_RANDOM_OPENINGS)
        candidates = map(Opening.at, random_openings(game, wanted.plies or 0, config.seed))
    if wanted.balanced:
        remedy = 'Remove "balanced" from "openings", use more plies, or raise "max_nodes".'
        solver = Solver(game, config.limits.max_nodes, remedy)
        candidates = (
            o for o in candidates if solver.winner(replay(game, o.start, o.moves)) is None
        )
    taken = tqdm(islice(candidates, count), "Openings", count, leave=False, disable=None, delay=1)
    openings = tuple({opening.key: opening for opening in taken}.values())
    if not openings:
        problem = f"found no game of {game} that goes on after {wanted.plies} plies. Use fewer."
        if wanted.balanced:
            problem = 'none of these openings is a draw. Choose others, or drop "balanced".'
        raise wanted.place.error(problem)
    if limit := config.limits.move_limit:
        if (longest := max(len(each.moves) for each in openings)) >= limit:
            raise wanted.place.error(
                f'an opening has {longest} plies, so a "move_limit" of {limit} leaves none to '
                "play. Raise the limit."
            )
        # The opening's plies count towards the limit, so now their number matters too.
        openings = tuple(replace(each, key=digest(each.key, len(each.moves))) for each in openings)
    return openings, list(lines.warnings())


class _LineFilter:
    """Leaves out the opening lines that end the game or repeat an earlier one, and counts them."""

    def __init__(self) -> None:
        self._finished: list[Place] = []
        self._repeats = 0

    def playable(self, lines: Iterable[BookLine]) -> Iterator[Opening]:
        """Yield an `Opening` for each line that does not end the game or repeat another."""
        keys, boards = set[int](), set[object]()
        for position, place in lines:
            if position.outcome:
                self._finished.append(place)
                continue
            opening = Opening.at(position)
            board = opening.start, _board_of(position)
            if opening.key in keys or board in boards:
                self._repeats += 1
                continue
            keys.add(opening.key)
            boards.add(board)
            yield opening
        if not keys:
            raise self._finished[0].error(
                "the game is already over here, and there is no opening that goes on. "
                'Take back a move, or cut a book\'s lines short with "plies".'
            )

    def warnings(self) -> Iterator[str]:
        if self._finished:
            first, *others = self._finished
            more = f", with {counted(len(others), 'more such line')}" if others else ""
            yield str(first.error(f"the game is already over, so this opening is left out{more}."))
        if self._repeats:
            yield f"Openings left out because they repeat an earlier one: {self._repeats}."


def _board_of(position: Position) -> object:
    """Return a key for the board and the side to move. Openings with the same one are repeats."""
    return position.player, game_of(position).board_key(state_of(position))


def random_openings(game: Game, plies: int, seed: int) -> Iterator[Position]:
    """Yield every distinct unfinished position `plies` plies from the start, in a random order.

    Each is found by a random walk from the start, which crosses off a move once there is nothing
    new below it. The order does not depend on how many are taken.
    """
    rng = Random(digest("openings", seed, game.definition(), plies))
    start = Position(game, game.usual_start)
    if plies >= game.rules.longest(game.usual_start):
        return
    # For each state and its depth, the moves that may still lead to a new opening.
    fresh: dict[tuple[int, object], list[str]] = {}
    seen, boards = set[object](), set[object]()
    line, moves = [start], list[str]()
    tries = 0  # The moves made since the last new opening was found.
    walked = 0  # The moves made since the walk last left the start.
    while tries < PATIENCE:
        here, is_new = line[-1], False
        if len(moves) == plies:
            is_new = here.outcome is None and state_of(here) not in seen
            seen.add(state_of(here))
        elif untried := fresh.setdefault((len(moves), state_of(here)), here.legal_moves()):
            moves.append(rng.choice(untried))
            line.append(here.play(moves[-1]))
            tries, walked = tries + 1, walked + 1
            continue
        if is_new and (board := _board_of(here)) not in boards:
            boards.add(board)
            tries = 0
            yield here
        if not moves:
            return
        line.pop()  # Nothing more lies below this position, so step back and cross off its move.
        move = moves.pop()
        fresh[len(moves), state_of(line[-1])].remove(move)
        if is_new or walked > plies + RESTART:
            line, moves, walked = [start], [], 0
