from arena.config.tournaments import read_config as read_config  # forward
from arena.config.tournaments import read_match as read_match  # forward
from arena.config.validated import Config as Config  # forward
