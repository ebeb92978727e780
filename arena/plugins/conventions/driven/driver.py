"""Playing one game against a program in the person's place.

The program runs as it would for a person, and calls the `Driver` whenever it waits for one. The
driver then has its `Tracker` look at the board. If that shows the person's turn, it enters a move,
and otherwise it lets the program go on.
"""

from collections.abc import Callable, Sequence
from types import ModuleType

from arena.core.game import Game
from arena.core.position import Position
from arena.plugins.conventions.driven.taking_back import TakingBack
from arena.plugins.conventions.driven.tracker import LostTrack, Tracker
from arena.plugins.conventions.own_game.main_program import MainProgram
from arena.plugins.conventions.own_game.prompts import is_played_by_one_number
from arena.plugins.conventions.own_game.transcript import Numbering
from arena.plugins.conventions.own_game.variables import frames_of, place_of
from arena.plugins.conventions.playing.notation import PASS
from arena.plugins.conventions.steering import Action, Seat
from arena.plugins.conventions.trying.containment import Silence, Stopped
from arena.plugins.conventions.trying.trials import uncounted
from arena.plugins.scripts.window import WORD, View

_MOST_QUESTIONS = 6
_TO_GO_ON = "", PASS, "p"
"""What is typed, in turn, for a question that does not ask for a move."""
_FRAMES_TO_SETTLE = 3
"""A window gets so many turns to begin its game, before the person does."""
_FRAMES_BETWEEN_TRIES = 10
"""A window may ignore a click while it shows an animation, so the click is repeated."""


class GameOver(Stopped):
    """Ends a program's own game, as no further move is wanted of it."""


class Driver:
    """The person in one game with a program, which is the first player if `seat` is 0.

    `opponent` is asked for each of the person's moves, and may raise `GameOver`. The game is given
    up if nothing happens in its window for `most_frames`.
    """

    def __init__(
        self,
        how: Seat,
        seat: int,
        game: Game,
        modules: Sequence[ModuleType],
        opponent: Callable[[Position], str],
        most_frames: int,
    ) -> None:
        self._how, self._game, self._modules = how, game, modules
        self._opponent, self._most_frames = opponent, most_frames
        self.tracker = Tracker(how.board, seat, game, modules)
        self._to_do = [*how.opening]
        self._last_actions: tuple[Action, ...] = ()
        self._waits = 0
        """How often the program has asked a question or shown a frame since anything happened."""
        self._blind_answers = 0
        """How many of those questions Arena has answered only so that the program goes on."""
        self._places_of_moves: set[str] = set()
        self._numbering = Numbering()
        self._taking_back: TakingBack | None = None

    @property
    def has_yet_to_take_back(self) -> bool:
        """Whether the program is to begin once a move is taken back, and that is not yet done."""
        return bool(self._how.taken_back) and not (self._taking_back and self._taking_back.is_done)

    def play(self, program: MainProgram) -> None:
        """Run the program until the game is over, or raise `LostTrack` or the program's error."""
        failure: BaseException = LostTrack("stopped before the game was over")
        try:
            program.run(self, _Screen(self.notice), self._how.arguments, allows_threads=False)
        except GameOver:
            return
        except LostTrack:
            raise
        except SystemExit:
            pass
        except (Exception, Stopped) as error:
            failure = error
        finally:
            if self._taking_back:
                self._taking_back.stop()
        # Whatever a program does after the move that has ended its game does not matter.
        self._look()
        if not self.tracker.position.outcome:
            raise self.tracker.why_stuck() if self._blind_answers else failure

    # What the program calls.

    def notice(self) -> None:
        """Take note that the program shows something."""
        self.tracker.glance()

    def type(self, prompt: object = "") -> str:
        """Act as `input`."""
        if self._to_do:
            return self._next_action().text
        self._wait(_MOST_QUESTIONS)
        place, history = place_of(frames_of(self._modules)), self.tracker.position.history
        if (answer := dict(self._how.answers).get(place)) is not None:
            return answer
        tells_of_a_pass = history[-1:] == (PASS,) and place not in self._places_of_moves
        if not tells_of_a_pass and self._prepare_a_move():
            self._places_of_moves.add(place)
            return self._to_do.pop(0).text
        asks_for_a_move = place in self._places_of_moves and history[-1:] != (PASS,)
        if self.tracker.entered or asks_for_a_move or not history:
            # A move that was taken back may have made it lose count.
            raise self.tracker.why_stuck(asks_for_a_move and not self._how.taken_back)
        self._blind_answers += 1
        return _TO_GO_ON[(self._blind_answers - 1) % len(_TO_GO_ON)]

    def choose(self, labels: Sequence[str], question: str) -> int:
        """Answer a dialog."""
        if self._to_do:
            return _index_of(self._next_action().text, labels) or 0
        self._wait(self._most_frames)
        return 0

    def act(self, view: View) -> None:
        """Do the next thing at a window, or nothing."""
        tracker, numbers = self.tracker, self._numbering.of_buttons_in(view)
        tracker.held = view.owners or tracker.held
        if self._to_do:
            return _do(self._next_action(), view, numbers)
        self._wait(self._most_frames)
        is_ready = tracker.position.history or self._waits > _FRAMES_TO_SETTLE
        if not (is_ready and self._prepare_a_move()) and self._should_click_again():
            self._to_do += self._last_actions
        if self._to_do:
            _do(self._to_do.pop(0), view, numbers)
        return None

    def _should_click_again(self) -> bool:
        """Tell whether to repeat the last click, as nothing has happened for a while.

        A click that has filled a cell can make no further move. But the program may take it for a
        pass, or may reply only once there is another event.
        """
        is_due = self._waits > 0 and self._waits % _FRAMES_BETWEEN_TRIES == 0
        has_filled_a_cell = self.tracker.position.history and not is_played_by_one_number(
            self._game
        )
        return is_due and bool(self.tracker.entered or has_filled_a_cell)

    # The steps of those.

    def _next_action(self) -> Action:
        """Return the next step of the opening or of a move. An opening must make no move itself."""
        if not self._last_actions:
            self._look()
        return self._to_do.pop(0)

    def _look(self) -> None:
        if not self.has_yet_to_take_back and self.tracker.look():
            self._waits = self._blind_answers = 0

    def _wait(self, patience: int) -> None:
        """Look at the board, and stop the program if the game is over or gets no further."""
        self._waits += 1
        self._look()
        if self.tracker.position.outcome:
            raise GameOver
        if self._waits > patience:
            raise self.tracker.why_stuck()

    @uncounted()
    def _prepare_a_move(self) -> bool:
        """If it is the person's turn, get a move and list what to do for it. Tell whether it is."""
        tracker = self.tracker
        if self._how.taken_back and not self._taking_back:
            actions, delay = self._how.taken_back
            self._taking_back = TakingBack(self._modules, tracker, delay)
        elif tracker.is_persons_turn:
            move = self._opponent(tracker.position)
            if tracker.position.play(move).outcome:
                raise GameOver
            tracker.expect(move)
            actions = dict(self._how.moves)[move]
        else:
            return False
        self._to_do, self._last_actions = [*actions], actions
        self._waits = self._blind_answers = 0
        return True


class _Screen(Silence):
    """A stream that only tells of being written to."""

    def __init__(self, on_write: Callable[[], None]) -> None:
        super().__init__()
        self._on_write = on_write

    def write(self, text: str) -> int:
        self._on_write()
        return len(text)


def _do(action: Action, view: View, numbers: Sequence[int]) -> None:
    """Do an action at a window, if it is on offer. `numbers` are those of its buttons."""
    match action:
        case Action("press", label, (number,)):
            labels = [each.label for each in view.buttons]
            has_a_name = WORD.search(label) and labels.count(label) == 1
            index = _index_of(label, labels) if has_a_name else _index_of(number, numbers)
            if index is not None:
                view.buttons[index].press()
        case Action("pick", option, (number,)) if number < len(view.settings):
            view.settings[number].pick(option)
        case Action("click", _, (x, y, number)) if number < len(view.areas):
            view.areas[number].click((x, y))
        case Action("key", key) if view.press_key:
            view.press_key(key)


def _index_of(item: object, items: Sequence[object]) -> int | None:
    return items.index(item) if item in items else None
