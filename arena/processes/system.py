"""What Arena needs from the operating system. `posix` and `windows` each offer the same names."""

import os
import shutil
import sys

if sys.platform == "win32":
    from arena.processes import windows as _this_system
else:
    from arena.processes import posix as _this_system

ProcessTree = _this_system.ProcessTree
"""A child and all that it starts. None of them outlives this process, however that ends."""
END = _this_system.END
"""The signal that asks a process to end."""
ALARM = _this_system.ALARM
"""The signal with which a thread interrupts the main thread of its own process."""
on_signal = _this_system.on_signal
"""Set the handler of a signal, as `signal.signal` does."""
signal_main_thread = _this_system.signal_main_thread
"""Send a signal to this process's main thread, waking it if it is asleep."""
become_child = _this_system.become_child
"""Record that another Arena process started this one, and will clean up this one's children."""
after_fork = _this_system.after_fork
"""Have a function called in the new process after every fork."""
most_open_files = _this_system.most_open_files
"""Return how many files a process may have open."""
prepare_terminal = _this_system.prepare_terminal
"""Make the terminal obey escape codes, such as those for colours."""

new_pipe = _this_system.new_pipe
"""Return the reading end and the writing end of a new pipe."""
writer_to = _this_system.writer_to
"""Return a function that writes to a pipe without waiting, as a non-blocking `os.write` does."""
emptying = _this_system.emptying
"""A context manager that gives a function to test whether all that is in a pipe has been read."""
Poll = _this_system.Poll
"""Waits until any of several pipes is ready, as `select.poll` does."""
READABLE, WRITABLE = _this_system.READABLE, _this_system.WRITABLE


def find_program(name: str) -> str | None:
    """Return the absolute path of the program `name`, or None if it is not installed."""
    # Debian installs engines in a folder that is often not on PATH.
    found = shutil.which(name) or shutil.which(name, path="/usr/games")
    return found and os.path.abspath(found)


def discard_output() -> None:
    """Throw away whatever this process writes to standard output from now on."""
    os.dup2(os.open(os.devnull, os.O_WRONLY), 1)
