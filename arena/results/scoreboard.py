from arena.results.standings import Scoreboard as Scoreboard  # forward
