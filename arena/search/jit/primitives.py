from arena.search.jit.intrinsics import PRIMITIVES as PRIMITIVES  # forward
from arena.search.jit.intrinsics import call_self as call_self  # forward
