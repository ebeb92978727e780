from arena.analysis.search_tree import MOST_BOARDS as MOST_BOARDS  # forward
from arena.analysis.search_tree import Leaf as Leaf  # forward
from arena.analysis.search_tree import TreeNode as TreeNode  # forward
