from arena.views.analysis.search_tree import tree_svg as render  # forward

__all__ = ["render"]
