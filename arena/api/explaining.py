"""`arena.explain`: the move that lost each game of a run, or a verdict on every move."""

import contextlib
import os
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Literal, overload

from arena.analysis.annotate import Annotator, Judged, JudgedGame, annotate_games
from arena.analysis.explain import Explained, explain_losses
from arena.analysis.solved_cache import SolvedCache, solved_file
from arena.api.arguments import PathLike, argument, limits_argument, path_argument
from arena.api.stored_specs import reload_agent
from arena.config.games import reload_game
from arena.core.agent import AgentSpec
from arena.core.errors import InputError, UnfinishedError, quote
from arena.core.game import Game
from arena.core.limits import NO_LIMITS, Limits
from arena.core.record import BlunderCount, GameBlock, PlayedGame
from arena.store.blunders import can_save_blunders, save_blunders
from arena.store.folder import save_picture
from arena.store.plan import Plan, StoredSpec
from arena.tournament.run import stored_run
from arena.views.analysis.annotate import curve_svg, game_svg

if TYPE_CHECKING:
    from arena.api.results import Results

FOLDER = "explain"
"""The folder inside a run's folder that `explain` writes to. It writes nowhere else."""


@overload
def explain(
    run: "PathLike | Results",
    *,
    game: str | None = None,
    max_nodes: int | None = None,
    all_moves: Literal[False] = False,
) -> Explained:
    """Find the move that lost each game of a run, given as its results or as its folder.

    With `all_moves`, judge every move against perfect play instead. If `game` is the start of a
    game's id, explain only that game, and list all of its moves in the result's `moves`.
    """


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
    with _open(run) as opened:
        chosen = None if game is None else opened.find(game)
        called = {
            name: words
            for name, words in opened.plan.conventions.items()
            if chosen is None or name in (chosen.first, chosen.second)
        }
        if all_moves:
            return replace(_judge_every_move(opened, chosen, nodes), conventions=called)
        return replace(_find_losing_moves(opened, chosen, nodes), conventions=called)


def judge_run(folder: Path) -> None:
    """Judge every move of a run, and save each game's count of blunders for the web app to read."""
    if not can_save_blunders(folder):
        raise UnfinishedError(
            f"The blunders cannot be kept, as {folder / FOLDER} cannot be written. "
            "Serve a copy of the run, or list them with: arena explain DIR --all-moves"
        )
    explain(folder, all_moves=True)


@dataclass(frozen=True)
class GameJudge:
    """Judges a run's games one at a time for the web app, with the cache that `explain` uses."""

    game: Game
    folder: Path

    def __call__(self, played: PlayedGame) -> JudgedGame:
        return self._annotator.one_game(played)

    def close(self) -> None:
        """Close the cache of solved positions."""
        self._opened.close()

    @cached_property
    def _opened(self) -> contextlib.ExitStack:
        return contextlib.ExitStack()

    @cached_property
    def _annotator(self) -> Annotator:
        file = self._opened.enter_context(solved_file(self.folder / FOLDER))
        annotator = Annotator.of(1, self.game, NO_LIMITS, {}, file)
        return self._opened.enter_context(contextlib.closing(annotator))


@dataclass(frozen=True)
class _OpenRun:
    """A run to explain, whether it was given as a folder or as results."""

    plan: Plan
    blocks: Callable[[], Iterable[GameBlock]]
    folder: Path | None
    specs: Mapping[str, AgentSpec] = field(default_factory=dict)
    """The description of each agent, by name, if the run's results are still in memory.

    An agent that was given as a Python function cannot be rebuilt from the run's folder.
    """

    def rules(self) -> Game:
        return reload_game(self.plan.game_spec, self.plan.rules)

    def counted_blocks(self) -> Iterator[GameBlock]:
        """Yield, in groups, the games that count in the run's results.

        That leaves out the trial games that `arena tune` plays while it tries different options.
        """
        return (block for block in self.blocks() if not block.is_trial)

    def counted_games(self) -> Iterator[PlayedGame]:
        return (each for block in self.counted_blocks() for each in block.games())

    def find(self, game_id: str) -> PlayedGame:
        """Return the one game whose id starts with `game_id`."""
        typed = argument("game", game_id).text("a game's id")
        games = (each for block in self.blocks() for each in block.games())
        found = [each for each in games if each.game_id.startswith(typed.strip().lower())]
        if len(found) != 1:
            problem = "several games have an id that starts with" if found else "no game has the id"
            raise InputError(f"game: {problem} {quote(typed)}. The ids are in games.csv.")
        return found[0]

    def cache_file(self) -> contextlib.AbstractContextManager[Path]:
        return solved_file(self.folder / FOLDER if self.folder else None)

    def limits(self, nodes: int | None) -> Limits:
        return replace(self.plan.limits, max_nodes=nodes, clock=None)

    def save_game_picture(self, game: JudgedGame) -> list[Path]:
        return self.save_picture(f"game-{game.played.game_id}.svg", game_svg(game))

    def save_picture(self, name: str, svg: str | None) -> list[Path]:
        """Save a picture in the run's folder. Return `[path]`, or `[]` if it was not saved."""
        if self.folder and svg and save_picture(path := self.folder / FOLDER / name, svg):
            return [path]
        return []


@contextlib.contextmanager
def _open(run: "PathLike | Results") -> Iterator[_OpenRun]:
    if isinstance(run, str | os.PathLike):
        with stored_run(folder := path_argument("run", run)) as stored:
            yield _OpenRun(stored.plan, stored.blocks, folder)
    else:
        from arena.api.results import Results  # The command line has no need of pandas.

        if not isinstance(run, Results):
            raise InputError(f"run: expected results or a folder, not a {type(run).__name__}.")
        yield _OpenRun(run._summary.plan, run._games.blocks, run._folder, run._specs)


def _find_losing_moves(run: _OpenRun, chosen: PlayedGame | None, nodes: int | None) -> Explained:
    if chosen and chosen.loser and not chosen.is_lost_by_rules:
        record = chosen.record
        raise InputError(
            f"game: that game was decided by {record.termination} ({record.detail}), and not by "
            "the rules. To look for a blunder among the moves that were played, add --all-moves."
        )
    decided = [each for each in ([chosen] if chosen else run.counted_games()) if each.loser]
    rules = run.rules()
    with run.cache_file() as file:
        with contextlib.closing(SolvedCache(rules, file)) as cache:
            found = explain_losses(rules, decided, run.plan.depths, nodes, cache)
        if chosen is None:
            return found
        with contextlib.closing(Annotator.of(1, rules, run.limits(nodes), {}, file)) as annotator:
            judged = annotator.one_game(chosen)
    return replace(found, _game=judged, pictures=run.save_game_picture(judged))


def _judge_every_move(run: _OpenRun, chosen: PlayedGame | None, nodes: int | None) -> Judged:
    rules, specs, warnings = run.rules(), {}, []
    players = list(run.plan.participants)
    if chosen:
        players = [each for each in players if each.name in (chosen.first, chosen.second)]
    for each in (each for each in players if each.depth):
        try:
            specs[each.name] = run.specs.get(each.name) or _reload_agent(each, rules)
        except InputError as error:
            warnings.append(f"{each.name} has no horizon curve: {error}")
    depths = {each.name: each.depth for each in players}
    games = [chosen] if chosen else run.counted_games()
    count = 1 if chosen else sum(len(block.rows) for block in run.counted_blocks())
    with (
        run.cache_file() as file,
        contextlib.closing(Annotator.of(count, rules, run.limits(nodes), specs, file)) as annotator,
    ):
        found = annotate_games(annotator, games, count, depths, warnings)
        if chosen:
            judged = annotator.one_game(chosen)
            return replace(found, _game=judged, pictures=run.save_game_picture(judged))
    if run.folder:
        save_blunders(run.folder, map(BlunderCount._make, found._by_game.rows()))
    return replace(found, pictures=run.save_picture("horizon.svg", curve_svg(found)))


def _reload_agent(stored: StoredSpec, game: Game) -> AgentSpec:
    """Return the description from which an agent of a stored run can be started again.

    Raises `InputError` if the agent uses a user's heuristic that has changed or moved since the
    run.
    """
    if not stored.written:
        return reload_agent(stored, game).spec
    with contextlib.suppress(InputError):
        return reload_agent(stored, game).spec
    raise InputError("its heuristic has changed or moved. Run the tournament again.")
