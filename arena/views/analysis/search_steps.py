"""Turns a recorded search into JSON, for the web page that replays the search step by step."""

from typing import Any

from arena.analysis.search_steps import SearchSteps
from arena.analysis.search_tree import TreeNode
from arena.core.board import board_for_scripts
from arena.core.position import game_of
from arena.views.boards import look_of


def steps_document(found: SearchSteps) -> dict[str, Any]:
    """Return the nodes and steps of a recorded search as JSON, for a web page to replay."""
    game = game_of(found.nodes[0].position)
    numbers = {each: number for number, each in enumerate(found.nodes)}

    def unvisited(each: TreeNode) -> dict[str, Any]:
        below = [unvisited(child) for child in each.children]
        result = each.label or None
        return {"move": each.move, "is_max": each.is_max, "below": below, "result": result}

    def node(each: TreeNode) -> dict[str, Any]:
        position = each.position
        return {
            "parent": numbers[each.parent] if each.parent else None,
            "move": each.move,
            "is_max": each.is_max,
            "value": each.label,
            "is_over": position.outcome is not None,
            "cut": [unvisited(it) for it in each.unvisited] if found.is_whole else each.cut,
            "board": board_for_scripts(position),
        }

    return {
        "look": look_of(game.layout),
        "depth": found.depth,
        "heuristic": found.heuristic,
        "max_player": found.max_player,
        "unpruned": found.unpruned,
        "is_whole": found.is_whole,
        "shows_results": found.is_whole and game.rules.has_payoffs,
        "nodes": [node(each) for each in found.nodes],
        "steps": [vars(step) for step in found.steps],
    }
