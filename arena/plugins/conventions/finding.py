"""Finding how to call a program that was not written for Arena.

Most programs come with a game of their own. Arena watches that, and calls the program as the game
does. Only if that shows nothing, or the call cannot be made in other positions, does it guess. If
no guess holds either, the program may still be played through that game of its own.
"""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from types import ModuleType

from arena.core.errors import suggest
from arena.core.game import Game
from arena.core.source import FileSource, Source
from arena.plugins.conventions.driven.choosing import steering_for
from arena.plugins.conventions.guessed.binding import Binding
from arena.plugins.conventions.guessed.guessing import Guesser
from arena.plugins.conventions.own_game.recording import SeenGame
from arena.plugins.conventions.own_game.running import watch_own_game
from arena.plugins.conventions.playing.boards import shapes_for
from arena.plugins.conventions.playing.named import NAMED, is_among
from arena.plugins.conventions.positions.questions import questions_for
from arena.plugins.conventions.program.outline import ProgramOutline, modules_of
from arena.plugins.conventions.seen.checking import Checker
from arena.plugins.conventions.sizes.comparing import other_size, size_as_seen
from arena.plugins.conventions.trying.candidates import Candidate, candidates_in
from arena.plugins.conventions.trying.forms import Forms
from arena.plugins.conventions.trying.found import FoundConvention
from arena.plugins.conventions.trying.trials import Trials
from arena.plugins.scripts.running import ended_early


def find_convention(
    module: ModuleType, source: Source, game: Game, *, may_drive: bool = True
) -> FoundConvention:
    """Return how to call a loaded program, going by its moves in a game's test positions.

    If no call is found and Arena `may_drive` the program, this also looks for a way to play it
    through its own game. It runs the user's code, so it belongs in a host process.
    """
    questions = questions_for(game) if shapes_for(game) else ()
    if not questions:
        problem = f'has no "choose", and Arena knows no other way to ask for a move in {game}.'
        return FoundConvention(problem=problem, doubts=("board",))
    outline = ProgramOutline(modules_of(module, source))
    size = other_size(module, source, game)
    own_games = watch_own_game(module, source, game)
    size = size_as_seen(size, own_games, game)
    if size and size.is_certain:
        return FoundConvention(problem=size.problem, doubts=("board",))
    if candidates := candidates_in(outline, source.attribute):
        declared = _declared(module, source, game, candidates)
        finding = declared or _try(outline, source, game, own_games)
    else:
        problem = _why_no_candidate(outline, source.attribute)
        finding = FoundConvention(problem=problem, doubts=("function",))
    if size and finding.problem:
        return replace(finding, problem=size.problem)
    return _with_steering(finding, source, game, own_games) if may_drive else finding


def _with_steering(
    finding: FoundConvention, source: Source, game: Game, own_games: Sequence[SeenGame]
) -> FoundConvention:
    """Add to a refusal how to play the program through its own game, if that can be done."""
    # That game would have the very level, or the very mark, for which the call was refused.
    is_misleading = finding.is_final and "function" not in finding.doubts
    if finding.is_settled or is_misleading or not own_games or source.attribute:
        return finding
    assert isinstance(source, FileSource)
    steered = steering_for(own_games, source, game)
    return replace(finding, steering=steered.steering, notes=steered.notes) if steered else finding


def _try(
    outline: ProgramOutline, source: Source, game: Game, own_games: Sequence[SeenGame]
) -> FoundConvention:
    """Return the call that the program's own game makes if that passes, and otherwise a guess."""
    seen = _as_seen(outline, source, game, own_games) if own_games else None
    if seen and (seen.is_settled or seen.is_final):
        return seen
    with Trials(outline.modules, outline.search_limits()) as trials:
        guessed = Guesser(outline, trials, game, source).find()
        if guessed.problem:  # The game has at least shown which function to speak of.
            return seen or guessed
        return Binding(outline, Forms(outline, trials, game), own_games, guessed).finding(seen)


def _as_seen(
    outline: ProgramOutline, source: Source, game: Game, own_games: Sequence[SeenGame]
) -> FoundConvention | None:
    """Return what comes of calling a program as its own game does, or None if that was not seen."""
    # The game may have run files of the project that the agent's file does not import.
    modules = [*outline.modules, *(module for each in own_games for module in each.modules)]
    outline = ProgramOutline([*{module.__file__: module for module in modules}.values()])
    with Trials(outline.modules, outline.search_limits()) as trials, suppress(Exception):
        # This looks into copies of the program's own objects, which may raise anything.
        return Checker(outline, trials, game, source).find(own_games)
    return None


def _declared(
    module: ModuleType, source: Source, game: Game, candidates: list[Candidate]
) -> FoundConvention | None:
    """Return a framework's convention, if the program says by its parameters that it uses one.

    Such an agent is played even if it fails the trials, as it would be in its framework.
    """
    wanted, aima, kaggle = source.attribute, NAMED["aima"], NAMED["kaggle"]
    parameters = {each.name: [p.name for p in each.parameters] for each in candidates}
    player = wanted or "player"
    if is_among(game, aima.games) and parameters.get(player) == ["game", "state"]:
        return FoundConvention(aima.convention(module, player), player, interface="aima")
    if not is_among(game, kaggle.games):
        return None
    agent = wanted or kaggle.convention(module).function
    functions = [each for each in candidates if each.name == agent and "." not in agent]
    if not any(_is_for_kaggle(each, bool(wanted)) for each in functions):
        return None
    notes = () if wanted else tuple(kaggle.warnings(module))
    return FoundConvention(kaggle.convention(module, agent), agent, notes=notes, interface="kaggle")


def _is_for_kaggle(function: Candidate, is_wanted: bool) -> bool:
    """Tell whether a function is an agent for Kaggle. A mere helper may take an observation too."""
    first, *rest = [each.name for each in function.parameters] or [""]
    required = [each for each in function.parameters if each.default is each.empty]
    has_a_configuration = any(each.startswith(("conf", "cfg")) for each in rest[:1])
    is_an_agent = is_wanted or function.is_named_as_agent or has_a_configuration
    return first in ("obs", "observation") and len(required) <= 2 and is_an_agent


def _why_no_candidate(outline: ProgramOutline, wanted: str | None) -> str:
    if ended_early(outline.modules[0]):
        lacking = f'"{wanted}"' if wanted else "that could choose a move"
        remedy = "Loading ended at an input() or an exit(), so define it before that."
        return f"has no function {lacking}. {remedy}"
    if not wanted:
        return "defines no function that could choose a move."
    names = [each.name for each in candidates_in(outline, None)]
    return f'has no function or method "{wanted}". {suggest(wanted, names)}'.strip()
