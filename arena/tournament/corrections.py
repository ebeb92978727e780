"""Finding the stored games that were decided by how an earlier release treated an engine."""

from functools import partial

from arena.core.agent import AgentSpec
from arena.core.game import Game
from arena.core.notices import notify
from arena.core.record import GameRecord
from arena.core.words import counted
from arena.store.corrections import discard_misjudged
from arena.store.games import Games
from arena.tournament.schedule import Schedule


def correct_stored_games(schedule: Schedule, games: Games) -> None:
    """Drop those games, so that the run plays them again. All others stay."""
    game, specs = schedule.config.game, schedule.setup.agents
    tests = {
        schedule.pairing(*names).matchups[0]: partial(
            _is_misjudged, game, [specs[n] for n in names]
        )
        for engine in specs
        if specs[engine].may_have_been_wronged
        for other in specs
        if other != engine
        for names in ((engine, other), (other, engine))
    }
    if count := discard_misjudged(games, tests):
        notify(
            f"Playing {counted(count, 'stored game')} again: an earlier release of Arena may have "
            "denied an engine a win or a draw."
        )


def _is_misjudged(game: Game, seated: list[AgentSpec], record: GameRecord) -> bool:
    return any(spec.was_wronged_in(record, game, player) for player, spec in enumerate(seated))
