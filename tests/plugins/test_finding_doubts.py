"""Calls that give legal moves, but would not play as the program does."""

import pytest

from arena.plugins.conventions.convention import Name, values_in
from arena.plugins.conventions.playing.wording import in_words
from tests.plugins.programs import KALAH, LINES, SEARCH
from tests.plugins.test_finding import find as find
from tests.plugins.test_finding_seen_calls import mistakes_of, with_a_game

pytestmark = pytest.mark.slow

A_LIST_FOR_EACH_PLAYER = f"""{LINES}
mine, yours = [0] * 9, [0] * 9

def free():
    return [at for at in range(9) if not mine[at] and not yours[at]]

def minimax(is_mine):
    for cells, score in (mine, 1), (yours, -1):
        if any(sum(cells[at] for at in line) > 2 for line in LINES):
            return score, None
    tries = []
    for at in free():
        if is_mine:
            mine[at] = 1
        else:
            yours[at] = 1
        tries.append((minimax(not is_mine)[0], at))
        mine[at] = yours[at] = 0
    return (max if is_mine else min)(tries, default=(0, None))

def best_move():
    return minimax(True)[1]
"""
ONE_LIST_AS_THE_BOARD = """
board = [0] * 9

def best_move(board):
    return max((minimax(board, at, True, 3), at) for at in range(9) if board[at] == 0)[1]

def minimax(board, at, is_mine, depth, others=[0] * 9):
    cells = board if is_mine else others
    cells[at] = 1
    rest = [at for at in range(9) if board[at] == 0 and not others[at]] if depth else []
    scores = [minimax(board, each, not is_mine, depth - 1) for each in rest]
    has_won = any(all(board[at] == 1 for at in line) for line in LINES)
    cells[at] = 0
    return 9 * depth * has_won + min(scores, default=0)
"""
BEST_MOVE = f"""{SEARCH}
def best_move(board):
    return value(board, "O", "X")[1]
"""


def test_a_list_of_one_players_pieces_is_not_taken_for_the_board(find):
    finding, _ = find(A_LIST_FOR_EACH_PLAYER)
    assert finding.problem == "does not show what best_move should be given as mine and yours."


def test_a_search_that_is_shown_only_one_players_list_is_refused(find):
    finding, _ = find(LINES + ONE_LIST_AS_THE_BOARD, name="best_move")
    assert "not seen to try a legal move and a legal reply" in finding.problem


@pytest.mark.parametrize(("default", "played"), [(5, 5), (1, 20)])
def test_a_default_depth_is_preferred_to_the_greatest_unless_it_is_the_least(find, default, played):
    text = f"""
def best_move(board, depth={default}):
    return value(board, "O", "X")[1]

def show(board):
    print(best_move(board, 1), best_move(board, 20))
"""
    finding, _ = find(SEARCH + text, name="best_move")
    assert (finding.problem, finding.convention.arguments[1]) == ("", played)


def test_kalahs_players_are_numbered_as_the_program_tests_them(find):
    text = """
def best_move(board, player):
    first = 0 if player == 0 else 7
    pits = [pit for pit in range(first, first + 6) if board[pit]]
    # It plays better with a number that is no player's, as the opponent then never replies.
    if 1 - player >= 0:
        pits = pits[:2]
    return max(pits, key=lambda pit: sow(board, pit)[first + 6])
"""
    rules = KALAH.partition("def best_move")[0] + "board = [4] * 6 + [0] + [4] * 6 + [0]\n"
    finding, _ = find(rules + text, "kalah", "best_move")
    assert finding.problem or set(finding.convention.board.marks) == {0, 1}


def test_a_level_may_be_a_member_of_an_enum_within_a_class(find):
    text = """
from enum import Enum

class Bot:
    class Level(Enum):
        EASY = 0
        HARD = 1

    def __init__(self):
        self.level = self.Level.EASY

    def move(self, board):
        return board.index(" ") if self.level == self.Level.EASY else value(board, "O", "X")[1]
"""
    game = with_a_game('board[bot.move(board)] = "O"', "bot = Bot(); bot.level = Bot.Level.HARD")
    finding, choose = find(SEARCH + text + game)
    assert Name("Bot.Level.HARD") in values_in(finding.convention)
    assert mistakes_of(choose) == [0, 0]


def test_a_level_that_the_person_changes_does_not_follow_the_board(find):
    text = """
level, clicks = "easy", ["medium", "easy", "hard", "hard"]

def move(board):
    return board.index(" ") if level != "hard" else value(board, "O", "X")[1]
"""
    turn = """
        board[move(board)] = "O"
        level = clicks.pop(0)
    """
    finding, choose = find(SEARCH + text + with_a_game(turn, "global level"))
    assert (finding.problem, finding.is_seen) == ("", True)
    assert mistakes_of(choose) == [0, 0]


@pytest.mark.parametrize("rule", ["min", "max"])
def test_a_game_that_makes_a_move_without_its_search_is_refused(find, rule):
    turn = f"""
        free = [at for at in range(9) if board[at] == " "]
        board[{rule}(free) if len(free) == 6 else best_move(board)] = "O"
        if won(board, "O") or won(board, "X"):
            return
    """
    finding, _ = find(BEST_MOVE + with_a_game(turn))
    assert finding.problem.startswith("made move 4 of its own game without best_move")


def test_an_opening_move_that_the_game_makes_by_itself_is_noted(find):
    turn = """
        board[best_move(board)] = "O"
        if won(board, "O"):
            return
    """
    finding, _ = find(BEST_MOVE + with_a_game(turn, 'board[4] = "O"'))
    assert finding.problem == ""
    assert finding.notes[0].startswith("made move 1 of its own game without best_move")


def test_a_learner_is_not_played_with_an_empty_table(find):
    learner = """
class Learner:
    def __init__(self):
        self.worth = {}

    def learn(self, board, at, reward):
        self.worth[tuple(board), at] = reward

    def choose_move(self, board):
        free = [at for at in range(9) if board[at] == " "]
        return max(free, key=lambda at: self.worth.get((tuple(board), at), 0))
"""
    assert "expects worth to be filled first" in find(learner)[0].problem


def test_a_parameter_beside_the_width_is_not_given_the_width(find):
    text = """
def my_agent(board, width, height, n):
    free = [column for column in range(width) if not board[0][column]]
    return free[0] if n == 7 else free[-1]
"""
    finding, _ = find(text, "connect-four", "my_agent")
    assert finding.problem == "does not show what my_agent should be given as n."


@pytest.mark.parametrize(("step", "is_played"), [(1, True), (2, False)])
def test_a_poor_search_is_played_only_if_its_boards_follow_the_rules(find, step, is_played):
    text = """
def minimax(board, player, depth=2):
    pits = [pit for pit in range(7 * player, 7 * player + 6) if board[pit]]
    for pit in pits if depth else []:
        minimax(sow(board, pit), 1 - player, depth - 1)
    return min(pits, default=None)

board = [4] * 6 + [0] + [4] * 6 + [0]
"""
    rules = KALAH.partition("def best_move")[0].replace("pit + 1", f"pit + {step}")
    problem = find(rules + text, "kalah", "minimax")[0].problem
    assert not problem if is_played else "not seen to try a legal move" in problem


def test_a_search_is_not_played_in_place_of_an_untried_caller_with_moves_of_its_own(find):
    text = """
def computer_move(board):
    if slider.value < 3:
        return board.index(" ")
    return value(board, "O", "X")[1]

def start():
    global slider
    slider = object()
"""
    assert "with computer_move, but slider was not set" in find(SEARCH + text)[0].problem


def test_a_function_is_found_within_a_decorator_that_hides_its_name(find):
    text = """
def timed(function):
    def wrapper(*arguments, **keywords):
        return function(*arguments, **keywords)
    return wrapper

@timed
def best_move(board):
    return value(board, "O", "X")[1]
"""
    finding, choose = find(SEARCH + text)
    assert (finding.function, finding.problem, mistakes_of(choose)) == ("best_move", "", [0, 0])


GAME_THAT_BEGINS_WITH_TWO_PIECES = """
board = ["{computer}", " ", " ", " ", " ", " ", " ", " ", "{computer}"]
while " " in board:
    cell = int(input("Your move (0-8): "))
    if board[cell] == " ":
        board[cell] = "{person}"
        choice = best_move(board)
        board[{played}] = min(board[0], board[8])
"""


@pytest.mark.parametrize(
    ("computer", "person", "played", "problem"),
    [
        ("O", "X", "choice", ""),
        ("X", "O", "choice", "seems to play for the other"),
        ("O", "X", "max(at for at in range(9) if board[at] == ' ' and at != choice)", "its piece"),
    ],
)
def test_a_guess_is_held_to_a_game_that_breaks_the_rules(find, computer, person, played, problem):
    game = GAME_THAT_BEGINS_WITH_TWO_PIECES.format(computer=computer, person=person, played=played)
    finding, _ = find(BEST_MOVE + game)
    assert not finding.is_seen
    assert (problem in finding.problem, bool(finding.problem)) == (True, bool(problem)), finding


@pytest.mark.parametrize("use", ["", "def compare(settings): return player(*settings)"])
def test_a_budget_is_not_taken_from_a_default_that_no_call_is_seen_to_use(find, use):
    text = """
def best_move(board, playouts=500):
    return value(board, "O", "X")[1]

def player(board, count=10):
    return best_move(board, count)
"""
    finding, _ = find(SEARCH + text + use, name="best_move")
    assert (finding.problem, finding.convention.arguments[1]) == ("", 500)
    assert "its default, 500" in finding.notes[0]


def test_a_setting_of_the_computers_is_not_taken_for_its_mark(find):
    text = """
ai_level, ai_is_thinking, human_mark = "hard", False, "X"
def best_move(board, mark):
    return value(board, mark, "O" if mark == "X" else "X")[1]
"""
    finding, _ = find(SEARCH + text, name="best_move")
    assert {*finding.convention.board.marks} == {"X", "O"}


def test_a_search_of_depth_one_is_watched_at_depth_two(find):
    text = """
class Game:
    def __init__(self):
        self.board, self.turn, self.count = [0] * 9, 1, 0

    def make_move(self, at):
        self.board[at] = self.turn
        self.turn = -self.turn
        self.count += 1

def minimax(game, depth):
    if depth == 0 or game.count == 9:
        return -game.board[4] * game.turn, None
    scores = []
    for at in range(9):
        if game.board[at] == 0:
            child = Game()
            child.board, child.turn, child.count = game.board[:], game.turn, game.count
            child.make_move(at)
            scores.append((minimax(child, depth - 1)[0], at))
    score, at = max(scores)
    return -score, at

def hint(game):
    print(minimax(game, 1)[1])
"""
    finding, _ = find(text, name="minimax")
    assert (finding.problem, finding.is_seen) == ("", False)
    assert finding.convention.arguments[1] == 1


def test_a_function_of_pythons_is_not_hidden_by_a_variable_that_is_set_elsewhere(find):
    text = """
def show_score():
    global round
    round = 0

def best_move(board):
    return round(value(board, "O", "X")[1])
"""
    finding, _ = find(SEARCH + text)
    assert (finding.problem, finding.convention.variables) == ("", ())


@pytest.mark.parametrize("helper", ["next_turn(row, column)", "train_mcts(tree)"])
def test_a_refusal_names_no_click_handler_and_no_training(find, helper):
    text = f"""
def ai_move():
    return window.squares.popitem()

def {helper}:
    return ai_move()
"""
    assert find(text)[0].function == "ai_move"


def test_a_guess_gets_the_depth_that_its_game_showed_in_place_of_an_invented_one(find):
    text = """
def best_move(board, depth):
    return value(board, "O", "X")[1] if depth else board.index(" ")
"""
    game = GAME_THAT_BEGINS_WITH_TWO_PIECES.format(computer="O", person="X", played="choice")
    finding, _ = find(SEARCH + text + game.replace("(board)", "(board, len('abcdef'.strip()))"))
    assert (finding.is_seen, finding.convention.arguments[1], finding.notes) == (False, 6, ())


def test_a_guess_gets_the_depth_that_its_game_gave_to_the_constructor(find):
    text = """
class Bot:
    def __init__(self, depth=1):
        self.plies_left = depth

    def best_move(self, board):
        return value(board, "O", "X")[1] if self.plies_left else board.index(" ")
"""
    game = GAME_THAT_BEGINS_WITH_TWO_PIECES.format(computer="O", person="X", played="choice")
    game = game.replace("best_move(", "Bot(len('abcdef'.strip())).best_move(")
    finding, _ = find(SEARCH + text + game)
    assert not finding.is_seen
    assert "6" in in_words(finding.convention)


def test_a_caller_that_cannot_be_tested_is_named_although_it_may_take_a_mask(find):
    text = """
def search(board):
    return value(board, "O", "X")[1]

def choose_action(sensor, action_mask=None):
    return search(sensor.read())
"""
    finding, _ = find(SEARCH + text)
    assert "choose_action" in " ".join([finding.problem, *finding.notes])
