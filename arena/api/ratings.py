from arena.api.rate import rate as rate  # forward
from arena.api.rate import rate_file as rate_file  # forward
