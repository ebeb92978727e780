from arena.analysis.analyze import Player as Player  # forward
from arena.analysis.analyze import Thought as Thought  # forward
