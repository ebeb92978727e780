"""An agent that is a program's own game, with Arena's opponent in the person's place.

The game runs in a thread of its own, since it keeps its place in its loop between moves. That
thread and the caller take turns, and never run at once:

    choose(position)  ── the position ──▶  the driver enters the opponent's move
                      ◀── the reply ───    the program moves, and waits for the person again
"""

from collections.abc import Sequence
from queue import SimpleQueue
from threading import Thread
from time import perf_counter
from types import ModuleType

from arena.core.agent import Agent, ForfeitError, Turn, decision_from
from arena.core.decision import Decision
from arena.core.errors import Unavailable
from arena.core.game import Game
from arena.core.position import Position, line_to, start_text
from arena.core.record import Termination
from arena.core.source import FileSource
from arena.plugins.conventions.driven.driver import Driver, GameOver
from arena.plugins.conventions.driven.tracker import IllegalMove, LostTrack, NoMove, WrongSeat
from arena.plugins.conventions.own_game.main_program import MainProgram, running_only
from arena.plugins.conventions.own_game.running import import_entry, loaded_modules
from arena.plugins.conventions.playing.notation import PASS
from arena.plugins.conventions.steering import Steering
from arena.plugins.conventions.trying.containment import Containment, Stopped
from arena.plugins.fresh_games.seeding import GENERATORS
from arena.plugins.loading import load_module, loading_warnings
from arena.plugins.scripts.stand_ins import NotKnownError

NEEDS_A_WHOLE_GAME = (
    "it is played through its own game, so it must make all its moves from the start. "
    'For other positions, give it an interface with "arena adapt"'
)
_MOST_FRAMES = 600
_TRIES_FOR_A_SEAT = 40
"""A program that draws lots for who begins is started so often, to get it the right seat."""


class DrivenAgent(Agent):
    """Plays a program through its own game."""

    counts_nodes = False

    def __init__(self, source: FileSource, steering: Steering, game: Game) -> None:
        self._source, self._steering, self._game = source, steering, game
        self._module = entry = load_module(source, is_script=True, skips_failures=True)
        if steering.entry:
            imported, _ = import_entry(self._module, source, steering.entry)
            if not imported:
                raise Unavailable(f"{steering.entry}, which starts its own game, no longer loads")
            entry = imported
        self._program = MainProgram(entry)
        self._session: _Session | None = None
        self._seed = 0

    def warnings(self) -> list[str]:
        return loading_warnings(self._module)

    def begin_game(self, seed: int) -> None:
        self.close()
        self._seed = seed

    def close(self) -> None:
        if self._session:
            self._session.end()
        self._session = None

    def choose(self, position: Position, turn: Turn) -> Decision:
        has_moved = any(each.player == position.player for each in line_to(position)[:-1])
        if start_text(position) or (has_moved and not self._session):
            raise Unavailable(NEEDS_A_WHOLE_GAME)
        if position.legal_moves() == [PASS]:
            return decision_from(PASS, turn)
        if not self._session:
            self._session = _Session(self._source, self._module, self._program, self._game)
            self._session.begin(self._steering, position.player, self._seed)
        return decision_from(self._session.reply_to(position), turn)


class _Session:
    """One run of a program's own game, in a thread."""

    def __init__(
        self, source: FileSource, module: ModuleType, program: MainProgram, game: Game
    ) -> None:
        self._source, self._program, self._game = source, program, game
        self._modules = loaded_modules(module, source)
        self._containment = Containment(self._modules, perf_counter)
        self._to_the_game: SimpleQueue[Sequence[str] | None] = SimpleQueue()
        """Passes on the moves of Arena's game, or None to end the program's."""
        self._from_the_game: SimpleQueue[None] = SimpleQueue()
        self._history: Sequence[str] = ()
        """The moves of Arena's game, as far as the thread has been told them."""
        self._played: Sequence[str] = ()
        """The moves of the program's game, as far as its board has shown them."""
        self._is_running = False
        self._error: BaseException | None = None

    def begin(self, steering: Steering, seat: int, seed: int) -> None:
        """Start the thread. It runs nothing until a reply is wanted."""
        self._is_running = True
        Thread(target=self._run, args=(steering, seat, seed), daemon=True).start()

    def reply_to(self, position: Position) -> str:
        """Return the program's move in a position. It may have made several in one turn."""
        history = position.history
        if len(self._played) <= len(history) and self._is_running:
            self._to_the_game.put(history)
            self._from_the_game.get()
        if any(ours != its for ours, its in zip(history, self._played, strict=False)):
            raise Unavailable(NEEDS_A_WHOLE_GAME)
        if len(self._played) > len(history):
            return self._played[len(history)]
        raise _failure_for(self._error)

    def end(self) -> None:
        """Stop the program, and wait until it has let go of everything."""
        if self._is_running:
            self._to_the_game.put(None)
            self._from_the_game.get()

    # These run in the thread.

    def _run(self, steering: Steering, seat: int, seed: int) -> None:
        self._history = self._to_the_game.get() or ()
        for attempt in range(_TRIES_FOR_A_SEAT):
            driver = Driver(
                steering.seats[seat], seat, self._game, self._modules, self._opponent, _MOST_FRAMES
            )
            self._containment.reset()
            GENERATORS.seed(seed + attempt)
            try:
                with running_only(self._source), self._containment.applied():
                    driver.play(self._program)
            except BaseException as error:
                self._error = error
            else:
                self._error = None
            if not isinstance(self._error, WrongSeat):
                break
        self._containment.close()
        self._played, self._is_running = driver.tracker.position.history, False
        self._from_the_game.put(None)

    def _opponent(self, position: Position) -> str:
        """Return the opponent's move in a position, and wait for it if it has yet to be made."""
        self._played = position.history
        while len(self._history) <= len(self._played):
            with self._containment.lifted():
                self._from_the_game.put(None)
                history = self._to_the_game.get()
            if history is None:
                raise GameOver
            self._history = history
        if self._history[: len(self._played)] != self._played:
            raise GameOver
        return self._history[len(self._played)]


def _failure_for(error: BaseException | None) -> Exception:
    """Return a forfeit if a program's game has stopped through its own fault, or else an excuse."""
    if isinstance(error, IllegalMove | NoMove):
        return ForfeitError(Termination.ILLEGAL_MOVE, f"in its own game it {error}")
    if isinstance(error, LostTrack):
        return Unavailable(f"in its own game it {error}")
    # A file that it has written is only a copy, so it may fail to find that.
    if error is None or isinstance(error, Stopped | NotKnownError | OSError):
        return Unavailable(f"its own game was stopped: {error}")
    return ForfeitError.caused_by(error)
