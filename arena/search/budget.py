"""Counting nodes, and stopping a search when its nodes or its time run out."""

from array import array
from collections.abc import Callable
from time import perf_counter

from arena.core.compiled import stays_in_python

CHECK_SECONDS = 0.001
"""About how long a search runs between one look at the clock and the next."""


class ExhaustedError(Exception):
    """Stops a search that has used up its nodes or its time."""


class Budget:
    """Counts the nodes that a search visits, and stops the search at a limit of nodes or of time.

    Compiled code sees neither the clock nor Ctrl-C. So the search is allowed a few nodes at a time.
    For each new allowance it calls back into Python, where both are noticed. A node of a user's
    game may take any time, so the allowance follows the search's speed, up to `check_every` nodes.
    """

    def __init__(self, check_every: int = 8192) -> None:
        self.allowance = array("q", [0])
        self.pace = array("q", [1])
        """The number of nodes in an allowance, as an array of one integer."""
        self._check_every = check_every
        self._allowed_at: float | None = None
        """When the current allowance was given, or None if there is none."""
        self._granted = 0
        self._nodes: int | None = None
        self._deadline: float | None = None
        self._at_renewal: Callable[[], None] | None = None

    @property
    def spent(self) -> int:
        """The nodes visited since the last `reset`."""
        return self._granted - self.allowance[0]

    def check_at_every_node(self) -> None:
        """Look at the clock at every node, as a slow search in Python must."""
        self._check_every = self.pace[0] = 1

    def call_at_renewals(self, function: Callable[[], None] | None) -> None:
        """Have `function` called before each new allowance, or with None, stop doing so."""
        self._at_renewal = function

    def reset(self) -> None:
        """Start counting nodes from zero, with no limit."""
        self._granted = self.allowance[0] = self.pace[0]
        self._allowed_at = perf_counter()
        self._nodes = self._deadline = None

    def limit(self, nodes: int | None, deadline: float | None) -> None:
        """Set the search's limits: a number of nodes since the last `reset`, and a deadline.

        The deadline is a time on the clock of `perf_counter()`. None means no such limit.
        """
        self._granted, self.allowance[0] = self.spent, 0
        self._nodes, self._deadline = nodes, deadline
        self._allowed_at = None

    def spend(self) -> None:
        """Count one node. Raises `ExhaustedError` if a limit has been reached."""
        if self.allowance[0] == 0:
            self.renew()
        self.allowance[0] -= 1

    @stays_in_python
    def renew(self) -> None:
        """Allow the search its next few nodes, or raise `ExhaustedError` at a limit."""
        if self._at_renewal:
            self._at_renewal()
        now = perf_counter()
        if self._allowed_at is not None:
            self._adjust_pace(now - self._allowed_at)
        self._allowed_at, grant = now, self.pace[0]
        if self._nodes is not None:
            grant = min(grant, self._nodes - self._granted)
        if grant <= 0 or (self._deadline is not None and now >= self._deadline):
            raise ExhaustedError
        self._granted += grant
        self.allowance[0] = grant

    def check_clock_if_slow(self) -> None:
        """Do as `check_clock` does, but only if nodes are so slow that each is allowed singly.

        A long node, such as a playout, calls this now and then. In a fast search it costs nothing.
        """
        if self.pace[0] == 1:
            self.check_clock()

    @stays_in_python
    def check_clock(self) -> None:
        """Raise `ExhaustedError` if the deadline has passed. Slow steps within a node call this.

        A search that has yet to count its first node is not stopped, so it can list its moves.
        """
        if self._deadline is not None and self.spent and perf_counter() >= self._deadline:
            raise ExhaustedError

    def _adjust_pace(self, seconds: float) -> None:
        """Set the size of the next allowance, given the `seconds` that the last one took."""
        if seconds > CHECK_SECONDS:
            self.pace[0] = max(1, int(self.pace[0] * CHECK_SECONDS / seconds))
        elif seconds < CHECK_SECONDS / 2:
            self.pace[0] = min(2 * self.pace[0], self._check_every)
