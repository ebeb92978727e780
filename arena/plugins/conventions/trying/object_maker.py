"""Making objects of a program's own classes on trial, to see what they hold."""

from functools import partial
from types import ModuleType

from arena.core.position import Position
from arena.plugins.conventions.convention import BoardForm, Instance
from arena.plugins.conventions.playing.calling import make_value
from arena.plugins.conventions.trying.trials import OutOfWork, Trial, Trials

_WORK_FOR_AN_OBJECT = 200_000
_WORK_FOR_ALL_OBJECTS = 1_500_000


class ObjectMaker:
    """Makes the objects of the program `code`, within a limit on the work for all of them."""

    def __init__(self, code: ModuleType, trials: Trials) -> None:
        self._code, self._trials = code, trials
        self._work = 0

    def make(self, instance: Instance, position: Position, form: BoardForm) -> Trial:
        """Make an object for a position, whose board is spelled in some form."""
        if self._work >= _WORK_FOR_ALL_OBJECTS:
            return Trial(None, OutOfWork("it takes too long"), frozenset(), was_shortened=False)
        make = partial(make_value, self._code, form, position, instance)
        before = self._trials.work
        trial = self._trials.run(make, _WORK_FOR_AN_OBJECT)
        self._work += self._trials.work - before
        return trial
