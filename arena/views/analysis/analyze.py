"""Lays out the reports of `arena solve` and `arena analyze`.

The first gives a position's exact value, and the second an agent's score for each move.
"""

from math import inf

from arena.analysis.analyze import Analysis
from arena.analysis.solve import Solution
from arena.core.board import Board
from arena.core.decision import MoveScore, MoveScores
from arena.core.game import Game
from arena.core.messages import counted
from arena.core.position import Position, game_of
from arena.views.analysis.search_tree import tree_diagram
from arena.views.conventions import convention_blocks
from arena.views.document import Block, Document, Paragraph, Table, columns_named, sentences


def solution_document(position: Position, solution: Solution) -> Document:
    """Show a position with its exact value and a best move."""
    board = Board.of(position)
    if position.outcome:
        said = f"The game is over: a {solution.value} for {board.to_move}, whose turn it would be."
    else:
        said = (
            f"For {board.to_move}, to move: {solution_line(solution)}.\n"
            f"{counted(solution.nodes, 'node')} in {solution.seconds:.3f} s."
        )
    return Document([board, Paragraph(said, wraps=False)])


def solution_line(solution: Solution) -> str:
    """Sum up a solved position in a few words, such as `win in 3 plies; best move b2`."""
    best = f"best move {solution.best}" if solution.best else "the game is over"
    return f"{describe_value(solution, solution.margin)}; {best}"


def describe_value(found: Solution | MoveScore, margin: float | None = None) -> str:
    """Put an exact value into words, such as `loss in 4 plies` or `win by 12`."""
    if not found.value:
        return "unknown"
    if margin:
        return f"{found.value} by {abs(margin)}"
    return f"{found.value} in {counted(found.plies, 'ply')}" if found.plies else found.value


def analysis_document(found: Analysis, with_tree: bool = True) -> Document:
    """Show how an agent scores each move of a position, and its search tree if there is one."""
    board = Board.of(found.position)
    remarks = [f"It might play: {' '.join(found.best)}"]
    if found.line:
        remarks.append(f"It expects: {' '.join(found.line)}")
    if found.nodes:
        reach = f" to depth {found.depth}" if found.depth else ""
        nodes = counted(found.nodes, "node")
        remarks.append(f"It searched {nodes}{reach} in {found.seconds:.3f} s.")
    blocks: list[Block] = [
        board,
        Paragraph(f"{board.to_move} to move, as {found.agent} sees it:", wraps=False),
        scores_table(found, game_of(found.position)),
        sentences(remarks, indent=2),
    ]
    if with_tree and found.tree:
        blocks.append(tree_diagram(found.tree))
    return Document([*blocks, *convention_blocks({found.agent: found.convention})])


def scores_table(scores: MoveScores, game: Game) -> Table:
    """Return a table of what an agent thinks of each legal move, with the best first.

    A row gives the move's win, draw or loss if the agent proved one, and its score, and marks a
    move that the agent might play. A proved win scores +∞ and a proved loss −∞, since the search
    puts them beyond any guess. For a search that a network guides, a row gives the move's prior,
    its visits and its mean value.
    """
    if any(each.prior is not None for each in scores.moves):
        return _priors_table(scores)

    def score(each: MoveScore) -> str:
        if each.value and each.score and game.rules.has_payoffs:
            return str(each.score)
        if each.value:
            return {"win": "+∞", "draw": "0", "loss": "-∞"}[each.value]
        return "" if each.score is None else f"guess {each.score:g}"

    mark = "best" if any(each.score is not None for each in scores.moves) else "might play"
    rows = [
        [each.move, describe_value(each), score(each), mark if each.move in scores.best else ""]
        for each in _best_first(scores)
    ]
    return Table(columns_named("move", "value", "score", "", left=2), rows)


def _best_first(scores: MoveScores) -> list[MoveScore]:
    """Sort the moves: proved wins, then guesses and draws, then proved losses, each by its score.

    A search that counts visits goes by those first. Among equals, the agent's own choices lead.
    """

    def merit(each: MoveScore) -> tuple[float, ...]:
        proof = 1 if each.value == "win" else -1 if each.value == "loss" else 0
        score = -inf if each.score is None else each.score
        place = scores.best.index(each.move) if each.move in scores.best else inf
        return proof, each.visits or 0, score, -place

    return sorted(scores.moves, key=merit, reverse=True)


def _priors_table(scores: MoveScores) -> Table:
    rows = [
        [
            each.move,
            f"{each.prior:.1%}",
            f"{each.visits:,}",
            "" if each.score is None else f"{each.score:+.3f}",
            "best" if each.move in scores.best else "",
        ]
        for each in _best_first(scores)
    ]
    return Table(columns_named("move", "prior", "visits", "value", "", left=1), rows)
