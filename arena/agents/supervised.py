"""What all outside agents share: their process, its log, and what its failures mean."""

from abc import abstractmethod
from typing import Generic, TypeVar

from arena.core.agent import Agent, ForfeitError, Log, Turn
from arena.core.decision import Decision
from arena.core.dependency import Use
from arena.core.errors import InputError, quote
from arena.core.game import Game
from arena.core.limits import Limits
from arena.core.position import Position
from arena.core.record import WATCHDOG, Termination
from arena.processes.child import Child, ChildError, SilentError
from arena.processes.pauses import awake

ChildT = TypeVar("ChildT", bound=Child)

LOG_BYTES = 1 << 16
"""The most output that is kept between two calls of `take_log`."""
QUIT_SECONDS = 1.0
QUIT_SECONDS_AFTER_FORFEIT = 0.2
SLEEP_WEIGHT = 0.25
"""How much the watchdog counts of time in which an agent only waits, as for a server."""


class Supervised(Agent, Generic[ChildT]):
    """The process is started when it is first needed, and again after a forfeit."""

    counts_nodes = False
    farewell: bytes | None = None
    """What it is sent before its input is closed. With None, it is killed unasked."""
    logs_before_answering = False
    """If so, its log has always been read by the time that its answer has."""

    def __init__(self, game: Game, limits: Limits) -> None:
        self.game = game
        self.limits = limits
        self._child: ChildT | None = None
        self._output = bytearray()
        self._failures: tuple[str, ...] = ()
        self._uses: list[Use] = []
        self._most_patience = QUIT_SECONDS

    @abstractmethod
    def launch(self) -> ChildT:
        """Start the process, with `keep_output` as its log."""

    def greet(self, child: ChildT, deadline: float) -> None:
        """Set up a process that has just started. Raise `InputError` if it never could play."""

    def new_game(self, child: ChildT, seed: int, deadline: float) -> None:
        """Tell the process that a game begins."""

    @abstractmethod
    def ask(self, child: ChildT, position: Position, turn: Turn) -> Decision:
        """Get a move, by `self.deadline(turn)`."""

    def complaint(self) -> str:
        """What the process has said that might explain a forfeit."""
        return ""

    def last_line(self) -> str:
        return self._output.decode(errors="replace").strip().rpartition("\n")[2]

    def start(self) -> None:
        try:
            self._connected()
        except ForfeitError as forfeit:
            self.forfeited(forfeit)
            raise

    def begin_game(self, seed: int) -> None:
        try:
            child = self._connected()
            self.new_game(child, seed, self.start_up_deadline(child))
        except InputError as error:
            raise ForfeitError(Termination.CRASH, str(error)) from None
        except ChildError as error:
            raise self.forfeit_for(error, None) from None

    def choose(self, position: Position, turn: Turn) -> Decision:
        try:
            child = self._connected()
            self.start_timing(child, turn)
            return self.ask(child, position, turn)
        except ChildError as error:
            raise self.forfeit_for(error, turn) from None

    def start_timing(self, child: ChildT, turn: Turn) -> None:
        """A game's clock runs on regardless, but the watchdog counts the agent's own work."""
        if turn.seconds is None:
            child.time_by_work(SLEEP_WEIGHT)
        else:
            child.time_by_the_clock()

    def deadline(self, turn: Turn) -> float:
        if turn.seconds is None:
            return awake(turn.began) + self.limits.watchdog
        return awake(turn.began) + turn.seconds + self.limits.margin

    def start_up_deadline(self, child: ChildT) -> float:
        """For anything but a move. Time spent queuing for a core is excused."""
        child.time_by_work(sleep_weight=1)
        return awake() + self.limits.start_up

    def forfeit_for(self, error: ChildError, turn: Turn | None) -> ForfeitError:
        if not isinstance(error, SilentError):
            return ForfeitError(Termination.CRASH, f"the process {error}")
        if turn and turn.clock:
            return ForfeitError.out_of_time()
        wait = self.limits.watchdog if turn else self.limits.start_up
        return ForfeitError(Termination.TIMEOUT, f"{WATCHDOG} {wait:g} s")

    def forfeited(self, forfeit: ForfeitError) -> None:
        if forfeit.termination != Termination.RESIGNATION:
            self._end(QUIT_SECONDS_AFTER_FORFEIT)
            if complaint := self.complaint():
                forfeit.detail += f", after saying {quote(complaint, 400)}"
            entry = f"Forfeit, {forfeit.termination}: {forfeit.detail}\n{forfeit.trace}"
            self._failures += (entry,)

    def keep_output(self, data: bytes) -> None:
        self._output += data
        if len(self._output) > LOG_BYTES:  # The end is what tells most about a crash.
            self._output[LOG_BYTES // 2 : -LOG_BYTES // 4] = b"\n[Some output is left out here.]\n"

    def take_log(self) -> Log:
        if self._child and not self.logs_before_answering:
            self._child.drain_log()
        output = self._output.replace(b"\r\n", b"\n").decode(errors="replace")
        log = Log(output, self._failures, tuple(self._uses))
        self._output, self._failures, self._uses = bytearray(), (), []
        return log

    def close(self) -> None:
        self._end(QUIT_SECONDS)

    def _end(self, patience: float) -> None:
        child, self._child = self._child, None
        if child:
            try:
                if self.farewell is not None:
                    child.hang_up(self.farewell)
                    child.wait_for_end(deadline := awake() + min(patience, self._most_patience))
                    if awake() >= deadline and patience == QUIT_SECONDS:
                        self._most_patience = 0  # It would cost the same wait after every game.
            finally:
                child.stop()

    def _connected(self) -> ChildT:
        if self._child is None:
            try:
                self._child = self.launch()
            except OSError as error:
                raise InputError(
                    f"{error.filename or 'its program'} cannot be run: {error.strerror}. If it is "
                    "a script, name its interpreter; a #! line must not have a Windows line end."
                ) from None
            try:
                self.greet(self._child, self.start_up_deadline(self._child))
            except ChildError as error:
                self.close()
                raise self.forfeit_for(error, None) from None
            except BaseException:
                self.close()
                raise
        return self._child
