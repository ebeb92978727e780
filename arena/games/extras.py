from arena.core.extras import MODULES as MODULES  # forward
from arena.core.extras import install_line as install_line  # forward
from arena.core.extras import is_installed as is_installed  # forward
from arena.core.extras import require as require  # forward
