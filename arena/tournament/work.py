from arena.tournament.batch import THE_GAME as THE_GAME  # forward
from arena.tournament.batch import Batch as Batch  # forward
from arena.tournament.batch import Played as Played  # forward
from arena.tournament.batch import Setup as Setup  # forward
from arena.tournament.batch import Variant as Variant  # forward
from arena.tournament.batch import game_seeds as game_seeds  # forward
