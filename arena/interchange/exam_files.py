"""Reading a file of test positions as the questions of an exam."""

from pathlib import Path

from arena.analysis.exam import Question, question_from_suite
from arena.core.errors import InputError
from arena.core.game import Game
from arena.interchange.position_files import read_position_file


def read_questions(game: Game, file: Path) -> list[Question]:
    """Return a question for each line of a file of positions, with any answer that it gives."""
    questions = []
    for line, position in read_position_file(file, game):
        if position.outcome:
            raise line.place.error("the game is over here, so there is no move to ask for.")
        answer = line.score, line.best_moves, line.moves_to_avoid, line.margins
        try:
            questions.append(question_from_suite(position, *answer))
        except InputError as error:
            raise line.place.error(f"in the answer, {error}") from None
    return questions
