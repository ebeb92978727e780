"""`arena analyze`: the score that an agent gives to each move of a position.

This module also has `Opponent`, the agent that a person plays against in the web app, and
`OpponentScores`, which gives the same scores for the web app to show beside the agent's move.
"""

import secrets
from dataclasses import asdict, dataclass, field, fields, replace
from typing import Any, NamedTuple

from arena.agents.ask import ask, ask_for_scores
from arena.agents.launch import StartError, launch
from arena.analysis.search_tree import TreeNode, folded_tree
from arena.core.agent import Agent, AgentSpec, ForfeitError, Turn
from arena.core.decision import Decision, MoveScores
from arena.core.display import Drawable
from arena.core.errors import InputError, OutOfReachError, UnfinishedError
from arena.core.game import Game
from arena.core.limits import Limits
from arena.core.messages import notify
from arena.core.position import Position
from arena.core.record import Termination
from arena.core.rules import UNLIMITED
from arena.plugins.watchdog import WATCHDOG


@dataclass(frozen=True, kw_only=True)
class Analysis(MoveScores, Drawable):
    """What `arena.analyze` returns: an agent's score for each move, and perhaps its search tree."""

    agent: str
    position: Position
    tree: TreeNode | None = field(repr=False)
    convention: str | None = None
    """How the agent was called, in words, if it was not written for Arena."""

    def to_json(self) -> dict[str, Any]:
        """Return what `arena analyze --json` prints."""
        scores = {each.name: getattr(self, each.name) for each in fields(MoveScores)}
        return asdict(MoveScores(**scores)) | {"convention": self.convention}


def analyze_with(name: str, agent: Agent, position: Position, with_tree: bool) -> Analysis:
    """Return the score that `agent` gives each move of `position`, and perhaps its search tree.

    Anything that the agent prints is shown to the user. Error messages call the agent `name`.
    """
    try:
        agent.begin_game(0)
        scores = ask_for_scores(agent, position, Turn(0))
        scorer = agent.scorer() if with_tree else None
        tree = folded_tree(scorer, position, scores.depth or UNLIMITED) if scorer else None
    except ForfeitError as forfeit:
        raise _no_move(name, forfeit) from None
    except InputError as error:
        raise UnfinishedError(f"{name} gave no move: {error}") from None
    finally:
        if printed := agent.take_log().output:
            notify(printed.rstrip())
    return Analysis(**vars(scores), agent=name, position=position, tree=tree)


class Thought(NamedTuple):
    """An opponent's move, with the time that it took and anything that it printed."""

    decision: Decision
    seconds: float
    printed: str
    seed: int
    """The seed of the agent's random choices, with which its search can be made again."""


class Played(NamedTuple):
    """A move that an opponent chose in a position, and the seed with which it did."""

    position: Position
    move: str | None
    """The move, or None to score a position in which the opponent has not been asked for one."""
    seed: int


@dataclass
class _LazyAgent:
    """An agent that starts when it is first needed. Until then, another process can be sent it."""

    spec: AgentSpec
    game: Game
    limits: Limits
    _agent: Agent | None = field(default=None, init=False, compare=False)

    def _turn(self, seed: int) -> Turn:
        """Return a turn that starts with a full clock, as every move does."""
        return Turn(seed, self.limits.timed_by(self.spec.time).clock)

    def close(self) -> None:
        """Stop the agent, if it has started."""
        if self._agent:
            self._agent.close()

    def _started(self) -> Agent:
        if self._agent is None:
            WATCHDOG.limits = self.limits  # This may be a new process, which has the defaults.
            try:
                self._agent = launch(self.spec, self.game, self.limits)
            except StartError as failure:
                raise UnfinishedError(f"The agent cannot play: {failure.detail}") from None
        return self._agent


@dataclass
class Opponent(_LazyAgent):
    """An agent that a person plays against. Call it with a position to get its move."""

    _game_so_far: tuple[object, ...] | None = field(default=None, init=False, compare=False)
    """The side that the agent plays, the starting position, and the moves up to its latest one.

    A position that does not follow on from these begins a new game.
    """

    def __call__(self, position: Position) -> Thought:
        agent = self._started()
        earlier, self._game_so_far = self._game_so_far, None
        line = (position.player, position.start, *position.history)
        seed = secrets.randbits(32)
        turn = self._turn(seed)
        try:
            # To an agent that remembers its game, an undo or a change of sides is a new game.
            if earlier is None or line[: len(earlier)] != earlier:
                agent.begin_game(seed)
            decision, _ = ask(agent, position, turn, self.limits.margin)
        except ForfeitError as forfeit:
            agent.forfeited(forfeit)
            raise _no_move("The agent", forfeit) from None
        self._game_so_far = (*line, decision.move)
        return Thought(decision, turn.seconds_used, agent.take_log().output, seed)


class OpponentScores(_LazyAgent):
    """Call it with an agent's move to get its score for each move there, or None if out of reach.

    Scoring every move takes many times as long as choosing one, so the move does not wait for it.
    """

    def __call__(self, played: Played) -> MoveScores | None:
        agent = self._started()
        try:
            agent.begin_game(played.seed)
            scores = agent.score_moves(played.position, self._turn(played.seed))
            return scores and _led_by(played, scores, agent)
        except OutOfReachError:
            return None
        except ForfeitError as forfeit:
            agent.forfeited(forfeit)
            raise _no_move("The agent", forfeit) from None


def _led_by(played: Played, scores: MoveScores, agent: Agent) -> MoveScores:
    """Return `scores` with the played move first among the best, and first in the expected line.

    The agent may have picked any of several equally good moves, and each has a line of its own.
    """
    position, move, _ = played
    if move is None:
        return scores
    line = scores.line
    if line and line[0] != move:
        scorer = agent.scorer()
        line = tuple(scorer.line(position, scores.depth or UNLIMITED, move)) if scorer else ()
    return replace(scores, best=list(dict.fromkeys([move, *scores.best])), line=line)


def _no_move(name: str, forfeit: ForfeitError) -> UnfinishedError:
    if forfeit.termination == Termination.ILLEGAL_MOVE:
        return UnfinishedError(f"{name}'s move is illegal: {forfeit.detail}")
    cause = f"{forfeit.termination}, {forfeit.detail}\n{forfeit.trace}".strip()
    return UnfinishedError(f"{name} gave no move: {cause}")
