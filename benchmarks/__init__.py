import os

# A row times machine code unless it says otherwise, so no search may start interpreted.
os.environ.setdefault("ARENA_JIT", "wait")
