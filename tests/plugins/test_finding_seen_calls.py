"""Programs that come with a game of their own, and are called as that game calls them."""

import pytest

import arena
from arena.plugins.conventions.convention import Role
from tests.plugins.programs import CONNECT_FOUR_FROM_THE_TOP, LINES, SEARCH
from tests.plugins.test_finding import assert_wins_and_blocks_in_connect_four, positions, true_value
from tests.plugins.test_finding import find as find

pytestmark = pytest.mark.slow


def with_a_game(computers_turn, before="", person='"X"', empty='" "'):
    """Return a game of tic-tac-toe in which the person moves first."""
    return f"""
def main():
    board = [{empty}] * 9
    {before}
    while True:
        at = int(input("Your cell, 0 to 8: "))
        if not 0 <= at < 9 or board[at] != {empty}:
            continue
        board[at] = {person}
        {computers_turn}

if __name__ == "__main__":
    main()
"""


def mistakes_of(choose):
    """Count the moves that throw away a win or a draw, as the first player and as the second."""
    counts = [0, 0]
    for position in positions("tic-tac-toe", 24, (4, 5)):
        after = position.play(choose(position))
        counts[position.player] += -true_value(after) != true_value(position)
    return counts


def test_each_argument_is_explained_by_what_the_game_passed(find):
    text = """
def free(b):
    return [at for at in range(9) if b[at] == 7]

def f(u, v, w, x, y, z):
    assert (u, w, x, z) == ("deep", y.count(7), free(y), {"reward": [1, 2]})
    return value(y, v, "[person]")[1] + 1
"""
    turn = """
        cells = free(board)
        at = f("deep", "[robot]", len(cells), cells, board, {"reward": [1, 2]})
        board[at - 1] = "[robot]"
    """
    finding, choose = find(SEARCH + text + with_a_game(turn, person='"[person]"', empty="7"))
    assert (finding.function, finding.is_seen, finding.notes) == ("f", True, ())
    assert mistakes_of(choose) == [0, 0]


def test_a_program_that_counts_the_pieces_keeps_the_true_marks_in_the_other_seat(find):
    text = """
def reply(board):
    marks = ("X", "O") if board.count("X") == board.count("O") else ("O", "X")
    return value(board, *marks)[1]
"""
    finding, choose = find(SEARCH + text + with_a_game('board[reply(board)] = "O"'))
    assert finding.is_seen
    assert mistakes_of(choose) == [0, 0]


def test_a_wrong_flag_in_the_game_is_played_as_it_is_in_both_seats(find):
    text = """
def minimax(board, maximising):
    return value(board, "O", "X") if maximising else value(board, "X", "O")
"""
    finding, choose = find(SEARCH + text + with_a_game('board[minimax(board, False)[1]] = "O"'))
    assert (finding.problem, finding.convention.arguments) == ("", (Role.BOARD, False))
    assert min(mistakes_of(choose)) > 0


@pytest.mark.parametrize(
    ("answer", "cell", "is_right"),
    [("at + 1", "answer - 1", True), ("at + 1", "answer", False), ("at - 1", "answer", False)],
)
def test_an_answer_is_not_read_otherwise_than_the_game_reads_it(find, answer, cell, is_right):
    text = f'\ndef best_move(board):\n    at = value(board, "O", "X")[1]\n    return {answer}\n'
    finding, choose = find(
        SEARCH + text + with_a_game(f'answer = best_move(board); board[{cell}] = "O"')
    )
    assert finding.is_settled == is_right
    assert not is_right or mistakes_of(choose) == [0, 0]


def test_a_row_and_a_column_that_are_swapped_by_mistake_are_not_put_right(find):
    finding, _ = find(f"""{SEARCH}
def best_move(board):
    return divmod(value(sum(board, []), "O", "X")[1], 3)[::-1]

board = [[" "] * 3 for _ in range(3)]
while True:
    row, column = map(int, input("Row and column, 0 to 2: ").split())
    if board[row][column] == " ":
        board[row][column] = "X"
        row, column = best_move(board)
        board[row][column] = "O"
""")
    assert (finding.function, finding.is_settled) == ("best_move", False)


def test_the_function_that_the_game_uses_is_played_and_an_unused_search_is_named(find):
    text = '\ndef reply(board):\n    return board.index(" ")\n'
    finding, _ = find(SEARCH + text + with_a_game('board[reply(board)] = "O"'))
    assert (finding.function, finding.problem) == ("reply", "")
    assert finding.notes[0].endswith('For another, give "source: program.py:value"')


def test_an_easy_level_is_not_played_in_place_of_one_that_was_not_reached(find):
    text = """
def easy_move(board):
    return board.index(" ")

def hard_move(board):
    return value(board, "O", "X")[1]
"""
    turn = 'board[hard_move(board) if "HARD" in os.environ else easy_move(board)] = "O"'
    finding, _ = find(SEARCH + text + with_a_game(turn))
    assert (finding.function, finding.problem, finding.is_seen) == ("hard_move", "", False)


BY_RULES = f"""{LINES}
def ai_move(board):
    return board.index(" ")

def completing(board, mark):
    free = [at for at in range(9) if board[at] == " "]
    return next((at for at in free if won(board[:at] + [mark] + board[at + 1:], mark)), None)
"""


def test_the_last_resort_of_a_player_is_not_played_in_its_place(find):
    text = """
def computer_move(board, oracle):
    if (at := completing(board, "O")) is not None:
        return oracle(at)
    return ai_move(board)
"""
    turn = 'board[computer_move(board, lambda at: at)] = "O"'
    finding, _ = find(BY_RULES + text + with_a_game(turn))
    assert (finding.function, finding.is_settled) == ("computer_move", False)


def test_a_player_whose_steps_are_in_the_loop_of_its_game_is_refused(find):
    turn = 'at = completing(board, "O"); board[ai_move(board) if at is None else at] = "O"'
    problem = find(BY_RULES + with_a_game(turn))[0].problem
    assert "with completing and then ai_move" in problem


def test_a_harder_level_is_played_if_it_is_called_as_the_one_that_was_seen(find):
    text = """
def careful(board):
    cells = completing(board, "O"), completing(board, "X"), ai_move(board)
    return next(at for at in cells if at is not None)
"""
    turn = 'board[careful(board) if "HARD" in os.environ else ai_move(board)] = "O"'
    finding, _ = find(BY_RULES + text + with_a_game(turn))
    assert (finding.function, finding.problem) == ("careful", "")


def test_a_flag_for_the_first_move_is_passed_as_the_game_passes_it(find):
    text = """
def reply(board, is_first):
    return board.index(" ") if is_first else value(board, "O", "X")[1]
"""
    turn = 'board[reply(board, is_first)] = "O"; is_first = False'
    finding, choose = find(SEARCH + text + with_a_game(turn, before="is_first = True"))
    assert finding.function == "reply"
    assert choose(arena.position("tic-tac-toe", "a1")) == "b1"
    assert mistakes_of(choose) == [0, 0]


def test_a_search_is_not_played_in_place_of_a_caller_whose_bug_comes_later_in_a_game(find):
    text = """
def best_move(board):
    score, move = value(board, "O", "X")
    return move if board.count(" ") > 5 else mvoe
"""
    finding, _ = find(SEARCH + text + with_a_game('board[best_move(board)] = "O"'))
    assert "mvoe was not set" in finding.problem


def test_a_second_board_stays_apart_from_the_first(find):
    text = """
def think(board, result):
    at = value(board, "O", "X")[1]
    board[:] = [" "] * 9
    result[at] = "O"
"""
    finding, choose = find(SEARCH + text + with_a_game("think(board[:], board)"))
    assert finding.is_seen
    assert mistakes_of(choose) == [0, 0]


def test_a_depth_that_depends_on_the_board_is_worked_out_for_each_move(find):
    text = """
def how_deep(board):
    return 2 if sum(row.count(0) for row in board) > 20 else 3

def main():
    board = create_board()
    while True:
        drop_piece(board, int(input("Column, 0 to 6: ")), 3 - AI_PIECE)
        drop_piece(board, minimax(board, True, -1e9, 1e9, how_deep(board))[1], AI_PIECE)

main()
"""
    finding, choose = find(CONNECT_FOUR_FROM_THE_TOP + text, "connect-four")
    assert (finding.is_seen, finding.convention.arguments[4].of.path) == (True, "how_deep")
    assert_wins_and_blocks_in_connect_four(choose)


BY_LEVEL = """
def reply(board, level):
    return value(board, "O", "X")[1] if level == "zor" else board.index(" ")
"""
LEVEL_IN_A_GLOBAL = """
difficulty = "easy"

def on_key(key):
    global difficulty
    difficulty = key

def reply(board):
    return value(board, "O", "X")[1] if difficulty.lower() in ("hard", "h") else board.index(" ")
"""
LEVEL_IN_AN_ELSE = """
LABELS = "easy", "hard"

def reply(board, mode):
    return board.index(" ") if mode == "easy" else value(board, "O", "X")[1]
"""
LEVEL_IN_AN_OBJECT = """
class Robot:
    def __init__(self, level):
        self.thinks = {"easy": False, "hard": True}.get(level)

    def reply(self, board):
        return value(board, "O", "X")[1] if self.thinks else board.index(" ")
"""


@pytest.mark.parametrize(
    ("text", "before", "call"),
    [
        (BY_LEVEL, 'level = input("Zorluk: ")', "reply(board, level)"),
        (LEVEL_IN_A_GLOBAL, "", "reply(board)"),
        (LEVEL_IN_AN_ELSE, 'mode = os.environ.get("MODE", "easy")', "reply(board, mode)"),
        (LEVEL_IN_AN_OBJECT, 'robot = Robot(input("Gegner: "))', "robot.reply(board)"),
    ],
    ids=["argument", "global", "else", "object"],
)
def test_a_level_that_the_person_did_not_reach_is_set(find, text, before, call):
    finding, choose = find(SEARCH + text + with_a_game(f'board[{call}] = "O"', before))
    assert finding.notes[0].startswith("has levels of difficulty")
    assert mistakes_of(choose) == [0, 0]


def test_a_search_that_a_made_up_answer_turns_off_is_not_judged(find):
    text = """
def reply(board, skill):
    return value(board, "O", "X")[1] if skill / 100 > 0.5 else board.index(" ")
"""
    game = with_a_game('board[reply(board, skill)] = "O"', 'skill = int(input("Percent: "))')
    assert "what skill should be" in find(SEARCH + text + game)[0].problem


@pytest.mark.parametrize(
    "before",
    [
        'depth = {"hard": 9, "medium": 1}.get(input("Difficulty: "), 0)',
        'depth = 9 * (input("Do you want an easy game? (y/n) ") == "n")',
        'depth = [9, 1, 0][int(input("Level: 1 = Schwer, 2 = Mittel, 3 = Leicht: ")) - 1]',
    ],
    ids=["not listed", "yes or no", "another language"],
)
def test_the_person_finds_the_answer_for_the_hardest_level(find, before):
    text = """
class Robot:
    def __init__(self, depth):
        self.depth = depth

    def reply(self, board):
        return value(board, "O", "X")[1] if self.depth > 8 else board.index(" ")
"""
    _, choose = find(SEARCH + text + with_a_game('board[Robot(depth).reply(board)] = "O"', before))
    assert mistakes_of(choose) == [0, 0]


@pytest.mark.parametrize("is_run", [True, False], ids=["seen", "guessed"])
def test_a_search_that_gives_hints_is_not_played_for_the_computer(find, is_run):
    text = '\ndef ai_move(board):\n    return board.index(" ")\n'
    turn = 'board[ai_move(board)] = "O"; print("Hint:", value(board, "X", "O")[1])'
    finding, _ = find(SEARCH + text + with_a_game(turn, "" if is_run else "connect_to_server()"))
    if is_run:
        assert (finding.function, finding.problem) == ("ai_move", "")
    else:
        assert "calls value only for hints" in finding.problem


def test_a_method_that_is_called_on_its_class_is_seen_in_a_main_that_nothing_calls(find):
    text = '\nclass Bot:\n    def choose(board):\n        return value(board, "O", "X")[1]\n'
    game = with_a_game('board[Bot.choose(board)] = "O"').partition("if __name__")[0]
    finding, choose = find(SEARCH + text + game)
    assert (finding.function, finding.is_seen) == ("Bot.choose", True)
    assert mistakes_of(choose) == [0, 0]


REPLY = """
def reply(board, mine="O", theirs="X"):
    return value(board, mine, theirs)[1]
"""
TESTS_ITSELF_FIRST = with_a_game(
    'board[reply(board)] = "O"', 'assert all(reply([*"OO XX    "]) == 2 for _ in range(4))'
)
SWAPS_THE_MARKS = """
if __name__ == "__main__":
    board = [" "] * 9
    while " " in board:
        board[reply(board)] = "O"
        board = [{"O": "X", "X": "O", " ": " "}[cell] for cell in board]
"""
BREAKS_THE_RULES = with_a_game(
    'board[reply(board)] = "O"; print(won(board, "O")); board[board.index("X")] = "O"'
)


@pytest.mark.parametrize(
    "game",
    [TESTS_ITSELF_FIRST, SWAPS_THE_MARKS, BREAKS_THE_RULES],
    ids=["a test comes first", "each player has the same mark", "a rule is broken"],
)
def test_an_agent_is_seen_although_its_calls_do_not_all_show_one_game(find, game):
    finding, choose = find(SEARCH + REPLY + game)
    assert (finding.function, finding.is_seen, finding.notes) == ("reply", True, ())
    assert mistakes_of(choose) == [0, 0]


def test_a_board_that_is_kept_as_a_list_for_each_player_is_seen(find):
    text = """
def reply(his, hers):
    return value([" XO"[x + 2 * o] for x, o in zip(his, hers)], "O", "X")[1]
"""
    turn = "hers[reply(board, hers)] = 1"
    game = with_a_game(turn, "hers = [0] * 9", person="1", empty="0")
    finding, choose = find(SEARCH + text + game.replace("!= 0:", "or hers[at]:"))
    assert (finding.function, finding.is_seen) == ("reply", True)
    assert mistakes_of(choose) == [0, 0]


def test_a_search_that_needs_its_caller_for_the_first_move_is_not_played_alone(find):
    text = """
def search(board):
    return value(board, "O", "X")[1] if "X" in board else None

def reply(board, oracle):
    return oracle(search(board) if "X" in board else 4)
"""
    finding, _ = find(SEARCH + text + with_a_game('board[reply(board, lambda at: at)] = "O"'))
    assert finding.problem.endswith("By itself, search gives no first move.")


def test_an_agent_is_seen_in_a_game_that_calls_itself_for_each_turn(find):
    text = """
def turn(board, mark):
    at = ai_move(board) if mark == "O" else int(input("Your cell, 0 to 8: "))
    while not 0 <= at < 9 or board[at] != " ":
        at = int(input("Your cell, 0 to 8: "))
    board[at] = mark
    turn(board, "O" if mark == "X" else "X")

if __name__ == "__main__":
    turn([" "] * 9, "X")
"""
    finding, _ = find(BY_RULES + text)
    assert (finding.function, finding.is_seen) == ("ai_move", True)


# Its search is written for "O", whichever mark it is told.
SEARCHES_FOR_O = f"""{SEARCH}
def best_move(board, mark):
    free = [at for at in range(9) if board[at] == " "]
    other = "X" if mark == "O" else "O"
    after = {{at: value(board[:at] + [mark] + board[at + 1:], other, mark)[0] for at in free}}
    return (min if mark == "O" else max)(free, key=after.get)
"""


@pytest.mark.parametrize(
    ("told", "unseen", "is_played"),
    [("mark", 'if len(board) > 9: mark = "O"', False), ('"X"', "", True)],
)
def test_a_program_is_not_judged_by_the_worse_of_two_marks(find, told, unseen, is_played):
    turn = f"""mark = "X"
        {unseen}
        board[best_move(board, {told})] = mark"""
    finding, _ = find(SEARCHES_FOR_O + with_a_game(turn, person='"O"'))
    assert finding.is_settled == is_played
    assert ("either player's mark" in finding.problem) != is_played


def test_an_imported_clock_is_not_taken_for_part_of_the_game(find):
    text = """
from time import time

def best_move(board):
    began = time()
    at = value(board, "O", "X")[1]
    print(time() - began)
    return at
"""
    finding, _ = find(SEARCH + text + with_a_game('board[best_move(board)] = "O"'))
    assert (finding.problem, finding.is_seen, finding.convention.variables) == ("", True, ())
