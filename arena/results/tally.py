from arena.stats.tally import Tally as Tally  # forward
from arena.stats.tally import total as total  # forward
