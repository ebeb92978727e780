"""`arena explain`: the lost games of a run, each with the move that lost it."""

from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from tqdm import tqdm

from arena.analysis.annotate import Depths, JudgedGame, JudgedMove
from arena.analysis.judge import Judge, Judgement, Verdict
from arena.analysis.solved_cache import SolvedCache
from arena.core.display import Drawable
from arena.core.game import Game
from arena.core.messages import counted, listed
from arena.core.position import Position, line_to
from arena.core.record import PlayedGame, Result


@dataclass(frozen=True)
class Loss(Drawable):
    """A lost game, and the move that lost it.

    Its `ply` is None if the game was already lost after the opening moves that the agents were
    given.
    """

    game_id: str
    loser: str
    lost: PlayedGame = field(repr=False)
    game: Game = field(repr=False)
    depth: int | None = field(repr=False)
    """How many plies the loser looks ahead, if that is fixed."""
    ply: int | None = None
    played: str | None = None
    better: list[str] | None = None
    """The moves that the loser could have played instead, and that are proved not to lose.

    If the list is empty, the move that was played is not called a blunder: it loses, but the game
    may have been lost already.
    """
    depth_needed: int | None = None
    """The least depth at which minimax proves that the move that was played loses."""
    exact: bool = True
    """Whether all of the better moves and the depth that exposes the losing move are known.

    It is False if a search reached its node limit before it could find them.
    """
    winning: list[str] | None = field(default=None, repr=False)
    """The moves that would have won in place of the losing move.

    It is None if finding them took too much searching.
    """

    @property
    def is_blunder(self) -> bool | None:
        """Whether a move by the loser threw the game away, or None if that is not known."""
        if self.ply is None:
            return False
        return True if self.better else None

    @property
    def blunder_ply(self) -> int | None:
        """The ply to mark as the move that lost the game, if that is proved."""
        return self.ply if self.is_blunder else None

    def line(self) -> list[Position]:
        """Return the game's positions, from its start to its end."""
        return line_to(self.lost.record.last_position(self.game))

    def position_before(self) -> Position | None:
        """Return the position in which the loser made the move `played`, if there is one."""
        return self.line()[self.ply - 1] if self.ply else None

    def to_json(self) -> dict[str, Any]:
        """Return this loss as an entry of the JSON's `losses`."""
        fields = ("game_id", "loser", "ply", "played", "better", "depth_needed", "exact")
        return {name: getattr(self, name) for name in fields}

    def sentence(self) -> str:
        """Say in words which move lost the game, and what would have been better."""
        if self.ply is None:
            return f"The game was lost from its start, so no move of {self.loser}'s is to blame."
        within = f" in {counted(self.depth_needed, 'ply')}" if self.depth_needed else ""
        if not self.is_blunder:
            return (
                f"Not judged: {self.loser} was lost{within} once it had played {self.played} at "
                f"ply {self.ply}, but the search could not tell whether it was lost before."
            )
        is_past_its_horizon = self.depth and self.depth < (self.depth_needed or 0)
        opening = "Its search saw no danger; the" if is_past_its_horizon else "The"
        loses = f"loses{within} with best play" if within else "loses"
        why = "; ".join([f"{opening} move {loses}", *self._alternatives()])
        said = f"{self.loser} played {self.played} at ply {self.ply}. {why}."
        return said if self.exact else f"{said} The search did not settle every move there."

    def _alternatives(self) -> list[str]:
        def clause(moves: list[str], singular: str, plural: str) -> list[str]:
            return [f"{listed(moves)} {singular if len(moves) == 1 else plural}"] if moves else []

        better, winning = self.better or [], self.winning
        if winning is None:
            return clause(better, "avoids the loss", "avoid the loss")
        drawing = [move for move in better if move not in winning]
        return clause(winning, "wins", "win") + clause(drawing, "holds the draw", "hold the draw")


@dataclass(frozen=True)
class Explained(Drawable):
    """What `arena.explain` returns: the move that lost each game."""

    depths: Depths
    losses: list[Loss]
    given_up: Mapping[str, int]
    """For each agent, how many games it lost by forfeit, resignation or adjudication.

    Such a game has no losing move to explain.
    """
    _game: JudgedGame | None = field(default=None, repr=False)
    pictures: list[Path] = field(default_factory=list)
    conventions: Mapping[str, str] = field(default_factory=dict)
    """How each agent that was not written for Arena was called, in words, by its name."""

    @property
    def moves(self) -> list[JudgedMove]:
        """Every move and its verdict, if the user asked about one game, or else an empty list."""
        return self._game.moves if self._game else []

    def to_json(self) -> dict[str, Any]:
        """Return what `arena explain --json` prints."""
        found: dict[str, Any] = {"losses": [loss.to_json() for loss in self.losses]}
        if self._game:
            found["moves"] = [vars(move) for move in self.moves]
            found["pictures"] = [str(path) for path in self.pictures]
        return found | {"conventions": dict(self.conventions)}


def explain_losses(
    game: Game,
    decided: list[PlayedGame],
    depths: Depths,
    max_nodes: int | None,
    cache: SolvedCache,
) -> Explained:
    """Return the losing move of each game lost on the board, and a count of the other losses."""
    lost = [each for each in decided if each.is_lost_by_rules]
    judge = Judge(game, max_nodes or _default_budget(game, len(lost)), cache=cache)
    progress = tqdm(lost, unit=" losses", disable=None, leave=False, delay=1)
    losses = [explain_loss(judge, each, depths) for each in progress]
    given_up = Counter(str(each.loser) for each in decided if not each.is_lost_by_rules)
    return Explained(depths, losses, given_up)


def explain_loss(judge: Judge, played: PlayedGame, depths: Depths) -> Loss:
    """Return the move that lost a game. The game must have ended on the board, not by forfeit."""
    record, loser = played.record, str(played.loser)
    seat = 1 if record.result == Result.FIRST else 0
    about = played.game_id, loser, played, judge.game, depths[loser]
    found = judge.losing_move(record.last_position(judge.game), seat, record.opening_plies)
    if found is None:
        return Loss(*about)
    is_blunder = found.verdict is Verdict.BLUNDER
    return Loss(
        *about,
        ply=len(found.position.history) + 1,
        played=found.move,
        better=list(found.better),
        depth_needed=found.depth,
        exact=is_blunder and found.is_exact,
        winning=_winning_moves(judge, found) if is_blunder else None,
    )


def loss_in(game: Game, judged: JudgedGame, depths: Depths) -> Loss:
    """Return the move that lost a game whose moves are all judged, with no further search.

    The game must have ended on the board, not by forfeit.
    """
    played, loser = judged.played, str(judged.played.loser)
    about = played.game_id, loser, played, game, depths.get(loser)
    for move in reversed(judged.moves):
        if move.agent == loser and move.is_blunder is not False:
            was_won = move.value == "win"
            return Loss(
                *about,
                ply=move.ply,
                played=move.move,
                better=move.better,
                # From a won position, the depth may be that of the missed win, not of the loss.
                depth_needed=None if was_won else move.depth_needed,
                winning=move.better if was_won else [],
            )
    return Loss(*about)


def _winning_moves(judge: Judge, blunder: Judgement) -> list[str] | None:
    if blunder.value == "draw":
        return []
    wins = judge.moves_reaching(blunder.position, blunder.better, "win")
    return None if None in wins.values() else [move for move in blunder.better if wins[move]]


def _default_budget(game: Game, losses: int) -> int:
    """Return how many nodes each search may visit, given the number of lost games to explain.

    The limit is chosen so that explaining a whole run takes about a minute, unless it is very
    large.
    """
    if losses == 1 and game.rules.has_book:
        return game.max_nodes  # This is enough to search from any position into the book.
    return game.max_nodes // min(max(3 * losses + 1, 20), 10_000)
