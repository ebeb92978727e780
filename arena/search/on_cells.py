from arena.core.compiled import NO_SCORE as NO_SCORE  # forward
from arena.core.compiled import NotCompiledError as NotCompiledError  # forward
from arena.search.board_heuristic import OnCells as OnCells  # forward
