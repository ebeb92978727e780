"""Explaining a run: the move that lost each game, or a judgement of every move."""

import contextlib
import os
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import TYPE_CHECKING, Literal, overload

from arena.analysis.all_moves import Judging, judge_games
from arena.analysis.judged import Judged, JudgedGame
from arena.analysis.losses import Explained, explain_losses, find_game, refuse_if_given_up
from arena.analysis.solved import solved_file
from arena.api.arguments import PathLike, argument, limits_argument, path_argument
from arena.config.games import reload_game
from arena.core.agent import AgentSpec
from arena.core.blunder_count import BlunderCount
from arena.core.errors import InputError
from arena.core.game import Game
from arena.core.record import GameBlock, PlayedGame
from arena.store.blunders import save_blunders
from arena.store.folder import save_picture
from arena.store.plan import Participant, Plan
from arena.tournament.reloading import reload_agent
from arena.tournament.run import stored_run
from arena.views.analysis import pictures

if TYPE_CHECKING:
    from arena.api.results import Results

FOLDER = "explain"
"""In a run folder. Nothing outside it is written."""


@overload
def explain(
    run: "PathLike | Results",
    *,
    game: str | None = None,
    max_nodes: int | None = None,
    all_moves: Literal[False] = False,
) -> Explained: ...
@overload
def explain(
    run: "PathLike | Results",
    *,
    game: str | None = None,
    max_nodes: int | None = None,
    all_moves: Literal[True],
) -> Judged: ...
def explain(
    run: "PathLike | Results",
    *,
    game: str | None = None,
    max_nodes: int | None = None,
    all_moves: bool = False,
) -> Explained | Judged:
    """Find the move that lost each game of a run, given as its results or as its folder.

    With `all_moves`, judge every move against perfect play instead. With `game`, take just the one
    whose id starts with that, and give its `moves` too.
    """
    nodes = limits_argument(max_nodes).max_nodes
    with _opened(run) as opened:
        chosen = None if game is None else opened.find(game)
        if all_moves:
            return _judge_all(opened, chosen, nodes)
        if chosen:
            refuse_if_given_up(chosen)
        lost = [each for each in ([chosen] if chosen else opened.counted_games()) if each.loser]
    found = explain_losses(opened.rules(), lost, opened.plan.depths, nodes)
    if chosen is None:
        return found
    judged = _judge_one(opened, chosen, nodes)
    return replace(found, _game=judged, pictures=opened.draw(judged))


@dataclass(frozen=True)
class _Opened:
    plan: Plan
    blocks: Callable[[], Iterable[GameBlock]]
    folder: Path | None
    specs: Mapping[str, AgentSpec] = field(default_factory=dict)
    """The agents that are still at hand. No folder can give back a function."""

    def rules(self) -> Game:
        return reload_game(self.plan.game_spec, self.plan.rules)

    def games(self) -> Iterator[PlayedGame]:
        return (each for block in self.blocks() for each in block.games())

    def counted_games(self) -> Iterator[PlayedGame]:
        """Those that the tables are about."""
        return (each for block in self.blocks() if not block.is_trial for each in block.games())

    def find(self, game_id: str) -> PlayedGame:
        return find_game(self.games(), argument("game", game_id).text("a game's id"))

    @contextlib.contextmanager
    def judging(
        self, rules: Game, count: int, nodes: int | None, agents: Mapping[str, AgentSpec]
    ) -> Iterator[Judging]:
        limits = replace(self.plan.limits, max_nodes=nodes, clock=None)
        with (
            solved_file(self.folder and self.folder / FOLDER) as solved,
            contextlib.closing(Judging.of(count, rules, limits, agents, solved)) as judging,
        ):
            yield judging

    def draw(self, game: JudgedGame) -> list[Path]:
        return self.save(f"game-{game.played.game_id}.svg", pictures.game(game))

    def save(self, name: str, svg: str | None) -> list[Path]:
        if self.folder and svg and save_picture(path := self.folder / FOLDER / name, svg):
            return [path]
        return []


@contextlib.contextmanager
def _opened(run: "PathLike | Results") -> Iterator[_Opened]:
    if isinstance(run, str | os.PathLike):
        with stored_run(folder := path_argument("run", run)) as stored:
            yield _Opened(stored.plan, stored.blocks, folder)
    else:
        from arena.api.results import Results  # The command line has no need of pandas.

        if not isinstance(run, Results):
            raise InputError(f"run: expected results or a folder, not a {type(run).__name__}.")
        yield _Opened(run._summary.plan, run._games.blocks, run._folder, run._specs)


def _judge_one(opened: _Opened, played: PlayedGame, nodes: int | None) -> JudgedGame:
    with opened.judging(opened.rules(), 1, nodes, {}) as judging:
        return judging.one_game(played)


def _judge_all(opened: _Opened, chosen: PlayedGame | None, nodes: int | None) -> Judged:
    rules, agents, warnings = opened.rules(), {}, []
    taking_part = [e for e in opened.plan.participants if not chosen or e.name in chosen[1:3]]
    for each in (each for each in taking_part if each.depth):
        try:
            agents[each.name] = opened.specs.get(each.name) or _reload_agent(each, rules)
        except InputError as error:
            warnings.append(f"{each.name} has no horizon curve: {error}")
    games = [chosen] if chosen else opened.counted_games()
    count = 1 if chosen else sum(len(b.rows) for b in opened.blocks() if not b.is_trial)
    with opened.judging(rules, count, nodes, agents) as judging:
        found = judge_games(judging, games, count, {e.name: e.depth for e in taking_part}, warnings)
        if chosen:
            judged = judging.one_game(chosen)
            return replace(found, _game=judged, pictures=opened.draw(judged))
    if opened.folder:
        save_blunders(opened.folder, map(BlunderCount._make, found._by_game.rows()))
    return replace(found, pictures=opened.save("horizon.svg", pictures.curve(found)))


def _reload_agent(stored: Participant, game: Game) -> AgentSpec:
    """A user's heuristic is taken only if it is still the one that played."""
    if not stored.written:
        return reload_agent(stored, game).spec
    with contextlib.suppress(InputError):
        return reload_agent(stored, game).spec
    raise InputError("its heuristic has changed or moved. Run the tournament again.")
