"""Starting an agent for `examine` or `verify`, with care for one whose answers cost money."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass

from arena.analysis.exam import Question
from arena.analysis.paid_answers import KeptAnswers, Meter
from arena.config.validated import NamedSpec
from arena.core.agent import Agent
from arena.core.game import Game
from arena.core.limits import Limits


@dataclass(frozen=True)
class Examiner:
    """The terms on which agents are asked about a game's positions, outside any game."""

    game: Game
    limits: Limits
    seed: int = 0
    concurrency: int | None = None
    """How many calls to an agent's server may be under way at once, or None for the default."""
    meter: Meter | None = None
    """What holds those calls to a run's budget, if there is one."""

    @contextmanager
    def launch(
        self, named: NamedSpec, questions: Sequence[Question] | None, or_forfeit: bool = False
    ) -> Iterator[Agent]:
        """Start an agent for a `with` block, as `NamedSpec.launch` does.

        `questions` are what it will be asked, if that is known. An agent that calls a server is
        asked them all beforehand, once the user has been told how many calls that takes.
        """
        if not named.spec.calls_a_server:
            with named.launch(self.game, self.limits, or_forfeit) as agent:
                yield agent
            return
        terms = self.game, self.limits, self.seed, self.meter
        with KeptAnswers(named.name, named.spec, *terms) as kept:
            if questions is None:
                kept.warn_of_calls()
            else:
                kept.ask_ahead([each.position for each in questions], self.concurrency)
            yield kept
