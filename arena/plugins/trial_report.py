"""`TrialReport`: what trying a user's program has shown about how to call it.

It is part of the agent's description, and so goes with it to every worker and cluster machine.
"""

import json
from typing import NamedTuple

from arena.plugins.conventions.convention import Convention
from arena.plugins.conventions.steering import Steering


class TrialReport(NamedTuple):
    """What trying a program has shown. It is plain data, which JSON can hold."""

    convention_json: str = ""
    """The convention that was found or named, or else the nearest one, or "" if there is none."""
    interface: str = ""
    """The name of the shipped interface that the convention was found to be, if it is one."""
    problem: str = ""
    """Why the program cannot be played. It continues a sentence that starts with the file."""
    doubts: tuple[str, ...] = ()
    """The parts of the nearest convention that are in doubt, such as "marks"."""
    notes: tuple[str, ...] = ()
    """What was chosen for the program. Each continues a sentence that begins with its name."""
    warning: str = ""
    """That the program plays better than it does under the interface that the user named."""
    is_seen: bool = False
    """Whether the program's own game was seen to call it so. If not, Arena has guessed how."""
    takes_a_position: bool = False
    """Whether the function that the user named turned out to take Arena's own arguments."""
    project_files: tuple[str, ...] = ()
    """The paths of the files that were run or read to see how the program's own game calls it."""
    is_final: bool = False
    """Whether the `problem` is one that no further trial could lift."""
    steering: Steering | None = None
    """How to play the program through its own game, if no convention fits."""

    @property
    def is_playable(self) -> bool:
        """Whether the program can be called, or else played through its own game."""
        return not self.problem or self.steering is not None

    def without_steering(self) -> "TrialReport":
        """Return the refusal that stands if the program may not play through its own game."""
        return self._replace(steering=None, notes=())

    @property
    def convention(self) -> Convention | None:
        """The convention that `convention_json` holds."""
        if not self.convention_json:
            return None
        return Convention.from_data(json.loads(self.convention_json))
