"""Choosing which of a program's own games to play it through, as first player and as second."""

from collections.abc import Sequence
from typing import NamedTuple

from arena.core.errors import quote, without_colours
from arena.core.game import Game
from arena.core.messages import listed
from arena.core.source import FileSource
from arena.plugins.conventions.convention import Shape
from arena.plugins.conventions.driven.learning import Learned, Learner
from arena.plugins.conventions.driven.testing import Examiner
from arena.plugins.conventions.own_game.main_program import running_only
from arena.plugins.conventions.own_game.recording import PersonsAnswer, SeenGame
from arena.plugins.conventions.playing.boards import shapes_for
from arena.plugins.conventions.program.hints import searches_only_for_hints
from arena.plugins.conventions.program.outline import ProgramOutline
from arena.plugins.conventions.steering import Seat, Steering
from arena.plugins.conventions.trying.candidates import candidates_in
from arena.plugins.conventions.trying.trials import Trials


class Steered(NamedTuple):
    """How to play a program through its own game, and what its user should know of that."""

    steering: Steering
    notes: tuple[str, ...]
    """Each continues a sentence that begins with the program's name."""


def steering_for(own_games: Sequence[SeenGame], source: FileSource, game: Game) -> Steered | None:
    """Return how to play the agent through one of its program's games, in both seats, or None."""
    if Shape.FEN in shapes_for(game):  # A move in chess is more than one cell.
        return None
    modules = max((each.modules for each in own_games), key=len)
    files = [file.path for file in source.files]
    with running_only(source), Trials(modules, other_files=files) as trials:
        learner = Learner(Examiner(trials, game, modules), game)
        return _Chooser(learner, ProgramOutline(modules), own_games).choose()


class _Chooser:
    """Picks the first game in which the agent is the computer player, and its other seat."""

    def __init__(
        self, learner: Learner, outline: ProgramOutline, own_games: Sequence[SeenGame]
    ) -> None:
        self._learner, self._outline, self._own_games = learner, outline, own_games

    def choose(self) -> Steered | None:
        for seen in self._own_games:
            learned = self._learner.seat_in(seen)
            if not (learned and self._is_played_by_the_agent(seen, learned)):
                continue
            other = self._other_seat(seen, learned)
            if not other:
                return None  # Any later game is likely to be against a weaker player.
            first, second = (other, learned) if learned.seat else (learned, other)
            entry = "" if seen.entry == seen.modules[0].__name__ else seen.entry
            notes = (
                *_notes_on_settings(seen, first.how, second.how),
                *self._notes_on_other_searches(learned),
            )
            return Steered(Steering(entry, (first.how, second.how)), notes)
        return None

    def _other_seat(self, seen: SeenGame, learned: Learned) -> Learned | None:
        """Return how the same player takes the other seat: by a menu, by lot, or by taking back."""
        for game in self._own_games:
            if game is not seen and (game.entry, _levels(game)) == (seen.entry, _levels(seen)):
                other = self._learner.seat_in(game, 1 - learned.seat)
                if other and self._is_same_player(other, learned):
                    return other
        other = self._learner.other_seat_by_chance(seen.entry, learned)
        if not other and learned.seat == 1:
            other = self._learner.first_seat_by_taking_back(seen.entry, learned)
        return other if other and self._is_same_player(other, learned) else None

    def _is_played_by_the_agent(self, seen: SeenGame, learned: Learned) -> bool:
        """Tell whether the agent's file took part, with a search if it has one, and in earnest."""
        if learned.test.is_at_an_easy_level:
            return False
        outline, agent = self._outline, self._outline.modules[0]
        files = {each.co_filename for each in learned.test.thinking}
        if seen.entry != agent.__name__ and agent.__file__ not in files:
            return False
        has_a_search = any(each.searches for each in candidates_in(outline, None))
        return bool(self._searches(learned)) or not has_a_search or searches_only_for_hints(outline)

    def _is_same_player(self, one: Learned, other: Learned) -> bool:
        """Tell whether two seats share a search, or both have none. Each side may have its own."""
        ours, theirs = self._searches(one), self._searches(other)
        return bool(ours & theirs) or ours == theirs

    def _searches(self, learned: Learned) -> set[str]:
        """Return the names of the searches that ran in a test game."""
        thinking = learned.test.thinking
        return {each.co_qualname for each in thinking if each.co_name in self._outline.searches}

    def _notes_on_other_searches(self, learned: Learned) -> list[str]:
        idle = [
            each.name
            for each in candidates_in(self._outline, None)
            if each.bare_name in each.reach and each.code not in learned.test.thinking
            if each.bare_name in self._outline.searches
        ]
        return [f"also has {listed(idle, most=3)}, which this game did not use"] if idle else []


def _levels(seen: SeenGame) -> list[str]:
    return [each.level for each in seen.answers if each.level]


def _notes_on_settings(seen: SeenGame, first: Seat, second: Seat) -> list[str]:
    """Say what Arena chose in the game's menus, since any of it may decide how well it plays."""
    # A choice that differs between the seats only says who begins.
    chosen = {a.text for a in first.opening} & {a.text for a in second.opening if a.text}
    settings = {a.question: a for a in seen.answers if a.question and not a.is_move}.values()
    buttons = [each for each in seen.answers if not each.question]
    given = [_as_given(each) for each in (*buttons, *settings) if each.text in chosen]
    notes = [f"is started with {quote(' '.join(seen.arguments))}"] if seen.arguments else []
    return [*notes, f"is given the choices {listed(given)}"] if given else notes


def _as_given(answer: PersonsAnswer) -> str:
    label = f" ({answer.level})" if answer.level not in ("", answer.text) else ""
    question = without_colours(answer.question).strip(" :>")
    return f"{quote(answer.text)}{label}" + (f" for {quote(question)}" if question else "")
