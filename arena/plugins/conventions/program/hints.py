"""Telling a search that only advises the person from one that plays for the computer."""

import ast

from arena.plugins.conventions.program.outline import ProgramOutline
from arena.plugins.conventions.program.vocabulary import Words
from arena.plugins.syntax import name_of

_HINT = Words(r"hints? hinted tips? advice advise suggest\w* recommend\w*")


def searches_only_for_hints(outline: ProgramOutline) -> bool:
    """Tell whether a program uses its searches, but only to print or to suggest their moves."""
    in_use = ["", "main", "__init__"]
    in_use += [name for name in outline.definitions if "input" in outline.mentions[name]]
    if any(name in _HINT and outline.plays_answer_of(name) for name in [*outline.definitions]):
        return False  # The computer may take its own advice.
    is_used = any(outline.reach(each) & outline.searches for each in in_use)
    for function in in_use:
        in_use += sorted(_used_for_play_by(outline, function) - {*in_use})
    return is_used and outline.searches.isdisjoint(in_use)


def _used_for_play_by(outline: ProgramOutline, function: str) -> set[str]:
    """Return the program's functions that one mentions, other than to give a hint."""
    nodes = outline.nodes[function]
    hints = {part for node in nodes if _gives_a_hint(node) for part in ast.walk(node)}
    names = {name_of(node) for node in nodes if node not in hints}
    return {each for each in names & outline.definitions.keys() if each not in _HINT}


def _gives_a_hint(node: ast.AST) -> bool:
    match node:
        case ast.Call(ast.Name("print")):
            return any(text in _HINT for text in _texts_in(node))
        case ast.Assign([target]):
            return name_of(target) in _HINT
        case ast.If(test, orelse=[]):
            return any(text in _HINT for text in _texts_in(test))
    return False


def _texts_in(node: ast.AST) -> list[str]:
    """List the names and the texts within a piece of code."""
    return [str(e.value) if isinstance(e, ast.Constant) else name_of(e) for e in ast.walk(node)]
