from arena.search.compiling import INTERPRETED_COST as INTERPRETED_COST  # forward
from arena.search.compiling import may_compile as may_compile  # forward
