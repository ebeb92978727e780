"""The two kinds of judging that a page can ask for, each done in a process of its own."""

import contextlib
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from arena.analysis.annotate import Annotator, JudgedGame
from arena.analysis.solved_cache import solved_file
from arena.api.explaining import FOLDER, explain
from arena.core.errors import UnfinishedError
from arena.core.game import Game
from arena.core.limits import NO_LIMITS
from arena.core.record import PlayedGame
from arena.store.blunders import can_save_blunders


@dataclass(frozen=True)
class GameJudge:
    """Shares what it solves with `arena explain`."""

    game: Game
    folder: Path

    def ready(self, stack: contextlib.ExitStack) -> Callable[[PlayedGame], JudgedGame]:
        solved = stack.enter_context(solved_file(self.folder / FOLDER))
        judging = Annotator.of(1, self.game, NO_LIMITS, {}, solved)
        return stack.enter_context(contextlib.closing(judging)).one_game


@dataclass(frozen=True)
class RunJudge:
    def ready(self, stack: contextlib.ExitStack) -> Callable[[Path], None]:
        return self._judge

    def _judge(self, folder: Path) -> None:
        """The page learns what was found from the folder."""
        if not can_save_blunders(folder):
            raise UnfinishedError(
                f"The blunders cannot be kept, as {folder / FOLDER} cannot be written. "
                "Serve a copy of the run, or list them with: arena explain DIR --all-moves"
            )
        explain(folder, all_moves=True)
