from arena.search.jit.struct_layout import Layout as Layout  # forward
from arena.search.jit.struct_layout import Mirror as Mirror  # forward
from arena.search.jit.struct_layout import StateLayout as StateLayout  # forward
