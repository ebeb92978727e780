from arena.games.go_cleanup import Cleanup as Cleanup  # forward
