"""`arena analyze`: every move of a position, as an agent sees it."""

from dataclasses import asdict, dataclass, field, fields
from typing import Any

from arena.analysis.search_tree import TreeNode, folded_tree
from arena.core.agent import Agent, ForfeitError, Turn
from arena.core.decision import Appraisal, Scorer
from arena.core.display import Drawable
from arena.core.errors import InputError, UnfinishedError
from arena.core.notices import notify
from arena.core.position import Position
from arena.core.rules import UNLIMITED


@dataclass(frozen=True, kw_only=True)
class Analysis(Appraisal, Drawable):
    """What `arena.analyze` returns: an agent's score for each move, and perhaps its search tree."""

    agent: str
    position: Position
    tree: TreeNode | None = field(repr=False)

    def document(self) -> dict[str, Any]:
        """Return what `arena analyze --json` prints."""
        scores = {each.name: getattr(self, each.name) for each in fields(Appraisal)}
        return asdict(Appraisal(**scores))


def analyze_with(name: str, agent: Agent, position: Position, scorer: Scorer | None) -> Analysis:
    """Have `agent` score every move of `position`. With a `scorer`, build its search tree too."""
    try:
        agent.begin_game(0)
        scores = agent.appraise(position, Turn(0))
        tree = folded_tree(scorer, position, scores.depth or UNLIMITED) if scorer else None
        best = [position.play(move).history[-1] for move in scores.best]
    except (ForfeitError, InputError) as error:
        cause = f"{error.detail}\n{error.trace}" if isinstance(error, ForfeitError) else error
        raise UnfinishedError(f"{name} gave no move: {cause}".strip()) from None
    finally:
        if printed := agent.take_log().output:
            notify(printed.rstrip())
    return Analysis(**{**vars(scores), "best": best}, agent=name, position=position, tree=tree)


def document_of(found: Analysis) -> dict[str, Any]:  # forward: found.document()
    return found.document()
