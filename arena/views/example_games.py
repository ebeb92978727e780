"""Draws the games in a student's feedback: one that was lost, and those that were forfeited."""

from arena.core.messages import counted
from arena.store.example_games import ExampleGame
from arena.views.document import Block, BoardStrip, Paragraph, move_caption


def loss_blocks(game: ExampleGame) -> list[Block]:
    """Show a game that was lost on the board: its moves, the one that lost it, and the boards."""
    frames = [
        (move_caption(game.moves[:plies], game.losing_ply), board)
        for plies, board in game.boards.items()
    ]
    return [
        Paragraph(f"{_setting(game)}, it lost ({game.ending}). {_course(game)}"),
        Paragraph(f"{game.explanation} A ply is one player's move."),
        BoardStrip(frames),
    ]


def forfeit_blocks(game: ExampleGame) -> list[Block]:
    """Show the position in which a game was forfeited, and the moves that led to it."""
    frames = [(f"{board.to_move} to move", board) for board in game.boards.values()]
    said = f"{_setting(game)}, that happened in this position. {_course(game)}"
    return [Paragraph(said), BoardStrip(frames)]


def _setting(game: ExampleGame) -> str:
    return f"As {game.side} against {game.opponent or 'another submission'}"


def _course(game: ExampleGame) -> str:
    """Say how a game went, so that its reader can play it again."""
    said = [f'The game began from "{game.start}".'] if game.start else []
    if not game.moves:
        return " ".join([*said, "No move had been made."])
    said.append(f"The moves were: {' '.join(game.moves)}.")
    if game.opening_plies:
        said.append(f"The tournament chose an opening of {counted(game.opening_plies, 'move')}.")
    return " ".join(said)
