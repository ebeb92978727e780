from arena.core.user_code import is_arenas as is_arenas  # forward
from arena.core.user_code import is_users as is_users  # forward
