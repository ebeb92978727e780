from arena.analysis.explain import Explained as Explained  # forward
