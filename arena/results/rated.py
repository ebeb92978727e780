from arena.results.file_summary import Rated as Rated  # forward
