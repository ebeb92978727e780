"""The lost games of a run, each with the move that lost it."""

from collections import Counter
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Self

from tqdm import tqdm

from arena.analysis.explain import Explainer, Explanation
from arena.analysis.judged import JudgedGame, JudgedMove
from arena.core.display import Drawable
from arena.core.errors import InputError, quote
from arena.core.game import Game
from arena.core.position import Position, line_to
from arena.core.record import PlayedGame, Result
from arena.core.words import counted, listed

Depths = Mapping[str, int | None]


@dataclass(frozen=True, kw_only=True)
class Loss(Explanation, Drawable):
    game_id: str
    loser: str
    lost: PlayedGame = field(repr=False)
    game: Game = field(repr=False)
    depth: int | None = field(repr=False)
    """How far the loser looks ahead, if that is fixed."""

    @classmethod
    def explained(cls, played: PlayedGame, game: Game, by: Explainer, depths: Depths) -> Self:
        record, loser = played.record, str(played.loser)
        seat = int(record.result == Result.FIRST)
        why = by.explain(record.last_position(game), seat, record.opening_plies)
        depth = depths[loser]
        return cls(
            **vars(why), game_id=played.game_id, loser=loser, lost=played, game=game, depth=depth
        )

    @property
    def blunder_ply(self) -> int | None:
        """The ply to mark as the move that lost the game, if that is proved."""
        return self.ply if self.is_blunder else None

    def line(self) -> list[Position]:
        return line_to(self.lost.record.last_position(self.game))

    def document(self) -> dict[str, Any]:
        fields = ("game_id", "loser", "ply", "played", "better", "depth_needed", "exact")
        return {name: getattr(self, name) for name in fields}

    def sentence(self) -> str:
        if self.ply is None:
            return f"The game was lost from its start, so no move of {self.loser}'s is to blame."
        within = f" in {counted(self.depth_needed, 'ply')}" if self.depth_needed else ""
        if not self.is_blunder:
            return (
                f"Not judged: {self.loser} was lost{within} once it had played {self.played} at "
                f"ply {self.ply}, but the search could not tell whether it was lost before."
            )
        clauses = [f"the move loses{within}"]
        if self.depth and self.depth < (self.depth_needed or 0):
            clauses.insert(0, "its search saw no danger")
        said = "; ".join(clauses + _alternatives(self))
        said = f"{self.loser} played {self.played} at ply {self.ply}. {said[0].upper()}{said[1:]}."
        return said if self.exact else f"{said} The search did not settle every move there."


def _alternatives(why: Explanation) -> list[str]:
    def clause(moves: list[str], one: str, many: str) -> list[str]:
        return [f"{listed(moves)} {one if len(moves) == 1 else many}"] if moves else []

    better = why.better or []
    if why.winning is None:
        return clause(better, "avoids the loss", "avoid the loss")
    drawing = [move for move in better if move not in why.winning]
    return clause(why.winning, "wins", "win") + clause(drawing, "holds the draw", "hold the draw")


@dataclass(frozen=True)
class Explained(Drawable):
    """What `arena.explain` returns."""

    depths: Depths
    losses: list[Loss]
    given_up: Mapping[str, int]
    """By agent, its losses by forfeit, resignation or adjudication. No move lost those."""
    _game: JudgedGame | None = field(default=None, repr=False)
    pictures: list[Path] = field(default_factory=list)

    @property
    def moves(self) -> list[JudgedMove]:
        """Empty unless one game was asked for."""
        return self._game.moves if self._game else []

    def document(self) -> dict[str, Any]:
        more = {"moves": [*map(vars, self.moves)], "pictures": [*map(str, self.pictures)]}
        return {"losses": [loss.document() for loss in self.losses], **(more if self._game else {})}


def explain_losses(
    game: Game, decided: list[PlayedGame], depths: Depths, max_nodes: int | None
) -> Explained:
    lost = [each for each in decided if each.is_lost_by_rules]
    # A whole run takes about a minute, unless it is very large.
    share = game.max_nodes // min(max(3 * len(lost) + 1, 20), 10_000)
    if len(lost) == 1 and game.rules.has_book:
        share = game.max_nodes  # Enough to meet the book, as when every move is judged.
    explainer = Explainer(game, max_nodes or share)
    progress = tqdm(lost, unit=" losses", disable=None, leave=False, delay=1)
    losses = [Loss.explained(each, game, explainer, depths) for each in progress]
    given_up = Counter(str(each.loser) for each in decided if not each.is_lost_by_rules)
    return Explained(depths, losses, given_up)


def find_game(games: Iterable[PlayedGame], game_id: str) -> PlayedGame:
    found = [each for each in games if each.game_id.startswith(game_id.strip().lower())]
    if len(found) != 1:
        problem = "several games have an id that starts with" if found else "no game has the id"
        raise InputError(f"game: {problem} {quote(game_id)}. The ids are in games.csv.")
    return found[0]


def refuse_if_given_up(played: PlayedGame) -> None:
    if played.loser and not played.is_lost_by_rules:
        record = played.record
        raise InputError(
            f"game: that game was decided by {record.termination} ({record.detail}), so no move "
            "lost it. To judge the moves that were played, add --all-moves."
        )
