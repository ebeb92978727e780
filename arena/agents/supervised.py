"""The base of every agent that runs in another process, whether a program or a user's Python.

It starts and stops the process, keeps its output, sets its deadlines, and turns a crash or a hang
into a forfeit. A subclass adds the protocol.
"""

from abc import abstractmethod
from collections.abc import Callable
from typing import Generic, TypeVar

from arena.agents.private_copy import PrivateCopy
from arena.agents.untrusted import with_withheld_file
from arena.core.agent import Agent, ForfeitError, Log, Turn
from arena.core.decision import Decision
from arena.core.dependency import Use
from arena.core.errors import InputError, quote
from arena.core.game import Game
from arena.core.limits import Limits
from arena.core.position import Position
from arena.core.record import WATCHDOG, Termination
from arena.processes.child import LAST_WORDS_BYTES, Child, ChildError, SilentError
from arena.processes.clocks import awake

ChildT = TypeVar("ChildT", bound=Child)
T = TypeVar("T")

LOG_BYTES = 1 << 16
"""The most bytes of an agent's printed output that are kept until `take_log` collects them."""
QUIT_SECONDS = 1.0
"""How long a process is given to quit before it is killed."""
QUIT_SECONDS_AFTER_FORFEIT = 0.2
SLEEP_WEIGHT = 0.25
"""The fraction of an agent's idle time that counts towards its time limit for a move.

An agent is idle when it waits for a server, say. This applies only in games with no clock, where
the limit is there to catch an agent that hangs.
"""


class Supervised(Agent, Generic[ChildT]):
    """An agent in a process of its own, started when first needed and again if that fails."""

    counts_nodes = False
    quit_message: bytes | None = None
    """The message that asks the process to quit. With None, the process is simply killed."""
    logs_before_answering = False
    """Whether all that the process prints while working on a request arrives before its answer.

    If not, its output has to be checked once more when the log is collected.
    """

    def __init__(self, game: Game, limits: Limits) -> None:
        self.game = game
        self.limits = limits
        self._child: ChildT | None = None
        self._copy: PrivateCopy | None = None
        """The files in which the process runs, if it is in the sandbox."""
        self._output = bytearray()
        self._failures: tuple[str, ...] = ()
        self._uses: list[Use] = []
        self._ignores_farewell = False

    @abstractmethod
    def spawn(self) -> ChildT:
        """Start and return the agent's process, with its standard error going to `keep_output`."""

    def handshake(self, child: ChildT, deadline: float) -> None:
        """Exchange the protocol's opening messages with a process that has just started.

        Raise `InputError` if the agent cannot play as it is configured.
        """

    def new_game(self, child: ChildT, seed: int, deadline: float) -> None:
        """Tell the process that a game begins."""

    @abstractmethod
    def request_move(self, child: ChildT, position: Position, turn: Turn) -> Decision:
        """Send the position to the process, and read its move by `self.deadline(turn)`."""

    def last_error(self) -> str:
        """Return anything that the process has said which might explain its forfeit."""
        return ""

    def can_play_on_after(self, forfeit: ForfeitError) -> bool:
        """Say whether the process can be kept for the next game, although it has forfeited."""
        return False

    def start(self) -> None:
        try:
            self.connected()
        except ForfeitError as forfeit:
            self.forfeited(forfeit)
            raise

    def begin_game(self, seed: int) -> None:
        try:
            child = self.connected()
            self.new_game(child, seed, self.start_up_deadline(child))
        except InputError as error:
            raise ForfeitError(Termination.CRASH, str(error)) from None
        except ChildError as error:
            raise self.forfeit_for(error, None) from None

    def choose(self, position: Position, turn: Turn) -> Decision:
        return self.on_the_clock(turn, self.request_move, position, turn)

    def on_the_clock(self, turn: Turn, ask: Callable[..., T], *arguments: object) -> T:
        """Return `ask(child, *arguments)`, timed as part of a move. A failed process forfeits."""
        try:
            child = self.connected()
            self.start_timing(child, turn)
            return ask(child, *arguments)
        except ChildError as error:
            raise self.forfeit_for(error, turn) from None

    def start_timing(self, child: ChildT, turn: Turn) -> None:
        """Choose which time counts towards the deadline of the agent's next move.

        With a game clock, all real time counts. Without one, the deadline only catches an agent
        that hangs, so time spent waiting for a free core is left out, and so is most idle time.
        """
        if turn.seconds is None:
            child.time_by_work(SLEEP_WEIGHT)
        else:
            child.time_by_the_clock()

    def deadline(self, turn: Turn) -> float:
        """Return the time by which the agent must give its move, on the clock `awake()`."""
        if turn.seconds is None:
            return awake(turn.began) + self.limits.watchdog
        return awake(turn.began) + turn.seconds + self.limits.margin

    def start_up_deadline(self, child: ChildT) -> float:
        """Return the deadline for a request other than a move, such as starting up or a new game.

        This also stops the time that the process spends waiting for a free core from counting.
        """
        child.time_by_work(sleep_weight=1)
        return awake() + self.limits.start_up

    def forfeit_for(self, error: ChildError, turn: Turn | None) -> ForfeitError:
        """Return the `ForfeitError` for an agent whose process died or did not answer in time.

        `turn` is the move that it was thinking about, or None if it failed between moves.
        """
        if not isinstance(error, SilentError):
            detail = f"the process {error}"
            if self._copy:
                last_words = self._output[-LAST_WORDS_BYTES:].decode(errors="replace")
                detail = with_withheld_file(detail, last_words, self._copy)
            return ForfeitError(Termination.CRASH, detail)
        if turn and turn.clock:
            return ForfeitError.out_of_time()
        wait = self.limits.watchdog if turn else self.limits.start_up
        return ForfeitError(Termination.TIMEOUT, f"{WATCHDOG} {wait:g} s")

    def forfeited(self, forfeit: ForfeitError) -> None:
        if forfeit.termination != Termination.RESIGNATION:
            if not self.can_play_on_after(forfeit):
                self._end(QUIT_SECONDS_AFTER_FORFEIT)
            if complaint := self.last_error():
                forfeit.detail += f", after saying {quote(complaint, 400)}"
            entry = f"Forfeit, {forfeit.termination}: {forfeit.detail}\n{forfeit.trace}"
            self._failures += (entry,)

    def keep_output(self, data: bytes) -> None:
        """Add what the agent printed to its log. A log that grows too long loses its middle."""
        self._output += data
        if len(self._output) > LOG_BYTES:
            self._output[LOG_BYTES // 2 : -LOG_BYTES // 4] = b"\n[Some output is left out here.]\n"

    def take_log(self) -> Log:
        if self._child and not self.logs_before_answering:
            self._child.drain_log()
        self._name_original_files()
        output = self._output.replace(b"\r\n", b"\n").decode(errors="replace")
        log = Log(output, self._failures, tuple(self._uses))
        self._output, self._failures, self._uses = bytearray(), (), []
        return log

    def close(self) -> None:
        self._end(QUIT_SECONDS)

    def _end(self, patience: float) -> None:
        """Ask the process to quit, wait up to `patience` seconds for it, and then kill it."""
        child, self._child = self._child, None
        try:
            if child and self.quit_message is not None:
                child.hang_up(self.quit_message)
                deadline = awake() + (0 if self._ignores_farewell else patience)
                child.wait_for_end(deadline)
                if awake() >= deadline and patience == QUIT_SECONDS:
                    self._ignores_farewell = True  # Waiting would cost as much after every game.
        finally:
            if child:
                child.stop()
            if self._copy:
                self._name_original_files()
                self._copy.remove()
                self._copy = None

    def _name_original_files(self) -> None:
        """Make the process's output name the agent's own files, and not the sandbox's copies."""
        if self._copy and self._output:
            output = self._output.decode(errors="surrogateescape")
            self._output[:] = self._copy.original_text(output).encode(errors="surrogateescape")

    def connected(self) -> ChildT:
        """Return the agent's process. If it is not running, start it and set it up first."""
        if self._child is None:
            try:
                self._child = self.spawn()
            except OSError as error:
                self.close()
                raise InputError(
                    f"{error.filename or 'its program'} cannot be run: {error.strerror}. If it is "
                    "a script, name its interpreter; a #! line must not have a Windows line end."
                ) from None
            except BaseException:
                self.close()
                raise
            try:
                self.handshake(self._child, self.start_up_deadline(self._child))
            except ChildError as error:
                forfeit = self.forfeit_for(error, None)
                self.close()
                raise forfeit from None
            except BaseException:
                self.close()
                raise
        return self._child
