from arena.config.tournaments import read_anchor as read_anchor  # forward
from arena.config.validated import EXTRA_PAIRS as EXTRA_PAIRS  # forward
