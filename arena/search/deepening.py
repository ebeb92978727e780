from arena.search.searcher import MAX_DEPTH as MAX_DEPTH  # forward
from arena.search.searcher import deepen as deepen  # forward
