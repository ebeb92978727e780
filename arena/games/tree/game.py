from arena.games.tree import EXAMPLE as EXAMPLE  # forward
