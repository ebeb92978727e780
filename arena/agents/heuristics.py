"""The options `heuristic`, `board` and `weights`, which greedy and minimax agents share."""

from abc import abstractmethod
from collections.abc import Mapping
from dataclasses import replace
from typing import Any, Literal, Self

from arena.core.agent import Agent, AgentSpec
from arena.core.errors import quote, suggest
from arena.core.game import Game
from arena.core.limits import Limits
from arena.core.messages import listed
from arena.core.options import OptionError, loosely, spell
from arena.core.rules import Heuristic, Preparation
from arena.core.source import Options, Source
from arena.core.weighted import checked_weights, features_of
from arena.plugins import BUILT_IN_GAMES
from arena.plugins.heuristic import UsersHeuristic
from arena.search.board_heuristic import BoardHeuristic
from arena.search.compiling import waiting_for_the_compiler

HEURISTIC_HELP = "how to guess at unfinished positions; a name, or your own file.py:name"
BOARD_HELP = "give your own heuristic the board as a NumPy array, and compile it"
WEIGHTS_HELP = "numbers by name: for the features of `weighted`, or for your own heuristic"


class HeuristicSpec(AgentSpec):
    """The base class for the settings of an agent that searches with a heuristic.

    Each subclass declares `heuristic`, `board` and `weights` itself. That lets it choose the order
    of its options, which shows in a name made from them, such as `minimax:depth=2,heuristic=zero`.
    """

    shows_tree = True

    heuristic: str | Source | None
    board: Literal["array"] | None
    weights: Options | None

    @abstractmethod
    def search_with(self, heuristic: Heuristic, game: Game, limits: Limits) -> Agent:
        """Return an agent with these settings that searches with this already loaded heuristic."""

    def make_agent(self, game: Game, limits: Limits) -> Agent:
        return self.search_with(self._load_heuristic(game), game, limits)

    def compile_search(self, game: Game, limits: Limits) -> None:
        if self.board:  # One compiled search serves every heuristic that takes a board.
            stand_in = BoardHeuristic(game.rules, Preparation, lambda cells, piece: 0)
            with waiting_for_the_compiler(), self.search_with(stand_in, game, limits) as agent:
                agent.start()

    def for_game(self, game: Game) -> Self:
        heuristic = resolve_heuristic(self, game)
        weights = self.weights
        if weights and not isinstance(heuristic, Source):
            weights = _built_in_weights(heuristic, weights, game)
        resolved: dict[str, Any] = {"heuristic": heuristic, "weights": weights}
        return replace(self, **resolved)

    def _load_heuristic(self, game: Game) -> Heuristic:
        if not isinstance(self.heuristic, Source):
            return game.heuristic(self.heuristic or "zero", **(self.weights or Options()))
        if self.board:
            from arena.plugins.array_heuristic import array_heuristic  # It imports NumPy.

            return array_heuristic(self.heuristic, game, self.weights)
        return UsersHeuristic(self.heuristic, game, self.weights)


def resolve_heuristic(spec: HeuristicSpec, game: Game) -> str | Source:
    """Return the heuristic that an agent will use: a user's code, or a built-in one's exact name.

    An agent that names no heuristic gets the game's default. `OptionError` is raised if the game
    has no heuristic of that name, or if the agent's `board` or `weights` cannot be used with it.
    """
    name, known = spec.heuristic, game.heuristic_names()
    if spec.board:
        _check_board(name, game)
    if isinstance(name, Source):
        _check_numbers(spec.weights or {})
        return name
    if name is None:
        return known[0]
    for candidate in known:
        if loosely(candidate) == loosely(name):
            return candidate
    owners = [
        each.name for each in BUILT_IN_GAMES if loosely(name) in map(loosely, each.heuristics)
    ]
    problem = f"unknown heuristic {quote(name)}."
    if owners:
        problem = f"the heuristic {quote(name)} is for {listed(owners)}, not {game.name}."
    raise OptionError("heuristic", f"{problem} {suggest(name, known)}")


def _built_in_weights(name: str, weights: Options, game: Game) -> Options | None:
    """Return `weights`, checked against the features that the built-in heuristic `name` weighs.

    Raise `OptionError` if they do not fit, or if that heuristic takes no weights.
    """
    if features := features_of(game, name):
        checked = checked_weights(weights, [each.name for each in features])
        # A feature that is not given has the weight 0, so that is the same agent.
        return Options({key: weight for key, weight in checked.items() if weight}) or None
    if parameters := game.weight_parameters(name):
        checked = checked_weights(weights, parameters.names or weights)
        _check_numbers(checked)
        return checked
    others = [f'"heuristic: {each}"' for each in game.heuristics if features_of(game, each)]
    remedy = f'Use {" or ".join([*others, "a heuristic of your own"])}, or remove "weights".'
    raise OptionError("weights", f'the heuristic "{name}" has no weights. {remedy}')


def _check_numbers(weights: Mapping[str, object]) -> None:
    for name, value in weights.items():
        if isinstance(value, bool) or not isinstance(value, int | float) or not abs(value) < 1e18:
            problem = f"{quote(name)} is {quote(spell(value))}."
            raise OptionError(
                "weights", f"{problem} Give it a number below 1e18, such as 3 or -0.5."
            )


def _check_board(heuristic: str | Source | None, game: Game) -> None:
    if not isinstance(heuristic, Source):
        remedy = 'Name one, as in "heuristic: mine.py:score", or remove "board".'
        raise OptionError("board", f"only a heuristic of your own is given a board. {remedy}")
    if not any(game.rules.board_shape()):
        remedy = 'Remove "board", and write the heuristic as score(position, player).'
        raise OptionError("board", f"{game} has no board that Arena can make an array. {remedy}")
